//! The meter bounds a rule's time and memory, since the interpreter has no limits of its own.
//!
//! The compiler puts [`CHARGE`] around each value that is looped over, copied or added to another. The methods whose
//! result can be larger than their input go through [`GROW`].

use std::cell::Cell;

use cel::common::ast::{CallExpr, Expr};
use cel::common::types::{CelBytes, CelList, CelMap, CelOptional};
use cel::common::value::{CowVal, Val};
use cel::{ExecutionError, FunctionContext, IdedExpr};

use super::convert::text;

pub type Returned<'a, 'v> = Result<CowVal<'a, 'v>, ExecutionError>;

/// No rule can write these names.
pub const CHARGE: &str = "@charge";
pub const GROW: &str = "@grow";
/// The one function that grows a text and is no method.
pub const QUOTE: &str = "strings.quote";

/// What one rule may spend on one object. A step is an element that is visited or copied, or some bytes of text.
pub const STEPS_PER_OBJECT: u64 = 1_000_000;
pub const BYTES_PER_STEP: usize = 64;
/// `format` can print a number with 400 digits.
const STEPS_PER_FORMATTED_VALUE: usize = 8;

thread_local! {
    static SPENT: Cell<u64> = const { Cell::new(0) };
}

/// Gives the steps that this thread spent on the work too.
pub fn metered<T>(work: impl FnOnce() -> T) -> (T, u64) {
    SPENT.set(0);
    (work(), SPENT.replace(0))
}

#[inline]
pub fn spend(steps: usize) -> Result<(), ExecutionError> {
    SPENT.set(SPENT.get().saturating_add(steps as u64));
    match SPENT.get() > STEPS_PER_OBJECT {
        true => Err(ExecutionError::function_error(CHARGE, "too many steps")),
        false => Ok(()),
    }
}

pub fn charge<'a, 'v>(call: &mut FunctionContext<'a, 'v>) -> Returned<'a, 'v> {
    let value = call.args.pop().ok_or_else(|| call.error("it takes a value"))?;
    spend(weight(value.as_ref())).map(|()| value)
}

/// `@grow(NAME, TARGET, ARGUMENT...)` pays for most of a result before it calls the method, and for the rest after.
pub fn grow<'a, 'v>(call: &mut FunctionContext<'a, 'v>) -> Returned<'a, 'v> {
    let word = |index: usize| call.args.get(index).and_then(|value| text(value.as_ref())).unwrap_or_default();
    let size = |index: usize| call.args.get(index).and_then(|list| list.as_sizer()).map_or(0, |it| *it.size().inner());
    let (method, places) = (word(0).to_owned(), || word(1).matches(word(2)).count());
    let expected = match &*method {
        "replace" => places().saturating_mul(word(3).len()).saturating_add(word(1).len()) / BYTES_PER_STEP,
        "join" => (size(1) as usize).saturating_mul(word(2).len()) / BYTES_PER_STEP,
        "format" => size(2) as usize * STEPS_PER_FORMATTED_VALUE + word(1).len() / BYTES_PER_STEP,
        "split" => places(),
        _ => 0,
    };
    spend(expected)?;
    let mut context = call.ptx.new_inner_scope();
    let mut operands = Vec::new();
    for (index, value) in call.args.drain(1..).enumerate() {
        let name = format!("@{index}");
        context.add_variable_as_val(&name, value.into_owned());
        operands.push(IdedExpr { id: 0, expr: Expr::Ident(name) });
    }
    let mut operands = operands.into_iter();
    let target = (method != QUOTE).then(|| operands.next().map(Box::new)).flatten();
    let call = CallExpr { func_name: method, target, args: operands.collect() };
    let tree = IdedExpr { id: 0, expr: Expr::Call(call) };
    let result = cel::Value::resolve_val(&tree, &context)?.into_owned();
    spend(weight(result.as_ref()).saturating_sub(expected)).map(|()| CowVal::Owned(result))
}

fn weight(value: &dyn Val) -> usize {
    1 + match () {
        _ if let Some(text) = text(value) => text.len() / BYTES_PER_STEP,
        _ if let Some(bytes) = value.downcast_ref::<CelBytes>() => bytes.inner().len() / BYTES_PER_STEP,
        _ if let Some(list) = value.downcast_ref::<CelList>() => list.inner().iter().map(|item| weight(&**item)).sum(),
        _ if let Some(map) = value.downcast_ref::<CelMap>() => {
            map.inner().iter().map(|(key, item)| weight(key.inner()) - 1 + weight(&**item)).sum()
        }
        _ if let Some(optional) = value.downcast_ref::<CelOptional>() => optional.inner().map_or(0, weight),
        _ => value.as_sizer().map_or(0, |map| *map.size().inner() as usize),
    }
}
