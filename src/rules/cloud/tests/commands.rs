//! Tests the commands that findings offer.

use super::*;

#[test]
fn a_refused_call_is_not_offered_again_and_a_denied_read_is_no_operation() {
    let saved = |command: &str, call: &str, error: &str| {
        let text = format!(
            "$ aws eks {command}\n\nAn error occurred (InvalidParameterException) when calling the {call} operation: {error}\n"
        );
        Dump::new().file("ticket.txt", &text)
    };
    let skipped = "Unsupported Kubernetes minor version update from 1.31 to 1.33";
    let finding =
        saved("update-cluster-version --name prod --kubernetes-version 1.33", "UpdateClusterVersion", skipped)
            .finding("eks-api.version-skipped");
    assert_says(&finding, "Cluster prod: EKS cannot go from 1.31 to 1.33");
    assert!(finding.fix.iter().all(|fix| fix.command.is_none()));
    assert_eq!(saved("describe-cluster --name prod", "DescribeCluster", "Denied").codes("cloud."), [""; 0]);
}

#[test]
fn a_name_stays_one_word_in_a_command() {
    let finding = dump(&[group("a;rm -rf", issue("New", "New.", "x"))]).finding("cloud.resource-unhealthy");
    assert!(finding.verify[0].contains("--nodegroup-name 'a;rm -rf' "), "{:?}", finding.verify);
}
