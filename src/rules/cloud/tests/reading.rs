//! Tests how the clouds' records and pasted errors are read.

use super::*;

#[test]
fn azures_events_are_one_operation_with_its_caller_and_its_innermost_error() {
    let full =
        json!({"code": "SubnetIsFull", "message": "Subnet aks does not have enough capacity for 31 IP addresses."});
    let log = json!([aks_write("c-1", "Failed", "11:10", full), aks_write("c-1", "Started", "11:00", Value::Null)]);
    let failed = dump(&[aks_pool("Failed"), log.clone()]);
    assert_eq!(problems(&failed), ["aks.subnet-full np1", "< cloud.operation-failed np1"]);
    assert_says(&failed.finding("cloud.operation-failed"), "started 2026-09-04 11:00:00 UTC, by dana@example.com");
    assert_says(
        &failed.finding("aks.subnet-full"),
        "az aks nodepool upgrade -g rg --cluster-name prod -n np1 -k 1.34.1",
    );
    assert_eq!(problems(&dump(&[aks_pool("Succeeded"), log])), [""; 0]);
}

#[test]
fn the_log_of_another_cluster_is_left_out() {
    let mut event = aks_write("c-1", "Failed", "11:10", json!({"code": "SubnetIsFull", "message": "Full."}));
    event["resourceId"] = CLUSTER_ID.replace("prod", "test").into();
    assert_eq!(problems(&dump(&[aks_pool("Succeeded"), json!([event])])), [""; 0]);
}

#[test]
fn a_ticket_is_read_in_each_form_that_the_clients_print() {
    let update = failed_update("InsufficientFreeAddresses", "No addresses.");
    let asked =
        "Hi, our upgrade stopped.\n\n$ aws eks describe-update --name prod --nodegroup-name web --update-id u-1\n";
    let yaml = crate::input::yaml::general::to_string(&update);
    let quoted: String = format!("{asked}{update:#}").lines().map(|line| format!("> {line}\n")).collect();
    for ticket in [format!("{asked}{update:#}"), format!("{asked}{update}"), format!("{asked}{yaml}"), quoted] {
        let dump = Dump::new().file("ticket.txt", &format!("{ticket}\n\nWhat can we do?\n"));
        assert_eq!(problems(&dump), ["eks-api.subnet-full web", "< cloud.operation-failed web"], "{ticket}");
    }
    let table = "$ az aks nodepool list -g rg --cluster-name prod -o table\n\
                 Name    OsType    Count    ProvisioningState    Mode\n\
                 ------  --------  -------  -------------------  ------\n\
                 system  Linux     3        Succeeded            System\n\
                 np1     Linux     4        Failed               User\n";
    assert_eq!(problems(&Dump::new().file("ticket.txt", table)), ["cloud.resource-unhealthy np1"]);
}

#[test]
fn terraforms_errors_are_read_too() {
    let of_eks = "│ Error: waiting for EKS Node Group (prod:web) version update (u-1): unexpected state 'Failed', wanted target \
                  'Successful'. last error: subnet-0a: InsufficientFreeAddresses: No addresses.\n│ \n│   with aws_eks_node_group.web,\n";
    let of_aks = "Error: updating Agent Pool (Subscription: \"0\"\nResource Group Name: \"rg\"\nManaged Cluster Name: \"prod\"\n\
                  Agent Pool Name: \"np1\"): polling failed\nCode: \"SubnetIsFull\"\nMessage: \"Subnet aks is full.\"\n";
    let root = |text| problems(&Dump::new().file("apply.txt", text)).remove(0);
    assert_eq!([of_eks, of_aks].map(root), ["eks-api.subnet-full web", "aks.subnet-full np1"]);
}
