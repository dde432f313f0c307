//! These tests show what the masker hides and what it keeps, one kind of text or field at a time.

use std::borrow::Cow;

use proptest::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use super::*;

#[derive(Deserialize)]
struct Case {
    name: String,
    format: String,
    input: String,
    gone: Vec<String>,
    kept: Vec<String>,
}

fn masked(mut document: Value) -> Value {
    value(&mut document);
    document
}

fn documents(case: &Case) -> Vec<Value> {
    match case.format.as_str() {
        "json" => serde_json::Deserializer::from_str(&case.input).into_iter().map(Result::unwrap).collect(),
        "yaml" => {
            serde_yaml::Deserializer::from_str(&case.input).map(|text| Value::deserialize(text).unwrap()).collect()
        }
        _ => vec![],
    }
}

/// Objects are written anew, so quoting and spacing are not compared.
fn unquoted(text: &str) -> String {
    text.replace(['"', '\'', '\\', ' '], "")
}

#[test]
fn the_collectors_corpus_passes() {
    let corpus: Vec<Case> = serde_json::from_str(include_str!("../../tests/masking/corpus.json")).unwrap();
    assert!(corpus.len() > 30);
    let mut faults = Vec::new();
    for case in corpus {
        let (output, is_stable, is_unchanged) = if case.format == "text" {
            let once = text(&case.input);
            (once.to_string(), text(&once) == once, once == case.input)
        } else {
            let before = Value::from(documents(&case));
            let once = masked(before.clone());
            (once.to_string(), masked(once.clone()) == once, once == before)
        };
        let leaked = case.gone.iter().filter(|secret| output.contains(*secret));
        let lost = case.kept.iter().filter(|needed| !unquoted(&output).contains(&unquoted(needed)));
        faults.extend(leaked.chain(lost).map(|wrong| format!("{}: {wrong} in {output}", case.name)));
        assert!(is_stable, "{} changes when masked again", case.name);
        assert_eq!(is_unchanged, case.gone.is_empty(), "{}: {output}", case.name);
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn what_people_and_rules_read_is_not_even_copied() {
    for line in [
        r#"secret "db" not found"#,
        "pulled example.test/web@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
        "its selector app=web,auth=proxy matches no pod",
        "Service shop/auth: 0 of 3 endpoints are ready",
        "Get \"http://10.8.0.4:8080/auth/healthz\": dial tcp [fd00::4]:8080: connection refused",
        "operation-1788524700000-5f0c1e9a-7b1d-4c52 was assigned to ops@example.test",
    ] {
        assert!(matches!(text(line), Cow::Borrowed(_)), "{}", text(line));
    }
}

#[test]
fn a_token_that_is_not_shown_to_be_harmless_goes() {
    for secret in [
        "Qx7Lm2Zp",
        "xK9#mP2$vL",
        "P@ssw0rd",
        "Summer2024!",
        "dragon2024",
        "qzxwvbnmkl",
        "p(9X]k;2!q",
        "A8F3K-2M9X1-P0Q7R",
        "wJalrXUtnFEMI/K7MDENG/bPxRfiCY+Q==",
        "9f86d081884c7d659a2feaa0c55ad015",
        "5f0c1e9a-7b1d-4c52-9a2f-eaa0c55ad015",
        "key-3ax6xnjp29jd6fds4gc373sgvjxteol0",
    ] {
        for (before, after) in [("cannot parse \"", "\" as a duration"), ("GET /reset/", " 200"), ("+ ./migrate ", "")]
        {
            if !(secret.contains('(') && before.ends_with('/')) {
                assert_eq!(text(&[before, secret, after].concat()), [before, MARK, after].concat());
            }
        }
    }
}

#[test]
fn words_names_and_explained_identifiers_stay() {
    for line in [
        "at org.apache.coyote.http11.Http11Processor$Task.lambda$run$0(Http11Processor.java:391) ~[app.jar!/:1.0]",
        "main.(*Server).ServeHTTP(0xc000123456, {0x1a2b3c0, 0xc0004d2000}) in CoreV1Api with podIPs",
        "assigned shop/web-7d9c6b8f54-x2k9q to gke-prod-default-pool-3f2a1b9c-x7k2 on aks-pool1-12345678-vmss00000a",
        "instance i-0a47f3b2c9d8e1f60 in sg-04b9e17c5a2d8f630 behind a1b2c3d4e5f6a7b8c9d0-1234.eu-west-1.elb.amazonaws.com",
        "failed to set up sandbox \"76de2562a8ea63559af2b9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0\"",
        "volume \"pvc-5f0c1e9a-7b1d-4c52-9a2f-eaa0c55ad015\" of pod web-0_shop(5f0c1e9a-7b1d-4c52-9a2f-eaa0c55ad015)",
        "trace_id=4bf92f3577b34da6a3ce929d0e0e4736 commit 3f2a1b9 took 1h30m15s with -Xmx512m on v1.30.2+k3s1",
        "ECONNREFUSED AADSTS700016 ORA-12541 SQLSTATE[28P01] E1225 x509 InvalidParameterValueException",
        "error: missing required secret: STRIPE_API_KEY",
        "/entry.sh: line 4: DB_PASSWORD: unbound variable",
        "DB_PASSWORD: required variable is not set",
        "error: reading password: open /etc/db/password: no such file or directory",
        "error: invalid signature: crypto/rsa: verification error",
        "Authorization: RBAC denied for system:serviceaccount:shop:web",
        "SyntaxError: Unexpected token: punc (})",
        "the password is too short, and the password for user app has expired",
    ] {
        assert_eq!(text(line), line);
    }
}

#[test]
fn a_password_that_is_a_word_goes_by_what_stands_beside_it() {
    for line in [
        "env MYSQL_ROOT_PASSWORD_PROD=sunshine",
        "env DBPASS=sunshine",
        "Config { password: Some(\"sunshine\") }",
        "    [password] => sunshine",
        "near define('DB_PASSWORD', 'sunshine');",
        "[(b'host', b'api'), (b'x-api-key', b'sunshine')]",
        "body=user%3Dana%26password%3Dsunshine",
        "The password for admin is sunshine",
        "login as ana with password sunshine",
        "passphrase is blue sunshine battery staple",
        "+ export LICENCE=sunshine",
        "#0 db.php(12): PDO->__construct('mysql:host=db', 'root', 'sunshine')",
        "A temporary password is generated for root@localhost: sunshine",
        "echo -n \"sunshine\" | base64  # for the Secret",
        "rabbitmqctl add_user ana sunshine",
        "kubectl create secret generic db --from-literal=db=sunshine",
        "password=sunshine\ncannot parse \"sunshine\"",
    ] {
        assert!(!text(line).contains("sunshine"), "{}", text(line));
    }
    assert_eq!(text("password=sunshine\nsunshine-0 is up"), "password=<redacted>\nsunshine-0 is up");
}

#[test]
fn colours_hide_no_name_and_stay_up_to_the_first_mark() {
    assert_eq!(text("\x1b[31mpassword\x1b[0m=word \x1b[1mx"), "\x1b[31mpassword\x1b[0m=<redacted> x");
    assert_eq!(text("\x1b[31mERROR\x1b[0m in \x1b[1mHandler"), "\x1b[31mERROR\x1b[0m in \x1b[1mHandler");
}

#[test]
fn equal_tokens_get_equal_tags() {
    let (mut lines, mut tally) = (Lines::default(), Tally::default());
    tally.number_tokens("ab12");
    let once = lines.mask("saw Qx7Lm2Zp, Wv4Kd9Rt and Qx7Lm2Zp", &mut tally).into_owned();
    assert_eq!(once, "saw <redacted>#ab12-1, <redacted>#ab12-2 and <redacted>#ab12-1");
    assert_eq!(text(&once), once);
}

#[test]
fn only_a_field_for_an_identifier_keeps_an_opaque_value() {
    let object = masked(json!({
        "metadata": {"name": "Qx7Lm2Zp", "annotations": {"checksum/config": "9f86d081884c7d65", "note": "X-Ab: Qx7Lm2Zp"}},
        "spec": {"args": ["Qx7Lm2Zp"], "env": [{"name": "UPSTREAM", "value": "Qx7Lm2Zp"}], "other": "9f86d081884c7d65"},
    }));
    let kept =
        json!({"name": "Qx7Lm2Zp", "annotations": {"checksum/config": "9f86d081884c7d65", "note": "X-Ab: <redacted>"}});
    assert_eq!(object["metadata"], kept);
    assert_eq!(object["spec"], json!({"args": [MARK], "env": [{"name": "UPSTREAM", "value": MARK}], "other": MARK}));
}

#[test]
fn a_flag_without_a_value_does_not_shield_the_next() {
    assert_eq!(text("run --verbose --password fake --port 80"), "run --verbose --password <redacted> --port 80");
}

#[test]
fn a_quote_is_masked_by_its_field_and_begins_with_literal_text() {
    for (path, line, expected) in [
        ("spec.containers[0].env[1].value", "value: fake", "value: <redacted>"),
        ("spec.containers[0].env[1].value", r#""value": "fake""#, r#""value": <redacted>"#),
        ("spec.containers[0].env[1].value", r#"value: "false""#, r#"value: "false""#),
        ("spec.containers[0].env[1].value", "value: cart:7070", "value: cart:7070"),
        ("spec.containers[0].env[1].value", "value: amqp://a:fake@mq:5672", "value: amqp://<redacted>@mq:5672"),
        ("spec.selector.auth", "auth: proxy", "auth: proxy"),
        ("spec.volumes[0].secret", "secret:", "secret:"),
        ("spec.volumes[0].secret.secretName", "secretName: db", "secretName: db"),
        ("data.tls.crt", "tls.crt: ZmFrZQ==", "tls.crt: <redacted>"),
        ("data.config", "config: ZmFrZQ==", "config: <redacted>"),
        ("data.cidr-global", "cidr-global: 192.0.2.0/28", "cidr-global: 192.0.2.0/28"),
        ("masterAuth.clusterCaCertificate", "clusterCaCertificate: fake", "clusterCaCertificate: <redacted>"),
        ("", "ghp_FAKEFAKEFAKEFAKE was refused", "g<redacted> was refused"),
        ("", "<redacted> was refused", "was refused"),
    ] {
        assert_eq!(quote(path, line), expected);
    }
}

#[test]
fn config_maps_keep_their_keys_and_their_load_balancer_settings() {
    let config = |name, data| json!({"kind": "ConfigMap", "metadata": {"name": name}, "data": data});
    assert_eq!(masked(config("app", json!({"interface": "fake"})))["data"], json!({"interface": MARK}));
    let cilium = masked(config("cilium-config", json!({"enable-l2-announcements": "true", "etcd": "fake"})));
    assert_eq!(cilium["data"], json!({"enable-l2-announcements": "true", "etcd": MARK}));
}

#[test]
fn a_tag_shows_a_change_within_one_collection_only() {
    let tagged = |key: &str, name: &str, value: &str| env::mask(name, value, &mut Tally::tagging(Tagger::new(key)));
    let first = tagged("ab12 1", "MODE", "fake");
    assert_eq!((untagged(&first), tagged("cd34 2", "MODE", &first)), (MARK, first.clone()));
    assert_ne!(first, tagged("ab12 2", "MODE", "fake"), "without the key, a guess cannot be checked");
    assert_ne!(first, tagged("ab12 1", "PASSWORD", "fake"));
    assert_eq!(differs(&first, &tagged("ab12 1", "MODE", "fake")), Some(false));
    assert_eq!(differs(&first, &tagged("ab12 1", "MODE", "other")), Some(true));
    assert_eq!(differs(&first, &tagged("cd34 2", "MODE", "other")), None);
    assert_eq!(differs(&first, MARK), None);
    assert_eq!(differs("db://<redacted>@a#ab12-1", "db://<redacted>@b#cd34-1"), Some(true));
}

#[test]
fn terraform_marks_are_followed() {
    let plan = masked(json!({
        "terraform_version": "1.9.0",
        "variables": {"anything": {"value": "fake"}},
        "outputs": {"url": {"sensitive": true, "value": "fake"}},
        "resource_changes": [{"change": {
            "after": {"version": "1.35", "master_auth": [{"ca": "fake"}]},
            "after_sensitive": {"master_auth": [{"ca": true}]}}}],
        "instances": [{"attributes": {"result": "fake"}, "sensitive_attributes": [[{"value": "result"}]]}],
    }));
    assert!(!plan.to_string().contains("fake"), "{plan}");
    assert_eq!(plan["resource_changes"][0]["change"]["after"]["version"], "1.35");
}

proptest! {
    #![proptest_config(crate::testing::seeded(256))]

    #[test]
    fn masking_is_idempotent_and_keeps_the_lines(parts in prop::collection::vec(prop::sample::select(vec![
        "password", "token", "--secret", "value", "name: DB", "=", ": ", ":", " ", "\n", "\r\n", "\"", "\\\"", "'", "|",
        "é", "x", "://", "@", "Bearer ", "ghp_FAKEFAKE", "-----BEGIN KEY-----", "-----END KEY-----", " -> ", MARK,
    ]), 0..14)) {
        let original = parts.concat();
        let once = text(&original);
        prop_assert_eq!(text(&once), &*once);
        prop_assert_eq!(once.matches('\n').count(), original.matches('\n').count());
    }
}
