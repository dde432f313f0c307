//! From a spec's collectors to the rows that collect.sh acts on.
//!
//! A spec comes from a stranger. Whatever becomes a part of a command or of a path is checked here, and a collector
//! with anything else in it is skipped.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::mask::{self, pattern};
use crate::model::label_syntax;
use crate::rules::custom::spec::logs::{LogLimits, LogsCollector};
use crate::rules::custom::spec::{Flag, Item, Spec, paths};

/// Parts the fields of a row. Unlike a tab, it lets bash read an empty field.
const SEPARATOR: &str = "\x1f";

const RUNS: &str = "it would run something in the cluster";
const COPIES: &str = "it would copy files out of a container or a node";
const CALLS: &str = "it would connect to an address that the spec names";
const REFUSED: [(&str, &[&str]); 3] = [
    (RUNS, &["exec", "run", "runPod", "runDaemonSet", "sysctl", "ceph", "longhorn", "goldpinger", "dns", "etcd"]),
    (COPIES, &["copy", "copyFromHost", "collectd", "sonobuoy"]),
    (CALLS, &["http", "postgres", "mssql", "mysql", "redis", "clickhouse", "registryImages", "s3Status"]),
];

/// troubleshoot: pkg/collect/logs.go
const USUAL_LINES: u64 = 10_000;
const USUAL_BYTES: u64 = 5_000_000;
/// A log is masked in memory.
const MOST_BYTES: u64 = 64 << 20;

type PlanStep = Vec<String>;

/// The `secret` and `configMap` collectors.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct KeysCollector {
    name: String,
    namespace: String,
    selector: Vec<String>,
    key: String,
    include_value: Flag,
    include_all_data: Flag,
}

/// What to keep of a Secret or a ConfigMap.
#[derive(Serialize, Deserialize)]
pub struct Wanted {
    pub is_secret: bool,
    pub namespace: String,
    pub name: String,
    pub key: String,
    pub with_value: bool,
    pub with_data: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct DataCollector {
    name: String,
    collector_name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ResourcesCollector {
    namespaces: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct MetricsCollector {
    node_names: Vec<String>,
    selector: Vec<String>,
}

/// What the user's own options allow. A spec never widens that.
#[derive(Clone, Copy)]
struct Allowed<'a> {
    reads_logs: bool,
    /// Empty for all.
    namespaces: &'a [&'a str],
}

pub fn rows(spec: &Spec, reads_logs: bool, namespaces: &[&str]) -> String {
    let allowed = Allowed { reads_logs, namespaces };
    let narrowed = if namespaces.is_empty() { narrowed_namespaces(spec).unwrap_or_default() } else { Vec::new() };
    let mut rows = narrowed.iter().map(|namespace| row(["namespace", namespace])).collect_vec();
    for (index, collector) in spec.collectors.iter().enumerate() {
        rows.extend(collector_rows(index, collector, allowed).unwrap_or_else(|reason| vec![skip(collector, &reason)]));
    }
    let unfollowed = |field: &String| row(["skip", field, &format!("{field}: no address in a spec is ever contacted")]);
    rows.extend(spec.addresses.iter().map(unfollowed));
    if spec.analyzers.iter().any(|analyzer| analyzer.kind == "imagePullSecret" && !analyzer.is_excluded()) {
        rows.push(row(["registries", &format!("{}{}", paths::SPEC_FOLDER, paths::PULL_SECRETS)]));
    }
    rows.extend((!spec.redactors.is_empty()).then(|| row(["redact"])));
    rows.iter().unique().map(|row| row.join(SEPARATOR) + "\n").collect()
}

fn row<const N: usize>(fields: [&str; N]) -> PlanStep {
    fields.map(|field| field.replace(char::is_control, " ")).into()
}

fn skip(collector: &Item, reason: &str) -> PlanStep {
    let kind: String = collector.kind.chars().filter(char::is_ascii_alphanumeric).take(40).collect();
    let name = ["collectorName", "name"].map(|field| collector.text(field)).into_iter().find(|name| !name.is_empty());
    let name = name.map(|name| format!(" {name:.80}")).unwrap_or_default();
    let host = if collector.is_of_host { "host-" } else { "" };
    row(["skip", &format!("{host}{kind}"), &mask::text(&format!("{host}{kind}{name}: {reason:.300}"))])
}

/// The namespaces that `clusterResources` lists, and those of the pods whose logs are wanted. None for all.
fn narrowed_namespaces(spec: &Spec) -> Option<Vec<String>> {
    let active = |kind| spec.collectors.iter().filter(move |it| it.kind == kind && !it.is_of_host && !it.is_excluded());
    let mut names = Vec::new();
    active("clusterResources").next()?;
    for collector in active("clusterResources") {
        names.extend(Some(collector.parse::<ResourcesCollector>().ok()?.namespaces).filter(|names| !names.is_empty())?);
    }
    names.extend(active("logs").filter_map(|it| it.parse::<LogsCollector>().ok()).map(|logs| logs.namespace));
    names.iter().all(|name| is_namespace(name)).then_some(names)
}

fn collector_rows(index: usize, collector: &Item, allowed: Allowed) -> Result<Vec<PlanStep>, String> {
    match collector.kind.as_str() {
        "clusterResources" if collector.is_excluded() => Err("inquest always reads the cluster's objects".into()),
        _ if collector.is_excluded() => Ok(Vec::new()),
        _ if collector.is_of_host => Err("it would run on a host".into()),
        // Every bundle has what these collect.
        "clusterInfo" => Ok(Vec::new()),
        "clusterResources" => match collector.parse::<ResourcesCollector>() {
            Ok(resources) if resources.namespaces.iter().all(|it| it.is_empty() || is_namespace(it)) => Ok(Vec::new()),
            _ => Err("its namespaces cannot be used, so they do not limit what is read".into()),
        },
        "logs" => logs(&collector.parse()?, allowed),
        "secret" | "configMap" => keys(collector.kind == "secret", collector.parse()?, allowed),
        "nodeMetrics" => node_metrics(&collector.parse()?, allowed),
        "data" => data(index, &collector.parse()?),
        other => {
            let refusal = REFUSED.iter().find(|(_, kinds)| kinds.contains(&other));
            Err(refusal.map_or("inquest has no such collector", |(reason, _)| reason).into())
        }
    }
}

fn is_namespace(name: &str) -> bool {
    pattern!("^[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?$").is_match(name)
}

impl Allowed<'_> {
    /// The namespaces to read for a collector's own. An empty name stands for all.
    fn scopes<'s>(&'s self, namespace: &'s str) -> Result<Vec<&'s str>, String> {
        match namespace {
            "" if !self.namespaces.is_empty() => Ok(self.namespaces.to_vec()),
            "" => Ok(vec![""]),
            _ if !is_namespace(namespace) => Err("its namespace is not a valid name".into()),
            _ if self.namespaces.is_empty() || self.namespaces.contains(&namespace) => Ok(vec![namespace]),
            _ => Err(format!("its namespace {namespace} is not among those of -n")),
        }
    }
}

fn logs(collector: &LogsCollector, allowed: Allowed) -> Result<Vec<PlanStep>, String> {
    if !allowed.reads_logs {
        return Err("--no-logs was given".into());
    }
    collector.pod_selector()?;
    let (selector, containers) = (collector.selector.join(","), collector.container_names.join(" "));
    let options = log_options(&collector.limits)?;
    let scopes = allowed.scopes(&collector.namespace)?;
    Ok(scopes.into_iter().map(|namespace| row(["logs", namespace, &selector, &containers, &options])).collect())
}

/// As in troubleshoot, a limit of time takes the place of those of size.
fn log_options(limits: &LogLimits) -> Result<String, String> {
    let number = |text: &str, usual: u64| match text {
        "" | "0" => Ok(usual),
        _ => text.parse().map_err(|_| "one of its limits is no whole number".to_owned()),
    };
    let since = if !limits.since_time.is_empty() {
        format!(
            "--since-time={}",
            limits.since_time.parse::<jiff::Timestamp>().map_err(|_| "its sinceTime is no time")?
        )
    } else if let Some(days) = limits.max_age.strip_suffix('d').and_then(|days| days.parse::<u16>().ok()) {
        format!("--since={}h", u32::from(days) * 24)
    } else if pattern!(r"^(?:[0-9]+(?:\.[0-9]+)?(?:ms|s|m|h))+$").is_match(&limits.max_age) {
        format!("--since={}", limits.max_age)
    } else if limits.max_age.is_empty() {
        let bytes = number(&limits.max_bytes, USUAL_BYTES)?.min(MOST_BYTES);
        return Ok(format!("--tail={} --limit-bytes={bytes}", number(&limits.max_lines, USUAL_LINES)?));
    } else {
        return Err("its maxAge is no duration, such as 24h".into());
    };
    Ok(format!("{since} --limit-bytes={MOST_BYTES}"))
}

fn keys(is_secret: bool, collector: KeysCollector, allowed: Allowed) -> Result<Vec<PlanStep>, String> {
    let KeysCollector { name, namespace, key, .. } = &collector;
    let selector = collector.selector.join(",");
    if !name.is_empty() && !is_name(name) || !pattern!("^[-._a-zA-Z0-9]*$").is_match(key) {
        return Err("its name or its key is not a valid one".into());
    }
    if name.is_empty()
        && label_syntax::parse(&selector).map_err(|it| format!("its selector is wrong: {it}"))?.is_empty()
    {
        return Err("it has neither a name nor a selector".into());
    }
    let with_data = collector.include_all_data.0;
    let with_value = collector.include_value.0;
    let wanted =
        Wanted { is_secret, namespace: namespace.clone(), name: name.clone(), key: key.clone(), with_value, with_data };
    let wanted = serde_json::to_string(&wanted).map_err(|error| error.to_string())?;
    // The script puts the object's name in place of the star.
    let path = paths::keys(is_secret, namespace, "*", if is_secret && with_data { "" } else { key });
    let (kind, path) = (if is_secret { "secret" } else { "configMap" }, format!("{}{path}", paths::SPEC_FOLDER));
    let scopes = allowed.scopes(namespace)?.into_iter().take(if name.is_empty() { usize::MAX } else { 1 });
    Ok(scopes.map(|namespace| row(["keys", kind, namespace, name, &selector, &path, &wanted])).collect())
}

/// A row for each node that it names, and one for those that it selects.
fn node_metrics(collector: &MetricsCollector, allowed: Allowed) -> Result<Vec<PlanStep>, String> {
    let (selector, folder) = (collector.selector.join(","), format!("{}{}", paths::SPEC_FOLDER, paths::NODE_METRICS));
    label_syntax::parse(&selector).map_err(|reason| format!("its selector is wrong: {reason}"))?;
    if !allowed.namespaces.is_empty() {
        return Err("a kubelet's summary covers all namespaces, and -n was given".into());
    }
    if !collector.node_names.iter().all(|name| is_name(name)) {
        return Err("one of its nodes has no valid name".into());
    }
    let selects = !selector.is_empty() || collector.node_names.is_empty();
    let names = collector.node_names.iter().map(String::as_str).chain(selects.then_some(""));
    Ok(names.map(|name| row(["summaries", name, &selector, &folder])).collect())
}

fn is_name(name: &str) -> bool {
    pattern!("^[a-z0-9][-a-z0-9.]*$").is_match(name)
}

fn data(index: usize, collector: &DataCollector) -> Result<Vec<PlanStep>, String> {
    let path = paths::join(&[&collector.name, &collector.collector_name]);
    let is_plain = |name: &str| name != ".." && pattern!(r"^[-\w.+@=, ]+$").is_match(name);
    match path.len() <= 500 && path.split('/').all(is_plain) {
        true => Ok(vec![row(["data", &index.to_string(), &format!("{}{path}", paths::SPEC_FOLDER)])]),
        false => Err("its name is not a plain path inside the bundle".into()),
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::custom::spec;

    fn planned(collectors: &str, namespaces: &[&str]) -> Vec<String> {
        let text = format!(
            "{{apiVersion: troubleshoot.sh/v1beta2, kind: SupportBundle, spec: {{collectors: [{collectors}]}}}}"
        );
        let rows = super::rows(&spec::read("spec.yaml", &text).unwrap().unwrap(), true, namespaces);
        rows.lines().map(|row| row.replace(super::SEPARATOR, "|")).collect()
    }

    #[test]
    fn limits_become_kubectls_options() {
        for (limits, options) in [
            ("{}", "--tail=10000 --limit-bytes=5000000"),
            ("{maxLines: 50, maxBytes: 999999999999}", "--tail=50 --limit-bytes=67108864"),
            ("{maxAge: 1h30m, maxLines: 50}", "--since=1h30m --limit-bytes=67108864"),
            ("{maxAge: 30d}", "--since=720h --limit-bytes=67108864"),
        ] {
            let rows = planned(&format!("logs: {{namespace: shop, selector: [app=a, tier], limits: {limits}}}"), &[]);
            assert_eq!(rows, [format!("logs|shop|app=a,tier||{options}")]);
        }
    }

    #[test]
    fn what_is_no_name_or_leaves_the_bundle_is_skipped() {
        for collector in [
            "logs: {namespace: '--server=x'}",
            "logs: {selector: ['a=$(id)']}",
            "logs: {limits: {maxAge: '1h --follow'}}",
            "logs: {limits: {maxLines: '1 --follow'}}",
            "logs: {namespace: '{{ .Release.Namespace }}'}",
            "secret: {name: ../a}",
            "secret: {name: a, key: ../../b}",
            "secret: {namespace: shop}",
            "configMap: {name: '-A'}",
            "data: {name: a/../../b}",
            "data: {name: a, collectorName: ..}",
            r#"data: {name: "a\nb"}"#,
            "data: {name: /}",
            "nodeMetrics: {nodeNames: [a/proxy/run]}",
            "exec: {name: a}",
            "unheardOf: {}",
        ] {
            let rows = planned(collector, &[]);
            assert!(rows.len() == 1 && rows[0].starts_with("skip|"), "{collector}: {rows:?}");
        }
        assert_eq!(planned("data: {name: /etc/motd}", &[]), ["data|0|spec/etc/motd"]);
        assert_eq!(planned("exec: {exclude: true}, clusterInfo: null", &[]), [""; 0]);
    }

    #[test]
    fn a_spec_narrows_the_namespaces_and_never_widens_the_users() {
        let collectors = "clusterResources: {namespaces: [shop]}, logs: {namespace: etl}";
        assert_eq!(planned(collectors, &[])[..2], ["namespace|shop", "namespace|etl"]);
        assert_eq!(planned(collectors, &["shop"]), ["skip|logs|logs: its namespace etl is not among those of -n"]);
        assert!(planned("clusterResources: {namespaces: [shop]}, logs: {}", &[])[0].starts_with("logs||"));
        assert!(planned("logs: {}", &["shop"])[0].starts_with("logs|shop|"));
    }
}
