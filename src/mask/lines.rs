//! Masking text line by line. Keys and YAML blocks span lines, and the number of lines never changes.

use std::borrow::Cow;

use super::{MARK, Tally, assignments, pattern, shapes};

/// Masking one thing can uncover another. Real text is done after one round.
const MAX_ROUNDS: usize = 4;

/// Masks the consecutive lines of one text.
#[derive(Default)]
pub struct Lines {
    previous: String,
    in_pem: bool,
    /// The column of a secret's key, while the block that is its value lasts.
    block: Option<usize>,
}

pub fn mask<'a>(text: &'a str, tally: &mut Tally) -> Cow<'a, str> {
    if !is_suspicious(text) && !text.lines().any(is_key_material) {
        return text.into();
    }
    let mut lines = Lines::default();
    let masked: String = text.split_inclusive('\n').map(|line| lines.mask(line, tally)).collect();
    if masked == text { text.into() } else { masked.into() }
}

/// The cheap test that lets most text pass. Every rule needs one of these.
fn is_suspicious(text: &str) -> bool {
    pattern!(
        r"(?i-u)pass|pw|secret|token|key|credential|auth|cookie|sig(?:nature|[ -@\\_bdhpv])|dsn|psk|value|connection[_.-]*s",
        r"|bearer|basic |@|-----|ls0tls1|eyj|a[ks]ia|aiza|ya29|gh[opsru]_|_pat_|glpat|xox|k_live|sk-|hvs\.|gocspx",
        "|::|hooks|curl|mysql|mariadb"
    )
    .is_match(text)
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
        masked.map_or(line.into(), |masked| (masked + &line[bare.len()..]).into())
    }

    fn mask_bare(&mut self, line: &str, tally: &mut Tally) -> Option<String> {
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
        if !is_suspicious(line) {
            return None;
        }
        let mut masked = [indent, &self.mask_pem(content, tally)].concat();
        for _ in 0..MAX_ROUNDS {
            let before = masked.clone();
            shapes::mask_urls(&mut masked, tally);
            self.block = assignments::mask(&mut masked, &self.previous, tally);
            shapes::mask_tokens(&mut masked, tally);
            shapes::mask_short_flags(&mut masked, tally);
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
