//! These analyzers ask whether something exists. Their outcomes have no `when`.

use super::analyzer::{Analyzer, Judgement, Level, Stop};
use super::context::Context;
use super::reads::Depth;
use crate::model::{AnyObject, Subject};
use crate::rules::custom::spec::paths;
use crate::wording::shell::sh;

/// What is missing fails, unless the spec has only a warning for it.
fn judge(analyzer: &Analyzer, exists: bool, what: impl std::fmt::Display) -> Judgement {
    let last = |level| analyzer.outcomes.iter().rfind(|outcome| outcome.level == level);
    let (outcome, level, seen) = match exists {
        true => (last(Level::Pass), Level::Pass, format!("{what} exists")),
        false => (last(Level::Fail).or(last(Level::Warn)), Level::Fail, format!("{what} does not exist")),
    };
    outcome.map_or_else(|| Judgement::new(level, &seen, &*seen), |outcome| outcome.judge(&*seen))
}

fn require_name(subject: &Subject) -> Result<(), Stop> {
    if subject.name.is_empty() { Err(format!("it names no {}", subject.kind).into()) } else { Ok(()) }
}

fn named(analyzer: &Analyzer, context: &Context, subject: Subject) -> Result<Judgement, Stop> {
    require_name(&subject)?;
    let exists = context.object(&subject.kind, subject.namespace(), &subject.name)?.is_some();
    Ok(judge(analyzer, exists, &subject).about(subject))
}

/// Without a name, it asks for a default class.
fn class(analyzer: &Analyzer, context: &Context, kind: &str, name: &str) -> Result<Judgement, Stop> {
    if !name.is_empty() {
        return named(analyzer, context, Subject::new(kind, "", name));
    }
    let (classes, resource) = (context.objects(kind, ""), kind.to_lowercase());
    let mark = format!("{resource}.kubernetes.io/is-default-class");
    let is_default = |class: &&AnyObject| class.meta().annotations.get(&mark) == Some("true");
    let exists = classes.iter().any(is_default);
    if !exists {
        context.require_all(kind, "")?;
        if let Some(pasted) = classes.iter().find(|class| !class.knows("metadata.annotations")) {
            return Err(format!("the input shows only a part of {}", pasted.subject()).into());
        }
    }
    let proof = classes.iter().map(|class| class.cite("metadata.name"));
    Ok(judge(analyzer, exists, format!("a default {kind}")).cite(proof).verify(sh!("kubectl get {}", resource)))
}

pub fn storage_class(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    class(analyzer, context, "StorageClass", &analyzer.storage_class_name).map(|it| out.push(it))
}

pub fn ingress_class(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    class(analyzer, context, "IngressClass", &analyzer.ingress_class_name).map(|it| out.push(it))
}

pub fn definition(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    let subject = Subject::new("CustomResourceDefinition", "", &analyzer.custom_resource_definition_name);
    named(analyzer, context, subject).map(|it| out.push(it))
}

pub fn ingress(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    named(analyzer, context, Subject::new("Ingress", &analyzer.namespace, &analyzer.ingress_name))
        .map(|it| out.push(it))
}

pub fn secret(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    keyed(analyzer, context, Subject::new("Secret", &analyzer.namespace, &analyzer.secret_name)).map(|it| out.push(it))
}

pub fn config_map(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    let subject = Subject::new("ConfigMap", &analyzer.namespace, &analyzer.config_map_name);
    keyed(analyzer, context, subject).map(|it| out.push(it))
}

/// Goes by what the spec's own collector wrote, or else by the object.
fn keyed(analyzer: &Analyzer, context: &Context, subject: Subject) -> Result<Judgement, Stop> {
    require_name(&subject)?;
    let (is_secret, key) = (subject.kind == "Secret", analyzer.key.as_str());
    let path = paths::keys(is_secret, subject.namespace(), &subject.name, key);
    let (exists, has_key) = if context.has(&path) {
        let saved = context.document(&path)?;
        (saved[if is_secret { "secretExists" } else { "configMapExists" }] == true, saved["keyExists"] == true)
    } else {
        let lacking =
            |stop| if is_secret { "no `secret` collector has read it; collect with --spec".into() } else { stop };
        match context.object(&subject.kind, subject.namespace(), &subject.name).map_err(lacking)? {
            Some(object) if !key.is_empty() => (true, context.whole(object, Depth::Whole)?["data"].get(key).is_some()),
            object => (object.is_some(), false),
        }
    };
    let judgement = match exists && !key.is_empty() {
        true => judge(analyzer, has_key, format!("the key {key} of {subject}")),
        false => judge(analyzer, exists, &subject),
    };
    Ok(judgement.about(subject))
}

pub fn pull_secret(analyzer: &Analyzer, context: &Context, out: &mut Vec<Judgement>) -> Result<(), Stop> {
    let files = context.matching(&format!("{}/*/*.json", paths::PULL_SECRETS))?;
    if files.is_empty() {
        return Err("the input does not say which registries have a pull secret; collect with --spec".into());
    }
    // Every file is asked for before the first stop, so that one pass reads them all.
    let documents: Vec<_> = files.iter().map(|(path, _)| context.document(path)).collect();
    let documents = documents.into_iter().collect::<Result<Vec<_>, _>>()?;
    let exists = documents.iter().any(|registries| registries.get(&analyzer.registry_name).is_some());
    let judgement = judge(analyzer, exists, format!("a pull secret for {}", analyzer.registry_name));
    out.push(judgement.verify("kubectl get secrets -A --field-selector=type=kubernetes.io/dockerconfigjson"));
    Ok(())
}
