//! Tells what a registry or the runtime answered when an image could not be pulled, and splits image names. The
//! messages are in `catalogue/pull.yaml`.

use serde::Deserialize;

use crate::catalogue::{RuleMessages, named};

#[derive(Clone, Copy, PartialEq, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PullError {
    BadName,
    /// CRI-O will not guess the registry of a name that has none.
    ShortName,
    NeverPulled,
    /// The kubelet's own limit on pulls a second.
    Throttled,
    RateLimit,
    DiskFull,
    /// The node's own store has lost a layer.
    LostLayer,
    OldFormat,
    WrongPlatform,
    BadSignature,
    Untrusted,
    NoSuchHost,
    Unreachable,
    ServerError,
    /// A proxy or an ingress answers with a web page.
    WebPage,
    MissingOrPrivate,
    Denied,
    NotFound,
}

pub fn classify(message: &str, image: &str) -> Option<PullError> {
    let message = if image.is_empty() { message.to_lowercase() } else { message.replace(image, "").to_lowercase() };
    let answer: PullError = named(&RuleMessages::Pull.first(&message)?.entry.sign)?;
    // Docker Hub's official images, whose names have no owner, are never private.
    let name = image.trim_start_matches("docker.io/").trim_start_matches("library/");
    let is_official = !name.is_empty() && !name.contains('/');
    // Docker Hub denies access to a repository that does not exist, and CRI-O passes on only that.
    let may_be_missing = answer == PullError::MissingOrPrivate
        || answer == PullError::Denied && message.contains("requested access to the resource is denied");
    Some(if may_be_missing && is_official { PullError::NotFound } else { answer })
}

pub fn registry(image: &str) -> &str {
    let host = image.split_once('/').map(|(host, _)| host);
    host.filter(|host| host.contains(['.', ':']) || *host == "localhost").unwrap_or("docker.io")
}

/// The image's own name, without registry, owner, tag or digest.
pub fn base_name(image: &str) -> &str {
    repository(image).rsplit('/').next().unwrap_or_default()
}

/// The image without its tag or digest.
pub fn repository(image: &str) -> &str {
    repository_and_tag(image).0
}

/// The tag is empty if the image has none.
pub fn repository_and_tag(image: &str) -> (&str, &str) {
    let name = image.split('@').next().unwrap_or(image);
    name.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((name, ""))
}

#[cfg(test)]
mod tests {
    use super::{PullError, RuleMessages, classify, named};

    #[test]
    fn each_sign_of_the_catalogue_is_known() {
        for entry in RuleMessages::Pull.catalogue().entries(|_| true) {
            assert!(named::<PullError>(&entry.sign).is_some(), "{}", entry.code.id);
        }
    }

    #[test]
    fn tells_the_answers_apart() {
        let answers = [
            ("rpc error: code = NotFound desc = r.io/denied:1: not found", PullError::NotFound),
            ("failed to authorize: failed to fetch anonymous token: 403 Forbidden", PullError::Denied),
            ("failed to authorize: failed to fetch anonymous token: 504 Gateway Time-out", PullError::ServerError),
            ("failed to authorize: unexpected status: 500 Internal Server Error", PullError::ServerError),
            ("429 Too Many Requests - Server message: toomanyrequests", PullError::RateLimit),
            ("pull QPS exceeded", PullError::Throttled),
            ("failed to authorize: dial tcp: lookup r.io: no such host", PullError::NoSuchHost),
            ("no match for platform in manifest: not found", PullError::WrongPlatform),
            ("failed to get reader from content store: content digest sha256:bb: not found", PullError::LostLayer),
            ("short name mode is enforcing, but image name db:7 returns ambiguous list", PullError::ShortName),
            ("image pull failed because the signature validation failed", PullError::BadSignature),
            ("pull access denied, repository does not exist or may require authorization", PullError::MissingOrPrivate),
            ("parent snapshot sha256:9c does not exist: not found", PullError::LostLayer),
            ("unexpected media type text/html for sha256:1f: not found", PullError::WebPage),
        ];
        for (message, answer) in answers {
            assert_eq!(classify(message, "r.io/denied:1"), Some(answer), "{message}");
        }
        assert_eq!(classify(answers[11].0, "ngnix:1"), Some(PullError::NotFound));
    }
}
