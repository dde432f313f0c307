use crate::model::{Finding, Reason, Severity};
use crate::replay;
use crate::rules::Registry;
use crate::rules::custom::{self, Pack};
use crate::rules::dependency::testing::shop;
use crate::testing::{Dump, assert_says};

const RULES: &str = r#"rules:
- code: acme.licence
  match: 'licence (?P<id>\S+) has expired'
  severity: critical
  summary: lacks licence {{ captures.id }}
  why: It lasts a year.
  fix: Renew it
  command: renew {{ captures.id }} {{ subject.ref }}
- code: acme.no-module
  match: 'module acme_nat is not loaded'
  subject: node
  summary: lacks a kernel module
- code: acme.admin-port
  match: 'admin console :9000: bind: address already in use'
  summary: cannot open its console
  fix: Set ACME_ADMIN_PORT
- code: acme.no-quorum
  match: 'the ring has no quorum'
  summary: has no quorum
  causes:
  - {cause: Members are down, check: acme members, fix: Start them}
  - {cause: The clocks differ, seen: 'skew of \d+s', fix: Set the clocks}
- code: acme.cold-cache
  match: 'the widget cache is cold'
  severity: info
  summary: starts with a cold cache
- code: acme.full
  match: 'the vault of widgets is full'
  server: 'widgetd'
  summary: is full
  fix: Empty it
  command: empty {{ pod }}
- code: acme.tied
  match: 'handle 7 is void'
  needs: 'acme-agent'
  summary: lost its agent
- code: acme.old-node
  match: 'opcode 9 is unknown'
  kind: Pod
  when: object.spec.nodeName == 'old'
  summary: runs on the old node
"#;

const CRASHING: &str = "conditions: [{type: Ready, status: 'False'}], containerStatuses: [{name: app, restartCount: 9,
    state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1}}}]";
const READY: &str = "conditions: [{type: Ready, status: 'True'}], containerStatuses: [{name: app, ready: true,
    state: {running: {startedAt: '2026-09-04T11:30:00Z'}}}]";

fn with_app(dump: Dump, name: &str, node: &str, status: &str, log: &str) -> Dump {
    let pod = format!(
        "{{metadata: {{ownerReferences: [{{kind: StatefulSet, name: {name}, controller: true}}]}},
        spec: {{nodeName: {node}, containers: [{{name: app}}]}}, status: {{phase: Running, {status}}}}}"
    );
    dump.with("Pod", &format!("shop/{name}-0"), &pod).file(&format!("logs/shop/{name}-0/app.log"), log)
}

fn web(status: &str, log: &str) -> Dump {
    with_app(Dump::new(), "web", "a", status, log)
}

fn findings_by(rules: &str, dump: &Dump) -> Vec<Finding> {
    let written = dump.load();
    let (snapshots, pack) =
        (&written.dataset.snapshots, custom::read("rules.yaml", rules).and_then(Pack::new).unwrap());
    let rules = Registry::with(pack.judge(snapshots, written.sources()).unwrap());
    replay::analyze(&written.wholes(), snapshots, &rules).unwrap().findings
}

fn findings(dump: &Dump) -> Vec<Finding> {
    findings_by(RULES, dump)
}

fn codes(dump: &Dump) -> Vec<&'static str> {
    findings(dump).iter().map(|finding| finding.code).collect()
}

fn repeated(line: &str, hour: &str) -> String {
    (0..4).map(|second| format!("2026-09-04T{hour}:59:{second}0Z {line}\n")).collect()
}

#[test]
fn a_known_failure_is_the_cause_of_a_crash_loop_without_a_reason() {
    let found = findings(&web(CRASHING, "starting\nFATAL licence L-17 has expired\n"));
    assert_eq!(found[0].summary, "StatefulSet shop/web lacks licence L-17");
    assert_eq!(found[0].fix[0].command.as_deref(), Some("renew L-17 statefulset/web"));
    assert_says(&found[0], "FATAL licence L-17 has expired");
    assert_eq!((found[1].code, &found[1].caused_by[0]), ("pod.crash-loop", &found[0].id));
}

#[test]
fn a_reason_computed_from_the_same_line_stays_first_and_gains_the_fix() {
    let found = findings(&web(CRASHING, "FATAL admin console :9000: bind: address already in use\n"));
    assert_eq!((found.len(), found[0].code, found[0].reason), (1, "pod.crash-loop", Some(Reason::PortInUse)));
    assert_says(&found[0], "Set ACME_ADMIN_PORT");
}

#[test]
fn one_fault_on_several_nodes_is_one_root() {
    let log = "FATAL module acme_nat is not loaded\n";
    assert_eq!(findings(&web(CRASHING, log))[0].subject.to_string(), "Node a");
    let found = findings(&with_app(web(CRASHING, log), "api", "b", CRASHING, log));
    assert_eq!((found[0].code, &*found[0].subject.kind), ("acme.no-module", "Cluster"));
    assert_eq!(found.iter().filter(|it| it.caused_by.first() == Some(&found[0].id)).count(), 2);
}

#[test]
fn a_ready_pod_has_a_finding_only_while_the_error_repeats() {
    let line = "ERROR licence L-17 has expired";
    let found = findings(&web(READY, &repeated(line, "11")));
    assert_eq!((found.len(), found[0].code, found[0].severity), (1, "acme.licence", Severity::Warning));
    assert!(!codes(&web(READY, &repeated(line, "08"))).contains(&"acme.licence"));
    assert!(!codes(&web(READY, &format!("2026-09-04T11:59:00Z {line}\n"))).contains(&"acme.licence"));
}

#[test]
fn what_a_ready_add_on_has_printed_since_it_started_is_a_note() {
    let severity = |ready_since: &str| {
        let status = READY.replace("'True'", &format!("'True', lastTransitionTime: '2026-09-04T{ready_since}Z'"));
        let pod = format!("{{spec: {{containers: [{{name: app}}]}}, status: {{phase: Running, {status}}}}}");
        let log = repeated("ERROR the ring has no quorum", "11");
        findings(&Dump::new().with("Pod", "kube-system/ring", &pod).file("logs/kube-system/ring/app.log", &log))[0]
            .severity
    };
    assert_eq!((severity("11:58:55"), severity("11:30:00")), (Severity::Info, Severity::Warning));
}

#[test]
fn a_harmless_line_is_no_finding() {
    assert_eq!(codes(&web(READY, &repeated("ERROR the widget cache is cold", "11"))), [""; 0]);
}

#[test]
fn a_warning_before_an_unrelated_panic_is_not_its_cause() {
    assert_eq!(codes(&web(CRASHING, "WARN the ring has no quorum\npanic: index out of range\n")), ["pod.crash-loop"]);
}

#[test]
fn another_line_picks_the_cause_and_otherwise_all_are_listed() {
    let fixes = |log: &str| findings(&web(CRASHING, log)).swap_remove(0).fix;
    assert_eq!(fixes("WARN skew of 90s\nFATAL the ring has no quorum\n")[0].text, "Set the clocks");
    let listed = fixes("FATAL the ring has no quorum\n");
    assert_eq!((listed.len(), listed[0].command.as_deref()), (2, Some("acme members")));
}

#[test]
fn of_several_failures_in_one_log_the_definite_one_wins() {
    let found = findings(&web(CRASHING, "ERROR licence L-17 has expired\nFATAL the ring has no quorum\n"));
    assert_eq!((found.len(), found[0].code), (2, "acme.licence"));
    assert_says(&found[0], "[acme.no-quorum]");
}

#[test]
fn needs_and_when_tie_a_message_to_its_setting() {
    assert_eq!(codes(&web(CRASHING, "FATAL handle 7 is void\n"))[0], "pod.crash-loop");
    assert_eq!(codes(&web(CRASHING, "acme-agent 1.2\nFATAL handle 7 is void\n"))[0], "acme.tied");
    let on = |node| codes(&with_app(Dump::new(), "web", node, CRASHING, "FATAL opcode 9 is unknown\n"))[0];
    assert_eq!((on("old"), on("new")), ("acme.old-node", "pod.crash-loop"));
}

#[test]
fn a_users_rule_replaces_the_entry_of_its_code() {
    let own = "rules:\n- {code: common.refused, kind: Pod, when: true, summary: is here}";
    let pack = custom::read("rules.yaml", own).and_then(Pack::new).unwrap();
    assert_eq!(pack.ids().filter(|id| *id == "common.refused").count(), 1);
    assert_eq!(findings_by(own, &web(READY, ""))[0].summary, "Pod shop/web-0 is here");
}

#[test]
fn a_servers_message_in_a_clients_log_is_put_on_that_server() {
    let client = shop().file("logs/shop/web-0/app.log", &repeated("ERROR the vault of widgets is full", "11"));
    let running = |image: &str| {
        let spec = format!("spec: {{containers: [{{name: app, image: '{image}', ports: [{{containerPort: 5432}}]}}]}}");
        findings(&client.clone().with("Pod", "shop/store-0", &spec)).remove(0)
    };
    let on_server = running("acme/widgetd:2");
    assert_eq!((on_server.code, on_server.subject.name.as_str()), ("acme.full", "store"));
    assert_eq!(on_server.fix[0].command.as_deref(), Some("empty store-0"));
    assert_eq!(running("acme/widgetd-exporter:2").subject.name, "web");
}

#[test]
fn an_address_from_a_service_link_names_the_service_and_the_variable() {
    let crash = |address: &str| {
        let log = format!("ValueError: invalid literal for int() with base 10: 'tcp://{address}:5432'");
        shop().crashed("web", &log).finding("entrypoint.service-link")
    };
    assert_says(&crash("10.96.0.2"), "10.96.0.2 is Service shop/store, for which Kubernetes sets STORE_PORT");
    assert!(crash("10.96.0.9").details.iter().all(|detail| detail.label != "address"));
}

fn ticket(text: &str) -> Vec<Finding> {
    findings(&Dump::new().file("ticket.txt", text))
}

#[test]
fn what_a_ticket_says_orders_the_causes_and_picks_none() {
    let first_fix = |prose: &str| {
        let finding = ticket(&format!("{prose}\n```\nERROR the ring has no quorum\n```\n")).remove(0);
        assert_eq!(finding.fix.len(), 2);
        finding.fix[0].text.clone()
    };
    assert!(first_fix("We see a skew of 9s, and this:").contains("The clocks differ"));
    assert!(first_fix("We see this:").contains("Members are down"));
}

#[test]
fn in_a_ticket_a_general_message_brings_its_usual_causes() {
    let log = "ERROR dial tcp: lookup db on 10.96.0.10:53: read udp 10.1.1.7:4->10.96.0.10:53: i/o timeout";
    assert_says(&ticket(&format!("$ kubectl logs web\n{log}\n"))[0], "An egress NetworkPolicy");
    assert!(!format!("{:?}", findings(&web(CRASHING, log))).contains("Possible cause"));
}

#[test]
fn a_refused_probe_does_not_get_the_causes_of_a_refused_client() {
    let said = |text: &str| format!("{:?}", ticket(text));
    let refused = "dial tcp 10.2.3.4:8080: connect: connection refused";
    let probe = said(&format!(
        "NAME    READY   STATUS    RESTARTS   AGE
web-0   0/1     Running   14         51m

  Warning  Unhealthy  3m (x42 over 50m)  kubelet  Liveness probe failed: {refused}
  Normal   Killing    3m (x14 over 50m)  kubelet  Container web failed liveness probe, will be restarted
"
    ));
    assert!(probe.contains("probe failed") && !probe.contains("Possible cause"), "{probe}");
    assert!(said(&format!("$ kubectl logs web\nERROR {refused}\n")).contains("Possible cause"));
}

#[test]
fn a_fatal_line_comes_with_the_error_right_above_it() {
    let finding = |between: &str| {
        findings(&web(CRASHING, &format!("ERROR open /keys: denied\n{between}FATAL licence L-1 has expired\n")))
            .remove(0)
    };
    assert_says(&finding(""), "open /keys: denied");
    assert!(finding("INFO going on\n").details.iter().all(|detail| detail.label != "before it"));
}

#[test]
fn a_proxys_complaint_of_its_upstream_folds_under_that_ones_failure() {
    let causes = |upstream: &str| {
        let line = format!(
            r#"[error] 7#7: *1 upstream prematurely closed connection while reading response header from upstream, upstream: "http://{upstream}:5432/""#
        );
        let dump = shop().crashed("store", "FATAL no ledger").file("logs/shop/web-0/app.log", &repeated(&line, "11"));
        dump.finding("nginx.closed-early").caused_by.len()
    };
    assert!(causes("10.0.0.2") > 0 && causes("192.0.2.7") == 0);
}

#[test]
fn a_message_about_a_service_of_the_dump_is_left_to_the_rules() {
    let codes = |name: &str| {
        let line = format!(r#"W0904 controller.go:1215] Service "shop/{name}" does not have any active Endpoint."#);
        shop().file("logs/shop/web-0/app.log", &repeated(&line, "11")).codes("")
    };
    assert_eq!((codes("store"), codes("unseen")), (vec![], vec!["ingress-nginx.no-endpoint"]));
}

#[test]
fn a_rollout_is_awaited_only_where_the_kind_has_one() {
    let rules = "rules: [{code: acme.void, match: 'handle 7 is void', summary: lost its handle,
        verify: 'kubectl -n {{ subject.namespace }} rollout status {{ subject.ref }}'}]";
    let awaits_rollout = |kind: &str| {
        let pod = format!(
            "{{metadata: {{ownerReferences: [{{kind: {kind}, name: web, controller: true}}]}},
            spec: {{containers: [{{name: app}}]}}, status: {{phase: Running, {CRASHING}}}}}"
        );
        let dump =
            Dump::new().with("Pod", "shop/web-0", &pod).file("logs/shop/web-0/app.log", "FATAL handle 7 is void\n");
        let found = findings_by(rules, &dump).remove(0);
        assert_eq!(found.code, "acme.void");
        found.verify.iter().any(|command| command.contains("rollout status"))
    };
    assert_eq!(["StatefulSet", "ReplicaSet", "Job"].map(awaits_rollout), [true, false, false]);
}
