//! Any output that is no object and no log is kept as it is. Its command and the sentence above it tell which program
//! printed it, and about what.

use super::command::Command;
use super::line::is_name;
use super::speech;
use crate::mask::pattern;
use crate::model::{Origin, Str, Subject, Text, kinds};

/// Programs that run on a node and speak of it.
#[rustfmt::skip]
const OF_A_NODE: &[&str] = &[
    "kubelet", "containerd", "crio", "dockerd", "kubeadm", "journalctl", "systemctl", "dmesg", "crictl", "ctr", "k3s", "rke2",
    "talosctl",
];
/// Programs that people name when they quote them.
const NAMED: &[&str] =
    &["kubelet", "containerd", "dockerd", "kubeadm", "journalctl", "dmesg", "helm", "flux", "argocd"];

/// Lines whose subject is settled once all objects are known. They may turn out to be a container's log.
pub struct PastedOutput {
    pub program: Str,
    pub about: About,
    pub text: Text,
    pub origin: Origin,
    /// The sentence or the command above it, in small letters.
    pub introduction: String,
    /// It only says that a command was mistyped or denied, which matters when the paste shows nothing else.
    pub is_slip: bool,
    /// Its own lines show that a program printed it, whatever stands around it.
    pub is_certain: bool,
}

impl PastedOutput {
    /// Adds the lines that follow it in the file.
    pub fn append(&mut self, next: Self) {
        self.text.body.push_str(&next.text.body);
        self.origin.len = self.origin.len.saturating_add(next.origin.len).min(u32::MAX - 1);
        self.is_certain |= next.is_certain;
    }

    /// Whether a command-line tool printed it, as against a program that keeps a log.
    pub fn is_of_tool(&self) -> bool {
        self.text.body.lines().next().and_then(speech::tool_of).is_some()
    }
}

#[derive(Clone, PartialEq)]
pub enum About {
    /// The machine with this name, which may be empty.
    Host(Str),
    /// Its namespace may be missing.
    Object(Subject),
    /// A container printed it, or may have.
    Container,
    /// Nothing but the program that printed it.
    Program,
}

/// Who printed some lines, and of what. `asker` is the command right above them.
pub fn attribute(body: &str, asker: Option<&Command>, introduction: &str) -> (Str, About) {
    let has_word = |wanted: &str| words(introduction).any(|word| word == wanted);
    let is_called_log = has_word("log") || has_word("logs");
    let head = || body.lines().take(200).map(str::trim);
    let by_lines = || head().find_map(speech::tool_of).filter(|_| !is_called_log || !has_word("pod"));
    // `Installed with helm, and the pod logs this` is no output of helm.
    let by_sentence = || {
        let is_of_pod = has_word("pod") || has_word("pods") || has_word("container");
        let is_its = |name: &str| OF_A_NODE.contains(&name) && is_called_log || !is_of_pod && !is_called_log;
        let is_only_named = |name: &str| !OF_A_NODE.contains(&name) && head().any(speech::is_stamped);
        NAMED.iter().copied().rfind(|name| has_word(name) && is_its(name) && !is_only_named(name))
    };
    let by_source_file = || head().any(is_kubelets).then_some("kubelet");
    let asked = asker.map(|command| command.program.as_str()).filter(|_| !asker.is_some_and(Command::prints_a_log));
    let program = asked.or_else(by_lines).or_else(by_source_file).or_else(by_sentence).unwrap_or_default();
    let program = asker.and_then(Command::unit).unwrap_or(program);
    let about = match program {
        "" => About::Container,
        _ if OF_A_NODE.contains(&program) || asker.is_some_and(|command| command.unit().is_some()) => {
            About::Host(asker.map(|command| command.host.clone()).unwrap_or_default())
        }
        _ => asker.and_then(named_by_command).or_else(|| named_in(program, body)).map_or(About::Program, About::Object),
    };
    (program.into(), about)
}

/// The words of a sentence, with the hyphens and dots inside names.
pub fn words(sentence: &str) -> impl Iterator<Item = &str> {
    sentence.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '.').map(|word| word.trim_matches(['.', '-']))
}

fn is_kubelets(line: &str) -> bool {
    pattern!(r"(?-u) (?:kubelet\w*|kuberuntime_\w+|pod_workers|eviction_manager|remote_runtime)\.go:\d+\] |failed to run Kubelet")
        .is_match(line)
}

fn named_by_command(command: &Command) -> Option<Subject> {
    let words: Vec<&str> = command.words.iter().map(Str::as_str).collect();
    let of_resource = |resource: &str| kinds::lookup(resource).map(|kind| kind.name);
    let (kind, name) = match (command.program.as_str(), &words[..]) {
        (
            "helm",
            ["install" | "upgrade" | "rollback" | "history" | "status" | "uninstall" | "delete" | "test", name, ..],
        ) => ("Release", *name),
        ("argocd", ["app", _, name, ..]) => ("Application", name.rsplit('/').next()?),
        ("flux", [_, "helmrelease" | "helmreleases" | "hr", name]) => ("HelmRelease", *name),
        ("flux", [_, "kustomization" | "kustomizations" | "ks", name]) => ("Kustomization", *name),
        ("flux", [_, "source" | "sources", "git", name]) => ("GitRepository", *name),
        ("kubectl", ["drain" | "cordon", name, ..]) => ("Node", *name),
        ("kubectl", ["rollout", _, target @ ..] | [_, target @ ..]) => match target {
            [both, ..] if both.contains('/') => {
                both.split_once('/').and_then(|(kind, name)| Some((of_resource(kind)?, name)))?
            }
            [name, ..] if matches!(words[0], "exec" | "logs" | "port-forward" | "attach") => ("Pod", *name),
            [resource, name, ..] => (of_resource(resource)?, *name),
            _ => return None,
        },
        _ => return None,
    };
    is_name(name).then(|| subject(kind, &command.namespace, name))
}

fn named_in(program: &str, body: &str) -> Option<Subject> {
    match program {
        "helm" => {
            let found = pattern!(r#"(?-u)\b[Rr]elease (?:"([a-z0-9.-]+)"|([a-z0-9.-]+) failed)"#).captures(body)?;
            Some(subject("Release", "", found.extract::<1>().1[0]))
        }
        "kubectl" => {
            pattern!(r#"(?-u)\b([A-Za-z]+)(?:\.[a-z0-9.]+)? "([a-z0-9.-]+)""#).captures_iter(body).find_map(|found| {
                let [resource, name] = found.extract().1;
                Some(subject(kinds::lookup(resource)?.name, "", name))
            })
        }
        _ => None,
    }
}

fn subject(kind: &str, namespace: &str, name: &str) -> Subject {
    let is_global = kinds::named(kind).is_some_and(|kind| !kind.namespaced);
    Subject::new(kind, if is_global { "" } else { namespace }, name)
}
