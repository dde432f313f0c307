//! This is the notation in which the layouts of tools are written.

use regex::Regex;

/// A pattern for the end of a path. `*` is a part of one name, and a word in capitals is one that gets captured.
/// `TIME` is Cilium's `20260904-122500`. The rest is a regular expression, in which a dot is a dot.
pub fn pattern(place: &str) -> Regex {
    let mut expression = place.replace('.', r"\.").replace('*', "[^/]+?").replace("TIME", "[0-9]{8}-[0-9]{6}");
    for word in ["NAMESPACE", "POD", "CONTAINER", "RESOURCE"] {
        expression = expression.replace(word, &format!("(?<{}>[^/]+?)", word.to_lowercase()));
    }
    Regex::new(&format!("(?:^|/)(?:{expression})$")).expect("valid")
}
