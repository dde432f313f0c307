//! This module finds out, without a manifest, that a list of pods is not whole: other objects speak of pods that it
//! lacks.

use rayon::prelude::*;

use crate::model::*;

/// Endpoints, and workloads that count pods, prove pods that the dump lacks.
pub fn mark(snapshot: &mut Snapshot) {
    let cluster = Cluster::new(snapshot, &[]);
    let has_no_pods = |namespace: &str| in_namespace(&snapshot.pods, namespace).is_empty();
    let is_short = |workload: &&Found<Workload>| {
        workload.counted_pods() > 0
            && workload.spec.selector.is_some()
            && workload.kind != "Job"
            && !cluster.has_pods(workload)
    };
    let by_workloads = snapshot
        .workloads
        .par_iter()
        .filter(|workload| workload.metadata.owner().is_none() || cluster.parent_of(&workload.metadata).is_none())
        .filter(is_short)
        .map(Found::subject);
    let by_slices = snapshot.slices.par_iter().filter(|slice| {
        slice.endpoints.iter().any(|endpoint| endpoint.target_ref.kind == "Pod") && has_no_pods(slice.namespace())
    });
    let names_pods = |subset: &EndpointSubset| {
        subset.addresses.iter().chain(&subset.not_ready_addresses).any(|address| address.target_ref.kind == "Pod")
    };
    let by_endpoints = snapshot
        .endpoints
        .par_iter()
        .filter(|endpoints| endpoints.subsets.iter().any(names_pods) && has_no_pods(endpoints.namespace()));
    let proofs: Vec<Subject> =
        by_workloads.chain(by_slices.map(Found::subject)).chain(by_endpoints.map(Found::subject)).collect();
    record(snapshot, &proofs);
}

/// People cut the pods out of a pasted `kubectl get all`. A row with ready pods shows that there were some.
pub fn mark_pasted(snapshot: &mut Snapshot) {
    let lacks_pods = |workload: &&Found<Workload>| {
        workload.metadata.pasted
            && workload.status.ready_replicas > 0
            && in_namespace(&snapshot.pods, workload.namespace()).is_empty()
    };
    let proofs: Vec<Subject> = snapshot.workloads.iter().filter(lacks_pods).map(Found::subject).collect();
    record(snapshot, &proofs);
}

fn record(snapshot: &mut Snapshot, proofs: &[Subject]) {
    let coverage = &mut snapshot.coverage;
    let contradicted: Vec<_> = proofs.iter().filter(|proof| coverage.is_complete("Pod", proof.namespace())).collect();
    for proof in contradicted {
        coverage.flawed("Pod", proof.namespace(), &format!("{proof} shows pods that are not in the dump"));
        coverage.narrow("Pod");
    }
}
