//! This module recognises the answers of Prometheus and Alertmanager, which have their content under `data` as a Secret
//! does. Their numbers stay, and their labels and annotations are masked as text.

use serde_json::Value;

use super::table::named;

/// Whether a field under `data` is Prometheus's. A Secret has only strings there.
pub fn is_part_of_answer(key: &str, value: &Value) -> bool {
    match (key, value) {
        ("resultType", Value::String(name)) => named!("result-type").is_match(name),
        ("result" | "alerts" | "groups", Value::Array(all)) => all.iter().all(Value::is_object) || is_sample(value),
        _ => false,
    }
}

/// Whether a field holds nothing but the times and numbers of a series.
pub fn holds_samples(key: &str, value: &Value) -> bool {
    match (key, value) {
        ("value", _) => is_sample(value),
        ("values", Value::Array(all)) => all.iter().all(is_sample),
        _ => false,
    }
}

fn is_sample(value: &Value) -> bool {
    let pair = value.as_array().map(Vec::as_slice);
    matches!(pair, Some([Value::Number(_), Value::String(number)]) if number.parse::<f64>().is_ok())
}

/// Unlike an object's labels, an alert's may hold any text, such as a URL with a password.
pub fn are_of_alert(labels: &Value) -> bool {
    labels["alertname"].is_string()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    fn masked(mut value: Value) -> Value {
        crate::mask::value(&mut value);
        value
    }

    #[test]
    fn an_answer_keeps_its_numbers_and_names_and_loses_its_credentials() {
        let answer = |target: &str, token: &str| {
            let labels = json!({"__name__": "x509_TcpExt_zq9", "node": "dragon2024", "target": target, "token": token});
            let values = json!([[1788523200.5, "1.2345678901234567e-05"], [1788523230, "NaN"]]);
            json!({"status": "success", "data": {"resultType": "matrix", "result": [{"metric": labels, "values": values}]}})
        };
        assert_eq!(
            masked(answer("postgres://app:hunter2@db/x", "hunter3")),
            answer("postgres://app:<redacted>@db/x", "<redacted>")
        );
    }

    #[test]
    fn an_alerts_labels_and_annotations_are_text() {
        let answer = |secret: &str| {
            let labels = json!({"alertname": "ProbeFailed", "instance": format!("https://app:{secret}@db.test/")});
            let annotations = json!({"summary": format!("login with password={secret} fails")});
            json!({"status": "success", "data": {"alerts": [{"labels": labels, "annotations": annotations}]}})
        };
        assert_eq!(masked(answer("hunter2")), answer("<redacted>"));
    }

    #[test]
    fn a_secret_with_the_keys_of_an_answer_is_masked() {
        let data = json!({"resultType": "hunter2", "result": "hunter2", "alerts": ["hunter2"]});
        assert!(!masked(json!({"data": data})).to_string().contains("hunter2"));
        let secret = json!({"kind": "Secret", "data": {"resultType": "matrix"}});
        assert!(!masked(secret).to_string().contains("matrix"));
    }
}
