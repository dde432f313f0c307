//! This module checks the arguments of a tool call against their schema, and turns them into a command line.

use std::path::{Component, Path};

use anyhow::{Context, bail, ensure};
use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::tools::{Form, Needs, Parameter, Tool};
use crate::mask::pattern;

const PAGE: &str = "page";
/// Far more than any name, pattern or message, and less than a system allows for one argument.
const LONGEST_TEXT: usize = 16 << 10;

/// A checked call, without its page.
#[derive(Clone, PartialEq)]
pub struct Call {
    pub command: &'static str,
    pub needs: Needs,
    /// Each is one word, `--name=value`, so that no value can be taken for an option.
    pub options: Vec<String>,
    pub before_inputs: Vec<String>,
    pub after_inputs: Vec<String>,
}

impl Call {
    pub fn plain(tool: &Tool) -> Self {
        let [options, before_inputs, after_inputs] = Default::default();
        Self { command: tool.name, needs: tool.needs, options, before_inputs, after_inputs }
    }

    /// Gives the number of the page too.
    pub fn new(tool: &Tool, arguments: &Map<String, Value>) -> anyhow::Result<(Self, usize)> {
        let names = || tool.parameters.iter().map(|parameter| parameter.name).chain([PAGE]);
        if let Some(unknown) = arguments.keys().find(|key| names().all(|name| name != *key)) {
            bail!("{} has no argument {unknown:?}; it takes {}", tool.name, names().join(", "));
        }
        let given = |name: &str| arguments.get(name).filter(|value| !value.is_null());
        let mut call = Self::plain(tool);
        for parameter in tool.parameters {
            // Assistants often fill an argument that they do not need with an empty text.
            match given(parameter.name).filter(|value| value.as_str() != Some("")) {
                Some(value) => call.add(parameter, value).with_context(|| format!("`{}`", parameter.name))?,
                None => ensure!(!is_required(parameter), "`{}` is required: {}", parameter.name, parameter.description),
            }
        }
        let page = given(PAGE).map_or(Some(1), Value::as_u64).and_then(|page| usize::try_from(page).ok());
        Ok((call, page.filter(|page| *page > 0).context("`page`: give a whole number, from 1")?))
    }

    fn add(&mut self, parameter: &Parameter, value: &Value) -> anyhow::Result<()> {
        let flag = format!("--{}", parameter.name.replace('_', "-"));
        match parameter.form {
            Form::Subject => self.before_inputs.push(text(value)?.into()),
            Form::Word { .. } => self.after_inputs.push(name(value)?.into()),
            Form::Text => self.options.push(format!("{flag}={}", text(value)?)),
            Form::Texts => {
                for item in value.as_array().context("give a list of strings")? {
                    self.options.push(format!("{flag}={}", text(item)?));
                }
            }
            Form::Choice(choices) => {
                let choice = value.as_str().filter(|choice| choices.contains(choice));
                let choice = choice.with_context(|| format!("give one of {}", choices.join(", ")))?;
                self.options.push(format!("{flag}={choice}"));
            }
            Form::Count => self.options.push(format!("{flag}={}", value.as_u64().context("give a whole number")?)),
            Form::Switch => self.options.extend(value.as_bool().context("give true or false")?.then_some(flag)),
        }
        Ok(())
    }
}

fn text(value: &Value) -> anyhow::Result<&str> {
    let text = value.as_str().context("give a string")?;
    ensure!(text.len() <= LONGEST_TEXT, "give at most {LONGEST_TEXT} bytes");
    ensure!(!text.contains('\0'), "give a string without a NUL character");
    Ok(text)
}

/// As a path, such a word could only lead into the current folder, and the command runs in an empty one.
fn name(value: &Value) -> anyhow::Result<&str> {
    let word = text(value)?;
    let is_name = pattern!(r"(?-u)^\w[\w.,:@-]*(?:/\w[\w.:@-]*)?$").is_match(word);
    ensure!(
        is_name && Path::new(word).components().all(|part| matches!(part, Component::Normal(_))),
        "give a name from the cluster. No tool takes a path: they read only the inputs that the server was started with"
    );
    Ok(word)
}

fn is_required(parameter: &Parameter) -> bool {
    matches!(parameter.form, Form::Subject | Form::Word { is_required: true })
}

pub fn schema(tool: &Tool) -> Map<String, Value> {
    let mut properties = Map::new();
    for parameter in tool.parameters {
        let mut property = match parameter.form {
            Form::Subject | Form::Word { .. } | Form::Text => json!({"type": "string"}),
            Form::Texts => json!({"type": "array", "items": {"type": "string"}}),
            Form::Choice(choices) => json!({"type": "string", "enum": choices}),
            Form::Count => json!({"type": "integer", "minimum": 0}),
            Form::Switch => json!({"type": "boolean"}),
        };
        property["description"] = parameter.description.into();
        properties.insert(parameter.name.into(), property);
    }
    let about = "The page of a long answer, from 1. Keep the other arguments the same.";
    properties.insert(PAGE.into(), json!({"type": "integer", "minimum": 1, "description": about}));
    let required = tool.parameters.iter().filter(|it| is_required(it)).map(|it| it.name).collect_vec();
    Map::from_iter([
        ("type".into(), "object".into()),
        ("properties".into(), properties.into()),
        ("required".into(), required.into()),
        ("additionalProperties".into(), false.into()),
    ])
}

#[cfg(test)]
mod tests {
    use super::super::tools::TOOLS;
    use super::*;

    fn call(tool: &str, arguments: Value) -> Result<Call, String> {
        let tool = TOOLS.iter().find(|it| it.name == tool).unwrap();
        Call::new(tool, arguments.as_object().unwrap()).map(|(call, _)| call).map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn a_value_stays_inside_its_option() {
        let arguments = json!({"kind": "pods", "name": "", "namespace": "--no-mask", "show_labels": false, "at": null});
        let call = call("get", arguments).unwrap();
        assert_eq!(call.options, ["--namespace=--no-mask"]);
        assert_eq!(call.after_inputs, ["pods"]);
    }

    #[test]
    fn a_word_that_could_leave_the_folder_is_refused() {
        for word in ["/tmp/a.yaml", "../a.yaml", "a/../../b", "a/..", ".", "..", "-", "--no-mask", "~/a", "a\\..\\b"] {
            let error = call("get", json!({"kind": word, "name": "pods"})).err();
            assert!(error.is_some_and(|error| error.contains("No tool takes a path")), "{word}");
        }
        for word in ["deploy,svc", "svc/checkout", "clusterrole/system:node", "ipaddresspools.metallb.io"] {
            assert!(call("get", json!({"kind": word})).is_ok(), "{word}");
        }
    }
}
