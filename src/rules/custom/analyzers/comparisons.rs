//! These analyzers compare one field of a file or of an object with a value.

use itertools::Itertools;
use serde_json::Value;

use super::analyzer::{Analyzer, Judgement, Level, Stop};
use super::context::Context;
use super::reads::{Depth, Hit, is_masked};
use super::texts::TextTest;
use super::when::Comparison;
use crate::input::{Limits, yaml};
use crate::mask;
use crate::model::kinds::{self, HeldAs};
use crate::model::{Subject, json_path, quantity};
use crate::rules::custom::spec::paths;
use crate::wording::{self, words::brief};

/// Follows `spec.ports.[0].name`. What is not there is null, and a masked value stands for all below it.
fn at<'v>(value: &'v Value, path: &str) -> &'v Value {
    path.split('.').filter(|step| !step.is_empty()).fold(value, |value, step| {
        match step.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')?.parse::<usize>().ok()) {
            _ if value.as_str().is_some_and(is_masked) => value,
            Some(index) => &value[index],
            None => &value[step],
        }
    })
}

/// Numbers are equal by their value, so `1` is `1.0`.
fn is_equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_equal(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_equal(a, b)))
        }
        _ => a == b,
    }
}

fn require_unmasked(value: &Value, what: &str) -> Result<(), Stop> {
    if is_masked(&value.to_string()) { Err(format!("{what} is masked").into()) } else { Ok(()) }
}

fn yaml_value(text: &str) -> Result<Value, Stop> {
    yaml::general::parse(text, &Limits::default()).map_err(|_| "the value that it expects is not YAML".into())
}

/// `shown` is the whole document, masked, for the message.
fn by_equality(analyzer: &Analyzer, is_equal: bool, shown: &Value, what: &str) -> Result<Option<Judgement>, Stop> {
    let seen = format!("{what} {} the expected value", if is_equal { "has" } else { "does not have" });
    Ok(analyzer.for_answer(is_equal)?.first().map(|outcome| outcome.judge_with(shown, seen)))
}

fn compare_file(
    analyzer: &Analyzer,
    context: &Context,
    compare: impl Fn(&Value) -> Result<(Value, bool), Stop>,
) -> Result<Option<Judgement>, Stop> {
    let path = paths::join(&[&analyzer.collector_name, &analyzer.file_name]);
    let mut document = context.document(&path)?;
    let (actual, is_equal) = compare(&document)?;
    let field = [&analyzer.path, &analyzer.json_path].into_iter().find(|field| !field.is_empty());
    let what = field.map_or_else(|| path.clone(), |field| format!("{field} in {path}"));
    require_unmasked(&actual, &what)?;
    mask::value(&mut document);
    // These hold a value of a Secret or a ConfigMap under a name that does not say so.
    if let Some(value) =
        document.get_mut("value").filter(|_| path.starts_with("secrets/") || path.starts_with("configmaps/"))
    {
        *value = mask::MARK.into();
    }
    by_equality(analyzer, is_equal, &document, &what)
}

pub fn yaml_file(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    let expected = yaml_value(&analyzer.value)?;
    out.extend(compare_file(analyzer, context, |document| {
        let actual = at(document, &analyzer.path);
        Ok((actual.clone(), is_equal(actual, &expected)))
    })?);
    Ok(())
}

pub fn json_file(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    let expected = serde_json::from_str(&analyzer.value).map_err(|_| "the value that it expects is not JSON")?;
    // The order of the outermost list does not count.
    let sorted = |value: &Value| match value {
        Value::Array(items) => {
            items.iter().cloned().update(Value::sort_all_objects).sorted_by_key(Value::to_string).collect()
        }
        other => other.clone(),
    };
    out.extend(compare_file(analyzer, context, |document| {
        let actual = match analyzer.path.is_empty() && !analyzer.json_path.is_empty() {
            true => selected(document, &analyzer.json_path)?,
            false => at(document, &analyzer.path).clone(),
        };
        let is_equal = is_equal(&sorted(&actual), &sorted(&expected));
        Ok((actual, is_equal))
    })?);
    Ok(())
}

/// The one match of `{$.a.b}`, or else the list of its matches.
fn selected(document: &Value, template: &str) -> Result<Value, Stop> {
    let path = template.trim().strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    let found = path.and_then(|path| json_path::find_all(document, path.trim().trim_start_matches('$')));
    match found.ok_or_else(|| format!("inquest cannot follow the JSONPath {template}"))?[..] {
        [only] => Ok(only.clone()),
        ref several => Ok(several.iter().copied().cloned().collect()),
    }
}

pub fn cluster_resource(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    let kind = kinds::lookup(&analyzer.kind).filter(|kind| kind.held_as != HeldAs::Head);
    let kind = kind.ok_or_else(|| format!("it cannot read the kind `{}`", analyzer.kind))?;
    let namespace = match analyzer.namespace.as_str() {
        _ if !kind.namespaced => "",
        "" => "default",
        named => named,
    };
    let subject = Subject::new(kind.name, namespace, &analyzer.name);
    let Some(object) = context.object(kind.name, namespace, &analyzer.name)? else {
        out.push(Judgement::new(Level::Fail, &format!("{subject} does not exist"), "").about(subject));
        return Ok(());
    };
    let body = context.whole(object, Depth::Whole)?;
    let mut shown = body.clone();
    // An item of a typed list states no kind, and masking goes by it.
    shown.as_object_mut().map(|fields| fields.insert("kind".into(), kind.name.into()));
    mask::value(&mut shown);
    let field = analyzer.yaml_path.replace(".[", "[");
    let (actual, shown) = (at(body, &analyzer.yaml_path), at(&shown, &analyzer.yaml_path));
    let judgement = judge_field(analyzer, actual, shown, &format!("{field} of {subject}"))?;
    out.extend(judgement.map(|judgement| judgement.about(subject).cite([object.cite_absent(field)])));
    Ok(())
}

fn judge_field(analyzer: &Analyzer, actual: &Value, shown: &Value, what: &str) -> Result<Option<Judgement>, Stop> {
    if !analyzer.expected_value.is_empty() {
        require_unmasked(actual, what)?;
        return by_equality(analyzer, is_equal(actual, &yaml_value(&analyzer.expected_value)?), &Value::Null, what);
    }
    if let Some(test) = TextTest::all_of(analyzer)?.first() {
        let hit = Hit::first(&test.regex, &wording::yaml::document(actual));
        if hit.is_none() {
            require_unmasked(actual, what)?;
        }
        let hit = hit.map(|hit| if actual == shown { hit } else { hit.showing_numbers_only() });
        return test.judge(analyzer, hit.as_ref(), what);
    }
    require_unmasked(actual, what)?;
    let amount = actual.as_f64().or_else(|| quantity::parse(actual.as_str()?));
    let outcome = analyzer.first(|when| Comparison::of(when).admits_amount(amount?))?;
    Ok(outcome.map(|outcome| outcome.judge(format!("{what} is {}", brief(&shown.to_string())))))
}
