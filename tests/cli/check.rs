//! `inquest check`

use serde_json::Value;

use crate::dumps::*;
use crate::support::*;

const RELEASE: &str = include_str!("../../samples/manifests/checkout.yaml");

/// The exit status and the findings, for manifests on standard input.
fn check(manifests: &str, flags: &[&str]) -> (Option<i32>, Vec<String>) {
    let (folder, args) = (Folder::with(Vec::new()), [&["check", "-", "--format", "json"], flags].concat());
    let output = folder.command(&args).write_stdin(manifests).output().unwrap();
    (output.status.code(), Analysis(serde_json::from_slice(&output.stdout).unwrap()).alarms())
}

fn sound() -> String {
    RELEASE.replace("name: web", "name: http")
}

#[test]
fn a_critical_finding_fails_the_check_unless_told_otherwise() {
    let missing = vec!["service.named-port-missing shop/checkout".to_string()];
    assert_eq!(check(RELEASE, &[]), (Some(1), missing.clone()));
    assert_eq!(check(RELEASE, &["--fail-on", "never"]), (Some(0), missing));
    assert_eq!(check(&sound(), &[]), (Some(0), Vec::new()));
}

#[test]
fn a_changed_selector_shows_only_against_the_cluster() {
    let against = ["--against", &sample("shop.tar.zst")];
    assert!(check(&sound(), &against).1.contains(&"workload.selector-immutable shop/checkout".into()));
    assert_eq!(check(&sound().replace("app.kubernetes.io/name", "app"), &against), (Some(0), Vec::new()));
}

#[test]
fn sarif_points_at_the_line_in_the_file() {
    let folder = Folder::with(vec![file("deploy/shop.yaml", RELEASE)]);
    let log = folder.stdout(&["check", "deploy", "--format", "sarif", "--fail-on", "never"]);
    let log: Value = serde_json::from_str(&log).unwrap();
    let place = &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "deploy/shop.yaml");
    let line = place["region"]["startLine"].as_u64().unwrap() as usize;
    assert_eq!(RELEASE.lines().nth(line - 1).unwrap().trim(), "targetPort: http");
}

#[test]
fn what_cannot_be_read_is_no_pass() {
    let folder =
        Folder::with(vec![file("bad.yaml", sound().replace("replicas: 3", "replicas: [3")), file("none.yaml", "")]);
    let output = folder.command(&["check", "bad.yaml"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("the check is incomplete"));
    assert!(folder.error(&["check", "none.yaml"]).contains("found no Kubernetes object"));
}
