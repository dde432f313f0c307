//! A pod refers to a ConfigMap, a Secret or a key that does not exist.

use serde_json::json;

use super::affected::Affected;
use super::config_references::{ConfigReference, references};
use super::{PodRule, SETTLED, is_older_than, last_warning};
use crate::facts::container::containers_of;
use crate::facts::names::near_miss;
use crate::facts::startup::awaits_sandbox;
use crate::mask::pattern;
use crate::model::similar;
use crate::model::{Cluster, Code, Effect, Evidence, Finding, Fix, Found, Pod, Reason, Severity, Subject};
use crate::rules::checks::recovery;
use crate::wording::shell::{self, kubectl_in, sh};
use crate::wording::words::some;

pub const CODE: Code = Code {
    id: "pod.missing-config",
    effect: Effect::PodsFail,
    title: "A pod refers to a ConfigMap, a Secret or a key that does not exist",
    fires: "The kubelet cannot build a container's environment or mount a volume, and says what is missing. Where its \
            message is gone, the pod's references are looked up among the ConfigMaps and Secrets that were listed.",
    quiet: "A mount that failed while the Secret was still being issued, and then worked. An optional reference.",
    advice: "Create what is missing in the pod's own namespace, or correct the reference. The kubelet retries by itself.",
};

pub const SHARED: Code = Code {
    id: "config.missing",
    effect: Effect::Blocks,
    title: "A ConfigMap, a Secret or a key that several workloads need does not exist",
    fires: "The pods of two or more workloads cannot start without it.",
    quiet: "One that a single workload needs, which is the reason of that workload's finding.",
    advice: "Create it. The pods then start by themselves.",
};

pub(super) const RULE: PodRule = PodRule { applies: |facts, pod| applies(facts, pod), explain };

pub fn applies(cluster: &Cluster, pod: &Found<Pod>) -> bool {
    missing(cluster, pod).is_some()
}

struct MissingConfig {
    kind: &'static str,
    /// The kubelet leaves it out when a volume's key is missing.
    name: Option<String>,
    key: Option<String>,
    /// A storage driver's Secret has a namespace of its own.
    namespace: Option<String>,
}

fn parse(message: &str) -> Option<MissingConfig> {
    let forms = [
        pattern!(r#"(?<kind>configmap|secret)s? \\?"(?<name>[^"\\]+)\\?" not found"#),
        pattern!(r"(?i)couldn't find key (?<key>\S+) in (?<kind>ConfigMap|Secret) [^/\s]+/(?<name>\S+)"),
        pattern!(r"references non-existent (?<kind>config|secret) key: (?<key>\S+)"),
    ];
    let parts = forms.iter().find_map(|form| form.captures(message))?;
    let part = |name| parts.name(name).map(|part| part.as_str().to_string());
    let kind = if parts["kind"].eq_ignore_ascii_case("secret") { "Secret" } else { "ConfigMap" };
    let namespace = message.split_once(" in the namespace ").and_then(|(_, rest)| rest.split_once(" with error"));
    Some(MissingConfig {
        kind,
        name: part("name"),
        key: part("key"),
        namespace: namespace.map(|(name, _)| name.into()),
    })
}

fn missing(cluster: &Cluster, pod: &Found<Pod>) -> Option<(MissingConfig, Evidence)> {
    let told =
        |reason: &str| last_warning(cluster, pod, |event| event.reason == reason && parse(event.text()).is_some());
    if let Some(container) =
        containers_of(pod).find(|container| container.is_waiting_for(&["CreateContainerConfigError"]))
    {
        return match container.waiting()?.message.as_str() {
            "" => told("Failed").map_or_else(|| unlisted(cluster, pod), |it| Some((parse(it.text())?, it.cite_text()))),
            message => Some((parse(message)?, container.cite("state.waiting.message"))),
        };
    }
    if !awaits_sandbox(pod) || !is_older_than(cluster, pod, SETTLED) {
        return None;
    }
    // Volumes are mounted before the sandbox is made, so a later failure of that means that the mount worked.
    let sandbox = last_warning(cluster, pod, |event| event.reason == "FailedCreatePodSandBox");
    let Some(event) = told("FailedMount") else {
        return unlisted(cluster, pod).filter(|_| sandbox.is_none() && is_older_than(cluster, pod, super::PATIENCE));
    };
    let mut found = parse(event.text()).filter(|_| sandbox.is_none_or(|it| it.last_seen() <= event.last_seen()))?;
    let volume = pod.spec.volumes.iter().find(|volume| event.text().contains(&format!("volume \"{}\"", volume.name)));
    found.name = found.name.or_else(|| Some(volume?.secret.as_ref().or(volume?.config_map.as_ref())?.name.to_string()));
    Some((found, event.cite_text()))
}

/// For when the kubelet's message is not in the input. A bundle may hold only the ConfigMaps that exist and matter,
/// so the list counts as whole only with the one that every namespace has.
fn unlisted(cluster: &Cluster, pod: &Found<Pod>) -> Option<(MissingConfig, Evidence)> {
    let namespace = pod.namespace();
    let is_listed = |kind| {
        cluster.coverage.is_complete(kind, namespace)
            && (kind == "Secret" || cluster.other(kind, namespace, "kube-root-ca.crt").is_some())
    };
    let is_absent =
        |it: &ConfigReference| is_listed(it.kind) && cluster.other(it.kind, namespace, &it.target.name).is_none();
    let reference = references(&pod.spec).into_iter().find(|it| !it.target.optional && is_absent(it))?;
    let evidence =
        containers_of(pod).next().map_or_else(|| pod.cite("status.phase"), |container| container.cite("state"));
    Some((
        MissingConfig {
            kind: reference.kind,
            name: Some(reference.target.name.to_string()),
            key: None,
            namespace: None,
        },
        evidence,
    ))
}

fn explain(affected: &Affected) -> Option<Finding> {
    let (MissingConfig { kind, name, key, namespace }, evidence) = missing(affected.facts, affected.pod)?;
    let namespace = namespace.as_deref().unwrap_or(affected.pod.namespace());
    let object = Subject::new(kind, namespace, name.as_deref().unwrap_or("FILL_IN_NAME"));
    let title = if name.is_some() { object.to_string() } else { format!("a mounted {kind}") };
    let (reason, cause, create) = match &key {
        Some(key) => {
            let field = if kind == "Secret" { "stringData" } else { "data" };
            let patch = shell::patch(&object, "merge", &json!({field: {key: "FILL_IN_VALUE"}}));
            (
                Reason::KeyMissing,
                format!("{title} has no key {key}"),
                Fix::run("Add the key, or correct the reference", patch),
            )
        }
        None => {
            let (reason, noun) = if kind == "Secret" {
                (Reason::SecretMissing, "secret generic")
            } else {
                (Reason::ConfigMissing, "configmap")
            };
            let rest = sh!("{} --from-literal=FILL_IN_KEY=FILL_IN_VALUE", shell::name(&object.name, "FILL_IN_NAME"));
            let create = format!("{} create {noun} {rest}", kubectl_in(namespace));
            (
                reason,
                format!("{title} does not exist"),
                Fix::run("Create it, or correct the reference; the pods then start by themselves", create),
            )
        }
    };
    let (note, correction) = match &key {
        Some(key) => other_keys(affected, &object, key),
        None => other_name(affected, &object),
    };
    let root = Finding::new(&SHARED, Severity::Info, object.clone(), format!("{cause}, and several workloads need it"));
    let root = key.iter().fold(root, |root, key| root.keyed(key));
    let root = root.reason(reason).details("note", note.clone()).cite(evidence.clone()).fix(create.clone());
    let finding = affected
        .finding(&CODE, format!("cannot start: {cause}"))
        .reason(reason)
        .value("key", key)
        .related(name.as_ref().map(|_| object))
        .details("note", note)
        .cite(evidence)
        .fixes(correction)
        .fix(create)
        .shares_cause(name.map(|_| root.verify(recovery(&affected.subject))));
    Some(finding)
}

/// A note on the name that was probably meant, and the fix that refers to it.
fn other_name(affected: &Affected, object: &Subject) -> (Option<String>, Option<Fix>) {
    let (cluster, kind, namespace) = (affected.facts, object.kind.as_str(), object.namespace());
    if cluster.other(kind, namespace, &object.name).is_some() {
        return (
            Some(format!("{object} is in the snapshot, so it may have been created since the kubelet last tried")),
            None,
        );
    }
    let Some(near) = near_miss(&cluster.others, kind, namespace, &object.name) else {
        let elsewhere = cluster.other(kind, "default", &object.name).filter(|_| namespace == affected.pod.namespace());
        return (
            elsewhere.map(|it| format!("{} exists, but a pod can use only those of its own namespace", it.subject())),
            None,
        );
    };
    let fix = repoint(affected, object, "", &object.name, near.name());
    (Some(format!("{} exists, and may be what was meant", near.subject())), fix)
}

fn other_keys(affected: &Affected, object: &Subject, key: &str) -> (Option<String>, Option<Fix>) {
    let data =
        affected.facts.other(&object.kind, object.namespace(), &object.name).and_then(|it| it.body["data"].as_object());
    let Some(keys) = data.filter(|data| !data.is_empty()) else { return (None, None) };
    let near = keys.keys().find(|own| similar::is_near_miss(key, own));
    (
        Some(format!("its keys are {}", some(keys.keys()))),
        near.and_then(|near| repoint(affected, object, key, key, near)),
    )
}

/// Changes the name in each of the template's references to an object or, given a key, that key.
fn repoint(affected: &Affected, object: &Subject, key: &str, old: &str, new: &str) -> Option<Fix> {
    let all = references(&affected.workload?.template().spec);
    let own = all.iter().filter(|it| {
        it.kind == object.kind && it.target.name == object.name && (key.is_empty() || it.target.key == key)
    });
    let pointers =
        own.map(|it| if key.is_empty() { it.pointer.clone() } else { it.pointer.replace("Ref/name", "Ref/key") });
    let steps: Vec<_> =
        pointers.flat_map(|at| [("test", at.clone(), json!(old)), ("replace", at, json!(new))]).collect();
    (!steps.is_empty()).then(|| affected.edit_by_steps(format!("If {new} is what was meant, refer to that"), steps))
}

#[cfg(test)]
mod tests {
    use crate::model::Reason;
    use crate::rules::pod::fixtures::*;
    use crate::testing::{Dump, assert_says};

    fn broken(message: &str) -> Dump {
        web(&waiting("CreateContainerConfigError", message))
    }

    const USES_ENV: &str = "{containers: [{name: web, envFrom: [{configMapRef: {name: web-evn}}]}]}";

    #[test]
    fn names_the_key_or_the_object_and_a_near_name() {
        let key = broken("couldn't find key dsn in Secret shop/db").finding("pod.missing-config");
        assert_says(&key, "Secret shop/db has no key dsn");
        let object = broken("configmap \"web-evn\" not found")
            .with("Deployment", "shop/web", &format!("spec: {{template: {{spec: {USES_ENV}}}}}"))
            .with("ConfigMap", "shop/web-env", "{}")
            .finding("pod.missing-config");
        assert_says(&object, "ConfigMap shop/web-env exists");
        assert_says(&object, "/spec/template/spec/containers/0/envFrom/0/configMapRef/name");
        assert_eq!([key.reason, object.reason], [Some(Reason::KeyMissing), Some(Reason::ConfigMissing)]);
    }

    #[test]
    fn without_a_message_the_list_tells_unless_the_reference_is_optional() {
        let listed = |spec: &str| {
            broken("").with("Pod", POD, &format!("spec: {spec}")).with("ConfigMap", "shop/kube-root-ca.crt", "{}")
        };
        assert_says(&listed(USES_ENV).finding("pod.missing-config"), "ConfigMap shop/web-evn does not exist");
        assert_eq!(
            listed(&USES_ENV.replace("web-evn", "web-evn, optional: true")).codes("pod."),
            ["pod.stuck-starting"]
        );
    }

    #[test]
    fn a_secret_that_two_workloads_need_is_one_root() {
        let needing = |name: &str| waiting("CreateContainerConfigError", &format!("secret \"{name}\" not found"));
        let both = |second: &str| web(&needing("db")).with("Pod", "shop/mailer", &status(&needing(second)));
        let root = both("db").finding("config.missing");
        assert_eq!((root.subject.to_string(), root.reason), ("Secret shop/db".into(), Some(Reason::SecretMissing)));
        assert_eq!(both("smtp").codes("config."), [""; 0]);
    }

    #[test]
    fn a_failed_mount_counts_only_while_the_pod_waits() {
        let message = "MountVolume.SetUp failed for volume \"tls\" : secret \"tls\" not found";
        let mounted = |status: &str| web(status).warning("Pod", POD, "FailedMount", message).diagnoses("pod.");
        assert_eq!(mounted(&waiting("ContainerCreating", "")), ["pod.missing-config"]);
        assert_eq!(mounted(&running("11:59:30")), [""; 0]);
    }

    #[test]
    fn a_storage_drivers_secret_is_created_where_the_driver_reads_it() {
        let message = "failed to find the secret smb in the namespace storage with error: secrets \"smb\" not found";
        let dump = web(&waiting("ContainerCreating", "")).warning("Pod", POD, "FailedMount", message);
        assert_says(&dump.finding("pod.missing-config"), "kubectl -n storage create secret generic smb");
    }
}
