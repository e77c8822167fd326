//! One tool call: through the gate, past the user if need be, and to its handler.

use std::time::Instant;

use levpro_catalog::{ServerEntry, is_built_in};
use levpro_prompts::hints;
use serde_json::Value;
use tracing::Instrument;

use super::approval::{pass_gate, server_entry};
use super::registry::Tool;
use super::{Arguments, Tools, arguments};
use crate::gate::{self, Effects};
use crate::turn::entries::draws_charts;
use crate::turn::sight::describe_returned;
use crate::web::WEB;
use crate::{Call, CallResult, CallStatus, Error, ErrorKind, TurnEvent};

impl Tools<'_> {
    /// Fails only when the turn cannot go on. What goes wrong with the call is its result.
    pub(in crate::turn) async fn call(
        &mut self,
        step: u32,
        name: &str,
        mut given: Value,
        budget: usize,
    ) -> Result<Call, Error> {
        self.ensure_folder_stays()?;
        let tool = self.registry.find(&self.cx.catalog, name);
        let tool = tool.filter(|tool| tool.server.is_empty() || self.cx.may_use(&tool.server));
        if let (Some(tool), Some(arguments)) = (&tool, given.as_object_mut()) {
            arguments::decode_nested(arguments, &tool.schema);
            if is_built_in(&tool.server) {
                arguments::normalise(arguments, &tool.schema);
            }
            tool.handler.complete(self.cx, &tool.name, arguments).await;
        }
        let call = match &tool {
            Some(tool) => Call::new(step, &tool.server, &tool.name, given),
            None => Call::new(step, "", name, given),
        };
        self.cx.recorder.emit(TurnEvent::CallStarted(call.clone()));

        let mut result = match (&tool, call.arguments.as_object()) {
            (None, _) => self.registry.unknown_tool(name),
            (_, None) => {
                CallResult::of(CallStatus::Refused, hints::malformed_call("the arguments are not an object"))
            }
            (Some(tool), Some(arguments)) => {
                let span = tracing::info_span!("call", server = call.server, tool = call.tool, id = %call.id);
                let attempt = self.gate_and_run(tool, &call, arguments).instrument(span).await;
                let attempt = attempt.inspect_err(Error::log);
                attempt.unwrap_or_else(|error| CallResult::of(CallStatus::Failed, error.message))
            }
        };
        if self.cx.request.overrides.tells_each_change {
            self.cx.recorder.emit(TurnEvent::Changed(self.cx.changes()));
        }
        describe_returned(self.cx, self.model, &call, &mut result).await;
        result.text = self.first_page(&call, result.text, budget).await?;
        self.cx.recorder.emit(TurnEvent::CallFinished { call: call.id.clone(), result: result.clone() });
        self.ensure_folder_stays()?;
        Ok(Call { result: Some(result), ..call })
    }

    /// The turn's servers hold the folder that it began in, wherever that is now.
    pub(super) fn ensure_folder_stays(&self) -> Result<(), Error> {
        self.cx.workspace.ensure_in_place().map_err(|error| ErrorKind::MissingFolder.caused_by(error))
    }

    async fn gate_and_run(
        &mut self,
        tool: &Tool,
        call: &Call,
        arguments: &Arguments,
    ) -> Result<CallResult, Error> {
        let mut effects = tool.handler.effects(self.cx, &tool.name, arguments).await;
        if let Some(refusal) = self.admit(tool, call, &mut effects).await? {
            return Ok(refusal);
        }
        let started = Instant::now();
        let result = tool.handler.run(self, call, arguments.clone()).await?;
        if result.status == CallStatus::Succeeded && !effects.only_reads && tool.server != WEB {
            self.activity.actions += 1;
            self.activity.has_unrecorded_effects |= !effects.is_journaled;
        }
        // A chart is what was asked for, though no file holds it.
        self.activity.has_unrecorded_effects |= draws_charts(&tool.server) && !result.images.is_empty();
        Ok(CallResult { duration_ms: started.elapsed().as_millis() as u64, ..result })
    }

    /// Takes a call through the gate, and switches its server on. Returns its result if it may not go on.
    pub(super) async fn admit(
        &mut self,
        tool: &Tool,
        call: &Call,
        effects: &mut Effects,
    ) -> Result<Option<CallResult>, Error> {
        let entry = self.entry_of(tool)?;
        effects.only_reads |= gate::is_read_only(&entry, &tool.name);
        effects.sends_data_out =
            self.cx.catalog.get(&tool.server).is_some_and(|server| server.sends_data_out);
        self.activity.tried_to_write |= !effects.only_reads && !effects.writes.is_empty();
        let refusal = pass_gate(self.cx, &self.registry, call, &entry, effects).await?;
        if refusal.is_none()
            && let Some(server) = self.cx.catalog.get(&tool.server).cloned()
        {
            self.switch_on(&server)?;
        }
        Ok(refusal)
    }

    /// The rules for the tool's server. The host's own tools need no approval.
    fn entry_of(&self, tool: &Tool) -> Result<ServerEntry, Error> {
        if tool.is_the_hosts {
            return Ok(ServerEntry { requires_approval: false, ..ServerEntry::default() });
        }
        server_entry(self.cx, &tool.server)
    }
}
