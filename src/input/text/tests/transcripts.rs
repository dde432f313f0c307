//! Commands, coverage, merging, time, logs and units.

use super::{TABLES, TICKET, assert_has, read, read_files};
use crate::model::{CAPTURE_TIME, Extent, clock};

const PODS: &str = "NAME    READY   STATUS    RESTARTS   AGE\nweb-0   1/1     Running   0          5m\n";

#[test]
fn any_prompt_tells_the_namespace() {
    for line in [
        "$ kubectl get pods -n shop",
        "kubectl --namespace=shop get po",
        "[root@master ~]# kubectl get pod -nshop",
        "(venv) ana@laptop ops % k get pods --namespace shop",
        r"PS C:\Users\ana> kubectl.exe get pods -n shop",
        r"C:\Users\ana>kubectl get pods -n shop",
        "➜  ops git:(main) ✗ sudo k3s kubectl get pods -n shop 2>&1 | tee pods.txt",
        "❯ oc get pods -n 'shop'",
        "bash-5.1$ microk8s kubectl get pods -n shop",
        "+ KUBECONFIG=/etc/admin.conf /usr/bin/kubectl get pods -n shop",
        "Output of `kubectl get pods -n shop`:\n```",
        "$ kubens shop\n$ kubectl get pods",
        "worker-1.lab ➜  kubectl get pods -n shop",
        "12:04 ops (main) $ kubectl get pods -n shop",
        "[root@master ~]# **kubectl get pods -n shop**:",
        "$ kubectl \\\n    get pods \\\n>   -n shop",
    ] {
        let read = read(&format!("{line}\n{PODS}"));
        assert_eq!(read.pods[0].namespace(), "shop", "{line}");
        assert!(read.coverage.is_complete("Pod", "shop"), "{line}");
    }
}

#[test]
fn only_a_plain_list_is_complete() {
    let extent = |text: String| read(&text).coverage.extent("Pod", "shop");
    for command in
        ["pods web-0", "pod/web-0", "pods -l app=web", "pods --field-selector a=b", "pods -w", "pods | grep -v Running"]
    {
        assert_eq!(extent(format!("$ kubectl -n shop get {command}\n{PODS}")), Extent::Partial, "{command}");
    }
    assert_eq!(extent(format!("$ kubectl -n shop get pods\n{PODS}...\n")), Extent::Partial);
    assert_eq!(extent("$ kubectl -n shop get pods\nNo resources found in shop namespace.\n".into()), Extent::Complete);
    assert_eq!(
        extent(format!("$ kubectl -n shop get pods\n$ kubectl -n depot get pods\n{PODS}")),
        Extent::NotCollected
    );
    let one = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web-0\n  namespace: shop\n  uid: a1\n";
    assert_eq!(extent(format!("$ kubectl -n shop get pod web-0 -o yaml\n{one}")), Extent::NotCollected);
}

#[test]
fn a_denied_kind_is_not_an_empty_one() {
    let denial = r#"Error from server (Forbidden): services is forbidden: User "ana" cannot list resource "services" in API group "" in the namespace "shop""#;
    let read = read(&format!("$ kubectl -n shop get pods,svc\n{PODS}{denial}\n"));
    assert!(read.coverage.is_complete("Pod", "shop"));
    assert_eq!(read.coverage.shortfall("Service", "shop"), "kubectl was denied");
}

#[test]
fn a_missing_namespace_is_found_elsewhere_or_named_as_a_gap() {
    let alone = read(PODS);
    assert!(alone.pods[0].namespace() == "default" && alone.has_gap("the namespace"));
    let described = "Name: web-0\nNamespace: shop\nNode: worker-1/192.0.2.1\n";
    let both = read_files(&[("pods.txt", PODS.as_bytes()), ("describe.txt", described.as_bytes())]);
    assert!(both.pods.len() == 1 && both.pods[0].namespace() == "shop" && !both.has_gap("the namespace"));
}

#[test]
fn a_manifest_fills_in_only_what_is_not_shown_and_proves_nothing() {
    let read = read(TICKET);
    let pod = &read.pods[0];
    assert_has(
        &read.body("Pod", pod.name()),
        "{spec: {dnsPolicy: Default, nodeSelector: {}, containers: [{image: 'example.test/billing:4'}]}}",
    );
    assert!(pod.knows("spec.dnsPolicy") && !pod.knows("spec.affinity"));
    assert!(read.workloads.is_empty() && read.manifests.len() == 1);
    assert!(!read.pods[1].knows("metadata.labels"), "a row shows no labels");
}

#[test]
fn citations_lead_to_the_pasted_line_or_the_manifests() {
    let read = read(TICKET);
    for (field, quote) in [
        ("status.containerStatuses[0].lastState.terminated.exitCode", "Exit Code:    2"),
        ("metadata.labels.pod-template-hash", "pod-template-hash=7d9c6b8f54"),
        ("spec.containers[0].env[0].name", "LICENCE:      <redacted>"),
        ("spec.dnsPolicy", "dnsPolicy: Default"),
    ] {
        let (line, quoted) = read.quoted(read.pods[0].cite(field));
        assert_eq!(quoted, quote);
        assert!(
            TICKET.lines().nth(line as usize - 1).unwrap().contains(quote.trim_end_matches("<redacted>")),
            "{field}"
        );
    }
}

#[test]
fn a_later_command_replaces_what_an_earlier_one_showed() {
    let header = "$ kubectl get pods -n shop\nNAME READY STATUS RESTARTS AGE\n";
    let mended = read(&format!("{TICKET}{header}billing-7d9c6b8f54-x2k9q 1/1 Running 8 25m\n"));
    assert_eq!(mended.pods.len(), 1, "the other pod is gone");
    assert!(mended.pods[0].is_ready() && mended.pods[0].status.container_statuses[0].state.waiting.is_none());
    assert_eq!(mended.pods[0].spec.containers[0].name, "app");
}

#[test]
fn ages_count_back_from_the_date_or_from_a_time_that_has_an_age_too() {
    for text in [TICKET.to_owned(), TICKET.replace("Fri Sep  4 21:00:00 JST 2026", "")] {
        let read = read(&text);
        assert_eq!(read.at.map(clock::long).unwrap(), "2026-09-04 12:00:00 UTC");
        let event = read.events.iter().find(|event| event.is_warning()).unwrap();
        let range = read.pasted[&event.origin].unpack().range_ending_at(event.first_seen().unwrap()).unwrap();
        assert_eq!(
            [range.after.unwrap(), range.latest].map(clock::long),
            ["2026-09-04 11:40:00 UTC", "2026-09-04 11:41:00 UTC"]
        );
    }
}

#[test]
fn without_a_date_there_are_ages_and_no_times() {
    let read = read(TABLES);
    assert!(read.at.is_none() && read.has_gap(CAPTURE_TIME));
    assert_eq!(read.age(read.events[0].last_seen()), Some(242));
    assert_eq!(read.events[0].last_seen().map(clock::long).unwrap(), "about 4m02s before the capture");
    assert!(read.pasted[&read.events[0].origin].unpack().to_value(false)["lastTimestamp"].is_null());
}

#[test]
fn a_workloads_log_goes_to_the_pod_that_kubectl_picks() {
    let source = |rows: &str, output: &str| {
        let table = format!("$ kubectl get pods -n shop\nNAME READY STATUS RESTARTS AGE\n{rows}");
        let read = read(&format!("{table}$ kubectl logs -n shop deploy/web\n{output}"));
        read.logs
            .iter()
            .map(|log| format!("{} {} {}", log.source.pod, log.source.container, log.tail.body))
            .collect::<String>()
    };
    let (ready, other) = ("web-5f6d7c9b48-m4n8p 1/1 Running 0 5m\n", "web-5f6d7c9b48-x2k9q 1/1 Running 0 5m\n");
    let crashing = "web-7d9c6b8f54-b2b2b 0/1 CrashLoopBackOff 9 5m\n";
    assert_eq!(source(&[crashing, ready].concat(), "up\n"), "web-5f6d7c9b48-m4n8p  up\n");
    assert_eq!(source(&[ready, other].concat(), "up\n"), "deployment/web  up\n");
    let told = "Found 2 pods, using pod/web-5f6d7c9b48-x2k9q\nDefaulted container \"app\" out of: app, proxy\nup\n";
    assert_eq!(source(&[ready, other].concat(), told), "web-5f6d7c9b48-x2k9q app up\n");
    assert_eq!(
        source(ready, "Error from server (BadRequest): container \"app\" in pod \"web\" is waiting to start\n"),
        ""
    );
}

#[test]
fn a_log_with_no_command_is_placed_by_its_file_or_its_sentence() {
    let log = "2026-09-04T11:57:59Z starting\npanic: no ledger\n";
    let described =
        "Name: web-0\nNamespace: shop\nNode: worker-1/192.0.2.1\nQoS Class: Burstable\nTolerations: <none>\n";
    for read in [
        read(&format!("{described}\nAnd its logs:\n\n{log}\nAny idea?\n")),
        read_files(&[("describe.txt", described.as_bytes()), ("web-0.log", log.as_bytes())]),
    ] {
        assert_eq!(read.logs_of("shop", "web-0")[0].tail.body, log);
    }
    let json = br#"{"level":"error","msg":"no ledger"}"#;
    assert_eq!(read_files(&[("web-0.jsonl", json)]).logs_of("default", "web-0").len(), 1);
    assert!(read_files(&[("notes.txt", b"call Ana about the ledger\n")]).logs.is_empty());
}

#[test]
fn a_units_status_belongs_to_its_node() {
    let unit = read(TICKET).units[0].clone();
    assert_eq!(
        [&unit.node, &unit.name, &unit.active, &unit.sub],
        ["worker-1", "kubelet", "activating", "auto-restart"]
    );
    assert_eq!(unit.since.map(clock::long).unwrap(), "2026-09-04 11:59:55 UTC");
    assert!(read(&TICKET.replace("Loaded: loaded", "Loaded: not-found")).units.is_empty());
}

#[test]
fn endpoints_tell_the_name_of_a_port_that_is_printed_without_one() {
    let pod = "Name: web-0\nNamespace: shop\nIP: 10.0.0.7\nContainers:\n  app:\n    Image: web\n    Ports: 8080/TCP, 9090/TCP\n";
    let service = "Name: web\nNamespace: shop\nPort: <unset> 80/TCP\nTargetPort: http/TCP\nEndpoints: 10.0.0.7:8080\n";
    let ports = &read(&format!("{pod}\n{service}")).body("Pod", "web-0")["spec"]["containers"][0]["ports"];
    assert_has(ports, "[{containerPort: 8080, name: http}, {containerPort: 9090, name: null}]");
}

#[test]
fn what_another_context_lacks_is_not_gone() {
    let other = PODS.replace("web-0", "web-1");
    for second in ["$ kubectl get pods --context b", "$ kubectl config use-context b\n$ kubectl get pods"] {
        let read = read(&format!("$ kubectl get pods\n{PODS}{second}\n{other}"));
        assert!(read.pods.len() == 2 && read.has_gap("the paste"), "{second}");
    }
    let same = read(&format!("$ kubectx b\n$ kubectl get pods\n{PODS}$ kubectl get pods --context b\n{other}"));
    assert!(same.pods.len() == 1 && !same.has_gap("the paste"));
}

#[test]
fn a_ci_log_is_read_without_its_times_and_dated_by_them() {
    for time in ["2026-09-04T12:00:00.0000000Z", "[2026-09-04T12:00:00.000Z]"] {
        let session = format!("+ kubectl get pods -n shop\n{PODS}+ kubectl logs web-0 -n shop\nup\n");
        let read = read(&session.lines().map(|line| format!("{time} {line}\n")).collect::<String>());
        assert_eq!(read.pods[0].namespace(), "shop");
        assert_eq!(read.logs_of("shop", "web-0")[0].tail.body, "up\n");
        assert_eq!(read.at.map(clock::long).unwrap(), "2026-09-04 12:00:00 UTC");
    }
}

#[test]
fn a_caption_between_a_command_and_its_log_is_no_part_of_the_log() {
    for above in ["Run `kubectl logs web-0`\n\n**Result:**\n", "```\nkubectl logs web-0\n```\nIt prints:"] {
        assert_eq!(read(&format!("{above}\n```\nno ledger\n```\n")).logs[0].tail.body, "no ledger\n");
    }
    assert_eq!(read("```\n$ kubectl logs web-0\nno ledger\n```\nAny idea?\n").logs[0].tail.body, "no ledger\n");
}

#[test]
fn evidence_that_is_taken_for_prose_is_named() {
    assert!(read(&format!("{PODS}\nThen I saw\n\nExit Code: 3\n")).has_gap("paste.txt:6"));
    assert!(!read(&format!("{PODS}\nThen I saw\n\na fatal error\n")).has_gap("paste.txt:6"));
}

#[test]
fn notes_and_measurements_are_no_log() {
    let is_log = |text: &str| !read_files(&[("web.txt", text.as_bytes())]).logs.is_empty();
    assert!(!is_log("2026-09-04 12:00 paged Ana\n2026-09-04T12:05:00Z rolled back\n"));
    assert!(!is_log("2026-09-04T12:00:00.250Z,3,4\n2026-09-04T12:00:01.250Z,5,6\n"));
    assert!(is_log("2026-09-04 12:00:00 ERROR no ledger\n") && is_log("2026-09-04T12:00:00.250Z no ledger\n"));
}

#[test]
fn only_a_whole_word_in_a_files_name_makes_its_log_the_previous_one() {
    let is_previous = |name| read_files(&[(name, b"panic: no ledger\n")]).logs[0].source.previous;
    assert_eq!(["preview-0.log", "web-0.previous.log", "web-0_prev.log"].map(is_previous), [false, true, true]);
}

#[test]
fn a_healthy_file_does_not_hide_the_fault_in_another() {
    let failing = PODS.replace("1/1     Running", "0/1     Error  ");
    assert!(!read_files(&[("a.txt", failing.as_bytes()), ("b.txt", PODS.as_bytes())]).pods[0].is_ready());
    let event = b"1m   Warning   FailedScheduling   pod/db   0/3 nodes are available: 3 Insufficient cpu.\n";
    assert_eq!(read_files(&[("a.txt", event), ("b.txt", PODS.as_bytes())]).pods.len(), 2);
}

#[test]
fn an_undated_capture_is_no_earlier_than_its_events_allow() {
    let pod = "Name: web\nNamespace: shop\nNode: a/192.0.2.1\nStart Time: Fri, 04 Sep 2026 09:00:00 +0000\nEvents:\n";
    let read = read(&format!("{pod}  Warning  Unhealthy  5s (x900 over 3h)  kubelet  Readiness probe failed\n"));
    assert_eq!(read.at.map(clock::long).unwrap(), "2026-09-04 12:00:00 UTC");
}

#[test]
fn only_kubectl_tells_the_servers_version() {
    let version = |text: &str| read(&format!("{PODS}{text}")).server_version.clone();
    assert_eq!(version("$ kubectl version\nServer Version: v1.31.2\n").unwrap(), "v1.31.2");
    assert_eq!(["$ docker info\nServer Version: 24.0.7\n", "Server Version: 1.13.1\n"].map(version), [None, None]);
}

#[test]
fn a_folder_named_probes_may_hold_a_paste() {
    let read = read_files(&[("probes/pods.txt", format!("$ kubectl get pods\n{PODS}").as_bytes())]);
    assert!(read.pods.len() == 1 && read.gaps.iter().all(|gap| !gap.damage));
}

#[test]
fn date_with_an_option_dates_the_paste() {
    let dated = read(
        "$ date -Iseconds\n2026-03-13T21:19:12+08:00\n$ kubectl get pods\nNAME READY STATUS RESTARTS AGE\nweb 1/1 Running 0 5m\n",
    );
    assert_eq!(dated.at.unwrap().to_string(), "2026-03-13T13:19:12Z");
}

#[test]
fn long_rows_of_one_length_are_not_taken_for_wrapped_lines() {
    let row = |number| {
        format!(
            "shop {number}s Warning Failed pod/web-{number} the image could not be pulled from the registry at all\n"
        )
    };
    let rows: String = (1..=4).map(row).collect();
    assert_eq!(
        read(&format!("$ kubectl get events -A\nNAMESPACE LAST SEEN TYPE REASON OBJECT MESSAGE\n{rows}")).events.len(),
        4
    );
}
