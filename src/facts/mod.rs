//! Works out what is true of a snapshot. Rules, replay and views share these facts, so each is computed once and they
//! cannot disagree. A fact has no wording and no severity: those are a rule's job.

pub mod admission;
pub mod backends;
pub mod binding;
pub mod chain;
pub mod container;
pub mod control_plane;
pub mod dependencies;
pub mod gke;
pub mod ingress;
pub mod lb;
pub mod logs;
pub mod managed;
pub mod manager;
pub mod metrics;
pub mod names;
pub mod node_health;
pub mod placement;
pub mod policy;
pub mod ports;
pub mod probes;
pub mod pulls;
pub mod quota;
pub mod resources;
pub mod routes;
pub mod scaling;
pub mod startup;
pub mod volumes;

use std::ops::Deref;
use std::sync::OnceLock;

use self::binding::Binding;
use self::control_plane::{Component, Stoppage};
use self::placement::Placements;
use self::volumes::Storage;
use crate::model::json::items;
use crate::model::{Claim, Cluster, Found, Other, Pod, Snapshot, in_namespace};

/// A cluster and its facts. Each is worked out on first use.
pub struct Facts<'a> {
    pub cluster: Cluster<'a>,
    /// One for each of the snapshot's logs.
    readings: OnceLock<Vec<OnceLock<logs::LogComplaints>>>,
    policies: OnceLock<policy::PolicyIndex<'a>>,
    dependencies: OnceLock<dependencies::Dependencies<'a>>,
    placements: OnceLock<Placements<'a>>,
    storage: OnceLock<Storage<'a>>,
    stoppages: [OnceLock<Option<Stoppage<'a>>>; 2],
    webhooks: OnceLock<Vec<&'a Found<Other>>>,
}

impl<'a> Facts<'a> {
    pub fn new(snapshot: &'a Snapshot, earlier: &'a [Snapshot]) -> Self {
        Self {
            cluster: Cluster::new(snapshot, earlier),
            readings: OnceLock::new(),
            policies: OnceLock::new(),
            dependencies: OnceLock::new(),
            placements: OnceLock::new(),
            storage: OnceLock::new(),
            stoppages: Default::default(),
            webhooks: OnceLock::new(),
        }
    }

    pub fn placements(&self) -> &Placements<'a> {
        self.placements.get_or_init(|| Placements::new(self, self.storage()))
    }

    pub fn storage(&self) -> &Storage<'a> {
        self.storage.get_or_init(|| Storage::new(self))
    }

    /// Why a claim is not bound.
    pub fn binding(&self, claim: &Found<Claim>) -> Binding<'_, 'a> {
        binding::binding(self, self.storage(), claim)
    }

    pub fn waits_for_pod(&self, claim: &Found<Claim>) -> bool {
        binding::waits_for_pod(self, self.storage(), claim)
    }

    pub fn lacks_verdict(&self, pod: &'a Found<Pod>) -> bool {
        control_plane::lacks_verdict(self, self.storage(), pod)
    }

    pub fn stoppage(&self, component: Component) -> Option<&Stoppage<'a>> {
        self.stoppages[component as usize]
            .get_or_init(|| control_plane::stoppage(self, self.storage(), component))
            .as_ref()
    }

    /// The configuration that declares a webhook, and the webhook's index in it.
    pub fn webhook(&self, name: &str) -> Option<(&'a Found<Other>, usize)> {
        let global = in_namespace(&self.snapshot.others, "").iter();
        let all =
            self.webhooks.get_or_init(|| global.filter(|other| other.kind.ends_with("WebhookConfiguration")).collect());
        all.iter().find_map(|&it| Some((it, items(&it.body["webhooks"]).iter().position(|hook| hook["name"] == name)?)))
    }
}

impl<'a> Deref for Facts<'a> {
    type Target = Cluster<'a>;

    fn deref(&self) -> &Cluster<'a> {
        &self.cluster
    }
}
