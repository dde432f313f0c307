//! This reads messages that were copied out of a chat window. Each has a name and a time of day, and then its text.
//!
//! Such a paste has no date and no zone. The date is the one that puts it nearest to the captures.

use jiff::civil::Time;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::note::spaced;
use crate::mask::pattern;

/// Without a zone, a paste is read as UTC only if that puts it this near to the captures.
const NEAR: SignedDuration = SignedDuration::from_mins(30);
const DAY: SignedDuration = SignedDuration::from_hours(24);

pub struct ChatMessage<'a> {
    /// The number and the text of its first line.
    pub line: (u32, &'a str),
    time: Time,
    /// The time is on a clock of 12 hours, and does not say which half of the day.
    may_be_later: bool,
    pub text: String,
}

/// The line that opens a message: its author, if it names one, and its time.
fn opening(line: &str) -> Option<(&str, Time, bool)> {
    let found = pattern!(
        r"(?i)^(?:(\pL[^:]{0,60}?)(?: APP)? )??\[?(?:(?:today|yesterday|\pL{3,9}day|\pL{3,9} \d{1,2}(?:st|nd|rd|th)?) at )?(\d{1,2}):(\d\d)(?::(\d\d))? ?([ap]m)?\]?$"
    )
    .captures(line)?;
    let number = |group| found.get(group).map_or(Some(0), |digits| digits.as_str().parse::<i8>().ok());
    let hour = match found.get(5).map(|half| half.as_str().eq_ignore_ascii_case("pm")) {
        Some(is_pm) => number(2)? % 12 + if is_pm { 12 } else { 0 },
        None => number(2)?,
    };
    let time = Time::new(hour, number(3)?, number(4)?, 0).ok()?;
    Some((found.get(1).map_or("", |name| name.as_str()), time, found.get(5).is_some()))
}

/// None if the text does not start as a chat does.
pub fn messages(text: &str) -> Option<Vec<ChatMessage<'_>>> {
    let is_divider =
        |line: &str| pattern!(r"^(?:Today|Yesterday|New|\d+ repl(?:y|ies)|\pL+day, \pL+ \d+\pL*)$").is_match(line);
    let lines = text.lines().zip(1..).map(|(line, number)| (number, line.trim(), spaced(line)));
    let lines: Vec<_> = lines.filter(|(.., line)| !line.is_empty() && !is_divider(line)).collect();
    let (mut messages, mut author, mut has_halves) = (Vec::<ChatMessage>::new(), "", false);
    for (index, (number, written, line)) in lines.iter().enumerate() {
        // A sentence can end in a time too. A name is set off from its time by more than one space, or is short.
        let is_name = |name: &str| {
            name.is_empty()
                || written.contains("  ")
                || written.contains(['\t', '[', '\u{a0}'])
                || name.split(' ').count() <= 3 && name.split(' ').all(|word| word.starts_with(char::is_uppercase))
        };
        let time_follows = || {
            let next = lines.get(index + 1).and_then(|(.., next)| opening(next));
            next.is_some_and(|(name, _, has_half)| name.is_empty() && (has_half || index == 0))
                && messages.last().is_none_or(|last| !last.text.ends_with(':'))
        };
        match opening(line).filter(|(name, ..)| is_name(name)) {
            Some((name, time, has_half)) => {
                author = if name.is_empty() { author } else { name };
                has_halves |= has_half;
                let (may_be_later, text) = (has_halves && !has_half, format!("{author}:"));
                messages.push(ChatMessage { line: (*number, written), time, may_be_later, text });
            }
            None if time_follows() && line.split(' ').count() <= 4 && line.starts_with(char::is_uppercase) => {
                author = line
            }
            None => {
                let message = messages.last_mut()?;
                if message.text.len() == author.len() + 1 {
                    message.line = (*number, written);
                }
                message.text.extend([" ", line]);
            }
        }
    }
    Some(messages).filter(|messages| !messages.is_empty() && !author.is_empty())
}

/// The time of each message. `captured` are the first and the last time of the input.
pub fn dates(
    messages: &[ChatMessage],
    zone: Option<&TimeZone>,
    captured: Option<(Timestamp, Timestamp)>,
) -> Result<Vec<Timestamp>, &'static str> {
    let (from, to) = captured.ok_or("a pasted chat has no dates, and the input has no time to take one from")?;
    let local = zone.cloned().unwrap_or(TimeZone::UTC);
    let on_the_day_of = |day: Timestamp, time: Time| {
        local.to_ambiguous_timestamp(local.to_datetime(day).date().to_datetime(time)).compatible().ok()
    };
    let starting = |first: Timestamp| {
        let mut previous = first;
        let next = |message: &ChatMessage| {
            let time = on_the_day_of(previous, message.time)?;
            // A reply in a thread may stand below a later message, so only a long step back means the next day.
            let step = if message.may_be_later { DAY / 2 } else { DAY };
            let later = (0..3).filter_map(|steps| time.checked_add(step * steps).ok());
            previous = { later }.find(|time| previous.duration_since(*time) < DAY / 4)?;
            Some(previous)
        };
        messages.iter().map(next).collect::<Option<Vec<_>>>()
    };
    let distance = |times: &Vec<Timestamp>| {
        let apart = |time: &Timestamp| from.duration_since(*time).max(time.duration_since(to));
        times.iter().map(apart).min().unwrap_or_default().max(SignedDuration::ZERO)
    };
    let days = (-2..=1).rev().filter_map(|days| on_the_day_of(to.checked_add(DAY * days).ok()?, messages[0].time));
    let times = days.filter_map(starting).min_by_key(distance).ok_or("its times cannot be placed")?;
    if zone.is_none() && distance(&times) > NEAR {
        return Err(
            "a pasted chat names no time zone, and as UTC it is far from the captures; give its zone with --tz",
        );
    }
    Ok(times)
}
