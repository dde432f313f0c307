//! Builds the objects of a Service's chain, for tests. Labels are written as the inside of a flow map.

use crate::testing::Dump;

const CONTAINERS: &str = "containers: [{name: app, ports: [{name: http, containerPort: 8080}]}]";

/// A cluster in which pods and Deployments were collected, and no slices.
pub fn cluster() -> Dump {
    Dump::new().collected(&["Pod", "Deployment"])
}

/// A healthy `shop/web` with its pod `shop/web-0`.
pub fn web() -> Dump {
    cluster().app("shop/web", "app: web").service("shop/web", "app: web")
}

impl Dump {
    pub fn service(self, name: &str, selector: &str) -> Self {
        self.with(
            "Service",
            name,
            &format!("spec: {{selector: {{{selector}}}, ports: [{{name: http, port: 80, targetPort: http}}]}}"),
        )
    }

    pub fn deployment(self, name: &str, labels: &str, replicas: u32) -> Self {
        let template = format!("{{metadata: {{labels: {{{labels}}}}}, spec: {{{CONTAINERS}}}}}");
        self.with(
            "Deployment",
            name,
            &format!("spec: {{replicas: {replicas}, selector: {{matchLabels: {{{labels}}}}}, template: {template}}}"),
        )
    }

    /// A Deployment and its one ready pod, `NAME-0`.
    pub fn app(self, name: &str, labels: &str) -> Self {
        let owner = name.rsplit('/').next().unwrap();
        let metadata = format!(
            "{{labels: {{{labels}}}, ownerReferences: [{{kind: Deployment, name: {owner}, controller: true}}]}}"
        );
        let status = "{phase: Running, podIP: 10.0.0.5, conditions: [{type: Ready, status: 'True', lastTransitionTime: '2026-09-03T12:01:00Z'}]}";
        self.deployment(name, labels, 1).with(
            "Pod",
            &format!("{name}-0"),
            &format!("{{metadata: {metadata}, spec: {{{CONTAINERS}}}, status: {status}}}"),
        )
    }

    /// The slice of a Service, listing pods as (name, ready).
    pub fn slice(self, service: &str, pods: &[(&str, bool)]) -> Self {
        let endpoint = |(pod, ready): &(&str, bool)| {
            format!("{{addresses: [10.0.0.5], conditions: {{ready: {ready}}}, targetRef: {{kind: Pod, name: {pod}}}}}")
        };
        let endpoints = pods.iter().map(endpoint).collect::<Vec<_>>().join(", ");
        let labels = format!("{{kubernetes.io/service-name: {}}}", service.rsplit('/').next().unwrap());
        self.with(
            "EndpointSlice",
            &format!("{service}-x"),
            &format!(
                "{{metadata: {{labels: {labels}}}, endpoints: [{endpoints}], ports: [{{name: http, port: 8080}}]}}"
            ),
        )
    }
}
