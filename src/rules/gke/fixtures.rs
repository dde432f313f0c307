//! Builds the cluster `prod` with its pool `web`, for the tests of the GKE and probe rules. Times are of the capture's
//! day.

use std::ops::Range;

use serde_json::Value;
pub use serde_json::json;

pub use crate::testing::{Dump, assert_says};

pub const OLD: &str = "1.34.9-gke.1000";
pub const NEW: &str = "1.35.7-gke.1150000";
pub const ADDRESS: &str = "module.gke.google_container_node_pool.pools[0]";
const CLUSTER: &str = "projects/shop/zones/us-east1-b/clusters/prod";

#[derive(Clone)]
pub struct Gke {
    base: Dump,
    pool: Value,
    operations: Vec<Value>,
    audit: Vec<Value>,
}

fn at(time: &str) -> String {
    format!("2026-09-04T{time}Z")
}

impl Gke {
    pub fn surge() -> Self {
        let pool = json!({"name": "web", "selfLink": format!("{CLUSTER}/nodePools/web"), "status": "RUNNING", "version": OLD,
            "config": {"machineType": "e2-standard-4"}, "upgradeSettings": {"strategy": "SURGE"}});
        let cluster = json!({"name": "prod", "selfLink": CLUSTER, "id": "286b894a0c9d", "currentMasterVersion": NEW,
            "network": "vpc", "releaseChannel": {"channel": "REGULAR"}});
        let base = Dump::new().file("gcloud/cluster.json", &format!("{cluster:#}"));
        Self { base, pool, operations: Vec::new(), audit: Vec::new() }
    }

    pub fn blue_green() -> Self {
        let batches = json!({"batchPercentage": 0.5, "batchSoakDuration": "60s"});
        let settings = json!({"nodePoolSoakDuration": "600s", "standardRolloutPolicy": batches});
        Self::surge().pool(json!({"upgradeSettings": {"strategy": "BLUE_GREEN", "blueGreenSettings": settings}}))
    }

    pub fn autoscaled(self) -> Self {
        self.pool(json!({"upgradeSettings": {"blueGreenSettings": {"autoscaledRolloutPolicy": {}}}}))
    }

    pub fn pool(mut self, fields: Value) -> Self {
        crate::testing::merge(&mut self.pool, fields);
        self
    }

    pub fn phase(self, phase: &str) -> Self {
        self.pool(json!({"status": "RECONCILING", "updateInfo": {"blueGreenInfo": {"phase": phase}}}))
    }

    /// Adds an operation, or replaces the one of its name.
    pub fn operation(mut self, operation: Value) -> Self {
        self.operations.retain(|known| known["name"] != operation["name"]);
        self.operations.push(operation);
        self
    }

    pub fn audit(mut self, entry: Value) -> Self {
        self.audit.push(entry);
        self
    }

    /// Cancels `op-1`, and rolls it back in 3m10s.
    pub fn rolled_back(mut self, respect_pdb: bool) -> Self {
        self.pool["updateInfo"] = json!({});
        let request = if respect_pdb { json!({"respectPdb": true}) } else { json!({}) };
        (self.operation(aborted()).operation(done("op-2", "11:20:00", "11:23:10"))).audit(call(
            "RollbackNodePoolUpgrade",
            "11:20:00",
            "op-2",
            request,
        ))
    }

    pub fn node(mut self, name: &str, version: &str, created: &str) -> Self {
        let metadata = json!({"creationTimestamp": at(created), "labels": {"cloud.google.com/gke-nodepool": "web"}});
        let status = json!({"nodeInfo": {"kubeletVersion": format!("v{version}")}, "capacity": {"cpu": "4"}});
        self.base = self.base.with("Node", name, &json!({"metadata": metadata, "status": status}).to_string());
        self
    }

    pub fn blue(self, name: &str) -> Self {
        self.node(name, OLD, "01:00:00")
    }

    pub fn cordoned_blue(self, name: &str) -> Self {
        let gke = self.blue(name);
        Self { base: gke.base.with("Node", name, "spec: {unschedulable: true}"), ..gke }
    }

    pub fn green(self, name: &str) -> Self {
        self.node(name, NEW, "11:01:00")
    }

    pub fn cpus(self, usage: u32, limit: u32) -> Self {
        let quotas = json!([{"metric": "E2_CPUS", "limit": 2400, "usage": 0}, {"metric": "CPUS", "limit": limit, "usage": usage}]);
        let region = json!({"kind": "compute#region", "name": "us-east1", "quotas": quotas});
        Self { base: self.base.file("gcloud/region.json", &format!("{region:#}")), ..self }
    }

    pub fn dump(&self) -> Dump {
        (self.base.clone())
            .file("gcloud/node-pools.json", &format!("{:#}", json!([self.pool])))
            .file("gcloud/operations.json", &format!("{:#}", json!(self.operations)))
            .file("gcloud/audit-logs.json", &format!("{:#}", json!(self.audit)))
    }
}

/// A blue/green upgrade that began at 11:00, with blue node `a` and green node `b`.
pub fn soaking(deadline: &str) -> Gke {
    let gke = Gke::blue_green().operation(running("op-1")).cordoned_blue("a").green("b").phase("NODE_POOL_SOAKING");
    gke.pool(json!({"updateInfo": {"blueGreenInfo": {"bluePoolDeletionStartTime": at(deadline)}}}))
}

pub fn running(name: &str) -> Value {
    json!({"name": name, "operationType": "UPGRADE_NODES", "status": "RUNNING", "startTime": at("11:00:00"),
        "targetLink": format!("{}/nodePools/web", CLUSTER.replace("shop", "42"))})
}

pub fn done(name: &str, start: &str, end: &str) -> Value {
    let mut operation = running(name);
    crate::testing::merge(&mut operation, json!({"status": "DONE", "startTime": at(start), "endTime": at(end)}));
    operation
}

pub fn ended_with(message: &str) -> Value {
    let mut operation = done("op-1", "11:00:00", "11:10:00");
    operation["statusMessage"] = message.into();
    operation
}

pub fn aborted() -> Value {
    ended_with("Operation was aborted: operation was aborted.")
}

fn entry(method: &str, time: &str) -> Value {
    json!({"timestamp": at(time), "protoPayload": {"methodName": format!("google.container.v1.ClusterManager.{method}"),
        "resourceName": format!("{CLUSTER}/nodePools/web"), "authenticationInfo": {"principalEmail": "sre@example.com"}}})
}

pub fn call(method: &str, time: &str, operation: &str, request: Value) -> Value {
    let mut entry = entry(method, time);
    crate::testing::merge(
        &mut entry,
        json!({"operation": {"id": operation, "first": true}, "protoPayload": {"request": request}}),
    );
    entry
}

pub fn refusal(method: &str, time: &str, message: &str) -> Value {
    let mut entry = entry(method, time);
    entry["protoPayload"]["status"] = json!({"code": 9, "message": message});
    entry
}

/// A text plan that updates the pool with these lines.
pub fn plan(lines: &str) -> String {
    format!(
        "Terraform will perform the following actions:\n\n  # {ADDRESS} will be updated in-place\n  \
         ~ resource \"google_container_node_pool\" \"pools\" {{\n        id = \"{CLUSTER}/nodePools/web\"\n{lines}\n    }}\n"
    )
}

/// Deployment `shop/app` behind a Service, with a pod on each of these nodes since 11:05.
pub fn with_app(dump: Dump, nodes: &[&str]) -> Dump {
    let template = "{metadata: {labels: {app: app}}, spec: {containers: [{name: app}]}}";
    let spec =
        format!("spec: {{replicas: {}, selector: {{matchLabels: {{app: app}}}}, template: {template}}}", nodes.len());
    let dump = dump.with("Deployment", "shop/app", &spec).with("Service", "shop/app", "spec: {selector: {app: app}}");
    nodes.iter().enumerate().fold(dump, |dump, (index, node)| {
        let metadata = json!({"creationTimestamp": at("11:05:00"), "labels": {"app": "app", "pod-template-hash": "1"},
            "ownerReferences": [{"kind": "ReplicaSet", "name": "app-1"}]});
        let status =
            json!({"phase": "Running", "podIP": "10.0.0.1", "conditions": [{"type": "Ready", "status": "True"}]});
        let pod = json!({"metadata": metadata, "spec": {"nodeName": node}, "status": status});
        dump.with("Pod", &format!("shop/app-{index}"), &pod.to_string())
    })
}

pub fn with_budget(dump: Dump, allowed: u32) -> Dump {
    let status = json!({"disruptionsAllowed": allowed, "currentHealthy": 1 + allowed, "desiredHealthy": 1, "expectedPods": 1 + allowed});
    let budget = json!({"spec": {"minAvailable": 1, "selector": {"matchLabels": {"app": "app"}}}, "status": status});
    dump.with("PodDisruptionBudget", "shop/app", &budget.to_string())
}

/// A sample every second from 10:59:00 to 11:18:59. `failing` is in seconds after 11:05:00.
pub fn probe_log(failing: &[Range<i32>]) -> String {
    let line = |second: i32| {
        let status = if failing.iter().any(|range| range.contains(&(second - 360))) { 503 } else { 200 };
        let minute = 659 + second / 60;
        format!("{} {status} 0.012 0\n", at(&format!("{}:{:02}:{:02}", minute / 60, minute % 60, second % 60)))
    };
    (0..1200).map(line).collect()
}
