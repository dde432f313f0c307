//! This module looks up the lines that findings cite.

use std::collections::BTreeSet;

use anstream::adapter::strip_str;

use super::Error;
use super::readers::READERS;
use super::reread::Sources;
use crate::model::{Evidence, FileId};

/// Fills in the file, line and quote of each citation, masked.
pub fn resolve<'a>(sources: Sources, evidence: impl IntoIterator<Item = &'a mut Evidence>) -> Result<(), Error> {
    let mut cited: Vec<_> = evidence.into_iter().collect();
    cited.iter_mut().for_each(|cited| cited.file.clone_from(&sources.dataset.file(cited.origin.file).path));
    // Colour codes go before masking, as they would part a secret from its name.
    let mut coloured = BTreeSet::new();
    for cited in cited.iter_mut().filter(|cited| cited.quote.contains('\u{1b}')) {
        cited.quote = strip_str(&cited.quote).to_string();
        coloured.insert(cited.origin.file);
    }
    let unlocated = cited.iter_mut().map(|cited| &mut **cited).collect();
    READERS.iter().try_fold(unlocated, |cited, reader| reader.locate(sources, cited))?;
    let is_paste = |file: &FileId| sources.dataset.snapshots.iter().any(|snapshot| snapshot.pastes.contains(file));
    let cleaned: BTreeSet<_> = cited.iter().map(|cited| cited.origin.file).collect();
    let cleaned: BTreeSet<_> = cleaned.iter().filter(|file| coloured.contains(file) || is_paste(file)).collect();
    cited.retain(|cited| cleaned.contains(&cited.origin.file) && !cited.quote.is_empty());
    super::text::fit_quotes(sources, cited)
}
