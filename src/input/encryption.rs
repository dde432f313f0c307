//! This module opens what was encrypted with age. It is decrypted as it is read, each time that it is read.

use std::io::{self, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use age::DecryptError;
use age::armor::ArmoredReader;

use super::stream;

/// What to do with a file that only another program can open.
const BY_HAND: &str = "| inquest analyze -";
const DAMAGED: &str = "the encrypted file is cut off or was changed";

#[derive(Clone, Copy)]
pub enum Scheme {
    Age,
    OpenPgp,
}

impl Scheme {
    pub fn of(head: &[u8]) -> Option<Self> {
        let text = head.trim_ascii_start();
        match head {
            _ if head.starts_with(b"age-encryption.org/") => Some(Self::Age),
            _ if text.starts_with(b"-----BEGIN AGE ENCRYPTED FILE-----") => Some(Self::Age),
            _ if text.starts_with(b"-----BEGIN PGP MESSAGE-----") => Some(Self::OpenPgp),
            // A session key's packet: its tag, its length and its version. First for a public key, then a passphrase.
            [0x84, _, 3 | 6, ..]
            | [0x85, _, _, 3 | 6, ..]
            | [0xc1, ..=191, 3 | 6, ..]
            | [0xc1, 192..=223, _, 3 | 6, ..] => Some(Self::OpenPgp),
            [0x8c | 0xc3, _, 4..=6, ..] => Some(Self::OpenPgp),
            _ => None,
        }
    }
}

/// Private keys.
#[derive(Clone, Default)]
pub struct Keys(Vec<Arc<dyn age::Identity + Send + Sync>>);

impl FromIterator<Keys> for Keys {
    fn from_iter<I: IntoIterator<Item = Keys>>(all: I) -> Self {
        Self(all.into_iter().flat_map(|keys| keys.0).collect())
    }
}

impl From<age::pq::Identity> for Keys {
    fn from(key: age::pq::Identity) -> Self {
        Self(vec![Arc::new(key)])
    }
}

impl Keys {
    /// Reads a file from `age-keygen`. No error repeats any of its content.
    pub fn read(path: &Path) -> Result<Self, String> {
        let file = std::fs::File::open(path).map_err(|error| format!("cannot read it: {error}"))?;
        let keys = age::IdentityFile::from_buffer(BufReader::new(stream::decoded(file)))
            .ok()
            .and_then(|file| file.into_identities().ok())
            .filter(|keys| !keys.is_empty())
            .ok_or_else(|| {
                format!(
                    "it is not a private key from age-keygen, which starts with AGE-SECRET-KEY-; \
                     for an SSH key, a plugin or a protected key, run `age -d -i KEY FILE {BY_HAND}`"
                )
            })?;
        Ok(Self(keys.into_iter().map(Arc::from).collect()))
    }

    /// The plain content, or why there is none.
    pub fn decrypt<'a>(&self, scheme: Scheme, encrypted: impl Read + 'a) -> Result<Box<dyn Read + 'a>, String> {
        if let Scheme::OpenPgp = scheme {
            return Err(format!("it is encrypted with GPG, and inquest opens only age; run `gpg -d FILE {BY_HAND}`"));
        }
        let decryptor = age::Decryptor::new_buffered(ArmoredReader::new(encrypted)).map_err(why_unreadable)?;
        if decryptor.is_scrypt() {
            return Err(format!("it is encrypted with age and a passphrase; run `age -d FILE {BY_HAND}`"));
        }
        let is_for = |tags: [&str; 2]| tags.iter().any(|tag| decryptor.has_recipient_stanza_tag(tag) == Some(true));
        if is_for(["ssh-ed25519", "ssh-rsa"]) && !is_for(["X25519", "mlkem768x25519"]) {
            return Err(format!("it is encrypted with age to an SSH key; run `age -d -i KEY FILE {BY_HAND}`"));
        }
        if self.0.is_empty() {
            return Err("it is encrypted with age; give the private key with --identity FILE".into());
        }
        let keys = self.0.iter().map(|key| &**key as &dyn age::Identity);
        let mut plain = Plain(decryptor.decrypt(keys).map_err(why_unreadable)?);
        // Content is verified in chunks of 64 KiB. If the first one fails, nothing at all can be read.
        let mut first = Vec::new();
        match plain.by_ref().take(1).read_to_end(&mut first) {
            Ok(_) => Ok(Box::new(io::Cursor::new(first).chain(plain))),
            Err(error) => Err(format!("{error}; ask for it again")),
        }
    }
}

fn why_unreadable(error: DecryptError) -> String {
    match error {
        DecryptError::NoMatchingKeys => "it is encrypted with age to another key than the one given with --identity; \
             `age-keygen -y KEY` shows the recipient that the sender has to use"
            .into(),
        DecryptError::UnknownFormat => "it is encrypted with a newer format of age than this inquest knows".into(),
        _ => format!("{DAMAGED}; ask for it again"),
    }
}

/// Names the cause of a failed read. Every byte before it was verified, so it counts as a cut and not as corruption.
struct Plain<R>(R);

impl<R: Read> Read for Plain<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|_| io::Error::new(io::ErrorKind::UnexpectedEof, DAMAGED))
    }
}
