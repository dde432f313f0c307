//! A selector or a label is written in a way that the API server does not accept.

use itertools::Itertools;
use serde_json::Value;

use super::flaws::Flaws;
use crate::changes::join;
use crate::model::{Code, Effect, Finding, Fix, Found, Manifest, Selector, job_labels, kinds, lenient};

pub const CODE: Code = Code {
    id: "manifest.malformed-selector",
    effect: Effect::Refused,
    title: "A selector or a label is written in a way that the API server refuses",
    fires: "matchLabels in a Service or a ReplicationController, a flat map where matchLabels belongs, an unquoted number \
            or boolean (`yes` and `on` too) as a label value, an invalid key, value or operator, or a selector on a \
            CronJob or on a Job without manualSelector.",
    quiet: "Quoted numbers, versions such as 1.2.3, a label with no value, which kubectl drops, and the selectors of \
            custom resources, which have their own schemas.",
    advice: "Correct the cited line. A Service takes a plain map, and a Deployment takes matchLabels.",
};

pub fn check(manifest: &Found<Manifest>) -> Option<Finding> {
    let flaws = flaws(manifest).found;
    let (first, others) = flaws.split_first()?;
    let finding = super::refused(&CODE, manifest.subject.clone(), &first.problem)
        .details("also", others.iter().take(20).map(|flaw| flaw.problem.clone()))
        .cite_all(flaws.iter().take(21).map(|flaw| manifest.cite_absent(&flaw.field)))
        .fixes(flaws.iter().map(|flaw| &flaw.advice).unique().take(21).map(Fix::advice));
    Some(finding)
}

fn flaws(manifest: &Found<Manifest>) -> Flaws<'_> {
    let mut flaws = Flaws::new(&manifest.non_strings);
    let at = |path: &str| path.split('.').fold(&manifest.body, |value, key| &value[key]);
    let kind = manifest.kind.as_str();
    match kind {
        "Service" | "ReplicationController" => flaws.labels(at("spec.selector"), "spec.selector"),
        "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet" | "Job" | "PodDisruptionBudget" => {
            flaws.selector(at("spec.selector"), "spec.selector");
        }
        "NetworkPolicy" => nested_selectors(&mut flaws, at("spec"), "spec"),
        "CronJob" => {
            let written = ["selector", "manualSelector"].map(|key| format!("spec.jobTemplate.spec.{key}"));
            for field in written.iter().filter(|field| !at(field).is_null() && *at(field) != false) {
                let problem = format!("{field} is set, and a CronJob's Jobs get generated selectors");
                flaws.add(field, problem, format!("Remove {field}"));
            }
            flaws.labels(at("spec.jobTemplate.metadata.labels"), "spec.jobTemplate.metadata.labels");
        }
        _ => {}
    }
    flaws.labels(at("metadata.labels"), "metadata.labels");
    let template = match kind {
        "Pod" => Some(""),
        "CronJob" => Some("spec.jobTemplate.spec.template"),
        _ => kinds::WORKLOADS.contains(&kind).then_some("spec.template"),
    };
    if let Some(template) = template {
        let maps = ["spec.nodeSelector", "metadata.labels"].into_iter().take(if kind == "Pod" { 1 } else { 2 });
        maps.map(|field| join(template, field)).for_each(|field| flaws.labels(at(&field), &field));
        for field in ["spec.affinity", "spec.topologySpreadConstraints"].map(|field| join(template, field)) {
            nested_selectors(&mut flaws, at(&field), &field);
        }
    }
    if kind == "Job" && flaws.found.is_empty() && *at("spec.manualSelector") != true {
        generated_selector(&mut flaws, manifest);
    }
    flaws
}

fn nested_selectors(flaws: &mut Flaws, value: &Value, path: &str) {
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        nested_selectors(flaws, item, &format!("{path}[{index}]"));
    }
    for (key, field) in value.as_object().into_iter().flatten() {
        match key.as_str() {
            "labelSelector" | "podSelector" | "namespaceSelector" => flaws.selector(field, &join(path, key)),
            _ => nested_selectors(flaws, field, &join(path, key)),
        }
    }
}

fn generated_selector(flaws: &mut Flaws, job: &Found<Manifest>) {
    let spec = &job.body["spec"];
    let generated = job_labels(&job.subject.name, job.body["metadata"]["uid"].as_str().unwrap_or_default());
    let selector: Selector = lenient::from_value(&spec["selector"]).unwrap_or_default();
    if !selector.matches(&generated) {
        let problem = "it has a selector of its own, and no manualSelector: true".into();
        flaws.add("spec.selector", problem, "Remove spec.selector; the API server generates one for a Job");
    }
    for (key, value) in generated.iter() {
        if spec["template"]["metadata"]["labels"][key].as_str().is_some_and(|written| written != value) {
            let problem = format!("its template sets the label {key}, which the API server generates");
            flaws.add(&format!("spec.template.metadata.labels.{key}"), problem, format!("Remove the label {key}"));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::manifest::testing::*;
    use crate::testing::assert_says;

    #[test]
    fn names_what_is_wrong_with_a_workloads_selector() {
        let expression = |fields: &str| format!("{{matchExpressions: [{{key: app, {fields}}}]}}");
        for (selector, phrase) in [
            ("{app: web}".into(), "Indent the labels under spec.selector.matchLabels"),
            ("app=web".into(), "spec.selector is not a map"),
            ("{matchlabels: {app: web}}".into(), "Spell it matchLabels"),
            ("{matchLabels: {A.com/b: web}}".into(), "lower-case DNS name"),
            (expression("operator: in, values: [web]"), "has the operator \"in\""),
            (expression("operator: In"), "has the operator In and no values"),
            (expression("operator: Exists, values: [web]"), "which Exists does not take"),
            (expression("operator: NotIn, values: ['a b']"), "may hold only"),
        ] {
            assert_says(&only(&[workload("Deployment", &selector, "app: web")], super::CODE.id), phrase);
        }
    }

    #[test]
    fn a_value_is_a_string_only_if_kubectls_yaml_says_so() {
        let with = |value: &str| codes(&[deployment("app: web", &format!("app: web, version: {value}"))]);
        for value in ["2", "1.10", "yes", "Off", "y", "0755", "089", "1_000", "1234e56", "1e100", "12:30"] {
            assert_eq!(with(value), [super::CODE.id], "{value}");
        }
        for value in ["'2'", "1.2.3", "7e1234", "2024-01-01", "v2", "~", "''"] {
            assert_eq!(with(value), [""; 0], "{value}");
        }
    }

    #[test]
    fn a_service_and_a_replication_controller_take_a_plain_map() {
        let nested = "matchLabels: {app: web}";
        assert_says(&only(&[service(nested)], super::CODE.id), "Remove the matchLabels line");
        let controller = |selector: &str| codes(&[workload("ReplicationController", selector, "app: web")]);
        assert_eq!(controller(&format!("{{{nested}}}")), [super::CODE.id]);
        assert_eq!(controller("{app: web}"), [""; 0]);
    }

    #[test]
    fn a_job_may_have_its_own_selector_only_with_manual_selector() {
        let job = |selector: &str| codes(&[workload("Job", selector, "app: web")]);
        assert_eq!(job("{matchLabels: {app: web}}"), [super::CODE.id]);
        for selector in ["{matchLabels: {app: web}}, manualSelector: true", "null", "{matchLabels: {job-name: web}}"] {
            assert_eq!(job(selector), [""; 0], "{selector}");
        }
    }
}
