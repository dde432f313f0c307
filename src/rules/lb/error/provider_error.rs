//! The provider reports an error that no other code covers.

use super::pattern::{ErrorKind, ErrorPattern};
use crate::model::{Code, Effect, Reason};

pub const CODE: Code = Code {
    id: "lb.provider-error",
    effect: Effect::NoAddress,
    title: "The provider fails to make the load balancer",
    fires: "The provider's current error fits none of the other codes, is a rate limit, or says that \
            the cloud's API cannot be reached. A warning if the Service has an address and \
            the error is recent.",
    quiet: "A warning that is older than a success, or that belongs to an earlier Service of the same name.",
    advice: "Act on the provider's message. The controller retries by itself, so a passing outage needs nothing.",
};

pub const PATTERN: ErrorPattern = ErrorPattern {
    kind: ErrorKind::Other,
    code: &CODE,
    reason: None,
    names: &[],
    advice: None,
    sentence: |_| "the provider reports an error".into(),
};

pub const RATE_LIMIT: ErrorPattern = ErrorPattern {
    kind: ErrorKind::Api,
    reason: Some(Reason::CloudRateLimit),
    advice: Some("Wait: the controller retries. If it lasts, find what else calls the cloud's API so often"),
    sentence: |_| "its controller's calls to the cloud are being rate-limited".into(),
    ..PATTERN
};

pub const UNREACHABLE: ErrorPattern = ErrorPattern {
    kind: ErrorKind::Api,
    advice: Some("Check the controller's way to the cloud's API: DNS, routes, proxy and private endpoints"),
    sentence: |_| "its controller cannot reach the cloud's API".into(),
    ..PATTERN
};

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    #[test]
    fn a_rate_limit_is_no_quota_even_when_it_is_called_one() {
        for message in [
            "googleapi: Error 403: Quota exceeded for quota metric 'Queries' and limit 'Queries per minute', rateLimitExceeded",
            "DescribeTags, failed to get rate limit token, retry quota exceeded, 0 available",
        ] {
            let finding = gke().pending("").failing(message).assert_lb("provider-error", &["rate-limited"]);
            assert_eq!(finding.reason, Some(crate::model::Reason::CloudRateLimit));
        }
    }

    #[test]
    fn a_subnet_that_is_only_mentioned_is_not_the_cause() {
        assert_reads("error describing subnets: dial tcp 10.0.0.2:443: i/o timeout", "provider-error", "cannot reach");
        assert_reads(
            r#"error creating loadbalancer {"vip_subnet_id":"a"}: Internal Server Error"#,
            "provider-error",
            "",
        );
    }
}
