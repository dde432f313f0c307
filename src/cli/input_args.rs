//! Most commands share these arguments, which name the inputs, the cluster, the time and the limits on reading.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use clap::builder::{PathBufValueParser, TypedValueParser};
use jiff::Timestamp;

use crate::input::{Keys, Limits, Options, source};
use crate::model::{clock, quantity};

#[derive(clap::Args)]
pub struct InputArgs {
    /// Bundles, archives, folders or files; - for standard input
    #[arg(value_name = "INPUT", required = true)]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub choice: ChoiceArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
}

impl InputArgs {
    /// The inputs and the keys that open them.
    pub fn files(&self) -> Vec<PathBuf> {
        self.paths.iter().chain(self.limits.key_files()).cloned().collect()
    }
}

/// Which cluster and which time to look at.
#[derive(clap::Args, Default)]
pub struct ChoiceArgs {
    /// Use only what was known at this time, such as 2026-09-04T12:25:00Z
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub at: Option<Timestamp>,
    /// The cluster to look at, when the inputs hold several
    #[arg(long, value_name = "NAME")]
    pub cluster: Option<String>,
}

/// How inputs are opened, and how much of them is read.
#[derive(clap::Args, Default)]
pub struct LimitArgs {
    /// The private key for an input that is encrypted with age; repeatable
    #[arg(long, value_name = "FILE", env = "INQUEST_IDENTITY", value_parser = PathBufValueParser::new().try_map(|path| Keys::read(&path).map(|keys| (path, keys))))]
    identity: Vec<(PathBuf, Keys)>,
    /// Refuse an input that unpacks to more than this [default: 32Gi]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits", hide_short_help = true)]
    max_unpacked_size: Option<u64>,
    /// Refuse an input with more files than this [default: 1000000]
    #[arg(long, value_name = "N", help_heading = "Limits", hide_short_help = true)]
    max_entries: Option<u64>,
    /// Leave out an object or a text file larger than this [default: 16Mi]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits", hide_short_help = true)]
    max_object_size: Option<u64>,
    /// Leave out an object nested deeper than this [default: 64]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=120), help_heading = "Limits", hide_short_help = true)]
    max_depth: Option<u8>,
    /// Leave out an object whose YAML aliases add more nodes than this [default: 100000]
    #[arg(long, value_name = "N", help_heading = "Limits", hide_short_help = true)]
    max_alias_nodes: Option<u64>,
    /// Hold at most this much of logs, texts, manifests and cloud records [default: 512Mi]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits", hide_short_help = true)]
    max_held_size: Option<u64>,
}

impl LimitArgs {
    pub fn key_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.identity.iter().map(|(path, _)| path)
    }

    /// These options, for a child process that runs in another folder.
    pub fn arguments(&self) -> io::Result<Vec<OsString>> {
        let Self {
            identity: _,
            max_unpacked_size,
            max_entries,
            max_object_size,
            max_depth,
            max_alias_nodes,
            max_held_size,
        } = *self;
        let limits = [
            ("unpacked-size", max_unpacked_size),
            ("entries", max_entries),
            ("object-size", max_object_size),
            ("depth", max_depth.map(u64::from)),
            ("alias-nodes", max_alias_nodes),
            ("held-size", max_held_size),
        ];
        let limits = limits.into_iter().filter_map(|(name, limit)| Some(Ok(format!("--max-{name}={}", limit?).into())));
        self.key_files().map(|path| path_option("identity", path)).chain(limits).collect()
    }

    pub fn options(&self) -> Options {
        let default = Limits::default();
        let limits = Limits {
            unpacked_size: self.max_unpacked_size.unwrap_or(default.unpacked_size),
            entries: self.max_entries.unwrap_or(default.entries),
            object_size: self.max_object_size.unwrap_or(default.object_size),
            depth: self.max_depth.map_or(default.depth, usize::from),
            alias_nodes: self.max_alias_nodes.unwrap_or(default.alias_nodes),
            held_size: self.max_held_size.unwrap_or(default.held_size),
        };
        Options { limits, keys: self.identity.iter().map(|(_, keys)| keys.clone()).collect(), ..Options::default() }
    }
}

/// `--NAME=PATH`, which means the same in any folder.
pub fn path_option(name: &str, path: &Path) -> io::Result<OsString> {
    let mut option = OsString::from(format!("--{name}="));
    option.push(std::path::absolute(path)?);
    Ok(option)
}

/// Whether another process would read the same from this path. A pipe gives its bytes only once.
pub fn can_be_reopened(path: &Path) -> bool {
    let is_stdin = ["-", "/dev/stdin", "/dev/fd/0"].iter().any(|name| path == Path::new(name));
    !is_stdin && (path.is_file() || path.is_dir() || !path.exists())
}

pub fn require_reopenable<'a>(paths: impl IntoIterator<Item = &'a PathBuf>, reader: &str) -> anyhow::Result<()> {
    match paths.into_iter().find(|path| !can_be_reopened(path)) {
        Some(path) => {
            bail!("{reader} reads {} more than once, so it cannot be a pipe; save it to a file", path.display())
        }
        None => Ok(()),
    }
}

pub fn parse_time(text: &str) -> Result<Timestamp, clock::TimeError> {
    clock::parse(text, None)
}

fn parse_size(text: &str) -> Result<u64, &'static str> {
    let bytes = quantity::parse(&text.trim_end_matches('B').replace("K", "k").replace("ki", "Ki"));
    bytes.filter(|bytes| *bytes >= 1.0).map(|bytes| bytes as u64).ok_or("write a size such as 64Mi or 2Gi")
}

pub fn read_text(path: &Path) -> anyhow::Result<String> {
    let text = std::fs::File::open(path).and_then(|file| io::read_to_string(source::decoded(file)));
    text.with_context(|| format!("cannot read {}", path.display()))
}
