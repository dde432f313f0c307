//! This is the analyzer `textAnalyze`, which searches files with a regular expression.

use regex::Regex;
use serde_json::Value;

use super::analyzer::{Analyzer, Judgement, Stop};
use super::context::Context;
use super::files::Content;
use super::reads::{Hit, is_masked};
use super::when::Comparison;
use crate::input::layout;
use crate::model::{LogSource, Subject, Text};
use crate::rules::custom::spec::{paths, patterns};
use crate::wording::shell::{kubectl, sh};

/// One of an analyzer's two kinds of regular expression.
pub struct TextTest {
    pub regex: Regex,
    /// The outcomes compare its named groups, and do not ask whether it matches.
    has_groups: bool,
}

impl TextTest {
    pub fn all_of(analyzer: &Analyzer) -> Result<Vec<Self>, String> {
        let given =
            [(&analyzer.regex, false), (&analyzer.regex_groups, true)].into_iter().filter(|it| !it.0.is_empty());
        given.map(|(source, has_groups)| Ok(Self { regex: patterns::regex(source)?, has_groups })).collect()
    }

    pub fn judge(&self, analyzer: &Analyzer, hit: Option<&Hit>, what: &str) -> Result<Option<Judgement>, Stop> {
        let seen = format!("{what} {}", if hit.is_some() { "matches" } else { "does not match" });
        if !self.has_groups {
            let worst = analyzer.for_answer(hit.is_some())?.into_iter().max_by_key(|outcome| outcome.level);
            return Ok(worst.map(|outcome| outcome.judge(seen)));
        }
        if hit.is_some_and(|hit| hit.groups.values().filter_map(Value::as_str).any(is_masked)) {
            return Err(format!("what it reads in {what} is masked").into());
        }
        let holds = |when: &str| {
            let comparison = Some(Comparison::of(when)).filter(|comparison| !comparison.name.is_empty())?;
            let Some(actual) = hit.and_then(|hit| hit.groups.get(comparison.name)?.as_str()) else {
                return Some(false);
            };
            match comparison.value.parse::<f64>() {
                Ok(wanted) => Some(comparison.admits(actual.parse::<f64>().ok()?.partial_cmp(&wanted)?)),
                Err(_) if ["''", "\"\""].contains(&comparison.value) => comparison.admits_equal(actual.is_empty()),
                Err(_) => comparison.admits_equal(actual == comparison.value),
            }
        };
        let values = hit.map(|hit| hit.shown_groups.clone()).unwrap_or_default().into();
        Ok(analyzer.first(holds)?.map(|outcome| outcome.judge_with(&values, seen)))
    }
}

/// The output of `exec` lies two folders down, under the namespace and the pod.
fn pattern_for(analyzer: &Analyzer, name: &str) -> String {
    let plain = paths::join(&[&analyzer.collector_name, name]);
    let is_of_exec = ["-stdout.txt", "-stderr.txt", "-errors.json"].iter().any(|ending| name.ends_with(ending));
    if is_of_exec && !plain.contains(['*', '?', '[']) {
        paths::join(&[&analyzer.collector_name, "*/*", name])
    } else {
        plain
    }
}

pub fn text(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    let (tests, pattern) = (TextTest::all_of(analyzer)?, pattern_for(analyzer, &analyzer.file_name));
    if tests.is_empty() {
        return Err("it has neither `regex` nor `regexGroups`".into());
    }
    let mut files = context.matching(&pattern)?;
    for name in &analyzer.exclude_files {
        let excluded = patterns::glob(&pattern_for(analyzer, name), false)?;
        files.retain(|(path, _)| !excluded.is_match(path));
    }
    // Every file is asked for before the first stop, so that one pass reads them all.
    let mut stops = Vec::new();
    for (path, content) in &files {
        for test in &tests {
            match judge_file(analyzer, context, test, path, content) {
                Ok(judgement) => out.extend(judgement),
                Err(stop) => stops.push(stop),
            }
        }
    }
    if let Some(stop) = stops.into_iter().min_by_key(|stop| !matches!(stop, Stop::Waiting)) {
        return Err(stop);
    }
    let is_of_logs = context.is_of_logs(&pattern);
    if files.is_empty() && !(is_of_logs && analyzer.ignore_if_no_files.0) {
        return Err(context.lacks(&pattern));
    }
    // Pods that the input does not list may have such logs too.
    if is_of_logs { context.require_all("Pod", context.namespace_of_logs(&pattern)) } else { Ok(()) }
}

fn judge_file(
    analyzer: &Analyzer,
    context: &Context,
    test: &TextTest,
    path: &str,
    content: &Content,
) -> Result<Option<Judgement>, Stop> {
    let (hit, origin) = match content {
        Content::Log { log, drops_times } => {
            (context.reads.search(log.origin, *drops_times, &test.regex)?, Some(log.origin))
        }
        Content::Saved(origin) if !holds_values(path) => {
            (context.reads.search(*origin, false, &test.regex)?, Some(*origin))
        }
        _ => {
            let text = context.text(path)?;
            let hit = Hit::first(&test.regex, &text);
            if hit.is_none() && holds_values(path) && is_masked(&text) {
                return Err(format!("the values in {path} are masked").into());
            }
            (hit, None)
        }
    };
    // One line of a document does not show whether it holds a secret, so none is shown.
    let is_quotable = !layout::is_named_as_data(path);
    let hit = hit.map(|hit| if is_quotable { hit } else { hit.showing_numbers_only() });
    let Some(judgement) = test.judge(analyzer, hit.as_ref(), path)? else { return Ok(None) };
    let proof = hit.zip(origin).filter(|_| is_quotable).map(|(hit, origin)| {
        let text = Text { file: origin.file, path: path.into(), first_line: origin.line, body: String::new() };
        text.cite(origin.line.saturating_add(hit.line), &hit.text)
    });
    let judgement = Judgement { key: path.into(), ..judgement }.cite(proof);
    Ok(Some(match content {
        Content::Log { log, .. } if !log.source.pod.is_empty() => of_log(judgement, &log.source),
        _ => judgement,
    }))
}

/// What the `secret` and `configMap` collectors write.
fn holds_values(path: &str) -> bool {
    path.starts_with("secrets/") || path.starts_with("configmaps/")
}

fn of_log(judgement: Judgement, source: &LogSource) -> Judgement {
    let pod = Subject::new("Pod", &source.namespace, &source.pod);
    let command = kubectl("logs", &pod) + &sh!(" --container={}", source.container);
    judgement.about(pod).verify(command)
}
