//! The window as a whole: its parts, and where they lie.

use std::collections::HashMap;

use egui::{Align2, Context, Frame, Id, Key, Modal, Popup, Rect, Ui, ViewportCommand};
use levpro_runtime::{ChatId, Command, Error, Request, RequestId, Theme};

use super::action::{Action, Actions, Output};
use super::composer::Composer;
use super::dialogs::{ApprovalDialog, Dialog, QuestionDialog};
use super::i18n::Language;
use super::preview::PreviewPane;
use super::saved::{Draft, DraftKey, Saved};
use super::sidebar::{self, Sidebar};
use super::state::State;
use super::theme::{DIALOG_RADIUS, SMALL_HEADING, colors, semibold};
use super::toasts::Toasts;
use super::transcript::Transcript;
use super::widgets::{centered_column, region};
use super::{APP_NAME, error, first_run, shortcuts, top_bar, welcome};

/// In a narrower window the sidebar opens over the chat.
const NARROW: f32 = 860.0;
/// For a chat with a file beside it.
const ROOM_FOR_BOTH: f32 = 780.0;

#[derive(Default)]
pub struct Window {
    pub(super) state: State,
    pub(super) saved: Saved,
    pub(super) outputs: Vec<Output>,
    /// The commands whose answers have yet to come.
    pub(super) asked: HashMap<RequestId, Command>,
    /// Messages that were sent and are not yet known to be stored.
    pub(super) unconfirmed: HashMap<ChatId, (DraftKey, Draft)>,

    pub(super) sidebar: Sidebar,
    pub(super) is_narrow: bool,
    pub(super) drawer_open: bool,
    pub(super) transcript: Transcript,
    pub(super) composer: Composer,
    pub(super) preview: Option<PreviewPane>,
    pub(super) preview_covers_chat: bool,
    /// For the clipboard, in the next frame.
    pub(super) to_copy: Option<String>,
    /// The last is on top, and the only one that is shown.
    pub(super) dialogs: Vec<Dialog>,
    pub(super) toasts: Toasts,
    approval: ApprovalDialog,
    question: QuestionDialog,
    title: String,
    pub(super) start_failure: Option<Error>,
}

impl Window {
    pub fn new(saved: Saved) -> Self {
        let state = State { last_endpoint: saved.last_endpoint.clone(), ..State::default() };
        Self { state, saved, ..Self::default() }
    }

    pub fn saved(&self) -> Saved {
        let mut saved = self.saved.clone();
        saved.drafts.retain(|_, draft| !draft.is_empty());
        saved.last_chat = (!self.state.chat.is_new()).then(|| self.state.chat.id.clone()).or(saved.last_chat);
        saved
    }

    pub fn take_outputs(&mut self) -> Vec<Output> {
        std::mem::take(&mut self.outputs)
    }

    pub(super) fn send(&mut self, command: Command) {
        self.state.anticipate(&command);
        let request = Request::from(command);
        self.expect(&request);
        self.outputs.push(Output::Runtime(Box::new(request)));
    }

    /// Fills the whole viewport.
    pub fn show(&mut self, ui: &mut Ui) {
        self.adopt_preferences(ui);
        ui.painter().rect_filled(ui.content_rect(), 0, colors(ui).canvas);
        self.to_copy.take().into_iter().for_each(|text| ui.copy_text(text));
        let mut actions = Actions::default();
        if self.state.ready {
            self.show_parts(ui, &mut actions);
        } else if let Some(failure) = &self.start_failure {
            let retry = (t!("try-again"), Action::Send(Command::Refresh));
            ui.add_space(48.0);
            centered_column(ui, 500.0, |ui| error::show(ui, failure, Some(retry), &mut actions));
        }
        for action in actions.into_vec() {
            self.perform(action);
            ui.request_repaint();
        }
    }

    fn show_parts(&mut self, ui: &mut Ui, actions: &mut Actions) {
        let mut rest = ui.content_rect();
        shortcuts::listen(ui, self.in_dialog(), actions);
        self.accept_drops(ui);
        // While the window was in the background, the user may have changed files or run commands.
        if ui.input(|input| input.events.contains(&egui::Event::WindowFocused(true))) {
            self.send(Command::Refresh);
            self.refresh_files();
            self.refresh_agents();
        }
        self.is_narrow = rest.width() < NARROW;
        self.drawer_open &= self.is_narrow;
        if !self.is_narrow && !self.saved.sidebar_folded {
            let side;
            (side, rest) = rest.split_left_right_at_x(rest.left() + sidebar::WIDTH);
            self.sidebar.show(&mut region(ui, "sidebar", side), &self.state, &mut self.saved, actions);
        }
        let (top, body) = rest.split_top_bottom_at_y(rest.top() + top_bar::HEIGHT);
        top_bar::show(&mut region(ui, "top bar", top), &self.state, actions);
        if let Some(rest) = self.show_preview(ui, body, actions) {
            self.show_chat(ui, rest, actions);
        }
        self.show_overlays(ui, body, actions);
    }

    /// Returns the room that is left for the chat, if any is.
    fn show_preview(&mut self, ui: &mut Ui, body: Rect, actions: &mut Actions) -> Option<Rect> {
        self.preview.take_if(|pane| Some(&pane.project) != self.state.chat.project.as_ref());
        self.preview_covers_chat = body.width() < ROOM_FOR_BOTH;
        let may_escape =
            !self.in_dialog() && !Popup::is_any_open(ui) && !self.state.is_busy(&self.state.chat.id);
        let Some(pane) = &mut self.preview else { return Some(body) };
        let edge =
            if self.preview_covers_chat { body.left() } else { (body.left() + body.width() * 0.54).round() };
        let (rest, place) = body.split_left_right_at_x(edge);
        if pane.show(&mut region(ui, "preview", place), actions)
            || (may_escape && ui.input(|input| input.key_pressed(Key::Escape)))
        {
            self.preview = None;
            self.composer.focus_at_end();
            ui.request_repaint();
        }
        (!self.preview_covers_chat).then_some(rest)
    }

    /// For when files may have changed.
    pub(super) fn refresh_files(&mut self) {
        self.sidebar.refresh_tree();
        if let Some(pane) = &self.preview {
            self.send(pane.command());
        }
    }

    fn in_dialog(&self) -> bool {
        !self.dialogs.is_empty() || !self.state.approvals.is_empty() || !self.state.questions.is_empty()
    }

    fn adopt_preferences(&mut self, ui: &mut Ui) {
        let preferences = &self.state.settings.preferences;
        Language::preferred(preferences.language.as_deref()).make_current();
        ui.set_theme(match preferences.theme {
            Theme::System => egui::ThemePreference::System,
            Theme::Light => egui::ThemePreference::Light,
            Theme::Dark => egui::ThemePreference::Dark,
        });
        ui.reset_style();
        ui.set_zoom_factor(shortcuts::zoom_within_limits(self.saved.zoom));

        let chat = self.state.summary(&self.state.chat.id);
        let title = chat.map_or(APP_NAME.to_owned(), |chat| format!("{} — {APP_NAME}", chat.title));
        if title != self.title {
            ui.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    fn show_chat(&mut self, ui: &mut Ui, body: Rect, actions: &mut Actions) {
        let state = &self.state;
        if state.settings.model.is_none() && state.chat.options.agent.is_none() && state.chat.is_new() {
            return first_run::show(&mut region(ui, "first run", body), state, actions);
        }
        let (above, below) = body.split_top_bottom_at_y(body.bottom() - self.composer.height());
        if state.chat.is_new() {
            welcome::show(&mut region(ui, "welcome", above), state, actions);
        } else {
            self.transcript.show(&mut region(ui, "transcript", above), state, actions);
        }
        let covered = self.in_dialog() || self.drawer_open;
        let draft = self.saved.drafts.entry(state.chat.draft_key()).or_default();

        self.composer.show(&mut region(ui, "composer", below), state, draft, covered, actions);
    }

    fn show_overlays(&mut self, ui: &Ui, body: Rect, actions: &mut Actions) {
        if let Some(approval) = self.state.approvals.front() {
            self.approval.show(ui, &self.state, approval, actions);
        } else if let Some(question) = self.state.questions.front() {
            self.question.show(ui, &self.state, question, actions);
        } else if let Some(dialog) = self.dialogs.last_mut() {
            if dialog.show(ui, &self.state, actions) {
                self.dialogs.pop();
                ui.request_repaint();
            }
        } else if self.drawer_open {
            self.show_drawer(ui, actions);
        }
        self.toasts.show(ui, body, actions);
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            paint_drop_target(ui, body);
        }
    }

    fn show_drawer(&mut self, ctx: &Context, actions: &mut Actions) {
        let id = Id::unique("drawer");
        let area = Modal::default_area(id).anchor(Align2::LEFT_TOP, [0.0, 0.0]);
        let place = ctx.content_rect().with_max_x(ctx.content_rect().left() + sidebar::WIDTH);
        let drawer = Modal::new(id).area(area).frame(Frame::NONE).show(ctx, |ui| {
            ui.set_min_size(place.size());
            self.sidebar.show(&mut region(ui, "sidebar", place), &self.state, &mut self.saved, actions);
        });
        if drawer.should_close() {
            self.drawer_open = false;
            ctx.request_repaint();
        }
    }
}

fn paint_drop_target(ui: &Ui, body: Rect) {
    let colors = colors(ui);
    let painter = ui.layer_painter(egui::LayerId::new(egui::Order::Tooltip, Id::unique("drop target")));
    let outline = egui::Stroke::new(1.5, colors.accent);
    painter.rect(
        body.shrink(12.0),
        DIALOG_RADIUS,
        colors.tint(colors.accent),
        outline,
        egui::StrokeKind::Inside,
    );
    painter.text(
        body.center(),
        Align2::CENTER_CENTER,
        t!("drop-here"),
        semibold(SMALL_HEADING),
        colors.accent,
    );
}
