//! Finds a controller among the pods and workloads. People install them in any namespace and mirror their images, so
//! neither is assumed.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;

use crate::facts::pulls::repository_and_tag;
use crate::model::kinds::rolls_out;
use crate::model::{Cluster, Container, Evidence, Found, Labels, Pod, PodSpec, Subject, Truth, Workload};

/// One container of a pod or a pod template.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub container: &'a Container,
    pub labels: &'a Labels,
    /// The image without its tag and digest.
    pub repository: &'a str,
    pub tag: &'a str,
    index: usize,
    is_alone: bool,
}

impl<'a> Program<'a> {
    fn first(spec: &'a PodSpec, labels: &'a Labels, wanted: impl Fn(&Program) -> bool) -> Option<Self> {
        let programs = spec.containers.iter().enumerate().map(|(index, container)| {
            let (repository, tag) = repository_and_tag(&container.image);
            Self { container, labels, repository, tag, index, is_alone: spec.containers.len() == 1 }
        });
        programs.into_iter().find(|program| wanted(program))
    }

    /// The last part of the image's name.
    pub fn image(&self) -> &'a str {
        self.repository.rsplit('/').next().unwrap_or_default()
    }

    /// Whether the image, the container or the pod's name label says so. The last two survive a renamed image.
    pub fn is_called(&self, name: &str) -> bool {
        self.image().contains(name) || self.container.name.contains(name) || self.is_alone && self.app().contains(name)
    }

    pub fn app(&self) -> &'a str {
        ["app.kubernetes.io/name", "k8s-app", "app"].iter().find_map(|key| self.labels.get(key)).unwrap_or_default()
    }

    pub fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.container.command.iter().chain(&self.container.args).flat_map(|word| word.split_whitespace())
    }

    /// The value of `--name=value` or `--name value`; `true` for a bare switch.
    pub fn flag(&self, name: &str) -> Option<&'a str> {
        let mut words = self.words();
        let rest = words.by_ref().find_map(|word| {
            let rest = word.strip_prefix('-')?.trim_start_matches('-').strip_prefix(name)?;
            (rest.is_empty() || rest.starts_with('=')).then_some(rest)
        })?;
        rest.strip_prefix('=').or_else(|| words.next().filter(|next| !next.starts_with('-'))).or(Some("true"))
    }

    pub fn env(&self, name: &str) -> Option<&'a str> {
        self.container.env.iter().find(|variable| variable.name == name).map(|variable| variable.value.as_str())
    }

    pub fn version(&self) -> Option<Version> {
        let mut numbers = self.tag.trim_start_matches('v').split(['.', '-', '+']).map(|part| part.parse().ok());
        Some((numbers.next()??, numbers.next()??, numbers.next().flatten().unwrap_or(0)))
    }
}

pub type Version = (u32, u32, u32);

/// All that runs one program in one namespace.
#[derive(Clone)]
pub struct Install<'a> {
    pub namespace: &'a str,
    /// From a ready pod if there is one.
    pub program: Program<'a>,
    pub image: Evidence,
    pub owner: Subject,
    pub pods: Vec<&'a Found<Pod>>,
    pub workloads: Vec<&'a Found<Workload>>,
}

impl<'a> Install<'a> {
    pub fn all(cluster: &'a Cluster, wanted: impl Fn(&Program) -> bool + Sync) -> Vec<Self> {
        let running = cluster.snapshot.pods.par_iter().filter(|pod| !pod.is_finished());
        let mut pods: Vec<_> =
            running.filter_map(|pod| Some((pod, Program::first(&pod.spec, pod.labels(), &wanted)?))).collect();
        pods.sort_by_key(|(pod, _)| !pod.is_ready());
        let mut installs = BTreeMap::new();
        for (pod, program) in pods {
            let namespace = pod.namespace();
            let image = || pod.cite(format!("spec.containers[{}].image", program.index));
            let new = || Self::new(namespace, program, image(), cluster.top_owner(pod));
            installs.entry(namespace).or_insert_with(new).pods.push(pod);
        }
        let is_lasting = |workload: &&Found<Workload>| rolls_out(&workload.kind);
        for workload in cluster.snapshot.workloads.iter().filter(is_lasting) {
            let Some(program) = Program::first(&workload.template().spec, workload.pod_labels(), &wanted) else {
                continue;
            };
            let image = || workload.cite(format!("spec.template.spec.containers[{}].image", program.index));
            let new = || Self::new(workload.namespace(), program, image(), workload.subject());
            installs.entry(workload.namespace()).or_insert_with(new).workloads.push(workload);
        }
        installs.into_values().collect()
    }

    pub fn first(cluster: &'a Cluster, wanted: impl Fn(&Program) -> bool + Sync) -> Option<Self> {
        Self::all(cluster, wanted).into_iter().find_or_first(|install| !install.is_down())
    }

    /// Pods that are known to belong together, by their first container.
    pub fn of_pods(cluster: &Cluster, mut pods: Vec<&'a Found<Pod>>) -> Option<Self> {
        pods.sort_by_key(|pod| !pod.is_ready());
        let pod = *pods.first()?;
        let program = Program::first(&pod.spec, pod.labels(), |_| true)?;
        Some(Self {
            pods,
            ..Self::new(pod.namespace(), program, pod.cite("spec.containers[0].image"), cluster.top_owner(pod))
        })
    }

    /// Whether the input shows what each pod runs. A table of pods does not.
    pub fn are_all_shown(cluster: &Cluster) -> bool {
        let is_complete = |kind| cluster.coverage.is_complete(kind, "");
        let by_pods = || cluster.pods.iter().all(|pod| pod.knows("spec.containers.image"));
        let by_workloads =
            || cluster.workloads.iter().all(|workload| workload.knows("spec.template.spec.containers.image"));
        is_complete("Pod") && by_pods() || is_complete("Deployment") && is_complete("DaemonSet") && by_workloads()
    }

    fn new(namespace: &'a str, program: Program<'a>, image: Evidence, owner: Subject) -> Self {
        Self { namespace, program, image, owner, pods: Vec::new(), workloads: Vec::new() }
    }

    pub fn is_down(&self) -> bool {
        match self.pods.first() {
            Some(readiest) => readiest.readiness() == Truth::No,
            None => self.workloads.iter().all(|workload| {
                workload.metadata.is_live()
                    && workload.knows("status.readyReplicas")
                    && workload.status.ready_replicas == 0
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::lenient;

    #[test]
    fn reads_flags_and_versions_in_their_usual_spellings() {
        let container = "{image: 'mirror:5000/lb/controller:0.14.9-debian-12@sha256:ab', \
                         args: [--lb-class-x=no, --lb-class, mine, --quiet, --port=1]}";
        let spec: PodSpec = lenient::from_value(&crate::testing::value(&format!("containers: [{container}]"))).unwrap();
        let labels = Labels::default();
        let program = Program::first(&spec, &labels, |_| true).unwrap();
        assert_eq!((program.image(), program.version()), ("controller", Some((0, 14, 9))));
        let flags = ["lb-class", "quiet", "port", "lb"].map(|name| program.flag(name));
        assert_eq!(flags, [Some("mine"), Some("true"), Some("1"), None]);
    }
}
