//! This module chooses objects by namespace, name and label. When there are none it says why, because an object that
//! was not collected may still exist.

use itertools::Itertools;

use super::ResourceType;
use crate::model::{AnyObject, Selector, Snapshot, equal_range, similar};
use crate::wording::shell::sh;
use crate::wording::words::some;

#[derive(Clone, Copy, PartialEq)]
pub enum Namespaces<'a> {
    /// The namespace `default`. A name that is not there is looked for in the others.
    Unstated,
    Namespace(&'a str),
    All,
}

/// Some of the objects of one type.
pub struct Selection<'a> {
    pub of: &'a ResourceType,
    pub objects: Vec<&'a AnyObject>,
}

impl<'a> Namespaces<'a> {
    /// Empty for all namespaces, as in coverage.
    fn namespace(self, of: &ResourceType) -> &'a str {
        match self {
            Self::Unstated if of.is_namespaced => "default",
            Self::Namespace(namespace) if of.is_namespaced => namespace,
            _ => "",
        }
    }

    /// A manifest without a namespace could go into any.
    fn holds(self, of: &ResourceType, object: &AnyObject) -> bool {
        let namespace = self.namespace(of);
        namespace.is_empty() || [namespace, ""].contains(&object.namespace())
    }

    /// ` in namespace shop`, or nothing.
    pub fn phrase(self, of: &ResourceType) -> String {
        match self.namespace(of) {
            "" => String::new(),
            namespace => format!(" in namespace {namespace}"),
        }
    }

    /// Why the input may lack objects that the cluster had, if it may.
    pub fn shortfall(self, of: &ResourceType, snapshot: &Snapshot) -> Option<String> {
        let (key, namespace) = (&of.coverage_key, self.namespace(of));
        (!snapshot.coverage.is_complete(key, namespace)).then(|| snapshot.coverage.shortfall(key, namespace))
    }

    pub fn list<'t>(self, of: &'t ResourceType, selector: Option<&Selector>) -> Selection<'t> {
        let is_selected = |object: &&AnyObject| selector.is_none_or(|selector| selector.matches(object.labels()));
        Selection {
            of,
            objects: of.objects.iter().filter(|object| self.holds(of, object)).filter(is_selected).collect(),
        }
    }

    /// The error says what to try, or that the object may exist all the same.
    pub fn named<'t>(self, of: &'t ResourceType, name: &str, snapshot: &Snapshot) -> Result<Selection<'t>, String> {
        let in_place =
            equal_range(&of.objects, |object| (object.namespace(), object.name()).cmp(&(self.namespace(of), name)));
        let namesakes = match in_place {
            [] => of.objects.iter().filter(|object| object.name() == name).collect_vec(),
            found => found.iter().collect(),
        };
        let here = namesakes.iter().copied().filter(|object| self.holds(of, object)).collect_vec();
        if !here.is_empty() || self == Self::Unstated && namesakes.len() == 1 {
            return Ok(Selection { of, objects: if here.is_empty() { namesakes } else { here } });
        }
        let plural = &of.plural;
        let spelt = |object: &AnyObject| match object.namespace() {
            "" => sh!("`{}`", object.name()),
            namespace => sh!("`{} -n {}`", object.name(), namespace),
        };
        if self == Self::Unstated && !namesakes.is_empty() {
            let choices = some(namesakes.into_iter().map(spelt));
            return Err(format!("several namespaces have {plural} named {name:?}; choose one: {choices}"));
        }
        let searched = if self == Self::Unstated { Self::All } else { self };
        let missing = match searched.shortfall(of, snapshot) {
            Some(reason) => format!("is not in the input, but it may exist ({reason})"),
            None => "not found".into(),
        };
        let is_alike =
            |object: &&AnyObject| object.name().starts_with(name) || similar::is_near_miss(object.name(), name);
        let advice = match some(of.objects.iter().filter(is_alike).map(spelt)) {
            alike if alike.is_empty() => format!("`inquest get INPUT {plural} -A` lists what is there"),
            alike => format!("try {alike}"),
        };
        Err(format!("{plural} {name:?}{} {missing}; {advice}", searched.phrase(of)))
    }
}
