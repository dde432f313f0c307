//! Tests drains that a disruption budget stops.

use super::*;

#[test]
fn the_budget_on_the_named_node_is_the_root_and_one_in_another_pool_is_not() {
    let dump = with_app(dump(&[group("web", json!({})), eviction_failure()]), "cart", NODE, "web", 0);
    let dump = with_app(dump, "jobs", "other", "batch", 0);
    assert_eq!(problems(&dump), ["cloud.drain-blocked cart", "< cloud.operation-failed web"]);
    assert_says(
        &dump.finding("cloud.drain-blocked"),
        "aws eks update-nodegroup-version --cluster-name prod --nodegroup-name web --kubernetes-version 1.34 --region=us-east-1",
    );
}

#[test]
fn a_budget_that_lets_pods_go_is_not_blamed() {
    let dump = with_app(dump(&[eviction_failure()]), "cart", NODE, "web", 1);
    assert_eq!(problems(&dump), ["eks.eviction-failure web", "< cloud.operation-failed web"]);
}

#[test]
fn a_deployment_that_tolerates_every_taint_is_named_in_place_of_a_budget() {
    let dump = with_app(dump(&[eviction_failure()]), "cart", NODE, "web", 1);
    let finding = dump
        .with("Pod", "shop/cart-5f-a", "{spec: {tolerations: [{operator: Exists}]}}")
        .finding("eks.eviction-failure");
    assert_says(&finding, "tolerates every taint, so its pods come back");
    assert_eq!(finding.reason, None);
}

#[test]
fn a_running_update_is_a_note_until_a_budget_holds_a_cordoned_node() {
    let running = [group("web", json!({"status": "UPDATING"})), update("u-1", "InProgress", &at("11:40"), json!([]))];
    let dump = with_app(dump(&running), "cart", NODE, "web", 0);
    assert_eq!(dump.finding("cloud.operation-running").severity, Severity::Info);
    let problems = problems(&dump.with("Node", NODE, "{spec: {unschedulable: true}}"));
    assert_eq!(problems[0], "cloud.drain-blocked cart");
    assert!(problems[1..].iter().all(|it| it.starts_with('<')) && problems.len() == 3, "{problems:?}");
}

#[test]
fn azs_error_names_the_budget_without_any_object() {
    let message = format!(
        "Drain node {AKS_NODE} failed when evicting pod cart-5f-a failed with Too Many Requests error. \
         PDB debug info: shop/cart-5f-a blocked by pdb cart-pdb with 0 unready pods."
    );
    let ticket = format!(
        "$ az aks upgrade -g rg -n prod \\\n  -k 1.34.1\n(UpgradeFailed) {message}\nCode: UpgradeFailed\nMessage: {message}\n"
    );
    let dump = Dump::new().file("ticket.txt", &ticket);
    assert_eq!(problems(&dump), ["cloud.drain-blocked cart-pdb", "< cloud.operation-failed prod"]);
    assert_eq!(dump.finding("cloud.drain-blocked").reason, Some(Reason::Budget));
}

#[test]
fn of_pasted_budgets_that_allow_nothing_the_one_named_like_a_pod_on_the_node_is_blamed() {
    let tables = format!(
        "$ kubectl get pdb -n shop\n\
         NAME         MIN AVAILABLE   MAX UNAVAILABLE   ALLOWED DISRUPTIONS   AGE\n\
         jobs-pdb     1               N/A               0                     12d\n\
         ledger-pdb   1               N/A               0                     12d\n\
         $ kubectl get pods -n shop -o wide\n\
         NAME       READY   STATUS    RESTARTS   AGE   IP          NODE\n\
         ledger-0   1/1     Running   0          12d   10.0.1.50   {NODE}\n"
    );
    let dump = dump(&[eviction_failure()]).file("ticket.txt", &tables);
    assert_eq!(problems(&dump), ["cloud.drain-blocked ledger-pdb", "< cloud.operation-failed web"]);
}
