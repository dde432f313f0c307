//! This reader takes a container's log, in a file whose path says whose it is.

use std::io::Read;

use crate::input::reader::{Opened, Parsed, Reader, Sink};
use crate::input::reread::Sources;
use crate::input::{Error, layout, locate};
use crate::model::log::Scan;
use crate::model::{Evidence, Origin};

pub struct Logs;

impl Reader for Logs {
    fn recognises(&self, path: &str, _: &[u8]) -> bool {
        layout::log_source(path).is_some()
    }

    fn read(&self, file: Opened, stream: &mut dyn Read, sink: &mut dyn Sink) {
        let Some(source) = layout::log_source(file.path) else { return };
        let origin = Origin { file: file.id, offset: 0, len: u32::MAX, line: 1 };
        sink.take(Parsed::Log { source, origin, scan: Scan::of(stream, 1) });
    }

    /// A line of a log or of any other text is cited with its words, which only need masking.
    fn locate<'e>(&self, _: Sources, cited: Vec<&'e mut Evidence>) -> Result<Vec<&'e mut Evidence>, Error> {
        let (others, lines): (Vec<_>, Vec<_>) = cited.into_iter().partition(|cited| cited.quote.is_empty());
        lines.into_iter().for_each(|cited| cited.quote = locate::presentable("", &cited.quote, false));
        Ok(others)
    }
}
