//! Leads the model through any other server: documentation, code tools, agents, and those that the user added.

use levpro_catalog::{Origin, Server, TaskKind};
use levpro_jobs::{Job, Operation};
use levpro_prompts::lead::{Attempts, Form, Intent, Verdict, read_call};
use levpro_prompts::{ToolSpec, hints};
use serde_json::{Value, json};

use super::needs::{GOOD_COVERAGE, MIN_FIT};
use super::{Lead, unfinished};
use crate::folder::{Budget, Kind, Needs};
use crate::mcp::tool_alias;
use crate::turn::folder;
use crate::turn::server_ids::DOCUMENTS;
use crate::{CallResult, CallStatus, EndReason, Error, Turn, TurnEvent};

const MAX_TOKENS: u32 = 400;
const ATTEMPTS: usize = 2;
/// With this share of the router's probability, a server is used whatever the folder holds.
const SURE: f32 = 0.7;
const LIKELY: f32 = 0.5;

impl Lead<'_, '_> {
    /// The server that the router named, unless the folder's facts say that the message is about the folder.
    pub(super) fn choose_server(&self) -> Option<Server> {
        let (cx, route) = (self.cx, self.route);
        let previous = cx.earlier.last().and_then(|turn| turn.calls().next_back()).map(|call| &call.server);
        let is_wanted = |server: &&Server| {
            route.servers.contains(&server.id) || (route.is_follow_up() && previous == Some(&server.id))
        };
        let servers = self.tools.servers().filter_map(|id| cx.catalog.get(id));
        let is_named = |server: &&Server| {
            cx.request.overrides.servers.is_some() && self.intent != Intent::Chat && !server.needs_project
        };
        let servers = servers.filter(|server| {
            !server.uses_sandbox() && server.id != DOCUMENTS && (is_wanted(server) || is_named(server))
        });
        let server = servers.max_by(|one, other| route.share_of(one).total_cmp(&route.share_of(other)))?;

        let is_sure = route.share_of(server) >= SURE;
        let passage = self.folder.best_passage().filter(|(_, coverage)| *coverage >= GOOD_COVERAGE);
        let folder_answers = passage.is_some_and(|(path, _)| Kind::of(path) != Kind::Code);
        let is_used = if server.needs_project {
            let has_code = self.folder.listing.paths().any(|path| Kind::of(path) == Kind::Code);
            has_code
                && self.intent != Intent::Debug
                && (is_sure || !(folder_answers || self.intent.changes_files()))
        } else if self.works_on_result_of(server, is_sure)
            || (server.origin != Origin::Added && !self.asks_in_general())
        {
            false
        } else {
            // A question with words of the user's documents is not sent out on a mere guess.
            let may_be_on_files =
                self.folder_fits() || (self.intent.is_job() && !self.folder.listing.files.is_empty());
            let is_a_guess =
                server.origin != Origin::Added && route.share_of(server) < LIKELY && may_be_on_files;
            is_sure || (!folder_answers && !is_a_guess && self.folder.mentions.files.is_empty())
        };
        is_used.then(|| server.clone())
    }

    /// The router sees the whole message, so it names the server for a later part too.
    fn works_on_result_of(&self, server: &Server, is_sure: bool) -> bool {
        let has_called = |turn: &Turn| turn.calls().any(|call| call.server == server.id);
        let has_result = has_called(&self.cx.recorder.turn())
            || (!is_sure && self.cx.earlier.last().is_some_and(has_called));
        has_result && (self.intent.is_job() || matches!(self.intent, Intent::Create | Intent::Convert))
    }

    /// Work on the folder, or on the last job's result, is never for documentation or the web.
    fn asks_in_general(&self) -> bool {
        let follows_a_job = self
            .cx
            .earlier
            .last()
            .is_some_and(|turn| turn.job().is_some_and(|job| job.operation != Operation::Call));
        let has_a_match = self.folder.likely_files().first().is_some_and(|(_, fit)| *fit > 0.0);
        match self.intent {
            Intent::Convert | Intent::More if follows_a_job => false,
            Intent::Move | Intent::Sort | Intent::Delete | Intent::Classify | Intent::Mailing => false,
            Intent::Extract | Intent::Reconcile | Intent::Compare | Intent::Collect if has_a_match => false,
            intent => !(intent.is_job() && (follows_a_job || self.folder_fits())),
        }
    }

    fn folder_fits(&self) -> bool {
        !self.folder.mentions.folders.is_empty()
            || self.folder.likely_files().first().is_some_and(|(_, fit)| *fit >= MIN_FIT)
    }

    pub(super) async fn use_server(&mut self, server: &Server) -> Result<EndReason, Error> {
        // What a server changes may lie anywhere.
        self.wants_change = false;
        let share = |kind: &&TaskKind| self.route.shares.get(&kind.label).copied().unwrap_or(0.0);
        let kind = server.routing.iter().max_by(|one, other| share(one).total_cmp(&share(other)));
        let kind = kind.cloned().unwrap_or_default();
        if server.needs_project {
            let needs = Needs { budget: Budget { map: 80, ..Budget::default() }, ..Needs::default() };
            self.context = folder::give_context(self.cx, self.model, &self.folder, needs).await?;
        }
        let any_tool = [Vec::new()];
        for names in if kind.steps.is_empty() { &any_tool[..] } else { &kind.steps } {
            let tools = self.tools_for(server, names);
            let result = match (&tools[..], &kind.message_argument) {
                ([], _) => break,
                ([tool], Some(argument)) => {
                    self.call_by_alias(&tool.name, json!({ argument: self.message })).await?
                }
                _ => self.fill_and_call(&tools).await?,
            };
            if result.status == CallStatus::Denied {
                return self.end_with(self.trouble(&result));
            }
            if result.status != CallStatus::Succeeded {
                break;
            }
            self.context = hints::result(&result.text);
        }
        self.answer_and_keep().await
    }

    /// Kept as a job's, the answer can be saved, translated or written about like any other result.
    async fn answer_and_keep(&mut self) -> Result<EndReason, Error> {
        let start = self.cx.recorder.turn().reply().len();
        let reason = self.answer().await?;
        let text = self.cx.recorder.turn().reply().get(start..).map(|text| text.trim().to_owned());
        let job = Job {
            operation: Operation::Call,
            requests: vec![self.message.to_owned()],
            text,
            ..Job::default()
        };
        self.cx.recorder.emit(TurnEvent::JobEnded(Box::new(job)));
        if reason == EndReason::Stop
            && self.intent == Intent::Create
            && !self.folder.mentions.unknown.is_empty()
        {
            self.run_job(Verdict { intent: Intent::Create, ..Verdict::default() }).await?;
        }
        Ok(reason)
    }

    /// With no names, all that fit the message. Of several, a question gets none that is known to write.
    fn tools_for(&self, server: &Server, names: &[String]) -> Vec<ToolSpec> {
        let registry = self.tools.registry();
        let mut tools = registry.offered_by(&server.id);
        if !names.is_empty() {
            tools.retain(|tool| names.iter().any(|name| tool_alias(&server.id, name) == tool.name));
        }
        if !self.intent.changes_files() && names.len() != 1 {
            tools.retain(|tool| !registry.is_known_to_write(&tool.name));
        }
        for tool in &mut tools {
            keep_required(&mut tool.parameters);
        }
        tools
    }

    async fn fill_and_call(&mut self, tools: &[ToolSpec]) -> Result<CallResult, Error> {
        let mut attempts = Attempts::new(Form::call(tools, self.request()), ATTEMPTS);
        let mut result = unfinished();
        while let Some(reply) = attempts.next(|form| self.fill(form, MAX_TOKENS)).await? {
            let Some((name, arguments)) = read_call(&reply) else { break };
            result = self.call_by_alias(&name, arguments).await?;
            if result.status != CallStatus::Failed {
                break;
            }
            attempts.reject(hints::try_again(&result.text));
        }
        Ok(result)
    }
}

/// A weak model fills in every optional argument, with zeros.
fn keep_required(schema: &mut Value) {
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    if let Some(properties) = schema.get_mut("properties").and_then(Value::as_object_mut) {
        properties.retain(|name, _| required.iter().any(|needed| needed == name));
    }
}
