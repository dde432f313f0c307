//! This module reads a label selector from a file of its own, or from an object.

use std::path::Path;

use serde_json::Value;

use super::yaml::general::{self, Fault};
use super::{Error, Limits, small_file};
use crate::model::{Selector, lenient};

const EXPECTED: &str = "give matchLabels and matchExpressions, a map of labels, or one object that has a selector";

/// The selector, and the namespace of the object that holds it.
pub fn read(path: &Path, limits: &Limits) -> Result<(Selector, Option<String>), Error> {
    parse(&small_file::read(path, EXPECTED)?, limits)
        .map_err(|reason| Error::Refused { name: path.display().to_string(), reason: format!("{reason}; {EXPECTED}") })
}

fn parse(text: &str, limits: &Limits) -> Result<(Selector, Option<String>), String> {
    let document = general::parse(text, limits).map_err(|fault| match fault {
        Fault::Limit(reason) => reason,
        Fault::Syntax { message, line } => format!("line {line}: {message}"),
    })?;
    let places = ["/spec/selector", "/spec/podSelector", "/selector", "/podSelector"];
    let held = places.iter().find_map(|place| document.pointer(place));
    let is_object = document.get("apiVersion").is_some() || document.get("spec").is_some();
    let value = held.or((!is_object).then_some(&document)).filter(|value| value.is_object());
    let selector: Selector = lenient::from_value(value.ok_or("it holds no selector")?)?;
    // The API server's checks of operators, keys and values are those of the `-l` syntax.
    selector.to_string().parse::<Selector>()?;
    let namespace = document.pointer("/metadata/namespace").and_then(Value::as_str);
    Ok((selector, namespace.map(Into::into)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<String, String> {
        parse(text, &Limits::default()).map(|(selector, namespace)| format!("{selector} {namespace:?}"))
    }

    #[test]
    fn finds_the_selector_in_each_layout() {
        assert_eq!(read("app: web").unwrap(), "app=web None");
        assert_eq!(read("selector: {matchLabels: {app: web}}").unwrap(), "app=web None");
        let expressions =
            "matchExpressions: [{key: zone, operator: NotIn, values: [a, b]}, {key: x, operator: Exists}]";
        assert_eq!(read(expressions).unwrap(), "zone notin (a,b),x None");
        let policy = "{kind: NetworkPolicy, metadata: {namespace: shop}, spec: {podSelector: {matchLabels: {a: b}}}}";
        assert_eq!(read(policy).unwrap(), "a=b Some(\"shop\")");
    }

    #[test]
    fn refuses_what_is_no_selector() {
        for text in ["", "app=web", "apiVersion: v1\nkind: Pod", "a: [", "matchExpressions: [{key: a, operator: Like}]"]
        {
            assert!(read(text).is_err(), "{text}");
        }
    }
}
