//! Markdown in which cluster text stays text, and an analysis in it.

use std::fmt::Display;

use itertools::Itertools;

use super::terminal::inert;
use super::{summary, text};
use crate::causes::Forest;
use crate::model::{Evidence, Finding, Fix, State, clock};
use crate::replay::Analysis;
use crate::wording::words::{count, some};

/// How many root causes, and how many items of each list, are shown without `--verbose`.
const ROOTS: usize = 20;
const SHOWN: usize = 6;

/// One line that renders as it reads: no markup, no HTML, no link and no mention.
pub fn plain(text: impl Display) -> String {
    let characters = inert(text.to_string().trim()).chars().collect_vec();
    let mut escaped = String::new();
    for (index, &character) in characters.iter().enumerate() {
        let (before, after) = characters.split_at(index);
        let is_word = |neighbour: Option<&char>| neighbour.is_some_and(|neighbour| neighbour.is_alphanumeric());
        let starts_list = || before.iter().all(char::is_ascii_digit) && after.get(1).is_none_or(|next| *next == ' ');
        match character {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '$' | '#' | '{' => escaped.push('\\'),
            '_' if !is_word(before.last()) || !is_word(after.get(1)) => escaped.push('\\'),
            '-' | '+' | '=' | '/' if index == 0 => escaped.push('\\'),
            ':' if after.starts_with(&[':', '/', '/']) => escaped.push('\\'),
            '.' if before.ends_with(&['w'; 3]) => escaped.push('\\'),
            '.' | ')' if starts_list() => escaped.push('\\'),
            _ => {}
        }
        escaped.push(character);
        // A ticket system would notify `@name`; a word joiner is invisible and stops that.
        if character == '@' && !is_word(before.last()) {
            escaped.push_str("&#8288;");
        }
    }
    escaped
}

/// More backticks than any run of them in the text.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

pub fn code(text: &str) -> String {
    let (fence, padding) = (fence(text, 1), if text.contains('`') || text.is_empty() { " " } else { "" });
    format!("{fence}{padding}{}{padding}{fence}", inert(text))
}

/// A document, built of blocks whose text is Markdown already.
#[derive(Default)]
pub struct Document(String);

impl Document {
    pub fn block(&mut self, markdown: impl Display) {
        let markdown = markdown.to_string();
        if !markdown.is_empty() {
            self.0.extend([if self.0.is_empty() { "" } else { "\n" }, &markdown, "\n"]);
        }
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = String>) {
        self.block(items.into_iter().map(|item| format!("- {item}")).join("\n"));
    }

    pub fn fenced(&mut self, language: &str, text: &str) {
        if text.is_empty() {
            return;
        }
        let fence = fence(text, 3);
        self.block(format!("{fence}{language}\n{}\n{fence}", text.lines().map(inert).join("\n")));
    }

    pub fn table<const N: usize>(&mut self, head: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
        let rows = rows.into_iter().map(|row| format!("| {} |", row.join(" | "))).join("\n");
        if !rows.is_empty() {
            self.block(format!("| {} |\n|{}\n{rows}", head.join(" | "), "---|".repeat(N)));
        }
    }

    /// A finding's details, proof and excluded suspects.
    pub fn grounds(&mut self, finding: &Finding, most: usize) {
        let details =
            finding.details.iter().map(|detail| format!("**{}:** {}", plain(detail.label), plain(&detail.text)));
        let suspects = finding.ruled_out.iter().map(|suspect| format!("**ruled out:** {}", plain(suspect)));
        self.list(details.chain(suspects));
        self.proof(finding.evidence.iter().take(most));
    }

    pub fn proof<'a>(&mut self, evidence: impl IntoIterator<Item = &'a Evidence>) {
        let lines = evidence.into_iter().map(|cited| inert(&text::citation(cited)).into_owned()).unique().join("\n");
        self.fenced("text", &lines);
    }

    pub fn advice<'a>(&mut self, fixes: impl IntoIterator<Item = &'a Fix>, verify: &[String]) {
        for fix in fixes {
            let outcome = fix.outcome.as_ref().map(|outcome| format!(" *Expected result: {}.*", plain(outcome)));
            self.block(format!("- [ ] {}{}", plain(&fix.text), outcome.unwrap_or_default()));
            fix.command.iter().for_each(|command| self.fenced("sh", command));
        }
        if !verify.is_empty() {
            self.block("- [ ] Verify:");
            self.fenced("sh", &verify.join("\n"));
        }
    }

    pub fn finish(self) -> String {
        self.0
    }
}

/// `` `code` · likely ``
pub fn tags(finding: &Finding) -> String {
    [code(finding.code)].into_iter().chain(summary::tags(finding)).join(" · ")
}

/// The short form, for a ticket.
pub fn analysis(analysis: &Analysis, verbose: bool) -> String {
    let (roots, most) = if verbose { (usize::MAX, usize::MAX) } else { (ROOTS, SHOWN) };
    let more =
        |total: usize, shown| (total > shown).then(|| format!("and {} more; `--verbose` lists them", total - shown));
    let (findings, mut document) = (&analysis.findings, Document::default());
    let trees = Forest::new(findings).trees;
    let tally = summary::tally(&trees, analysis);
    document.block(format!("**{}** {}", plain(tally), plain(summary::heading(analysis))));
    for tree in trees.iter().take(roots) {
        let root = &findings[tree.root];
        let label = if tree.state == State::Active { tree.severity.as_str() } else { "resolved" };
        document.block(format!("### {label}: {}", plain(&root.summary)));
        let since = root.since.map(|since| format!(" · since {}", clock::long(since)));
        document.block(format!("{}{}", tags(root), since.unwrap_or_default()));
        let course = root.history.iter().take(most).flat_map(summary::course);
        let history = course.map(|(label, text)| format!("**{label}:** {}", plain(text)));
        let symptoms = tree.symptoms.iter().take(most).map(|&(index, _)| findings[index].summary.clone());
        let affected = Some(some(tree.members().flat_map(|index| &findings[index].affects).unique()));
        let broken = symptoms.chain(affected.filter(|affected| !affected.is_empty()));
        let broken = broken.map(|text| format!("**breaks:** {}", plain(text)));
        document.list(history.chain(broken).chain(more(tree.symptoms.len(), most)));
        document.grounds(root, most);
        if tree.state == State::Active {
            document.advice(&root.fix, &root.verify);
        }
    }
    document.block(more(trees.len(), roots).unwrap_or_default());
    let recent = &analysis.recent_changes;
    if !recent.is_empty() && !trees.iter().any(|tree| tree.is_problem()) {
        document.block("### Rolled out in the last hour");
        document.list(recent.iter().take(most).map(|change| plain(change.to_string())).chain(more(recent.len(), most)));
    }
    let signs = summary::unexplained(&analysis.unexplained);
    if !signs.is_empty() {
        document.block("### Seen, and not explained");
        document.list(signs.iter().take(most).map(plain).chain(more(signs.len(), most)));
    }
    if let Some(((_, tally), checks)) = text::checks(&analysis.checks, verbose).split_first() {
        document.block(format!("### Checks of {}", plain(tally)));
        document.list(checks.iter().map(|(label, line)| format!("**{label}:** {}", plain(line))));
    }
    let unread = summary::unread_kinds(&analysis.unread_kinds).map(plain);
    if !analysis.gaps.is_empty() || !analysis.hidden.is_empty() || unread.is_some() {
        document.block("### Not checked or not shown");
        let hidden =
            analysis.hidden.iter().map(|hidden| plain(format!("{} {}", count(hidden.count, "finding"), hidden.reason)));
        let gaps = analysis.gaps.iter().take(roots).map(|gap| {
            format!("{}{}: {}", if gap.damage { "**damaged:** " } else { "" }, plain(&gap.about), plain(&gap.reason))
        });
        document.list(gaps.chain(more(analysis.gaps.len(), roots)).chain(unread).chain(hidden));
    }
    document.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_text_is_escaped_and_ordinary_text_is_not() {
        for (text, escaped) in [
            (
                "app=check-out, NODE_POOL_SOAKING at 12:25:00 by a@b.io",
                "app=check-out, NODE_POOL_SOAKING at 12:25:00 by a@b.io",
            ),
            ("![x](http://h/p) <img>", r"!\[x\](http\://h/p) \<img\>"),
            ("a | b\n# c", r"a \| b\\n\# c"),
            ("_a_ *b* `c` www.d.e", r"\_a\_ \*b\* \`c\` www\.d.e"),
            ("1. one", r"1\. one"),
            ("/close @all", r"\/close @&#8288;all"),
        ] {
            assert_eq!(plain(text), escaped);
        }
    }

    #[test]
    fn backticks_cannot_close_a_span_or_a_block() {
        assert_eq!(code("a `` b"), "``` a `` b ```");
        let mut document = Document::default();
        document.fenced("sh", "a\n```\n\x1b[2J");
        assert_eq!(document.finish(), "````sh\na\n```\n\\u{1b}[2J\n````\n");
    }
}
