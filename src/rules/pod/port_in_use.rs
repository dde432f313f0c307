//! Finds what holds the port that a process could not open.

use itertools::Itertools;

use super::commands::node_title;
use crate::facts::container::PodContainer;
use crate::facts::logs::Pattern;
use crate::model::{Container, Finding, Fix, Reason};
use crate::wording::words::some;

pub fn port_in(message: &str) -> Option<u32> {
    static BOUND: Pattern = Pattern::new(r"(?:(?i:port):? |[\s\]*]:|\.\d+:|:::|', )PORT");
    BOUND.all(message).last()?.port()
}

/// Another container of the pod that takes one of this one's ports, and that port.
pub fn holder<'a>(container: &PodContainer<'a>, port: Option<u32>) -> Option<(&'a Container, u32)> {
    // Istio's agent does not declare its status port.
    static STATUS_PORT: Pattern = Pattern::new(r#""statusPort": ?PORT"#);
    let takes = |other: &Container, port: u32| {
        other.ports.iter().any(|it| it.container_port == port && it.protocol == Default::default())
            || other.env.iter().any(|it| STATUS_PORT.find(&it.value).and_then(|found| found.port()) == Some(port))
    };
    let own = container.spec()?.ports.iter().filter(|it| it.protocol == Default::default()).map(|it| it.container_port);
    let others = container.pod.spec.long_running().filter(|other| other.name != container.status.name).collect_vec();
    others.into_iter().cartesian_product(port.into_iter().chain(own)).find(|(other, port)| takes(other, *port))
}

pub fn explain(container: &PodContainer, port: Option<u32>, finding: Finding) -> Finding {
    let (name, holder) = (container.name_in_text(), holder(container, port));
    let port = holder.map(|(_, port)| port).or(port);
    let others = some(
        container.pod.spec.long_running().map(|other| &other.name).filter(|other| **other != container.status.name),
    );
    let number = port.map_or("the port".into(), |port| format!("port {port}"));
    let advice = match holder {
        Some((other, _)) if other.name == "istio-proxy" => format!(
            "Take statusPort out of the pod template's proxy.istio.io/config annotation, or set it to another than {number}"
        ),
        Some((other, _)) => {
            format!("Give {name} or {} another port. The containers of a pod share one network", other.name)
        }
        None if container.pod.spec.host_network => {
            format!("Find what holds {number} on {}, since the pod uses the host network", node_title(container.pod))
        }
        None if !others.is_empty() => {
            format!("See whether {others} listens on {number} too. The containers of a pod share one network")
        }
        None => format!("See why {name} opens {number} twice"),
    };
    finding
        .reason(Reason::PortInUse)
        .value("port", port)
        .details("port", holder.map(|(other, port)| format!("{port} is taken by container {}", other.name)))
        .fix(Fix::advice(advice))
}
