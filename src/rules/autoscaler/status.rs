//! Reads what a HorizontalPodAutoscaler reports, in its conditions or else in its events.

use jiff::Timestamp;

use crate::model::*;
use crate::rules::checks;
use crate::wording::words::brief;

/// Where autoscaling/v1 keeps the conditions.
const V1_CONDITIONS: &str = "autoscaling.alpha.kubernetes.io/conditions";

pub struct Autoscaler<'c, 'a> {
    pub cluster: &'c Cluster<'a>,
    pub object: &'a Found<Other>,
    pub target: Subject,
}

/// A condition, or the event that stands for it.
pub struct Problem {
    pub reason: Str,
    pub message: Str,
    since: Option<Timestamp>,
    evidence: Evidence,
}

impl<'c, 'a> Autoscaler<'c, 'a> {
    pub fn new(cluster: &'c Cluster<'a>, object: &'a Found<Other>) -> Self {
        // A part of a description may not show the target.
        let part = |key: &str, unseen| object.body["spec"]["scaleTargetRef"][key].as_str().unwrap_or(unseen);
        let target = Subject::new(part("kind", "Deployment"), object.namespace(), part("name", "DEPLOYMENT-NAME"));
        Self { cluster, object, target }
    }

    /// A condition with this status and a wanted reason, if it has outlasted a pod's start.
    pub fn problem(&self, kind: &str, status: &str, is_wanted: fn(&str) -> bool) -> Option<Problem> {
        let object = self.object;
        let annotated: Option<Vec<Condition>> = object
            .metadata
            .annotations
            .get(V1_CONDITIONS)
            .and_then(|text| lenient::from_value(&serde_json::from_str(text).ok()?).ok());
        let conditions = annotated.as_deref().unwrap_or(object.conditions());
        let problem = if conditions.is_empty() {
            let event =
                self.cluster.events_of(object).into_iter().rfind(|it| it.is_warning() && is_wanted(&it.reason))?;
            let is_recent = self.cluster.age(event.last_seen()).is_none_or(|age| age < PATIENCE);
            let (reason, message) = (event.reason.into(), event.text().into());
            is_recent.then(|| Problem { reason, message, since: event.first_seen(), evidence: event.cite_text() })?
        } else {
            let (index, told) =
                condition(conditions, kind).filter(|(_, it)| it.status == status && is_wanted(&it.reason))?;
            let evidence = object.cite(match annotated {
                Some(_) => format!("metadata.annotations.{V1_CONDITIONS}"),
                None => format!("status.conditions[{index}].reason"),
            });
            Problem {
                reason: told.reason.into(),
                message: told.message.clone(),
                since: told.last_transition_time,
                evidence,
            }
        };
        self.cluster.age(problem.since).is_none_or(|age| age >= PATIENCE).then_some(problem)
    }

    pub fn finding(&self, code: &'static Code, problem: &Problem, predicate: &str) -> Finding {
        let subject = self.object.subject();
        let conditions = r#"{range .status.conditions[*]}{.type}={.status} {.reason}{"\n"}{end}"#;
        let unwell = "(AbleToScale|ScalingActive)=False|ScalingLimited=True TooManyReplicas";
        Finding::new(code, Severity::Warning, subject.clone(), format!("{subject} {predicate}"))
            .since(problem.since)
            .related([self.target.clone()])
            .detail("message", brief(&problem.message))
            .cite(problem.evidence.clone())
            .verify(checks::lacks(&checks::fields(&subject, conditions), &format!("-E '{unwell}'")))
    }
}
