//! Finds what is going wrong with an EKS or AKS cluster's resources, and what was wrong and is over.
//!
//! The clouds keep failed operations for months. So each failure is set against later operations and against the
//! resource's present state before it counts.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::gke::sources::latest;
use crate::model::Cluster;
use crate::model::cloud::managed::*;
use crate::model::cloud::{CloudError, Status, compare_versions};

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;

/// The records as of one snapshot. The middle of a capture skips the cloud, so earlier snapshots fill in.
pub struct ManagedRecords<'a> {
    pub resources: &'a [ManagedResource],
    /// As last seen, oldest first.
    pub operations: Vec<&'a ManagedOperation>,
    pub calls: &'a [TrailCall],
    pub insights: &'a [Insight],
    pub allowances: &'a [Allowance],
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TroubleKind {
    /// An operation failed, or was refused.
    Failed,
    /// The resource's own state is bad.
    Unhealthy,
    /// The machines behind a pool do not start, and the pool does not say so yet.
    LaunchFailing,
    Running,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// Of the last day, or of a time that the input does not tell.
    Fresh,
    Lingering,
    /// Days old, on a resource that works.
    Old,
    Cured,
}

pub struct CloudTrouble<'a> {
    pub target: &'a Target,
    pub kind: TroubleKind,
    pub standing: Standing,
    pub operation: Option<&'a ManagedOperation>,
    pub resource: Option<&'a ManagedResource>,
    pub errors: Vec<&'a CloudError>,
}

impl<'a> ManagedRecords<'a> {
    pub fn of(cluster: &Cluster<'a>) -> Self {
        let newest_first = cluster.snapshots().rev().flat_map(|it| it.cloud.managed.operations.iter().rev());
        let key = |it: &&'a ManagedOperation| {
            (
                &it.id,
                &it.target,
                it.action,
                it.id.is_empty().then(|| (it.time(), it.errors.first().map(CloudError::said))),
            )
        };
        let mut operations = newest_first.unique_by(key).collect_vec();
        operations.reverse();
        operations.sort_by_key(|it| it.time());
        Self {
            resources: latest(cluster, "", |cloud| &cloud.managed.resources),
            operations,
            calls: latest(cluster, "", |cloud| &cloud.managed.calls),
            insights: latest(cluster, "", |cloud| &cloud.managed.insights),
            allowances: latest(cluster, "", |cloud| &cloud.managed.allowances),
        }
    }

    pub fn resource(&self, target: &Target) -> Option<&'a ManagedResource> {
        self.resources.iter().find(|it| it.target == *target)
    }

    pub fn troubles(&self, cluster: &Cluster) -> Vec<CloudTrouble<'a>> {
        let mut pasts = BTreeMap::<&Target, Past>::new();
        for resource in self.resources {
            pasts.entry(&resource.target).or_default().resource = Some(resource);
        }
        for operation in &self.operations {
            pasts.entry(&operation.target).or_default().operations.push(operation);
        }
        pasts.into_iter().flat_map(|(target, past)| past.troubles(cluster, target)).collect()
    }
}

/// All that is known of one resource.
#[derive(Default)]
struct Past<'a> {
    resource: Option<&'a ManagedResource>,
    operations: Vec<&'a ManagedOperation>,
}

fn is_of_machines(operation: &ManagedOperation) -> bool {
    matches!(operation.action, Action::Launch | Action::Terminate)
}

impl<'a> Past<'a> {
    fn health(&self) -> Option<Health> {
        self.resource.map(|it| it.health)
    }

    fn troubles(&self, cluster: &Cluster, target: &'a Target) -> Vec<CloudTrouble<'a>> {
        let new = |kind, standing, operation: Option<&'a ManagedOperation>, errors| CloudTrouble {
            target,
            kind,
            standing,
            operation,
            resource: self.resource,
            errors,
        };
        let mut troubles = Vec::new();
        let failures = self.failures(cluster);
        let (standing, over): (Vec<_>, Vec<_>) = failures.into_iter().partition(|(_, it)| *it < Standing::Old);
        // A saved error and the log often tell of one failure, so those that stand are one trouble.
        let worst = standing.iter().min_by_key(|(it, standing)| (it.is_refused, *standing));
        if let Some(&(operation, own)) = worst.or(over.iter().min_by_key(|(_, standing)| *standing)) {
            let others = standing.iter().flat_map(|(it, _)| &it.errors);
            troubles.push(new(
                TroubleKind::Failed,
                own,
                Some(operation),
                operation.errors.iter().chain(others).collect(),
            ));
        }
        let launches = self.failed_launches(cluster);
        let of_launches = launches.iter().flat_map(|it| &it.errors);
        match self.resource.filter(|it| !matches!(it.health, Health::Well | Health::Busy)) {
            // On AKS the state is that of the last operation, and no fault of its own.
            Some(resource) if target.provider == Provider::Aks && worst.is_some_and(|(it, _)| !it.is_refused) => {
                troubles[0].errors.extend(resource.issues.iter().chain(of_launches));
            }
            Some(resource) => {
                let is_fresh = cluster.age(resource.changed).is_none_or(|age| age < DAY);
                let standing = if is_fresh { Standing::Fresh } else { Standing::Lingering };
                troubles.push(new(
                    TroubleKind::Unhealthy,
                    standing,
                    None,
                    resource.issues.iter().chain(of_launches).collect(),
                ));
            }
            None if launches.is_empty() => {}
            None => troubles.push(new(
                TroubleKind::LaunchFailing,
                Standing::Fresh,
                Some(launches[0]),
                of_launches.collect(),
            )),
        }
        let running = self.running();
        if running.is_some() || self.health() == Some(Health::Busy) {
            troubles.push(new(TroubleKind::Running, Standing::Fresh, running, Vec::new()));
        }
        for trouble in &mut troubles {
            trouble.errors = trouble.errors.iter().copied().unique_by(|error| error.said()).collect();
        }
        troubles
    }

    /// The last failure of each kind of operation, the newest first. Those of past weeks are left out.
    fn failures(&self, cluster: &Cluster) -> Vec<(&'a ManagedOperation, Standing)> {
        let all = self.operations.iter().copied().enumerate().rev();
        let failed = all.filter(|(_, it)| it.status == Status::Failed && !is_of_machines(it));
        let last = failed.unique_by(|(_, it)| (it.action, it.is_refused, it.time().is_some()));
        let judge = |(index, failure): (usize, &'a ManagedOperation)| {
            let age = cluster.age(failure.time()).unwrap_or(0);
            let is_left_broken = self.health() == Some(Health::Failed) && !failure.is_refused;
            let standing = match age {
                _ if self.is_cured(failure, &self.operations[index + 1..]) => Standing::Cured,
                ..DAY if !failure.is_refused && !self.may_have_reached(failure) => Standing::Fresh,
                _ if age < DAY || is_left_broken || !failure.is_refused && age < 3 * DAY => Standing::Lingering,
                _ => Standing::Old,
            };
            (standing < Standing::Old || age < 7 * DAY).then_some((failure, standing))
        };
        last.filter_map(judge).collect()
    }

    fn is_cured(&self, failure: &ManagedOperation, later: &[&ManagedOperation]) -> bool {
        let is_of_aks = failure.target.provider == Provider::Aks;
        let supersedes = |it: &&ManagedOperation| {
            // Saved output has no time, so only the same version shows that an operation is its retry.
            let is_later = failure.time().is_some()
                || it.status == Status::Succeeded && !it.version.is_empty() && it.version == failure.version;
            let is_alike = it.action == failure.action || is_of_aks && it.action == Action::Update;
            let is_through = matches!(it.status, Status::Succeeded | Status::Running);
            let is_gone =
                it.action == Action::Delete && (is_through || it.status == Status::Unknown && self.resource.is_none());
            is_later && !it.is_refused && (is_gone || is_alike && (is_through || failure.is_refused))
        };
        let is_well = self.health() == Some(Health::Well);
        let has_recovered = is_of_aks && !failure.is_refused && failure.time().is_some();
        let was_created = failure.action == Action::Create && !failure.is_refused;
        later.iter().any(supersedes) || is_well && (has_recovered || was_created || self.has_reached(failure))
    }

    /// Whether the resource runs all that an operation asked for.
    fn has_reached(&self, operation: &ManagedOperation) -> bool {
        let Some(ManagedResource { settings, .. }) = self.resource else { return false };
        let template = |it: &'_ Option<LaunchTemplate>| it.as_ref().map(|it| it.version.clone()).unwrap_or_default();
        let (asked, used) = (template(&operation.launch_template), template(&settings.launch_template));
        let pairs = [(&operation.version, &settings.version), (&operation.image, &settings.image), (&asked, &used)];
        let mut stated = pairs.into_iter().filter(|(asked, _)| !asked.is_empty()).peekable();
        let is_passed = compare_versions(&settings.version, &operation.version).is_some_and(|order| order.is_gt());
        is_passed && !operation.is_refused || stated.peek().is_some() && stated.all(|(asked, used)| asked == used)
    }

    /// Whether it works and has the version, while its image is not shown.
    fn may_have_reached(&self, operation: &ManagedOperation) -> bool {
        let has_version =
            |it: &ManagedResource| !operation.version.is_empty() && it.settings.version == operation.version;
        self.resource.is_some_and(|it| it.health == Health::Well && has_version(it) && it.settings.image.is_empty())
    }

    /// The launches that failed since the last that worked, the newest first. A group keeps trying while it is short.
    fn failed_launches(&self, cluster: &Cluster) -> Vec<&'a ManagedOperation> {
        let patience = if self.health() == Some(Health::Well) { HOUR } else { DAY };
        let launches = self.operations.iter().rev().copied().filter(|it| it.action == Action::Launch);
        let failed = launches.take_while(|it| it.status != Status::Succeeded).filter(|it| it.status == Status::Failed);
        failed.filter(|it| cluster.age(it.time()).is_none_or(|age| age < patience)).collect()
    }

    fn running(&self) -> Option<&'a ManagedOperation> {
        let last = self.operations.iter().rfind(|it| !is_of_machines(it) && !it.is_refused)?;
        // Azure's log may lack the last event, and the resource knows better.
        let has_ended = last.target.provider == Provider::Aks && self.health().is_some_and(|it| it != Health::Busy);
        let is_its = last.status == Status::Unknown && self.health() == Some(Health::Busy);
        (last.status == Status::Running && !has_ended || is_its).then_some(*last)
    }
}
