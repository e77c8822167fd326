//! A call to the `code` server, which may turn out to need a language server.

use levpro_catalog::Server;
use serde_json::{Map, Value};

use crate::mcp::{Fault, ToolOutput};
use crate::turn::prepare::Session;
use crate::{ApprovalReason, Call, Decision};

impl Session<'_> {
    /// Only the server knows whether a call would start one. If so it does nothing, the user is asked,
    /// and the call is sent again; after a refusal it makes do with a text search.
    pub(super) async fn send_to_code(
        &mut self,
        server: &Server,
        call: &Call,
        arguments: Map<String, Value>,
    ) -> Result<ToolOutput, Fault> {
        let project = self.selection.place.root.clone();
        let mut output =
            self.send(server, call, arguments.clone(), meta(self.host.code_consent(&project)?)).await?;
        if let Some(command) = output.meta.get("levpro/would-start").and_then(Value::as_str) {
            let reason = ApprovalReason::LanguageServer(command.to_owned());
            let is_given = self.ask_user(server, call, reason).await != Decision::Denied;
            self.host.report(self.host.note_code_consent(&project, is_given));
            output = self.send(server, call, arguments, meta(Some(is_given))).await?;
        }
        self.host.core.code.refresh(&project).await;
        Ok(output)
    }
}

fn meta(consent: Option<bool>) -> Map<String, Value> {
    let word = consent.map_or("ask", |is_given| if is_given { "allow" } else { "deny" });
    Map::from_iter([("levpro/language-servers".to_owned(), word.into())])
}
