//! Sorts a controller's error by its cause.

use std::sync::LazyLock;

use regex::Regex;

use super::message::{self, ErrorMessage};
use super::pattern::{ErrorKind, ErrorPattern};
use super::{invalid_spec, permission_denied, provider_error, quota, static_ip, subnet};
use crate::catalogue::RuleMessages;
use crate::facts::lb::{Install, LbService};
use crate::model::{Confidence, Finding, Fix, Reason, Severity};
use crate::rules::lb::findings::root;
use crate::wording::words::brief;

/// For each `sign` of `catalogue/balancer.yaml`.
const PATTERNS: [(&str, &ErrorPattern); 8] = [
    ("rate-limit", &provider_error::RATE_LIMIT),
    ("quota", &quota::PATTERN),
    ("policy", &permission_denied::POLICY),
    ("permission", &permission_denied::PATTERN),
    ("static-ip", &static_ip::PATTERN),
    ("invalid-spec", &invalid_spec::PATTERN),
    ("unreachable", &provider_error::UNREACHABLE),
    ("subnet", &subnet::PATTERN),
];

/// A controller's error message, with what it comes down to.
pub struct ProviderError {
    pub kind: ErrorKind,
    /// The quota, permission, address or subnet that it names.
    pub named: Option<String>,
    pub message: ErrorMessage,
    pattern: &'static ErrorPattern,
    /// The words that gave the cause away, for picking the line to quote.
    phrase: Option<String>,
}

impl ProviderError {
    pub fn new(message: ErrorMessage) -> Self {
        static NAMES: LazyLock<Vec<Vec<Regex>>> = LazyLock::new(|| {
            let compile = |name: &&str| Regex::new(name).expect("valid");
            PATTERNS.iter().map(|(_, pattern)| pattern.names.iter().map(compile).collect()).collect()
        });
        let text = &message.text;
        let known = RuleMessages::Balancer.first(text).and_then(|hit| {
            let index = PATTERNS.iter().position(|(sign, _)| hit.entry.sign.as_deref() == Some(*sign))?;
            let named = NAMES[index].iter().find_map(|name| Some(name.captures(text)?.get(1)?.as_str().to_string()));
            Some((PATTERNS[index].1, Some(text[hit.span].to_string()), named))
        });
        let (pattern, phrase, named) = known.unwrap_or((&provider_error::PATTERN, None, None));
        Self { kind: pattern.kind, named, message, pattern, phrase }
    }

    /// The error that stands now. Of several from one attempt, the one that says most.
    pub fn current(lb: &LbService, install: Option<&Install>) -> Option<Self> {
        Self::best(message::current(lb, install))
    }

    fn best(newest_first: Vec<ErrorMessage>) -> Option<Self> {
        newest_first
            .into_iter()
            .map(Self::new)
            .min_by_key(|error| (error.kind == ErrorKind::Other, error.kind == ErrorKind::Api))
    }

    /// `remedies` are the platform's own; without any, the code's general advice stands in.
    pub fn finding(&self, lb: &LbService, remedies: Vec<Fix>) -> Finding {
        let (code, sentence) = (self.pattern.code, (self.pattern.sentence)(self.named.as_deref()));
        let proof = self.message.proof.clone();
        let advice = self.pattern.advice.unwrap_or(code.advice.trim_end_matches('.'));
        let general = remedies.is_empty().then(|| Fix::advice(advice));
        let fill = |finding: Finding| {
            finding
                .reason(self.pattern.reason)
                .value("error", brief(&self.message.text))
                .value("named", &self.named)
                .detail("said", brief(&self.message.text))
                .details("when", self.message.when(lb))
                .cite(match &self.phrase {
                    Some(phrase) => proof.containing(phrase),
                    None => proof,
                })
                .fixes(remedies)
                .fixes(general)
        };
        if !lb.is_pending() {
            let predicate = format!("has an address, but its load balancer cannot be updated: {sentence}");
            return fill(lb.stating(code, Severity::Warning, predicate).verify(lb.kubectl("describe")));
        }
        if !matches!(self.kind, ErrorKind::Quota | ErrorKind::Permission | ErrorKind::Api) {
            return fill(lb.finding(code, sentence));
        }
        let summary =
            format!("Load balancers cannot be made: {}", sentence.replace("its controller", "their controller"));
        let root = root(code, lb.cluster.subject(), summary)
            .keyed(self.named.as_deref().or(self.pattern.reason.map(Reason::as_str)).unwrap_or("api"));
        lb.stopped_by(code, fill(root), sentence)
    }
}

/// For a controller without advice of its own.
pub fn check(lb: &LbService, install: Option<&Install>) -> Option<Finding> {
    Some(ProviderError::current(lb, install)?.finding(lb, Vec::new()))
}

/// A success ends the warnings before it. One that left no address did not cure much, so they are the best lead.
pub fn before_empty_success(lb: &LbService) -> Option<Finding> {
    let error =
        ProviderError::best(message::latest_attempt(lb, None)).filter(|error| error.kind != ErrorKind::Other)?;
    let doubt = "the controller reported success afterwards, yet the Service has no address";
    Some(error.finding(lb, Vec::new()).confidence(Confidence::Possible).detail("doubt", doubt))
}

#[cfg(test)]
mod tests {
    use super::{PATTERNS, RuleMessages};

    #[test]
    fn each_sign_of_the_catalogue_has_a_pattern() {
        let signs: Vec<_> = RuleMessages::Balancer.catalogue().entries(|_| true).map(|it| it.sign.as_deref()).collect();
        assert_eq!(signs, PATTERNS.map(|(sign, _)| Some(sign)));
    }
}
