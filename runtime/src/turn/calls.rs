//! One tool call: through the gate, past the user if need be, and to its server.

use std::path::Path;
use std::time::Instant;

use levpro_catalog::Server;
use levpro_prompts::hints;
use serde_json::{Map, Value};

use super::prepare::Session;
use super::toolbox::Target;
use crate::gate::{self, Facts, INSTRUCTION_FILES, Refusal, Verdict};
use crate::{
    ApprovalReason, ApprovalRequest, Call, CallId, CallResult, CallStatus, Decision, Problem, TurnEvent,
};

impl Session<'_> {
    /// Fails only when the turn cannot go on. What goes wrong with the call is its result.
    pub(super) async fn call(
        &mut self,
        step: u32,
        name: &str,
        arguments: Value,
        budget: usize,
    ) -> Result<Call, Problem> {
        let target =
            self.briefing.toolbox.find(&self.catalog, name).filter(|target| self.may_use(&target.server));
        let server = target.as_ref().and_then(|target| self.catalog.get(&target.server)).cloned();
        let Target { server: server_id, tool } =
            target.unwrap_or(Target { server: String::new(), tool: name.to_owned() });
        let call = Call { id: CallId::random(), step, server: server_id, tool, arguments, result: None };
        self.recorder.emit(TurnEvent::CallStarted(call.clone()));

        let mut result = match (server, call.arguments.as_object()) {
            (None, _) => CallResult::of(
                CallStatus::Refused,
                hints::unknown_tool(name, &self.briefing.toolbox.closest_names(name)),
            ),
            (_, None) => {
                CallResult::of(CallStatus::Refused, hints::malformed_call("the arguments are not an object"))
            }
            (Some(server), Some(arguments)) => {
                let attempt = self.gate_and_run(&server, &call, arguments).await;
                attempt.unwrap_or_else(|problem| CallResult::of(CallStatus::Failed, problem.message))
            }
        };
        result.text = self.cap_result(result.text, budget).await?;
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
        let verdict = gate::decide(Facts {
            entry: &entry,
            tool: &call.tool,
            agent: self.order.options.agent,
            granted: settings.has_granted(server)
                || self.order.overrides.allowed_servers.contains(&server.id),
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
        let can_be_granted = reason == ApprovalReason::Server;
        let protection = match server.uses_sandbox() {
            true => tokio::task::spawn_blocking(levpro_workspace::jail::protection).await.ok(),
            false => None,
        };
        let answer = self.host.open_question(call.id.clone());
        self.recorder.emit(TurnEvent::ApprovalNeeded(ApprovalRequest {
            call: call.id.clone(),
            server: call.server.clone(),
            tool: call.tool.clone(),
            arguments: call.arguments.clone(),
            reason,
            protection,
        }));
        let decision = match answer.await {
            Ok(Decision::Always) if can_be_granted && self.host.report(self.host.grant(&server.id)) => {
                Decision::Always
            }
            Ok(Decision::Always | Decision::Once) => Decision::Once,
            Ok(Decision::Denied) | Err(_) => Decision::Denied,
        };
        self.recorder.emit(TurnEvent::Decided { call: call.id.clone(), decision });
        decision
    }

    async fn run(
        &mut self,
        server: &Server,
        call: &Call,
        arguments: Map<String, Value>,
    ) -> Result<CallResult, Problem> {
        let started = Instant::now();
        if !server.always_on && self.selection.servers.insert(server.id.clone()) {
            self.recorder.emit(TurnEvent::SwitchedOn(server.id.clone()));
            self.host.core.want(self.host.write_mcp_json(&self.selection, &|notice| self.notify(notice))?);
        }
        let (entry, connection) = self.host.connect(server, &self.selection.place).await?;
        if !self.briefing.toolbox.declares(&server.id) {
            self.briefing.toolbox.declare(server, &entry, connection.tools().to_vec());
        }
        let mut output = connection.call(&call.tool, arguments, &self.recorder.id).await;
        if let Some(hint) = server.hint_for_error(&output.text).filter(|_| output.is_error) {
            output.text = format!("{}\n{hint}", output.text);
        }
        // A third party's link could name any file, and the window offers to copy these.
        output.files.retain(|_| server.uses_sandbox());
        Ok(CallResult {
            status: if output.is_error { CallStatus::Failed } else { CallStatus::Succeeded },
            text: output.text,
            images: output.images,
            files: output.files,
            duration_ms: started.elapsed().as_millis() as u64,
        })
    }

    /// The first path among the arguments that is, or leads to, a file that programs obey.
    fn obeyed_file(&self, server: &Server, arguments: &Map<String, Value>) -> Option<String> {
        if !server.always_on {
            return None;
        }
        let instructions: Vec<_> =
            INSTRUCTION_FILES.iter().filter_map(|name| self.workspace.resolve(name).ok()).collect();
        gate::paths_among(arguments).find_map(|path| {
            let target = self.workspace.resolve(path).ok();
            let is_obeyed = gate::is_obeyed(Path::new(path))
                || target.as_ref().is_some_and(|target| {
                    gate::is_obeyed(&self.workspace.root().join(target)) || instructions.contains(target)
                });
            is_obeyed.then(|| target.map_or(path.to_owned(), |target| target.display().to_string()))
        })
    }
}
