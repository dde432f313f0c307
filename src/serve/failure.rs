//! These are the reasons why a request gets no answer. `reply` turns each into a status.

pub enum Failure {
    Unauthorized,
    ReadOnly,
    BadRequest(String),
    /// It did not exist in the cluster, or is no part of the API.
    NotFound(String),
    /// It may have existed. Clients take "not found" and an empty list for proof that it did not.
    NotCollected(String),
    Unreadable(String),
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}
