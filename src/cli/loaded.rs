//! Commands work on `Loaded`, which holds the inputs once they are read and narrows them to one cluster and time.

use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use itertools::Itertools;
use jiff::Timestamp;

use super::input_args::{ChoiceArgs, InputArgs};
use super::output;
use crate::changes::Wholes;
use crate::input::reread::Sources;
use crate::input::{self, Input, Limits, Options, recognise};
use crate::model::{ClusterId, Dataset, Evidence, Snapshot, clock};
use crate::replay::{self, Analysis};
use crate::rules::Registry;
use crate::rules::custom::Pack;

const WHAT_TO_GIVE: &str = "\
give a bundle from `inquest collect`, a support bundle, or a file with the output of these commands:
  kubectl get pods,services,endpointslices -n NAMESPACE -o wide
  kubectl get events -n NAMESPACE
  kubectl describe pod POD -n NAMESPACE
  kubectl logs POD -n NAMESPACE --tail=100
an empty list can mean that kubectl was denied";

impl InputArgs {
    /// Loads the inputs, and keeps the snapshots of one cluster up to `--at`.
    pub fn load(&self) -> anyhow::Result<Loaded> {
        Loaded::read(&self.paths, self.limits.options())?.choose(&self.choice)
    }
}

pub struct Loaded {
    pub inputs: Vec<Input>,
    /// Never freed: a command ends the process, and freeing a large cluster object by object takes a second.
    pub dataset: std::mem::ManuallyDrop<Dataset>,
    pub limits: Limits,
}

impl Loaded {
    /// Loads every snapshot of every cluster, even if there is nothing to analyse in them.
    pub fn read(paths: &[PathBuf], options: Options) -> anyhow::Result<Self> {
        let open = |path: &PathBuf| Input::open(path).map(|input| input.with_keys(options.keys.clone()));
        Self::from_inputs(paths.iter().unique().map(open).try_collect()?, options)
    }

    pub fn from_inputs(inputs: Vec<Input>, mut options: Options) -> anyhow::Result<Self> {
        let style = ProgressStyle::with_template("reading {wide_bar} {percent:>3}%")?;
        options.progress = Some(ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear));
        let dataset = std::mem::ManuallyDrop::new(input::load(&inputs, &options)?);
        let loaded = Self { inputs, dataset, limits: options.limits };
        input::secrets::remember(loaded.sources())?;
        Ok(loaded)
    }

    /// Keeps one cluster's snapshots up to a time. Afterwards there is at least one.
    pub fn choose(self, choice: &ChoiceArgs) -> anyhow::Result<Self> {
        self.choose_with(choice, &[])
    }

    /// As [`Self::choose`], and rebuilds the state at these times too, where an audit log or a watch allows.
    pub fn choose_with(self, choice: &ChoiceArgs, times: &[Timestamp]) -> anyhow::Result<Self> {
        let times = times.iter().copied().chain(choice.at).collect_vec();
        let mut loaded = self.of_cluster(choice)?.rebuilt(&times)?.up_to(choice.at)?;
        replay::lend_logs(&mut loaded.dataset.snapshots);
        Ok(loaded)
    }

    /// Adds the states that an audit log or a watch shows between the snapshots.
    pub fn rebuilt(mut self, times: &[Timestamp]) -> anyhow::Result<Self> {
        replay::rebuild(&mut self.dataset, &self.inputs, &self.limits, times)?;
        Ok(self)
    }

    /// Keeps the chosen cluster's snapshots.
    pub fn of_cluster(mut self, choice: &ChoiceArgs) -> anyhow::Result<Self> {
        self.require_evidence()?;
        if let Some(name) = &choice.cluster {
            input::cloud::pick(&mut self.dataset.snapshots, name).map_err(anyhow::Error::msg)?;
        }
        let clusters = self.clusters();
        let names = || clusters.iter().map(|(id, members)| self.describe(id, members[0])).join(", ");
        let wanted: Vec<_> =
            clusters.iter().filter(|(id, _)| choice.cluster.as_ref().is_none_or(|name| id.label() == name)).collect();
        let members = match wanted[..] {
            [(_, members)] => members,
            [] => bail!("the inputs hold no cluster of that name; they hold: {}", names()),
            _ => bail!(
                "the inputs are of different clusters ({}); give one cluster's, or choose one with --cluster",
                names()
            ),
        };
        let mut indexes = 0..;
        self.dataset.snapshots.retain(|_| indexes.next().is_some_and(|index| members.contains(&index)));
        Ok(self)
    }

    /// A cluster without a name goes by a UID or a node, which mean little without the input that they come from.
    fn describe(&self, cluster: &ClusterId, snapshot: usize) -> String {
        let object = cluster.name.is_none().then(|| self.snapshots()[snapshot].objects().into_iter().next()).flatten();
        match object.map(|object| &self.inputs[self.dataset.file(object.origin.file).input]) {
            Some(input) => format!("{} in {}", cluster.label(), input.name),
            None => cluster.label().into(),
        }
    }

    pub fn up_to(mut self, at: Option<Timestamp>) -> anyhow::Result<Self> {
        let Some(at) = at else { return Ok(self) };
        let first = self.dataset.snapshots.first().and_then(|first| first.at);
        replay::cut_at(&mut self.dataset.snapshots, at);
        if self.dataset.snapshots.is_empty() {
            bail!(
                "nothing was known yet at that time; the first snapshot is of {}",
                first.map(clock::long).unwrap_or_default()
            );
        }
        Ok(self)
    }

    /// Drops snapshots with nothing in them, passing their gaps on, and fails if none is left.
    pub fn require_evidence(&mut self) -> anyhow::Result<()> {
        let (useful, empty): (Vec<_>, Vec<_>) = self.dataset.snapshots.drain(..).partition(recognise::holds_evidence);
        self.dataset.snapshots = useful;
        let gaps = empty.into_iter().flat_map(|snapshot| snapshot.gaps).unique();
        if let Some(latest) = self.dataset.snapshots.last_mut() {
            latest.gaps.extend(gaps);
            return Ok(());
        }
        let gaps = gaps.chain(input::unread::gap(&self.dataset));
        let reasons: String = gaps.take(10).map(|gap| format!("\n  {}: {}", gap.about, gap.reason)).collect();
        bail!(
            "found nothing to analyse in {}{reasons}\n{WHAT_TO_GIVE}",
            self.inputs.iter().map(|input| &input.name).join(", ")
        )
    }

    /// Each cluster, with the indexes of its snapshots.
    pub fn clusters(&self) -> Vec<(ClusterId, Vec<usize>)> {
        let mut clusters: Vec<(ClusterId, Vec<usize>)> = Vec::new();
        for (index, snapshot) in self.dataset.snapshots.iter().enumerate() {
            match clusters.iter_mut().find(|(id, _)| !id.conflicts_with(&snapshot.cluster)) {
                Some((id, members)) => {
                    id.absorb(&snapshot.cluster);
                    members.push(index);
                }
                None => clusters.push((snapshot.cluster.clone(), vec![index])),
            }
        }
        clusters
    }

    /// A misspelt namespace would otherwise give a result that finds no fault.
    pub fn require_namespace(&self, name: &str) -> anyhow::Result<()> {
        let holds = |snapshot: &Snapshot| {
            snapshot.journal.calls.iter().any(|call| call.subject.namespace() == name)
                || snapshot.objects().iter().any(|object| object.namespace() == name)
        };
        ensure!(
            self.snapshots().iter().rev().any(holds),
            "the input holds nothing in the namespace {name:?}; `inquest inspect` shows what was collected"
        );
        Ok(())
    }

    pub fn snapshots(&self) -> &[Snapshot] {
        &self.dataset.snapshots
    }

    pub fn latest(&self) -> anyhow::Result<&Snapshot> {
        self.snapshots().last().context("the inputs hold no snapshot")
    }

    /// The findings at the latest snapshot. Their evidence is not quoted yet.
    pub fn analyze(&self, own_rules: Pack) -> anyhow::Result<Analysis> {
        let rules = Registry::with(own_rules.judge(self.snapshots(), self.sources())?);
        let mut analysis =
            replay::analyze(&self.wholes(), self.snapshots(), &rules).context("the inputs hold no snapshot")?;
        analysis.gaps.extend(input::unread::gap(&self.dataset));
        if let Some(checked) = own_rules.check(self.latest()?, self.sources())? {
            analysis.add_checks(checked);
        }
        Ok(analysis)
    }

    /// For outputs that have no place for it, or where a reader might not look.
    pub fn note_unread(&self) {
        if let Some(gap) = input::unread::gap(&self.dataset) {
            output::note(format_args!("unchecked: {}: {}", gap.about, gap.reason));
        }
    }

    pub fn wholes(&self) -> Wholes<'_> {
        Wholes::new(self.sources())
    }

    pub fn sources(&self) -> Sources<'_> {
        Sources { inputs: &self.inputs, dataset: &self.dataset, limits: &self.limits }
    }

    /// Looks up lines and quotes. Each call reads the inputs once more, so make one.
    pub fn quote<'a>(&self, evidence: impl IntoIterator<Item = &'a mut Evidence>) -> anyhow::Result<()> {
        Ok(input::quote::resolve(self.sources(), evidence)?)
    }
}
