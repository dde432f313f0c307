//! Every pseudonym follows from one secret key. That makes a second run with the same map give the same bundle, while
//! nobody without the map can test a guess.

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

#[derive(Clone)]
pub struct Key(Hmac<Sha256>);

impl Key {
    pub fn new(secret: &str) -> Self {
        Self(Hmac::new_from_slice(secret.as_bytes()).expect("HMAC takes a key of any length"))
    }

    /// Bytes that cannot be told from random ones without the key.
    pub fn derive(&self, subject: &[u8], round: u32) -> [u8; 32] {
        self.0.clone().chain_update(round.to_be_bytes()).chain_update(subject).finalize().into_bytes().into()
    }
}
