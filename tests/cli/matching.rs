//! `inquest match`

use serde_json::Value;

use crate::dumps::*;
use crate::support::*;

/// The name of each row that matches.
fn selected(flags: &[&str]) -> Vec<String> {
    let selector = "matchExpressions:\n- {key: app, operator: In, values: [cart, ledger]}\n";
    let folder = Folder::with(vec![file("all.yaml", yaml(&list(&objects()))), file("selector.yaml", selector)]);
    let printed = folder.stdout(&[&["match", "all.yaml", "--format", "json"], flags].concat());
    let found: Value = serde_json::from_str(&printed).unwrap();
    let rows = found["rows"].as_array().unwrap().iter().filter(|row| row["matches"] == true);
    rows.map(|row| row["subject"]["name"].as_str().unwrap().into()).collect()
}

#[test]
fn every_operator_selects_as_kubectl_does_and_the_namespace_counts() {
    assert_eq!(selected(&["-l", "app=cart"]), ["cart-1"]);
    assert_eq!(selected(&["-l", "app,!tier,app!=cart,app notin (carts,ledger)"]), ["checkout-1"]);
    assert_eq!(selected(&["-f", "selector.yaml"]), ["ledger-1", "cart-1"]);
    assert_eq!(selected(&["-f", "selector.yaml", "-n", "shop"]), ["cart-1"]);
}

#[test]
fn a_workload_and_its_template_are_separate_rows_with_their_reasons() {
    let found = parsed(&["match", &sample("shop.tar.zst"), "-l", "app=checkout", "--format", "json"]);
    let failure = |part: &str| {
        let row = found["rows"].as_array().unwrap().iter().find(|row| row["part"] == part).unwrap();
        row["clauses"][0]["failure"].as_str()
    };
    assert_eq!(["template", "workload"].map(failure), [None, Some("has no label app")]);
}

#[test]
fn a_selector_that_is_wrong_or_empty_is_refused_with_the_cause() {
    let folder = Folder::with(vec![file("all.yaml", yaml(&list(&objects()))), file("pod.yaml", yaml(&pod("a", "b")))]);
    for (flags, cause) in [
        (["-l", "app in web"], "is none of KEY=VALUE"),
        (["-l", ""], "is empty"),
        (["-f", "pod.yaml"], "holds no selector"),
    ] {
        let error = folder.error(&[&["match", "all.yaml"], &flags[..]].concat());
        assert!(error.contains(cause), "{error}");
    }
}
