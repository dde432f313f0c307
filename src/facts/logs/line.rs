//! Parses one line of a log into its message, level and time. The line may be plain, JSON, logfmt or klog.

use itertools::Itertools;
use jiff::tz::TimeZone;
use jiff::{Timestamp, civil};
use serde_json::Value;

use super::Pattern;
use crate::model::log::{LogRecord, is_frame, unstamped};
use crate::model::{Evidence, Origin, Text};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Info,
    Warning,
    Error,
    Fatal,
}

#[derive(Debug, Clone)]
pub struct LogLine {
    /// Without colour codes, and without the fields that structured logs put around it. Not masked.
    pub message: String,
    /// As the line states it or, failing that, as its words suggest.
    pub level: Option<Level>,
    pub is_level_stated: bool,
    pub time: Option<Timestamp>,
    pub evidence: Evidence,
}

impl LogLine {
    /// `now` gives a year to the times that have none.
    pub fn parse(raw: &str, evidence: Evidence, now: Option<Timestamp>) -> Self {
        let (stamp, text) = unstamped(raw);
        let text = anstream::adapter::strip_str(text).to_string();
        let (message, stated, time) = json(&text).or_else(|| logfmt(&text)).unwrap_or_else(|| plain(&text, now));
        // An indented line goes on with the one above, or is part of a usage text or of source code.
        let is_indented = text.starts_with(char::is_whitespace) && !message.starts_with("--->");
        let level = stated.or_else(|| suggested_level(&message).filter(|_| !is_indented));
        Self { message, level, is_level_stated: stated.is_some(), time: stamp.and_then(time_of).or(time), evidence }
    }

    /// The time alone. The kubelet's, which most lines start with, saves parsing the rest.
    pub fn time_in(raw: &str, now: Option<Timestamp>) -> Option<Timestamp> {
        let parsed = || Self::parse(raw, Evidence::field(Origin::default(), String::new()), now).time;
        unstamped(raw).0.and_then(time_of).or_else(parsed)
    }
}

/// A record as one statement: its first line, and the causes below it.
pub struct Statement {
    /// The first line, with the causes added to its message.
    pub line: LogLine,
    /// The line of the deepest cause.
    pub cause: Option<Evidence>,
    pub has_trace: bool,
}

impl Statement {
    pub fn of(record: &LogRecord, text: &Text, now: Option<Timestamp>) -> Self {
        const MOST_CAUSES: usize = 4;
        let parse = |(number, raw): (u32, &str)| LogLine::parse(raw, text.cite(number, raw), now);
        let mut line = parse((record.line(), record.first_line()));
        let (frames, causes): (Vec<_>, Vec<_>) =
            record.lines().skip(1).partition(|(_, raw)| is_frame(unstamped(raw).1));
        let causes = causes.into_iter().map(parse).filter(|it| it.message.contains(char::is_alphabetic)).collect_vec();
        // Below an exception stand source lines and usage texts too, so those that tell of failure go first.
        let (telling, others): (Vec<_>, Vec<_>) = causes.iter().partition(|it| suggested_level(&it.message).is_some());
        let is_announced = line.message.ends_with(':');
        let told = match telling.len() {
            0 => &others[..others.len().min(MOST_CAUSES)],
            _ if is_announced && causes.len() <= MOST_CAUSES => &causes.iter().collect_vec(),
            all => &telling[all.saturating_sub(MOST_CAUSES)..],
        };
        let has_trace = !frames.is_empty();
        if !line.is_level_stated {
            let worst = told.iter().filter_map(|cause| cause.level).max();
            line.level = line.level.max(worst).max(has_trace.then_some(Level::Error));
        }
        let head = Some(line.message.as_str()).filter(|head| told.is_empty() || !head.starts_with("Traceback (most"));
        line.message = head.into_iter().chain(told.iter().map(|cause| cause.message.as_str())).join(" ");
        Self { line, cause: told.last().map(|cause| cause.evidence.clone()), has_trace }
    }
}

/// What the words of a message suggest, where no level is stated.
pub fn suggested_level(message: &str) -> Option<Level> {
    static NO_FAILURE: Pattern = Pattern::new(
        r#"(?i)\b(?:0|no|zero|without) (?:errors?|fail\w*)|\w*(?:err|fail|timeout|exception|oomkilled)\w*"?[=:] ?"?(?:\d+\w*|false|true|null|none|<?nil|\[\]|"(?:\W|$))|(?:^|[ ="])(?:--?|/)[\w./=:+-]+"#,
    );
    static FATAL: Pattern = Pattern::new(
        r"(?i:\bfatal\b|\bpanic(?:ked)?\b|out ?of ?memory|\boomkilled\b|segmentation fault|illegal instruction|core dumped|assertion .*failed)|^Unhandled exception|^Exception in thread|\bSIG(?:SEGV|ABRT|BUS|ILL)\b",
    );
    static ERROR: Pattern = Pattern::new(
        r"^Caused by: |^Traceback \(most|\w(?:Error|Exception)\b|\bERR!|(?i:\b(?:error|exception|failed|cannot|can't|could not|couldn't|unable|refused|denied|timed out|no route to host)\b)",
    );
    static DOUBTFUL: Pattern = Pattern::new(
        r"(?i)\b(?:fail(?:ure|ures|ing|s)?|errors|not (?:found|set|allowed|permitted|supported|ready|available|responding|enough)|undefined|is required|no such|no space|timeout (?:while|waiting|after|expired)|invalid|missing|unauthori[sz]ed|forbidden|corrupt\w*|exceeded|exhausted|too many|unreachable|unavailable|unhealthy|unsupported|unexpected\w*|rejected|deadlock|killed|crash(?:ed|ing)|does not exist|expired|insufficient|mismatch|broken pipe|reset by peer|stalled|no quorum|starvation|taking too long|too frequently|unapplied)\b",
    );
    let words = NO_FAILURE.without(message);
    let levels = [(&FATAL, Level::Fatal), (&ERROR, Level::Error), (&DOUBTFUL, Level::Warning)];
    levels.iter().find(|(pattern, _)| pattern.is_in(&words)).map(|(_, level)| *level)
}

/// A message without the time, the level and the place in the code that a logger puts before it.
pub fn without_prefix(message: &str) -> &str {
    static PREFIX: Pattern = Pattern::new(
        r"^(?:(?:\[?[\d:/.,+TZ-]{4,}\]?|UTC|\[\d+\]|\d+#\d+:|\*\d+|[IWEF]\d{4}|\d+ \S+\.go:\d+\]|\S+\.\w+:\d+|[>|-]|[\[<]?(?:ERROR|ERR|error|FATAL|PANIC|PNC|FTL|WARN|WARNING|WRN|warn|CRITICAL|SEVERE)[\]>]?:?|[A-Z][a-z]{2} +\d+ [\d:]{8} \S+ \S+:)\s+)+(?P<rest>\S.*)",
    );
    PREFIX.find(message).and_then(|found| found.get("rest")).unwrap_or(message)
}

type LineFields = (String, Option<Level>, Option<Timestamp>);

const MESSAGE_KEYS: [&str; 12] =
    ["msg", "message", "Message", "@m", "event", "log", "error", "err", "errmsg", "reason", "exception", "Exception"];
const LEVEL_KEYS: [&str; 9] = ["level", "severity", "lvl", "log.level", "levelname", "LogLevel", "Level", "@l", "s"];
const TIME_KEYS: [&str; 6] = ["time", "ts", "timestamp", "@timestamp", "@t", "t"];

fn json(text: &str) -> Option<LineFields> {
    let fields: serde_json::Map<String, Value> = serde_json::from_str(text.strip_suffix('}').map(|_| text)?).ok()?;
    // A line has few fields, and comparing them all is quicker than hashing each wanted key.
    let field = |key: &str| fields.iter().find(|(name, _)| *name == key).map_or(&Value::Null, |(_, value)| value);
    // MongoDB keeps the error under `attr`.
    let attributes = field("attr");
    let string = |key: &&str| {
        let value = Some(field(key)).filter(|value| !value.is_null()).unwrap_or(&attributes[key]);
        value.as_str().or(value["message"].as_str()).or(value["errmsg"].as_str()).filter(|text| !text.is_empty())
    };
    let message = MESSAGE_KEYS.iter().filter_map(string).dedup().join(": ");
    let level = LEVEL_KEYS.iter().find_map(|key| match field(key) {
        // pino and bunyan
        Value::Number(number) => level_of(
            ["warn", "error", "fatal"].get((number.as_u64()? / 10).wrapping_sub(4) as usize).unwrap_or(&"info"),
        ),
        other => level_of(other.as_str()?),
    });
    let time = TIME_KEYS.iter().find_map(|key| match field(key) {
        Value::Number(number) => {
            let number = number.as_f64().filter(|number| *number > 1e9)?;
            Timestamp::from_second(if number > 1e11 { number / 1000.0 } else { number } as i64).ok()
        }
        other => time_of(other.as_str().or(other["$date"].as_str())?),
    });
    Some((if message.is_empty() { text.into() } else { message }, level, time))
}

fn logfmt(text: &str) -> Option<LineFields> {
    static PAIR: Pattern = Pattern::new(r#"(?:^| )(?P<key>[\w.@]+)=(?:"(?P<quoted>(?:[^"\\]|\\.)*)"|(?P<bare>\S*))"#);
    text.split(' ').next().filter(|first| first.contains('='))?;
    let pairs = PAIR.all(text).filter_map(|pair| Some((pair.get("key")?, pair.get("quoted").or(pair.get("bare"))?)));
    let pairs = pairs.collect_vec();
    let values = |keys: &'static [&str]| pairs.iter().filter(|(key, _)| keys.contains(key)).map(|(_, value)| *value);
    let message = Some(values(&MESSAGE_KEYS).join(": ")).filter(|message| !message.is_empty())?;
    Some((message.replace("\\\"", "\""), values(&LEVEL_KEYS).find_map(level_of), values(&TIME_KEYS).find_map(time_of)))
}

fn plain(text: &str, now: Option<Timestamp>) -> LineFields {
    // A journal puts its own time, the host and the unit first.
    static KLOG: Pattern =
        Pattern::new(r"(?:^|\]: |Z )(?P<level>[IWEF])(?P<month>\d\d)(?P<day>\d\d) (?P<time>[\d:]{8})");
    static DATED: Pattern =
        Pattern::new(r"^\[?(?P<time>\d{4}[-/]\d\d[-/]\d\d[ T][\d:]{8})(?:[.,]\d+)?(?P<zone> ?[+-]\d\d:?\d\d\b)?");
    static OF_ACCESS: Pattern = Pattern::new(r"\[(?P<time>\d\d/\w{3}/\d{4}:[\d:]{8} [+-]\d{4})\]");
    static NAMED: Pattern = Pattern::new(
        r#"^.{0,100}?(?:\b(?P<upper>TRACE|DEBUG|DBG|INFO|INF|LOG|NOTICE|DETAIL|STATEMENT|HINT|WARN|WARNING|WRN|ERROR|ERR|SEVERE|CRIT|CRITICAL|FATAL|FTL|PANIC|PNC)(?:$|[^\w=-])|(?:^|[\[<\t]|level="?)(?P<lower>(?i:trace|debug|info|note|notice|warn|warning|error|fail|crit|critical|emerg|alert|fatal|panic)) ?(?:[\]>:\t"]| \w+=)|\d (?P<letter>[DINWEC]) \| )"#,
    );
    let message = text.trim().to_string();
    if let Some(klog) = KLOG.find(text) {
        let in_year =
            |year: i16| time_of(&format!("{year}-{}-{} {}", klog.get("month")?, klog.get("day")?, klog.get("time")?));
        let time = now.and_then(|now| {
            let year = TimeZone::UTC.to_datetime(now).year();
            in_year(year).filter(|time| time.as_second() < now.as_second() + 86_400).or_else(|| in_year(year - 1))
        });
        return (message, klog.get("level").and_then(level_of), time);
    }
    let named = NAMED.find(&message);
    let level = named.and_then(|found| level_of(found.get("upper").or(found.get("lower")).or(found.get("letter"))?));
    let dated = DATED.find(&message).and_then(|found| {
        time_of(&(found.get("time")?.replace('/', "-") + found.get("zone").unwrap_or_default().trim()))
    });
    let time = dated.or_else(|| Timestamp::strptime("%d/%b/%Y:%H:%M:%S %z", OF_ACCESS.find(text)?.get("time")?).ok());
    (message, level, time)
}

fn level_of(word: &str) -> Option<Level> {
    Some(match word.to_ascii_lowercase().as_str() {
        "f" | "c" | "fatal" | "ftl" | "panic" | "pnc" | "dpanic" | "crit" | "critical" | "emerg" | "alert" => {
            Level::Fatal
        }
        "e" | "error" | "eror" | "err" | "fail" | "severe" => Level::Error,
        "w" | "warn" | "warning" | "wrn" => Level::Warning,
        "i" | "n" | "d" | "info" | "inf" | "information" | "log" | "note" | "notice" | "debug" | "dbg" | "trace" => {
            Level::Info
        }
        // PostgreSQL's additions to the line before.
        "detail" | "statement" | "hint" => Level::Info,
        _ => return None,
    })
}

/// A time without a zone is taken as UTC, which is what nearly every image runs in.
fn time_of(text: &str) -> Option<Timestamp> {
    text.parse().ok().or_else(|| TimeZone::UTC.to_timestamp(text.parse::<civil::DateTime>().ok()?).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn level(raw: &str) -> Option<Level> {
        LogLine::parse(raw, Evidence::field(Default::default(), String::new()), None).level
    }

    #[test]
    fn reads_the_level_of_the_common_forms() {
        for (raw, wanted) in [
            ("\x1b[90m10:00\x1b[0m \x1b[31mPNC\x1b[0m db.go:26 > no reachable servers", Level::Fatal),
            ("[2025-Aug-25 06:09:58.4] <warning>: failed to find user 7", Level::Warning),
            ("Jun  4 19:42:31 kw3 kubelet[18]: E0604 19:42:31.515140 18 server.go:261] no", Level::Error),
            ("2024-07-09 05:47:12.175402 C | etcdserver: no snapshot", Level::Fatal),
            (r#"Jun  4 19:42:31 kw3 containerd[9]: time="now" level=info msg="failed to delete""#, Level::Info),
            ("2026-09-04T11:00:00Z 2026-09-04T11:00:00.1Z\terror\tsetup\tno manager", Level::Error),
            ("Environment variable MODE is undefined", Level::Warning),
        ] {
            assert_eq!(level(raw), Some(wanted), "{raw}");
        }
    }

    #[test]
    fn a_count_of_no_failures_a_flag_and_a_path_suggest_nothing() {
        for raw in
            ["ok=12 failed=0", "done, 0 failed", "args: --error-log=a --fail-on", "GET /api/error 200", "ERROR_PAGE=a"]
        {
            assert_eq!(level(raw), None, "{raw}");
        }
    }
}
