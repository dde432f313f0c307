//! These analyzers judge what troubleshoot saved after it called a database, a URL, a registry or Ceph, or read
//! certificates.
//!
//! inquest makes no such call, so these run on troubleshoot's own bundles only.

use jiff::Timestamp;
use serde_json::Value;

use super::analyzer::{Analyzer, Judgement, Level, Outcome, Stop, unreadable};
use super::context::Context;
use super::when::Comparison;
use crate::mask::pattern;
use crate::rules::custom::spec::{flag, paths};
use crate::wording::words::brief;

fn saved(analyzer: &Analyzer, context: &Context, folder: &str, usual_name: &str) -> Result<Value, Stop> {
    let name = if analyzer.collector_name.is_empty() { usual_name } else { &analyzer.collector_name };
    context.document(&(paths::join(&[folder, name]) + ".json"))
}

pub fn database(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    let saved = saved(analyzer, context, &analyzer.analyzer_type, &analyzer.analyzer_type)?;
    let (is_connected, version) = (saved["isConnected"] == true, saved["version"].as_str().unwrap_or_default());
    let holds = |when: &str| {
        let comparison = Comparison::of(when);
        match comparison.name {
            "connected" => comparison.admits_equal(flag(comparison.value).ok()? == is_connected),
            "version" => comparison.admits_loose_version(version),
            _ => None,
        }
    };
    let seen = match is_connected {
        true => format!("it answered, with version {version}"),
        false => format!("it did not answer: {}", brief(saved["error"].as_str().unwrap_or_default())),
    };
    out.extend(analyzer.first(holds)?.map(|outcome| outcome.judge(seen)));
    Ok(())
}

pub fn http(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    let saved = saved(analyzer, context, "", "result")?;
    let (status, error) = (saved["response"]["status"].as_f64(), saved["error"]["message"].as_str());
    let clause_holds = |clause: &str| {
        let comparison = Some(Comparison::of(clause)).filter(|comparison| comparison.name == "statusCode")?;
        status.map_or(Some(false), |status| comparison.admits_amount(status))
    };
    let all_hold = |clauses: &str| clauses.split("&&").try_fold(true, |all, it| Some(clause_holds(it)? && all));
    let holds = |when: &str| match when {
        "error" => Some(error.is_some()),
        _ => when.split("||").try_fold(false, |any, clauses| Some(all_hold(clauses)? || any)),
    };
    let seen = match status {
        Some(status) => format!("the answer had status {status}"),
        None => format!("the request failed: {}", brief(error.unwrap_or_default())),
    };
    out.extend(analyzer.first(holds)?.map(|outcome| outcome.judge(seen)));
    Ok(())
}

pub fn registry_images(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    let saved = saved(analyzer, context, "registry", "images")?;
    let state = |image: &Value| match image["error"].as_str() {
        Some(error) if !error.is_empty() => "errors",
        _ if image["exists"] == true => "verified",
        _ => "missing",
    };
    let images = || saved["images"].as_object().into_iter().flat_map(|images| images.values());
    let counts = ["verified", "missing", "errors"].map(|name| (name, images().filter(|it| state(it) == name).count()));
    let holds = |when: &str| {
        let comparison = Comparison::of(when);
        comparison.admits_amount(counts.iter().find(|(name, _)| *name == comparison.name)?.1 as f64)
    };
    let seen = counts.map(|(name, count)| format!("{name}: {count}")).join(", ");
    out.extend(analyzer.first(holds)?.map(|outcome| outcome.judge(seen)));
    Ok(())
}

pub fn ceph(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    const HEALTHS: [(&str, Level); 3] =
        [("HEALTH_ERR", Level::Fail), ("HEALTH_WARN", Level::Warn), ("HEALTH_OK", Level::Pass)];
    let namespace = if analyzer.namespace == "rook-ceph" { "" } else { &analyzer.namespace };
    let saved = context.document(&paths::join(&[&analyzer.collector_name, namespace, "ceph/status.json"]))?;
    let health = saved["health"]["status"].as_str().unwrap_or_default();
    let rank = |health: &str| HEALTHS.iter().position(|(name, _)| *name == health);
    let actual = rank(health).ok_or("Ceph's saved status does not state its health")?;
    let checks = saved["health"]["checks"].as_object().into_iter().flat_map(|checks| checks.values());
    let notes = checks.filter_map(|check| check["summary"]["message"].as_str());
    let seen = notes.fold(format!("Ceph's health is {health}"), |seen, note| format!("{seen}; {note}"));
    let usual = [Outcome { level: HEALTHS[actual].1, ..Outcome::default() }];
    for outcome in if analyzer.outcomes.is_empty() { &usual[..] } else { &analyzer.outcomes } {
        let comparison = Comparison::of(&outcome.when);
        let holds = match comparison.value {
            "" => outcome.level == HEALTHS[actual].1,
            wanted => comparison.admits(actual.cmp(&rank(wanted).ok_or_else(|| unreadable(&outcome.when))?)),
        };
        if holds {
            out.push(outcome.judge(seen));
            break;
        }
    }
    Ok(())
}

/// A certificate fails if it is not valid, and warns if it ends within the days that the `when` names.
pub fn certificates(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    let saved = context.document("certificates/certificates.json")?;
    let sources = saved.as_array().map_or(&[][..], Vec::as_slice);
    for (source, certificate) in
        sources.iter().flat_map(|it| it["certificateChain"].as_array().into_iter().flatten().map(move |one| (it, one)))
    {
        let [name, end] = ["certificate", "notAfter"].map(|field| certificate[field].as_str().unwrap_or_default());
        let seconds_left =
            end.parse::<Timestamp>().ok().zip(context.cluster.at).map(|(end, now)| end.as_second() - now.as_second());
        let mut applying = Vec::new();
        for outcome in &analyzer.outcomes {
            let ends_soon = || {
                let days: i64 =
                    pattern!(r"notAfter < Today \+ (\d{1,6}) days").captures(&outcome.when)?[1].parse().ok()?;
                Some(seconds_left? < days * 86_400)
            };
            let applies = match outcome.level {
                Level::Fail => certificate["isValid"] != true,
                Level::Warn => {
                    certificate["isValid"] == true && ends_soon().ok_or_else(|| unreadable(&outcome.when))?
                }
                Level::Pass => certificate["isValid"] == true,
            };
            applying.extend(applies.then_some(outcome));
        }
        let place =
            ["namespace", "secret", "configMap"].map(|field| source["source"][field].as_str().unwrap_or_default());
        let key = paths::join(&[&paths::join(&place), name]);
        let worst = applying.into_iter().max_by_key(|outcome| outcome.level);
        out.extend(
            worst.map(|outcome| Judgement { key: key.clone(), ..outcome.judge(format!("{key} ends at {end}")) }),
        );
    }
    match sources.iter().find_map(|source| source["errors"][0].as_str()) {
        Some(error) => Err(format!("a certificate could not be read: {}", brief(error)).into()),
        None => Ok(()),
    }
}
