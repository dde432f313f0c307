//! Reads the errors of the controllers whose rules are not recomputed.

use super::diagnose::Diagnose;
use crate::facts::lb::others::Unmodelled;
use crate::facts::lb::{LbController, LbService};
use crate::model::Finding;
use crate::rules::Verdict;
use crate::rules::lb::error;

impl Diagnose for &Unmodelled<'_> {
    fn why_pending(&self, lb: &LbService, _: &mut Verdict) -> Option<Finding> {
        error::check(lb, self.info().install.as_ref())
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::lb::fixtures::*;

    #[test]
    fn a_served_neighbour_or_a_named_class_is_a_controller() {
        bare_metal()
            .served("a", "10.0.9.1")
            .pending("")
            .assert_lb("pending-unexplained", &["Service web/a has an address"]);
        let dump = bare_metal().running("net/lb", "corp/balancer:v2.0.0", "args: [--service-class=corp/lb]");
        dump.pending("spec: {loadBalancerClass: corp/lb}").assert_lb("pending-unexplained", &["balancer v2.0.0"]);
    }

    #[test]
    fn an_address_left_by_a_removed_metallb_is_not() {
        let dump = bare_metal().served("a", "10.0.9.1").annotated("a", "metallb.io/ip-allocated-from-pool: lan");
        dump.pending("").assert_lb("no-controller", &[]);
    }

    #[test]
    fn tailscale_takes_only_its_class() {
        let dump = bare_metal().running("tailscale/operator", "tailscale/k8s-operator:v1.80.0", "");
        dump.clone().pending("").assert_lb("no-controller", &[]);
        dump.pending("spec: {loadBalancerClass: tailscale}").assert_lb("pending-unexplained", &["Tailscale"]);
    }
}
