//! Tells what a well-known message says, in the terms of the rules that compute. The messages are in
//! `catalogue/common.yaml`.

use serde::Deserialize;

use self::Sign::*;
use super::Product;
use crate::catalogue::{self, named};

/// What a line says has gone wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sign {
    /// The resolver did not answer.
    DnsSilent,
    NoSuchHost,
    Refused,
    TimedOut,
    /// The connection was made, and the answer came too late.
    Slow,
    /// A connection failed, and the line does not say how.
    Unreachable,
    Credentials,
    TooManyConnections,
    ReadOnlyStore,
    DiskFull,
    SharedMemoryFull,
    /// The owner or the mode of a file keeps the process out.
    FileDenied,
    ReadOnlyFiles,
    PortInUse,
    Command,
    MissingLibrary,
    WrongPlatform,
    ConfigInvalid,
    Forbidden,
    Certificate,
    /// A server does not accept the certificate that a client shows.
    ClientCertificate,
    DnsLoop,
    MemoryTooLow,
}

impl Sign {
    pub fn is_lookup(self) -> bool {
        matches!(self, DnsSilent | NoSuchHost)
    }

    /// Whether no connection was made.
    pub fn is_unreachable(self) -> bool {
        self.is_lookup() || matches!(self, Refused | TimedOut | Unreachable)
    }
}

/// What one line says.
pub struct Signature {
    pub sign: Sign,
    /// The product whose message it is.
    pub product: Option<Product>,
    /// What can be advised without knowing the pod.
    pub advice: &'static str,
}

pub fn classify(line: &str) -> Option<Signature> {
    let is_shell_trace = line.starts_with('+') && line.trim_start_matches('+').starts_with(' ');
    if is_shell_trace {
        return None;
    }
    let entry = catalogue::signs().matches(line).first()?.entry;
    Some(Signature { sign: named(&entry.sign)?, product: named(&entry.product), advice: entry.code.advice })
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_sign_and_product_of_the_catalogue_is_known() {
        for entry in crate::catalogue::signs().entries(|_| true) {
            let signature = super::classify(&entry.fires[0]).expect(entry.code.id);
            assert_eq!(signature.product.is_some(), entry.product.is_some(), "{}", entry.code.id);
        }
    }
}
