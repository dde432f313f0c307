//! A pool keeps equal values once, for all threads and for the rest of the run. A large cluster repeats most of its
//! values.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use foldhash::quality::RandomState;
use serde::{Deserialize, Deserializer};

/// Enough that threads seldom wait for each other.
const SHARDS: usize = 64;

/// Values by their hashes.
pub struct Pool<V>(LazyLock<[Mutex<HashMap<u64, V>>; SHARDS]>);

impl<V: Clone> Pool<V> {
    pub const fn new() -> Self {
        Self(LazyLock::new(|| std::array::from_fn(|_| Mutex::default())))
    }

    pub fn get(&self, hash: u64) -> Option<V> {
        self.shard(hash).get(&hash).cloned()
    }

    pub fn get_or_insert(&self, hash: u64, new: impl FnOnce() -> V) -> V {
        self.shard(hash).entry(hash).or_insert_with(new).clone()
    }

    fn shard(&self, hash: u64) -> MutexGuard<'_, HashMap<u64, V>> {
        self.0[hash as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub trait HasPool: Hash + Sized + 'static {
    fn pool() -> &'static Pool<&'static [Self]>;
}

macro_rules! has_pool {
    ($($type:ty),+) => {$(
        impl $crate::model::pool::HasPool for $type {
            fn pool() -> &'static $crate::model::pool::Pool<&'static [Self]> {
                static POOL: $crate::model::pool::Pool<&[$type]> = $crate::model::pool::Pool::new();
                &POOL
            }
        }
    )+};
}
pub(super) use has_pool;

/// The one copy of a list. It has no reference count for threads to contend for, and its address identifies it.
#[derive(PartialOrd, Ord)]
pub struct Pooled<T: 'static>(&'static [T]);

impl<T: HasPool> From<Vec<T>> for Pooled<T> {
    fn from(mut items: Vec<T>) -> Self {
        static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);
        if items.is_empty() {
            return Self::default();
        }
        // Comparing the items too would cost a cache miss for each. The seed is random, so no input can aim at a collision.
        Self(T::pool().get_or_insert(HASHER.hash_one(&items), || {
            // An allocator may keep the spare capacity of a list that is only shrunk.
            let mut exact = Vec::with_capacity(items.len());
            exact.append(&mut items);
            exact.leak()
        }))
    }
}

impl<'de, T: HasPool + Deserialize<'de>> Deserialize<'de> for Pooled<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from)
    }
}

impl<T> Pooled<T> {
    fn address(&self) -> Option<*const T> {
        self.0.first().map(std::ptr::from_ref)
    }
}

impl<T> PartialEq for Pooled<T> {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

impl<T> Eq for Pooled<T> {}

impl<T> Hash for Pooled<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address().hash(state)
    }
}

impl<T> Default for Pooled<T> {
    fn default() -> Self {
        Self(&[])
    }
}

impl<T> Clone for Pooled<T> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

impl<T> Deref for Pooled<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0
    }
}

impl<'a, T> IntoIterator for &'a Pooled<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: fmt::Debug> fmt::Debug for Pooled<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use crate::model::Labels;

    #[test]
    fn lists_are_equal_by_their_items_whichever_thread_made_them() {
        let labels = |pairs: &[(&str, &str)]| Labels::from_iter(pairs.iter().copied());
        let theirs = std::thread::spawn(move || labels(&[("app", "cart")])).join().unwrap();
        assert_eq!(labels(&[("app", "cart")]), theirs);
        assert_eq!(labels(&[]), Labels::default());
        for other in [&[("appc", "art")][..], &[("app", "cart"), ("tier", "web")], &[]] {
            assert_ne!(labels(other), theirs);
        }
    }
}
