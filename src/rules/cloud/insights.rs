//! One of EKS's own checks says that the cluster is not ready for its next version.

use super::commands::Commands;
use super::scene::CloudScene;
use crate::facts::managed::CloudTrouble;
use crate::model::cloud::compare_versions;
use crate::model::cloud::managed::{Deprecation, Insight};
use crate::model::{Code, Effect, Finding, Fix, Severity};
use crate::wording::words::{brief, some};

pub const CODE: Code = Code {
    id: "cloud.insight-failing",
    effect: Effect::Upgrade,
    title: "An EKS insight says that an upgrade would break something",
    fires: "An insight has the status ERROR: a client calls an API that the next version drops, or a kubelet, kube-proxy or \
            an add-on is too old for it. WARNING is a note.",
    quiet: "An insight that passes, and one for a version that the cluster has reached.",
    advice: "Follow its recommendation before you upgrade. A deprecated API counts for 30 days after its last call.",
};

pub fn check(scene: &CloudScene) -> Vec<Finding> {
    scene.records.insights.iter().filter_map(|insight| explain(scene, insight)).collect()
}

/// Whether EKS refused an upgrade because of its insights.
pub fn are_blamed_by(trouble: &CloudTrouble) -> bool {
    trouble.errors.iter().any(|error| error.message.to_lowercase().contains("insight"))
}

fn explain<'a>(scene: &CloudScene<'_, 'a>, insight: &'a Insight) -> Option<Finding> {
    let severity = match insight.status.as_str() {
        "ERROR" => Severity::Warning,
        "WARNING" => Severity::Info,
        _ => return None,
    };
    let runs = scene.records.resource(&insight.target).map_or("", |it| &it.settings.version);
    let order = compare_versions(runs, &insight.version);
    // The checks of version skew carry the version that runs, and still look ahead.
    if order.is_some_and(|it| it.is_gt() || it.is_eq() && insight.name.contains("removed in")) && insight.is_of_upgrade
    {
        return None;
    }
    let subject = insight.target.subject();
    let predicate = match (insight.is_of_upgrade, insight.version.as_str()) {
        (false, _) => "fails a check of EKS".into(),
        (true, version) if version.is_empty() || version == runs => "is not ready for its next version".into(),
        (true, version) => format!("is not ready for {version}"),
    };
    let commands = Commands::on(scene, &insight.target);
    let list = commands.fill(
        "aws eks list-insights --cluster-name FILL_IN_CLUSTER --query 'insights[].[id,name,insightStatus.status]'",
    );
    let fix = match insight.recommendation.as_str() {
        "" => Fix::run(
            "See what fails it, and EKS's advice",
            commands.fill("aws eks describe-insight --cluster-name FILL_IN_CLUSTER --id FILL_IN_INSIGHT_ID"),
        ),
        advice => Fix::advice(brief(advice.trim_end_matches('.'))),
    };
    let finding = Finding::new(&CODE, severity, subject.clone(), format!("{subject} {predicate}: {}", insight.name))
        .keyed(&insight.name)
        .since(insight.since)
        .detail("said", brief(&insight.reason))
        .detail("about", some(&insight.resources))
        .details(
            "API",
            insight
                .deprecations
                .iter()
                .filter(|it| !it.callers.is_empty() || insight.deprecations.len() == 1)
                .map(describe),
        )
        .cite(insight.evidence.clone())
        .fix(fix)
        .verify(list);
    Some(scene.place(finding, &insight.target))
}

fn describe(deprecation: &Deprecation) -> String {
    let Deprecation { api, replacement, callers } = deprecation;
    let callers = if callers.is_empty() { String::new() } else { format!(", called by {}", some(callers)) };
    let replacement = if replacement.is_empty() { String::new() } else { format!("; use {replacement}") };
    format!("{api}{callers}{replacement}")
}
