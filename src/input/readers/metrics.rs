//! This reader takes files of series: the answers of Prometheus, its text format, and Grafana's CSV.

use std::io::Read;

use crate::input::metrics::{answer, exposition, grafana};
use crate::input::reader::{Opened, Parsed, Reader, Sink};
use crate::input::{cloud, limits};
use crate::model::Gap;

pub struct Metrics;

enum Format {
    Answer,
    Exposition,
    Grafana,
}

impl Format {
    fn of(path: &str, head: &[u8]) -> Option<Self> {
        if answer::starts(head) {
            return Some(Self::Answer);
        }
        if head.starts_with(b"{") || head.starts_with(b"apiVersion") {
            return None;
        }
        let text = String::from_utf8_lossy(head);
        if exposition::starts(&text) {
            return Some(Self::Exposition);
        }
        // A probe log can be a table of times and numbers too.
        let is_surely_export = || path.contains("-data-") || text.contains("=\"\"");
        let may_be_probe_log = || path.ends_with(".log") || cloud::is_timed_probe_log(path, head);
        (grafana::starts(&text) && (is_surely_export() || !may_be_probe_log())).then_some(Self::Grafana)
    }
}

impl Reader for Metrics {
    fn recognises(&self, path: &str, head: &[u8]) -> bool {
        Format::of(path, head).is_some()
    }

    fn read(&self, file: Opened, stream: &mut dyn Read, sink: &mut dyn Sink) {
        let (Opened { id, path, limits }, mut bytes) = (file, Vec::new());
        let _ = stream.take(limits.held_size.saturating_add(1)).read_to_end(&mut bytes);
        if bytes.len() as u64 > limits.held_size {
            let reason = limits::past("held text", indicatif::BinaryBytes(limits.held_size), "max-held-size");
            return sink.take(Parsed::Series { series: Vec::new(), gaps: vec![Gap::damage(path, reason)] });
        }
        let format = Format::of(path, &bytes[..bytes.len().min(32 << 10)]);
        let (text, mut gaps) = (super::pastes::valid(&bytes), Vec::new());
        let series = match format {
            Some(Format::Answer) => answer::read(id, path, &text, &mut gaps),
            Some(Format::Exposition) => exposition::read(id, path, (1..).zip(text.lines()), &mut gaps),
            Some(Format::Grafana) | None => grafana::read(id, path, &text, &mut gaps),
        };
        sink.take(Parsed::Series { series, gaps });
    }
}
