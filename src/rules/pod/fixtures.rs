//! A Deployment `shop/web` at revision 2, for the tests of the pod, node and workload rules.

use crate::testing::Dump;

pub const POD: &str = "shop/web-2-a";
pub const CONTAINER: &str = "{name: web, image: 'web:2', resources: {limits: {memory: 96Mi}, requests: {cpu: 500m}}, \
                             readinessProbe: {httpGet: {path: /healthz, port: 8080}}}";
pub const READY: &str = "status: {phase: Running, conditions: [{type: Ready, status: 'True'}]}";
pub const UNSCHEDULED: &str = "{spec: {nodeName: ''}, status: {phase: Pending, containerStatuses: [], conditions: \
                               [{type: PodScheduled, status: 'False', reason: Unschedulable, message: no node fits}]}}";
pub const JUST_CREATED: &str = "metadata: {creationTimestamp: '2026-09-04T11:59:40Z'}";

/// The Deployment with one pod, whose container has these status fields.
pub fn web(container_status: &str) -> Dump {
    let spec =
        format!("spec: {{replicas: 1, selector: {{matchLabels: {{app: web}}}}, template: {}}}", template(CONTAINER));
    let dump = with_revision(Dump::new().with("Deployment", "shop/web", &spec), "web-2", 2, CONTAINER);
    with_pod(dump, "web-2-a", container_status)
}

pub fn with_revision(dump: Dump, name: &str, revision: u32, container: &str) -> Dump {
    let owner = "ownerReferences: [{kind: Deployment, name: web, controller: true}]";
    let metadata = format!("{{annotations: {{deployment.kubernetes.io/revision: '{revision}'}}, {owner}}}");
    let spec = format!("{{selector: {{matchLabels: {{app: web}}}}, template: {}}}", template(container));
    dump.with("ReplicaSet", &format!("shop/{name}"), &format!("{{metadata: {metadata}, spec: {spec}}}"))
}

pub fn with_pod(dump: Dump, name: &str, container_status: &str) -> Dump {
    let name = format!("shop/{name}");
    let metadata = "{labels: {app: web}, ownerReferences: [{kind: ReplicaSet, name: web-2, controller: true}]}";
    dump.with("Pod", &name, &format!("{{metadata: {metadata}, spec: {{nodeName: a, containers: [{CONTAINER}]}}}}"))
        .with("Pod", &name, &status(container_status))
}

/// A ready node with two cores.
pub fn with_node(dump: Dump, name: &str, fields: &str) -> Dump {
    let status =
        "status: {allocatable: {cpu: '2', memory: 4Gi, pods: '110'}, conditions: [{type: Ready, status: 'True'}]}";
    dump.with("Node", name, status).with("Node", name, fields)
}

fn template(container: &str) -> String {
    format!("{{metadata: {{labels: {{app: web}}}}, spec: {{containers: [{container}]}}}}")
}

/// The status of a running pod that is not ready.
pub fn status(container_status: &str) -> String {
    let conditions = "[{type: Ready, status: 'False'}]";
    format!(
        "status: {{phase: Running, conditions: {conditions}, containerStatuses: [{{name: web, {container_status}}}]}}"
    )
}

pub fn waiting(reason: &str, message: &str) -> String {
    format!("state: {{waiting: {{reason: {reason}, message: {}}}}}", serde_json::json!(message))
}

/// Running since a time of the capture's day, which was at noon.
pub fn running(since: &str) -> String {
    format!("state: {{running: {{startedAt: '2026-09-04T{since}Z'}}}}")
}

/// Eight restarts, the last after a run of one minute.
pub fn restarted(reason: &str, exit_code: i32, hour_and_tens: &str) -> String {
    let times = format!("startedAt: '2026-09-04T{hour_and_tens}7:00Z', finishedAt: '2026-09-04T{hour_and_tens}8:00Z'");
    format!("restartCount: 8, lastState: {{terminated: {{reason: {reason}, exitCode: {exit_code}, {times}}}}}")
}

pub fn crashing(reason: &str, exit_code: i32) -> String {
    format!("{}, {}", waiting("CrashLoopBackOff", "back-off 5m0s"), restarted(reason, exit_code, "11:5"))
}
