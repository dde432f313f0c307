//! Builds the words and commands for a systemd unit on a node.

use crate::model::{Fix, Unit};
use crate::wording::shell::{self, sh};

pub fn host(unit: &Unit) -> &str {
    if unit.node.is_empty() { "its node" } else { &unit.node }
}

fn on_host(unit: &Unit, verb: &str) -> String {
    let name = shell::name(&unit.name, "FILL_IN_UNIT");
    // ssh hands its arguments to a second shell, so the name is quoted twice.
    sh!("ssh {} sudo systemctl {} {}", shell::name(&unit.node, "FILL_IN_NODE"), verb, shell::word(name))
}

pub fn start(unit: &Unit) -> Fix {
    let text = match unit.active.as_str() {
        "inactive" => format!("If it was not stopped on purpose, start {}", unit.name),
        _ => format!(
            "Read the last error of `journalctl -u {}` there. Repair the flag, file or service that it \
                 names, and start the unit again",
            unit.name
        ),
    };
    Fix::run(text, on_host(unit, "restart"))
}

pub fn check(unit: &Unit) -> String {
    on_host(unit, "is-active")
}

/// The last line of its journal that reads as an error, and the line's number.
pub fn last_error(unit: &Unit) -> Option<(u32, &str)> {
    let is_error =
        |line: &str| ["rror", "ailed to", "fatal"].iter().any(|word| line.contains(word)) && !line.contains("systemd[");
    unit.text.lines().filter(|(_, line)| unit.active != "inactive" && line.contains("]: ") && is_error(line)).last()
}
