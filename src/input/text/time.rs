//! This reads times and ages as kubectl, `date` and systemd print them.

use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use crate::model::clock::{self, TimeError};
use crate::model::{Content, Proof, Shown, TimeRange};

/// `5m10s`, `3h` or `2y45d`, counted back from [`clock::UNDATED`]. kubectl rounds down to the last unit.
pub fn age(text: &str) -> Option<TimeRange> {
    let (mut seconds, mut unit) = (0_i64, 0);
    for part in text.split_inclusive(|c: char| !c.is_ascii_digit()) {
        let (count, letter) = part.split_at_checked(part.len() - 1)?;
        unit = match letter {
            "s" => 1,
            "m" => 60,
            "h" => 3600,
            "d" => 86_400,
            "y" => 365 * 86_400,
            _ => return None,
        };
        seconds = seconds.checked_add(i64::from(count.parse::<u16>().ok()?) * unit)?;
    }
    let before = |seconds| clock::UNDATED.checked_sub(SignedDuration::from_secs(seconds)).ok();
    (unit > 0).then_some(TimeRange { after: before(seconds + unit), latest: before(seconds)? })
}

/// An age, or what kubectl prints in place of one.
pub fn is_age(text: &str) -> bool {
    matches!(text, "<unknown>" | "<invalid>" | "<nil>") || age(text).is_some()
}

pub fn shown_age(proof: &Proof, text: &str) -> Option<Shown> {
    age(text).map(|range| proof.holding(Content::Range(range)))
}

/// describe's `Fri, 21 Nov 2025 20:19:46 +0800`, Go's `2025-11-21 20:19:46 +0800 CST`, or RFC 3339.
pub fn instant(text: &str) -> Option<Timestamp> {
    let time = match text.as_bytes().get(3)? {
        b',' => jiff::fmt::rfc2822::parse(text).ok()?.timestamp(),
        _ => clock::parse(text, None).ok()?,
    };
    // A time that was never set is printed as the year 1.
    (time.as_second() >= 0).then_some(time)
}

pub fn shown_instant(proof: &Proof, text: &str) -> Option<Shown> {
    instant(text).map(|time| proof.of(time.to_string()))
}

/// The offset at the end of a time, which is that of the machine that the paste was made on.
pub fn offset(text: &str) -> Option<Offset> {
    let digits = &text[text.rfind(['+', '-'])?..];
    matches!(digits.len(), 5 | 6).then(|| clock::zone(digits)?.to_fixed_offset().ok()).flatten()
}

/// A time whose zone may be a name that countries share, such as CST. An offset from the same paste settles it.
pub fn local(text: &str, offset: Option<Offset>) -> Option<Timestamp> {
    const SHARED: [(&str, &[i32]); 5] = [
        ("CST", &[480, -360, -300]),
        ("CDT", &[-300, -240]),
        ("IST", &[330, 60, 120]),
        ("BST", &[60]),
        ("AST", &[-240, 180]),
    ];
    match clock::parse(text, None) {
        Err(TimeError::SharedZone(_)) => {
            let offset = offset?;
            let fits =
                |(name, minutes): &&(&str, &[i32])| text.contains(name) && minutes.contains(&(offset.seconds() / 60));
            let (name, _) = SHARED.iter().find(fits)?;
            clock::parse(&text.replacen(&format!(" {name}"), "", 1), Some(&TimeZone::fixed(offset))).ok()
        }
        time => time.ok(),
    }
}

/// Some time before the capture.
pub fn by_now(proof: &Proof) -> Shown {
    proof.holding(Content::Range(TimeRange { after: None, latest: clock::UNDATED }))
}
