//! A log keeps saying that some piece of work takes seconds.

use itertools::Itertools;

use super::remainder::Remainder;
use super::words;
use crate::facts::logs::{Pattern, without_prefix};
use crate::model::{Code, Confidence, Effect, Finding, Fix, Reason};
use crate::observe::{Course, Novelty, Observation, ObservedIn};
use crate::wording::words::brief;

pub const CODE: Code = Code {
    id: "pod.slow",
    effect: Effect::Unwell,
    title: "A log keeps saying that a call or a request takes seconds",
    fires: "Three or more lines of one kind give the duration of a call, a query or a request, and the last is three \
            seconds or more. The lines are new, or the log was pasted.",
    quiet: "Durations of other work, such as a start, a backup or a watch, and slow lines that the log has always had.",
    advice: "Look at whatever that call waits for.",
};

const SLOW_SECONDS: f64 = 3.0;

pub fn check(Remainder { observations, reported, .. }: &Remainder) -> Vec<Finding> {
    let is_in_question = |it: &&Observation| match it.course {
        Course::Untold => true,
        Course::GoesOn => it.pod.is_some_and(|pod| pod.metadata.pasted) || it.novelty == Novelty::New,
        Course::EndedRun | Course::Over => false,
    };
    let repeated = observations.iter().filter(|it| it.source == ObservedIn::Log && it.count >= 3 && !it.is_harmless);
    let slow =
        repeated.filter(is_in_question).filter(|it| !reported.covers(it) && seconds(&it.message) >= Some(SLOW_SECONDS));
    // What a whole request takes is told after the step that took the time.
    slow.unique_by(|it| &it.subject).map(finding).collect()
}

fn seconds(message: &str) -> Option<f64> {
    static WORK: Pattern = Pattern::new(r"(?i)\b(?:call|query|request|response|transaction|rpc|statement)\b");
    static LASTING: Pattern = Pattern::new(r"(?i)watch|stream|poll|throttl|backup|start");
    static DURATION: Pattern = Pattern::new(
        r#"(?i)\b(?:took|(?:completed|finished|done|returned) (?:in|after)|duration|elapsed|latency)"?[:= ]+"?(?P<number>\d+(?:\.\d+)?) ?(?P<unit>ms|s|secs?|seconds)\b"#,
    );
    let found = DURATION.find(message).filter(|_| WORK.is_in(message) && !LASTING.is_in(message))?;
    let number: f64 = found.get("number")?.parse().ok()?;
    Some(if found.get("unit")?.eq_ignore_ascii_case("ms") { number / 1000.0 } else { number })
}

fn finding(slow: &Observation) -> Finding {
    let predicate = format!("is slow, by its log: {}", brief(without_prefix(&slow.message)));
    let mut finding = words::quoting(words::unexplained(&CODE, &slow.subject, &predicate), slow);
    finding.details.retain(|detail| detail.label != "log");
    finding
        .reason(Reason::Latency)
        .confidence(Confidence::Possible)
        .fix(Fix::run("Look at whatever this step waits for. The lines before it may name that", words::look(slow)))
        .verify(words::verify(slow))
}
