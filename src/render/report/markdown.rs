//! This module writes a report as Markdown, for a ticket or a wiki.

use itertools::Itertools;

use super::account::Answer;
use super::story::{ChainStep, Victim};
use super::{Report, mermaid};
use crate::model::Finding;
use crate::render::markdown::{Document, code, plain, tags};
use crate::render::terminal::inert;
use crate::render::text::citation;
use crate::render::timeline::bound_sign;
use crate::wording::words::count;

/// A ticket's body is limited, to 65,536 characters on GitHub. The turning points are always listed.
const ENTRIES: usize = 80;

impl Report<'_> {
    pub fn markdown(&self) -> String {
        let mut page = Document::default();
        page.block(format!("# {}", plain(&self.summary.title)));
        page.block(format!("**{}** · {}", self.summary.status, plain(self.byline.join(" · "))));
        if !self.damage.is_empty() {
            page.block("**The evidence is damaged, so this report may be incomplete or wrong:**");
            page.list(self.damage.iter().map(plain));
        }
        page.block("## Summary");
        for account in &self.summary.accounts {
            account.heading.iter().for_each(|heading| page.block(format!("### {}", plain(heading))));
            let figures = account.figures.iter().map(|it| [it.label, &it.value, &it.note].map(plain));
            page.table(["Measure", "Value", "From"], figures);
            write_answers(&mut page, &account.answers);
        }
        write_answers(&mut page, self.summary.others.as_slice());

        page.block("## Impact");
        let rows = self
            .impacts
            .iter()
            .map(|row| [&row.subject.to_string(), &row.what, &row.from, &row.to, &row.lasted].map(plain));
        page.table(["Object", "What failed", "From", "To", "Lasted"], rows);
        let proof = self.impacts.iter().filter(|row| !row.evidence.is_empty()).map(|row| {
            let cited = row.evidence.iter().map(|cited| format!("\n  {}", inert(&citation(cited))));
            format!("{}{}", inert(&row.subject.to_string()), cited.unique().join(""))
        });
        page.fenced("text", &proof.collect_vec().join("\n"));
        page.list(self.impact_notes.iter().map(plain));

        self.write_causes(&mut page);
        self.write_timeline(&mut page);

        page.block("## What resolved it");
        write_links(&mut page, &self.resolution);
        if self.resolution.is_empty() {
            page.block("The evidence shows nothing that was resolved.");
        }
        page.block("## Follow-up actions");
        for action in &self.actions {
            page.block(format!("### {}", plain(&action.title)));
            page.advice(&action.fixes, action.verify);
        }
        if self.actions.is_empty() {
            page.block("The findings call for none.");
        }
        page.block("## What the evidence cannot tell");
        page.list(self.unknowns.iter().map(plain));
        let reach = self.facts.timeline.reach.iter();
        page.table(
            ["Source", "Reaches back to", "Limit"],
            reach.map(|reach| [reach.source.as_str(), &self.clock.zone.long(reach.from), reach.limit].map(plain)),
        );
        page.list(self.integrity.iter().map(plain));
        page.block(format!("*Drafted by inquest {}.*", env!("CARGO_PKG_VERSION")));
        page.finish()
    }

    fn write_causes(&self, page: &mut Document) {
        page.block("## Trigger and root cause");
        for cause in &self.causes {
            page.block(format!("### {}: {}", cause.label, plain(&cause.title)));
            page.block([tags(cause.root)].into_iter().chain(cause.seen.iter().map(plain)).join(" · "));
            write_links(page, &cause.changes);
            let details = cause.details().cloned().collect();
            page.grounds(&Finding { details, ..cause.root.clone() }, usize::MAX);
            write_victims(page, &cause.victims);
        }
        if self.causes.is_empty() {
            page.block("No rule found a fault.");
        }
        if self.facts.stories.more > 0 {
            page.block(format!(
                "Not shown: {}. `inquest analyze` lists them all.",
                count(self.facts.stories.more, "root cause")
            ));
        }
        if !self.unexplained.is_empty() {
            page.block("### Seen, and not explained");
            page.list(self.unexplained.iter().map(plain));
        }
        if !self.facts.asides.shown.is_empty() {
            page.block("### Also worth knowing");
            page.list(
                self.facts.asides.shown.iter().map(|aside| format!("{} {}", plain(&aside.summary), code(aside.code))),
            );
        }
    }

    fn write_timeline(&self, page: &mut Document) {
        let (entries, turning_points) = (self.facts.entries(), &self.facts.turning_points);
        page.block("## Timeline");
        mermaid::gantt(self.facts, &self.clock).iter().for_each(|chart| page.fenced("mermaid", chart));
        let ranked = (0..entries.len()).sorted_by_key(|index| {
            (
                !turning_points.contains(index),
                !entries[*index].is_outside_cluster(),
                std::cmp::Reverse(entries[*index].level),
            )
        });
        let rows = ranked.take(ENTRIES).sorted().map(|index| {
            let (entry, bold) = (&entries[index], if turning_points.contains(&index) { "**" } else { "" });
            let cited =
                entry.evidence.first().map(|cited| code(&format!("{}:{}", cited.file, cited.line)).replace('|', "\\|"));
            [
                format!("{}{}", bound_sign(entry), self.clock.time(entry.when.time)),
                format!("{bold}{}{bold}", plain(self.clock.entry(entry))),
                entry.source.as_str().into(),
                cited.unwrap_or_default(),
            ]
        });
        page.table([&format!("Time ({})", self.clock.zone_name()), "What happened", "Source", "Evidence"], rows);
        let omitted = self.facts.omitted + self.facts.timeline.hidden + entries.len().saturating_sub(ENTRIES);
        let rest = (omitted > 0)
            .then(|| format!(" `inquest timeline --all` lists the {} left out here.", count(omitted, "entry")));
        page.block(format!("Turning points are bold, and ≤ means at or before.{}", rest.unwrap_or_default()));
    }
}

fn write_answers(page: &mut Document, answers: &[Answer]) {
    page.list(answers.iter().map(|answer| match &answer.lines[..] {
        [only] => format!("**{}:** {}", answer.label, plain(only)),
        several => format!("**{}:**\n  - {}", answer.label, several.iter().map(plain).join("\n  - ")),
    }));
}

fn write_victims(page: &mut Document, victims: &[Victim]) {
    if victims.is_empty() {
        return;
    }
    let line = |victim: &Victim| {
        let when = victim.when.as_ref().map(|when| format!(" ({})", plain(when))).unwrap_or_default();
        let cited = victim.evidence.first().map(|it| format!(" {}", code(&format!("{}:{}", it.file, it.line))));
        let (indent, reason) = ("  ".repeat(victim.depth - 1), plain(&victim.reason));
        format!("{indent}- {}{when} *Link: {reason}.*{}", plain(&victim.text), cited.unwrap_or_default())
    };
    page.block("What it broke:");
    page.block(victims.iter().map(line).join("\n"));
}

fn write_links(page: &mut Document, links: &[ChainStep]) {
    page.block(
        links
            .iter()
            .zip(1..)
            .map(|(link, number)| format!("{number}. **{}:** {}", link.role, plain(&link.text)))
            .join("\n"),
    );
    page.proof(links.iter().flat_map(|link| link.evidence));
}
