//! This module finds the part of the API that a path names, and hands the request to it.

use itertools::Itertools;

use super::failure::Failure;
use super::reply::{Reply, Status};
use super::request::Request;
use super::{Store, access, discovery, logs, objects};

const NO_SCHEMA: &str = "this is a read-only recording served by inquest: it has no schema, and nothing can be applied";

pub fn answer(store: &Store, request: &Request) -> Result<Reply, Failure> {
    match request.path.iter().map(String::as_str).collect_vec()[..] {
        ["apis", access::GROUP, "v1", "selfsubjectaccessreviews"] if !request.is_read() => {
            access::review(store, request)
        }
        // kubectl asks for the schema before it applies anything, and shows the reason only in this form.
        ["openapi", ..] => Ok(Reply::text(NO_SCHEMA).with_status(Status::Forbidden)),
        _ if !request.is_read() => Err(Failure::ReadOnly),
        ["healthz" | "livez" | "readyz"] => Ok(Reply::text("ok")),
        ["version"] => Ok(Reply::json(&discovery::version(store))),
        ["api"] => Ok(Reply::json(&discovery::core_versions())),
        ["apis"] => Ok(Reply::json(&discovery::groups(store))),
        ["apis", group] => discovery::group(store, group).map(|group| Reply::json(&group)).ok_or_else(unknown_path),
        ["api", version, ref rest @ ..] => in_group(store, request, ("", version), rest),
        ["apis", group, version, ref rest @ ..] => in_group(store, request, (group, version), rest),
        _ => Err(unknown_path()),
    }
}

fn in_group(store: &Store, request: &Request, (group, version): (&str, &str), path: &[&str]) -> Result<Reply, Failure> {
    let (namespace, plural, rest) = match *path {
        [] => return discovery::resources(store, group, version).map(|all| Reply::json(&all)).ok_or_else(unknown_path),
        ["namespaces", namespace, plural, ref rest @ ..] if plural != "status" => (namespace, plural, rest),
        [plural, ref rest @ ..] => ("", plural, rest),
    };
    let Some(resource) = store.resource(group, plural) else {
        return Err(Failure::NotCollected(format!("{plural} were not collected, or the cluster has no such type")));
    };
    match *rest {
        _ if resource.version != version || !namespace.is_empty() && !resource.of.is_namespaced => Err(unknown_path()),
        [] => objects::list(store, resource, namespace, request),
        [name] | [name, "status"] => objects::get(store, resource, namespace, name, request),
        [name, "log"] if resource.of.coverage_key == "Pod" => logs::get(store, namespace, name, request),
        [_, "exec" | "attach" | "portforward" | "proxy", ..] => Err(Failure::ReadOnly),
        _ => Err(unknown_path()),
    }
}

fn unknown_path() -> Failure {
    Failure::NotFound("the server could not find the requested resource".into())
}
