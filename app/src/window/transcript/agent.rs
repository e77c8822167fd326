//! What only agents' turns have: who worked with what, the plan, and a delegated task's child chat.

use egui::{Align, Frame, Layout, Ui};
use levpro_runtime::{AgentRun, Call, ChatId, PlanItem, PlanStatus};
use serde_json::Value;

use crate::window::action::{Action, Actions};
use crate::window::state::State;
use crate::window::theme::colors;
use crate::window::widgets::{Button, Icon, caption, card, icon, muted, outdented};
use crate::window::wording;

pub(super) fn run(ui: &mut Ui, run: &AgentRun, state: &State) {
    let servers = match &run.servers[..] {
        [] => t!("agent-no-servers"),
        names => t!("agent-servers", names = names.join(", ")),
    };
    let parts =
        [Some(wording::server(state, &run.agent).0), run.model.clone(), run.mode.clone(), Some(servers)];
    ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
        icon(ui, Icon::Bot, colors(ui).muted);
        muted(ui, parts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
    });
}

pub(super) fn plan(ui: &mut Ui, items: &[PlanItem]) {
    let colors = colors(ui);
    card(ui, 10, |ui| {
        ui.spacing_mut().item_spacing.y = 4.0;
        caption(ui, t!("agent-plan"));
        for PlanItem { text, status } in items {
            let (symbol, color, name) = match status {
                PlanStatus::Pending => (Icon::Circle, colors.muted, t!("plan-pending")),
                PlanStatus::InProgress => (Icon::CircleDot, colors.accent, t!("plan-in-progress")),
                PlanStatus::Completed => (Icon::CircleCheck, colors.success, t!("plan-completed")),
            };
            ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
                icon(ui, symbol, color).on_hover_text(&name);
                ui.add(egui::Label::new(text).wrap()).accessible_name(format!("{name}: {text}"));
            });
        }
    });
}

/// What an agent's call works on, going by the names that agents give their arguments.
pub(super) fn subject_of(call: &Call) -> String {
    let names = ["command", "pattern", "query", "url", "path", "filePath", "file_path", "filepath"];
    let subject = names.into_iter().find_map(|name| call.arguments[name].as_str()?.lines().next());
    subject.filter(|subject| !call.tool.contains(subject)).unwrap_or_default().to_owned()
}

/// Under the call that delegated the task, unless the child chat was deleted.
pub(super) fn child_link(ui: &mut Ui, child: &ChatId, state: &State, actions: &mut Actions) {
    if state.summary(child).is_some() {
        Frame::new()
            .inner_margin(2)
            .show(ui, |ui| chat_link(ui, child, t!("open-child-chat"), Icon::CornerDownRight, actions));
    }
}

pub(super) fn parent_link(ui: &mut Ui, state: &State, actions: &mut Actions) {
    if let Some(parent) = state.summary(&state.chat.id).and_then(|chat| state.summary(chat.parent.as_ref()?))
    {
        outdented(ui, 6.0, |ui| {
            chat_link(
                ui,
                &parent.id,
                t!("delegated-from", name = parent.title.as_str()),
                Icon::CornerLeftUp,
                actions,
            )
        });
    }
}

fn chat_link(ui: &mut Ui, chat: &ChatId, label: String, symbol: Icon, actions: &mut Actions) {
    if Button::new(label).with_icon(symbol).quiet().max_width(ui.available_width()).clicked(ui) {
        actions.push(Action::OpenChat(chat.clone()));
    }
}

/// What a person wants of a delegated task's report. The child chat shows the rest.
pub(super) fn report_in_words(call: &Call, text: &str) -> Option<String> {
    if call.server != "delegate" {
        return None;
    }
    let report: Value = serde_json::from_str(text).ok()?;
    let texts = |key: &str| {
        report[key].as_array().into_iter().flatten().filter_map(Value::as_str).collect::<Vec<_>>()
    };
    let files = texts("changedFiles");
    let parts = [
        (report["status"] == "running").then(|| t!("delegated-running")),
        report["error"].as_str().map(str::to_owned),
        Some(report["reply"].as_str()?.to_owned()),
        (!files.is_empty()).then(|| t!("delegated-files", names = files.join(", "))),
        Some(texts("notes").join("\n")),
    ];
    Some(parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n"))
}
