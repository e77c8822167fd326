//! The host's own tool, by which a model asks for a server that routing missed. It runs nothing of the
//! server's: the calls that follow pass the gate like any other.

use levpro_catalog::Server;
use levpro_prompts::hints;
use serde_json::Value;

use super::prepare::Session;
use crate::{Call, CallResult, CallStatus, Problem, TurnEvent};

impl Session<'_> {
    pub(super) async fn enable_server(&mut self, step: u32, arguments: Value) -> Result<Call, Problem> {
        let id = arguments["id"].as_str().unwrap_or_default().to_owned();
        let call = Call::new(step, "", hints::ENABLE_SERVER, arguments);
        self.recorder.emit(TurnEvent::CallStarted(call.clone()));

        if let Some(server) = self.catalog.get(&id).filter(|_| self.may_use(&id)).cloned() {
            self.switch_on(&server)?;
            self.declare_tools().await?;
        }
        let result = match &self.briefing.toolbox.specs_of(&id, |_| true)[..] {
            [] => CallResult::of(CallStatus::Refused, hints::NO_SUCH_SERVER),
            tools => CallResult::of(CallStatus::Succeeded, hints::server_enabled(tools)),
        };
        self.recorder.emit(TurnEvent::CallFinished { call: call.id.clone(), result: result.clone() });
        Ok(Call { result: Some(result), ..call })
    }

    /// Adds a server to the running turn and to mcp.json.
    pub(super) fn switch_on(&mut self, server: &Server) -> Result<(), Problem> {
        if !server.always_on && self.selection.servers.insert(server.id.clone()) {
            self.recorder.emit(TurnEvent::SwitchedOn(server.id.clone()));
            self.host.core.want(self.host.write_mcp_json(&self.selection, &|notice| self.notify(notice))?);
        }
        Ok(())
    }
}
