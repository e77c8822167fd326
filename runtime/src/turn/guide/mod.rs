//! Leads a small model through a task, one call at a time.
//!
//! Given tools, such a model calls one whatever it is asked, and seldom the right one. It does well at
//! labelling a task, and at filling in one call. So the router's label picks a kind of task from the catalog,
//! and each of that kind's steps says which tools the next reply must call, and from what to choose.

mod clues;
mod narrow;
mod plan;

use std::collections::VecDeque;

use levpro_catalog::Step;

use self::clues::Clues;
use self::narrow::Sources;
use super::toolbox::Toolbox;
use crate::model::Calling;
use crate::{Call, CallStatus};

const MAX_FAILURES: usize = 2;

pub(super) struct Guide {
    /// Each with its `server` filled in.
    steps: VecDeque<Step>,
    /// The model may answer instead, as it may to a follow-up.
    may_decline: bool,
    request: String,
    clues: Clues,
    previous_result: String,
    /// Of the current step.
    failures: usize,
}

impl Guide {
    /// Whether the task needs no call at all, or no further one.
    pub(super) fn is_done(&self) -> bool {
        self.steps.is_empty()
    }

    pub(super) fn next(&self, toolbox: &Toolbox) -> Calling {
        let Some(step) = self.steps.front() else { return Calling::Forbidden };
        let sources =
            Sources { request: &self.request, clues: &self.clues, previous_result: &self.previous_result };
        let remedies = if self.failures > 0 { &step.remedies[..] } else { &[] };
        let tools =
            toolbox.specs_of(&step.server, |tool| step.tools.iter().chain(remedies).any(|name| name == tool));
        let tools: Vec<_> = tools.into_iter().map(|tool| sources.narrow(tool, step)).collect();
        match self.may_decline {
            _ if tools.is_empty() => Calling::Forbidden,
            true => Calling::Offered(tools),
            false => Calling::Required(tools),
        }
    }

    pub(super) fn observe(&mut self, call: &Call) {
        let (Some(step), Some(result)) = (self.steps.front(), &call.result) else { return };
        match result.status {
            CallStatus::Succeeded if step.remedies.contains(&call.tool) => {}
            CallStatus::Failed if !step.optional && self.failures < MAX_FAILURES => self.failures += 1,
            CallStatus::Failed if step.optional => drop(self.steps.pop_front()),
            CallStatus::Succeeded => {
                self.previous_result.clone_from(&result.text);
                self.failures = 0;
                self.steps.pop_front();
            }
            _ => self.steps.clear(),
        }
    }
}
