//! Without an input, `inquest why` runs the collector for its one question, and tells it what to read next.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, bail, ensure};
use itertools::Itertools;

use crate::cli::input_args::ChoiceArgs;
use crate::cli::loaded::Loaded;
use crate::cli::{collect, output};
use crate::facts::Facts;
use crate::input::{Input, Options};
use crate::model::Finding;
use crate::why::needs::{self, Need};
use crate::why::{Focus, NoTarget, Question};
use crate::wording::shell;

/// kubectl's own flags, and what to do with the bundle.
#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Reading a cluster, when no INPUT is given")]
pub struct LiveArgs {
    /// Keep what was read as a masked bundle
    #[arg(short, long, value_name = "FILE", value_parser = output::file_name())]
    output: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "output")]
    force: bool,
    /// The kubeconfig context [default: the current one]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// The kubeconfig file [default: kubectl's]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<String>,
    /// The user to impersonate. kubectl's other flags for the connection work too, such as --as-group and --token
    #[arg(long = "as", value_name = "USER")]
    as_user: Option<String>,
    #[arg(long, hide = true)]
    as_group: Vec<String>,
    #[arg(long, hide = true)]
    as_uid: Option<String>,
    #[arg(long, hide = true)]
    user: Option<String>,
    #[arg(long, hide = true)]
    token: Option<String>,
    #[arg(short, long, hide = true)]
    server: Option<String>,
    #[arg(long, hide = true)]
    certificate_authority: Option<String>,
    #[arg(long, hide = true)]
    client_certificate: Option<String>,
    #[arg(long, hide = true)]
    client_key: Option<String>,
    #[arg(long, hide = true)]
    tls_server_name: Option<String>,
    #[arg(long, hide = true, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    insecure_skip_tls_verify: Option<String>,
    #[arg(long, hide = true)]
    request_timeout: Option<String>,
    #[arg(long, hide = true)]
    cache_dir: Option<String>,
}

/// Where a bundle came from.
pub struct Collected {
    /// That of kubectl's context.
    pub usual_namespace: String,
    /// How a command has to begin to reach the same cluster: `kubectl --context=prod`, or `oc`.
    client: String,
    kept: Option<String>,
}

fn flags<'v>(given: impl IntoIterator<Item = (&'static str, Option<&'v String>)>) -> Vec<String> {
    given.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value?))).collect()
}

impl LiveArgs {
    pub fn is_given(&self) -> bool {
        *self != Self::default()
    }

    /// `cluster` is the name of an entry in the kubeconfig.
    pub fn collect(
        &self,
        target: &str,
        question: &Question,
        cluster: Option<&String>,
    ) -> anyhow::Result<(Input, Collected)> {
        let place = flags([
            ("kubeconfig", self.kubeconfig.as_ref()),
            ("context", self.context.as_ref()),
            ("cluster", cluster),
            ("server", self.server.as_ref()),
        ]);
        let folder = tempfile::tempdir().context("cannot make a temporary folder; set TMPDIR to another place")?;
        let bundle = self.output.clone().unwrap_or_else(|| folder.path().join("why.tar.zst"));
        let (mut script, _file) = collect::script()?;
        script
            .args(["--no-gcloud", "--no-audit", "--parallel=8", "--timeout=1m", "-o"])
            .arg(bundle)
            .args(self.force.then_some("--force"));
        script.args(&place).args(self.access()).args(flags([("namespace", question.namespace.as_ref())]));

        // Ctrl-C reaches the script too. Waiting for its end leaves no file behind.
        let is_over = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register_conditional_default(signal_hook::consts::SIGINT, is_over.clone())?;
        let run = script.env("INQUEST_QUESTION", target).stdin(Stdio::null()).stderr(Stdio::piped()).output();
        is_over.store(true, Ordering::Relaxed);
        let run = run.context("cannot run bash, which collecting needs; install it, or give an INPUT")?;
        let (printed, said) = (String::from_utf8_lossy(&run.stdout), String::from_utf8_lossy(&run.stderr));
        let said = said.lines().map(|line| line.trim_start_matches("collect.sh: ").trim_start_matches("inquest: "));
        let said = said.filter(|line| !line.starts_with("Collecting context") && !line.starts_with("zstd is not"));
        let Some((program, namespace, path)) =
            printed.trim_end().splitn(3, '\n').collect_tuple().filter(|_| run.status.success())
        else {
            bail!("{}", said.pad_using(1, |_| "the collector was stopped").join("\n"));
        };
        said.for_each(output::note);
        let words = place.iter().map(|flag| shell::word(flag));
        let collected = Collected {
            usual_namespace: namespace.into(),
            client: [program.into()].into_iter().chain(words).join(" "),
            kept: self.output.is_some().then(|| path.into()),
        };
        Ok((Input::open(Path::new(path))?, collected))
    }

    fn access(&self) -> Vec<String> {
        let groups = self.as_group.iter().map(|group| ("as-group", Some(group)));
        flags(groups.chain([
            ("as", self.as_user.as_ref()),
            ("as-uid", self.as_uid.as_ref()),
            ("user", self.user.as_ref()),
            ("token", self.token.as_ref()),
            ("certificate-authority", self.certificate_authority.as_ref()),
            ("client-certificate", self.client_certificate.as_ref()),
            ("client-key", self.client_key.as_ref()),
            ("tls-server-name", self.tls_server_name.as_ref()),
            ("insecure-skip-tls-verify", self.insecure_skip_tls_verify.as_ref()),
            ("request-timeout", self.request_timeout.as_ref()),
            ("cache-dir", self.cache_dir.as_ref()),
        ]))
    }
}

impl Collected {
    /// A fix that is pasted must not land on the cluster of another context.
    pub fn address(&self, finding: &mut Finding) {
        let commands = finding.fix.iter_mut().filter_map(|fix| fix.command.as_mut()).chain(&mut finding.verify);
        commands.for_each(|command| *command = with_client(command, &self.client));
    }

    pub fn say_how_to_keep(&self) {
        output::note("");
        let kept = match &self.kept {
            Some(path) => format!("it is kept in {path}"),
            None => "`-o why.tar.zst` keeps it".into(),
        };
        output::note(format_args!("Only a part of the cluster was read; {kept}. `inquest collect` reads all of it."));
    }
}

/// Puts `client` in the place of each `kubectl` that stands outside single quotes, where the cluster's own text is.
fn with_client(command: &str, client: &str) -> String {
    let piece = crate::mask::pattern!(r"(?s)\\.|'[^']*'|(^|[\s(])kubectl ");
    let replace =
        |found: &regex::Captures| found.get(1).map_or(found[0].into(), |start| format!("{}{client} ", start.as_str()));
    piece.replace_all(command, replace).into()
}

/// Prints the reads that the collector, whose folder this is, has yet to make.
pub fn print_next_reads(work: &Path, question: &Question) -> anyhow::Result<()> {
    let (folder, asked) = (work.join("snapshot"), std::fs::read_to_string(work.join("asked"))?);
    let is_open = |need: &Need| {
        let is_covered = matches!(need, Need::List(resource, _) if folder.join(format!("{resource}.yaml")).exists());
        need.is_well_formed() && !is_covered && !asked.lines().contains(need.to_string().as_str())
    };
    let open = |needs: Vec<Need>| {
        let needs = needs.into_iter().filter(is_open).unique().collect_vec();
        // If the list of all namespaces is denied, the next round asks for each.
        let is_part = |need: &Need| matches!(need, Need::List(resource, place) if !place.is_empty() && needs.contains(&Need::List(resource.clone(), "".into())));
        needs.iter().filter(|need| !is_part(need)).cloned().collect_vec()
    };
    let search = || needs::to_find(question).into_iter().map(open).find(|needs| !needs.is_empty()).unwrap_or_default();
    ensure!(folder.is_dir(), "--next-reads is for the built-in collect.sh");
    let loaded = (!asked.is_empty())
        .then(|| Loaded::read(std::slice::from_ref(&folder), Options::default())?.choose(&ChoiceArgs::default()));
    let needs = match loaded {
        // Nothing has been read yet, or all of it was denied.
        None | Some(Err(_)) => search(),
        Some(Ok(loaded)) => {
            let (findings, facts) = (loaded.analyze(Default::default())?.findings, Facts::new(loaded.latest()?, &[]));
            match Focus::new(&facts, &findings, question) {
                Ok(focus) => open(needs::to_answer(&facts, &focus, &findings)),
                Err(NoTarget::Missing(_)) => search(),
                Err(NoTarget::Ambiguous(_)) => Vec::new(),
            }
        }
    };
    output::to_stdout(|out| needs.iter().try_for_each(|need| writeln!(out, "{need}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_of_a_fix_gets_the_context_and_quoted_text_does_not() {
        let command = r"kubectl get x && a=$(kubectl logs y) | grep -F 'it'\''s kubectl here' ; kubectl-foo z";
        let wanted =
            r"oc --context=p get x && a=$(oc --context=p logs y) | grep -F 'it'\''s kubectl here' ; kubectl-foo z";
        assert_eq!(with_client(command, "oc --context=p"), wanted);
    }
}
