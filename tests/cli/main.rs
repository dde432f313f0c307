//! Tests that drive the real binary.

mod damage;
mod dumps;
mod get;
mod inputs;
mod support;
mod redact;
