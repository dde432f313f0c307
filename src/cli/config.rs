//! This module reads `inquest.toml` and `--rules`, which hold a team's own rules and the findings that it ignores.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, anyhow, bail, ensure};
use globset::{Glob, GlobMatcher};
use itertools::Itertools;
use serde::Deserialize;

use super::input_args::{path_option, read_text};
use crate::model::Finding;
use crate::rules::custom::{self, Pack};

const DEFAULT_FILE: &str = "inquest.toml";

#[derive(clap::Args)]
pub struct ConfigArgs {
    /// Also run your own rules, from a YAML file or a folder of them; repeatable
    #[arg(long, value_name = "FILE|DIR")]
    rules: Vec<PathBuf>,
    /// The file of rules to run and findings to ignore [default: inquest.toml in the current folder, if it is there]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Read no inquest.toml
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
    #[arg(skip)]
    read: OnceLock<Config>,
}

pub struct Config {
    pub rules: Pack,
    pub ignore: Vec<Ignore>,
    /// The files and folders that it was read from.
    pub files: Vec<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConfigFile {
    /// From the folder that the file is in.
    rules: Vec<PathBuf>,
    ignore: Vec<Ignore>,
}

/// Matches a finding when every pattern that is given does.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ignore {
    code: Option<Pattern>,
    kind: Option<Pattern>,
    namespace: Option<Pattern>,
    name: Option<Pattern>,
    pub reason: String,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Pattern(GlobMatcher);

impl TryFrom<String> for Pattern {
    type Error = globset::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Ok(Self(Glob::new(&text)?.compile_matcher()))
    }
}

impl Ignore {
    pub fn matches(&self, finding: &Finding) -> bool {
        let subject = &finding.subject;
        let fields = [
            (&self.code, finding.code),
            (&self.kind, &subject.kind),
            (&self.namespace, subject.namespace()),
            (&self.name, &subject.name),
        ];
        fields.iter().all(|(pattern, text)| pattern.as_ref().is_none_or(|pattern| pattern.0.is_match(text)))
    }

    fn validate(&self, rules: Pack) -> anyhow::Result<()> {
        if [&self.code, &self.kind, &self.namespace, &self.name].iter().all(|pattern| pattern.is_none()) {
            bail!("it would ignore everything; give a code, kind, namespace or name");
        }
        if self.reason.trim().is_empty() {
            bail!("its reason is empty; say why these findings are acceptable");
        }
        match self.code.as_ref().filter(|pattern| !rules.ids().any(|id| pattern.0.is_match(id))) {
            Some(pattern) => {
                bail!("no finding code matches {:?}; `inquest explain` lists them", pattern.0.glob().glob())
            }
            None => Ok(()),
        }
    }
}

impl ConfigArgs {
    pub fn rules(&self) -> anyhow::Result<Pack> {
        Ok(self.get()?.rules)
    }

    /// These options, for a child process that runs in another folder.
    pub fn arguments(&self) -> io::Result<Vec<OsString>> {
        let config = self.file().map_or(Ok("--no-config".into()), |path| path_option("config", path));
        self.rules.iter().map(|path| path_option("rules", path)).chain([config]).collect()
    }

    fn file(&self) -> Option<&Path> {
        let nearby = Some(Path::new(DEFAULT_FILE)).filter(|path| !self.no_config && path.exists());
        self.config.as_deref().or(nearby)
    }

    /// Reads the files once, since one of them may be a pipe.
    pub fn get(&self) -> anyhow::Result<&Config> {
        if let Some(config) = self.read.get() {
            return Ok(config);
        }
        let path = self.file();
        let invalid = || format!("{} is not a valid configuration", path.unwrap_or(Path::new(DEFAULT_FILE)).display());
        let text =
            path.map(read_text).transpose().map_err(|error| anyhow!("{error:#}; check the path given to --config"))?;
        let file: ConfigFile = toml::from_str(&text.unwrap_or_default()).with_context(invalid)?;
        let folder = path.and_then(Path::parent).unwrap_or(Path::new(""));
        let mut files = file.rules.iter().map(|path| folder.join(path)).chain(self.rules.iter().cloned()).collect_vec();
        let rules = read_rules(files.iter().cloned())?;
        files.extend(path.map(Path::to_path_buf));
        for (ignore, number) in file.ignore.iter().zip(1..) {
            ignore.validate(rules).with_context(|| format!("[[ignore]] number {number}")).with_context(invalid)?;
        }
        Ok(self.read.get_or_init(|| Config { rules, ignore: file.ignore, files }))
    }
}

fn read_rules(paths: impl Iterator<Item = PathBuf>) -> anyhow::Result<Pack> {
    let files: Vec<_> = paths.map(rule_files).flatten_ok().try_collect()?;
    let mut rules = Vec::new();
    for file in files.iter().unique_by(|file| file.canonicalize().unwrap_or_else(|_| file.to_path_buf())) {
        rules.extend(custom::read(&file.to_string_lossy(), &read_text(file)?).map_err(|reason| anyhow!(reason))?);
    }
    Pack::new(rules).map_err(|reason| anyhow!(reason))
}

fn rule_files(path: PathBuf) -> anyhow::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path]);
    }
    let is_hidden =
        |entry: &walkdir::DirEntry| entry.depth() > 0 && entry.file_name().to_string_lossy().starts_with('.');
    let entries = walkdir::WalkDir::new(&path).sort_by_file_name().into_iter().filter_entry(|entry| !is_hidden(entry));
    let is_yaml = |file: &PathBuf| file.extension().is_some_and(|ending| ending == "yaml" || ending == "yml");
    let files: Vec<_> = entries.map_ok(walkdir::DirEntry::into_path).filter_ok(is_yaml).try_collect()?;
    ensure!(!files.is_empty(), "{} holds no .yaml or .yml file of rules", path.display());
    Ok(files)
}
