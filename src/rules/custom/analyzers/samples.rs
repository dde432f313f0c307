//! These analyzers read one file from each node: its kubelet's summary, or its kernel's settings.

use itertools::Itertools;
use serde_json::{Value, json};

use super::analyzer::{Analyzer, Judgement, Stop};
use super::context::Context;
use super::when::Comparison;
use crate::rules::custom::spec::{paths, patterns};
use crate::wording::words::some;

/// The text of each file in a folder, by the name of its node.
fn by_node(context: &Context, folder: &str, ending: &str) -> Result<Vec<(String, String)>, Stop> {
    let pattern = format!("{folder}/*{ending}");
    let read = |path: &str| Ok((path[folder.len() + 1..path.len() - ending.len()].into(), context.text(path)?.into()));
    // Every file is asked for before the first stop, so that one pass reads them all.
    let files = context.matching(&pattern)?.into_iter().map(|(path, _)| read(path)).collect_vec();
    if files.is_empty() { Err(context.lacks(&pattern)) } else { files.into_iter().collect() }
}

fn require_every_node(context: &Context, files: &[(String, String)]) -> Result<(), Stop> {
    let sampled: foldhash::HashSet<&str> = files.iter().map(|(node, _)| node.as_str()).collect();
    let missing =
        context.cluster.nodes.iter().map(|node| node.name()).filter(|name| !sampled.contains(name)).collect_vec();
    if missing.is_empty() { Ok(()) } else { Err(format!("nothing was collected from {}", some(missing)).into()) }
}

pub fn node_metrics(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    let filter = |field: &str| analyzer.filters["pvc"][field].as_str().unwrap_or_default();
    let (name_pattern, files) =
        (patterns::regex(filter("nameRegex"))?, by_node(context, paths::NODE_METRICS, ".json")?);
    let usage = |volume: &Value| {
        let (namespace, name) = (volume["pvcRef"]["namespace"].as_str()?, volume["pvcRef"]["name"].as_str()?);
        let percent = volume["usedBytes"].as_f64()? / volume["capacityBytes"].as_f64().filter(|it| *it > 0.0)? * 100.0;
        let is_wanted = ["", namespace].contains(&filter("namespace")) && name_pattern.is_match(name);
        is_wanted.then(|| (format!("{namespace}/{name}"), percent))
    };
    let mut claims = Vec::new();
    for (node, text) in &files {
        let summary: Value = serde_json::from_str(text).map_err(|_| format!("the summary of {node} is not JSON"))?;
        let pods = summary["pods"].as_array().into_iter().flatten();
        claims.extend(pods.filter_map(|pod| pod["volume"].as_array()).flatten().filter_map(usage));
    }
    let matching = |when: &str| {
        let comparison = Some(Comparison::of(when)).filter(|it| it.name == "pvcUsedPercentage")?;
        comparison.admits_amount(0.0)?;
        let admitted = claims.iter().filter(|(_, percent)| comparison.admits_amount(*percent) == Some(true));
        Some(admitted.unique_by(|(name, _)| name).collect_vec())
    };
    if let Some(outcome) = analyzer.first(|when| matching(when).map(|claims| !claims.is_empty()))? {
        let claims = matching(&outcome.when).unwrap_or_default();
        let values = json!({"PVC": {"ConcatenatedNames": claims.iter().map(|(name, _)| name).join(", ")}});
        out.push(
            outcome.judge_with(
                &values,
                some(claims.iter().map(|(name, percent)| format!("{name} is {percent:.0}% full"))),
            ),
        );
    }
    require_every_node(context, &files)
}

pub fn sysctl(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    let files = by_node(context, "sysctl", "")?;
    let matching = |when: &str| {
        let (comparison, mut nodes) = (Comparison::of(when), Vec::new());
        for (node, text) in &files {
            let mut settings = text.lines().filter_map(|line| line.split_once(" = "));
            let is_named =
                |(name, _): &(&str, &str)| name.trim_start_matches("/proc/sys/").replace('/', ".") == comparison.name;
            let Some((_, value)) = settings.find(is_named) else { continue };
            let holds = comparison.admits_equal(value.trim() == comparison.value);
            nodes.extend(holds.or_else(|| comparison.admits_amount(value.trim().parse().ok()?))?.then_some(node));
        }
        Some(nodes)
    };
    if let Some(outcome) = analyzer.first(|when| matching(when).map(|nodes| !nodes.is_empty()))? {
        let nodes = matching(&outcome.when).filter(|nodes| !nodes.is_empty());
        out.push(outcome.judge(nodes.map(|nodes| format!("{} on {}", outcome.when, some(nodes))).unwrap_or_default()));
    }
    require_every_node(context, &files)
}
