//! A pod's claim is not bound.

use serde_json::json;

use super::codes::SHARED;
use super::mismatch;
use crate::facts::binding::{self, Binding, class_of};
use crate::facts::control_plane::Component;

use crate::facts::Facts;
use crate::facts::volumes::{Class, PersistentVolume};
use crate::model::similar;
use crate::model::{Claim, Effect, Event, Finding, Fix, Found, Reason, Severity, Subject};
use crate::rules::checks;
use crate::wording::shell::{self, kubectl, sh};
use crate::wording::words::{brief, some};

/// `start` makes a finding from its cause.
pub fn explain<'a>(facts: &Facts<'a>, claim: &'a Found<Claim>, start: &dyn Fn(String) -> Finding) -> Finding {
    let unbound = Unbound { facts, start, claim, class: class_of(claim), event: binding::latest_event(facts, claim) };
    let describe = |text: &str| Fix::run(text, kubectl("describe", &claim.subject()));
    let finding = match facts.binding(claim) {
        Binding::Lost => unbound
            .says("has lost its PersistentVolume")
            .fix(describe("Restore the PersistentVolume under its old name")),
        Binding::NoSuchVolume => unbound
            .says(format!("asks for PersistentVolume {}, which does not exist", claim.spec.volume_name))
            .cite(claim.cite("spec.volumeName"))
            .fix(describe("Create that volume, or create the claim again without volumeName")),
        Binding::Nearest(volume, misses) => mismatch::explain(claim, volume, &misses, start),
        Binding::Fits(volume) => unbound.fits(volume),
        Binding::NoSuchClass => unbound.missing_class(),
        Binding::NoClass => unbound.no_class(),
        Binding::NoVolumes(class) => unbound
            .says(format!("has StorageClass {}, which has no provisioner and no PersistentVolume", unbound.class))
            .reason(Reason::Provisioner)
            .cite(class.object.cite("provisioner"))
            .fix(Fix::advice(format!(
                "Create a PersistentVolume of class {}, or use a class that has a provisioner",
                unbound.class
            ))),
        Binding::Provisioning(class) => unbound.not_provisioned(class),
    };
    let root = || {
        let summary = format!("{} is not bound, and several workloads use it", claim.subject());
        let root = Finding::new(&SHARED, Severity::Info, claim.subject(), summary).reason(finding.reason);
        root.cite(claim.cite_absent("status.phase"))
            .fixes(finding.fix.clone())
            .verify(checks::is_bound(&claim.subject()))
    };
    let root = finding.shared_cause.as_deref().cloned().unwrap_or_else(root);
    finding
        .shares_cause(root)
        .related([claim.subject()])
        .details("message", unbound.event.map(|event| brief(event.text())))
        .cite(claim.cite_absent("status.phase"))
        .cite_all(unbound.event.map(|event| event.cite_text()))
}

struct Unbound<'r, 'a> {
    facts: &'r Facts<'a>,
    start: &'r dyn Fn(String) -> Finding,
    claim: &'a Found<Claim>,
    class: &'a str,
    event: Option<&'a Found<Event>>,
}

impl Unbound<'_, '_> {
    fn says(&self, predicate: impl std::fmt::Display) -> Finding {
        (self.start)(format!("claim {} {predicate}", self.claim.name()))
    }

    fn classes(&self) -> Option<String> {
        let classes = &self.facts.storage().classes;
        let title =
            |class: &Class| format!("{}{}", class.object.name(), if class.is_default() { " (default)" } else { "" });
        (!classes.is_empty()).then(|| some(classes.iter().map(title)))
    }

    /// The finding on the class, for when it stops other workloads too.
    fn root(&self, name: &str, summary: String, finding: &Finding) -> Finding {
        Finding::new(&SHARED, Severity::Info, Subject::new("StorageClass", "", name), summary)
            .reason(finding.reason)
            .details("classes", self.classes())
            .details("message", self.event.map(|event| brief(event.text())))
            .cite(self.claim.cite_absent("spec.storageClassName"))
            .fixes(finding.fix.first().cloned())
            .verify(checks::is_bound(&self.claim.subject()))
    }

    fn missing_class(&self) -> Finding {
        let (name, storage) = (self.class, self.facts.storage());
        let near = storage.classes.iter().find(|class| similar::is_near_miss(name, class.object.name()));
        let working =
            || storage.classes.iter().filter(|it| it.provisioner().is_some()).max_by_key(|it| it.is_default());
        let model = near.or_else(working).map(|class| class.object);
        let create = match model {
            Some(model) => {
                let renamed = json!([{"op": "replace", "path": "/metadata", "value": {"name": name}}]);
                let rename = sh!("kubectl patch --local -f - --type=json -p {} -o json", renamed);
                Fix::run(
                    format!(
                        "If volumes like those of {} will do, create {name} as a copy of it; the claims then bind by themselves",
                        model.name()
                    ),
                    format!("{} -o json | {rename} | kubectl create -f -", kubectl("get", &model.subject())),
                )
            }
            None => Fix::run(
                format!("Create StorageClass {name}, and the claims bind by themselves. To list the classes"),
                "kubectl get storageclasses".into(),
            ),
        };
        let volumes = storage.volumes.iter().take(500).filter(|volume| volume.phase == "Available");
        let spare =
            volumes.into_iter().find(|volume| binding::misses(self.claim, volume) == [binding::Mismatch::Class]);
        let finding = self
            .says(format!("names StorageClass {name}, which does not exist"))
            .reason(Reason::ClaimClass)
            .value("class", name)
            .details("classes", self.classes())
            .details("note", near.map(|near| format!("{} exists, and may be what was meant", near.object.subject())))
            .cite(self.claim.cite_absent("spec.storageClassName"))
            .fix(create)
            .fixes(spare.map(|volume| mismatch::reclassify(volume, name)))
            .fix(Fix::advice(
                "To use another class, delete the unbound claim and create it again (in a StatefulSet, change volumeClaimTemplates)",
            ));
        let root = self.root(
            name,
            format!("StorageClass {name} does not exist, and several workloads' claims name it"),
            &finding,
        );
        finding.shares_cause(root)
    }

    fn no_class(&self) -> Finding {
        let (facts, claim) = (self.facts, self.claim);
        let dynamic = facts.storage().classes.iter().filter(|class| class.provisioner().is_some());
        let best = dynamic.max_by_key(|class| class.is_default());
        let is_opted_out = claim.spec.storage_class_name.is_some() && claim.known.is_all();
        let default = json!({"metadata": {"annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}});
        let fix = match best {
            Some(class) if !is_opted_out && !class.is_default() => Fix::run(
                format!("Make {} the default class; since 1.28, waiting claims then take it", class.object.name()),
                shell::patch(&class.object.subject(), "merge", &default),
            ),
            _ => Fix::run(
                "Add a PersistentVolume without a class, or create the claim again with a class. To list them",
                "kubectl get storageclasses".into(),
            ),
        };
        let cause = match is_opted_out {
            true => "asks for no StorageClass, and no PersistentVolume fits it",
            false => "has no StorageClass, and no PersistentVolume fits it",
        };
        // A volume that the input lacks could be the one that was meant.
        let is_decided = facts.coverage.is_complete("PersistentVolume", "") || !is_opted_out;
        let finding = self
            .says(cause)
            .reason(is_decided.then_some(Reason::ClaimClass))
            .details("classes", self.classes())
            .fix(fix);
        let root = self.root(
            "(default)",
            "No StorageClass is the default, and several workloads' claims name none".into(),
            &finding,
        );
        finding.shares_cause((!is_opted_out).then_some(root))
    }

    /// The volume suits the claim, so either the pod cannot go where the volume is, or nothing binds them.
    fn fits(&self, volume: &PersistentVolume) -> Finding {
        let (facts, name) = (self.facts, volume.object.name());
        match volume.spec.node_affinity.required.as_ref().filter(|_| facts.waits_for_pod(self.claim)) {
            Some(affinity) => {
                let nodes = facts.nodes.iter().filter(|node| volume.reaches(node)).take(5).map(|node| node.subject());
                self.says(format!(
                    "fits PersistentVolume {name}, which is only on {affinity}, and the pod cannot go there"
                ))
                .reason(Reason::VolumeZone)
                .cite(volume.object.cite("spec.nodeAffinity"))
                .fix(Fix::advice(format!(
                    "Let the pod run on a node with {affinity}, or add a volume on one of its nodes"
                )))
                .because_of(nodes, &[Effect::NodeDown, Effect::NodeCordoned])
            }
            None => self
                .says(format!("is not bound, though the input shows nothing against PersistentVolume {name}"))
                .fix(Fix::run(
                    "Compare the size, access modes and selector of the two",
                    format!(
                        "{} {} -o yaml",
                        kubectl("get", &self.claim.subject()),
                        shell::word(&volume.object.subject().kubectl_name())
                    ),
                ))
                .because_of([Component::ControllerManager.subject()], &[Effect::ControlPlaneDown]),
        }
    }

    fn not_provisioned(&self, class: Option<Class>) -> Finding {
        let (name, storage) = (self.class, self.facts.storage());
        let error =
            self.event.filter(|event| event.is_warning()).map_or(String::new(), |event| event.text().to_lowercase());
        let noted = self.claim.metadata.annotations.get("volume.kubernetes.io/storage-provisioner");
        let provisioner = class.and_then(|class| class.provisioner()).or(noted);
        let driver = provisioner.map_or_else(|| "its provisioner".into(), |name| format!("its provisioner {name}"));
        let recreate = |change: &str| {
            Fix::advice(format!("Delete the unbound claim, which holds no data, and create it again {change}"))
        };
        let modes = ["access mode", "accessmode", "volume capabilities", "multi_node", "readwritemany"];
        if modes.iter().any(|phrase| error.contains(phrase)) {
            let modes = some(&self.claim.spec.access_modes);
            let cause = format!("asks for the access mode {modes}, which StorageClass {name} does not offer");
            return self
                .says(cause)
                .reason(Reason::ClaimAccessMode)
                .fix(recreate("with a mode that the class offers, or another class"));
        }
        if error.contains("selector is not supported") {
            let cause =
                format!("has a selector that no PersistentVolume matches, and {driver} makes none for such a claim");
            return self.says(cause).reason(Reason::ClaimSelector).fix(recreate("without the selector"));
        }
        let state = if error.is_empty() { "does not answer" } else { "fails" };
        let is_known = provisioner.is_some() || self.event.is_some();
        let drivers: Vec<_> = provisioner.into_iter().flat_map(|name| storage.workloads_of(name)).cloned().collect();
        let repair = match error.is_empty() {
            true => format!("Check that {} is installed and runs", driver.replace("its ", "the ")),
            false => "Check the StorageClass's parameters, and the driver's permissions and quota in the storage \
                 system. It retries by itself. To read all its errors"
                .into(),
        };
        let finding = self
            .says(format!(
                "is not provisioned by StorageClass {name}{}",
                if is_known { format!(": {driver} {state}") } else { String::new() }
            ))
            .reason(is_known.then_some(Reason::Provisioner))
            .value("provisioner", provisioner)
            .cite(self.claim.cite_absent("spec.storageClassName"))
            .fix(Fix::run(repair, kubectl("describe", &self.claim.subject())))
            .perhaps_because_of(drivers.clone(), Effect::NO_PODS);
        let root = self.root(name, format!("StorageClass {name} provides no volumes: {driver} {state}"), &finding);
        finding.shares_cause(is_known.then(|| root.perhaps_because_of(drivers, Effect::NO_PODS)))
    }
}
