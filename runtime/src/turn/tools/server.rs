//! Sends a call to its MCP server.

use levpro_catalog::{Origin, Server};
use serde_json::{Map, Value};

use super::Arguments;
use crate::mcp::{ConnectionError, ToolOutput};
use crate::turn::interaction::CallAttendant;
use crate::turn::prepare::TurnContext;
use crate::{Call, CallResult, CallStatus, Error, TurnEvent};

/// For one call: once to sign in, and once for more rights.
const MAX_SIGN_INS: usize = 2;

impl TurnContext<'_> {
    /// Adds a server to the running turn and to mcp.json.
    pub(super) fn switch_on(&mut self, server: &Server) -> Result<(), Error> {
        if !server.always_on && self.selection.servers.insert(server.id.clone()) {
            self.recorder.emit(TurnEvent::SwitchedOn(server.id.clone()));
            self.runner.servers.extend_turn(&self.selection, &|notice| self.notify(notice))?;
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
        let server = self.catalog.get(&call.server).cloned();
        let server =
            &server.ok_or_else(|| ConnectionError::new(format!("There is no server {}.", call.server)))?;
        let attendant = CallAttendant { recorder: self.recorder, call };
        let (entry, mut connection) = self.runner.servers.connect(server, &self.selection.root).await?;
        meta.insert("levpro/turn".to_owned(), self.recorder.id.as_str().into());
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
            (_, connection) = self.runner.servers.connect(server, &self.selection.root).await?;
        };
        // The call may have changed the server's tools, or be its first in this chat.
        if (server.origin == Origin::Added || !self.prompt.tools.declares(&server.id))
            && let Ok(tools) = self.runner.servers.tools_of(server, &connection).await
        {
            self.prompt.tools.declare(server, &entry, tools);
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
