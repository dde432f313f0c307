//! Explains a provider's error. Each code that an error can lead to has its own file.

mod classify;
pub mod invalid_spec;
mod message;
mod pattern;
pub mod permission_denied;
pub mod provider_error;
pub mod quota;
pub mod static_ip;
pub mod subnet;

pub use classify::{ProviderError, before_empty_success, check};
pub use pattern::ErrorKind;
