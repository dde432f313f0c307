//! A word is a string that many objects repeat: a phase, a reason, a namespace or the key of a label.
//!
//! Each is kept once for the rest of the run, so a field that holds one takes a third of the room of a [`Str`].

use std::cell::Cell;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::LazyLock;

use foldhash::quality::RandomState;
use serde::de::Visitor;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Str;
use super::pool::Pool;

#[derive(Clone, Copy, PartialOrd, Ord)]
pub struct Word(&'static Str);

/// How many words a thread finds without waiting for the pool's lock.
const RECENT_WORDS: usize = 2048;

impl Word {
    pub fn as_str(&self) -> &'static str {
        self.0
    }
}

impl Default for Word {
    fn default() -> Self {
        static EMPTY: Str = Str::const_new("");
        Self(&EMPTY)
    }
}

impl From<&str> for Word {
    fn from(text: &str) -> Self {
        static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);
        static POOL: Pool<Word> = Pool::new();
        thread_local! {
            static RECENT: [Cell<Option<Word>>; RECENT_WORDS] = const { [const { Cell::new(None) }; RECENT_WORDS] };
        }
        if text.is_empty() {
            return Self::default();
        }
        let hash = HASHER.hash_one(text);
        RECENT.with(|recent| {
            let slot = &recent[hash as usize % RECENT_WORDS];
            let word = slot.get().filter(|word| word.0 == text);
            let word = word.unwrap_or_else(|| POOL.get_or_insert(hash, || Self(Box::leak(Box::new(text.into())))));
            slot.set(Some(word));
            word
        })
    }
}

impl From<Word> for Str {
    fn from(word: Word) -> Self {
        Self::const_new(word.as_str())
    }
}

impl Deref for Word {
    type Target = str;

    fn deref(&self) -> &str {
        self.0
    }
}

impl AsRef<str> for Word {
    fn as_ref(&self) -> &str {
        self.0
    }
}

impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Word {}

impl Hash for Word {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state)
    }
}

macro_rules! compares_with {
    ($($text:ty),+) => {$(
        impl PartialEq<$text> for Word {
            fn eq(&self, other: &$text) -> bool {
                self.as_str() == &other[..]
            }
        }
    )+};
}
compares_with!(str, &str, Str, String);

impl PartialEq<Word> for &str {
    fn eq(&self, other: &Word) -> bool {
        *self == other.as_str()
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Debug for Word {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl Serialize for Word {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl<'de> Deserialize<'de> for Word {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Self::default())
    }
}

impl Visitor<'_> for Word {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(text.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_equal_and_ordered_by_their_text_whichever_thread_made_them() {
        let texts: Vec<_> = (0..3 * RECENT_WORDS).map(|number| format!("word-{number:05}")).collect();
        let words = || texts.iter().map(|text| Word::from(text.as_str())).collect::<Vec<_>>();
        let theirs = std::thread::scope(|scope| scope.spawn(words).join().unwrap());
        assert_eq!(words(), theirs);
        assert_eq!(theirs, texts);
        assert!(theirs.is_sorted_by(|a, b| a < b && a != b));
        assert_eq!(Word::from(""), Word::default());
    }
}
