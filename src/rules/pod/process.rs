//! Turns a process's own complaint into a reason and a fix.

use itertools::Itertools;

use super::affected::Affected;
use super::commands::node_title;
use super::{disk, forbidden, logs, port_in_use, start_memory};
use crate::facts::container::{PodContainer, variable_sources};
use crate::facts::logs::{Complaint, Product, Sign};
use crate::model::{Finding, Fix, Reason, Subject};
use crate::wording::shell::kubectl;
use crate::wording::words::{brief, some};

/// The reason, and what the container does wrong.
pub fn meaning(sign: Sign) -> Option<(Option<Reason>, &'static str)> {
    Some(match sign {
        Sign::DiskFull => (Some(Reason::DiskFull), "has no space left on its disk"),
        Sign::FileDenied | Sign::ReadOnlyFiles => (Some(Reason::VolumePermission), "may not use its volume"),
        Sign::SharedMemoryFull => (None, "has filled its shared memory, /dev/shm"),
        Sign::MissingLibrary => (Some(Reason::Command), "needs a library that its image lacks"),
        Sign::ClientCertificate => (Some(Reason::Certificate), "does not accept the certificate of a client"),
        Sign::PortInUse => (Some(Reason::PortInUse), "finds its port in use"),
        Sign::Command => (Some(Reason::Command), "cannot run its command"),
        Sign::WrongPlatform => {
            (Some(Reason::ImageFormat), "is built for another processor, or its script lacks a #! line")
        }
        Sign::ConfigInvalid => (Some(Reason::ConfigInvalid), "rejects its configuration"),
        Sign::Forbidden => (Some(Reason::Forbidden), "is denied by the API server"),
        Sign::Certificate => (Some(Reason::Certificate), "does not accept a certificate"),
        Sign::DnsLoop => (Some(Reason::DnsLoop), "forwards DNS queries to itself"),
        Sign::MemoryTooLow => (Some(Reason::MemoryLimit), "has too low a memory limit to start"),
        Sign::TooManyConnections => (Some(Reason::DependencyConnections), "has too many connections"),
        _ => return None,
    })
}

/// Whether the complaint is about the container itself, and tells the reason.
pub fn is_own(container: &PodContainer, complaint: &Complaint) -> bool {
    let is_server = |product: Product| container.spec().is_none_or(|own| product.runs_in(own));
    let is_about_files = matches!(complaint.sign, Sign::FileDenied | Sign::ReadOnlyFiles);
    meaning(complaint.sign).is_some()
        && complaint.product.is_none_or(is_server)
        && (!is_about_files
            || disk::mount(container, &complaint.line.message).is_some()
            || !container.pod.knows("spec.containers.volumeMounts"))
}

pub fn explain(affected: &Affected, container: &PodContainer, complaint: &Complaint, finding: Finding) -> Finding {
    let (name, message) = (container.name_in_text(), &complaint.line.message);
    let finding = finding
        .reason(meaning(complaint.sign).and_then(|(reason, _)| reason))
        .detail("log", brief(message))
        .cite(complaint.line.evidence.clone());
    match complaint.sign {
        Sign::DiskFull => disk::full(affected, container, message, finding),
        Sign::FileDenied | Sign::ReadOnlyFiles => disk::denied(affected, container, complaint, finding),
        Sign::PortInUse => port_in_use::explain(container, port_in_use::port_in(message), finding),
        Sign::Command if message.starts_with("exec ") && message.ends_with("no such file or directory") => {
            command(affected, container, finding).fix(Fix::advice(
                "If the file is there, its interpreter is not: check its #! line, which Windows line endings break, or the C library that it was built for",
            ))
        }
        Sign::Command => command(affected, container, finding),
        Sign::ConfigInvalid => config(affected, container, finding),
        Sign::Forbidden => forbidden::explain(message, finding),
        Sign::MemoryTooLow => start_memory::too_low_to_start(affected, container, finding),
        Sign::WrongPlatform => finding
            .fix(Fix::advice(format!("Build the image of {name} for the platform of {}", node_title(container.pod)))),
        _ => finding.fix(Fix::advice(complaint.advice)),
    }
}

pub fn command(affected: &Affected, container: &PodContainer, finding: Finding) -> Finding {
    let fields = container.spec().into_iter().flat_map(|it| [("command", &it.command), ("args", &it.args)]);
    let stated = fields.filter(|(_, words)| !words.is_empty()).map(|(field, _)| field).collect_vec();
    let text = match (&stated[..], container.exit().is_some_and(|exit| exit.exit_code == 0)) {
        (_, true) => {
            format!(
                "Give {} a command that stays in the foreground, or run it as a Job. A server needs its daemon mode off, as \
                 with Redis's `daemonize no` or nginx's `daemon off;`",
                container.name_in_text()
            )
        }
        ([], _) => format!("Correct the entry point of the image of {}, or set a command", container.name_in_text()),
        _ => format!("Correct the {} of {} to what its image has", stated.join(" or "), container.name_in_text()),
    };
    finding
        .reason(Reason::Command)
        .cite_all(stated.iter().filter_map(|field| container.cite_spec(field)))
        .fix(affected.apply(text, kubectl("edit", &affected.subject)))
}

fn config(affected: &Affected, container: &PodContainer, finding: Finding) -> Finding {
    let pod = container.pod;
    let is_mounted = |name: &str| {
        container
            .spec()
            .is_none_or(|it| it.volume_mounts.is_empty() || it.volume_mounts.iter().any(|mount| mount.name == name))
    };
    let mounted = pod
        .spec
        .volumes
        .iter()
        .filter(|volume| is_mounted(&volume.name))
        .filter_map(|volume| volume.config_map.as_deref());
    let read = container.spec().into_iter().flat_map(variable_sources);
    let maps = mounted
        .chain(read.filter_map(|source| source.config_map.as_ref()))
        .filter(|map| map.name != "kube-root-ca.crt");
    let maps = maps.map(|map| Subject::new("ConfigMap", pod.namespace(), &map.name)).unique().collect_vec();
    let fix = match &maps[..] {
        [only] => Fix::run(
            format!("Correct the setting that the log names, which is probably in {only}"),
            kubectl("edit", only),
        ),
        [] => affected.apply("Correct the setting that the log names".into(), kubectl("edit", &affected.subject)),
        _ => Fix::run(
            "Correct the setting that the log names; to read more of it".to_string(),
            logs::command(pod, &container.status.name, true),
        ),
    };
    finding.detail("reads", some(&maps)).related(maps).fix(fix)
}

#[cfg(test)]
mod tests {
    use crate::model::Reason::*;
    use crate::rules::pod::fixtures::*;
    use crate::testing::{Dump, assert_says};

    const DENIED: &str = r#"leases.coordination.k8s.io is forbidden: User "system:serviceaccount:shop:web" cannot list resource "leases" in API group "coordination.k8s.io" in the namespace "shop""#;

    fn crashed(log: &str) -> Dump {
        web(&crashing("Error", 1)).file("logs/shop/web-2-a/web.log", log)
    }

    fn complaints() -> [(&'static str, crate::model::Reason, &'static str); 9] {
        [
            ("app: error while loading shared libraries: libz.so.1", Command, "an image that has the library"),
            ("Unable to authenticate the request: x509: certificate has expired", Certificate, "Find the client"),
            ("listen tcp :8080: bind: address already in use", PortInUse, "port 8080"),
            ("flag provided but not defined: -x", Command, "entry point"),
            ("yaml: line 3: mapping values are not allowed", ConfigInvalid, "Correct the setting"),
            (DENIED, Forbidden, "create role web-list-leases --verb=list,watch --resource=leases.coordination.k8s.io"),
            ("x509: certificate has expired or is not yet valid", Certificate, "Renew"),
            ("write /tmp/a: no space left on device", DiskFull, "node a"),
            ("plugin/loop: Loop (127.0.0.1:1 -> :53) detected", DnsLoop, "resolvConf"),
        ]
    }

    #[test]
    fn a_runs_last_error_gives_the_reason() {
        for (log, reason, advice) in complaints() {
            let root = crashed(log).only_root();
            assert_eq!(root.reason, Some(reason), "{log}");
            assert_says(&root, advice);
        }
    }

    #[test]
    fn an_error_before_an_unrelated_panic_does_not() {
        for (log, ..) in complaints() {
            assert_eq!(crashed(&format!("WARN {log}\npanic: index out of range")).only_root().reason, None, "{log}");
        }
    }

    #[test]
    fn nor_does_one_that_a_healthy_peer_prints_too() {
        let peer = with_pod(crashed(DENIED), "web-2-b", &format!("ready: true, {}", running("11:00:00")));
        let dump = peer.with("Pod", "shop/web-2-b", READY).file("logs/shop/web-2-b/web.log", DENIED);
        assert_eq!(dump.finding("pod.crash-loop").reason, None);
    }

    #[test]
    fn two_containers_that_declare_one_port_need_no_log() {
        let containers = "[{name: web, ports: [{containerPort: 80}]}, {name: proxy, ports: [{containerPort: 80}]}]";
        let root =
            web(&crashing("Error", 1)).with("Pod", POD, &format!("spec: {{containers: {containers}}}")).only_root();
        assert_says(&root, "80 is taken by container proxy");
    }

    #[test]
    fn a_denial_by_another_authorizer_gets_no_role() {
        let root =
            crashed(&format!("{DENIED}: GKE Warden authz [denied by managed-namespaces-limitation]")).only_root();
        assert!(root.fix.iter().all(|fix| fix.command.is_none()), "{root:#?}");
        assert_says(&root, "No Role helps");
    }

    #[test]
    fn no_command_grants_every_secret_of_the_cluster() {
        let denied = r#"User "system:serviceaccount:shop:web" cannot list resource "secrets" in API group "" at the cluster scope"#;
        assert_eq!(crashed(denied).only_root().fix[0].command, None);
    }
}
