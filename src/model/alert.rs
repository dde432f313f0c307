//! This module reads alerts as the APIs of Prometheus and Alertmanager list them, and as Alertmanager's webhook posts
//! them.

use jiff::Timestamp;
use serde_json::Value;

use super::series::label;
use super::{Evidence, Record};

pub struct Alert<'a> {
    record: &'a Record,
    /// The path of its fields in the record, with a last dot.
    prefix: String,
    body: &'a Value,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum AlertState {
    /// Its condition holds, but not yet for long enough.
    Pending,
    Firing,
    /// It fires, and is silenced or inhibited.
    Muted,
    Resolved,
}

impl<'a> Alert<'a> {
    /// From Prometheus's list of alerts or of rules, a webhook's payload, or one element of Alertmanager's list.
    pub fn all_in(record: &'a Record) -> Vec<Self> {
        let value = &record.value;
        let mut lists = vec![
            ("data.alerts".to_owned(), &value["data"]["alerts"]),
            ("alerts".to_owned(), &value["alerts"]),
            ("data".to_owned(), &value["data"]),
        ];
        for (group, body) in elements(&value["data"]["groups"]) {
            let of_rule = |(rule, body): (usize, &'a Value)| {
                (format!("data.groups[{group}].rules[{rule}].alerts"), &body["alerts"])
            };
            lists.extend(elements(&body["rules"]).map(of_rule));
        }
        let listed = lists.into_iter().flat_map(|(path, list)| {
            elements(list).map(move |(index, body)| Self { record, prefix: format!("{path}[{index}]."), body })
        });
        // A group of Alertmanager's has the labels that its alerts share, and is no alert itself.
        let alone = value.get("alerts").is_none().then(|| Self { record, prefix: String::new(), body: value });
        listed.chain(alone).filter(|alert| !alert.name().is_empty()).collect()
    }

    pub fn labels(&self) -> &'a Value {
        &self.body["labels"]
    }

    pub fn name(&self) -> &'a str {
        label(self.labels(), &["alertname"]).unwrap_or_default()
    }

    /// One that states none, as those that are posted to Alertmanager do, is firing.
    pub fn state(&self) -> AlertState {
        let states = [&self.body["state"], &self.body["status"], &self.body["status"]["state"]];
        let stated = states.into_iter().find_map(Value::as_str).unwrap_or_default().to_ascii_lowercase();
        match stated.split(' ').next() {
            Some("pending" | "inactive" | "normal") => AlertState::Pending,
            Some("suppressed") => AlertState::Muted,
            Some("resolved") => AlertState::Resolved,
            _ => AlertState::Firing,
        }
    }

    pub fn fired_at(&self) -> Option<Timestamp> {
        self.time("startsAt")
    }

    /// When its condition began to hold. Prometheus lists this, and not when it fired.
    pub fn active_at(&self) -> Option<Timestamp> {
        self.time("activeAt")
    }

    /// When a resolved one ended. For any other, when it runs out unless it is sent again.
    pub fn ends_at(&self) -> Option<Timestamp> {
        self.time("endsAt")
    }

    pub fn text(&self) -> Option<&'a str> {
        label(&self.body["annotations"], &["description", "summary", "message"])
    }

    pub fn cite(&self) -> Evidence {
        self.record.cite(format!("{}labels.alertname", self.prefix))
    }

    /// Go writes the year 1 for a time that is not set.
    fn time(&self, field: &str) -> Option<Timestamp> {
        self.body[field].as_str()?.parse().ok().filter(|time| *time > Timestamp::UNIX_EPOCH)
    }
}

fn elements(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
    list.as_array().into_iter().flatten().enumerate()
}

/// Whether a record lists alerts, even if there are none.
pub fn lists_alerts(record: &Record) -> bool {
    let data = &record.value["data"];
    data["alerts"].is_array() || data["groups"][0]["rules"].is_array() || !Alert::all_in(record).is_empty()
}
