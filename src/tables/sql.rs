//! Running a query.

use std::panic::{self, AssertUnwindSafe};

use anyhow::{Context, anyhow};
use itertools::Itertools;
use jiff::Timestamp;
use polars::prelude::*;
use polars::sql::SQLContext;
use serde_json::Value;

use super::{History, TABLES, captures};
use crate::input::reread::Sources;

pub struct Answer {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
}

pub fn run(query: &str, histories: &[History], sources: Sources) -> anyhow::Result<Answer> {
    let lowered = query.to_lowercase();
    let words = lowered.split(|c: char| !c.is_alphanumeric() && c != '_').collect_vec();
    let mut context = SQLContext::new();
    // A table that the query does not mention is not worth building.
    for table in TABLES.iter().filter(|table| words.contains(&table.name)) {
        let mut parts = captures(histories, sources).map(|capture| anyhow::Ok((table.build)(&capture)?.into_data()?));
        let mut whole = parts.next().context("the inputs hold no snapshot")??;
        for part in parts {
            whole.vstack_mut_owned(part?)?;
        }
        context.register(table.name, whole.lazy());
    }
    let mut answer = without_panic(|| answer(&context.execute(query)?.collect()?))?;
    // polars leaves these in any order, and the same input must give the same bytes.
    if !words.contains(&"order") && ["group", "distinct", "join", "union"].iter().any(|word| words.contains(word)) {
        answer.rows.sort_by_cached_key(|row| row.iter().map(Value::to_string).collect_vec());
    }
    Ok(answer)
}

/// polars panics on some queries that it does not support.
fn without_panic(run: impl FnOnce() -> PolarsResult<Answer>) -> anyhow::Result<Answer> {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| ()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(run));
    panic::set_hook(hook);
    let reason = match outcome {
        Ok(Ok(answer)) => return Ok(answer),
        Ok(Err(error)) => error.to_string().lines().next().unwrap_or_default().into(),
        Err(payload) => {
            let said = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
            format!("the SQL engine does not support it ({})", said.unwrap_or("it gave no reason"))
        }
    };
    Err(anyhow!("cannot run the query: {reason}\n`inquest query --tables` lists the tables and their columns"))
}

fn answer(data: &DataFrame) -> PolarsResult<Answer> {
    let row = |index| data.columns().iter().map(|column| column.get(index).map(value)).collect();
    Ok(Answer {
        columns: data.columns().iter().map(|column| column.name().to_string()).collect(),
        rows: (0..data.height()).map(row).try_collect()?,
    })
}

fn value(cell: AnyValue) -> Value {
    let time = |count: i64, unit| {
        let time = match unit {
            TimeUnit::Nanoseconds => Timestamp::from_nanosecond(count.into()),
            TimeUnit::Microseconds => Timestamp::from_microsecond(count),
            TimeUnit::Milliseconds => Timestamp::from_millisecond(count),
        };
        time.map_or(Value::Null, |time| time.to_string().into())
    };
    match cell {
        AnyValue::Null => Value::Null,
        AnyValue::Boolean(flag) => flag.into(),
        AnyValue::Datetime(count, unit, _) | AnyValue::DatetimeOwned(count, unit, _) => time(count, unit),
        AnyValue::List(items) => items.rechunk().iter().map(value).collect(),
        number if number.is_integer() => number.extract::<i64>().map_or_else(|| number.to_string().into(), Value::from),
        number if number.is_float() => number.extract::<f64>().into(),
        other => other.str_value().into(),
    }
}
