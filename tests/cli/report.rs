//! `inquest report`, and cluster text in every format. The page's behaviour is tested in `tests/browser`.

mod stories;

use serde_json::json;

use crate::dumps::*;
use crate::support::*;

fn summary(report: &str, label: &str) -> String {
    let (_, rest) = report.split_once(&format!("- **{label}:**")).unwrap();
    rest.split("\n\n").next().unwrap().split("\n- ").next().unwrap().into()
}

#[test]
fn the_summary_has_the_outage_the_write_that_broke_it_and_the_one_that_fixed_it() {
    let report = printed(&["report", &sample("incident.tar.zst")]);
    assert!(report.starts_with("# Service shop/checkout had no ready endpoints for "), "{report}");
    assert!(summary(&report, "Trigger").contains("from app=checkout to app=check-out, by kubectl-patch"));
    assert!(summary(&report, "Resolution").contains("by kubectl-set"));
    assert!(
        report.contains("**Root cause:** At the time: “Service shop/checkout has no endpoints: its selector"),
        "{report}"
    );
    assert!(report.contains("```mermaid") && report.contains("## What the evidence cannot tell"));
}

#[test]
fn an_upgrade_is_resolved_by_its_rollback_and_not_by_a_cordon() {
    let report = printed(&["report", &sample("gke-rollback.tar.zst")]);
    let resolution = summary(&report, "Resolution");
    assert!(resolution.contains("after 3m44s") && !resolution.contains("Node "), "{resolution}");
    assert!(!report.contains("is rolling back"), "{report}");
}

#[test]
fn a_healthy_cluster_gets_no_invented_impact() {
    let healthy = yaml(&list(&[pod("shop", "cart"), service("shop", "cart", "cart")]));
    let report = Folder::with(vec![file("all.yaml", healthy)]).stdout(&["report", "all.yaml"]);
    assert!(
        report.starts_with("# Inconclusive: nothing wrong shows, but no log")
            && summary(&report, "Impact").contains("None seen"),
        "{report}"
    );
}

#[test]
fn cluster_text_stays_text() {
    let name = "<img src=x onerror=alert(1)>\u{1b}[2J[a](https://example.com)|```\n%%{init}%%";
    let mut objects = objects();
    objects[3]["metadata"]["name"] = name.into();
    let folder = Folder::with(vec![file("all.json", json!(list(&objects)).to_string())]);
    let html = folder.stdout(&["report", "all.json", "--format", "html"]);
    assert!(html.contains("onerror") && !html.contains("<img"));
    for args in [&["report", "all.json"][..], &["analyze", "all.json", "--format", "markdown"]] {
        let markdown = folder.stdout(args);
        let mut fence = None;
        for line in markdown.lines().map(str::trim_start) {
            let ticks = line.len() - line.trim_start_matches('`').len();
            match fence {
                None if ticks >= 3 => fence = Some((ticks, line.ends_with("mermaid"))),
                Some((open, _)) if ticks >= open => fence = None,
                Some((_, true)) => assert!(!line.contains("%%") && !line.contains('<'), "{line}"),
                Some(_) => {}
                None => assert!(!line.replace("\\<", "").contains("<img") && !line.contains("[a]("), "{line}"),
            }
        }
        assert!(markdown.contains("onerror") && fence.is_none());
    }
    for command in ["analyze", "timeline", "report"] {
        let text = folder.stdout(&[command, "all.json"]);
        assert!(text.contains("onerror") && !text.contains('\u{1b}'), "{command}");
    }
}

#[test]
fn the_format_follows_the_name_and_an_input_is_never_replaced() {
    let folder = Folder::with(vec![file("dump.md", yaml(&list(&objects())))]);
    folder.stdout(&["report", "dump.md", "-o", "out.html"]);
    assert!(std::fs::read_to_string(folder.path().join("out.html")).unwrap().starts_with("<!DOCTYPE html>"));
    assert!(folder.error(&["report", "dump.md", "-o", "out.pdf"]).contains("end its name in .html or .md"));
    assert!(folder.error(&["report", "dump.md", "-o", "dump.md"]).contains("would replace the input"));
}

#[test]
fn a_postmortem_follows_a_change_through_a_restart_to_the_clients_and_back() {
    let report = printed(&["report", &sample("config-change.tar.zst")]);
    assert!(
        report.starts_with("# A change to ConfigMap shop/redis-config took down 3 Services in an outage of 1m"),
        "{report}"
    );
    let (trigger, cause) = (summary(&report, "Trigger"), summary(&report, "Root cause"));
    assert!(trigger.contains("dana@example.com") && trigger.contains("restarted"), "{trigger}");
    assert!(cause.contains("StatefulSet shop/redis is crash-looping") && cause.contains("because of it"), "{cause}");
    assert!(summary(&report, "Resolution").contains("omar@example.com"));
    // The clients were still in their back-off when Redis was back.
    assert!(!report.contains("dependency.rejected") && !report.contains("no recorded change"), "{report}");
}

#[test]
fn a_warning_that_no_finding_explains_is_not_reported_as_no_fault() {
    let event = json!({
    "apiVersion": "v1", "kind": "Event", "metadata": metadata("shop", "cart.1", json!({})), "type": "Warning", "reason": "OddThing",
    "message": "it happened", "lastTimestamp": "2026-09-04T12:00:00Z", "involvedObject": {"kind": "Service", "namespace": "shop", "name": "cart"},
    });
    let folder = Folder::with(vec![file(
        "all.yaml",
        yaml(&list(&[pod("shop", "cart"), service("shop", "cart", "cart"), event])),
    )]);
    for format in ["markdown", "html"] {
        let report = folder.stdout(&["report", "all.yaml", "--format", format]);
        assert!(report.contains("OddThing: it happened") && !report.contains("No fault found"), "{report}");
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_is_written_to_and_not_replaced() {
    let folder = Folder::with(snapshot());
    let pipe = folder.path().join("out.md");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = std::thread::spawn({
        let pipe = pipe.clone();
        move || std::fs::read_to_string(pipe).unwrap()
    });
    folder.stdout(&["report", SNAPSHOT, "-o", "out.md"]);
    assert!(!pipe.is_file());
    assert!(reader.join().unwrap().starts_with("# Service shop/checkout"));
}

#[test]
fn requests_that_only_became_slow_are_the_impact() {
    let impact = |later: f64| {
        let sample = |minute: i64| {
            let seconds = (if minute < 40 { 0.02 } else { later }) * (1.0 + (minute * 7 % 5 - 2) as f64 / 20.0);
            json!([1_788_519_600 + 60 * minute, seconds.to_string()])
        };
        let labels =
            json!({"__name__": "app:http_request_duration_seconds:p95", "namespace": "shop", "service": "cart"});
        let series = json!({"metric": labels, "values": Vec::from_iter((0..=60).map(sample))});
        let answer = json!({"status": "success", "data": {"resultType": "matrix", "result": [series]}});
        let objects = yaml(&list(&[pod("shop", "cart"), service("shop", "cart", "cart")]));
        let files = vec![
            file(format!("{SNAPSHOT}/all.yaml"), objects),
            file(format!("{SNAPSHOT}/range.json"), answer.to_string()),
        ];
        summary(&Folder::with(files).stdout(&["report", "."]), "Impact")
    };
    let slow = impact(0.5);
    assert!(slow.contains("from 20 ms to 500 ms") && !slow.contains("None seen"), "{slow}");
    assert!(impact(0.02).contains("None seen"));
}

#[test]
fn a_changed_file_is_noticed_wherever_the_manifest_stands_in_the_archive() {
    let mut files = bundle("prod", snapshot());
    let (_, pods) = files.iter_mut().find(|(path, _)| path.ends_with("pods.yaml")).unwrap();
    *pods = String::from_utf8_lossy(pods).replace("10.0.0.7", "10.0.0.8").into();
    for _ in 0..2 {
        let report = Folder::with(vec![file("bundle.tar", tar(&files))]).stdout(&["report", "bundle.tar"]);
        assert!(report.contains("bundle.tar: 1 of "), "{report}");
        files.reverse();
    }
}
