//! A pool has upgrade settings that Terraform or GKE will not take.

use super::findings;
use crate::facts::gke::{RefusedCall, Upgrade, sources};
use crate::model::cloud::{NodePool, PlannedPool, Sourced};
use crate::model::{Cluster, Code, Effect, Evidence, Finding, Fix, Severity};

pub const CODE: Code = Code {
    id: "gke.invalid-upgrade-settings",
    effect: Effect::Upgrade,
    title: "A pool's upgrade settings are not valid",
    fires: "batch_percentage is above 1, or a plan changes the settings of a strategy that the pool does not use. It \
            reads Terraform's errors and plans, saved gcloud errors and the audit log.",
    quiet: "Surge settings that a blue/green pool merely still carries, or that a plan removes.",
    advice: "Write the percentage as a fraction: 0.5 for half. Keep only the settings of the pool's own strategy.",
};

#[derive(Clone, Copy)]
enum SettingsFlaw {
    Percentage,
    SurgeWithBlueGreen,
    BlueGreenWithSurge,
}

impl SettingsFlaw {
    /// What is wrong, the remedy, and the phrases by which errors show it.
    fn words(self) -> (&'static str, &'static str, &'static [&'static str]) {
        match self {
            Self::Percentage => (
                "has a batch percentage above 1: despite its name it is a fraction",
                "Divide batch_percentage by 100, as in 0.5 for half of the nodes",
                &["batch_percentage", "batchpercentage", "batch percentage", "batch-percent"],
            ),
            Self::SurgeWithBlueGreen => (
                "is given surge settings, which do not go with the strategy BLUE_GREEN",
                "Remove max_surge and max_unavailable, or set the strategy to SURGE",
                &["surge upgrade settings", "max_surge", "max_unavailable"],
            ),
            Self::BlueGreenWithSurge => (
                "is given blue/green settings, which do not go with the strategy SURGE",
                "Remove blue_green_settings, or set the strategy to BLUE_GREEN",
                &["blue-green upgrade settings", "blue_green_settings may"],
            ),
        }
    }
}

pub fn check(cluster: &Cluster, upgrades: &[Upgrade], refusals: &[RefusedCall]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for flaw in [SettingsFlaw::Percentage, SettingsFlaw::SurgeWithBlueGreen, SettingsFlaw::BlueGreenWithSurge] {
        let (wrong, remedy, phrases) = flaw.words();
        let refused = findings::refusals_saying(refusals, phrases).into_iter();
        findings
            .extend(refused.map(|refusal| findings::refused(refusal, upgrades, &CODE, wrong).fix(Fix::advice(remedy))));
    }
    let plans = sources::plans(cluster).iter().flat_map(|plan| &plan.pools);
    let planned = plans.filter_map(|pool| Some((&pool.place, in_plan(pool, sources::pool(cluster, &pool.place))?)));
    let live = sources::pools(cluster).iter().filter_map(|pool| Some((&pool.place, in_pool(pool)?)));
    for (place, (flaw, proof)) in planned.chain(live) {
        if !findings.iter().any(|known| {
            known.is_problem()
                && known.subject == place.subject()
                && known.values.get("cluster").is_none_or(|name| place.cluster.is_empty() || name == &place.cluster)
        }) {
            let (wrong, remedy, _) = flaw.words();
            let finding = findings::on_pool(place, &CODE, Severity::Warning, wrong).cite(proof);
            findings.push(finding.fix(Fix::advice(remedy)).verify("terraform plan".into()));
        }
    }
    findings
}

fn in_pool(pool: &Sourced<NodePool>) -> Option<(SettingsFlaw, Evidence)> {
    let share = pool.upgrade_settings.blue_green_settings.standard_rollout_policy.batch_percentage;
    (share > 1.0).then(|| {
        (SettingsFlaw::Percentage, pool.cite("upgradeSettings.blueGreenSettings.standardRolloutPolicy.batchPercentage"))
    })
}

fn in_plan(pool: &PlannedPool, live: Option<&Sourced<NodePool>>) -> Option<(SettingsFlaw, Evidence)> {
    // A text plan hides a strategy that does not change.
    let planned = pool.attributes.get("upgrade_settings[0].strategy").map(|strategy| strategy.after.as_str());
    let strategy = planned.or(live.map(|live| live.upgrade_settings.strategy.as_str()))?;
    let settings =
        pool.attributes.iter().filter_map(|(path, set)| Some((path.strip_prefix("upgrade_settings[0].")?, set)));
    let mut newly_set = settings.filter(|(_, set)| set.after != set.before && !matches!(set.after.as_str(), "" | "0"));
    newly_set.find_map(|(path, set)| {
        let flaw = match (strategy, path) {
            _ if path.ends_with("batch_percentage") && set.after.parse().is_ok_and(|share: f64| share > 1.0) => {
                SettingsFlaw::Percentage
            }
            ("BLUE_GREEN", "max_surge" | "max_unavailable") => SettingsFlaw::SurgeWithBlueGreen,
            ("SURGE", _) if path.starts_with("blue_green_settings") => SettingsFlaw::BlueGreenWithSurge,
            _ => return None,
        };
        Some((flaw, set.evidence.clone()))
    })
}

#[cfg(test)]
mod tests {
    use crate::rules::gke::fixtures::*;

    #[test]
    fn terraforms_range_error_names_the_pool_by_its_label() {
        let error = "╷\n│ Error: expected upgrade_settings.0.blue_green_settings.0.standard_rollout_policy.0.batch_percentage \
                     to be in the range (0.000000 - 1.000000), got 50.000000\n│ \n│   with google_container_node_pool.web,\n╵\n";
        let finding = Dump::new().file("terraform/plan.txt", error).finding("gke.invalid-upgrade-settings");
        assert_says(&finding, "NodePool web has a batch percentage above 1");
    }

    #[test]
    fn surge_settings_count_only_when_a_plan_sets_them_on_a_blue_green_pool() {
        let planned = |gke: Gke, change: &str| {
            let block = format!("      ~ upgrade_settings {{\n          ~ max_surge = {change}\n        }}");
            gke.dump().file("terraform/plan.txt", &plan(&block)).codes("gke.")
        };
        assert_eq!(planned(Gke::blue_green(), "0 -> 2"), ["gke.invalid-upgrade-settings"]);
        assert_eq!(planned(Gke::blue_green(), "1 -> 0"), [""; 0]);
        assert_eq!(planned(Gke::surge(), "1 -> 2"), [""; 0]);
    }
}
