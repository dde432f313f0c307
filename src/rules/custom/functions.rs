//! These are the functions that rules can call besides those of CEL.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use cel::common::ast::{CallExpr, Expr, LiteralValue};
use cel::common::types::{CelBool, CelDouble, CelInt, CelList, CelString};
use cel::common::value::{CowVal, Val};
use cel::parser::Parser;
use cel::{Context, Env, ExecutionError, FunctionContext, IdedExpr};
use regex::Regex;
use serde_json::Value;

use super::convert::{text, to_json};
use super::meter::{self, CHARGE, GROW, Returned};
use crate::mask::pattern;
use crate::model::{Labels, Selector, lenient, quantity};

/// No rule can write these names.
pub const MATCHES: &str = "@matches";
/// The variable behind `objects` and `lookup`. It is indexed by the function's name and its arguments.
pub const CLUSTER: &str = "@cluster";

type Function = for<'a, 'v> fn(&mut FunctionContext<'a, 'v>) -> Returned<'a, 'v>;
type Boxed = Box<dyn for<'a, 'v> Fn(&mut FunctionContext<'a, 'v>) -> Returned<'a, 'v> + Send + Sync>;

static ENVIRONMENT: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut environment = Env::stdlib().with_optional_support(true);
    environment.add_extension(cel::extensions::strings).expect("it is added once");
    Arc::new(environment)
});

static FUNCTIONS: LazyLock<Context> = LazyLock::new(with_functions);

/// Each written pattern, compiled once. The interpreter would compile it for every call.
static PATTERNS: RwLock<BTreeMap<String, Regex>> = RwLock::new(BTreeMap::new());

pub fn parser() -> Parser {
    ENVIRONMENT.parser().max_recursion_depth(64)
}

/// A context with all functions and no variables.
pub fn context<'v>() -> Context<'v, 'v> {
    let functions: &Context<'v, 'v> = &FUNCTIONS;
    functions.new_inner_scope()
}

fn with_functions() -> Context<'static, 'static> {
    let mut context = Context::with_env(ENVIRONMENT.clone());
    let functions: [(&str, Function); 7] = [
        (CHARGE, meter::charge),
        (MATCHES, matches),
        (GROW, meter::grow),
        ("objects", ask_cluster),
        ("lookup", ask_cluster),
        ("quantity", to_quantity),
        ("selects", selects),
    ];
    for (name, function) in functions {
        context.add_function(name, Box::new(function) as Boxed).expect("CEL has no function of this name");
    }
    context
}

pub fn prepared_pattern(source: &str) -> Option<Regex> {
    PATTERNS.read().unwrap_or_else(PoisonError::into_inner).get(source).cloned()
}

pub fn prepare_pattern(source: &str) -> Result<(), String> {
    let pattern = Regex::new(&from_re2(source)).map_err(|error| error.to_string())?;
    PATTERNS.write().unwrap_or_else(PoisonError::into_inner).insert(source.into(), pattern);
    Ok(())
}

/// CEL's patterns are RE2's, which has `\Q...\E`, and whose short classes know only ASCII.
fn from_re2(source: &str) -> String {
    let translate = |found: &regex::Captures| match &found[0] {
        _ if let Some(quoted) = found.get(1) => regex::escape(quoted.as_str()),
        r"\d" => "[0-9]".into(),
        r"\D" => "[^0-9]".into(),
        r"\w" => "[[:word:]]".into(),
        r"\W" => "[[:^word:]]".into(),
        r"\s" => r"[\t\n\f\r ]".into(),
        r"\S" => r"[^\t\n\f\r ]".into(),
        boundary @ (r"\b" | r"\B") => format!("(?-u:{boundary})"),
        other => other.into(),
    };
    pattern!(r"(?s)\\Q(.*?)(?:\\E|$)|\\.").replace_all(source, translate).into()
}

pub fn timestamp(time: jiff::Timestamp) -> Option<cel::Value> {
    let text = IdedExpr { id: 0, expr: Expr::Literal(LiteralValue::String(time.to_string().into())) };
    let call = CallExpr { func_name: "timestamp".into(), target: None, args: vec![text] };
    context().resolve(&IdedExpr { id: 0, expr: Expr::Call(call) }).ok()
}

fn matches<'a, 'v>(call: &mut FunctionContext<'a, 'v>) -> Returned<'a, 'v> {
    let patterns = PATTERNS.read().unwrap_or_else(PoisonError::into_inner);
    let found = match &call.args[..] {
        [subject, pattern] => {
            text(subject.as_ref()).zip(text(pattern.as_ref()).and_then(|source| patterns.get(source)))
        }
        _ => None,
    };
    let (subject, pattern) = found.ok_or_else(|| ExecutionError::function_error("matches", "it takes two strings"))?;
    Ok(CowVal::owned(CelBool::from(pattern.is_match(subject))))
}

fn ask_cluster<'a, 'v>(call: &mut FunctionContext<'a, 'v>) -> Returned<'a, 'v> {
    let cluster = call.ptx.get_variable(CLUSTER).ok_or_else(|| call.error("there is no cluster"))?;
    let name: Box<dyn Val> = Box::new(CelString::from(call.name.to_owned()));
    let question: Vec<Box<dyn Val + 'v>> =
        [name as _].into_iter().chain(call.args.drain(..).map(CowVal::into_owned)).collect();
    let answer =
        cluster.as_indexer().ok_or_else(|| call.error("there is no cluster"))?.get(&CelList::from(question))?;
    Ok(CowVal::Owned(answer.into_owned()))
}

/// `quantity('500m') == 0.5`
fn to_quantity<'a, 'v>(call: &mut FunctionContext<'a, 'v>) -> Returned<'a, 'v> {
    let amount = match call.args.first().map(CowVal::as_ref) {
        Some(value) if let Some(text) = text(value) => quantity::parse(text),
        Some(value) if let Some(whole) = value.downcast_ref::<CelInt>() => Some(*whole.inner() as f64),
        Some(value) => value.downcast_ref::<CelDouble>().map(|number| *number.inner()),
        None => None,
    };
    Ok(CowVal::owned(CelDouble::from(amount.ok_or_else(|| call.error("it takes a quantity such as 500m or 2Gi"))?)))
}

/// `selects(SELECTOR, LABELS)`, for a selector of either form.
fn selects<'a, 'v>(call: &mut FunctionContext<'a, 'v>) -> Returned<'a, 'v> {
    let argument = |index: usize| to_json(call.args.get(index)?.as_ref());
    let matched = argument(0).zip(argument(1)).and_then(|(selector, labels)| selector_matches(&selector, &labels));
    Ok(CowVal::owned(CelBool::from(matched.ok_or_else(|| call.error("it takes a selector and labels"))?)))
}

pub fn selector_matches(selector: &Value, labels: &Value) -> Option<bool> {
    Some(lenient::from_value::<Selector>(selector).ok()?.matches(&lenient::from_value::<Labels>(labels).ok()?))
}
