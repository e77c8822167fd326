//! The `code` server, whose calls may run a command or turn out to need a language server.

use async_trait::async_trait;
use serde_json::{Map, Value};

use super::approval::ask_user;
use super::{Arguments, Handler, Tools};
use crate::code::{RUN_COMMAND, is_allowed, repeatable_command, wants_network};
use crate::gate::{self, Effects};
use crate::turn::context::TurnContext;
use crate::{ApprovalReason, Call, CallResult, Decision, Error};

pub(super) struct Code;

#[async_trait]
impl Handler for Code {
    async fn effects(&self, cx: &TurnContext<'_>, tool: &str, arguments: &Arguments) -> Effects {
        let writes = gate::paths_among(arguments).map(str::to_owned).collect();
        if tool != RUN_COMMAND {
            return Effects { writes, is_journaled: true, ..Effects::default() };
        }
        // Read anew: the command may have been struck off since the turn began.
        let (settings, command) =
            (cx.runner.env.settings.read().unwrap_or_default(), repeatable_command(arguments));
        Effects {
            writes,
            wants_network: wants_network(arguments),
            is_jailed: true,
            is_agreed: is_allowed(arguments, &settings.preferences.allowed_commands)
                || command.is_some_and(|command| settings.code.allows_command(&cx.root.path, command)),
            command: command.map(str::to_owned),
            ..Effects::default()
        }
    }

    /// Only the server knows whether a call would start a language server. If so it does nothing, the user is
    /// asked, and the call is sent again; after a refusal it makes do with a text search.
    async fn run(
        &self,
        tools: &mut Tools<'_>,
        call: &Call,
        arguments: Arguments,
    ) -> Result<CallResult, Error> {
        let cx = tools.cx;
        let (runner, project) = (cx.runner, cx.root.path.clone());
        let mut output =
            tools.send(call, arguments.clone(), meta(runner.servers.code_consent(&project)?)).await?;
        if let Some(command) = output.meta.get("levpro/would-start").and_then(Value::as_str) {
            let reason = ApprovalReason::LanguageServer(command.to_owned());
            let is_given = ask_user(cx, call, reason, true).await != Decision::Denied;
            runner.env.events.report(runner.servers.note_code_consent(&project, is_given));
            output = tools.send(call, arguments, meta(Some(is_given))).await?;
        }
        runner.servers.refresh_code_activity(&project).await;
        Ok(output.into())
    }
}

fn meta(consent: Option<bool>) -> Map<String, Value> {
    let word = consent.map_or("ask", |is_given| if is_given { "allow" } else { "deny" });
    Map::from_iter([("levpro/language-servers".to_owned(), word.into())])
}
