//! Builds manifests named `shop/web`, for tests. Labels are written as the inside of a flow map.

use crate::model::Finding;
use crate::testing::Dump;

pub fn workload(kind: &str, selector: &str, labels: &str) -> String {
    let pod = "{containers: [{name: app, ports: [{name: http, containerPort: 8080}]}]}";
    object(kind, &format!("{{selector: {selector}, template: {{metadata: {{labels: {{{labels}}}}}, spec: {pod}}}}}"))
}

pub fn deployment(selector: &str, labels: &str) -> String {
    workload("Deployment", &format!("{{matchLabels: {{{selector}}}}}"), labels)
}

pub fn service(selector: &str) -> String {
    object("Service", &format!("{{selector: {{{selector}}}, ports: [{{port: 80, targetPort: http}}]}}"))
}

pub fn object(kind: &str, spec: &str) -> String {
    format!("apiVersion: v1\nkind: {kind}\nmetadata:\n  name: web\n  namespace: shop\nspec: {spec}\n")
}

impl Dump {
    pub fn applying(self, manifests: &[String]) -> Self {
        self.file("release.yaml", &manifests.join("---\n"))
    }
}

pub fn codes(manifests: &[String]) -> Vec<&'static str> {
    Dump::new().applying(manifests).codes("")
}

#[track_caller]
pub fn only(manifests: &[String], code: &str) -> Finding {
    assert_eq!(codes(manifests), [code]);
    Dump::new().applying(manifests).finding(code)
}
