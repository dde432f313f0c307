//! `why` on files. tests/live/test_why.py asks a real control plane.

use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::dumps::*;
use crate::support::{in_project, parsed, printed, sample};

fn route() -> Value {
    let path = |path: &str, name: &str| json!({"path": path, "pathType": "Prefix", "backend": {"service": {"name": name, "port": {"number": 80}}}});
    let rule = json!({"host": "shop.example.com", "http": {"paths": [path("/", "cart"), path("/pay", "checkout")]}});
    let status = json!({"loadBalancer": {"ingress": [{"ip": "203.0.113.9"}]}});
    json!({"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": metadata("shop", "front", json!({})), "spec": {"rules": [rule]}, "status": status})
}

fn gateway_route() -> Value {
    let spec = json!({"hostnames": ["*.bank.example"], "rules": [{"backendRefs": [{"name": "ledger", "port": 80}]}]});
    json!({"apiVersion": "gateway.networking.k8s.io/v1", "kind": "HTTPRoute", "metadata": metadata("bank", "edge", json!({})), "spec": spec})
}

/// Only `shop/checkout` is broken, and only `shop/cart` has a log.
fn shop(more: &[Value]) -> Folder {
    let objects = [&objects()[..], &[route(), gateway_route()], more].concat();
    Folder::with(vec![
        file(format!("{SNAPSHOT}/all.yaml"), yaml(&list(&objects))),
        file(format!("{SNAPSHOT}/logs/shop/cart-1/app.log"), "listening\n"),
    ])
}

fn words(line: &str) -> Vec<&str> {
    ["why"].into_iter().chain(line.split(' ')).chain(["."]).collect()
}

#[track_caller]
fn headline(folder: &Folder, line: &str) -> String {
    folder.stdout(&words(line)).lines().nth(2).unwrap().split_whitespace().join(" ")
}

fn incident(name: &str) -> String {
    in_project(&format!("tests/lab/incidents/{name}.tar.zst")).to_string_lossy().into()
}

#[track_caller]
fn row<'s>(screen: &'s str, label: &str) -> &'s str {
    screen.lines().find_map(|line| line.strip_prefix(label)).unwrap_or_else(|| panic!("no {label} in {screen}")).trim()
}

#[test]
fn a_target_is_taken_as_people_type_it() {
    let folder = shop(&[]);
    for typed in [
        "svc/checkout",
        "services/checkout -n shop",
        "svc checkout",
        "Service/shop/checkout",
        "shop/checkout",
        "checkout",
        "checkout.shop",
        "checkout.shop.svc.cluster.local.",
        "http://user:secret@checkout.shop.svc:80/a?b=c",
        "checkout:80",
    ] {
        assert_eq!(headline(&folder, typed), "critical Service shop/checkout has a fault", "{typed}");
    }
    for typed in ["ns/shop", "shop", "namespace/shop -n bank"] {
        assert_eq!(headline(&folder, typed), "critical Namespace shop has a fault", "{typed}");
    }
    for typed in ["deploy/search", "deployment.apps/search", "deployments.v1.apps/search"] {
        assert_eq!(
            row(&printed(&["why", typed, &sample("shop.tar.zst")]), "critical"),
            "Deployment shop/search has a fault"
        );
    }
}

#[test]
fn a_url_leads_to_the_service_of_its_path_only() {
    let folder = shop(&[]);
    for (typed, expected) in [
        ("shop.example.com", "critical shop.example.com (Ingress shop/front) has a fault"),
        ("203.0.113.9", "critical 203.0.113.9 (Ingress shop/front) has a fault"),
        ("https://shop.example.com/pay/now", "critical shop.example.com/pay/now (Ingress shop/front) has a fault"),
        ("shop.example.com/payslip", "healthy No fault found on shop.example.com/payslip (Ingress shop/front)"),
    ] {
        assert_eq!(headline(&folder, typed), expected);
    }
    assert!(headline(&folder, "eu.api.bank.example").contains("(HTTPRoute bank/edge)"));
}

#[test]
fn an_unknown_or_ambiguous_target_gets_its_near_misses() {
    let folder = shop(&[service("bank", "cart", "ledger")]);
    for (typed, phrase) in [
        ("chekout", "did you mean `service/checkout -n shop`?"),
        ("deploy/ledger", "did you mean `service/ledger -n bank`"),
        ("svc/ledger -n shop", "did you mean `service/ledger -n bank`"),
        ("ns/shpo", "did you mean `namespace/shop`?"),
        ("shop.exampel.com", "the routes serve `shop.example.com`"),
        ("node/worker-1", "but it may exist (nodes: not collected)"),
        ("cart", "choose one: `service/cart -n bank`, `service/cart -n shop`"),
        ("svc/", "give a target"),
    ] {
        let error = folder.error(&words(typed));
        assert!(error.contains(phrase), "{typed}: {error}");
    }
    assert!(folder.error(&words("cart --context prod")).contains("are for reading a cluster"));
}

#[test]
fn healthy_takes_ready_pods_their_logs_and_the_port_that_was_asked_for() {
    let mut starting = pod("shop", "young");
    starting["metadata"]["creationTimestamp"] = "2026-09-04T11:59:58Z".into();
    starting["status"] = json!({"phase": "Pending", "conditions": [{"type": "Ready", "status": "False"}]});
    let folder = shop(&[starting]);
    for (typed, expected) in [
        ("cart", "healthy No fault found on Service shop/cart"),
        ("carts", "unsure No cause was found for Service shop/carts, but no log of it was read"),
        ("young-1", "unsure Pod shop/young-1 fails a check: not all its pods are ready"),
        ("cart:8080", "unsure Service shop/cart fails a check: it does not offer the port that you asked for"),
    ] {
        assert_eq!(headline(&folder, typed), expected);
    }
}

#[test]
fn json_and_the_exit_status_are_those_of_analyze_cut_to_the_target() {
    let folder = shop(&[]);
    let ask = |line: &str, status: i32| {
        let line = format!("{line} --format json --fail-on warning");
        let output = folder.command(&words(&line)).assert().code(status).get_output().clone();
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    };
    let (whole, broken, well) = (folder.analyze(&["."]).0, ask("checkout", 1), ask("cart", 0));
    let fields = |document: &Value| document.as_object().unwrap().keys().cloned().collect_vec();
    assert_eq!(fields(&well), fields(&whole));
    assert_eq!((&broken["verdict"], &broken["findings"][0]), (&json!("faults"), &whole["findings"][0]));
    assert_eq!(
        (&well["verdict"], &well["findings"], &well["hidden"][0]["by"]),
        (&json!("healthy"), &json!([]), &json!("target"))
    );
}

#[test]
fn a_fault_that_is_ignored_does_not_make_the_target_healthy() {
    let folder = shop(&[]);
    std::fs::write(folder.path().join(format!("{SNAPSHOT}/logs/shop/cart-1/app.log")), "").unwrap();
    let ignore = Folder::with(vec![file("inquest.toml", "[[ignore]]\nname = \"checkout\"\nreason = \"known\"\n")]);
    let line = format!("checkout --config {}/inquest.toml", ignore.path().display());
    assert_eq!(headline(&folder, &line), "unsure No fault found on Service shop/checkout among the findings shown");
}

#[test]
fn the_screen_goes_from_the_symptom_to_the_cause_the_change_and_the_fix_and_leaves_other_faults_out() {
    let screen = printed(&["why", "svc/search", &sample("shop.tar.zst")]);
    assert!(row(&screen, "wrong").starts_with("Service shop/search has no ready endpoints"), "{screen}");
    assert!(row(&screen, "cause").starts_with("Deployment shop/search is OOM-killed"), "{screen}");
    assert!(row(&screen, "changed").contains("512Mi to 96Mi") && screen.contains("rollout undo"), "{screen}");
    assert!(row(&screen, "elsewhere").starts_with("1 root cause") && !screen.contains("checkout"), "{screen}");
    assert!(screen.lines().count() <= 24, "{screen}");
}

#[test]
fn the_cause_may_be_on_a_node_or_in_another_namespace() {
    for (target, name, cause) in [
        ("web", "kubelet-stopped", "Node worker-2 is not ready"),
        ("site", "containerd-stopped", "Node worker-2 is not ready"),
        ("web", "coredns-loop", "Deployment kube-system/coredns"),
    ] {
        let screen = printed(&["why", target, &incident(name)]);
        let mut blamed = screen.lines().filter(|line| line.starts_with("cause") || line.starts_with("suspect"));
        assert!(blamed.any(|line| line.contains(cause)), "{screen}");
    }
    assert_eq!(
        row(&printed(&["why", "node/worker-1", &incident("kubelet-stopped")]), "healthy"),
        "No fault found on Node worker-1"
    );
}

#[test]
fn whatever_has_a_problem_in_an_incident_gets_it_and_its_causes() {
    let incidents = in_project("tests/lab/incidents").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let incidents = incidents
        .filter(|path| path.extension().is_some_and(|ending| ending == "zst"))
        .sorted()
        .step_by(4)
        .collect_vec();
    let asked = incidents.par_iter().filter_map(|path| {
        let path = path.to_str().unwrap();
        let whole = parsed(&["analyze", path, "--format", "json"]);
        let last = whole["findings"]
            .as_array()
            .unwrap()
            .iter()
            .rfind(|it| it["severity"] != "info" && it["state"] == "active")?;
        let target = ["kind", "namespace", "name"].iter().filter_map(|field| last["subject"][field].as_str()).join("/");
        let answer = parsed(&["why", &target, path, "--format", "json"]);
        let ids = answer["findings"].as_array().unwrap().iter().map(|it| &it["id"]).collect_vec();
        let mut wanted = last["caused_by"].as_array().unwrap().iter().chain([&last["id"]]);
        assert!(answer["verdict"] == "faults" && wanted.all(|id| ids.contains(&id)), "{path}: {target}: {ids:?}");
        Some(())
    });
    assert!(asked.count() > 10);
}

#[test]
fn a_path_that_no_rule_takes_is_not_healthy() {
    let mut narrow = route();
    narrow["metadata"]["name"] = "narrow".into();
    narrow["spec"]["rules"][0]["host"] = "api.example.com".into();
    narrow["spec"]["rules"][0]["http"]["paths"][0]["path"] = "/cart".into();
    narrow["spec"]["rules"][0]["http"]["paths"].as_array_mut().unwrap().pop();
    let folder = shop(&[narrow]);
    assert!(headline(&folder, "api.example.com/cart/7").starts_with("healthy"));
    assert!(headline(&folder, "api.example.com/pay").ends_with("fails a check: no rule routes that path"));
}

#[test]
fn a_fault_that_its_log_or_its_client_shows_is_not_called_elsewhere() {
    let screen = |target, name, more: &[&str]| printed(&[&["why", target, &incident(name)], more].concat());
    assert!(!screen("svc/api", "blind-stale-upstream-address", &[]).contains("healthy"));
    assert!(screen("deploy/worker", "blind-redis-full", &[]).contains("has a fault"));
    assert!(row(&screen("svc/worker", "blind-table-locked", &[]), "cause").contains("holds a lock"));
    let filtered = screen("svc/worker", "blind-password-newline", &["--min-severity", "critical", "-v"]);
    assert!(!filtered.contains("no fault was found in them"), "{filtered}");
}

#[test]
fn without_a_target_it_asks_about_the_namespace_or_says_what_it_takes() {
    let (folder, bundle) = (shop(&[]), sample("shop.tar.zst"));
    assert_eq!(row(&printed(&["why", "-n", "shop", &bundle]), "critical"), "Namespace shop has 2 faults");
    for (words, phrase) in [
        (&["why"][..], "inquest why -n shop"),
        (&["why", &bundle], "inquest analyze"),
        (&["why", "pods", "-n", "shop", "."], "`pod/NAME`, or about a namespace with `ns/shop`"),
        (&["why", "is", "checkout", "down", "."], "takes one target"),
        (&["why", "checkout", "-n", "shpo", &bundle], "there is no namespace \"shpo\"; the nearest names are shop"),
    ] {
        let error = folder.error(words);
        assert!(error.contains(phrase), "{words:?}: {error}");
    }
}

#[test]
fn kubectls_way_to_ask_for_json_writes_no_file() {
    let folder = shop(&[]);
    for words in [&["why", "checkout", "-o", "json", "."][..], &["demo", "-o", "json"], &["analyze", ".", "-o", "json"]]
    {
        assert!(folder.error(words).contains("use --format"), "{words:?}");
    }
    assert!(!folder.path().join("json").exists());
    assert!(folder.error(&["analyse"]).contains("To ask a running cluster, use `inquest why`"));
}

#[test]
fn a_missing_object_leads_to_the_fault_that_needs_it() {
    let error = shop(&[]).error(&["why", "secret/web-session", &incident("two-scaled-down-and-secret")]);
    assert!(error.contains("ask about `deployment/web -n booking`"), "{error}");
}

#[test]
fn what_is_turned_off_gets_that_as_its_cause_and_the_way_to_turn_it_on() {
    let template =
        json!({"metadata": {"labels": {"app": "spare"}}, "spec": {"containers": [{"name": "app", "image": "app:1"}]}});
    let spec = json!({"replicas": 0, "selector": {"matchLabels": {"app": "spare"}}, "template": template});
    let spare = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata("shop", "spare", json!({})), "spec": spec, "status": {"observedGeneration": 1}});
    let spec = json!({"schedule": "0 3 * * *", "suspend": true, "jobTemplate": {"spec": {"template": template}}});
    let nightly = json!({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": metadata("bank", "nightly", json!({})), "spec": spec, "status": {}});
    let folder = shop(&[spare, service("shop", "spare", "spare"), nightly]);
    for (typed, cause, fix) in
        [("spare", "is scaled to zero", " scale "), ("nightly", "is suspended", "\"suspend\":false")]
    {
        let screen = folder.stdout(&words(typed));
        assert!(row(&screen, "stopped").ends_with("is turned off, which may be on purpose"), "{screen}");
        assert!(row(&screen, "cause").ends_with(cause) && screen.contains(fix), "{screen}");
    }
    assert!(headline(&folder, "cart").starts_with("healthy"));
    let without_service = printed(&["why", "spare", &incident("healthy-whole-cluster")]);
    assert!(row(&without_service, "stopped").contains("is scaled to zero"), "{without_service}");
}

#[test]
fn an_alias_is_judged_by_what_it_stands_for_and_not_by_its_lack_of_pods() {
    let alias = |name: &str, host: &str| {
        let spec = json!({"type": "ExternalName", "externalName": host});
        json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata("shop", name, json!({})), "spec": spec})
    };
    let folder = shop(&[
        alias("gone", "db.shop.svc.cluster.local"),
        alias("near", "cart.shop.svc"),
        alias("far", "db.example.com"),
    ]);
    for (typed, doubt) in [
        ("gone", "it is an alias for a Service that does not exist"),
        ("near", "it is only an alias for another Service"),
        ("far", "it leads to servers that cannot be checked from here"),
    ] {
        assert!(headline(&folder, typed).ends_with(doubt), "{}", folder.stdout(&words(typed)));
    }
}

#[test]
fn an_error_that_tells_its_own_cause_is_not_called_unexplained() {
    let screen = printed(&["why", "worker", &incident("blind-password-newline")]);
    assert!(row(&screen, "cause").contains("WRONGPASS"), "{screen}");
    let screen = printed(&["why", "site", &incident("blind-shared-label")]);
    assert!(row(&screen, "cause").starts_with("not found"), "{screen}");
}

#[test]
fn a_crash_with_a_message_of_the_catalogue_is_not_called_unknown() {
    let known = printed(&["why", "site", &incident("read-only-root")]);
    assert!(known.contains("Mount an emptyDir") && !known.contains("not a known one"), "{known}");
    assert!(printed(&["why", "indexer", &incident("blind-stale-lock-file")]).contains("not a known one"));
}

#[test]
fn the_failed_requests_of_a_running_pod_are_not_put_on_a_new_pod_that_cannot_start() {
    for name in ["two-bad-tag-and-selector", "two-scaled-down-and-secret"] {
        let screen = printed(&["why", "web", &incident(name)]);
        assert!(row(&screen, "cause").contains("/api has no endpoints"), "{screen}");
        assert!(row(&screen, "also").contains("/web cannot"), "{screen}");
    }
}
