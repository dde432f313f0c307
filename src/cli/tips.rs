//! This module adds a tip to the parser's errors for the mistakes that people bring with them from kubectl.

use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue, ErrorKind};

const FORMAT: &str = "to choose the format of the output, use --format";
const INPUT: &str = "an INPUT is a file: a bundle from `inquest collect`, or text with kubectl's output in it. To ask a \
                     running cluster, use `inquest why`";

pub fn add(mut error: clap::Error, program: &clap::Command, arguments: &[OsString]) -> clap::Error {
    let command = arguments.iter().find_map(|word| program.find_subcommand(word));
    let has_format = command.is_some_and(|it| it.get_arguments().any(|option| option.get_long() == Some("format")));
    let argument = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    let tip = match error.kind() {
        ErrorKind::UnknownArgument if has_format && matches!(argument.as_str(), "-o" | "--output" | "--json") => FORMAT,
        ErrorKind::MissingRequiredArgument if argument.contains("<INPUT") => INPUT,
        _ => return error,
    };
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    error
}
