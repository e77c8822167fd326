//! Weighs the router's labels against the clues, and picks the steps.

use levpro_catalog::{Server, Step, TaskKind};
use levpro_prompts::router::{Shares, has_cue, plain_share};
use levpro_workspace::Workspace;

use super::Guide;
use super::choices::{Sources, is_essential, uses};
use super::clues::{Clue, Clues};
use super::matching::Matches;
use crate::router::Route;
use crate::{CallStatus, Turn};

/// A tool is called on a guess only when the guess is at least this good against plain talk.
const TALK_WEIGHT: f32 = 0.7;
/// What a kind of task gains when the request has one of its cues.
const CUE_WEIGHT: f32 = 20.0;
/// Clues may lead to a file being read, never to its being changed. That takes a cue, or this much.
const SHARE_FOR_A_CHANGE: f32 = 0.15;
const SHARE_FOR_A_CHANGE_ON_A_QUESTION: f32 = 0.6;

/// How much a plan is still believed if it makes no use of this clue.
fn weight_without(clue: Clue) -> f32 {
    match clue {
        Clue::File | Clue::Content => 0.02,
        Clue::NewName => 0.1,
        Clue::FileInWords | Clue::FileType | Clue::Folder => 0.3,
    }
}

impl Guide {
    /// `servers` are those that the turn may use.
    pub(in crate::turn) fn plan(
        route: &Route,
        servers: &[&Server],
        workspace: &Workspace,
        turn: &Turn,
        earlier: &[Turn],
    ) -> Self {
        let kinds = servers.iter().flat_map(|server| &server.routing);
        let cues: Vec<_> = kinds.flat_map(|kind| kind.cues.clone()).collect();
        let mut clues = Clues::gather(&turn.message.text, &cues, workspace);
        if earlier.iter().chain([turn]).any(|turn| !turn.message.attachments.is_empty()) {
            // The request's words are then about the attachment.
            clues.matches = Matches::default();
            clues.has_attachment = true;
        }
        let follows = earlier.last().filter(|_| route.is_follow_up() && !clues.has_file_name());
        let steps = follows.map_or_else(|| best_steps(&route.shares, servers, &clues), repeat_last_call);
        Self { steps: steps.into(), may_decline: follows.is_some(), clues, ..Self::default() }
    }
}

fn repeat_last_call(previous: &Turn) -> Vec<Step> {
    let last = previous
        .calls()
        .rfind(|call| call.result.as_ref().is_some_and(|result| result.status != CallStatus::Refused));
    Vec::from_iter(last.map(|call| Step {
        server: call.server.clone(),
        tools: vec![call.tool.clone()],
        ..Step::default()
    }))
}

pub(super) fn best_steps(shares: &Shares, servers: &[&Server], clues: &Clues) -> Vec<Step> {
    // The router does not see an attachment. It holds the answer, unless the request brings figures or names.
    let is_about_attachment =
        clues.has_attachment && clues.found().next().is_none() && !clues.request.contains(char::is_numeric);
    // Kinds that take the same steps pool their shares.
    let mut plans: Vec<(Vec<Step>, f32)> = vec![(Vec::new(), plain_share(shares) * TALK_WEIGHT)];
    for (server, kind) in
        servers.iter().flat_map(|server| server.routing.iter().map(move |kind| (server, kind)))
    {
        if is_about_attachment && !server.always_on && !has_cue(&clues.request, &kind.cues) {
            continue;
        }
        let Some(steps) = steps_of(server, kind, clues) else { continue };
        let share = weight_of(kind, shares, &clues.request);
        match plans.iter_mut().find(|(known, _)| *known == steps) {
            Some((_, weight)) => *weight += share,
            None => plans.push((steps, share)),
        }
    }
    for (steps, weight) in &mut plans {
        // A glance at a file before other work does not account for the request's being about its content.
        let is_used = |clue| {
            let steps = steps.iter().filter(|step| !(step.optional && clue == Clue::Content));
            steps.flat_map(|step| step.choices.values()).any(|list| uses(list, clue))
        };
        *weight *= clues.found().filter(|clue| !is_used(*clue)).map(weight_without).product::<f32>();
    }
    let best = plans.into_iter().max_by(|(_, one), (_, other)| one.total_cmp(other));
    best.map(|(steps, _)| steps).unwrap_or_default()
}

fn weight_of(kind: &TaskKind, shares: &Shares, request: &str) -> f32 {
    let share = shares.get(&kind.label).copied().unwrap_or(0.0);
    let least =
        if request.trim_end().ends_with('?') { SHARE_FOR_A_CHANGE_ON_A_QUESTION } else { SHARE_FOR_A_CHANGE };
    if has_cue(request, &kind.cues) {
        share * CUE_WEIGHT
    } else if share < least && kind.steps.iter().any(|step| step.is_change) {
        0.0
    } else {
        share
    }
}

/// `None` if the request names nothing that this kind of task could work on.
fn steps_of(server: &Server, kind: &TaskKind, clues: &Clues) -> Option<Vec<Step>> {
    let (any_call, sources) = ([Step::default()], Sources { clues, previous_result: "" });
    let mut steps = Vec::new();
    for step in if kind.steps.is_empty() { &any_call[..] } else { &kind.steps } {
        let lacks_choices =
            step.choices.values().any(|list| is_essential(list) && sources.list(list).is_empty());
        match (lacks_choices, step.optional) {
            (true, true) => {}
            (true, false) => return None,
            (false, _) => steps.push(step.clone().of_server(&server.id)),
        }
    }
    Some(steps)
}
