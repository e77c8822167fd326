//! Carries out what the user asked for.

use std::path::PathBuf;

use levpro_runtime::{
    Ask, AttachmentSource, ChatId, ChatOptions, Command, ErrorKind, ExportFormat, ImportSource, Input, Mode,
    ModelChoice, Overrides, TurnId,
};

use super::Window;
use super::action::{Action, Output};
use super::composer::SlashCommand;
use super::desktop::{Answer, Purpose, Request};
use super::dialogs::{Confirmation, Dialog, PathPrompt, PromptForm, Replacing};
use super::preview::PreviewPane;
use super::saved::Draft;
use super::settings::Page;
use super::shortcuts::{Shortcut, zoom_within_limits};
use super::state::OpenChat;
use super::toasts::Toast;

impl Window {
    pub(super) fn perform(&mut self, action: Action) {
        match action {
            Action::Send(command) => self.send(command),
            Action::Desktop(request) => self.outputs.push(Output::Desktop(request)),
            Action::Typed(answer) => self.answer(answer),
            Action::Run(shortcut) => self.run(shortcut),
            Action::Show(dialog) => self.open_dialog(dialog),
            Action::NewChat(project) => self.new_chat(project),
            Action::OpenChat(chat) => self.open_chat(chat, None),
            Action::Reveal { chat, turn, query } => self.open_chat(chat, Some((turn, query))),
            Action::Submit => self.submit(),
            Action::Ask(input) => match Replacing::of(&input, &self.state.chat.turns) {
                Some(question) => self.open_dialog(Dialog::Replacing(question)),
                None => self.ask(input, false),
            },
            Action::Replace { input, undoes_first } => self.ask(input, undoes_first),
            Action::Write(text) => {
                let draft = &mut self.draft().text;
                let needs_gap = !text.is_empty() && draft.ends_with(|last: char| !last.is_whitespace());
                draft.extend([if needs_gap { " " } else { "" }, &text]);
                self.return_to_composer();
            }
            Action::SetOptions(options) => self.state.chat.options = options,
            Action::View(place) => {
                self.preview =
                    self.state.chat.project.clone().map(|project| PreviewPane::new(project, place));
                self.drawer_open = false;
                if let Some(pane) = &self.preview {
                    self.send(pane.command());
                }
            }
        }
    }

    /// Takes the desktop's answer to a [`Request`].
    pub fn answer(&mut self, answer: Answer) {
        match answer {
            Answer::Chosen(purpose, paths) => self.use_paths(purpose, paths),
            Answer::NoPicker(purpose) => match self.dialogs.last_mut() {
                Some(Dialog::Path(prompt)) => prompt.note_no_picker(),
                _ => self.dialogs.push(Dialog::Path(PathPrompt::without_picker(purpose))),
            },
            Answer::Saved(path) => self.toasts.push(Toast::Saved(path)),
            Answer::OnlyPlainText(text) => self.to_copy = Some(text),
            Answer::Failed(message) => self.toasts.push(Toast::Error(ErrorKind::BadRequest.because(message))),
        }
    }

    pub(super) fn accept_drops(&mut self, ctx: &egui::Context) {
        let paths = ctx.input(|input| {
            input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect::<Vec<_>>()
        });
        if !paths.is_empty() {
            self.outputs.push(Output::Desktop(Request::SortDropped(paths)));
        }
    }

    fn use_paths(&mut self, purpose: Purpose, paths: Vec<PathBuf>) {
        let Some(path) = paths.first().cloned() else { return };
        match purpose {
            Purpose::OpenFolder => self.send(Command::OpenFolder { path, confirmed: false }),
            Purpose::Relocate(from) => self.send(Command::RelocateProject { from, to: path }),
            Purpose::Attach => {
                for path in &paths {
                    self.send(Command::CheckAttachment(path.clone()));
                }
                self.draft().attach(paths);
                self.return_to_composer();
            }
            Purpose::AddSkill => self.send(Command::AddSkill(path)),
            Purpose::ImportServers => self.send(Command::FindImports(ImportSource::File(path))),
            Purpose::ModelFile => {
                let choice = ModelChoice::Local(path.to_string_lossy().into_owned());
                self.send(Command::UseModel { choice, api_key: None });
            }
            Purpose::Export { chat, turn, format, .. } => {
                self.send(Command::ExportChat { chat, turn, format, target: path })
            }
            Purpose::SaveCopy(from) => self.outputs.push(Output::Desktop(Request::Copy { from, to: path })),
        }
    }

    pub(super) fn open_dialog(&mut self, dialog: Dialog) {
        self.dialogs.retain(|open| std::mem::discriminant(open) != std::mem::discriminant(&dialog));
        self.dialogs.push(dialog);
    }

    fn draft(&mut self) -> &mut Draft {
        self.saved.drafts.entry(self.state.chat.draft_key()).or_default()
    }

    fn return_to_composer(&mut self) {
        self.drawer_open = false;
        self.preview.take_if(|_| self.preview_covers_chat);
        self.composer.focus_at_end();
    }

    pub(super) fn new_chat(&mut self, project: Option<PathBuf>) {
        self.saved.last_chat = None;
        self.saved.folded_projects.retain(|folded| Some(folded) != project.as_ref());
        self.state.chat = OpenChat::fresh(project);
        self.return_to_composer();
    }

    /// `found` is a turn, and the query that found it.
    pub(super) fn open_chat(&mut self, chat: ChatId, found: Option<(TurnId, String)>) {
        let Some(summary) = self.state.summary(&chat) else { return };
        if chat != self.state.chat.id {
            self.state.chat =
                OpenChat { id: chat.clone(), loading: true, ..OpenChat::fresh(summary.project.clone()) };
        }
        self.transcript.reveal(found.clone());
        self.send(match found {
            Some((turn, _)) => Command::OpenBranch { chat, turn },
            None => Command::OpenChat(chat),
        });
        self.return_to_composer();
    }

    fn submit(&mut self) {
        let (chat, key) = (self.state.chat.id.clone(), self.state.chat.draft_key());
        if self.unconfirmed.contains_key(&chat) {
            return;
        }
        let text = self.draft().text.clone();
        if let Some((command, typed)) = SlashCommand::starting(&text, &self.state) {
            let form = PromptForm::new(command.server, command.prompt, typed);
            return self.open_dialog(Dialog::Prompt(Box::new(form)));
        }
        let draft = std::mem::take(self.draft());
        let files = draft.files.iter().cloned().map(AttachmentSource::File);
        let attachments = files.chain(draft.fetched.iter().cloned()).chain(draft.pasted_files()).collect();
        self.ask(Input::Message { text: draft.text.trim().to_owned(), attachments }, false);
        self.unconfirmed.insert(chat, (key, draft));
    }

    fn ask(&mut self, input: Input, undoes_first: bool) {
        if let Input::Edit { text, .. } = &input {
            let edit = Draft { text: text.clone(), ..Draft::default() };
            self.unconfirmed.insert(self.state.chat.id.clone(), (self.state.chat.draft_key(), edit));
        }
        let OpenChat { id, project, options, .. } = &self.state.chat;
        let (chat, project, options) = (id.clone(), project.clone(), Some(options.clone()));
        self.send(Command::Ask(Box::new(Ask {
            chat,
            project,
            input,
            options,
            overrides: Overrides { undoes_first, ..Overrides::default() },
        })));
        self.transcript.follow();
        self.return_to_composer();
    }

    fn run(&mut self, shortcut: Shortcut) {
        if !shortcut.is_available(&self.state) {
            return;
        }
        let chat = self.state.chat.id.clone();
        let title = self.state.summary(&chat).map(|summary| summary.title.clone()).unwrap_or_default();
        let export = |format: ExportFormat| {
            Action::Desktop(Request::Pick(Purpose::export(&chat, None, &title, format)))
        };
        let mut preferences = self.state.settings.preferences.clone();
        let action = match shortcut {
            Shortcut::NewChat => Action::NewChat(None),
            Shortcut::NewChatInProject => Action::NewChat(self.state.chat.project.clone()),
            Shortcut::OpenFolder => Action::Show(Dialog::Path(PathPrompt::new(Purpose::OpenFolder))),
            Shortcut::Attach => Action::Desktop(Request::Pick(Purpose::Attach)),
            Shortcut::Palette => Action::Show(Dialog::Palette(Default::default())),
            Shortcut::Settings => Action::Show(Dialog::settings(Page::General)),
            Shortcut::Models => Action::Show(Dialog::settings(Page::Models)),
            Shortcut::Servers => Action::Show(Dialog::settings(Page::Servers)),
            Shortcut::Rename => Action::Show(Dialog::Rename { chat: chat.clone(), title: title.clone() }),
            Shortcut::Delete => Action::Show(Dialog::Confirm(Confirmation::DeleteChat(chat.clone()))),
            Shortcut::Export(format) => export(format),
            Shortcut::OpenLogs => Action::Desktop(Request::Open(self.state.settings.logs_folder.clone())),
            Shortcut::OpenDataFolder => {
                Action::Desktop(Request::Open(self.state.settings.data_folder.clone()))
            }
            Shortcut::UnloadModel => Action::Send(Command::UnloadModel),
            Shortcut::Regenerate => match self.state.chat.turns.last() {
                Some(turn) => Action::Ask(Input::Regenerate(turn.id.clone())),
                None => return,
            },
            Shortcut::Theme(theme) => {
                preferences.theme = theme;
                Action::Send(Command::SetPreferences(preferences))
            }
            Shortcut::Language(language) => {
                preferences.language = Some(language.tag().to_owned());
                Action::Send(Command::SetPreferences(preferences))
            }
            Shortcut::SwitchAgent => {
                let mut options = ChatOptions { agent: None, ..self.state.chat.options.clone() };
                options.mode = if options.mode == Mode::Planner { Mode::Assistant } else { Mode::Planner };
                Action::SetOptions(options)
            }
            Shortcut::Search => return self.focus_search(),
            Shortcut::ToggleSidebar => return self.toggle_sidebar(),
            Shortcut::ZoomIn => return self.zoom_to(self.saved.zoom + 0.1),
            Shortcut::ZoomOut => return self.zoom_to(self.saved.zoom - 0.1),
            Shortcut::ZoomReset => return self.zoom_to(1.0),
        };
        self.perform(action);
    }

    fn focus_search(&mut self) {
        (self.saved.sidebar_folded, self.drawer_open) = (false, self.is_narrow);
        self.sidebar.focus_search();
        self.composer.yield_focus();
    }

    fn toggle_sidebar(&mut self) {
        let shown = if self.is_narrow { &mut self.drawer_open } else { &mut self.saved.sidebar_folded };
        *shown = !*shown;
    }

    fn zoom_to(&mut self, zoom: f32) {
        self.saved.zoom = zoom_within_limits(zoom);
    }
}
