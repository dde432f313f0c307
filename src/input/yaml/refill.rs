//! This module parses an object into the tree of the object before it.
//!
//! Building a tree costs an allocation for each key and each text, and a hash for each key. Neighbours in a list have
//! nearly the same keys in the same order, so overwriting a used tree needs almost none of that.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::reader::{Context, Reader};
use super::{Fault, check_flow_depth, fast, to_value};
use crate::input::Limits;
use crate::input::per_thread::PerThread;

/// The fields to parse. The others are passed over.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    All,
    /// All but `metadata.managedFields`, which is half of a pod's text.
    Unmanaged,
    /// Only `apiVersion`, `kind` and `metadata`, without its `managedFields`.
    Metadata,
    /// What the last two want of the map `metadata` itself.
    InMetadata,
}

impl Wanted {
    /// What is wanted of a field's value, if anything.
    fn below(self, key: &str) -> Option<Self> {
        match self {
            Self::All => Some(Self::All),
            Self::Unmanaged | Self::Metadata if key == "metadata" => Some(Self::InMetadata),
            Self::Unmanaged => Some(Self::All),
            Self::Metadata => matches!(key, "apiVersion" | "kind").then_some(Self::All),
            Self::InMetadata => (key != "managedFields").then_some(Self::All),
        }
    }

    /// Takes the unwanted fields out of a whole object.
    pub fn prune(self, value: &mut Value) {
        if let Some(fields) = value.as_object_mut().filter(|_| self != Self::All) {
            fields.retain(|key, value| self.below(key).inspect(|below| below.prune(value)).is_some());
        }
    }
}

/// A used tree for each thread.
#[derive(Default)]
pub struct Trees(PerThread<Value>);

impl Trees {
    /// Parses a standalone item as [`to_value`] does. Give the tree back to [`Self::reuse`] when done with it.
    pub fn parse(&self, text: &str, limits: &Limits, wanted: Wanted) -> Result<Value, Fault> {
        let mut tree = self.0.own().take();
        let seed = Refill { tree: &mut tree, wanted };
        let is_read = if text.starts_with('{') {
            check_flow_depth(text, limits)?;
            let mut json = serde_json::Deserializer::from_str(text);
            seed.deserialize(&mut json).and_then(|()| json.end()).is_ok()
        } else {
            let read = |mut reader| fast::next_value_seed(&mut reader, Context::Root, seed).map(|()| reader.at);
            Reader::new(text, limits.depth).and_then(read).is_ok_and(|end| end == text.len())
        };
        if !is_read {
            tree = to_value(text, limits)?;
            wanted.prune(&mut tree);
        }
        Ok(tree)
    }

    pub fn reuse(&self, tree: Value) {
        *self.0.own() = tree;
    }
}

struct Refill<'a> {
    tree: &'a mut Value,
    wanted: Wanted,
}

impl Refill<'_> {
    fn set<E>(self, value: impl Into<Value>) -> Result<(), E> {
        *self.tree = value.into();
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Refill<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Refill<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.set(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.set(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.set(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.set(value)
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.set(value)
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        let Value::String(old) = self.tree else { return self.set(text) };
        text.clone_into(old);
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<(), A::Error> {
        let Value::Array(items) = self.tree else {
            *self.tree = Value::Array(Vec::new());
            return self.visit_seq(input);
        };
        for index in 0.. {
            if index == items.len() {
                items.push(Value::Null);
            }
            if input.next_element_seed(Refill { tree: &mut items[index], wanted: Wanted::All })?.is_none() {
                items.truncate(index);
                break;
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<(), A::Error> {
        let Value::Object(fields) = self.tree else {
            *self.tree = Value::Object(Map::new());
            return self.visit_map(input);
        };
        let (mut same, mut old) = (0, fields.iter_mut());
        let mut next = old.next();
        let first_other = loop {
            let expected = next.as_ref().map(|(key, _)| key.as_str());
            match (input.next_key_seed(KeyReader { expected, wanted: self.wanted })?, next.take()) {
                (Some(Key::Expected(wanted)), Some((_, tree))) => {
                    input.next_value_seed(Refill { tree, wanted })?;
                    (same, next) = (same + 1, old.next());
                }
                (Some(Key::Unwanted), waiting) => {
                    input.next_value::<IgnoredAny>()?;
                    next = waiting;
                }
                (None, None) => return Ok(()),
                (other, _) => break other,
            }
        };
        refill_rest(fields, same, first_other, input, self.wanted)
    }
}

/// Goes on from the first key that differs. The values of the old keys from there on are still worth using.
fn refill_rest<'de, A: MapAccess<'de>>(
    fields: &mut Map<String, Value>,
    same: usize,
    mut next: Option<Key>,
    mut input: A,
    wanted: Wanted,
) -> Result<(), A::Error> {
    let (mut spare, mut index) = (Map::new(), 0..);
    fields.retain(|key, value| {
        let stays = index.next() < Some(same);
        if !stays && (value.is_object() || value.is_array()) {
            spare.insert(key.clone(), value.take());
        }
        stays
    });
    while let Some(key) = next {
        if let Key::Other(key, wanted) = key {
            let mut tree = spare.swap_remove(&key).unwrap_or_default();
            input.next_value_seed(Refill { tree: &mut tree, wanted })?;
            fields.insert(key, tree);
        } else {
            input.next_value::<IgnoredAny>()?;
        }
        next = input.next_key_seed(KeyReader { expected: None, wanted })?;
    }
    Ok(())
}

enum Key {
    Expected(Wanted),
    Other(String, Wanted),
    Unwanted,
}

struct KeyReader<'a> {
    /// The key that the old tree has at this place.
    expected: Option<&'a str>,
    wanted: Wanted,
}

impl<'de> DeserializeSeed<'de> for KeyReader<'_> {
    type Value = Key;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Key, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for KeyReader<'_> {
    type Value = Key;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_str<E>(self, key: &str) -> Result<Key, E> {
        Ok(match self.wanted.below(key) {
            Some(below) if self.expected == Some(key) => Key::Expected(below),
            Some(below) => Key::Other(key.into(), below),
            None => Key::Unwanted,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn objects() -> impl Strategy<Value = Value> {
        let key = || "a|b|c|metadata|managedFields";
        let leaf = prop_oneof!["[ab]{0,3}".prop_map(Value::from), (-1..9).prop_map(Value::from), Just(Value::Null)];
        let value = leaf.prop_recursive(3, 24, 3, move |inner| {
            let fields = prop::collection::vec((key(), inner.clone()), 0..4).prop_map(Value::from_iter);
            prop_oneof![prop::collection::vec(inner, 0..3).prop_map(Value::from), fields]
        });
        prop::collection::vec((key(), value), 1..4).prop_map(Value::from_iter)
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn nothing_of_an_earlier_object_stays(objects in prop::collection::vec((objects(), 0..3usize, any::<bool>()), 2..6)) {
            let trees = Trees::default();
            for (mut object, wanted, is_json) in objects {
                let wanted = [Wanted::All, Wanted::Unmanaged, Wanted::Metadata][wanted];
                let text = if is_json { object.to_string() } else { crate::wording::yaml::document(&object) };
                let tree = trees.parse(&text, &Limits::default(), wanted).ok().unwrap();
                wanted.prune(&mut object);
                // As text, since maps are equal in any order.
                prop_assert_eq!(tree.to_string(), object.to_string());
                trees.reuse(tree);
            }
        }
    }

    #[test]
    fn only_the_objects_own_managed_fields_are_left_out() {
        let text = "metadata:\n  managedFields: []\n  name: a\nspec:\n  managedFields: 1\n";
        let read = |wanted| Trees::default().parse(text, &Limits::default(), wanted).ok().unwrap().to_string();
        assert_eq!(read(Wanted::Unmanaged), r#"{"metadata":{"name":"a"},"spec":{"managedFields":1}}"#);
        assert_eq!(read(Wanted::Metadata), r#"{"metadata":{"name":"a"}}"#);
    }
}
