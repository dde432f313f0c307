//! Finds who made a change to a workload. Naming the wrong person does harm, so only the record of a write at that
//! very moment counts.

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use crate::model::{Call, Cluster, Evidence, Found, Str, Subresource, Workload, by_whom};

/// How long a controller may take to act on a write.
const ANSWERING: SignedDuration = SignedDuration::from_secs(5);
/// Objects date things to the second.
const ROUNDING: SignedDuration = SignedDuration::from_secs(1);

#[derive(Debug)]
pub struct Author {
    /// The user or service account, where an audit log tells.
    pub actor: Option<String>,
    pub impersonator: Option<String>,
    /// The field manager, such as `kubectl-set`.
    pub tool: Option<String>,
    pub evidence: Evidence,
}

impl Author {
    /// Whoever wrote `spec.<field>` just before its controller acted on it, if there is just one.
    pub fn of(cluster: &Cluster, workload: &Found<Workload>, field: &str, acted: Timestamp) -> Option<Self> {
        let is_then = |time: Timestamp| (-ROUNDING..=ANSWERING).contains(&acted.duration_since(time));
        let (subject, path) = (workload.subject(), format!("spec.{field}"));
        let snapshots = cluster.snapshots();
        let calls = snapshots.flat_map(|snapshot| {
            let calls = &snapshot.journal.calls;
            let start = calls.partition_point(|call| acted.duration_since(call.time) > ANSWERING);
            calls[start..].iter().take_while(|call| is_then(call.time))
        });
        let may_have_set_it = |call: &&Call| match (call.part, &call.detail) {
            _ if *call.subject != subject || call.is_refused || call.is_watched() || call.is_routine() => false,
            (Subresource::Scale, _) => field == "replicas",
            (_, Some(detail)) => detail.fields.iter().any(|set| set.starts_with(&path)),
            (_, None) => true,
        };
        if let Ok(call) = calls.filter(may_have_set_it).dedup_by(|a, b| a.caller == b.caller).exactly_one() {
            let stated = |text: &Str| (!text.is_empty()).then(|| text.to_string());
            let caller = &call.caller;
            let (actor, impersonator, tool) =
                (stated(&caller.actor), stated(&caller.impersonator), stated(&caller.tool));
            return Some(Self { actor, impersonator, tool, evidence: call.cite(Call::USER) });
        }
        let writes = workload.metadata.managed_fields.iter().enumerate();
        let writes = writes.filter(|(_, write)| write.fields.spec.contains(field) && write.time.is_some_and(is_then));
        let (index, write) = writes.exactly_one().ok()?;
        let evidence = workload.cite(format!("metadata.managedFields[{index}].manager"));
        Some(Self { actor: None, impersonator: None, tool: Some(write.manager.to_string()), evidence })
    }

    /// `by alice with kubectl-set`
    pub fn phrase(&self) -> Option<String> {
        by_whom(self.actor.as_deref(), self.impersonator.as_deref(), self.tool.as_deref())
    }
}
