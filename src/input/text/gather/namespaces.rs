//! kubectl prints most tables without a namespace. This finds it from the rest of the input.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::input::text::paste::Paste;
use crate::input::text::view::{PackedView, SeenAs};
use crate::model::{Gap, Snapshot, Str, each_list, kinds};

pub fn is_global(kind: &str) -> bool {
    kinds::named(kind).is_some_and(|kind| !kind.namespaced)
}

/// The one namespace that these views are in, if they are. The `kube-` namespaces do not count.
pub fn only<'a>(views: impl Iterator<Item = &'a PackedView>) -> Option<Str> {
    let namespaces = views.filter(|view| view.kind != "Event").map(|view| &view.namespace);
    namespaces.filter(|name| !name.is_empty() && !name.starts_with("kube-")).all_equal_value().ok().cloned()
}

/// Takes, in this order: the namespace of an object with the same name, that of the context, and `default`.
/// `dumped` are the kinds that a dump beside the paste holds.
pub fn settle(paste: &mut Paste, snapshot: &mut Snapshot, dumped: &BTreeSet<Str>) {
    respell_kinds(&mut paste.views);
    paste.views.iter_mut().filter(|view| is_global(&view.kind)).for_each(|view| view.namespace.clear());
    let lacks_one = |view: &PackedView| {
        view.namespace.is_empty()
            && !is_global(&view.kind)
            && (view.seen_as == SeenAs::Row || !view.body.has("apiVersion"))
    };
    let unlisted = paste
        .listed
        .iter()
        .any(|listed| listed.namespace.as_ref().is_some_and(Str::is_empty) && !is_global(&listed.kind));
    if !unlisted
        && !paste.views.iter().any(lacks_one)
        && paste.logs.iter().all(|it| !it.log.source.namespace.is_empty())
    {
        return;
    }
    let known_in = known_in(paste, snapshot);
    let home = |kind: &str, name: &str| known_in.get(&(kind.into(), name.into())).and_then(Option::as_ref);
    let home_of = |view: &PackedView| match view.kind.as_str() {
        "Event" => home(view.body.text("involvedObject.kind"), view.body.text("involvedObject.name")),
        kind => home(kind, &view.name),
    };
    let told = paste.views.iter().filter(|view| lacks_one(view)).filter_map(home_of).counts();
    let commonest = told
        .into_iter()
        .filter(|(name, _)| !name.is_empty())
        .max_by_key(|(name, count)| (*count, *name))
        .map(|(name, _)| name);
    let stated = Some(&paste.context_namespace).filter(|name| !name.is_empty());
    let context = stated.or(commonest).cloned();
    let fallback = context.clone().unwrap_or_else(|| "default".into());

    let mut is_assumed = false;
    paste.views.retain_mut(|view| {
        if lacks_one(view) {
            let own = home_of(view).filter(|home| stated.is_none() || home.is_empty());
            // Beside a dump, a table that cannot be placed would add objects to the wrong namespace.
            if own.is_none() && dumped.contains(&view.kind) {
                return false;
            }
            is_assumed |= own.is_none() && context.is_none();
            view.namespace = own.unwrap_or(&fallback).clone();
        }
        true
    });
    let only_one = only(paste.views.iter());
    for source in paste.logs.iter_mut().map(|it| &mut it.log.source).filter(|source| source.namespace.is_empty()) {
        let own = home("Pod", &source.pod).or(only_one.as_ref().filter(|_| stated.is_none()));
        is_assumed |= own.is_none() && context.is_none();
        source.namespace = own.unwrap_or(&fallback).clone();
    }
    paste
        .listed
        .iter_mut()
        .flat_map(|listed| &mut listed.namespace)
        .filter(|name| name.is_empty())
        .for_each(|name| name.clone_from(&fallback));
    if is_assumed {
        let reason = "the paste does not name it, so `default` stands for it here and in the commands; `kubectl config view --minify` shows it";
        snapshot.gaps.push(Gap::new("the namespace", reason));
    }
}

/// The namespace in which each kind and name is known to be, or none if there are several. A custom resource may be
/// known to have an empty one.
fn known_in(paste: &Paste, snapshot: &Snapshot) -> BTreeMap<(Str, Str), Option<Str>> {
    let mut known_in: BTreeMap<_, Option<Str>> = BTreeMap::new();
    let mut add = |kind: &str, name: &str, namespace: &str| {
        let only = known_in.entry((kind.into(), name.into())).or_insert_with(|| Some(namespace.into()));
        only.take_if(|only| only != namespace);
    };
    for view in &paste.views {
        let scheduled =
            view.body.text("message").strip_prefix("Successfully assigned ").and_then(|rest| rest.split_once('/'));
        match scheduled {
            Some((namespace, _)) => add("Pod", view.body.text("involvedObject.name"), namespace),
            None if view.kind == "Event" || view.namespace.is_empty() && !view.body.has("apiVersion") => {}
            None => add(&view.kind, &view.name, &view.namespace),
        }
    }
    each_list!(snapshot => |list| for object in list.iter().filter(|object| !object.namespace().is_empty()) {
        add(&object.kind, object.name(), object.namespace());
    });
    known_in
}

/// A table gives a custom kind in small letters, and a description spells it right.
fn respell_kinds(views: &mut [PackedView]) {
    let described = views.iter().filter(|view| view.seen_as == SeenAs::Described && kinds::named(&view.kind).is_none());
    let spellings: BTreeMap<_, _> = described.map(|view| (view.kind.to_lowercase(), view.kind.clone())).collect();
    for view in views.iter_mut().filter(|_| !spellings.is_empty()) {
        spellings.get(&view.kind.to_lowercase()).into_iter().for_each(|kind| view.kind = kind.clone());
        if let Some(kind) = spellings.get(view.body.text("involvedObject.kind").to_lowercase().as_str()) {
            view.edit(|view| view.body.set("involvedObject.kind", view.proof().of(kind.as_str())));
        }
    }
}
