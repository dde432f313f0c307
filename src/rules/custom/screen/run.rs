//! This module runs the screen on one object. It reads the same fields in the same order as the interpreter would.

use std::sync::Arc;

use serde_json::Value;

use super::operand::{Operand, Place, Shortcut, call_library, is_same};
use super::tree::{Loop, Node};
use crate::rules::custom::bindings::Bindings;
use crate::rules::custom::meter;
use crate::rules::custom::world::{Object, WholeObject};

/// Up to this size, going through a map's keys is faster than hashing one.
const SMALL_MAP: usize = 32;

pub enum Screened {
    NoMatch,
    /// The condition read this field, which the object lacks.
    Lacks(String),
    /// The interpreter has to decide.
    Open,
}

/// Why a node has no value. As in CEL, `||`, `&&`, `exists` and `all` can do without the value, unless it is unsure.
#[derive(Clone, Copy, PartialEq)]
#[repr(u64)]
enum Stop {
    NoSuchKey,
    NoSuchIndex,
    Unsure,
}

type Outcome<T> = Result<T, Stop>;

#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

pub fn condition<'a>(root: &'a Node, bindings: Bindings<'a, '_>) -> Screened {
    let mut run = Run { bindings, trail: Vec::with_capacity(32), last_missing: None, elements: Vec::new() };
    match run.truth(root) {
        Ok(false) | Err(Stop::NoSuchIndex) => Screened::NoMatch,
        Err(Stop::NoSuchKey) => run.last_missing.map_or(Screened::NoMatch, |place| Screened::Lacks(run.path(place))),
        Ok(true) | Err(Stop::Unsure) => Screened::Open,
    }
}

struct Run<'a, 'w> {
    bindings: Bindings<'a, 'w>,
    /// The steps into the judged object, each with the place that it starts from. Step `n` leads to place `n + 1`.
    trail: Vec<(usize, Step<'a>)>,
    last_missing: Place,
    /// The current element of each loop.
    elements: Vec<Operand<'a>>,
}

impl<'a> Run<'a, '_> {
    /// The nodes that can only be true or false are worked out here, and all others in [`Self::value`].
    fn truth(&mut self, node: &'a Node) -> Outcome<bool> {
        match node {
            Node::Not(inner) => Ok(!self.truth(inner)?),
            Node::Has { of, key } => match self.value(of)? {
                Operand::Absent => Ok(false),
                Operand::Map(map, place) => self.has(map, place, key),
                _ => Err(Stop::Unsure),
            },
            Node::In { element, collection } => self.contains(element, collection),
            Node::Logic { decided_by, sides } => self.logic(*decided_by, sides),
            Node::Matches(subject, pattern) => Ok(pattern.is_match(sure(self.value(subject)?.text())?)),
            Node::Call { operands, shortcut: Shortcut::Test(test), call } => {
                let both = [self.value(&operands[0])?, self.value(&operands[1])?];
                sure(test(&both[0], &both[1]).or_else(|| call_library(call, &both)?.truth()))
            }
            _ => sure(self.value(node)?.truth()),
        }
    }

    #[inline(always)]
    fn value(&mut self, node: &'a Node) -> Outcome<Operand<'a>> {
        match node {
            Node::Constant(Operand::Text(text)) => Ok(Operand::Text(text)),
            Node::Path { of, keys, is_optional } => self.path_value(of, keys, *is_optional),
            _ => self.other_value(node),
        }
    }

    fn other_value(&mut self, node: &'a Node) -> Outcome<Operand<'a>> {
        match node {
            Node::Constant(value) => Ok(value.clone()),
            Node::Object => whole(self.bindings.object, self.bindings.body, Some(0)),
            Node::Now => sure(self.bindings.world.now.clone().map(Operand::Made)),
            Node::Element(depth) => Ok(self.elements[*depth].clone()),
            Node::Path { of, keys, is_optional } => self.path_value(of, keys, *is_optional),
            Node::Index { of, key, is_optional } => match self.index(of, key)? {
                Err(_) if *is_optional => Ok(Operand::Absent),
                found => found,
            },
            Node::Choice { condition, sides } => {
                let side = usize::from(!self.truth(condition)?);
                self.other_value(&sides[side])
            }
            Node::List(items) => Ok(Operand::List(Arc::new(self.values(items)?))),
            Node::Loop { over, body } => self.each(over, body),
            Node::Cluster(question) => self.ask_cluster(question),
            Node::Not(_)
            | Node::Has { .. }
            | Node::In { .. }
            | Node::Logic { .. }
            | Node::Matches(..)
            | Node::Call { shortcut: Shortcut::Test(_), .. } => self.truth(node).map(Operand::Bool),
            Node::Call { operands, shortcut, call } => self.call(operands, *shortcut, call),
        }
    }

    fn values(&mut self, nodes: &'a [Node]) -> Outcome<Vec<Operand<'a>>> {
        spend(nodes.len())?;
        nodes.iter().map(|node| self.other_value(node)).collect()
    }

    fn call(&mut self, nodes: &'a [Node], shortcut: Shortcut, call: &cel::IdedExpr) -> Outcome<Operand<'a>> {
        let operands = self.values(nodes)?;
        let is_list = |operand: &Operand| matches!(operand, Operand::Array(..) | Operand::List(_));
        match (shortcut, &operands[..]) {
            (Shortcut::Unary(function), [operand]) if let Some(result) = function(operand) => Ok(result),
            (Shortcut::OrValue, [result, Operand::Absent] | [_, result]) => Ok(result.clone()),
            // The library could not add two lists of containers, since it is given no maps.
            (Shortcut::Add, [left, right]) if is_list(left) && is_list(right) => {
                Ok(Operand::List(Arc::new([self.items(left.clone())?, self.items(right.clone())?].concat())))
            }
            _ => sure(call_library(call, &operands)),
        }
    }

    fn path_value(&mut self, of: &'a Node, keys: &[&'a str], is_optional: bool) -> Outcome<Operand<'a>> {
        let (mut value, mut place) = match of {
            Node::Element(depth) if let Operand::Map(map, place) = self.elements[*depth] => (map, place),
            _ => match self.other_value(of)? {
                Operand::Map(map, place) => (map, place),
                Operand::Absent => return Ok(Operand::Absent),
                _ => return Err(Stop::Unsure),
            },
        };
        spend(keys.len())?;
        for key in keys {
            (value, place) = match self.entry(value, place, key)? {
                Some(found) => (found, self.step(place, Step::Key(key))),
                None if is_optional => return Ok(Operand::Absent),
                None => return Err(Stop::NoSuchKey),
            };
        }
        sure(Operand::read(value, || place))
    }

    /// The inner error says that this very field is missing.
    fn index(&mut self, of: &'a Node, key: &'a Node) -> Outcome<Outcome<Operand<'a>>> {
        let of = self.value(of)?;
        if matches!(of, Operand::Absent) {
            return Ok(Err(Stop::NoSuchKey));
        }
        let index = |number: i64| usize::try_from(number).map_err(|_| Stop::Unsure);
        Ok(match (of, self.value(key)?) {
            (Operand::Map(map, place), Operand::Text(key)) => match self.entry(map, place, key)? {
                Some(value) => Ok(self.read(value, place, Step::Key(key))?),
                None => Err(Stop::NoSuchKey),
            },
            (Operand::Array(items, place), Operand::Int(number)) => match items.get(index(number)?) {
                Some(item) => Ok(self.read(item, place, Step::Index(index(number)?))?),
                None => Err(Stop::NoSuchIndex),
            },
            (Operand::List(items), Operand::Int(number)) => items.get(index(number)?).cloned().ok_or(Stop::NoSuchIndex),
            _ => return Err(Stop::Unsure),
        })
    }

    /// As in Kubernetes, a null field is an absent one.
    #[inline]
    fn entry(&mut self, map: &'a Value, place: Place, key: &'a str) -> Outcome<Option<&'a Value>> {
        let fields = sure(map.as_object())?;
        let found = match fields.len() <= SMALL_MAP {
            true => fields.iter().find(|(own, _)| is_same(own, key)).map(|(_, value)| value),
            false => fields.get(key),
        };
        match found.filter(|value| !value.is_null()) {
            Some(value) => Ok(Some(value)),
            // The collector may have left it out.
            None if key == "spec" => Err(Stop::Unsure),
            None => {
                self.last_missing = self.step(place, Step::Key(key)).or(self.last_missing);
                Ok(None)
            }
        }
    }

    /// The interpreter reads the value too, so a masked one is a doubt.
    fn has(&mut self, map: &'a Value, place: Place, key: &'a str) -> Outcome<bool> {
        self.entry(map, place, key)?.map_or(Ok(false), |value| sure(Operand::read(value, || None).map(|_| true)))
    }

    fn read(&mut self, value: &'a Value, from: Place, step: Step<'a>) -> Outcome<Operand<'a>> {
        spend(1)?;
        sure(Operand::read(value, || self.step(from, step)))
    }

    fn step(&mut self, from: Place, step: Step<'a>) -> Place {
        self.trail.push((from?, step));
        Some(self.trail.len())
    }

    fn path(&self, place: usize) -> String {
        let Some(&(from, step)) = place.checked_sub(1).map(|index| &self.trail[index]) else { return String::new() };
        let path = self.path(from);
        match step {
            Step::Key(key) if path.is_empty() => key.into(),
            Step::Key(key) => path + "." + key,
            Step::Index(index) => format!("{path}[{index}]"),
        }
    }

    /// The elements of a list, or the keys of a map.
    fn items(&mut self, collection: Operand<'a>) -> Outcome<Vec<Operand<'a>>> {
        match collection {
            Operand::Array(items, place) => {
                let mut read = Vec::with_capacity(items.len());
                for (index, item) in items.iter().enumerate() {
                    read.push(self.read(item, place, Step::Index(index))?);
                }
                Ok(read)
            }
            Operand::List(items) => spend(items.len()).map(|()| Arc::unwrap_or_clone(items)),
            Operand::Map(Value::Object(fields), _) => {
                spend(fields.len()).map(|()| fields.keys().map(|key| Operand::Text(key)).collect())
            }
            _ => Err(Stop::Unsure),
        }
    }

    fn contains(&mut self, element: &'a Node, collection: &'a Node) -> Outcome<bool> {
        let (element, collection) = (self.value(element)?, self.value(collection)?);
        let among = |items: &[Operand<'a>]| {
            spend(items.len())?;
            sure(
                items
                    .iter()
                    .map(|item| item.equals(&element))
                    .find(|equal| *equal != Some(false))
                    .unwrap_or(Some(false)),
            )
        };
        match (&element, collection) {
            (Operand::Text(key), Operand::Map(map, place)) => self.has(map, place, key),
            (_, Operand::List(items)) => among(&items),
            (_, array @ Operand::Array(..)) => among(&self.items(array)?),
            _ => Err(Stop::Unsure),
        }
    }

    fn logic(&mut self, decided_by: bool, [left, right]: &'a [Node; 2]) -> Outcome<bool> {
        let left = self.truth(left);
        if left == Ok(decided_by) || left == Err(Stop::Unsure) || self.truth(right)? != decided_by {
            return left;
        }
        Ok(decided_by)
    }

    fn each(&mut self, over: &'a Node, body: &'a Loop) -> Outcome<Operand<'a>> {
        let collection = self.value(over)?;
        let items = self.items(collection)?;
        match body {
            Loop::Search { decided_by, test } => {
                let mut outcome = Ok(!*decided_by);
                for item in items {
                    match self.with(item, |run| run.truth(test)) {
                        Ok(truth) if truth == *decided_by => return Ok(Operand::Bool(truth)),
                        Ok(_) => {}
                        Err(Stop::Unsure) => return Err(Stop::Unsure),
                        Err(stop) => outcome = Err(stop),
                    }
                }
                outcome.map(Operand::Bool)
            }
            Loop::ExistsOne(test) => {
                let passed = items.into_iter().map(|item| self.with(item, |run| run.truth(test)).map(usize::from));
                Ok(Operand::Bool(passed.sum::<Outcome<usize>>()? == 1))
            }
            Loop::Collect { test, item } => {
                let collect = |run: &mut Self| match test.as_ref().map_or(Ok(true), |test| run.truth(test))? {
                    true => run.value(item).map(Some),
                    false => Ok(None),
                };
                let collected = items.into_iter().filter_map(|element| self.with(element, collect).transpose());
                Ok(Operand::List(Arc::new(collected.collect::<Outcome<_>>()?)))
            }
        }
    }

    fn with<T>(&mut self, element: Operand<'a>, work: impl FnOnce(&mut Self) -> T) -> T {
        self.elements.push(element);
        let result = work(self);
        self.elements.pop();
        result
    }

    fn ask_cluster(&mut self, question: &'a [Node]) -> Outcome<Operand<'a>> {
        let words = self.values(question)?;
        let words: Vec<_> = sure(words.iter().map(Operand::text).collect())?;
        let answer = sure(self.bindings.find(&words).filter(|answer| answer.doubt.is_none()))?;
        spend(answer.found.len())?;
        let mut found = answer.found.into_iter().map(|(object, body)| whole(object, body, None));
        match answer.is_list {
            true => Ok(Operand::List(Arc::new(found.collect::<Outcome<_>>()?))),
            false => found.next().unwrap_or(Ok(Operand::Null)),
        }
    }
}

/// Only the interpreter keeps track of the fields that a pasted object does not show.
fn whole<'a>(object: &Object, body: &'a WholeObject, place: Place) -> Outcome<Operand<'a>> {
    sure(Operand::read(body.value(false), || place).filter(|_| object.found.known.is_all()))
}

fn sure<T>(value: Option<T>) -> Outcome<T> {
    value.ok_or(Stop::Unsure)
}

fn spend(steps: usize) -> Outcome<()> {
    sure(meter::spend(steps).ok())
}
