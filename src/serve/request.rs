//! A request holds the parts of an HTTP request that decide its answer.

use std::collections::BTreeMap;
use std::str::FromStr;

use percent_encoding::percent_decode_str;

use super::failure::Failure;

pub struct Request {
    method: String,
    pub path: Vec<String>,
    query: BTreeMap<String, String>,
    /// With names in lower case.
    headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn new<'a>(
        method: &str,
        path: &str,
        query: Option<&str>,
        headers: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Self {
        let parts = path.split('/').filter(|part| !part.is_empty());
        Self {
            method: method.into(),
            path: parts.map(|part| percent_decode_str(part).decode_utf8_lossy().into()).collect(),
            query: form_urlencoded::parse(query.unwrap_or_default().as_bytes()).into_owned().collect(),
            headers: headers.map(|(name, value)| (name.to_ascii_lowercase(), value.into())).collect(),
            body: Vec::new(),
        }
    }

    pub fn is_read(&self) -> bool {
        matches!(&*self.method, "GET" | "HEAD")
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.iter().find(|(own, _)| own == name).map_or("", |(_, value)| value)
    }

    /// Empty if it is not given.
    pub fn text(&self, parameter: &str) -> &str {
        self.query.get(parameter).map_or("", String::as_str)
    }

    pub fn flag(&self, parameter: &str) -> bool {
        matches!(self.text(parameter), "true" | "True" | "1")
    }

    pub fn parsed<T: FromStr<Err: std::fmt::Display>>(&self, parameter: &str) -> Result<Option<T>, Failure> {
        let text = Some(self.text(parameter)).filter(|text| !text.is_empty());
        let invalid = |error| Failure::BadRequest(format!("{parameter} is not valid: {error}"));
        text.map(str::parse).transpose().map_err(invalid)
    }

    pub fn wants_table(&self) -> bool {
        self.header("accept").contains("as=Table")
    }

    /// `kubectl describe` makes several requests, and passes over the failure of most in silence.
    pub fn is_for_describe(&self) -> bool {
        self.header("kubectl-command").starts_with("kubectl describe")
    }
}
