//! This module gives an expression its variables while one object is judged, and answers `objects` and `lookup`.

use std::collections::HashMap;
use std::fmt;

use cel::common::traits::Indexer;
use cel::common::types::{CelList, CelNull, CelString, DYN_TYPE, Type};
use cel::common::value::{CowVal, Val};
use cel::{Context, ExecutionError};

use super::convert;
use super::expression::Expression;
use super::functions::{self, CLUSTER};
use super::kind::KindName;
use super::value::{Notes, Owner};
use super::world::{Object, WholeObject, World};
use crate::mask;
use crate::model::log::without_kubelet_time;
use crate::model::{Log, Origin, equal_range};

pub type Bodies = foldhash::HashMap<Origin, WholeObject>;

#[derive(Clone, Copy)]
pub struct Bindings<'a, 'w> {
    pub world: &'a World<'w>,
    /// Of the objects that rules look up.
    pub bodies: &'a Bodies,
    pub object: &'a Object<'a>,
    pub body: &'a WholeObject,
    pub logs: &'a [&'a Log],
    /// The line that the rule's `log` matched, and its named groups.
    pub line: Option<(&'a str, &'a HashMap<String, String>)>,
    pub is_masked: bool,
    pub notes: &'a Notes,
}

/// What `objects` or `lookup` found.
pub struct Lookup<'a> {
    pub found: Vec<(&'a Object<'a>, &'a WholeObject)>,
    pub is_list: bool,
    /// Why the cluster may have had more.
    pub doubt: Option<String>,
}

impl<'a> Bindings<'a, '_> {
    /// The result lives no longer than the interpreter, so `take` has to copy what it wants.
    pub fn evaluate<T>(self, expression: &Expression, take: impl FnOnce(&dyn Val) -> T) -> Result<T, ExecutionError> {
        let mut context: Context<'a, 'a> = functions::context();
        context.add_variable_as_val("object", self.wrap(self.object, self.body, true)?);
        context.add_variable_as_val(CLUSTER, Box::new(self));
        if let Some(now) = self.world.now.clone() {
            context.add_variable_from_value("now", now);
        }
        // Without a log, no conclusion follows from the lines that it lacks.
        if expression.reads_logs && !self.logs.is_empty() {
            let lines = self.logs.iter().flat_map(|log| log.tail.body.lines()).map(without_kubelet_time);
            let lines = lines.map(|line| match self.is_masked {
                true => Box::new(CelString::from(mask::text(line).into_owned())) as Box<dyn Val + 'a>,
                false => Box::new(CelString::from(line)),
            });
            context.add_variable_as_val("logs", Box::new(CelList::from(lines.collect::<Vec<_>>())));
        }
        if let Some((line, captures)) = self.line {
            context.add_variable_from_value("line", line);
            context.add_variable_from_value("captures", captures.clone());
        }
        cel::Value::resolve_val(&expression.tree, &context).map(|value| take(value.as_ref()))
    }

    fn wrap(
        self,
        object: &'a Object,
        body: &'a WholeObject,
        is_judged: bool,
    ) -> Result<Box<dyn Val + 'a>, ExecutionError> {
        Owner { object, is_judged, notes: self.notes }.wrap(body.value(self.is_masked), String::new())
    }

    /// `objects(KIND[, NAMESPACE])` and `lookup(KIND[, NAMESPACE], NAME)`. None for other arguments.
    pub fn find(self, question: &[&str]) -> Option<Lookup<'a>> {
        let own = self.object.subject.namespace();
        let (kind, namespace, name) = match *question {
            ["objects", kind] => (kind, own, None),
            ["objects", kind, namespace] => (kind, namespace, None),
            ["lookup", kind, name] => (kind, own, Some(name)),
            ["lookup", kind, namespace, name] => (kind, namespace, Some(name)),
            _ => return None,
        };
        let kind = KindName(kind.into());
        let all = self.world.objects(&kind);
        let namespace = if all.first().is_some_and(|first| first.subject.namespace.is_none()) { "" } else { namespace };
        let found = match name {
            Some(name) => equal_range(all, |object| object.key().cmp(&(namespace, name))),
            None if namespace.is_empty() => all,
            None => equal_range(all, |object| object.subject.namespace().cmp(namespace)),
        };
        let shortfall = (name.is_none() || found.is_empty()).then(|| self.world.shortfall(&kind, namespace)).flatten();
        Some(Lookup {
            found: found.iter().filter_map(|object| Some((object, self.bodies.get(&object.found.origin)?))).collect(),
            is_list: name.is_none(),
            doubt: shortfall.map(|reason| format!("it needs every {}: {reason}", kind.0)),
        })
    }

    fn answer(self, question: &[&str]) -> Result<Box<dyn Val + 'a>, ExecutionError> {
        let Lookup { found, is_list, doubt } = self.find(question).ok_or_else(wrong_arguments)?;
        if let Some(doubt) = doubt {
            self.notes.doubt(|| doubt);
        }
        let mut wrapped = found.into_iter().map(|(object, body)| self.wrap(object, body, false));
        match is_list {
            true => Ok(Box::new(CelList::from(wrapped.collect::<Result<Vec<_>, _>>()?))),
            false => wrapped.next().unwrap_or(Ok(Box::new(CelNull))),
        }
    }
}

fn wrong_arguments() -> ExecutionError {
    ExecutionError::function_error(
        "objects or lookup",
        "write objects(KIND[, NAMESPACE]) or lookup(KIND[, NAMESPACE], NAME)",
    )
}

impl fmt::Debug for Bindings<'_, '_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(CLUSTER)
    }
}

impl Val for Bindings<'_, '_> {
    fn get_type(&self) -> &Type {
        Self::cel_type()
    }

    fn cel_type() -> &'static Type {
        static TYPE: Type = DYN_TYPE;
        &TYPE
    }

    fn as_indexer<'b, 'v>(&'b self) -> Option<&'b (dyn Indexer + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v>
    where
        Self: 'v,
    {
        Box::new(*self)
    }
}

impl Indexer for Bindings<'_, '_> {
    fn get<'b, 'v>(&'b self, question: &dyn Val) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        let words = question.downcast_ref::<CelList>().into_iter().flat_map(CelList::inner);
        let words: Option<Vec<_>> = words.map(|word| convert::text(&**word)).collect();
        Ok(CowVal::Owned(self.answer(&words.ok_or_else(wrong_arguments)?)?))
    }

    fn steal<'v>(self: Box<Self>, question: &dyn Val) -> Result<Box<dyn Val + 'v>, ExecutionError>
    where
        Self: 'v,
    {
        self.get(question).map(CowVal::into_owned)
    }
}
