//! Results go to stdout, and progress and warnings to stderr. Files are written by `files.rs`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Context;
use clap::builder::{PathBufValueParser, TypedValueParser};

use crate::model::Gap;
use crate::render::terminal::{Page, inert};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum TextOrJson {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum AnalysisFormat {
    #[default]
    Text,
    Json,
    /// For a ticket or a chat
    Markdown,
}

/// Writes to stdout as it is. A reader that has gone away is no error.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    finish(BufWriter::new(io::stdout().lock()), write)
}

/// Writes styled text to stdout. Styles and wrapping are for a terminal only, and `NO_COLOR` is honoured.
pub fn to_page(write: impl FnOnce(&mut Page) -> io::Result<()>) -> anyhow::Result<()> {
    let width = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
    let choice = anstream::AutoStream::choice(&io::stdout());
    let buffered: Box<dyn Write> = Box::new(BufWriter::new(io::stdout()));
    finish(anstream::AutoStream::new(buffered, choice), |out| write(&mut Page { out, width }))
}

fn finish(mut out: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write the output"),
    }
}

/// Progress and warnings, on stderr.
pub fn note(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{}", inert(&message.to_string()));
}

/// For outputs that have no place of their own for damage.
pub fn note_damage<'a>(gaps: impl IntoIterator<Item = &'a Gap>) {
    let mut damage = gaps.into_iter().filter(|gap| gap.damage);
    damage.by_ref().take(10).for_each(|gap| note(format_args!("damaged: {}: {}", gap.about, gap.reason)));
    if let more @ 1.. = damage.count() {
        note(format_args!("damaged: {more} more; `inquest inspect` lists them"));
    }
}

/// Parses the value of an `-o` that names a file. kubectl's `-o json` would otherwise write a file called json.
pub fn file_name() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match path.to_str() {
        Some("json" | "yaml" | "wide" | "name" | "text" | "markdown") => {
            Err("here -o names a file to write; to choose the format, use --format")
        }
        _ => Ok(path),
    })
}
