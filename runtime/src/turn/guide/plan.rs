//! Weighs the router's labels against the clues, and picks the steps.

use levpro_catalog::{Choices, Server, Step, TaskKind};
use levpro_prompts::router::plain_share;
use levpro_workspace::Workspace;

use super::Guide;
use super::clues::Clues;
use super::narrow::Sources;
use crate::router::Route;
use crate::turn::toolbox::Toolbox;
use crate::{CallStatus, Turn};

/// A request that names a file is hardly ever small talk.
const TALK_WEIGHT_WITH_A_FILE_NAME: f32 = 0.02;
/// A tool is called on a guess only when the guess is at least this good against plain talk.
const TALK_WEIGHT: f32 = 0.7;

impl Guide {
    /// `servers` are those that the turn may use.
    pub(in crate::turn) fn plan(
        route: &Route,
        servers: &[&Server],
        toolbox: &Toolbox,
        workspace: &Workspace,
        turn: &Turn,
        earlier: &[Turn],
    ) -> Self {
        let request = turn.message.text.clone();
        let mut clues = Clues::gather(&request, workspace);
        if earlier.iter().chain([turn]).any(|turn| !turn.message.attachments.is_empty()) {
            // The request's words are then about the attachment.
            clues.matching_files.clear();
        }
        let follows = earlier.last().filter(|_| route.is_follow_up() && !clues.has_file_name);
        let steps = match follows {
            Some(previous) => repeat_last_call(previous),
            None => best_steps(
                route,
                servers,
                toolbox,
                &Sources { request: &request, clues: &clues, previous_result: "" },
            ),
        };
        Self {
            steps: steps.into(),
            may_decline: follows.is_some(),
            request,
            clues,
            previous_result: String::new(),
            failures: 0,
        }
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

fn best_steps(route: &Route, servers: &[&Server], toolbox: &Toolbox, sources: &Sources) -> Vec<Step> {
    let share = |kind: &TaskKind| route.shares.get(&kind.label).copied().unwrap_or(0.0);
    let talk = plain_share(&route.shares)
        * if sources.clues.has_file_name { TALK_WEIGHT_WITH_A_FILE_NAME } else { TALK_WEIGHT };
    // Kinds that take the same steps pool their shares.
    let mut plans: Vec<(Vec<Step>, f32)> = vec![(Vec::new(), talk)];
    for server in servers.iter().filter(|server| toolbox.declares(&server.id)) {
        for kind in &server.routing {
            let Some(steps) = steps_of(server, kind, toolbox, sources) else { continue };
            match plans.iter_mut().find(|(known, _)| *known == steps) {
                Some((_, weight)) => *weight += share(kind),
                None => plans.push((steps, share(kind))),
            }
        }
    }
    plans
        .into_iter()
        .max_by(|(_, one), (_, other)| one.total_cmp(other))
        .map(|(steps, _)| steps)
        .unwrap_or_default()
}

/// `None` if the request names nothing that this kind of task could work on.
fn steps_of(server: &Server, kind: &TaskKind, toolbox: &Toolbox, sources: &Sources) -> Option<Vec<Step>> {
    let any_tool = [Step { tools: toolbox.tool_names(&server.id), ..Step::default() }];
    let mut steps = Vec::new();
    for step in if kind.steps.is_empty() { &any_tool[..] } else { &kind.steps } {
        let lacks_choices = step
            .choices
            .values()
            .any(|choices| *choices != Choices::Quotes && sources.list(choices).is_empty());
        match (lacks_choices, step.optional) {
            (true, true) => {}
            (true, false) => return None,
            (false, _) => steps.push(step.clone().of_server(&server.id)),
        }
    }
    Some(steps)
}
