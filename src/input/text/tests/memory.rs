//! The memory that a paste takes is counted in bytes allocated, which unlike resident size is the same on every run.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

#[path = "../../../../benches/scale/pastes.rs"]
mod pastes;

thread_local! {
    /// What this thread holds, and the most that it has held.
    static BYTES: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(change: isize) {
    let (held, most) = BYTES.get();
    BYTES.set((held + change, most.max(held + change)));
}

// SAFETY: each call is passed on unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        unsafe { System.realloc(pointer, layout, size) }
    }
}

/// The most that reading a text holds at once.
fn peak(text: &str) -> f64 {
    BYTES.set((0, 0));
    assert!(!super::read(text).pods.is_empty());
    BYTES.get().1 as f64
}

/// How many bytes of memory each further byte of a shape takes. A size and its double find each list equally full.
fn growth(name: &str, size: usize) -> f64 {
    let shape = pastes::SHAPES.iter().find(|shape| shape.name == name).unwrap();
    let (small, large) = (shape.text(size), shape.text(2 * size));
    // On a pool of one thread, all the work is counted. The first run compiles the patterns.
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        peak(&shape.text(2000));
        (peak(&large) - peak(&small)) / (large.len() - small.len()) as f64
    })
}

#[test]
fn a_paste_takes_at_most_six_times_its_size() {
    // Each is long enough to fill the window of lines.
    let shapes = [
        ("Described pods", 500_000),
        ("YAML", 500_000),
        ("A log", 1_000_000),
        ("A log of very short lines", 100_000),
        ("Very short lines", 100_000),
        ("Blank lines", 100_000),
        ("One line", 100_000),
    ];
    let growths = shapes.map(|(name, size)| (name, growth(name, size)));
    assert!(growths.iter().all(|(_, growth)| *growth <= 6.0), "{growths:?}");
}

#[test]
fn a_row_of_a_table_takes_under_two_kilobytes() {
    let growths =
        [("A wide table of pods", 140.0), ("A table of events", 135.0)].map(|(name, row)| growth(name, 600_000) * row);
    assert!(growths.iter().all(|growth| *growth < 2000.0), "{growths:?}");
}
