//! This module compiles CEL. The interpreter checks no names and has no limits, so both are added to the parsed
//! expression here.

use std::thread;

use cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, operators};
use cel::{ExecutionError, IdedExpr};

use super::functions::{self, MATCHES};
use super::kind::KindName;
use super::meter::{CHARGE, GROW, QUOTE, metered};
use crate::model::quantity;

const VARIABLES: [&str; 3] = ["object", "logs", "now"];
const LOG_VARIABLES: [&str; 2] = ["line", "captures"];
/// The parser recurses once for each operator in a chain, so its stack has room for the longest.
const LONGEST_SOURCE: usize = 8192;
const PARSER_STACK: usize = 256 << 20;
/// The interpreter recurses too, on an ordinary stack.
const DEEPEST: usize = 40;

pub struct Expression {
    pub tree: IdedExpr,
    /// The kinds that it looks up.
    pub kinds: Vec<KindName>,
    pub reads_logs: bool,
}

impl Expression {
    pub fn compile(source: &str, has_log: bool) -> Result<Self, String> {
        if source.len() > LONGEST_SOURCE {
            return Err(format!("it is longer than {LONGEST_SOURCE} bytes"));
        }
        let thread = thread::Builder::new().stack_size(PARSER_STACK);
        let (source, failed) = (source.to_owned(), |_| "it cannot be parsed".to_owned());
        let parsing = thread.spawn(move || Self::parse(&source, has_log)).map_err(|error| error.to_string())?;
        parsing.join().map_err(failed)?
    }

    fn parse(source: &str, has_log: bool) -> Result<Self, String> {
        let mut tree = functions::parser().parse(source.trim()).map_err(|errors| match errors.errors.first() {
            Some(first) => format!("this is not valid CEL, at {}:{} of it: {}", first.pos.0, first.pos.1, first.msg),
            None => "this is not valid CEL".into(),
        })?;
        let known = VARIABLES.iter().chain(LOG_VARIABLES.iter().filter(|_| has_log));
        let mut compiler = Compiler { in_scope: known.map(|&name| name.into()).collect(), ..Compiler::default() };
        compiler.visit(&mut tree)?;
        Ok(Self { tree, kinds: compiler.kinds, reads_logs: compiler.reads_logs })
    }

    pub fn condition(source: &str, has_log: bool) -> Result<Self, String> {
        let condition = Self::compile(source, has_log)?;
        match metered(|| functions::context().resolve(&condition.tree)).0 {
            Ok(cel::Value::Bool(_)) | Err(_) => Ok(condition),
            Ok(_) => Err("it must be true or false".into()),
        }
    }
}

#[derive(Default)]
struct Compiler {
    in_scope: Vec<String>,
    depth: usize,
    kinds: Vec<KindName>,
    reads_logs: bool,
}

impl Compiler {
    fn visit(&mut self, node: &mut IdedExpr) -> Result<(), String> {
        self.check(node)?;
        if is_paid_for(node) {
            charge(node);
        }
        Ok(())
    }

    fn check(&mut self, node: &mut IdedExpr) -> Result<(), String> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(format!("it nests more than {DEEPEST} deep"));
        }
        match &mut node.expr {
            Expr::Ident(name) => self.variable(name)?,
            // Taking a field copies nothing else.
            Expr::Select(select) => self.check(&mut select.operand)?,
            Expr::Call(call) => self.call(call)?,
            Expr::List(list) => list.elements.iter_mut().try_for_each(|element| self.charged(element))?,
            Expr::Map(map) => {
                for entry in &mut map.entries {
                    let EntryExpr::MapEntry(entry) = &mut entry.expr else { continue };
                    self.charged(&mut entry.key).and(self.charged(&mut entry.value))?;
                }
            }
            Expr::Comprehension(each) => {
                self.charged(&mut each.iter_range).and(self.visit(&mut each.accu_init))?;
                let outer = self.in_scope.len();
                self.in_scope
                    .extend([each.iter_var.clone(), each.accu_var.clone()].into_iter().chain(each.iter_var2.clone()));
                [&mut each.loop_cond, &mut each.loop_step, &mut each.result]
                    .into_iter()
                    .try_for_each(|part| self.visit(part))?;
                self.in_scope.truncate(outer);
            }
            Expr::Literal(_) => {}
            Expr::Struct(_) | Expr::Unspecified => return Err("a rule cannot build a typed message".into()),
        }
        self.depth -= 1;
        Ok(())
    }

    /// Loops and copies are paid for by their size.
    fn charged(&mut self, node: &mut IdedExpr) -> Result<(), String> {
        self.check(node).map(|()| charge(node))
    }

    fn variable(&mut self, name: &str) -> Result<(), String> {
        self.reads_logs |= name == "logs";
        // The names of types, such as `string`, are variables too.
        let is_built_in = || functions::context().resolve(&expression(Expr::Ident(name.into()))).is_ok();
        match self.in_scope.iter().any(|known| known == name) || is_built_in() {
            true => Ok(()),
            false if LOG_VARIABLES.contains(&name) => Err(format!("only a rule with `log` has the variable `{name}`")),
            false => Err(format!("there is no variable `{name}`; there are {}", VARIABLES.join(", "))),
        }
    }

    fn call(&mut self, call: &mut CallExpr) -> Result<(), String> {
        let is_namespace =
            |target: &IdedExpr| matches!(&target.expr, Expr::Ident(name) if name == "optional" || name == "strings");
        let is_operator = !call.func_name.starts_with(char::is_alphabetic);
        if !is_operator && !exists(call, is_namespace) {
            return Err(format!("there is no function `{}`", call.func_name));
        }
        let target = call.target.as_deref_mut().filter(|target| !is_namespace(target));
        target.into_iter().chain(&mut call.args).try_for_each(|operand| self.visit(operand))?;
        check_comparison(call)?;
        match (&*call.func_name, call.args.first().and_then(text), call.args.last().and_then(text)) {
            ("objects" | "lookup", Some(kind), _) => self.kinds.push(KindName(kind.into())),
            (name @ ("objects" | "lookup"), None, _) => return Err(format!("`{name}` takes a kind in quotes first")),
            ("matches", _, Some(pattern)) => {
                functions::prepare_pattern(pattern)?;
                call.args.splice(..0, call.target.take().map(|target| *target));
                call.func_name = MATCHES.into();
            }
            ("replace" | "join" | "split" | "format", ..) if call.target.is_some() => {
                let method = std::mem::replace(&mut call.func_name, GROW.into());
                let method = expression(Expr::Literal(LiteralValue::String(method.into())));
                call.args.splice(..0, [method].into_iter().chain(call.target.take().map(|target| *target)));
            }
            ("quote", ..) if call.target.as_deref().is_some_and(is_namespace) => {
                call.target = None;
                call.args.insert(0, expression(Expr::Literal(LiteralValue::String(QUOTE.into()))));
                call.func_name = GROW.into();
            }
            (operators::ADD, ..) => call.args.iter_mut().filter(|part| is_unpaid_part(part)).for_each(charge),
            // A written map is equal only to another written one, while an object's map compares with both.
            (operators::EQUALS | operators::NOT_EQUALS, ..) if matches!(call.args[0].expr, Expr::Map(_)) => {
                call.args.reverse()
            }
            _ => {}
        }
        Ok(())
    }
}

/// Whether a name stands for something that may be large, and that one expression can use many times over.
fn is_paid_for(node: &IdedExpr) -> bool {
    matches!(&node.expr, Expr::Ident(name) if !is_loop_result(node) && !VARIABLES.contains(&name.as_str()))
}

fn is_loop_result(node: &IdedExpr) -> bool {
    matches!(&node.expr, Expr::Ident(name) if name.starts_with('@'))
}

/// Whether an operand of `+` has yet to be paid for. The parts of a sum are paid for one by one.
fn is_unpaid_part(node: &IdedExpr) -> bool {
    match &node.expr {
        Expr::Call(call) => ![operators::ADD, CHARGE, GROW].contains(&call.func_name.as_str()),
        Expr::Literal(_) | Expr::List(_) => false,
        _ => !is_loop_result(node),
    }
}

fn charge(node: &mut IdedExpr) {
    let inner = std::mem::take(node);
    node.expr = Expr::Call(CallExpr { func_name: CHARGE.into(), target: None, args: vec![inner] });
}

/// Refuses two comparisons that are valid CEL, and would quietly give the wrong answer.
fn check_comparison(call: &CallExpr) -> Result<(), String> {
    let has = |test: fn(&Expr) -> bool| call.args.iter().any(|operand| test(&operand.expr));
    let is_amount = |text: &&str| text.ends_with(char::is_alphabetic) && quantity::parse(text).is_some();
    match &*call.func_name {
        operators::LESS | operators::LESS_EQUALS | operators::GREATER | operators::GREATER_EQUALS
            if let Some(amount) = call.args.iter().filter_map(text).find(is_amount) =>
        {
            Err(format!("'{amount}' would be compared as text; put quantity() around both sides"))
        }
        operators::EQUALS
            if has(|it| matches!(it, Expr::Select(_))) && has(|it| matches!(it, Expr::Literal(LiteralValue::Null))) =>
        {
            Err("a field that is not set is missing, and never null; write !has(FIELD)".into())
        }
        _ => Ok(()),
    }
}

/// Calls the function with nothing, which fails in one way if there is none and in others if there is.
fn exists(call: &CallExpr, is_namespace: impl Fn(&IdedExpr) -> bool) -> bool {
    let stand_in = |target: &IdedExpr| {
        if is_namespace(target) { target.clone() } else { expression(Expr::Literal(LiteralValue::Null)) }
    };
    let target = call.target.as_deref().map(stand_in).map(Box::new);
    let trial = expression(Expr::Call(CallExpr { func_name: call.func_name.clone(), target, args: Vec::new() }));
    !matches!(functions::context().resolve(&trial), Err(ExecutionError::UndeclaredReference(_)))
}

pub fn expression(expr: Expr) -> IdedExpr {
    IdedExpr { id: 0, expr }
}

pub fn text(node: &IdedExpr) -> Option<&str> {
    match &node.expr {
        Expr::Literal(LiteralValue::String(text)) => Some(text.inner()),
        _ => None,
    }
}
