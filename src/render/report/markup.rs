//! This module turns a sentence into HTML. Text in backticks becomes code, and a name is not broken at its hyphens.

use askama::filters::{Html, escape};
use itertools::Itertools;

pub fn html(text: &str) -> String {
    let parts = text.split('`').collect_vec();
    let is_code = |index: usize| index % 2 == 1 && parts.len() % 2 == 1;
    let part = |(index, part): (usize, &&str)| match is_code(index) {
        true => format!("<code>{}</code>", words(part)),
        false if index > 0 && !is_code(index - 1) => format!("`{}", words(part)),
        false => words(part),
    };
    parts.iter().enumerate().map(part).collect()
}

fn words(text: &str) -> String {
    let word = |word: &str| {
        let Ok(escaped) = escape(word, Html);
        if word.contains(['-', '/']) && !word.contains('\n') {
            format!("<span class=\"value\">{escaped}</span>")
        } else {
            escaped.to_string()
        }
    };
    text.split(' ').map(word).join(" ")
}

#[cfg(test)]
mod tests {
    use super::html;

    #[test]
    fn code_and_names_are_marked_and_all_else_is_escaped() {
        assert_eq!(html("run `a <b>` on x-y"), r#"run <code>a &#60;b&#62;</code> on <span class="value">x-y</span>"#);
        assert_eq!(html("one ` alone"), "one ` alone");
    }
}
