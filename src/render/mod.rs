//! This module turns results into text, JSON, CSV, Markdown, SARIF and HTML. Text from a cluster can hold anything, so
//! each format does its own escaping.

pub mod catalogue;
mod crowds;
pub mod csv;
pub mod diff;
pub mod documents;
pub mod each;
pub mod inventory;
pub mod json;
pub mod logs;
pub mod markdown;
pub mod matching;
pub mod report;
pub mod sarif;
pub mod summary;
pub mod terminal;
pub mod text;
pub mod timeline;
pub mod trace;
pub mod why;
pub mod zone;
