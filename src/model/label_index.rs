//! This index finds objects by each of their labels, so that no selector is matched against every object.

use std::sync::OnceLock;

use foldhash::HashMap;
use itertools::Itertools;

use super::{Found, Labels, Resource, Selector, in_namespace, similar};

type Label<'a> = (&'a str, &'a str);
type Namespace<'a, T> = (&'a [Found<T>], OnceLock<Postings<'a, T>>);

/// How many values on each side of a word count as its neighbours.
const NEIGHBOURS: usize = 24;

pub struct LabelIndex<'a, T> {
    list: &'a [Found<T>],
    labels: fn(&T) -> &Labels,
    /// By namespace. Each is built on first use, while its objects are in the cache of the thread that needs it.
    local: HashMap<&'a str, Namespace<'a, T>>,
    global: OnceLock<Postings<'a, T>>,
}

struct Postings<'a, T> {
    by_label: HashMap<Label<'a>, Vec<&'a Found<T>>>,
    /// The labels sorted by their folded values, read forwards and read backwards.
    by_spelling: OnceLock<[Vec<(String, Label<'a>)>; 2]>,
}

impl<'a, T: Resource + Send + Sync> LabelIndex<'a, T> {
    pub(super) fn new(list: &'a [Found<T>], labels: fn(&T) -> &Labels) -> Self {
        let (mut local, mut rest) = (HashMap::default(), list);
        while let Some(first) = rest.first() {
            let objects = in_namespace(rest, first.namespace());
            local.insert(first.namespace(), (objects, OnceLock::new()));
            rest = &rest[objects.len()..];
        }
        Self { list, labels, local, global: OnceLock::new() }
    }

    fn postings(&self, namespace: Option<&str>) -> Option<&Postings<'a, T>> {
        let (objects, postings) = match namespace {
            Some(namespace) => self.local.get(namespace).map(|(objects, postings)| (*objects, postings))?,
            None => (self.list, &self.global),
        };
        Some(postings.get_or_init(|| {
            let mut by_label: HashMap<_, Vec<_>> = HashMap::with_capacity_and_hasher(objects.len(), Default::default());
            // A workload's pods are neighbours, and have the same labels.
            for alike in objects.chunk_by(|a, b| (self.labels)(a) == (self.labels)(b)) {
                (self.labels)(&alike[0]).iter().for_each(|label| by_label.entry(label).or_default().extend(alike));
            }
            Postings { by_label, by_spelling: OnceLock::new() }
        }))
    }

    /// The objects that carry one label, in one namespace or (with `None`) in any.
    pub fn carrying<'s>(
        &'s self,
        namespace: Option<&str>,
        key: &'s str,
        value: &'s str,
    ) -> impl ExactSizeIterator<Item = &'a Found<T>> + use<'a, 's, T> {
        let by_label: Option<&'s HashMap<Label<'s>, Vec<&'a Found<T>>>> =
            self.postings(namespace).map(|postings| &postings.by_label);
        by_label.and_then(|by_label| by_label.get(&(key, value))).map_or(&[][..], Vec::as_slice).iter().copied()
    }

    /// The objects that carry every label of `selector`. An empty selector selects none, as a Service's does.
    pub fn selected_by(&self, namespace: Option<&str>, selector: &Labels) -> Vec<&'a Found<T>> {
        let rarest =
            selector.iter().map(|(key, value)| self.carrying(namespace, key, value)).min_by_key(ExactSizeIterator::len);
        rarest.into_iter().flatten().filter(|object| selector.within((self.labels)(object))).collect()
    }

    /// The objects of a namespace that match a `LabelSelector`. An empty one matches all.
    pub fn matching(&self, namespace: &str, selector: &Selector) -> Vec<&'a Found<T>> {
        let mut matched = match selector.match_labels.is_empty() {
            true => in_namespace(self.list, namespace).iter().collect(),
            false => self.selected_by(Some(namespace), &selector.match_labels),
        };
        matched.retain(|object| selector.matches((self.labels)(object)));
        matched
    }

    /// The labels of a namespace whose value is `word` or a near miss of it. A slip leaves the start or the end
    /// of a word as it was, so only the neighbours in those two orders are compared.
    pub fn spelled_like(&self, namespace: &str, word: &str) -> Vec<Label<'a>> {
        let Some(postings) = self.postings(Some(namespace)) else { return Vec::new() };
        let spellings = |value: &str| [similar::folded(value), similar::folded(value).chars().rev().collect()];
        let orders = postings.by_spelling.get_or_init(|| {
            [0, 1].map(|way| {
                postings
                    .by_label
                    .keys()
                    .map(|&label| (std::mem::take(&mut spellings(label.1)[way]), label))
                    .sorted()
                    .collect()
            })
        });
        let neighbours = orders.iter().zip(spellings(word)).flat_map(|(order, spelling)| {
            let at = order.partition_point(|(other, _)| *other < spelling);
            &order[at.saturating_sub(NEIGHBOURS)..order.len().min(at + NEIGHBOURS)]
        });
        neighbours
            .map(|(_, label)| *label)
            .filter(|(_, value)| *value == word || similar::is_near_miss(value, word))
            .unique()
            .collect()
    }
}
