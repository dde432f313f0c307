//! This module answers access reviews. k9s asks before it lists anything, and shows a failed list as an empty one, so
//! what was not collected is denied here.

use serde_json::{Value, json};

use super::Store;
use super::failure::Failure;
use super::reply::Reply;
use super::request::Request;

pub const GROUP: &str = "authorization.k8s.io";
pub const VERBS: [&str; 3] = ["get", "list", "watch"];

pub fn review(store: &Store, request: &Request) -> Result<Reply, Failure> {
    let attributes = attributes(&request.body).ok_or_else(|| Failure::BadRequest("the review is not valid".into()))?;
    let [namespace, verb, group, plural] = attributes.each_ref().map(String::as_str);
    let refusal = match store.resource(group, plural) {
        _ if !VERBS.contains(&verb) => Some("this is a read-only recording".into()),
        Some(resource) => store.in_scope(resource, namespace).err(),
        None => Some(format!("{plural} were not collected")),
    };
    let status = json!({"allowed": refusal.is_none(), "reason": refusal.unwrap_or_default()});
    let version = format!("{GROUP}/v1");
    Ok(Reply::json(&json!({"kind": "SelfSubjectAccessReview", "apiVersion": version, "spec": {}, "status": status})))
}

/// The namespace, verb, group and resource that a review asks about. client-go sends it as protobuf.
fn attributes(body: &[u8]) -> Option<[String; 4]> {
    let Some(envelope) = body.strip_prefix(b"k8s\0") else {
        let review: Value = serde_json::from_slice(body).ok()?;
        let asked = &review["spec"]["resourceAttributes"];
        return Some(["namespace", "verb", "group", "resource"].map(|name| asked[name].as_str().unwrap_or("").into()));
    };
    // The numbers of Unknown.raw, SelfSubjectAccessReview.spec and its resourceAttributes, and then of the four above.
    let asked = field(field(field(envelope, 2)?, 2)?, 1).unwrap_or_default();
    Some([1, 2, 3, 5].map(|number| String::from_utf8_lossy(field(asked, number).unwrap_or_default()).into()))
}

/// One field of a message whose fields are all strings or messages.
fn field(mut message: &[u8], wanted: usize) -> Option<&[u8]> {
    loop {
        let (number, length) = (varint(&mut message)? >> 3, varint(&mut message)?);
        let content = message.split_off(..length)?;
        if number == wanted {
            return Some(content);
        }
    }
}

fn varint(bytes: &mut &[u8]) -> Option<usize> {
    let length = bytes.iter().take(4).position(|byte| *byte < 0x80)? + 1;
    Some(bytes.split_off(..length)?.iter().rev().fold(0, |value, byte| value << 7 | usize::from(byte & 0x7f)))
}
