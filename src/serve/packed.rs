//! This module keeps the text of all objects compressed in memory.
//!
//! Neighbours are compressed together, in blocks. They repeat one another, so a block takes a small part of the room
//! and the time that its objects would take one by one.

use std::io;
use std::ops::Range;

use foldhash::HashMap;

use crate::input::per_thread::PerThread;
use crate::input::reread::Sources;
use crate::model::Origin;

/// Unpacking this much for one object takes well under a millisecond.
const BLOCK_SIZE: usize = 512 << 10;
pub const COMPRESSION_LEVEL: i32 = -1;

pub struct PackedObjects {
    blocks: Vec<Vec<u8>>,
    /// Each object's block, and its bytes in there.
    places: HashMap<Origin, (usize, Range<usize>)>,
    /// The block that was unpacked last, in which the next object of a list is likely to be.
    unpacked: PerThread<(Option<usize>, Vec<u8>)>,
}

struct Block {
    packed: Vec<u8>,
    objects: Vec<(Origin, Range<usize>)>,
}

#[derive(Default)]
struct Packer {
    compressor: zstd::bulk::Compressor<'static>,
    text: Vec<u8>,
    objects: Vec<(Origin, Range<usize>)>,
    done: Vec<io::Result<Block>>,
}

impl Packer {
    fn add(&mut self, origin: Origin, text: &str) {
        self.objects.push((origin, self.text.len()..self.text.len() + text.len()));
        self.text.extend_from_slice(text.as_bytes());
        if self.text.len() >= BLOCK_SIZE {
            self.close_block();
        }
    }

    fn close_block(&mut self) {
        let Self { compressor, text, objects, done } = self;
        let packed = compressor.set_compression_level(COMPRESSION_LEVEL).and_then(|()| compressor.compress(text));
        // The result has room for the worst case. A copy gives that back, which shrinking it may not.
        done.push(packed.map(|packed| Block { packed: packed.as_slice().into(), objects: std::mem::take(objects) }));
        text.clear();
    }
}

impl PackedObjects {
    pub fn read(sources: Sources, origins: impl IntoIterator<Item = Origin>) -> io::Result<Self> {
        let packers = PerThread::<Packer>::default();
        sources.map_batches(origins, |origin, text| packers.own().add(origin, text), drop).map_err(io::Error::other)?;
        let (mut blocks, mut places) = (Vec::new(), HashMap::default());
        for mut packer in packers.into_values() {
            packer.close_block();
            for block in packer.done {
                let Block { packed, objects } = block?;
                places.extend(objects.into_iter().map(|(origin, bytes)| (origin, (blocks.len(), bytes))));
                blocks.push(packed);
            }
        }
        Ok(Self { blocks, places, unpacked: PerThread::default() })
    }

    pub fn text(&self, origin: Origin) -> io::Result<String> {
        let (block, bytes) = self.places.get(&origin).ok_or_else(changed)?;
        let (held, text) = &mut *self.unpacked.own();
        if held.take() != Some(*block) {
            let packed = &self.blocks[*block];
            text.clear();
            text.reserve(zstd::bulk::Decompressor::upper_bound(packed).unwrap_or_default());
            zstd::bulk::Decompressor::new()?.decompress_to_buffer(packed, text)?;
        }
        *held = Some(*block);
        String::from_utf8(text[bytes.clone()].into()).map_err(io::Error::other)
    }
}

pub fn changed() -> io::Error {
    io::Error::other("the input changed while it was read")
}
