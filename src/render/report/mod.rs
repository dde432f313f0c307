//! This module puts the facts of a postmortem into words. It words them once, so that the HTML page and the Markdown
//! say the same.

mod account;
mod actions;
mod chart;
mod figures;
mod harm;
mod html;
mod lessons;
mod limits;
mod markdown;
mod markup;
mod mermaid;
mod phrases;
mod plots;
mod story;
mod summary;
mod title;

use self::actions::FollowUp;
use self::phrases::{Clock, ImpactRow, in_order};
use self::story::CauseSection;
use self::summary::Summary;
use super::zone::Zone;
use crate::replay::inventory::BundleFacts;
use crate::replay::postmortem::Postmortem;

pub struct Report<'a> {
    facts: &'a Postmortem,
    clock: Clock,
    pub summary: Summary,
    /// The cluster, and what was captured of it.
    byline: Vec<String>,
    impacts: Vec<ImpactRow<'a>>,
    /// What else is known of the impact, or why none is claimed.
    impact_notes: Vec<String>,
    causes: Vec<CauseSection<'a>>,
    /// Warnings that no finding explains.
    unexplained: Vec<String>,
    resolution: Vec<story::ChainStep<'a>>,
    actions: Vec<FollowUp<'a>>,
    damage: Vec<String>,
    unknowns: Vec<String>,
    integrity: Vec<String>,
}

impl<'a> Report<'a> {
    pub fn new(facts: &'a Postmortem, bundles: &[BundleFacts], zone: Zone, title: Option<String>) -> Self {
        let clock = Clock { zone, now: facts.analysis.at };
        let mut summary = Summary::new(facts, &clock);
        summary.title = title.unwrap_or(summary.title);
        Self {
            summary,
            byline: limits::byline(facts, &clock),
            impacts: in_order(&facts.impacts.shown).map(|impact| clock.impact_row(impact)).collect(),
            impact_notes: harm::notes(facts, &clock),
            causes: facts.stories.shown.iter().map(|story| CauseSection::new(story, &clock)).collect(),
            unexplained: limits::unexplained(facts),
            resolution: story::resolution(facts, &clock),
            actions: actions::all(facts, &clock),
            damage: limits::damage(facts),
            unknowns: limits::unknowns(facts),
            integrity: limits::integrity(bundles),
            facts,
            clock,
        }
    }
}
