//! This module masks text line by line. It keeps state between lines, since private keys and YAML blocks span several.
//! The number of lines never changes, so that citations stay true.

use std::borrow::Cow;

use super::memo::memoized;
use super::shapes::is_suspicious;
use super::table::named;
use super::{MARK, Tally, assignments, names, pattern, remembered, shapes, tokens};

/// Masking one thing can uncover another. Real text is done after one round.
const MAX_ROUNDS: usize = 4;
/// How much of a command is kept, to tell which program it runs.
pub const COMMAND_START: usize = 1000;

/// Where a text stands, which decides the rules that read it.
#[derive(Default, Clone, Copy, PartialEq)]
pub enum Place {
    /// A log or a sentence. What is masked in it is also masked in the lines that follow.
    #[default]
    Text,
    Field,
    /// A field for a name or an identifier, which need not be made of words.
    Identifier,
}

impl Place {
    pub fn of_field(key: &str) -> Self {
        if names::is_identifier(key) { Self::Identifier } else { Self::Field }
    }
}

/// Masks the consecutive lines of one text.
#[derive(Default)]
pub struct Lines {
    place: Place,
    previous: String,
    /// The lines so far of a command that goes on after `\`.
    continued: String,
    in_pem: bool,
    /// The column of a secret's key, while the block that is its value lasts.
    block: Option<usize>,
}

/// Whether no rule has anything to do in a text. That holds for nearly all.
fn is_plain(text: &str) -> bool {
    memoized!(text, |text| !is_suspicious(text) && !text.contains(['\n', '[']) && !tokens::has_opaque(text))
        && !remembered::stands_in(text)
}

pub fn mask<'a>(text: &'a str, place: Place, tally: &mut Tally) -> Cow<'a, str> {
    let is_done = if place == Place::Identifier { !is_suspicious(text) } else { is_plain(text) };
    if is_done {
        return text.into();
    }
    let mut lines = Lines { place, ..Lines::default() };
    let masked: String = text.split_inclusive('\n').map(|line| lines.mask(line, tally)).collect();
    if masked == text { text.into() } else { masked.into() }
}

/// A log's tail can start in the middle of a key.
fn is_key_material(line: &str) -> bool {
    let line = line.trim_ascii();
    line.len() == 64
        && line.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/'))
        && line.bytes().any(|byte| matches!(byte, b'G'..=b'Z'))
}

impl Lines {
    /// Masks the next line, which may come with its ending.
    pub fn mask<'a>(&mut self, line: &'a str, tally: &mut Tally) -> Cow<'a, str> {
        let bare = line.trim_end_matches(['\r', '\n']);
        let masked = self.mask_bare(bare, tally);
        self.previous.clear();
        self.previous.push_str(masked.as_deref().unwrap_or(bare));
        if bare.ends_with('\\') {
            self.continued.push_str(bare);
            self.continued.truncate(self.continued.floor_char_boundary(COMMAND_START));
        } else {
            self.continued.clear();
        }
        masked.map_or(line.into(), |masked| (masked + &line[bare.len()..]).into())
    }

    /// Colours would part a name from its value. They stay up to the first mark, so that a quote is found on its line.
    fn mask_bare(&mut self, line: &str, tally: &mut Tally) -> Option<String> {
        if !line.contains('[') || !named!("colour").is_match(line) {
            return self.mask_plain(line, tally);
        }
        let plain = named!("colour").replace_all(line, "");
        let masked = self.mask_plain(&plain, tally).filter(|masked| *masked != plain)?;
        let first_mark = masked.find(MARK)?;
        let with_colours = named!("colour")
            .find_iter(line)
            .fold(first_mark, |end, colour| if colour.start() < end { end + colour.len() } else { end });
        Some([line.get(..with_colours).unwrap_or(&masked[..first_mark]), &masked[first_mark..]].concat())
    }

    fn mask_plain(&mut self, line: &str, tally: &mut Tally) -> Option<String> {
        let masked = self.mask_by_name(line, tally);
        if self.place == Place::Identifier {
            return masked;
        }
        let is_text = self.place == Place::Text;
        let masked = remembered::mask(masked.as_deref().unwrap_or(line), is_text, tally).or(masked);
        tokens::mask(masked.as_deref().unwrap_or(line), is_text, tally).or(masked)
    }

    fn mask_by_name(&mut self, line: &str, tally: &mut Tally) -> Option<String> {
        let (indent, content) = line.split_at(line.find(|character| character != ' ')?);
        self.block = self.block.filter(|column| indent.len() > *column);
        if self.block.is_some() {
            return Some([indent, tally.hide(content, "credential")].concat());
        }
        if self.in_pem && !content.contains("-----END ") {
            self.in_pem = pattern!(r#"(?:^|[ \t"])[A-Za-z0-9+/=]*[\\nr",]*$|Proc-Type|DEK-Info"#).is_match(content);
            if self.in_pem {
                return Some([indent, MARK].concat());
            }
        }
        if is_key_material(content) {
            return Some([indent, tally.hide(content, "pem")].concat());
        }
        if self.continued.is_empty() && !is_suspicious(line) {
            return None;
        }
        let mut masked = [indent, &self.mask_pem(content, tally)].concat();
        for _ in 0..MAX_ROUNDS {
            let before = masked.clone();
            masked = match self.continued.as_str() {
                "" => shapes::mask(masked, "", tally),
                command => shapes::mask(format!(" {masked}"), command, tally).split_off(1),
            };
            self.block = assignments::mask(&mut masked, &self.previous, tally);
            if masked == before {
                break;
            }
        }
        Some(masked)
    }

    fn mask_pem(&mut self, mut rest: &str, tally: &mut Tally) -> String {
        let mut masked = String::new();
        while self.in_pem || rest.contains("-----BEGIN ") {
            if !self.in_pem {
                let Some(begin) = pattern!("-----BEGIN [A-Z0-9 ]+-----").find(rest) else { break };
                masked.push_str(&rest[..begin.start()]);
                rest = &rest[begin.end()..];
                tally.count("pem");
            }
            masked.push_str(MARK);
            let end = pattern!("-----END [A-Z0-9 ]+-----").find(rest);
            self.in_pem = end.is_none();
            let Some(end) = end else { return masked };
            rest = &rest[end.end()..];
        }
        masked + rest
    }
}
