//! Finds the node versions that GKE offers a cluster.

use std::cmp::Ordering;

use super::sources;
use crate::model::cloud::{CloudPath, compare_versions, minor_of};
use crate::model::{Cluster, Evidence};

pub struct Offer<'a> {
    /// Who offers them.
    pub by: String,
    pub versions: &'a [String],
    pub proof: Evidence,
}

impl<'a> Offer<'a> {
    pub fn of(cluster: &Cluster<'a>, place: &CloudPath) -> Option<Self> {
        let config = sources::latest(cluster, "gcloud/server-config", |cloud| &cloud.server_configs).first()?;
        let channel = sources::description(cluster, place).map_or("", |described| &described.release_channel.channel);
        let (by, versions, field) = match config.channels.iter().position(|listed| listed.channel == channel) {
            Some(index) => (
                format!("channel {channel}"),
                &config.channels[index].valid_versions,
                format!("channels[{index}].validVersions"),
            ),
            None => ("GKE".into(), &config.valid_node_versions, "validNodeVersions".into()),
        };
        (!versions.is_empty()).then(|| Self { by, versions, proof: config.cite(&format!("{field}[0]")) })
    }

    /// An alias such as `1.35` counts as offered if a listed version fits it.
    pub fn lacks(&self, version: &str) -> bool {
        minor_of(version).is_some()
            && !self.versions.iter().any(|listed| compare_versions(listed, version) == Some(Ordering::Equal))
    }
}
