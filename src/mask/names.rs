//! This module asks the shared table what a name means: whether it announces a secret, an identifier or a variable. It
//! also knows the values that give nothing away under any name.

use super::memo::memoized;
use super::pattern;
use super::table::named;

pub fn is_secret(name: &str) -> bool {
    memoized!(name, sounds_secret)
}

fn sounds_secret(name: &str) -> bool {
    if !named!("(?i-u){name-hint}").is_match(name) {
        return false;
    }
    let lower = name.to_ascii_lowercase();
    named!("key-name").is_match(&lower) && !named!("plain-key-name").is_match(&lower)
        || named!("secret-name").is_match(&pattern!("[A-Z][a-z]").replace_all(name, "_$0").to_ascii_lowercase())
}

pub fn last_word(text: &str) -> &str {
    let text = text.trim_end_matches(|character: char| !character.is_ascii_alphanumeric());
    text.rsplit(|character| !is_name_character(character)).next().unwrap_or_default()
}

pub fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.' | '-')
}

pub fn is_harmless(value: &str) -> bool {
    value.is_empty() || named!("harmless").is_match(value)
}

/// Written as environment variables are.
pub fn is_variable(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_uppercase())
        && name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
}

/// The load-balancer settings that rules read, which are kept whole.
pub fn is_spared_variable(name: &str) -> bool {
    named!("spared-variable").is_match(name) && !is_risky_variable(name)
}

/// It may hold a credential, so a value that merely looks like an address is not kept.
pub fn is_risky_variable(name: &str) -> bool {
    named!("(?i-u){risky-variable}").is_match(name)
}

/// Fields whose contents are matched against one another, and are public to anyone who can list the object.
pub fn is_kept_whole(key: &str) -> bool {
    named!("kept-field").is_match(key)
}

/// Fields that hold a name or an identifier, which need not be made of words.
pub fn is_identifier(key: &str) -> bool {
    memoized!(key, |key| named!("identifier-field").is_match(key))
}

pub fn is_environment(key: &str) -> bool {
    named!("env-field").is_match(key)
}

/// Annotations in which a deploy tool keeps the whole manifest, environment included.
pub fn is_manifest_copy(key: &str) -> bool {
    named!("manifest-copy").is_match(key)
}

/// Instance metadata that holds a node's bootstrap credentials.
pub fn is_bootstrap_data(key: &str) -> bool {
    named!("bootstrap-data").is_match(key)
}

/// One test for all the keys that mean something, since most mean nothing.
pub fn may_matter(key: &str) -> bool {
    memoized!(key, |key| {
        is_variable(key) || named!("(?i-u:{name-hint}|^value$)|{kept-field}|{bootstrap-data}").is_match(key)
    })
}
