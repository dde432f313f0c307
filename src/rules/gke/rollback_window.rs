//! Tells whether a blue/green upgrade can still be rolled back.

use super::{commands, findings};
use crate::facts::gke::{Outcome, Role, Status, Strategy, Upgrade};
use crate::model::{Cluster, Code, Confidence, Effect, Finding, Fix, Severity, clock};

pub const OPEN: Code = Code {
    id: "gke.rollback-window-open",
    effect: Effect::UpgradeStage,
    title: "A blue/green upgrade can still be rolled back",
    fires: "A standard blue/green upgrade runs, and has not begun to delete the blue nodes. During the soak it gives \
            the deadline.",
    quiet: "Surge and autoscaled blue/green upgrades, which have no such window.",
    advice: "Cancel the operation, wait until it is DONE, and roll back with --respect-pdb=true. Or end the soak early \
             with complete-upgrade.",
};

pub const CLOSED: Code = Code {
    id: "gke.rollback-window-closed",
    effect: Effect::UpgradeStage,
    title: "It is too late to roll back a blue/green upgrade",
    fires: "GKE is deleting the blue nodes, or the deadline has passed, or somebody asked for a rollback after the \
            upgrade had succeeded, which does nothing.",
    quiet: "A cancelled upgrade, whose blue nodes stay whatever the deadline says.",
    advice: "Let it finish, then upgrade the pool to the old version if GKE still offers that.",
};

pub fn check(cluster: &Cluster, upgrade: &Upgrade) -> Option<Finding> {
    let last = upgrade.steps.last();
    if let Some(late) = last.filter(|step| step.role == Role::Rollback && upgrade.outcome == Outcome::Completed) {
        let finding = closed(cluster, upgrade, "the upgrade had already succeeded, so the rollback did nothing");
        return Some(finding.cite_all(late.start_evidence.clone()));
    }
    if upgrade.strategy != Some(Strategy::BlueGreen) || upgrade.outcome != Outcome::Running {
        return None;
    }
    let stage = upgrade.stage();
    let proof = stage.map(|stage| &stage.evidence).into_iter().chain(upgrade.deadline.and(upgrade.evidence.first()));
    let proof = proof.chain(last.into_iter().flat_map(|step| &step.end_evidence)).cloned();
    let is_cancelled = last.is_some_and(|step| step.status == Status::Aborting || step.cancel.is_some());
    let left = upgrade.deadline.zip(cluster.at).map(|(deadline, at)| (deadline, clock::seconds_between(at, deadline)));
    let finding = match left {
        _ if stage.is_some_and(|stage| stage.name == "DELETING_BLUE_POOL") => {
            closed(cluster, upgrade, "GKE is deleting the blue nodes")
        }
        _ if is_cancelled => open(upgrade, true, "once the cancel is DONE".into()),
        _ if last.is_some_and(|step| step.completion.is_some()) => {
            closed(cluster, upgrade, "complete-upgrade has ended the soak").confidence(Confidence::Likely)
        }
        Some((deadline, ..=0)) => closed(cluster, upgrade, &format!("the soak ended at {}", clock::long(deadline)))
            .confidence(Confidence::Likely),
        Some((deadline, left)) => {
            let until = format!("until {}, {} after the capture", clock::long(deadline), clock::duration(left));
            open(upgrade, false, until)
        }
        None => open(upgrade, false, "until its soak ends; GKE has set no time for that yet".into())
            .confidence(if stage.is_some() { Confidence::Confirmed } else { Confidence::Likely }),
    };
    Some(finding.cite_all(proof))
}

fn open(upgrade: &Upgrade, is_cancelled: bool, until: String) -> Finding {
    let operation = upgrade.steps.last().map_or("", |step| &step.operation);
    let is_soaking = !is_cancelled && upgrade.stage().is_some_and(|stage| stage.name == "NODE_POOL_SOAKING");
    let complete = commands::on_pool("complete-upgrade", &upgrade.place);
    findings::about(upgrade, &OPEN, Severity::Info, format!("can be rolled back {until}"))
        .fixes(commands::cancel_then_roll_back(operation, is_cancelled, &upgrade.place))
        .fixes(
            is_soaking.then(|| Fix::run("Or, if the new nodes are well, end the soak; there is no way back", complete)),
        )
}

fn closed(cluster: &Cluster, upgrade: &Upgrade, why: &str) -> Finding {
    let text = "To go back, upgrade to the old version once this one is DONE. That replaces every node again";
    findings::about(upgrade, &CLOSED, Severity::Info, format!("can no longer be rolled back: {why}"))
        .fix(commands::to_offered(text, cluster, &upgrade.place, upgrade.from_version.as_deref()))
}

#[cfg(test)]
mod tests {
    use crate::rules::gke::fixtures::*;

    #[test]
    fn open_gives_the_deadline_and_the_commands_in_order() {
        let finding = soaking("12:37:25").dump().finding("gke.rollback-window-open");
        assert_says(&finding, "until 2026-09-04 12:37:25 UTC, 37m25s after the capture");
        let verbs: Vec<_> =
            finding.fix.iter().map(|fix| fix.command.as_ref().unwrap().split(' ').nth(3).unwrap()).collect();
        assert_eq!(verbs, ["cancel", "wait", "rollback", "complete-upgrade"]);
    }

    #[test]
    fn it_closes_when_blue_is_being_deleted_or_the_deadline_has_passed() {
        assert_eq!(soaking("11:59:00").dump().codes("gke.rollback"), ["gke.rollback-window-closed"]);
        let deleting = soaking("12:30:00").phase("DELETING_BLUE_POOL");
        assert_eq!(deleting.dump().codes("gke.rollback"), ["gke.rollback-window-closed"]);
    }

    #[test]
    fn the_way_back_names_no_version_that_the_channel_has_dropped() {
        let offering = |versions: &[&str]| {
            let config =
                json!({"validNodeVersions": [], "channels": [{"channel": "REGULAR", "validVersions": versions}]});
            let dump = soaking("11:59:00").dump().file("gcloud/server-config.json", &format!("{config:#}"));
            dump.finding("gke.rollback-window-closed").fix.remove(0).command
        };
        assert!(offering(&[NEW, OLD]).unwrap().contains(OLD));
        assert!(offering(&[NEW, "1.34.10-gke.5", "1.34.11-gke.5"]).unwrap().contains("=1.34.11-gke.5"));
        assert_eq!(offering(&[NEW]), None);
    }

    #[test]
    fn a_cancelled_or_surge_upgrade_has_no_window() {
        assert_eq!(soaking("11:59:00").operation(aborted()).dump().codes("gke.rollback"), [""; 0]);
        assert_eq!(Gke::surge().operation(running("op-1")).dump().codes("gke.rollback"), [""; 0]);
    }
}
