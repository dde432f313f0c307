//! `inquest redact` writes a bundle that is safe to send. It then analyses that bundle as its recipient would, and says
//! whether masking changed any finding.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, anyhow, bail, ensure};
use indicatif::ProgressBar;
use itertools::Itertools;
use regex::Regex;

use super::config::ConfigArgs;
use super::files::{ForceArgs, resolved};
use super::input_args::{InputArgs, read_text};
use super::loaded::Loaded;
use super::output;
use crate::input::source::Entry;
use crate::input::{Input, Options};
use crate::model::{Finding, Gap, Subject};
use crate::redact::{self, Compression, Logs, Map, Recipient, Redacted, Scrubber};
use crate::render::terminal::inert;
use crate::wording::words::count;

/// Make any input a bundle that is safe to send
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,
    /// The bundle to write: NAME.tar.zst or NAME.tar.gz, with .age after it if it is encrypted
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    force: ForceArgs,
    /// Also mask what this regular expression matches; repeatable
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    pattern: Vec<String>,
    /// Read patterns from a file, one on each line; lines that start with # are comments
    #[arg(long, value_name = "FILE")]
    patterns: Vec<PathBuf>,
    /// Leave the text of container logs as it is, for a bundle that stays in-house
    #[arg(long)]
    unmasked_logs: bool,
    /// Replace names, addresses, projects and e-mail addresses with consistent pseudonyms
    #[arg(long)]
    anonymize: bool,
    /// Where the pseudonyms are kept; an existing map is reused and extended [default: OUTPUT.map.json]
    #[arg(long, value_name = "FILE", requires = "anonymize")]
    map: Option<PathBuf>,
    /// Encrypt the bundle with age to this public key, age1...; repeatable
    #[arg(long, value_name = "RECIPIENT")]
    encrypt_to: Vec<String>,
    #[command(flatten)]
    config: ConfigArgs,
}

const EXAMPLES: &str = "\
Examples:
  inquest redact cluster-dump/ -o safe.tar.zst
  inquest redact bundle.tar.zst -o safe.tar.gz --pattern 'ORD-[0-9]{8}'
  inquest redact bundle.tar.zst -o safe.tar.zst --anonymize --map private/prod.map.json
  inquest redact bundle.tar.zst -o safe.tar.zst.age --encrypt-to \"$(cat support-key.txt)\"

Masking can miss a password that is made of plain words and has no name beside it. Read the bundle before you send it.";

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let compression = self.compression()?;
        let recipients = self.recipients()?;
        let mut read = [&self.input.files()[..], &self.patterns, &self.config.get()?.files].concat();
        let map_writer = self.force.writer(read.clone()).updating();
        let (patterns, rules) = (self.patterns()?, self.config.rules()?);
        let map_path =
            self.anonymize.then(|| self.map.clone().unwrap_or_else(|| self.output.with_added_extension("map.json")));
        let map = map_path.as_deref().map(|path| self.read_map(path)).transpose()?;
        read.extend(map_path.clone());
        let writer = self.force.writer(read);
        writer.check(&self.output)?;
        map_path.iter().try_for_each(|path| map_writer.check(path))?;

        let loaded = self.load()?.of_cluster(&self.input.choice)?.up_to(self.input.choice.at)?;
        let logs = if self.unmasked_logs { Logs::Unmasked } else { Logs::Masked };
        let redacted = redact::redact(loaded.sources(), &patterns, map, logs)?;
        let loaded = loaded.rebuilt(&[])?;
        let before = loaded.analyze(rules)?.findings;
        drop(ManuallyDrop::into_inner(loaded.dataset));

        // The map comes first: a bundle without it cannot be read back.
        if let (Some(path), Some(anonymizer)) = (&map_path, &redacted.anonymizer) {
            map_writer.write(path, |out| Ok(writeln!(out, "{}", serde_json::to_string_pretty(&anonymizer.map())?)?))?;
        }
        writer.write(&self.output, |out| {
            let written = redacted.write(out, compression, &recipients);
            written.with_context(|| format!("cannot write {}", self.output.display()))
        })?;

        let written = if recipients.is_empty() { Input::open(&self.output)? } else { self.readable_copy(&redacted)? };
        let after = Loaded::from_inputs(vec![written], self.input.limits.options())?;
        let after = after.rebuilt(&[])?.analyze(rules)?.findings;
        let scrubber = Scrubber { patterns: &patterns, anonymizer: redacted.anonymizer.as_ref() };
        output::to_stdout(|out| self.summarize(out, &redacted, map_path.as_deref()))?;
        report_changes(&changes(&before, &after, scrubber), before.len())?;
        Ok(ExitCode::SUCCESS)
    }

    /// A changed file must not come out with a checksum that vouches for it, so a bundle's files are hashed as they are
    /// read. Other dumps state no checksums, and hashing them would only take time.
    fn load(&self) -> anyhow::Result<Loaded> {
        let options = |check_hashes| Options { check_hashes, ..self.input.limits.options() };
        let is_bundle = self.input.paths.iter().any(|path| may_be_bundle(path, &options(false)));
        let loaded = Loaded::read(&self.input.paths, options(is_bundle))?;
        if is_bundle || loaded.dataset.bundles.is_empty() {
            return Ok(loaded);
        }
        drop(ManuallyDrop::into_inner(loaded.dataset));
        Loaded::from_inputs(loaded.inputs, options(true))
    }

    /// clap would repeat a wrong value in its error, and that may be an SSH private key. So they are parsed here.
    fn recipients(&self) -> anyhow::Result<Vec<Recipient>> {
        self.encrypt_to.iter().map(|key| key.parse().map_err(|reason| anyhow!("--encrypt-to: {reason}"))).collect()
    }

    fn compression(&self) -> anyhow::Result<Compression> {
        let name = self.output.display();
        if self.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("age")) {
            ensure!(!self.encrypt_to.is_empty(), "{name} would not be encrypted; give --encrypt-to, or leave out .age");
            return Ok(Compression::named_by(&self.output.with_extension("")).unwrap_or(Compression::Zstd));
        }
        Compression::named_by(&self.output)
            .with_context(|| format!("cannot tell how to pack {name}; end its name in .tar.zst or .tar.gz"))
    }

    /// Only its recipients can open an encrypted bundle, so its findings are taken from a copy under a key of our own.
    fn readable_copy(&self, redacted: &Redacted) -> Result<Input, redact::Error> {
        let ((recipient, keys), mut file) = (Recipient::temporary(), tempfile::tempfile()?);
        redacted.write(&mut file, Compression::Zstd, &[recipient])?;
        Ok(Input::from_file(&self.output.to_string_lossy(), file).with_keys(keys))
    }

    fn patterns(&self) -> anyhow::Result<Vec<Regex>> {
        let mut sources = self.pattern.iter().map(|pattern| ("--pattern".to_owned(), pattern.clone())).collect_vec();
        for path in &self.patterns {
            let text = read_text(path).context("--patterns")?;
            let lines =
                text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
            sources.extend(lines.map(|(line, number)| (format!("{}:{number}", path.display()), line.into())));
        }
        let compile = |(place, source): (String, String)| match Regex::new(&source) {
            Ok(pattern) if pattern.is_match("") => {
                bail!("{place}: `{source}` matches empty text; write + in place of *")
            }
            Ok(pattern) => Ok(pattern),
            Err(error) => {
                bail!("{place} is not a regular expression; put a backslash before a literal character\n{error}")
            }
        };
        sources.into_iter().map(compile).collect()
    }

    fn read_map(&self, path: &Path) -> anyhow::Result<Map> {
        let place = resolved(path);
        if place == resolved(&self.output) || self.input.paths.iter().any(|input| place.starts_with(resolved(input))) {
            bail!(
                "the map {} must be apart from the bundle and the inputs; choose another place with --map",
                path.display()
            );
        }
        match std::fs::read_to_string(path) {
            Ok(text) => Map::parse(&text).map_err(|reason| {
                anyhow!(
                    "{} is not a map from `inquest redact`: {reason}; give --map a new file or an earlier map",
                    path.display()
                )
            }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let mut key = [0; 32];
                getrandom::fill(&mut key).map_err(|error| anyhow!("the system gives no random key: {error}"))?;
                Ok(Map::new(key))
            }
            Err(error) => bail!("cannot read the map {}: {error}; check the path and its permissions", path.display()),
        }
    }

    fn summarize(&self, out: &mut dyn Write, redacted: &Redacted, map: Option<&Path>) -> io::Result<()> {
        writeln!(out, "wrote      {} ({})", inert(&self.output.to_string_lossy()), count(redacted.files(), "file"))?;
        if !self.encrypt_to.is_empty() {
            writeln!(out, "encrypted  with age, to {}", count(self.encrypt_to.len(), "recipient"))?;
        }
        let masked = redacted.masked.iter().map(|(category, values)| format!("{values} {category}")).join(", ");
        writeln!(out, "masked     {}", if masked.is_empty() { "nothing more" } else { &masked })?;
        if self.unmasked_logs {
            writeln!(out, "unmasked   the text of container logs: keep this bundle in-house")?;
        }
        if let (Some(path), Some(anonymizer)) = (map, &redacted.anonymizer) {
            let (words, networks) = anonymizer.counts();
            writeln!(out, "replaced   {} and {}", count(words, "word"), count(networks, "network"))?;
            writeln!(out, "map        {} (it undoes the pseudonyms: do not send it)", inert(&path.to_string_lossy()))?;
        }
        for Gap { about, reason, .. } in &redacted.left_out {
            writeln!(out, "left out   {}: {}", inert(about), inert(&crate::mask::text(reason)))?;
        }
        Ok(())
    }
}

/// A bundle's manifest comes first, unless somebody packed it again. A pipe can be opened only once.
fn may_be_bundle(path: &Path, options: &Options) -> bool {
    if path.is_dir() {
        return path.join(redact::MANIFEST).exists();
    }
    let Some(input) = (path.is_file() && path != "-").then(|| Input::open(path).ok()).flatten() else { return true };
    let mut is_first = false;
    let mut first_file = |entry: Entry| {
        is_first = entry.path.ends_with(redact::MANIFEST);
        ControlFlow::Break(())
    };
    let walked = input.with_keys(options.keys.clone()).walk(&options.limits, &ProgressBar::hidden(), &mut first_file);
    is_first || walked.is_err()
}

fn report_changes(changes: &[String], findings: usize) -> anyhow::Result<()> {
    if changes.is_empty() {
        return output::to_stdout(|out| writeln!(out, "findings   the same as in the input ({findings})"));
    }
    output::to_stdout(|out| changes.iter().try_for_each(|change| writeln!(out, "findings   {}", inert(change))))?;
    output::note(
        "warning: the bundle does not give the same findings as the input; tell its recipient, or narrow the patterns",
    );
    Ok(())
}

/// The findings that only one side has, by the names in the bundle.
fn changes(before: &[Finding], after: &[Finding], scrubber: Scrubber) -> Vec<String> {
    let labels = |findings: &[Finding], rename: &dyn Fn(&str) -> String| -> BTreeSet<String> {
        let label = |Finding { subject, severity, code, reason, .. }: &Finding| {
            let subject = Subject::new(&subject.kind, &rename(subject.namespace()), &rename(&subject.name));
            let reason = reason.map(|reason| format!(" ({})", reason.as_str())).unwrap_or_default();
            format!("{} {code}{reason} on {subject}", severity.as_str())
        };
        findings.iter().map(label).collect()
    };
    let (before, after) = (labels(before, &|name| scrubber.name(name)), labels(after, &str::to_owned));
    let lost = before.difference(&after).map(|label| format!("lost: {label}"));
    lost.chain(after.difference(&before).map(|label| format!("new: {label}"))).collect()
}
