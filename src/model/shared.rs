//! Parts that many objects have in common are parsed once and kept once.
//!
//! A Deployment, its ReplicaSet and its pods repeat the same labels and containers, and that is most of a large dump.

use std::any::Any;
use std::cell::RefCell;
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;
use foldhash::fast::RandomState;
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::List;

type Erased = Arc<dyn Any + Send + Sync>;

/// A list that is cheap to clone.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shared<T>(Option<Arc<List<T>>>);

impl<T> Shared<T> {
    pub fn new(items: Vec<T>) -> Self {
        Self((!items.is_empty()).then(|| Arc::new(items.into())))
    }
}

impl<T: Hash + Eq + Any + Send + Sync> Shared<T> {
    /// The one copy of these items, which is kept for the rest of the run.
    pub fn pooled(items: Vec<T>) -> Self {
        /// Enough that threads seldom wait for each other.
        const SHARDS: usize = 64;
        static POOL: LazyLock<(RandomState, [Mutex<HashMap<u64, Erased>>; SHARDS])> =
            LazyLock::new(|| (RandomState::default(), std::array::from_fn(|_| Mutex::default())));
        if items.is_empty() {
            return Self(None);
        }
        let (hasher, shards) = &*POOL;
        let hash = hasher.hash_one(&items);
        let mut shard = shards[hash as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        let known = shard.get(&hash).and_then(|known| known.clone().downcast::<List<T>>().ok());
        Self(Some(known.filter(|known| ***known == *items).unwrap_or_else(|| {
            let new = Arc::new(List::from(items));
            shard.insert(hash, new.clone());
            new
        })))
    }

    /// For `deserialize_with`, where equal values seldom have equal text.
    pub fn read_pooled<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>
    where
        T: Deserialize<'de>,
    {
        Vec::deserialize(deserializer).map(Self::pooled)
    }
}

impl<T: Any + Send + Sync> Shared<T> {
    /// Reads an `R` and makes the list of it, unless the same text was read a moment ago.
    pub fn read_as<'de, R: Deserialize<'de>, D: Deserializer<'de>>(
        deserializer: D,
        finish: impl FnOnce(R) -> Self,
    ) -> Result<Self, D::Error> {
        remembered(deserializer, |read| finish(read).0).map(Self)
    }
}

impl<'de, T: Deserialize<'de> + Any + Send + Sync> Deserialize<'de> for Shared<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read_as(deserializer, Self::new)
    }
}

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Deref for Shared<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0.as_ref().map_or(&[], |items| items)
    }
}

impl<'a, T> IntoIterator for &'a Shared<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: fmt::Debug> fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (**self).fmt(f)
    }
}

/// For `deserialize_with`: an optional part, shared with objects that had the same text a moment ago.
pub fn part<'de, T, D>(deserializer: D) -> Result<Option<Arc<T>>, D::Error>
where
    T: Deserialize<'de> + Any + Send + Sync,
    D: Deserializer<'de>,
{
    remembered(deserializer, |part| part)
}

/// A deserializer may answer a newtype of this name with a sequence: a hash of the value's text, then the value, which
/// need not be asked for. Others answer as they do for any newtype.
pub const HASHED: &str = "text hash, then value";

/// The pods of a workload follow each other in a dump, so a few slots catch most repeats.
const SLOTS: usize = 1024;

thread_local! {
    static RECENT: RefCell<Vec<Option<(u128, Erased)>>> = RefCell::new(vec![None; SLOTS]);
}

fn remembered<'de, R: Deserialize<'de>, T: Any + Send + Sync, D: Deserializer<'de>>(
    deserializer: D,
    finish: impl FnOnce(R) -> Option<Arc<T>>,
) -> Result<Option<Arc<T>>, D::Error> {
    deserializer.deserialize_newtype_struct(HASHED, Remembering(finish, PhantomData))
}

struct Remembering<F, R>(F, PhantomData<R>);

impl<'de, R, T, F> Visitor<'de> for Remembering<F, R>
where
    R: Deserialize<'de>,
    T: Any + Send + Sync,
    F: FnOnce(R) -> Option<Arc<T>>,
{
    type Value = Option<Arc<T>>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(HASHED)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        R::deserialize(deserializer).map(self.0)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<Self::Value, A::Error> {
        let hash: u128 = pair.next_element()?.ok_or_else(|| Error::custom(HASHED))?;
        let slot = hash as usize % SLOTS;
        let known = RECENT.with_borrow(|recent| {
            let (_, part) = recent[slot].as_ref().filter(|(known, _)| *known == hash)?;
            part.clone().downcast().ok()
        });
        if known.is_some() {
            return Ok(known);
        }
        let part = pair.next_element()?.and_then(self.0);
        RECENT.with_borrow_mut(|recent| recent[slot] = part.clone().map(|part| (hash, part as Erased)));
        Ok(part)
    }
}

#[cfg(test)]
mod tests {
    use crate::input::yaml::fast;
    use crate::model::{Pod, Workload};

    fn pod(port: u32) -> Pod {
        let container = format!(
            "  - name: a\n    ports:\n    - containerPort: {port}\n    readinessProbe:\n      timeoutSeconds: {port}\n"
        );
        fast::from_str(&format!("spec:\n  containers:\n{container}  nodeName: n\n"), 64).unwrap()
    }

    #[test]
    fn repeated_text_gives_its_own_value_and_leaves_the_reader_after_it() {
        for port in [80, 80, 81, 80] {
            let spec = pod(port).spec;
            let (container, probe) = (&spec.containers[0], spec.containers[0].readiness_probe.as_ref().unwrap());
            assert_eq!((container.ports[0].container_port, probe.timeout_seconds, &*spec.node_name), (port, port, "n"));
        }
    }

    #[test]
    fn a_pod_and_its_template_hold_one_copy_of_their_containers() {
        let container = "{name: a, ports: [{containerPort: 90}], readinessProbe: {timeoutSeconds: 90}}";
        let written = crate::testing::value(&format!("spec: {{template: {{spec: {{containers: [{container}]}}}}}}"));
        let workload: Workload = crate::model::lenient::from_value(&written).unwrap();
        let is_shared = |pod: Pod| std::ptr::eq(&*pod.spec.containers, &*workload.template().spec.containers);
        assert!(is_shared(pod(90)) && !is_shared(pod(91)));
    }
}
