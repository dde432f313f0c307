//! This module defines an answer, and words each failure as a Kubernetes `Status`, which clients can print.

use serde_json::{Value, json};

use super::failure::Failure;
use super::request::Request;
use crate::mask;
use crate::wording::escape::inert;

pub struct Reply {
    pub status: Status,
    pub content_type: &'static str,
    /// The values of the `Warning` headers.
    pub warnings: Vec<String>,
    pub body: Body,
}

/// Each has the name of its `reason` in Kubernetes.
#[derive(Clone, Copy, serde::Serialize)]
pub enum Status {
    Ok = 200,
    BadRequest = 400,
    Unauthorized = 401,
    Forbidden = 403,
    NotFound = 404,
    MethodNotAllowed = 405,
    InternalError = 500,
}

pub enum Body {
    Whole(Vec<u8>),
    /// Each is sent as soon as it comes.
    Chunks(Box<dyn Iterator<Item = Vec<u8>> + Send>),
}

impl Reply {
    pub fn json(value: &Value) -> Self {
        Self::json_body(Body::Whole(value.to_string().into()))
    }

    pub fn json_body(body: Body) -> Self {
        Self { status: Status::Ok, content_type: "application/json", warnings: Vec::new(), body }
    }

    pub fn text(text: impl Into<Vec<u8>>) -> Self {
        Self { content_type: "text/plain; charset=utf-8", ..Self::json_body(Body::Whole(text.into())) }
    }

    pub fn with_status(self, status: Status) -> Self {
        Self { status, ..self }
    }

    /// kubectl prints these on stderr.
    pub fn warn(mut self, warnings: impl IntoIterator<Item = String>) -> Self {
        self.warnings.extend(warnings.into_iter().map(|text| format!("299 - {}", Value::from(presentable(&text)))));
        self
    }
}

impl Failure {
    pub fn reply(self, request: &Request) -> Reply {
        let is_worth_a_warning = matches!(self, Self::NotCollected(_)) && request.is_for_describe();
        // Describing a namespace goes on without these two only if they are not found (kubectl, describe.go).
        let must_be_absent = request.path.last().is_some_and(|last| last == "resourcequotas" || last == "limitranges");
        let (status, message) = match self {
            Self::Unauthorized => (
                Status::Unauthorized,
                "the token is missing or wrong; use the kubeconfig that `inquest serve` wrote, without --as".into(),
            ),
            Self::ReadOnly => (
                Status::MethodNotAllowed,
                "this is a read-only recording served by inquest: nothing can be changed or run in it".into(),
            ),
            Self::BadRequest(message) => (Status::BadRequest, message),
            Self::NotFound(message) => (Status::NotFound, message),
            Self::NotCollected(message) if is_worth_a_warning && must_be_absent => (Status::NotFound, message),
            Self::NotCollected(message) => (Status::Forbidden, message),
            Self::Unreadable(message) => (Status::InternalError, message),
        };
        let reply = Reply::json(&json!({
            "kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure",
            "message": presentable(&message), "reason": status, "code": status as u16,
        }));
        reply.with_status(status).warn(is_worth_a_warning.then_some(message))
    }
}

/// A reason can quote the input, and clients print it as it is.
fn presentable(message: &str) -> String {
    inert(&mask::text(message)).into()
}
