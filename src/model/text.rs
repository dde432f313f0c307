//! These types hold evidence that is not a Kubernetes object: saved command output and cloud records.

use serde_json::Value;

use super::{Evidence, FileId, Origin};

/// Consecutive lines of a file.
#[derive(Debug, Clone)]
pub struct Text {
    pub file: FileId,
    /// The file's path inside its input.
    pub path: String,
    pub first_line: u32,
    pub body: String,
}

impl Text {
    /// Each line with its number in the file.
    pub fn lines(&self) -> impl Iterator<Item = (u32, &str)> {
        self.body.lines().enumerate().map(|(index, line)| (self.first_line.saturating_add(index as u32), line))
    }

    /// Cites a line, or a part of one, that [`Self::lines`] gave.
    pub fn cite(&self, number: u32, line: &str) -> Evidence {
        Evidence::line(self.file, number, line)
    }

    pub fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

/// A JSON or YAML document that is not a Kubernetes object, or one element of a list of them.
#[derive(Debug, Clone)]
pub struct Record {
    pub origin: Origin,
    /// The file's path inside its input.
    pub path: String,
    pub value: Value,
}

impl Record {
    pub fn cite(&self, field: impl Into<String>) -> Evidence {
        Evidence::field(self.origin, field.into())
    }
}
