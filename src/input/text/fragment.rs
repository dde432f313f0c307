//! People often paste only a piece of an object's YAML, without its kind. This reads a status, some conditions, and the
//! state or the settings of a container.

use itertools::Itertools;
use serde_json::Value;

use super::command::Command;
use super::describe::{UNKNOWN_KIND, placeholder};
use super::line::{PastedLine, is_name};
use super::table::kind_of_resource;
use super::view::{ObjectView, SeenAs};
use crate::input::{Limits, yaml};
use crate::mask::pattern;
use crate::model::{Container, Content, Shown, lenient};

/// Anything longer is no excerpt.
const MOST_LINES: usize = 2000;

/// None unless the lines are YAML that tells how an object is doing.
pub fn read(lines: &[PastedLine], command: &Command) -> Option<ObjectView> {
    let has_status =
        |line: &PastedLine| matches!(line.key().trim_start_matches("- "), "status" | "state" | "lastState");
    let body = as_object(lines.iter().any(has_status).then(|| parsed(lines))??)?;
    let conditions = body.items("status.conditions");
    let is_pod =
        ["status.containerStatuses", "status.initContainerStatuses"].iter().any(|list| body.get(list).is_some())
            || conditions.iter().any(|it| matches!(it.text("type"), "PodScheduled" | "ContainersReady"));
    if !is_pod && !conditions.iter().any(|it| !it.text("type").is_empty()) {
        return None;
    }
    let asked = command.resources.first().map(|resource| kind_of_resource(resource));
    let stated = Some(body.text("kind").into()).filter(|kind: &crate::model::Str| !kind.is_empty());
    let kind = if is_pod { "Pod".into() } else { stated.or(asked).unwrap_or_else(|| UNKNOWN_KIND.into()) };
    let names = [body.text("metadata.name"), command.names.first().map_or("", |name| name)];
    let name = names.into_iter().find(|name| is_name(name)).map_or_else(|| placeholder(&kind), Into::into);
    let namespace = Some(body.text("metadata.namespace")).filter(|name| is_name(name)).unwrap_or(&command.namespace);
    let mut view = ObjectView::new(SeenAs::Described, &kind, namespace, &name, &lines[0]);
    for part in ["spec", "status"] {
        for (key, field) in body.child(part).map_or(&[][..], Shown::fields) {
            view.set(&format!("{part}.{key}"), field.clone());
        }
    }
    Some(view)
}

/// The one container whose settings these lines are, unless the sentence above says that they are not those in use.
pub fn container(lines: &[PastedLine], introduction: &str) -> Option<Shown> {
    #[rustfmt::skip]
    const FIELDS: [&str; 12] = [
        "name", "image", "command", "args", "env", "ports", "resources", "securityContext", "volumeMounts", "livenessProbe",
        "readinessProbe", "startupProbe",
    ];
    let is_not_in_use = pattern!(
        r"(?-u)\b(?:tr(?:y|ied|ying)|should|would|could|want|suggest\w*|example|docs?|values|chart|before|old|previous\w*|used to|other|works|working)\b"
    );
    let has_field = |line: &PastedLine| FIELDS[1..].contains(&line.key());
    if !lines.iter().any(has_field) || is_not_in_use.is_match(introduction) {
        return None;
    }
    let piece = parsed(lines)?;
    let container = match ["containers", "spec.containers"].into_iter().find(|path| piece.get(path).is_some()) {
        Some(path) => piece.items(path).iter().exactly_one().ok()?,
        // A name and ports alone may be a Service's.
        None if piece.fields().iter().all(|(key, _)| FIELDS.contains(&key.as_str()))
            && piece.fields().iter().any(|(key, _)| !matches!(key.as_str(), "name" | "ports")) =>
        {
            &piece
        }
        None => return None,
    };
    // Helm's values have the same keys, with other shapes below some.
    let is_readable = lenient::from_value::<Container>(&container.to_value(false)).is_ok();
    is_readable.then(|| container.clone())
}

fn parsed(lines: &[PastedLine]) -> Option<Shown> {
    let written = lines.iter().filter(|line| !line.is_blank() && !line.is_elision());
    let margin = written.clone().map(|line| line.indent).min().filter(|_| lines.len() <= MOST_LINES)?;
    let value = yaml::to_value(&written.map(|line| line.plain(margin)).collect::<String>(), &Limits::default()).ok()?;
    Some(shown(&value, lines, &mut 0))
}

/// Puts a piece at its place in an object.
fn as_object(piece: Shown) -> Option<Shown> {
    let (mut object, list) = (piece.proof.map(), piece.proof.clone());
    let first = if let Content::List(items) = &piece.content { items.first()? } else { &piece };
    let has = |keys: &[&str]| keys.iter().any(|key| first.child(key).is_some());
    let path = match first.child("status").map(|status| &status.content) {
        Some(Content::Map(_)) => return Some(first.clone()),
        Some(Content::Scalar(_)) if has(&["type"]) => "status.conditions",
        _ if has(&["conditions", "containerStatuses", "initContainerStatuses"]) => "status",
        _ if has(&["lastState"]) || first.child("state").is_some_and(|state| !state.fields().is_empty()) => {
            "status.containerStatuses"
        }
        _ => return None,
    };
    let is_item = path != "status" && !matches!(piece.content, Content::List(_));
    object.set(path, if is_item { list.list([piece]) } else { piece });
    Some(object)
}

/// Gives each field the line that has its key. `at` is the index of the last line that was given out.
fn shown(value: &Value, lines: &[PastedLine], at: &mut usize) -> Shown {
    let proof = lines[*at].proof();
    match value {
        Value::Object(fields) => {
            let field = |(key, value): (&String, &Value)| {
                *at += lines[*at..].iter().position(|line| line.key().trim_start_matches("- ") == key).unwrap_or(0);
                (key.as_str().into(), shown(value, lines, at))
            };
            proof.holding(Content::Map(fields.iter().map(field).collect()))
        }
        Value::Array(items) => proof.list(items.iter().map(|item| shown(item, lines, at)).collect::<Vec<_>>()),
        // The name of a variable is on another line than its value, which therefore is never quoted.
        _ if lines[*at].key() == "value" => lines[*at].proof_of("value:", "").of(value.clone()),
        _ => proof.of(value.clone()),
    }
}
