//! This module draws the swimlanes as a Mermaid Gantt chart, since Markdown cannot hold the page's own chart.

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::phrases::Clock;
use crate::replay::postmortem::{Postmortem, Tone};

/// Mermaid refuses a chart of more than 50,000 characters.
const BARS: usize = 200;
/// A line that starts with one of these, or with a date, is a statement and no task.
const KEYWORDS: [&str; 17] = [
    "acc",
    "axis",
    "call",
    "click",
    "date",
    "excludes",
    "gantt",
    "href",
    "includes",
    "inclusive",
    "section",
    "tick",
    "title",
    "today",
    "topaxis",
    "weekday",
    "weekend",
];

/// Mermaid has no escape that works in every place, so anything that could be syntax is left out.
fn label(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"-./,".contains(c)).filter(|word| !word.is_empty());
    let label: String = { words }.join(" ").chars().take(70).collect();
    let is_date = label.bytes().take(4).all(|byte| byte.is_ascii_digit());
    let is_keyword = KEYWORDS.iter().any(|keyword| label.to_lowercase().starts_with(keyword));
    if is_date || is_keyword { format!("· {label}") } else { label }
}

/// None if nothing was seen to last.
pub fn gantt(facts: &Postmortem, clock: &Clock) -> Option<String> {
    let window = facts.window?;
    let stamp = |time: Timestamp| clock.zone.format(time, "%Y-%m-%d %H:%M:%S");
    let mut lines = Vec::new();
    for lane in &facts.lanes.shown {
        let phases = lane.phases.iter().filter(|phase| window.overlaps(phase.began.time, phase.held_until()));
        let bars = phases.take(BARS.saturating_sub(lines.len())).map(|phase| {
            let tag = match phase.tone {
                _ if phase.is_idle => "done, ",
                Tone::Critical => "crit, ",
                Tone::Warning => "crit, active, ",
                Tone::Calm | Tone::Blue | Tone::Green => "active, ",
                Tone::Busy => "",
            };
            let (from, to) = (phase.began.time.max(window.from), phase.held_until().min(window.to));
            let to = to.max(from.checked_add(SignedDuration::from_secs(1)).unwrap_or(to));
            format!("  {} :{tag}{}, {}", label(&phase.label), stamp(from), stamp(to))
        });
        let bars = bars.collect_vec();
        if !bars.is_empty() {
            lines.push(format!("  section {}", label(&format!("{} {}", lane.noun(), lane.label))));
            lines.extend(bars);
        }
    }
    let axis = match window.to.duration_since(window.from).as_secs() {
        ..600 => "%H:%M:%S",
        600..86_400 => "%H:%M",
        _ => "%m-%d %H:%M",
    };
    let settings = "---\ndisplayMode: compact\nconfig:\n  gantt:\n    leftPadding: 300\n---";
    let head = format!("{settings}\ngantt\n  dateFormat YYYY-MM-DD HH:mm:ss\n  axisFormat {axis}\n  todayMarker off");
    (!lines.is_empty()).then(|| format!("{head}\n{}", lines.join("\n")))
}

#[cfg(test)]
mod tests {
    use super::label;

    #[test]
    fn a_label_cannot_become_a_statement() {
        assert_eq!(label("2/3 ready on green"), "2/3 ready on green");
        assert_eq!(label("a :crit, b;\n%%{init}%% <b>#35;```"), "a crit, b init b 35");
        assert_eq!(label("Click x href \"y\""), "· Click x href y");
        assert_eq!(label("2026-09-04"), "· 2026-09-04");
        assert_eq!(label(":"), "· ");
    }
}
