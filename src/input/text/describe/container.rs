//! This reads the spec and the status of one container in a described pod or template.

use serde_json::{Value, json};

use super::common::{bracketed, quantities};
use super::outline::OutlineEntry;
use crate::input::text::line::{PastedLine, word};
use crate::input::text::syntax::{self, number_or_text};
use crate::model::Shown;

/// The fields of a container that `describe` never prints.
pub const HIDDEN: [&str; 11] = [
    "securityContext",
    "lifecycle",
    "imagePullPolicy",
    "workingDir",
    "restartPolicy",
    "terminationMessagePolicy",
    "terminationMessagePath",
    "ports.hostIP",
    "livenessProbe.httpGet.httpHeaders",
    "readinessProbe.httpGet.httpHeaders",
    "startupProbe.httpGet.httpHeaders",
];

pub fn spec(name: &str, entry: &OutlineEntry) -> Shown {
    let mut container = entry.shown_as(json!({"name": name}));
    for child in &entry.children {
        let (path, value) = match child.key {
            "Image" => ("image", child.shown()),
            "Port" | "Ports" => ("ports", ports(child, entry.get("Host Port").or(entry.get("Host Ports")))),
            "Command" => ("command", words(child)),
            "Args" => ("args", words(child)),
            "Limits" => ("resources.limits", quantities(child)),
            "Requests" => ("resources.requests", quantities(child)),
            "Liveness" => ("livenessProbe", child.shown_as(probe(child.value))),
            "Readiness" => ("readinessProbe", child.shown_as(probe(child.value))),
            "Startup" => ("startupProbe", child.shown_as(probe(child.value))),
            "Environment Variables from" => ("envFrom", sources(child)),
            "Environment" | "Environment Variables" => ("env", variables(child)),
            "Mounts" | "Volume Mounts" => ("volumeMounts", mounts(child)),
            _ => continue,
        };
        container.set(path, value);
    }
    container
}

/// None until the kubelet has reported on it.
pub fn status(name: &str, entry: &OutlineEntry) -> Option<Shown> {
    let mut status = entry.shown_as(json!({"name": name}));
    status.set("state", state(entry.get("State")?));
    let fields = [
        ("lastState", entry.get("Last State").or(entry.get("Last Termination State")).map(state)),
        ("ready", entry.get("Ready").map(OutlineEntry::flag)),
        ("restartCount", entry.get("Restart Count").and_then(OutlineEntry::number)),
        ("image", entry.given("Image").map(OutlineEntry::shown)),
        ("imageID", entry.given("Image ID").map(OutlineEntry::shown)),
        ("containerID", entry.given("Container ID").map(OutlineEntry::shown)),
    ];
    for (path, value) in fields {
        if let Some(value) = value {
            status.set(path, value);
        }
    }
    Some(status)
}

fn state(entry: &OutlineEntry) -> Shown {
    let mut detail = entry.proof().map();
    for child in &entry.children {
        let (path, value) = match child.key {
            "Reason" => ("reason", Some(child.shown())),
            "Message" => ("message", Some(child.shown_as(child.long_text()))),
            "Exit Code" => ("exitCode", child.number()),
            "Signal" => ("signal", child.number()),
            "Started" => ("startedAt", child.time()),
            "Finished" => ("finishedAt", child.time()),
            _ => continue,
        };
        value.into_iter().for_each(|value| detail.set(path, value));
    }
    let mut state = entry.proof().map();
    state.insert(&entry.value.to_lowercase(), detail);
    state
}

/// `80/TCP, 9090/TCP (metrics)`. The names came with kubectl 1.34.
fn ports(entry: &OutlineEntry, host: Option<&OutlineEntry>) -> Shown {
    let mut host_ports =
        syntax::commas(host.map_or("", |host| host.value)).map(|port| syntax::numbers(port).first().copied());
    let (proof, host) = (entry.proof(), host.map(OutlineEntry::proof));
    let port = |text| {
        let (port, name) = word(text);
        let (number, protocol) = port.split_once('/')?;
        let mut port = proof.of(json!({"containerPort": number.parse::<u32>().ok()?, "protocol": protocol}));
        if !name.is_empty() {
            port.set("name", proof.of(name.trim_matches(['(', ')'])));
        }
        if let Some((host, number @ 1..)) = host.as_ref().zip(host_ports.next().flatten()) {
            port.set("hostPort", host.of(number));
        }
        Some(port)
    };
    proof.list(syntax::commas(entry.value).filter_map(port))
}

/// An argument with line breaks cannot be told from several.
fn words(entry: &OutlineEntry) -> Shown {
    entry.proof().list(entry.items().map(|(line, text)| line.proof().of(text)))
}

fn probe(text: &str) -> Value {
    let (action, settings) = text.rsplit_once("delay=").unwrap_or((text, ""));
    let (method, target) = word(action.trim_end());
    let at = |host: &str, port: &str| {
        let mut target = json!({"port": number_or_text(port)});
        if !host.is_empty() {
            target["host"] = host.into();
        }
        target
    };
    let mut probe = match method {
        "exec" => json!({"exec": {"command": bracketed(target)}}),
        "tcp-socket" => json!({"tcpSocket": target.rsplit_once(':').map(|(host, port)| at(host, port))}),
        "grpc" => {
            let (address, service) = word(target);
            let port = address.rsplit(':').next().unwrap_or_default();
            json!({"grpc": {"port": number_or_text(port), "service": service}})
        }
        "http-get" => {
            let (scheme, rest) = target.split_once("://").unwrap_or(("http", target));
            let (address, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            let (host, port) = address.rsplit_once(':').unwrap_or((address, ""));
            let mut get = at(host, port);
            // kubectl escapes the query as a part of the path.
            (get["path"], get["scheme"]) = (path.replace("%3F", "?").into(), scheme.to_uppercase().into());
            json!({"httpGet": get})
        }
        _ => json!({}),
    };
    let fields = ["initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"];
    fields.into_iter().zip(syntax::numbers(settings)).for_each(|(field, number)| probe[field] = number.into());
    probe
}

/// `db-login  Secret with prefix 'DB_'  Optional: false`
fn sources(entry: &OutlineEntry) -> Shown {
    let source = |(line, text): (&PastedLine, &str)| {
        let (name, rest) = word(text);
        let field = match word(rest).0 {
            "Secret" => "secretRef",
            "ConfigMap" => "configMapRef",
            _ => return None,
        };
        let mut source = json!({field: {"name": name, "optional": text.ends_with("true")}});
        if let Some(prefix) = rest.split('\'').nth(1) {
            source["prefix"] = prefix.into();
        }
        Some(line.proof().of(source))
    };
    entry.proof().list(entry.items().filter_map(source))
}

fn variables(entry: &OutlineEntry) -> Shown {
    let variable = |child: &OutlineEntry| {
        let mut variable = json!({"name": child.key});
        let Some(source) = value_source(child.value) else {
            variable["value"] = if child.children.is_empty() { child.value.into() } else { child.long_text().into() };
            return child.line.proof_of(&child.line.text, "env.value").of(variable);
        };
        variable["valueFrom"] = source;
        child.shown_as(variable)
    };
    entry.proof().list(entry.children.iter().filter(|child| !child.key.is_empty()).map(variable))
}

fn value_source(text: &str) -> Option<Value> {
    if let Some(rest) = text.strip_prefix("<set to the key '") {
        let [key, relation, name] = *rest.splitn(4, '\'').take(3).collect::<Vec<_>>() else { return None };
        let field = if relation.contains("secret") { "secretKeyRef" } else { "configMapKeyRef" };
        return Some(json!({field: {"name": name, "key": key, "optional": text.ends_with("true")}}));
    }
    let source = text.strip_suffix(')')?.rsplit_once('(')?.1;
    match source.strip_prefix("v1:") {
        Some(path) => Some(json!({"fieldRef": {"apiVersion": "v1", "fieldPath": path}})),
        None => (source.starts_with("limits.") || source.starts_with("requests."))
            .then(|| json!({"resourceFieldRef": {"resource": source}})),
    }
}

/// `/data from store (rw,path="db")`
fn mounts(entry: &OutlineEntry) -> Shown {
    let mount = |(line, text): (&PastedLine, &str)| {
        let (path, rest) = text.rsplit_once(" from ")?;
        let (name, flags) = word(rest);
        let mut mount = json!({"name": name, "mountPath": path, "readOnly": flags.starts_with("(ro")});
        if let Some(sub_path) = flags.split('"').nth(1) {
            mount["subPath"] = sub_path.into();
        }
        Some(line.proof().of(mount))
    };
    entry.proof().list(entry.items().filter_map(mount))
}
