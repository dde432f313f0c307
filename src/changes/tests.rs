use itertools::Itertools;

use super::*;
use crate::mask::MARK;
use crate::testing::value;

fn lines(before: &str, after: &str) -> Vec<String> {
    let line =
        |it: &Difference| format!("{} {} {} {}", it.path, it.before, it.after, it.manager.as_deref().unwrap_or("-"));
    Comparison::new(&value(before), &value(after), FieldSet::State).changed.iter().map(line).collect()
}

fn compared(before: &str, after: &str) -> Comparison {
    Comparison::new(&value(before), &value(after), FieldSet::Settings)
}

fn edits(before: &str, after: &str) -> Vec<String> {
    Edit::all(compared(before, after), &value(after)).into_iter().map(|edit| edit.text).collect()
}

fn template(pod: &str, container: &str) -> String {
    format!("spec: {{template: {{spec: {{containers: [{{name: app, {container}}}], {pod}}}}}}}")
}

fn variable(text: &str) -> String {
    template("", &format!("env: [{{name: DATABASE_URL, value: '{text}'}}]"))
}

#[test]
fn heartbeats_versions_order_and_blanks_are_no_change() {
    let before = "{metadata: {resourceVersion: '1', labels: {}}, endpoints: [{addresses: [a]}, {addresses: [b]}], status: {conditions: [{type: Ready, lastHeartbeatTime: x}]}}";
    let after = "{metadata: {resourceVersion: '2'}, endpoints: [{addresses: [b]}, {addresses: [a]}], status: {conditions: [{type: Ready, lastHeartbeatTime: y}]}}";
    assert_eq!(lines(before, after), [""; 0]);
    assert_eq!(Comparison::new(&value(before), &value(after), FieldSet::Everything).changed.len(), 2);
}

#[test]
fn each_field_goes_to_the_manager_that_owns_it() {
    let writes = r#"[
        {manager: helm, time: '2026-09-04T12:00:09Z', fieldsV1: {'f:spec': {'f:containers': {'k:{"name":"b"}': {'f:image': {}}}}}},
        {manager: kubectl-set, time: '2026-09-04T12:00:00Z', fieldsV1: {'f:spec': {'f:selector': {}, 'f:containers': {'k:{"name":"a"}': {'f:image': {}}}}}}]"#;
    let before = "spec: {selector: {app: web}, paused: true, containers: [{name: a, image: v1}, {name: b, image: v1}]}";
    let after = format!(
        "{{metadata: {{managedFields: {writes}}}, spec: {{selector: {{}}, containers: [{{name: b, image: v1}}, {{name: a, image: v2}}]}}}}"
    );
    let expected = [
        r#"spec.selector.app "web" null kubectl-set"#,
        "spec.paused true null -",
        r#"spec.containers[name=a].image "v1" "v2" kubectl-set"#,
    ];
    assert_eq!(lines(before, &after), expected);
}

#[test]
fn a_secret_is_seen_to_change_and_is_never_shown() {
    let pod = |word: &str| {
        let added = if word == "new" { ", {name: EXTRA_TOKEN, value: hunter-extra}" } else { "" };
        format!(
            "spec: {{containers: [{{name: a, args: [--password, hunter-{word}], env: [{{name: PASSWORD, value: hunter-{word}}}{added}]}}]}}"
        )
    };
    let secret = |word: &str| format!("{{kind: Secret, data: {{anything: hunter-{word}}}}}");
    let shown = [lines(&pod("old"), &pod("new")), lines(&secret("old"), &secret("new"))].concat();
    assert_eq!(shown.len(), 4, "{shown:?}");
    assert!(shown.iter().all(|line| line.contains(MARK) && !line.contains("hunter")), "{shown:?}");
    assert_eq!(edits(&pod("old"), &pod("new")), ["args changed", "env PASSWORD changed", "env EXTRA_TOKEN added"]);
}

#[test]
fn any_field_is_named_with_both_values() {
    let before =
        template("securityContext: {runAsUser: 0}", "workingDir: /app, volumeMounts: [{name: data, mountPath: /a}]");
    let after =
        template("securityContext: {runAsUser: 7}, neverHeardOf: true", "volumeMounts: [{name: data, mountPath: /b}]");
    let expected = [
        "workingDir removed (was /app)",
        "volumeMounts[name=data].mountPath changed from /a to /b",
        "securityContext.runAsUser changed from 0 to 7",
        "neverHeardOf set to true",
    ];
    assert_eq!(edits(&before, &after), expected);
}

#[test]
fn the_proof_of_a_changed_list_is_the_element_that_differs() {
    let changed = compared(&template("", "args: [serve, --fast]"), &template("", "args: [serve, --slow]")).changed;
    assert_eq!(changed[0].cited.iter().flatten().collect_vec(), ["spec.template.spec.containers[0].args[1]"; 2]);
    let added = compared(&template("", "image: a"), &template("", "image: a, args: [--policy, lur]")).changed;
    assert_eq!(added[0].cited[1].as_deref(), Some("spec.template.spec.containers[0].args[1]"));
}

#[test]
fn the_api_servers_defaults_are_no_change() {
    let sent = template("", "livenessProbe: {httpGet: {port: 80}}, resources: {limits: {cpu: 0.5}}");
    let stored = "livenessProbe: {httpGet: {port: 80, scheme: HTTP}, timeoutSeconds: 1, periodSeconds: 10}, resources: {limits: {cpu: 500m}}";
    assert_eq!(edits(&sent, &template("dnsPolicy: ClusterFirst, securityContext: {}", stored)), [""; 0]);
    assert_eq!(edits(&sent, &template("dnsPolicy: Default", stored)), ["dnsPolicy set to Default"]);
}

#[test]
fn a_masked_value_is_unknown_unless_what_it_shows_differs() {
    let masked = variable("postgres://<redacted>@db:5432/<redacted>#ab12-00000001");
    for same in
        ["postgres://app:hunter2@db:5432/shop", "<redacted>", "postgres://<redacted>@db:5432/<redacted>#cd34-00000002"]
    {
        let comparison = compared(&masked, &variable(same));
        assert_eq!((comparison.changed.len(), comparison.unknown.len()), (0, 1), "{same}");
    }
    for other in ["postgres://app:hunter2@replica:5432/shop", "postgres://<redacted>@db:5432/<redacted>#ab12-00000002"]
    {
        assert_eq!(compared(&masked, &variable(other)).changed.len(), 1, "{other}");
    }
}
