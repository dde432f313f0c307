//! No secret reaches the bundle, wherever the input holds it.

use serde_json::{Value, json};

use super::*;

/// A crashing pod, with `planted` in each place where credentials end up.
fn leaky() -> Folder {
    let mut pod = pod("shop", "mailer");
    let message = "cannot reach postgres://app:planted-1@db.example.test/shop";
    pod["metadata"]["annotations"] = json!({
        "kubectl.kubernetes.io/last-applied-configuration": r#"{"kind":"Pod","note":"planted-2"}"#,
        "example.test/api-key": "planted-3",
    });
    pod["spec"]["containers"][0]["env"] = json!([{"name": "GREETING", "value": "planted-4"}]);
    pod["spec"]["containers"][0]["args"] = json!(["--password", "planted-5", "--token=planted-6"]);
    pod["status"]["conditions"][0]["status"] = "False".into();
    pod["status"]["containerStatuses"][0] = json!({
        "name": "app", "ready": false, "restartCount": 9, "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": {"exitCode": 1, "reason": "Error", "message": message, "finishedAt": "2026-09-04T11:59:00Z"}},
    });
    let object = |kind, name, more: Value| {
        let mut object = json!({"apiVersion": "v1", "kind": kind, "metadata": metadata("shop", name, json!({}))});
        object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        object
    };
    let event = json!({
        "involvedObject": {"kind": "Pod", "namespace": "shop", "name": "mailer-1"}, "type": "Warning", "reason": "Unhealthy",
        "message": "Readiness probe failed: Get \"http://10.0.0.7/?access_token=planted-7\": EOF", "lastTimestamp": "2026-09-04T11:59:30Z",
    });
    let others = [
        object("Secret", "db", json!({"data": {"url": "planted-8"}})),
        object("ConfigMap", "settings", json!({"data": {"app.ini": "planted-9"}})),
        object("Event", "mailer-1.1", event),
    ];
    let mut later = [objects(), vec![pod], others.to_vec()].concat();
    later[3]["metadata"]["annotations"] = json!({"example.test/password": "planted-10"});
    let earlier = yaml(&list(&later)).replace("planted-", "planted-old-").replace("app: check-out", "app: checkout");
    dump(vec![
        file("20260904T110000Z/all.yaml", earlier),
        file(format!("{SNAPSHOT}/all.yaml"), yaml(&list(&later))),
        file(format!("{SNAPSHOT}/logs/shop/mailer-1/app.previous.log"), "starting\nfatal: bad password=planted-11\n"),
    ])
}

#[test]
fn planted_secrets_are_gone_and_counted() {
    let folder = leaky();
    let summary = redact(&folder, "dump", &[]);
    let bundle = everything(&folder);
    assert_lacks(&bundle, &["planted"]);
    for kept in ["name: GREETING", "url: <redacted>", "db.example.test/shop", "fatal: bad password=<redacted>"] {
        assert!(bundle.contains(kept), "{kept}");
    }
    assert!(summary.contains("2 config-data, 13 credential, 2 env, 2 last-applied, 2 secret-data"), "{summary}");
}

#[test]
fn no_other_command_prints_a_planted_secret() {
    let folder = leaky();
    let runs: [&[&str]; 4] = [
        &["analyze", "dump"],
        &["timeline", "dump"],
        &["diff", "dump"],
        &["trace", "dump", "svc/checkout", "-n", "shop"],
    ];
    let printed = runs.map(|run| ["text", "json"].map(|format| folder.stdout(&[run, &["--format", format]].concat())));
    let printed = printed.as_flattened().concat();
    assert_lacks(&printed, &["planted"]);
    assert!(printed.contains("access_token=<redacted>"), "{printed}");
}

/// The crashing pod's log repeats a Secret's value, a variable's, and one that another log names.
fn echoing() -> Folder {
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata("shop", "db", json!({})),
        "data": {"password": "bW9vbmxpZ2h0", "host": "b3JkZXJz"}});
    let mut pod = pod("shop", "mailer");
    pod["spec"]["containers"][0]["env"] = json!([{"name": "SMTP_PASSWORD", "value": "daffodil"}]);
    pod["status"]["conditions"][0]["status"] = "False".into();
    pod["status"]["containerStatuses"][0] = json!({
        "name": "app", "ready": false, "restartCount": 9, "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": {"exitCode": 1, "reason": "Error", "finishedAt": "2026-09-04T11:59:00Z"}},
    });
    let crash = "fatal: cannot parse moonlight, daffodil or riverbank for orders in Qx7Lm2Zp\n";
    dump(vec![
        file(format!("{SNAPSHOT}/all.yaml"), yaml(&list(&[pod, secret]))),
        file(format!("{SNAPSHOT}/logs/shop/mailer-1/app.previous.log"), crash),
        file(format!("{SNAPSHOT}/logs/shop/other-1/app.log"), "Wv4Kd9Rt, Qx7Lm2Zp: password=riverbank\n"),
    ])
}

#[test]
fn a_known_value_goes_wherever_it_stands_and_equal_tokens_get_equal_tags() {
    let folder = echoing();
    redact(&folder, "dump", &[]);
    let (bundle, analysis) = (everything(&folder), folder.stdout(&["analyze", "dump", "--format", "json"]));
    for text in [&bundle, &analysis] {
        assert_lacks(text, &["moonlight", "daffodil", "riverbank", "Qx7Lm2Zp"]);
        assert!(text.contains("cannot parse <redacted>, <redacted> or <redacted> for orders"), "{text}");
    }
    let tags: Vec<_> = bundle.split("<redacted>#").skip(1).map(|tag| &tag[..6]).collect();
    assert!(matches!(tags[..], [first, other, again] if first == again && first != other), "{tags:?}");
}

#[test]
fn unmasked_logs_leaves_only_logs_as_they_are() {
    let folder = echoing();
    assert!(redact(&folder, "dump", &["--unmasked-logs"]).contains("keep this bundle in-house"));
    let bundle = everything(&folder);
    assert!(
        bundle.contains("Wv4Kd9Rt, Qx7Lm2Zp: password=riverbank") && !bundle.contains("value: daffodil"),
        "{bundle}"
    );
}

#[test]
fn the_collectors_corpus_holds() {
    let corpus: Vec<Value> = serde_json::from_str(include_str!("../../masking/corpus.json")).unwrap();
    let text = |case: &Value, field: &str| case[field].as_str().unwrap().to_owned();
    // Cases share object names, so each is a snapshot of its own.
    let folder_of = |index: usize| format!("20260904T{:02}{:02}00Z", index / 60, index % 60);
    let files = corpus.iter().enumerate().flat_map(|(index, case)| {
        let name = match text(case, "format").as_str() {
            "text" => "logs/shop/cart-1/app.log".into(),
            format => format!("case.{format}"),
        };
        let at = |name: &str| format!("{}/{name}", folder_of(index));
        [file(at(&name), text(case, "input")), file(at("anchor.yaml"), yaml(&service("anchor", "anchor", "anchor")))]
    });
    let folder = dump(files.collect());
    redact(&folder, "dump", &[]);
    let members = members(&folder);
    // Objects are written anew, so quoting and spacing are not compared.
    let bare = |text: &str| text.replace(['"', '\'', '\\', ' ', '\n'], "");
    let mut faults = Vec::new();
    for (index, case) in corpus.iter().enumerate() {
        let own = members.iter().filter(|(path, _)| path.starts_with(&folder_of(index)));
        let own: String = own.map(|(_, text)| text.as_str()).collect();
        let phrases = |field: &str| case[field].as_array().unwrap().iter().map(|phrase| phrase.as_str().unwrap());
        let leaked = phrases("gone").filter(|secret| own.contains(secret) || members[0].1.contains(secret));
        let lost = phrases("kept").filter(|needed| !bare(&own).contains(&bare(needed)));
        faults.extend(leaked.chain(lost).map(|wrong| format!("{}: {wrong}", case["name"])));
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn what_cannot_be_parsed_is_left_out_and_named() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n  namespace: shop\ndata:\n  url: \"planted\n";
    for (name, content) in [
        ("secret.yaml", secret),
        ("core.bin", "\0\u{1}planted"),
        ("described.txt", "Name:  cart\nLabels:  app=cart\nEnvironment:\n  GREETING:  planted\n"),
        (".env", "GREETING=planted\n"),
    ] {
        let folder = shop_with(name, content);
        let summary = redact(&folder, "dump", &[]);
        assert!(summary.lines().any(|line| line.starts_with("left out") && line.contains(name)), "{summary}");
        assert_lacks(&everything(&folder), &["planted"]);
        assert_eq!(folder.analyze(&[SAFE]).alarms(), [TYPO]);
    }
}
