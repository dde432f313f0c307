//! These options decide which findings count, and so what the exit status is.

use std::process::ExitCode;

use super::config::ConfigArgs;
use crate::model::{Severity, State};
use crate::replay::Analysis;

#[derive(clap::Args)]
pub struct JudgingArgs {
    /// Leave out milder findings, unless they cause one that is shown
    #[arg(long, value_enum, value_name = "SEVERITY")]
    min_severity: Option<MinSeverity>,
    #[command(flatten)]
    pub config: ConfigArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MinSeverity {
    Info,
    Warning,
    Critical,
}

/// The mildest active finding that makes the exit status 1.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum FailOn {
    Info,
    Warning,
    Critical,
    Never,
}

/// In the order of both enums above.
const SEVERITIES: [Severity; 3] = [Severity::Info, Severity::Warning, Severity::Critical];

impl JudgingArgs {
    /// Applies the ignores, then `fail_on`, then `--min-severity`, which hides findings without excusing them.
    pub fn judge(&self, analysis: &mut Analysis, fail_on: FailOn) -> anyhow::Result<ExitCode> {
        for ignore in &self.config.get()?.ignore {
            analysis.drop_findings("ignore", &format!("ignored: {}", ignore.reason), |finding| ignore.matches(finding));
        }
        let worst = analysis
            .findings
            .iter()
            .filter(|finding| finding.state == State::Active)
            .map(|finding| finding.severity)
            .max();
        let fails = SEVERITIES.get(fail_on as usize).is_some_and(|threshold| worst >= Some(*threshold));
        if let Some(least) = self.min_severity.map(|level| SEVERITIES[level as usize]) {
            analysis.keep_with_causes("min-severity", &format!("below {}", least.as_str()), |finding| {
                finding.severity >= least
            });
        }
        Ok(ExitCode::from(u8::from(fails)))
    }
}
