//! Opening inputs and walking the files in them. Archives are streamed: their paths and links never touch the disk.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use indicatif::{BinaryBytes, ProgressBar};

use super::Error;
use super::limits::{self, Limits};

/// Archives inside archives are opened this deep.
const MAX_LAYERS: usize = 6;
/// What a tar header may take, long names and extended attributes included.
const MAX_HEADER_SIZE: u64 = 1 << 20;

/// A path from the command line. A pipe is spooled, because evidence is read a second time.
#[derive(Debug)]
pub struct Input {
    pub name: String,
    place: Place,
}

#[derive(Debug)]
enum Place {
    Folder(PathBuf),
    File(File),
}

/// One file of an input, after any decompression.
pub struct Entry<'a> {
    /// The path inside the archive or folder; for a single file, as it was given.
    pub path: &'a str,
    /// The path of the archive that holds it: empty for the input itself, none for an input that is a single file.
    pub container: Option<&'a str>,
    pub reader: &'a mut dyn Read,
}

pub trait Visitor {
    fn file(&mut self, entry: Entry) -> ControlFlow<()>;

    /// Part of the input cannot be read.
    fn damage(&mut self, _path: &str, _reason: String) {}
}

impl<F: FnMut(Entry) -> ControlFlow<()>> Visitor for F {
    fn file(&mut self, entry: Entry) -> ControlFlow<()> {
        self(entry)
    }
}

impl Input {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let name = path.to_string_lossy().into_owned();
        let place = || match path {
            _ if name == "-" => spool(io::stdin().lock()).map(Place::File),
            _ if path.is_dir() => Ok(Place::Folder(path.into())),
            _ if path.is_file() => File::open(path).map(Place::File),
            _ => spool(File::open(path)?).map(Place::File),
        };
        match place() {
            Ok(place) => Ok(Self { name, place }),
            Err(source) => Err(Error::Open { name, source }),
        }
    }

    /// The bytes on disk, for a progress bar.
    pub fn size(&self) -> u64 {
        match &self.place {
            Place::File(file) => file.metadata().map_or(0, |metadata| metadata.len()),
            Place::Folder(root) => {
                files_below(root).flatten().filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum()
            }
        }
    }

    /// Visits every file, in the same order each time.
    pub fn walk(&self, limits: &Limits, progress: &ProgressBar, visitor: &mut dyn Visitor) -> Result<(), Error> {
        let (unpacked, entries) = (Cell::new(0), Cell::new(0));
        let mut walk = Walk { limits, visitor, unpacked: &unpacked, entries: &entries };
        let outcome = match &self.place {
            Place::Folder(root) => walk.folder(root, progress),
            Place::File(file) => {
                let mut file: &File = file;
                file.rewind().map_err(|source| Error::Open { name: self.name.clone(), source })?;
                walk.local(&self.name, None, file, progress)
            }
        };
        match outcome {
            Err(Stop::Refused(reason)) => Err(Error::Refused { name: self.name.clone(), reason }),
            Ok(()) | Err(Stop::Enough) => Ok(()),
        }
    }
}

fn spool(mut reader: impl Read) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut reader, &mut file)?;
    Ok(file)
}

fn files_below(root: &Path) -> impl Iterator<Item = Result<walkdir::DirEntry, walkdir::Error>> {
    let walker = walkdir::WalkDir::new(root).sort_by_file_name().into_iter();
    walker
        .filter_entry(|entry| entry.file_name() != ".git")
        .filter(|entry| entry.as_ref().map_or(true, |entry| !entry.file_type().is_dir()))
}

enum Stop {
    Enough,
    Refused(String),
}

struct Walk<'a> {
    limits: &'a Limits,
    visitor: &'a mut dyn Visitor,
    unpacked: &'a Cell<u64>,
    entries: &'a Cell<u64>,
}

impl Walk<'_> {
    fn folder(&mut self, root: &Path, progress: &ProgressBar) -> Result<(), Stop> {
        let relative = |path: &Path| {
            path.strip_prefix(root).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
        };
        for entry in files_below(root) {
            self.count_entry(0)?;
            match entry {
                Err(error) => self
                    .visitor
                    .damage(&error.path().map(relative).unwrap_or_default(), format!("cannot be read: {error}")),
                Ok(entry) if is_clutter(&relative(entry.path())) => {}
                // A link in an unpacked bundle could point at any file of the person who analyses it.
                Ok(entry) if !entry.file_type().is_file() => {
                    self.visitor.damage(&relative(entry.path()), "is a link or a device, so it was not read".into())
                }
                Ok(entry) => match File::open(entry.path()) {
                    Ok(file) => self.local(&relative(entry.path()), Some(""), &file, progress)?,
                    Err(error) => self.visitor.damage(&relative(entry.path()), format!("cannot be read: {error}")),
                },
            }
        }
        Ok(())
    }

    fn local(&mut self, path: &str, container: Option<&str>, file: &File, progress: &ProgressBar) -> Result<(), Stop> {
        self.unwrap(path, container, &mut progress.wrap_read(file), 0)
    }

    /// Takes off one layer of compression or archive, or visits a file that has none left.
    fn unwrap(&mut self, path: &str, container: Option<&str>, reader: &mut dyn Read, layer: usize) -> Result<(), Stop> {
        let (head, mut reader) = peek(reader, 512);
        let inside = if container.is_some() { path } else { "" };
        let mut decoder: Box<dyn Read> = match &head[..] {
            _ if layer > MAX_LAYERS => {
                return Err(Stop::Refused(format!("{path} nests archives more than {MAX_LAYERS} deep")));
            }
            [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(reader)),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Box::new(liblzma::read::XzDecoder::new_multi_decoder(reader)),
            // The second form is a skippable frame, with which pzstd starts.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Box::new(zstd_decoder(reader).map_err(|error| Stop::Refused(error.to_string()))?)
            }
            [b'P', b'K', 3, 4, ..] => return self.zip(path, inside, &mut reader, layer),
            _ if head.get(257..262) == Some(b"ustar") => return self.tar(path, inside, &mut reader, layer),
            _ => return self.leaf(path, container, &mut reader),
        };
        self.unwrap(path, container, &mut decoder, layer + 1)
    }

    fn leaf(&mut self, path: &str, container: Option<&str>, reader: &mut dyn Read) -> Result<(), Stop> {
        let allowed = self.limits.unpacked_size.saturating_sub(self.unpacked.get()).saturating_add(1);
        let mut reader = reader.take(allowed);
        let flow = self.visitor.file(Entry { path, container, reader: &mut reader });
        self.charge(allowed - reader.limit())?;
        if flow.is_break() { Err(Stop::Enough) } else { Ok(()) }
    }

    fn tar(&mut self, path: &str, inside: &str, reader: &mut dyn Read, layer: usize) -> Result<(), Stop> {
        let allowance = Cell::new(MAX_HEADER_SIZE);
        let mut archive = tar::Archive::new(Rationed { reader, allowance: &allowance });
        let mut members = archive.entries().map_err(|error| Stop::Refused(error.to_string()))?;
        let broken = loop {
            let member = match members.next() {
                Some(Ok(member)) => member,
                Some(Err(error)) => break Some(error),
                None => break None,
            };
            self.count_entry(member.size())?;
            allowance.set(u64::MAX);
            let name = member_path(inside, &String::from_utf8_lossy(&member.path_bytes()));
            let is_wanted = member.header().entry_type().is_file() && !is_clutter(&name);
            let mut member = Exact { left: member.size(), reader: member };
            if is_wanted {
                self.unwrap(&name, Some(inside), &mut member, layer + 1)?;
            }
            match io::copy(&mut member, &mut io::sink()) {
                Ok(unread) => self.charge(unread)?,
                Err(error) => break Some(error),
            }
            allowance.set(MAX_HEADER_SIZE);
        };
        // A compressor's checksum comes after the archive's end.
        let broken =
            broken.or_else(|| io::copy(&mut archive.into_inner().take(MAX_HEADER_SIZE / 2), &mut io::sink()).err());
        if let Some(error) = broken {
            self.visitor
                .damage(path, format!("the archive is cut off or corrupt ({error}); what comes before that was read"));
        }
        Ok(())
    }

    /// A zip's directory is at its end, so it is read from a spooled copy.
    fn zip(&mut self, path: &str, inside: &str, reader: &mut dyn Read, layer: usize) -> Result<(), Stop> {
        let mut file =
            tempfile::tempfile().map_err(|error| Stop::Refused(format!("no temporary file can be made: {error}")))?;
        // A failed copy shows below as a cut-off zip.
        let _ = io::copy(&mut reader.take(self.limits.unpacked_size), &mut file);
        if let Ok(mut archive) = zip::ZipArchive::new(&file) {
            for index in 0..archive.len() {
                match archive.by_index(index) {
                    Ok(member) => self.zip_member(inside, member, layer)?,
                    Err(error) => {
                        self.visitor.damage(path, format!("entry {index} of the zip cannot be read: {error}"))
                    }
                }
            }
            return Ok(());
        }
        self.visitor.damage(path, "the zip is cut off or corrupt; the files before the damage were read".into());
        let _ = file.rewind();
        let mut stream = io::BufReader::new(file);
        while let Ok(Some(member)) = zip::read::read_zipfile_from_stream(&mut stream) {
            self.zip_member(inside, member, layer)?;
        }
        Ok(())
    }

    fn zip_member(
        &mut self,
        inside: &str,
        mut member: zip::read::ZipFile<impl Read>,
        layer: usize,
    ) -> Result<(), Stop> {
        self.count_entry(member.size())?;
        // Windows PowerShell writes backslashes.
        let name = member_path(inside, &String::from_utf8_lossy(member.name_raw()).replace('\\', "/"));
        if member.is_file() && !is_clutter(&name) {
            self.unwrap(&name, Some(inside), &mut member, layer + 1)
        } else {
            Ok(())
        }
    }

    /// Counts an entry, and refuses at once one whose stated size is too much.
    fn count_entry(&self, stated_size: u64) -> Result<(), Stop> {
        self.entries.set(self.entries.get() + 1);
        if self.entries.get() > self.limits.entries {
            return Err(Stop::Refused(limits::past("entries", self.limits.entries, "max-entries")));
        }
        self.check_size(self.unpacked.get().saturating_add(stated_size))
    }

    fn charge(&self, bytes: u64) -> Result<(), Stop> {
        self.unpacked.set(self.unpacked.get().saturating_add(bytes));
        self.check_size(self.unpacked.get())
    }

    fn check_size(&self, total: u64) -> Result<(), Stop> {
        match total > self.limits.unpacked_size {
            true => Err(Stop::Refused(limits::past(
                "unpacked size",
                BinaryBytes(self.limits.unpacked_size),
                "max-unpacked-size",
            ))),
            false => Ok(()),
        }
    }
}

fn zstd_decoder(reader: impl Read) -> io::Result<impl Read> {
    let mut decoder = zstd::Decoder::new(reader)?;
    // Enough for `zstd --long=30`.
    decoder.window_log_max(30)?;
    Ok(decoder)
}

fn member_path(inside: &str, name: &str) -> String {
    let name = name.trim_start_matches("./");
    if inside.is_empty() { name.into() } else { format!("{inside}/{name}") }
}

/// What macOS adds to archives and folders.
fn is_clutter(path: &str) -> bool {
    path.split('/').any(|part| part.starts_with("._") || part == "__MACOSX" || part == ".DS_Store")
}

/// The first bytes of a stream, and the whole stream again. An error is delivered in its place in the stream.
pub fn peek<R: Read>(mut reader: R, len: u64) -> (Vec<u8>, impl Read) {
    let mut head = Vec::new();
    let error = reader.by_ref().take(len).read_to_end(&mut head).err();
    (head.clone(), io::Cursor::new(head).chain(Failing(error)).chain(reader))
}

struct Failing(Option<io::Error>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.as_ref().map_or(Ok(0), |error| Err(io::Error::new(error.kind(), error.to_string())))
    }
}

/// Fails when the stream ends before its stated size, which the tar reader passes over in silence.
struct Exact<R> {
    reader: R,
    left: u64,
}

impl<R: Read> Read for Exact<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.reader.read(buffer)?;
        self.left = self.left.saturating_sub(read as u64);
        if read == 0 && self.left > 0 && !buffer.is_empty() {
            Err(io::ErrorKind::UnexpectedEof.into())
        } else {
            Ok(read)
        }
    }
}

/// Keeps the tar reader from loading a huge header into memory.
struct Rationed<'a> {
    reader: &'a mut dyn Read,
    allowance: &'a Cell<u64>,
}

impl Read for Rationed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.reader.read(buffer)?;
        let left = self
            .allowance
            .get()
            .checked_sub(read as u64)
            .ok_or_else(|| io::Error::other("a header is larger than 1 MiB"))?;
        self.allowance.set(left);
        Ok(read)
    }
}

/// UTF-8 without a byte order mark, from UTF-8 or UTF-16.
pub fn decoded<R: Read>(reader: R) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader)
}
