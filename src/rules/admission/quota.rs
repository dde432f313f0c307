//! A ResourceQuota has no room for something that is needed.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::{Map, json};

use super::refused::{Refused, retry};

use crate::facts::admission::{Denial, DeniedBy};
use crate::facts::quota::{Demand, NamespaceLimits, Overrun, ResourceQuota, pod_demand};
use crate::model::{Code, Effect, Finding, Fix, Reason, Severity, Subject, quantity};
use crate::wording::shell::{self, kubectl};
use crate::wording::words::{count, some};

pub const CODE: Code = Code {
    id: "admission.quota-full",
    effect: Effect::Blocks,
    title: "A ResourceQuota has no room for something that is needed",
    fires: "The quota refuses a workload's pods. Or a Service or claim that a pod, a route or a manifest calls for does \
            not exist, and the quota has no room for it: such a refusal leaves no event.",
    quiet: "A full quota that blocks nothing.",
    advice: "Raise the quota, free some of it, or ask for less. Then create again what was refused, if no controller does.",
};

pub fn reason(resource: &str) -> Option<Reason> {
    let words = [
        ("cpu", Reason::QuotaCpu),
        ("memory", Reason::QuotaMemory),
        ("pods", Reason::QuotaPods),
        ("services", Reason::QuotaServices),
        ("storage", Reason::QuotaStorage),
        ("persistentvolumeclaims", Reason::QuotaStorage),
    ];
    let name = resource.rsplit('/').next()?;
    words.into_iter().find(|(word, _)| name.contains(word)).map(|(_, reason)| reason)
}

fn amount(resource: &str, amount: f64) -> String {
    quantity::format(resource.rsplit(['.', '/']).next().unwrap_or(resource), amount)
}

/// ` (requests.cpu: 10 used + 1 asked > 10 allowed)`
fn sums(overruns: &[Overrun]) -> String {
    let sum = |Overrun { resource, asked, used, hard }: &Overrun| {
        let [asked, used, hard] = [asked, used, hard].map(|it| amount(resource, *it));
        format!("{resource}: {used} used + {asked} asked > {hard} allowed")
    };
    if overruns.is_empty() { String::new() } else { format!(" ({})", overruns.iter().map(sum).join("; ")) }
}

/// The command that makes just enough room.
pub fn raise(subject: &Subject, text: String, overruns: &[Overrun]) -> Fix {
    let hard = overruns.iter().map(|it| {
        let unit = it.resource.rsplit(['.', '/']).next().unwrap_or_default();
        (it.resource.clone(), json!(amount(&it.resource, quantity::round_up(unit, it.used + it.asked))))
    });
    match overruns.is_empty() {
        true => Fix::run("Raise the quota, or free some of it", kubectl("describe", subject)),
        false => {
            Fix::run(text, shell::patch(subject, "merge", &json!({"spec": {"hard": hard.collect::<Map<_, _>>()}})))
        }
    }
}

/// The finding on a quota, without its fixes.
pub fn full(
    subject: Subject,
    quota: Option<ResourceQuota>,
    severity: Severity,
    blocked: String,
    overruns: &[Overrun],
) -> Finding {
    let first = overruns.first();
    let arithmetic = sums(overruns);
    Finding::new(&CODE, severity, subject.clone(), format!("{subject} has no room for {blocked}{arithmetic}"))
        .reason(first.and_then(|it| reason(&it.resource)))
        .value("resource", first.map(|it| &it.resource))
        .value("used", first.map(|it| it.used))
        .value("asked", first.map(|it| it.asked))
        .value("hard", first.map(|it| it.hard))
        .cite_all(quota.iter().flat_map(|quota| overruns.iter().flat_map(|it| quota.cite(&it.resource))))
}

pub fn refused(refused: &Refused, name: &str, overruns: &[Overrun]) -> Finding {
    let subject = Subject::new("ResourceQuota", refused.workload().namespace(), name);
    let arithmetic = sums(overruns);
    refused
        .finding(
            overruns.first().and_then(|it| reason(&it.resource)),
            format!("they would exceed ResourceQuota {name}{arithmetic}"),
        )
        .related([subject.clone()])
        .fix(raise(&subject, "Ask for less in the pod template, or raise the quota by one pod".into(), overruns))
        .because_of([subject], &[Effect::Blocks])
}

/// One finding for each quota that refuses pods.
pub fn refusing_pods<'d, 'a: 'd>(
    limits: &NamespaceLimits<'a>,
    denials: impl Iterator<Item = (&'d Denial<'a>, &'d Finding)>,
) -> Vec<Finding> {
    let mut by_quota = BTreeMap::<_, Vec<_>>::new();
    for (denial, finding) in denials {
        if let DeniedBy::Quota(name, overruns) = &denial.denied_by {
            by_quota.entry((denial.workload.namespace(), *name)).or_default().push((denial, &overruns[..], finding));
        }
    }
    by_quota.into_iter().map(|((namespace, name), blocked)| explain(limits, namespace, name, &blocked)).collect()
}

type Blocked<'d, 'a> = (&'d Denial<'a>, &'d [Overrun], &'d Finding);

/// What all missing pods ask for, and the largest once more, which a rollout needs.
fn total_demand(blocked: &[Blocked]) -> Demand {
    let mut sums = BTreeMap::<String, (f64, f64)>::new();
    for (denial, overruns, _) in blocked {
        // The message counts what admission adds to a pod, such as defaults and sidecars.
        let stated = overruns.iter().map(|it| (it.resource.clone(), it.asked));
        let each: BTreeMap<_, _> = pod_demand(&denial.workload.template().spec).into_iter().chain(stated).collect();
        for (resource, amount) in each {
            let (all, largest) = sums.entry(resource).or_default();
            *all += amount * f64::from(denial.wanted.saturating_sub(denial.present).max(1));
            *largest = largest.max(amount);
        }
    }
    sums.into_iter().map(|(resource, (all, largest))| (resource, all + largest)).collect()
}

fn explain(limits: &NamespaceLimits, namespace: &str, name: &str, blocked: &[Blocked]) -> Finding {
    let subject = Subject::new("ResourceQuota", namespace, name);
    let quota = limits.quotas(namespace).find(|quota| quota.object.name() == name);
    let ((first, stated, _), demand) = (blocked[0], total_demand(blocked));
    let in_all = |it: &Overrun| {
        demand.iter().find(|(name, _)| *name == it.resource).map(|(_, asked)| Overrun { asked: *asked, ..it.clone() })
    };
    let needed = quota.map(|quota| quota.overruns(&demand)).filter(|needed| !needed.is_empty());
    let needed = needed.unwrap_or_else(|| stated.iter().filter_map(in_all).collect());
    let missing: u32 = blocked
        .iter()
        .map(|(denial, ..)| denial.wanted.saturating_sub(denial.present).max(1))
        .fold(0, u32::saturating_add);
    let pods = if missing == 1 { "missing pod".into() } else { count(missing as usize, "missing pod") };
    let fix =
        raise(&subject, format!("Raise it by the {pods} and one more for a rollout, or free some of it"), &needed);
    let next = limits
        .quotas(namespace)
        .find(|it| it.object.name() != name && !it.is_scoped() && !it.overruns(&demand).is_empty());
    let fix = match (quota, next) {
        (_, Some(next)) => fix.outcome(format!("{} is too small for them too", next.object.subject())),
        (Some(_), None) if !needed.is_empty() => fix.outcome(format!("room for the {pods}")),
        _ => fix,
    };
    let severity = blocked.iter().map(|(.., finding)| finding.severity).max().unwrap_or(Severity::Warning);
    let names = some(blocked.iter().map(|(.., finding)| &finding.subject));
    full(subject, quota, severity, format!("the pods of {names}"), stated)
        .confidence(blocked[0].2.confidence)
        .since(blocked.iter().filter_map(|(denial, ..)| denial.since).min())
        .related(blocked.iter().map(|(.., finding)| finding.subject.clone()))
        .cite_all(first.message.map(|_| first.evidence.clone()))
        .fix(fix)
        .fixes(blocked.iter().take(5).map(|(denial, ..)| retry(denial.workload)))
        .verify(blocked[0].2.verify[0].clone())
}
