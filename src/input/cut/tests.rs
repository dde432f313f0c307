use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::fuzzing::pieces;
use crate::input::{Limits, yaml};
use crate::testing::seeded;

const NO_LIMIT: u64 = 1 << 20;

fn cuts(text: &str, largest_unit: u64) -> Vec<Cut> {
    pieces(text.as_bytes(), 64, largest_unit).into_iter().map(|(cut, ..)| cut).collect()
}

/// The items and documents, parsed; null for one that does not parse.
fn objects(bytes: &[u8], largest_unit: u64) -> Vec<Value> {
    let whole = pieces(bytes, 64, largest_unit).into_iter();
    whole
        .filter(|(cut, ..)| matches!(cut, Cut::Item { .. } | Cut::Document))
        .map(|(.., mut bytes)| yaml::to_value(&yaml::standalone(&mut bytes), &Limits::default()).unwrap_or_default())
        .collect()
}

fn pod(index: usize, note: &str) -> Value {
    let metadata = json!({
        "annotations": {"note": note}, "creationTimestamp": "2026-09-03T12:00:00Z", "name": format!("pod-{index}"),
    });
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"items": [1]}, "status": {"phase": "Running"}})
}

/// Pods whose strings look like the syntax that the cutter goes by.
fn pods() -> impl Strategy<Value = Vec<Value>> {
    let traps = ["}", "]", "{", "\"", "\\", "'", "\n", "\n---\n", "\n- a: b\n", "items:", " #", "é", "```", "word "];
    let note = prop::collection::vec(prop::sample::select(traps.to_vec()), 0..6).prop_map(|parts| parts.concat());
    prop::collection::vec(note, 1..5)
        .prop_map(|notes| notes.iter().enumerate().map(|(index, note)| pod(index, note)).collect())
}

fn as_yaml(value: &Value) -> String {
    // kubectl puts times in double quotes.
    let text = yaml::general::to_string(value);
    text.replace("Timestamp: 2026-09-03T12:00:00Z", "Timestamp: \"2026-09-03T12:00:00Z\"")
}

fn list(items: &[Value]) -> Value {
    json!({"apiVersion": "v1", "items": items, "kind": "List", "metadata": {}})
}

/// The forms that mark their own end.
fn lists(items: &[Value]) -> Vec<String> {
    let yaml = as_yaml(&list(items));
    vec![
        yaml.replace('\n', "\r\n"),
        yaml.lines().map(|line| format!("    {line}\n")).collect(),
        format!("$ kubectl get pods -o yaml\n{yaml}"),
        yaml,
        list(items).to_string(),
        format!("{:#}", list(items)),
        format!("{:#}", json!(items)),
    ]
}

fn streams(items: &[Value]) -> Vec<String> {
    vec![
        items.iter().map(|item| format!("---\n{}", as_yaml(item))).collect(),
        items.iter().map(as_yaml).collect(),
        items.iter().map(|item| format!("{item}\n")).collect(),
        as_yaml(&json!(items)),
    ]
}

/// Bytes made of what the cutter reacts to, so that they reach every state.
fn soup() -> impl Strategy<Value = Vec<u8>> {
    #[rustfmt::skip]
    let words = [
        "\n", "\n", "\n", "\r\n", " ", "  ", "\t", "- ", "-", "--- ", "---", "...", "```", "#", "{", "}", "[", "]", "\"", "'",
        "\\", ",", ":", "a: b", "items:", "\"items\": ", "null", "apiVersion: v1", "kind: PodList", "spec:", "error: x",
        "==== START logs for container c of pod n/p ====\n", "==== END logs for container ",
    ];
    let word = prop::sample::select(words.to_vec()).prop_map(|word| word.as_bytes().to_vec());
    let part = prop_oneof![9 => word, 1 => prop::collection::vec(any::<u8>(), 1..3)];
    prop::collection::vec(part, 0..60).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_form_gives_the_objects_at_any_batch_size(items in pods(), batch_size in 1..300usize) {
        for text in lists(&items).into_iter().chain(streams(&items)) {
            prop_assert_eq!(&objects(text.as_bytes(), NO_LIMIT), &items, "{}", text);
            let [small, large] = [batch_size, BATCH_SIZE].map(|size| pieces(text.as_bytes(), size, NO_LIMIT));
            prop_assert_eq!(small, large, "{}", text);
        }
    }

    #[test]
    fn any_prefix_of_a_list_gives_only_whole_items_and_admits_a_loss(items in pods(), first in 0..23usize) {
        for text in lists(&items) {
            for end in (first..text.len()).step_by(23) {
                let prefix = &text.as_bytes()[..end];
                let cuts: Vec<_> = pieces(prefix, 64, NO_LIMIT).into_iter().map(|(cut, ..)| cut).collect();
                let count = cuts.iter().filter(|cut| matches!(cut, Cut::Item { .. })).count();
                let shown = String::from_utf8_lossy(prefix);
                prop_assert_eq!(&objects(prefix, NO_LIMIT)[..count], &items[..count], "{}", shown);
                prop_assert!(count == 0 || count == items.len() || cuts.contains(&Cut::Unfinished), "{}", shown);
            }
        }
    }

    #[test]
    fn an_oversized_item_costs_only_itself(mut items in pods(), place in any::<prop::sample::Index>()) {
        let others = items.clone();
        items.insert(place.index(items.len() + 1), pod(9, &"a line\n".repeat(400)));
        for text in lists(&items).into_iter().chain(streams(&items).into_iter().take(1)) {
            prop_assert_eq!(&objects(text.as_bytes(), 1000), &others, "{}", text);
            prop_assert!(cuts(&text, 1000).iter().any(|cut| matches!(cut, Cut::Oversized { .. })), "{}", text);
        }
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn arbitrary_bytes_are_cut_alike_at_any_batch_size_and_know_their_line(bytes in soup()) {
        crate::fuzzing::cut(&bytes);
    }
}

#[test]
fn garbage_inside_an_object_spoils_it_and_no_other() {
    let items = [pod(0, "a"), pod(1, "b"), pod(2, "c")];
    for (text, place) in [(as_yaml(&list(&items)), "    name: pod-1\n"), (streams(&items).remove(0), "  name: pod-1\n")]
    {
        let damaged = text.replace(place, &format!("{place}%% garbage\n"));
        assert_eq!(objects(damaged.as_bytes(), NO_LIMIT), [items[0].clone(), Value::Null, items[2].clone()]);
    }
}

#[test]
fn text_after_a_list_is_not_garbage_in_it() {
    let text =
        "kind: PodList\napiVersion: v1\nitems:\n- a: b\n$ kubectl get svc -o yaml\napiVersion: v1\nkind: Service\n";
    let kind = || Some("Pod".into());
    assert_eq!(
        cuts(text, NO_LIMIT),
        [Cut::Item { kind: kind() }, Cut::ListEnd { kind: kind() }, Cut::Stray, Cut::Document]
    );
}

#[test]
fn a_last_document_is_cut_off_only_if_it_lacks_something() {
    let text = as_yaml(&pod(0, "a"));
    assert_eq!(cuts(text.trim_end(), NO_LIMIT), [Cut::Document]);
    for last in ["name", "spec:", "status:", "phase"] {
        let end = text.find(last).unwrap() + last.len();
        assert_eq!(cuts(&text[..end], NO_LIMIT), [Cut::Unfinished], "{last}");
    }
}

#[test]
fn a_large_log_comes_in_parts_and_is_never_taken_for_documents() {
    let body = "{\"level\": \"info\"}\n".repeat(100);
    let text =
        format!("==== START logs for container c of pod n/p ====\n{body}==== END logs for container c ====\n{{}}");
    let (logs, others): (Vec<_>, Vec<_>) =
        pieces(text.as_bytes(), 64, 200).into_iter().partition(|(cut, ..)| matches!(cut, Cut::Log(_)));
    assert!(logs.len() > 1);
    assert_eq!(logs.into_iter().flat_map(|(.., bytes)| bytes).collect::<Vec<_>>(), body.as_bytes());
    assert_eq!(others.into_iter().map(|(cut, ..)| cut).collect::<Vec<_>>(), [Cut::Document]);
    assert_eq!(cuts(&text[..100], NO_LIMIT).last(), Some(&Cut::Unfinished));
}
