//! This module walks folders and archives down to plain files. Archives are streamed, so their paths and links never
//! touch the disk.

mod packing;
mod tally;
mod tar;
mod zip;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use indicatif::ProgressBar;

use super::stream::{self, Entry, Visitor};
use super::{Keys, layout};
use packing::Packing;
pub use tally::{Stop, Tally};

/// Layers of compression and archive are opened this deep.
const MAX_LAYERS: usize = 8;

pub struct Walk<'a> {
    pub tally: &'a Tally,
    pub progress: &'a ProgressBar,
    pub keys: &'a Keys,
    pub visitor: &'a mut dyn Visitor,
    pub root_is_sosreport: bool,
}

/// Where a stream is in its input.
#[derive(Clone, Copy)]
struct Location<'a> {
    path: &'a str,
    container: Option<&'a str>,
    layer: usize,
}

impl<'a> Location<'a> {
    /// What the members of an archive here call their container.
    fn as_container(self) -> &'a str {
        if self.container.is_some() { self.path } else { "" }
    }

    fn member_path(self, name: &str) -> String {
        let name = name.trim_start_matches("./");
        if self.container.is_some() { format!("{}/{name}", self.path) } else { name.into() }
    }
}

pub fn files_below(root: &Path) -> impl Iterator<Item = Result<walkdir::DirEntry, walkdir::Error>> {
    let walker = walkdir::WalkDir::new(root).sort_by_file_name().into_iter();
    walker
        .filter_entry(|entry| entry.file_name() != ".git")
        .filter(|entry| entry.as_ref().map_or(true, |entry| entry.depth() > 0 && !entry.file_type().is_dir()))
}

impl Walk<'_> {
    pub fn folder(&mut self, root: &Path) -> Result<(), Stop> {
        let relative = |path: &Path| {
            path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
        };
        self.root_is_sosreport = root.join("sos_commands").is_dir();
        for entry in files_below(root) {
            self.tally.count_entry(0)?;
            let path = entry.as_ref().map_or_else(|error| error.path(), |entry| Some(entry.path()));
            let path = path.map(relative).unwrap_or_default();
            match entry.map_err(Into::into).and_then(|entry| open_regular(&entry)) {
                _ if is_clutter(&path) => {}
                Ok(Some(file)) => self.local(&path, Some(""), &file)?,
                Ok(None) => self.link(&path),
                Err(error) => self.visitor.damage(&path, format!("it cannot be read: {error}")),
            }
        }
        Ok(())
    }

    pub fn local(&mut self, path: &str, container: Option<&str>, file: &File) -> Result<(), Stop> {
        let location = Location { path, container, layer: 0 };
        let (head, mut reader) = stream::peek(self.progress.wrap_read(file), packing::SNIFF_SIZE);
        match Packing::of(&head) {
            Packing::Zip => self.zip(location, self.progress.wrap_read(file)),
            _ => self.unwrap(location, &mut reader),
        }
    }

    /// Takes off one layer of compression or archive, or visits a file that has none left.
    fn unwrap(&mut self, location: Location, reader: &mut dyn Read) -> Result<(), Stop> {
        if location.layer > MAX_LAYERS {
            return Err(Stop::Refused(format!("{} nests archives more than {MAX_LAYERS} deep", location.path)));
        }
        let (head, mut reader) = stream::peek(reader, packing::SNIFF_SIZE);
        // Inner packed bytes count too: layers of empty frames unpack to nothing, and take for ever.
        let mut metered = self.tally.meter(&mut reader);
        let is_host_file = location.container.is_some() && layout::is_host_file(location.path, self.root_is_sosreport);
        match if is_host_file { Packing::None } else { Packing::of(&head) } {
            Packing::None => {
                let entry =
                    Entry { path: location.path, container: location.container, is_host_file, reader: &mut metered };
                let flow = self.visitor.file(entry);
                self.tally.check_size(0)?;
                return if flow.is_break() { Err(Stop::Enough) } else { Ok(()) };
            }
            Packing::Tar => self.tar(location, &mut reader)?,
            Packing::Zip => self.spooled_zip(location, &mut metered)?,
            Packing::Compressed(codec) => {
                let packed: &mut dyn Read = if location.layer == 0 { &mut reader } else { &mut metered };
                let mut decoder = codec
                    .decoder(packed, self.visitor.wants_damage())
                    .map_err(|error| Stop::Refused(error.to_string()))?;
                self.unwrap(Location { layer: location.layer + 1, ..location }, &mut decoder)?;
            }
            Packing::Encrypted(scheme) => match self.keys.decrypt(scheme, &mut reader) {
                Ok(mut plain) => self.unwrap(Location { layer: location.layer + 1, ..location }, &mut plain)?,
                Err(reason) if location.container.is_none() => return Err(Stop::Refused(reason)),
                Err(reason) => self.visitor.damage(location.path, reason),
            },
            Packing::Unsupported(name) => {
                let reason = format!("it is packed with {name}, which inquest cannot open; unpack it first");
                self.visitor.damage(location.path, reason);
            }
        }
        self.tally.check_size(0)
    }

    fn member(&mut self, archive: Location, path: &str, reader: &mut dyn Read) -> Result<(), Stop> {
        self.unwrap(Location { path, container: Some(archive.as_container()), layer: archive.layer + 1 }, reader)
    }

    /// A link could point at any file of the person who analyses the bundle, so none is followed.
    fn link(&mut self, path: &str) {
        // A troubleshoot bundle links to the logs that it holds elsewhere, and a sosreport has the machine's links.
        if !path.ends_with(".log") && !self.root_is_sosreport && !layout::is_in_sosreport(path) {
            self.visitor.damage(path, "it is a link or a device, so it was not read".into());
        }
    }
}

fn open_regular(entry: &walkdir::DirEntry) -> std::io::Result<Option<File>> {
    entry.file_type().is_file().then(|| File::open(entry.path())).transpose()
}

/// What macOS and git add to archives and folders.
fn is_clutter(path: &str) -> bool {
    path.split('/').any(|part| part.starts_with("._") || matches!(part, "__MACOSX" | ".DS_Store" | ".git"))
}
