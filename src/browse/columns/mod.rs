//! This module makes the columns that `kubectl get` shows, as Kubernetes 1.34 has them. A real API server works them
//! out, so a dump does not hold them. Ages count back from the capture time.

mod cluster;
mod network;
pub mod pod;
mod row;
mod storage;
mod workload;

use std::borrow::Cow;
use std::io;

use foldhash::HashMap;
use itertools::Itertools;
use serde_json::Value;

use self::row::{Cells, Object};
use super::{ResourceType, Selection, whole};
use crate::input::reread::Sources;
use crate::input::yaml::refill::Wanted;
use crate::mask;
use crate::model::{AnyObject, Snapshot, find};
use crate::model::{json_path, kinds};

type Printer = fn(Object, &mut Cells);

fn printer(kind: &str) -> Option<Printer> {
    Some(match kind {
        "Service" => network::service,
        "Endpoints" => network::endpoints,
        "EndpointSlice" => network::slice,
        "Ingress" => network::ingress,
        "IngressClass" => network::ingress_class,
        "GatewayClass" => network::gateway_class,
        "Gateway" => network::gateway,
        "HTTPRoute" | "GRPCRoute" => network::route,
        "NetworkPolicy" => network::policy,
        "Deployment" => workload::deployment,
        "ReplicaSet" | "ReplicationController" => workload::replica_set,
        "StatefulSet" => workload::stateful_set,
        "DaemonSet" => workload::daemon_set,
        "Job" => workload::job,
        "CronJob" => workload::cron_job,
        "HorizontalPodAutoscaler" => workload::autoscaler,
        "PodDisruptionBudget" => workload::budget,
        "Node" => cluster::node,
        "Namespace" => cluster::namespace,
        "Event" => cluster::event,
        "ConfigMap" => cluster::config_map,
        "Secret" => cluster::secret,
        "ResourceQuota" => cluster::quota,
        "Lease" => cluster::lease,
        "ServiceAccount" => cluster::service_account,
        "RoleBinding" | "ClusterRoleBinding" => cluster::role_binding,
        "APIService" => cluster::api_service,
        "PersistentVolumeClaim" => storage::claim,
        "PersistentVolume" => storage::volume,
        "StorageClass" => storage::class,
        "VolumeAttachment" => storage::attachment,
        "CSIDriver" => storage::driver,
        "CSINode" => storage::node,
        "CustomResourceDefinition" | "LimitRange" => cluster::created_at,
        "ValidatingWebhookConfiguration" | "MutatingWebhookConfiguration" => cluster::webhooks,
        _ => return None,
    })
}

/// The snapshot holds all that a pod's row needs, which spares reading the largest file again.
pub fn needs_body(of: &ResourceType) -> bool {
    of.coverage_key != "Pod"
}

#[derive(Clone, Copy)]
pub struct TableStyle {
    pub is_wide: bool,
    pub is_masked: bool,
    pub shows_namespace: bool,
    /// Names are written as `pod/NAME`.
    pub shows_kind: bool,
    pub shows_labels: bool,
}

impl TableStyle {
    /// A table for each selection, with its header first. One pass over the input serves them all.
    pub fn tables(
        self,
        selections: &[Selection],
        snapshot: &Snapshot,
        sources: Sources,
    ) -> io::Result<Vec<Vec<Vec<String>>>> {
        let parser = whole::Parser::new(sources.limits);
        let to_read: HashMap<_, _> = (selections.iter().filter(|selection| needs_body(selection.of)))
            .flat_map(|selection| selection.objects.iter().map(|object| (object.origin, (selection.of, *object))))
            .collect();
        let read = sources.map(to_read.keys().copied(), |origin, text| {
            let (of, object) = to_read[&origin];
            let row = |body: &mut Value| self.row(of, object, |row| self.fill(of, body, snapshot, row));
            parser.with_object(text, of, Wanted::Unmanaged, row)
        });
        let mut read: HashMap<_, _> = read.map_err(io::Error::other)?.into_iter().collect();
        let mut table = |selection: &Selection| {
            let rows = selection.objects.iter().filter_map(|object| match needs_body(selection.of) {
                false => find(&snapshot.pods, "Pod", object.namespace(), object.name())
                    .map(|found| Ok(self.row(selection.of, object, |row| pod::pod(found, snapshot, row)))),
                true => read.remove(&object.origin),
            });
            rows.process_results(|rows| row::with_header(rows))
        };
        selections.iter().map(&mut table).collect()
    }

    /// One object's headers and cells, from its body.
    pub fn cells(
        self,
        of: &ResourceType,
        object: &AnyObject,
        body: &mut Value,
        snapshot: &Snapshot,
    ) -> Vec<(String, String)> {
        let pod = find(&snapshot.pods, &of.coverage_key, object.namespace(), object.name());
        let fill = |row: &mut Cells| match pod {
            Some(found) => pod::pod(found, snapshot, row),
            None => self.fill(of, body, snapshot, row),
        };
        self.row(of, object, fill).into_pairs()
    }

    fn row(self, of: &ResourceType, object: &AnyObject, fill: impl FnOnce(&mut Cells)) -> Cells {
        let name = if self.shows_kind { of.qualify(object.name()) } else { object.name().into() };
        let mut row = Cells::new(name, self.is_wide);
        if self.shows_namespace && of.is_namespaced {
            row.cell("NAMESPACE", object.namespace());
        }
        fill(&mut row);
        if self.shows_labels {
            row.cell("LABELS", row::or_none(object.labels().to_string()));
        }
        row
    }

    fn fill(self, of: &ResourceType, value: &mut Value, snapshot: &Snapshot, row: &mut Cells) {
        let built_in = printer(&of.kind).filter(|_| kinds::named(&of.coverage_key).is_some());
        let built_in =
            built_in.filter(|_| of.versions.iter().all(|version| version.additional_printer_columns.is_empty()));
        // An event's message is the only free text in a built-in column; a definition's can show any field.
        if self.is_masked && built_in.is_none() {
            mask::value(value);
        } else if self.is_masked {
            ["message", "note"].into_iter().for_each(|field| value.get_mut(field).into_iter().for_each(mask::value));
        }
        let object = Object { value, now: snapshot.at };
        match built_in {
            Some(print) => print(object, row),
            None => defined(of, object, row),
        }
    }
}

fn defined(of: &ResourceType, object: Object, row: &mut Cells) {
    let api_version = object.text("/apiVersion");
    let version = of.versions.iter().find(|version| api_version.rsplit('/').next() == Some(&version.name));
    let columns = version.map_or(&[][..], |version| &version.additional_printer_columns);
    row.name();
    for column in columns {
        let found = object.within(json_path::find(object.value, &column.json_path).unwrap_or(&Value::Null));
        let text = if column.r#type == "date" && found.has("") { found.since("") } else { found.text("") };
        let header = Cow::from(column.name.to_uppercase());
        if column.priority > 0 {
            row.wide(header, text)
        } else {
            row.cell(header, text)
        };
    }
    if columns.is_empty() {
        row.cell("AGE", object.age());
    }
}
