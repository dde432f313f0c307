//! `inquest get`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{anyhow, bail, ensure};
use itertools::Itertools;

use super::input_args::{ChoiceArgs, LimitArgs};
use super::loaded::Loaded;
use super::output;
use crate::browse::{self, Namespaces, ResourceType, Selection, columns};
use crate::model::{Selector, Snapshot, clock, kinds};
use crate::render::documents;
use crate::render::terminal::{inert, table};
use crate::wording::words::some;

/// List objects as `kubectl get` did at the capture time
#[derive(clap::Args)]
#[command(
    override_usage = "inquest get [OPTIONS] <INPUT>... <KIND[,KIND...] [NAME]... | KIND/NAME...>",
    after_help = "\
Examples:
  inquest get bundle.tar.zst pods -A -o wide
  inquest get bundle.tar.zst deploy,svc -n shop -l app=checkout
  inquest get bundle.tar.zst svc/checkout -n shop -o yaml --at 2026-09-04T12:20:00Z
  inquest get bundle.tar.zst ipaddresspools.metallb.io -A"
)]
pub struct Args {
    /// The inputs, then a kind such as pods, svc, deployments.apps or all, then any names
    #[arg(value_name = "INPUT|KIND|NAME", required = true)]
    words: Vec<PathBuf>,
    /// The namespace [default: `default`, or wherever a named object is]
    #[arg(short, long, value_name = "NS")]
    namespace: Option<String>,
    /// Look in every namespace
    #[arg(short = 'A', long)]
    all_namespaces: bool,
    /// Only objects with these labels, such as 'app=web,tier in (a,b),!canary'
    #[arg(short = 'l', long, value_name = "SELECTOR")]
    selector: Option<Selector>,
    /// The output format [default: kubectl's columns]
    #[arg(short, long, value_enum, value_name = "FORMAT", alias = "format")]
    output: Option<Format>,
    /// Leave out the line of column names
    #[arg(long)]
    no_headers: bool,
    /// Add a column of labels
    #[arg(long)]
    show_labels: bool,
    /// Keep metadata.managedFields in YAML and JSON
    #[arg(long)]
    show_managed_fields: bool,
    /// Show credentials, environment values and ConfigMap data as the input has them
    #[arg(long)]
    no_mask: bool,
    #[command(flatten)]
    choice: ChoiceArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Wide,
    Yaml,
    Json,
    Name,
}

/// What kubectl means by `all`, in its order.
const ALL: &str = "pods,rc,svc,ds,deploy,rs,sts,hpa,cronjobs,jobs";

/// A kind as it was typed, and the names that were asked of it.
type KindAndNames = (String, Vec<String>);

/// What was found, and what to say about the rest.
#[derive(Default)]
struct Listing<'a> {
    selections: Vec<Selection<'a>>,
    notes: Vec<String>,
    errors: Vec<String>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (paths, requests) = self.split_words()?;
        let loaded = Loaded::read(paths, self.limits.options())?.choose(&self.choice)?;
        let snapshot = loaded.latest()?;
        let mut types = Vec::new();
        for (word, names) in &requests {
            let found = browse::resolve(word, snapshot, loaded.sources())?;
            ensure!(!found.is_empty(), unknown_kind(word, snapshot));
            types.push((found, names));
        }
        let mut listing = Listing::default();
        for (found, names) in &types {
            match names.is_empty() {
                true => found.iter().for_each(|of| self.list(of, &loaded, snapshot, &mut listing)),
                false => names.iter().for_each(|name| self.pick(found, name, snapshot, &mut listing)),
            }
        }
        let Listing { selections, notes, mut errors } = listing;
        let is_list = requests.iter().all(|(_, names)| names.is_empty());
        if is_list && !selections.is_empty() {
            errors.drain(..).for_each(output::note);
        }
        if errors.is_empty() || !selections.is_empty() {
            let is_one = matches!(&requests[..], [(_, names)] if names.len() == 1)
                && selections.iter().map(|selection| selection.objects.len()).sum::<usize>() == 1;
            let shows_kind = requests.iter().map(|(word, _)| word).unique().count().max(selections.len()) > 1;
            output::to_stdout(|out| self.write(out, &selections, (is_one, shows_kind), &loaded, snapshot))?;
        }
        if selections.is_empty() && errors.is_empty() {
            output::note(self.nothing_found(types.iter().flat_map(|(found, _)| found).collect()));
        }
        notes.into_iter().for_each(output::note);
        ensure!(errors.is_empty(), errors.join("\n"));
        Ok(ExitCode::SUCCESS)
    }

    /// The first word is an input, and so is each later one that exists and is neither the last nor a built-in kind.
    fn split_words(&self) -> anyhow::Result<(&[PathBuf], Vec<KindAndNames>)> {
        let is_input = |word: &Path| word == "-" || word.exists() && kinds::lookup(&word.to_string_lossy()).is_none();
        let [_, middle @ .., _] = &self.words[..] else {
            bail!("give an input and then a kind, as in `inquest get bundle.tar.zst pods -A`");
        };
        let (paths, rest) = self.words.split_at(1 + middle.iter().take_while(|word| is_input(word)).count());
        let words = rest.iter().map(|word| word.to_string_lossy().into_owned()).collect_vec();
        let requests: Vec<KindAndNames> = if words.iter().any(|word| word.contains('/')) {
            let pair = |word: &String| {
                let parts = word.split_once('/').filter(|(_, name)| !name.is_empty() && !name.contains('/'));
                let wrong =
                    || anyhow!("{word:?} is neither an input nor KIND/NAME; write `KIND NAME...` or `KIND/NAME...`");
                parts.map(|(kind, name)| (kind.into(), vec![name.into()])).ok_or_else(wrong)
            };
            words.iter().map(pair).try_collect()?
        } else {
            let kinds = words[0].split(',').flat_map(|kind| if kind == "all" { ALL } else { kind }.split(','));
            kinds.map(|kind| (kind.into(), words[1..].to_vec())).collect()
        };
        let has_names = requests.iter().any(|(_, names)| !names.is_empty());
        ensure!(!has_names || self.selector.is_none(), "give names or a selector, not both");
        Ok((paths, requests))
    }

    fn namespaces(&self) -> Namespaces<'_> {
        match self.namespace.as_deref().filter(|namespace| !namespace.is_empty()) {
            _ if self.all_namespaces => Namespaces::All,
            Some(namespace) => Namespaces::Namespace(namespace),
            None => Namespaces::Unstated,
        }
    }

    fn list<'a>(&self, of: &'a ResourceType, loaded: &Loaded, snapshot: &Snapshot, listing: &mut Listing<'a>) {
        let (namespaces, plural) = (self.namespaces(), &of.plural);
        let (selection, place) = (namespaces.list(of, self.selector.as_ref()), namespaces.phrase(of));
        match namespaces.shortfall(of, snapshot) {
            Some(reason) if namespaces.list(of, None).objects.is_empty() => {
                let earlier = loaded.snapshots().iter().rfind(|earlier| namespaces.shortfall(of, earlier).is_none());
                let advice = match earlier.and_then(|earlier| earlier.at) {
                    _ if !of.objects.is_empty() => elsewhere(&[of]),
                    Some(at) => format!("; the snapshot of {} has them: --at {at}", clock::long(at)),
                    None => "; `inquest inspect` shows what was collected".into(),
                };
                listing
                    .errors
                    .push(format!("the input cannot tell whether there are {plural}{place}: {reason}{advice}"));
            }
            Some(reason) => listing.notes.push(format!("There may be more {plural}{place}: {reason}.")),
            None => {}
        }
        if of.kind == "ConfigMap" && !selection.objects.is_empty() && !loaded.dataset.bundles.is_empty() {
            listing
                .notes
                .push("The collector keeps a ConfigMap's data only where it configures a load balancer.".into());
        }
        listing.add(selection);
    }

    fn pick<'a>(&self, types: &'a [ResourceType], name: &str, snapshot: &Snapshot, listing: &mut Listing<'a>) {
        let (found, missing): (Vec<_>, Vec<_>) =
            types.iter().map(|of| self.namespaces().named(of, name, snapshot)).partition_result();
        if found.is_empty() {
            listing.errors.extend(missing);
        }
        found.into_iter().for_each(|selection| listing.add(selection));
    }

    fn nothing_found(&self, types: Vec<&ResourceType>) -> String {
        let place = types.iter().map(|of| self.namespaces().phrase(of)).max().unwrap_or_default();
        let advice = if self.selector.is_some() { " that the selector matches".into() } else { elsewhere(&types) };
        format!("No resources found{place}{advice}.")
    }

    fn write(
        &self,
        out: &mut dyn Write,
        selections: &[Selection],
        (is_one, shows_kind): (bool, bool),
        loaded: &Loaded,
        snapshot: &Snapshot,
    ) -> io::Result<()> {
        let (is_masked, sources) = (!self.no_mask, loaded.sources());
        let objects = || selections.iter().flat_map(|some| some.objects.iter().map(|object| (some.of, object)));
        match self.output {
            Some(Format::Name) => {
                objects().try_for_each(|(of, object)| writeln!(out, "{}", inert(&of.qualify(object.name()))))
            }
            Some(format @ (Format::Yaml | Format::Json)) => {
                let (is_json, shows_managed_fields) = (format == Format::Json, self.show_managed_fields);
                documents::DocumentStyle { is_json, is_list: !is_one, is_masked, shows_managed_fields }
                    .write(out, selections, sources)
            }
            Some(Format::Wide) | None => {
                let is_elsewhere = self.namespaces() == Namespaces::Unstated
                    && objects().any(|(_, object)| !["", "default"].contains(&object.namespace()));
                let style = columns::TableStyle {
                    is_wide: self.output.is_some(),
                    is_masked,
                    shows_namespace: self.all_namespaces || is_elsewhere,
                    shows_kind,
                    shows_labels: self.show_labels,
                };
                for (index, rows) in style.tables(selections, snapshot, sources)?.into_iter().enumerate() {
                    out.write_all(if index > 0 && !self.no_headers { b"\n" } else { b"" })?;
                    table(out, rows.into_iter().skip(self.no_headers.into()))?;
                }
                Ok(())
            }
        }
    }
}

impl<'a> Listing<'a> {
    /// Objects of one type share a table, in which each stands once.
    fn add(&mut self, selection: Selection<'a>) {
        match self.selections.iter_mut().find(|own| own.of.qualify("") == selection.of.qualify("")) {
            Some(own) => {
                let all = own.objects.iter().copied().chain(selection.objects);
                own.objects = all.unique_by(|object| object.origin).collect();
            }
            None if selection.objects.is_empty() => {}
            None => self.selections.push(selection),
        }
    }
}

/// Where the input does have objects of these types, as the end of a sentence.
fn elsewhere(types: &[&ResourceType]) -> String {
    let namespaces = types.iter().flat_map(|of| &of.objects).map(|object| object.namespace());
    match some(namespaces.sorted().dedup()) {
        none if none.is_empty() => none,
        namespaces => format!("; there are some in {namespaces}: use -n or -A"),
    }
}

fn unknown_kind(word: &str, snapshot: &Snapshot) -> String {
    let held = snapshot.counts().into_keys().join(", ");
    format!(
        "{word:?} is no input and no kind in the input, so it is misspelt or was not collected; the input has: {held}"
    )
}
