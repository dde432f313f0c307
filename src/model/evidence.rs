//! An origin says where something was read, and evidence is a citation that points there.

use schemars::JsonSchema;
use serde::Serialize;

/// An index into [`Dataset::files`](super::Dataset::files).
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// The stretch of a file that holds one object, counted in the file's text after decoding.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin {
    pub file: FileId,
    pub offset: u64,
    pub len: u32,
    /// The first line, counted from 1.
    pub line: u32,
}

/// A line of the input that supports a statement.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct Evidence {
    /// The path inside the archive or folder; for a single file, as it was given.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// The field's path in its object; empty for a line of a log or another text.
    pub field: String,
    /// Text that stands on the line. Masked text reads `<redacted>`, and a cut ends in `…`.
    pub quote: String,
    #[serde(skip)]
    pub origin: Origin,
    /// Picks the line to quote when the value spans several.
    #[serde(skip)]
    pub phrase: Option<String>,
    /// The point is that the field is not there, so the line is that of its nearest parent.
    #[serde(skip)]
    pub is_absent: bool,
}

impl Evidence {
    pub fn field(origin: Origin, field: String) -> Self {
        Self {
            file: String::new(),
            line: origin.line,
            field,
            quote: String::new(),
            origin,
            phrase: None,
            is_absent: false,
        }
    }

    pub(super) fn line(file: FileId, line: u32, text: &str) -> Self {
        let origin = Origin { file, line, ..Origin::default() };
        Self { quote: text.trim().into(), ..Self::field(origin, String::new()) }
    }

    /// Prefers the line of a folded or multi-line value on which `phrase` stands.
    pub fn containing(self, phrase: &str) -> Self {
        Self { phrase: Some(phrase.into()), ..self }
    }
}
