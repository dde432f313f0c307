//! This module reads the public keys of `--encrypt-to`, and encrypts a bundle to them with age.

use std::io::{self, Write};
use std::str::FromStr;
use std::sync::Arc;

use age::stream::StreamWriter;

use crate::input::Keys;

#[derive(Clone)]
pub struct Recipient(Arc<dyn age::Recipient + Send + Sync>);

impl FromStr for Recipient {
    type Err = &'static str;

    #[allow(deprecated, reason = "age-keygen makes X25519 keys unless it is told otherwise")]
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim() {
            text if let Ok(key) = text.parse::<age::x25519::Recipient>() => Ok(Self(Arc::new(key))),
            text if let Ok(key) = text.parse::<age::pq::Recipient>() => Ok(Self(Arc::new(key))),
            text if text.starts_with("AGE-SECRET-KEY-") => {
                Err("this is a private key; give the public one, which `age-keygen -y KEY` prints")
            }
            text if text.starts_with("ssh-") => Err("SSH keys are not supported; ask for a key from age-keygen"),
            _ => Err("this is not a public key from age-keygen (age1...); check that it was copied whole"),
        }
    }
}

impl Recipient {
    /// A new key pair that is never stored.
    pub fn temporary() -> (Self, Keys) {
        let key = age::pq::Identity::generate();
        (Self(Arc::new(key.to_public())), key.into())
    }
}

/// What is written to the result can be read with the private key of any one recipient. It has to be finished.
pub fn encrypt<W: Write>(recipients: &[Recipient], out: W) -> io::Result<StreamWriter<W>> {
    let keys = recipients.iter().map(|recipient| &*recipient.0 as &dyn age::Recipient);
    age::Encryptor::with_recipients(keys).map_err(|error| io::Error::other(error.to_string()))?.wrap_output(out)
}
