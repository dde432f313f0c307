//! This module narrows an analysis to what one reader needs. It counts what it leaves out, so that nothing is hidden in
//! silence.

use foldhash::{HashMap, HashSet};

use super::{Analysis, Hidden};
use crate::model::{Cluster, Finding, Origin, Severity, State, Subject};

impl Analysis {
    /// Drops findings whatever they cause. Their symptoms become roots.
    pub fn drop_findings(&mut self, by: &'static str, reason: &str, is_dropped: impl Fn(&Finding) -> bool) {
        let before = self.findings.len();
        self.findings.retain(|finding| !is_dropped(finding));
        let kept: HashSet<String> = self.findings.iter().map(|finding| finding.id.clone()).collect();
        self.findings.iter_mut().for_each(|finding| finding.caused_by.retain(|id| kept.contains(id)));
        let count = before - self.findings.len();
        self.hidden.extend((count > 0).then(|| Hidden { by, reason: reason.into(), count }));
        self.conclude();
    }

    /// Keeps the wanted findings, and their causes wherever and however mild those are.
    pub fn keep_with_causes(&mut self, by: &'static str, reason: &str, is_wanted: impl Fn(&Finding) -> bool) {
        let kept: HashSet<String> =
            with_causes(&self.findings, is_wanted).into_iter().map(|finding| finding.id.clone()).collect();
        self.drop_findings(by, reason, |finding| !kept.contains(&finding.id));
    }

    /// Keeps what concerns these namespaces. A fault of a node or of another cluster-wide object does when it holds,
    /// names or rests on something of theirs.
    pub fn keep_namespaces(&mut self, cluster: &Cluster, namespaces: &[String]) {
        let is_wanted = |namespace: &str| namespaces.iter().any(|name| name == namespace);
        let is_inside = |subject: &Subject| is_wanted(subject.namespace());
        // The events of all cluster-wide objects are kept in `default`.
        let objects =
            cluster.objects().into_iter().filter(|object| object.kind != "Event" && is_wanted(object.namespace()));
        let origins: HashSet<Origin> = objects.map(|object| object.origin).collect();
        let reaches_in = |finding: &Finding| {
            let Subject { kind, name, .. } = &finding.subject;
            let runs_their_pod =
                || cluster.pods_on(name).iter().any(|pod| pod.is_active() && is_wanted(pod.namespace()));
            finding.related.iter().any(is_inside)
                || finding.evidence.iter().any(|cited| origins.contains(&cited.origin))
                || kind == "Node" && finding.is_problem() && runs_their_pod()
        };
        self.unexplained.retain(|sign| is_inside(&sign.subject));
        self.recent_changes.retain(|change| is_inside(&change.subject));
        self.keep_with_causes("namespace", "outside the namespace", |finding| {
            is_inside(&finding.subject)
                || finding.affects.iter().any(is_inside)
                || finding.subject.namespace().is_empty() && reaches_in(finding)
        });
    }

    /// Keeps what is new since the baseline, or has become worse.
    pub fn since_baseline(&mut self, baseline: &Analysis) {
        let seen: HashSet<_> = baseline.unexplained.iter().map(|it| (&it.subject, &it.sign)).collect();
        self.unexplained.retain(|it| !seen.contains(&(&it.subject, &it.sign)));
        let active = baseline.findings.iter().filter(|finding| finding.state == State::Active);
        let known: HashMap<&str, Severity> = active.map(|finding| (finding.id.as_str(), finding.severity)).collect();
        self.keep_with_causes("baseline", "already in the baseline", |finding| {
            known.get(finding.id.as_str()).is_none_or(|was| finding.severity > *was)
        });
    }
}

/// The wanted findings and all that they are caused by, in their given order.
pub fn with_causes(findings: &[Finding], is_wanted: impl Fn(&Finding) -> bool) -> Vec<&Finding> {
    let by_id: HashMap<&str, &Finding> = findings.iter().map(|finding| (finding.id.as_str(), finding)).collect();
    let mut open: Vec<&Finding> = findings.iter().filter(|finding| is_wanted(finding)).collect();
    let mut reached = HashSet::default();
    while let Some(finding) = open.pop() {
        if reached.insert(finding.id.as_str()) {
            open.extend(finding.caused_by.iter().filter_map(|id| by_id.get(id.as_str())));
        }
    }
    findings.iter().filter(|finding| reached.contains(finding.id.as_str())).collect()
}
