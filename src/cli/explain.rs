//! `inquest explain` looks up a code, a reason or an error message in the manual and the catalogue.

use std::process::ExitCode;

use anyhow::bail;
use itertools::Itertools;

use super::config::ConfigArgs;
use super::output;
use crate::catalogue::{Entry, EntryValues, RuleMessages};
use crate::model::{Code, REASONS, ReasonEntry};
use crate::render::{catalogue, json};
use crate::rules::custom::Pack;

/// Explain a finding code, a reason or an error message, or list what is known
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inquest explain
  inquest explain service.selector-typo
  inquest explain liveness-port
  inquest explain lb
  inquest explain kubelet
  inquest explain CrashLoopBackOff
  inquest explain 'x509: certificate signed by unknown authority'
  inquest explain 'licence L-17 has expired' --rules my-rules.yaml    # test a rule of your own")]
pub struct Args {
    /// A code, a reason, a family such as `service`, a component such as `kubelet`, an error message, or words to search for
    code: Vec<String>,
    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    config: ConfigArgs,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Markdown,
}

/// The parts of the manual that were asked for.
#[derive(Default)]
struct Selection {
    codes: Vec<&'static Code>,
    entries: Vec<&'static Entry>,
    reasons: Vec<&'static ReasonEntry>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (rules, words) = (self.config.rules()?, self.code.join(" "));
        let asked = (!self.code.is_empty()).then_some(words.as_str());
        let Selection { codes, entries, reasons } = match asked {
            Some(asked) => search(rules, asked)?,
            // People get the components in place of their many entries.
            None => Selection {
                codes: rules.rule_codes().collect(),
                entries: rules.catalogue().entries(|_| self.format == Format::Json).collect(),
                reasons: REASONS.iter().collect(),
            },
        };
        let components = if asked.is_none() { rules.catalogue().components() } else { Default::default() };
        let all = codes.iter().copied().chain(entries.iter().map(|entry| entry.code)).collect_vec();
        match (self.format, &codes[..], &entries[..]) {
            (Format::Text, [code], []) => output::to_page(|page| {
                catalogue::entry(page, code)?;
                catalogue::reasons(page, &reasons, true)
            }),
            (Format::Text, [], [entry]) => output::to_page(|page| {
                catalogue::known_failure(page, entry, &EntryValues::captured(entry, asked.unwrap_or_default()))?;
                catalogue::reasons(page, &reasons, true)
            }),
            (Format::Text, ..) => output::to_page(|page| {
                catalogue::index(page, &all, &reasons)?;
                catalogue::components(page, &components)
            }),
            (Format::Json, ..) => output::to_stdout(|out| {
                let manual = serde_json::json!({"schema_version": 1, "codes": all, "reasons": reasons, "components": components});
                json::write(out, &manual)
            }),
            (Format::Markdown, ..) => output::to_stdout(|out| catalogue::markdown(out, &all, &reasons)),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Whether a code's manual entry has all of these words, as that of `pod.crash-loop` has `CrashLoopBackOff`.
fn mentions(code: &Code, words: &str) -> bool {
    let text = [code.title, code.fires, code.quiet].join(" ").to_lowercase();
    let own = text.split(|it: char| !it.is_alphanumeric()).collect_vec();
    words.to_lowercase().split_whitespace().all(|word| own.contains(&word))
}

/// Takes the text for a name first, then for a message, and then for words that an entry may have.
fn search(rules: Pack, asked: &str) -> anyhow::Result<Selection> {
    let is_name = !asked.trim().contains(char::is_whitespace);
    // A finding's id starts with its code.
    let name = asked.trim().split(':').next().unwrap_or(asked).trim_end_matches(['.', '*']).to_lowercase();
    let is_wanted = |id: &str| is_name && (id == name || id.split('.').any(|part| part == name));
    let mut found = Selection {
        codes: rules.rule_codes().filter(|code| is_wanted(code.id)).collect(),
        entries: rules.catalogue().entries(is_wanted).collect(),
        reasons: REASONS.iter().filter(|reason| is_wanted(reason.id)).collect(),
    };
    if !found.codes.is_empty() || !found.entries.is_empty() || !found.reasons.is_empty() {
        return Ok(found);
    }
    let hits = rules.catalogue().matches(asked);
    let applies = |entry: &&Entry| entry.needs.as_ref().is_none_or(|needs| needs.is_in(asked));
    let of_tables = RuleMessages::ALL.into_iter().filter_map(|table| table.first(asked)).map(|hit| hit.entry);
    // A table says more than a general entry, and less than a component's.
    let (general, specific): (Vec<&'static Entry>, Vec<&'static Entry>) =
        hits.iter().map(|hit| hit.entry).partition(|entry| entry.sign.is_some());
    found.entries = match specific.into_iter().chain(of_tables).chain(general).find(applies) {
        Some(entry) => vec![entry],
        // Each of these needs more than the message, so any of them may be meant.
        None if !hits.is_empty() => hits.iter().map(|hit| hit.entry).collect(),
        None => {
            found.codes = rules.rule_codes().filter(|code| mentions(code, asked)).collect();
            rules.catalogue().mentioning(asked).collect()
        }
    };
    if !found.entries.is_empty() || !found.codes.is_empty() {
        return Ok(found);
    }
    if !is_name {
        bail!(
            "this message is not in the catalogue; try a few of its words, or give the whole log to `inquest analyze`"
        );
    }
    let ids = rules.ids().chain(REASONS.iter().map(|reason| reason.id));
    let nearest = ids.min_by_key(|id| strsim::osa_distance(id, &name)).unwrap_or_default();
    bail!("there is no finding code or reason {name:?}; the nearest is {nearest}, and `inquest explain` lists them all")
}
