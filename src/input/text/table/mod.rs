//! This turns each row of a `kubectl get` table into a view. The table may be aligned or ragged, and may lack its
//! header.

mod cells;
mod cluster;
mod fields;
mod header;
mod network;
mod pod;
mod storage;
mod workload;

use std::ops::ControlFlow;

use super::command::{Command, Verb};
use super::event::{self, EventListing};
use super::line::{PastedLine, word};
use super::view::{ObjectView, SeenAs};
use super::{syntax, time};
use crate::model::{Str, kinds};
pub use cells::TableRow;
use header::TableHeader;

/// Reads the rows of one table, which may come in several stretches.
pub struct TableReader {
    /// The line that tells the columns: the header or, if that is missing, the first row.
    first_line: String,
    events: EventListing,
    /// It has its header, and no row was left out or could not be read.
    pub is_whole: bool,
}

pub fn is_header(line: &PastedLine) -> bool {
    TableHeader::read(&line.text).is_some()
}

fn header_of(first_line: &str) -> Option<TableHeader<'_>> {
    TableHeader::read(first_line).or_else(|| cells::assumed_header(first_line))
}

/// Whether a table of objects starts at the first line, when no command says what it is.
pub fn starts(lines: &[PastedLine]) -> bool {
    TableReader::at(lines, &Command::default()).is_some()
}

impl TableReader {
    /// The table of objects that starts at the first line, and the length of its header. It has at least one row.
    pub fn at(lines: &[PastedLine], command: &Command) -> Option<(Self, usize)> {
        header_of(&lines[0].text).filter(|_| !command.output.starts_with("custom-columns"))?;
        let has_header = is_header(&lines[0]);
        let new =
            || Self { first_line: lines[0].text.to_string(), events: EventListing::default(), is_whole: has_header };
        let mut has_row = false;
        let stop_at_first = |_, _: &PastedLine| {
            has_row = true;
            ControlFlow::Break(())
        };
        new().read(&lines[usize::from(has_header)..], lines.len(), command, |_| true, stop_at_first);
        has_row.then(|| (new(), usize::from(has_header)))
    }

    /// Hands over each row that `wants` accepts, and gives the number of lines read. No row starts at or after `until`.
    pub fn read(
        &mut self,
        lines: &[PastedLine],
        until: usize,
        command: &Command,
        mut wants: impl FnMut(&TableRow) -> bool,
        mut take: impl FnMut(ObjectView, &PastedLine) -> ControlFlow<()>,
    ) -> usize {
        let Some(header) = header_of(&self.first_line) else { return 0 };
        let mut length = 0;
        for (index, line) in lines.iter().enumerate().take(until) {
            if index < length || line.is_blank() || line.text.starts_with("---") {
                continue;
            }
            if line.is_fence() || is_header(line) {
                break;
            }
            let body = if header.has("MESSAGE") { json_body(&lines[index..]) } else { &[] };
            let row = TableRow::read(&header, line);
            if row.as_ref().is_some_and(|row| !wants(row)) {
                (self.is_whole, length) = (false, index + 1 + body.len());
                continue;
            }
            match row.and_then(|row| view(&header, &row, body, command, &mut self.events)).map(|view| take(view, line))
            {
                Some(ControlFlow::Break(())) => break,
                Some(ControlFlow::Continue(())) => {}
                None if line.is_elision() => self.is_whole = false,
                // A row that was wrapped or garbled, if more rows follow at once.
                None if index == length && has_more_rows(&header, &lines[index + 1..]) => {
                    self.is_whole &= header.has("MESSAGE")
                }
                None => {
                    self.is_whole &=
                        index > length || word(&line.text).1.split_whitespace().all(|it| !time::is_age(it));
                    break;
                }
            }
            length = index + 1 + body.len();
        }
        length
    }
}

fn has_more_rows<'a>(header: &TableHeader<'a>, lines: &'a [PastedLine<'a>]) -> bool {
    let unbroken = lines.iter().take(10).take_while(|line| !line.is_blank() && !is_header(line));
    unbroken.into_iter().any(|line| TableRow::read(header, line).is_some())
}

/// The rest of a cloud's answer that starts at the end of the first line.
fn json_body<'l, 'a>(lines: &'l [PastedLine<'a>]) -> &'l [PastedLine<'a>] {
    if !lines[0].text.ends_with('{') {
        return &[];
    }
    let is_end = |line: &PastedLine| line.text.starts_with('}') && line.indent <= lines[0].indent;
    lines.iter().take(100).position(is_end).map_or(&[], |end| &lines[1..=end])
}

/// `more` are the further lines of an event's message.
fn view(
    header: &TableHeader,
    row: &TableRow,
    more: &[PastedLine],
    command: &Command,
    events: &mut EventListing,
) -> Option<ObjectView> {
    let namespace = row.get("NAMESPACE").unwrap_or(&command.namespace);
    if header.kind() == Some("Event") {
        return event_view(row, more, namespace, events);
    }
    let (prefix, name) = word(row.text("NAME")).0.split_once('/').unwrap_or(("", word(row.text("NAME")).0));
    let kind = kind(header, prefix, command)?;
    let mut view = ObjectView::new(SeenAs::Row, &kind, namespace, name, row.line);
    view.set("metadata.creationTimestamp", time::shown_age(&row.proof, row.text("AGE")));
    view.set(
        "metadata.labels",
        row.get("LABELS").map(|labels| row.line.proof_of(labels, "").of(syntax::labels(labels))),
    );
    let read: fn(&TableRow, &mut ObjectView) = match kind.as_str() {
        "Pod" if row.text("READY").contains('/') => pod::read,
        "Pod" => return None,
        "Service" => network::service,
        "Endpoints" => network::endpoints,
        "EndpointSlice" => network::slice,
        "Ingress" => network::ingress,
        "IngressClass" => network::ingress_class,
        "NetworkPolicy" => network::policy,
        "Deployment" | "ReplicaSet" | "ReplicationController" | "StatefulSet" | "DaemonSet" => workload::replicated,
        "Job" => workload::job,
        "CronJob" => workload::cron_job,
        "HorizontalPodAutoscaler" => workload::autoscaler,
        "PodDisruptionBudget" => workload::budget,
        "PersistentVolumeClaim" => storage::claim,
        "PersistentVolume" => storage::volume,
        "StorageClass" => storage::class,
        "Node" => cluster::node,
        "Namespace" => cluster::namespace,
        "ResourceQuota" => cluster::quota,
        "Secret" => cluster::secret,
        _ => cluster::conditions,
    };
    read(row, &mut view);
    Some(view)
}

/// From the name's prefix, else from the command if it asks for one resource, else from the columns.
fn kind(header: &TableHeader, prefix: &str, command: &Command) -> Option<Str> {
    let asked = match &command.resources[..] {
        [resource] if command.verb == Verb::Get && resource != "all" => Some(resource.as_str()),
        _ => None,
    };
    let by_columns = header.kind().filter(|kind| header.has("AGE") || matches!(*kind, "Pod" | "Service"));
    let Some(resource) = Some(prefix).filter(|prefix| !prefix.is_empty()).or(asked) else {
        let plain = header.names().filter(|name| !matches!(*name, "NAMESPACE" | "LABELS" | "CONTAINERS" | "IMAGES"));
        return by_columns.or(plain.eq(["NAME", "READY", "AGE"]).then_some("StatefulSet")).map(Into::into);
    };
    Some(match (kinds::lookup(resource).map(|kind| kind.name), by_columns) {
        // The table is that of a command that was not copied.
        (Some(kind), Some(other)) if prefix.is_empty() && !matches!(kind, "ReplicationController") => other.into(),
        (Some(kind), _) => kind.into(),
        (None, _) => custom_kind(resource, prefix.is_empty()),
    })
}

/// The kind of a resource as it was typed.
pub fn kind_of_resource(resource: &str) -> Str {
    kinds::lookup(resource).map_or_else(|| custom_kind(resource, true), |kind| kind.name.into())
}

/// As near as a resource's name comes to its kind. A description of the same kind puts the capitals right.
fn custom_kind(resource: &str, may_be_plural: bool) -> Str {
    let (name, group) = resource.split_once('.').unwrap_or((resource, ""));
    let endings =
        [("ies", "y"), ("sses", "ss"), ("ss", "ss"), ("s", "")].into_iter().filter(|_| may_be_plural && name.len() > 4);
    let singular =
        endings.into_iter().find_map(|(plural, singular)| Some([name.strip_suffix(plural)?, singular].concat()));
    let mut kind = singular.unwrap_or_else(|| name.into());
    if let Some(first) = kind.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    if kinds::named(&kind).is_some() || kind == "Rollout" { format!("{kind}.{group}").into() } else { kind.into() }
}

fn event_view(row: &TableRow, more: &[PastedLine], namespace: &str, events: &mut EventListing) -> Option<ObjectView> {
    let mut event = event::EventRow {
        r#type: Some(row.text("TYPE")).filter(|r#type| event::is_type(r#type))?,
        reason: row.text("REASON"),
        first_seen: row.text("FIRST SEEN"),
        count: row.text("COUNT").parse().ok(),
        source: row.text("SOURCE"),
        field_path: row.text("SUBOBJECT"),
        message: row.text("MESSAGE"),
        ..event::EventRow::default()
    };
    event.take_interval(row.text("LAST SEEN"))?;
    // Before 1.14 the object's kind had a column, and its name was the start of the event's.
    let by_name = || Some((row.get("KIND")?, row.get("NAME")?.rsplit_once('.')?.0));
    let (kind, name) = row.get("OBJECT").map_or_else(by_name, |object| object.split_once('/'))?;
    let kind = kinds::lookup(kind).map_or_else(|| custom_kind(kind, false), |kind| kind.name.into());
    Some(events.view(SeenAs::Row, (&kind, namespace, name), &event, row.line, &more.iter().collect::<Vec<_>>()))
}
