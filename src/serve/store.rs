//! The store holds all that is served. It reads the input once and keeps it compressed in memory, so that the input may
//! go away, and nothing of an encrypted one reaches the disk.

use std::io::{self, Read};
use std::ops::Range;

use base64::prelude::*;
use foldhash::HashMap;
use itertools::Itertools;
use serde_json::Value;

use super::packed::{self, COMPRESSION_LEVEL, PackedObjects};
use super::resources::{self, ServedType};
use crate::browse::{self, whole};
use crate::input::reread::Sources;
use crate::input::yaml::{self, refill::Wanted};
use crate::mask::{self, MARK};
use crate::model::{AnyObject, Log, LogSource, Origin, Snapshot};

pub struct Store {
    pub resources: Vec<ServedType>,
    pub sources: Sources<'static>,
    pub is_masked: bool,
    snapshot: &'static Snapshot,
    objects: PackedObjects,
    parser: whole::Parser<'static>,
    /// Each is compressed by itself.
    logs: HashMap<Origin, Vec<u8>>,
}

impl Store {
    /// Serves the last of the dataset's snapshots. Logs come from the last snapshot that has them.
    pub fn new(sources: Sources<'static>, snapshot: &'static Snapshot, is_masked: bool) -> io::Result<Self> {
        let definitions = browse::definitions(snapshot, sources).map_err(io::Error::other)?;
        let resources = resources::all(snapshot, &definitions);
        let origins = resources.iter().flat_map(|resource| &resource.of.objects).map(|object| object.origin);
        let (objects, parser) = (PackedObjects::read(sources, origins)?, whole::Parser::new(sources.limits));
        let mut store = Self { resources, sources, is_masked, snapshot, objects, parser, logs: HashMap::default() };
        store.pack_logs()?;
        let versions = store.resources.iter().map(|resource| store.stated_version(resource)).collect_vec();
        for (resource, stated) in store.resources.iter_mut().zip(versions) {
            resource.version = stated.unwrap_or_else(|| resource.version.clone());
        }
        Ok(store)
    }

    fn pack_logs(&mut self) -> io::Result<()> {
        let logs = self.sources.dataset.snapshots.iter().rev().flat_map(|snapshot| &snapshot.logs);
        let origins = logs.unique_by(|log| name_of(&log.source)).map(|log| log.origin).sorted().dedup().collect_vec();
        let pack = |origin, reader: &mut dyn Read| {
            let Ok(mut encoder) = zstd::Encoder::new(Vec::new(), COMPRESSION_LEVEL) else { return };
            // A read error ends the log, and was reported as damage when the input was loaded.
            let _ = io::copy(reader, &mut encoder);
            self.logs.extend(encoder.finish().map(|packed| (origin, packed)));
        };
        self.sources.stream(&origins, pack).map_err(io::Error::other)
    }

    /// Objects cannot be converted, so a type is served in the version that it was collected in.
    fn stated_version(&self, resource: &ServedType) -> Option<String> {
        let first = resource.of.objects.first().filter(|_| !resource.of.group.is_empty())?;
        let body = yaml::to_value(&self.objects.text(first.origin).ok()?, self.sources.limits).ok()?;
        Some(body["apiVersion"].as_str()?.rsplit_once('/')?.1.into())
    }

    pub fn snapshot(&self) -> &'static Snapshot {
        self.snapshot
    }

    pub fn resource(&self, group: &str, plural: &str) -> Option<&ServedType> {
        self.resources.iter().find(|resource| resource.of.group == group && resource.of.plural == plural)
    }

    /// The indexes of a namespace's objects, and why there may have been more. With none of them, that is an error.
    pub fn in_scope(&self, resource: &ServedType, namespace: &str) -> Result<(Range<usize>, Option<String>), String> {
        let (of, coverage) = (&resource.of, &self.snapshot.coverage);
        let namespace = if of.is_namespaced { namespace } else { "" };
        let range = match namespace {
            "" => 0..of.objects.len(),
            _ => {
                let end = |is_before: fn(&str, &str) -> bool| {
                    of.objects.partition_point(|object| is_before(object.namespace(), namespace))
                };
                end(|own, wanted| own < wanted)..end(|own, wanted| own <= wanted)
            }
        };
        if coverage.is_complete(&of.coverage_key, namespace) {
            return Ok((range, None));
        }
        let (name, reason) = (resource.of.resource(), coverage.shortfall(&of.coverage_key, namespace));
        let place = if namespace.is_empty() { String::new() } else { format!(" in namespace {namespace}") };
        match &*reason {
            "not collected" if !range.is_empty() => {
                Ok((range, Some(format!("there may be more {name}{place}: the input has no full list of them"))))
            }
            _ if !range.is_empty() => Ok((range, Some(format!("there may be more {name}{place}: {reason}")))),
            "not collected" => Err(format!("{name}{place} were not collected, so there may be some")),
            _ => Err(format!("{name}{place} were not collected, so there may be some: {reason}")),
        }
    }

    pub fn log(&self, origin: Origin) -> io::Result<impl Read> {
        zstd::Decoder::with_buffer(&self.logs.get(&origin).ok_or_else(packed::changed)?[..])
    }

    /// Lends an object to `work` as it was collected, in the form that its resource is served in.
    pub fn with_unmasked<T>(
        &self,
        resource: &ServedType,
        object: &AnyObject,
        wanted: Wanted,
        work: impl FnOnce(&mut Value) -> T,
    ) -> io::Result<T> {
        self.parser.with_object(&self.objects.text(object.origin)?, &resource.of, wanted, |body| {
            body["apiVersion"] = resource.api_version().into();
            if resource.of.coverage_key == "Event" {
                to_core_event(body);
            }
            work(body)
        })
    }

    pub fn mask(&self, body: &mut Value) {
        if self.is_masked {
            mask::value(body);
        }
        // Clients refuse the whole object if these are not base64.
        let field = if body["kind"] == "Secret" { "data" } else { "binaryData" };
        for value in body.get_mut(field).and_then(Value::as_object_mut).into_iter().flat_map(|data| data.values_mut()) {
            if value.as_str().is_some_and(|text| text.contains(MARK)) {
                *value = BASE64_STANDARD.encode(MARK).into();
            }
        }
    }

    /// A pod's logs, the newest first, each with its snapshot.
    pub fn logs_of(&self, namespace: &str, pod: &str) -> Vec<(&'static Snapshot, &'static Log)> {
        let snapshots = self.sources.dataset.snapshots.iter().rev();
        snapshots.flat_map(|snapshot| snapshot.logs_of(namespace, pod).iter().map(move |log| (snapshot, log))).collect()
    }
}

fn name_of(log: &LogSource) -> (&str, &str, &str, bool) {
    (&log.namespace, &log.pod, &log.container, log.previous)
}

/// `kubectl describe` reads events from the core API, whose fields have other names than those of `events.k8s.io`.
fn to_core_event(event: &mut Value) {
    const RENAMED: [(&str, &str); 7] = [
        ("regarding", "involvedObject"),
        ("note", "message"),
        ("reportingController", "reportingComponent"),
        ("deprecatedSource", "source"),
        ("deprecatedCount", "count"),
        ("deprecatedFirstTimestamp", "firstTimestamp"),
        ("deprecatedLastTimestamp", "lastTimestamp"),
    ];
    let Some(fields) = event.as_object_mut() else { return };
    for (newer, core) in RENAMED {
        if let Some(value) = fields.shift_remove(newer) {
            fields.insert(core.into(), value);
        }
    }
}
