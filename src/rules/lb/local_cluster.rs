//! The cluster runs on a laptop, where the load balancer is a separate program that has to be started.

use crate::facts::lb::{ControllerInfo, LbService};
use crate::model::{Code, Confidence, Effect, Finding, Fix, Reason};

pub const CODE: Code = Code {
    id: "lb.local-cluster",
    effect: Effect::NoAddress,
    title: "A local cluster has no load balancer of its own",
    fires: "The cluster is minikube, kind or Docker Desktop, and no controller takes the Service.",
    quiet: "A local cluster that runs MetalLB or another controller, which is then examined like any other.",
    advice: "Run `minikube tunnel` or cloud-provider-kind on the host, or forward the port with kubectl.",
};

pub fn finding(lb: &LbService, platform: &ControllerInfo, cause: &str, fix: Fix) -> Finding {
    let is_sure = lb.context.sees_controllers && !lb.context.nodes().is_empty();
    let forward = lb.main_port(|port| port.protocol.0 == "TCP").map(|port| {
        let command = format!("{} 8080:{}", lb.kubectl("port-forward"), port.port);
        Fix::run("Or do without an address, and use localhost:8080", command)
    });
    let fill = |root: Finding| {
        root.reason(Reason::ControllerMissing)
            .confidence(if is_sure { Confidence::Confirmed } else { Confidence::Likely })
            .value("platform", &platform.name)
            .detail("platform", platform.to_string())
            .cite_all(platform.proof.clone())
            .fix(fix)
    };
    lb.sharing(&CODE, lb.cluster.subject(), cause, fill).fixes(forward)
}
