//! The bundle gives the findings that the input gave, and knows no more than the input did.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::*;

/// Each finding with its causes. A pseudonym is as long as its name, and keeps its digits and its dashes.
fn outline(analysis: &Analysis, is_anonymous: bool) -> Vec<String> {
    let findings = analysis.0["findings"].as_array().unwrap();
    let label = |finding: &Value| {
        let subject = ["namespace", "name"].map(|part| finding["subject"][part].as_str().unwrap_or_default()).join("/");
        let subject = if is_anonymous { subject.replace(char::is_alphanumeric, "x") } else { subject };
        let [code, severity, confidence, state] = ["code", "severity", "confidence", "state"].map(|key| &finding[key]);
        format!("{code} {severity} {confidence} {state} {} {subject}", finding["subject"]["kind"])
    };
    let labels: BTreeMap<_, _> = findings.iter().map(|finding| (finding["id"].as_str(), label(finding))).collect();
    let with_causes = |finding: &Value| {
        let causes = finding["caused_by"].as_array().unwrap().iter().map(|id| &labels[&id.as_str()]);
        format!("{} <- {:?}", label(finding), itertools::sorted(causes).collect::<Vec<_>>())
    };
    itertools::sorted(findings.iter().map(with_causes)).collect()
}

#[test]
fn every_sample_keeps_its_findings() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("samples").read_dir().unwrap();
    let paths = samples.map(|sample| sample.unwrap().path().display().to_string());
    let mut compared = 0;
    for sample in paths.filter(|path| path.ends_with(".tar.zst")) {
        let folder = Folder::with(vec![]);
        let before = folder.analyze(&[&sample]);
        for flags in [&[][..], &["--anonymize"]] {
            let summary = redact(&folder, &sample, flags);
            let (after, is_anonymous) = (folder.analyze(&[SAFE]), !flags.is_empty());
            assert!(summary.contains("the same as in the input"), "{sample}: {summary}");
            assert_eq!(outline(&after, is_anonymous), outline(&before, is_anonymous), "{sample} {flags:?}");
            assert_eq!(after.0["at"], before.0["at"]);
        }
        compared += outline(&before, false).len();
    }
    assert!(compared > 0);
}

/// The shop's cart has been slow for 20 minutes, an alert says so, and a kubelet does not start.
fn monitored_shop() -> Folder {
    let point = |minute: i64| json!([1_788_519_600 + 60 * minute, if minute < 40 { "0.0213" } else { "0.9127" }]);
    let labels = json!({
        "__name__": "http_request_latency_seconds:mean", "namespace": "shop", "pod": "cart-1",
        "target": "https://app:planted@db.example.test/", "walrus_team": "narwhal",
    });
    let result = json!([{"metric": labels, "values": (0..=60).map(point).collect::<Value>()}]);
    let alert = json!({
        "labels": {"alertname": "SlowRequests", "namespace": "shop", "pod": "cart-1", "link": "https://a:planted@b.test"},
        "annotations": {"description": "cart-1 in shop is slow with password=planted"},
        "state": "firing", "activeAt": "2026-09-04T11:45:00Z",
    });
    let answer = |data: Value| json!({"status": "success", "data": data}).to_string();
    let line = |second| {
        format!(
            "Sep 04 11:59:{second}.000000 heron kubelet[81{second}]: E0904 11:59:{second}.000000 81 run.go:72] \"command \
             failed\" err=\"failed to run Kubelet: running with swap on is not supported, please disable swap\"\n"
        )
    };
    let more = [
        ("prometheus/latency.json", answer(json!({"resultType": "matrix", "result": result}))),
        ("prometheus/alerts.json", answer(json!({"alerts": [alert]}))),
        ("kubelet/heron/kubelet.log", (50..59).map(line).collect()),
    ];
    dump([snapshot(), more.map(|(path, text)| file(format!("{SNAPSHOT}/{path}"), text)).into()].concat())
}

#[test]
fn series_alerts_and_journals_keep_their_findings() {
    let folder = monitored_shop();
    let before = folder.analyze(&["dump"]);
    for code in ["metric.slow", "kubelet.swap-on"] {
        assert!(before.alarms().iter().any(|alarm| alarm.starts_with(code)), "{:?}", before.alarms());
    }
    for (flags, gone) in
        [(&[][..], &["planted"][..]), (&["--anonymize"], &["planted", "shop", "cart", "walrus", "narwhal", "heron"])]
    {
        redact(&folder, "dump", flags);
        let (after, is_anonymous) = (folder.analyze(&[SAFE]), !flags.is_empty());
        assert_eq!(outline(&after, is_anonymous), outline(&before, is_anonymous), "{flags:?}");
        assert!(after.0["findings"].to_string().contains("SlowRequests"), "{flags:?}");
        let content = everything(&folder);
        assert!(content.contains("http_request_latency_seconds:mean") && content.contains(r#""0.9127""#));
        assert_lacks(&content, gone);
    }
}

#[test]
fn what_was_denied_or_cut_off_does_not_become_absent() {
    let mut denied = bundle("eu", snapshot())[..2].to_vec();
    let mut manifest: Value = serde_json::from_slice(&denied[0].1).unwrap();
    manifest["entries"][1] =
        json!({"snapshot": SNAPSHOT, "resource": "pods", "status": "denied", "stderr": "token=planted"});
    denied[0].1 = manifest.to_string().into();
    let whole = yaml(&list(&objects()));
    let cut_off = vec![file("all.yaml", &whole[..whole.find("carts-1").unwrap()])];
    for (files, damage, gap) in
        [(denied, false, "pods: the collector was denied"), (cut_off, true, "is cut off at line")]
    {
        let folder = dump(files);
        for flags in [&[][..], &["--anonymize"]] {
            redact(&folder, "dump", flags);
            let after = folder.analyze(&[SAFE]);
            assert_eq!(after.alarms(), [""; 0]);
            after.assert_gap(damage, gap);
            assert_lacks(&everything(&folder), &["planted"]);
        }
    }
}

#[test]
fn a_probe_log_of_one_long_line_keeps_its_outage() {
    let folder = Folder::with(vec![file("probe.log", "200".repeat(400_000) + &"503".repeat(20))]);
    assert!(redact(&folder, "probe.log", &["--anonymize"]).contains("the same as in the input"));
    assert!(folder.stdout(&["analyze", SAFE]).contains("probe.outage"));
}
