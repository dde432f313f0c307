//! This module reads pastes again and masks them. They go into the bundle as text, because in YAML the fields that a
//! paste does not show would read as empty.

use itertools::Itertools;

use crate::input::reread::Sources;
use crate::input::{self, text};
use crate::mask::Tally;
use crate::model::{FileId, Origin, Snapshot};

pub struct MaskedPaste {
    pub file: FileId,
    pub masked: text::Masked,
    pub tally: Tally,
}

pub fn read(snapshot: &Snapshot, sources: Sources) -> Result<Vec<MaskedPaste>, input::Error> {
    let files =
        snapshot.pastes.iter().map(|file| Origin { file: *file, offset: 0, len: u32::MAX, line: 1 }).collect_vec();
    let mut pastes = Vec::new();
    sources.stream(&files, |Origin { file, .. }, reader| {
        let (mut bytes, mut tally) = (Vec::new(), Tally::default());
        // A file that breaks off is already named as damage.
        let _ = reader.read_to_end(&mut bytes);
        let masked = text::masked(
            &sources.dataset.file(file).path,
            &String::from_utf8_lossy(&bytes),
            sources.limits,
            &mut tally,
        );
        pastes.push(MaskedPaste { file, masked, tally });
    })?;
    Ok(pastes)
}
