//! This module finds the routes that serve a host name, and the Services to which they send a path.

use itertools::Itertools;

use crate::facts::routes::{self, GATEWAY_ROUTES};
use crate::model::json::{items, text};
use crate::model::{Cluster, Found, Other, Subject};

/// One rule of a route, for one host and one path.
pub struct Rule<'a> {
    pub route: &'a Found<Other>,
    /// Empty for any host.
    pub host: &'a str,
    path: &'a str,
    is_exact: bool,
    /// How the fields of its backends begin.
    field: String,
}

impl Rule<'_> {
    pub fn services(&self) -> impl Iterator<Item = Subject> {
        routes::of(self.route).into_iter().filter(|it| it.name_field.starts_with(&self.field)).map(|it| it.service)
    }

    fn takes(&self, path: &str) -> bool {
        let rest = path.strip_prefix(self.path.trim_end_matches('/'));
        if self.is_exact { path == self.path } else { rest.is_some_and(|it| it.is_empty() || it.starts_with('/')) }
    }
}

pub fn is_route(kind: &str) -> bool {
    kind == "Ingress" || GATEWAY_ROUTES.contains(&kind)
}

pub fn rules<'a>(cluster: &Cluster<'a>) -> Vec<Rule<'a>> {
    let of = |route: &'a Found<Other>| match route.kind.as_str() {
        "Ingress" => of_ingress(route),
        _ => of_gateway_route(cluster, route),
    };
    cluster.snapshot.others.iter().filter(|other| is_route(&other.kind)).flat_map(of).collect()
}

/// The rules that name a host, or else those whose wildcard covers it.
pub fn for_host<'r, 'a>(rules: &'r [Rule<'a>], host: &str) -> Vec<&'r Rule<'a>> {
    let named = rules.iter().filter(|rule| rule.host == host).collect_vec();
    let covers = |rule: &&Rule| {
        let start = rule.host.strip_prefix('*').and_then(|domain| host.strip_suffix(domain));
        // An Ingress's wildcard stands for one label, and a Gateway's for any number.
        start.is_some_and(|start| rule.route.kind != "Ingress" || !start.contains('.'))
    };
    if named.is_empty() { rules.iter().filter(covers).collect() } else { named }
}

/// Those with the longest path that fits, which may be none. All stay where a controller's own patterns decide.
pub fn for_path<'r, 'a>(rules: &[&'r Rule<'a>], path: &str) -> Vec<&'r Rule<'a>> {
    if rules.iter().any(|rule| rule.path.contains(['*', '(', '[', '$'])) {
        return rules.to_vec();
    }
    rules.iter().copied().filter(|rule| rule.takes(path)).max_set_by_key(|rule| (rule.is_exact, rule.path.len()))
}

/// The Gateways that a route attaches to.
pub fn gateways(route: &Found<Other>) -> impl Iterator<Item = Subject> {
    items(&route.body["spec"]["parentRefs"]).iter().filter_map(|parent| {
        let namespace = parent["namespace"].as_str().unwrap_or(route.namespace());
        Some(Subject::new(parent["kind"].as_str().unwrap_or("Gateway"), namespace, parent["name"].as_str()?))
    })
}

fn of_ingress(route: &Found<Other>) -> Vec<Rule<'_>> {
    let (spec, mut rules) = (&route.body["spec"], Vec::new());
    let default = ["defaultBackend", "backend"].into_iter().find(|key| spec[key].is_object());
    let fallback = |host| {
        let field = format!("spec.{}.", default.unwrap_or("defaultBackend"));
        Rule { route, host, path: "", is_exact: false, field }
    };
    for (index, rule) in items(&spec["rules"]).iter().enumerate() {
        let host = text(&rule["host"]);
        for (number, path) in items(&rule["http"]["paths"]).iter().enumerate() {
            let field = format!("spec.rules[{index}].http.paths[{number}].");
            rules.push(Rule { route, host, path: text(&path["path"]), is_exact: path["pathType"] == "Exact", field });
        }
        rules.extend((default.is_some() || rule["http"].is_null()).then(|| fallback(host)));
    }
    rules.extend(default.map(|_| fallback("")));
    rules
}

fn of_gateway_route<'a>(cluster: &Cluster<'a>, route: &'a Found<Other>) -> Vec<Rule<'a>> {
    let spec = &route.body["spec"];
    let mut hosts = items(&spec["hostnames"]).iter().map(text).collect_vec();
    if hosts.is_empty() {
        let parents = gateways(route).filter_map(|it| cluster.snapshot.other(&it.kind, it.namespace(), &it.name));
        hosts.extend(parents.flat_map(|it| items(&it.body["spec"]["listeners"])).map(|it| text(&it["hostname"])));
    }
    let mut rules = Vec::new();
    for (host, (index, rule)) in hosts.into_iter().cartesian_product(items(&spec["rules"]).iter().enumerate()) {
        let paths =
            items(&rule["matches"]).iter().map(|it| (text(&it["path"]["value"]), it["path"]["type"] == "Exact"));
        for (path, is_exact) in paths.pad_using(1, |_| ("", false)) {
            rules.push(Rule { route, host, path, is_exact, field: format!("spec.rules[{index}].") });
        }
    }
    rules
}
