//! Puts a call to the gate, and the gate's questions to the user.

use levpro_catalog::ServerEntry;
use levpro_prompts::hints;

use super::Registry;
use super::web::web_results;
use crate::gate::{self, Effects, Facts, Refusal, Verdict};
use crate::turn::context::TurnContext;
use crate::turn::interaction::CallAttendant;
use crate::{ApprovalReason, Call, CallResult, CallStatus, Decision, Error};

pub(super) fn server_entry(cx: &TurnContext<'_>, id: &str) -> Result<ServerEntry, Error> {
    cx.runner.servers.entry(&cx.catalog, &cx.runner.env.settings.read()?, id, &cx.root)
}

/// Asks the user for as long as the gate has a question. Returns the call's result if it may not go on.
pub(super) async fn pass_gate(
    cx: &TurnContext<'_>,
    registry: &Registry,
    call: &Call,
    entry: &ServerEntry,
    effects: &Effects,
) -> Result<Option<CallResult>, Error> {
    // Read anew: a grant may have been revoked since the turn began.
    let settings = cx.runner.env.settings.read()?;
    let protected: Vec<_> =
        effects.writes.iter().filter_map(|path| gate::protected_path(&cx.workspace, path)).collect();
    let mut facts = Facts {
        entry,
        tool: &call.tool,
        effects,
        mode: cx.request.options.mode,
        switched_off: settings.has_switched_off(&call.server, &call.tool),
        granted: cx.catalog.get(&call.server).is_some_and(|server| settings.has_granted(server)),
        allowed: cx.request.overrides.allowed_servers.contains(&call.server),
        has_read_web: web_results(cx).next().is_some(),
        protected_path: (!protected.is_empty()).then(|| protected.join(", ")),
    };
    loop {
        let reason = match gate::decide(facts.clone()) {
            Verdict::Run => return Ok(None),
            Verdict::Refuse(Refusal::NotAllowed) => return Ok(Some(registry.unknown_tool(&call.tool))),
            Verdict::Refuse(Refusal::NotReadOnly) => {
                return Ok(Some(CallResult::of(CallStatus::Refused, hints::READ_ONLY)));
            }
            Verdict::Ask(reason) => reason,
        };
        // A yes to one protected file is no yes to all the others in a batch.
        let has_more = matches!(reason, ApprovalReason::ProtectedPath(_)) && !effects.batch.is_empty();
        if ask_user(cx, call, reason, effects.is_jailed).await == Decision::Denied {
            return Ok(Some(CallResult::of(CallStatus::Denied, hints::DENIED)));
        }
        if !has_more {
            return Ok(None);
        }
        (facts.protected_path, facts.granted) = (None, true);
    }
}

pub(super) async fn ask_user(
    cx: &TurnContext<'_>,
    call: &Call,
    reason: ApprovalReason,
    is_jailed: bool,
) -> Decision {
    CallAttendant { recorder: cx.recorder, call }.approve(reason, is_jailed).await
}
