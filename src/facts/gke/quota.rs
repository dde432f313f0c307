//! Looks up Compute Engine's quotas, and what a pool's nodes take of them.

use super::sources;
use crate::model::cloud::{CloudPath, Quota};
use crate::model::{Cluster, Evidence, quantity};

pub fn cores_per_node(cluster: &Cluster, place: &CloudPath) -> Option<f64> {
    let nodes = sources::nodes_of(cluster.snapshot, &place.pool);
    let reported = nodes.iter().find_map(|node| quantity::parse(node.status.capacity.get("cpu")?));
    reported.or_else(|| {
        sources::pool(cluster, place)?
            .config
            .machine_type
            .split('-')
            .find_map(|part| part.parse::<u16>().ok())
            .map(f64::from)
    })
}

pub fn regional_quota<'a>(cluster: &Cluster<'a>, place: &CloudPath, metric: &str) -> Option<(&'a Quota, Evidence)> {
    let regions = sources::latest(cluster, "gcloud/region", |cloud| &cloud.regions);
    let region = regions.iter().find(|region| region.name == place.region())?;
    let index = region.quotas.iter().position(|quota| quota.metric == metric)?;
    Some((&region.quotas[index], region.cite(&format!("quotas[{index}].usage"))))
}
