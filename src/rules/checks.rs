//! Builds the commands for a finding's `verify`. Each fails while its fault remains, so that a script can use it.

use crate::model::kinds::rolls_out;
use crate::model::{ServicePort, Subject};
use crate::wording::shell::{self, kubectl, kubectl_in, sh};

/// Whether a workload or a pod has recovered.
pub fn recovery(subject: &Subject) -> String {
    match subject.kind.as_str() {
        kind if rolls_out(kind) => format!("{} --timeout=3m", kubectl("rollout status", subject)),
        "Job" => format!("{} --for=condition=Complete --timeout=10m", kubectl("wait", subject)),
        // A pod that has done its work is not ready.
        "Pod" => shows(subject, r#"{.status.phase} {.status.conditions[?(@.type=="Ready")].status}"#, "Succeeded|True"),
        _ => format!("{} -o wide", kubectl("get", subject)),
    }
}

/// Waits for a condition, which is written as `Ready` or as `Degraded=False`.
pub fn condition(subject: &Subject, condition: &str) -> String {
    kubectl("wait", subject) + &sh!(" {} --timeout=3m", format!("--for=condition={condition}"))
}

/// Prints some fields of an object.
pub fn fields(subject: &Subject, jsonpath: &str) -> String {
    kubectl("get", subject) + &sh!(" -o jsonpath={}", jsonpath)
}

/// Fails unless the fields match an extended regular expression.
pub fn shows(subject: &Subject, jsonpath: &str, pattern: &str) -> String {
    fields(subject, jsonpath) + &sh!(" | grep -E {}", pattern)
}

/// Fails if `command` does, or if it prints a line that `grep` finds with these arguments.
pub fn lacks(command: &str, grep: &str) -> String {
    format!(r#"found=$({command}) && ! printf '%s\n' "$found" | grep {grep}"#)
}

/// Prints the log of a pod, or of every pod of a workload. By itself, kubectl picks one, which may be the one that is well.
pub fn logs(writer: &Subject) -> String {
    kubectl("logs", writer) + if writer.kind == "Pod" { "" } else { " --all-pods" }
}

/// Fails if an event with this reason comes, or comes again, within two minutes.
pub fn no_new_event(namespace: &str, reason: &str) -> String {
    let counts = r#"{range .items[*]}{.metadata.name} {.count} {.series.count}{"\n"}{end}"#;
    let scope = if namespace.is_empty() {
        "kubectl get events -A".into()
    } else {
        format!("{} get events", kubectl_in(namespace))
    };
    let list = scope + &sh!(" --field-selector {} -o jsonpath={}", format!("reason={reason}"), counts);
    format!(r#"seen() {{ {list}; }}; before=$(seen) && sleep 120 && {}"#, lacks("seen", r#"-vxF -e '' -e "$before""#))
}

pub fn is_bound(claim: &Subject) -> String {
    format!("{} --for=jsonpath='{{.status.phase}}'=Bound --timeout=3m", kubectl("wait", claim))
}

pub fn no_pod_is_pending() -> String {
    lacks("kubectl get pods -A --field-selector status.phase=Pending --no-headers", ".")
}

pub fn pods_on_node_are_ready(node: &str) -> String {
    let node = shell::name(node, "FILL_IN_NODE");
    let selector = format!("spec.nodeName={node},status.phase!=Succeeded,status.phase!=Failed");
    sh!("kubectl wait pods -A --field-selector {} --for=condition=Ready --timeout=3m", selector)
}

/// `nodes` are words for kubectl, such as `node/a node/b`.
pub fn are_uncordoned(nodes: &str) -> String {
    lacks(&format!("kubectl get {nodes} --no-headers"), "SchedulingDisabled")
}

/// A component of the control plane renews its lease every two seconds.
pub fn renews_lease(component: &str) -> String {
    let renewed = fields(&Subject::new("Lease", "kube-system", component), "{.spec.renewTime}");
    format!(r#"renewed() {{ {renewed}; }}; before=$(renewed) && sleep 10 && renewed | grep -vxF "$before""#)
}

/// Prints some fields of a Service's EndpointSlices.
pub fn slices(service: &Subject, jsonpath: &str) -> String {
    let label = format!("kubernetes.io/service-name={}", service.name);
    kubectl_in(service.namespace()) + &sh!(" get endpointslices -l {} -o jsonpath={}", label, jsonpath)
}

pub fn has_ready_endpoint(service: &Subject) -> String {
    slices(service, "{.items[*].endpoints[*].conditions.ready}") + " | grep true"
}

/// Whether the slices offer a port of the Service, with a protocol that the pattern matches.
pub fn offers(service: &Subject, port: &ServicePort, protocol: &str) -> String {
    let ports = slices(service, r#"{range .items[*].ports[*]}{.name}/{.protocol}{"\n"}{end}"#);
    ports + &sh!(" | grep -xE {}", format!("{}/({protocol})", port.name))
}

/// Has the API server connect to a pod behind a TCP port of the Service. Unlike `kubectl port-forward`, it comes from
/// outside the pod. Any answer will do, so the server need not speak HTTP.
pub fn accepts_connections(service: &Subject, port: u32) -> String {
    let path = format!("/api/v1/namespaces/{}/services/{}:{port}/proxy/", service.namespace(), service.name);
    let may_ask = format!("{} auth can-i get services --subresource=proxy", kubectl_in(service.namespace()));
    let ask = sh!("kubectl get --request-timeout=40s --raw {} 2>&1 >/dev/null", path);
    let failures = "dial tcp|connection refused|no endpoints available|no service port|not found";
    // A pod without a readiness probe is ready before its server listens.
    format!("{may_ask} && for try in 1 2 3 4 5 6; do {ask} | grep -E '{failures}' || break; sleep 10; false; done")
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// Runs a check in a shell whose `kubectl` is this script, and whose `sleep` takes no time.
    pub fn passes(check: &str, kubectl: &str) -> bool {
        let script = format!("sleep() {{ slept=yes; }}; kubectl() {{ {kubectl}; }}; {check}");
        std::process::Command::new("sh").args(["-c", &script]).output().unwrap().status.success()
    }

    fn web() -> Subject {
        Subject::new("Service", "shop", "web")
    }

    #[test]
    fn a_port_accepts_connections_whatever_it_answers() {
        let answering = |error: &str| {
            passes(&accepts_connections(&web(), 80), &format!(r#"[ "$3" = auth ] || ! echo '{error}' >&2"#))
        };
        assert!(!answering("error trying to reach service: dial tcp 10.0.0.5:8080: connect: connection refused"));
        assert!(!answering(r#"Error from server (ServiceUnavailable): no endpoints available for service "web""#));
        assert!(!answering(r#"Error from server (NotFound): services "web" not found"#));
        assert!(answering("Error from server (NotFound): the server could not find the requested resource"));
        assert!(answering("error trying to reach service: EOF"));
        let starting = r#"[ "$3" = auth ] || [ "$slept" ] || ! echo 'connection refused' >&2"#;
        assert!(passes(&accepts_connections(&web(), 80), starting));
    }

    #[test]
    fn an_event_that_comes_again_fails_its_check() {
        let later = |events: &str| {
            passes(&no_new_event("shop", "Failed"), &format!(r#"[ "$slept" ] && echo '{events}' || echo 'a 3'"#))
        };
        assert_eq!([later("a 3"), later(""), later("a 4"), later("b 1")], [true, true, false, false]);
    }

    #[test]
    fn no_check_passes_when_kubectl_fails() {
        let port = ServicePort::default();
        for check in [
            accepts_connections(&web(), 80),
            are_uncordoned("node/a"),
            has_ready_endpoint(&web()),
            no_pod_is_pending(),
            offers(&web(), &port, "TCP"),
            recovery(&Subject::new("Pod", "shop", "web")),
            renews_lease("kube-scheduler"),
        ] {
            assert!(!passes(&check, "false"), "{check}");
        }
    }

    #[test]
    fn what_kubectl_prints_decides() {
        let offer = offers(&web(), &ServicePort::default(), "TCP");
        for (check, faulty, well) in [
            (are_uncordoned("node/a"), "echo a Ready,SchedulingDisabled", "echo a Ready"),
            (has_ready_endpoint(&web()), "echo false", "echo false true"),
            (no_pod_is_pending(), "echo shop web 0/1 Pending", "true"),
            (offer, "echo /UDP; echo admin/TCP", "echo /TCP"),
            (recovery(&Subject::new("Pod", "shop", "web")), "echo Running False", "echo Succeeded False"),
            (renews_lease("kube-scheduler"), "echo 12:00", "echo 12:00$slept"),
        ] {
            assert!(!passes(&check, faulty) && passes(&check, well), "{check}");
        }
    }
}
