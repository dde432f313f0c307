//! The scrubbed pieces of an object go to one of two outputs: the YAML of the new bundle, or the survey of names that
//! comes before anonymizing. The survey writes no text.

use serde_json::Value;

use crate::redact::anonymize::Survey;
use crate::wording::yaml;

/// Where a piece stands in the scrubbed object.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    /// The key of the map or the list around it.
    pub parent: &'a str,
    pub indent: usize,
    /// It is the first field of a list's element, so the dash stands before it.
    pub has_dash: bool,
}

impl Spot<'_> {
    /// Of a whole object, which is an item of a `List`.
    pub const ITEM: Self = Self { parent: "", indent: 0, has_dash: false };

    fn pad(self, text: &mut String) {
        let dash = if self.has_dash { "- " } else { "" };
        yaml::pad(text, self.indent - dash.len());
        text.push_str(dash);
    }
}

pub trait Output: Default + Send {
    /// A field's key, after which the pieces of its value follow. Tells whether they are wanted.
    fn key(&mut self, text: &mut String, key: &str, spot: Spot) -> bool;

    fn field(&mut self, text: &mut String, key: &str, value: &Value, spot: Spot);

    /// A map that is an element of a list.
    fn element(&mut self, text: &mut String, map: &Value, spot: Spot);

    /// Whether a map with this key is wanted in one piece.
    fn binds_its_map(key: &str) -> bool;
}

/// Prints each object as an item of a `List`.
#[derive(Default)]
pub struct Yaml;

impl Output for Yaml {
    fn key(&mut self, text: &mut String, key: &str, spot: Spot) -> bool {
        spot.pad(text);
        match yaml::one_line(key) {
            key if key.len() <= yaml::LONGEST_SIMPLE_KEY => text.extend([&key, ":\n"]),
            key => text.extend(["? ", &key, "\n", &" ".repeat(spot.indent), ":\n"]),
        }
        true
    }

    fn field(&mut self, text: &mut String, key: &str, value: &Value, spot: Spot) {
        spot.pad(text);
        yaml::field(text, key, value, spot.indent);
    }

    fn element(&mut self, text: &mut String, map: &Value, spot: Spot) {
        spot.pad(text);
        text.push_str("- ");
        yaml::node(text, map, spot.indent + 2);
    }

    fn binds_its_map(_: &str) -> bool {
        false
    }
}

impl Output for Survey {
    fn key(&mut self, _: &mut String, key: &str, spot: Spot) -> bool {
        self.enters(key, spot.parent)
    }

    fn field(&mut self, _: &mut String, key: &str, value: &Value, spot: Spot) {
        Survey::field(self, key, value, spot.parent);
    }

    fn element(&mut self, _: &mut String, map: &Value, spot: Spot) {
        self.value(map, spot.parent, "");
    }

    /// `start` and `stop` are the ends of one range of addresses.
    fn binds_its_map(key: &str) -> bool {
        key == "stop"
    }
}
