//! Something asks for a version that GKE no longer offers.

use super::{commands, findings};
use crate::facts::gke::{Offer, RefusedCall, Upgrade, sources};
use crate::model::cloud::CloudPath;
use crate::model::{Cluster, Code, Effect, Finding, Fix, Severity};
use crate::wording::words::some;

pub const CODE: Code = Code {
    id: "gke.version-unavailable",
    effect: Effect::Upgrade,
    title: "A version is no longer offered",
    fires: "A Terraform plan or a refused call asks for a node version that the cluster's release channel does not \
            list (a warning), or a pool runs one or stopped on its way to one (a note).",
    quiet: "An alias such as 1.35 that a listed version fits, and a pool that is being upgraded.",
    advice: "Choose a version that the channel lists.",
};

pub fn check(cluster: &Cluster, upgrades: &[Upgrade], refusals: &[RefusedCall]) -> Vec<Finding> {
    let phrases = ["\" is unsupported", "no valid versions", "channel supported versions"];
    let refused = findings::refusals_saying(refusals, &phrases).into_iter().map(|refusal| {
        let offered = Offer::of(cluster, &refusal.place).map(|offer| listed(&offer));
        findings::refused(refusal, upgrades, &CODE, "was refused a version that GKE does not offer")
            .details("offered", offered)
            .fix(Fix::run("Choose a version from this list", list(&refusal.place)))
    });
    let plans = sources::plans(cluster).iter().flat_map(|plan| &plan.pools);
    let planned = plans.filter_map(|pool| {
        let version = pool.version().filter(|version| version.after != version.before)?;
        let finding =
            unlisted(cluster, &pool.place, &version.after, Severity::Warning, "would be set by Terraform to")?;
        Some(finding.keyed("planned").cite(version.evidence.clone()))
    });
    let is_busy = |place: &CloudPath| upgrades.iter().any(|upgrade| upgrade.is_running_on(place));
    let running = sources::pools(cluster).iter().filter(|pool| !is_busy(&pool.place)).filter_map(|pool| {
        let finding = unlisted(cluster, &pool.place, &pool.version, Severity::Info, "runs")?;
        Some(
            finding
                .detail("so", "once it is upgraded, it cannot be upgraded back to this version")
                .cite(pool.cite("version")),
        )
    });
    let is_stopped = |own: &&Upgrade| own.is_latest && own.is_stopped();
    let targets = upgrades.iter().filter(is_stopped).filter_map(|upgrade| {
        let finding =
            unlisted(cluster, &upgrade.place, upgrade.to_version.as_ref()?, Severity::Info, "stopped on its way to")?;
        Some(finding.keyed("target").detail("so", "a resume has to name another version"))
    });
    refused.chain(planned).chain(targets).chain(running).collect()
}

fn listed(offer: &Offer) -> String {
    format!("{}, by {}", some(offer.versions), offer.by)
}

fn unlisted(cluster: &Cluster, place: &CloudPath, version: &str, severity: Severity, verb: &str) -> Option<Finding> {
    let place = sources::completed(cluster, place);
    let offer = Offer::of(cluster, &place).filter(|offer| offer.lacks(version))?;
    let finding =
        findings::on_pool(&place, &CODE, severity, format!("{verb} {version}, which {} does not offer", offer.by))
            .value("version", version)
            .detail("offered", listed(&offer))
            .cite(offer.proof)
            .fix(Fix::advice("Choose a listed version that is not newer than the control plane"));
    Some(finding.verify(list(&place)))
}

fn list(place: &CloudPath) -> String {
    format!("gcloud container get-server-config {}", commands::scope(place))
}

#[cfg(test)]
mod tests {
    use crate::rules::gke::fixtures::*;

    fn offering(regular: &str) -> Dump {
        let channels = json!([{"channel": "REGULAR", "validVersions": [regular]}]);
        let config = json!({"validNodeVersions": [OLD, NEW], "channels": channels});
        Gke::surge().dump().file("gcloud/server-config.json", &format!("{config:#}"))
    }

    #[test]
    fn the_clusters_channel_decides() {
        assert!(!offering(NEW).finding("gke.version-unavailable").is_problem());
        assert_eq!(offering(OLD).codes("gke."), [""; 0]);
    }

    #[test]
    fn a_plan_for_an_unlisted_version_is_a_warning_and_an_alias_is_not() {
        let planned = |version| {
            offering(OLD).file("terraform/plan.txt", &plan(&format!("~ version = \"1.34.1\" -> \"{version}\"")))
        };
        assert!(planned(NEW).finding("gke.version-unavailable").is_problem());
        assert_eq!(planned("1.34").codes("gke."), [""; 0]);
    }
}
