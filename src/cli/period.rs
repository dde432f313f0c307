//! `timeline` and `report` share these options for the period, its zone, the namespace and the user's notes.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use itertools::Itertools;
use jiff::tz::TimeZone;

use crate::input;
use crate::model::{Gap, Note, Snapshot, clock};
use crate::render::zone::Zone;
use crate::replay::timeline::{self, Filter};

#[derive(clap::Args)]
pub struct PeriodArgs {
    /// Leave out entries that ended before this time
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Leave out entries that began after this time
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// Only this namespace, with nodes and cloud objects
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,
    /// The zone in which times are shown, and read when they have no offset: Europe/Berlin, +09:00 [default: UTC]
    #[arg(long, value_name = "ZONE", value_parser = parse_zone, allow_hyphen_values = true)]
    tz: Option<TimeZone>,
    /// Your own notes: a time and a text on each line, a Slack export, or a pasted chat. Can be repeated
    #[arg(long, value_name = "FILE")]
    pub notes: Vec<PathBuf>,
}

fn parse_zone(text: &str) -> Result<TimeZone, &'static str> {
    clock::zone(text).ok_or("write a zone such as UTC, Europe/Berlin or +09:00")
}

impl PeriodArgs {
    pub fn zone(&self) -> Zone {
        Zone::new(self.tz.clone())
    }

    pub fn filter(&self) -> anyhow::Result<Filter> {
        let parse =
            |text: &Option<String>| text.as_deref().map(|text| clock::parse(text, self.tz.as_ref())).transpose();
        let (since, until) = (parse(&self.since).context("--since")?, parse(&self.until).context("--until")?);
        ensure!(
            since.zip(until).is_none_or(|(since, until)| since <= until),
            "--since is later than --until; swap them"
        );
        Ok(Filter { since, until, namespace: self.namespace.clone(), ..Filter::default() })
    }

    /// The notes, and what had to be assumed to date them.
    pub fn read_notes(&self, snapshots: &[Snapshot]) -> anyhow::Result<(Vec<Note>, Vec<Gap>)> {
        let captured = timeline::taken(snapshots).into_iter().minmax().into_option();
        let (mut notes, mut assumed) = (Vec::new(), Vec::new());
        for path in &self.notes {
            let read = input::notes::read(path, self.tz.as_ref(), captured)?;
            notes.extend(read.notes);
            assumed.extend(read.assumed);
        }
        Ok((notes, assumed))
    }
}
