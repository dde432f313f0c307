//! The same cluster gives the same result in every container, way of saving and layout.

mod clusters;

use serde_json::{Value, json};

use crate::dumps::*;

#[track_caller]
fn assert_is_the_shop(analysis: &Analysis, form: &str) {
    assert_eq!((analysis.count("Pod"), analysis.count("Service")), (4, 4), "{form}");
    assert_eq!(analysis.alarms(), [TYPO], "{form}");
    assert_eq!(analysis.gaps(true), [""; 0], "{form}");
}

/// Coverage shows in the gaps that rules leave, and in how sure they are.
#[track_caller]
fn assert_same_as_plain(analysis: &Analysis, plain: &Analysis, form: &str) {
    assert_is_the_shop(analysis, form);
    for field in ["/at", "/gaps", "/findings/0/summary", "/findings/0/confidence", "/findings/0/fix"] {
        assert_eq!(analysis.0.pointer(field), plain.0.pointer(field), "{field} of {form}");
    }
}

#[test]
fn every_container_gives_the_same_bytes_as_the_folder() {
    let plain = analyze_folder(snapshot());
    assert_is_the_shop(&plain, "folder");
    let tarred = tar(&snapshot());
    let (start, end) = tarred.split_at(1000);
    let renamed =
        |rename: fn(&str) -> String| snapshot().into_iter().map(|(path, text)| (rename(&path), text)).collect();
    let clutter =
        [format!("{SNAPSHOT}/._pods.yaml"), "__MACOSX/pods.yaml".into()].map(|path| file(path, b"\0\x05\x16\x07"));
    for (form, bytes) in [
        ("tar", tarred.clone()),
        ("tar.gz", gzip(&tarred)),
        ("tar.xz", xz(&tarred)),
        ("tar.zst", zstd(&tarred)),
        ("zip", zip(&snapshot())),
        ("zip.gz", gzip(&zip(&snapshot()))),
        ("gzip in two members", [gzip(start), gzip(end)].concat()),
        ("zstd in two frames", [zstd(start), zstd(end)].concat()),
        ("gzip padded by macOS's tar", [gzip(&tarred), vec![0; 3000]].concat()),
        ("tar of ./", tar(&renamed(|path| format!("./{path}")))),
        ("zip from PowerShell", zip(&renamed(|path| path.replace('/', "\\")))),
        ("tar with macOS's entries", tar(&[clutter.to_vec(), snapshot()].concat())),
    ] {
        assert_eq!(analyze_file("attachment", bytes).0, plain.0, "{form}");
    }
}

#[test]
fn archives_and_compressed_files_are_opened_inside_others() {
    let ticket = zip(&vec![file("ticket/dump.tar.gz", gzip(&tar(&snapshot())))]);
    let analysis = analyze_file("ticket.zip", ticket);
    assert_is_the_shop(&analysis, "tar.gz in a zip");
    let cited = &analysis.0["findings"][0]["evidence"][0]["file"];
    assert_eq!(cited, &format!("ticket/dump.tar.gz/{SNAPSHOT}/services.yaml"));
    let compressed = snapshot().into_iter().map(|(path, text)| file(path + ".gz", gzip(&text)));
    assert_is_the_shop(&analyze_folder(compressed.collect()), "each file compressed");
}

#[test]
fn standard_input_may_be_text_or_an_archive_and_is_quoted_too() {
    for bytes in [yaml(&list(&objects())).into_bytes(), zstd(&tar(&snapshot())), zip(&snapshot())] {
        let run = Folder::with(vec![]).command(&["analyze", "-", "--format", "json"]).write_stdin(bytes).ok().unwrap();
        let analysis = Analysis(serde_json::from_slice(&run.stdout).unwrap());
        assert_is_the_shop(&analysis, "stdin");
        assert_eq!(analysis.0["findings"][0]["evidence"][0]["quote"], "app: check-out");
    }
}

/// As `kubectl -o kyaml` prints: bare keys, trailing commas, and brackets that share a line.
fn kyaml(value: &Value, indent: usize) -> String {
    let margin = " ".repeat(indent);
    match value {
        Value::Object(map) if !map.is_empty() => {
            let lines = map.iter().map(|(key, value)| format!("{margin}  {key}: {},\n", kyaml(value, indent + 2)));
            format!("{{\n{}{margin}}}", lines.collect::<String>())
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(|item| kyaml(item, indent)).collect::<Vec<_>>().join(", "))
        }
        scalar => scalar.to_string(),
    }
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
}

fn text_forms() -> Vec<(&'static str, String)> {
    let (whole, objects) = (list(&objects()), objects());
    let (text, json) = (yaml(&whole), format!("{whole:#}\n"));
    let indented = |text: &str| text.lines().map(|line| format!("    {line}\n")).collect::<String>();
    let each = |write: &dyn Fn(&Value) -> String| objects.iter().map(write).collect::<String>();
    let (services, pods) = (yaml(&list(&services())), yaml(&list(&pods())));
    let warnings = "Warning: v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice\n\
        E0904 12:00:00.123456    4242 memcache.go:287] couldn't get resource list for metrics.k8s.io/v1beta1\n";
    vec![
        ("JSON", json.clone()),
        ("minified JSON", whole.to_string()),
        ("JSON with tabs", json.replace("  ", "\t")),
        ("a bare JSON array", format!("{:#}", json!(objects))),
        ("JSON Lines", each(&|object| format!("{object}\n"))),
        ("the output of jq '.items[]'", each(&|object| format!("{object:#}\n"))),
        ("KYAML", format!("---\n{}\n", kyaml(&whole, 0))),
        ("a KYAML stream", each(&|object| format!("---\n{}\n", kyaml(object, 0)))),
        ("a --- stream", each(&|object| format!("---\n{}", yaml(object)))),
        (
            "a stream with comments and end marks",
            each(&|object| format!("--- # next\n# Source: x\n{}...\n", yaml(object))),
        ),
        ("objects appended with >>", each(&yaml)),
        ("lists appended with >>", format!("{services}{pods}")),
        ("lists joined with their byte order marks", format!("\u{feff}{services}\u{feff}{pods}")),
        ("a bare YAML array", yaml(&json!(objects))),
        ("CRLF", text.replace('\n', "\r\n")),
        ("JSON with CRLF", json.replace('\n', "\r\n")),
        ("a byte order mark", format!("\u{feff}{text}")),
        ("no last newline", text.trim_end().into()),
        ("trailing spaces", text.replace('\n', "  \n")),
        ("blank lines between lines", text.replace('\n', "\n\n")),
        (
            "prompts",
            format!(
                "me@laptop:~$ kubectl get svc -A -o yaml\n{services}me@laptop:~$ kubectl get po -A -o yaml\n{pods}me@laptop:~$ "
            ),
        ),
        ("a root prompt above JSON", format!("[root@bastion ~]# kubectl get all -A -o json\n{json}[root@bastion ~]# ")),
        ("a PowerShell prompt", format!("PS C:\\Users\\me> kubectl get all -A -o yaml\n{text}")),
        ("warnings", format!("{warnings}{text}")),
        ("warnings above JSON", format!("{warnings}{json}")),
        (
            "Markdown fences",
            format!("Hi,\n\nour Services:\n\n```yaml\n{services}```\n\nand pods:\n```\n{pods}```\nThanks!\n"),
        ),
        ("an indented paste", format!("output:\n\n{}", indented(&text))),
        ("indented JSON", indented(&json)),
    ]
}

#[test]
fn every_way_of_saving_gives_the_same_result_and_true_quotes() {
    let plain = analyze_file("all.yaml", yaml(&list(&objects())));
    for (form, text) in text_forms() {
        let analysis = analyze_file("New Text Document (2).txt", text.clone());
        assert_same_as_plain(&analysis, &plain, form);
        for cited in analysis.0["findings"][0]["evidence"].as_array().unwrap() {
            let line = text.lines().nth(cited["line"].as_u64().unwrap() as usize - 1).unwrap();
            let quote = cited["quote"].as_str().unwrap();
            assert!(quote.contains("app") && line.contains(quote), "{form}: {cited} is not in {line:?}");
        }
    }
}

#[test]
fn encodings_and_compression_change_nothing() {
    let text = yaml(&list(&objects()));
    let plain = analyze_file("dump", text.clone());
    for (form, bytes) in [
        ("UTF-16 from PowerShell", utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("big-endian UTF-16", utf16(&text, u16::to_be_bytes)),
        ("gzip", gzip(text.as_bytes())),
        ("xz", xz(text.as_bytes())),
        ("zstd of UTF-16", zstd(&utf16(&text, u16::to_le_bytes))),
    ] {
        assert_eq!(analyze_file("dump", bytes).0, plain.0, "{form}");
    }
}

#[test]
fn files_are_known_by_content_before_name() {
    let swapped = vec![file("pods.yaml", yaml(&list(&services()))), file("services.json", yaml(&list(&pods())))];
    assert_is_the_shop(&Folder::with(swapped).analyze(&["pods.yaml", "services.json"]), "swapped names");
    let apart =
        objects().iter().enumerate().map(|(index, object)| file(format!("{index}.yml"), yaml(object))).collect();
    assert_is_the_shop(&analyze_folder(apart), "a file for each object");
}

/// One namespace's objects as the API server lists them: the list has a kind, and its items have none.
fn typed_list(kind: &str, namespace: &str) -> Value {
    let mut items = objects();
    items.retain(|item| item["kind"] == kind && item["metadata"]["namespace"] == namespace);
    for item in &mut items {
        item.as_object_mut().unwrap().retain(|key, _| key != "kind" && key != "apiVersion");
    }
    let items = if items.is_empty() { Value::Null } else { items.into() };
    json!({"apiVersion": "v1", "items": items, "kind": format!("{kind}List"), "metadata": {}})
}

fn per_namespace(write: impl Fn(&str, &str, Value) -> (String, Vec<u8>)) -> Files {
    let lists = ["bank", "empty", "shop"]
        .map(|namespace| [("Service", "services"), ("Pod", "pods")].map(|kind| (namespace, kind)));
    lists
        .as_flattened()
        .iter()
        .map(|&(namespace, (kind, plural))| write(namespace, plural, typed_list(kind, namespace)))
        .collect()
}

const LOG: &str = "listening\n{\"kind\": \"Pod\", \"metadata\": {\"name\": \"in-a-log\"}}\n---\nstopping\n";

fn framed_log() -> String {
    let about = "logs for container app of pod shop/cart-1 ====";
    format!("==== START {about}\n{LOG}==== END {about}\n")
}

fn cluster_info_stream(write: fn(&Value) -> String) -> Files {
    let lists = per_namespace(|_, _, list| file("", write(&list))).into_iter().map(|(_, text)| text);
    vec![file("dump.txt", lists.chain([framed_log().into()]).collect::<Vec<_>>().concat())]
}

pub fn other_tools() -> Vec<(&'static str, Files)> {
    let cluster_info = per_namespace(|namespace, plural, mut list| {
        list.as_object_mut().unwrap().shift_remove("kind");
        file(format!("{namespace}/{plural}.json"), format!("{list:#}"))
    });
    let troubleshoot = per_namespace(|namespace, plural, list| {
        file(format!("support/cluster-resources/{plural}/{namespace}.json"), format!("{list:#}"))
    });
    let storage_node = "- apiVersion: longhorn.io/v1beta1\n  kind: Node\n  metadata:\n    name: node-1\n    uid: u\n  status:\n    ip: ***HIDDEN***\n";
    let troubleshoot_extras = vec![
        file("support/cluster-resources/custom-resources/nodes.longhorn.io/storage.yaml", storage_node),
        file("support/cluster-resources/pods/logs/shop/cart-1/app.log", LOG),
        file("support/cluster-resources/events-errors.json", "[\n  \"timed out\"\n]"),
        file("support/collector/output.log", "{\"level\": \"info\"}\nlevel: a: b\n{\"level\": \"inf"),
    ];
    let must_gather = per_namespace(|namespace, plural, list| {
        file(format!("image/namespaces/{namespace}/core/{plural}.yaml"), format!("---\n{}", yaml(&list)))
    });
    let must_gather_extras = vec![
        file("image/namespaces/shop/pods/cart-1/cart-1.yaml", yaml(&pod("shop", "cart"))),
        file("image/namespaces/shop/pods/cart-1/app/app/logs/current.log", LOG),
    ];
    vec![
        ("cluster-info dump folder", [cluster_info, vec![file("shop/cart-1/logs.txt", framed_log())]].concat()),
        ("cluster-info dump JSON", cluster_info_stream(|list| format!("{list:#}\n"))),
        ("cluster-info dump YAML", cluster_info_stream(|list| format!("---\n{}", yaml(list)))),
        ("troubleshoot", [troubleshoot, troubleshoot_extras].concat()),
        ("must-gather", [must_gather, must_gather_extras].concat()),
    ]
}

#[test]
fn other_tools_layouts_give_the_same_objects_and_findings() {
    for (tool, files) in other_tools() {
        let analysis = analyze_file("dump.tar", tar(&files));
        assert_is_the_shop(&analysis, tool);
        assert_eq!((analysis.count("Node"), analysis.count("Node.longhorn.io")), (0, (tool == "troubleshoot").into()));
    }
}

#[test]
fn a_namespace_whose_pods_were_not_dumped_raises_no_alarm() {
    for (tool, mut files) in other_tools().into_iter().filter(|(_, files)| files.len() > 1) {
        files.retain(|(path, _)| !(path.contains("shop") && path.contains("pods")));
        let analysis = analyze_folder(files);
        assert_eq!((analysis.count("Service"), analysis.alarms()), (4, vec![]), "{tool}");
    }
}

#[test]
fn a_workload_that_counts_pods_shows_that_some_were_left_out() {
    let deployment = json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata("shop", "carts", json!({})),
        "spec": {"selector": {"matchLabels": {"app": "carts"}}, "template": {"metadata": {"labels": {"app": "carts"}}}},
        "status": {"replicas": 1, "readyReplicas": 1},
    });
    let analysis =
        analyze_file("all.yaml", yaml(&list(&[service("shop", "carts", "carts"), pod("shop", "cart"), deployment])));
    assert_eq!(analysis.alarms(), [""; 0]);
    analysis.assert_gap(false, "Deployment shop/carts shows pods that are not in the dump");
}

#[test]
fn a_table_beside_a_dump_adds_nothing_to_the_lists_that_the_dump_has() {
    let table = "$ kubectl get pods -n shop\nNAME     READY   STATUS    RESTARTS   AGE\ngone-1   0/1     Error     9          5h\n";
    assert_is_the_shop(&analyze_folder([snapshot(), vec![file("notes.txt", table)]].concat()), "a table");
}

#[test]
fn an_input_with_nothing_in_it_never_passes_as_healthy() {
    for (content, reason) in [
        (vec![], "the file is empty"),
        (yaml(&list(&[])).into(), "an empty list can mean that kubectl was denied"),
        (b"\x89PNG\r\n\x1a\n\0\0".into(), "it is binary"),
        (b"BZh91AY&SY".into(), "packed with bzip2"),
    ] {
        let message = Folder::with(vec![file("pods.yaml", content)]).error(&["analyze", "pods.yaml"]);
        assert!(message.contains(reason), "{message}");
    }
    assert!(Folder::with(vec![]).error(&["analyze", "nowhere"]).contains("cannot read nowhere"));
}

#[test]
fn different_clusters_are_never_mixed() {
    let bundles = ["eu", "us"].map(|name| file(format!("{name}.tar"), tar(&bundle(name, snapshot()))));
    let folder = Folder::with(bundles.to_vec());
    assert!(folder.error(&["analyze", "."]).contains("different clusters (eu, us)"));
    assert_eq!(folder.analyze(&["eu.tar", "us.tar", "--cluster", "us"]).0["cluster"], "us");

    let loose = ["eu", "us"].map(|name| {
        let mut api = service("default", "kubernetes", "api");
        api["metadata"]["uid"] = name.into();
        file(format!("{name}.yaml"), yaml(&api))
    });
    let message = Folder::with(loose.to_vec()).error(&["analyze", "."]);
    assert!(message.contains("eu.yaml and us.yaml are dumps of different clusters"), "{message}");
}

#[test]
fn a_time_may_have_any_offset_but_not_none() {
    let folder = Folder::with(snapshot());
    assert_is_the_shop(&folder.analyze(&[".", "--at", "2026-09-04 21:00 +09:00"]), "--at");
    assert!(folder.error(&["analyze", ".", "--at", "2026-09-04 20:59 +09:00"]).contains("nothing was known yet"));
    assert!(folder.error(&["analyze", ".", "--at", "2026-09-04 12:00"]).contains("has no time zone"));
}

#[test]
fn a_mistyped_selector_is_shown_though_it_looks_like_a_token() {
    let objects = [pod("shop", "checkout3fe5cb2a47"), service("shop", "checkout", "chekout3fe5cb2a47")];
    let analysis = analyze_file("dump.yaml", yaml(&list(&objects)));
    let summary = analysis.0["findings"][0]["summary"].as_str().unwrap();
    assert!(summary.contains("app=chekout3fe5cb2a47"), "{summary}");
}
