//! Descriptions that have lost their head, or most of their lines.

use super::{assert_has, read};

fn warning(reason: &str, source: &str, message: &str) -> String {
    format!("  Warning  {reason}  2m (x9 over 30m)  {source}  {message}\n")
}

const REFUSED: &str = r#"Error creating: pods "web-5f6d7c9b48-m4n8p" is forbidden: exceeded quota: team"#;
const NOT_READY: &str = "  Ready   False   Fri, 04 Sep 2026 12:00:00 +0000   Fri, 04 Sep 2026 11:00:00 +0000   KubeletNotReady   no network plugin\n";

#[test]
fn events_tell_what_they_are_about() {
    for (reason, source, message, subject) in [
        ("FailedCreate", "replicaset-controller", REFUSED, "ReplicaSet default/web-5f6d7c9b48"),
        ("FailedCreate", "job-controller", r#"Error creating: pods "load-" is forbidden: no"#, "Job default/load"),
        (
            "FailedCreate",
            "job-controller",
            r#"Error creating: pods "load-" is forbidden: error looking up service account shop/load: not found"#,
            "Job shop/load",
        ),
        (
            "FailedCreate",
            "statefulset-controller",
            "create Pod db-0 in StatefulSet db failed",
            "StatefulSet default/db",
        ),
        ("ProvisioningFailed", "disks", r#"no room for claim "shop/data""#, "PersistentVolumeClaim shop/data"),
        ("SyncLoadBalancerFailed", "service-controller", "no subnet", "Service default/SERVICE-NAME"),
        ("FailedCreatePodSandBox", "kubelet", r#"failed to set up pod "web-0_shop" network"#, "Pod shop/web-0"),
        ("FailedMount", "kubelet", r#"timeout for pod "shop"/"web-0""#, "Pod shop/web-0"),
        ("Unhealthy", "kubelet", "Readiness probe failed", "Pod default/POD-NAME"),
    ] {
        let read = read(&warning(reason, source, message));
        let objects = read.objects().into_iter().filter(|object| object.kind != "Event");
        assert_eq!(objects.map(|object| object.subject().to_string()).collect::<Vec<_>>(), [subject]);
    }
    assert!(
        read("  Normal  SuccessfulCreate  2m  replicaset-controller  Created pod: web-5f6d7c9b48-m4n8p\n").is_empty()
    );
}

#[test]
fn events_without_a_name_go_to_the_only_object_that_fails() {
    let claims = "NAME   STATUS    VOLUME   CAPACITY   AGE\ndata   Pending                       5m\nlogs   Bound     pv-1     1Gi        5m\n";
    let read = read(&format!("{claims}\nIt says:\n\n{}", warning("ProvisioningFailed", "disks", "no room")));
    assert_eq!((read.counts()["PersistentVolumeClaim"], read.events[0].involved_object.name.as_str()), (2, "data"));
}

#[test]
fn a_replica_sets_events_leave_the_counts_to_its_deployment() {
    let row = "$ kubectl get deploy\nNAME READY UP-TO-DATE AVAILABLE AGE\nweb 2/4 2 2 5m\n$ kubectl describe rs\n";
    let read = read(&(row.to_owned() + &warning("FailedCreate", "replicaset-controller", REFUSED)));
    assert_eq!((read.workloads.len(), read.events.len()), (1, 1));
    assert!(!read.coverage.is_complete("ReplicaSet", "default"));
}

#[test]
fn events_tell_a_pods_node() {
    let placed = "  Normal  Scheduled  40m  default-scheduler  Successfully assigned shop/web-0 to worker-1\n";
    assert_eq!(read(placed).pods[0].spec.node_name, "worker-1");
    assert_eq!(read(&warning("FailedMount", "kubelet, worker-2", "timeout")).pods[0].spec.node_name, "worker-2");
    let again = placed.to_owned() + &warning("FailedScheduling", "default-scheduler", "0/1 nodes are available");
    assert_eq!(read(&again).pods[0].spec.node_name, "");
}

#[test]
fn a_nodes_conditions_are_read_wherever_they_stand() {
    for (above, name) in [
        ("Name:   worker-1\nRoles:  <none>\n\n...\n\n", "worker-1"),
        ("$ kubectl describe node worker-1\nConditions:\n", "worker-1"),
        ("", "NODE-NAME"),
    ] {
        assert_has(
            &read(&format!("{above}{NOT_READY}")).body("Node", name),
            "{status: {conditions: [{type: Ready, status: 'False', lastTransitionTime: '2026-09-04T11:00:00Z',
              reason: KubeletNotReady, message: no network plugin}]}}",
        );
    }
}

#[test]
fn a_toleration_without_a_value_matches_any_only_if_kubectl_says_so() {
    let operator = |more: &str| {
        let pod = format!("Name: web-0\nNamespace: shop\nNode: <none>\nTolerations:  spot:NoSchedule\n{more}");
        read(&pod).body("Pod", "web-0")["spec"]["tolerations"][0]["operator"].clone()
    };
    assert_eq!(operator("              node.kubernetes.io/not-ready:NoExecute op=Exists for 300s\n"), "Equal");
    assert_eq!(operator("              node.kubernetes.io/not-ready:NoExecute for 300s\n"), "Exists");
}

#[test]
fn odd_descriptions_can_be_read_and_masked() {
    crate::fuzzing::paste(
        "Name: a\nNamespace: s\nNode: w/\nConditions:\n  Type Status Reason\n  Ready False Échec x\n",
    );
    crate::fuzzing::paste("Name: a\nNamespace: s\nAPI Version: x.test/v1\nKind: Widget\nmetadata: x\n");
    crate::fuzzing::paste("NAME READY STATUS RESTARTS AGE\nweb-0 4294967295/3 Running 0 5m\n");
}

const NO_ROOM: &str = "0/3 nodes are available: 3 Insufficient cpu.";

#[test]
fn an_event_is_read_in_a_sentence_and_without_its_columns() {
    for text in [
        format!("It stays pending with `{NO_ROOM}` since the upgrade.\n"),
        format!("The dashboard says \"{NO_ROOM}\" and no more.\n"),
        format!("We see `Warning  FailedScheduling  2m  default-scheduler  {NO_ROOM}` there.\n"),
        format!("Warning  FailedScheduling  default-scheduler  {NO_ROOM}\n"),
        format!("{NO_ROOM}\n"),
        format!("Type  Reason  From  Message\n  Warning  FailedScheduling  default-scheduler  {NO_ROOM}\n"),
    ] {
        let read = read(&text);
        let (pod, event) = (&read.pods[0], &read.events[0]);
        assert_eq!(
            (&*pod.status.phase, &*event.reason, event.text()),
            ("Pending", "FailedScheduling", NO_ROOM),
            "{text}"
        );
        let [message, state] = [event.cite_text(), pod.cite("status.phase")].map(|cited| read.quoted(cited).1);
        assert_eq!(message, NO_ROOM);
        assert!(text.contains(&*state) && state.contains(NO_ROOM), "{state}");
    }
}

#[test]
fn a_message_in_a_log_or_beside_real_events_is_no_event() {
    let above = "$ kubectl get pods\nNAME READY STATUS RESTARTS AGE\nweb-0 0/1 Pending 0 5m\n\n";
    assert!(read(&format!("{above}Sep 04 12:00:00 a scheduler[7]: {NO_ROOM}\n")).events.is_empty());
    let real = warning("FailedScheduling", "default-scheduler", "0/3 nodes are available: 3 Too many pods.");
    assert_eq!(read(&format!("{above}Last week it was `{NO_ROOM}`\n\n{real}")).events.len(), 1);
}

#[test]
fn redaction_keeps_a_quoted_event_and_drops_the_sentence() {
    let text = format!("I log in with hunter2 and get `{NO_ROOM}`\n");
    let masked = super::super::masked("a.txt", &text, &Default::default(), &mut Default::default()).text;
    assert!(!masked.contains("hunter2") && read(&masked).events[0].text() == NO_ROOM, "{masked}");
}

#[test]
fn a_table_of_events_stands_for_the_pods_that_still_fail() {
    let events = format!(
        "LAST SEEN   TYPE      REASON             OBJECT      MESSAGE
50m         Warning   FailedScheduling   pod/old     {NO_ROOM}
3m          Warning   FailedScheduling   pod/cured   {NO_ROOM}
2m          Normal    Scheduled          pod/cured   Successfully assigned shop/cured to a
1m          Warning   FailedScheduling   pod/web     {NO_ROOM}\n"
    );
    assert_eq!(read(&events).pods.iter().map(|pod| pod.name()).collect::<Vec<_>>(), ["web"]);
    assert!(read(&format!("{events}$ kubectl get pods\nNo resources found in shop namespace.\n")).pods.is_empty());
}

#[test]
fn a_failed_exec_is_a_log_without_being_called_one() {
    let row = "NAME READY STATUS RESTARTS AGE\nweb-0 0/1 CrashLoopBackOff 4 5m\n\nAll I get is\n\n";
    assert_eq!(read(&format!("{row}exec /app: exec format error\n")).logs[0].source.pod, "web-0");
    assert!(read(&format!("{row}that it cannot start.\n")).logs.is_empty());
}

#[test]
fn a_piece_of_yaml_is_the_status_of_the_pod_that_fails() {
    let row = "NAME READY STATUS RESTARTS AGE\nweb 0/1 CrashLoopBackOff 4 5m\n\nIt has:\n```yaml\n";
    let read = read(&format!(
        "{row}    lastState:\n      terminated:\n        exitCode: 137\n        reason: OOMKilled\n```\n"
    ));
    let cited = read.pods[0].cite("status.containerStatuses[0].lastState.terminated.reason");
    assert_eq!((read.pods.len(), read.quoted(cited)), (1, (9, "reason: OOMKilled".into())));
}

#[test]
fn conditions_and_warnings_without_a_kind_get_a_stand_in() {
    let conditions = "conditions:\n- message: no issuer\n  status: \"False\"\n  type: Ready\n";
    let asked = read(&format!("$ kubectl get widget a -n shop -o yaml | tail\n{conditions}"));
    assert_has(&asked.body("Widget", "a"), "{status: {conditions: [{type: Ready, message: no issuer}]}}");
    assert_eq!(read(conditions).others[0].name(), "OBJECT-NAME");
    assert_eq!(read(&warning("SyncFailed", "widgets", "no issuer")).events[0].involved_object.name, "OBJECT-NAME");
}

#[test]
fn a_custom_row_keeps_its_message() {
    let table =
        "$ kubectl get widgets -n shop\nNAME   AGE   READY   STATUS\na      5m    False   install retries exhausted\n";
    assert_has(&read(table).body("Widget", "a"), "{status: {conditions: [{message: install retries exhausted}]}}");
    let states = read("$ kubectl get widgets -n shop\nNAME   HEALTH\na      Degraded\nb      Healthy\n");
    assert_eq!(states.outputs.iter().map(|it| it.subject.to_string()).collect::<Vec<_>>(), ["Widget shop/a"]);
}

#[test]
fn a_rows_name_tells_its_workload_where_only_one_kind_fits() {
    let owner = |name: &str| {
        read(&format!("{name} 0/1 Error 2 5m\n")).pods[0].metadata.owner().map(|it| format!("{}/{}", it.kind, it.name))
    };
    assert_eq!(["db-1", "net-ds-j5c8b"].map(|name| owner(name).unwrap()), ["StatefulSet/db", "DaemonSet/net-ds"]);
    assert_eq!(["etcd-cp-1", "load-j5c8b"].map(owner), [None, None]);
}

#[test]
fn a_piece_of_a_containers_yaml_belongs_to_the_only_failing_workload() {
    const WEB: &str = "NAME READY STATUS RESTARTS AGE\nweb 0/1 OOMKilled 4 5m\ndb 1/1 Running 0 5m\n";
    const LIMIT: &str = "resources:\n  limits:\n    memory: 64Mi\n";
    let limit = |above: &str, yaml: &str| {
        let read = read(&format!("{above}```yaml\n{yaml}```\n"));
        assert!(read.body("Pod", "db")["spec"].is_null());
        read.body("Pod", "web")["spec"]["containers"][0]["resources"]["limits"]["memory"].clone()
    };
    assert_eq!(limit(&format!("{WEB}\nIt has:\n"), LIMIT), "64Mi");
    assert_eq!(limit(WEB, "containers:\n- name: app\n  resources: {limits: {memory: 64Mi}}\n"), "64Mi");
    assert!(limit(&format!("{WEB}\nShould I set this?\n"), LIMIT).is_null());
    assert!(limit(&format!("{WEB}cart 0/1 Error 4 5m\n"), LIMIT).is_null());
    assert!(limit(&WEB.replace("0/1", "1/2"), LIMIT).is_null());
    assert!(limit(WEB, &format!("replicaCount: 2\n{LIMIT}")).is_null());

    let read = read(&format!("{WEB}```yaml\n{LIMIT}```\n"));
    let web = &read.pods[1];
    assert_eq!(read.quoted(web.cite("spec.containers[0].resources.limits.memory")), (7, "memory: 64Mi".into()));
    assert!(!web.knows("spec.containers.resources.requests") && !web.knows("spec.containers.livenessProbe"));
}

#[test]
fn helms_history_as_one_line_of_json_is_read_wherever_it_stands() {
    let json = r#"[{"revision":2,"updated":"2026-09-04T11:50:00Z","status":"failed","chart":"web-1.1.0","description":"Upgrade failed: i/o timeout"}]"#;
    for (name, above, below) in
        [("history.JSON", "", ""), ("a.txt", "$ helm history web -o json\n", ""), ("a.json", "```json\n", "\n```")]
    {
        let read = super::read_files(&[(name, format!("{above}{json}{below}\n").as_bytes())]);
        assert_eq!(read.records.iter().map(|record| &record.value["revision"]).collect::<Vec<_>>(), [2], "{name}");
    }
}
