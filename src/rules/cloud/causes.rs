//! Makes root causes from the clouds' errors. An entry of the catalogue says what each error means, and gives its fix.
//!
//! A code such as `AccessDenied` means one thing on a node group and another on an add-on. So an error is matched as
//! `EKS NodePool error AccessDenied: MESSAGE`, and an entry asks for as much of that as it needs.

use std::cmp::Reverse;

use itertools::Itertools;

use super::commands::{Commands, ids_in};
use super::scene::CloudScene;
use super::{budgets, links, troubles};
use crate::catalogue::{self, Entry, EntryPattern, EntryValues, UsualCause};
use crate::facts::managed::{CloudTrouble, Standing, TroubleKind};
use crate::model::cloud::managed::{Provider, ResourceKind, Target};
use crate::model::cloud::{CloudError, aks_pool_in, last_segment};
use crate::model::{Confidence, Effect, Finding, Fix, Reason, Severity, clock};
use crate::wording::words::some;

/// These say that nodes did not come up. Another error of the same pool may say why.
const OUTCOMES: [&str; 2] = ["NodeCreationFailure", "AsgInstanceLaunchFailures"];
const MOST_SHOWN: usize = 3;

/// An error that the catalogue knows.
pub struct KnownError<'a> {
    pub error: &'a CloudError,
    pub entry: &'static Entry,
    /// The text that the entry matched.
    told: String,
}

impl KnownError<'_> {
    pub fn is_of_drain(&self) -> bool {
        self.entry.reason == Some(Reason::Budget)
    }

    fn is_outcome(&self) -> bool {
        OUTCOMES.contains(&self.error.code.as_str()) && !self.entry.causes.is_empty()
    }
}

fn look_up<'a>(target: &Target, error: &'a CloudError) -> Option<KnownError<'a>> {
    let told =
        format!("{} {} error {}: {}", target.provider.as_str(), target.subject().kind, error.code, error.message);
    let (family, message_start) = (target.provider.as_str().to_lowercase(), told.len() - error.message.len());
    let hits = catalogue::built_in().matches(&told).into_iter();
    let hits = hits.filter(|hit| hit.entry.code.id.starts_with(&family) && !hit.entry.is_harmless());
    // An entry with one meaning says more than one with several causes, and a message says more than its code.
    let best =
        hits.min_by_key(|hit| (!hit.entry.causes.is_empty(), hit.span.start < message_start, Reverse(hit.span.len())))?;
    Some(KnownError { error, entry: best.entry, told })
}

/// The known errors that explain a trouble: its own or, where those say no more, those of the same resource.
pub fn explain<'a>(scene: &CloudScene<'_, 'a>, trouble: &CloudTrouble<'a>) -> Vec<KnownError<'a>> {
    let known_of = |it: &CloudTrouble<'a>| it.errors.iter().filter_map(|error| look_up(it.target, error)).collect_vec();
    let mut known = known_of(trouble);
    if known.len() == trouble.errors.len()
        && known.iter().all(KnownError::is_outcome)
        && trouble.standing < Standing::Old
    {
        let others = scene.troubles.iter().filter(|other| other.standing < Standing::Old && bears_on(other, trouble));
        for other in others {
            // A refusal changes nothing, so it explains a failed state only if it names a shortage or the like.
            let has_run = other.operation.is_none_or(|it| !it.is_refused);
            let takes_any = has_run && trouble.errors.is_empty() && trouble.kind != TroubleKind::Running;
            known.extend(
                known_of(other).into_iter().filter(|it| takes_any || links::stops_launches(it.error, it.entry.reason)),
            );
        }
    }
    if known.iter().any(|it| !it.is_outcome() && links::stops_launches(it.error, it.entry.reason)) {
        known.retain(|it| !it.is_outcome());
    }
    known
}

fn bears_on(other: &CloudTrouble, trouble: &CloudTrouble) -> bool {
    if other.target == trouble.target {
        let is_left_failed = trouble.target.provider == Provider::Aks && trouble.kind == TroubleKind::Unhealthy;
        return other.kind != trouble.kind && (other.kind != TroubleKind::Failed || is_left_failed);
    }
    // An operation on an AKS cluster goes through its pools, and leaves both failed.
    let is_pair = other.target.cluster() == *trouble.target || trouble.target.cluster() == *other.target;
    let is_of_another = |error: &&CloudError| {
        trouble.target.kind == ResourceKind::Pool
            && aks_pool_in(&error.message).is_some_and(|pool| pool != trouble.target.name())
    };
    let is_failed = trouble.kind != TroubleKind::Running && trouble.errors.is_empty();
    trouble.target.provider == Provider::Aks && is_pair && is_failed && !other.errors.iter().any(is_of_another)
}

/// One root for each cause. `known` holds each error with the index of its trouble, which is also that of its symptom.
pub fn roots<'a>(
    scene: &CloudScene<'_, 'a>,
    known: &[(usize, KnownError<'a>)],
    symptoms: &mut [Finding],
) -> Vec<Finding> {
    let (past, standing): (Vec<_>, Vec<_>) =
        known.iter().partition(|(index, _)| scene.troubles[*index].standing >= Standing::Old);
    for (index, known) in past {
        symptoms[*index].reason = symptoms[*index].reason.or(known.entry.reason);
    }
    // A quota or a subnet is one fault however many pools it stops. Without a reason, each resource has its own.
    let groups = standing.into_iter().into_group_map_by(|(index, known)| {
        let target = scene.troubles[*index].target;
        let is_shared = known.entry.reason.is_some() || target.provider == Provider::Aks;
        (known.entry.code.id, if is_shared { target.cluster() } else { target.clone() })
    });
    let mut roots = Vec::new();
    for (_, alike) in groups.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)) {
        let mut root = root(scene, &alike);
        for index in alike.iter().map(|(index, _)| *index).unique() {
            let (symptom, trouble) = (&mut symptoms[index], &scene.troubles[index]);
            troubles::put_under(symptom, trouble, &root.id);
            symptom.reason = symptom.reason.or(root.reason);
            root.severity = root.severity.max(symptom.severity);
            root.since = root.since.into_iter().chain(symptom.since).min();
        }
        roots.push(root);
    }
    roots
}

fn root<'a>(scene: &CloudScene<'_, 'a>, alike: &[&(usize, KnownError<'a>)]) -> Finding {
    let troubles = alike.iter().map(|(index, _)| &scene.troubles[*index]).collect_vec();
    let errors = alike.iter().map(|(_, known)| known.error).unique_by(|error| error.said()).collect_vec();
    // The trouble with an operation to run again, and a pool before its cluster.
    let rank = |it: &&&CloudTrouble| (it.target.kind == ResourceKind::Cluster, it.kind != TroubleKind::Failed);
    let lead = troubles.iter().min_by_key(rank).copied().unwrap_or(troubles[0]);
    let (first, commands) = (&alike[0].1, Commands::new(scene, lead, &errors));
    let (entry, subject) = (first.entry, lead.target.subject());
    let values = EntryValues::captured(entry, &first.told);
    let others = troubles.iter().map(|it| it.target.subject()).filter(|it| *it != subject).unique().collect_vec();

    let is_now = troubles.iter().any(|it| it.kind != TroubleKind::Failed && it.standing == Standing::Fresh);
    let is_seen = |seen: &EntryPattern| {
        let mut pasted = scene.cluster.outputs.iter().filter(|it| scene.cluster.pastes.contains(&it.text.file));
        errors.iter().any(|it| seen.is_in(&it.said())) || pasted.any(|it| seen.is_in(&it.text.body))
    };
    let chosen = entry.causes.iter().find(|it| it.seen.as_ref().is_some_and(is_seen));
    let with = |text: &catalogue::EntryText| commands.fill(&values.command(text));
    let possible = |(number, cause): (usize, &UsualCause)| {
        let lead_in = if chosen.is_some() { String::new() } else { format!("Possible cause {number}: ") };
        Fix { command: cause.check.as_ref().map(with), ..Fix::advice(lead_in + &values.advice(cause)) }
    };
    let causes = (1..).zip(&entry.causes).filter(|(_, it)| chosen.is_none_or(|chosen| std::ptr::eq(chosen, *it)));
    let fix = entry.fix.as_ref().filter(|_| chosen.is_none());
    let finding = Finding::new(
        entry.code,
        if is_now { entry.severity } else { Severity::Warning },
        subject.clone(),
        values.summary(entry, &subject),
    )
    .effect(Effect::Upgrade)
    .reason(entry.reason)
    .confidence(if entry.causes.is_empty() { Confidence::Confirmed } else { Confidence::Likely })
    .details("said", errors.iter().take(MOST_SHOWN).map(|error| troubles::quote(error)))
    .detail("about", some(errors.iter().flat_map(|error| &error.resources).unique()))
    .details("why", entry.why.as_ref().map(|why| values.prose(why)))
    .details("operation", lead.operation.and_then(troubles::describe))
    .detail("also stops", some(&others))
    .related(others)
    .cite_all(errors.iter().take(MOST_SHOWN).map(|error| error.evidence.clone()))
    .fixes(fix.map(|fix| Fix { command: entry.command.as_ref().map(with), ..Fix::advice(values.prose(fix)) }))
    .fixes(causes.map(possible))
    .fixes(commands.retry());
    let finding = with_context(scene, lead, &errors, finding);
    let finding = if first.is_of_drain() { budgets::without_budget(scene, &errors, finding) } else { finding };
    // An entry's own check is kept if it looks at the cause, and not only at a state.
    let own_check =
        entry.verify.as_ref().map(with).filter(|it| !it.contains(" eks describe-") && !it.contains(" show -g "));
    let finding = own_check.into_iter().chain([commands.show()]).unique().fold(finding, Finding::verify);
    let finding = alike
        .iter()
        .fold(finding, |finding, (index, known)| links::of_root(scene, &scene.troubles[*index], known.error, finding));
    scene.place(finding, lead.target)
}

/// Adds what the other records say of the things that the errors name: what is left of them, and who changed them.
fn with_context(scene: &CloudScene, trouble: &CloudTrouble, errors: &[&CloudError], mut finding: Finding) -> Finding {
    let settings = trouble.resource.map(|it| &it.settings);
    let said = errors.iter().map(|error| error.said()).join(" ").to_lowercase();
    let listed = errors.iter().flat_map(|it| it.resources.iter().map(String::as_str).chain(ids_in(&it.message)));
    let mut named = listed.flat_map(|id| [id, last_segment(id)]).collect_vec();
    if finding.reason == Some(Reason::SubnetFull) && !named.iter().any(|id| id.starts_with("subnet-")) {
        named.extend(settings.iter().flat_map(|it| &it.subnets).map(String::as_str));
    }
    let template = settings.and_then(|it| it.launch_template.as_ref());
    if let Some(template) = template.filter(|_| speaks_of_template(&said)) {
        named.push(&template.name);
        finding = finding.detail("template", format!("{}, version {}", template.name, template.version));
    }
    for allowance in scene.records.allowances {
        let text = match (finding.reason, allowance.limit) {
            (Some(Reason::SubnetFull), None) if named.contains(&allowance.name.as_str()) => "addresses".into(),
            (Some(Reason::CloudQuota), Some(limit))
                if said.contains(&format!(" {} ", allowance.name.to_lowercase())) =>
            {
                format!("of {limit}")
            }
            _ => continue,
        };
        let text = format!("{} had {} {text} free at the capture", allowance.name, allowance.free);
        finding = finding.detail("room", text).cite(allowance.evidence.clone());
    }
    let failed_at = trouble.operation.and_then(|it| it.end);
    let calls =
        scene.records.calls.iter().filter(|call| call.target.is_none() && failed_at.is_none_or(|end| call.time <= end));
    let touches = calls.filter_map(|call| Some((call, call.resources.iter().find(|id| named.contains(&id.as_str()))?)));
    if let Some((call, id)) = touches.max_by_key(|(call, _)| call.time) {
        let by = call.by.as_ref().map(|by| format!(", by {by}")).unwrap_or_default();
        let text = format!("{} on {id} at {}{by}", call.name, clock::long(call.time));
        finding = finding.detail("last change", text).cite(call.evidence.clone());
    }
    finding
}

fn speaks_of_template(said: &str) -> bool {
    ["launch template", "launchtemplate", "user data", "ami-", "image id"].iter().any(|words| said.contains(words))
}
