//! Works out who calls whom, from settings, logs and probes, and what stands in the way of each call. Rules use this
//! to tell a victim from the thing that it cannot reach.

mod call;
mod dns;
mod gather;
mod obstacle;
mod servers;
pub mod settings;
mod target;

pub use call::{Bypass, Call, CallObstacle, Dependencies, Dns};

pub use settings::AddressHolder;
pub use target::{CallTarget, Resolver};

use foldhash::HashMap;
use rayon::prelude::*;

use super::Facts;

impl<'a> Facts<'a> {
    /// Works on rayon, so ask for it once before sharing the facts between threads, or several will work it out.
    pub fn dependencies(&self) -> &Dependencies<'a> {
        // Not inside `get_or_init`: a thread that waits for rayon there can take up a task that asks again.
        self.dependencies.get().unwrap_or_else(|| {
            let dependencies = self.find_dependencies();
            self.dependencies.get_or_init(|| dependencies)
        })
    }

    fn find_dependencies(&self) -> Dependencies<'a> {
        let (mut calls, dns) = (gather::calls(self), Dns::of(self));
        calls.par_iter_mut().for_each(|call| call.obstacle = call.find_obstacle(self, &dns));
        gather::copy_relayed_obstacles(&mut calls);
        let mut by_service: HashMap<_, Vec<_>> = HashMap::default();
        for (index, call) in calls.iter().enumerate().filter(|(_, call)| call.made_by.is_none()) {
            for service in call.services(self) {
                by_service.entry(service.subject()).or_default().push(index);
            }
        }
        Dependencies { calls, by_service, dns }
    }
}
