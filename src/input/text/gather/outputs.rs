//! Once all objects are known, this decides which outputs are a container's log, and what the others are about.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::logs::{default_container, node_of};
use crate::input::text::describe::placeholder;
use crate::input::text::output::{About, PastedOutput, words};
use crate::input::text::{names, speech};
use crate::model::{Cluster, Found, Gap, Log, LogSource, Output, Pod, Snapshot, Str, Subject};

/// A sentence with one of these words speaks of a part of the platform, and not of the pod that waits for it.
const OF_PLATFORM: [&str; 8] =
    ["controller", "operator", "plugin", "driver", "provisioner", "autoscaler", "webhook", "scheduler"];
/// In a paste with more pods than this, only a pod's whole name in the sentence tells whose a log is.
const MOST_PODS_TO_GUESS_FROM: usize = 500;

/// The snapshot's logs have to be sorted afterwards.
pub fn add_to(snapshot: &mut Snapshot, mut pasted: Vec<PastedOutput>) {
    if !snapshot.is_empty() || !snapshot.logs.is_empty() {
        pasted.retain(|output| !output.is_slip);
    }
    let cluster = Cluster::new(snapshot, &[]);
    let mut taken: BTreeSet<LogSource> = cluster.logs.iter().map(|log| log.source.clone()).collect();
    let (mut logs, mut outputs) = (Vec::new(), Vec::new());
    // A container has one log. Of several pieces, one that shows a failure is it, and the others stand beside it.
    pasted.sort_by_cached_key(|it| it.about == About::Container && !speech::speaks_of_failure(&it.text.body));
    for output in pasted {
        let source = (output.about == About::Container).then(|| container_of(&cluster, &output)).flatten();
        match source {
            Some(source) if taken.insert(source.clone()) => logs.push(Log::new(source, output.text, output.origin)),
            _ => {
                let pod = source.map(|source| Subject::new("Pod", &source.namespace, &source.pod));
                let subject = pod.unwrap_or_else(|| subject_of(&cluster, &output));
                outputs.push(Output { program: output.program, subject, text: output.text });
            }
        }
    }
    if logs.iter().any(|log| log.source.pod == placeholder("Pod")) {
        let reason = "the paste does not name it, so `POD-NAME` stands for it; add `kubectl describe pod NAME`";
        snapshot.gaps.push(Gap::new("the pod that wrote the log", reason));
    }
    outputs.sort_by_key(|output| (output.text.file, output.text.first_line));
    snapshot.logs.append(&mut logs);
    snapshot.outputs.append(&mut outputs);
}

fn container_of(cluster: &Cluster, output: &PastedOutput) -> Option<LogSource> {
    let sentence = words(&output.introduction).collect_vec();
    let body = || output.text.body.lines().map(str::trim_start);
    let is_called_log =
        sentence.iter().any(|word| matches!(*word, "log" | "logs")) || body().any(speech::is_failed_exec);
    // Several lines that follow a crashing pod's row with no word between are its log, whatever their form.
    let follows_crash = || {
        let has_restarted = |pod: &Found<Pod>| is_failing(pod) && pod.statuses().any(|(.., it)| it.restart_count > 0);
        output.introduction.is_empty() && body().nth(2).is_some() && cluster.pods.iter().any(has_restarted)
    };
    if !is_called_log && !body().any(speech::is_printed) && !follows_crash() {
        return None;
    }
    let previous = sentence.iter().any(|word| matches!(*word, "previous"));
    let Some(pod) = pod_of(cluster, &sentence, is_called_log) else {
        let is_pod =
            |word: &str| names::stem_of_pod(word).is_some() || is_called_log && names::is_of_stateful_set(word);
        let name = sentence.iter().find(|word| is_pod(word));
        let pod: Str = name.map_or_else(|| unshown_pod(cluster, &sentence), |name| (*name).into());
        let namespaces =
            cluster.pods.iter().map(|pod| pod.namespace()).chain(cluster.workloads.iter().map(|it| it.namespace()));
        let namespace = namespaces.filter(|name| !name.is_empty()).all_equal_value().unwrap_or("default").into();
        let is_of_pod = is_called_log || sentence.contains(&"pod") && body().any(speech::is_stamped);
        let is_unshown = name.is_some() || is_of_pod && cluster.pods.iter().all(|other| other.name() != pod);
        return is_unshown.then(|| LogSource { namespace, pod, container: Str::default(), previous });
    };
    let statuses = || pod.statuses().map(|(.., status)| status);
    let named = statuses().find(|status| !status.name.is_empty() && sentence.contains(&status.name.as_str()));
    let crashing = || statuses().filter(|status| !status.ready && status.restart_count > 0).exactly_one().ok();
    let container = named.or_else(crashing).map_or_else(|| default_container(pod), |status| &status.name);
    Some(LogSource { namespace: pod.namespace().into(), pod: pod.name().into(), container: container.into(), previous })
}

/// What stands for a pod that is not shown: the only workload in a paste without pods, or else a placeholder.
fn unshown_pod(cluster: &Cluster, sentence: &[&str]) -> Str {
    let is_its = cluster.pods.is_empty() && !sentence.iter().any(|word| OF_PLATFORM.contains(word));
    let only = cluster.workloads.iter().exactly_one().ok().filter(|_| is_its);
    only.map_or_else(|| placeholder("Pod"), |workload| workload.subject().kubectl_name()).into()
}

/// The pod that the sentence names, or else the only one that the paste is about.
fn pod_of<'a>(cluster: &Cluster<'a>, sentence: &[&str], is_called_log: bool) -> Option<&'a Found<Pod>> {
    let pods = &cluster.snapshot.pods;
    let named = pods.iter().find(|pod| sentence.contains(&pod.name()));
    if named.is_some() || pods.len() > MOST_PODS_TO_GUESS_FROM {
        return named;
    }
    let started = pods.iter().filter(|pod| has_log(pod) && !cluster.is_manifest(pod)).collect_vec();
    let of_one_workload = |is_candidate: &dyn Fn(&Found<Pod>) -> bool| {
        let candidates = started.iter().copied().filter(|pod| is_candidate(pod));
        candidates.clone().map(|pod| cluster.top_owner(pod)).all_equal_value().ok()?;
        candidates.min_by_key(|pod| (!is_failing(pod), !is_described(pod)))
    };
    let is_called = |pod: &Found<Pod>| sentence.contains(&cluster.top_owner(pod).name.as_str());
    let is_hinted = |pod: &Found<Pod>| pod.name().split('-').any(|part| part.len() > 2 && sentence.contains(&part));
    let by_words = of_one_workload(&is_called).or_else(|| of_one_workload(&|pod| is_hinted(pod) && is_failing(pod)));
    if by_words.is_some() || sentence.iter().any(|word| OF_PLATFORM.contains(word)) {
        return by_words;
    }
    let by_hint = || of_one_workload(&is_hinted).filter(|_| is_called_log);
    let described =
        || of_one_workload(&|pod| is_described(pod) && pod.metadata.pasted && (is_called_log || is_failing(pod)));
    let only = || of_one_workload(&|_| true).filter(|_| is_called_log && started.len() == pods.len());
    by_hint().or_else(described).or_else(|| of_one_workload(&is_failing)).or_else(only)
}

fn has_log(pod: &Found<Pod>) -> bool {
    pod.status.phase != "Pending"
        || pod.statuses().any(|(.., status)| status.restart_count > 0 || status.state.waiting.is_none())
}

fn is_failing(pod: &Found<Pod>) -> bool {
    !pod.is_ready() && pod.status.phase != "Succeeded"
}

fn is_described(pod: &Found<Pod>) -> bool {
    pod.knows("spec.tolerations") && pod.knows("status.qosClass")
}

fn subject_of(cluster: &Cluster, output: &PastedOutput) -> Subject {
    match &output.about {
        About::Host(host) => {
            let only_down = || cluster.snapshot.nodes.iter().filter(|node| node.is_down()).exactly_one().ok();
            let known =
                node_of(cluster, host).or_else(|| only_down().filter(|_| host.is_empty()).map(|node| node.name()));
            let unknown = if host.is_empty() { placeholder("Node") } else { host.to_string() };
            Subject::new("Node", "", known.unwrap_or(&unknown))
        }
        About::Object(subject) if subject.namespace.is_none() => {
            let objects = cluster.objects().into_iter();
            let namesakes = objects.filter(|object| object.kind == subject.kind && object.name() == subject.name);
            namesakes.exactly_one().map_or_else(|_| subject.clone(), |object| object.subject())
        }
        About::Object(subject) => subject.clone(),
        About::Program => Subject::new("Command", "", &output.program),
        About::Container => Subject::new("Log", "", output.text.file_name()),
    }
}
