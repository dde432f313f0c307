//! The general parser reads any YAML. This is the only module that uses `serde_yaml`, which is archived upstream.

use foldhash::HashMap;
use saphyr_parser::{Event, Parser};
use serde_json::Value;

use crate::input::limits::{self, Limits};

#[derive(Debug, PartialEq)]
pub enum Fault {
    /// The reason names the limit.
    Limit(String),
    /// The line is counted from 1 within the text.
    Syntax { message: String, line: u32 },
}

pub fn parse(text: &str, limits: &Limits) -> Result<Value, Fault> {
    check_limits(text, limits).map_err(Fault::Limit)?;
    let mut value = serde_yaml::from_str(text).map_err(|error| {
        let full = error.to_string();
        let message = full.split(" at line ").next().unwrap_or_default().to_string();
        Fault::Syntax { message, line: error.location().map_or(1, |location| location.line() as u32) }
    })?;
    apply_merge_keys(&mut value);
    Ok(value)
}

#[cfg(test)]
pub fn to_string(value: &Value) -> String {
    // Every JSON value has a YAML form.
    serde_yaml::to_string(value).unwrap_or_default()
}

/// Measures nesting and alias expansion on the event stream, before anything is built.
/// A syntax error is left for the parser proper to report.
fn check_limits(text: &str, limits: &Limits) -> Result<(), String> {
    let mut open: Vec<(usize, u64)> = Vec::new();
    let mut sizes: HashMap<usize, u64> = HashMap::default();
    let (mut nodes, mut from_aliases) = (0u64, 0u64);
    for event in Parser::new_from_str(text) {
        match event {
            Err(error) if error.info().contains("recursion limit") => return Err(limits.past_depth()),
            Err(_) => break,
            Ok((Event::MappingStart(anchor, _) | Event::SequenceStart(anchor, _), _)) => {
                open.push((anchor, nodes));
                nodes += 1;
            }
            Ok((Event::MappingEnd | Event::SequenceEnd, _)) => {
                sizes.extend(open.pop().map(|(anchor, before)| (anchor, nodes - before)));
            }
            Ok((Event::Scalar(text, _, anchor, _), _)) => {
                // A long string is copied for each alias, so it weighs as much as many nodes.
                let weight = 1 + text.len() as u64 / 64;
                sizes.insert(anchor, weight);
                nodes += weight;
            }
            Ok((Event::Alias(anchor), _)) => {
                let size = sizes.get(&anchor).copied().unwrap_or(1);
                (nodes, from_aliases) = (nodes.saturating_add(size), from_aliases.saturating_add(size));
            }
            Ok(_) => {}
        }
        if open.len() > limits.depth {
            return Err(limits.past_depth());
        }
        if from_aliases > limits.alias_nodes {
            return Err(limits::past(
                "alias expansion",
                format_args!("{} nodes", limits.alias_nodes),
                "max-alias-nodes",
            ));
        }
    }
    Ok(())
}

fn apply_merge_keys(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(apply_merge_keys),
        Value::Object(map) => {
            map.values_mut().for_each(apply_merge_keys);
            let sources = match map.get("<<") {
                Some(Value::Array(sources)) => sources.clone(),
                Some(source @ Value::Object(_)) => vec![source.clone()],
                _ => return,
            };
            map.shift_remove("<<");
            for (key, value) in sources.iter().filter_map(Value::as_object).flatten() {
                map.entry(key).or_insert_with(|| value.clone());
            }
        }
        _ => {}
    }
}
