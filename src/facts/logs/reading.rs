//! Reads the end of one log for errors with a known signature. It groups them into complaints, and tells whether each
//! goes on and which one ended the run.

use itertools::Itertools;
use jiff::Timestamp;

use super::line::{Level, LogLine};
use super::{Address, Pattern, Product, Recurrence, Sign, address, signatures};
use crate::model::Evidence;
use crate::model::log::{is_frame, unstamped};

/// Lines this close together, not counting stack frames, belong to one error.
const NEAR: usize = 6;
/// How far from the end of a run its cause is looked for.
const LAST_LINES: usize = 40;
/// The longest that a signature's line is read. What follows is a stack trace or a payload.
const LONGEST: usize = 4096;

/// All the lines with one error.
#[derive(Debug, Clone)]
pub struct Complaint {
    pub sign: Sign,
    /// The server that the message, or its stack trace, is about.
    pub product: Option<Product>,
    pub address: Option<Address>,
    /// What can be advised without knowing the pod.
    pub advice: &'static str,
    /// The last of its lines.
    pub line: LogLine,
    pub count: usize,
    /// Whether the log went on without it, or told of a success after it.
    pub has_stopped: bool,
}

impl Complaint {
    /// Only the server can mend this. A certificate that is merely not trusted may be the client's fault.
    pub fn is_expired_certificate(&self) -> bool {
        self.sign == Sign::Certificate
            && ["expired", "Expired", "validity"].iter().any(|it| self.line.message.contains(it))
    }
}

#[derive(Debug, Default)]
pub struct LogComplaints {
    /// The latest comes last.
    pub complaints: Vec<Complaint>,
    /// The index of the complaint that ended the run, if the log is of a run that ended.
    pub(super) fatal: Option<usize>,
    pub listening: Vec<(Address, LogLine)>,
}

/// The lines of a text that are neither blank nor stack frames.
pub struct LogLines<'t, F> {
    all: Vec<&'t str>,
    /// Indexes into `all`.
    kept: Vec<usize>,
    cite: F,
    now: Option<Timestamp>,
}

struct Match {
    /// An index into `Lines::kept`.
    at: usize,
    sign: Sign,
    product: Option<Product>,
    advice: &'static str,
    address: Option<Address>,
}

impl<'t, F: Fn(usize, &str) -> Evidence> LogLines<'t, F> {
    /// `cite` is given a line's index and its text.
    pub fn new(all: Vec<&'t str>, now: Option<Timestamp>, cite: F) -> Self {
        let kept = all.iter().positions(|raw| !is_frame(unstamped(raw).1)).collect();
        Self { all, kept, cite, now }
    }

    fn text(&self, at: usize) -> &'t str {
        let text = unstamped(self.all[self.kept[at]]).1;
        &text[..text.floor_char_boundary(LONGEST)]
    }

    fn line(&self, at: usize) -> LogLine {
        let (index, raw) = (self.kept[at], self.all[self.kept[at]]);
        LogLine::parse(raw, (self.cite)(index, raw), self.now)
    }

    /// The lines, from the last to the first.
    pub fn latest(&self) -> impl Iterator<Item = LogLine> {
        (0..self.kept.len()).rev().map(|at| self.line(at))
    }

    pub fn read(&self) -> LogComplaints {
        let (mut matches, mut listening, mut recovered) = (Vec::new(), Vec::new(), None);
        for at in 0..self.kept.len() {
            let text = self.text(at);
            if let Some(signatures::Signature { sign, product, advice }) = signatures::classify(text) {
                let address = Some(text)
                    .filter(|_| {
                        sign.is_unreachable() || matches!(sign, Sign::Certificate | Sign::Slow) || product.is_some()
                    })
                    .and_then(address::dialled);
                // A number is never looked up, so such a message is about the form of the address.
                if sign != Sign::NoSuchHost || address.as_ref().is_none_or(|it| it.ip().is_none()) {
                    matches.push(Match { at, sign, product, advice, address });
                }
            } else if let Some(address) = address::listening(text) {
                listening.push((address, at));
                recovered = Some(at);
            } else if RECOVERED.is_in(text) {
                recovered = Some(at);
            }
        }
        share_addresses(&mut matches);
        for unaddressed in matches.iter_mut().filter(|it| it.address.is_none() && it.sign == Sign::Unreachable) {
            unaddressed.address = self.announced_before(unaddressed.at, unaddressed.product);
        }
        let groups =
            matches.iter().into_group_map_by(|it| (&it.address, Some(it.sign).filter(|sign| !sign.is_unreachable())));
        let groups = groups.into_values().sorted_by_key(|group| group[group.len() - 1].at).collect_vec();
        let fatal = groups.iter().rposition(|group| self.is_fatal(group[group.len() - 1], recovered));
        LogComplaints {
            complaints: groups.iter().map(|group| self.complaint(group, recovered)).collect(),
            fatal,
            listening: listening
                .into_iter()
                .unique_by(|(address, _)| address.clone())
                .map(|(address, at)| (address, self.line(at)))
                .collect(),
        }
    }

    fn complaint(&self, group: &[&Match], recovered: Option<usize>) -> Complaint {
        let (first, last) = (group[0], group[group.len() - 1]);
        let latest = group.iter().rev().take_while(|it| last.at - it.at <= NEAR);
        let told = match last.sign {
            // A server names the bad setting first, and then says that it gives up.
            Sign::ConfigInvalid => latest.clone().last(),
            _ => latest.clone().find(|it| it.sign != Sign::Unreachable),
        };
        let (told, end) = (told.unwrap_or(&last), self.kept.len() - 1);
        let line = self.line(told.at);
        let times = self.line(first.at).time.zip(line.time);
        let recurrence = Recurrence { count: group.len() as u64, times, records: (last.at - first.at) as u64 };
        let has_gone_quiet = recurrence.has_gone_quiet(self.line(end).time, (end - last.at) as u64);
        let product = latest.filter_map(|it| it.product).next();
        Complaint {
            sign: told.sign,
            product: product.or_else(|| self.driver_near(told.at).filter(|_| told.sign.is_unreachable())),
            address: told.address.clone(),
            advice: told.advice,
            line,
            count: group.len(),
            has_stopped: has_gone_quiet || recovered > Some(last.at),
        }
    }

    /// Some drivers name no address when they fail, but the program has just said which one it is about to use.
    fn announced_before(&self, at: usize, product: Option<Product>) -> Option<Address> {
        let announced = (at.saturating_sub(NEAR)..at).rev().find_map(|before| address::announced(self.text(before)))?;
        let named = Product::named_in(&announced.host);
        (product.is_none() || named.is_none() || named == product).then_some(announced)
    }

    /// The driver that a line or its stack trace names.
    fn driver_near(&self, at: usize) -> Option<Product> {
        let start = at.checked_sub(1).map_or(0, |before| self.kept[before] + 1);
        let end = self.kept.get(at + 1).copied().unwrap_or(self.all.len());
        Product::named_in(self.text(at))
            .or_else(|| self.all[start..end].iter().find_map(|line| Product::named_in(line)))
    }

    /// Whether a run that ended here ended of this, and not of a worse and unrelated error after it.
    fn is_fatal(&self, found: &Match, recovered: Option<usize>) -> bool {
        static GIVING_UP: Pattern = Pattern::new(
            r"(?i)giv(?:e|ing) up|retr(?:y|ies)|attempts|timed? ?out|deadline|connect|unavailable|unreachable|exiting|abort|shutting down|to (?:start|sync|init|wait)|startup|run failed|not ready",
        );
        let after = found.at + 1..self.kept.len();
        // A usage text of any length follows an unknown flag.
        if found.sign == Sign::Command && after.len() > LAST_LINES {
            return found.at < NEAR && recovered.is_none();
        }
        let own = self.line(found.at).level.unwrap_or(Level::Error).max(Level::Warning);
        let is_worse = |at: usize| self.line(at).level > Some(own) && !GIVING_UP.is_in(self.text(at));
        after.len() <= LAST_LINES && recovered < Some(found.at) && !after.into_iter().any(is_worse)
    }
}

static RECOVERED: Pattern = Pattern::new(
    r"(?i)(?:^|\W |successfully |info )(?:re)?connected to|connection (?:established|restored)|ready to accept|Started \w+ in \d|caches are synced",
);

/// Whether a message says that a program has started, or has got its connection.
pub fn tells_of_recovery(message: &str) -> bool {
    RECOVERED.is_in(message) || address::listening(message).is_some()
}

/// In a chain of causes, one line names the address and another the error.
fn share_addresses(matches: &mut [Match]) {
    for index in 0..matches.len() {
        if matches[index].address.is_none() && matches[index].sign.is_unreachable() {
            let (at, around) = (matches[index].at, index.saturating_sub(NEAR)..matches.len().min(index + NEAR));
            let near =
                matches[around].iter().filter(|other| other.sign.is_unreachable() && other.at.abs_diff(at) <= NEAR);
            let nearest = near.filter(|other| other.address.is_some()).min_by_key(|other| other.at.abs_diff(at));
            matches[index].address = nearest.and_then(|other| other.address.clone());
        }
    }
}
