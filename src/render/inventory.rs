//! This module prints what the inputs hold, for `inspect`.

use std::collections::BTreeMap;
use std::io;

use indicatif::BinaryBytes;
use itertools::Itertools;

use super::terminal::{BOLD, DIM, GOOD, PLAIN, Page, severity_style, table};
use crate::input::Integrity;
use crate::model::{Extent, SOME_NAMESPACES, Severity, clock};
use crate::replay::inventory::{BundleFacts, Inventory, KindFacts, SnapshotFacts};
use crate::wording::words::{brief, count, some};

/// Without `verbose`, only the latest snapshot is listed kind by kind.
pub fn inventory(page: &mut Page, inventory: &Inventory, verbose: bool) -> io::Result<()> {
    for gap in inventory.snapshots.iter().flat_map(|snapshot| &snapshot.gaps).filter(|gap| gap.damage).unique() {
        page.row((severity_style(Severity::Warning), "damaged"), PLAIN, format!("{}: {}", gap.about, gap.reason))?;
    }
    let size: u64 = inventory.files.iter().map(|file| file.size).sum();
    page.row(
        (DIM, "contents"),
        PLAIN,
        format!(
            "{}, {}, {} unpacked",
            count(inventory.snapshots.len(), "snapshot"),
            count(inventory.files.len(), "file"),
            BinaryBytes(size)
        ),
    )?;
    if inventory.bundles.is_empty() {
        page.row(
            (DIM, "manifest"),
            PLAIN,
            "none, so coverage is inferred from the files and there are no checksums to compare",
        )?;
    }
    inventory.bundles.iter().try_for_each(|facts| bundle(page, facts, verbose))?;
    page.blank()?;
    for (index, facts) in inventory.snapshots.iter().enumerate() {
        snapshot(page, facts, verbose || index + 1 == inventory.snapshots.len(), verbose)?;
    }
    unread(page, inventory, verbose)?;
    if verbose {
        page.blank()?;
        let rows = inventory
            .files
            .iter()
            .map(|file| vec![file.sha256.clone().unwrap_or_default(), file.size.to_string(), file.path.clone()]);
        table(page.out, [["SHA-256", "BYTES", "FILE"].map(String::from).into()].into_iter().chain(rows))?;
    }
    Ok(())
}

/// Without `verbose`, a folder in which nothing was read stands for its files.
fn unread(page: &mut Page, inventory: &Inventory, verbose: bool) -> io::Result<()> {
    let folders = |path: &'_ str| path.match_indices('/').map(|(end, _)| end + 1).collect_vec();
    let (read, unread): (Vec<_>, Vec<_>) = inventory.files.iter().partition(|file| file.read);
    let in_use: foldhash::HashSet<&str> = (read.iter().filter(|file| file.size > 0))
        .flat_map(|file| folders(&file.path).into_iter().map(|end| &file.path[..end]))
        .collect();
    let mut places: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for path in unread.iter().map(|file| &*file.path) {
        let mut around = folders(path).into_iter().map(|end| &path[..end]);
        places
            .entry(around.find(|folder| !verbose && !in_use.contains(folder)).unwrap_or(path))
            .or_default()
            .push(path);
    }
    if !places.is_empty() {
        page.blank()?;
    }
    places.iter().try_for_each(|(place, paths)| match paths[..] {
        [path] => page.row((DIM, "unread"), PLAIN, path),
        _ => page.row((DIM, "unread"), PLAIN, format!("{place} ({})", count(paths.len(), "file"))),
    })
}

fn bundle(page: &mut Page, facts: &BundleFacts, verbose: bool) -> io::Result<()> {
    let interrupted = if facts.interrupted { ", interrupted" } else { "" };
    page.row(
        (DIM, "bundle"),
        PLAIN,
        format!("{}: format {}, written by {}{interrupted}", facts.input, facts.format_version, facts.collector),
    )?;
    match facts.checksums.values().filter(|&&state| state != Integrity::Intact).count() {
        0 => page.row((DIM, "checksums"), GOOD, format!("all {} match the manifest", facts.checksums.len()))?,
        wrong => page.row(
            (DIM, "checksums"),
            severity_style(Severity::Critical),
            format!("{wrong} of {} do not match the manifest", facts.checksums.len()),
        )?,
    }
    let masked = facts
        .masked
        .iter()
        .filter(|(_, number)| **number > 0)
        .map(|(category, number)| format!("{number} {category}"))
        .join(", ");
    page.row((DIM, "masked"), PLAIN, if masked.is_empty() { "nothing needed it" } else { &masked })?;
    match facts.failed_reads.len() {
        0 => Ok(()),
        failed if !verbose => page.row(
            (DIM, "failed"),
            PLAIN,
            format!("{}; --verbose gives the commands and errors", count(failed, "read")),
        ),
        _ => facts.failed_reads.iter().try_for_each(|read| {
            page.row((DIM, &read.status), PLAIN, format!("{}: {}", read.command.join(" "), brief(&read.stderr)))
        }),
    }
}

fn snapshot(page: &mut Page, facts: &SnapshotFacts, in_full: bool, verbose: bool) -> io::Result<()> {
    let objects = count(facts.kinds.iter().map(|kind| kind.objects).sum(), "object");
    let parts = [
        facts.at.map(clock::long),
        facts.cluster.clone(),
        facts.server_version.clone(),
        Some(format!("{objects}, {}", count(facts.logs, "log"))),
    ];
    page.line(BOLD, parts.into_iter().flatten().join(" · "))?;
    if !in_full {
        return Ok(());
    }
    let is_cloud = |kind: &KindFacts| kind.kind.contains('/');
    let (none, listed): (Vec<_>, Vec<_>) =
        facts.kinds.iter().partition(|kind| kind.objects == 0 && kind.coverage == Extent::Complete && !is_cloud(kind));
    let (none_so_far, listed): (Vec<_>, Vec<_>) = listed
        .into_iter()
        .partition(|kind| kind.objects == 0 && kind.reason.as_deref() == Some(SOME_NAMESPACES) && !verbose);
    let rows = listed.iter().map(|kind| {
        vec![kind.kind.clone(), if is_cloud(kind) { "-".into() } else { kind.objects.to_string() }, coverage(kind)]
    });
    table(page.out, [["KIND", "OBJECTS", "COVERAGE"].map(String::from).into()].into_iter().chain(rows))?;
    let groups = [("Read, and there are none", none), ("None in the namespaces that were read", none_so_far)];
    groups.iter().filter(|(_, kinds)| !kinds.is_empty()).try_for_each(|(heading, kinds)| {
        let names = kinds.iter().map(|kind| &kind.kind);
        page.line(DIM, format!("{heading}: {}.", if verbose { { names }.join(", ") } else { some(names) }))
    })
}

fn coverage(kind: &KindFacts) -> String {
    let reason = kind.reason.as_deref().unwrap_or_default();
    match kind.coverage {
        Extent::Complete => "complete".into(),
        Extent::Partial if kind.complete_in.is_empty() => format!("partial: {reason}"),
        Extent::Partial => format!("partial: {reason}; complete in {}", some(&kind.complete_in)),
        Extent::NotCollected if reason == "not collected" => reason.into(),
        Extent::NotCollected => format!("not collected: {reason}"),
    }
}
