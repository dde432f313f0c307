//! Parses and fills text with values in it, such as `runs {{ object.spec.replicas }} replica`. Entries and users'
//! rules share it.

use crate::mask::pattern;

/// `T` says how to get one value.
#[derive(Clone)]
pub struct Template<T> {
    /// Each value, with the text before it.
    parts: Vec<(String, T)>,
    ending: String,
}

/// A template's text without its values, for the manual.
pub fn outline(source: &str) -> String {
    pattern!(r"(?s)\{\{.*?\}\}").replace_all(source.trim(), "…").into()
}

impl<T> Template<T> {
    pub fn compile(source: &str, compile_value: impl Fn(&str) -> Result<T, String>) -> Result<Self, String> {
        let (mut parts, mut rest) = (Vec::new(), source.trim());
        while let Some((before, inside)) = rest.split_once("{{") {
            let (value, after) = inside.split_once("}}").ok_or("a `{{` is not closed")?;
            parts.push((before.into(), compile_value(value)?));
            rest = after;
        }
        Ok(Self { parts, ending: rest.into() })
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.parts.iter().map(|(_, value)| value)
    }

    /// Gives None if any of the values is missing.
    pub fn fill(&self, mut value: impl FnMut(&T) -> Option<String>) -> Option<String> {
        let parts = self.parts.iter().map(|(before, wanted)| Some(before.clone() + &value(wanted)?));
        Some(parts.collect::<Option<String>>()? + &self.ending)
    }
}
