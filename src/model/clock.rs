//! This module reads and writes times and durations as people do. Nothing here reads the clock.

use std::sync::LazyLock;

use jiff::fmt::{rfc2822, strtime};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, civil};
use regex::Regex;

/// Stands for the capture time of a paste that has ages and no date. Times that count back from it can be compared
/// and subtracted, and are never shown as dates. It is in the year 1000, where no real time falls.
pub const UNDATED: Timestamp = Timestamp::constant(-30_610_224_000, 0);

pub fn is_undated(time: Timestamp) -> bool {
    (-500 * 365 * 86_400..86_400 * 365).contains(&seconds_between(UNDATED, time))
}

/// `2026-09-04 12:25:00 UTC`
pub fn long(time: Timestamp) -> String {
    if is_undated(time) {
        return format!("about {} before the capture", duration(seconds_between(time, UNDATED)));
    }
    time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}

/// The name of a snapshot's folder: `20260904T122500Z`.
pub fn folder_name(time: Timestamp) -> String {
    time.strftime("%Y%m%dT%H%M%SZ").to_string()
}

pub fn from_folder_name(name: &str) -> Option<Timestamp> {
    (name.len() == 16 && name.ends_with('Z')).then(|| name.parse().ok()).flatten()
}

/// Seconds from `earlier` to `later`. Objects can be newer than their snapshot, so this may be negative.
pub fn seconds_between(earlier: Timestamp, later: Timestamp) -> i64 {
    later.duration_since(earlier).as_secs()
}

/// The difference of two times as they are printed, so that a reader's subtraction agrees.
pub fn whole_seconds(earlier: Timestamp, later: Timestamp) -> i64 {
    later.as_second() - earlier.as_second()
}

/// `45s`, `17m03s`, `2h05m`, `3d04h`; a negative duration reads as `0s`.
pub fn duration(seconds: i64) -> String {
    match seconds.max(0) {
        s @ ..60 => format!("{s}s"),
        s @ ..3600 => format!("{}m{:02}s", s / 60, s % 60),
        s @ ..86400 => format!("{}h{:02}m", s / 3600, s % 3600 / 60),
        s => format!("{}d{:02}h", s / 86400, s % 86400 / 3600),
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum TimeError {
    #[error("{0:?} has no time zone; add Z for UTC or an offset such as +09:00")]
    NoZone(String),
    #[error("{0:?} could be day/month or month/day; write the date as YYYY-MM-DD")]
    DayOrMonth(String),
    #[error("{0:?} has no date; write it as 2026-09-04T12:25:00Z")]
    NoDate(String),
    #[error("{0:?} names a zone that several countries share; use an offset such as +09:00")]
    SharedZone(String),
    #[error("{0:?} happens twice or not at all in that zone, as the clocks change; add the offset")]
    ClockChange(String),
    #[error("{0:?} is not a time; write it as 2026-09-04T12:25:00Z")]
    Unreadable(String),
}

/// Zone abbreviations with a single meaning. CST, IST and BST have several.
const ZONES: [(&str, &str); 15] = [
    ("Z", "+00:00"),
    ("UTC", "+00:00"),
    ("GMT", "+00:00"),
    ("JST", "+09:00"),
    ("KST", "+09:00"),
    ("CET", "+01:00"),
    ("CEST", "+02:00"),
    ("EET", "+02:00"),
    ("EEST", "+03:00"),
    ("EST", "-05:00"),
    ("EDT", "-04:00"),
    ("MST", "-07:00"),
    ("MDT", "-06:00"),
    ("PST", "-08:00"),
    ("PDT", "-07:00"),
];

const CIVIL_FORMATS: [&str; 14] = [
    "%Y-%m-%d %H:%M:%S%.f",
    "%Y-%m-%d %H:%M",
    "%Y-%m-%d %I:%M:%S %p",
    "%Y-%m-%d %I:%M %p",
    "%a %b %e %H:%M:%S %Y",
    "%a %e %b %Y %H:%M:%S",
    "%a %b %e %I:%M:%S %p %Y",
    "%a %e %b %Y %I:%M:%S %p",
    "%e %b %Y %H:%M:%S",
    "%e %b %Y %H:%M",
    "%b %e, %Y %H:%M:%S",
    "%b %e, %Y %H:%M",
    "%b %e, %Y %I:%M:%S %p",
    "%b %e, %Y %I:%M %p",
];

/// Reads a time in the usual spellings. One without an offset is taken to be in `zone`, and refused without it.
pub fn parse(text: &str, zone: Option<&TimeZone>) -> Result<Timestamp, TimeError> {
    let text = text.trim();
    if let Some(time) = text.parse().ok().or_else(|| epoch(text)) {
        return Ok(time);
    }
    let (rest, stated) = split_zone(text)?;
    let Some(local) = civil_time(&rest) else {
        return rfc2822::parse(text).map(|zoned| zoned.timestamp()).map_err(|_| refusal(text));
    };
    let zone = stated.as_ref().or(zone).ok_or_else(|| TimeError::NoZone(text.into()))?;
    zone.to_ambiguous_timestamp(local).unambiguous().map_err(|_| TimeError::ClockChange(text.into()))
}

/// Reads `UTC`, an offset such as `+09:00`, or an IANA name, from the built-in zone database.
pub fn zone(text: &str) -> Option<TimeZone> {
    let offset = ZONES.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map_or(text, |(_, offset)| offset);
    jiff::fmt::temporal::DateTimeParser::new().parse_time_zone_with(&jiff::tz::TimeZoneDatabase::bundled(), offset).ok()
}

/// Seconds since 1970, with or without a fraction, or milliseconds.
fn epoch(text: &str) -> Option<Timestamp> {
    let whole = text.split('.').next().filter(|whole| whole.bytes().all(|byte| byte.is_ascii_digit()))?;
    match whole.len() {
        10 => Timestamp::from_duration(format!("PT{text}S").parse::<SignedDuration>().ok()?).ok(),
        13 => Timestamp::from_millisecond(text.parse().ok()?).ok(),
        _ => None,
    }
}

fn split_zone(text: &str) -> Result<(String, Option<TimeZone>), TimeError> {
    static ZONE: LazyLock<Regex> = LazyLock::new(|| {
        let offset = r"(?:UTC|GMT)?(?<offset>[+-]\d\d(?::?\d\d)?)(?: [A-Z]{3,4})?";
        let name = r"(?<name>[Zz]|[A-Z]{3,4}|utc|[A-Z][a-z]+/[A-Za-z_/-]+)";
        Regex::new(&format!(
            r"^(?<time>.*\d:\d\d(?:[.,]\d+)?(?: ?[AaPp][Mm])?) ?(?:{offset}|{name})(?<year> \d{{4}})?$"
        ))
        .expect("valid")
    });
    let Some(parts) = ZONE.captures(text) else { return Ok((text.into(), None)) };
    let stated = parts.name("offset").or(parts.name("name")).map_or("", |found| found.as_str());
    let zone = zone(stated).ok_or_else(|| match stated {
        "CST" | "CDT" | "IST" | "BST" | "AST" => TimeError::SharedZone(text.into()),
        _ => TimeError::Unreadable(text.into()),
    })?;
    Ok((format!("{}{}", &parts["time"], parts.name("year").map_or("", |year| year.as_str())), Some(zone)))
}

fn civil_time(text: &str) -> Option<civil::DateTime> {
    static DATE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(\d{1,4})[/.-](\d\d?)[/.-](\d{1,4}),?[ T_](.*)$").expect("valid"));
    if let Ok(local) = text.parse() {
        return Some(local);
    }
    let reordered = match DATE.captures(text).map(|parts| parts.extract().1) {
        Some([year, month, day, time]) if year.len() == 4 => format!("{year}-{month}-{day} {time}"),
        Some([first, second, year, time]) if year.len() == 4 => {
            let (first, second): (u16, u16) = (first.parse().ok()?, second.parse().ok()?);
            let decided = first == second || first.max(second) > 12;
            decided.then(|| format!("{year}-{}-{} {time}", first.min(second), first.max(second)))?
        }
        _ => text.into(),
    };
    CIVIL_FORMATS.iter().find_map(|format| strtime::parse(format, &reordered).ok()?.to_datetime().ok())
}

fn refusal(text: &str) -> TimeError {
    static DAY_FIRST: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^\d\d?[/.-]\d\d?[/.-]\d{2,4}\b").expect("valid"));
    static TIME_ONLY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^\d\d?:\d\d").expect("valid"));
    if DAY_FIRST.is_match(text) {
        TimeError::DayOrMonth(text.into())
    } else if TIME_ONLY.is_match(text) {
        TimeError::NoDate(text.into())
    } else {
        TimeError::Unreadable(text.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_usual_spellings_of_one_instant() {
        for text in [
            "2026-09-14T12:25:00Z",
            "20260914T122500Z",
            "2026-09-14 21:25+09:00",
            "2026-09-14 21:25:00 +0900",
            "2026-09-14 21:25:00 +0900 JST",
            "2026-09-14 12:25:00 UTC",
            "2026/09/14 21:25 JST",
            "2026-09-14 14:25 Europe/Berlin",
            "14.09.2026 14:25:00 CEST",
            "9/14/2026 5:25:00 AM PDT",
            "Mon Sep 14 12:25:00 UTC 2026",
            "Mon, 14 Sep 2026 12:25:00 GMT",
            "1789388700",
            "1789388700000",
        ] {
            assert_eq!(parse(text, None).map(long).as_deref(), Ok("2026-09-14 12:25:00 UTC"), "{text}");
        }
    }

    #[test]
    fn refuses_an_ambiguous_time_with_the_reason() {
        assert!(matches!(parse("2026-09-04 12:25", None), Err(TimeError::NoZone(_))));
        assert!(matches!(parse("04/09/2026 12:25 UTC", None), Err(TimeError::DayOrMonth(_))));
        assert!(matches!(parse("12:25", None), Err(TimeError::NoDate(_))));
        assert!(matches!(parse("2026-09-04 12:25 IST", None), Err(TimeError::SharedZone(_))));
        assert!(matches!(parse("2026-10-25 02:30", zone("Europe/Berlin").as_ref()), Err(TimeError::ClockChange(_))));
        assert!(matches!(parse("soon", None), Err(TimeError::Unreadable(_))));
    }

    #[test]
    fn a_given_zone_settles_a_local_time() {
        let time = parse("2026-09-04 21:25", zone("Asia/Tokyo").as_ref());
        assert_eq!(time.map(long).as_deref(), Ok("2026-09-04 12:25:00 UTC"));
    }

    #[test]
    fn durations_keep_two_units() {
        assert_eq!([-5, 45, 1023, 7500, 273_600].map(duration), ["0s", "45s", "17m03s", "2h05m", "3d04h"]);
    }
}
