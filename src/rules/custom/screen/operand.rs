//! These are the values that the screen works with, and the few functions that are common enough to be worked out
//! without the library.

use std::cmp::Ordering;
use std::sync::Arc;

use cel::IdedExpr;
use cel::common::ast::operators;
use serde_json::Value;

use crate::mask::MARK;
use crate::model::quantity;
use crate::rules::custom::{functions, meter};

/// Longer texts are left to the interpreter, whose meter counts each use of them.
const LONGEST_MADE_TEXT: usize = 1024;

/// Where a map or a list stands in the judged object, as an index into the trail. None in any other object.
pub type Place = Option<usize>;

/// With a tag of a whole word, it is copied word by word, which is much faster.
#[derive(Clone)]
#[repr(u64)]
pub enum Operand<'a> {
    Null,
    /// An optional field that is missing.
    Absent,
    Bool(bool),
    Int(i64),
    Double(f64),
    Text(&'a str),
    /// A map of an object.
    Map(&'a Value, Place),
    /// A list of an object.
    Array(&'a [Value], Place),
    /// A list that the expression made.
    List(Arc<Vec<Operand<'a>>>),
    /// A text, a time or a duration that the library made.
    Made(cel::Value),
}

impl<'a> Operand<'a> {
    /// None for a masked value, since reading one is a doubt.
    #[inline]
    pub fn read(value: &'a Value, place: impl FnOnce() -> Place) -> Option<Self> {
        Some(match value {
            Value::Object(_) => Self::Map(value, place()),
            _ if is_masked(value) => return None,
            Value::Array(items) => Self::Array(items, place()),
            Value::String(text) => Self::Text(text),
            Value::Number(number) => number.as_i64().map_or(Self::Double(number.as_f64()?), Self::Int),
            Value::Bool(truth) => Self::Bool(*truth),
            Value::Null => Self::Null,
        })
    }

    pub fn truth(&self) -> Option<bool> {
        if let Self::Bool(truth) = self { Some(*truth) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Made(cel::Value::String(text)) => Some(text),
            _ => None,
        }
    }

    /// None unless both are of one plain type, or one is null.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => Some(is_same(a, b)),
            (Self::Bool(a), Self::Bool(b)) => Some(a == b),
            (Self::Null, it) | (it, Self::Null) => Some(matches!(it, Self::Null)),
            _ => self.compare(other).map(Ordering::is_eq),
        }
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(b)),
            (Self::Double(a), Self::Double(b)) => a.partial_cmp(b),
            _ => Some(self.text()?.cmp(other.text()?)),
        }
    }

    fn size(&self) -> Option<usize> {
        match self {
            Self::Map(map, _) => Some(map.as_object()?.len()),
            Self::Array(items, _) => Some(items.len()),
            Self::List(items) => Some(items.len()),
            _ => Some(self.text()?.chars().count()),
        }
    }

    pub fn from_library(value: cel::Value) -> Option<Operand<'static>> {
        Some(match value {
            cel::Value::Null => Operand::Null,
            cel::Value::Bool(truth) => Operand::Bool(truth),
            cel::Value::Int(number) => Operand::Int(number),
            cel::Value::Float(number) => Operand::Double(number),
            cel::Value::List(items) => {
                Operand::List(Arc::new(items.iter().cloned().map(Self::from_library).collect::<Option<_>>()?))
            }
            cel::Value::String(ref text) if text.len() <= LONGEST_MADE_TEXT => {
                meter::spend(text.len() / meter::BYTES_PER_STEP).ok()?;
                Operand::Made(value)
            }
            cel::Value::Timestamp(_) | cel::Value::Duration(_) => Operand::Made(value),
            _ => return None,
        })
    }

    fn to_library(&self) -> Option<cel::Value> {
        meter::spend(1 + self.text().map_or(0, str::len) / meter::BYTES_PER_STEP).ok()?;
        let list = |items: Option<Vec<cel::Value>>| items.map(|items| cel::Value::List(items.into()));
        match self {
            Self::Null => Some(cel::Value::Null),
            Self::Bool(truth) => Some(cel::Value::Bool(*truth)),
            Self::Int(number) => Some(cel::Value::Int(*number)),
            Self::Double(number) => Some(cel::Value::Float(*number)),
            Self::Text(text) => Some((*text).into()),
            Self::Made(value) => Some(value.clone()),
            Self::Array(items, _) => {
                list(items.iter().map(|item| Operand::read(item, || None)?.to_library()).collect())
            }
            Self::List(items) => list(items.iter().map(Self::to_library).collect()),
            Self::Absent | Self::Map(..) => None,
        }
    }
}

/// Reading a list reads its texts too, but not the fields of its maps.
fn is_masked(value: &Value) -> bool {
    match value {
        Value::String(text) => text.starts_with(MARK),
        Value::Array(items) => items.iter().any(is_masked),
        _ => false,
    }
}

/// Whether the interpreter would read all of a value as it stands, and without a doubt.
fn is_plain(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.values().all(is_plain),
        Value::Array(items) => items.iter().all(is_plain),
        other => other.is_string() && !is_masked(other),
    }
}

/// The name that a call for the library gives to an operand.
pub fn name(index: usize) -> Option<&'static str> {
    ["@0", "@1", "@2", "@3", "@4"].get(index).copied()
}

/// Has the library make one call. None if that fails, or if a value has no form on the other side.
pub fn call_library(call: &IdedExpr, operands: &[Operand]) -> Option<Operand<'static>> {
    let mut context = functions::context();
    for (index, operand) in operands.iter().enumerate() {
        context.add_variable_from_value(name(index)?, operand.to_library()?);
    }
    Operand::from_library(context.resolve(call).ok()?)
}

/// A function of one or two operands. A method's target is the last, since the interpreter reads it last.
#[derive(Clone, Copy)]
pub enum Shortcut {
    Test(fn(&Operand, &Operand) -> Option<bool>),
    Unary(for<'a> fn(&Operand<'a>) -> Option<Operand<'a>>),
    OrValue,
    Add,
    None,
}

pub fn shortcut(function: &str, operands: usize, is_method: bool) -> Shortcut {
    use Shortcut::{Test, Unary};
    match (function, operands, is_method) {
        (operators::EQUALS, 2, _) => Test(|a, b| a.equals(b)),
        (operators::NOT_EQUALS, 2, _) => Test(|a, b| Some(!a.equals(b)?)),
        (operators::LESS, 2, _) => Test(|a, b| Some(a.compare(b)?.is_lt())),
        (operators::LESS_EQUALS, 2, _) => Test(|a, b| Some(a.compare(b)?.is_le())),
        (operators::GREATER, 2, _) => Test(|a, b| Some(a.compare(b)?.is_gt())),
        (operators::GREATER_EQUALS, 2, _) => Test(|a, b| Some(a.compare(b)?.is_ge())),
        ("startsWith", 2, true) => Test(|part, whole| Some(whole.text()?.starts_with(part.text()?))),
        ("endsWith", 2, true) => Test(|part, whole| Some(whole.text()?.ends_with(part.text()?))),
        ("contains", 2, true) => Test(|part, whole| Some(whole.text()?.contains(part.text()?))),
        ("selects", 2, false) => Test(|selector, labels| match (selector, labels) {
            (Operand::Map(selector, _), Operand::Map(labels, _)) if is_plain(selector) && is_plain(labels) => {
                functions::selector_matches(selector, labels)
            }
            _ => None,
        }),
        ("size", 1, _) => Unary(|it| Some(Operand::Int(it.size()? as i64))),
        ("hasValue", 1, true) => Unary(|it| Some(Operand::Bool(!matches!(it, Operand::Absent)))),
        ("quantity", 1, false) => Unary(|it| Some(Operand::Double(quantity::parse(it.text()?)?))),
        ("orValue", 2, true) => Shortcut::OrValue,
        (operators::ADD, 2, _) => Shortcut::Add,
        _ => Shortcut::None,
    }
}

/// Most texts that are compared are short, and two words of each settle it faster than a call of `memcmp`.
#[inline]
pub fn is_same(a: &str, b: &str) -> bool {
    fn ends<const N: usize>(text: &[u8]) -> Option<(&[u8; N], &[u8; N])> {
        text.first_chunk().zip(text.last_chunk())
    }
    let (a, b) = (a.as_bytes(), b.as_bytes());
    match a.len() {
        length if length != b.len() => false,
        4..8 => ends::<4>(a) == ends::<4>(b),
        8..=16 => ends::<8>(a) == ends::<8>(b),
        _ => a == b,
    }
}
