//! `query` and `export` take the inputs of several clusters at once. This module loads them for both.

use std::path::PathBuf;

use anyhow::ensure;
use itertools::Itertools;

use super::input_args::{ChoiceArgs, LimitArgs};
use super::loaded::Loaded;
use super::output;
use crate::model::ClusterId;
use crate::rules::Registry;
use crate::rules::custom::Pack;
use crate::tables::History;

pub struct Fleet {
    pub loaded: Loaded,
    /// Each cluster's name and how many snapshots it has, in the order of the loaded snapshots.
    clusters: Vec<(String, usize)>,
}

impl Fleet {
    pub fn load(paths: &[PathBuf], choice: &ChoiceArgs, limits: &LimitArgs) -> anyhow::Result<Self> {
        let mut loaded = Loaded::read(paths, limits.options())?;
        if choice.cluster.is_some() {
            loaded = loaded.choose(choice)?;
        }
        loaded.require_evidence()?;
        loaded.dataset.snapshots.retain(|snapshot| choice.at.is_none_or(|at| snapshot.at <= Some(at)));
        ensure!(
            !loaded.snapshots().is_empty(),
            "nothing was known yet at that time; `inquest inspect` lists the snapshots"
        );
        output::note_damage(loaded.snapshots().iter().flat_map(|snapshot| &snapshot.gaps));
        let clusters = loaded.clusters();
        let mut unsorted = loaded.dataset.snapshots.drain(..).map(Some).collect_vec();
        let members = clusters.iter().flat_map(|(_, members)| members);
        loaded.dataset.snapshots = members.filter_map(|&index| unsorted[index].take()).collect();
        // Two clusters can have one context name, such as `default`.
        let name = |id: &ClusterId| match clusters.iter().filter(|(other, _)| other.label() == id.label()).count() {
            1 => id.label().into(),
            _ => [id.label()]
                .into_iter()
                .chain(id.marks.values().chain(&id.first_node).map(|mark| mark.as_str()))
                .join("-"),
        };
        Ok(Self { clusters: clusters.iter().map(|(id, members)| (name(id), members.len())).collect(), loaded })
    }

    pub fn histories(&self, own_rules: Pack) -> anyhow::Result<Vec<History<'_>>> {
        let mut rest = self.loaded.snapshots();
        let history = |(name, count): &(String, usize)| {
            let snapshots = rest.split_off(..*count).unwrap_or_default();
            let rules = Registry::with(own_rules.judge_with_specs(snapshots, self.loaded.sources())?);
            anyhow::Ok(History { name: name.clone(), snapshots, rules })
        };
        self.clusters.iter().map(history).collect()
    }
}
