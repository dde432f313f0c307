//! `inquest trace` on Services.

use serde_json::Value;

use crate::dumps::*;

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
    assert_eq!(links(&folder, "service/checkout")[..2], ["selector=failed", "pods=unknown"]);
}

#[test]
fn a_name_that_is_wrong_or_in_several_namespaces_gets_the_choices() {
    let twins = [objects(), vec![service("bank", "cart", "ledger")]].concat();
    let folder = Folder::with(vec![file("all.yaml", yaml(&list(&twins)))]);
    assert!(folder.error(&["trace", ".", "svc/cart"]).contains("`svc/cart -n bank`"));
    assert!(folder.error(&["trace", ".", "svc/chekout"]).contains("try `svc/checkout -n shop`"));
    assert!(folder.stdout(&["trace", ".", "svc/cart", "-n", "bank"]).contains("app=ledger"));
}
