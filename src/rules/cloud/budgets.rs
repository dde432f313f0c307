//! A disruption budget stops the drain of an upgrade.
//!
//! AKS names the node, the pod and often the budget. EKS names only nodes, and lifts its cordons when it gives up.

use itertools::Itertools;
use serde_json::json;

use super::commands::Commands;
use super::scene::CloudScene;
use super::troubles;
use crate::facts::managed::{CloudTrouble, TroubleKind};
use crate::mask::pattern;
use crate::model::cloud::CloudError;
use crate::model::cloud::managed::{Health, Provider};
use crate::model::{Budget, Code, Confidence, Effect, Finding, Fix, Found, Pod, Reason, Severity, Subject};
use crate::rules::node::drain_blocked::{Held, explain_budgets, held_on};
use crate::wording::shell::{self, kubectl};
use crate::wording::words::some;

pub const CODE: Code = Code {
    id: "cloud.drain-blocked",
    effect: Effect::DrainBlocked,
    title: "A disruption budget stops an upgrade on EKS or AKS",
    fires: "An operation failed to evict pods, and its error names the budget, or the budget holds a pod on the nodes. Or \
            an operation is running, and the budget holds a pod on a node that it has cordoned.",
    quiet: "A budget that is used up only while a replacement starts, and one whose pods are in another pool.",
    advice: "Add a replica or loosen the budget, and run the operation again. Forcing it causes the outage that the \
             budget is there to prevent.",
};

/// What the errors of a drain name.
#[derive(Default)]
struct DrainNames<'e> {
    nodes: Vec<&'e str>,
    pods: Vec<&'e str>,
    budgets: Vec<Subject>,
}

impl<'e> DrainNames<'e> {
    fn of(errors: &[&'e CloudError]) -> Self {
        let mut named = Self::default();
        for error in errors {
            let all = |pattern: &regex::Regex| {
                pattern.captures_iter(&error.message).filter_map(|it| Some(it.get(1)?.as_str())).collect_vec()
            };
            named.nodes.extend(error.resources.iter().map(String::as_str));
            named.nodes.extend(all(pattern!(r"(?-u)\b(aks-[a-z0-9]+-\d+-\w+)")));
            named
                .pods
                .extend(all(pattern!(r"(?-u)[Ee]vict(?:ing)? pods? (?:[a-z0-9-]+/)?([a-z0-9.]*-[a-z0-9.-]*[a-z0-9])")));
            let budget = pattern!(
                r"(?-u)([a-z0-9-]+)/[a-z0-9.-]+ blocked by pdb (?:[a-z0-9-]+/)?([a-z0-9.-]*[a-z0-9])|PDB ([a-z0-9-]+)/([a-z0-9.-]*[a-z0-9])"
            );
            let budgets = budget.captures_iter(&error.message).map(|found| found.extract().1);
            named.budgets.extend(budgets.map(|[namespace, name]| Subject::new("PodDisruptionBudget", namespace, name)));
        }
        named
    }
}

/// One finding for each budget in the way. `errors` are those of a drain, and may be none.
pub fn check<'a>(
    scene: &CloudScene<'_, 'a>,
    trouble: &CloudTrouble<'a>,
    errors: &[&'a CloudError],
    is_explained: bool,
) -> Vec<Finding> {
    let is_left_failed =
        trouble.resource.is_some_and(|it| it.health == Health::Failed && it.target.provider == Provider::Aks);
    let may_be_draining =
        trouble.kind == TroubleKind::Running || is_left_failed && trouble.errors.is_empty() && !is_explained;
    if errors.is_empty() && !may_be_draining {
        return Vec::new();
    }
    let (cluster, named) = (scene.cluster, DrainNames::of(errors));
    let held = held_pods(scene, trouble, &named, !errors.is_empty());
    let by_budget = held.iter().copied().into_group_map_by(|(_, budget)| budget.subject());
    let start = |budget: &Subject, confidence| about(scene, trouble, errors, budget).confidence(confidence);
    let mut findings = Vec::new();
    for (budget, held) in by_budget.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)) {
        let is_named = named.budgets.contains(&budget)
            || held
                .iter()
                .any(|(pod, _)| named.pods.contains(&pod.name()) || named.nodes.contains(&&*pod.spec.node_name));
        let nodes = held.iter().map(|(pod, _)| Subject::node(&pod.spec.node_name)).unique().collect_vec();
        let finding = start(&budget, if is_named { Confidence::Confirmed } else { Confidence::Likely })
            .detail("pods", some(held.iter().map(|(pod, _)| format!("{}/{}", pod.namespace(), pod.name()))))
            .detail("nodes", some(nodes.iter().map(|node| &node.name)))
            .related(held.iter().map(|(pod, _)| cluster.top_owner(pod)).unique())
            .explains(nodes, &[Effect::DrainBlocked]);
        findings.push(explain_budgets(cluster, finding, &held));
    }
    if findings.is_empty() && !errors.is_empty() {
        findings = without_pods(scene, &named, &start);
    }
    let retry = Commands::new(scene, trouble, errors).retry();
    findings.into_iter().map(|it| it.fixes(retry.clone())).collect()
}

/// The held pods on the nodes that the errors name. Failing those, on the pool's cordoned nodes, and then on any.
fn held_pods<'a>(
    scene: &CloudScene<'_, 'a>,
    trouble: &CloudTrouble,
    named: &DrainNames,
    has_failed: bool,
) -> Vec<Held<'a>> {
    let (cluster, pool) = (scene.cluster, scene.nodes_of(trouble.target));
    let of_pods = cluster.pods.iter().filter(|pod| named.pods.contains(&pod.name())).map(|pod| &*pod.spec.node_name);
    let candidates = [
        named.nodes.iter().copied().chain(of_pods).unique().collect_vec(),
        pool.iter().filter(|node| node.spec.unschedulable).map(|node| node.name()).collect(),
        pool.iter().filter(|_| has_failed).map(|node| node.name()).collect(),
    ];
    let is_meant = |(pod, budget): &Held| {
        if !named.budgets.is_empty() {
            return named.budgets.contains(&budget.subject());
        }
        named.pods.is_empty() || named.pods.iter().any(|name| stem(name) == stem(pod.name()))
    };
    let held =
        |nodes: Vec<&str>| nodes.into_iter().flat_map(|node| held_on(cluster, node)).filter(is_meant).collect_vec();
    candidates.into_iter().map(held).find(|held| !held.is_empty()).unwrap_or_default()
}

/// What the pods of one workload have in common.
fn stem(pod: &str) -> &str {
    pod.rsplit_once('-').map_or(pod, |(stem, _)| stem)
}

/// For a ticket, which has the error and perhaps a table of budgets, and does not show whose pods run where.
fn without_pods(
    scene: &CloudScene,
    named: &DrainNames,
    start: &dyn Fn(&Subject, Confidence) -> Finding,
) -> Vec<Finding> {
    let cluster = scene.cluster;
    let shown = |subject: &Subject| {
        cluster
            .budgets
            .iter()
            .find(|it| it.name() == subject.name && (it.namespace() == subject.namespace() || it.metadata.pasted))
    };
    let is_closed = |budget: &&Found<Budget>| budget.status.disruptions_allowed == Some(0);
    let with_table = |finding: Finding, budget: &Found<Budget>| {
        finding
            .detail("budget", format!("{} allows 0 disruptions", budget.name()))
            .cite(budget.cite("status.disruptionsAllowed"))
    };
    let loosen = |finding: Finding| {
        let patch =
            shell::patch(&finding.subject, "merge", &json!({"spec": {"minAvailable": null, "maxUnavailable": 1}}));
        finding.fix(Fix::run(
            "Make its pods ready, or add a replica. If it allows nothing even then, let one pod go at a time",
            patch,
        ))
    };
    if !named.budgets.is_empty() {
        let finding = |subject: &Subject| match shown(subject) {
            Some(budget) if budget.status.disruptions_allowed > Some(0) => None,
            Some(budget) if is_closed(&budget) => Some(with_table(
                start(subject, Confidence::Confirmed).explains([budget.subject()], &[Effect::DrainBlocked]),
                budget,
            )),
            _ => Some(start(subject, Confidence::Confirmed)),
        };
        let findings = named.budgets.iter().unique().filter_map(finding);
        return findings.map(|it| loosen(it.detail("pods", some(named.pods.iter().unique())))).collect();
    }
    // With whole pods at hand, a budget that holds none on these nodes is not the one.
    let is_placed =
        |budget: &Found<Budget>| !budget.metadata.pasted && cluster.pods.iter().any(|pod| !pod.metadata.pasted);
    let has_pods = |budget: &Found<Budget>| budget.status.expected_pods > 0 || !budget.knows("status.expectedPods");
    let closed = cluster.budgets.iter().filter(is_closed).filter(|it| !is_placed(it) && has_pods(it)).collect_vec();
    let on_nodes = named.nodes.iter().flat_map(|node| cluster.pods_on(node)).map(|pod| pod.name());
    let pods = if named.pods.is_empty() { on_nodes.collect_vec() } else { named.pods.clone() };
    let words = pods.iter().filter_map(|pod| pod.split('-').next()).collect_vec();
    let is_namesake = |budget: &&Found<Budget>| budget.name().split('-').any(|word| words.contains(&word));
    let namesakes = closed.iter().copied().filter(is_namesake).collect_vec();
    let suspects = if namesakes.is_empty() { closed } else { namesakes };
    let confidence = if suspects.len() == 1 { Confidence::Likely } else { Confidence::Possible };
    let finding = |budget: &Found<Budget>| {
        let finding =
            with_table(start(&budget.subject(), confidence), budget).detail("pods", some(named.pods.iter().unique()));
        loosen(finding.detail("unknown", "Whether its pods are on those nodes: the input does not show it."))
    };
    suspects.into_iter().map(finding).collect()
}

/// Adds to a failed drain for which no budget was found. A pod that tolerates every taint comes back to its node.
pub fn without_budget(scene: &CloudScene, errors: &[&CloudError], finding: Finding) -> Finding {
    let (cluster, named) = (scene.cluster, DrainNames::of(errors));
    let pods = named.nodes.iter().flat_map(|node| cluster.pods_on(node)).collect_vec();
    if pods.is_empty() || !pods.iter().all(|pod| cluster.coverage.is_complete("PodDisruptionBudget", pod.namespace())) {
        let unknown = "Which budget: `kubectl get pdb,pods -A -o yaml` would tell.";
        return finding.detail("pods", some(named.pods.iter().unique())).detail("unknown", unknown);
    }
    let finding = finding
        .confidence(Confidence::Likely)
        .rule_out(["A budget that still holds: none keeps a pod on these nodes now"]);
    let comes_back = |pod: &&Found<Pod>| {
        let tolerates_all = pod
            .spec
            .tolerations
            .iter()
            .any(|it| it.key.is_empty() && it.operator == "Exists" && it.effect != "NoExecute");
        tolerates_all && pod.metadata.owner().is_some_and(|owner| owner.kind == "ReplicaSet")
    };
    let Some(pod) = pods.into_iter().find(comes_back) else { return finding };
    let owner = cluster.top_owner(pod);
    let mut finding = finding
        .reason(None)
        .detail("cause", format!("{owner} tolerates every taint, so its pods come back to a cordoned node"));
    finding.fix.splice(..1, [Fix::run("Let it tolerate only the taints that it needs", kubectl("edit", &owner))]);
    finding.cite(pod.cite("spec.tolerations")).related([owner])
}

fn about<'a>(
    scene: &CloudScene<'_, 'a>,
    trouble: &CloudTrouble<'a>,
    errors: &[&'a CloudError],
    budget: &Subject,
) -> Finding {
    let target = trouble.target.subject();
    let what = trouble.operation.map_or_else(|| "drain".into(), |it| it.noun());
    let verb = if trouble.kind == TroubleKind::Running { "holds up" } else { "stopped" };
    let summary = format!("{budget} allows no eviction, which {verb} the {what} of {target}");
    let state = trouble.operation.and_then(|it| it.end_evidence.first()).or(trouble.resource.map(|it| &it.evidence));
    Finding::new(&CODE, Severity::Warning, budget.clone(), summary)
        .reason(Reason::Budget)
        .since(trouble.operation.and_then(|it| it.start))
        .details("said", errors.first().map(|error| troubles::quote(error)))
        .details("operation", trouble.operation.and_then(troubles::describe))
        .related([target])
        .cite_all(errors.first().map(|error| &error.evidence).or(state).cloned())
        .verify(kubectl("get", budget))
        .verify(Commands::new(scene, trouble, errors).show())
        // A pasted budget that can never allow an eviction has a finding that knows of no drain.
        .explains([budget.clone()], &[Effect::DrainBlocked])
}
