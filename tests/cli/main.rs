//! Tests that drive the real binary.

mod compatibility;
mod daily;
mod damage;
mod docs;
mod dumps;
mod get;
mod inputs;
mod redact;
mod support;
mod trace;
