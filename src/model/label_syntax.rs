//! This module knows what the API server accepts as a label, and parses kubectl's `-l` syntax.

use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;

use super::{Requirement, Selector};

/// Why a text is no label key, as the end of a sentence.
pub fn key_fault(key: &str) -> Option<&'static str> {
    let (prefix, name) = key.split_once('/').map_or((None, key), |(prefix, name)| (Some(prefix), name));
    let is_dns_part = |part: &str| {
        is_bounded(part) && part.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
    };
    match prefix {
        _ if name.contains('/') => Some("has more than one slash"),
        _ if name.is_empty() => Some("has no name"),
        Some(prefix) if prefix.len() > 253 || !prefix.split('.').all(is_dns_part) => {
            Some("needs a lower-case DNS name of at most 253 characters before its slash")
        }
        _ => value_fault(name),
    }
}

/// Why a text is no label value, as the end of a sentence.
pub fn value_fault(value: &str) -> Option<&'static str> {
    if !value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)) {
        Some("may hold only ASCII letters, digits, '-', '_' and '.'")
    } else if value.len() > 63 {
        Some("is longer than 63 characters")
    } else {
        (!value.is_empty() && !is_bounded(value)).then_some("must start and end with a letter or a digit")
    }
}

fn is_bounded(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.ends_with(|last: char| last.is_ascii_alphanumeric())
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        parse(text)
    }
}

/// Reads a selector as `kubectl -l` does. The clauses keep their order.
pub fn parse(text: &str) -> Result<Selector, String> {
    if text.trim().is_empty() {
        return Ok(Selector::default());
    }
    let mut in_set = false;
    let clauses = text.split(|character| {
        in_set = character == '(' || in_set && character != ')';
        character == ',' && !in_set
    });
    Ok(Selector { match_expressions: clauses.map(clause).collect::<Result<_, _>>()?, ..Selector::default() })
}

fn clause(text: &str) -> Result<Requirement, String> {
    static CLAUSE: LazyLock<Regex> = LazyLock::new(|| {
        let (word, set) = (r"[^\s=!<>(),]", r"\s+(?<set>in|notin)\s*\((?<values>[^()]*)\)");
        Regex::new(&format!(r"^(?<not>!)?\s*(?<key>{word}+)(?:\s*(?<sign>==?|!=|[<>])\s*(?<value>{word}*)|{set})?$"))
            .expect("valid")
    });
    let text = text.trim();
    let unreadable = || match text {
        "" => "a comma has no clause on one side".to_string(),
        _ => format!("{text:?} is none of KEY=VALUE, KEY!=VALUE, KEY in (A,B), KEY notin (A,B), KEY and !KEY"),
    };
    let parts = CLAUSE.captures(text).ok_or_else(unreadable)?;
    let part = |name| parts.name(name).map(|part| part.as_str());
    let operator = match (part("not"), part("sign").or(part("set"))) {
        (Some(_), Some(_)) => return Err(unreadable()),
        (Some(_), None) => "DoesNotExist",
        (None, None) => "Exists",
        (None, Some("!=" | "notin")) => "NotIn",
        (None, Some(">")) => "Gt",
        (None, Some("<")) => "Lt",
        (None, Some(_)) => "In",
    };
    let values = part("value").or(part("values")).into_iter().flat_map(|values| values.split(',')).map(str::trim);
    let clause = Requirement::new(&parts["key"], operator, values);
    if let Some(fault) = key_fault(&clause.key) {
        return Err(format!("the key {:?} {fault}", clause.key));
    }
    for value in &clause.values {
        let needs_number = matches!(operator, "Gt" | "Lt") && value.parse::<i64>().is_err();
        if let Some(fault) = value_fault(value).or(needs_number.then_some("must be a whole number after < or >")) {
            return Err(format!("the value {value:?} {fault}"));
        }
    }
    Ok(clause)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_operator() {
        let selector = parse("a=1, b == 2,c!=,d in (x, y),e notin(z,w),example.com/f,! g,h>3").unwrap();
        assert_eq!(selector.to_string(), "a=1,b=2,c!=,d in (x,y),e notin (z,w),example.com/f,!g,h>3");
        assert_eq!(parse(&selector.to_string()), Ok(selector));
    }

    #[test]
    fn refuses_what_kubectl_refuses() {
        for text in ["a=b,", "a in b", "a in (b", "!a=b", "a=b c", "a=b=c", "app:web", "=b", "a>b", "a in (b c)"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_prefix_has_its_own_alphabet_and_length() {
        let long = "a".repeat(64);
        for key in ["a.b_c-D", "123", "app.kubernetes.io/name", &format!("{long}.com/x")] {
            assert_eq!(key_fault(key), None, "{key}");
        }
        for key in ["", "a/b/c", "A.com/b", "a_b.com/c", "/a", "a/", "a..b/c", "-a", "é", &long] {
            assert!(key_fault(key).is_some(), "{key}");
        }
    }
}
