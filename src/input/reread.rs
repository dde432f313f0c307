//! This module reads objects a second time. To save memory, a snapshot keeps where each object came from, and not its
//! text.

use std::io::{self, Read};
use std::ops::ControlFlow;

use indicatif::ProgressBar;
use rayon::prelude::*;

use super::source::{self, Entry};
use super::{Error, Input, Limits, yaml};
use crate::model::{Dataset, Origin, Packed, Shown};

/// How much text is gathered before it is handed to rayon.
const BATCH_SIZE: usize = 4 << 20;

/// The inputs behind a dataset.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub inputs: &'a [Input],
    pub dataset: &'a Dataset,
    pub limits: &'a Limits,
}

impl Sources<'_> {
    /// The object at an origin, if it was put together from pasted text.
    pub fn pasted(&self, origin: Origin) -> Option<Shown> {
        self.dataset.snapshots.iter().find_map(|snapshot| snapshot.pasted.get(&origin)).map(Packed::unpack)
    }

    /// Hands over the bytes of each origin, in one pass over each input that holds any.
    /// The origins must be sorted and distinct.
    pub fn stream(&self, origins: &[Origin], mut visit: impl FnMut(Origin, &mut dyn Read)) -> Result<(), Error> {
        let files = &self.dataset.files;
        for mut wanted in origins.chunk_by(|a, b| self.dataset.file(a.file).input == self.dataset.file(b.file).input) {
            let input = self.dataset.file(wanted[0].file).input;
            let mut id = files.partition_point(|file| file.input < input) as u32;
            let mut on_file = |entry: Entry| {
                let here;
                (here, wanted) = wanted.split_at(wanted.partition_point(|origin| origin.file.0 == id));
                id += 1;
                let (mut reader, mut at) = (io::BufReader::with_capacity(128 << 10, source::decoded(entry.reader)), 0);
                for origin in here {
                    let len = if origin.len == u32::MAX { u64::MAX } else { origin.len.into() };
                    skip(&mut reader, origin.offset.saturating_sub(at));
                    let mut part = reader.by_ref().take(len);
                    visit(*origin, &mut part);
                    at = origin.offset + (len - part.limit());
                }
                if wanted.is_empty() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            self.inputs[input].walk(self.limits, &ProgressBar::hidden(), &mut on_file)?;
        }
        Ok(())
    }

    /// Maps the YAML or JSON of each object on rayon. The result is sorted by origin, with each origin once.
    pub fn map<T: Send>(
        &self,
        origins: impl IntoIterator<Item = Origin>,
        map: impl Fn(Origin, &str) -> T + Sync,
    ) -> Result<Vec<(Origin, T)>, Error> {
        let mut mapped = Vec::new();
        self.map_batches(origins, map, |batch| mapped.extend(batch))?;
        mapped.sort_by_key(|(origin, _)| *origin);
        Ok(mapped)
    }

    /// As [`Self::map`], but hands the result over a batch at a time, so that it need not be held.
    pub fn map_batches<T: Send>(
        &self,
        origins: impl IntoIterator<Item = Origin>,
        map: impl Fn(Origin, &str) -> T + Sync,
        mut take: impl FnMut(Vec<(Origin, T)>),
    ) -> Result<(), Error> {
        let mut origins: Vec<_> = origins.into_iter().collect();
        origins.sort_unstable();
        origins.dedup();
        let rebuilt = origins.extract_if(.., |origin| self.dataset.rebuilt.contains_key(origin)).collect::<Vec<_>>();
        take(rebuilt.into_par_iter().map(|origin| (origin, map(origin, &self.dataset.rebuilt[&origin]))).collect());
        let (mut batch, mut size) = (Vec::new(), 0);
        let mut flush = |batch: &mut Vec<(Origin, Vec<u8>)>| {
            let texts = batch.par_drain(..);
            take(texts.map(|(origin, mut bytes)| (origin, map(origin, &yaml::standalone(&mut bytes)))).collect());
        };
        self.stream(&origins, |origin, reader| {
            let mut bytes = Vec::with_capacity(origin.len as usize);
            let expanded = || self.dataset.expanded.get(&origin).map(|item| item.json.clone());
            match self.pasted(origin).map(|shown| shown.to_value(false).to_string()).or_else(expanded) {
                Some(json) => bytes = json.into_bytes(),
                // An input that has changed since it was loaded gives less text, which `map` takes as it comes.
                None => drop(reader.read_to_end(&mut bytes)),
            }
            size += bytes.len();
            batch.push((origin, bytes));
            if size > BATCH_SIZE {
                flush(&mut batch);
                size = 0;
            }
        })?;
        flush(&mut batch);
        Ok(())
    }
}

fn skip(reader: &mut impl io::BufRead, mut bytes: u64) {
    while let (1.., Ok(available @ 1..)) = (bytes, reader.fill_buf().map(<[u8]>::len)) {
        let step = bytes.min(available as u64);
        reader.consume(step as usize);
        bytes -= step;
    }
}
