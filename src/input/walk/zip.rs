//! This module reads a zip by its directory or, when that is lost, from its start.

use std::io::{self, BufReader, Read, Seek};

use zip::ZipArchive;
use zip::read::{ZipFile, read_zipfile_from_stream};

use super::{Location, Stop, Walk, is_clutter};
use crate::input::stream::Breakage;

impl Walk<'_> {
    /// The directory is at the end, so a zip inside something else is copied to a nameless temporary file.
    pub(super) fn spooled_zip(&mut self, location: Location, reader: &mut dyn Read) -> Result<(), Stop> {
        let mut file =
            tempfile::tempfile().map_err(|error| Stop::Refused(format!("no temporary file can be made: {error}")))?;
        // A failed copy shows as a cut-off zip.
        let _ = io::copy(reader, &mut file);
        self.tally.check_size(0)?;
        self.zip(location, file)
    }

    pub(super) fn zip(&mut self, location: Location, file: impl Read + Seek) -> Result<(), Stop> {
        let mut file = BufReader::new(file);
        let Ok(mut archive) = ZipArchive::new(&mut file) else { return self.salvage_zip(location, file) };
        for index in 0..archive.len() {
            match archive.by_index(index) {
                Ok(mut member) => self.zip_member(location, &mut member)?,
                Err(error) => {
                    self.tally.count_entry(0)?;
                    self.visitor
                        .damage(location.path, format!("entry {} of the zip cannot be read: {error}", index + 1));
                    self.visitor.broken(location.as_container(), Breakage::CutOff);
                }
            }
        }
        Ok(())
    }

    fn salvage_zip(&mut self, location: Location, mut file: impl Read + Seek) -> Result<(), Stop> {
        self.visitor.damage(location.path, "the archive is cut off; what comes before the cut was read".into());
        let _ = file.rewind();
        while let Ok(Some(mut member)) = read_zipfile_from_stream(&mut file) {
            self.zip_member(location, &mut member)?;
        }
        self.visitor.broken(location.as_container(), Breakage::CutOff);
        Ok(())
    }

    fn zip_member(&mut self, location: Location, member: &mut ZipFile<impl Read>) -> Result<(), Stop> {
        self.tally.count_entry(member.size())?;
        // Windows PowerShell writes backslashes.
        let path = location.member_path(&String::from_utf8_lossy(member.name_raw()).replace('\\', "/"));
        match member {
            _ if member.is_dir() || is_clutter(&path) => {}
            _ if member.is_symlink() => self.link(&path),
            _ => self.member(location, &path, member)?,
        }
        Ok(())
    }
}
