//! A probe log has blind spots, so it cannot prove that there was no downtime.

use itertools::Itertools;

use crate::facts::gke::Upgrade;
use crate::model::clock::whole_seconds;
use crate::model::cloud::{ProbeLog, Sample};
use crate::model::{Cluster, Code, Effect, Evidence, Finding, Fix, Severity, clock};
use crate::wording::shell::sh;
use crate::wording::words::{count, thousands};

pub const CODE: Code = Code {
    id: "probe.blind-spots",
    effect: Effect::Upgrade,
    title: "A probe log cannot prove that there was no downtime",
    fires: "The log has no times, has gaps of three times its usual interval, samples less often than every 10 s, or \
            does not cover all of the last upgrade.",
    quiet: "A timed log that covers the upgrade at a steady rate.",
    advice: "Report \"no failed sample\", not \"no downtime\". Next time use collectors/probe.sh, which keeps a fixed \
             rate and records each request's time and curl's exit code.",
};

pub fn check(cluster: &Cluster, log: &ProbeLog, upgrades: &[Upgrade]) -> Option<Finding> {
    let upgrade = upgrades.iter().rfind(|upgrade| upgrade.start().is_some() && !upgrade.is_update());
    let span = upgrade.and_then(|upgrade| upgrade.start().zip(upgrade.end().or(cluster.at)));
    let failed = log.samples.iter().filter(|sample| sample.failed).count();
    let samples = format!(
        "{} {}",
        thousands(log.samples.len() as i64),
        if log.samples.len() == 1 { "sample" } else { "samples" }
    );
    let tally =
        if failed == 0 { format!("{samples} without a failure") } else { format!("{samples}, {failed} failed,") };
    let (reach, spots) = match (log.span(), span) {
        (Some((first, last)), _) => (format!("over {} s", thousands(whole_seconds(first, last))), timed(log, span)),
        (None, Some((start, end))) => {
            let seconds = whole_seconds(start, end);
            (format!("over an upgrade of {} s", thousands(seconds)), untimed(log, Some(seconds)))
        }
        (None, None) => ("and no times".into(), untimed(log, None)),
    };
    let (spots, proof): (Vec<_>, Vec<_>) = spots.into_iter().unzip();
    if spots.is_empty() {
        return None;
    }
    let verdict =
        if failed == 0 { "which does not prove that there was no downtime" } else { "and may have missed more" };
    let bare = log.samples.iter().all(|sample| sample.curl_exit.is_none());
    let probe = sh!(
        "inquest collect --print probe > probe.sh && bash probe.sh {}",
        log.target.as_deref().unwrap_or("FILL_IN_URL")
    );
    let finding =
        Finding::new(&CODE, Severity::Info, log.subject(), format!("{} has {tally} {reach}, {verdict}", log.subject()))
            .details("blind", spots)
            .details(
                "blind",
                bare.then(|| "curl's exit code is not recorded, so a 200 can hide a transfer that broke off".into()),
            )
            .cite_all(proof.into_iter().unique())
            .fix(Fix::run("Next time, record times and exit codes at a fixed rate", probe));
    Some(finding)
}

fn untimed(log: &ProbeLog, seconds: Option<i64>) -> Vec<(String, Evidence)> {
    let samples = log.samples.len() as i64;
    let assumed = seconds.map(|seconds| {
        let unseen = (seconds > samples)
            .then(|| format!("; at one a second, {} s went unsampled", thousands(seconds - samples)));
        let interval = seconds as f64 / samples as f64;
        format!(
            "that it spans the upgrade is an assumption. If so, it took one every {interval:.2} s{}",
            unseen.unwrap_or_default()
        )
    });
    let undated = "the samples have no times, so a pause or a request that hung leaves no trace".to_string();
    [undated].into_iter().chain(assumed).map(|spot| (spot, log.cite(&log.samples[0]))).collect()
}

fn timed(log: &ProbeLog, upgrade: Option<(jiff::Timestamp, jiff::Timestamp)>) -> Vec<(String, Evidence)> {
    let pause = |(a, b): (&Sample, &Sample)| a.time.zip(b.time).map_or(0.0, |(a, b)| b.duration_since(a).as_secs_f64());
    let pairs = || log.samples.iter().tuple_windows::<(_, _)>();
    let pauses = pairs().map(pause).sorted_by(f64::total_cmp).collect_vec();
    let usual = pauses.get(pauses.len().saturating_sub(1) / 2).copied().unwrap_or(0.0);
    let slack = (3.0 * usual).max(3.0);
    // A loop waits for each answer, and that wait is observed time.
    let gaps = pairs()
        .filter(|&(a, b)| pause((a, b)) - a.seconds.unwrap_or(0.0).max(b.seconds.unwrap_or(0.0)) > slack)
        .collect_vec();
    let mut spots = Vec::new();
    if let Some(&(before, after)) = gaps.iter().max_by(|a, b| pause(**a).total_cmp(&pause(**b))) {
        let (longest, from) =
            (clock::duration(pause((before, after)) as i64), before.time.map(clock::long).unwrap_or_default());
        spots.push((
            format!("{} without a sample; the longest is {longest} from {from}", count(gaps.len(), "gap")),
            log.cite(before),
        ));
    }
    let (first, last) = (&log.samples[0], &log.samples[log.samples.len() - 1]);
    if usual >= 10.0 {
        spots.push((
            format!("it samples every {}, so a shorter outage can pass unseen", clock::duration(usual as i64)),
            log.cite(first),
        ));
    }
    if let Some(((start, end), (from, to))) = upgrade.zip(log.span()) {
        let edges = [
            (whole_seconds(start, from), "starts", "after the upgrade did", first),
            (whole_seconds(to, end), "ends", "before the upgrade did", last),
        ];
        let missed = edges.into_iter().filter(|(seconds, ..)| *seconds as f64 > slack.max(10.0));
        spots.extend(missed.map(|(seconds, verb, relation, sample)| {
            (format!("it {verb} {} {relation}", clock::duration(seconds)), log.cite(sample))
        }));
    }
    spots
}

#[cfg(test)]
mod tests {
    use crate::rules::gke::fixtures::*;

    fn probed(log: &str) -> Dump {
        Gke::surge().operation(done("op-1", "11:00:00", "11:17:03")).dump().file("probes/site.log", log)
    }

    #[test]
    fn an_untimed_log_never_proves_zero_downtime() {
        let finding = probed(&"200 ".repeat(900)).finding("probe.blind-spots");
        assert_says(&finding, "900 samples without a failure over an upgrade of 1,023 s, which does not prove");
        assert_says(&finding, "123 s went unsampled");
    }

    #[test]
    fn a_timed_log_is_blind_only_in_its_gaps_and_beyond_its_ends() {
        let whole = probe_log(&[]);
        assert_eq!(probed(&whole).codes("probe."), [""; 0]);
        let without =
            |minute: &str| whole.split_inclusive('\n').filter(|line| !line.contains(minute)).collect::<String>();
        assert_says(
            &probed(&without("T11:07:")).finding("probe.blind-spots"),
            "the longest is 1m01s from 2026-09-04 11:06:59",
        );
        assert_says(&probed(&without("T11:1")).finding("probe.blind-spots"), "it ends 7m04s before the upgrade did");
    }
}
