//! This module tells clusters apart when their dumps lack the objects that name a cluster for life.
//!
//! Parts of the input that share an object or a node are of one cluster. Parts that each show nodes and workloads of
//! their own, and share none, are of two. Where the evidence says less, they are read as one, and a gap says so.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use crate::model::{ClusterId, File, Found, Gap, Meta, Resource, Snapshot, Str};

/// What some files, which are taken to belong together, show of their cluster.
#[derive(Default)]
struct ClusterPart {
    dumps: BTreeSet<usize>,
    inputs: BTreeSet<usize>,
    /// One of its files, for messages.
    file: usize,
    id: ClusterId,
    /// UIDs and names are only compared, so their hashes will do.
    uids: HashSet<u64>,
    /// Those that it lists, and those that its pods run on.
    nodes: BTreeSet<Str>,
    lists_nodes: bool,
    /// By kind, namespace and name: the objects that outlive every node.
    lasting: HashSet<u64>,
}

impl ClusterPart {
    fn add(&mut self, Member { kind, meta, node, .. }: Member) {
        self.uids.insert(hashed(&meta.uid));
        self.uids.extend(meta.owner().map(|owner| &owner.uid).filter(|uid| !uid.is_empty()).map(hashed));
        if !node.is_empty() && !self.nodes.contains(node) {
            self.nodes.insert(node.into());
        }
        match kind {
            "Pod" => {}
            "Node" => {
                self.lists_nodes = true;
                self.nodes.insert(meta.name.clone());
            }
            _ => drop(self.lasting.insert(hashed((kind, &meta.namespace, &meta.name)))),
        }
    }

    fn absorb(&mut self, other: Self) {
        self.dumps.extend(other.dumps);
        self.inputs.extend(other.inputs);
        self.id.absorb(&other.id);
        self.uids.extend(other.uids);
        self.nodes.extend(other.nodes);
        self.lists_nodes |= other.lists_nodes;
        self.lasting.extend(other.lasting);
    }

    /// Nodes alone would not do, since an upgrade replaces all of them.
    fn has_nodes_and_workloads(&self) -> bool {
        !self.nodes.is_empty() && !self.lasting.is_empty()
    }

    fn describe(&self, files: &[File]) -> String {
        format!("{} (input {})", files[self.file].path, files[self.file].input + 1)
    }
}

/// Keeps the dumps of different clusters from being joined, or else adds a gap that they may have been.
pub fn tell_apart(dumps: &mut [&mut Snapshot], files: &[File]) {
    if dumps.iter().all(|dump| dump.at.is_some() && dump.cluster.marks.contains_key("kube-system")) {
        return;
    }
    let parts = joined(parts(dumps, files));
    let Some(largest) = parts.iter().position_max_by_key(|part| part.uids.len()) else { return };
    let is_whole = |part: &ClusterPart| part.lists_nodes && part.has_nodes_and_workloads();
    let mut doubt = None;
    for (index, first) in parts.iter().enumerate().filter(|(index, part)| *index == largest || is_whole(part)) {
        let others =
            parts.iter().enumerate().filter(|(other, part)| *other != index && !part.id.conflicts_with(&first.id));
        for (_, second) in others {
            let are_two = is_whole(first) && second.has_nodes_and_workloads();
            if are_two && first.dumps.is_disjoint(&second.dumps) {
                [first, second].into_iter().for_each(|part| set_apart(part, dumps));
            } else if are_two || first.inputs.is_disjoint(&second.inputs) && may_be_two(first, second) {
                doubt.get_or_insert((first, second));
            }
        }
    }
    let Some((first, second)) = doubt else { return };
    let reason = format!(
        "{} and {} have no node and no object in common, so they may be of different clusters. They were read as one; \
         if they are two, analyse each alone",
        first.describe(files),
        second.describe(files)
    );
    for &dump in first.dumps.union(&second.dumps) {
        dumps[dump].gaps.push(Gap::new("which cluster each input is of", reason.clone()));
    }
}

/// Other nodes may only be other pods' nodes, and a namesake may be the same object made again.
fn may_be_two(first: &ClusterPart, second: &ClusterPart) -> bool {
    !first.nodes.is_empty() && !second.nodes.is_empty() || !first.lasting.is_disjoint(&second.lasting)
}

fn set_apart(part: &ClusterPart, dumps: &mut [&mut Snapshot]) {
    for &dump in &part.dumps {
        dumps[dump].cluster.first_node = part.nodes.first().cloned();
    }
}

/// An object that can tell which cluster it is of.
#[derive(Clone, Copy)]
struct Member<'a> {
    file: usize,
    kind: &'a str,
    meta: &'a Meta,
    /// The node that a pod runs on.
    node: &'a str,
}

impl<'a> Member<'a> {
    fn of<T: Resource>(object: &'a Found<T>) -> Self {
        Self { file: object.origin.file.0 as usize, kind: &object.kind, meta: object.meta(), node: "" }
    }

    fn all_in(snapshot: &'a Snapshot) -> impl Iterator<Item = Self> {
        (snapshot.pods.iter().map(|pod| Self { node: &pod.spec.node_name, ..Self::of(pod) }))
            .chain(snapshot.nodes.iter().map(Self::of))
            .chain(snapshot.services.iter().map(Self::of))
            .chain(snapshot.workloads.iter().map(Self::of))
            .chain(snapshot.others("Namespace").map(Self::of))
    }
}

fn hashed(key: impl Hash) -> u64 {
    FixedState::default().hash_one(key)
}

/// One part for each dated dump. An undated one may be a collection of saved files, so it gets one for each of its
/// inputs and their top-level entries. With a single part there is nothing to tell apart, and none is made.
fn parts(dumps: &[&mut Snapshot], files: &[File]) -> Vec<ClusterPart> {
    let members =
        || dumps.iter().enumerate().flat_map(|(dump, snapshot)| Member::all_in(snapshot).map(move |it| (dump, it)));
    let key = |(dump, file): (usize, usize)| {
        let File { input, path, .. } = &files[file];
        (dump, *input, if dumps[dump].at.is_some() { "" } else { path.split('/').next().unwrap_or_default() })
    };
    if members().map(|(dump, member)| (dump, member.file)).dedup().map(key).all_equal() {
        return Vec::new();
    }
    let mut parts = BTreeMap::new();
    for (dump, member) in members().filter(|(_, member)| !member.meta.uid.is_empty()) {
        let new = || {
            let (id, file) = (dumps[dump].cluster.clone(), member.file);
            ClusterPart { dumps: [dump].into(), inputs: [files[file].input].into(), file, id, ..ClusterPart::default() }
        };
        parts.entry(key((dump, member.file))).or_insert_with(new).add(member);
    }
    parts.into_values().collect()
}

/// Joins the parts that share an object or a node, also by way of a third.
fn joined(parts: Vec<ClusterPart>) -> Vec<ClusterPart> {
    let mut leaders = (0..parts.len()).collect_vec();
    let mut first_with: HashMap<u64, usize> = HashMap::default();
    for (index, part) in parts.iter().enumerate() {
        // A dump's marks say nothing of which of its own parts they came from.
        let is_whole_dump = [index.wrapping_sub(1), index + 1]
            .iter()
            .all(|&near| parts.get(near).is_none_or(|near| near.dumps != part.dumps));
        let marks = part.id.marks.values().filter(|_| is_whole_dump);
        for key in part.uids.iter().copied().chain(part.nodes.iter().chain(marks).map(hashed)) {
            let other = *first_with.entry(key).or_insert(index);
            let (ours, theirs) = (leader(&mut leaders, index), leader(&mut leaders, other));
            leaders[ours.max(theirs)] = ours.min(theirs);
        }
    }
    let mut groups: BTreeMap<usize, ClusterPart> = BTreeMap::new();
    for (index, part) in parts.into_iter().enumerate() {
        let leader = leader(&mut leaders, index);
        match groups.get_mut(&leader) {
            Some(group) => group.absorb(part),
            None => drop(groups.insert(leader, part)),
        }
    }
    groups.into_values().collect()
}

fn leader(leaders: &mut [usize], mut index: usize) -> usize {
    while leaders[index] != index {
        leaders[index] = leaders[leaders[index]];
        index = leaders[index];
    }
    index
}
