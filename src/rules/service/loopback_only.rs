//! A Service's pods listen on 127.0.0.1 only.

use itertools::Itertools;
use serde_json::json;

use super::chain::{Chain, with_clients};
use crate::facts::ports::{self, PortFault};
use crate::mask::pattern;
use crate::model::kinds::rolls_out;
use crate::model::{Code, Confidence, Effect, Finding, Fix, Reason, Severity, Subject};
use crate::rules::checks;
use crate::rules::pod::commands::with_manager;
use crate::wording::shell;

pub const CODE: Code = Code {
    id: "service.loopback-only",
    effect: Effect::NoEndpoints,
    title: "A Service's pods listen on 127.0.0.1 only",
    fires: "A ready pod's log or arguments bind the Service's target port to 127.0.0.1. It is critical when a client logs that it fails.",
    quiet: "A port on which a probe passes, a log that also names all addresses, and a log that only prints `localhost`.",
    advice: "Make the server listen on 0.0.0.0.",
};

pub fn check(chain: &Chain) -> Option<Finding> {
    let (cluster, service) = (chain.cluster, chain.service);

    let pod = chain.ready_pods().find(|pod| cluster.has_logs(pod)).or(chain.ready_pods().next())?;
    let (port, proof) = service.spec.ports.iter().find_map(|port| match ports::fault(cluster, service, port, pod) {
        Some(PortFault::Loopback(proof)) => Some((port, proof)),
        _ => None,
    })?;
    let (failing, target, owner) =
        (chain.failing_calls(Some(port)), ports::resolve(cluster, &pod.spec, port)?, cluster.top_owner(pod));
    let (severity, confidence) = match service.spec.ports.len() {
        _ if !failing.is_empty() => (Severity::Critical, Confidence::Confirmed),
        // Many servers print such a link whatever they listen on.
        _ if proof.quote.contains("localhost") => return None,
        1 => (Severity::Warning, Confidence::Likely),
        _ => (Severity::Info, Confidence::Likely),
    };
    let finding = chain
        .finding(
            &CODE,
            severity,
            format_args!("sends traffic to port {target}, where {owner} listens on 127.0.0.1 only"),
        )
        .reason(Reason::LoopbackOnly)
        .confidence(confidence)
        .value("port", target)
        .rule_out(["`kubectl port-forward` as a test: it connects from inside the pod, and so works"])
        .cite(proof)
        .fix(
            by_argument(chain, &owner, target)
                .unwrap_or_else(|| Fix::advice(format!("Make {owner} listen on 0.0.0.0:{target}."))),
        )
        .related([owner.clone()]);
    let mut finding = chain.verify_port(finding, port);
    // The old pod answers until the rollout has replaced it.
    if rolls_out(&owner.kind) {
        finding.verify = vec![format!("{} && {}", checks::recovery(&owner), finding.verify.join(" && "))];
    }
    Some(with_clients(finding, &failing))
}

/// Rewrites the argument that gives the address, if the container with this port has exactly one such.
fn by_argument(chain: &Chain, owner: &Subject, port: u32) -> Option<Fix> {
    let workload = chain.cluster.workload(owner).filter(|it| rolls_out(&it.kind))?;
    let mut containers = workload.template().spec.containers.iter().enumerate();
    let (container, spec) = containers.find(|(_, it)| it.ports.iter().any(|it| it.container_port == port))?;
    let flag = pattern!(r"^(--?(host|bind|listen|addr)[\w-]*|-b)$");
    let addresses = ["127.0.0.1".into(), "localhost".into(), format!("127.0.0.1:{port}"), format!("localhost:{port}")];
    let binding = [("command", &spec.command), ("args", &spec.args)].into_iter().flat_map(|(field, words)| {
        let binds = |index: &usize| {
            let word = words[*index].as_str();
            let before = index.checked_sub(1).map_or("", |before| words[before].as_str());
            let (name, value) = word.split_once('=').unwrap_or((before, word));
            flag.is_match(name) && addresses.iter().any(|address| address == value)
        };
        (0..words.len()).filter(binds).map(|index| (field, index, words[index].as_str())).collect_vec()
    });
    let (field, index, closed) = binding.exactly_one().ok()?;
    let open = closed.replace("127.0.0.1", "0.0.0.0").replace("localhost", "0.0.0.0");
    let path = format!("/spec/template/spec/containers/{container}/{field}/{index}");
    let patch = json!([{"op": "test", "path": path, "value": closed}, {"op": "replace", "path": path, "value": open}]);
    let text = format!("If other pods are meant to reach it, change {closed} to {open} in {owner}");
    Some(Fix::run(with_manager(text, Some(&workload.metadata)), shell::patch(owner, "json", &patch)))
}

#[cfg(test)]
mod tests {
    use crate::model::Reason;
    use crate::rules::dependency::testing::shop;

    #[test]
    fn fires_on_the_log_or_the_arguments() {
        let bound = "spec: {containers: [{name: app, args: [--host, 127.0.0.1], ports: [{containerPort: 80}]}]}";
        for dump in [shop().logging("web", "Running on http://127.0.0.1:80"), shop().with("Pod", "shop/web-0", bound)] {
            assert_eq!(dump.only_root().reason, Some(Reason::LoopbackOnly));
        }
    }

    #[test]
    fn the_fix_rewrites_only_an_argument_that_binds() {
        let fix = |args: &str| {
            let containers = format!("containers: [{{name: app, args: [{args}], ports: [{{containerPort: 80}}]}}]");
            let dump =
                shop().with("Deployment", "shop/web", &format!("spec: {{template: {{spec: {{{containers}}}}}}}"));
            dump.logging("web", "Running on http://127.0.0.1:80").only_root().fix.remove(0).command.unwrap_or_default()
        };
        assert!(fix("--host=127.0.0.1").contains(r#"args/0","value":"--host=0.0.0.0""#));
        assert!(fix("--redis, localhost, -b, 'localhost:80'").contains(r#"args/3","value":"0.0.0.0:80""#));
        assert_eq!(fix("--db-host=127.0.0.1, '--listen-admin=127.0.0.1:9000'"), "");
    }

    #[test]
    fn is_quiet_for_a_printed_link_and_for_another_port() {
        for line in ["listening on http://localhost:80", "admin listening on 127.0.0.1:9000"] {
            assert_eq!(shop().logging("web", line).codes(""), [""; 0], "{line}");
        }
    }
}
