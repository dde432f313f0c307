//! Chooses the advice for a logged error that no rule has explained.

use itertools::Itertools;

use crate::facts::logs::{Sign, classify};
use crate::model::{Reason, Subject};
use crate::observe::{Observation, ObservedIn};
use crate::wording::words::some;

/// `callee` is what the error says that a call went to.
pub fn on(error: &Observation, callee: Option<&Subject>) -> (Option<Reason>, String) {
    if let Some(signature) = classify(&error.message) {
        let is_login = signature.sign == Sign::Credentials;
        let secrets = secrets_of(error);
        let source = if is_login && !secrets.is_empty() {
            format!(". Its variables come from Secret {secrets}")
        } else {
            String::new()
        };
        return (
            is_login.then_some(Reason::DependencyCredentials),
            format!("{}{source}. To read more", signature.advice),
        );
    }
    let next = match callee {
        Some(callee) => {
            format!("It is about a call to {callee}, so look there first, and then read the lines around it")
        }
        None if error.source == ObservedIn::Output && error.subject.kind != "Node" => {
            "The objects and changes around it would tell more".into()
        }
        None => "Read the lines around it".into(),
    };
    (None, format!("This error is not a known one. {next}"))
}

fn secrets_of(error: &Observation) -> String {
    let variables = error.pod.into_iter().flat_map(|pod| pod.spec.containers.iter()).flat_map(|it| it.env.iter());
    let references = variables.filter_map(|variable| variable.value_from.as_ref()?.secret.as_ref());
    some(references.map(|reference| &reference.name).unique())
}
