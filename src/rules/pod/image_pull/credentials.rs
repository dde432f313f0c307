//! Checks the pull secrets of a pod whose registry wants a login.

use itertools::Itertools;
use serde_json::json;

use crate::facts::names::near_miss;
use crate::model::{Fix, Subject};
use crate::rules::pod::affected::Affected;
use crate::rules::pod::last_warning;
use crate::wording::shell::{self, kubectl_in, sh};

pub enum Credentials<'a> {
    /// The input does not show the pod's pull secrets.
    Unknown,
    None,
    /// It names one that does not exist.
    Missing(&'a str),
    Used(Vec<&'a str>),
}

impl<'a> Credentials<'a> {
    pub fn of(affected: &Affected<'_, 'a>) -> Self {
        let (facts, pod) = (affected.facts, affected.pod);
        let names = pod.spec.image_pull_secrets.iter().map(|secret| secret.name.as_str()).collect_vec();
        let event = last_warning(facts, pod, |event| event.reason == "FailedToRetrieveImagePullSecret");
        let reported = event.and_then(|event| event.text().split_once('(')?.1.split([')', ',']).next());
        let is_listed = facts.coverage.is_complete("Secret", pod.namespace());
        let absent =
            names.iter().copied().find(|name| is_listed && facts.other("Secret", pod.namespace(), name).is_none());
        match reported.or(absent) {
            Some(name) => Self::Missing(name),
            None if !names.is_empty() => Self::Used(names),
            None if pod.knows("spec.imagePullSecrets") => Self::None,
            None => Self::Unknown,
        }
    }

    pub fn is_anonymous(&self) -> bool {
        matches!(self, Self::None | Self::Unknown)
    }

    /// Follows "denies access".
    pub fn clause(&self) -> String {
        match self {
            Self::Unknown => String::new(),
            Self::None => ", and the pod has no pull secret".into(),
            Self::Missing(name) => format!(", and the pull secret {name} does not exist"),
            Self::Used(names) => format!(" with the pull secret {}", names.join(" or ")),
        }
    }

    /// The Secret at fault, and what is wrong with it.
    pub fn blame(&self, affected: &Affected, host: &str) -> Option<(Subject, String)> {
        let secret = |name: &str| Subject::new("Secret", affected.pod.namespace(), name);
        match self {
            Self::Missing(name) => {
                Some((secret(name), format!("{} does not exist, so {host} denies access", secret(name))))
            }
            Self::Used(names) => Some((
                secret(names[0]),
                format!("{} is not accepted by {host}, so images cannot be pulled", secret(names[0])),
            )),
            Self::None | Self::Unknown => None,
        }
    }

    pub fn fixes(&self, affected: &Affected, host: &str) -> Vec<Fix> {
        let namespace = affected.pod.namespace();
        let create = |name: &str| {
            let rest = sh!(
                "create secret docker-registry {} --docker-server={} --docker-username=FILL_IN_USER --docker-password=FILL_IN_PASSWORD",
                shell::name(name, "FILL_IN_NAME"),
                host
            );
            format!("{} {rest}", kubectl_in(namespace))
        };
        let use_secret = |text: String, name: &str| affected.edit(text, json!({"imagePullSecrets": [{"name": name}]}));
        match self {
            Self::Missing(name) => {
                let near = near_miss(&affected.facts.others, "Secret", namespace, name).map(|near| near.name());
                let instead = near.map(|near| use_secret(format!("Or use Secret {near}, which exists"), near));
                [Fix::run(format!("Create {name} with credentials for {host}"), create(name))]
                    .into_iter()
                    .chain(instead)
                    .collect()
            }
            Self::Used(names) if names.len() == 1 => vec![Fix::run(
                format!("Put valid credentials for {host} in {}. This replaces all that it holds", names[0]),
                format!("{} --dry-run=client -o yaml | {} replace -f -", create(names[0]), kubectl_in(namespace)),
            )],
            _ => vec![
                Fix::run(format!("Store credentials for {host}"), create("registry-login")),
                use_secret("Have the pods use them".into(), "registry-login"),
            ],
        }
    }
}
