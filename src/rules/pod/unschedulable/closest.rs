//! Makes a finding from the obstacles on the nodes that come closest to taking a pod. Each fix is replayed on the
//! nodes.

use itertools::Itertools;
use serde_json::json;

use super::codes::{CODE, SHARED};
use crate::facts::placement::{NodeGroup, NodeSurvey, Obstacle, is_condition_taint};
use crate::model::{Effect, Evidence, Finding, Fix, Found, Node, Reason, Severity, Subject};
use crate::rules::checks;
use crate::rules::pod::affected::Affected;
use crate::wording::shell::{self, kubectl};
use crate::wording::words::count;

/// The nodes that come closest to taking the pod, which all have the same obstacles.
pub struct Closest<'r, 'c, 'a> {
    pub affected: &'r Affected<'c, 'a>,
    pub survey: &'r NodeSurvey<'a>,
    pub group: &'r NodeGroup<'a>,
}

/// What a finding says of one obstacle.
pub struct Explanation {
    pub reason: Option<Reason>,
    pub cause: String,
    pub evidence: Vec<Evidence>,
    pub fixes: Vec<Fix>,
    /// The finding that stands for the obstacle if it stops other workloads too.
    pub root: Option<Finding>,
}

impl Explanation {
    pub fn new(reason: impl Into<Option<Reason>>, cause: String, evidence: Evidence, fixes: Vec<Fix>) -> Self {
        Self { reason: reason.into(), cause, evidence: vec![evidence], fixes, root: None }
    }

    pub fn shared(mut self, subject: Subject, summary: String, fix: Fix) -> Self {
        let root = Finding::new(&SHARED, Severity::Info, subject, summary).reason(self.reason);
        self.root = Some(root.cite_all(self.evidence.clone()).fix(fix).verify(checks::no_pod_is_pending()));
        self
    }
}

pub fn in_short(obstacle: Obstacle) -> String {
    match obstacle {
        Obstacle::Selector(key, value) => format!("no label {key}={value}"),
        Obstacle::Affinity => "outside its node affinity".into(),
        Obstacle::Volume(name) => format!("cannot reach volume {name}"),
        Obstacle::Taint(key, value, effect) => format!("untolerated taint {}", taint_text(key, value, effect)),
        Obstacle::PodAffinity(key) => format!("no pod that it needs in the same {key}"),
        Obstacle::AntiAffinity(key) => format!("anti-affinity to a pod in the same {key}"),
        Obstacle::OthersAntiAffinity(key) => format!("a pod in the same {key} has anti-affinity to it"),
        Obstacle::Spread(key) => format!("would break its spread over {key}"),
        Obstacle::HostPort(port) => format!("host port {port} is taken"),
        Obstacle::Short("pods") => "no room for another pod".into(),
        Obstacle::Short(resource) => format!("not enough free {resource}"),
        Obstacle::Down => "not ready".into(),
        Obstacle::Cordoned => "cordoned".into(),
    }
}

fn taint_text(key: &str, value: &str, effect: &str) -> String {
    if value.is_empty() { format!("{key}:{effect}") } else { format!("{key}={value}:{effect}") }
}

impl<'a> Closest<'_, '_, 'a> {
    pub fn finding(&self) -> Finding {
        let obstacles = &self.group.obstacles;
        // One explanation covers all labels of the selector.
        let distinct =
            obstacles.iter().dedup_by(|a, b| matches!((a, b), (Obstacle::Selector(..), Obstacle::Selector(..))));
        let is_excluded = matches!(obstacles[0], Obstacle::Selector(..) | Obstacle::Affinity | Obstacle::Volume(_));
        let mut explained = distinct.take(if is_excluded { 1 } else { 3 }).map(|it| self.explain(*it)).collect_vec();
        let causes = explained.iter().take(2).map(|explanation| &explanation.cause).join(", and ");
        let is_state = |it: &Obstacle| {
            matches!(it, Obstacle::Down | Obstacle::Cordoned)
                || matches!(it, Obstacle::Taint(key, ..) if is_condition_taint(key))
        };
        let unwell = self.group.nodes.iter().take(5).filter(|_| obstacles.iter().all(is_state));
        let finding = self
            .affected
            .finding(&CODE, format!("cannot be scheduled: {causes}"))
            .reason(explained[0].reason)
            .value("nodes", self.group.nodes.iter().take(20).map(|node| node.name()).collect_vec())
            .details("volume", self.pinned_by_volume())
            .shares_cause(explained[0].root.take())
            .because_of(unwell.map(|node| node.subject()), &[Effect::NodeDown, Effect::NodePressure]);
        explained
            .into_iter()
            .fold(finding, |finding, explanation| finding.cite_all(explanation.evidence).fixes(explanation.fixes))
    }

    pub fn node(&self) -> &'a Found<Node> {
        self.group.nodes[0]
    }

    /// `node a`, or `the 3 nodes that could take it`.
    pub fn these(&self) -> String {
        match self.group.nodes.len() {
            1 => format!("node {}", self.node().name()),
            many => format!("the {many} nodes that could take it"),
        }
    }

    fn verb(&self, one: &'static str, many: &'static str) -> &'static str {
        if self.group.nodes.len() == 1 { one } else { many }
    }

    /// Gives a fix the result of scheduling the pod without the obstacles that it removes.
    pub fn replay(&self, fix: Fix, is_removed: impl Fn(&Obstacle) -> bool) -> Fix {
        let groups = self.survey.without(&is_removed).collect_vec();
        let left = self.group.obstacles.iter().find(|obstacle| !is_removed(obstacle));
        match (groups.iter().map(|group| group.nodes.len()).sum(), left) {
            (0, Some(left)) => fix.outcome(format!("still no node; on {}: {}", self.node().name(), in_short(*left))),
            (0, None) => fix,
            (1, _) => fix.outcome(format!("the pod fits on {}", groups[0].nodes[0].name())),
            (many, _) => fix.outcome(format!("the pod fits on {}", count(many, "node"))),
        }
    }

    fn explain(&self, obstacle: Obstacle) -> Explanation {
        let (node, these, is) = (self.node(), self.these(), self.verb("is", "are"));
        match obstacle {
            Obstacle::Selector(key, value) => self.selector(key, value),
            Obstacle::Affinity => self.affinity(),
            Obstacle::Volume(name) => self.volume(name),
            Obstacle::Taint(key, value, effect) => self.taint(key, value, effect),
            Obstacle::PodAffinity(key) => self.pod_affinity(key),
            Obstacle::AntiAffinity(key) => self.anti_affinity(key),
            Obstacle::OthersAntiAffinity(key) => self.repelled(key),
            Obstacle::Spread(key) => self.spread(key),
            Obstacle::HostPort(port) => self.host_port(port),
            Obstacle::Short(resource) => self.shortage(resource),
            Obstacle::Down => {
                let fix = Fix::run("Repair or replace the node", kubectl("describe", &node.subject()));
                Explanation::new(
                    None,
                    format!("{these} {is} not ready"),
                    self.cite_taint("node.kubernetes.io/"),
                    vec![fix],
                )
            }
            Obstacle::Cordoned => {
                let fix =
                    Fix::run("If the work on the node is over, uncordon it", kubectl("uncordon", &node.subject()));
                let is_enough = self.group.obstacles.len() == 1;
                let fix = if is_enough { fix.outcome(format!("the pod fits on {}", node.name())) } else { fix };
                let evidence = node.cite_absent("spec.unschedulable");
                Explanation::new(Reason::NodeCordoned, format!("{these} {is} cordoned"), evidence, vec![fix])
            }
        }
    }

    fn cite_taint(&self, key: &str) -> Evidence {
        match self.node().spec.taints.iter().position(|taint| taint.key.starts_with(key)) {
            Some(index) => self.node().cite(format!("spec.taints[{index}].key")),
            None => self.node().cite_absent("status.conditions"),
        }
    }

    fn taint(&self, key: &str, value: &str, effect: &str) -> Explanation {
        let (taint, nodes) = (taint_text(key, value, effect), &self.group.nodes);
        let cause = format!("{} {} the untolerated taint {taint}", self.these(), self.verb("has", "have"));
        if is_condition_taint(key) {
            let text = "Cure what the taint reports, and its controller removes it; tolerating it only hides the fault";
            let reason = match key.rsplit('/').next() {
                Some("network-unavailable" | "agent-not-ready") => Some(Reason::NetworkPlugin),
                name => name.is_some_and(|name| name.ends_with("-pressure")).then_some(Reason::NodePressure),
            };
            let fix = Fix::run(text, kubectl("describe", &self.node().subject()));
            let summary = format!("The taint {taint} has not been lifted from {}", self.node().name());
            let explanation = Explanation::new(reason, cause, self.cite_taint(key), vec![fix.clone()]);
            // The node's own finding is the root of the taints that Kubernetes sets.
            return match key.starts_with("node.kubernetes.io/") || key.starts_with("node.cloudprovider.") {
                true => explanation,
                false => explanation.shared(Subject::new("Nodes", "", key), summary, fix),
            };
        }
        let is_this = |obstacle: &Obstacle| *obstacle == Obstacle::Taint(key, value, effect);
        let names = nodes.iter().take(20).map(|node| shell::word(shell::name(node.name(), "FILL_IN_NODE"))).join(" ");
        let removal = shell::word(&format!("{}:{effect}-", shell::name(key, "FILL_IN_KEY")));
        let remove = Fix::run(
            "If the taint is a mistake or a leftover, remove it",
            format!("kubectl taint nodes {names} {removal}"),
        );
        let tolerate = self.replay(self.tolerate(key, value, effect), is_this);
        if key.starts_with("node-role.") {
            let fixes = vec![Fix::advice("Add or repair a worker node"), tolerate];
            return Explanation::new(Reason::Taint, cause, self.cite_taint(key), fixes);
        }
        let (subject, summary) = match nodes[..] {
            [node] => (node.subject(), format!("{} has the taint {taint}", node.subject())),
            _ => (Subject::new("Nodes", "", &taint), format!("{} have the taint {taint}", count(nodes.len(), "node"))),
        };
        let remove = if nodes.len() <= 20 { self.replay(remove, is_this) } else { remove };
        Explanation::new(Reason::Taint, cause, self.cite_taint(key), vec![tolerate, remove.clone()]).shared(
            subject,
            format!("{summary}, which several workloads do not tolerate"),
            remove,
        )
    }

    fn tolerate(&self, key: &str, value: &str, effect: &str) -> Fix {
        let affected = self.affected;
        let toleration = json!({"key": key, "operator": "Equal", "value": value, "effect": effect});
        let text = "If the pods belong on such nodes, tolerate the taint".to_string();
        let workload = affected.workload.filter(|it| it.knows(&format!("{}.spec.tolerations", it.template_field())));
        // A merge would replace the tolerations that are there.
        match workload.map(|workload| workload.template().spec.tolerations.is_empty()) {
            Some(true) => affected.edit(text, json!({"tolerations": [toleration]})),
            Some(false) => affected.edit_by_steps(text, [("add", "tolerations/-".into(), toleration)]),
            None => Fix::advice(format!("{text}: add {toleration} to the pod's tolerations")),
        }
    }

    /// Says why other nodes are out of the question, when those that reach the volume have another obstacle.
    fn pinned_by_volume(&self) -> Option<String> {
        let volume = |group: &NodeGroup<'a>| match group.obstacles[..] {
            [Obstacle::Volume(name)] => Some(name),
            _ => None,
        };
        let name = self.survey.groups.iter().find_map(volume).filter(|_| volume(self.group).is_none())?;
        Some(format!("other nodes would take it, but cannot reach its volume {name}"))
    }
}
