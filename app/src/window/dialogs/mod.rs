//! Everything that opens over the window and waits for an answer.

mod approval;
mod confirmation;
mod endpoint;
mod form;
mod import;
mod instructions;
mod material;
mod palette;
mod path;
mod pause;
mod question;
mod replacing;
mod server;

use egui::{Align2, Color32, Frame, Id, Image, Modal, ScrollArea, TextureHandle, Ui, Vec2, vec2};
use levpro_runtime::{ChatId, Command, Error, ModelChoice, Response};

pub(crate) use self::approval::ApprovalDialog;
pub(crate) use self::confirmation::Confirmation;
pub(crate) use self::endpoint::EndpointForm;
use self::import::Importer;
pub(crate) use self::import::find_installed;
pub(crate) use self::instructions::InstructionsEditor;
use self::material::Fetch;
pub(crate) use self::material::{PromptForm, ResourcePicker};
use self::palette::Palette;
pub(crate) use self::path::PathPrompt;
pub(crate) use self::question::QuestionDialog;
pub(crate) use self::replacing::Replacing;
pub(crate) use self::server::ServerEditor;
use super::action::Actions;
use super::settings::{Page, Settings};
use super::state::State;
use super::theme::{DIALOG_RADIUS, SMALL_HEADING};
use super::widgets::{Button, Field, Icon, heading, trailing};

pub(crate) enum Dialog {
    Settings(Box<Settings>),
    Palette(Palette),
    Path(PathPrompt),
    Endpoint(EndpointForm),
    Confirm(Confirmation),
    Replacing(Replacing),
    Rename { chat: ChatId, title: String },
    Instructions(InstructionsEditor),
    Server(Box<ServerEditor>),
    Import(Importer),
    Prompt(Box<PromptForm>),
    Resources(ResourcePicker),
    Picture(TextureHandle),
}

impl Dialog {
    pub(crate) fn settings(page: Page) -> Self {
        Self::Settings(Box::new(Settings::new(page)))
    }

    pub(crate) fn opens_folder(&self) -> bool {
        matches!(self, Self::Path(prompt) if prompt.opens_folder())
    }

    /// Does nothing unless this dialog sent the command.
    pub(crate) fn take_response(&mut self, command: &Command, response: &Response) {
        match (self, command, response) {
            (Self::Instructions(editor), Command::WriteInstructions { .. }, _) => editor.end_saving(Ok(())),
            (Self::Import(importer), _, Response::Imports(preview)) => {
                importer.note_preview(Ok(preview.clone()))
            }
            (Self::Resources(picker), _, Response::Resources(list)) => {
                picker.resources = Some(Ok(list.clone()))
            }
            (Self::Settings(settings), _, Response::HubModels(_) | Response::Quantisations(_)) => {
                settings.note_lookup(Ok(response.clone()))
            }
            (Self::Settings(settings), Command::SaveServer { .. }, Response::Text(id)) => {
                settings.reveal_server(id.clone())
            }
            (Self::Settings(settings), Command::AddAgent { .. }, _) => settings.note_agent_added(),
            (Self::Settings(settings), Command::WriteSkill(_), _) => settings.skills.form = None,
            (Self::Settings(settings), Command::ReadNotes(project), Response::Text(text))
            | (Self::Settings(settings), Command::WriteNotes { project, text }, _) => {
                settings.notes.note_saved(project, text)
            }
            _ => {}
        }
    }

    /// Returns whether this dialog sent the command, and so shows the failure.
    pub(crate) fn take_failure(&mut self, command: &Command, error: &Error) -> bool {
        let error = error.clone();
        match (self, command) {
            (Self::Path(prompt), Command::OpenFolder { .. } | Command::RelocateProject { .. })
                if prompt.opens_folder() =>
            {
                prompt.error = Some(error);
            }
            (Self::Instructions(editor), Command::WriteInstructions { .. }) => editor.end_saving(Err(error)),
            (Self::Endpoint(form), Command::UseModel { choice: ModelChoice::Endpoint { .. }, .. }) => {
                form.note_refusal(error)
            }
            (Self::Settings(settings), Command::ListQuantisations(_) | Command::SearchHub(_)) => {
                settings.note_lookup(Err(error))
            }
            (Self::Settings(settings), Command::SwitchServing { .. }) => settings.note_failed_serving(error),
            (Self::Server(editor), Command::SaveServer { .. }) => editor.note_refusal(error),
            (Self::Import(importer), Command::FindImports(_)) => importer.note_preview(Err(error)),
            (Self::Prompt(form), Command::GetPrompt { .. }) => form.fetch = Fetch::Failed(error),
            (Self::Resources(picker), Command::ReadResource { .. }) => picker.fetch = Fetch::Failed(error),
            (Self::Resources(picker), Command::ListResources(_)) => picker.resources = Some(Err(error)),
            _ => return false,
        }
        true
    }

    pub(crate) fn is_fetching(&self, command: &Command) -> bool {
        match (self, command) {
            (Self::Prompt(form), Command::GetPrompt { .. }) => form.fetch == Fetch::Waiting,
            (Self::Resources(picker), Command::ReadResource { .. }) => picker.fetch == Fetch::Waiting,
            _ => false,
        }
    }

    /// Returns whether it is finished.
    pub(crate) fn show(&mut self, ui: &Ui, state: &State, actions: &mut Actions) -> bool {
        let sheet = match self {
            Self::Settings(_) => Sheet { margin: 0, ..Sheet::new("settings", 720.0) },
            Self::Palette(_) => Sheet { margin: 8, near_top: true, ..Sheet::new("palette", 560.0) },
            Self::Path(_) => Sheet::new("path", 520.0),
            Self::Confirm(_) => Sheet::new("confirmation", 440.0),
            Self::Replacing(_) => Sheet::new("replacing", 480.0),
            Self::Rename { .. } => Sheet::new("rename", 440.0),
            Self::Endpoint(_) => Sheet { holds_writing: true, ..Sheet::new("endpoint", 480.0) },
            Self::Instructions(_) => Sheet { holds_writing: true, ..Sheet::new("instructions", 640.0) },
            Self::Server(_) => Sheet { holds_writing: true, ..Sheet::new("server", 560.0) },
            Self::Import(_) => Sheet { holds_writing: true, ..Sheet::new("import", 640.0) },
            Self::Prompt(_) => Sheet { holds_writing: true, ..Sheet::new("prompt", 480.0) },
            Self::Resources(_) => Sheet::new("resources", 560.0),
            Self::Picture(texture) => {
                Sheet { margin: 8, ..Sheet::new("picture", enlarged(ui, texture).x + 16.0) }
            }
        };
        let shown = sheet.show(ui, |ui| match self {
            Self::Settings(settings) => settings.show(ui, state, actions),
            Self::Palette(palette) => palette.show(ui, state, actions),
            Self::Path(prompt) => prompt.show(ui, state, actions),
            Self::Endpoint(form) => form.show(ui, state, actions),
            Self::Confirm(confirmation) => confirmation.show(ui, state, actions),
            Self::Replacing(replacing) => replacing.show(ui, actions),
            Self::Rename { chat, title } => rename(ui, chat, title, actions),
            Self::Instructions(editor) => editor.show(ui, actions),
            Self::Server(editor) => editor.show(ui, actions),
            Self::Import(importer) => importer.show(ui, state, actions),
            Self::Prompt(form) => form.show(ui, actions),
            Self::Resources(picker) => picker.show(ui, state, actions),
            Self::Picture(texture) => picture(ui, texture),
        });
        let stray_click = sheet.holds_writing && shown.backdrop_response.clicked();
        shown.inner || (shown.should_close() && !stray_click)
    }
}

#[derive(Clone, Copy)]
struct Sheet {
    name: &'static str,
    width: f32,
    margin: i8,
    near_top: bool,
    /// A click beside it must not throw away what was typed.
    holds_writing: bool,
}

impl Sheet {
    fn new(name: &'static str, width: f32) -> Self {
        Self { name, width, margin: 24, near_top: false, holds_writing: false }
    }

    fn show<R>(self, ui: &Ui, contents: impl FnOnce(&mut Ui) -> R) -> egui::ModalResponse<R> {
        let (id, window) = (Id::unique(self.name), ui.content_rect());
        let mut area = Modal::default_area(id);
        if self.near_top {
            area = area.anchor(Align2::CENTER_TOP, [0.0, (window.height() * 0.12).round()]);
        }
        let frame = Frame::popup(ui.style()).corner_radius(DIALOG_RADIUS).inner_margin(self.margin);
        let backdrop = Color32::from_black_alpha(if ui.visuals().dark_mode { 150 } else { 70 });
        Modal::new(id).area(area).frame(frame).backdrop_color(backdrop).show(ui, |ui| {
            ui.set_width(self.width.min(window.width() - 32.0) - 2.0 * f32::from(self.margin));
            contents(ui)
        })
    }
}

/// As tall as its contents, up to the window's height less `reserved`. Returns whether they overflow.
fn scrolling(ui: &mut Ui, reserved: f32, contents: impl FnOnce(&mut Ui)) -> bool {
    let height = (ui.content_rect().height() - reserved).clamp(60.0, 480.0);
    // The bar gets room of its own, or it would lie over the edges of fields and cards.
    ui.spacing_mut().scroll.floating_allocated_width = 10.0;
    ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, contents).content_size.y
        > height
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Pending,
    Accepted,
    Cancelled,
}

/// The last line of a dialog. `entered` stands for a click on `accept`.
fn buttons(ui: &mut Ui, accept: Button, may_accept: bool, entered: bool) -> Verdict {
    ui.add_space(8.0);
    trailing(ui, |ui| {
        let accepted = ui.add_enabled(may_accept, accept.height(32.0)).clicked() || (entered && may_accept);
        match (accepted, Button::new(t!("cancel")).height(32.0).clicked(ui)) {
            (true, _) => Verdict::Accepted,
            (_, true) => Verdict::Cancelled,
            _ => Verdict::Pending,
        }
    })
}

impl Verdict {
    /// Sends the command if the dialog was accepted, and returns whether it is finished.
    fn conclude(self, actions: &mut Actions, command: impl FnOnce() -> Command) -> bool {
        if self == Self::Accepted {
            actions.send(command());
        }
        self != Self::Pending
    }
}

/// Names the chat that a question comes from, unless it is the open one.
fn other_chat(state: &State, chat: &ChatId) -> Option<String> {
    let other = state.summary(chat).filter(|chat| chat.id != state.chat.id)?;
    Some(t!("approval-chat", name = other.title.as_str()))
}

fn rename(ui: &mut Ui, chat: &ChatId, title: &mut String, actions: &mut Actions) -> bool {
    heading(ui, t!("rename-chat"), SMALL_HEADING);
    let entered = Field::line(title, t!("chat-title")).prompt(ui);
    let title = title.trim();
    buttons(ui, Button::new(t!("save")).primary(), !title.is_empty(), entered)
        .conclude(actions, || Command::RenameChat { chat: chat.clone(), title: title.to_owned() })
}

/// As large as the window allows, up to twice its own size.
fn enlarged(ui: &Ui, texture: &TextureHandle) -> Vec2 {
    let room = ui.content_rect().size() - vec2(48.0, 88.0);
    texture.resolution_vec2() * (room / texture.resolution_vec2()).min_elem().min(2.0)
}

fn picture(ui: &mut Ui, texture: &TextureHandle) -> bool {
    let closed = trailing(ui, |ui| Button::icon(Icon::X, t!("close")).clicked(ui));
    ui.add(Image::new(texture).fit_to_exact_size(enlarged(ui, texture)).alt_text(t!("enlarged")));
    closed
}
