//! Asks whether a tool call may run.

use egui::{Align, Key, Layout, Ui};
use levpro_runtime::{ApprovalReason, ApprovalRequest, CallId, Command, Decision};
use levpro_workspace::jail::Protection;
use serde_json::json;

use super::pause::Pause;
use super::{Sheet, other_chat, scrolling};
use crate::window::action::Actions;
use crate::window::state::{Pending, State};
use crate::window::theme::{SMALL_HEADING, colors};
use crate::window::transcript::{Arguments, describe_call, escape_invisible};
use crate::window::widgets::{Button, Icon, banner, caption, heading, muted, trailing};
use crate::window::wording;

#[derive(Default)]
pub(crate) struct ApprovalDialog(Option<Question>);

struct Question {
    call: CallId,
    pause: Pause,
    arguments: Arguments,
}

impl ApprovalDialog {
    pub(crate) fn show(
        &mut self,
        ui: &Ui,
        state: &State,
        approval: &Pending<ApprovalRequest>,
        actions: &mut Actions,
    ) {
        let request = &approval.request;
        self.0.take_if(|question| question.call != request.call);
        let question = self.0.get_or_insert_with(|| Question {
            call: request.call.clone(),
            pause: Pause::begin(ui),
            arguments: match &request.reason {
                ApprovalReason::ManyFiles(changes) | ApprovalReason::UnnamedFiles(changes) => {
                    Arguments::new(&json!({ t!("approval-files"): changes.join("\n") }))
                }
                _ => Arguments::new(&request.arguments),
            },
        });
        let listens = question.pause.is_over(ui);

        let shown = Sheet::new("approval", 600.0).show(ui, |ui| {
            introduce(ui, state, approval);
            // Blank lines could otherwise make the rest look like the end.
            if scrolling(ui, ui.min_rect().height() + 200.0, |ui| question.arguments.show(ui)) {
                ui.colored_label(colors(ui).warning, t!("approval-more"));
            }
            if request.reason.can_be_granted() {
                caption(ui, what_always_covers(state, request));
            }
            ui.add_space(8.0);
            ui.add_enabled_ui(listens, |ui| choices(ui, request)).inner
        });
        let escaped = listens && ui.input(|input| input.key_pressed(Key::Escape));
        if let Some(decision) = escaped.then_some(Decision::Denied).or(shown.inner) {
            actions.send(Command::Decide { call: request.call.clone(), decision });
            // The same call may ask again, and a double click must not answer that too.
            self.0 = None;
        }
    }
}

fn introduce(ui: &mut Ui, state: &State, Pending { chat, request, .. }: &Pending<ApprovalRequest>) {
    let (action, _) = describe_call(&request.server, &request.tool, &request.arguments);
    let title = match &request.reason {
        ApprovalReason::UnnamedFiles(_) => t!("approval-unnamed-files"),
        ApprovalReason::ManyFiles(changes) => t!("approval-many-files", count = changes.len()),
        ApprovalReason::LongJob(minutes) => t!("approval-long-job", minutes = (*minutes)),
        ApprovalReason::LanguageServer(_) => t!("approval-language-server"),
        _ => t!("approval-title", action = escape_invisible(&action)),
    };
    heading(ui, title, SMALL_HEADING);
    let (server, tool) = (wording::server(state, &request.server).0, escape_invisible(&request.tool));
    let is_agents = match request.reason {
        ApprovalReason::ProtectedPath(_) => {
            !matches!(request.server.as_str(), "filesystem" | "code" | "code-sandbox")
        }
        ref reason => *reason == ApprovalReason::Agent,
    };
    let source = if is_agents {
        [t!("approval-agent", agent = server)]
    } else {
        [t!("approval-source", server = server, tool = tool)]
    };
    muted(ui, source.into_iter().chain(other_chat(state, chat)).collect::<Vec<_>>().join(" "));

    let (symbol, color, protection) = protection(ui, request);
    banner(ui, symbol, color, |ui| ui.label(protection));
}

fn protection(ui: &Ui, request: &ApprovalRequest) -> (Icon, egui::Color32, String) {
    use Protection::*;
    let colors = colors(ui);
    let (safe, limited) = ((Icon::ShieldCheck, colors.success), (Icon::Shield, colors.warning));
    let (online, exposed) = ((Icon::Globe, colors.warning), (Icon::ShieldAlert, colors.danger));
    let is_code = request.server == "code";
    let runs_command = matches!(request.tool.as_str(), "run_command" | "job");
    let ((icon, color), text) = match (&request.reason, &request.protection) {
        (ApprovalReason::ProtectedPath(file), _) => {
            ((Icon::TriangleAlert, colors.warning), t!("protection-obeyed", file = escape_invisible(file)))
        }
        (ApprovalReason::UnknownPackage(package), _) => (
            (Icon::TriangleAlert, colors.warning),
            t!("protection-unknown-package", package = escape_invisible(package)),
        ),
        (ApprovalReason::UnknownAddress(url), _) => {
            (online, t!("protection-unknown-address", url = escape_invisible(url)))
        }
        (ApprovalReason::PrivateAddress(url), _) => {
            (exposed, t!("protection-private-address", url = escape_invisible(url)))
        }
        (ApprovalReason::AfterWeb, _) => (online, t!("protection-after-web")),
        (ApprovalReason::ManyFiles(_) | ApprovalReason::UnnamedFiles(_), _) => {
            (limited, t!("protection-many-files"))
        }
        (ApprovalReason::LongJob(_), _) => (safe, t!("protection-long-job")),
        (_, Some(Unavailable)) => (exposed, t!("protection-unavailable")),
        (_, Some(NotIsolated)) => (exposed, t!("protection-none")),
        (ApprovalReason::Network, _) => (online, t!("protection-network")),
        (ApprovalReason::LanguageServer(command), _) => {
            (limited, t!("protection-language-server", command = escape_invisible(command)))
        }
        (ApprovalReason::Agent, None) => (exposed, t!("protection-agent")),
        (ApprovalReason::Agent, Some(_)) => (limited, t!("protection-agent-command")),
        _ if request.server == "delegate" => (exposed, t!("protection-delegate")),
        _ if is_code && !runs_command => (safe, t!("protection-edit")),
        (_, None) => (exposed, t!("protection-none")),
        (_, Some(Reduced)) if is_code => (limited, t!("protection-command-reduced")),
        _ if is_code => (limited, t!("protection-command")),
        _ if request.tool == "install_library" => (online, t!("protection-install")),
        (_, Some(Reduced)) => (limited, t!("protection-reduced")),
        (_, Some(Full | SandboxExec)) => (safe, t!("protection-full")),
    };
    (icon, color, text)
}

fn what_always_covers(state: &State, request: &ApprovalRequest) -> String {
    let server = wording::server(state, &request.server).0;
    match request.server.as_str() {
        "code" => t!("allow-always-code"),
        "code-sandbox" => t!("allow-always-sandbox"),
        _ => t!("allow-always-about", server = server),
    }
}

/// Deny comes first, so that it is the first that Tab reaches.
fn choices(ui: &mut Ui, request: &ApprovalRequest) -> Option<Decision> {
    let mut decision = None;
    let mut offer = |ui: &mut Ui, button: Button, choice| {
        if button.height(32.0).clicked(ui) {
            decision = Some(choice);
        }
    };
    ui.horizontal(|ui| {
        offer(ui, Button::new(t!("deny")), Decision::Denied);
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            let is_remembered = matches!(request.reason, ApprovalReason::LanguageServer(_));
            let allow = if is_remembered { t!("allow-in-project") } else { t!("allow-once") };
            offer(ui, Button::new(allow).primary(), Decision::Once);
            if request.reason.can_be_granted() {
                offer(ui, Button::new(t!("allow-always")), Decision::Always);
            }
        });
    });
    if matches!(request.reason, ApprovalReason::Command(_)) {
        trailing(ui, |ui| offer(ui, Button::new(t!("allow-command")), Decision::InProject));
    }
    decision
}
