//! Writes the finding of a known failure from its entry: the quoted line, why it happens, its usual causes, the fix
//! and the check.

use itertools::Itertools;

use super::context::EntryContext;
use super::sighting::Sighting;
use crate::catalogue::{Entry, EntryValues, UsualCause};
use crate::mask;
use crate::model::kinds::rolls_out;
use crate::model::{Confidence, Detail, Evidence, Finding, Fix, Found, Service, Severity, Subject};
use crate::observe::{Course, Observation, ObservedIn};
use crate::rules::{checks, floor};
use crate::wording::words::{brief, count, some};

/// A longer line is a payload, of which the ends and the matched words are shown.
const LONGEST_QUOTE: usize = 800;
/// A finding shows this many speakers of its fault, and this many other failures of the first speaker.
const MOST_SHOWN: usize = 3;

/// The finding of one fault. `alike` are its sightings, and `others` the other failures of its first speaker.
pub fn finding<'a>(
    subject: Subject,
    alike: &[&Sighting<'_, 'a>],
    others: &[Sighting],
    context: &EntryContext<'_, 'a>,
) -> Finding {
    let first = alike[0];
    let (entry, observation, values) = (first.entry, first.observation, first.values());
    let culprits = alike.iter().map(|it| it.culprit()).unique().collect_vec();
    let speakers =
        alike.iter().map(|it| it.observation.subject.clone()).filter(|it| !culprits.contains(it)).collect_vec();
    let summary = values.summary(entry, &culprits[0]);
    let more = if culprits.len() > 1 {
        format!(" (the same on {})", count(culprits.len() - 1, "other object"))
    } else {
        String::new()
    };
    let knowledge = Knowledge::of(first, &values, context);

    let also = others.iter().filter(|it| it.entry.sign.is_none()).take(MOST_SHOWN).collect_vec();
    let mut finding = Finding::new(entry.code, Severity::Warning, subject, summary + &more)
        .reason(entry.reason)
        .confidence(if entry.causes.is_empty() && entry.sign.is_none() {
            Confidence::Confirmed
        } else {
            Confidence::Likely
        })
        .since(alike.iter().filter_map(|it| it.observation.first).min())
        .detail(label(observation), quote(first))
        .details("before it", first.preceding.iter().map(|it| brief(&it.message)))
        .details("seen", (observation.count > 1).then(|| count(observation.count as usize, "time")))
        .details("address", context.graph.service_at(observation).map(|it| address(first, it)))
        .detail("from", some(&speakers))
        .details("same on", (culprits.len() > 1).then(|| some(&culprits[1..])))
        .cite_all(alike.iter().take(MOST_SHOWN).flat_map(|it| citations(it)))
        .cite_all(first.preceding.iter().map(|it| it.evidence[0].clone()))
        .cite_all(knowledge.proof)
        .cite_all(also.iter().flat_map(|it| citations(it).into_iter().take(1)))
        .fixes(knowledge.fixes);
    finding.verify = verify(first, &values);
    finding.details.extend(knowledge.details);
    if finding.fix.is_empty() {
        finding.fix.push(Fix::advice("Remove the cause of this message"));
    }
    finding.related = culprits.into_iter().chain(speakers).filter(|it| *it != finding.subject).collect();
    finding.values.extend(values.captures.into_iter().map(|(name, value)| (name, value.into())));
    finding.evidence = finding.evidence.into_iter().unique().collect();
    // Faults of one entry differ in their values. Their first culprits tell them apart, and hold no secret.
    if finding.subject != first.culprit() {
        finding = finding.keyed(&format!("{}/{}", first.culprit().namespace(), first.culprit().name));
    }
    finding
        .details("also", also.iter().map(|it| format!("{} [{}]", brief(&quote(it)), it.entry.code.id)))
        .details("unknown", (observation.course == Course::Untold).then(|| "whether it goes on".into()))
        .details("source", entry.source.clone().filter(|_| entry.sign.is_none()))
}

/// The entry's own check, the check that the message has stopped, or both.
fn verify(sighting: &Sighting, values: &EntryValues) -> Vec<String> {
    let observation = sighting.observation;
    let has_stopped = floor::verify(observation);
    let Some(own) = own_check(sighting.entry, values) else { return vec![has_stopped] };
    let is_still_logged = observation.course == Course::GoesOn && observation.logged.is_some();
    match observation.pod.filter(|_| is_still_logged) {
        // The entry's check passes already for a ready pod, or is meant for the server and can never pass in a client.
        Some(pod) if pod.is_ready() => vec![has_stopped],
        Some(_) => vec![own, has_stopped],
        None => vec![own],
    }
}

/// An entry cannot know what will print its message, and only some kinds of workload have a rollout to wait for.
fn own_check(entry: &Entry, values: &EntryValues) -> Option<String> {
    let verify = entry.verify.as_ref()?;
    let command = values.command(verify);
    let is_awaited = |own: &&Subject| command.contains(" rollout status ") && command.contains(&own.kubectl_name());
    let Some(own) = values.subject.filter(is_awaited) else { return Some(command) };
    match own.kind.as_str() {
        kind if rolls_out(kind) => Some(command),
        "Pod" | "Job" => Some(checks::recovery(own)),
        // A pasted text does not name its workload, so the reader has to.
        "Log" | "Command" => Some(EntryValues::default().command(verify)),
        _ => None,
    }
}

/// Whose address a message holds. In the form `tcp://ADDRESS:PORT`, it comes from one of Kubernetes' own variables.
fn address(sighting: &Sighting, service: &Found<Service>) -> String {
    let ip = &service.spec.cluster_ip;
    let whose = format!("{ip} is {}", service.subject());
    if !sighting.matched().contains(&format!("tcp://{ip}:")) {
        return whose;
    }
    format!("{whose}, for which Kubernetes sets {}_PORT", service.name().to_ascii_uppercase().replace('-', "_"))
}

/// Adds what an entry knows to a rule's finding, and to the root that this may share with others.
pub fn add_to(finding: &mut Finding, sighting: &Sighting, context: &EntryContext) {
    if let Some(root) = &mut finding.shared_cause {
        add_to(root, sighting, context);
    }
    let values = sighting.values();
    let knowledge = Knowledge::of(sighting, &values, context);
    if !sighting.is_quoted_by(finding) {
        finding.details.push(Detail { label: label(sighting.observation), text: quote(sighting) });
    }
    if sighting.entry.sign.is_none() {
        let name = format!("{} [{}]", values.prose(&sighting.entry.summary), sighting.entry.code.id);
        finding.details.push(Detail { label: "known as", text: name });
    }
    finding.details.extend(knowledge.details);
    let is_new = |new: &Evidence| !finding.evidence.iter().any(|it| (it.origin, &it.field) == (new.origin, &new.field));
    let new = citations(sighting).into_iter().chain(knowledge.proof).filter(is_new).collect_vec();
    finding.evidence.extend(new);
    // A fix that was computed for this cluster stays first.
    let is_computed = sighting.entry.sign.is_some() || finding.fix.iter().any(|fix| fix.command.is_some());
    let place = if is_computed { finding.fix.len() } else { 0 };
    let is_new = |fix: &Fix| finding.fix.iter().all(|own| !own.text.starts_with(&fix.text));
    let fixes = knowledge.fixes.into_iter().filter(is_new).collect_vec();
    finding.fix.splice(place..place, fixes);
}

/// What an entry says of one sighting.
#[derive(Default)]
struct Knowledge {
    details: Vec<Detail>,
    fixes: Vec<Fix>,
    /// The line that picked a cause.
    proof: Option<Evidence>,
}

impl Knowledge {
    fn of(sighting: &Sighting, values: &EntryValues, context: &EntryContext) -> Self {
        let entry = sighting.entry;
        let mut knowledge = Self::default();
        knowledge.details.extend(entry.why.iter().map(|why| Detail { label: "why", text: values.prose(why) }));
        let chosen = chosen_cause(sighting, context);
        if let Some((cause, seen)) = chosen {
            knowledge.details.push(Detail { label: "cause", text: values.prose(&cause.cause) });
            knowledge.fixes.extend(cause.fix.iter().map(|fix| Fix::advice(values.prose(fix))));
            knowledge.proof = seen.evidence.last().cloned();
        }
        let command = entry.command.as_ref().map(|text| values.command(text));
        let advice = entry.fix.as_ref().map(|fix| values.prose(fix)).or(command.as_ref().map(|_| "Run".into()));
        knowledge.fixes.extend(advice.map(|text| Fix { command, ..Fix::advice(text) }));
        if chosen.is_none() {
            let is_hinted = |cause: &UsualCause| cause.seen.as_ref().is_some_and(|seen| context.is_hinted(seen));
            let likeliest_first = entry.causes.iter().sorted_by_cached_key(|cause| !is_hinted(cause));
            knowledge.fixes.extend((1..).zip(likeliest_first).map(|(number, cause)| possible(number, cause, values)));
        }
        knowledge
    }
}

/// A ticket is about one thing. In a cluster, only the messages of the speaker and its server bear on its failure.
fn chosen_cause<'o, 'a>(
    sighting: &Sighting,
    context: &EntryContext<'o, 'a>,
) -> Option<(&'static UsualCause, &'o Observation<'a>)> {
    let speaker = Some(&sighting.observation.subject).filter(|_| !sighting.is_pasted);
    let server = sighting.server.as_ref().map(|(server, _)| server);
    let seen = |pattern| context.find(pattern, speaker).or_else(|| context.find(pattern, Some(server?)));
    sighting.entry.causes.iter().find_map(|cause| Some((cause, seen(cause.seen.as_ref()?)?)))
}

fn possible(number: usize, cause: &UsualCause, values: &EntryValues) -> Fix {
    let text = format!("Possible cause {number}: {}", values.advice(cause));
    Fix { command: cause.check.as_ref().map(|check| values.command(check)), ..Fix::advice(text) }
}

fn label(observation: &Observation) -> &'static str {
    match observation.source {
        ObservedIn::Log => "log",
        ObservedIn::Event => "event",
        ObservedIn::Output | ObservedIn::Status | ObservedIn::Condition => "message",
    }
}

/// The message with its deepest cause, and the matched lines if they are others.
fn quote(sighting: &Sighting) -> String {
    let Observation { text, message, .. } = sighting.observation;
    let start = text[..sighting.span.start].rfind('\n').map_or(0, |at| at + 1);
    let end = text[sighting.span.end..].find('\n').map_or(text.len(), |at| sighting.span.end + at);
    let lines = &text[start..end];
    let whole = if sighting.entry.pattern.is_in(message) {
        message.clone()
    } else if lines.contains(message.as_str()) {
        lines.into()
    } else {
        format!("{message} … {lines}")
    };
    let whole = mask::text(&whole).split_whitespace().join(" ");
    if whole.len() <= LONGEST_QUOTE {
        return whole;
    }
    let (short, matched) = (brief(&whole), sighting.entry.pattern.find(&whole).map(|span| brief(&whole[span])));
    match matched.filter(|matched| !short.contains(matched)) {
        Some(matched) => format!("{short} (with: {matched})"),
        None => short,
    }
}

fn citations(sighting: &Sighting) -> Vec<Evidence> {
    let phrase = sighting.matched().lines().next().unwrap_or_default();
    let phrase = &phrase[..phrase.floor_char_boundary(20)];
    let cite = |cited: &Evidence| if cited.field.is_empty() { cited.clone() } else { cited.clone().containing(phrase) };
    sighting.observation.evidence.iter().map(cite).collect()
}
