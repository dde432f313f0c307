//! This reads what `aws` and `az` print about EKS and AKS, from files of its own or from the middle of a ticket.
//!
//! Records are told by their fields. Many do not say what they are about: an EKS update names no node group. So each is
//! read with the command above it, and `settle` works out the rest once the whole snapshot is there.

mod aks;
mod cluster_name;
mod command;
mod eks;
mod field;
mod settle;
mod terminal;
mod trail;
mod update;

use foldhash::HashMap;

use self::command::CloudCommand;
use self::field::CloudField;
use crate::model::Snapshot;
use crate::model::cloud::managed::{Action, Health, Managed, Provider, ResourceKind, Target};
pub use settle::{pick, settle};

pub fn read(snapshot: &Snapshot) -> Managed {
    let mut found = Managed::default();
    let mut commands = HashMap::<_, Vec<_>>::default();
    for texts in snapshot.texts.chunk_by(|a, b| a.file == b.file) {
        commands.entry(texts[0].file).or_default().extend(terminal::read(texts, &mut found));
    }
    for record in &snapshot.records {
        let typed = commands.get(&record.origin.file).map_or(&[][..], Vec::as_slice);
        let above = typed[..typed.partition_point(|(line, _)| *line < record.origin.line)].last();
        terminal::document(&CloudField::of_record(record), above.and_then(|(_, command)| command.as_ref()), &mut found);
    }
    // An error of Azure that was saved alone does not say that it is of AKS. Beside a failed AKS resource, it is.
    if found.resources.iter().any(|it| it.target.provider == Provider::Aks && it.health == Health::Failed) {
        let target = Target::new(Provider::Aks, ResourceKind::Cluster, "");
        let assumed = CloudCommand { target, action: Some(Action::Update), version: String::new() };
        for texts in snapshot.texts.chunk_by(|a, b| a.file == b.file) {
            if commands[&texts[0].file].is_empty() && found.lines.iter().all(|(file, _)| *file != texts[0].file) {
                terminal::read_az_errors(texts, &assumed, &mut found);
            }
        }
    }
    found
}
