//! The process keeps the secrets and the names of its input here, in one place, so that no sentence or quote can be
//! masked without them.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, PoisonError, RwLock, RwLockReadGuard};

use foldhash::HashSet;
use foldhash::fast::FixedState;

use super::secrets::Secrets;
use super::{MARK, Tally};

pub fn hashed(name: &str) -> u64 {
    FixedState::default().hash_one(name)
}

#[derive(Default)]
struct Remembered {
    secrets: Secrets,
    names: HashSet<u64>,
}

static REMEMBERED: LazyLock<RwLock<Remembered>> = LazyLock::new(RwLock::default);
/// Most inputs hold no secret, and then no line waits for the lock.
static HAS_SECRETS: AtomicBool = AtomicBool::new(false);

/// Gives the secrets that are new. One that is also a name is left out: names are never masked, so the marks would only
/// show what it is.
pub fn add<'a>(names: &[u64], secrets: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let all = &mut *REMEMBERED.write().unwrap_or_else(PoisonError::into_inner);
    all.names.extend(names);
    let new = secrets.filter(|secret| !all.names.contains(&hashed(secret)) && all.secrets.insert(secret)).collect();
    HAS_SECRETS.store(all.secrets.len() > 0, Ordering::Release);
    new
}

pub fn forget() {
    *REMEMBERED.write().unwrap_or_else(PoisonError::into_inner) = Remembered::default();
    HAS_SECRETS.store(false, Ordering::Release);
}

fn remembered() -> RwLockReadGuard<'static, Remembered> {
    REMEMBERED.read().unwrap_or_else(PoisonError::into_inner)
}

pub fn is_name(token: &str) -> bool {
    remembered().names.contains(&hashed(token))
}

pub fn stands_in(text: &str) -> bool {
    mask(text, false, &mut Tally::default()).is_some()
}

/// The line without the remembered secrets, if it has any. In running text, also without those that the tally learned.
pub fn mask(line: &str, is_text: bool, tally: &mut Tally) -> Option<String> {
    let own = Some(&tally.learned).filter(|learned| is_text && learned.len() > 0);
    if own.is_none() && !HAS_SECRETS.load(Ordering::Acquire) {
        return None;
    }
    let (all, bytes) = (remembered(), line.as_bytes());
    let (mut done, mut copied, mut at, mut count) = (String::new(), 0, 0, 0);
    while at < bytes.len() {
        let is_secret = |length: &usize| !all.names.contains(&hashed(&line[at..at + length]));
        let length =
            all.secrets.length_at(bytes, at).max(own.and_then(|own| own.length_at(bytes, at)).filter(is_secret));
        let Some(length) = length else {
            at += bytes[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count() + 1;
            continue;
        };
        done.extend([&line[copied..at], MARK]);
        (copied, at, count) = (at + length, at + length, count + 1);
    }
    (0..count).for_each(|_| tally.count("known"));
    (count > 0).then(|| done + &line[copied..])
}
