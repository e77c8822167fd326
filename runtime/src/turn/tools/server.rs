//! Starts the turn's MCP servers, and sends a call to one.

use levpro_catalog::{Origin, Server};
use serde_json::{Map, Value};

use super::{Arguments, Offer, Tools};
use crate::mcp::{ConnectionError, ToolOutput};
use crate::turn::interaction::CallAttendant;
use crate::{Call, CallResult, CallStatus, Error, TurnEvent};

/// For one call: once to sign in, and once for more rights.
const MAX_SIGN_INS: usize = 2;

impl Tools<'_> {
    pub(super) fn fit_tools(&mut self) {
        let turn = self.cx.recorder.turn();
        let turns: Vec<_> = self.cx.earlier.iter().chain([&turn]).collect();
        self.registry.fit_to(&turns);
    }

    /// Starts this turn's servers.
    pub(in crate::turn) async fn declare_tools(&mut self) -> Result<(), Error> {
        let (turn, recorder) = (self.cx.recorder.turn(), self.cx.recorder);
        let turns: Vec<_> = self.cx.earlier.iter().chain([&turn]).collect();
        let usable: Vec<_> =
            self.cx.catalog.servers().iter().filter(|server| self.cx.may_use(&server.id)).collect();
        let is_on = |server: &Server| server.always_on || self.selection.servers.contains(&server.id);
        let offer = Offer { catalog: &self.cx.catalog, usable: &usable, root: &self.cx.root, is_on: &is_on };
        for notice in self.registry.declare_all(&self.cx.runner.servers, offer, &turns).await? {
            recorder.emit(TurnEvent::Notice(notice));
        }
        Ok(())
    }

    /// Adds a server to the running turn and to mcp.json.
    pub(super) fn switch_on(&mut self, server: &Server) -> Result<(), Error> {
        if !server.always_on && self.selection.servers.insert(server.id.clone()) {
            self.cx.recorder.emit(TurnEvent::SwitchedOn(server.id.clone()));
            self.cx.runner.servers.extend_turn(&self.selection, &|notice| self.cx.notify(notice))?;
        }
        Ok(())
    }

    /// If the server wants a sign-in, or more rights than the last one gave, the user is asked and the call goes on.
    pub(super) async fn send(
        &mut self,
        call: &Call,
        arguments: Arguments,
        mut meta: Map<String, Value>,
    ) -> Result<ToolOutput, ConnectionError> {
        let server = self.cx.catalog.get(&call.server).cloned();
        let server =
            &server.ok_or_else(|| ConnectionError::new(format!("There is no server {}.", call.server)))?;
        let attendant = CallAttendant { recorder: self.cx.recorder, call };
        let (entry, mut connection) = self.cx.runner.servers.connect(server, &self.cx.root).await?;
        meta.insert("levpro/turn".to_owned(), self.cx.recorder.id.as_str().into());
        let mut sign_ins = 0;
        let mut output = loop {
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
            (_, connection) = self.cx.runner.servers.connect(server, &self.cx.root).await?;
        };
        // The call may have changed the server's tools, or be its first in this chat.
        if (server.origin == Origin::Added || !self.registry.declares(&server.id))
            && let Ok(tools) = self.cx.runner.servers.tools_of(server, &connection).await
        {
            self.registry.declare(server, &entry, tools);
            self.fit_tools();
        }
        if output.is_error
            && let Some(hint) = server.hint_for_error(&output.text)
        {
            output.text = format!("{}\n{hint}", output.text);
        }
        if !server.uses_sandbox() {
            output.files.clear();
        }
        Ok(output)
    }
}

impl From<ToolOutput> for CallResult {
    fn from(ToolOutput { is_error, text, images, files, .. }: ToolOutput) -> Self {
        let status = if is_error { CallStatus::Failed } else { CallStatus::Succeeded };
        Self { status, text, images, files, duration_ms: 0 }
    }
}
