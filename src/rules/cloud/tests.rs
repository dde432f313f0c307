//! Builds the inputs for this family's tests, which have one file for each rule.

mod budgets;
mod causes;
mod commands;
mod insights;
mod reading;
mod troubles;

use serde_json::{Value, json};

use crate::model::{Finding, Reason, Severity, State};
use crate::testing::{Dump, assert_says, merge};

const NODE: &str = "ip-10-0-1-11.ec2.internal";
const AKS_NODE: &str = "aks-np1-12345678-vmss000000";
const CLUSTER_ID: &str =
    "/subscriptions/0000/resourceGroups/rg/providers/Microsoft.ContainerService/managedClusters/prod";
const NO_QUOTA: &str =
    "Could not launch On-Demand Instances. VcpuLimitExceeded - You have requested more vCPU capacity";

/// A time on the day of the capture, which is at noon.
fn at(time: &str) -> String {
    format!("2026-09-04T{time}:00Z")
}

fn with(mut base: Value, fields: Value) -> Value {
    merge(&mut base, fields);
    base
}

fn dump(files: &[Value]) -> Dump {
    let add = |dump: Dump, (index, file): (usize, &Value)| dump.file(&format!("{index}.json"), &format!("{file:#}"));
    files.iter().enumerate().fold(Dump::new(), add)
}

fn group(name: &str, fields: Value) -> Value {
    let base = json!({
        "nodegroupName": name, "clusterName": "prod", "status": "ACTIVE", "version": "1.33", "releaseVersion": "1.33.5-1",
        "nodegroupArn": format!("arn:aws:eks:us-east-1:111122223333:nodegroup/prod/{name}/a"),
        "resources": {"autoScalingGroups": [{"name": format!("asg-{name}")}]}, "health": {"issues": []},
    });
    json!({"nodegroup": with(base, fields)})
}

fn issue(code: &str, message: &str, resource: &str) -> Value {
    json!({"status": "DEGRADED", "health": {"issues": [{"code": code, "message": message, "resourceIds": [resource]}]}})
}

fn update(id: &str, status: &str, created: &str, errors: Value) -> Value {
    let params = json!([{"type": "Version", "value": "1.34"}, {"type": "ReleaseVersion", "value": "1.34.1-1"}]);
    json!({"update": {"id": id, "status": status, "type": "VersionUpdate", "params": params, "createdAt": created, "errors": errors}})
}

fn failed_update(code: &str, message: &str) -> Value {
    update("u-1", "Failed", &at("11:00"), json!([{"errorCode": code, "errorMessage": message, "resourceIds": [NODE]}]))
}

fn eviction_failure() -> Value {
    failed_update("PodEvictionFailure", "Reached max retries while trying to evict pods from nodes in node group web")
}

fn launches(all: &[(&str, &str)]) -> Value {
    let activity = |(time, error): &(&str, &str)| {
        json!({
            "ActivityId": time, "AutoScalingGroupName": "asg-web", "Description": "Launching a new EC2 instance", "StartTime": at(time),
            "StatusCode": if error.is_empty() { "Successful" } else { "Failed" }, "StatusMessage": error,
        })
    };
    json!({"Activities": all.iter().map(activity).collect::<Vec<_>>()})
}

fn trail(source: &str, name: &str, fields: Value) -> Value {
    let identity = json!({"arn": "arn:aws:iam::111122223333:user/dana"});
    let event = json!({"eventTime": at("11:00"), "eventSource": format!("{source}.amazonaws.com"), "eventName": name, "userIdentity": identity});
    json!({"Events": [{"EventName": name, "CloudTrailEvent": with(event, fields).to_string()}]})
}

fn aks_pool(state: &str) -> Value {
    json!({"id": format!("{CLUSTER_ID}/agentPools/np1"), "name": "np1", "provisioningState": state,
           "orchestratorVersion": "1.34.1", "currentOrchestratorVersion": "1.33.5"})
}

fn aks_write(id: &str, status: &str, time: &str, error: Value) -> Value {
    let error = json!({"status": "Failed", "error": {"code": "ResourceOperationFailure", "message": "Failed.", "details": [error]}});
    json!({
        "operationName": {"value": "Microsoft.ContainerService/managedClusters/agentPools/write"}, "correlationId": id,
        "resourceId": format!("{CLUSTER_ID}/agentPools/np1").to_uppercase(), "caller": "dana@example.com",
        "status": {"value": status}, "eventTimestamp": at(time), "properties": {"statusMessage": error.to_string()},
    })
}

/// One ready pod of the Deployment shop/APP on a node of the pool, under a budget.
fn with_app(dump: Dump, app: &str, node: &str, pool: &str, allowed: u32) -> Dump {
    let ready = "conditions: [{type: Ready, status: 'True'}]";
    let owner = format!("ownerReferences: [{{kind: ReplicaSet, name: {app}-5f, controller: true}}]");
    dump.with("Node", node, &format!("{{metadata: {{labels: {{eks.amazonaws.com/nodegroup: {pool}}}}}, status: {{{ready}}}}}"))
        .with(
            "Pod",
            &format!("shop/{app}-5f-a"),
            &format!("{{metadata: {{labels: {{app: {app}}}, {owner}}}, spec: {{nodeName: {node}}}, status: {{phase: Running, {ready}}}}}"),
        )
        .with(
            "PodDisruptionBudget",
            &format!("shop/{app}"),
            &format!(
                "{{spec: {{minAvailable: 1, selector: {{matchLabels: {{app: {app}}}}}}},
                  status: {{disruptionsAllowed: {allowed}, currentHealthy: 1, desiredHealthy: 1, expectedPods: 1}}}}"
            ),
        )
}

/// The code and the subject's name of each problem, in ranked order, with `<` before a symptom.
fn problems(dump: &Dump) -> Vec<String> {
    let line =
        |it: &Finding| format!("{}{} {}", if it.caused_by.is_empty() { "" } else { "< " }, it.code, it.subject.name);
    dump.analyze().findings.iter().filter(|it| it.is_problem()).map(line).collect()
}
