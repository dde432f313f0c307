//! A masked value may be followed by a tag, `#RUN-ID`. The tag shows whether the value changed between two snapshots,
//! and gives no means to guess it.

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::{MARK, pattern};

/// Holds a secret that lasts for one collection.
#[derive(Debug, Clone)]
pub struct Tagger {
    run: String,
    keyed: Hmac<Sha256>,
}

impl Tagger {
    /// `key` is the run's name, a space, and the secret.
    pub fn new(key: &str) -> Option<Self> {
        let (run, secret) = key.split_once(' ').filter(|(_, secret)| !secret.trim().is_empty())?;
        Some(Self { run: run.into(), keyed: Hmac::new_from_slice(secret.as_bytes()).ok()? })
    }

    /// The name is part of it, so that a password cannot be matched with a value that is easy to guess.
    pub(super) fn tag(&self, name: &str, value: &str) -> String {
        let digest = self.keyed.clone().chain_update(name).chain_update("=").chain_update(value).finalize();
        format!("#{}-{}", self.run, hex::encode(&digest.into_bytes()[..4]))
    }
}

/// A masked value without its tag.
pub fn untagged(text: &str) -> &str {
    let tagged = text.rsplit_once('#').filter(|(value, _)| value.contains(MARK));
    tagged.filter(|(_, tag)| pattern!("^[0-9a-z]+-[0-9a-z]+$").is_match(tag)).map_or(text, |(value, _)| value)
}

/// Whether two values of one name differ, where masking leaves that known.
pub fn differs(one: &str, other: &str) -> Option<bool> {
    let run = |text: &str| Some(text[untagged(text).len()..].split_once('-')?.0.to_owned());
    match (one.contains(MARK), other.contains(MARK)) {
        (false, false) => Some(one != other),
        _ if run(one).is_some() && run(one) == run(other) => Some(one != other),
        // The other may never have been through a masker, or through one that kept less.
        _ if [one, other].iter().any(|text| untagged(text) == MARK && run(text).is_none()) => None,
        (true, true) => (untagged(one) != untagged(other)).then_some(true),
        _ => Some(true),
    }
}
