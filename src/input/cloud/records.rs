//! Google's resources are told apart by their fields, whether gcloud printed them or a REST envelope holds them.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{audit, terraform};
use crate::model::cloud::*;
use crate::model::{Gap, Record, lenient};

/// The keys under which REST responses hold their lists.
const ENVELOPES: [&str; 10] = [
    "operations",
    "clusters",
    "nodePools",
    "entries",
    "cryptoKeys",
    "cryptoKeyVersions",
    "firewalls",
    "disks",
    "forwardingRules",
    "items",
];

pub fn read(record: &Record, cloud: &mut Cloud, gaps: &mut Vec<Gap>) {
    RecordReader { record, cloud, gaps }.value(&record.value, "");
}

struct RecordReader<'a> {
    record: &'a Record,
    cloud: &'a mut Cloud,
    gaps: &'a mut Vec<Gap>,
}

impl RecordReader<'_> {
    fn value(&mut self, value: &Value, prefix: &str) {
        if is_of_another_cloud(value) {
            return;
        }
        let has = |field: &str| value.get(field).is_some();
        let text = |field: &str| value[field].as_str().unwrap_or_default();
        let is_a = |kind: &str| text("kind").strip_prefix("compute#") == Some(kind);
        let in_collection = |collection| text("name").rsplit('/').nth(1) == Some(collection);
        let place = CloudPath::from_link(text("selfLink"));
        macro_rules! keep {
            ($list:ident) => {{
                let found = self.typed(value, prefix);
                self.cloud.$list.extend(found);
            }};
        }
        if has("protoPayload") {
            match audit::read(value) {
                Ok(entry) => self.cloud.audit.extend(entry.map(|entry| sourced(self.record, prefix, entry))),
                Err(reason) => self.damaged(&reason),
            }
        } else if has("operationType") && has("name") && !text("kind").starts_with("compute#") {
            self.operation(value, prefix);
        } else if has("currentMasterVersion") || !place.cluster.is_empty() && place.pool.is_empty() {
            self.cluster(value, prefix, place);
        } else if !place.pool.is_empty() || has("name") && (has("upgradeSettings") || has("updateInfo")) {
            self.pool(value, prefix, &place);
        } else if has("validMasterVersions") || has("validNodeVersions") {
            keep!(server_configs);
        } else if is_a("disk") || has("sizeGb") && has("diskEncryptionKey") {
            keep!(disks);
        } else if is_a("firewall") || has("network") && (has("allowed") || has("denied")) {
            keep!(firewalls);
        } else if is_a("forwardingRule") || has("loadBalancingScheme") && has("IPAddress") {
            keep!(forwarding_rules);
        } else if is_a("region") {
            keep!(regions);
        } else if in_collection("cryptoKeyVersions") {
            keep!(key_versions);
        } else if in_collection("cryptoKeys") {
            keep!(keys);
            if has("primary") {
                self.value(&value["primary"], &format!("{prefix}primary."));
            }
        } else if has("terraform_version") && (has("planned_values") || has("resource_changes")) {
            self.cloud.plans.push(terraform::from_json(self.record));
        } else {
            self.envelope(value, prefix);
        }
    }

    fn envelope(&mut self, value: &Value, prefix: &str) {
        for key in ENVELOPES {
            for (index, item) in value[key].as_array().into_iter().flatten().enumerate() {
                self.value(item, &format!("{prefix}{key}[{index}]."));
            }
        }
        // An aggregated list has an envelope for each zone or region.
        for (scope, inner) in value["items"].as_object().into_iter().flatten() {
            self.envelope(inner, &format!("{prefix}items.{scope}."));
        }
    }

    fn operation(&mut self, value: &Value, prefix: &str) {
        let Some(mut operation) = self.typed::<Operation>(value, prefix) else { return };
        operation.data.place = CloudPath::from_link(value["targetLink"].as_str().unwrap_or_default());
        self.cloud.operations.push(operation);
    }

    fn cluster(&mut self, value: &Value, prefix: &str, linked: CloudPath) {
        let Some(mut cluster) = self.typed::<GkeCluster>(value, prefix) else { return };
        let text = |field: &str| value[field].as_str().unwrap_or_default().into();
        let place = CloudPath { cluster: text("name"), location: text("location"), ..CloudPath::default() }.or(&linked);
        for (index, pool) in value["nodePools"].as_array().into_iter().flatten().enumerate() {
            self.pool(pool, &format!("{prefix}nodePools[{index}]."), &place);
        }
        cluster.data.place = place;
        self.cloud.clusters.push(cluster);
    }

    fn pool(&mut self, value: &Value, prefix: &str, within: &CloudPath) {
        let Some(mut pool) = self.typed::<NodePool>(value, prefix) else { return };
        pool.data.place = within.with_pool(value["name"].as_str().unwrap_or(&within.pool));
        self.cloud.pools.push(pool);
    }

    fn typed<T: DeserializeOwned>(&mut self, value: &Value, prefix: &str) -> Option<Sourced<T>> {
        let data = lenient::from_value(value).map_err(|reason| self.damaged(&reason)).ok()?;
        Some(sourced(self.record, prefix, data))
    }

    fn damaged(&mut self, reason: &str) {
        let about = format!("{}:{}", self.record.path, self.record.origin.line);
        self.gaps.push(Gap::damage(about, format!("a Google Cloud record cannot be read: {reason}")));
    }
}

/// Azure's and AWS's records use some of the same field names as Google's, such as `upgradeSettings`.
fn is_of_another_cloud(value: &Value) -> bool {
    const AZURE_FIELDS: [&str; 4] = ["provisioningState", "resourceGroup", "orchestratorVersion", "vmSize"];
    let names_resource = |text: &str| text.starts_with("/subscriptions/") || text.starts_with("arn:aws");
    let mut fields = value.as_object().into_iter().flatten();
    fields.any(|(name, value)| AZURE_FIELDS.contains(&name.as_str()) || value.as_str().is_some_and(names_resource))
}

fn sourced<T>(record: &Record, prefix: &str, data: T) -> Sourced<T> {
    Sourced { origin: record.origin, prefix: prefix.into(), data }
}
