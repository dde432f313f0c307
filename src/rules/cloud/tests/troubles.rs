//! Tests when a failure stands, and when it is over.

use super::*;

#[test]
fn a_failure_is_over_once_a_retry_or_the_group_shows_it() {
    let retried = dump(&[eviction_failure(), update("u-2", "Successful", &at("11:30"), json!([]))]);
    let upgraded = dump(&[eviction_failure(), group("web", json!({"version": "1.34", "releaseVersion": "1.34.1-1"}))]);
    for dump in [retried, upgraded] {
        assert_eq!(problems(&dump), [""; 0]);
        assert_eq!(dump.finding("cloud.operation-failed").state, State::Resolved);
    }
    let other_image =
        dump(&[eviction_failure(), group("web", json!({"version": "1.34", "releaseVersion": "1.34.0-1"}))]);
    let worked_before = dump(&[eviction_failure(), update("u-0", "Successful", &at("09:00"), json!([]))]);
    assert!(!problems(&other_image).is_empty() && !problems(&worked_before).is_empty());
}

#[test]
fn a_failure_fades_with_age() {
    let aged = |day: &str| {
        let failure = with(eviction_failure(), json!({"update": {"createdAt": format!("2026-{day}T00:00:00Z")}}));
        dump(&[failure]).analyze().findings.iter().map(|it| it.severity).max()
    };
    let expected = [Some(Severity::Critical), Some(Severity::Warning), Some(Severity::Info), None];
    assert_eq!(["09-04", "09-02", "08-30", "06-01"].map(aged), expected);
}

#[test]
fn launches_that_failed_are_over_once_one_works() {
    assert_eq!(problems(&dump(&[launches(&[("11:50", ""), ("11:40", NO_QUOTA)])])), [""; 0]);
    assert_eq!(problems(&dump(&[launches(&[("11:50", NO_QUOTA)])]))[0], "eks.instance-quota asg-web");
}

#[test]
fn a_failed_pool_without_an_error_says_where_to_find_one() {
    assert_says(&dump(&[aks_pool("Failed")]).finding("cloud.resource-unhealthy"), "az monitor activity-log list -g rg");
    assert_eq!(dump(&[aks_pool("Upgrading")]).finding("cloud.operation-running").severity, Severity::Info);
    let machine = json!({"id": "/subscriptions/0/resourceGroups/rg/providers/Microsoft.Compute/virtualMachines/a", "provisioningState": "Failed"});
    assert_eq!(dump(&[machine, aks_pool("Succeeded")]).codes(""), [""; 0]);
}
