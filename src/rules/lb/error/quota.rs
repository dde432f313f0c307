//! The cloud account has reached one of its quotas.

use super::pattern::{ErrorKind, ErrorPattern};
use crate::model::{Code, Effect, Reason};

pub const CODE: Code = Code {
    id: "lb.quota",
    effect: Effect::NoAddress,
    title: "A cloud quota is used up",
    fires: "The provider's current error, in an event, a condition or the controller's log, names a quota or a limit.",
    quiet: "Rate limits, which pass by themselves. Oracle's `Invalid service/quota`, which means a bad shape.",
    advice: "Release load balancers or addresses that are not in use, or ask for a higher quota. The controller \
             retries by itself.",
};

pub const PATTERN: ErrorPattern = ErrorPattern {
    kind: ErrorKind::Quota,
    code: &CODE,
    reason: Some(Reason::CloudQuota),
    names: &[
        r"Quota '([^']+)'",
        r"limits were exceeded: ([\w-]+)",
        r"Limit for (.{1,80}?) has been",
        r#"for resources: \[\W*(\w+)"#,
        r"\b(TooMany\w+|\w+LimitReached|\w+LimitExceeded)",
    ],
    advice: None,
    sentence: |named| {
        named.map_or("a cloud quota is used up".into(), |quota| format!("the cloud quota {quota} is used up"))
    },
};

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::assert_reads;

    #[test]
    fn names_each_clouds_quota() {
        assert_reads(
            "googleapi: Error 403: Quota 'IN_USE_ADDRESSES' exceeded. Limit: 8.0",
            "quota",
            "IN_USE_ADDRESSES",
        );
        assert_reads("TooManyLoadBalancers: Exceeded quota of account 1", "quota", "TooManyLoadBalancers");
        assert_reads("Code=\"PublicIPCountLimitReached\"\nMessage=...", "quota", "PublicIPCountLimitReached");
        assert_reads(
            "Service error:LimitExceeded. The following service limits were exceeded: lb-10mbps-count.",
            "quota",
            "lb-10mbps-count",
        );
    }

    #[test]
    fn a_rate_limit_or_a_bad_shape_is_no_quota() {
        assert_reads("RequestLimitExceeded: Request limit exceeded.", "provider-error", "");
        assert_reads("googleapi: Error 403: Rate Limit Exceeded, rateLimitExceeded", "provider-error", "");
        assert_reads(
            "Service error:InvalidParameter. Invalid service/quota load-balancer/lb-9mbps-count.",
            "invalid-spec",
            "",
        );
    }
}
