//! `inquest trace`

use serde_json::Value;

use crate::dumps::*;
use crate::support::*;

/// Each link as `NAME=STATUS`.
fn links(folder: &Folder, service: &str) -> Vec<String> {
    let traced: Value = serde_json::from_str(&folder.stdout(&["trace", ".", service, "--format", "json"])).unwrap();
    let links = traced["traces"][0]["links"].as_array().unwrap().iter();
    links.map(|link| format!("{}={}", link["name"].as_str().unwrap(), link["status"].as_str().unwrap())).collect()
}

#[test]
fn a_link_passes_fails_or_is_unknown() {
    let folder = Folder::with(snapshot());
    let healthy = ["selector=passed", "pods=passed", "slices=unknown", "conditions=passed", "ports=passed"];
    assert_eq!(links(&folder, "svc/cart")[..5], healthy);
    assert_eq!(links(&folder, "service/checkout")[..2], ["selector=failed", "pods=failed"]);
}

#[test]
fn a_name_that_is_wrong_or_in_several_namespaces_gets_the_choices() {
    let twins = [objects(), vec![service("bank", "cart", "ledger")]].concat();
    let folder = Folder::with(vec![file("all.yaml", yaml(&list(&twins)))]);
    assert!(folder.error(&["trace", ".", "svc/cart"]).contains("`svc/cart -n bank`"));
    assert!(folder.error(&["trace", ".", "svc/chekout"]).contains("try `svc/checkout -n shop`"));
    assert!(folder.stdout(&["trace", ".", "svc/cart", "-n", "bank"]).contains("app=ledger"));
}

#[test]
fn a_node_pool_is_one_story_in_order() {
    let bundle = sample("gke-rollback.tar.zst");
    let text = printed(&["trace", &bundle, "nodepool/web"]);
    let steps = ["entered NODE_POOL_SOAKING", "rollback refused", "cancel requested", "rollback finished after 3m44s"];
    assert!(steps.map(|step| text.find(step).unwrap()).is_sorted(), "{text}");
    assert!(!text.contains("can be rolled back"), "a state that has passed reads as advice: {text}");
    let outcome = |at| {
        let traced = parsed(&["trace", &bundle, "nodepool/web", "--format", "json", "--at", at]);
        traced["pools"][0]["upgrades"][0]["outcome"].clone()
    };
    assert_eq!(["2026-10-14T10:10:00Z", "2026-10-14T10:20:00Z"].map(outcome), ["running", "rolled-back"]);
    assert!(Folder::with(Vec::new()).error(&["trace", &bundle, "nodepool/wbe"]).contains("the input shows web"));
}
