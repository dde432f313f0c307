//! Explains what is wrong with the PersistentVolume that comes nearest to suiting a claim.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use crate::facts::binding::{Mismatch, class_of};
use crate::facts::volumes::PersistentVolume;
use crate::model::{Claim, Finding, Fix, Found, Reason};

use crate::rules::pod::commands::with_manager;
use crate::wording::shell;
use crate::wording::words::failure;

pub fn explain(
    claim: &Found<Claim>,
    volume: &PersistentVolume,
    misses: &[Mismatch],
    start: &dyn Fn(String) -> Finding,
) -> Finding {
    let pair = ClaimAndVolume { claim, volume };
    let causes = misses.iter().map(|miss| pair.cause(*miss)).join(", and ");
    let name = volume.object.name();
    let finding = start(format!("no PersistentVolume fits claim {}. The nearest, {name}, {causes}", claim.name()))
        .reason(misses.first().map(|miss| reason(*miss)))
        .value("volume", name)
        .related([volume.object.subject()]);
    misses.iter().fold(finding, |finding, miss| {
        let (asked, offered) = fields(*miss);
        let fix = pair.fix(*miss);
        let fix = match misses.len() == 1 && fix.command.is_some() {
            true => fix.outcome(format!("claim {} binds to {name}", claim.name())),
            false => fix,
        };
        finding
            .cite_all(asked.filter(|field| claim.knows(field)).map(|field| claim.cite_absent(field)))
            .cite(volume.object.cite_absent(offered))
            .fix(fix)
    })
}

fn reason(miss: Mismatch) -> Reason {
    match miss {
        Mismatch::Capacity => Reason::ClaimCapacity,
        Mismatch::AccessMode | Mismatch::VolumeMode => Reason::ClaimAccessMode,
        Mismatch::Selector => Reason::ClaimSelector,
        Mismatch::Taken | Mismatch::Deleted => Reason::VolumeTaken,
        Mismatch::Class | Mismatch::AttributesClass => Reason::ClaimClass,
    }
}

/// The claim's field and the volume's.
fn fields(miss: Mismatch) -> (Option<&'static str>, &'static str) {
    match miss {
        Mismatch::Capacity => (Some("spec.resources.requests.storage"), "spec.capacity.storage"),
        Mismatch::AccessMode => (Some("spec.accessModes"), "spec.accessModes"),
        Mismatch::VolumeMode => (Some("spec.volumeMode"), "spec.volumeMode"),
        Mismatch::AttributesClass => (Some("spec.volumeAttributesClassName"), "spec.volumeAttributesClassName"),
        Mismatch::Selector => (Some("spec.selector"), "metadata.labels"),
        Mismatch::Taken => (None, "spec.claimRef.name"),
        Mismatch::Deleted => (None, "metadata.deletionTimestamp"),
        Mismatch::Class => (Some("spec.storageClassName"), "spec.storageClassName"),
    }
}

pub fn reclassify(volume: &PersistentVolume, class: &str) -> Fix {
    let text = format!("If volume {} is meant for this claim, give it the claim's class", volume.object.name());
    patch_volume(volume, text, json!({"spec": {"storageClassName": class}}))
}

fn patch_volume(volume: &PersistentVolume, text: String, patch: Value) -> Fix {
    Fix::run(with_manager(text, Some(&volume.object.metadata)), shell::patch(&volume.object.subject(), "merge", &patch))
}

struct ClaimAndVolume<'p, 'a> {
    claim: &'p Found<Claim>,
    volume: &'p PersistentVolume<'a>,
}

impl ClaimAndVolume<'_, '_> {
    fn cause(&self, miss: Mismatch) -> String {
        let (wanted, offered) = (&self.claim.spec, &self.volume.spec);
        let class = |name: &str| if name.is_empty() { "no class".into() } else { format!("class {name}") };
        let mode = |name: &str| if name == "Block" { "Block" } else { "Filesystem" };
        match miss {
            Mismatch::Capacity => {
                let [has, asked] =
                    [&offered.capacity, &wanted.resources.requests].map(|it| it.get("storage").unwrap_or("0"));
                format!("has {has} where the claim asks for {asked}")
            }
            Mismatch::AccessMode => {
                format!(
                    "offers {} where the claim asks for {}",
                    offered.access_modes.join(", "),
                    wanted.access_modes.join(", ")
                )
            }
            Mismatch::VolumeMode => {
                format!(
                    "has the mode {} where the claim asks for {}",
                    mode(&offered.volume_mode),
                    mode(&wanted.volume_mode)
                )
            }
            Mismatch::Selector => {
                let (labels, selector) = (self.volume.object.labels(), wanted.selector.clone().unwrap_or_default());
                let unmet =
                    selector.clauses().filter(|clause| !clause.matches(labels)).map(|clause| failure(&clause, labels));
                format!("{} where the claim selects {selector}", unmet.format(" and "))
            }
            Mismatch::Taken => {
                let holder = offered.claim_ref.as_ref();
                let holder = holder.map_or("another claim".into(), |it| format!("claim {}/{}", it.namespace, it.name));
                match self.volume.phase {
                    "Bound" => format!("is bound to {holder}"),
                    "Released" | "Failed" => format!("was released by the deleted {holder} and still names it"),
                    _ => format!("is reserved for {holder}"),
                }
            }
            Mismatch::AttributesClass => format!(
                "has {} in volumeAttributesClassName where the claim has {}",
                class(&offered.volume_attributes_class_name),
                class(&wanted.volume_attributes_class_name)
            ),
            Mismatch::Deleted => "is being deleted".into(),
            Mismatch::Class => {
                format!("has {} where the claim has {}", class(self.volume.class()), class(class_of(self.claim)))
            }
        }
    }

    fn fix(&self, miss: Mismatch) -> Fix {
        let (wanted, offered) = (&self.claim.spec, &self.volume.spec);
        let patch = |text, patch| patch_volume(self.volume, text, patch);
        let recreate = "delete the unbound claim, which holds no data, and create it again";
        match miss {
            Mismatch::Capacity => {
                let [has, asked] =
                    [&offered.capacity, &wanted.resources.requests].map(|it| it.get("storage").unwrap_or("0"));
                let text = format!(
                    "To ask for {has}, {recreate}. Or, only if the disk behind the volume does hold {asked}, say so"
                );
                patch(text, json!({"spec": {"capacity": {"storage": asked}}}))
            }
            Mismatch::AccessMode => {
                let is_exclusive =
                    wanted.access_modes.iter().chain(&offered.access_modes).any(|it| it == "ReadWriteOncePod");
                let kept = offered.access_modes.iter().filter(|_| !is_exclusive);
                let (asked, all) =
                    (wanted.access_modes.join(", "), kept.chain(&wanted.access_modes).unique().collect_vec());
                let text = format!(
                    "To ask for the volume's mode, {recreate}. Or, only if the storage supports {asked}, say so"
                );
                patch(text, json!({"spec": {"accessModes": all}}))
            }
            Mismatch::Selector => {
                let clauses = wanted.selector.iter().flat_map(|selector| selector.clauses());
                let labels = clauses.filter(|clause| !clause.matches(self.volume.object.labels())).map(|clause| {
                    let value = clause.values.first().filter(|_| clause.operator == "In").map(|value| value.as_str());
                    (clause.key.to_string(), json!(value.or((clause.operator == "Exists").then_some(""))))
                });
                let text = "If the volume is meant for this claim, give it the labels that the claim selects".into();
                patch(text, json!({"metadata": {"labels": labels.collect::<Map<_, _>>()}}))
            }
            Mismatch::Taken if self.volume.phase == "Bound" => Fix::advice(
                "A volume serves one claim. Add another PersistentVolume, or have the pod use the claim that has this one",
            ),
            Mismatch::Taken => {
                let own = json!({"namespace": self.claim.namespace(), "name": self.claim.name(), "uid": null, "resourceVersion": null});
                let text =
                    "Only if this claim may have the data that is on the volume, reserve it for the claim".into();
                patch(text, json!({"spec": {"claimRef": own}}))
            }
            Mismatch::Class => reclassify(self.volume, class_of(self.claim)),
            Mismatch::VolumeMode => Fix::advice(format!("To ask for the volume's mode, {recreate}")),
            Mismatch::AttributesClass => Fix::advice(format!("To ask for the volume's attributes class, {recreate}")),
            Mismatch::Deleted => Fix::advice("Add another PersistentVolume"),
        }
    }
}
