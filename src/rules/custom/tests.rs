use super::*;
use crate::input::quote;
use crate::model::{Finding, Known};
use crate::replay::{self, Analysis};
use crate::rules::Registry;
use crate::testing::{Dump, Written, assert_cites};

const TEMPLATE: &str = "template: {metadata: {labels: {app: web, a.io/b: c}}, spec: {containers: [
    {name: app, image: 'web:1', env: [{name: PASSWORD, value: planted}], resources: {limits: {memory: 96Mi}}},
    {name: side, image: 'side:latest'}]}}";

fn shop() -> Dump {
    let spec = format!("spec: {{replicas: 1, selector: {{matchLabels: {{app: web}}}}, {TEMPLATE}}}");
    Dump::new().with("Deployment", "shop/web", &spec)
}

fn pack(fields: &str) -> Result<Pack, String> {
    read("rules.yaml", &format!("rules:\n- code: acme.test\n{fields}")).and_then(Pack::new)
}

fn on_deployments(when: &str, more: &str) -> String {
    format!("  kind: Deployment\n  when: {}\n  summary: matches\n{more}", serde_json::Value::from(when))
}

fn analyze(written: &Written, fields: &str) -> Analysis {
    let snapshots = &written.dataset.snapshots;
    let rules = Registry::with(pack(fields).unwrap().judge(snapshots, written.sources()).unwrap());
    let mut analysis = replay::analyze(&written.wholes(), snapshots, &rules).unwrap();
    quote::resolve(written.sources(), analysis.evidence_mut()).unwrap();
    analysis
}

/// The rule's finding, and its gap.
fn run(written: &Written, fields: &str) -> (Option<Finding>, String) {
    let Analysis { findings, gaps, .. } = analyze(written, fields);
    let gap = gaps.into_iter().find(|gap| gap.about.starts_with("rule ")).map(|gap| gap.reason);
    (findings.into_iter().find(|finding| finding.code == "acme.test"), gap.unwrap_or_default())
}

#[track_caller]
fn assert_decides(written: &Written, holds: bool, conditions: &[&str]) {
    for when in conditions {
        let (finding, gap) = run(written, &on_deployments(when, ""));
        assert_eq!((finding.is_some(), &*gap), (holds, ""), "{when}");
    }
}

#[track_caller]
fn assert_undecided(written: &Written, when: &str, reason: &str) {
    let (finding, gap) = run(written, &on_deployments(when, ""));
    assert!(finding.is_none() && gap.contains(reason) && !gap.contains("planted"), "{when}: {gap}");
}

#[test]
fn conditions_read_objects_as_kubernetes_policies_do() {
    let holding = [
        "object.spec.replicas < 2 && object.kind == 'Deployment'",
        "!has(object.spec.paused) && object.?spec.?paused.orValue(false) == false",
        "'a.io/b' in object.spec.template.metadata.labels && object.spec.template.metadata.labels['a.io/b'] == 'c'",
        "object.spec.template.metadata.labels.exists(key, key.startsWith('a.io/')) && size(object.spec.selector) == 1",
        "object.spec.selector.matchLabels == {'app': 'web'} && {'app': 'web'} == object.spec.selector.matchLabels",
        "object.spec.template.spec.containers.map(c, c.name) == ['app', 'side']",
        "object.spec.template.spec.containers.exists(c, quantity(c.resources.limits.memory) < quantity('1Gi'))",
        "object.metadata.name.upperAscii().matches('^W') && type(object.spec.replicas) == int",
        "now - timestamp(object.metadata.creationTimestamp) > duration('1s')",
        &format!("{}1 == 38", "1 + ".repeat(37)),
        "selects(object.spec.selector, object.spec.template.metadata.labels)",
    ];
    let failing = [
        "object.spec.replicas > 1",
        "has(object.spec.nothing) && object.spec.nothing != 1",
        "object.spec.template.spec.containers[7].name == 'x'",
        "selects({'app': 'db'}, object.spec.template.metadata.labels)",
    ];
    assert_decides(&shop().load(), true, &holding);
    assert_decides(&shop().load(), false, &failing);
}

#[test]
fn the_fields_that_decided_are_cited_unless_the_rule_names_others() {
    let when = "object.spec.template.spec.containers.exists(c, c.image.endsWith(':latest'))";
    let cited = |more| {
        run(&shop().load(), &on_deployments(when, more)).0.unwrap().evidence.into_iter().map(|cited| cited.quote)
    };
    assert_eq!(Vec::from_iter(cited("")), ["image: side:latest"]);
    assert_eq!(
        Vec::from_iter(cited("  cite: [spec.replicas, spec.template.metadata.labels.a.io/b]")),
        ["replicas: 1", "a.io/b: c"]
    );
}

#[test]
fn values_in_text_are_masked_and_in_commands_quoted() {
    let rule = r#"
  kind: deploy
  when: object.spec.template.spec.containers[0].env[0].value == 'planted'
  summary: has {{ object.spec.template.spec.containers[0].env[0].value }} in {{ object.spec.selector.matchLabels }}, {{ object.nothing }}
  command: echo {{ object.metadata.name + '; reboot' }}
  verify: echo {{ object.nothing }}"#;
    let finding = run(&shop().load(), rule).0.unwrap();
    assert_eq!(finding.summary, "Deployment shop/web has <redacted> in app=web, (unknown)");
    assert_eq!(finding.fix[0].command.as_deref(), Some("echo 'web; reboot'"));
    assert_eq!(finding.verify, ["kubectl -n shop get deployment/web -o yaml"]);
    assert!(!format!("{finding:?}").contains("planted"));
}

#[test]
fn other_objects_prove_an_absence_only_if_they_were_collected() {
    let none = "objects('PodDisruptionBudget').size() == 0";
    assert_undecided(&shop().load(), none, "it needs every PodDisruptionBudget: not collected");
    assert_undecided(&shop().load(), "lookup('pdb', 'web') == null", "not collected");
    let elsewhere = shop().with("PodDisruptionBudget", "bank/web", "spec: {minAvailable: 1}").load();
    let holding = [
        none,
        "lookup('pdb', 'web') == null",
        "lookup('pdb', 'bank', 'web').spec.minAvailable == 1",
        "size(objects('pdb', '')) == 1",
    ];
    assert_decides(&elsewhere, true, &holding);
}

#[test]
fn a_custom_kind_goes_by_its_name_its_plural_and_its_group() {
    let widget = "apiVersion: a.test/v1\nkind: Widget\nmetadata: {name: w, namespace: shop, uid: u}\nspec: {size: 3}\n";
    let written = shop().file("widgets.yaml", widget).load();
    let matches = |kind| run(&written, &format!("  kind: {kind}\n  when: object.spec.size == 3\n  summary: is large"));
    for kind in ["Widget", "widgets", "widgets.a.test", "Widget.a.test"] {
        assert!(matches(kind).0.is_some(), "{kind}");
    }
    assert!(matches("widgets.b.test").1.starts_with("the input has no widgets.b.test"));
}

#[test]
fn what_is_unknown_or_masked_decides_nothing() {
    let mut written = shop().load();
    written.dataset.snapshots[0].workloads[0].known = Known::default().without(["spec.paused"]);
    for when in ["!has(object.spec.paused)", "!object.?spec.?paused.orValue(false)"] {
        assert_undecided(&written, when, "the input does not show spec.paused of Deployment shop/web");
    }
    assert_decides(&written, true, &["!has(object.spec.strategy)"]);
    let masked = Dump::new().with("Deployment", "shop/web", "metadata: {annotations: {mode: <redacted>}}").load();
    assert_undecided(&masked, "object.metadata.annotations.mode != 'safe'", "is masked");
}

#[test]
fn a_mistake_that_only_an_object_shows_is_a_gap() {
    let secret = "object.spec.template.spec.containers[0].env[0].value";
    assert_undecided(&shop().load(), &format!("{secret} < 2"), "no matching overload");
    assert_undecided(&shop().load(), &format!("int({secret}) == 2"), "`int` does not take");
    assert_undecided(&shop().load(), "object.spec.replicas", "neither true nor false");
}

#[test]
fn a_rule_that_would_run_for_ever_or_fill_the_memory_is_stopped() {
    let wide = format!("['{}']", "x".repeat(6400));
    let loops = (0..9).fold(format!("size({wide}) == 1"), |inner, _| format!("[1,2,3,4,5,6,7,8,9].all(i, {inner})"));
    let replaced = format!("size('aaaaaaaaaa'{}) > 0", ".replace('a', 'aaaaaaaaaa')".repeat(10));
    let joined = format!("size({wide}.map(x, x.split('').join(x).split('').join(x))) > 0");
    for when in [loops, replaced, joined, format!("size({wide}{}) == 0", ".map(x, x + x)".repeat(20))] {
        assert_undecided(&shop().load(), &when, "it was stopped at its limit");
    }
}

#[test]
fn every_way_to_grow_a_text_is_stopped() {
    let megabyte = format!("'aaaaaaaaaa'{}", ".replace('a', 'aaaaaaaaaa')".repeat(5));
    let doubled = |step: &str, times| (0..times).fold("x".to_owned(), |inner, _| step.replace('_', &inner));
    for grown in [
        doubled("(_+_)", 10),
        doubled("strings.quote(_)", 30),
        doubled("'%x'.format([_])", 8),
        format!("[[x]]{}", ".map(l, l + l)".repeat(20)),
        format!("[{{x: 1}}]{}", ".map(m, [m, m])".repeat(14)),
        format!("[optional.of(x)]{}", ".map(o, [o, o])".repeat(14)),
        "x.substring(0, 900).split('').map(c, x.size())".into(),
    ] {
        let when = format!("[{megabyte}].all(x, size({grown}) > 0)");
        assert_undecided(&shop().load(), &when, "it was stopped at its limit");
    }
    assert_decides(&shop().load(), true, &[&format!("[{megabyte}].all(x, size(x + x) == 2000000)")]);
    let (finding, gap) = run(&shop().load(), &on_deployments("true", &format!("  fix: a {{{{ {megabyte} }}}}")));
    assert!(finding.is_none() && gap.contains("it was stopped at its limit"), "{gap}");
}

#[test]
fn a_line_of_a_log_is_cited_and_the_workloads_failure_becomes_a_symptom() {
    let pod = "{metadata: {labels: {app: web}, ownerReferences: [{kind: Deployment, name: web, controller: true}]},
        spec: {containers: [{name: app}]}, status: {phase: Running, containerStatuses: [{name: app, restartCount: 9,
        state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1}}}]}}";
    let log = "starting\nlicence L-17 expired, token=planted\n";
    let written = shop().with("Pod", "shop/web-1", pod).file("logs/shop/web-1/app.log", log).load();
    let rule = |pattern| {
        format!(
            "  kind: Pod\n  log: {pattern}\n  summary: 'lacks {{{{ captures.id }}}}: {{{{ line }}}}'\n  explains: workload"
        )
    };
    let findings = analyze(&written, &rule(r"licence (?<id>\S+) expired")).findings;
    assert_eq!(findings[0].summary, "Pod shop/web-1 lacks L-17: licence L-17 expired, token=<redacted>");
    assert_cites(&findings[0], "licence L-17 expired");
    assert_eq!((findings[1].code, &findings[1].caused_by[..]), ("pod.crash-loop", &[findings[0].id.clone()][..]));
    assert!(run(&written, &rule("licence renewed")).0.is_none());
    assert_decides(&written, true, &["logs.exists(line, line.contains('expired'))"]);
    assert_undecided(&shop().load(), "!logs.exists(line, line.contains('started'))", "the input has no logs");
}

#[test]
fn a_rule_sees_a_line_as_the_container_wrote_it() {
    let pod = "{metadata: {labels: {app: web}, ownerReferences: [{kind: Deployment, name: web, controller: true}]},
        spec: {containers: [{name: app}]}}";
    let log = "2026-09-04T11:59:00.000000000Z ERROR no licence\n";
    let written = shop().with("Pod", "shop/web-1", pod).file("logs/shop/web-1/app.log", log).load();
    let findings = analyze(&written, "  kind: Pod\n  log: ^ERROR\n  summary: 'says {{ line }}'").findings;
    assert!(findings.iter().any(|it| it.summary == "Pod shop/web-1 says ERROR no licence"));
    assert_decides(&written, true, &["logs[0] == 'ERROR no licence'"]);
}

#[test]
fn a_bad_rule_is_an_error_with_its_line() {
    for (fields, error) in [
        (on_deployments("object.spec.replicas <", ""), "4: `when`: this is not valid CEL"),
        (on_deployments("objet.spec.replicas < 2", ""), "4: `when`: there is no variable `objet`"),
        (on_deployments("object.kind.beginsWith('D')", ""), "4: `when`: there is no function `beginsWith`"),
        (on_deployments("object.kind.matches('(')", ""), "4: `when`: regex parse error"),
        (on_deployments("line == ''", ""), "4: `when`: only a rule with `log`"),
        (on_deployments("size(objects(object.kind)) > 0", ""), "4: `when`: `objects` takes a kind in quotes"),
        (on_deployments("1 + 1", ""), "4: `when`: it must be true or false"),
        (on_deployments(&"(".repeat(4000), ""), "4: `when`: "),
        (on_deployments(&("1+".repeat(4000) + "1"), ""), "4: `when`: "),
        (on_deployments(&("object".to_owned() + &".a".repeat(4000)), ""), "4: `when`: "),
        (on_deployments("true", "  severity: high"), "6: `severity`: unknown variant `high`"),
        (on_deployments("true", "  fixes: x"), "6: `fixes`: a rule has no such field"),
        (on_deployments("true", "  fix: run {{ object"), "6: `fix`: a `{{` is not closed"),
        (on_deployments("true", "  explains: web"), "6: `explains`: write `workload`"),
        (on_deployments("true", "- code: pod.mine"), "6: `code`: built-in codes start with `pod.`"),
        (
            on_deployments("true", "- {code: acme.test, kind: Pod, log: x, summary: y}"),
            "6: the code acme.test is already used at rules.yaml:2",
        ),
        (on_deployments("object.spec.memory < '128Mi'", ""), "4: `when`: '128Mi' would be compared as text"),
        (on_deployments("object.spec.paused == null", ""), "4: `when`: a field that is not set is missing"),
        ("  kind: Pod\n  when: !has(object.a)".into(), "4: this is not valid YAML: put the value in quotes"),
        ("  kind: Pod\n  summary: {{ now }} x".into(), "4: this is not valid YAML: put the value in quotes"),
        ("  kind:\u{a0}Pod\n  summary: x".into(), "3: this is not valid YAML: a no-break space"),
        (on_deployments("true", "```"), "6: this is not valid YAML: remove the Markdown fence"),
        ("  match: '('\n  summary: x".into(), "3: `match`: regex parse error"),
        ("  match: a\n  summary: x {{ captures.b }}".into(), "4: `summary`: `match` has no group named `b`"),
        ("  match: a\n  summary: x\n  fires: [b]".into(), "5: `fires`: the rule does not match"),
        ("  match: a\n  summary: x\n  causes:\n  - cause: y\n    seen: '('".into(), "7: `causes[0].seen`: regex parse"),
        ("  kind: Pod.\n  summary: x".into(), "3: `kind`: write one kind"),
        ("  kind: Pod\n  summary: x".into(), "2: `when`: it is missing"),
        ("  kind: Pod\n  summary: a: b".into(), "4: this is not valid YAML"),
    ] {
        let said = pack(&fields).err().unwrap_or_default();
        assert!(said.starts_with(&format!("rules.yaml:{error}")), "{error}: {said}");
    }
}

#[test]
fn a_field_or_a_kind_that_no_object_has_is_a_gap() {
    for when in ["object.spec.replica < 2", "object.spec.replica.below != 1"] {
        assert_undecided(&shop().load(), when, "no Deployment has the field spec.replica;");
    }
    let one_has_it = shop().with("Deployment", "shop/api", "spec: {paused: false}").load();
    assert_decides(&one_has_it, false, &["object.spec.paused"]);
    let (_, gap) = run(&shop().load(), "  kind: Deploymnet\n  when: true\n  summary: matches");
    assert!(gap.contains("if you mean Deployment"), "{gap}");
}

#[test]
fn patterns_are_re2s_and_paid_methods_give_their_results() {
    let holding = [
        r"'a.b+'.matches(r'^\Qa.b+\E$') && !'axb'.matches(r'\Qa.b\E')",
        r"'7 x'.matches(r'^[\d]\s\w\b') && !'٣'.matches(r'\d') && '\\d'.matches(r'\\d')",
        "'a-b-c'.replace('-', '+', 1) == 'a+b-c' && 'a-b'.split('-').join('/') == 'a/b' && ['a', 'b'].join() == 'ab'",
        r#"strings.quote('a') == '"a"' && '%s:%d'.format(['a', 1]) == 'a:1'"#,
    ];
    assert_decides(&shop().load(), true, &holding);
}
