//! Holds the `cloud.*` rules, for EKS and AKS.
//!
//! `facts::managed` says what is in trouble, and each trouble is a finding that tells what is seen. Its errors lead to
//! the root: a disruption budget of the cluster, or an entry of the catalogue.

mod budgets;
mod causes;
mod commands;
mod insights;
mod links;
mod scene;
#[cfg(test)]
mod tests;
mod troubles;

use itertools::Itertools;

use self::scene::CloudScene;
use super::Verdict;
use crate::facts::managed::Standing;
use crate::model::{Cluster, Code, Finding};

pub const CODES: &[&Code] = &[
    &troubles::FAILED,
    &troubles::UNHEALTHY,
    &troubles::LAUNCH_FAILING,
    &troubles::RUNNING,
    &budgets::CODE,
    &insights::CODE,
];

pub fn check(cluster: &Cluster, verdict: &mut Verdict) {
    let scene = CloudScene::new(cluster);
    let mut symptoms = scene.troubles.iter().map(|trouble| troubles::finding(&scene, trouble)).collect_vec();
    let insights = insights::check(&scene);
    let (mut roots, mut known) = (Vec::new(), Vec::new());
    for (index, trouble) in scene.troubles.iter().enumerate() {
        let failing = insights.iter().filter(|it| it.is_problem() && insights::are_blamed_by(trouble)).collect_vec();
        if !failing.is_empty() {
            failing.iter().for_each(|insight| troubles::put_under(&mut symptoms[index], trouble, &insight.id));
            continue;
        }
        let errors = causes::explain(&scene, trouble);
        let of_drains = errors.iter().filter(|it| it.is_of_drain()).map(|it| it.error).collect_vec();
        let budgets = match trouble.standing {
            Standing::Old | Standing::Cured => Vec::new(),
            _ => budgets::check(&scene, trouble, &of_drains, !errors.is_empty()),
        };
        let errors = errors.into_iter().filter(|it| budgets.is_empty() || !it.is_of_drain());
        known.extend(errors.map(|error| (index, error)));
        for budget in budgets {
            troubles::put_under(&mut symptoms[index], trouble, &budget.id);
            roots.push(Finding { severity: symptoms[index].severity, ..budget });
        }
    }
    roots.extend(causes::roots(&scene, &known, &mut symptoms));
    // Of two findings on one budget, the first is kept.
    roots.sort_by_key(|root| std::cmp::Reverse(root.severity));
    verdict.add(roots);
    verdict.add(symptoms);
    verdict.add(insights);
}
