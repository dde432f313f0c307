//! A custom resource reports that it is not well.

use foldhash::HashMap;
use itertools::Itertools;

use crate::model::*;
use crate::observe::bad_conditions;
use crate::wording::shell::{self, sh};
use crate::wording::words::brief;

pub const CODE: Code = Code {
    id: "object.condition",
    effect: Effect::Unwell,
    title: "An object reports that it is not well",
    fires: "A custom resource has had a condition such as Ready, Available or Synced as False, or such as Degraded or \
            Failed as True, for two minutes. It is a symptom of any failing object that it owns.",
    quiet: "A condition of an older generation, an object that is being deleted, and one that is stopped on purpose or done.",
    advice: "Read the condition's message, then the log of the controller that wrote it.",
};

/// Of several bad conditions, the first of these tells most. One that is not synced is therefore not ready.
const TELLING: [&str; 4] = ["Synced", "Ready", "Available", "Degraded"];

pub fn check(cluster: &Cluster) -> Vec<Finding> {
    let custom = cluster.others.iter().filter(|it| !it.conditions().is_empty() && kinds::named(&it.kind).is_none());
    let unwell = custom.filter_map(|object| Some((object, bad_condition(cluster, object)?))).collect_vec();
    if unwell.is_empty() {
        return Vec::new();
    }
    let mut owned = HashMap::<&str, Vec<Subject>>::default();
    each_list!(cluster.snapshot => |list| for object in list {
        for owner in object.meta().owner_references.iter().filter(|owner| kinds::named(&owner.kind).is_none()) {
            owned.entry(&owner.uid).or_default().push(object.subject());
        }
    });
    let explain = |(object, (index, told)): (&Found<Other>, (usize, &Condition))| {
        let predicate = match told.r#type.as_str() {
            "Degraded" => "is degraded".into(),
            name if TELLING.contains(&name) => format!("is not {}", name.to_lowercase()),
            name => format!("reports {name}={}", told.status),
        };
        let (subject, words) = (object.subject(), brief(told.words()));
        let summary = format!("{subject} {predicate}{}{words}", if words.is_empty() { "" } else { ": " });
        let well = if told.is_true() { "False" } else { "True" };
        let parts = owned.get(object.metadata.uid.as_str()).into_iter().flatten().cloned();
        Finding::new(&CODE, Severity::Warning, subject, summary)
            .keyed(object.group())
            .reason(Reason::Condition)
            .confidence(Confidence::Likely)
            .since(told.last_transition_time)
            .value("condition", told.r#type)
            .value("condition_reason", told.reason)
            .cite(object.cite(format!("status.conditions[{index}].status")))
            .because_of(
                parts,
                &[Effect::PodsMissing, Effect::PodsFail, Effect::Blocks, Effect::NoAddress, Effect::Unwell],
            )
            .fix(Fix::run(
                "Read its status and events, then the log of its controller",
                shell::on_object("describe", object),
            ))
            .verify(
                shell::on_object("wait", object)
                    + &sh!(" {} --timeout=3m", format!("--for=condition={}={well}", told.r#type)),
            )
    };
    unwell.into_iter().map(explain).collect()
}

fn bad_condition<'a>(cluster: &Cluster, object: &'a Found<Other>) -> Option<(usize, &'a Condition)> {
    let (meta, observed) = (&object.metadata, object.status.observed_generation);
    if observed != 0 && observed < meta.generation {
        return None;
    }
    let age = |told: &Condition| cluster.age(told.last_transition_time.or(meta.creation_timestamp));
    let lasting = bad_conditions(object).filter(|(_, told)| age(told).is_none_or(|age| age >= PATIENCE));
    lasting.min_by_key(|(_, told)| TELLING.iter().position(|name| told.r#type == *name).unwrap_or(TELLING.len()))
}

#[cfg(test)]
mod tests {
    use crate::rules::pod::fixtures::*;
    use crate::testing::{Dump, assert_says};

    fn database(dump: Dump, fields: &str) -> Dump {
        let status = format!("{{conditions: [{{type: Ready, status: 'False', message: no primary, {fields}}}]}}");
        dump.with("Database", "shop/orders", &format!("{{metadata: {{generation: 3}}, status: {status}}}"))
    }

    #[test]
    fn it_quotes_the_condition_and_folds_under_a_failing_workload_that_it_owns() {
        assert_says(
            &database(Dump::new(), "").finding("object.condition"),
            "Database shop/orders is not ready: no primary",
        );
        let owner = "metadata: {ownerReferences: [{kind: Database, name: orders, uid: Database-shop-orders}]}";
        let dump = database(web(&crashing("Error", 1)).with("Deployment", "shop/web", owner), "");
        assert_eq!(dump.finding("object.condition").caused_by, ["pod.crash-loop:Deployment/shop/web"]);
    }

    #[test]
    fn an_old_generation_a_fresh_change_and_a_stop_on_purpose_stay_quiet() {
        for fields in ["observedGeneration: 2", "lastTransitionTime: '2026-09-04T11:59:30Z'", "reason: Suspended"] {
            assert_eq!(database(Dump::new(), fields).codes(""), [""; 0], "{fields}");
        }
    }
}
