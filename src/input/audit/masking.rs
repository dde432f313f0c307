//! This masks the bodies of a call, which may be parts of objects and patches as well as whole objects.

use serde_json::{Value, json};

use super::forms::{self, REQUEST, RESPONSE, TIME};
use crate::input::{Limits, yaml};
use crate::mask::{self, MARK, Tally};

/// A call as a plain audit Event, or as a watch's record, with only the fields that are read.
/// Annotations are left out: admission webhooks copy their patches there.
pub fn masked(text: &str, limits: &Limits, tally: &mut Tally) -> Option<Value> {
    let mut value = yaml::to_value(text, limits).ok()?;
    if forms::is_watched(&value) {
        mask_body(&mut value["object"], tally);
        return Some(json!({"time": value["time"], "type": value["type"], "object": value["object"]}));
    }
    let mut event = forms::to_event(value)?;
    let code = event["responseStatus"]["code"].as_u64().unwrap_or(200);
    let query = event["requestURI"].as_str().and_then(|uri| uri.split_once('?')).map_or("", |(_, query)| query);
    let manager = query.split('&').find(|pair| pair.starts_with("fieldManager=")).unwrap_or_default();
    let mut plain = json!({
        "kind": "Event",
        "apiVersion": "audit.k8s.io/v1",
        "auditID": event["auditID"],
        "stage": "ResponseComplete",
        "requestURI": format!("?{manager}"),
        "verb": event["verb"],
        "user": {"username": event["user"]["username"]},
        "impersonatedUser": {"username": event["impersonatedUser"]["username"]},
        "userAgent": event["userAgent"],
        "objectRef": event["objectRef"],
        "responseStatus": {"code": code, "message": (code >= 400).then(|| super::event::refusal(&event, code))},
        TIME: forms::TIMES.iter().find_map(|key| event.get(key)),
    });
    for key in [REQUEST, RESPONSE] {
        if let Some(mut body) = event.get_mut(key).map(Value::take).filter(|_| code < 400) {
            mask_body(&mut body, tally);
            plain[key] = body;
        }
    }
    Some(plain)
}

/// A patch states no kind, so its `data` is masked as a Secret's.
pub fn mask_body(body: &mut Value, tally: &mut Tally) {
    // Only the argument before it would tell whether one that is patched by itself is a password.
    let is_argument = |path: &str| path.rsplit('/').nth(1).is_some_and(|list| matches!(list, "args" | "command"));
    for operation in body.as_array_mut().into_iter().flatten().filter(|it| it["path"].as_str().is_some_and(is_argument))
    {
        operation.get_mut("value").into_iter().for_each(|value| *value = MARK.into());
    }
    mask::counted_value(body, tally);
}
