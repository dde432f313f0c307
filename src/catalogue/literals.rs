//! Finds the words without which a pattern cannot match. Searching for these first spares compiling almost every
//! pattern.

use std::cmp::Reverse;

use regex_syntax::ast::{Ast, RepetitionKind, RepetitionRange, parse::Parser};

/// More would make the search slower to build, and hardly more exact.
const LONGEST: usize = 24;

/// Every match contains one of these, apart from ASCII case. None if the pattern is invalid or has no such words.
pub fn required(pattern: &str) -> Option<Vec<String>> {
    of(&Parser::new().parse(pattern).ok()?)
}

fn of(node: &Ast) -> Option<Vec<String>> {
    match node {
        Ast::Literal(_) => of_sequence(std::slice::from_ref(node)),
        Ast::Concat(sequence) => of_sequence(&sequence.asts),
        Ast::Group(group) => of(&group.ast),
        Ast::Alternation(choice) => Some(choice.asts.iter().map(of).collect::<Option<Vec<_>>>()?.concat()),
        Ast::Repetition(repeated) if is_at_least_once(&repeated.op.kind) => of(&repeated.ast),
        _ => None,
    }
}

/// Any part of a sequence would do. The best is the one whose shortest word is longest.
fn of_sequence(parts: &[Ast]) -> Option<Vec<String>> {
    let runs = parts.split(|part| letter(part).is_none()).filter(|run| !run.is_empty());
    let runs = runs.map(|run| vec![run.iter().filter_map(letter).take(LONGEST).collect::<String>()]);
    let groups = parts.iter().filter(|part| !matches!(part, Ast::Literal(_))).filter_map(of);
    runs.chain(groups).max_by_key(|words| (words.iter().map(String::len).min(), Reverse(words.len())))
}

/// Outside ASCII, a literal may stand for a byte or for a character, so it is left out.
fn letter(node: &Ast) -> Option<char> {
    match node {
        Ast::Literal(literal) if literal.c.is_ascii() => Some(literal.c),
        _ => None,
    }
}

fn is_at_least_once(kind: &RepetitionKind) -> bool {
    use RepetitionRange::{AtLeast, Bounded, Exactly};
    matches!(kind, RepetitionKind::OneOrMore | RepetitionKind::Range(Exactly(1..) | AtLeast(1..) | Bounded(1.., _)))
}
