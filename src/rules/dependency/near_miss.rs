//! Finds the Service that a wrong address was probably meant for.

use itertools::Itertools;

use crate::facts::Facts;
use crate::facts::dependencies::{AddressHolder, Call, CallTarget};
use crate::facts::logs::{Address, Product};
use crate::model::similar::{self, Sketch};
use crate::model::{Found, Protocol, Service, label_names};

pub struct Meant<'a> {
    pub service: &'a Found<Service>,
    /// The address that reaches it from the client.
    pub address: Address,
    /// Whether the name differs by a slip, and not merely by a word.
    pub is_close: bool,
}

pub fn meant<'a>(facts: &Facts<'a>, call: &Call<'a>) -> Option<Meant<'a>> {
    let (own, asked) = (call.pod.namespace(), call.address.as_ref()?);
    let (service, is_close) = match &call.target {
        CallTarget::Service(service) => (*service, true),
        CallTarget::Missing(missing) => {
            let near = || {
                [missing.namespace(), own]
                    .into_iter()
                    .dedup()
                    .flat_map(|namespace| facts.services_around(namespace, &missing.name))
            };
            let sketch = Sketch::of(&missing.name);
            let alike = near().filter(|(_, other)| !sketch.is_far_from(*other)).map(|(service, _)| service);
            let is_related = |service: &&Found<Service>| label_names::are_related(service.name(), &missing.name);
            let namesakes = || {
                let all = &facts.snapshot.services;
                all.chunk_by(|a, b| a.namespace() == b.namespace())
                    .filter_map(|list| facts.service(list[0].namespace(), &missing.name))
            };
            let best = |services: Vec<&'a Found<Service>>| {
                services.into_iter().min_by_key(|it| (!offers(it, asked), it.is_headless()))
            };
            let close = (facts.service(own, &missing.name))
                .or_else(|| {
                    best(alike.filter(|service| similar::is_near_miss(service.name(), &missing.name)).collect())
                })
                .or_else(|| by_variable(facts, call).filter(|service| asked.port.is_some() && offers(service, asked)));
            let far = || {
                // A distant name counts only beside a failure.
                call.failure.as_ref()?;
                let elsewhere = namesakes().exactly_one().ok();
                elsewhere
                    .or_else(|| best(near().map(|(service, _)| service).filter(is_related).collect()))
                    .or_else(|| by_variable(facts, call))
            };
            close.map(|service| (service, true)).or_else(|| Some((far()?, false)))?
        }
        _ => {
            let product = call.failure.as_ref().and_then(|it| it.complaint.product).map(Product::port);
            let is_server = |service: &&Found<Service>| {
                asked.port.or(product).is_some_and(|port| service.spec.ports.iter().any(|it| it.port == port))
            };
            let only = || {
                facts
                    .services_around(own, "")
                    .map(|(service, _)| service)
                    .filter(is_server)
                    .filter(|it| !it.is_headless())
                    .exactly_one()
                    .ok()
            };
            (
                by_variable(facts, call)
                    .or_else(only)
                    .filter(|service| !facts.services_of(call.pod).iter().any(|it| it.name() == service.name()))?,
                false,
            )
        }
    };
    let host = match &call.target {
        CallTarget::Service(_) if asked.ip().is_none() => asked.host.to_string(),
        _ if service.namespace() == own => service.name().into(),
        _ => format!("{}.{}", service.name(), service.namespace()),
    };
    let port = asked.port.map(|port| nearest_port(facts, service, port));
    Some(Meant { service, address: Address::new(&host, port), is_close })
}

/// The Service that a variable such as `CART_SERVICE_ADDR` is named after.
fn by_variable<'a>(facts: &Facts<'a>, call: &Call) -> Option<&'a Found<Service>> {
    let (AddressHolder::Variable(name, _) | AddressHolder::ConfigMap(_, name)) = &call.setting.as_ref()?.holder else {
        return None;
    };
    let stem = name.rsplit_once('_')?.0.to_ascii_lowercase().replace('_', "-");
    let folded = similar::folded(&stem);
    let longer = format!("{folded}service");
    let names = [folded.as_str(), longer.as_str(), folded.strip_suffix("service").unwrap_or(&folded)];
    let is_named = |service: &&Found<Service>| {
        names.iter().any(|name| service.name().bytes().filter(u8::is_ascii_alphanumeric).eq(name.bytes()))
    };
    let sketches = names.map(Sketch::of);
    let alike = facts.services_around(call.pod.namespace(), &stem).filter(|(_, own)| sketches.contains(own));
    alike.map(|(service, _)| service).find(is_named)
}

fn offers(service: &Service, asked: &Address) -> bool {
    asked.port.is_none_or(|asked| service.spec.ports.iter().any(|port| port.port == asked))
}

/// The port that was asked for, else the one that leads to it, else the one nearest in number.
fn nearest_port(facts: &Facts, service: &Service, asked: u32) -> u32 {
    let pods = facts.pods_of_service(service);
    let leads_there =
        |port| pods.first().and_then(|pod| crate::facts::ports::resolve(facts, &pod.spec, port)) == Some(asked);
    let ports = service.spec.ports.iter().filter(|port| port.protocol == Protocol::default() && !service.is_headless());
    ports
        .min_by_key(|port| (port.port != asked, !leads_there(port), port.port.abs_diff(asked)))
        .map_or(asked, |port| port.port)
}
