//! A saved error of `kubectl apply` or `helm` shows that an object was refused, most often for its selector.

use std::sync::LazyLock;

use foldhash::HashMap;
use itertools::Itertools;
use regex::Regex;

use super::malformed_selector;
use crate::mask::pattern;
use crate::model::refusal::{self, Refusal};
use crate::model::{Cluster, Code, Confidence, Effect, Finding, Fix, Labels, Selector, Severity, State, Subject};
use crate::rules::workload::{selector_empty, selector_immutable, selector_missing, selector_template_mismatch};
use crate::wording::words::brief;

pub const CODE: Code = Code {
    id: "manifest.refused",
    effect: Effect::Refused,
    title: "The API server refused an object, and not for its selector",
    fires: "A saved error of `kubectl apply` or `helm` calls an object invalid, and no other code explains it.",
    quiet: "Such lines beside a dump, where they are usually a controller's retries.",
    advice: "Correct the field that the error names.",
};

pub fn check(cluster: &Cluster) -> Vec<Finding> {
    let refusals = cluster.texts.iter().flat_map(|text| refusal::read(text)).collect_vec();
    let mut namespaces = HashMap::<_, Vec<_>>::default();
    for workload in cluster.workloads.iter().filter(|_| !refusals.is_empty()) {
        namespaces.entry((workload.kind.as_str(), workload.name())).or_default().push(workload.namespace());
    }
    let explain = |refusal: &Refusal| {
        let Subject { kind, namespace, name } = &refusal.subject;
        let subject = match namespaces.get(&(kind.as_str(), name.as_str())).map(Vec::as_slice) {
            Some([only]) if namespace.is_none() => Subject::new(kind, only, name),
            _ => refusal.subject.clone(),
        };
        explain(cluster, refusal, &subject)
    };
    refusals.iter().flat_map(explain).collect()
}

fn explain(cluster: &Cluster, refusal: &Refusal, subject: &Subject) -> Vec<Finding> {
    static MALFORMED: LazyLock<Regex> = LazyLock::new(|| {
        let decoding = r"(?:unknown field|cannot unmarshal)[^,]*(?:[sS]elector|\.labels)|labels:map\[.*cannot convert|selector:map\[.*unrecognized type";
        let schema = r"(?:[sS]elector|\.labels)\S*: (?:field not declared|expected string|invalid type|unknown field)";
        let syntax = "a valid label must|not a valid selector operator|when `operator` is|`selector` (?:not|will be) auto-generated|(?:labels|Labels|selector): Invalid value: .*(?:name part|prefix part|qualified name|no more than 63)";
        Regex::new(&format!("{decoding}|{schema}|{syntax}")).expect("valid")
    });
    let saying =
        |phrases: &[&str]| refusal.errors.iter().find(|(it, _)| phrases.iter().any(|phrase| it.contains(phrase)));
    let live = cluster.workload(subject).filter(|live| live.metadata.is_live());
    let finding = |code, cause: &str, (_, evidence): &(&str, _)| {
        // A live workload goes on running its last version.
        let severity = if live.is_some() { Severity::Warning } else { Severity::Critical };
        Finding::new(code, severity, subject.clone(), format!("{subject} was refused: {cause}"))
            .cite(Clone::clone(evidence))
            .verify(super::refused::dry_run(subject))
    };
    let mismatch = saying(&["`selector` does not match template"]);
    let labels = mismatch.map(|(error, _)| pairs(value_of(error, "labels: Invalid value: "))).unwrap_or_default();
    let propose = || selector_missing::fix(&subject.kind, &labels);
    if let Some(error) = refusal.errors.iter().find(|(error, _)| MALFORMED.is_match(error)) {
        // kubectl puts the whole patch before the reason.
        let reason = error.0.rsplit_once("]\": ").map_or(error.0, |(_, reason)| reason);
        let found = finding(&malformed_selector::CODE, "a selector or a label is malformed", error);
        return vec![found.detail("error", brief(reason)).fix(Fix::run(
            "A Service takes a plain map, a Deployment takes matchLabels, and numbers need quotes. To find the line",
            format!("inquest check {}", super::FILE),
        ))];
    }
    if let Some(error) = saying(&["spec.selector: Required value", "missing required field \"selector\""]) {
        return vec![finding(&selector_missing::CODE, selector_missing::CAUSE, error).fix(propose())];
    }
    if let Some(error) = saying(&["empty selector is invalid", "empty selector is not valid"]) {
        return vec![finding(&selector_empty::CODE, selector_empty::CAUSE, error).fix(propose())];
    }
    let old = live.and_then(|live| live.spec.selector.as_ref());
    let mut findings = Vec::from_iter(mismatch.map(|error| {
        let doubt = "a DaemonSet with no selector at all gets the same error";
        finding(&selector_template_mismatch::CODE, selector_template_mismatch::CAUSE, error)
            .detail("template", if labels.is_empty() { "no labels".into() } else { labels.to_string() })
            .details("live selector", old.map(Selector::to_string))
            .details("unknown", (subject.kind == "DaemonSet").then(|| doubt.into()))
            .fix(Fix::advice(selector_template_mismatch::ADVICE))
    }));
    let changed = |error: &str| value_of(error, "spec.selector: Invalid value: ").contains("field is immutable");
    if let Some(error) = refusal.errors.iter().find(|(error, _)| changed(error)) {
        let value = value_of(error.0, "spec.selector: Invalid value: ");
        let is_plain = !value.contains("perator");
        let new = is_plain.then(|| Selector { match_labels: pairs(value), ..Selector::default() });
        let mut found = finding(&selector_immutable::CODE, selector_immutable::CAUSE, error)
            .details("live", old.map(Selector::to_string))
            .details("manifest", new.as_ref().map(Selector::to_string))
            .fixes(selector_immutable::fixes(subject, new.as_ref(), cluster));
        if old.is_some() && old == new.as_ref() {
            found.state = State::Resolved;
        }
        findings.push(found);
    } else if let Some(error) = saying(&["updates to statefulset spec for fields other than"]) {
        let found =
            finding(&selector_immutable::CODE, "it changes a field that is immutable, such as the selector", error)
                .confidence(Confidence::Possible)
                .detail("unknown", "serviceName, volumeClaimTemplates and podManagementPolicy give the same error")
                .fix(Fix::run(
                    "See whether it is the selector",
                    format!("inquest check {} --against FILL_IN_BUNDLE", super::FILE),
                ));
        findings.push(found.fixes(selector_immutable::fixes(subject, None, cluster)));
    }
    if let Some(error) = refusal.errors.first().filter(|_| findings.is_empty() && cluster.is_empty()) {
        findings.push(finding(&CODE, &brief(error.0), error).fix(Fix::advice(CODE.advice)));
    }
    findings
}

/// What follows a field's prefix, up to the next field's error in a bracketed list.
fn value_of<'e>(error: &'e str, prefix: &str) -> &'e str {
    let rest = error.split_once(prefix).map_or("", |(_, rest)| rest);
    rest.split(", spec.").next().unwrap_or_default()
}

/// The pairs of a map, which JSON and Go's syntax write alike. A log line may have escaped the quotes.
fn pairs(value: &str) -> Labels {
    let pair_pattern = pattern!(r#""([^"\\]+)\\*":\\*"([^"\\]*)\\*""#);
    pair_pattern.captures_iter(value).map(|pair| (pair[1].to_string(), pair[2].to_string())).collect()
}

#[cfg(test)]
mod tests {
    use crate::model::{Confidence, State};
    use crate::rules::service::testing::web;
    use crate::testing::{Dump, assert_says};

    const IMMUTABLE: &str = "workload.selector-immutable";

    fn saved(text: &str) -> Dump {
        Dump::new().file("deploy.txt", text)
    }

    fn changed_to(value: &str) -> String {
        format!("The Deployment \"web\" is invalid: spec.selector: Invalid value: {value}: field is immutable\n")
    }

    #[test]
    fn reads_the_selector_in_both_value_syntaxes() {
        let go = r#"v1.LabelSelector{MatchLabels:map[string]string{"app":"web", "tier":"a"}, MatchExpressions:[]v1.LabelSelectorRequirement(nil)}"#;
        for value in [r#"{"matchLabels":{"app":"web","tier":"a"}}"#, go] {
            assert_says(&saved(&changed_to(value)).finding(IMMUTABLE), "app=web,tier=a");
        }
    }

    #[test]
    fn it_is_over_once_the_live_workload_has_that_selector() {
        let finding = web().file("deploy.txt", &changed_to(r#"{"matchLabels":{"app":"web"}}"#)).finding(IMMUTABLE);
        assert_eq!((finding.state, finding.subject.namespace()), (State::Resolved, "shop"));
    }

    #[test]
    fn a_missing_selector_explains_the_mismatch_that_comes_with_it() {
        let (required, mismatch) = (
            "spec.selector: Required value",
            "spec.template.metadata.labels: Invalid value: {\"app\":\"web\"}: `selector` does not match template `labels`",
        );
        for errors in [format!("\n* {required}\n* {mismatch}"), format!("[{required}, {mismatch}]")] {
            let dump = saved(&format!("Error: INSTALLATION FAILED: Deployment.apps \"web\" is invalid: {errors}\n"));
            assert_eq!(dump.codes(""), ["workload.selector-missing"]);
            assert_says(&dump.finding("workload.selector-missing"), r#"to {"app":"web"}"#);
        }
    }

    #[test]
    fn helm_joins_objects_and_a_stateful_set_does_not_name_the_field() {
        let text = "Error: UPGRADE FAILED: server-side apply failed for object shop/web apps/v1, Kind=Deployment: Deployment.apps \"web\" is invalid: spec.selector: Invalid value: {}: empty selector is invalid for deployment && server-side apply failed for object shop/db apps/v1, Kind=StatefulSet: StatefulSet.apps \"db\" is invalid: spec: Forbidden: updates to statefulset spec for fields other than 'replicas' are forbidden\n";
        assert_eq!(saved(text).finding("workload.selector-empty").subject.to_string(), "Deployment shop/web");
        let finding = saved(text).finding(IMMUTABLE);
        assert_eq!((finding.confidence, &*finding.subject.to_string()), (Confidence::Possible, "StatefulSet shop/db"));
    }

    #[test]
    fn tells_a_malformed_selector_from_other_refusals() {
        let creating = "Error from server (BadRequest): error when creating \"web.yaml\": Deployment in version \"v1\" cannot be handled as a Deployment: strict decoding error: unknown field";
        for text in [
            &format!("{creating} \"spec.selector.app\""),
            "Error from server: failed to create typed patch object (shop/web; /v1, Kind=Service): .spec.selector.matchLabels: expected string, got map",
            "error: unable to decode \"web.yaml\": json: cannot unmarshal number into Go struct field ObjectMeta.metadata.labels of type string",
            "error: error validating \"web.yaml\": error validating data: ValidationError(Deployment.spec.selector): unknown field \"app\"",
        ] {
            assert_eq!(saved(text).codes(""), ["manifest.malformed-selector"], "{text}");
        }
        assert_eq!(saved(&format!("{creating} \"spec.replica\"")).codes(""), [super::CODE.id]);
        let other = "The Job \"a\" is invalid: spec.template: Invalid value: {}: field is immutable";
        assert_eq!(saved(other).codes(""), [super::CODE.id]);
        assert_eq!(web().file("operator.txt", other).codes(""), [""; 0]);
    }
}
