//! This module prints a timeline as text and as CSV.

use std::io::{self, Write};

use anstyle::Style;
use foldhash::HashMap;
use itertools::Itertools;
use jiff::Timestamp;

use super::crowds;
use super::terminal::{BOLD, DIM, GOOD, PLAIN, Page, severity_style};
use super::zone::Zone;
use crate::model::{Precision, Severity, clock};
use crate::replay::timeline::{Entry, Level, Source, Timeline};
use crate::wording::words::{count, thousands};

/// The width of the column of sources.
const SOURCE: usize = 9;
/// In seconds.
const PAUSE: i64 = 1800;

/// `≤` before a time that is only the later bound.
pub fn bound_sign(entry: &Entry) -> &'static str {
    if entry.when.precision == Precision::Exact { "" } else { "≤" }
}

/// The summary, with the writer, the earlier bound and the repeats.
pub fn sentence(entry: &Entry, zone: &Zone) -> String {
    let near = |time| zone.near(entry.when.time, time);
    let by = entry.by_whom().map(|by| format!(", {by}")).unwrap_or_default();
    let notes = [
        entry.when.after.map(|after| format!("after {}", near(after))),
        (entry.count > entry.pods.max(1)).then(|| format!("{} times", entry.count)),
        entry.until.map(near).filter(|until| *until != near(entry.when.time)).map(|until| format!("until {until}")),
        entry.set_off_by.as_ref().map(|order| {
            let whose = order.actor.as_ref().map_or("the".into(), |actor| format!("{actor}'s"));
            format!("set off by {whose} change of {}", near(order.time))
        }),
    ];
    match notes.into_iter().flatten().join(", ") {
        notes if notes.is_empty() => format!("{}{by}", entry.summary),
        notes => format!("{}{by} ({notes})", entry.summary),
    }
}

/// The subject, unless the summary is a finding's or the user's own.
pub fn subject(entry: &Entry) -> Option<String> {
    let names_it = entry.source == Source::Finding && entry.level != Level::Recovery;
    (entry.source != Source::Note && !names_it).then(|| entry.subject.to_string().trim_end_matches('/').into())
}

/// The entries, under a heading for each day.
pub fn entries(page: &mut Page, entries: &[Entry], zone: &Zone, verbose: bool) -> io::Result<()> {
    list(page, &entries.iter().map(|entry| (entry, 0)).collect_vec(), zone, verbose)
}

/// Each entry with the number of those like it that are left out.
fn list(page: &mut Page, entries: &[(&Entry, usize)], zone: &Zone, verbose: bool) -> io::Result<()> {
    let day_of =
        |(entry, _): &&(&Entry, usize)| format!("{} {}", zone.date(entry.when.time), zone.name(entry.when.time));
    for (index, (day, entries)) in entries.iter().chunk_by(day_of).into_iter().enumerate() {
        if index > 0 {
            page.blank()?;
        }
        page.line(BOLD, day)?;
        for &(entry, alike) in entries {
            let time = format!("{:1}{}", bound_sign(entry), zone.clock(entry.when.time));
            let subject = subject(entry).map(|subject| format!("{subject}: ")).unwrap_or_default();
            let text = format!("{subject}{}", sentence(entry, zone));
            page.field((style(entry.level), &time), (entry.source.as_str(), SOURCE), text)?;
            for cited in entry.evidence.iter().filter(|_| verbose) {
                page.row((PLAIN, ""), DIM, format!("{:SOURCE$}  {}:{}  {}", "", cited.file, cited.line, cited.quote))?;
            }
            if alike > 0 {
                let more =
                    format!("and {} more like it: {}, {}", thousands(alike as i64), entry.subject.kind, entry.headline);
                page.row((PLAIN, ""), DIM, format!("{:SOURCE$}  {more}", ""))?;
            }
        }
    }
    Ok(())
}

/// Entries of many objects are alike while they say the same with no long pause between them.
fn thinned(entries: &[Entry]) -> Vec<(&Entry, usize)> {
    let mut waves: HashMap<_, (usize, Timestamp)> = HashMap::default();
    let likenesses = entries.iter().enumerate().map(|(index, entry)| {
        let key = (entry.source, entry.level, &entry.subject.kind, &entry.headline, &entry.actor);
        let (first, last) = waves.entry(key).or_insert((index, entry.when.time));
        if entry.headline.is_empty() || clock::seconds_between(*last, entry.when.time) > PAUSE {
            *first = index;
        }
        *last = entry.when.time;
        *first
    });
    crowds::thin(likenesses).into_iter().map(|(index, alike)| (&entries[index], alike)).collect()
}

/// With `whole`, no entry is left out for being like others.
pub fn text(page: &mut Page, timeline: &Timeline, zone: &Zone, verbose: bool, whole: bool) -> io::Result<()> {
    let shown =
        if whole { timeline.entries.iter().map(|entry| (entry, 0)).collect() } else { thinned(&timeline.entries) };
    list(page, &shown, zone, verbose)?;
    if !timeline.entries.is_empty() {
        page.blank()?;
    }
    let hidden = (timeline.hidden > 0).then(|| format!(" Hidden: {} routine; --all shows them.", timeline.hidden));
    let legend =
        if timeline.entries.is_empty() { "" } else { " ≤ means at or before. --verbose quotes the evidence." };
    page.line(BOLD, format!("{}.{}{legend}", count(timeline.entries.len(), "entry"), hidden.unwrap_or_default()))?;
    if let folded @ 1.. = timeline.entries.len() - shown.len() {
        let advice = "--all or --format json lists them, and -n or --object narrows the list";
        page.row((DIM, "folded"), PLAIN, format!("{} like those above; {advice}", count(folded, "entry")))?;
    }
    for (index, reach) in timeline.reach.iter().enumerate() {
        let text = format!("back to {}; {}", zone.long(reach.from), reach.limit);
        page.field((DIM, if index == 0 { "reach" } else { "" }), (reach.source.as_str(), SOURCE), text)?;
    }
    page.gaps("missing", &timeline.gaps)
}

fn style(level: Level) -> Style {
    match level {
        Level::Routine => DIM,
        Level::Info => PLAIN,
        Level::Recovery => GOOD.bold(),
        Level::Warning => severity_style(Severity::Warning),
        Level::Critical => severity_style(Severity::Critical),
    }
}

const COLUMNS: [&str; 16] = [
    "time",
    "precision",
    "after",
    "until",
    "count",
    "level",
    "source",
    "kind",
    "namespace",
    "name",
    "summary",
    "by",
    "file",
    "line",
    "quote",
    "actor",
];

/// One row for each entry, with its first citation.
pub fn csv(out: &mut dyn Write, timeline: &Timeline, zone: &Zone) -> io::Result<()> {
    let stamp = |time: Option<Timestamp>| match time {
        Some(time) if zone.offset(time) == 0 => time.to_string(),
        Some(time) => zone.format(time, "%Y-%m-%dT%H:%M:%S%.f%:z"),
        None => String::new(),
    };
    let row = |entry: &Entry| {
        let cited = entry.evidence.first();
        let row: [&str; COLUMNS.len()] = [
            &stamp(Some(entry.when.time)),
            entry.when.precision.as_str(),
            &stamp(entry.when.after),
            &stamp(entry.until),
            &entry.count.to_string(),
            entry.level.as_str(),
            entry.source.as_str(),
            &entry.subject.kind,
            entry.subject.namespace(),
            &entry.subject.name,
            &entry.summary,
            entry.by.as_deref().unwrap_or_default(),
            cited.map_or("", |cited| &cited.file),
            &cited.map(|cited| cited.line.to_string()).unwrap_or_default(),
            cited.map_or("", |cited| &cited.quote),
            entry.actor.as_deref().unwrap_or_default(),
        ];
        row.map(super::csv::text).into()
    };
    super::csv::write(out, [COLUMNS.map(Into::into).into()].into_iter().chain(timeline.entries.iter().map(row)))
}
