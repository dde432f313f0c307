//! No node has as much free as a pod requests.

use serde_json::json;

use super::closest::{Closest, Explanation};
use crate::facts::placement::Obstacle;
use crate::facts::resources::{amounts, exceeds, requests};
use crate::model::{Fix, Pod, Reason, Resources, Subject, quantity};

pub fn reason(resource: &str) -> Reason {
    match resource {
        "cpu" => Reason::InsufficientCpu,
        "memory" => Reason::InsufficientMemory,
        _ => Reason::InsufficientResource,
    }
}

/// For when only the scheduler's message shows the shortage.
pub fn stated_shortage(pod: &Pod, resource: &str) -> String {
    match requests(&pod.spec).get(resource) {
        _ if resource == "pods" => "the nodes that could take it hold all the pods that they may".into(),
        Some(wanted) => format!(
            "it requests {} of {resource}, and no suitable node has that free",
            quantity::format(resource, *wanted)
        ),
        None => format!("no suitable node has enough free {resource}"),
    }
}

impl Closest<'_, '_, '_> {
    pub(super) fn shortage(&self, resource: &str) -> Explanation {
        let pod = self.affected.pod;
        let is_first =
            self.group.obstacles.iter().find(|it| matches!(it, Obstacle::Short(_))) == Some(&Obstacle::Short(resource));
        let roomiest = self.group.roomiest.filter(|_| is_first && resource != "pods");
        let node = roomiest.map_or(self.node(), |(node, _)| node);
        let evidence = node.cite_absent(format!("status.allocatable.{resource}"));
        let amount = |amount| quantity::format(resource, amount);
        let wanted = requests(&pod.spec).get(resource).copied().unwrap_or(0.0);
        let all = amounts(&node.status.allocatable).get(resource).copied().unwrap_or(0.0);
        let add = Fix::advice(match resource {
            "pods" => "Add a node, or raise the kubelets' maxPods".into(),
            _ if all == 0.0 => format!("Add a node that has {resource}, or repair the device plugin that announces it"),
            _ => format!("Add a node with {} of {resource} free. Requests count here, not use", amount(wanted)),
        });
        let (cause, lower) = match roomiest {
            Some(_) if all == 0.0 => {
                (format!("it requests {} of {resource}, and no suitable node has any", amount(wanted)), None)
            }
            Some((_, free)) => {
                let (name, sum) =
                    (node.name(), format!("{} allocatable, {} requested", amount(all), amount(all - free)));
                let most = format!("the most that a suitable node has free is {}, on {name} ({sum})", amount(free));
                (
                    format!("it requests {} of {resource}, and {most}", amount(wanted)),
                    self.lower(resource, wanted, free, name),
                )
            }
            None => (stated_shortage(pod, resource), None),
        };
        let fixes = lower.into_iter().chain([add]).collect();
        let mut explanation = Explanation::new(reason(resource), cause, evidence, fixes);
        let asks = pod.spec.all_containers().find(|(.., it)| it.resources.requests.has(resource));
        let grow = Fix::advice("Add nodes, or lower requests that are far above use. Requests count here, not use");
        let pool = &pod.spec.node_selector;
        let (name, which) = match pool.is_empty() {
            true => (resource.to_string(), "The nodes".to_string()),
            false => (format!("{pool},{resource}"), format!("The nodes with {pool}")),
        };
        let lack = if resource == "pods" { "room".into() } else { format!("free {resource}") };
        explanation = explanation.shared(
            Subject::new("Nodes", "", &name),
            format!("{which} have too little {lack} for several workloads"),
            grow,
        );
        explanation.evidence.extend(
            asks.map(|(list, index, _)| pod.cite(format!("spec.{list}[{index}].resources.requests.{resource}"))),
        );
        explanation
    }

    /// Takes the excess from the largest request, if that is enough for the pod to fit.
    fn lower(&self, resource: &str, wanted: f64, free: f64, node: &str) -> Option<Fix> {
        let mut spec = self.affected.pod.spec.clone();
        let own = |resources: &Resources| amounts(&resources.requests).get(resource).copied();
        let (list, index, largest, container) = (self.affected.pod.spec.all_containers())
            .filter_map(|(list, index, container)| Some((list, index, own(&container.resources)?, container)))
            .max_by(|a, b| a.2.total_cmp(&b.2))?;
        let lowered = quantity::round_down(resource, own(&spec.resources).unwrap_or(largest) - (wanted - free));
        let text = quantity::format(resource, lowered);
        let resources = json!({"requests": {resource: text}});
        let patch = if own(&spec.resources).is_some() {
            spec.resources.requests = [(resource, text.as_str())].into_iter().collect();
            (lowered >= largest).then(|| json!({"resources": resources}))?
        } else {
            let containers = if list == "containers" { &mut spec.containers } else { &mut spec.init_containers };
            let mut changed = containers.to_vec();
            changed[index].resources.requests = [(resource, text.as_str())].into_iter().collect();
            *containers = changed.into();
            json!({list: [{"name": container.name, "resources": resources}]})
        };
        // Any other resource has to be requested and limited alike.
        let fits = matches!(resource, "cpu" | "memory" | "ephemeral-storage")
            && !exceeds(*requests(&spec).get(resource)?, free);
        let fix = self.affected.edit(format!("If it can do with less, request {text} of {resource} at most"), patch);
        let fix = if self.group.obstacles.len() == 1 { fix.outcome(format!("the pod fits on {node}")) } else { fix };
        (fits && lowered > 0.0).then_some(fix)
    }
}
