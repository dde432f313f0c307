//! These tests put collect.sh together from its parts, and write the known kinds into it and into its ClusterRole.

use std::path::Path;

use itertools::Itertools;

use crate::model::kinds::{HeldAs, KINDS, Kind};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/collectors");

const ROLE: &str = r#"# All that collect.sh needs. It grants no write and no Secrets. Generated from src/model/kinds.rs.
#
#   kubectl apply -f rbac.yaml
#   kubectl create clusterrolebinding inquest-collector --clusterrole=inquest-collector --user=NAME
#
# Remove a rule to withhold that kind: the bundle records it as denied. Only --watch needs `watch`.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: inquest-collector
rules:
# `kubectl logs` gets the pod first. With --no-logs this rule can go.
- apiGroups: [""]
  resources: [pods, pods/log]
  verbs: [get]
# What `kubectl top` shows.
- apiGroups: [metrics.k8s.io]
  resources: [nodes, pods]
  verbs: [list]
"#;

fn collected() -> impl Iterator<Item = &'static Kind> {
    KINDS.iter().filter(|kind| kind.name != "Secret")
}

fn script(part: &str) -> String {
    let read = |name: &str| std::fs::read_to_string(Path::new(FOLDER).join("src").join(name)).unwrap();
    let expand = |line: &str| match line.split(' ').collect_vec()[..] {
        ["#include", name] => format!("# ==== {name:=<100}\n\n{}\n", script(name)).replace(".bash=", " ="),
        ["#embed", variable, ref names @ ..] => {
            format!(
                "define {variable} <<'END_OF_TEXT'\n{}END_OF_TEXT\n",
                names.iter().map(|name| read(name)).join("\n")
            )
        }
        ["#version"] => format!("VERSION={}\n", env!("CARGO_PKG_VERSION")),
        ["#kinds"] => format!("RESOURCES='\n{}'\n", collected().map(row).join("")),
        _ => format!("{line}\n"),
    };
    read(part).lines().map(expand).join("").replace("\n\n\n", "\n\n")
}

fn row(kind: &Kind) -> String {
    let scope = if kind.namespaced { "namespaced" } else { "cluster" };
    let origin = if kind.is_custom() { "add-on" } else { "built-in" };
    let keep = match kind.held_as {
        _ if kind.name == "CustomResourceDefinition" => "definition",
        HeldAs::Head => "head",
        _ => "whole",
    };
    format!("{:61} {:31} {scope:11} {origin:9} {keep}\n", kind.resource(), kind.name)
}

fn role() -> String {
    let is_unwatched = |kind: &Kind| matches!(kind.held_as, HeldAs::Head | HeldAs::Lease);
    let groups = collected().into_group_map_by(|kind| (kind.group, is_unwatched(kind)));
    let rules = groups.into_iter().sorted_by_key(|(key, _)| *key).map(|((group, is_unwatched), kinds)| {
        let resources = kinds.iter().map(|kind| format!("  - {}\n", kind.plural)).sorted().join("");
        let verbs = if is_unwatched { "list" } else { "list, watch" };
        format!("- apiGroups: [\"{group}\"]\n  resources:\n{resources}  verbs: [{verbs}]\n")
    });
    ROLE.to_owned() + &rules.collect::<String>()
}

/// The parts share one namespace, in which bash lets a later function replace an earlier one in silence.
#[test]
fn no_two_parts_define_the_same_function() {
    let (script, mut names) = (script("collect.bash"), std::collections::BTreeSet::new());
    for (name, _) in script.lines().filter_map(|line| line.split_once("() ")).filter(|(name, _)| !name.contains(' ')) {
        assert!(names.insert(name), "{name} is defined twice");
    }
    assert!(names.contains("call_kubectl"));
}

#[test]
fn the_script_and_the_role_are_current() {
    for (name, text) in [("collect.sh", script("collect.bash")), ("rbac.yaml", role())] {
        let path = Path::new(FOLDER).join(name);
        let is_current = std::fs::read_to_string(&path).unwrap() == text;
        if !is_current && std::env::var_os("INQUEST_UPDATE").is_some() {
            std::fs::write(&path, &text).unwrap();
        } else {
            assert!(is_current, "collectors/{name} is out of date; run the tests with INQUEST_UPDATE=1");
        }
    }
}
