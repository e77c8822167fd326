//! Asks the editor whether a call may run.

use std::path::Path;

use agent_client_protocol::v1::schema::{
    PermissionOption, PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest,
    ToolCallUpdate, ToolCallUpdateFields,
};
use levpro_runtime::{ApprovalReason, ApprovalRequest, ChatId, Decision};

use super::{Editor, calls};
use crate::cli::approval::particulars;

/// No answer means no.
pub(super) fn ask(
    editor: &Editor,
    chat: &ChatId,
    request: &ApprovalRequest,
    project: &Path,
) -> impl Future<Output = Decision> + use<> {
    let ApprovalRequest { call, server, tool, arguments, reason, .. } = request;
    let option =
        |decision, id: &str, name: String, kind| (decision, PermissionOption::new(id.to_owned(), name, kind));
    let mut options =
        vec![option(Decision::Once, "once", "Allow once".into(), PermissionOptionKind::AllowOnce)];
    if reason.can_be_granted() {
        options.push(option(
            Decision::Always,
            "always",
            format!("Always allow {server}"),
            PermissionOptionKind::AllowAlways,
        ));
    }
    if let ApprovalReason::Command(_) = reason {
        let name = "Always allow this command in this project".into();
        options.push(option(Decision::InProject, "project", name, PermissionOptionKind::AllowAlways));
    }
    options.push(option(Decision::Denied, "deny", "Deny".into(), PermissionOptionKind::RejectOnce));

    // Editors read the text as Markdown, which could hide a part of what is approved.
    let indented = String::from_iter(particulars(request).lines().map(|line| format!("    {line}\n")));
    let fields = ToolCallUpdateFields::new()
        .title(calls::title(server, tool, arguments))
        .kind(calls::kind(server, tool, arguments))
        .locations(calls::locations(server, arguments, project))
        .raw_input(arguments.clone())
        .content(vec![indented.into()]);
    let offered = options.iter().map(|(_, option)| option.clone()).collect();
    let asked = editor.send_request(RequestPermissionRequest::new(
        chat.to_string(),
        ToolCallUpdate::new(call.to_string(), fields),
        offered,
    ));
    async move {
        let Ok(RequestPermissionOutcome::Selected(chosen)) =
            asked.block_task().await.map(|response| response.outcome)
        else {
            return Decision::Denied;
        };
        options
            .iter()
            .find(|(_, option)| option.option_id == chosen.option_id)
            .map_or(Decision::Denied, |(decision, _)| *decision)
    }
}
