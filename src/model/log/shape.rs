//! The shape of a line is its words without the parts that vary, which are numbers, identifiers and requested paths.
//! Lines of one shape make one pattern.

/// Words past this many bytes do not change a line's shape.
const SHAPED: usize = 1024;
const METHODS: [&[u8]; 7] = [b"GET", b"POST", b"PUT", b"DELETE", b"PATCH", b"HEAD", b"OPTIONS"];

#[derive(Default, Clone, Copy)]
pub struct Shape {
    /// Equal for lines of one shape, in any log.
    pub key: u64,
    /// The HTTP status, if the line tells of a request.
    pub status: Option<u16>,
}

const LETTER: u8 = 1;
const DIGIT: u8 = 2;
const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'0'..=b'9' => DIGIT,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | 128.. => LETTER,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

pub fn mix(key: u64, value: u64) -> u64 {
    (key.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Shape {
    pub fn of(text: &[u8]) -> Self {
        let text = &text[..text.len().min(SHAPED)];
        // klog joins its level to the date.
        let level = if let [level @ (b'I' | b'W' | b'E' | b'F'), b'0' | b'1', ..] = text { *level } else { 0 };
        let (mut key, mut at, mut last_word) = (u64::from(level), 0, &text[..0]);
        let (mut has_method, mut named_status, mut bare_status) = (false, None, None);
        while at < text.len() {
            if CLASSES[usize::from(text[at])] == 0 {
                at += match text[at] {
                    b'/' if has_method && matches!(text[at - 1], b' ' | b'"' | b'=') => until(&text[at..], b" \""),
                    0x1b => until(&text[at..], b"m") + 1,
                    _ => 1,
                };
                continue;
            }
            let (start, mut classes, mut hash) = (at, 0, 0u64);
            while let Some(&byte) = text.get(at).filter(|byte| CLASSES[usize::from(**byte)] != 0) {
                classes |= CLASSES[usize::from(byte)];
                hash = hash.rotate_left(7) ^ u64::from(byte);
                at += 1;
            }
            let word = &text[start..at];
            match classes {
                LETTER if !is_identifier(word) => {
                    key = mix(key, hash);
                    has_method |= word[0].is_ascii_uppercase() && METHODS.contains(&word);
                    last_word = word;
                }
                // pino and bunyan
                DIGIT if word.len() == 2 && last_word == b"level" => key = mix(key, hash),
                DIGIT if word.len() == 3 => match place(&text[..start], last_word, &text[at..]) {
                    Place::Named => named_status = named_status.or(status(word)),
                    Place::Bare if has_method => bare_status = bare_status.or(status(word)),
                    _ => {}
                },
                _ => {}
            }
        }
        let status = named_status.or(bare_status);
        Self { key: mix(key, status.unwrap_or(0).into()), status }
    }
}

fn until(text: &[u8], ends: &[u8]) -> usize {
    text.iter().position(|byte| ends.contains(byte)).unwrap_or(text.len())
}

/// A piece of a UUID, or the end of a pod's name, that happens to have no digit.
fn is_identifier(word: &[u8]) -> bool {
    let is_of = |letters: &[u8]| word.iter().all(|byte| letters.contains(byte));
    word.len() == 4 && is_of(b"abcdef") || word.len() == 5 && is_of(b"bcdfghjklmnpqrstvwxz")
}

/// Where a number of three digits stands.
enum Place {
    /// As the value of a field for the status, or in a column of Gin's.
    Named,
    /// Between spaces, as in the common log format.
    Bare,
    Other,
}

fn place(before: &[u8], last_word: &[u8], after: &[u8]) -> Place {
    const NAMES: [&[u8]; 5] = [b"status", b"Status", b"status_code", b"tatusCode", b"response_code"];
    let is_whole = after.first().is_none_or(|byte| b" \",}\t)\x1b".contains(byte));
    if !is_whole
        || [&b" ms"[..], b" bytes", b" B"].iter().any(|unit| after.starts_with(unit) && !after.starts_with(b" Bad"))
    {
        return Place::Other;
    }
    // HAProxy puts it after five timers, and before the method.
    let last_field = before.strip_suffix(b" ").and_then(|before| before.rsplit(|byte| *byte == b' ').next());
    let is_timers = |field: &[u8]| {
        field.iter().all(|byte| b"0123456789/+-".contains(byte)) && field.split(|byte| *byte == b'/').count() == 5
    };
    if last_field.is_some_and(is_timers) {
        return Place::Named;
    }
    let name_end = before.iter().rposition(|byte| !b" \":=".contains(byte)).map_or(0, |last| last + 1);
    let is_named = before[..name_end].ends_with(last_word) && NAMES.iter().any(|name| last_word.ends_with(name));
    match &before[name_end..] {
        _ if is_named || before.ends_with(b"| ") && after.starts_with(b" |") => Place::Named,
        b" " | b"\" " => Place::Bare,
        _ => Place::Other,
    }
}

fn status(digits: &[u8]) -> Option<u16> {
    let number = digits.iter().fold(0, |number, digit| 10 * number + u16::from(digit - b'0'));
    matches!(number, 200..=207 | 301..=308 | 400..=431 | 499..=504).then_some(number)
}
