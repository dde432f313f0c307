//! Tests how the clouds' errors lead to root causes.

use super::*;

#[test]
fn an_error_of_azure_that_was_saved_alone_explains_a_failed_pool_and_no_other() {
    let beside = |state| {
        problems(&dump(&[aks_pool(state)]).file("error.txt", "(SubnetIsFull) Subnet a is full.\nCode: SubnetIsFull\n"))
    };
    let roots: Vec<_> = beside("Failed").into_iter().filter(|it| !it.starts_with('<')).collect();
    assert_eq!(roots, ["aks.subnet-full np1"]);
    assert!(beside("Succeeded").iter().all(|it| !it.contains("np1")));
}

#[test]
fn a_scaling_activity_explains_nodes_that_do_not_join() {
    let failure = failed_update(
        "NodeCreationFailure",
        "Couldn't proceed with upgrade process as new nodes are not joining node group web",
    );
    assert_eq!(problems(&dump(std::slice::from_ref(&failure)))[0], "eks.nodes-did-not-join web");
    let dump = dump(&[group("web", json!({})), failure, launches(&[("11:20", NO_QUOTA), ("09:00", "")])]);
    assert_eq!(
        problems(&dump),
        ["eks.instance-quota web", "< cloud.operation-failed web", "< cloud.launch-failing web"]
    );
}

#[test]
fn one_quota_is_one_root_and_explains_the_pods_that_wait_for_its_pool() {
    let short = |name| group(name, issue("AsgInstanceLaunchFailures", NO_QUOTA, "asg"));
    let pending = |dump: Dump, name: &str, pool: &str| {
        let scheduled = "{type: PodScheduled, status: 'False', reason: Unschedulable, message: '0/1 nodes are available: 1 Insufficient cpu.'}";
        let fields = format!(
            "{{spec: {{nodeSelector: {{eks.amazonaws.com/nodegroup: {pool}}}}}, status: {{phase: Pending, conditions: [{scheduled}]}}}}"
        );
        dump.with("Pod", name, &fields)
    };
    let dump = pending(pending(dump(&[short("api"), short("web")]), "shop/ours", "web"), "shop/theirs", "batch");
    let roots: Vec<_> = problems(&dump).into_iter().filter(|it| !it.starts_with('<')).collect();
    assert_eq!(roots, ["eks.instance-quota api", "pod.unschedulable theirs"]);
}

#[test]
fn a_full_subnet_is_shown_with_its_free_addresses() {
    let subnets = json!({"Subnets": [{"SubnetId": "subnet-0a", "AvailableIpAddressCount": 2}, {"SubnetId": "subnet-0b", "AvailableIpAddressCount": 900}]});
    let finding = dump(&[group("web", issue("InsufficientFreeAddresses", "No addresses.", "subnet-0a")), subnets])
        .finding("eks-api.subnet-full");
    assert_says(&finding, "subnet-0a had 2 addresses free");
    assert!(!json!(finding).to_string().contains("subnet-0b"));
}

#[test]
fn cloudtrail_names_who_started_an_update_and_who_deleted_what_is_missing() {
    let request = json!({"requestParameters": {"name": "prod", "nodegroupName": "web"},
                         "responseElements": {"update": {"id": "u-1", "type": "VersionUpdate", "status": "InProgress"}}});
    let started = dump(&[failed_update("Unknown", "Odd."), trail("eks", "UpdateNodegroupVersion", request)]);
    assert_says(&started.finding("cloud.operation-failed"), "NodePool web failed its upgrade to 1.34");
    assert_says(&started.finding("cloud.operation-failed"), "by arn:aws:iam::111122223333:user/dana");

    let deletion = |id| {
        trail(
            "ec2",
            "DeleteLaunchTemplate",
            json!({"requestParameters": {"DeleteLaunchTemplateRequest": {"LaunchTemplateId": id}}}),
        )
    };
    let missing = group("web", issue("Ec2LaunchTemplateNotFound", "Not found.", "lt-0a1"));
    let finding = dump(&[missing, deletion("lt-0a1"), deletion("lt-0b2")]).finding("eks-api.template-missing");
    assert_says(
        &finding,
        "DeleteLaunchTemplate on lt-0a1 at 2026-09-04 11:00:00 UTC, by arn:aws:iam::111122223333:user/dana",
    );
}

#[test]
fn an_unknown_code_is_still_a_finding() {
    let dump = dump(&[group("web", issue("BrandNewProblem", "Nobody has seen this.", "x"))]);
    assert_eq!(problems(&dump), ["cloud.resource-unhealthy web"]);
    assert_says(&dump.finding("cloud.resource-unhealthy"), "BrandNewProblem: Nobody has seen this.");
}

#[test]
fn a_code_is_read_for_the_kind_of_resource_that_has_it() {
    let denied = issue("AccessDenied", "Denied.", "x");
    let add_on = json!({"addon": with(json!({"addonName": "coredns", "clusterName": "prod"}), denied.clone())});
    let cluster = json!({"cluster": with(json!({"name": "prod", "platformVersion": "eks.1"}), denied.clone())});
    let roots = [group("web", denied), add_on, cluster].map(|file| problems(&dump(&[file])).remove(0));
    assert_eq!(roots, ["eks-api.nodes-denied web", "eks-api.addon-denied coredns", "eks-api.cluster-role prod"]);
}

#[test]
fn an_add_on_without_replicas_is_a_symptom_of_its_pods() {
    let add_on = with(json!({"addonName": "vpc-cni"}), issue("InsufficientNumberOfReplicas", "Too few.", ""));
    let waiting = "{name: a, restartCount: 9, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1}}}";
    let pod = format!(
        "{{spec: {{nodeName: n, containers: [{{name: a}}]}}, status: {{phase: Running, containerStatuses: [{waiting}]}}}}"
    );
    let problems = problems(&dump(&[json!({"addon": add_on})]).with("Pod", "kube-system/aws-node-x", &pod));
    assert_eq!(
        problems,
        ["pod.crash-loop aws-node-x", "< eks-api.addon-replicas vpc-cni", "< cloud.resource-unhealthy vpc-cni"]
    );
}

#[test]
fn a_quota_of_azure_keeps_its_family_and_gives_its_region() {
    let text = "$ az aks nodepool scale -g rg --cluster-name prod -n gpu -c 4\n(OperationNotAllowed) It results in \
                exceeding approved standardNCASv3_T4Family Cores quota. Location: westeurope, Current Limit: 8\n";
    let finding = Dump::new().file("ticket.txt", text).finding("aks.cpu-quota");
    assert_says(&finding, "standardNCASv3_T4Family");
    assert_says(&finding, "az vm list-usage -l westeurope");
}
