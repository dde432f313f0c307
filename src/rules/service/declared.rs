//! Puts the ports that a pod declares into words.

use crate::facts::ports::declared;
use crate::model::{ContainerPort, PodSpec};

/// `web 8080/TCP, 9102/TCP`
pub fn describe(spec: &PodSpec) -> String {
    let ports: Vec<_> = declared(spec).map(title).collect();
    if ports.is_empty() { "no ports".into() } else { crate::wording::words::some(ports) }
}

/// The field of the first declared port, for citing it.
pub fn first_field(spec: &PodSpec) -> String {
    match spec.containers.iter().position(|container| !container.ports.is_empty()) {
        Some(index) => format!("spec.containers[{index}].ports[0].containerPort"),
        None => "spec.containers[0].name".into(),
    }
}

/// `web 8080/TCP`
pub fn title(port: &ContainerPort) -> String {
    format!("{} {}/{}", port.name, port.container_port, port.protocol).trim().to_string()
}
