//! `inquest.toml`: the findings that a team has decided to live with.

use std::path::Path;

use anyhow::{Context, bail};
use globset::{Glob, GlobMatcher};
use serde::Deserialize;

use crate::model::Finding;
use crate::rules;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub ignore: Vec<Ignore>,
}

/// Matches a finding when every pattern that is given does.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ignore {
    code: Option<Pattern>,
    kind: Option<Pattern>,
    namespace: Option<Pattern>,
    name: Option<Pattern>,
    pub reason: String,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Pattern(GlobMatcher);

impl TryFrom<String> for Pattern {
    type Error = globset::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Ok(Self(Glob::new(&text)?.compile_matcher()))
    }
}

impl Ignore {
    pub fn matches(&self, finding: &Finding) -> bool {
        let subject = &finding.subject;
        let fields = [
            (&self.code, finding.code),
            (&self.kind, &subject.kind),
            (&self.namespace, subject.namespace()),
            (&self.name, &subject.name),
        ];
        fields.iter().all(|(pattern, text)| pattern.as_ref().is_none_or(|pattern| pattern.0.is_match(text)))
    }

    fn validate(&self) -> anyhow::Result<()> {
        if [&self.code, &self.kind, &self.namespace, &self.name].iter().all(|pattern| pattern.is_none()) {
            bail!("it would ignore everything; give a code, kind, namespace or name");
        }
        if self.reason.trim().is_empty() {
            bail!("its reason is empty; say why these findings are acceptable");
        }
        match self.code.as_ref().filter(|pattern| !rules::codes().any(|code| pattern.0.is_match(code.id))) {
            Some(pattern) => {
                bail!("no finding code matches {:?}; `inquest explain` lists them", pattern.0.glob().glob())
            }
            None => Ok(()),
        }
    }
}

impl Config {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let file = std::fs::File::open(path)
            .with_context(|| format!("cannot read {}; check the path given to --config", path.display()))?;
        let parse = || {
            let config: Self = toml::from_str(&std::io::read_to_string(crate::input::source::decoded(file))?)?;
            for (ignore, number) in config.ignore.iter().zip(1..) {
                ignore.validate().with_context(|| format!("[[ignore]] number {number}"))?;
            }
            anyhow::Ok(config)
        };
        parse().with_context(|| format!("{} is not a valid configuration", path.display()))
    }
}
