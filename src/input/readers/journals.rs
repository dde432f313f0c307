//! This reader takes audit logs, and the records of a watch.

use std::io::Read;

use crate::input::reader::{Opened, Parsed, Reader, Sink};
use crate::input::reread::Sources;
use crate::input::{Error, audit};
use crate::model::Evidence;

pub struct Journals;

impl Reader for Journals {
    fn recognises(&self, _: &str, head: &[u8]) -> bool {
        audit::is_journal(head)
    }

    fn read(&self, file: Opened, stream: &mut dyn Read, sink: &mut dyn Sink) {
        sink.take(Parsed::Journal(audit::read(file.id, file.path, stream, &file.limits)));
    }

    fn locate<'e>(&self, sources: Sources, cited: Vec<&'e mut Evidence>) -> Result<Vec<&'e mut Evidence>, Error> {
        audit::quote_calls(sources, cited)
    }
}
