//! One tool call: through the gate, past the user if need be, and to its server.

mod code;
mod pages;

use std::time::Instant;

use levpro_catalog::{Origin, Server};
use levpro_prompts::hints;
use serde_json::{Map, Value};

use super::attend::CallAttendant;
use super::delegate::{self, DELEGATE};
use super::prepare::Session;
use super::toolbox::Target;
use crate::code::{CODE, RUN_COMMAND, is_allowed, wants_network};
use crate::gate::{self, Facts, Refusal, Verdict};
use crate::mcp::{Fault, ToolOutput};
use crate::{ApprovalReason, Call, CallResult, CallStatus, Decision, Problem, TurnEvent};

/// For one call: once to sign in, and once for more rights.
const MAX_SIGN_INS: usize = 2;

impl Session<'_> {
    /// Fails only when the turn cannot go on. What goes wrong with the call is its result.
    pub(super) async fn call(
        &mut self,
        step: u32,
        name: &str,
        mut arguments: Value,
        budget: usize,
    ) -> Result<Call, Problem> {
        let target =
            self.briefing.toolbox.find(&self.catalog, name).filter(|target| self.may_use(&target.server));
        let server = target.as_ref().and_then(|target| self.catalog.get(&target.server)).cloned();
        let Target { server: server_id, tool } =
            target.unwrap_or(Target { server: String::new(), tool: name.to_owned() });
        if server_id == DELEGATE {
            delegate::address(self.recorder, &tool, &mut arguments).await;
        }
        let call = Call::new(step, &server_id, &tool, arguments);
        self.recorder.emit(TurnEvent::CallStarted(call.clone()));

        let mut result = match (&server, call.arguments.as_object()) {
            (None, _) => CallResult::of(
                CallStatus::Refused,
                hints::unknown_tool(name, &self.briefing.toolbox.closest_names(name)),
            ),
            (_, None) => {
                CallResult::of(CallStatus::Refused, hints::malformed_call("the arguments are not an object"))
            }
            (Some(server), _) if self.briefing.toolbox.is_finder(&server.id, &call.tool) => {
                self.switch_on(server)?;
                self.fit_tools();
                CallResult::of(
                    CallStatus::Succeeded,
                    hints::server_enabled(&self.briefing.toolbox.offered_by(&server.id)),
                )
            }
            (Some(server), Some(arguments)) => {
                let attempt = self.gate_and_run(server, &call, arguments).await;
                attempt.unwrap_or_else(|problem| CallResult::of(CallStatus::Failed, problem.message))
            }
        };
        result.text = self.first_page(server.as_ref(), &call, result.text, budget).await?;
        self.recorder.emit(TurnEvent::CallFinished { call: call.id.clone(), result: result.clone() });
        Ok(Call { result: Some(result), ..call })
    }

    async fn gate_and_run(
        &mut self,
        server: &Server,
        call: &Call,
        arguments: &Map<String, Value>,
    ) -> Result<CallResult, Problem> {
        // Read anew: a grant may have been revoked since the turn began.
        let settings = self.host.settings.read()?;
        let entry = self.host.entry(&self.catalog, &settings, &server.id, &self.selection.place)?;
        let is_command = server.id == CODE && call.tool == RUN_COMMAND;
        let verdict = gate::decide(Facts {
            entry: &entry,
            tool: &call.tool,
            agent: self.order.options.agent,
            switched_off: settings.has_switched_off(&server.id, &call.tool),
            granted: settings.has_granted(server)
                || self.order.overrides.allowed_servers.contains(&server.id)
                || (is_command && is_allowed(arguments, &settings.preferences.allowed_commands)),
            wants_network: is_command && wants_network(arguments),
            obeyed_file: self.obeyed_file(server, arguments),
        });
        match verdict {
            Verdict::Refuse(Refusal::NotAllowed) => {
                let closest = self.briefing.toolbox.closest_names(&call.tool);
                return Ok(CallResult::of(CallStatus::Refused, hints::unknown_tool(&call.tool, &closest)));
            }
            Verdict::Refuse(Refusal::NotReadOnly) => {
                return Ok(CallResult::of(CallStatus::Refused, hints::READ_ONLY));
            }
            Verdict::Ask(reason) => {
                if self.ask_user(server, call, reason).await == Decision::Denied {
                    return Ok(CallResult::of(CallStatus::Denied, hints::DENIED));
                }
            }
            Verdict::Run => {}
        }
        self.run(server, call, arguments.clone()).await
    }

    async fn ask_user(&self, server: &Server, call: &Call, reason: ApprovalReason) -> Decision {
        let runs_in_jail = server.uses_sandbox()
            || (server.id == CODE && call.tool == RUN_COMMAND)
            || matches!(reason, ApprovalReason::LanguageServer(_));
        CallAttendant { recorder: self.recorder, call }.approve(reason, runs_in_jail).await
    }

    async fn run(
        &mut self,
        server: &Server,
        call: &Call,
        arguments: Map<String, Value>,
    ) -> Result<CallResult, Problem> {
        let started = Instant::now();
        self.switch_on(server)?;
        let mut output = match server.id.as_str() {
            DELEGATE => return Ok(delegate::serve(self.order, self.recorder, call, arguments).await),
            CODE => self.send_to_code(server, call, arguments).await?,
            _ => self.send(server, call, arguments, Map::new()).await?,
        };
        if let Some(hint) = server.hint_for_error(&output.text).filter(|_| output.is_error) {
            output.text = format!("{}\n{hint}", output.text);
        }
        output.files.retain(|_| server.uses_sandbox());
        Ok(CallResult {
            status: if output.is_error { CallStatus::Failed } else { CallStatus::Succeeded },
            text: output.text,
            images: output.images,
            files: output.files,
            duration_ms: started.elapsed().as_millis() as u64,
        })
    }

    /// If the server wants a sign-in, or more rights than the last one gave, the user is asked and the call goes on.
    async fn send(
        &mut self,
        server: &Server,
        call: &Call,
        arguments: Map<String, Value>,
        mut meta: Map<String, Value>,
    ) -> Result<ToolOutput, Fault> {
        let attendant = CallAttendant { recorder: self.recorder, call };
        let (entry, mut connection) = self.host.connect(server, &self.selection.place).await?;
        meta.insert("levpro/turn".to_owned(), self.recorder.id.as_str().into());
        let mut sign_ins = 0;
        let output = loop {
            let fault = match connection.call(&call.tool, arguments.clone(), meta.clone(), &attendant).await {
                Ok(output) => break output,
                Err(fault) => fault,
            };
            match &fault.challenge {
                Some(challenge)
                    if sign_ins < MAX_SIGN_INS && attendant.sign_in(&entry, challenge).await? =>
                {
                    sign_ins += 1
                }
                _ => return Err(fault),
            }
            (_, connection) = self.host.connect(server, &self.selection.place).await?;
        };
        // The call may have changed the server's tools, or be its first in this chat.
        if (server.origin == Origin::Added || !self.briefing.toolbox.declares(&server.id))
            && let Ok(tools) = self.host.tools_of(server, &connection).await
        {
            self.briefing.declare(server, &entry, tools);
            self.fit_tools();
        }
        Ok(output)
    }

    pub(super) fn fit_tools(&mut self) {
        let turn = self.recorder.turn();
        let turns: Vec<_> = self.earlier.iter().chain([&turn]).collect();
        self.briefing.toolbox.fit_to(&turns, self.model.needs_guidance());
    }

    /// The first path among the arguments that is, or leads to, a file that programs obey.
    fn obeyed_file(&self, server: &Server, arguments: &Map<String, Value>) -> Option<String> {
        if !server.always_on && server.id != CODE {
            return None;
        }
        gate::paths_among(arguments).find_map(|path| gate::obeyed_file(&self.workspace, path))
    }
}
