//! This finds a cited field in the text of a call. A body may stand there as JSON, as YAML, or escaped inside a string,
//! so the field is looked up in the parsed call, and then its keys and its value are searched for in the text.

use foldhash::HashMap;
use itertools::Itertools;
use regex::{Regex, escape};
use serde_json::Value;

use super::forms::{self, REQUEST, RESPONSE};
use super::masking::mask_body;
use crate::input::reread::Sources;
use crate::input::{Error, Limits, yaml};
use crate::mask::{MARK, Tally};
use crate::model::{Call, Evidence, Origin};

const LONGEST_QUOTE: usize = 200;
/// What may stand between a key and its value: quotes, escaped or not, and a colon.
const COLON: &str = r#"\\*"?\s*:\s*"#;

/// Fills in the citations of calls, and of objects that were worked out from calls, and gives back the others.
pub fn quote_calls<'e>(sources: Sources, cited: Vec<&'e mut Evidence>) -> Result<Vec<&'e mut Evidence>, Error> {
    if sources.dataset.snapshots.iter().all(|snapshot| snapshot.journal.calls.is_empty())
        && sources.dataset.rebuilt.is_empty()
    {
        return Ok(cited);
    }
    let mut cited: HashMap<Origin, Vec<_>> =
        cited.into_iter().map(|cited| (cited.origin, cited)).into_group_map().into_iter().collect();
    let calls = sources.dataset.snapshots.iter().flat_map(|snapshot| &snapshot.journal.calls).map(|call| &call.origin);
    let ours = calls.chain(sources.dataset.rebuilt.keys()).filter(|origin| cited.contains_key(origin));
    sources.stream(&ours.copied().sorted().dedup().collect_vec(), |origin, reader| {
        let mut bytes = Vec::new();
        // An input that has changed since it was loaded gives less text, and so a poorer quote.
        let _ = reader.read_to_end(&mut bytes);
        let text = yaml::standalone(&mut bytes);
        for evidence in cited.remove(&origin).into_iter().flatten() {
            let (line, quote) = locate(&text, &evidence.field, sources.limits);
            (evidence.line, evidence.quote) = (origin.line.saturating_add(line as u32 - 1), quote);
        }
    })?;
    Ok(cited.into_values().flatten().collect())
}

/// The line, counted from the call's first, and the masked text that stands there.
pub fn locate(text: &str, field: &str, limits: &Limits) -> (usize, String) {
    let event = yaml::to_value(text, limits).ok().and_then(forms::to_event).unwrap_or_default();
    let found = match field {
        Call::VERB => None,
        Call::USER => user(text, &event),
        _ => in_bodies(text, &event, field),
    };
    let verb = || search(text, 0, &format!(r#"(?:[vV]erb|methodName|type){COLON}\\*"?[\w.]+(?:\\*")?"#));
    let Span { start, end, ending } =
        found.or_else(verb).unwrap_or(Span { start: 0, end: text.ceil_char_boundary(1), ending: "…" });
    let line = text[start..end].lines().next().unwrap_or_default();
    let quote = match line.char_indices().nth(LONGEST_QUOTE) {
        Some((cut, _)) => format!("{}…", &line[..cut]),
        None => format!("{line}{ending}"),
    };
    (text[..start].matches('\n').count() + 1, quote)
}

struct Span {
    start: usize,
    end: usize,
    ending: &'static str,
}

/// A key, with the quote that opens it, and what the pattern asks for after it.
fn search(text: &str, from: usize, pattern: &str) -> Option<Span> {
    let found =
        Regex::new(&format!(r#"(?m)(?:^|[\s{{,\[])((?:\\*")?{pattern})"#)).ok()?.captures_at(text, from)?.get(1)?;
    Some(Span { start: found.start(), end: found.end(), ending: "" })
}

fn user(text: &str, event: &Value) -> Option<Span> {
    let name = ["impersonatedUser", "user"].iter().find_map(|key| event[key]["username"].as_str())?;
    search(
        text,
        0,
        &format!(r#"(?:username|principalEmail|authoritySelector){COLON}\\*["']?{}(?:\\*")?"#, escape(name)),
    )
}

/// The request shows what the caller sent, so it is preferred where it holds as much of the path.
fn in_bodies(text: &str, event: &Value, field: &str) -> Option<Span> {
    let bodies = [(RESPONSE, "(?:[rR]esponseObject|response|object)"), (REQUEST, "(?:[rR]equestObject|request)")];
    let places = bodies.into_iter().filter_map(|(key, name)| Some((&event[key], name, place(event.get(key)?, field)?)));
    let (body, name, place) = places.max_by_key(|(_, _, place)| place.reach)?;
    let mut masked = body.clone();
    mask_body(&mut masked, &mut Tally::default());
    let (value, shown) = (body.pointer(&place.pointer)?, masked.pointer(&place.pointer));

    let mut at = search(text, 0, &format!("{name}{COLON}"))?;
    // The operations of a JSON patch all have the same keys. The path says more than a masked value would.
    if let Some(path) = body.pointer(&place.pointer.replace("/value", "/path")).filter(|_| body.is_array()) {
        at = search(text, at.end.saturating_sub(1), &format!("path{COLON}{}", value_pattern(path)?))?;
        let found =
            (shown == Some(value)).then(|| search(text, at.end, &format!("value{COLON}{}", value_pattern(value)?)));
        return found.flatten().or(Some(at));
    }
    for key in &place.keys {
        at = search(text, at.end.saturating_sub(1), &format!("{}{COLON}", escape(key)))?;
    }
    let key_only = Span { end: at.start + text[at.start..at.end].trim_end().len(), ending: "…", ..at };
    if shown != Some(value) {
        return Some(Span { ending: if value.is_object() || value.is_array() { "…" } else { MARK }, ..key_only });
    }
    // An earlier element of a list has the same keys, so the value decides which one is meant.
    let whole = place.keys.last().and_then(|key| {
        search(text, at.start.saturating_sub(1), &format!("{}{COLON}{}", escape(key), value_pattern(value)?))
    });
    // A value in a list has no key of its own, so it is the whole list if that stands on one line.
    let listed = || {
        let list = place.pointer.rsplit_once('/').filter(|_| place.is_in_list)?.0;
        let items = body.pointer(list).filter(|items| Some(*items) == masked.pointer(list));
        let key = escape(place.keys.last()?);
        let all = items.and_then(|items| {
            search(text, at.start.saturating_sub(1), &format!("{key}{COLON}{}", value_pattern(items)?))
        });
        all.or_else(|| search(text, at.end.saturating_sub(1), &value_pattern(value)?))
    };
    Some(whole.or_else(listed).unwrap_or(key_only))
}

/// A pattern for a small value, on one line.
fn value_pattern(value: &Value) -> Option<String> {
    let pattern = match value {
        Value::String(text) => format!(r#"\\*["']?{}(?:\\*["'])?"#, text.chars().map(char_pattern).join("")),
        Value::Array(items) => {
            format!(r"\[{}\]", items.iter().map(value_pattern).collect::<Option<Vec<_>>>()?.join(", ?"))
        }
        Value::Object(fields) => {
            let field =
                |(key, value): (&String, _)| Some(format!(r#"\\*"{}{COLON}{}"#, escape(key), value_pattern(value)?));
            format!(r"\{{{}\}}", fields.iter().map(field).collect::<Option<Vec<_>>>()?.join(", ?"))
        }
        other => escape(&other.to_string()),
    };
    (pattern.len() < 4000).then_some(pattern)
}

/// A character as it is, or as JSON escapes it, once or twice. Go also escapes the signs of HTML.
fn char_pattern(character: char) -> String {
    match character {
        '"' => r#"\\*""#.into(),
        '\\' => r"\\+".into(),
        '\n' => r"\\+n".into(),
        '<' | '>' | '&' => format!(r"(?:{character}|\\+u{:04x})", u32::from(character)),
        _ => escape(character.encode_utf8(&mut [0; 4])),
    }
}

/// A field in a body or, when it is absent, its nearest ancestor.
#[derive(Default)]
struct BodyField {
    pointer: String,
    keys: Vec<String>,
    is_in_list: bool,
    /// How much of the field's path it covers.
    reach: usize,
}

fn place(body: &Value, field: &str) -> Option<BodyField> {
    if let Value::Array(operations) = body {
        let path = |operation: &Value| {
            operation["path"]
                .as_str()
                .unwrap_or_default()
                .split('/')
                .skip(1)
                .filter(|step| step.parse::<usize>().is_err())
                .join(".")
        };
        let index = operations
            .iter()
            .position(|operation| crate::model::fields_overlap(&path(operation).replace("~1", "/"), field))?;
        let key = if operations[index].get("value").is_some() { "value" } else { "path" };
        return Some(BodyField { pointer: format!("/{index}/{key}"), reach: field.len(), ..BodyField::default() });
    }
    let (mut place, mut value, mut rest) = (BodyField::default(), body, field);
    loop {
        let by_index = || {
            let (index, rest) = rest.strip_prefix('[')?.split_once(']')?;
            Some((index, value.get(index.parse::<usize>().ok()?)?, rest))
        };
        // A label's key may have dots in it.
        let by_key = || {
            let ends_a_step = |rest: &&str| rest.is_empty() || rest.starts_with(['.', '[']);
            let fields = value.as_object()?.iter();
            let fitting = fields
                .filter_map(|(key, child)| Some((key.as_str(), child, rest.strip_prefix(key).filter(ends_a_step)?)));
            fitting.max_by_key(|(key, ..)| key.len())
        };
        let Some((step, child, after)) = by_index().or_else(by_key) else { break };
        place.keys.extend(value.is_object().then(|| step.into()));
        place.is_in_list = value.is_array();
        place.pointer = format!("{}/{}", place.pointer, step.replace('~', "~0").replace('/', "~1"));
        (value, rest) = (child, after.trim_start_matches('.'));
    }
    place.reach = field.len() - rest.len();
    (!place.keys.is_empty()).then_some(place)
}
