//! Defines one upgrade of a node pool, with its operations and stages. These types are part of the JSON output.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::Evidence;
use crate::model::clock::{self, whole_seconds};
pub use crate::model::cloud::Status;
use crate::model::cloud::{CloudPath, NodePool};

/// An upgrade of one pool, with any cancel, rollback or resume that followed it.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Upgrade {
    pub place: CloudPath,
    /// Null when neither the pool's settings nor a stage tell.
    pub strategy: Option<Strategy>,
    pub from_version: Option<String>,
    pub to_version: Option<String>,
    pub outcome: Outcome,
    /// No later upgrade or deletion of the pool is known, so the outcome is the pool's present state.
    pub is_latest: bool,
    /// Its operations, oldest first. Empty when only the pool's own state shows the upgrade.
    pub steps: Vec<Step>,
    /// The stages that snapshots caught, in order. Short ones can fall between two snapshots.
    pub stages: Vec<Stage>,
    /// Calls that GKE refused meanwhile.
    pub refusals: Vec<RefusedCall>,
    /// The names of the old nodes, including those that only an earlier snapshot holds.
    pub blue: Vec<String>,
    /// The names of the new nodes, likewise.
    pub green: Vec<String>,
    /// When GKE starts, or would have started, to delete the blue nodes.
    #[schemars(with = "Option<String>")]
    pub deadline: Option<Timestamp>,
    /// What shows the versions and the deadline.
    pub evidence: Vec<Evidence>,
    /// What the evidence cannot tell, as sentences.
    pub unknown: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Strategy {
    Surge,
    BlueGreen,
    AutoscaledBlueGreen,
    /// Short-lived or queued provisioning, or one that is newer than this program.
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Running,
    RollingBack,
    Completed,
    /// Cancelled or paused, and left half done.
    Cancelled,
    Failed,
    RolledBack,
    /// It is over, and the evidence does not show how it ended.
    Unknown,
}

/// One operation.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Step {
    pub operation: String,
    pub role: Role,
    /// The role was worked out from nodes or stages; no audit entry states it.
    pub is_inferred: bool,
    #[schemars(with = "Option<String>")]
    pub start: Option<Timestamp>,
    #[schemars(with = "Option<String>")]
    pub end: Option<Timestamp>,
    pub status: Status,
    /// GKE's words for a failure or an abort.
    pub message: String,
    /// Who started it; null without its audit entry.
    pub by: Option<String>,
    /// GKE started it by itself.
    pub is_automatic: bool,
    /// The node version that the call asked for.
    pub version: Option<String>,
    /// For a rollback whose request is known: whether it honoured disruption budgets.
    pub respect_pdb: Option<bool>,
    /// The accepted `operations cancel`.
    pub cancel: Option<AcceptedCall>,
    /// The accepted `complete-upgrade`, which ends the soak early.
    pub completion: Option<AcceptedCall>,
    /// Nodes done and nodes in all, from the operation's metrics.
    pub progress: Option<(u64, u64)>,
    /// How long disruption budgets have delayed it, in seconds.
    pub budget_delay: Option<i64>,
    /// Shows the start; the audit entry follows, where there is one.
    pub start_evidence: Vec<Evidence>,
    /// Shows the end, or the present status.
    pub end_evidence: Vec<Evidence>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Upgrade,
    /// A change of settings that asked for no version. GKE files these under UPGRADE_NODES too.
    Update,
    Resume,
    Rollback,
    /// An operation has no type for a rollback, so without more evidence the two look alike.
    ResumeOrRollback,
}

/// An accepted call that starts no operation.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct AcceptedCall {
    #[schemars(with = "String")]
    pub time: Timestamp,
    pub by: Option<String>,
    pub evidence: Evidence,
}

/// A stage began after `after` and no later than `first_seen`. GKE keeps no history of stages.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Stage {
    /// GKE's name, such as `NODE_POOL_SOAKING`; or `ABORTING`.
    pub name: String,
    pub operation: String,
    /// The last snapshot in another stage, else the operation's start. Null when neither is known.
    #[schemars(with = "Option<String>")]
    pub after: Option<Timestamp>,
    /// The first snapshot in this stage, or the operation's end if that came first.
    #[schemars(with = "String")]
    pub first_seen: Timestamp,
    #[schemars(with = "String")]
    pub last_seen: Timestamp,
    pub evidence: Evidence,
}

/// A call that GKE refused, from the audit log or from saved gcloud or Terraform output.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct RefusedCall {
    pub place: CloudPath,
    pub is_rollback: bool,
    /// The API method, the gcloud command, or `terraform`.
    pub call: String,
    /// Null for saved output.
    #[schemars(with = "Option<String>")]
    pub time: Option<Timestamp>,
    pub by: Option<String>,
    pub message: String,
    /// GKE accepted the call, and its operation failed. Only saved output tells of that operation.
    pub has_run: bool,
    /// The operation that was in the way.
    pub blocked_by: Option<String>,
    pub evidence: Evidence,
}

impl Strategy {
    pub fn of(pool: &NodePool) -> Self {
        let settings = &pool.upgrade_settings;
        match settings.strategy.as_str() {
            "BLUE_GREEN" if settings.blue_green_settings.autoscaled_rollout_policy.is_some() => {
                Self::AutoscaledBlueGreen
            }
            "BLUE_GREEN" => Self::BlueGreen,
            "" | "SURGE" | "ROLLING" | "NODE_POOL_UPDATE_STRATEGY_UNSPECIFIED" => Self::Surge,
            _ => Self::Other,
        }
    }
}

impl Outcome {
    pub fn as_str(self) -> &'static str {
        ["running", "being rolled back", "completed", "stopped half done", "failed", "rolled back", "outcome unknown"]
            [self as usize]
    }
}

impl Role {
    pub fn as_str(self) -> &'static str {
        ["upgrade", "update", "resume", "rollback", "resume or rollback"][self as usize]
    }
}

impl Step {
    /// Who started it, where that is known.
    pub fn starter(&self) -> Option<&str> {
        self.by.as_deref().or(self.is_automatic.then_some("GKE itself"))
    }

    pub fn seconds(&self) -> Option<i64> {
        Some(whole_seconds(self.start?, self.end?))
    }

    pub fn is_running(&self) -> bool {
        matches!(self.status, Status::Running | Status::Aborting)
    }
}

impl Upgrade {
    /// The first operation's name, which stays the same from snapshot to snapshot.
    pub fn key(&self) -> &str {
        self.steps.first().map_or(&self.place.cluster, |step| &step.operation)
    }

    pub fn start(&self) -> Option<Timestamp> {
        self.steps.first()?.start
    }

    /// When its last operation ended.
    pub fn end(&self) -> Option<Timestamp> {
        self.steps.last()?.end
    }

    pub fn is_running(&self) -> bool {
        matches!(self.outcome, Outcome::Running | Outcome::RollingBack)
    }

    /// Cancelled or failed, and so left half done.
    pub fn is_stopped(&self) -> bool {
        matches!(self.outcome, Outcome::Cancelled | Outcome::Failed)
    }

    pub fn is_running_on(&self, pool: &CloudPath) -> bool {
        self.is_running() && self.place.same_pool(pool)
    }

    pub fn is_blue_green(&self) -> bool {
        matches!(self.strategy, Some(Strategy::BlueGreen | Strategy::AutoscaledBlueGreen))
    }

    /// The last stage that its last operation was seen in.
    pub fn stage(&self) -> Option<&Stage> {
        let operation = self.steps.last().map_or("", |step| &step.operation);
        self.stages.iter().rfind(|stage| stage.operation == operation && stage.name != "ABORTING")
    }

    /// `blue/green upgrade`, `surge upgrade`, `update`
    pub fn noun(&self) -> String {
        let strategy =
            self.strategy.map_or("", |known| ["surge ", "blue/green ", "autoscaled blue/green ", ""][known as usize]);
        format!("{strategy}{}", if self.is_update() { "update" } else { "upgrade" })
    }

    pub fn is_update(&self) -> bool {
        self.steps.first().is_some_and(|step| step.role == Role::Update)
    }

    /// ` from A to B`, as far as they are known.
    pub fn versions(&self) -> String {
        let sides = [("from", &self.from_version), ("to", &self.to_version)];
        sides.iter().filter_map(|(word, version)| Some(format!(" {word} {}", version.as_ref()?))).collect()
    }

    /// Where the upgrade stood at a time, as the end of a sentence; `None` outside its operations.
    pub fn stage_at(&self, time: Timestamp) -> Option<String> {
        let is_during = |step: &&Step| {
            step.start.is_some_and(|start| start <= time) && step.end.map_or(step.is_running(), |end| time <= end)
        };
        let step = self.steps.iter().rfind(is_during)?;
        let stages = || self.stages.iter().filter(|stage| stage.operation == step.operation);
        let (before, after) =
            (stages().rfind(|stage| stage.first_seen <= time), stages().find(|stage| time <= stage.last_seen));
        let stage = match (before, after) {
            (Some(before), Some(after)) if before.name == after.name => format!(", in {}", before.name),
            (Some(before), Some(after)) => format!(", between snapshots in {} and {}", before.name, after.name),
            _ => String::new(),
        };
        Some(format!("{} into the {}{stage}", clock::duration(whole_seconds(step.start?, time)), step.role.as_str()))
    }

    pub fn evidence_mut(&mut self) -> impl Iterator<Item = &mut Evidence> {
        let steps = self.steps.iter_mut().flat_map(|step| {
            let calls = step.cancel.iter_mut().chain(&mut step.completion).map(|call| &mut call.evidence);
            step.start_evidence.iter_mut().chain(&mut step.end_evidence).chain(calls)
        });
        (steps.chain(&mut self.evidence))
            .chain(self.stages.iter_mut().map(|stage| &mut stage.evidence))
            .chain(self.refusals.iter_mut().map(|refusal| &mut refusal.evidence))
    }
}
