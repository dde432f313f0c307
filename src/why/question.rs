//! This module parses a target as people type it, before any input is read.

use crate::model::kinds;

/// What is asked about, and where to look for it.
#[derive(Debug, Clone, PartialEq)]
pub struct Question {
    /// Lower case. A name, a host name or an address.
    pub name: String,
    pub form: Form,
    /// The namespace that was stated.
    pub namespace: Option<String>,
    /// Decides between namesakes in several namespaces, as that of kubectl's context does.
    pub usual_namespace: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Form {
    /// An object of any kind, or a host name.
    Bare,
    /// `svc/NAME`, with a kind of the table.
    Kind(&'static str),
    /// `WORD/NAME`, where the word is a custom kind or a namespace.
    Prefixed(String),
    /// A URL, or a host name with a port or a path.
    Address { port: Option<u32>, path: Option<String> },
}

impl Question {
    pub fn new(typed: &str, namespace: Option<&str>) -> Result<Self, String> {
        // Findings print an object as `Service shop/cart`.
        let typed = typed.trim().replacen(' ', "/", 1);
        let (form, own_namespace, name) = match typed.split_once("://") {
            Some((_, rest)) => address(rest),
            None => object(&typed),
        };
        let name = name.trim_end_matches('.').to_lowercase();
        if name.is_empty() || name.contains(char::is_whitespace) {
            return Err("give a target such as svc/NAME, deploy/NAME, node/NAME, ns/NAME, a name or a URL".into());
        }
        let namespace = own_namespace.or(namespace).map(Into::into);
        Ok(Self { name, form, namespace, usual_namespace: None })
    }

    /// Whether the name can be that of a host.
    pub fn may_be_host(&self) -> bool {
        matches!(self.form, Form::Address { .. }) || self.form == Form::Bare && self.name.contains(['.', ':'])
    }

    /// The namespace and the name of the Service that the name stands for in the cluster's DNS, if it can be one.
    pub fn as_service(&self) -> Option<(&str, &str)> {
        let labels: Vec<_> = self.name.split('.').collect();
        let end = labels.iter().rposition(|label| *label == "svc").filter(|end| *end >= 2);
        match (&labels[..end.unwrap_or(labels.len())], end) {
            _ if !self.may_be_host() => None,
            (&[name, namespace], _) | (&[_, name, namespace], Some(_)) => Some((namespace, name)),
            _ => None,
        }
    }

    pub fn path(&self) -> Option<&str> {
        if let Form::Address { path, .. } = &self.form { path.as_deref() } else { None }
    }

    pub fn port(&self) -> Option<u32> {
        if let Form::Address { port, .. } = self.form { port } else { None }
    }
}

/// The form of what was typed, the namespace that stands in it, and the name.
type Typed<'t> = (Form, Option<&'t str>, &'t str);

fn object(typed: &str) -> Typed<'_> {
    let Some((first, rest)) = typed.split_once('/') else {
        return if typed.contains(':') { address(typed) } else { (Form::Bare, None, typed) };
    };
    let (namespace, name) = rest.split_once('/').map_or((None, rest), |(namespace, name)| (Some(namespace), name));
    // kubectl also takes a version: `deployments.v1.apps`.
    let unversioned = crate::mask::pattern!(r"\.v\d\w*").replace(first, "");
    match kinds::lookup(&unversioned) {
        Some(kind) => (Form::Kind(kind.name), namespace, name),
        None if first.contains(['.', ':']) => address(typed),
        None => (Form::Prefixed(first.to_lowercase()), namespace, name),
    }
}

/// What follows a URL's scheme. The user, the password and the query are dropped, so that nothing repeats them.
fn address(text: &str) -> Typed<'_> {
    let text = text.split(['?', '#']).next().unwrap_or_default();
    let (authority, path) = text.split_at(text.find('/').unwrap_or(text.len()));
    let place = authority.rsplit('@').next().unwrap_or_default();
    let (host, port) = match place.rsplit_once(':') {
        Some((host, port)) if !host.contains(':') || host.ends_with(']') => (host, port.parse().ok()),
        _ => (place, None),
    };
    let path = (path.len() > 1).then(|| path.into());
    (Form::Address { port, path }, None, host.trim_matches(['[', ']']))
}
