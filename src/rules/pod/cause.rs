//! Finds why a container keeps ending or is not ready: its probe, its own process, or something that it calls. Several
//! rules ask this, so that they give the same reason.

use super::affected::Affected;
use super::port_in_use;
use super::sub_path::FailedSubPath;
use super::{logs, probe_fault, process, start_memory};
use crate::facts::container::{PodContainer, containers_of, is_failure};
use crate::facts::dependencies::Call;
use crate::facts::logs::{Complaint, Harm, Sign, log_of};
use crate::facts::probes::{ProbeFault, ProbeState};
use crate::model::{Confidence, Finding, Fix};
use crate::rules::dependency::{self, Blame};

/// The logs of this many healthy peers are compared.
const PEERS: usize = 3;

pub enum ContainerCause<'c, 'a> {
    Probe(Box<ProbeState<'a>>, Box<ProbeFault>),
    Process(PodContainer<'a>, Complaint),
    Call(&'c Call<'a>, Blame),
    /// Another container takes its port, and no log confirms the clash.
    SharedPort(PodContainer<'a>),
    SubPath(FailedSubPath<'a>),
    /// Its memory limit is too low for the runtime, which does not say so.
    LimitTooLow,
    /// Its exit code says that its command is missing, or has finished.
    Command,
    Unknown,
}

impl<'c, 'a> ContainerCause<'c, 'a> {
    /// `check` is the probe that kills it or keeps it from being ready. Proven causes are tried before inferred ones.
    pub fn find(affected: &Affected<'c, 'a>, container: &PodContainer<'a>, check: Option<&ProbeState<'a>>) -> Self {
        let facts = affected.facts;
        let fault = check.and_then(|check| Some((check, check.fault(facts)?)));
        let probe = |is_wanted: fn(&ProbeState, &ProbeFault) -> bool| {
            fault
                .as_ref()
                .filter(|(check, fault)| is_wanted(check, fault))
                .map(|(check, fault)| Self::Probe((*check).clone().into(), fault.clone().into()))
        };
        let call = |is_wanted: fn(&Call, &Blame) -> bool| {
            let calls = facts.dependencies().of(&affected.subject).iter();
            let mut calls = calls
                .filter(|call| !call.pod.is_ready() || call.harm() == Some(Harm::Fatal))
                .map(|call| (call, Blame::of(facts, call)));
            calls.find(|(call, blame)| is_wanted(call, blame)).map(|(call, blame)| Self::Call(call, blame))
        };
        let clashes = |its: &PodContainer<'a>| {
            port_in_use::holder(its, None)
                .is_some_and(|(other, _)| [&its.status.name, &other.name].contains(&&container.status.name))
        };
        let is_alone = check.is_none() && container.has_crashed(facts);
        let exit_code = container
            .exit()
            .filter(|exit| is_alone && (exit.exit_code != 0 || !is_failure(exit)))
            .map(|exit| exit.exit_code);
        probe(|check, fault| fault.is_certain() || check.is_tight())
            .or_else(|| call(|call, _| call.sign() == Some(Sign::Certificate) && call.harm() > Some(Harm::Logged)))
            .or_else(|| FailedSubPath::of(facts, container).map(Self::SubPath))
            .or_else(|| Self::of_process(affected, container, Harm::Fatal))
            .or_else(|| start_memory::is_limit_too_low(container).then_some(Self::LimitTooLow))
            .or_else(|| call(|call, blame| call.harm() > Some(Harm::Logged) && *blame != Blame::Unknown))
            .or_else(|| Self::of_process(affected, container, Harm::Unready))
            .or_else(|| containers_of(container.pod).find(clashes).map(Self::SharedPort))
            .or_else(|| probe(|_, _| true))
            .or_else(|| call(|_, blame| *blame == Blame::DnsConfig))
            .or_else(|| call(|call, _| call.harm() == Some(Harm::Fatal)))
            .or_else(|| {
                (matches!(exit_code, Some(126 | 127)) || exit_code == Some(0) && container.last_run() < Some(10))
                    .then_some(Self::Command)
            })
            .or_else(|| call(|call, _| call.harm() == Some(Harm::Unready) && call.target.subject().is_some()))
            .unwrap_or(Self::Unknown)
    }

    fn of_process(affected: &Affected<'c, 'a>, container: &PodContainer<'a>, harm: Harm) -> Option<Self> {
        let facts = affected.facts;
        let peers = affected
            .siblings
            .iter()
            .filter(|peer| peer.is_ready() && !affected.pods.iter().take(PEERS).any(|pod| pod.name() == peer.name()));
        let peers: Vec<_> =
            peers.take(PEERS).flat_map(|peer| facts.troubles(peer)).filter(|it| it.harm == Harm::Logged).collect();
        let is_noise = |complaint: &Complaint| peers.iter().any(|peer| peer.complaint.sign == complaint.sign);
        facts.troubles(container.pod).into_iter().filter(|trouble| trouble.harm == harm).find_map(|trouble| {
            let (its, complaint) = (trouble.container?, trouble.complaint);
            let concerns_it = its.status.name == container.status.name || complaint.sign == Sign::PortInUse;
            (concerns_it && process::is_own(&its, &complaint) && !is_noise(&complaint))
                .then_some(Self::Process(its, complaint))
        })
    }

    /// What the container does wrong, to follow its name.
    pub fn predicate(&self) -> Option<String> {
        match self {
            Self::Process(container, complaint)
                if complaint.sign == Sign::MemoryTooLow
                    && start_memory::own_limit(container).is_some_and(start_memory::is_ample) =>
            {
                Some("is OOM-killed before it starts".into())
            }
            Self::SubPath(mount) => Some(mount.predicate()),
            Self::Process(_, complaint) => process::meaning(complaint.sign).map(|(_, predicate)| predicate.into()),
            Self::Call(call, _) => Some(dependency::text::predicate(call)),
            Self::LimitTooLow => process::meaning(Sign::MemoryTooLow).map(|(_, predicate)| predicate.into()),
            Self::SharedPort(_) => Some("shares its port with another container".into()),
            Self::Probe(..) | Self::Command | Self::Unknown => None,
        }
    }

    /// What is wrong with the probe, to end a sentence about it.
    pub fn clause(&self) -> String {
        match self {
            Self::Probe(check, fault) => format!("; {}", probe_fault::clause(check, fault)),
            _ => String::new(),
        }
    }

    /// Adds the reason, its proof and its fix. `otherwise` is the fix for an unknown cause.
    pub fn explain(
        &self,
        affected: &Affected<'c, 'a>,
        container: &PodContainer<'a>,
        finding: Finding,
        otherwise: Fix,
    ) -> Finding {
        let of_crash = container.has_crashed(affected.facts) && log_of(affected.facts, container, true).is_some();
        let quoted = |finding: Finding| {
            let log = logs::excerpt(affected.facts, container.pod, &container.status.name, of_crash);
            finding.details("log", log.error).cite_all(log.lines)
        };
        match self {
            Self::Probe(check, fault) => probe_fault::explain(affected, check, fault, finding),
            Self::Process(container, complaint) => process::explain(affected, container, complaint, finding),
            Self::Call(call, blame) => {
                let finding = blame.link(affected.facts, call, dependency::text::prove(finding, call));
                let target = dependency::text::target(call);
                finding.fix(Fix::advice(match blame {
                    Blame::Unknown => dependency::unreachable::unexplained(call),
                    Blame::Address | Blame::DnsConfig | Blame::Rejected => format!("Correct how it calls {target}"),
                    _ => dependency::unreachable::advice(call),
                }))
            }
            Self::SharedPort(its) => port_in_use::explain(its, None, quoted(finding)).confidence(Confidence::Likely),
            Self::LimitTooLow => start_memory::too_low_to_start(affected, container, finding),
            Self::SubPath(mount) => mount.explain(affected, finding),
            Self::Command => process::command(affected, container, quoted(finding)),
            Self::Unknown => quoted(finding).fix(otherwise),
        }
    }
}
