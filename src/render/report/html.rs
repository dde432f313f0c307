//! This module writes a report as one HTML page. The page makes no request, so it can be mailed and opened offline.

use askama::Template;
use base64::Engine;
use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::Report;
use super::actions::FollowUp;
use super::chart::{self, Chart};
use crate::model::{Confidence, Finding, State};
use crate::render::terminal::inert;
use crate::render::timeline;
use crate::replay::timeline::Entry;

const STYLES: [&str; 3] = [
    include_str!("../../../templates/page.css"),
    include_str!("../../../templates/chart.css"),
    include_str!("../../../templates/series.css"),
];
const SCRIPTS: [&str; 2] = [include_str!("../../../templates/layout.js"), include_str!("../../../templates/report.js")];

#[derive(Template)]
#[template(path = "report.html")]
struct HtmlPage<'a> {
    report: &'a Report<'a>,
    chart: Option<Chart<'a>>,
    lines: Vec<TimelineRow<'a>>,
    sources: Vec<&'static str>,
    style: String,
    script: String,
    /// Lets this script run, and no other.
    script_hash: String,
}

/// A row of the timeline.
struct TimelineRow<'a> {
    entry: &'a Entry,
    /// Its number among the turning points.
    moment: Option<usize>,
    time: String,
    subject: Option<String>,
    text: String,
    /// Its earliest and latest time, on the chart's scale.
    from: f64,
    to: f64,
}

impl Report<'_> {
    pub fn html(&self) -> askama::Result<String> {
        let (facts, clock) = (self.facts, &self.clock);
        let origin = facts.window.map(|window| window.from).unwrap_or_default();
        let lines = facts.entries().iter().enumerate().map(|(index, entry)| TimelineRow {
            entry,
            moment: facts.turning_points.iter().position(|moment| *moment == index).map(|position| position + 1),
            time: format!("{}{}", timeline::bound_sign(entry), clock.time(entry.when.time)),
            subject: timeline::subject(entry),
            text: timeline::sentence(entry, &clock.zone),
            from: chart::seconds(origin, entry.when.after.unwrap_or(entry.when.time)),
            to: chart::seconds(origin, entry.end()),
        });
        let script = SCRIPTS.concat().lines().join("\n");
        let page = HtmlPage {
            report: self,
            chart: Chart::new(facts, clock),
            lines: lines.collect(),
            sources: facts.entries().iter().map(|entry| entry.source.as_str()).sorted().dedup().collect(),
            style: STYLES.concat(),
            script_hash: base64::prelude::BASE64_STANDARD.encode(Sha256::digest(&script)),
            script,
        };
        // The template escapes markup. This spells out the characters that would reorder or hide text.
        Ok(page.render()?.lines().map(|line| format!("{}\n", inert(line))).collect())
    }
}

impl HtmlPage<'_> {
    fn doubt(&self, confidence: &Confidence) -> Option<&'static str> {
        (*confidence != Confidence::Confirmed).then(|| confidence.as_str())
    }

    fn marked_up(&self, text: &str) -> askama::filters::Safe<String> {
        askama::filters::Safe(super::markup::html(text))
    }

    /// The number of the action that says what to do about a finding.
    fn action_for(&self, finding: &Finding) -> Option<usize> {
        let actions = || self.report.actions.iter();
        let general =
            || actions().position(|action| action.finding.is_none()).filter(|_| finding.state == State::Resolved);
        let is_for = |action: &FollowUp| {
            let same_advice = !finding.fix.is_empty()
                && action.fixes.iter().map(|fix| &fix.text).eq(finding.fix.iter().map(|fix| &fix.text));
            action.finding == Some(finding.id.as_str()) || same_advice && finding.state == State::Active
        };
        actions().position(is_for).or_else(general)
    }

    fn offset(&self) -> i32 {
        self.report.clock.zone.offset(self.report.clock.now.unwrap_or_default())
    }
}
