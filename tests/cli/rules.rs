//! Users' own rules reach every command that makes findings.

use serde_json::{Value, json};

use crate::dumps::*;
use crate::support::{parsed, printed, sample};

const RULE: &str = "rules:
- code: acme.plain-port
  kind: Service
  when: object.spec.ports.exists(port, port.port == 80) && object.metadata.name == 'checkout'
  severity: critical
  summary: listens on port {{ object.spec.ports[0].port }}
  fix: Use 443
";

fn desk(more: Files) -> Folder {
    Folder::with([vec![file("dump.tar", tar(&snapshot())), file("team/rules/ports.yml", RULE)], more].concat())
}

#[test]
fn they_come_from_a_file_a_folder_or_the_configuration() {
    let folder = desk(vec![file("team/inquest.toml", "rules = ['rules']"), file("team/rules/README.md", "not: [yaml")]);
    let both = ["--config", "team/inquest.toml", "--rules", "team/rules"];
    for flags in [&["--rules", "team/rules/ports.yml"][..], &both[2..], &both[..2], &both] {
        assert_eq!(folder.analyze(&[&["dump.tar"], flags].concat()).alarms(), [TYPO, "acme.plain-port shop/checkout"]);
    }
    assert_eq!(folder.analyze(&["dump.tar"]).alarms(), [TYPO]);
}

#[test]
fn their_findings_are_explained_reported_and_ignored_like_any_other() {
    let ignore = "rules = ['team/rules']\n[[ignore]]\ncode = 'acme.*'\nreason = 'TLS ends at the edge'";
    let folder = desk(vec![file("inquest.toml", "rules = ['team/rules']"), file("lenient.toml", ignore)]);
    assert!(folder.stdout(&["explain", "acme.plain-port"]).contains("team/rules/ports.yml:2"));
    folder.stdout(&["report", "dump.tar", "-o", "report.html"]);
    assert!(std::fs::read_to_string(folder.path().join("report.html")).unwrap().contains("listens on port 80"));
    assert!(folder.stdout(&["timeline", &sample("incident.tar.zst")]).contains("listens on port 80"));
    assert!(folder.stdout(&["analyze", "dump.tar", "--config", "lenient.toml"]).contains("TLS ends at the edge"));
    assert_eq!(folder.analyze(&["dump.tar", "--baseline", "dump.tar"]).alarms(), [""; 0]);
    #[cfg(feature = "tables")]
    assert!(folder.stdout(&["query", "dump.tar", "SELECT code FROM findings"]).contains("acme.plain-port"));
}

#[test]
fn check_judges_the_manifests_and_not_the_cluster() {
    let manifest = |name| json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name, "namespace": "shop"}, "spec": {"ports": [{"port": 80}]}});
    let folder = desk(vec![file("a.yaml", yaml(&manifest("checkout"))), file("b.yaml", yaml(&manifest("other")))]);
    let checked = folder.command(&["check", "a.yaml", "--rules", "team/rules", "--format", "sarif"]).assert().code(1);
    let run = &serde_json::from_slice::<Value>(&checked.get_output().stdout).unwrap()["runs"][0];
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], "acme.plain-port");
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a.yaml");
    assert!(!folder.stdout(&["check", "b.yaml", "--against", "dump.tar", "--rules", "team/rules"]).contains("acme."));
}

#[test]
fn a_bad_or_missing_file_stops_the_run() {
    let folder = desk(vec![file("bad.yaml", RULE.replace("==", "=")), file("empty/notes.txt", "")]);
    assert!(folder.error(&["analyze", "dump.tar", "--rules", "bad.yaml"]).contains("bad.yaml:4: `when`"));
    assert!(folder.error(&["analyze", "dump.tar", "--rules", "gone.yaml"]).contains("gone.yaml"));
    assert!(folder.error(&["analyze", "dump.tar", "--rules", "empty"]).contains("holds no .yaml"));
}

#[test]
fn every_example_fires() {
    let certificate = "apiVersion: cert-manager.io/v1\nkind: Certificate\nmetadata: {name: tls, namespace: shop, uid: u}\n\
                       status: {notAfter: '2020-01-01T00:00:00Z'}\n";
    let spec = json!({"replicas": 1, "template": {"spec": {"containers": [{"name": "app", "image": "web"}]}}});
    let web = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata("shop", "web", json!({})), "spec": spec});
    let folder = Folder::with(vec![file("more.yaml", format!("{certificate}---\n{}", yaml(&web)))]);
    let rules = sample("rules");
    let found = folder.stdout(&["analyze", ".", "--rules", &rules, "-v"])
        + &printed(&["analyze", &sample("shop.tar.zst"), "--rules", &rules, "-v"]);
    let codes = parsed(&["explain", "example", "--rules", &rules, "--format", "json"]);
    assert_eq!(codes["codes"].as_array().unwrap().len(), 5);
    for code in codes["codes"].as_array().unwrap() {
        assert!(found.contains(&format!("  {}\n", code["id"].as_str().unwrap())), "{code}\n{found}");
    }
}

#[test]
fn explain_searches_the_catalogue_by_component_message_and_words() {
    let folder = Folder::with(Vec::new());
    assert!(folder.stdout(&["explain"]).contains("kubelet ("));
    assert!(folder.stdout(&["explain", "kubelet"]).contains("kubelet.swap-on"));
    assert!(folder.stdout(&["explain", "E0102 err=\"running with swap on is not supported\""]).contains("/etc/fstab"));
    assert!(folder.stdout(&["explain", "swap fstab"]).contains("kubelet.swap-on"));
    assert!(folder.error(&["explain", "the gazebo has melted"]).contains("not in the catalogue"));
}

#[test]
fn explain_finds_the_rule_for_a_status_that_kubectl_prints() {
    assert!(printed(&["explain", "CrashLoopBackOff"]).starts_with("pod.crash-loop"));
    assert!(printed(&["explain", "OOMKilled"]).contains("pod.oom-killed"));
    assert!(printed(&["explain", "exit", "code", "137"]).contains("pod.oom-killed"));
}

#[test]
fn a_misspelt_match_is_told_of_rules_about_messages() {
    let folder = Folder::with(Vec::new());
    std::fs::write(folder.path().join("r.yaml"), "rules:\n- {code: acme.a, regex: locked, summary: is locked}")
        .unwrap();
    assert!(folder.error(&["explain", "--rules", "r.yaml"]).contains("A rule about a message needs `match`"));
}

#[test]
fn a_spec_gives_findings_and_checks() {
    let spec = "apiVersion: troubleshoot.sh/v1beta2
kind: Preflight
metadata: {name: acme}
spec:
  analyzers:
  - clusterPodStatuses: {checkName: Pods, outcomes: [pass: {message: all is well}]}
  - deploymentStatus: {checkName: Api, name: api, namespace: shop, outcomes: [pass: {}]}
  - clusterResource:
      {checkName: Port, kind: Service, namespace: shop, name: checkout, yamlPath: 'spec.ports.[0].port',
       outcomes: [fail: {when: '!= 443', message: use TLS, uri: 'https://acme.example/tls'}]}
";
    let folder = desk(vec![file("spec.yaml", spec)]);
    let run = |more: &[&str]| folder.stdout(&[&["analyze", "dump.tar", "--rules", "spec.yaml"], more].concat());
    let analysis: Value = serde_json::from_str(&run(&["--format", "json"])).unwrap();
    let outcomes: Value = analysis["checks"].as_array().unwrap().iter().map(|check| check["outcome"].clone()).collect();
    assert_eq!(outcomes, json!(["pass", "not-run", "fail"]));
    assert_eq!(
        folder.analyze(&["dump.tar", "--rules", "spec.yaml"]).alarms(),
        [TYPO, "troubleshoot.port shop/checkout"]
    );
    for shown in
        ["acme: 1 failed, 1 passed, 1 not run", "Pods: all is well", "See https://acme.example/tls", "check \"Api\""]
    {
        assert!(run(&[]).contains(shown), "{shown}");
    }
    assert!(folder.stdout(&["report", "dump.tar", "--rules", "spec.yaml", "--format", "html"]).contains("use TLS"));
    assert!(folder.stdout(&["explain", "troubleshoot.port", "--rules", "spec.yaml"]).contains("spec.yaml:8"));
}
