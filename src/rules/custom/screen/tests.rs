use std::sync::LazyLock;

use proptest::prelude::*;
use serde_json::Value;

use super::super::file::{OwnRule, Rule, read};
use super::super::world::World;
use super::super::{evaluate, expression::Expression};
use super::Screen;
use super::operand::is_same;
use crate::testing::{Dump, Written};

const DEPLOYMENT: &str = "{metadata: {labels: {app: web, tier: '1'}, annotations: {hidden: <redacted>}},
    spec: {replicas: 2, paused: false, strategy: null, selector: {matchLabels: {app: web}}, template: {spec: {containers: [
    {name: app, image: 'web:1', args: [a, b], ports: [{containerPort: 80}], resources: {limits: {memory: 96Mi}}},
    {name: side, image: 'side:latest', command: [a, <redacted>]}]}}}}";

static SHOP: LazyLock<Written> =
    LazyLock::new(|| Dump::new().with("Deployment", "shop/web", DEPLOYMENT).with("Service", "shop/web", "{}").load());

fn rule(when: &str) -> Option<Rule> {
    let text = format!("rules: [{{code: a.b, kind: Deployment, summary: x, when: {}}}]", Value::from(when));
    let Some(OwnRule::OnObjects(rule)) = read("rules.yaml", &text).ok()?.pop() else { return None };
    Some(*rule)
}

/// The findings and the gaps.
fn verdict(rule: &Rule, screen: Option<Screen>) -> String {
    let rules = std::slice::from_ref(rule);
    let worlds = [World::of(&SHOP.dataset.snapshots[0], rules)];
    let verdict = evaluate::with_screens(rules, &[screen], &worlds, SHOP.sources()).unwrap().remove(0);
    format!("{:?} {:?}", verdict.findings, verdict.gaps)
}

/// One of some texts, in which each `T`, `N`, `L` and `B` is filled with a text, a number, a list or a condition.
fn forms(forms: &'static [&'static str], depth: u32) -> BoxedStrategy<String> {
    let is_leaf = |form: &&str| !form.contains('$');
    let forms: Vec<_> = forms.iter().copied().filter(|form| depth > 0 || is_leaf(form)).collect();
    let fill = move |form: &'static str| {
        let mut pieces = form.split('$');
        let start = Just(pieces.next().unwrap_or_default().to_owned()).boxed();
        pieces.fold(start, |before, piece| {
            let inner = self::forms([TEXTS, NUMBERS, LISTS, CONDITIONS]["TNLB".find(&piece[..1]).unwrap()], depth - 1);
            (before, inner).prop_map(move |(before, inner)| format!("{before}({inner}){}", &piece[1..])).boxed()
        })
    };
    prop::sample::select(forms).prop_flat_map(fill).boxed()
}

#[rustfmt::skip]
const TEXTS: &[&str] = &[
    "'web'", "'app'", "''", "object.metadata.name", "object.metadata.gone", "object.metadata.annotations.hidden",
    "object.spec.strategy.type", "c.name", "c.image", "c.resources.limits.memory", "c.?workingDir.orValue('app')",
    "object.metadata.labels[$T]", "object.?metadata.labels[?$T].orValue($T)", "$L[$N]", "$T + $T", "$T.upperAscii()",
    "$B ? $T : $T", "string($N)", "lookup('Service', $T).metadata.name", "$L.join('')", "$L[?$N].orValue('web')",
];
#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "0", "1", "2", "-1", "2.0", "object.spec.replicas", "c.ports[0].containerPort", "size(object.spec)", "size($L)",
    "$T.size()", "$N + $N", "$N / $N", "quantity($T)", "int($T)",
];
#[rustfmt::skip]
const LISTS: &[&str] = &[
    "['web', 'a']", "[]", "[1, 'web']", "c.args", "c.command", "object.metadata.labels", "[$T, $T]", "$L + $L",
    "$T.split(':')", "object.spec.template.spec.containers.map(c, $T)", "$L.filter(x, x != $T)",
    "object.spec.template.spec.containers.map(c, $B, $T)", "objects('Service').map(it, it.metadata.name)",
    "objects('Ingress')",
];
#[rustfmt::skip]
const CONDITIONS: &[&str] = &[
    "object.spec.paused", "has(c.args)", "has(object.spec.strategy)", "has(object.?spec.?gone.below)", "c.gone",
    "c.?ports.hasValue()", "selects(object.spec.selector, object.metadata.labels)", "$T == $T", "$T != $T", "$T < $T",
    "$N == $N", "$N >= $N", "$N > $N", "$N <= $N", "$T == $N", "$L == $L", "$T in $L", "$N in $L", "!$B", "$B && $B",
    "$B || $B", "$T.startsWith($T)", "$T.endsWith($T)", "$T.contains($T)", "$T.matches('^w|:')",
    "lookup('Service', $T) == null", "$L.exists(x, x == $T)", "object.spec.template.spec.containers.exists(c, $B)",
    "object.spec.template.spec.containers.all(c, $B)", "object.spec.template.spec.containers.exists_one(c, $B)",
    "now - timestamp(object.metadata.creationTimestamp) < duration('1s')",
];

proptest! {
    #![proptest_config(crate::testing::seeded(100))]

    #[test]
    fn the_screen_changes_no_verdict(condition in forms(CONDITIONS, 3), container in 0..2) {
        // A rule that matches goes to the interpreter, so each condition is tried both ways.
        for sign in ["", "!"] {
            let when = format!("[object.spec.template.spec.containers[{container}]].all(c, {sign}({condition}))");
            let Some(rule) = rule(&when) else { continue };
            let screen = Screen::new(&rule.when.as_ref().unwrap().tree);
            prop_assert_eq!(verdict(&rule, screen), verdict(&rule, None), "{}", when);
        }
    }
}

#[test]
fn texts_that_differ_in_any_byte_are_not_the_same() {
    for length in 0..20 {
        let text = "a".repeat(length);
        assert!(is_same(&text, &text) && !is_same(&text, &"a".repeat(length + 1)));
        assert!((0..length).all(|at| !is_same(&text, &format!("{}b{}", &text[..at], &text[at + 1..]))));
    }
}

#[test]
fn the_usual_forms_of_a_condition_are_screened() {
    let is_screened = |when| Screen::new(&Expression::condition(when, true).unwrap().tree).is_some();
    for form in CONDITIONS.iter().filter(|form| !form.contains('$')) {
        assert!(is_screened(format!("object.list.all(c, {form})").leak()), "{form}");
    }
    assert!(is_screened("(object.a + object.b).filter(c, c.d in ['e']).map(c, c.f.split('/')[0]).size() > 1"));
    assert!(!is_screened("line.contains('a')") && !is_screened("object.a == {'b': 1}"));
}
