//! `get` and `logs`. tests/live/test_get.py compares the columns with kubectl's own.

use serde_json::{Value, json};

use crate::dumps::*;

fn shop(more: Files) -> Folder {
    Folder::with([snapshot(), more].concat())
}

fn holding(name: &str, objects: &[Value]) -> (String, Vec<u8>) {
    file(format!("{SNAPSHOT}/{name}.json"), list(objects).to_string())
}

fn log(path: &str, text: impl Into<Vec<u8>>) -> (String, Vec<u8>) {
    file(format!("{SNAPSHOT}/logs/{path}.log"), text)
}

fn words<'a>(command: &'a str, line: &'a str) -> Vec<&'a str> {
    [command, "."].into_iter().chain(line.split(' ')).collect()
}

#[track_caller]
fn get(folder: &Folder, line: &str) -> String {
    folder.stdout(&words("get", line))
}

#[track_caller]
fn notes(folder: &Folder, args: &[&str]) -> String {
    String::from_utf8(folder.command(args).assert().success().get_output().stderr.clone()).unwrap()
}

#[track_caller]
fn assert_says(message: String, phrase: &str) {
    assert!(message.contains(phrase), "no {phrase:?} in {message:?}");
}

fn custom(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata("shop", name, json!({})), "spec": spec})
}

#[test]
fn columns_are_kubectls_and_ages_count_from_the_capture() {
    let expected = "\
NAMESPACE   NAME           READY   STATUS    RESTARTS   AGE
bank        pod/ledger-1   1/1     Running   0          24h

NAMESPACE   NAME             TYPE        CLUSTER-IP   EXTERNAL-IP   PORT(S)   AGE
bank        service/ledger   ClusterIP   10.96.0.7    <none>        80/TCP    24h
";
    assert_eq!(get(&shop(vec![]), "po,svc -A -l app=ledger"), expected);
}

#[test]
fn every_way_of_naming_an_object_finds_it() {
    let folder = shop(vec![]);
    for line in ["svc cart", "Service cart -n shop", "services/cart", "services.v1. cart -A", "svc cart cart"] {
        assert_eq!(get(&folder, &format!("{line} -o name")), "service/cart\n", "{line}");
    }
    assert_eq!(get(&folder, "svc/cart po/cart-1 svc/carts -o name"), "service/cart\nservice/carts\npod/cart-1\n");
    assert_eq!(get(&folder, "all -n bank -o name"), "pod/ledger-1\nservice/ledger\n");
    assert_eq!(get(&folder, "po -n shop -l app!=cart,app -o name"), "pod/carts-1\npod/checkout-1\n");
}

#[test]
fn a_folder_named_like_a_kind_is_not_an_input() {
    let folder = shop(vec![file("pods/readme.txt", "notes")]);
    assert_eq!(get(&folder, "pods cart-1 -o name"), "pod/cart-1\n");
    let files = ["pods", "services"].map(|name| format!("{SNAPSHOT}/{name}.yaml"));
    assert_eq!(folder.stdout(&["get", &files[0], &files[1], "svc", "cart", "-o", "name"]), "service/cart\n");
}

#[test]
fn yaml_and_json_give_the_objects_back() {
    let folder = shop(vec![]);
    let parsed = |line: &str| serde_yaml::from_str::<Value>(&get(&folder, line)).unwrap();
    for format in ["yaml", "json"] {
        assert_eq!(parsed(&format!("pods -A -o {format}"))["items"], json!(pods()));
        assert_eq!(parsed(&format!("pods -n none -o {format}"))["items"], json!([]));
        assert_eq!(parsed(&format!("pod cart-1 -n shop -o {format}")), pod("shop", "cart"));
    }
    assert_eq!(serde_json::from_str::<Value>(&get(&folder, "svc -A -o json")).unwrap()["items"], json!(services()));
}

#[test]
fn an_item_of_a_typed_list_gets_its_kind_and_its_masking() {
    let item = json!({"metadata": metadata("shop", "db", json!({})), "data": {"url": "aHVudGVyMg=="}});
    let typed = json!({"kind": "SecretList", "apiVersion": "v1", "items": [item]});
    let folder = Folder::with(vec![file("secrets.json", typed.to_string())]);
    let secret: Value = serde_json::from_str(&get(&folder, "secret db -o json")).unwrap();
    assert_eq!((&secret["kind"], &secret["data"]["url"]), (&json!("Secret"), &json!("<redacted>")));
    assert_says(get(&folder, "secret db -o yaml --no-mask"), "url: aHVudGVyMg==");
}

#[test]
fn cluster_text_is_masked_and_cannot_act_on_a_terminal() {
    let message = "\u{1b}[2J\u{9b}2J\u{202e} cannot reach postgres://app:hunter2@db";
    let about = json!({"kind": "Pod", "name": "cart-1"});
    let event = json!({"apiVersion": "v1", "kind": "Event", "metadata": metadata("shop", "e", json!({})), "involvedObject": about, "message": message});
    let folder = shop(vec![holding("events", &[event])]);
    for format in ["wide", "yaml", "json"] {
        let printed = get(&folder, &format!("events -A -o {format}"));
        assert!(!printed.contains(['\u{1b}', '\u{9b}', '\u{202e}']) && !printed.contains("hunter2"), "{printed:?}");
        assert_says(printed, "cannot reach postgres://");
    }
    let unmasked: Value = serde_json::from_str(&get(&folder, "ev e -o json --no-mask")).unwrap();
    assert_eq!(unmasked["message"], message);
}

#[test]
fn none_is_told_from_not_collected_and_from_denied() {
    let mut files =
        bundle("prod", [snapshot(), vec![file(format!("{SNAPSHOT}/nodes.yaml"), yaml(&list(&[])))]].concat());
    let mut manifest: Value = serde_json::from_slice(&files[0].1).unwrap();
    for resource in ["events", "gateways.gateway.networking.k8s.io"] {
        let entry = json!({"snapshot": SNAPSHOT, "resource": resource, "status": "denied"});
        manifest["entries"].as_array_mut().unwrap().push(entry);
    }
    files[0].1 = manifest.to_string().into();
    let folder = Folder::with(files);
    assert_eq!(notes(&folder, &words("get", "nodes")), "No resources found.\n");
    assert_says(notes(&folder, &words("get", "pods")), "in namespace default; there are some in bank, shop");
    assert_says(notes(&folder, &words("get", "pods,events -A")), "events: the collector was denied");
    for (line, phrase) in [
        ("events -A", "the collector was denied"),
        ("gateway -A -o json", "the collector was denied"),
        ("deploy -n shop", "deployments in namespace shop: not collected"),
        ("deploy cart", "it may exist (not collected)"),
        ("svc chekout -n shop", "not found; try `checkout -n shop`"),
        ("svc cart -n bank", "not found; try `cart -n shop`"),
        ("widgets", "the input has: Pod, Service"),
        ("svc cart -l app", "not both"),
        ("svc -l app:cart", "may hold only ASCII letters"),
    ] {
        assert_says(folder.error(&words("get", line)), phrase);
    }
}

#[test]
fn at_chooses_the_snapshot() {
    let folder = shop(vec![file("20260904T130000Z/services.yaml", yaml(&list(&services()[..1])))]);
    assert_eq!(get(&folder, "svc -A -o name").lines().count(), 1);
    assert_eq!(get(&folder, "svc -A -o name --at 2026-09-04T12:30:00Z").lines().count(), 4);
    assert_says(folder.error(&words("get", "pods -A")), "--at 2026-09-04T12:00:00Z");
}

#[test]
fn custom_resources_go_by_their_definitions_names_and_columns() {
    let columns =
        ["size", "password"].map(|name| json!({"name": name, "type": "string", "jsonPath": format!(".spec.{name}")}));
    let spec = json!({
        "names": {"kind": "Mouse", "plural": "mice", "shortNames": ["ms"]},
        "versions": [{"name": "v1", "additionalPrinterColumns": columns}],
    });
    let objects = [
        custom("apiextensions.k8s.io/v1", "CustomResourceDefinition", "mice.zoo.example", spec),
        custom("zoo.example/v1", "Mouse", "jerry", json!({"size": 3, "password": "hunter2"})),
        custom("desk.example/v1", "Mouse", "usb", json!({})),
        custom("longhorn.io/v1", "Node", "disk-1", json!({})),
    ];
    let folder = shop(vec![holding("custom", &objects)]);
    for word in ["mice.zoo.example", "ms.zoo", "mouse.v1.zoo.example"] {
        assert_eq!(get(&folder, &format!("{word} -n shop")), "NAME    SIZE   PASSWORD\njerry   3      <redacted>\n");
    }
    assert_eq!(get(&folder, "mouse -A -o name"), "mouse.desk.example/usb\nmouse.zoo.example/jerry\n");
    assert_eq!(get(&folder, "nodes.longhorn.io -n shop"), "NAME     AGE\ndisk-1   24h\n");
    assert_says(folder.error(&words("get", "nodes")), "not collected");
}

#[test]
fn a_log_is_chosen_as_kubectl_would() {
    let folder = shop(vec![
        log("shop/cart-1/agent", "agent\n"),
        log("shop/cart-1/app", "one\ntwo\nthree"),
        log("shop/cart-1/app.previous", "before\n"),
        log("bank/twin/app", "bank\n"),
        log("shop/twin/app", "shop\n"),
        file("20260904T130000Z/pods.yaml", yaml(&list(&pods()))),
    ]);
    for (line, expected) in [
        ("cart-1", "one\ntwo\nthree\n"),
        ("pod/cart-1 --tail 2", "two\nthree\n"),
        ("cart-1 --tail 0", ""),
        ("cart-1 -c agent --tail -1", "agent\n"),
        ("cart-1 --previous", "before\n"),
        ("twin -n shop", "shop\n"),
    ] {
        assert_eq!(folder.stdout(&words("logs", line)), expected, "{line}");
    }
    assert_says(notes(&folder, &words("logs", "cart-1")), "snapshot of 2026-09-04 12:00:00 UTC");
    for (line, phrase) in [
        ("twin", "choose one with -n: bank, shop"),
        ("cart-1 -c agent -p", "`-c agent`, `-c app`, `-c app --previous`"),
        ("carts-1", "no log of \"carts-1\" was collected"),
        ("cart-1 -n bank", "no pod \"cart-1\" in namespace bank"),
    ] {
        assert_says(folder.error(&words("logs", line)), phrase);
    }
}

#[test]
fn a_log_is_printed_without_the_kubelets_times_and_with_its_own() {
    let stamped =
        "2026-09-04T11:00:00.000000000Z   indented\n2026-09-04T11:00:01.120000000Z 2026-09-04T11:00:01Z both\n";
    let own = "2026-09-04T11:00:00.123Z started\n";
    let folder = shop(vec![log("shop/cart-1/app", stamped), log("shop/carts-1/app", own)]);
    assert_eq!(folder.stdout(&words("logs", "cart-1")), "  indented\n2026-09-04T11:00:01Z both\n");
    assert_eq!(folder.stdout(&words("logs", "cart-1 --tail 1")), "2026-09-04T11:00:01Z both\n");
    assert_eq!(folder.stdout(&words("logs", "carts-1")), own);
}

#[test]
fn a_log_is_whole_masked_and_inert() {
    let start =
        b"\x1b[31mpassword=\x1b[0mhunter2\r\n\tat \x1b]0;title\x07 \xff\n-----BEGIN PRIVATE KEY-----\nc2VjcmV0\n";
    let long = "a line of an ordinary log\n".repeat(10_000);
    let folder = shop(vec![log("shop/cart-1/app", start), log("shop/carts-1/app", &*long)]);
    let expected = "password=<redacted>\n\tat \\u{1b}]0;title\\u{7} \u{fffd}\n<redacted>\n<redacted>\n";
    assert_eq!(folder.stdout(&words("logs", "cart-1")), expected);
    assert_eq!(folder.stdout(&words("logs", "cart-1 --tail 1")), "<redacted>\n");
    assert!(folder.stdout(&words("logs", "carts-1")) == long);
}

#[test]
fn a_kind_of_one_name_in_two_groups_is_two_kinds() {
    let object = |group: &str, kind: &str| {
        let metadata = metadata("shop", "edge", json!({}));
        json!({"apiVersion": format!("{group}/v1"), "kind": kind, "metadata": metadata, "spec": {"gatewayClassName": "public"}})
    };
    let gateways = ["gateway.networking.k8s.io", "networking.istio.io"].map(|group| object(group, "Gateway"));
    let certificates = ["a.example", "b.example"].map(|group| object(group, "Certificate"));
    let folder = Folder::with(vec![file("all.yaml", yaml(&list(&[gateways, certificates].concat())))]);
    let names = |kind| folder.stdout(&["get", "all.yaml", kind, "-A", "-o", "name"]);
    assert_eq!(names("gateways"), "gateway.gateway.networking.k8s.io/edge\ngateway.networking.istio.io/edge\n");
    assert_eq!(names("gateways.networking.istio.io"), "gateway.networking.istio.io/edge\n");
    assert_eq!(names("certificates"), "certificate.a.example/edge\ncertificate.b.example/edge\n");
    assert_eq!(names("certificates.b.example"), "certificate.b.example/edge\n");
    let table = folder.stdout(&["get", "all.yaml", "gtw", "-n", "shop"]);
    assert_eq!(table, "NAME   CLASS    ADDRESS   PROGRAMMED   AGE\nedge   public                          0s\n");
}

/// k8s.io/api: core/v1/types.go and events/v1/types.go
#[test]
fn both_event_apis_read_alike() {
    let (about, first, last) =
        (json!({"kind": "Pod", "name": "cart-1"}), "2026-09-04T11:00:00Z", "2026-09-04T11:50:00Z");
    let series = json!({"count": 7, "lastObservedTime": "2026-09-04T11:50:00.000000Z"});
    let forms = [
        json!({"apiVersion": "v1", "involvedObject": about, "message": "no room", "source": {"component": "kubelet"},
            "count": 7, "firstTimestamp": first, "lastTimestamp": last, "eventTime": null, "reportingComponent": ""}),
        json!({"apiVersion": "v1", "involvedObject": about, "message": "no room", "source": {}, "series": series,
            "firstTimestamp": null, "lastTimestamp": null, "eventTime": first, "reportingComponent": "kubelet"}),
        json!({"apiVersion": "events.k8s.io/v1", "regarding": about, "note": "no room", "eventTime": null, "deprecatedCount": 7,
            "deprecatedSource": {"component": "kubelet"}, "deprecatedFirstTimestamp": first, "deprecatedLastTimestamp": last}),
        json!({"apiVersion": "events.k8s.io/v1", "regarding": about, "note": "no room", "eventTime": first, "series": series,
            "deprecatedSource": {}, "deprecatedLastTimestamp": null, "reportingController": "kubelet"}),
    ];
    for mut event in forms {
        (event["kind"], event["type"], event["reason"]) = ("Event".into(), "Warning".into(), "Failed".into());
        event["metadata"] = metadata("shop", "e", json!({}));
        let folder = Folder::with(vec![file(format!("{SNAPSHOT}/events.json"), list(&[event]).to_string())]);
        let row = folder.stdout(&["get", ".", "events", "-n", "shop", "-o", "wide", "--no-headers"]);
        assert_eq!(
            row.split_whitespace().collect::<Vec<_>>().join(" "),
            "10m Warning Failed pod/cart-1 kubelet no room 60m 7 e"
        );
    }
}

#[test]
fn a_pasted_row_keeps_its_count_of_containers() {
    let table = "$ kubectl get pods -n shop\nNAME     READY   STATUS    RESTARTS   AGE\ncart-1   1/2     Running   0          5m\n";
    let folder = Folder::with(vec![file("ticket.txt", table)]);
    assert_says(folder.stdout(&["get", "ticket.txt", "pods", "-n", "shop"]), "cart-1   1/2");
}
