//! Selectors as `kubectl -l` takes them.

use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;

use super::{Requirement, Selector};

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        static CLAUSE: LazyLock<Regex> = LazyLock::new(|| {
            let test = r"\s*(?<sign>==?|!=|<|>)\s*(?<value>[\w.-]*)|\s+(?<set>in|notin)\s*\((?<values>[\w.,\s-]*)\)";
            Regex::new(&format!(r"(?-u)^\s*(?:!\s*(?<absent>[\w./-]+)|(?<key>[\w./-]+)(?:{test})?)\s*(?:,|$)"))
                .expect("valid")
        });
        let (mut clauses, mut rest) = (Vec::new(), text.trim());
        while !rest.is_empty() {
            let wrong =
                || format!("cannot read {rest:?}; write clauses such as app=web,tier!=db,zone in (a,b),!canary");
            let clause = CLAUSE.captures(rest).ok_or_else(wrong)?;
            let part = |name| clause.name(name).map(|part| part.as_str());
            let operator = match part("sign").or(part("set")) {
                None if part("absent").is_some() => "DoesNotExist",
                None => "Exists",
                Some("!=" | "notin") => "NotIn",
                Some("<" | ">") if part("value").is_none_or(|value| value.parse::<i64>().is_err()) => {
                    return Err(wrong());
                }
                Some("<") => "Lt",
                Some(">") => "Gt",
                Some(_) => "In",
            };
            let values =
                part("value").or(part("values")).into_iter().flat_map(|values| values.split(',').map(str::trim));
            clauses.push(Requirement::new(part("key").or(part("absent")).unwrap_or_default(), operator, values));
            rest = &rest[clause[0].len()..];
        }
        Ok(Self { match_expressions: clauses.into(), ..Self::default() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_operator_and_refuses_the_rest() {
        let selector: Selector = "a.io/b==c, d != e,f in (g, h),i notin(j,k),l,!m,n>2,o=".parse().unwrap();
        assert_eq!(selector.to_string(), "a.io/b=c,d!=e,f in (g,h),i notin (j,k),l,!m,n gt (2),o=");
        for wrong in ["app: web", "a in b", "=web", "a=b=c", "a>b", "!a=b", "a,,b"] {
            assert!(wrong.parse::<Selector>().is_err(), "{wrong}");
        }
    }
}
