//! A `Paste` collects what pasted files show. It is held until all files are read, because one file can explain
//! another.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::listed::Listed;
use super::log::PastedLog;
use super::output::PastedOutput;
use super::view::{ObjectView, PackedView, SeenAs};
use crate::model::series::Series;
use crate::model::{Gap, Known, Origin, Packed, Proof, Str, Unit};

/// Of one file or of several.
#[derive(Default)]
pub struct Paste {
    pub views: Vec<PackedView>,
    /// Pieces of YAML with the settings of a container, which do not say whose they are.
    pub containers: Vec<Packed>,
    pub logs: Vec<PastedLog>,
    pub outputs: Vec<PastedOutput>,
    pub units: Vec<Unit>,
    pub series: Vec<Series>,
    pub listed: Vec<Listed>,
    /// What `date` printed.
    pub dates: Vec<Timestamp>,
    /// The namespace of commands that name none, if one of kubectl's messages gives it.
    pub context_namespace: Str,
    pub server_version: Option<Str>,
    /// The kubeconfig contexts that its commands asked. An empty one is whichever was current.
    pub contexts: BTreeSet<Str>,
    pub gaps: Vec<Gap>,
}

impl Paste {
    /// Whether it has nothing that kubectl or systemctl printed. It may have other output.
    pub fn is_empty(&self) -> bool {
        self.views.is_empty()
            && self.logs.is_empty()
            && self.units.is_empty()
            && self.series.is_empty()
            && self.server_version.is_none()
    }

    /// How many objects, logs, series and other things it holds, each of which costs memory however short its text.
    pub fn count(&self) -> usize {
        let of_objects = self.views.len() + self.listed.len() + self.units.len();
        of_objects + self.logs.len() + self.outputs.len() + self.series.len()
    }

    pub fn append(&mut self, mut other: Self) {
        match self.views.is_empty() {
            // The views of a large paste are not worth a second copy.
            true => self.views = other.views,
            false => self.views.append(&mut other.views),
        }
        self.containers.append(&mut other.containers);
        self.logs.append(&mut other.logs);
        self.outputs.append(&mut other.outputs);
        self.units.append(&mut other.units);
        self.series.append(&mut other.series);
        self.listed.append(&mut other.listed);
        self.dates.append(&mut other.dates);
        self.contexts.append(&mut other.contexts);
        self.gaps.append(&mut other.gaps);
        if self.context_namespace.is_empty() {
            self.context_namespace = other.context_namespace;
        }
        self.server_version = self.server_version.take().or(other.server_version);
    }

    /// Keeps the body of a workload that the paste has as YAML, for the pods that are made from its template.
    pub fn add_whole(&mut self, kind: &str, origin: Origin, body: serde_json::Value) {
        let body = Proof::Field(origin, Str::default()).of(body);
        let (namespace, name) = (body.text("metadata.namespace").into(), body.text("metadata.name").into());
        let (seen_as, known) = (SeenAs::Whole, Known::default());
        self.views
            .push(ObjectView { kind: kind.into(), namespace, name, seen_as, origin, body, known, date: None }.pack());
    }
}
