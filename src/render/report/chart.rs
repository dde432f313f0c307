//! This module lays out the swimlane chart. Positions are seconds from the start of the window, so that the page can
//! scale them.

use itertools::Itertools;
use jiff::Timestamp;

use super::phrases::Clock;
use super::plots::{self, Curve};
use crate::model::{Evidence, Precision};
use crate::render::timeline::bound_sign;
use crate::replay::postmortem::{Lane, Phase, Postmortem, Role, Window};
use crate::replay::timeline::{Entry, Source};

/// The distances between ticks, in seconds. The page's script is given the same list.
pub const STEPS: [i64; 21] = [
    1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200, 86_400, 172_800, 604_800, 2_592_000,
    31_536_000,
];
const TICKS: i64 = 9;
/// About how many characters fit across the chart. The page's script measures, so this counts only without it.
const COLUMNS: f64 = 130.0;
const FLAG_CHARACTERS: usize = 44;

pub struct Chart<'a> {
    pub origin: Timestamp,
    pub span: f64,
    pub ticks: Vec<(f64, String)>,
    pub captures: Vec<f64>,
    pub flags: Vec<Flag>,
    pub flag_rows: usize,
    pub lines: Vec<Curve<'a>>,
    pub groups: Vec<(&'static str, Vec<ChartRow<'a>>)>,
}

/// A turning point.
pub struct Flag {
    pub entry: usize,
    pub number: usize,
    pub at: f64,
    pub row: usize,
    /// Its text is to the left of its pole.
    pub is_flipped: bool,
    pub text: String,
    pub level: &'static str,
}

pub struct ChartRow<'a> {
    pub label: &'a str,
    /// The subject, as the timeline's rows name it.
    pub object: String,
    pub bars: Vec<Bar<'a>>,
    /// The stretches in which a change is known to lie.
    pub doubts: Vec<(f64, f64)>,
    pub marks: Vec<Mark>,
}

pub struct Bar<'a> {
    pub id: usize,
    pub from: f64,
    pub to: f64,
    pub classes: String,
    pub label: &'a str,
    pub times: String,
    pub evidence: &'a [Evidence],
}

pub struct Mark {
    pub entry: usize,
    pub from: f64,
    pub to: f64,
    pub level: &'static str,
    pub text: String,
}

pub fn seconds(origin: Timestamp, time: Timestamp) -> f64 {
    time.duration_since(origin).as_millis() as f64 / 1000.0
}

impl<'a> Chart<'a> {
    /// None if there is nothing to draw.
    pub fn new(facts: &'a Postmortem, clock: &Clock) -> Option<Self> {
        let window = facts.window?;
        let (origin, lanes) = (window.from, &facts.lanes.shown);
        let mut ids = 0..;
        let mut rows =
            lanes.iter().map(|lane| (lane.group, ChartRow::new(lane, origin, clock, &mut ids))).collect_vec();
        rows.extend(["notes", "keys and disks", "other objects"].map(|label| ("Other", ChartRow::named(label))));
        for (index, entry) in facts.entries().iter().enumerate() {
            let own = lanes.iter().position(|lane| lane.subject.as_ref() == Some(entry.top()));
            let row = match entry.source {
                Source::Note => lanes.len(),
                Source::Key | Source::Disk => lanes.len() + 1,
                Source::Stage => continue,
                _ => own.unwrap_or(lanes.len() + 2),
            };
            let (from, to) = (seconds(origin, entry.when.time), seconds(origin, entry.end()));
            let text = format!("{} {}", clock.time(entry.when.time), clock.entry(entry));
            rows[row].1.marks.push(Mark { entry: index, from, to, level: entry.level.as_str(), text });
        }
        let span = seconds(origin, window.to).max(1.0);
        rows.retain(|(_, row)| {
            !row.bars.is_empty() || row.marks.iter().any(|mark| mark.to >= 0.0 && mark.from <= span)
        });
        let groups = rows.into_iter().chunk_by(|(group, _)| *group);
        let groups = groups.into_iter().map(|(group, rows)| (group, rows.map(|(_, row)| row).collect())).collect_vec();
        let flags = flags(facts, clock, origin, span);
        let lines = plots::lines(facts, origin);
        (!groups.is_empty() || !lines.is_empty()).then(|| Self {
            origin,
            span,
            ticks: ticks(window, clock),
            captures: facts.captures.iter().map(|time| seconds(origin, *time)).collect(),
            flag_rows: flags.iter().map(|flag| flag.row + 1).max().unwrap_or(0),
            flags,
            lines,
            groups,
        })
    }

    pub fn is_outside(&self, from: &f64, to: &f64) -> bool {
        *to < 0.0 || *from > self.span
    }

    /// Whether the legend needs to explain a class.
    pub fn has(&self, class: &str) -> bool {
        self.groups
            .iter()
            .flat_map(|(_, rows)| rows)
            .flat_map(|row| &row.bars)
            .any(|bar| bar.classes.split(' ').contains(&class))
    }
}

impl<'a> ChartRow<'a> {
    fn named(label: &'a str) -> Self {
        Self { label, object: String::new(), bars: Vec::new(), doubts: Vec::new(), marks: Vec::new() }
    }

    fn new(lane: &'a Lane, origin: Timestamp, clock: &Clock, ids: &mut impl Iterator<Item = usize>) -> Self {
        let bar = |(phase, id): (&'a Phase, usize)| {
            let is_open = phase.began.precision == Precision::AtOrBefore;
            let classes = [Some(phase.tone.as_str()), phase.is_idle.then_some("idle"), is_open.then_some("open")];
            let end = phase.ended.map_or(format!("still so at {}", clock.time(phase.last_seen)), |ended| {
                format!("ended {}", clock.when(ended))
            });
            Bar {
                id,
                from: seconds(origin, phase.began.time),
                to: seconds(origin, phase.held_until()),
                classes: classes.into_iter().flatten().join(" "),
                label: &phase.label,
                times: format!("began {}; {end}", clock.when(phase.began)),
                evidence: &phase.evidence,
            }
        };
        let starts = lane.phases.first().and_then(|first| Some((first.began.after?, first.began.time)));
        let ends = lane.phases.iter().filter_map(|phase| Some((phase.held_until(), phase.ended?.time)));
        let doubts = starts.into_iter().chain(ends).filter(|(from, to)| from < to);
        Self {
            object: lane.subject.as_ref().map(ToString::to_string).unwrap_or_default(),
            bars: lane.phases.iter().zip(ids).map(bar).collect(),
            doubts: doubts.map(|(from, to)| (seconds(origin, from), seconds(origin, to))).collect(),
            ..Self::named(&lane.label)
        }
    }
}

fn ticks(window: Window, clock: &Clock) -> Vec<(f64, String)> {
    let (from, to) = (window.from.as_second(), window.to.as_second());
    let step = STEPS.into_iter().find(|step| (to - from) / step < TICKS).unwrap_or((to - from) / TICKS);
    let format = match step {
        ..60 => "%H:%M:%S",
        60..7200 => "%H:%M",
        7200..86_400 => "%m-%d %H:%M",
        _ => "%Y-%m-%d",
    };
    let offset = i64::from(clock.zone.offset(clock.now.unwrap_or(window.to)));
    let first = from + step - (from + offset).rem_euclid(step);
    let times = (first..=to).step_by(step as usize).filter_map(|second| Timestamp::from_second(second).ok());
    // One offset serves the whole axis, which names it, even if the clocks changed meanwhile.
    let label =
        |time: Timestamp| Some(Timestamp::from_second(time.as_second() + offset).ok()?.strftime(format).to_string());
    let has_room = |time: &Timestamp| seconds(*time, window.to) > seconds(window.from, window.to) / 12.0;
    times.filter(has_room).filter_map(|time| Some((seconds(window.from, time), label(time)?))).collect()
}

/// Each goes into the first row in which its text has room.
fn flags(facts: &Postmortem, clock: &Clock, origin: Timestamp, span: f64) -> Vec<Flag> {
    let mut taken: Vec<(usize, f64, f64)> = Vec::new();
    let flag = |(&index, number): (&usize, usize)| {
        let entry = &facts.entries()[index];
        let role = facts.roles.get(&index).and_then(|role| label(*role)).map(|label| format!("{label} · "));
        let time = format!("{}{}", bound_sign(entry), clock.time(entry.when.time));
        let text = format!("{time} {}{}", role.unwrap_or_default(), caption(entry));
        let at = seconds(origin, entry.when.time).clamp(0.0, span);
        let (column, width) = (at / span * COLUMNS, text.chars().count() as f64 + 5.0);
        let is_flipped = column + width > COLUMNS;
        let (left, right) = if is_flipped { (column - width, column + 2.0) } else { (column - 2.0, column + width) };
        let is_free = |row: &usize| taken.iter().all(|other| other.0 != *row || other.2 <= left || right <= other.1);
        let row = (0..).find(is_free).unwrap_or(0);
        taken.push((row, left, right));
        Flag { entry: index, number, at, row, is_flipped, text, level: entry.level.as_str() }
    };
    facts.turning_points.iter().zip(1..).map(flag).collect()
}

/// What a change is to its incident. The other moments speak for themselves.
fn label(role: Role) -> Option<&'static str> {
    match role {
        Role::Trigger => Some("trigger"),
        Role::TookEffect => Some("took effect"),
        Role::LastChange | Role::LastChangeBeforeEnd => Some("last change"),
        Role::Fix => Some("fix"),
        Role::Alert => Some("alert"),
        _ => None,
    }
}

/// A few words of an entry.
fn caption(entry: &Entry) -> String {
    let head = if entry.headline.is_empty() { entry.summary.as_str() } else { &entry.headline };
    let (names_itself, name) = (entry.is_outside_cluster() || entry.source == Source::Alert, &entry.top().name);
    let text = if names_itself || name.len() > 24 { head.into() } else { format!("{name}: {head}") };
    text.char_indices().nth(FLAG_CHARACTERS).map_or(text.clone(), |(end, _)| format!("{}…", text[..end].trim_end()))
}
