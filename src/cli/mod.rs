//! This module parses the command line, runs the command, and prints its error. Each command has a file of its own.

mod analyze;
mod check;
mod collect;
mod completions;
mod config;
mod demo;
mod diff;
mod each;
mod explain;
#[cfg(feature = "tables")]
mod export;
mod files;
#[cfg(feature = "tables")]
mod fleet;
mod get;
mod input_args;
mod inspect;
mod judging;
mod loaded;
mod logs;
mod man;
mod matching;
mod mcp;
mod output;
mod period;
mod private_key;
#[cfg(feature = "tables")]
mod query;
mod redact;
mod report;
mod schema;
mod serve;
mod timeline;
mod tips;
mod trace;
mod why;
#[cfg(not(feature = "tables"))]
mod without_tables;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

#[cfg(not(feature = "tables"))]
use self::{without_tables as export, without_tables as query};
use crate::render::terminal::inert;

/// Finds the cause of a Kubernetes incident in a cluster, a support bundle or a ticket, and shows the proof.
#[derive(Parser)]
#[command(name = "inquest", version, max_term_width = 110, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: one per core]
    #[arg(long, global = true, display_order = 900, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

const EXAMPLES: &str = "\
Examples:
  inquest demo
  inquest why svc/checkout -n shop
  inquest collect -o bundle.tar.zst
  inquest analyze bundle.tar.zst
  inquest analyze ticket.txt
  inquest report bundle.tar.zst -o postmortem.html

inquest only reads. It prints fixes and never runs them. Replace each FILL_IN_ word before you run one.

Exit status: 0 done, 1 a finding at or above --fail-on, 2 could not do it.";

#[derive(Subcommand)]
enum Command {
    Why(Box<why::Args>),
    Collect(Box<collect::Args>),
    #[command(alias = "analyse")]
    Analyze(analyze::Args),
    Trace(trace::Args),
    Match(matching::Args),
    Check(check::Args),
    Timeline(timeline::Args),
    Diff(diff::Args),
    Report(report::Args),
    Inspect(inspect::Args),
    Redact(redact::Args),
    Get(get::Args),
    Logs(logs::Args),
    Serve(serve::Args),
    Mcp(mcp::Args),
    Query(query::Args),
    Export(export::Args),
    Explain(explain::Args),
    Demo(demo::Args),
    Schema(schema::Args),
    Completions(completions::Args),
    Man(man::Args),
}

impl Command {
    fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Why(args) => args.run(),
            Self::Collect(args) => args.run(),
            Self::Analyze(args) => args.run(),
            Self::Timeline(args) => args.run(),
            Self::Diff(args) => args.run(),
            Self::Report(args) => args.run(),
            Self::Redact(args) => args.run(),
            Self::Trace(args) => args.run(),
            Self::Match(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::Inspect(args) => args.run(),
            Self::Get(args) => args.run(),
            Self::Logs(args) => args.run(),
            Self::Serve(args) => args.run(),
            Self::Mcp(args) => args.run(),
            Self::Query(args) => args.run(),
            Self::Export(args) => args.run(),
            Self::Explain(args) => args.run(),
            Self::Demo(args) => args.run(),
            Self::Schema(args) => args.run(),
            Self::Completions(args) => args.run(Cli::command()),
            Self::Man(args) => args.run(Cli::command()),
        }
    }
}

pub fn main() -> ExitCode {
    match run() {
        Ok(status) => status,
        Err(error) => {
            let message = private_key::hide(&format!("{error:#}")).into_owned();
            let lines: Vec<_> = message.lines().map(inert).collect();
            let _ = writeln!(io::stderr(), "inquest: {}", lines.join("\n"));
            ExitCode::from(2)
        }
    }
}

fn run() -> anyhow::Result<ExitCode> {
    let arguments: Vec<_> = arguments().collect();
    private_key::refuse_in_arguments(&arguments)?;
    let cli =
        Cli::try_parse_from(&arguments).unwrap_or_else(|error| tips::add(error, &Cli::command(), &arguments).exit());
    rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, usize::from)).build_global()?;
    cli.command.run()
}

/// Linked as `kubectl-inquest`, it is run as `kubectl inquest`, and the usage text should say so.
fn arguments() -> impl Iterator<Item = std::ffi::OsString> {
    let mut arguments = std::env::args_os();
    let is_plugin = |program: &std::ffi::OsString| {
        std::path::Path::new(program).file_stem().is_some_and(|name| name == "kubectl-inquest")
    };
    let program =
        if arguments.next().is_some_and(|program| is_plugin(&program)) { "kubectl inquest" } else { "inquest" };
    [program.into()].into_iter().chain(arguments)
}
