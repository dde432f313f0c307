//! The queue hands the inputs to workers, and returns their replies in the order of the inputs.

use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

use super::worker::{Job, Reply, Worker};

/// Each holds one cluster in memory. Further cores go to the workers' own threads.
const MOST_WORKERS: usize = 8;
/// How many replies may wait behind a slow input.
const MOST_WAITING: usize = 32;

pub fn run<T>(jobs: &[Job], take: impl FnOnce(&mut dyn Iterator<Item = Reply>) -> T) -> T {
    let cores = rayon::current_num_threads();
    let workers = cores.min(MOST_WORKERS).min(jobs.len()).max(1);
    let (announce, announced) = mpsc::sync_channel(MOST_WAITING);
    let waiting = Mutex::new(jobs.iter());
    // Under the lock, so that replies are announced in the order of their jobs.
    let next = || {
        let mut waiting = waiting.lock().unwrap_or_else(PoisonError::into_inner);
        let (job, (sender, reply)) = (waiting.next()?, mpsc::channel());
        announce.send(reply).ok().map(|()| (job, sender))
    };
    thread::scope(|scope| {
        for _ in 0..workers {
            scope.spawn(|| {
                let mut worker = Worker::new(cores / workers);
                while let Some((job, sender)) = next() {
                    // Nobody listens any more if the output cannot be written.
                    let _ = sender.send(worker.ask(job));
                }
            });
        }
        let lost = |job: &Job| Reply::failed(job, "its worker was lost");
        take(&mut jobs.iter().zip(announced).map(|(job, reply)| reply.recv().unwrap_or_else(|_| lost(job))))
    })
}
