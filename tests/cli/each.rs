//! `analyze --each`: many clusters in one run, none of which may touch another's result.

use age::secrecy::ExposeSecret;
use serde_json::{Value, json};

use crate::dumps::*;
use crate::support::{in_project, sample};

fn packed(context: &str, files: Files) -> Vec<u8> {
    zstd(&tar(&bundle(context, files)))
}

fn without_fault() -> Files {
    let objects = [service("shop", "cart", "cart"), pod("shop", "cart")];
    vec![file(format!("{SNAPSHOT}/all.yaml"), yaml(&list(&objects)))]
}

/// Two customers have the typo, one has no fault, and one sent an empty file.
fn desk() -> Folder {
    Folder::with(vec![
        file("in/acme.tar.zst", packed("acme", snapshot())),
        file("in/acme.tar.zst.sha256", "a checksum"),
        file("in/bolt.tar.zst", ""),
        file("in/calm.tar.zst", packed("calm", without_fault())),
        file("in/dune.zip", zip(&bundle("dune", snapshot()))),
    ])
}

#[track_caller]
fn each(folder: &Folder, args: &[&str], status: i32) -> String {
    let run = folder.command(&[&["analyze", "--each"], args].concat()).assert().code(status);
    String::from_utf8(run.get_output().stdout.clone()).unwrap()
}

#[track_caller]
fn each_json(folder: &Folder, args: &[&str], status: i32) -> Value {
    serde_json::from_str(&each(folder, &[args, &["--format", "json"]].concat(), status)).unwrap()
}

/// One worker takes them all in turn, and each entry must be what `analyze` says of that input alone.
#[track_caller]
fn assert_same_as_alone(folder: &Folder, inputs: &[&str], options: &[&str]) {
    let together = each_json(folder, &[inputs, options, &["--threads", "1"]].concat(), 0);
    assert_eq!(together["inputs"].as_array().unwrap().len(), inputs.len());
    for (index, input) in inputs.iter().enumerate() {
        let mut alone = folder.analyze(&[&[*input], options].concat()).0;
        alone["input"] = json!(input);
        assert_eq!(together["inputs"][index], alone, "{input}");
    }
}

#[test]
fn a_folder_gives_a_row_for_each_bundle_and_then_what_they_share() {
    let text = each(&desk(), &["in"], 2);
    let lines: Vec<_> = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let starts = [
        "INPUT RESULT CAUSES FIRST CAUSE",
        "in/acme.tar.zst critical 1 Service shop/checkout has no endpoints: its selector says",
        "in/bolt.tar.zst error - found nothing to analyse",
        "in/calm.tar.zst inconclusive 0 Inconclusive:",
        "in/dune.zip critical 1 Service shop/checkout has no endpoints: its selector says",
        "",
        "shared 2 inputs: service.selector-typo",
        "in/acme.tar.zst:",
        "in/dune.zip:",
        "",
        "4 inputs: 2 with faults, 1 inconclusive, 1 not analysed.",
    ];
    assert!(lines.len() >= starts.len(), "{text}");
    assert!(lines.iter().zip(starts).all(|(line, start)| line.starts_with(start)), "{text}");
    assert!(each(&desk(), &["in", "--format", "markdown"], 2).contains("| in/dune.zip | critical | 1 |"));
}

#[test]
fn json_has_the_analysis_or_the_error_of_each_input() {
    let found = each_json(&desk(), &["in/dune.zip", "missing.tgz", "in/calm.tar.zst", "in/acme.tar.zst"], 2);
    assert_eq!(found["schema_version"], 1);
    assert_eq!(Analysis(found["inputs"][0].clone()).alarms(), [TYPO]);
    assert_eq!(found["inputs"][1]["input"], "missing.tgz");
    assert!(found["inputs"][1]["error"].as_str().unwrap().starts_with("cannot read missing.tgz"));
    assert_eq!(found["inputs"][2]["cluster"], "calm");
    assert_eq!(found["shared_causes"][0]["inputs"], json!(["in/dune.zip", "in/acme.tar.zst"]));
    assert_eq!(each_json(&desk(), &["in/acme.tar.zst", "in/calm.tar.zst"], 0)["shared_causes"], json!([]));
}

#[test]
fn the_exit_status_is_the_worst_of_the_inputs() {
    let folder = desk();
    each(&folder, &["in/calm.tar.zst", "--fail-on", "warning"], 0);
    each(&folder, &["in/acme.tar.zst", "in/calm.tar.zst", "--fail-on", "warning"], 1);
    each(&folder, &["in/bolt.tar.zst", "in/acme.tar.zst", "--fail-on", "warning"], 2);
}

#[test]
fn a_bundle_that_is_cut_off_is_marked_and_never_healthy() {
    let whole = tar(&bundle("acme", snapshot()));
    let folder = Folder::with(vec![file("cut.tar", &whole[..whole.len() - 2500])]);
    let text = each(&folder, &["cut.tar"], 0);
    assert!(text.contains(", damaged") && !text.contains("healthy"), "{text}");
}

#[test]
fn an_unpacked_bundle_is_one_input() {
    assert_same_as_alone(&Folder::with(bundle("acme", snapshot())), &["."], &[]);
}

#[test]
fn the_samples_give_the_same_as_alone() {
    let inputs = ["shop", "incident", "config-change"].map(|name| sample(&format!("{name}.tar.zst")));
    let rules = in_project("samples/rules");
    let folder = Folder::with(Vec::new());
    assert_same_as_alone(&folder, &inputs.each_ref().map(String::as_str), &["--rules", rules.to_str().unwrap()]);
}

/// A pod that cannot start, with this in its message, a label and a password.
fn saying(word: &str, label: &str, password: &str) -> String {
    let mut pod = pod("shop", "cart");
    pod["metadata"]["labels"]["build"] = json!(label);
    pod["spec"]["containers"][0]["env"] = json!([{"name": "DB_PASSWORD", "value": password}]);
    pod["status"]["conditions"] =
        json!([{"type": "Ready", "status": "False", "lastTransitionTime": "2026-09-03T13:00:00Z"}]);
    pod["status"]["containerStatuses"][0]["ready"] = json!(false);
    pod["status"]["containerStatuses"][0]["state"] =
        json!({"waiting": {"reason": "CreateContainerError", "message": format!("cannot open {word} here")}});
    yaml(&list(&[pod]))
}

#[test]
fn one_customers_names_and_secrets_do_not_mask_or_unmask_anothers() {
    let (token, word) = ("x7Kq9ZpW3vB8nR2mT5yL0cJd", "marmalade");
    let folder = Folder::with(vec![
        file("token-is-a-name.yaml", saying(token, token, "")),
        file("token-is-unknown.yaml", saying(token, "one", "")),
        file("word-is-a-secret.yaml", saying(word, "one", word)),
        file("word-is-a-word.yaml", saying(word, "one", "")),
    ]);
    let cases = [
        ("token-is-a-name.yaml", token, true),
        ("token-is-unknown.yaml", token, false),
        ("word-is-a-secret.yaml", word, false),
        ("word-is-a-word.yaml", word, true),
    ];
    for (input, text, is_shown) in cases {
        assert_eq!(folder.analyze(&[input]).0.to_string().contains(text), is_shown, "{input}");
    }
    assert_same_as_alone(&folder, &cases.map(|(input, ..)| input), &[]);
}

#[test]
fn the_order_holds_across_workers_and_their_successors() {
    let objects = yaml(&list(&objects()));
    let names: Vec<_> = (0..150).rev().map(|number| format!("{number}.yaml")).collect();
    let folder = Folder::with(names.iter().map(|name| file(name, objects.clone())).collect());
    let args: Vec<_> = names.iter().map(String::as_str).chain(["--threads", "2"]).collect();
    assert_eq!(each_json(&folder, &args, 0)["shared_causes"][0]["inputs"], json!(names));
}

#[test]
fn options_apply_to_each_input() {
    let key = age::pq::Identity::generate();
    let folder = Folder::with(vec![
        file("key.txt", key.to_string().expose_secret()),
        file("sealed.age", age::encrypt(&key.to_public(), &packed("acme", snapshot())).unwrap()),
        file("plain.tar.zst", packed("dune", snapshot())),
    ]);
    let options = ["--identity", "key.txt", "-n", "shop", "--baseline", "plain.tar.zst"];
    assert_same_as_alone(&folder, &["sealed.age", "plain.tar.zst"], &options);
}

#[test]
fn a_mistake_in_the_options_is_one_error() {
    assert!(desk().error(&["analyze", "--each", "in", "--rules", "missing.yaml"]).contains("missing.yaml"));
    assert!(desk().error(&["analyze", "--each", "in", "--baseline", "-"]).contains("cannot be a pipe"));
}

#[cfg(unix)]
#[test]
fn a_link_in_the_folder_and_standard_input_are_refused() {
    let folder = desk();
    std::os::unix::fs::symlink("acme.tar.zst", folder.path().join("in/link.tar.zst")).unwrap();
    let found = each_json(&folder, &["in", "-"], 2);
    assert!(found["inputs"][4]["error"].as_str().unwrap().contains("it is a link"));
    assert!(found["inputs"][5]["error"].as_str().unwrap().contains("save this input to a file"));
    each(&folder, &["in/link.tar.zst"], 0);
}
