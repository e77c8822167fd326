//! One turn: the user's message, what the model said and did, and what can be done about it.

use std::collections::HashMap;

use egui::{Frame, Margin, TextFormat, Ui};
use levpro_runtime::{EndReason, Entry, Error, Input, Outcome, Turn};

use super::changes::ChangesView;
use super::context::ContextView;
use super::message::MessageView;
use super::tool_card::ToolCard;
use super::{agent, reply_menu};
use crate::window::action::{Action, Actions};
use crate::window::markdown::Document;
use crate::window::state::{Running, State};
use crate::window::theme::{CONTROL, PROSE_LINE, colors, regular};
use crate::window::widgets::{
    Button, Icon, caption, context_menu, copy_button, icon, menu, muted, outdented, selectable_text, spinner,
};
use crate::window::{error, wording};

/// What is kept between frames. Entries are known by their index.
#[derive(Default)]
pub(super) struct TurnView {
    message: MessageView,
    texts: HashMap<usize, Document>,
    cards: HashMap<usize, ToolCard>,
    unfolded_reasoning: HashMap<usize, bool>,
    contexts: HashMap<usize, ContextView>,
    changes: ChangesView,
}

/// For a turn that has not been laid out yet.
pub(super) fn guess_height(turn: &Turn) -> f32 {
    let text = |text: &str| (text.len() / 70 + 1) as f32 * PROSE_LINE;
    let entries =
        turn.entries.iter().map(|entry| if let Entry::Text(reply) = entry { text(reply) } else { 42.0 });
    110.0 + text(&turn.message.text).min(300.0) + entries.sum::<f32>()
}

impl TurnView {
    pub(super) fn unfolded() -> Self {
        Self { message: MessageView::unfolded(), ..Self::default() }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, turn: &Turn, state: &State, actions: &mut Actions) {
        let running = state.running.get(&turn.id);
        let is_last = state.chat.turns.last().is_some_and(|last| last.id == turn.id);
        ui.spacing_mut().item_spacing.y = 10.0;
        if state.chat.turns.first().is_some_and(|first| first.id == turn.id) {
            agent::parent_link(ui, state, actions);
        }
        ui.push_id("message", |ui| self.message.show(ui, turn, state, actions));
        let entries = ui.scope(|ui| self.show_entries(ui, turn, is_last, state, actions)).response;
        context_menu(ui, &entries, |ui| reply_menu::show(ui, turn, state, actions));
        if !turn.changes.is_empty() {
            ui.push_id("changes", |ui| self.changes.show(ui, turn, state, actions));
        }
        match running {
            Some(running) => progress(ui, turn, running),
            None => footer(ui, turn, is_last, state, actions),
        }
    }

    fn show_entries(
        &mut self,
        ui: &mut Ui,
        turn: &Turn,
        is_last: bool,
        state: &State,
        actions: &mut Actions,
    ) {
        let running = state.running.get(&turn.id);
        ui.take_available_width();
        for (index, entry) in turn.entries.iter().enumerate().filter(|(_, entry)| is_shown(entry)) {
            let is_growing = running.is_some() && index + 1 == turn.entries.len();
            ui.push_id(index, |ui| match entry {
                Entry::Text(text) => self.texts.entry(index).or_default().show(ui, text),
                Entry::Reasoning(text) => {
                    reasoning(ui, text, is_growing, self.unfolded_reasoning.entry(index).or_default())
                }
                Entry::Call(call) => {
                    let is_again =
                        |later: &Entry| matches!(later, Entry::Call(later) if later.tool == call.tool);
                    let card = self.cards.entry(index).or_default();
                    // While the turn runs, a second try may yet come.
                    card.may_unfold_itself =
                        running.is_none() && !turn.entries[index + 1..].iter().any(is_again);
                    card.show(ui, call, running, state, actions)
                }
                Entry::Notice(notice) => note(ui, Icon::Info, wording::notice(notice)),
                Entry::Error(error) => error::show(ui, error, remedy(error, turn, is_last), actions),
                Entry::Agent(run) => agent::run(ui, run, state),
                Entry::Plan(items) => agent::plan(ui, items),
                Entry::Context(context) => self.contexts.entry(index).or_default().show(ui, context, actions),
                Entry::Hint(_)
                | Entry::Compaction(_)
                | Entry::Reversal(_)
                | Entry::Echo(_)
                | Entry::Job(_) => {}
            });
        }
    }
}

fn is_shown(entry: &Entry) -> bool {
    match entry {
        Entry::Text(text) | Entry::Reasoning(text) => !text.trim().is_empty(),
        Entry::Plan(items) => !items.is_empty(),
        Entry::Hint(_) | Entry::Compaction(_) | Entry::Reversal(_) | Entry::Echo(_) | Entry::Job(_) => false,
        _ => true,
    }
}

fn remedy(error: &Error, turn: &Turn, is_last: bool) -> Option<(String, Action)> {
    let retry = || (t!("try-again"), Action::Ask(Input::Regenerate(turn.id.clone())));
    is_last.then(|| error::remedy(error.kind).unwrap_or_else(retry))
}

fn note(ui: &mut Ui, symbol: Icon, text: String) {
    ui.with_layout(egui::Layout::left_to_right(egui::Align::Min), |ui| {
        icon(ui, symbol, colors(ui).muted);
        muted(ui, text);
    });
}

fn reasoning(ui: &mut Ui, text: &str, is_growing: bool, unfolded: &mut bool) {
    let label = if is_growing { t!("thinking-now") } else { t!("reasoning") };
    let chevron = if *unfolded { Icon::ChevronDown } else { Icon::ChevronRight };
    outdented(ui, 8.0, |ui| {
        *unfolded ^= Button::new(label).with_icon(chevron).quiet().clicked(ui);
    });
    if *unfolded {
        let format =
            TextFormat { line_height: Some(20.0), ..TextFormat::simple(regular(CONTROL), colors(ui).muted) };
        let indented = Frame::new().inner_margin(Margin { left: 22, ..Margin::ZERO });
        let rect = indented.show(ui, |ui| selectable_text(ui, text.trim(), format)).response.rect;
        ui.painter().vline(rect.left() + 6.5, rect.y_range(), colors(ui).line());
    }
}

fn progress(ui: &mut Ui, turn: &Turn, running: &Running) {
    // A running call has a spinner of its own.
    let in_call = turn.calls().any(|call| call.result.is_none());
    ui.horizontal(|ui| {
        if !in_call {
            spinner(ui);
        }
        if let Some(stage) = &running.stage {
            muted(ui, wording::stage(stage));
        }
    });
}

fn footer(ui: &mut Ui, turn: &Turn, is_last: bool, state: &State, actions: &mut Actions) {
    let is_idle = !state.is_busy(&state.chat.id);
    let has_reply = turn.entries.iter().any(|entry| matches!(entry, Entry::Text(_)));
    let reason = turn.outcome.as_ref().map(|outcome| outcome.reason);
    if reason == Some(EndReason::Error) && !has_reply && !is_last {
        return;
    }
    outdented(ui, 6.0, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        if has_reply {
            copy_button(ui, t!("copy-reply"), false, || turn.reply());
        }
        if ui.add_enabled(is_idle, Button::icon(Icon::RefreshCw, t!("regenerate"))).clicked() {
            actions.push(Action::Ask(Input::Regenerate(turn.id.clone())));
        }
        if has_reply {
            menu(&ui.add(Button::icon(Icon::Ellipsis, t!("reply-actions"))), 270.0, |ui| {
                reply_menu::show(ui, turn, state, actions)
            });
        }
        let was_cut = matches!(reason, None | Some(EndReason::Length | EndReason::Cancelled));
        if was_cut
            && has_reply
            && is_last
            && is_idle
            && Button::new(t!("continue")).with_icon(Icon::Play).clicked(ui)
        {
            actions.push(Action::Ask(Input::Continue));
        }
        ui.add_space(6.0);
        match &turn.outcome {
            Some(outcome) => figures(ui, outcome),
            None => drop(caption(ui, t!("reply-interrupted"))),
        }
    });
}

fn figures(ui: &mut Ui, outcome: &Outcome) {
    let ending = match outcome.reason {
        EndReason::Length => Some(t!("reply-cut")),
        EndReason::Cancelled => Some(t!("reply-stopped")),
        EndReason::Stop | EndReason::Error => None,
    };
    let speed = outcome.tokens_per_second.map(|speed| {
        t!("tokens-per-second", amount = wording::decimal(speed.into(), usize::from(speed < 100.0)))
    });
    let line = ending.into_iter().chain(speed).collect::<Vec<_>>().join(" · ");
    if line.is_empty() {
        return;
    }
    caption(ui, line).on_hover_ui(|ui| {
        ui.label(t!(
            "tokens-in-out",
            read = outcome.prompt_tokens,
            reused = outcome.reused_tokens,
            written = outcome.output_tokens
        ));
        if let Some(wait) = outcome.first_token_ms {
            ui.label(t!("first-token", time = wording::duration(wait)));
        }
    });
}
