//! These readers take the files that have no structure of their own, and name those that cannot be read.

use std::io::Read;

use crate::input::reader::{Opened, Parsed, Reader, Sink};
use crate::input::{cloud, text};
use crate::model::Origin;
use crate::model::log::Scan;

pub struct Binary;

impl Reader for Binary {
    fn recognises(&self, path: &str, head: &[u8]) -> bool {
        // A crash leaves NUL bytes in a log that was being written.
        head.iter().take(512).any(|&byte| byte == 0) && !cloud::is_timed_probe_log(path, head)
    }

    fn read(&self, file: Opened, _: &mut dyn Read, sink: &mut dyn Sink) {
        let reason = "it is binary, or UTF-16 without a byte order mark; save it as UTF-8";
        sink.take(if file.path.ends_with(".txt") { Parsed::Unreadable(reason) } else { Parsed::Binary });
    }
}

/// A saved mail whose text is still in the encoding that it travelled in.
pub struct EncodedMail;

impl Reader for EncodedMail {
    fn recognises(&self, _: &str, head: &[u8]) -> bool {
        let has = |header: &str| memchr::memmem::find(head, header.as_bytes()).is_some();
        let is_encoded =
            || has("\nContent-Transfer-Encoding: quoted-printable") || has("\nContent-Transfer-Encoding: base64");
        let starts_with_header = || {
            let name = head.split(|byte| *byte == b':').next().unwrap_or_default();
            name.first().is_some_and(u8::is_ascii_uppercase)
                && name.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'-')
        };
        starts_with_header() && has("MIME-Version: ") && is_encoded()
    }

    fn read(&self, _: Opened, _: &mut dyn Read, sink: &mut dyn Sink) {
        sink.take(Parsed::Unreadable(
            "it is a mail in quoted-printable or base64; open it in a mail program and save its text",
        ));
    }
}

/// Probe logs, Terraform plans, saved errors, and anything else.
pub struct PlainText;

impl Reader for PlainText {
    fn recognises(&self, _: &str, _: &[u8]) -> bool {
        true
    }

    fn read(&self, file: Opened, stream: &mut dyn Read, sink: &mut dyn Sink) {
        let mut bytes = Vec::new();
        let _ = stream.take(file.limits.object_size.saturating_add(1)).read_to_end(&mut bytes);
        let mut limit = file.limits.object_size;
        if bytes.len() as u64 > limit && cloud::is_timed_probe_log(file.path, &bytes) {
            // A week of one sample a second is past the usual limit.
            let more = limit.saturating_mul(3);
            let _ = stream.take(more).read_to_end(&mut bytes);
            limit = limit.saturating_add(more);
        }
        let fits = bytes.len() as u64 <= limit;
        let large_log = (!fits)
            .then(|| text::source_of_log(file.path, &String::from_utf8_lossy(&bytes[..bytes.len().min(32 << 10)])));
        if let Some(source) = large_log.flatten().filter(|_| limit == file.limits.object_size) {
            let origin = Origin { file: file.id, offset: 0, len: u32::MAX, line: 1 };
            return sink.take(Parsed::Log { source, origin, scan: Scan::of(bytes.as_slice().chain(stream), 1) });
        }
        sink.take(if fits { Parsed::Text(String::from_utf8_lossy(&bytes).into()) } else { Parsed::LargeText });
    }
}
