//! This module rewrites the pattern of a search, so that it cannot be used to guess a masked value.
//!
//! Raw text is searched first, for speed, and the masked line decides. If a pattern could match the mark in one and
//! the secret in the other, as `password=(h|<)` would, each search would give away a letter. So nothing but `.*` and
//! `.+` can cross a mark, and these cross any secret too. What matches the masked line then always matches the raw one.

use regex::bytes::Regex;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{self, Class, Dot, Hir, HirKind, Repetition};

use crate::mask::MARK;

#[derive(Clone)]
pub struct Grep {
    /// For many raw lines at once. It finds every line that `exact` accepts, and may find more.
    pub(super) rough: Regex,
    /// For one line, in which a line feed stands for each masked value.
    exact: Regex,
}

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Rough,
    Exact,
}

impl Grep {
    pub fn new(pattern: &str, ignores_case: bool) -> Result<Self, String> {
        let mut parser = ParserBuilder::new().case_insensitive(ignores_case).utf8(false).nest_limit(50).build();
        let parsed = parser.parse(pattern).map_err(|error| error.to_string())?;
        let compile = |pass| Regex::new(&rewrite(&parsed, pass)?.to_string()).map_err(|error| error.to_string());
        Ok(Self { rough: compile(Pass::Rough)?, exact: compile(Pass::Exact)? })
    }

    /// `is_changed` tells whether masking took something out of the line.
    pub(super) fn accepts(&self, line: &str, is_changed: bool) -> bool {
        match is_changed {
            true => self.exact.is_match(line.replace(MARK, "\n").as_bytes()),
            false => self.exact.is_match(line.as_bytes()),
        }
    }
}

fn rewrite(hir: &Hir, pass: Pass) -> Result<Hir, String> {
    let each = |parts: &[Hir]| parts.iter().map(|part| rewrite(part, pass)).collect::<Result<Vec<_>, _>>();
    Ok(match hir.kind() {
        HirKind::Literal(text) if text.0.contains(&b'\n') => return Err("a pattern matches within one line".into()),
        // Whether a secret begins with a letter is part of the secret, and a kubelet's time stands before `^`.
        HirKind::Look(_) if pass == Pass::Rough => Hir::empty(),
        HirKind::Empty | HirKind::Literal(_) | HirKind::Look(_) => hir.clone(),
        HirKind::Class(class) => Hir::class(within_line(class.clone())),
        HirKind::Repetition(repeated) => {
            let (min, max, greedy) = (repeated.min, repeated.max, repeated.greedy);
            let mut sub = rewrite(&repeated.sub, pass)?;
            if min <= 1 && max.is_none() && sub == Hir::dot(Dot::AnyCharExceptLF) && is_class(&repeated.sub) {
                sub = Hir::dot(if pass == Pass::Rough { Dot::AnyByteExceptLF } else { Dot::AnyChar });
            }
            Hir::repetition(Repetition { min, max, greedy, sub: Box::new(sub) })
        }
        HirKind::Capture(group) => rewrite(&group.sub, pass)?,
        HirKind::Concat(parts) => Hir::concat(each(parts)?),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)?),
    })
}

fn is_class(hir: &Hir) -> bool {
    matches!(hir.kind(), HirKind::Class(_))
}

fn within_line(mut class: Class) -> Class {
    match &mut class {
        Class::Unicode(set) => set.difference(&hir::ClassUnicode::new([hir::ClassUnicodeRange::new('\n', '\n')])),
        Class::Bytes(set) => set.difference(&hir::ClassBytes::new([hir::ClassBytesRange::new(b'\n', b'\n')])),
    }
    class
}
