//! This module turns a parsed condition into the screen's own tree. Calls on constants are worked out here, once.

use std::sync::Arc;

use cel::IdedExpr;
use cel::common::ast::{CallExpr, ComprehensionExpr, Expr, LiteralValue, operators};

use super::operand::{self, Operand};
use super::tree::{Loop, Node};
use crate::rules::custom::expression::{expression, text};
use crate::rules::custom::functions::{self, MATCHES};
use crate::rules::custom::meter::{CHARGE, metered};

pub fn condition(tree: &IdedExpr) -> Option<Node> {
    metered(|| Compiler::default().value(tree)).0
}

#[derive(Default)]
struct Compiler<'a> {
    /// The variables of the loops around the current node.
    elements: Vec<&'a str>,
}

impl<'a> Compiler<'a> {
    /// An optional field may stand only where [`Self::node`] is called for it.
    fn value(&mut self, tree: &'a IdedExpr) -> Option<Node> {
        self.node(tree).filter(|node| !is_optional(node))
    }

    fn values(&mut self, trees: &'a [IdedExpr]) -> Option<Vec<Node>> {
        trees.iter().map(|tree| self.value(tree)).collect()
    }

    fn node(&mut self, tree: &'a IdedExpr) -> Option<Node> {
        match &tree.expr {
            Expr::Literal(_) => Operand::from_library(functions::context().resolve(tree).ok()?).map(constant),
            Expr::Ident(name) => self.variable(name),
            Expr::Select(select) if select.test => {
                Some(Node::Has { of: self.node(&select.operand)?.into(), key: select.field.clone() })
            }
            Expr::Select(select) => {
                let key = Node::Constant(Operand::Text(select.field.clone().leak()));
                Some(field(self.node(&select.operand)?, key, false))
            }
            Expr::List(list) if list.optional_indices.is_empty() => {
                let items = self.values(&list.elements)?;
                Some(constants(&items).map_or(Node::List(items), |all| Node::Constant(Operand::List(Arc::new(all)))))
            }
            Expr::Call(call) => self.call(call),
            Expr::Comprehension(each) if each.iter_var2.is_none() => {
                let over = self.value(&each.iter_range)?.into();
                self.elements.push(&each.iter_var);
                let body = self.loop_body(each)?.into();
                self.elements.pop();
                Some(Node::Loop { over, body })
            }
            _ => None,
        }
    }

    fn variable(&self, name: &str) -> Option<Node> {
        match (self.elements.iter().rposition(|element| *element == name), name) {
            (Some(depth), _) => Some(Node::Element(depth)),
            (None, "object") => Some(Node::Object),
            (None, "now") => Some(Node::Now),
            (None, _) => None,
        }
    }

    fn call(&mut self, call: &'a CallExpr) -> Option<Node> {
        Some(match (&*call.func_name, &call.args[..]) {
            _ if call.target.is_some() => self.function(call)?,
            (CHARGE, [inner]) => self.node(inner)?,
            (operators::INDEX, [of, key]) => field(self.node(of)?, self.value(key)?, false),
            (operators::OPT_INDEX | operators::OPT_SELECT, [of, key]) => field(self.node(of)?, self.value(key)?, true),
            (operators::LOGICAL_NOT, [inner]) => Node::Not(self.value(inner)?.into()),
            (operators::IN, [element, collection]) => {
                Node::In { element: self.value(element)?.into(), collection: self.value(collection)?.into() }
            }
            (name @ (operators::LOGICAL_OR | operators::LOGICAL_AND), [left, right]) => Node::Logic {
                decided_by: name == operators::LOGICAL_OR,
                sides: [self.value(left)?, self.value(right)?].into(),
            },
            (operators::CONDITIONAL, [condition, then, otherwise]) => Node::Choice {
                condition: self.value(condition)?.into(),
                sides: [self.value(then)?, self.value(otherwise)?].into(),
            },
            (MATCHES, [subject, pattern]) => {
                Node::Matches(self.value(subject)?.into(), functions::prepared_pattern(text(pattern)?)?)
            }
            (name @ ("objects" | "lookup"), arguments) => {
                let name = Node::Constant(Operand::Text(name.to_owned().leak()));
                Node::Cluster([name].into_iter().chain(self.values(arguments)?).collect())
            }
            _ => self.function(call)?,
        })
    }

    fn function(&mut self, call: &'a CallExpr) -> Option<Node> {
        let mut operands = self.values(&call.args)?;
        if let Some(target) = &call.target {
            let target = self.node(target)?;
            if is_optional(&target) != matches!(&*call.func_name, "orValue" | "hasValue") {
                return None;
            }
            operands.push(target);
        }
        let named = |index| Some(expression(Expr::Ident(operand::name(index)?.into())));
        let mut args: Vec<_> = (0..operands.len()).map(named).collect::<Option<_>>()?;
        let target = args.pop_if(|_| call.target.is_some()).map(Box::new);
        let shortcut = operand::shortcut(&call.func_name, operands.len(), target.is_some());
        let call = expression(Expr::Call(CallExpr { func_name: call.func_name.clone(), target, args }));
        match constants(&operands) {
            Some(all) => operand::call_library(&call, &all).map(constant),
            None => Some(Node::Call { operands, shortcut, call: call.into() }),
        }
    }

    /// The parser has written each macro out as a fold. Its step tells which macro it was.
    fn loop_body(&mut self, each: &'a ComprehensionExpr) -> Option<Loop> {
        let is_result = |tree: &IdedExpr| matches!(&tree.expr, Expr::Ident(name) if *name == each.accu_var);
        let (test, step) = match parts(&each.loop_step)? {
            (operators::CONDITIONAL, [test, step, otherwise]) if is_result(otherwise) => {
                (Some(self.value(test)?), step)
            }
            _ => (None, &each.loop_step),
        };
        let (operator, [result, added]) = parts(step)? else { return None };
        match (operator, &added.expr, test) {
            _ if !is_result(result) => None,
            (operators::LOGICAL_OR, _, None) => Some(Loop::Search { decided_by: true, test: self.value(added)? }),
            (operators::LOGICAL_AND, _, None) => Some(Loop::Search { decided_by: false, test: self.value(added)? }),
            (operators::ADD, Expr::Literal(LiteralValue::Int(_)), Some(test)) => Some(Loop::ExistsOne(test)),
            (operators::ADD, Expr::List(list), test) => {
                Some(Loop::Collect { test, item: self.value(list.elements.first()?)? })
            }
            _ => None,
        }
    }
}

fn parts(tree: &IdedExpr) -> Option<(&str, &[IdedExpr])> {
    if let Expr::Call(call) = &tree.expr { Some((call.func_name.as_str(), &call.args[..])) } else { None }
}

fn is_optional(node: &Node) -> bool {
    matches!(node, Node::Path { is_optional: true, .. } | Node::Index { is_optional: true, .. })
}

/// A field of an optional one is optional too.
fn field(of: Node, key: Node, is_marked: bool) -> Node {
    let (was_optional, is_optional) = (is_optional(&of), is_marked || is_optional(&of));
    match (of, key) {
        (Node::Path { of, keys, .. }, Node::Constant(Operand::Text(key))) if was_optional == is_optional => {
            Node::Path { of, keys: [keys, vec![key]].concat(), is_optional }
        }
        (of, Node::Constant(Operand::Text(key))) => Node::Path { of: of.into(), keys: vec![key], is_optional },
        (of, key) => Node::Index { of: of.into(), key: key.into(), is_optional },
    }
}

/// Rules last as long as the process, so their texts may too. Threads then share them without counting.
fn constant(value: Operand<'static>) -> Node {
    Node::Constant(value.text().map(|text| Operand::Text(text.to_owned().leak())).unwrap_or(value))
}

fn constants(nodes: &[Node]) -> Option<Vec<Operand<'static>>> {
    nodes.iter().map(|node| if let Node::Constant(value) = node { Some(value.clone()) } else { None }).collect()
}
