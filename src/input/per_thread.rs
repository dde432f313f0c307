//! This module gives each thread of rayon some scratch space. Unlike a thread-local, that goes away with its owner, and
//! the input's data with it.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A value for each thread of rayon, and one that all other threads share.
pub struct PerThread<T>(Vec<Mutex<T>>);

impl<T: Default> Default for PerThread<T> {
    fn default() -> Self {
        Self::new(T::default)
    }
}

impl<T> PerThread<T> {
    pub fn new(make: impl Fn() -> T) -> Self {
        Self((0..=rayon::current_num_threads()).map(|_| Mutex::new(make())).collect())
    }

    pub fn own(&self) -> MutexGuard<'_, T> {
        let index = rayon::current_thread_index().map_or(0, |index| index + 1) % self.0.len();
        self.0[index].lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn into_values(self) -> impl Iterator<Item = T> {
        self.0.into_iter().map(|value| value.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}
