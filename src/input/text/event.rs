//! `describe` and `get events` print events alike. This makes the same view of both, so that an event that was pasted
//! twice counts once.

use foldhash::HashMap;
use serde_json::json;

use super::line::{PastedLine, word};
use super::time;
use super::view::{ObjectView, SeenAs};
use crate::model::kinds;

#[derive(Default)]
pub struct EventRow<'a> {
    pub r#type: &'a str,
    pub reason: &'a str,
    pub last_seen: &'a str,
    pub first_seen: &'a str,
    pub count: Option<u32>,
    /// `kubelet` or `kubelet, worker-1`
    pub source: &'a str,
    /// `spec.containers{app}`
    pub field_path: &'a str,
    pub message: &'a str,
}

pub fn is_type(word: &str) -> bool {
    matches!(word, "Normal" | "Warning")
}

impl<'a> EventRow<'a> {
    /// Reads `5m` or `5m (x3 over 10m)`, and gives what follows.
    pub fn take_interval(&mut self, text: &'a str) -> Option<&'a str> {
        let (age, rest) = word(text);
        self.last_seen = Some(age).filter(|age| time::is_age(age))?;
        let repeats = rest.strip_prefix("(x").and_then(|rest| rest.split_once(')'));
        let Some((repeats, rest)) = repeats else { return Some(rest) };
        let (count, first_seen) = repeats.split_once(" over ")?;
        (self.count, self.first_seen) = (count.parse().ok(), first_seen);
        Some(rest.trim_start())
    }
}

/// Makes the views of one listing of events.
#[derive(Default)]
pub struct EventListing {
    /// How often each name was given out, by its hash, because two events can read the same.
    seen: HashMap<u64, u32>,
}

impl EventListing {
    /// `more` are the further lines of the message. The name is the same wherever the event is printed.
    pub fn view(
        &mut self,
        seen_as: SeenAs,
        about: (&str, &str, &str),
        row: &EventRow,
        line: &PastedLine,
        more: &[&PastedLine],
    ) -> ObjectView {
        let (kind, namespace, name) = about;
        let words = [kind, row.reason].into_iter().chain(row.message.split_whitespace());
        let mix = |hash, word: &str| twox_hash::XxHash3_64::oneshot_with_seed(hash, word.as_bytes());
        let hash = words.fold(0, mix);
        let stem = format!("{name}.{:012x}", hash >> 16);
        let earlier = self.seen.entry([namespace, name].into_iter().fold(hash, mix)).or_default();
        let is_global = kinds::named(kind).is_some_and(|kind| !kind.namespaced);
        let home = if is_global { "default" } else { namespace };
        let mut view = ObjectView::new(seen_as, "Event", home, &format!("{stem}{earlier:x}"), line);
        *earlier += 1;

        let proof = view.proof();
        let mut object = proof.of(json!({"kind": kind, "name": name}));
        if !row.field_path.is_empty() {
            object.set("fieldPath", proof.of(row.field_path));
        }
        let message = more.iter().fold(row.message.to_owned(), |message, line| message + "\n" + &line.text);
        let fields = [
            ("involvedObject", Some(object)),
            ("type", Some(proof.of(row.r#type))),
            ("reason", Some(proof.of(row.reason))),
            ("message", Some(line.proof_of(row.message, "").of(message))),
            ("lastTimestamp", time::shown_age(&proof, row.last_seen)),
            ("firstTimestamp", time::shown_age(&proof, row.first_seen)),
            ("count", row.count.map(|count| proof.of(count))),
        ];
        fields.into_iter().for_each(|(path, value)| view.set(path, value));
        let (component, host) = row.source.split_once(", ").unwrap_or((row.source, ""));
        for (path, value) in [("source.component", component), ("source.host", host)] {
            view.set(path, (!value.is_empty()).then(|| proof.of(value)));
        }
        view
    }
}
