//! This reads the values in a probe log's cells.

/// An HTTP status, or 0 for no answer.
pub fn status(cell: &str) -> Option<u16> {
    let is_code = cell.len() == 3 && cell.bytes().all(|byte| byte.is_ascii_digit());
    cell.parse().ok().filter(|code| is_code && matches!(code, 0 | 100..600))
}

/// Also as a spreadsheet or a data frame writes it back: `200.0`.
pub fn spreadsheet_status(cell: &str) -> Option<u16> {
    let number = || cell.parse::<f64>().ok().filter(|number| number.fract() == 0.0 && (100.0..600.0).contains(number));
    status(cell).or_else(|| number().map(|number| number as u16))
}

/// What a column that is known to be the status may hold as well: a plain zero, or a word for no answer.
pub fn status_or_failure(cell: &str) -> Option<u16> {
    let is_failure = || {
        let cell = cell.to_lowercase();
        cell.parse() == Ok(0.0)
            || ["time", "err", "fail", "refused", "non http"].iter().any(|word| cell.starts_with(word))
    };
    spreadsheet_status(cell).or_else(|| is_failure().then_some(0))
}

/// The registered codes, and those that nginx, Cloudflare and AWS's load balancers add.
pub fn is_usual_status(code: u16) -> bool {
    matches!(code, 0 | 101 | 200..=208 | 300..=308 | 400..=431 | 444 | 451 | 460 | 463 | 499..=511 | 520..=530 | 561)
}

/// A number in seconds. `per_second` is the column's unit, for a cell that names none.
pub fn seconds(cell: &str, per_second: f64) -> Option<f64> {
    let (number, per_second) = match (cell.strip_suffix("ms"), cell.strip_suffix('s')) {
        (Some(number), _) => (number, 1000.0),
        (None, Some(number)) => (number, 1.0),
        (None, None) => (cell, per_second),
    };
    let number: f64 = number.trim().replace(',', ".").parse().ok()?;
    number.is_finite().then_some(number / per_second)
}
