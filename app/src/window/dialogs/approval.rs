//! Asks whether a tool call may run.

use egui::{Align, Key, Layout, Ui};
use levpro_runtime::{ApprovalReason, ApprovalRequest, CallId, Decision};
use levpro_workspace::jail::Protection;

use super::{Sheet, scrolling};
use crate::window::action::{Action, Actions};
use crate::window::state::{Approval, State};
use crate::window::theme::{SMALL_HEADING, colors};
use crate::window::transcript::{Arguments, describe_call, escape_invisible};
use crate::window::widgets::{Button, Icon, banner, heading, muted};
use crate::window::wording;

/// The dialog can appear under a hand that is typing or clicking something else.
const DEAF_SECONDS: f64 = 0.6;

#[derive(Default)]
pub(crate) struct ApprovalDialog(Option<Question>);

struct Question {
    call: CallId,
    asked_at: f64,
    arguments: Arguments,
}

impl ApprovalDialog {
    pub(crate) fn show(&mut self, ui: &Ui, state: &State, approval: &Approval, actions: &mut Actions) {
        let request = &approval.request;
        self.0.take_if(|question| question.call != request.call);
        let question = self.0.get_or_insert_with(|| {
            ui.send_viewport_cmd(egui::ViewportCommand::RequestUserAttention(
                egui::UserAttentionType::Informational,
            ));
            Question {
                call: request.call.clone(),
                asked_at: ui.time(),
                arguments: Arguments::new(&request.arguments),
            }
        });
        let deaf_for = question.asked_at + DEAF_SECONDS - ui.time();
        if deaf_for > 0.0 {
            ui.memory_mut(|memory| memory.stop_text_input());
            ui.request_repaint_after_secs(deaf_for as f32);
        }

        let shown = Sheet::new("approval", 600.0).show(ui, |ui| {
            introduce(ui, state, approval);
            // Blank lines could otherwise make the rest look like the end.
            if scrolling(ui, ui.min_rect().height() + 160.0, |ui| question.arguments.show(ui)) {
                ui.colored_label(colors(ui).warning, t!("approval-more"));
            }
            ui.add_space(8.0);
            ui.add_enabled_ui(deaf_for <= 0.0, |ui| choices(ui, state, request)).inner
        });
        let escaped = deaf_for <= 0.0 && ui.input(|input| input.key_pressed(Key::Escape));
        if let Some(decision) = escaped.then_some(Decision::Denied).or(shown.inner) {
            actions.push(Action::Decide(request.call.clone(), decision));
        }
    }
}

fn introduce(ui: &mut Ui, state: &State, Approval { chat, request, .. }: &Approval) {
    let (action, _) = describe_call(&request.server, &request.tool, &request.arguments);
    heading(ui, t!("approval-title", action = escape_invisible(&action)), SMALL_HEADING);
    let (server, tool) = (wording::server(state, &request.server).0, escape_invisible(&request.tool));
    let chat = state
        .summary(chat)
        .filter(|chat| chat.id != state.chat.id)
        .map(|chat| t!("approval-chat", name = chat.title.as_str()));
    muted(
        ui,
        [t!("approval-source", server = server, tool = tool)]
            .into_iter()
            .chain(chat)
            .collect::<Vec<_>>()
            .join(" "),
    );

    let (symbol, color, protection) = protection(ui, request);
    banner(ui, symbol, color, |ui| ui.label(protection));
}

fn protection(ui: &Ui, request: &ApprovalRequest) -> (Icon, egui::Color32, String) {
    let colors = colors(ui);
    match (&request.reason, &request.protection) {
        (ApprovalReason::ObeyedFile(file), _) => {
            (Icon::TriangleAlert, colors.warning, t!("protection-obeyed", file = escape_invisible(file)))
        }
        (_, Some(Protection::Full | Protection::Reduced | Protection::SandboxExec))
            if request.tool == "install_library" =>
        {
            (Icon::Globe, colors.warning, t!("protection-install"))
        }
        (_, Some(Protection::Full | Protection::SandboxExec)) => {
            (Icon::ShieldCheck, colors.success, t!("protection-full"))
        }
        (_, Some(Protection::Reduced)) => (Icon::Shield, colors.warning, t!("protection-reduced")),
        (_, Some(Protection::Unavailable)) => {
            (Icon::ShieldAlert, colors.danger, t!("protection-unavailable"))
        }
        (_, Some(Protection::NotIsolated) | None) => {
            (Icon::ShieldAlert, colors.danger, t!("protection-none"))
        }
    }
}

/// Deny comes first, so that it is the first that Tab reaches.
fn choices(ui: &mut Ui, state: &State, request: &ApprovalRequest) -> Option<Decision> {
    let mut decision = None;
    let mut offer = |ui: &mut Ui, button: Button, choice| {
        let button = ui.add(button.height(32.0));
        if button.clicked() {
            decision = Some(choice);
        }
        button
    };
    ui.horizontal(|ui| {
        offer(ui, Button::new(t!("deny")), Decision::Denied);
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            offer(ui, Button::new(t!("allow-once")).primary(), Decision::Once);
            if request.reason == ApprovalReason::Server {
                let about = t!("allow-always-about", server = wording::server(state, &request.server).0);
                offer(ui, Button::new(t!("allow-always")), Decision::Always).on_hover_text(about);
            }
        });
    });
    decision
}
