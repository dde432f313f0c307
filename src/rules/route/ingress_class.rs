//! No controller takes an Ingress.

use foldhash::HashMap;
use itertools::Itertools;
use serde_json::json;

use crate::facts::ingress::{self, CLASS_ANNOTATION, ControllerPod, Implementation};
use crate::model::*;
use crate::rules::Verdict;
use crate::rules::checks;
use crate::wording::shell::{self, kubectl, sh};
use crate::wording::words::some;

pub const CODE: Code = Code {
    id: "route.ingress-class",
    effect: Effect::NoRoute,
    title: "No controller takes an Ingress",
    fires: "An Ingress has no address and no sign of a controller, and it names a class that does not exist, names none \
            where the controllers need one, or names one whose controller has no ready pod.",
    quiet: "An Ingress under two minutes old, one with an address, a finalizer or a controller's event, and one without \
            a class on GKE or beside a controller that takes those.",
    advice: "Set ingressClassName to a class that is served. A default class applies only when an Ingress is created.",
};

/// GKE's controller has no IngressClass, and reads only the annotation.
const GKE_CLASSES: [&str; 2] = ["gce", "gce-internal"];

/// In ingress-nginx's log, before the `NAMESPACE/NAME` of an Ingress that it ignores.
const IGNORED: &str = "validating ingress class\" ingress=\"";

enum ClassFault<'a> {
    NoSuchClass(&'a str),
    GkeClassInField(&'a str),
    NoClass,
    NoController(&'a str, &'static Implementation),
}

/// What the cluster shows of who serves which class.
struct Classes<'c, 'a> {
    cluster: &'c Cluster<'a>,
    controllers: &'c [ControllerPod<'a>],
    classes: Vec<&'a Found<Other>>,
    /// An Ingress with an address for each class that has one. None stands for no class.
    served: HashMap<Option<&'a str>, &'a Found<Other>>,
    /// ingress-nginx's log lines about Ingresses that it ignores, by `NAMESPACE/NAME`.
    ignored: HashMap<&'a str, Evidence>,
    is_gke: bool,
}

pub fn check<'a>(
    cluster: &Cluster<'a>,
    ingresses: &[&'a Found<Other>],
    controllers: &[ControllerPod<'a>],
    verdict: &mut Verdict,
) {
    let (served, waiting): (Vec<_>, Vec<_>) = ingresses.iter().copied().partition(|it| ingress::has_address(it));
    let ignored = ingress::log_lines(cluster, controllers, &[IGNORED]).into_iter();
    let ignored = ignored.filter_map(|(line, cited)| Some((line.split_once(IGNORED)?.1.split('"').next()?, cited)));
    let offer = Classes {
        cluster,
        controllers,
        classes: cluster.snapshot.others("IngressClass").collect(),
        served: served.into_iter().map(|it| (ingress::class_of(it).map(|(name, _)| name), it)).collect(),
        ignored: ignored.collect(),
        is_gke: cluster.nodes.iter().any(|node| node.status.node_info.kubelet_version.contains("-gke")),
    };
    for ingress in waiting.into_iter().filter(|ingress| is_untouched(cluster, ingress)) {
        let fault = offer.fault(ingress, verdict);
        verdict.add(fault.map(|fault| offer.explain(ingress, &fault)));
    }
}

fn is_untouched(cluster: &Cluster, ingress: &Found<Other>) -> bool {
    ingress.knows("status.loadBalancer.ingress")
        && ingress.knows("spec.ingressClassName")
        && cluster.age(ingress.metadata.creation_timestamp).is_none_or(|age| age >= PATIENCE)
        && ingress.metadata.finalizers.is_empty()
        && cluster.events_of(ingress).iter().all(|event| event.reporter().starts_with("cert-manager"))
}

impl<'a> Classes<'_, 'a> {
    fn fault(&self, ingress: &'a Found<Other>, verdict: &mut Verdict) -> Option<ClassFault<'a>> {
        let Some((name, is_field)) = ingress::class_of(ingress) else {
            let all_ignore =
                !self.controllers.is_empty() && self.controllers.iter().all(ControllerPod::ignores_classless);
            let is_alone = || {
                self.classes.is_empty()
                    && self.controllers.is_empty()
                    && ["IngressClass", "Pod"].iter().all(|kind| self.cluster.coverage.is_complete(kind, ""))
            };
            let is_taken = self.is_gke || self.served.contains_key(&None) || !ingress.knows("metadata.annotations");
            let is_passed_over = all_ignore || !self.served.is_empty() || self.log_line(ingress).is_some();
            return (!is_taken && (is_passed_over || is_alone())).then_some(ClassFault::NoClass);
        };
        if GKE_CLASSES.contains(&name) {
            let is_annotated = ingress.metadata.annotations.has(CLASS_ANNOTATION);
            return (self.is_gke && !is_annotated).then_some(ClassFault::GkeClassInField(name));
        }
        match self.classes.iter().find(|class| class.name() == name) {
            Some(class) => {
                let implementation = ingress::implementation_of(class)?;
                let mut pods =
                    self.controllers.iter().filter(|it| it.implementation.name == implementation.name).peekable();
                let is_absent = !self.served.contains_key(&Some(name)) && self.cluster.coverage.is_complete("Pod", "");
                let is_down = if pods.peek().is_some() { !pods.any(|it| it.pod.is_ready()) } else { is_absent };
                is_down.then_some(ClassFault::NoController(name, implementation))
            }
            None if self.served.contains_key(&Some(name)) => None,
            None if self.near_miss(name).is_some() => Some(ClassFault::NoSuchClass(name)),
            // A controller can be set to take any value of the annotation, without an IngressClass.
            None => {
                (is_field && verdict.needs(self.cluster, "IngressClass", "")).then_some(ClassFault::NoSuchClass(name))
            }
        }
    }

    fn names(&self) -> Vec<&'a str> {
        self.classes
            .iter()
            .map(|class| class.name())
            .chain(self.served.keys().flatten().copied())
            .sorted()
            .dedup()
            .collect()
    }

    fn near_miss(&self, name: &str) -> Option<&'a str> {
        self.names().into_iter().find(|other| similar::is_near_miss(other, name))
    }

    fn log_line(&self, ingress: &Found<Other>) -> Option<Evidence> {
        self.ignored.get(format!("{}/{}", ingress.namespace(), ingress.name()).as_str()).cloned()
    }

    fn explain(&self, ingress: &Found<Other>, fault: &ClassFault) -> Finding {
        let (subject, names) = (ingress.subject(), self.names());
        let default = self.classes.iter().find(|class| ingress::is_default(class)).map(|class| class.name());
        let knows_classes = self.cluster.coverage.is_complete("IngressClass", "");
        let usual = default.or(names.iter().copied().exactly_one().ok());
        let set_class = |meant: Option<&str>| {
            let class = meant.unwrap_or("FILL_IN_CLASS");
            let mut patch = json!({"spec": {"ingressClassName": class}});
            if ingress.metadata.annotations.has(CLASS_ANNOTATION) {
                patch["metadata"] = json!({"annotations": {CLASS_ANNOTATION: null}});
            }
            let text = match meant {
                Some(meant) => format!("Give it the class {meant}"),
                None if names.is_empty() => {
                    "Install an ingress controller, then give it that controller's class".into()
                }
                None => "Give it the class of the controller that is meant to serve it".into(),
            };
            Fix::run(text, shell::patch(&subject, "merge", &patch))
        };
        let (cause, fix) = match *fault {
            ClassFault::NoSuchClass(name) => (
                format!(
                    "its class {name} is not {}",
                    if knows_classes { "an IngressClass of this cluster" } else { "served" }
                ),
                set_class(self.near_miss(name).or(usual)),
            ),
            ClassFault::GkeClassInField(name) => (
                format!("GKE's controller reads the class {name} only from an annotation"),
                Fix::run(
                    "Name the class in the annotation",
                    kubectl("annotate", &subject) + &sh!(" {}", format!("{CLASS_ANNOTATION}={name}")),
                ),
            ),
            ClassFault::NoClass if default.is_some() => (
                "it names no class, and the default IngressClass applies only to new Ingresses".into(),
                set_class(usual),
            ),
            ClassFault::NoClass if knows_classes => {
                ("it names no class, and no IngressClass is the default".into(), set_class(usual))
            }
            ClassFault::NoClass => {
                ("it names no class, and only Ingresses that name one are served".into(), set_class(usual))
            }
            ClassFault::NoController(name, implementation) => (
                format!("{}, which serves its class {name}, has no ready pod", implementation.name),
                Fix::advice(format!("Start or install {}, or give the Ingress another class", implementation.name)),
            ),
        };
        let asked = ingress::class_of(ingress);
        let field = match asked {
            Some((_, false)) => ingress.cite(format!("metadata.annotations.{CLASS_ANNOTATION}")),
            _ => ingress.cite_absent("spec.ingressClassName"),
        };
        let log_line = self.log_line(ingress);
        let is_sure = log_line.is_some() || knows_classes && matches!(fault, ClassFault::NoSuchClass(_));
        let example = self.served.values().min_by_key(|served| served.origin);
        let finding =
            Finding::new(&CODE, Severity::Critical, subject.clone(), format!("{subject} has no address: {cause}"))
                .reason(Reason::IngressClass)
                .confidence(if is_sure { Confidence::Confirmed } else { Confidence::Likely })
                .since(ingress.metadata.creation_timestamp)
                .value("class", asked.map(|(name, _)| name))
                .value("classes", &names)
                .detail("classes", some(&names))
                .details("served", example.map(|served| format!("{} has an address", served.subject())))
                .cite(field)
                .cite(ingress.cite_absent("status.loadBalancer"))
                .cite_all(log_line)
                .fix(fix)
                .verify(checks::shows(&subject, "{.status.loadBalancer.ingress[*]}", "."));
        match *fault {
            ClassFault::NoSuchClass(name) if knows_classes => {
                let root = shared(&finding, name, "does not exist, and Ingresses name it");
                finding.shares_cause(root)
            }
            ClassFault::NoController(name, implementation) => {
                let pods = self.controllers.iter().filter(|it| it.implementation.name == implementation.name);
                let owners = pods.map(|it| self.cluster.top_owner(it.pod)).unique().collect_vec();
                let root = owners.is_empty().then(|| shared(&finding, name, "has no controller running"));
                finding.because_of(owners, Effect::NO_PODS).shares_cause(root)
            }
            _ => finding,
        }
    }
}

fn shared(symptom: &Finding, class: &str, predicate: &str) -> Finding {
    let subject = Subject::new("IngressClass", "", class);
    Finding::new(&CODE, symptom.severity, subject.clone(), format!("{subject} {predicate}"))
        .reason(Reason::IngressClass)
        .confidence(symptom.confidence)
        .cite_all(symptom.evidence.first().cloned())
        .fix(Fix::advice("Install the controller for this class, or give each Ingress a class that is served"))
        .verify(symptom.verify.join(" && "))
}

#[cfg(test)]
mod tests {
    use crate::model::{Confidence, Reason};
    use crate::testing::{Dump, assert_says};

    const ID: &str = "route.ingress-class";
    const ADDRESS: &str = "status: {loadBalancer: {ingress: [{ip: 203.0.113.9}]}}";

    fn edge(args: &str, status: &str) -> Dump {
        let container =
            format!("{{name: c, image: 'registry.k8s.io/ingress-nginx/controller:v1.12.0', args: [{args}]}}");
        Dump::new().with("IngressClass", "public", "spec: {controller: k8s.io/ingress-nginx}").with(
            "Pod",
            "edge/proxy",
            &format!("{{spec: {{containers: [{container}]}}, status: {status}}}"),
        )
    }

    const READY: &str = "{phase: Running, conditions: [{type: Ready, status: 'True'}]}";

    #[test]
    fn a_misspelt_class_gets_the_one_that_was_meant() {
        let finding = edge("", READY).with("Ingress", "shop/web", "spec: {ingressClassName: pubilc}").finding(ID);
        assert_eq!((finding.reason, finding.confidence), (Some(Reason::IngressClass), Confidence::Confirmed));
        assert_says(&finding, r#"{"spec":{"ingressClassName":"public"}}"#);
    }

    #[test]
    fn a_missing_class_is_one_root_for_all_that_name_it() {
        let spec = "spec: {ingressClassName: internal}";
        let dump = edge("", READY).with("Ingress", "shop/a", spec).with("Ingress", "shop/b", spec);
        assert_eq!(dump.analyze().findings[0].subject.to_string(), "IngressClass internal");
    }

    #[test]
    fn no_class_is_a_fault_only_where_the_controller_needs_one() {
        let classless = |dump: Dump| dump.with("Ingress", "shop/web", "spec: {}");
        assert_says(&classless(edge("", READY)).finding(ID), "no IngressClass is the default");
        assert_eq!(classless(edge("--watch-ingress-without-class=true", READY)).codes("route."), [""; 0]);
        assert_eq!(classless(edge("", READY)).with("Ingress", "shop/old", ADDRESS).codes("route."), [""; 0]);
    }

    #[test]
    fn an_ingress_that_a_controller_has_touched_stays_quiet() {
        let dump = edge("", READY).with("Ingress", "shop/web", "spec: {ingressClassName: alb}");
        assert_eq!(dump.clone().with("Ingress", "shop/web", ADDRESS).codes("route."), [""; 0]);
        assert_eq!(dump.warning("Ingress", "shop/web", "FailedBuildModel", "no subnet").codes("route."), [""; 0]);
    }

    #[test]
    fn a_class_needs_a_ready_controller() {
        let waiting = |status| edge("", status).with("Ingress", "shop/web", "spec: {ingressClassName: public}");
        assert_says(
            &waiting("{phase: Pending}").finding(ID),
            "ingress-nginx, which serves its class public, has no ready pod",
        );
        assert_eq!(waiting(READY).codes("route."), [""; 0]);
    }

    #[test]
    fn gke_takes_its_class_from_the_annotation() {
        let gke = Dump::new().with("Node", "a", "status: {nodeInfo: {kubeletVersion: v1.33.1-gke.100}}");
        assert_says(
            &gke.clone().with("Ingress", "shop/web", "spec: {ingressClassName: gce}").finding(ID),
            "ingress.class=gce",
        );
        assert_eq!(gke.with("Ingress", "shop/web", "spec: {}").codes("route."), [""; 0]);
    }

    #[test]
    fn another_image_of_a_controllers_vendor_is_no_controller() {
        let beside = |image: &str| {
            let pod = format!("{{spec: {{containers: [{{name: c, image: '{image}'}}]}}, status: {READY}}}");
            edge("", READY).with("Pod", "shop/other", &pod).with("Ingress", "shop/web", "spec: {}").codes("route.")
        };
        assert_eq!(beside("traefik/whoami:v1"), [ID]);
        assert_eq!(beside("r.example:5000/traefik:v3"), [""; 0]);
    }

    #[test]
    fn a_pasted_row_without_an_address_is_judged_too() {
        let codes = |address: &str| {
            let rows = format!(
                "NAME   CLASS   HOSTS   ADDRESS    PORTS   AGE\nshop   edge    a.com   {address:8}   80      9m"
            );
            let ticket = format!("$ kubectl get ingressclass\nNo resources found\n$ kubectl get ingress\n{rows}\n");
            crate::testing::Dump::new().file("ticket.txt", &ticket).codes("route.")
        };
        assert_eq!((codes(""), codes("10.0.0.9")), (vec![super::CODE.id], vec![]));
    }
}
