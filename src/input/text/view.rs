//! A view is what one table row or one description shows of one object. Each shows only some fields, so the views of an
//! object are laid over each other.

use jiff::Timestamp;

use super::line::PastedLine;
use crate::model::{Content, Known, Origin, Packed, Proof, Shown, Str};

/// Where a described Deployment keeps the name of its newest ReplicaSet until the views are merged.
pub const NEW_REPLICA_SET: &str = "newReplicaSet";

/// Where a pod's row keeps the age of its last restart, which can tell when the table was printed.
pub const LAST_RESTART: &str = "lastRestart";

const IDENTITY: [&str; 3] = ["kind", "metadata.name", "metadata.namespace"];

/// The way in which a paste shows an object, from the one that shows least to the one that shows most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SeenAs {
    /// As it was written, which says nothing of what is in the cluster.
    Manifest,
    /// A line in the description of another object.
    Mention,
    Row,
    Described,
    /// YAML or JSON from the API server.
    Whole,
}

#[derive(Debug, Clone)]
pub struct ObjectView<Body = Shown> {
    pub kind: Str,
    /// Empty until it is known, and for a kind that has none.
    pub namespace: Str,
    pub name: Str,
    pub seen_as: SeenAs,
    pub origin: Origin,
    pub body: Body,
    pub known: Known,
    /// What `date` last printed above it.
    pub date: Option<Timestamp>,
}

/// The form in which views are kept. Only those that are being read or changed are open.
pub type PackedView = ObjectView<Packed>;

impl PackedView {
    pub fn open(&self) -> ObjectView {
        let (kind, namespace, name) = (self.kind.clone(), self.namespace.clone(), self.name.clone());
        let (body, known) = (self.body.unpack(), self.known.clone());
        ObjectView { kind, namespace, name, seen_as: self.seen_as, origin: self.origin, body, known, date: self.date }
    }

    pub fn edit(&mut self, change: impl FnOnce(&mut ObjectView)) {
        let mut view = self.open();
        change(&mut view);
        *self = view.pack();
    }
}

impl ObjectView {
    pub fn pack(self) -> PackedView {
        let Self { kind, namespace, name, seen_as, origin, body, known, date } = self;
        ObjectView { kind, namespace, name, seen_as, origin, body: Packed::of(&body), known: known.shared(), date }
    }

    pub fn new(seen_as: SeenAs, kind: &str, namespace: &str, name: &str, line: &PastedLine) -> Self {
        let (body, known) = (line.proof().map(), Known::only(IDENTITY));
        let (kind, namespace, name) = (kind.into(), namespace.into(), name.into());
        Self { kind, namespace, name, seen_as, origin: line.origin(), body, known, date: None }
    }

    /// An object of which this event is all that shows.
    pub fn about(&self, kind: &str, name: &str) -> Self {
        let (body, known) = (self.proof().map(), Known::only(IDENTITY));
        let origin = Origin { len: 0, ..self.origin };
        Self { kind: kind.into(), name: name.into(), origin, body, known, ..self.clone() }
    }

    /// Sets a field, which is then known.
    pub fn set(&mut self, path: &str, value: impl Into<Option<Shown>>) {
        if let Some(value) = value.into() {
            self.body.set(path, value);
            self.shows([path]);
        }
    }

    pub fn shows<P: Into<Str>>(&mut self, paths: impl IntoIterator<Item = P>) {
        self.known = std::mem::take(&mut self.known).with(paths);
    }

    pub fn hides<P: Into<Str>>(&mut self, paths: impl IntoIterator<Item = P>) {
        self.known = std::mem::take(&mut self.known).without(paths);
    }

    pub fn proof(&self) -> Proof {
        self.body.proof.clone()
    }

    /// Takes from another view of the object what this one does not show.
    pub fn fill_from(&mut self, other: &Self) {
        let mut filling = Filling { ours: &self.known, theirs: &other.known, taken: Vec::new() };
        filling.fill(&mut self.body, &other.body, &mut String::new());
        let taken = filling.taken;
        match other.seen_as {
            // What a manifest leaves out may have been defaulted, injected or patched in since.
            SeenAs::Manifest => self.shows(taken),
            _ => self.known = self.known.union(&other.known),
        }
    }
}

struct Filling<'a> {
    ours: &'a Known,
    theirs: &'a Known,
    taken: Vec<Str>,
}

impl Filling<'_> {
    fn fill(&mut self, ours: &mut Shown, theirs: &Shown, path: &mut String) {
        match (&mut ours.content, &theirs.content) {
            (Content::Map(fields), Content::Map(others)) => {
                let parent = path.len();
                for (key, other) in others {
                    path.extend([if parent == 0 { "" } else { "." }, key]);
                    match fields.iter_mut().find(|(name, _)| name == key) {
                        Some((_, field)) => self.fill(field, other, path),
                        None => fields.extend(self.missing(other, path).map(|field| (key.clone(), field))),
                    }
                    path.truncate(parent);
                }
            }
            (Content::List(items), Content::List(others)) if self.ours.has_part_of(path) => {
                for other in others {
                    match items.iter_mut().find(|item| is_same_item(item, other)) {
                        Some(item) => self.fill(item, other, path),
                        // A table shows one condition of several.
                        None if other.child("type").is_some() && !self.ours.has(path) => items.push(other.clone()),
                        None => {}
                    }
                }
            }
            // An exact time is better than an age, and a whole list better than its start.
            (Content::Range(_), Content::Scalar(_)) => *ours = theirs.clone(),
            (Content::List(_), Content::List(_)) if self.theirs.has(path) => {
                self.taken.push(path.as_str().into());
                *ours = theirs.clone();
            }
            _ => {}
        }
    }

    /// What to take of a field that we lack. If we show it as empty, it stays empty.
    fn missing(&mut self, theirs: &Shown, path: &mut String) -> Option<Shown> {
        if !self.ours.has_part_of(path) {
            self.taken.push(path.as_str().into());
            return Some(theirs.clone());
        }
        let mut parts = theirs.proof.map();
        if self.ours.lacks_part_of(path) {
            self.fill(&mut parts, theirs, path);
        }
        (!parts.fields().is_empty()).then_some(parts)
    }
}

fn is_same_item(ours: &Shown, theirs: &Shown) -> bool {
    let mut keys = ["containerPort", "port", "mountPath", "name", "type", "ip"].into_iter();
    keys.find_map(|key| Some(ours.child(key)?.scalar() == theirs.child(key)?.scalar())).unwrap_or(false)
}

/// Marks a StorageClass as the default one, or as not.
pub fn set_default_class(view: &mut ObjectView, proof: &Proof, is_default: bool) {
    const ANNOTATION: &str = "storageclass.kubernetes.io/is-default-class";
    if is_default {
        let mut annotations = view.body.remove("metadata.annotations").unwrap_or_else(|| proof.map());
        annotations.insert(ANNOTATION, proof.of("true"));
        view.body.set("metadata.annotations", annotations);
    }
    view.shows([format!("metadata.annotations.{ANNOTATION}")]);
}
