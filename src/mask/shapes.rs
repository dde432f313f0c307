//! Secrets that show by their shape: in URLs, as tokens with a known prefix, and after short flags.

use std::borrow::Cow;

use regex::{Captures, Regex};

use super::{Tally, pattern};

pub fn mask_urls(line: &mut String, tally: &mut Tally) {
    if line.contains('@') {
        let is_port = |found: &str| pattern!("^://[^:]*:[0-9]+/").is_match(found);
        hide(line, pattern!(r#"://[^/@: "']*:([^ "',]+)@"#), is_port, "credential", tally);
        let is_user_or_digest = |found: &str| pattern!("^://[a-z_-]*@|@sha256:$").is_match(found);
        hide(line, pattern!("://([A-Za-z0-9_-]+)@(?:sha256:)?"), is_user_or_digest, "credential", tally);
        hide(line, pattern!(r#"[A-Za-z0-9_]:([^ "':]+)@(?:tcp|unix)\("#), |_| false, "credential", tally);
    }
    if line.contains("hooks") {
        let webhook = pattern!(r"(?:hooks\.slack\.com/services|/api/webhooks)/([A-Za-z0-9/_-]+)");
        hide(line, webhook, |_| false, "token", tally);
    }
}

/// JWTs, cloud and vendor keys, k3s tokens, and PEM in base64.
pub fn mask_tokens(line: &mut String, tally: &mut Tally) {
    if line.contains("earer ") || line.contains("Basic ") {
        let is_word = |found: &str| pattern!(" [A-Za-z][a-z]*[.=]?$").is_match(found);
        hide(line, pattern!("(?:[Bb]earer|Basic) +([A-Za-z0-9._~+/=-]+)"), is_word, "token", tally);
    }
    let announced = pattern!(
        "(?:^|[^A-Za-z0-9])((?:eyJ[A-Za-z0-9_=-]{5,}[.]|A[KS]IA[A-Za-z0-9_-]{10}",
        "|(?:AIza|gh[opsru]_|hvs[.])[A-Za-z0-9_-]{5}|ya29[.]|github_pat_|glpat-|xox[abeprs]-|[rs]k_live_",
        "|sk-(?:ant|proj)-|GOCSPX-|K10[0-9a-f]+::[a-z]+:)[A-Za-z0-9._=-]+)"
    );
    hide(line, announced, |_| false, "token", tally);
    if line.contains("LS0tLS1") {
        hide(line, pattern!("(?:^|[^A-Za-z0-9])(LS0tLS1CRUdJTi[A-Za-z0-9+/=]+)"), |_| false, "pem", tally);
    }
}

pub fn mask_short_flags(line: &mut String, tally: &mut Tally) {
    if line.contains("curl") {
        hide(line, pattern!(r#" (?:-u|--user)[ =]*["']?[^ :]*:([^ "']+)"#), |_| false, "credential", tally);
    }
    if line.contains("mysql") || line.contains("mariadb") {
        hide(line, pattern!(r#" -p["']?([^ "']+)"#), |_| false, "credential", tally);
    }
}

/// Hides the first group of each match, unless the whole match is a look-alike.
fn hide(line: &mut String, shape: &Regex, is_look_alike: fn(&str) -> bool, category: &'static str, tally: &mut Tally) {
    let masked = shape.replace_all(line, |found: &Captures| match (found.get(0), found.get(1)) {
        (Some(all), Some(secret)) if !is_look_alike(all.as_str()) => {
            let mark = tally.hide(secret.as_str(), category);
            [&line[all.start()..secret.start()], mark, &line[secret.end()..all.end()]].concat()
        }
        _ => found[0].into(),
    });
    if let Cow::Owned(masked) = masked {
        *line = masked;
    }
}
