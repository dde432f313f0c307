//! Gathers the calls of each workload. It joins those that the workload is configured to make with those that it is
//! seen to fail in.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use rayon::prelude::*;

use super::servers::Servers;
use super::target::Resolver;
use super::{Call, CallTarget, settings};
use crate::facts::Facts;
use crate::facts::container::containers_of;
use crate::facts::logs::{self, Address, Complaint, ContainerTrouble, Harm, Sign};
use crate::facts::probes::{ProbeKind, ProbeState};
use crate::model::{Found, Pod, Str, Subject, equal_range};

/// Only this many of a revision's pods are read, since they all say the same.
const MOST_READ: usize = 5;
/// A pod that ended longer ago than this tells nothing of the present.
const ENDED: i64 = 3600;

/// Sorted by client, and then the most harmful first.
pub fn calls<'a>(facts: &Facts<'a>) -> Vec<Call<'a>> {
    fn owner(pod: &Found<Pod>) -> (&str, &str) {
        (pod.namespace(), pod.metadata.owner().map_or(pod.name(), |owner| &owner.name))
    }
    let revisions = facts.snapshot.pods.par_chunk_by(|a, b| owner(a) == owner(b));
    let mut revisions: Vec<_> = revisions.map(|pods| (facts.top_owner(&pods[0]), pods)).collect();
    revisions.sort_by(|a, b| a.0.cmp(&b.0));
    let (clients, resolver) = (revisions.chunk_by(|a, b| a.0 == b.0).collect_vec(), Resolver::new(facts));
    let by_client = clients.into_par_iter().map_init(
        <(Servers, settings::ParsedVariables)>::default,
        |(servers, parsed), revisions| {
            let mut calls = Vec::new();
            for (client, pods) in revisions {
                calls.extend(of_revision(facts, &resolver, servers, parsed, client, pods));
            }
            calls.sort_by_key(|call| Reverse(call.harm()));
            let mut seen = HashSet::default();
            calls.retain(|call| seen.insert((identity(call), call.sign())));
            calls.into_boxed_slice()
        },
    );
    let by_client: Vec<_> = by_client.collect();
    let mut calls = Vec::with_capacity(by_client.iter().map(|own| own.len()).sum());
    by_client.into_iter().for_each(|own| calls.extend(own));
    trace_relayed(facts, &mut calls);
    calls
}

fn of_revision<'a>(
    facts: &Facts<'a>,
    resolver: &Resolver<'_, 'a>,
    servers: &mut Servers<'a>,
    parsed: &mut settings::ParsedVariables<'a>,
    client: &Subject,
    pods: &'a [Found<Pod>],
) -> Vec<Call<'a>> {
    let pods = pods.iter().filter(|pod| match pod.status.phase.as_str() {
        "Failed" => containers_of(pod)
            .any(|slot| facts.age(slot.exit().and_then(|exit| exit.finished_at)).is_some_and(|age| age < ENDED)),
        _ => pod.is_active(),
    });

    // What stopped an earlier try of a Job may have passed by the last one.
    let failed = pods.clone().filter(|pod| pod.is_finished());
    let last_try =
        failed.max_by_key(|pod| (facts.has_logs(pod), pod.metadata.creation_timestamp)).map(|pod| pod.name());
    let pods = pods.filter(|pod| !pod.is_finished() || Some(pod.name()) == last_try);
    let Some(example) = pods.clone().min_by_key(|pod| pod.is_ready()) else { return Vec::new() };
    let new = |pod, address: Option<Address>, setting| Call {
        client: client.clone(),
        pod,
        target: address.as_ref().map_or(CallTarget::Unknown, |address| resolver.resolve(pod, address)),
        address,
        guesses: Vec::new(),
        setting,
        failure: None,
        made_by: None,
        obstacle: None,
    };
    let settings = settings::of_pod(facts, example, parsed).into_iter();
    let mut calls = settings.map(|(address, setting)| new(example, Some(address), Some(setting.into()))).collect_vec();
    let worth_reading = pods
        .filter(|pod| !pod.is_ready() || facts.has_logs(pod))
        .sorted_by_key(|pod| (!facts.has_logs(pod), pod.is_ready()));
    for pod in worth_reading.take(MOST_READ) {
        for trouble in facts.troubles(pod).into_iter().chain(of_probes(facts, pod)).filter(is_about_a_call) {
            let mut call = new(pod, trouble.complaint.address.clone(), None);
            if call.address.is_none() {
                guess(facts, servers, &calls, &mut call, &trouble.complaint);
            }
            if trouble.complaint.sign == Sign::Certificate && call.servers(facts).is_empty() {
                continue;
            }
            call.failure = Some(trouble.into());
            join(&mut calls, call);
        }
    }
    calls
}

/// What an exec probe printed about another address.
fn of_probes<'a>(facts: &Facts<'a>, pod: &'a Found<Pod>) -> impl Iterator<Item = ContainerTrouble<'a>> {
    containers_of(pod).filter(|slot| !slot.status.ready && slot.status.state.running.is_some()).filter_map(|slot| {
        slot.spec()?.readiness_probe.as_ref()?.exec.as_ref()?;
        let event = ProbeState::of(facts, &slot, ProbeKind::Readiness)?.failure?;
        let complaint = logs::complaint_in(facts, event.text(), &event.cite_text())?;
        complaint.address.as_ref().filter(|address| !address.is_loopback())?;
        Some(ContainerTrouble { container: Some(slot), complaint, harm: Harm::Unready })
    })
}

/// A server logs the logins that it rejects too, and those are not its own calls.
fn is_about_a_call(trouble: &ContainerTrouble) -> bool {
    let Complaint { sign, product, .. } = trouble.complaint;
    let is_server =
        |product: logs::Product| trouble.container.and_then(|slot| slot.spec()).is_some_and(|own| product.runs_in(own));
    sign.is_unreachable()
        || sign == Sign::Slow
        || trouble.complaint.is_expired_certificate()
        || product.is_some_and(|product| !is_server(product))
}

/// Finds a target for a message that names none: the one configured address that fits, or a server beside the client.
fn guess<'a>(
    facts: &Facts<'a>,
    servers: &mut Servers<'a>,
    own: &[Call<'a>],
    call: &mut Call<'a>,
    complaint: &Complaint,
) {
    let configured =
        own.iter().filter(|other| other.setting.is_some() && !matches!(other.target, CallTarget::Loopback));
    let fits = |other: &&Call<'a>| match complaint.product {
        Some(product) => {
            other.port() == Some(product.port())
                || other.address.as_ref().is_some_and(|it| logs::Product::named_in(&it.host) == Some(product))
                || other.servers(facts).iter().any(|pod| product.runs_in_pod(pod))
        }
        None => true,
    };
    match configured.filter(fits).unique_by(|other| identity(other)).at_most_one() {
        Ok(Some(only)) => (call.address, call.target) = (only.address.clone(), only.target.clone()),
        _ if complaint.sign.is_lookup() => {}
        _ => {
            call.guesses = servers.ranked(facts, call.pod, complaint);
            call.target = call.guesses.first().map_or(CallTarget::Unknown, |service| CallTarget::Service(service));
        }
    }
}

/// Puts a failure with the setting that it comes from.
fn join<'a>(calls: &mut Vec<Call<'a>>, failed: Call<'a>) {
    let Some(index) = calls.iter().position(|call| call.setting.is_some() && is_same(call, &failed)) else {
        return calls.push(failed);
    };
    let joined = Call { pod: failed.pod, failure: failed.failure, ..calls[index].clone() };
    match calls[index].failure {
        None => calls[index] = joined,
        Some(_) => calls.push(joined),
    }
}

type Identity = (Option<Subject>, Option<Str>, Option<u32>);

fn identity(call: &Call) -> Identity {
    let subject = call.target.subject();
    let host = call.address.as_ref().filter(|_| subject.is_none()).map(|address| address.host.clone());
    (subject, host, call.port())
}

fn is_same(a: &Call, b: &Call) -> bool {
    let (a, b) = (identity(a), identity(b));
    (a.0, a.1) == (b.0, b.1) && (a.2 == b.2 || a.2.is_none() || b.2.is_none())
}

/// An error often travels up to the caller's log. The address in it is then configured in something that the caller calls.
fn trace_relayed<'a>(facts: &Facts<'a>, calls: &mut [Call<'a>]) {
    let is_loose =
        |call: &Call| call.setting.is_none() && call.address.is_some() && call.sign().is_some_and(Sign::is_unreachable);
    for index in calls.iter().positions(is_loose).collect_vec() {
        let of = |client: &Subject| {
            let start = calls.partition_point(|call| call.client < *client);
            (start..start + equal_range(calls, |call| call.client.cmp(client)).len())
                .filter(|&index| calls[index].setting.is_some())
        };
        let called = of(&calls[index].client)
            .filter_map(|own| calls[own].servers(facts).first().map(|pod| facts.top_owner(pod)));
        let mut theirs =
            called.filter(|owner| *owner != calls[index].client).flat_map(|owner| of(&owner).collect_vec());
        let Some(origin) = theirs.find(|&other| is_same(&calls[other], &calls[index])) else { continue };
        drop(theirs);
        calls[index].made_by = Some(calls[origin].client.clone().into());
        if calls[origin].failure.is_none() {
            calls[origin].failure = calls[index]
                .failure
                .clone()
                .map(|failure| ContainerTrouble { container: None, harm: Harm::Logged, ..*failure }.into());
        }
    }
}

/// What stops a call that was only passed on is what stops the workload that makes it.
pub fn copy_relayed_obstacles(calls: &mut [Call]) {
    let mut obstacles = HashMap::default();
    for (index, call) in calls.iter().enumerate() {
        let Some(maker) = &call.made_by else { continue };
        let origin = equal_range(calls, |other| other.client.cmp(maker)).iter().find(|other| is_same(other, call));
        obstacles.insert(index, origin.and_then(|origin| origin.obstacle.clone()));
    }
    obstacles.into_iter().for_each(|(index, obstacle)| calls[index].obstacle = obstacle);
}
