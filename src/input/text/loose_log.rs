//! A log may come with no command and no path to say whose it is. This recognises such a file, and finds its pod or its
//! node by its name.

use itertools::Itertools;

use super::describe::placeholder;
use super::journal;
use super::line::is_name;
use super::speech::is_log_line;
use crate::input::{layout, recognise};
use crate::mask::pattern;
use crate::model::{Found, Gap, Log, LogSource, Origin, Output, Pod, Snapshot, Str, Subject, Text};

/// Whether a file is a log: by its name, by most of its first lines, or by a stack trace.
pub fn is_log(path: &str, head: &str) -> bool {
    if has_records(head) {
        return false;
    }
    let lines: Vec<_> = head.lines().filter(|line| !line.trim().is_empty()).take(50).collect();
    let is_trace = |line: &&str| {
        ["panic: ", "Traceback (most", "Exception in thread "].iter().any(|start| line.starts_with(start))
    };
    let is_one_document = lines.first().is_some_and(|line| matches!(line.trim(), "{" | "[") || line.starts_with("[{"));
    let is_named_so = path.ends_with(".log") && !is_one_document;
    !lines.is_empty()
        && (is_named_so
            || lines.iter().any(is_trace)
            || 2 * lines.iter().filter(|line| is_log_line(line)).count() >= lines.len())
}

/// Audit logs, cloud records and events have messages too.
fn has_records(head: &str) -> bool {
    let keys = ["\"insertId\"", "\"involvedObject\"", "\"auditID\"", "\"selfLink\"", "apiVersion"];
    let is_in_document = |line: &str| !pattern!(r"^[^{ ]*[0-9]{2}:[0-9]{2}|^[^{ ]+ [0-9: ]{8}").is_match(line);
    head.lines().any(|line| keys.iter().any(|key| line.contains(key)) && is_in_document(line))
}

/// Notes and measurements have times too. A log that comes alone has to show by its name or its lines that it is one.
fn is_from_a_program(text: &Text) -> bool {
    let has_sign = |line: &str| {
        let is_notes_like = pattern!(r"(?-u)^\[?(?:\d{4}-\d\d-\d\d[ T])?\d\d:\d\d").is_match(line);
        let has_mark = pattern!(
            r"(?-u):\d\d[.,]\d{3}[!-~]* (?u:.)*[a-z]{3}|\b(?:DEBUG|INFO|WARN|WARNING|ERROR|FATAL|LOG)\b|\[[A-Za-z]+\]"
        );
        is_log_line(line) && (!is_notes_like || has_mark.is_match(line))
    };
    text.file_name().to_lowercase().contains("log") || text.body.lines().take(200).any(has_sign)
}

/// Takes each file that is all a log for a node's journal, for the log of the pod that it is named after, or for a
/// log of unknown origin.
pub fn adopt(snapshot: &mut Snapshot) {
    let is_alone =
        snapshot.is_empty() && snapshot.manifests.is_empty() && snapshot.cloud.is_empty() && snapshot.logs.is_empty();
    let mut is_adopted = false;
    for text in std::mem::take(&mut snapshot.texts) {
        let head = &text.body[..text.body.floor_char_boundary(32 << 10)];
        let is_whole =
            text.first_line == 1 && !snapshot.pastes.contains(&text.file) && !layout::is_named_as_data(&text.path);
        // Saved errors and probe logs start like logs, and have rules of their own.
        if !is_whole || !is_log(&text.path, head) || !is_from_a_program(&text) || recognise::is_evidence(&text) {
            snapshot.texts.push(text);
            continue;
        }
        let stem = Str::from(stem_of(&text.path));
        let pod = snapshot.pods.iter().filter(|pod| stem.contains(pod.name())).max_by_key(|pod| pod.name().len());
        let source =
            pod.map(|pod| source_in(pod, &stem)).filter(|it| snapshot.logs.iter().all(|log| log.source != *it));
        let is_journal = 2 * head.lines().take(50).filter_map(journal::read).count() >= head.lines().take(50).count();
        let is_given = is_alone || !is_inside_dump(&text.path);
        if !is_given && source.is_none() {
            snapshot.texts.push(text);
            continue;
        }
        let text = std::sync::Arc::unwrap_or_clone(text);
        let origin = Origin { file: text.file, offset: 0, len: u32::MAX, line: 1 };
        match source {
            _ if is_journal => snapshot.outputs.extend(of_journal(&text)),
            Some(source) => snapshot.logs.push(Log::new(source, text, origin)),
            None if is_alone => {
                snapshot.logs.push(Log::new(named_after(&stem), text, origin));
                is_adopted = true;
            }
            None => {
                let subject = Subject::new("Log", "", text.file_name());
                snapshot.outputs.push(Output { program: Str::default(), subject, text });
            }
        }
    }
    if is_adopted {
        let reason = "the input has only a log, so the file's name stands for the pod's, in `default`; add `kubectl describe pod NAME`";
        snapshot.gaps.push(Gap::new("the pod that wrote the log", reason));
    }
    snapshot.logs.sort_by(|a, b| a.source.cmp(&b.source));
}

/// Whose log a file is taken for when it is too large to be held until the pods are known. None if it is no log.
pub fn source_of_log(path: &str, head: &str) -> Option<LogSource> {
    (is_log(path, head) && !is_inside_dump(path)).then(|| named_after(stem_of(path)))
}

/// Deep in another tool's dump lie that tool's own logs, and those of the whole machine.
fn is_inside_dump(path: &str) -> bool {
    let is_ours = path.contains("attachments/") || pattern!(r"(?:^|/)kubelet/[^/]+/kubelet\.log$").is_match(path);
    !path.starts_with(['/', '.']) && path.matches('/').count() > 1 && !is_ours
}

fn stem_of(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path).trim_end_matches(".gz").trim_end_matches(".zst");
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn named_after(stem: &str) -> LogSource {
    let pod = if is_name(stem) { stem.into() } else { placeholder("Pod").into() };
    LogSource { namespace: "default".into(), pod, container: Str::default(), previous: is_previous(stem) }
}

fn source_in(pod: &Found<Pod>, stem: &str) -> LogSource {
    let rest = stem.replacen(pod.name(), "", 1);
    let containers = pod.spec.all_containers().map(|(.., container)| container.name.as_str());
    let named = containers.filter(|name| rest.contains(name)).max_by_key(|name| name.len());
    let container = named.or(pod.default_container()).unwrap_or_default().into();
    LogSource { namespace: pod.namespace().into(), pod: pod.name().into(), container, previous: is_previous(&rest) }
}

fn is_previous(stem: &str) -> bool {
    stem.split(['-', '_', '.']).any(|word| matches!(word, "prev" | "previous"))
}

fn of_journal(text: &Text) -> Vec<Output> {
    let lines = text.body.split_inclusive('\n').collect_vec();
    let runs = journal::runs(lines.iter().copied());
    let ends = runs.iter().skip(1).map(|(start, _)| *start).chain([lines.len()]);
    let output = |((start, speaker), end): (&(usize, journal::Speaker), usize)| Output {
        program: speaker.program.into(),
        subject: Subject::new("Node", "", speaker.host),
        text: Text {
            file: text.file,
            path: text.path.clone(),
            first_line: *start as u32 + 1,
            body: lines[*start..end].concat(),
        },
    };
    runs.iter().zip(ends).map(output).collect()
}
