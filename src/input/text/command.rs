//! A command line is parsed for what it says of the output below it, such as the kind, the namespace and whether the
//! list is whole.

use super::line::is_name;
use crate::model::Str;

#[derive(Debug, Default, Clone, PartialEq)]
pub struct Command {
    pub verb: Verb,
    /// `kubectl` under any of its names. Empty above the first command.
    pub program: Str,
    /// Its arguments, without flags and their values.
    pub words: Vec<Str>,
    /// The systemd unit that it asks about.
    pub unit: Str,
    /// As typed: `svc`, `all`, `deployments.apps`.
    pub resources: Vec<Str>,
    pub names: Vec<Str>,
    /// Empty if none was given.
    pub namespace: Str,
    pub all_namespaces: bool,
    /// The kubeconfig context. Empty if none was given.
    pub context: Str,
    pub selector: Str,
    /// The output may lack objects, because of a selector, a pipe or a watch.
    pub is_filtered: bool,
    pub output: Str,
    pub container: Str,
    pub previous: bool,
    pub all_containers: bool,
    /// It runs neither kubectl nor `date`, so a time in its output is not the current time.
    pub is_other_program: bool,
    /// The machine that it ran on, from `ssh` or the prompt.
    pub host: Str,
}

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub enum Verb {
    Get,
    Describe,
    Logs,
    /// Makes `namespace` the one that later commands use.
    UseNamespace,
    /// Makes `context` the one that later commands use.
    UseContext,
    #[default]
    Other,
}

#[rustfmt::skip]
const VALUE_FLAGS: &[&str] = &[
    "-n", "--namespace", "-o", "--output", "-l", "--selector", "-c", "--container", "--field-selector", "--context",
    "--kubeconfig", "--cluster", "--user", "--as", "-s", "--server", "--token", "--sort-by", "--tail", "--since",
    "--since-time", "-L", "--label-columns", "--request-timeout", "--chunk-size", "--for", "--types", "-v",
    "--limit-bytes",
];

/// Further flags that take a value in helm, flux, argocd and journalctl, and in kubectl's other commands.
#[rustfmt::skip]
const OTHER_VALUE_FLAGS: &[&str] = &[
    "-u", "--unit", "--values", "--set", "--set-string", "--version", "--timeout", "--repo", "--kube-context", "--config",
];

/// Programs whose output is about a cluster or a node.
#[rustfmt::skip]
pub const TOOLS: &[&str] = &[
    "helm", "kubeadm", "flux", "argocd", "journalctl", "systemctl", "crictl", "istioctl", "etcdctl", "eksctl", "velero",
    "cmctl", "dmesg", "linkerd", "calicoctl", "kustomize", "helmfile", "talosctl",
];

/// Programs that print what somebody stored, which may be secret and tells of no failure.
const PRINTERS: &[&str] =
    &["cat", "echo", "printf", "env", "printenv", "export", "base64", "history", "vi", "vim", "jq", "yq"];

#[rustfmt::skip]
const OTHER_VERBS: &[&str] = &[
    "apply", "create", "delete", "edit", "exec", "patch", "rollout", "scale", "top", "version", "config", "run", "set",
    "label", "annotate", "taint", "drain", "cordon", "uncordon", "auth", "cluster-info", "port-forward", "expose",
    "replace", "debug", "diff", "wait", "api-resources", "explain", "cp",
];

pub fn is_kubectl(word: &str) -> bool {
    let program = word.rsplit(['/', '\\']).next().unwrap_or_default();
    matches!(program.trim_end_matches(".exe"), "kubectl" | "oc" | "k" | "kc" | "kubecolor" | "microk8s.kubectl")
}

impl Command {
    /// Reads the words after `kubectl`. None unless they are a kubectl command.
    pub fn kubectl(arguments: &str) -> Option<Self> {
        let (mut command, rest) = Self::of_any("kubectl", arguments);
        let words = command.words.clone();
        let positional: Vec<&str> = words.iter().map(Str::as_str).collect();
        match positional[..] {
            ["get", ref targets @ ..] => command.take_targets(Verb::Get, targets),
            ["events"] => command.take_targets(Verb::Get, &["events"]),
            ["describe", ref targets @ ..] => command.take_targets(Verb::Describe, targets),
            // `kubectl logs on the web pod gives:` is a sentence.
            [
                "logs",
                "on" | "of" | "for" | "from" | "in" | "the" | "shows" | "says" | "gives" | "gives:" | "shows:"
                | "says:",
                ..,
            ] => return None,
            ["logs" | "log", ref targets @ ..] => command.take_log_target(targets),
            ["config", "set-context", ..] if !command.namespace.is_empty() => command.verb = Verb::UseNamespace,
            ["config", "use-context", context] | ["ctx", context] => return Some(Self::use_context(context)),
            ["project" | "ns", namespace] => return Some(Self::use_namespace(namespace)),
            [verb, ..] if OTHER_VERBS.contains(&verb) => {}
            _ => return None,
        }
        command.take_rest(rest);
        Some(command)
    }

    /// Reads the words after any other program's name.
    pub fn other(program: &str, arguments: &str) -> Self {
        let program = program.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe");
        let Self { program, words, unit, namespace, .. } = Self::of_any(program, arguments).0;
        let is_other_program = !matches!(program.as_str(), "date" | "date;" | "systemctl" | "");
        // To other programs `-n` means something else.
        let namespace = if matches!(program.as_str(), "helm" | "flux") { namespace } else { Str::default() };
        Self { program, words, unit, namespace, is_other_program, ..Self::default() }
    }

    /// Gives what follows the command on its line, too.
    fn of_any<'a>(program: &str, arguments: &'a str) -> (Self, &'a str) {
        let (words, rest) = shell_words(arguments);
        let mut command = Self { program: program.into(), ..Self::default() };
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if !word.starts_with('-') {
                command.words.push(word.into());
                continue;
            }
            // `journalctl -xeu kubelet`
            let is_unit = program == "journalctl" && !word.starts_with("--") && word.ends_with('u');
            let (flag, value) = if is_unit { ("-u", None) } else { split_flag(word) };
            let takes_value =
                VALUE_FLAGS.contains(&flag) || OTHER_VALUE_FLAGS.contains(&flag) || (program, flag) == ("helm", "-f");
            let value = value.or_else(|| takes_value.then(|| words.next()).flatten());
            command.take_flag(flag, value.unwrap_or_default());
        }
        (command, rest)
    }

    /// The systemd unit whose journal it prints.
    pub fn unit(&self) -> Option<&str> {
        (self.program == "journalctl" && !self.unit.is_empty()).then(|| self.unit.trim_end_matches(".service"))
    }

    pub fn is_of_cluster(&self) -> bool {
        TOOLS.contains(&self.program.as_str())
    }

    /// Whether it prints a log, and is not `kubectl logs`.
    pub fn prints_a_log(&self) -> bool {
        match self.program.as_str() {
            "docker" | "crictl" | "podman" | "nerdctl" => self.words.first().is_some_and(|verb| verb == "logs"),
            "cat" | "tail" | "head" | "less" | "grep" => self.words.iter().any(|file| file.contains("log")),
            program => matches!(program, "stern" | "kail" | "kubetail"),
        }
    }

    /// Whether it prints stored values.
    pub fn prints_data(&self) -> bool {
        let is_of_data = |word: &Str| {
            ["secret", "configmap", "token", "password", "credentials"].iter().any(|part| word.contains(part))
                || matches!(word.as_str(), "cm" | "config" | "values" | "template" | "manifest")
                || PRINTERS.contains(&word.as_str())
        };
        !self.prints_a_log() && (PRINTERS.contains(&self.program.as_str()) || self.words.iter().any(is_of_data))
    }

    pub fn use_namespace(namespace: &str) -> Self {
        Self { verb: Verb::UseNamespace, namespace: namespace.into(), ..Self::default() }
    }

    pub fn use_context(context: &str) -> Self {
        Self { verb: Verb::UseContext, context: context.into(), ..Self::default() }
    }

    /// Whether its output holds every object of its resources, in its namespace or in all.
    pub fn lists_all(&self) -> bool {
        matches!(self.verb, Verb::Get | Verb::Describe) && self.names.is_empty() && !self.is_filtered
    }

    fn take_flag(&mut self, flag: &str, value: &str) {
        let is_on = value != "false";
        match flag {
            // A variable such as $NS tells that there is a namespace, but not which.
            "-n" | "--namespace" if is_name(value) => self.namespace = value.into(),
            "-n" | "--namespace" => self.is_filtered = true,
            "-A" | "--all-namespaces" => self.all_namespaces = is_on,
            "-u" | "--unit" => self.unit = value.into(),
            "--context" => self.context = value.into(),
            "-o" | "--output" => self.output = value.into(),
            "-l" | "--selector" => (self.selector, self.is_filtered) = (value.into(), true),
            "--field-selector" | "-w" | "--watch" | "--watch-only" | "--for" | "--types" | "-f" => {
                self.is_filtered = true
            }
            "-c" | "--container" => self.container = value.into(),
            "-p" | "--previous" => self.previous = is_on,
            "--all-containers" => self.all_containers = is_on,
            _ => {}
        }
    }

    fn take_targets(&mut self, verb: Verb, targets: &[&str]) {
        self.verb = verb;
        for (index, target) in targets.iter().enumerate() {
            match target.split_once('/') {
                Some((resource, name)) => {
                    self.resources.extend(Some(resource.into()).filter(|new| !self.resources.contains(new)));
                    self.names.push(name.into());
                }
                None if index == 0 => self.resources.extend(target.split(',').map(Into::into)),
                None => self.names.push((*target).into()),
            }
        }
    }

    fn take_log_target(&mut self, targets: &[&str]) {
        self.verb = Verb::Logs;
        let target = targets.first().map(|target| target.split_once('/').unwrap_or(("pod", target)));
        self.resources.extend(target.map(|(resource, _)| resource.into()));
        self.names.extend(target.map(|(_, name)| name.into()));
        if let Some(container) = targets.get(1).filter(|_| self.container.is_empty()) {
            self.container = (*container).into();
        }
    }

    /// What follows the command on its line: a pipe, a redirection or another command.
    fn take_rest(&mut self, rest: &str) {
        let rest = rest.replace("2>&1", "");
        let keeps_all = |stage: &str| {
            matches!(stage.split_whitespace().next(), None | Some("cat" | "less" | "more" | "tee" | "sort" | "column"))
        };
        self.is_filtered |= !rest.split('|').all(keeps_all);
        if (rest.contains(';') || rest.contains("&&")) && rest.split_whitespace().any(is_kubectl) {
            // The outputs run together, so only their own shape tells them apart.
            let is_elsewhere = !rest.contains(self.namespace.as_str());
            let namespace = if is_elsewhere { Str::default() } else { std::mem::take(&mut self.namespace) };
            *self = Self { namespace, program: "kubectl".into(), ..Self::default() };
        }
    }
}

/// `--namespace=shop`, `-owide`, `-n=shop`
fn split_flag(word: &str) -> (&str, Option<&str>) {
    match word.split_at_checked(2) {
        Some(("--", _)) => word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value))),
        Some((flag, value)) if !value.is_empty() => (flag, Some(value.strip_prefix('=').unwrap_or(value))),
        _ => (word, None),
    }
}

/// The words of the first command on a line, unquoted, and what follows it.
fn shell_words(text: &str) -> (Vec<String>, &str) {
    let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
    let mut rest = "";
    for (at, character) in text.char_indices() {
        match (quote, character) {
            (Some(open), _) if open == character => quote = None,
            (None, '\'' | '"') => quote = Some(character),
            (None, ' ' | '\t') => words.extend(Some(std::mem::take(&mut word)).filter(|word| !word.is_empty())),
            (None, '#') if word.is_empty() => break,
            (None, '>') if word.contains('<') => word.push(character),
            (None, '|' | ';' | '&' | '>') => {
                let is_descriptor = word == "2";
                rest = &text[at - usize::from(is_descriptor && text[..at].ends_with('2'))..];
                word.truncate(if is_descriptor { 0 } else { word.len() });
                break;
            }
            // Word processors turn `--` into a dash.
            (None, '–' | '—') if word.is_empty() => {
                word.push_str(if text[at..].chars().nth(2) == Some(' ') { "-" } else { "--" })
            }
            _ => word.push(character),
        }
    }
    words.extend(Some(word).filter(|word| !word.is_empty()));
    (words, rest)
}
