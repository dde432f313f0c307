//! This module turns the text of one item into a typed object.

use std::ops::ControlFlow;
use std::sync::{Arc, LazyLock};

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use twox_hash::XxHash3_64;

use super::form::Form;
pub use super::form::KindHints;
use super::identify::{self, Head};
use super::limits::Limits;
use super::metrics::usage;
use super::yaml::{self, Fault, outline};
use crate::model::kinds::HeldAs;
use crate::model::*;

/// ConfigMaps that configure a load balancer are far smaller than this.
const LARGEST_BODY: usize = 256 << 10;
/// After this many syntax errors in a row, the slow parser gets only the items that could be objects.
const MAX_FAILURES: usize = 100;

macro_rules! objects {
    ($($variant:ident($type:ty) in $list:ident for $views:pat,)+) => {
        pub enum AnyFound {
            $($variant(Found<$type>),)+
        }

        impl AnyFound {
            fn read(text: Form, kind: &str, from: Provenance) -> Result<Self, String> {
                match kinds::held_as(kind) {
                    $($views => from.found(kind, text.read()?).map(Self::$variant),)+
                }
            }

            fn knowing(mut self, known: Known) -> Self {
                match &mut self {
                    $(Self::$variant(object) => object.known = known,)+
                }
                self
            }

            pub fn meta(&self) -> (Word, &Meta) {
                match self {
                    $(Self::$variant(object) => (object.kind, object.meta()),)+
                }
            }

            pub fn fingerprint(&self) -> u64 {
                match self {
                    $(Self::$variant(object) => object.fingerprint,)+
                }
            }

            pub fn add_to(self, snapshot: &mut Snapshot) {
                match self {
                    $(Self::$variant(object) => snapshot.$list.push(object),)+
                }
            }
        }
    };
}

objects! {
    Pod(Pod) in pods for HeldAs::Pod,
    Service(Service) in services for HeldAs::Service,
    Slice(EndpointSlice) in slices for HeldAs::Slice,
    Endpoints(Endpoints) in endpoints for HeldAs::Endpoints,
    Workload(Workload) in workloads for HeldAs::Workload,
    Node(Node) in nodes for HeldAs::Node,
    Event(Event) in events for HeldAs::Event,
    NetworkPolicy(NetworkPolicy) in network_policies for HeldAs::NetworkPolicy,
    Budget(Budget) in budgets for HeldAs::Budget,
    Claim(Claim) in claims for HeldAs::Claim,
    Lease(Lease) in leases for HeldAs::Lease,
    Other(Other) in others for HeldAs::Body | HeldAs::Head,
}

impl AnyFound {
    /// An object that was put together from pasted text, and shows only the fields that are `known`.
    pub fn pasted(kind: &str, mut body: Value, origin: Origin, known: Known) -> Result<Self, String> {
        let from = Provenance { origin, fingerprint: XxHash3_64::oneshot(body.to_string().as_bytes()) };
        body["metadata"]["pasted"] = true.into();
        let mut object = Self::read(Form::Tree(&body), kind, from)?;
        if let (Self::Other(other), true) = (&mut object, keeps_body(kind)) {
            Arc::make_mut(&mut other.data).body = body;
        }
        Ok(object.knowing(known))
    }
}

pub enum Item {
    Live(AnyFound),
    /// An object without a type is malformed, which the manifest rules explain.
    Manifest(Found<Manifest>, Option<AnyFound>),
    Record(Value),
    Unreadable(Unreadable),
}

pub struct Unreadable {
    /// As far as it can be made out; its parts may be empty.
    pub subject: Subject,
    pub line: u32,
    pub reason: String,
}

#[derive(Clone, Copy)]
struct Provenance {
    origin: Origin,
    fingerprint: u64,
}

impl Provenance {
    fn found<T: Resource>(self, kind: &str, object: T) -> Result<Found<T>, String> {
        if object.meta().name.is_empty() { Err("it has no metadata.name".into()) } else { Ok(self.wrap(kind, object)) }
    }

    fn wrap<T>(self, kind: &str, data: T) -> Found<T> {
        Found {
            kind: kind.into(),
            origin: self.origin,
            fingerprint: self.fingerprint,
            known: Known::default(),
            data: Arc::new(data),
        }
    }
}

/// Parses the items of one batch.
pub struct Parser<'a> {
    pub limits: &'a Limits,
    failures: usize,
}

impl<'a> Parser<'a> {
    pub fn new(limits: &'a Limits) -> Self {
        Self { limits, failures: 0 }
    }

    pub fn parse(&mut self, text: &str, origin: Origin, hints: KindHints) -> Item {
        let from = Provenance { origin, fingerprint: XxHash3_64::oneshot(text.as_bytes()) };
        if let Some(object) = directly(text, from, hints, self.limits) {
            self.failures = 0;
            return Item::Live(object);
        }
        if self.failures >= MAX_FAILURES && !text.contains("metadata") {
            let (subject, reason) = (Subject::new("", "", ""), "it is no object".into());
            return Item::Unreadable(Unreadable { subject, line: origin.line, reason });
        }
        let value = yaml::to_value(text, self.limits);
        self.failures = if value.is_ok() { 0 } else { self.failures + 1 };
        match value {
            Ok(value) => from_tree(text, value, from, hints),
            Err(Fault::Limit(reason)) => unreadable(text, origin.line, reason),
            Err(Fault::Syntax { message, line }) => unreadable(
                text,
                origin.line.saturating_add(line - 1),
                format!("it is not valid YAML or JSON: {message}"),
            ),
        }
    }
}

/// Reads a live object straight into its type, building nothing that the type leaves out.
fn directly(text: &str, from: Provenance, hints: KindHints, limits: &Limits) -> Option<AnyFound> {
    let form = Form::Text(text, limits.depth);
    let kind = identify::kind(&Head::at_start(text, hints).or_else(|| form.read().ok())?, form, hints)?;
    if keeps_body(&kind) && text.len() <= LARGEST_BODY || usage::is_kind(&kind) {
        return None;
    }
    AnyFound::read(form, &kind, from).ok().filter(|object| object.meta().1.is_live())
}

fn keeps_body(kind: &str) -> bool {
    kinds::held_as(kind) == HeldAs::Body
}

fn from_tree(text: &str, mut value: Value, from: Provenance, hints: KindHints) -> Item {
    if let Some(metadata) = value.get_mut("metadata").and_then(Value::as_object_mut) {
        let generated = metadata.get("generateName").cloned().filter(|_| !metadata.contains_key("name"));
        metadata.extend(generated.map(|name| ("name".into(), name)));
    }
    let form = Form::Tree(&value);
    let kind = form.read::<Head>().ok().and_then(|head| identify::kind(&head, form, hints));
    // A kubeconfig or a kustomization has a kind too, but no name.
    let Some(kind) = kind.filter(|kind| kinds::named(kind).is_some() || value["metadata"].get("name").is_some()) else {
        return Item::Record(value);
    };
    if usage::is_kind(&kind) {
        return Item::Record(value);
    }
    let mut object = AnyFound::read(form, &kind, from);
    if let Ok(AnyFound::Other(other)) = &mut object
        && keeps_body(&kind)
    {
        Arc::make_mut(&mut other.data).body = value.clone();
    }
    match (written_subject(&value, &kind), object) {
        (Some(subject), object) => {
            let manifest = Manifest {
                subject,
                body: value,
                non_strings: non_strings(text),
                unreadable: object.as_ref().err().cloned(),
            };
            Item::Manifest(from.wrap(&kind, manifest), object.ok())
        }
        (None, Ok(object)) => Item::Live(object),
        (None, Err(reason)) => unreadable(text, from.origin.line, reason),
    }
}

/// The subject of an object that shows no sign of having been through an API server.
fn written_subject(value: &Value, kind: &str) -> Option<Subject> {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Signs {
        name: Str,
        namespace: Str,
        uid: Str,
        resource_version: Str,
        creation_timestamp: Str,
    }
    let signs: Signs = lenient::from_value(&value["metadata"]).ok()?;
    let has_status =
        ["phase", "conditions", "observedGeneration"].iter().any(|field| value["status"].get(field).is_some());
    let is_live = has_status
        || kind == "Event"
        || [&signs.uid, &signs.resource_version, &signs.creation_timestamp].iter().any(|sign| !sign.is_empty());
    (!is_live && !signs.name.is_empty()).then(|| Subject::new(kind, &signs.namespace, &signs.name))
}

/// kubectl reads YAML 1.1, in which `yes`, `off` and `1_000` are not strings either.
pub fn non_strings(text: &str) -> Vec<(String, String)> {
    static NON_STRING: LazyLock<Regex> = LazyLock::new(|| {
        let boolean = "[yYnN]|[Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|[Oo]n|ON|[Oo]ff|OFF";
        let number = r"[-+]?(?:\d[\d_]*(?:\.[\d_]*)?|\.\d+)(?:[eE][-+]?\d{1,2})?|[-+]?0x[\da-fA-F_]+|[-+]?0o[0-7_]+|[-+]?0b[01_]+";
        Regex::new(&format!("^(?:{boolean}|{number})$")).expect("valid")
    });
    let mut found = Vec::new();
    outline::visit(text, |field| {
        found.extend(
            field.plain.filter(|plain| NON_STRING.is_match(plain)).map(|plain| (field.path.into(), plain.into())),
        );
        ControlFlow::Continue(())
    });
    found
}

pub fn unreadable(text: &str, line: u32, reason: String) -> Item {
    Item::Unreadable(Unreadable { subject: identify::salvage(text), line, reason })
}
