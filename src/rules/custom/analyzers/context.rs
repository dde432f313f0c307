//! An analyzer reads the input only through this context.

use std::borrow::Cow;
use std::cell::OnceCell;

use itertools::Itertools;
use serde_json::{Value, json};

use super::analyzer::Stop;
use super::files::{self, Content, Files, Objects};
use super::reads::{Depth, Reads};
use crate::input::reread::Sources;
use crate::input::yaml;
use crate::model::*;
use crate::rules::custom::spec::{Item, paths, patterns};

pub struct Context<'a> {
    pub cluster: Cluster<'a>,
    pub reads: Reads,
    sources: Sources<'a>,
    collectors: &'a [Item],
    objects: OnceCell<Objects>,
    files: OnceCell<Files<'a>>,
}

impl<'a> Context<'a> {
    pub fn new(snapshot: &'a Snapshot, sources: Sources<'a>, collectors: &'a [Item]) -> Self {
        let (cluster, reads) = (Cluster::new(snapshot, &[]), Reads::default());
        Self { cluster, reads, sources, collectors, objects: OnceCell::new(), files: OnceCell::new() }
    }

    fn all_objects(&self) -> &Objects {
        self.objects.get_or_init(|| {
            let (snapshot, mut objects) = (self.cluster.snapshot, Objects::new());
            each_list!(snapshot => |list| for object in list.iter().filter(|object| !snapshot.is_manifest(object)) {
                objects.entry(object.kind.into()).or_default().push(object.erased());
            });
            objects
        })
    }

    /// An empty namespace means all.
    pub fn objects(&self, kind: &str, namespace: &str) -> Vec<&AnyObject> {
        let all = self.all_objects().get(kind).into_iter().flatten();
        all.filter(|object| namespace.is_empty() || object.namespace() == namespace).collect()
    }

    /// None only if the cluster has no such object.
    pub fn object(&self, kind: &str, namespace: &str, name: &str) -> Result<Option<&AnyObject>, Stop> {
        match self.objects(kind, namespace).into_iter().find(|object| object.name() == name) {
            None => self.require_all(kind, namespace).map(|()| None),
            found => Ok(found),
        }
    }

    pub fn whole(&self, object: &AnyObject, depth: Depth) -> Result<&Value, Stop> {
        Ok(self.reads.objects(&[object], depth)?[0])
    }

    pub fn require_all(&self, kind: &str, namespace: &str) -> Result<(), Stop> {
        if self.cluster.coverage.is_complete(kind, namespace) {
            return Ok(());
        }
        let plural = kinds::named(kind).map_or(kind, |kind| kind.plural);
        let scope = if namespace.is_empty() { String::new() } else { format!(" in {namespace}") };
        Err(format!("it needs all {plural}{scope} ({})", self.cluster.coverage.shortfall(kind, namespace)).into())
    }

    fn files(&self) -> &Files<'a> {
        let of_input = || files::of(self.cluster.snapshot, self.all_objects(), self.sources.dataset, self.collectors);
        self.files.get_or_init(of_input)
    }

    pub fn matching(&self, pattern: &str) -> Result<Vec<(&str, &Content<'a>)>, Stop> {
        let glob = patterns::glob(pattern, false)?;
        let start = &pattern[..pattern.find(['*', '?', '[', '{', '\\']).unwrap_or(pattern.len())];
        let near = self.files().range(start.to_owned()..).take_while(|(path, _)| path.starts_with(start));
        Ok(near.filter(|(path, _)| glob.is_match(path)).map(|(path, content)| (path.as_str(), content)).collect())
    }

    pub fn has(&self, path: &str) -> bool {
        self.files().contains_key(path)
    }

    pub fn text(&self, path: &str) -> Result<Cow<'_, str>, Stop> {
        let value = match self.files().get(path).ok_or_else(|| self.lacks(path))? {
            Content::Log { log: Log { origin, .. }, .. } | Content::Saved(origin) => {
                return self.reads.text(*origin).map(Into::into);
            }
            Content::NotCollected(what) => return Err(format!("{what} was not collected").into()),
            Content::List(objects) => json!({"items": self.reads.objects(&Vec::from_iter(objects), Depth::Whole)?}),
            Content::Version(version) => {
                let mut numbers = version.trim_start_matches('v').split('.');
                let info = json!({"major": numbers.next(), "minor": numbers.next(), "gitVersion": version});
                json!({"info": info, "string": version})
            }
        };
        Ok(format!("{value:#}").into())
    }

    /// A file of JSON or YAML.
    pub fn document(&self, path: &str) -> Result<Value, Stop> {
        yaml::to_value(&self.text(path)?, self.sources.limits).map_err(|_| format!("{path} is not JSON or YAML").into())
    }

    /// Says that there is no such file, and which collector would have made it.
    pub fn lacks(&self, path: &str) -> Stop {
        let makes_it = |collector: &&Item| {
            let names = ["name", "collectorName"].map(|field| paths::join(&[collector.text(field)]));
            let is_below = |name: &String| path.strip_prefix(name).is_some_and(|rest| rest.starts_with(['/', '.']));
            !collector.is_of_host
                && names.iter().chain([&collector.kind]).any(|name| !name.is_empty() && is_below(name))
        };
        match self.collectors.iter().filter(makes_it).min_by_key(|it| (it.kind == "logs") != path.ends_with(".log")) {
            _ if path.starts_with("host-collectors/") => {
                "the input lacks the output of the spec's host collectors".into()
            }
            Some(collector) if collector.kind != "logs" => {
                format!("the input lacks the output of the spec's `{}` collector", collector.kind).into()
            }
            _ => format!("the input has no {path}").into(),
        }
    }

    /// Whether a path could only be that of a pod's log.
    pub fn is_of_logs(&self, path: &str) -> bool {
        let folders = self.collectors.iter().filter(|it| it.kind == "logs").map(|it| paths::join(&[it.text("name")]));
        path.ends_with(".log")
            && folders.chain([paths::POD_LOGS.into()]).any(|folder| path.starts_with(&format!("{folder}/")))
    }

    /// The namespace to which a pattern for logs is confined. Empty if there is none.
    pub fn namespace_of_logs<'p>(&'p self, pattern: &'p str) -> &'p str {
        if let Some(below) = pattern.strip_prefix(paths::POD_LOGS) {
            return below.split('/').nth(1).filter(|name| !name.contains(['*', '?', '[', '{'])).unwrap_or_default();
        }
        let holds_it = |it: &&Item| it.kind == "logs" && pattern.starts_with(&(paths::join(&[it.text("name")]) + "/"));
        self.collectors.iter().filter(holds_it).map(|it| it.text("namespace")).all_equal_value().unwrap_or_default()
    }
}
