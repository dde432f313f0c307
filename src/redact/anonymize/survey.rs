//! This module finds what needs a pseudonym. Any value without a space is taken for a name, and so is every word that
//! the cluster's users wrote. Messages and logs give up only what is marked as a name.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::FixedState;
use ipnet::IpNet;
use regex::Regex;
use serde_json::Value;

use super::{addresses, words};
use crate::mask::{holds_samples, pattern};
use crate::redact::fields;

/// Longer values without a space are data, such as base64.
const LONGEST_NAME: usize = 512;

/// Texts that rules compare with others of their group, looking for typos.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Compared {
    LabelKey,
    LabelValue,
    PortName,
    ClassName,
}

#[derive(Default)]
pub struct Survey {
    /// Private words, in lower case.
    pub(super) words: BTreeSet<String>,
    /// Account numbers, and project IDs that hold a number. Other numbers are left alone.
    pub(super) accounts: BTreeSet<String>,
    /// One text for each series that differs only in its numbers.
    pub(super) compared: BTreeMap<(Compared, String), String>,
    pub(super) ranges: BTreeSet<IpNet>,
    /// The hashes of the strings so far, each with its place. Most come again and again.
    seen: HashSet<u64>,
}

impl Survey {
    pub fn absorb(&mut self, other: Survey) {
        self.words.extend(other.words);
        self.accounts.extend(other.accounts);
        self.ranges.extend(other.ranges);
        other.compared.into_iter().for_each(|(series, text)| self.keep_least(series, text));
    }

    pub fn document(&mut self, value: &Value) {
        self.value(value, "", "");
    }

    /// A value under `key`, in a map under `parent`.
    pub fn value(&mut self, value: &Value, key: &str, parent: &str) {
        match value {
            _ if holds_samples(key, value) => {}
            Value::Object(map) => {
                if let (Some(Value::String(start)), Some(Value::String(stop))) = (map.get("start"), map.get("stop")) {
                    self.ranges.extend(addresses::spanning(start, stop));
                }
                map.iter().for_each(|(field, value)| self.field(field, value, key));
            }
            Value::Array(elements) => elements.iter().for_each(|element| self.value(element, key, parent)),
            Value::String(text) if self.is_new([text, key, parent]) => match fields::embedded(text) {
                Some(document) => self.document(&document),
                None => self.string(text, key, parent),
            },
            _ => {}
        }
    }

    pub fn field(&mut self, key: &str, value: &Value, parent: &str) {
        if self.enters(key, parent) {
            self.value(value, key, parent);
        }
    }

    /// Surveys a field's key, and tells whether its value has to be surveyed too.
    pub fn enters(&mut self, key: &str, parent: &str) -> bool {
        // It only repeats the keys of its object.
        if key == "fieldsV1" {
            return false;
        }
        if fields::is_chosen_key(key, parent) && self.is_new([key, parent]) {
            self.key(key, parent);
        }
        // A series' name tells what it measures. It loses only the words that are names elsewhere.
        key != "__name__"
    }

    fn is_new<const N: usize>(&mut self, place: [&str; N]) -> bool {
        self.seen.insert(FixedState::default().hash_one(place))
    }

    fn key(&mut self, key: &str, parent: &str) {
        if fields::holds_labels(parent) {
            self.compare(Compared::LabelKey, key);
        }
        self.name(key);
    }

    fn string(&mut self, text: &str, key: &str, parent: &str) {
        let is_label = fields::holds_labels(parent) || parent == "matchExpressions" && key == "values";
        if is_label && !key.ends_with("hash") && !key.ends_with("uid") {
            self.compare(Compared::LabelValue, text);
        } else if parent == "matchExpressions" && key == "key" {
            self.compare(Compared::LabelKey, text);
        } else if key == "targetPort" || parent == "ports" && key == "name" {
            self.compare(Compared::PortName, text);
        } else if key.ends_with("ClassName") || key.ends_with("ingress.class") {
            self.compare(Compared::ClassName, text);
        }
        if matches!(key, "project" | "project_id" | "projectId" | "projectNumber" | "OwnerId") {
            self.account(text);
        }
        self.prose(text);
        let is_constant = !is_label && !is_written_by_users(key, parent) && fields::is_constant(key, text);
        let is_opaque =
            matches!(key, "uid" | "etag" | "insertId" | "fieldPath" | "methodName" | "@type") || key.ends_with("hash");
        if !is_constant && !is_opaque && (is_written_by_users(key, parent) || !text.contains(char::is_whitespace)) {
            for word in text.split_whitespace() {
                // A flag's name belongs to the program. That of a Java property is somebody's choice.
                let is_flag = word.starts_with('-') && !word.starts_with("-D");
                let value = if is_flag { word.split_once('=').map_or("", |(_, value)| value) } else { word };
                self.name(value.strip_prefix("-D").unwrap_or(value));
            }
        }
    }

    /// A message, a saved error or a plan.
    pub fn prose(&mut self, text: &str) {
        self.log(text);
        let marked = pattern!(
            r#"["'`]([a-z0-9][A-Za-z0-9_./:@-]*)\\*["'`]"#,
            r"|(?:^|[ (\[])([a-z0-9][a-z0-9.-]*/[a-z0-9][a-z0-9./-]*)",
            r"|(?m:^[ -]*name: +([A-Za-z0-9_.-]+))",
            r"|(?i-u:namespace|project|cluster)[=:]([a-z0-9][a-z0-9.-]*)",
        );
        each_group(marked, text, |name| self.name(name));
    }

    /// A log, in which quotes hold anything. Only what is an address or an account by its form counts.
    pub fn log(&mut self, text: &str) {
        if !text.contains(['.', '/', ':']) {
            return;
        }
        let address = pattern!(
            r"[\w.+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+|://[A-Za-z0-9.-]+",
            r"|(?:[A-Za-z0-9-]+\.)+(?:[a-z]{2,24}|[A-Z]{2,24})(?-u:\b)"
        );
        // `controller.go` in a log's header is a source file.
        let is_source_file = |name: &str| pattern!(r"^[\w-]+\.(?:go|js|ts|rb|java|php|cpp)$").is_match(name);
        let names = address.find_iter(text).map(|found| found.as_str());
        names.filter(|name| !is_source_file(name)).for_each(|name| self.name(name));
        let account = pattern!(
            r"projects/([a-z0-9][a-z0-9-]{4,29})|arn:aws[a-z-]*:[a-z0-9-]*:[a-z0-9-]*:([0-9]{12})|([0-9]{12})\.dkr\.",
            r"|([0-9]{8,})(?:-compute)?@|@([a-z0-9-]+)\.iam\.gserviceaccount|gke_([a-z0-9-]+)_[a-z]+-[a-z]+[0-9]"
        );
        each_group(account, text, |account| self.account(account));
        self.ranges.extend(addresses::ranges(text));
    }

    pub fn name(&mut self, name: &str) {
        if name.len() > LONGEST_NAME {
            return;
        }
        // Kubernetes makes these suffixes up, and there is one for each pod.
        let name =
            pattern!("-(?:[bcdfghj-np-tv-xz24-9]{8,10}|[bcdfghj-np-tv-xz24-9]{5})(?-u:\\b)").replace_all(name, "");
        for token in words::tokens(&name) {
            let is_new = token.text.starts_with(char::is_alphabetic) && self.is_new([token.text]);
            if !is_new || !words::is_private(&token.text.to_lowercase()) {
                continue;
            }
            let parts = words::camel_parts(token.text).map(str::to_lowercase);
            self.words.extend(parts.filter(|part| words::is_private(part)));
        }
    }

    fn account(&mut self, account: &str) {
        self.name(account);
        if pattern!("^[a-z0-9-]*[0-9]{3}[a-z0-9-]*$").is_match(account) && (6..=30).contains(&account.len()) {
            self.accounts.insert(account.into());
        }
    }

    fn compare(&mut self, group: Compared, text: &str) {
        if text.len() <= LONGEST_NAME && !text.contains(char::is_whitespace) {
            let series = text.to_lowercase().replace(|character: char| character.is_ascii_digit(), "");
            self.keep_least((group, series), text.to_lowercase());
        }
    }

    /// Threads finish in any order, and the result must not show it.
    fn keep_least(&mut self, series: (Compared, String), text: String) {
        let kept = self.compared.entry(series).or_insert_with(|| text.clone());
        if text < *kept {
            *kept = text;
        }
    }
}

/// Visits the groups of every match. Most texts have none, and the first test costs far less than setting groups up.
fn each_group(pattern: &Regex, text: &str, mut visit: impl FnMut(&str)) {
    if pattern.is_match(text) {
        for found in pattern.captures_iter(text) {
            found.iter().skip(1).flatten().for_each(|group| visit(group.as_str()));
        }
    }
}

/// Free text, in which any word may be a name.
fn is_written_by_users(key: &str, parent: &str) -> bool {
    matches!(parent, "annotations" | "tags" | "Tags" | "env")
        || matches!(key, "command" | "args" | "description" | "displayName" | "subject" | "organizations")
}
