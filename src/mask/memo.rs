//! This module remembers the answer of a test on short strings. Objects repeat one another's keys and values, and a
//! look-up is much quicker than a regular expression.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicU64, Ordering};

use compact_str::CompactString;
use foldhash::HashMap;

const LONGEST_TEXT: usize = 300;
const MOST_ANSWERS: usize = 20_000;

/// Answers of an earlier generation do not count.
static GENERATION: AtomicU64 = AtomicU64::new(0);

/// Empties the memos of all threads.
pub fn forget() {
    GENERATION.fetch_add(1, Ordering::Release);
}

/// Each thread has its own.
#[derive(Default)]
pub struct Memo {
    answers: RefCell<HashMap<CompactString, bool>>,
    generation: Cell<u64>,
}

impl Memo {
    pub fn answer(&self, text: &str, test: fn(&str) -> bool) -> bool {
        if text.len() > LONGEST_TEXT {
            return test(text);
        }
        let generation = GENERATION.load(Ordering::Acquire);
        if self.generation.replace(generation) != generation {
            self.answers.borrow_mut().clear();
        }
        if let Some(answer) = self.answers.borrow().get(text) {
            return *answer;
        }
        let (answer, mut answers) = (test(text), self.answers.borrow_mut());
        if answers.len() == MOST_ANSWERS {
            answers.clear();
        }
        answers.insert(text.into(), answer);
        answer
    }
}

/// The answer of `test` for `text`, from a memo that belongs to the place of the call.
macro_rules! memoized {
    ($text:expr, $test:expr) => {{
        thread_local!(static MEMO: $crate::mask::memo::Memo = Default::default());
        MEMO.with(|memo| memo.answer($text, $test))
    }};
}
pub(super) use memoized;
