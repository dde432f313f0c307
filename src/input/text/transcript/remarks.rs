//! Between objects, kubectl and `date` print single lines that tell what was found, what was denied, and when.

use super::scanner::Scanner;
use crate::input::text::command::{Command, Verb};
use crate::input::text::line::PastedLine;
use crate::input::text::listed::{self, KubectlAnswer, ListOutcome, Listed};
use crate::input::text::time;
use crate::mask::pattern;
use crate::model::kinds;

impl Scanner<'_> {
    /// A single line that is no object. Tells whether it is one that kubectl or `date` prints.
    pub(super) fn remark(&mut self, line: &PastedLine, command: &Command) -> bool {
        let (paste, progress, origin) =
            (&mut self.read.paste, &mut self.section.progress, self.section.origin.unwrap_or_default());
        let mut state = |resource, namespace: Option<&str>, outcome| {
            let kind = kinds::lookup(resource)?.name;
            paste.listed.push(Listed { kind: kind.into(), namespace: namespace.map(Into::into), outcome, origin });
            Some(kind)
        };
        match listed::answer(&line.text) {
            Some(KubectlAnswer::Nothing(namespace)) => {
                progress.has_answer = true;
                if command.verb != Verb::Other && command.namespace.is_empty() && !namespace.is_empty() {
                    paste.context_namespace = namespace.into();
                }
            }
            Some(KubectlAnswer::Denied { resource, namespace }) => {
                progress.denied.extend(state(resource, namespace, ListOutcome::Denied))
            }
            Some(KubectlAnswer::NotFound { resource, name }) => {
                progress.is_partial = true;
                state(resource, Some(&command.namespace), ListOutcome::NotFound(name.into()));
            }
            Some(KubectlAnswer::Failed) => progress.is_partial = true,
            None if line.is_elision() => progress.is_partial = true,
            // Cilium's sysdump saves the Go value alone.
            None if line.key() == "Server Version" && !command.is_other_program && is_of_kubernetes(line)
                || line.text.starts_with("version.Info{") =>
            {
                let version = line
                    .text
                    .split_once("GitVersion:\"")
                    .map_or(line.pair().1, |(_, rest)| rest.split('"').next().unwrap_or(rest));
                paste.server_version = Some(version.into());
            }
            None => {
                let may_be_date = !command.is_other_program && matches!(command.output.as_str(), "" | "wide");
                return may_be_date && self.take_date(&line.text)
                    || line.text.contains(" is invalid")
                    || line.text.starts_with("* spec.");
            }
        }
        true
    }

    /// A line that is all a time, as `date` prints it.
    fn take_date(&mut self, text: &str) -> bool {
        let may_be_one = (19..=40).contains(&text.len()) && text.matches(':').count() >= 2;
        let Some(date) = may_be_one.then(|| time::local(text, self.offset)).flatten() else { return false };
        (self.date, self.offset) = (Some(date), self.offset.or_else(|| time::offset(text)));
        self.read.paste.dates.push(date);
        true
    }
}

/// Whether an error of kubectl is about how it was asked or by whom, and not about the cluster.
pub(super) fn is_slip(text: &str) -> bool {
    pattern!(
        r#"(?-u)^(?:Error: )?(?:Error from server \((?:NotFound\): [\w.]+ "|BadRequest\): (?:previous |container |a container )"#,
        r"|Forbidden\): [ -~]+ cannot (?:list|get) )|No resources found|unable to retrieve container logs|failed to try resolving",
        r"|error: (?:unknown |expected |the server doesn't have|a container name|container |you must specify|arguments ",
        r"|there is no need|name cannot|a resource cannot|error from server \(NotFound|[ -~]+ is not a valid))",
    )
    .is_match(text)
}

/// Docker prints a `Server Version` too, without the `v`.
fn is_of_kubernetes(line: &PastedLine) -> bool {
    line.pair().1.starts_with("v1.") || line.text.contains("GitVersion:\"v1.")
}
