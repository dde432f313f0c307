//! Fills an entry's texts with values. These come from a stranger's log, so they are masked in prose and quoted in
//! commands.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Entry, EntryText, UsualCause, Variable};
use crate::mask;
use crate::model::Subject;
use crate::wording::shell;

#[derive(Default)]
pub struct EntryValues<'a> {
    pub captures: BTreeMap<String, String>,
    pub subject: Option<&'a Subject>,
    pub pod: Option<&'a str>,
    pub node: Option<&'a str>,
}

impl EntryValues<'_> {
    /// A group that masking takes out of the message is left unknown, since out of its place it would pass for harmless.
    pub fn captured(entry: &Entry, message: &str) -> Self {
        let (mut captures, masked) = (entry.pattern.captures(message), mask::text(message));
        captures.retain(|_, value| !value.is_empty() && masked.contains(value.as_str()));
        Self { captures, ..Self::default() }
    }

    pub fn prose(&self, text: &EntryText) -> String {
        let filled = text.fill(|variable| Some(self.get(variable).unwrap_or_else(|| variable.placeholder())));
        filled.unwrap_or_default().split_whitespace().join(" ")
    }

    /// An entry's summary goes on from the subject's name, unless it is a sentence of its own.
    pub fn summary(&self, entry: &Entry, subject: &Subject) -> String {
        let predicate = self.prose(&entry.summary);
        let joint = if predicate.starts_with(char::is_uppercase) { ":" } else { "" };
        format!("{subject}{joint} {predicate}")
    }

    /// A cause and its fix, ending with the words that lead to its check if it has one.
    pub fn advice(&self, cause: &UsualCause) -> String {
        let sentences = [Some(&cause.cause), cause.fix.as_ref()].into_iter().flatten().map(|text| self.prose(text));
        let sentences = sentences.map(|it| it.trim_end_matches('.').to_owned());
        sentences.chain(cause.check.as_ref().map(|_| "To check".into())).join(". ")
    }

    /// Each value is one word to the shell, and cannot pass for a flag.
    pub fn command(&self, text: &EntryText) -> String {
        let word = |variable: &Variable| {
            shell::word(shell::name(&self.get(variable).unwrap_or_default(), &variable.placeholder()))
        };
        text.fill(|variable| Some(word(variable))).unwrap_or_default()
    }

    fn get(&self, variable: &Variable) -> Option<String> {
        let value = match variable {
            Variable::Capture(group) => self.captures.get(group)?.clone(),
            Variable::Name => self.subject?.name.to_string(),
            Variable::Namespace => self.subject?.namespace().into(),
            Variable::Reference => self.subject?.kubectl_name(),
            Variable::Pod => self.pod?.into(),
            Variable::Node => self.node?.into(),
        };
        Some(value).filter(|value| !value.is_empty())
    }
}
