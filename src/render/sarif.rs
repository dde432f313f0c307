//! This module writes an analysis as SARIF 2.1.0, which code review tools show on the lines that it cites.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::model::{Code, Evidence, Finding};
use crate::replay::Analysis;
use crate::rules::custom::Pack;

/// `path_of` gives the path of a cited file as the repository knows it, and none for a file outside the check.
pub fn log(analysis: &Analysis, rules: Pack, path_of: impl Fn(&Evidence) -> Option<String>) -> Value {
    let is_found = |id: &str| analysis.findings.iter().any(|finding| finding.code == id);
    let codes = rules.rule_codes().filter(|code| is_found(code.id));
    let codes = codes.chain(rules.catalogue().entries(is_found).map(|entry| entry.code)).collect_vec();
    let location = |cited: &Evidence| {
        let place = json!({"artifactLocation": {"uri": uri(&path_of(cited)?)}, "region": {"startLine": cited.line}});
        Some(json!({"physicalLocation": place, "message": {"text": plain(&cited.quote)}}))
    };
    let results = analysis.findings.iter().map(|finding| {
        let locations = finding.evidence.iter().filter_map(location).unique_by(Value::to_string).collect_vec();
        let (own, related) = locations.split_at(locations.len().min(1));
        json!({
            "ruleId": finding.code,
            "ruleIndex": codes.iter().position(|code| code.id == finding.code),
            "level": (["note", "warning", "error"][finding.severity as usize]),
            "message": {"text": message(finding)},
            "locations": own,
            "relatedLocations": related,
            "properties": {"reason": finding.reason},
            "partialFingerprints": {"inquestFindingId/v1": finding.id},
        })
    });
    let notes = analysis.gaps.iter().map(|gap| {
        let text = plain(&format!("{}: {}", gap.about, gap.reason));
        json!({"level": if gap.damage { "error" } else { "note" }, "message": {"text": text}})
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "inquest",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": codes.iter().copied().map(rule).collect_vec(),
            }},
            "invocations": [{
                "executionSuccessful": !analysis.gaps.iter().any(|gap| gap.damage),
                "toolExecutionNotifications": notes.collect_vec(),
            }],
            "results": results.collect_vec(),
        }],
    })
}

fn rule(code: &Code) -> Value {
    json!({
        "id": code.id,
        "shortDescription": {"text": code.title},
        "fullDescription": {"text": code.fires},
        "help": {"text": code.advice},
    })
}

fn message(finding: &Finding) -> String {
    let fixes = finding.fix.iter().map(|fix| match &fix.command {
        Some(command) => format!("{}: {command}", fix.text),
        None => fix.text.clone(),
    });
    plain(&[finding.summary.clone()].into_iter().chain(fixes).join("\n"))
}

/// In a SARIF message, `[text](target)` is a link.
fn plain(text: &str) -> String {
    text.replace("](", "] (")
}

fn uri(path: &str) -> String {
    let path = path.replace(std::path::MAIN_SEPARATOR, "/");
    let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let escaped: String = path.trim_start_matches("./").bytes().map(escape).collect();
    if escaped.starts_with('/') { format!("file://{escaped}") } else { escaped }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_becomes_a_uri_reference() {
        let uris = ["./k8s/my app#1.yaml", "/srv/é.yaml"].map(super::uri);
        assert_eq!(uris, ["k8s/my%20app%231.yaml", "file:///srv/%C3%A9.yaml"]);
    }
}
