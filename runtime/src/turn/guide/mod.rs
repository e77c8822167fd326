//! Leads a small model through a task, one call at a time.
//!
//! Given tools, such a model calls one whatever it is asked, and seldom the right one. It does well at
//! labelling a task, and at filling in one call. So the router's label picks a kind of task from the catalog,
//! and each of that kind's steps says which tools the next reply must call, and from what to choose.

mod choices;
mod clues;
mod matching;
mod narrow;
mod plan;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, VecDeque};

use levpro_catalog::{Choices, Server, Step};
use levpro_prompts::hints;

use self::choices::Sources;
use self::clues::Clues;
pub(super) use self::narrow::keep_required;
use super::toolbox::Toolbox;
use crate::model::Calling;
use crate::{Call, CallStatus};

const MAX_FAILURES: usize = 3;
const MAX_FILES_IN_A_STEP: usize = 3;

#[derive(Default)]
pub(super) struct Guide {
    /// Each with its `server` filled in.
    steps: VecDeque<Step>,
    /// The model may answer instead, as it may to a follow-up.
    may_decline: bool,
    clues: Clues,
    previous_result: String,
    progress: Progress,
    closing_hint: Option<String>,
}

/// How far the current step has come.
#[derive(Default)]
struct Progress {
    failures: usize,
    files_done: usize,
    /// The tool that the latest error told the model to call first.
    remedy: Option<String>,
}

/// Whether any of the server's kinds of task could lead to this tool.
pub(super) fn may_call(server: &Server, tool: &str) -> bool {
    server.routing.iter().any(|kind| {
        let mut named = kind.steps.iter().flat_map(|step| step.tools.iter().chain(&step.remedies));
        kind.steps.is_empty() || named.any(|name| name == tool)
    })
}

impl Guide {
    /// Whether the task needs no call at all, or no further one.
    pub(super) fn is_done(&self) -> bool {
        self.steps.is_empty()
    }

    pub(super) fn needs(&self, server: &str) -> bool {
        self.steps.iter().any(|step| step.server == server)
    }

    pub(super) fn next(&self, toolbox: &Toolbox) -> Calling {
        let Some(step) = self.steps.front() else { return Calling::Forbidden };
        let mut tools = match &self.progress.remedy {
            Some(remedy) => toolbox.specs_of(&step.server, |tool| remedy == tool),
            None if step.tools.is_empty() => toolbox.offered_by(&step.server),
            None => toolbox.specs_of(&step.server, |tool| step.tools.iter().any(|name| name == tool)),
        };
        let sources = Sources { clues: &self.clues, previous_result: &self.previous_result };
        let no_choices = BTreeMap::new();
        let choices = if self.progress.remedy.is_some() { &no_choices } else { &step.choices };
        tools.iter_mut().for_each(|tool| narrow::narrow(&mut tool.parameters, choices, &sources));
        match self.may_decline {
            _ if tools.is_empty() => Calling::Forbidden,
            true => Calling::Offered(tools),
            false => Calling::Required(tools),
        }
    }

    /// What to ask for when the calls are over. `None` if there were none.
    pub(super) fn closing_hint(&self) -> Option<String> {
        self.closing_hint.clone()
    }

    pub(super) fn observe(&mut self, call: &Call) {
        let (Some(step), Some(result)) = (self.steps.front_mut(), &call.result) else { return };
        self.closing_hint = Some(match result.status {
            CallStatus::Succeeded if step.is_change || !result.files.is_empty() => {
                hints::REPORT_CHANGE.to_owned()
            }
            CallStatus::Succeeded => hints::answer_from_result(&self.clues.request),
            _ => hints::REPORT_FAILURE.to_owned(),
        });
        let was_remedy = self.progress.remedy.take().is_some();
        match result.status {
            CallStatus::Succeeded if was_remedy => {}
            CallStatus::Succeeded => {
                self.previous_result.clone_from(&result.text);
                self.progress.files_done += 1;
                let goes_on = step.for_each_file
                    && self.progress.files_done < MAX_FILES_IN_A_STEP
                    && call.arguments["path"].as_str().is_some_and(|path| self.clues.cross_off(path));
                if !goes_on {
                    self.finish_step();
                }
            }
            CallStatus::Failed if step.optional => self.finish_step(),
            CallStatus::Failed if !was_remedy && !step.no_retry && self.progress.failures < MAX_FAILURES => {
                self.progress.failures += 1;
                self.progress.remedy = step.remedies.iter().find(|tool| result.text.contains(*tool)).cloned();
                // After a remedy the same call is worth repeating. Otherwise the next must differ.
                step.choices.extend(match self.progress.remedy {
                    Some(_) => same_again(call),
                    None => step.retry_choices.clone(),
                });
            }
            _ => self.steps.clear(),
        }
    }

    fn finish_step(&mut self) {
        self.steps.pop_front();
        self.progress = Progress::default();
    }
}

fn same_again(call: &Call) -> BTreeMap<String, Choices> {
    let arguments = call.arguments.as_object().into_iter().flatten();
    arguments.map(|(name, value)| (name.clone(), Choices::Fixed(value.clone()))).collect()
}
