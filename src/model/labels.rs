//! This module has label sets and the selectors that match them. Equal sets are kept once.

use std::fmt;

use itertools::Itertools;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::pool::has_pool;
use super::{List, Pooled, Str, Word, shared};

/// A string map sorted by key: labels, annotations, a Service's selector or a resource list.
#[derive(Debug, Default, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Labels(Pooled<(Word, Str)>);
has_pool!((Word, Str));

impl Labels {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether every pair is also in `labels`, which is how a Service selects.
    pub fn within(&self, labels: &Labels) -> bool {
        self.iter().all(|(key, value)| labels.get(key) == Some(value))
    }

    fn sorted(mut pairs: Vec<(Word, Str)>) -> Self {
        if !pairs.is_sorted_by(|a, b| a.0 < b.0) {
            // The last of two equal keys wins, as it does for kubectl.
            pairs.reverse();
            pairs.sort_by_key(|a| a.0);
            pairs.dedup_by(|a, b| a.0 == b.0);
        }
        Self(pairs.into())
    }
}

impl<K: AsRef<str>, V: Into<Str>> FromIterator<(K, V)> for Labels {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self::sorted(pairs.into_iter().map(|(key, value)| (key.as_ref().into(), value.into())).collect())
    }
}

impl fmt::Display for Labels {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.iter().format_with(",", |(key, value), f| f(&format_args!("{key}={value}"))))
    }
}

impl Serialize for Labels {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Labels {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        shared::part_from(deserializer, |Pairs(pairs)| Self::sorted(pairs))
    }
}

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

struct Pairs(Vec<(Word, Str)>);

impl<'de> Deserialize<'de> for Pairs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::with_capacity(8)))
    }
}

impl<'de> Visitor<'de> for Pairs {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a map of strings")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry::<Word, Str>()? {
            // This one repeats the whole object, and rules read only a Service's.
            let is_unread = key == LAST_APPLIED && !value.contains("\"Service\"");
            self.0.push((key, if is_unread { Str::default() } else { value }));
        }
        Ok(self)
    }
}

/// One clause of a selector or a node affinity term.
#[derive(Debug, Default, Clone, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Requirement {
    pub key: Str,
    pub operator: Str,
    pub values: List<Str>,
}

impl Requirement {
    pub fn new(key: &str, operator: &str, values: impl IntoIterator<Item = impl Into<Str>>) -> Self {
        Self { key: key.into(), operator: operator.into(), values: values.into_iter().map(Into::into).collect() }
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        self.admits(labels.get(&self.key))
    }

    /// Whether the key's value, or its absence, satisfies the clause.
    pub fn admits(&self, value: Option<&str>) -> bool {
        let listed = value.is_some_and(|value| self.values.iter().any(|wanted| wanted == value));
        let order = || Some(value?.parse::<i64>().ok()?.cmp(&self.values.first()?.parse().ok()?));
        match self.operator.as_str() {
            "In" => listed,
            "NotIn" => !listed,
            "Exists" => value.is_some(),
            "DoesNotExist" => value.is_none(),
            "Gt" => order().is_some_and(|order| order.is_gt()),
            "Lt" => order().is_some_and(|order| order.is_lt()),
            _ => false,
        }
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let key = &self.key;
        match (self.operator.as_str(), &*self.values) {
            ("In", [value]) => write!(f, "{key}={value}"),
            ("NotIn", [value]) => write!(f, "{key}!={value}"),
            ("Gt", [value]) => write!(f, "{key}>{value}"),
            ("Lt", [value]) => write!(f, "{key}<{value}"),
            ("Exists", _) => write!(f, "{key}"),
            ("DoesNotExist", _) => write!(f, "!{key}"),
            (operator, values) => write!(f, "{key} {} ({})", operator.to_lowercase(), values.join(",")),
        }
    }
}

/// A `LabelSelector`. A flat map, as a ReplicationController has, reads as `matchLabels`.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Selector {
    pub match_labels: Labels,
    pub match_expressions: List<Requirement>,
}

impl Selector {
    /// An empty selector matches everything.
    pub fn matches(&self, labels: &Labels) -> bool {
        self.match_labels.within(labels) && self.match_expressions.iter().all(|clause| clause.matches(labels))
    }

    pub fn is_empty(&self) -> bool {
        self.match_labels.is_empty() && self.match_expressions.is_empty()
    }

    pub fn clauses(&self) -> impl Iterator<Item = Requirement> {
        let equalities = self.match_labels.iter().map(|(key, value)| Requirement::new(key, "In", [value]));
        equalities.chain(self.match_expressions.iter().cloned())
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.clauses().format(","))
    }
}

impl<'de> Deserialize<'de> for Selector {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Clauses;
        impl<'de> Visitor<'de> for Clauses {
            type Value = Selector;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a label selector")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Selector, A::Error> {
                let (mut selector, mut flat) = (Selector::default(), Vec::new());
                while let Some(key) = map.next_key::<Word>()? {
                    match key.as_str() {
                        "matchLabels" => selector.match_labels = map.next_value()?,
                        "matchExpressions" => selector.match_expressions = map.next_value()?,
                        _ => flat.push((key, map.next_value()?)),
                    }
                }
                if selector.is_empty() {
                    selector.match_labels = Labels::sorted(flat);
                }
                Ok(selector)
            }
        }
        deserializer.deserialize_map(Clauses)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn negative_clauses_match_a_missing_key() {
        let labels: Labels = [("app", "cart")].into_iter().collect();
        assert!(Requirement::new("tier", "NotIn", ["web"]).matches(&labels));
        assert!(Requirement::new("tier", "DoesNotExist", [""; 0]).matches(&labels));
        assert!(!Requirement::new("tier", "In", ["web"]).matches(&labels));
        assert!(!Requirement::new("app", "NotIn", ["cart", "web"]).matches(&labels));
    }

    #[test]
    fn the_last_of_two_equal_keys_wins() {
        let labels: Labels = [("b", "1"), ("a", "2"), ("b", "3")].into_iter().collect();
        assert_eq!(labels.to_string(), "a=2,b=3");
    }
}
