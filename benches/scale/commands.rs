//! The CPU time of the commands that look at a cluster, as a ratio to that of `zstd -t`.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::ensure;
use serde_json::Value;

use crate::generate::{Shape, app_name};
use crate::{inquest, measure, prepare};

const RULES: usize = 200;
/// Conditions that no generated pod meets. Each `#` stands for the rule's number.
const CONDITIONS: &str = include_str!("conditions.txt");

pub fn measure_all(folder: &Path) -> anyhow::Result<()> {
    let app = app_name(0);
    let (pod, service) = (format!("pod/{app}-rs-1"), format!("svc/{}", app_name(1)));
    let (bundle, _) = prepare(Shape::of(15_000), folder)?;
    let rules = folder.join("rules.yaml");
    fs::write(&rules, rule_file(&app)?)?;
    let rules = rules.to_string_lossy();
    require_one_match(&bundle, &rules)?;
    let of_one_snapshot: [(&str, &[&str]); 11] = [
        ("`analyze`", &["analyze"]),
        ("`analyze` with 200 users' rules on pods", &["analyze", "--rules", &rules]),
        ("`serve`, until it answers", &["serve", "--", "true"]),
        ("`get pods -A -o yaml`", &["get", "pods", "-A", "-o", "yaml"]),
        ("`get pods -A -o json`", &["get", "pods", "-A", "-o", "json"]),
        ("`get pods -A -o wide`", &["get", "pods", "-A", "-o", "wide"]),
        ("`get pod/NAME -o yaml`", &["get", &pod, "-n", "team-0", "-o", "yaml"]),
        ("`trace`", &["trace", &service]),
        ("`timeline`", &["timeline"]),
        ("`timeline --format csv`", &["timeline", "--format", "csv"]),
        ("`report`", &["report"]),
    ];
    ratios("15,000 pods", &bundle, &of_one_snapshot)?;

    let (bundle, _) = prepare(Shape { snapshots: 5, ..Shape::of(3000) }, folder)?;
    let of_several: [(&str, &[&str]); 4] = [
        ("`analyze`", &["analyze"]),
        ("`diff`", &["diff"]),
        ("`timeline --format csv`", &["timeline", "--format", "csv"]),
        ("`report`", &["report"]),
    ];
    ratios("5 snapshots of 3,000 pods", &bundle, &of_several)
}

fn ratios(title: &str, bundle: &Path, commands: &[(&str, &[&str])]) -> anyhow::Result<()> {
    println!("\n| {title} | CPU | Ratio | Peak memory |\n|---|---|---|---|");
    for (name, words) in commands {
        let [floor, cost] =
            measure([Command::new("zstd").arg("-t").arg(bundle), inquest(words[0], bundle).args(&words[1..])], 5)?;
        let ratio = cost.cpu_seconds / floor.cpu_seconds;
        println!("| {name} | {:.2} s | {ratio:.1}x | {} MiB |", cost.cpu_seconds, cost.mebibytes);
    }
    Ok(())
}

/// The first rule matches one pod.
fn rule_file(app: &str) -> anyhow::Result<String> {
    let planted = format!("object.metadata.name == '{app}-rs-1'");
    let mut file = String::from("rules:\n");
    for (number, condition) in [&*planted].into_iter().chain(CONDITIONS.lines().cycle()).take(RULES).enumerate() {
        let when = Value::from(condition.replace('#', &number.to_string()));
        let summary = "breaks a rule on {{ object.spec.nodeName }}";
        writeln!(file, "- code: bench.rule-{number}\n  kind: Pod\n  when: {when}\n  summary: {summary}")?;
    }
    Ok(file)
}

/// A rule that was stopped or could not judge would be fast for the wrong reason.
fn require_one_match(bundle: &Path, rules: &str) -> anyhow::Result<()> {
    let printed = inquest("analyze", bundle).args(["--rules", rules, "--format", "json"]).output()?.stdout;
    let printed = String::from_utf8(printed)?;
    let matches = printed.matches("\"code\": \"bench.").count();
    ensure!(matches == 1, "users' rules gave {matches} findings, for one planted");
    ensure!(!printed.contains("it was stopped") && !printed.contains("could not judge"), "a rule did not run through");
    Ok(())
}
