//! This module tells the masker what an input holds: the secrets, which it hides wherever they stand, and the names,
//! which it leaves.

use foldhash::HashSet;
use itertools::Itertools;
use rayon::prelude::*;

use super::reread::Sources;
use super::{Error, yaml};
use crate::mask::Known;
use crate::model::alert::Alert;
use crate::model::{Container, EnvVar, Found, Labels, Meta, PodSpec, Resource, Snapshot, each_list};

/// How many objects one task reads. It is fixed, so that the result is the same at any thread count.
const CHUNK_SIZE: usize = 2048;

/// What one task has gathered.
#[derive(Default)]
struct Gathered {
    names: Known,
    secrets: Known,
}

/// Call it before anything of the input is printed or written.
pub fn remember(sources: Sources) -> Result<(), Error> {
    let snapshots = &sources.dataset.snapshots;
    let mut gathered: Vec<_> = snapshots.par_iter().flat_map_iter(of_snapshot).collect();
    // A snapshot keeps only the head of a Secret.
    let secrets = snapshots.iter().flat_map(|snapshot| snapshot.others("Secret")).map(|secret| secret.origin);
    let secrets = sources.map(secrets, |_, text| yaml::to_value(text, sources.limits).ok())?;
    let mut own = Gathered::default();
    secrets.iter().filter_map(|(_, secret)| secret.as_ref()).for_each(|secret| own.secrets.secret(secret));
    gathered.push(own);
    // The names go first, because a secret that is also a name is left out.
    let (names, secrets): (Vec<_>, Vec<_>) = gathered.into_iter().map(|it| (it.names, it.secrets)).unzip();
    for known in names.into_iter().chain(secrets) {
        known.remember();
    }
    Ok(())
}

fn of_snapshot(snapshot: &Snapshot) -> Vec<Gathered> {
    let mut gathered = vec![of_the_rest(snapshot)];
    each_list!(snapshot => |list| gathered.par_extend(list.par_chunks(CHUNK_SIZE).map(of_metadata)));
    gathered
        .par_extend(snapshot.pods.par_chunks(CHUNK_SIZE).map(|pods| of_specs(&mut pods.iter().map(|pod| &pod.spec))));
    let workloads = snapshot.workloads.par_chunks(CHUNK_SIZE);
    gathered.par_extend(workloads.map(|workloads| of_specs(&mut workloads.iter().map(|it| &*it.template().spec))));
    gathered.par_extend(snapshot.logs.par_chunks(CHUNK_SIZE).map(|logs| {
        let mut gathered = Gathered::default();
        logs.iter().for_each(|log| gathered.secrets.text(&log.tail.body));
        gathered
    }));
    gathered
}

fn of_metadata<T: Resource>(objects: &[Found<T>]) -> Gathered {
    let mut names = Known::default();
    let metas = objects.iter().filter(|object| object.kind != "Event").map(|object| object.meta());
    let mut last: Option<&Meta> = None;
    for meta in metas {
        names.name(&meta.name);
        names.name(&meta.uid);
        if last.is_none_or(|last| last.namespace != meta.namespace || last.labels != meta.labels) {
            names.name(&meta.namespace);
            meta.labels.iter().for_each(|(_, value)| names.name(value));
        }
        last = Some(meta);
    }
    Gathered { names, ..Gathered::default() }
}

fn of_the_rest(snapshot: &Snapshot) -> Gathered {
    let mut gathered = Gathered::default();
    // A mistyped selector is no label of any object, and a finding has to show it.
    let selectors = snapshot.services.iter().map(|service| &service.spec.selector);
    selectors.flat_map(Labels::iter).for_each(|(_, value)| gathered.names.name(value));
    let manifests = snapshot.manifests.iter().filter(|manifest| manifest.kind == "Secret");
    manifests.for_each(|manifest| gathered.secrets.secret(&manifest.body));
    // `Checkout5xx` has the form of a password.
    let listed = snapshot.records.iter().flat_map(|record| Alert::all_in(record)).map(|alert| alert.name());
    let recorded = snapshot.series.iter().filter_map(|series| series.labels["alertname"].as_str());
    listed.chain(recorded).for_each(|name| gathered.names.name(name));
    gathered
}

/// Neighbours mostly have the same containers and variables, and each is read once.
fn of_specs(specs: &mut dyn Iterator<Item = &PodSpec>) -> Gathered {
    let (mut gathered, mut seen) = (Gathered::default(), HashSet::default());
    let lists = specs.map(|spec| [&spec.containers, &spec.init_containers]).dedup();
    for container in lists.flatten().flatten() {
        gathered.add_container(container);
        container.env.iter().filter(|variable| seen.insert(*variable)).for_each(|it| gathered.add_variable(it));
    }
    gathered
}

impl Gathered {
    fn add_container(&mut self, container: &Container) {
        self.names.name(&container.name);
        self.names.name(&container.image);
        self.secrets.command(container.command.iter().chain(container.args.iter()).map(|word| word.as_str()));
    }

    fn add_variable(&mut self, variable: &EnvVar) {
        self.names.name(&variable.name);
        self.secrets.variable(&variable.name, &variable.value);
        for source in variable.value_from.iter().flat_map(|from| from.secret.iter().chain(&from.config_map)) {
            self.names.name(&source.name);
            self.names.name(&source.key);
        }
    }
}
