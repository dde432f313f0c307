//! Lists every series of a snapshot for the SQL tables, masked, whether a rule reads it or not.

use itertools::Itertools;
use rayon::prelude::*;
use serde_json::json;

use super::owner::Owners;
use super::signal::Signal;
use crate::facts::Facts;
use crate::mask;
use crate::model::Subject;
use crate::model::series::{NAME, Sample, Series};

pub struct Described {
    pub name: String,
    /// Masked, sorted, and as PromQL writes them.
    pub labels: String,
    /// All its parts are empty if the labels name no object.
    pub owner: Subject,
    pub samples: Vec<Sample>,
}

pub fn describe<'a>(facts: &Facts<'a>) -> Vec<Described> {
    let owners = Owners::new(facts);
    let describe = |series: &'a Series| {
        let placed = Signal::new(series, &owners).ok().flatten().map(|signal| signal.owner);
        let mut masked = json!({"data": {"resultType": "vector", "result": [{"metric": series.labels}]}});
        mask::value(&mut masked);
        let labels = masked["data"]["result"][0]["metric"].as_object().into_iter().flatten();
        Described {
            name: series.title().into(),
            labels: labels
                .filter(|(key, _)| *key != NAME)
                .map(|(key, value)| format!("{key}={value}"))
                .sorted()
                .join(","),
            owner: placed.or_else(|| owners.any(&series.labels)).unwrap_or_else(|| Subject::new("", "", "")),
            samples: series.samples(),
        }
    };
    facts.snapshot.series.par_iter().map(|series| describe(series)).collect()
}

#[cfg(test)]
mod tests {
    use crate::facts::Facts;
    use crate::testing::Dump;

    #[test]
    fn a_series_that_no_rule_reads_has_its_owner_and_masked_labels() {
        let line = "widgets{namespace=\"shop\",deployment=\"api\",dsn=\"postgres://app:hunter2@db/x\"} 7\n";
        let written = Dump::new().file("metrics.txt", line).load();
        let [row] = &super::describe(&Facts::new(&written.dataset.snapshots[0], &[]))[..] else { panic!("one series") };
        assert_eq!(row.labels, r#"deployment="api",dsn="<redacted>",namespace="shop""#);
        assert_eq!(
            (&*row.name, row.owner.to_string(), row.samples[0].value),
            ("widgets", "Deployment shop/api".into(), 7.0)
        );
    }
}
