//! This module keeps one value for each of rayon's threads, so that none waits for another. Unlike a thread-local
//! value, they can all be collected at the end.

use std::sync::{Mutex, MutexGuard, PoisonError};

pub struct PerThread<T>(Vec<Mutex<T>>);

impl<T: Default> Default for PerThread<T> {
    fn default() -> Self {
        Self::new(T::default)
    }
}

impl<T> PerThread<T> {
    /// One more than rayon has threads, for the thread that calls it.
    pub fn new(make: impl Fn() -> T) -> Self {
        Self((0..=rayon::current_num_threads()).map(|_| Mutex::new(make())).collect())
    }

    pub fn own(&self) -> MutexGuard<'_, T> {
        let index = rayon::current_thread_index().map_or(0, |index| index + 1);
        self.0[index % self.0.len()].lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn into_values(self) -> impl Iterator<Item = T> {
        self.0.into_iter().map(|value| value.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}
