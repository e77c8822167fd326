//! Where the user writes.

mod activity;
mod editing;
mod slash;
mod toolbar;

use egui::text::{CCursor, CCursorRange};
use egui::{
    CompletionPopup, CompletionQuery, Event, EventFilter, Frame, Id, ImeEvent, Key, KeyboardShortcut, Margin,
    Modifiers, RichText, ScrollArea, Stroke, Suggestion, TextEdit, Ui,
};
use levpro_runtime::{AttachmentSource, ChatId, ChatOptions, Command};

pub(crate) use self::slash::SlashCommand;
use super::action::{Action, Actions};
use super::desktop::Purpose;
use super::dialogs::{Confirmation, Dialog, PathPrompt};
use super::saved::{Draft, pasted_name};
use super::state::State;
use super::theme::{COLUMN_WIDTH, DIALOG_RADIUS, PROSE, colors, regular};
use super::widgets::{Button, Icon, banner, centered_column, strong};
use super::wording::{file_name, short_path};

const LINE: f32 = 22.0;

#[derive(Default)]
pub(crate) struct Composer {
    height: f32,
    focus: Focus,
    /// An input method has text that is not committed yet.
    composing: bool,
    /// The chat whose prompt the model was last asked to read ahead.
    warmed: Option<(ChatId, ChatOptions)>,
    file_query: Option<String>,
    jobs: activity::Jobs,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Focus {
    #[default]
    WantedAtEnd,
    Wanted,
    Settled,
}

/// How a file is named in a message.
pub(crate) fn mention(path: &str) -> String {
    if path.contains(char::is_whitespace) { format!("@\"{path}\" ") } else { format!("@{path} ") }
}

/// Whether Enter was pressed by itself. The field never sees it: its line break is Shift+Enter.
pub(crate) fn enter_pressed(ui: &Ui) -> bool {
    let is_enter = |event: &Event| matches!(event, Event::Key { key: Key::Enter, pressed: true, modifiers, .. } if !modifiers.shift);
    let commits = |event: &Event| matches!(event, Event::Ime(ImeEvent::Commit(_)));
    ui.input(|input| input.events.iter().any(is_enter) && !input.events.iter().any(commits))
}

/// A field for a message, with no frame of its own.
pub(crate) fn message_field<'a>(ui: &mut Ui, text: &'a mut String) -> TextEdit<'a> {
    ui.spacing_mut().extra_text_line_spacing = LINE - ui.fonts_mut(|fonts| fonts.row_height(&regular(PROSE)));
    TextEdit::multiline(text)
        .font(regular(PROSE))
        .frame(Frame::NONE)
        .desired_rows(2)
        .desired_width(f32::INFINITY)
        .return_key(KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter))
        .event_filter(EventFilter {
            tab: false,
            horizontal_arrows: true,
            vertical_arrows: true,
            escape: true,
        })
}

impl Composer {
    /// As measured in the last pass.
    pub(crate) fn height(&self) -> f32 {
        self.height
    }

    pub(crate) fn focus_at_end(&mut self) {
        self.focus = Focus::WantedAtEnd;
    }

    /// Lets another field keep the keyboard.
    pub(crate) fn yield_focus(&mut self) {
        self.focus = Focus::Settled;
    }

    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        state: &State,
        draft: &mut Draft,
        covered: bool,
        actions: &mut Actions,
    ) {
        centered_column(ui, COLUMN_WIDTH + 2.0 * 14.0, |ui| {
            if let Some(folder) = state.missing_folder() {
                return folder_moved(ui, folder, actions);
            }
            self.jobs.show(ui, state, actions);
            let colors = colors(ui);
            let id = Id::unique("composer");
            if !covered && is_typing_into_nothing(ui) {
                ui.memory_mut(|memory| memory.request_focus(id));
            }
            let focused = ui.memory(|memory| memory.has_focus(id));
            if focused {
                editing::attach_pastes(ui, draft);
            }
            let outline =
                if focused { colors.border.lerp_to_gamma(colors.accent, 0.45) } else { colors.border };
            let fill = if ui.visuals().dark_mode { colors.card } else { colors.canvas };
            let frame =
                Frame::new().fill(fill).stroke(Stroke::new(1.0, outline)).corner_radius(DIALOG_RADIUS);
            frame.inner_margin(Margin::same(8)).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 4.0;
                attachments(ui, draft);
                let text = ScrollArea::vertical().max_height(10.0 * LINE).min_scrolled_height(10.0 * LINE);
                Frame::new().inner_margin(Margin::symmetric(5, 2)).show(ui, |ui| {
                    text.show(ui, |ui| self.show_field(ui, id, state, draft, actions));
                });
                toolbar::show(ui, state, draft, actions);
            });
            if !covered {
                self.take_focus(ui, id, draft);
            } else if self.focus == Focus::Settled {
                self.focus = Focus::Wanted;
            }
        });

        let height = (ui.min_rect().height() + 16.0).ceil();
        if height != self.height {
            self.height = height;
            ui.request_discard("the composer changed its height");
            ui.request_repaint();
        }
    }

    fn take_focus(&mut self, ui: &Ui, id: Id, draft: &Draft) {
        if self.focus == Focus::Settled {
            return;
        }
        // A dialog that has just closed, or the click that closed it, would take the keyboard away again.
        ui.request_repaint();
        if ui.memory(|memory| memory.top_modal_layer().is_some())
            || ui.input(|input| input.pointer.any_click())
        {
            return;
        }
        if std::mem::replace(&mut self.focus, Focus::Settled) == Focus::WantedAtEnd {
            let mut field = TextEdit::load_state(ui, id).unwrap_or_default();
            field.cursor.set_char_range(Some(CCursorRange::one(CCursor::end_of_str(&draft.text))));
            field.store(ui, id);
        }
        ui.memory_mut(|memory| memory.request_focus(id));
    }

    fn show_field(&mut self, ui: &mut Ui, id: Id, state: &State, draft: &mut Draft, actions: &mut Actions) {
        let chat = &state.chat;
        let hint = if chat.project.is_some() { t!("composer-hint-project") } else { t!("composer-hint") };
        let selection = editing::selection(ui, id);
        let field = message_field(ui, &mut draft.text)
            .hint_text(RichText::new(hint).size(PROSE).line_height(Some(LINE)));
        let shown = CompletionPopup::new(id).show(ui, field, |query| match query.word.strip_prefix('/') {
            Some(typed) if query.is_at_start() => slash::suggestions(typed, state, actions),
            _ => self.suggest_files(query, state, actions),
        });
        if shown.accepted.is_some_and(|accepted| SlashCommand::starting(&accepted.insert, state).is_some()) {
            actions.push(Action::Submit);
        }
        let response = shown.text_edit.response.response.accessible_name(t!("message"));
        if editing::menu(ui, &response, selection, &mut draft.text, actions) {
            self.focus = Focus::Wanted;
        }

        let (was_composing, is_busy) = (self.track_input_method(ui), state.is_busy(&chat.id));
        if response.has_focus() && !was_composing {
            if enter_pressed(ui) && toolbar::can_send(state, draft) {
                actions.push(Action::Submit);
            }
            let escape = |event: &Event| {
                matches!(event, Event::Key { key: Key::Escape, pressed: true, repeat: false, .. })
            };
            if is_busy && ui.input(|input| input.events.iter().any(escape)) {
                actions.send(Command::Stop(chat.id.clone()));
            }
        }
        if response.changed() && state.running.is_empty() && state.settings.model.is_some() {
            let prompt = Some((chat.id.clone(), chat.options.clone()));
            if self.warmed != prompt {
                self.warmed = prompt;
                actions.send(Command::Warm {
                    chat: chat.id.clone(),
                    project: chat.project.clone(),
                    options: chat.options.clone(),
                });
            }
        }
    }

    /// Returns whether text was being composed when the frame began.
    fn track_input_method(&mut self, ui: &Ui) -> bool {
        let was_composing = self.composing;
        ui.input(|input| {
            for event in &input.events {
                if let Event::Ime(event) = event {
                    self.composing = matches!(event, ImeEvent::Preedit { text, .. } if !text.is_empty());
                }
            }
        });
        was_composing
    }

    fn suggest_files(
        &mut self,
        query: &CompletionQuery,
        state: &State,
        actions: &mut Actions,
    ) -> Vec<Suggestion> {
        let (Some(project), Some(typed)) = (&state.chat.project, query.word.strip_prefix('@')) else {
            self.file_query = None;
            return Vec::new();
        };
        if self.file_query.as_deref() != Some(typed) {
            self.file_query = Some(typed.to_owned());
            actions.send(Command::FindFiles { project: project.clone(), query: typed.to_owned() });
        }
        // What an earlier query found may still be here.
        let typed = typed.to_lowercase();
        let matching = state.found_files.iter().filter(|path| path.to_lowercase().contains(&typed));
        matching.map(|path| Suggestion::new(mention(path)).content(path.clone())).collect()
    }
}

/// A click on a card or on selectable text leaves the keyboard with no field.
fn is_typing_into_nothing(ui: &Ui) -> bool {
    let writes = |event: &Event| matches!(event, Event::Text(_) | Event::Paste(_));
    ui.memory(|memory| memory.focused().is_none()) && ui.input(|input| input.events.iter().any(writes))
}

fn attachments(ui: &mut Ui, draft: &mut Draft) {
    if !draft.has_attachments() {
        return;
    }
    let is_kept = |ui: &mut Ui, name: &str| {
        let chip = Button::new(name).with_icon(Icon::X).named(t!("remove-attachment", name = name));
        !chip.max_width(220.0).clicked(ui)
    };
    let chips = |ui: &mut Ui| {
        draft.files.retain(|file| is_kept(ui, &file_name(file)));
        let mut names = (0..).map(pasted_name);
        draft.pasted.retain(|_| is_kept(ui, &names.next().unwrap_or_default()));
        draft.fetched.retain(|source| match source {
            AttachmentSource::File(file) => is_kept(ui, &file_name(file)),
            AttachmentSource::Bytes { name, .. } => is_kept(ui, &file_name(name.as_ref())),
        });
    };
    ScrollArea::vertical()
        .id_salt("attachments")
        .max_height(64.0)
        .show(ui, |ui| ui.horizontal_wrapped(chips));
}

fn folder_moved(ui: &mut Ui, folder: &std::path::Path, actions: &mut Actions) {
    banner(ui, Icon::FolderX, colors(ui).warning, |ui| {
        strong(ui, t!("folder-moved"));
        ui.label(t!("folder-moved-about", path = short_path(folder)));
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            if Button::new(t!("locate-folder")).primary().clicked(ui) {
                actions.show(Dialog::Path(PathPrompt::new(Purpose::Relocate(folder.to_owned()))));
            }
            if Button::new(t!("remove-project")).clicked(ui) {
                actions.show(Dialog::Confirm(Confirmation::RemoveProject(folder.to_owned())));
            }
        });
    });
}
