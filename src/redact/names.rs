//! A name has to be replaced wherever it stands, also before the place that shows it to be a name. So anonymizing
//! starts with this pass over all content, which only fills the survey.

use serde_json::Value;

use super::anonymize::Survey;
use super::lines::{LONGEST_LINE, each_line, each_log};
use super::plan::{Folder, MemberContent, Plan};
use super::{Error, Scrubber, journal, objects};
use crate::input::per_thread::PerThread;
use crate::input::reread::Sources;
use crate::mask::Tally;

/// Surveys what masking leaves, so that no secret reaches the map.
pub fn survey(plan: &Plan, sources: Sources, masking: Scrubber) -> Result<Survey, Error> {
    let shared = PerThread::<Survey>::default();
    let of_document = |mut value: Value| {
        masking.document(&mut value, &mut Tally::default());
        shared.own().document(&value);
    };
    let mut survey = Survey::default();
    for (of_objects, _) in objects::scrub(plan, sources, masking, |_, _, _| Ok(()))? {
        survey.absorb(of_objects);
    }
    for member in &plan.members {
        survey.name(&masking.name(&member.path));
        match &member.content {
            MemberContent::Manifests(manifests) => {
                manifests.iter().for_each(|manifest| of_document(manifest.body.clone()))
            }
            MemberContent::Records(records) => records.iter().for_each(|record| of_document(record.value.clone())),
            MemberContent::Series(all) => all.iter().for_each(|series| of_document(series.as_answer())),
            MemberContent::Texts(texts) => texts.iter().for_each(|text| survey.prose(&masking.prose(&text.body))),
            MemberContent::Paste(paste) => {
                paste.masked.objects.iter().for_each(|object| of_document(object.clone()));
                survey.log(&masking.name(&paste.masked.text));
            }
            MemberContent::Calls(calls, holes) => {
                journal::each_record(calls, holes, sources, |record, _| of_document(record), |_, ()| Ok(()))?
            }
            MemberContent::Objects { .. } | MemberContent::Log(_) => {}
        }
    }
    for Folder { snapshot, .. } in &plan.folders {
        let pasted = snapshot.series.iter().filter(|series| snapshot.pastes.contains(&series.file()));
        pasted.for_each(|series| of_document(series.as_answer()));
    }
    each_log(plan, sources, |_, reader| {
        each_line(reader, LONGEST_LINE, plan.logs, masking, &mut Tally::default(), |line| {
            survey.log(line);
            Ok(())
        })
    })?;
    super::manifest::survey(plan, sources.dataset, masking, &mut survey);
    shared.into_values().for_each(|own| survey.absorb(own));
    Ok(survey)
}
