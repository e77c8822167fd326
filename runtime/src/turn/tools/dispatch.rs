//! One tool call: through the gate, past the user if need be, and to its handler.

use std::time::Instant;

use levpro_catalog::{ServerEntry, is_built_in};
use levpro_prompts::hints;
use serde_json::Value;
use tracing::Instrument;

use super::registry::Tool;
use super::{Arguments, arguments};
use crate::gate::{self, Effects, Facts, Refusal, Verdict};
use crate::turn::interaction::CallAttendant;
use crate::turn::prepare::TurnContext;
use crate::turn::sight::draws_charts;
use crate::web::WEB;
use crate::{ApprovalReason, Call, CallResult, CallStatus, Decision, Error, ErrorKind, TurnEvent};

/// What a turn's calls have come to.
#[derive(Default)]
pub(in crate::turn) struct Activity {
    /// A call set out to write a file.
    pub(in crate::turn) tried_to_write: bool,
    /// A call may have changed something that the journal does not show.
    pub(in crate::turn) has_unrecorded_effects: bool,
    /// How many calls have run that do more than read.
    pub(in crate::turn) actions: usize,
    /// The well-known package that the latest program lacked.
    pub(in crate::turn) missing_package: Option<String>,
}

impl TurnContext<'_> {
    /// Fails only when the turn cannot go on. What goes wrong with the call is its result.
    pub(in crate::turn) async fn call(
        &mut self,
        step: u32,
        name: &str,
        mut given: Value,
        budget: usize,
    ) -> Result<Call, Error> {
        self.ensure_folder_stays()?;
        let tool = self.prompt.tools.find(&self.catalog, name);
        let tool = tool.filter(|tool| tool.server.is_empty() || self.may_use(&tool.server));
        if let (Some(tool), Some(arguments)) = (&tool, given.as_object_mut()) {
            arguments::decode_nested(arguments, &tool.schema);
            if is_built_in(&tool.server) {
                arguments::normalise(arguments, &tool.schema);
            }
            tool.handler.complete(self, &tool.name, arguments).await;
        }
        let call = match &tool {
            Some(tool) => Call::new(step, &tool.server, &tool.name, given),
            None => Call::new(step, "", name, given),
        };
        self.recorder.emit(TurnEvent::CallStarted(call.clone()));

        let mut result = match (&tool, call.arguments.as_object()) {
            (None, _) => self.unknown_tool(name),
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
        if self.request.overrides.tells_each_change {
            self.recorder.emit(TurnEvent::Changed(self.changes()));
        }
        self.describe_returned(&call, &mut result).await;
        result.text = self.first_page(&call, result.text, budget).await?;
        self.recorder.emit(TurnEvent::CallFinished { call: call.id.clone(), result: result.clone() });
        self.ensure_folder_stays()?;
        Ok(Call { result: Some(result), ..call })
    }

    /// The turn's servers hold the folder that it began in, wherever that is now.
    pub(super) fn ensure_folder_stays(&self) -> Result<(), Error> {
        self.workspace.ensure_in_place().map_err(|error| ErrorKind::MissingFolder.caused_by(error))
    }

    async fn gate_and_run(
        &mut self,
        tool: &Tool,
        call: &Call,
        arguments: &Arguments,
    ) -> Result<CallResult, Error> {
        let mut effects = tool.handler.effects(self, &tool.name, arguments).await;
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
        effects.sends_data_out = self.catalog.get(&tool.server).is_some_and(|server| server.sends_data_out);
        self.activity.tried_to_write |= !effects.only_reads && !effects.writes.is_empty();
        let refusal = self.pass_gate(call, &entry, effects).await?;
        if refusal.is_none()
            && let Some(server) = self.catalog.get(&tool.server).cloned()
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
        self.server_entry(&tool.server)
    }

    pub(super) fn server_entry(&self, id: &str) -> Result<ServerEntry, Error> {
        self.runner.servers.entry(&self.catalog, &self.runner.env.settings.read()?, id, &self.selection.root)
    }

    /// Asks the user for as long as the gate has a question. Returns the call's result if it may not go on.
    pub(super) async fn pass_gate(
        &self,
        call: &Call,
        entry: &ServerEntry,
        effects: &Effects,
    ) -> Result<Option<CallResult>, Error> {
        // Read anew: a grant may have been revoked since the turn began.
        let settings = self.runner.env.settings.read()?;
        let protected: Vec<_> =
            effects.writes.iter().filter_map(|path| gate::protected_path(&self.workspace, path)).collect();
        let mut facts = Facts {
            entry,
            tool: &call.tool,
            effects,
            mode: self.request.options.mode,
            switched_off: settings.has_switched_off(&call.server, &call.tool),
            granted: self.catalog.get(&call.server).is_some_and(|server| settings.has_granted(server)),
            allowed: self.request.overrides.allowed_servers.contains(&call.server),
            has_read_web: self.web_results().next().is_some(),
            protected_path: (!protected.is_empty()).then(|| protected.join(", ")),
        };
        loop {
            let reason = match gate::decide(facts.clone()) {
                Verdict::Run => return Ok(None),
                Verdict::Refuse(Refusal::NotAllowed) => return Ok(Some(self.unknown_tool(&call.tool))),
                Verdict::Refuse(Refusal::NotReadOnly) => {
                    return Ok(Some(CallResult::of(CallStatus::Refused, hints::READ_ONLY)));
                }
                Verdict::Ask(reason) => reason,
            };
            // A yes to one protected file is no yes to all the others in a batch.
            let has_more = matches!(reason, ApprovalReason::ProtectedPath(_)) && !effects.batch.is_empty();
            if self.ask_user(call, reason, effects.is_jailed).await == Decision::Denied {
                return Ok(Some(CallResult::of(CallStatus::Denied, hints::DENIED)));
            }
            if !has_more {
                return Ok(None);
            }
            (facts.protected_path, facts.granted) = (None, true);
        }
    }

    pub(super) async fn ask_user(&self, call: &Call, reason: ApprovalReason, is_jailed: bool) -> Decision {
        CallAttendant { recorder: self.recorder, call }.approve(reason, is_jailed).await
    }

    fn unknown_tool(&self, name: &str) -> CallResult {
        CallResult::of(CallStatus::Refused, hints::unknown_tool(name, &self.prompt.tools.closest_names(name)))
    }
}
