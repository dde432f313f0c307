//! This module answers requests to get, list and watch objects, whole or as a table.

use std::time::Duration;
use std::{io, iter, thread};

use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::failure::Failure;
use super::reply::{Body, Reply};
use super::request::Request;
use super::resources::ServedType;
use super::{Store, fields};
use crate::browse::columns::{self, TableStyle};
use crate::input::yaml::refill::Wanted;
use crate::model::{AnyObject, Selector};

/// Nothing ever changes, so every list is of one version.
const LIST_VERSION: &str = "1";
/// Only a write tells that the client of a watch has gone.
const WATCH_PULSE: u64 = 5;

pub fn get(
    store: &Store,
    resource: &ServedType,
    namespace: &str,
    name: &str,
    request: &Request,
) -> Result<Reply, Failure> {
    let object = find(store, resource, namespace, name)?;
    let responder = Responder { store, resource, request };
    Ok(Reply::json_body(Body::Whole(responder.one(object)?.into())))
}

pub fn find<'a>(
    store: &Store,
    resource: &'a ServedType,
    namespace: &str,
    name: &str,
) -> Result<&'a AnyObject, Failure> {
    let (range, doubt) = store.in_scope(resource, namespace).map_err(Failure::NotCollected)?;
    let candidates = &resource.of.objects[range];
    let found = candidates.binary_search_by(|object| (object.namespace(), object.name()).cmp(&(namespace, name)));
    found.map(|index| &candidates[index]).map_err(|_| match doubt {
        Some(doubt) => Failure::NotCollected(format!("{name:?} was not collected, and {doubt}")),
        None => Failure::NotFound(format!("{} {name:?} not found", resource.of.resource())),
    })
}

pub fn list(store: &Store, resource: &ServedType, namespace: &str, request: &Request) -> Result<Reply, Failure> {
    let (range, doubt) = store.in_scope(resource, namespace).map_err(Failure::NotCollected)?;
    let (objects, labels) = (&resource.of.objects, request.parsed::<Selector>("labelSelector")?);
    let has_fields = fields::selector(store, resource, request.text("fieldSelector"))?;
    let start = request.parsed("continue")?.unwrap_or(0).clamp(range.start, range.end);
    let has_labels = |index: usize| labels.as_ref().is_none_or(|labels| labels.matches(objects[index].labels()));
    let mut chosen = (start..range.end).filter(|&index| has_labels(index) && has_fields(index));
    let unlabelled =
        labels.as_ref().and_then(|_| objects[range].iter().find(|object| !object.knows("metadata.labels")));
    let unlabelled =
        unlabelled.map(|_| format!("the input does not show the labels of all {}", resource.of.resource()));

    let responder = Responder { store, resource, request };
    let reply = if request.flag("watch") {
        responder.watch(chosen.map(|index| &objects[index]))?
    } else {
        let limit = request.parsed("limit")?.filter(|limit| *limit > 0).unwrap_or(usize::MAX);
        let page = chosen.by_ref().take(limit).map(|index| &objects[index]).collect_vec();
        responder.page(&page, chosen.next())?
    };
    Ok(reply.warn(doubt.into_iter().chain(unlabelled)))
}

/// Gives the objects of a resource whole or as table rows, as the request asks.
struct Responder<'a> {
    store: &'a Store,
    resource: &'a ServedType,
    request: &'a Request,
}

impl Responder<'_> {
    fn one(&self, object: &AnyObject) -> io::Result<String> {
        let item = self.item(object)?;
        match self.request.wants_table() {
            true => Ok(with_list(&self.table_head(Some(object))?, "rows", &[item])),
            false => Ok(item),
        }
    }

    /// Items become text one by one, since a tree of values is many times as large.
    fn page(&self, objects: &[&AnyObject], next: Option<usize>) -> io::Result<Reply> {
        let (mut head, field) = match self.request.wants_table() {
            true => (self.table_head(objects.first().copied())?, "rows"),
            false => {
                let kind = format!("{}List", self.resource.of.kind);
                (json!({"kind": kind, "apiVersion": self.resource.api_version()}), "items")
            }
        };
        head["metadata"] = json!({"resourceVersion": LIST_VERSION});
        if let Some(next) = next {
            head["metadata"]["continue"] = next.to_string().into();
        }
        let items: io::Result<Vec<_>> = objects.par_iter().map(|object| self.item(object)).collect();
        Ok(Reply::json_body(Body::Whole(with_list(&head, field, &items?).into())))
    }

    /// Tells what there is, if the client has not listed it, and then stays quiet.
    fn watch<'o>(&self, objects: impl Iterator<Item = &'o AnyObject>) -> Result<Reply, Failure> {
        let is_streamed_list = self.request.flag("sendInitialEvents");
        let starts_afresh = is_streamed_list || matches!(self.request.text("resourceVersion"), "" | "0");
        let event = |what: &str, object: String| format!("{{\"type\":\"{what}\",\"object\":{object}}}\n");
        let added = objects.filter(|_| starts_afresh).map(|object| self.one(object).map(|one| event("ADDED", one)));
        let mut events: Vec<String> = added.try_collect()?;
        if is_streamed_list {
            let metadata =
                json!({"resourceVersion": LIST_VERSION, "annotations": {"k8s.io/initial-events-end": "true"}});
            let (kind, version) = (&self.resource.of.kind, self.resource.api_version());
            events.push(event(
                "BOOKMARK",
                json!({"kind": kind, "apiVersion": version, "metadata": metadata}).to_string(),
            ));
        }
        let mut left: u64 = self.request.parsed("timeoutSeconds")?.filter(|seconds| *seconds > 0).unwrap_or(u64::MAX);
        let pulses = iter::from_fn(move || {
            let seconds = left.min(WATCH_PULSE);
            thread::sleep(Duration::from_secs(seconds));
            left -= seconds;
            (left > 0).then(|| "\n".into())
        });
        // The headers go out with the first chunk.
        events.push("\n".into());
        Ok(Reply::json_body(Body::Chunks(Box::new(events.into_iter().chain(pulses).map(String::into_bytes)))))
    }

    /// An object or its row, as JSON.
    fn item(&self, object: &AnyObject) -> io::Result<String> {
        let (store, resource) = (self.store, self.resource);
        let masked = |body: &mut Value| {
            store.mask(body);
            serde_json::to_string(body)
        };
        let whole = || io::Result::Ok(store.with_unmasked(resource, object, Wanted::All, masked)??);
        if !self.request.wants_table() {
            return whole();
        }
        // A row names its object. No client reads the managedFields there, and they would be most of the table.
        let wanted = if columns::needs_body(&resource.of) { Wanted::Unmanaged } else { Wanted::Metadata };
        store.with_unmasked(resource, object, wanted, |body| {
            let cells = self.cells(object, body, true).into_iter().map(|(_, cell)| cell).collect_vec();
            let beside = match self.request.text("includeObject") {
                "None" => "null".into(),
                "Object" => whole()?,
                _ => {
                    let mut head = json!({"kind": "PartialObjectMetadata", "apiVersion": "meta.k8s.io/v1"});
                    head["metadata"] = body["metadata"].take();
                    let text = masked(&mut head)?;
                    body["metadata"] = head["metadata"].take();
                    text
                }
            };
            Ok(format!("{{\"cells\":{},\"object\":{beside}}}", Value::from(cells)))
        })?
    }

    /// The columns are those of any one object. Clients leave out the ones with a priority, unless told `-o wide`.
    fn table_head(&self, example: Option<&AnyObject>) -> io::Result<Value> {
        let headers = |is_wide| match example {
            Some(object) => {
                let cells = |body: &mut Value| self.cells(object, body, is_wide);
                let cells = self.store.with_unmasked(self.resource, object, Wanted::Unmanaged, cells)?;
                io::Result::Ok(cells.into_iter().map(|(header, _)| header).collect())
            }
            None => Ok(vec!["NAME".to_owned()]),
        };
        let narrow = headers(false)?;
        let columns = headers(true)?.into_iter().map(|header| {
            let (format, priority) = (if header == "NAME" { "name" } else { "" }, u8::from(!narrow.contains(&header)));
            // k9s knows these two by their exact spelling.
            let name = ["Name", "Age"].into_iter().find(|name| name.eq_ignore_ascii_case(&header)).unwrap_or(&header);
            json!({"name": name, "type": "string", "format": format, "description": "", "priority": priority})
        });
        let (columns, metadata) = (columns.collect_vec(), json!({"resourceVersion": LIST_VERSION}));
        Ok(json!({"kind": "Table", "apiVersion": "meta.k8s.io/v1", "metadata": metadata, "columnDefinitions": columns}))
    }

    fn cells(&self, object: &AnyObject, body: &mut Value, is_wide: bool) -> Vec<(String, String)> {
        let is_masked = self.store.is_masked;
        let style = TableStyle { is_wide, is_masked, shows_namespace: false, shows_kind: false, shows_labels: false };
        style.cells(&self.resource.of, object, body, self.store.snapshot())
    }
}

/// A JSON object with one more field: a list whose items are JSON already.
fn with_list(head: &Value, field: &str, items: &[String]) -> String {
    let mut text = head.to_string();
    text.pop();
    format!("{text},\"{field}\":[{}]}}", items.join(","))
}
