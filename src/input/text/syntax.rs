//! kubectl prints labels, selectors, ports and addresses in short forms. These functions turn them back into the API's
//! fields.

use serde_json::{Map, Value, json};

use crate::model::label_syntax;

/// What kubectl prints for a value that is not set.
pub fn is_none(text: &str) -> bool {
    matches!(text, "" | "<none>" | "<unset>" | "<nil>" | "<unknown>" | "<pending>" | "N/A")
}

pub fn commas(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|item| !is_none(item))
}

/// `a=b,c=d`
pub fn labels(text: &str) -> Value {
    commas(text).filter_map(|pair| pair.split_once('=')).collect()
}

/// `a=b,c in (d,e)` as a `LabelSelector`.
pub fn selector(text: &str) -> Option<Value> {
    if text.starts_with("<none>") || text.is_empty() {
        return Some(json!({}));
    }
    let (mut equal, mut others) = (Map::new(), Vec::new());
    for clause in label_syntax::parse(text).ok()?.clauses() {
        match (clause.operator.as_str(), &*clause.values) {
            ("In", [value]) if !text.contains(&format!("{} in", clause.key)) => {
                equal.insert(clause.key.to_string(), value.as_str().into());
            }
            _ => others.push(json!({"key": clause.key, "operator": clause.operator, "values": *clause.values})),
        }
    }
    let parts = [
        ("matchLabels", !equal.is_empty(), Value::from(equal)),
        ("matchExpressions", !others.is_empty(), others.into()),
    ];
    Some(parts.into_iter().filter(|(_, is_set, _)| *is_set).map(|(key, _, value)| (key, value)).collect())
}

/// A port's number or name, a count or a percentage.
pub fn number_or_text(text: &str) -> Value {
    text.parse::<u32>().map_or_else(|_| text.into(), Into::into)
}

/// The numbers in `1 desired | 2 updated`, in order.
pub fn numbers(text: &str) -> Vec<u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

/// `RWO,ROX`
pub fn access_modes(text: &str) -> Value {
    let long = |mode| match mode {
        "RWO" => "ReadWriteOnce",
        "ROX" => "ReadOnlyMany",
        "RWX" => "ReadWriteMany",
        "RWOP" => "ReadWriteOncePod",
        other => other,
    };
    commas(text).map(long).collect()
}

/// A load balancer's addresses, for `status.loadBalancer.ingress`.
pub fn balancer_addresses(text: &str) -> Value {
    let addresses = commas(text).map(|address| super::line::word(address).0);
    let entry = |address: &str| match address.parse::<std::net::IpAddr>() {
        Ok(_) => json!({"ip": address}),
        Err(_) => json!({"hostname": address}),
    };
    addresses.map(entry).collect()
}

/// `10.0.0.1:80,10.0.0.2:80 + 3 more...`
pub struct Addresses<'a> {
    pub ips: Vec<&'a str>,
    pub ports: Vec<u32>,
    pub is_whole: bool,
}

pub fn addresses(text: &str) -> Addresses<'_> {
    let (listed, more) = text.split_once(" + ").unwrap_or((text, ""));
    let mut found =
        Addresses { ips: Vec::new(), ports: Vec::new(), is_whole: more.is_empty() || more.starts_with("0 ") };
    for address in commas(listed) {
        let with_port = address.rsplit_once(':').filter(|(ip, _)| !ip.contains(':') || ip.ends_with(']'));
        let ip = with_port.map_or(address, |(ip, _)| ip.trim_matches(['[', ']']));
        let port = with_port.and_then(|(_, port)| port.parse().ok());
        found.ips.extend(Some(ip).filter(|ip| !found.ips.contains(ip)));
        found.ports.extend(port.filter(|port| !found.ports.contains(port)));
    }
    found
}

/// `ReplicaSet/cart-5d9`
pub fn owner(text: &str) -> Option<Value> {
    let (kind, name) = text.split_once('/')?;
    Some(json!([{"kind": kind, "name": name, "controller": true}]))
}
