//! Parts that many objects have in common are parsed once and kept once.
//!
//! A Deployment, its ReplicaSet and its pods repeat the same labels and containers, and that is most of a large dump.

use std::any::Any;
use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::pool::Pool;

/// For `deserialize_with`: a part that is cheap to clone, shared with objects that had the same text a moment ago.
pub fn part<'de, T: Deserialize<'de> + Clone + Any, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    part_from(deserializer, |part: T| part)
}

/// As [`part`], for one that is made of an `R`. Parts are remembered by text and type, so read each `T` in one way only.
pub fn part_from<'de, R: Deserialize<'de>, T: Clone + Any, D: Deserializer<'de>>(
    deserializer: D,
    finish: impl FnOnce(R) -> T,
) -> Result<T, D::Error> {
    deserializer.deserialize_newtype_struct(HASHED, Remembering { memory: Recent, finish, read: PhantomData })
}

/// A part that is shared with any earlier object that had the same text.
pub fn lasting_part<'de, T: Deserialize<'de> + Clone, D: Deserializer<'de>>(
    deserializer: D,
    pool: &Pool<T>,
) -> Result<T, D::Error> {
    let remembering = Remembering { memory: pool, finish: |part: T| part, read: PhantomData };
    deserializer.deserialize_newtype_struct(HASHED, remembering)
}

/// A deserializer may answer a newtype of this name with a sequence: a hash of the value's text, then the value, which
/// need not be asked for. Others answer as they do for any newtype.
pub const HASHED: &str = "text hash, then value";

trait Memory<T> {
    fn recall(&self, hash: u128) -> Option<T>;
    fn keep(&self, hash: u128, part: T) -> T;
}

/// A few slots for each thread. The pods of a workload follow each other in a dump, so they catch most repeats.
struct Recent;

const SLOTS: usize = 512;

type Slot = Option<(u128, Box<dyn Any>)>;

thread_local! {
    static RECENT: RefCell<[Slot; SLOTS]> = const { RefCell::new([const { None }; SLOTS]) };
}

impl<T: Clone + Any> Memory<T> for Recent {
    fn recall(&self, hash: u128) -> Option<T> {
        RECENT.with_borrow(|recent| {
            recent[hash as usize % SLOTS].as_ref().filter(|(own, _)| *own == hash)?.1.downcast_ref().cloned()
        })
    }

    fn keep(&self, hash: u128, part: T) -> T {
        RECENT.with_borrow_mut(|recent| recent[hash as usize % SLOTS] = Some((hash, Box::new(part.clone()))));
        part
    }
}

impl<T: Clone> Memory<T> for &Pool<T> {
    fn recall(&self, hash: u128) -> Option<T> {
        self.get(hash as u64)
    }

    fn keep(&self, hash: u128, part: T) -> T {
        self.get_or_insert(hash as u64, || part)
    }
}

struct Remembering<M, F, R> {
    memory: M,
    finish: F,
    read: PhantomData<R>,
}

impl<'de, M: Memory<T>, F: FnOnce(R) -> T, R: Deserialize<'de>, T> Visitor<'de> for Remembering<M, F, R> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(HASHED)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        R::deserialize(deserializer).map(self.finish)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<T, A::Error> {
        let hash: u128 = pair.next_element()?.ok_or_else(|| Error::custom(HASHED))?;
        if let Some(known) = self.memory.recall(hash) {
            return Ok(known);
        }
        let read = pair.next_element()?.ok_or_else(|| Error::custom(HASHED))?;
        Ok(self.memory.keep(hash, (self.finish)(read)))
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
