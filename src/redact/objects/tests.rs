//! These tests hold the walk in pieces equal to building, scrubbing and printing the whole object.

use itertools::Itertools;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use regex::Regex;
use serde_json::{Value, json};

use super::walk::Walker;
use super::{Output, Yaml};
use crate::input::Limits;
use crate::mask::Tally;
use crate::redact::anonymize::Survey;
use crate::redact::{Anonymizer, Map, Scrubber};
use crate::wording::yaml;

const PLAIN: Scrubber = Scrubber { patterns: &[], anonymizer: None };

/// Every key that means something to the masker or the survey, and some that do not.
const KEYS: &str = "metadata annotations labels kind apiVersion spec env items command args name key op path \
    password secret masterAuth httpHeaders fieldsV1 image selector alertname values DB_URL user-data outputs ports \
    kubectl.kubernetes.io/last-applied-configuration start __name__ metric after uid reason wombat wallaby f:wombat \
    matchExpressions k3s.io/node-args";
/// These keep a map in one piece, so they have to be rare.
const BINDING_KEYS: &str = "value Value data stringData sensitive after_sensitive terraform_version stop";
/// No other test has these secrets, since the masker remembers those of every input in the process.
const TEXTS: &str = "Service|Secret|ConfigMap|Pod||wombat|wallaby-7|DB_URL|password|--password|-p|-pgalah77|mysql|\
    Rk7Vq2Xw|galah77|amqp://u:galah78@quokka:5672|token=galah79 x|/data/x|/spec/env/0/value|10.9.1.2|10.9.7.2|yes|\
    two\nlines\n|{\"password\":\"galah80\"}|[\"--token\",\"galah81\"]|<redacted>|a: b # c|1.5";

fn keys() -> impl Strategy<Value = String> {
    let one_of = |list: &'static str| select(list.split(' ').map(String::from).collect_vec());
    prop_oneof![100 => one_of(KEYS), 4 => one_of(BINDING_KEYS), 1 => Just("long".repeat(40))]
}

fn values() -> impl Strategy<Value = Value> {
    let text = || select(TEXTS.split('|').collect_vec()).prop_map(Value::from);
    let others = vec![json!(null), json!(true), json!(4821), json!({}), json!([]), json!([[1, "2"]])];
    let leaf =
        prop_oneof![6 => text(), 2 => prop::collection::vec(text(), 1..4).prop_map(Value::from), 1 => select(others)];
    leaf.prop_recursive(4, 40, 4, |inner| {
        let map = || prop::collection::vec((keys(), inner.clone()), 1..5).prop_map(Value::from_iter);
        let lists =
            [map().boxed(), inner.clone().boxed()].map(|of| prop::collection::vec(of, 1..3).prop_map(Value::from));
        let [of_maps, of_anything] = lists;
        prop_oneof![6 => map(), 2 => of_maps, 1 => of_anything]
    })
}

/// Each value stands in several places, so that the memo would replay it in a wrong one if it could.
fn objects() -> Vec<Value> {
    let object = (keys(), keys(), keys(), values(), values()).prop_map(|(first, second, third, one, other)| {
        json!({
            "metadata": {"annotations": one, &second: other},
            &first: {&second: one, &third: other},
            &second: [{&third: one, &first: other}, {"args": one, "command": other}, {"args": one}],
            &third: {&first: {&second: one}, &second: one},
        })
    });
    let mut runner = TestRunner::deterministic();
    (0..120).map(|_| object.new_tree(&mut runner).unwrap().current()).collect()
}

fn texts() -> Vec<String> {
    let forms = |object: &Value| [yaml::document(object), object.to_string(), format!("{object:#}")];
    objects().iter().flat_map(forms).collect()
}

/// Gives what a walk gathered, and what one piece for each object did.
#[track_caller]
fn both_ways<O: Output>(texts: &[impl AsRef<str>], scrubber: Scrubber) -> [(O, Tally); 2] {
    let limits = Limits::default();
    let [mut walker, mut whole] = [(); 2].map(|()| Walker::<O>::new(scrubber, &limits));
    for (text, kind) in texts.iter().map(AsRef::as_ref).zip(["Pod", "Pod", "Service", "Secret"].iter().cycle()) {
        assert_eq!(walker.object(text, kind), whole.in_one_piece(text, kind), "{kind}: {text}");
    }
    [walker, whole].map(Walker::finish)
}

#[track_caller]
fn assert_prints_alike(texts: &[impl AsRef<str>], scrubber: Scrubber) {
    let [(Yaml, tally), (Yaml, expected)] = both_ways(texts, scrubber);
    assert_eq!(tally.counts, expected.counts);
    assert_eq!(tally.learned().sorted().collect_vec(), expected.learned().sorted().collect_vec());
}

#[track_caller]
fn assert_surveys_alike(texts: &[String], patterns: &[Regex]) -> Anonymizer {
    let surveys = both_ways::<Survey>(texts, Scrubber { patterns, anonymizer: None });
    let [anonymizer, expected] = surveys.map(|(survey, _)| Anonymizer::new(Map::new([1; 32]), &survey));
    assert_eq!(json!(anonymizer.map()), json!(expected.map()));
    anonymizer
}

#[test]
fn any_object_is_masked_as_in_one_piece() {
    let texts = texts();
    assert_prints_alike(&texts, PLAIN);
    let limits = Limits::default();
    let mut walker = Walker::<Yaml>::new(PLAIN, &limits);
    let in_pieces = texts.iter().filter(|text| walker.in_pieces(text, "Pod").is_ok()).count();
    assert!(in_pieces > texts.len() / 2, "only {in_pieces} were walked");
}

#[test]
fn any_object_is_surveyed_and_anonymized_as_in_one_piece() {
    let (texts, patterns) = (texts(), [Regex::new("wall?aby|ports|outputs|482").unwrap()]);
    for patterns in [&[][..], &patterns] {
        let anonymizer = assert_surveys_alike(&texts, patterns);
        assert_ne!(anonymizer.text("wombat"), "wombat");
        assert_prints_alike(&texts, Scrubber { patterns, anonymizer: Some(&anonymizer) });
    }
}

#[test]
fn fields_that_bear_on_one_another_are_masked_together() {
    let copy = json!({"annotations": {"kubectl.kubernetes.io/last-applied-configuration": "{\"a\":\"b\"}"}});
    let of_program = |program| json!({"kind": "Pod", "spec": {"args": ["-pgalah"], "command": [program]}});
    let objects = [
        of_program("ls"),
        of_program("mysql"),
        json!({"kind": "Pod", "metadata": copy}),
        json!({"kind": "Service", "metadata": copy}),
        json!({"kind": "Pod", "spec": {"metadata": copy, "kind": "Service"}, "status": {"metadata": [copy]}}),
        json!({"kind": "Pod", "spec": {"after": {"url": "galah"}}}),
        json!({"kind": "Pod", "spec": {"after": {"url": "galah"}, "after_sensitive": true}}),
        json!({"kind": "Pod", "spec": {"labels": {"alertname": "Down", "password": "galah"}}}),
        json!({"kind": "Pod", "spec": {"pool": {"start": "10.9.1.2", "stop": "10.9.7.2"}}}),
    ];
    let texts = objects.iter().map(yaml::document).collect_vec();
    assert_prints_alike(&texts, PLAIN);
    assert_eq!(json!(assert_surveys_alike(&texts, &[]).map())["ranges"], json!(["10.9.0.0/21"]));
}

#[test]
fn what_kubectl_does_not_print_is_neither_copied_nor_misread() {
    let texts = [
        "kind: Pod\nspec:\n  # password: galah\n  fieldsV1:\n    # galah\n    a: b\n",
        "kind: Pod\nspec:\n  a: b # galah\n",
        "kind: Pod\nspec:\n  a: &x galah\n  password: *x\n",
        "kind: Pod\nspec:\n  <<: {data: {url: galah}}\n",
        "kind: Pod\nspec:\n  password: \"x\n  a: galah\"\n",
        "kind: Pod\nspec:\n  weight: -1.5\n  env: [{name: A, value: galah}]\n",
        "kind: Pod\nspec:\n  a: |2\n     x\n  b:\n   a: |2\n     x\n  c: d\n",
        r#"{"kind": "Pod", "spec": {"command": ["ls"], "args": ["-pgalah"], "command": ["mysql"]}}"#,
        r#"{"kind": "Pod", "data": {"url": "galah"}, "kind": "Secret"}"#,
        r#"{"kind": "Pod", "spec": {"pass\u0077ord": "galah"}}"#,
        r#"{"kind": "Pod", "spec": {"a": [{}, {"b": {}}]}} x"#,
    ];
    assert_prints_alike(&texts, PLAIN);
}
