//! This reads the tables of `kubectl top pods` and `kubectl top nodes` as series of one sample.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::json;

use super::usage::{CONTAINER_CPU, CONTAINER_MEMORY};
use crate::model::series::{NAME, Sample, Series, Written};
use crate::model::{FileId, quantity};

pub fn is_heading(line: &str) -> bool {
    line.starts_with(['N', 'P']) && line.contains("CPU(cores)") && line.contains("MEMORY(bytes)")
}

/// The series of the table that starts at the first line, and how many lines it has. `namespace` may be empty.
pub fn read<'a>(
    file: FileId,
    path: &str,
    namespace: &str,
    mut lines: impl Iterator<Item = (u32, &'a str)>,
) -> Option<(Vec<Series>, usize)> {
    let columns = lines.next().filter(|(_, line)| is_heading(line))?.1.split_whitespace().collect_vec();
    let column = |names: &[&str]| columns.iter().position(|it| names.contains(it));
    let (cpu, memory) = (column(&["CPU(cores)"])?, column(&["MEMORY(bytes)"])?);
    let shares = column(&["CPU%", "CPU(%)"]).zip(column(&["MEMORY%", "MEMORY(%)"]));
    let measured = match shares {
        Some((cpu, memory)) => [(cpu, "node_cpu_usage_percent"), (memory, "node_memory_usage_percent")],
        None => [(cpu, CONTAINER_CPU), (memory, CONTAINER_MEMORY)],
    };
    let (name, pod, stated_namespace) = (column(&["NAME"])?, column(&["POD"]), column(&["NAMESPACE"]));
    let (shared, mut series, mut length) = (Arc::<str>::from(path), Vec::new(), 1);
    for (index, (number, line)) in lines.enumerate().filter(|(_, (_, line))| line.contains(char::is_alphanumeric)) {
        let cells = line.split_whitespace().collect_vec();
        let is_amount = |cell: &str| cell == "<unknown>" || quantity::parse(cell).is_some();
        if cells.len() != columns.len() || !is_amount(cells[cpu]) || !is_amount(cells[memory]) {
            break;
        }
        length = index + 2;
        let namespace = stated_namespace.map_or(namespace, |at| cells[at]);
        for (at, series_name) in measured {
            let Some(value) = quantity::parse(cells[at].trim_end_matches('%')) else { continue };
            let labels = match (shares, pod) {
                (Some(_), _) => json!({NAME: series_name, "node": cells[name]}),
                (None, Some(pod)) => {
                    json!({NAME: series_name, "namespace": namespace, "pod": cells[pod], "container": cells[name]})
                }
                (None, None) => json!({NAME: series_name, "namespace": namespace, "pod": cells[name]}),
            };
            let written = Written::Lines { file, heading: None, lines: vec![(number, line.into())] };
            series.push(Series { labels, path: shared.clone(), points: vec![Sample { time: 0.0, value }], written });
        }
    }
    Some((series, length))
}
