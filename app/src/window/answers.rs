//! Takes each answer of the runtime to the part of the window that asked.

use std::mem::discriminant;

use levpro_runtime::{
    ChatId, Command, Error, ErrorKind, FolderOpening, Material, ModelChoice, Request, RequestId, Response,
    Stock,
};

use super::Window;
use super::action::Action;
use super::composer::SlashCommand;
use super::dialogs::{Confirmation, Dialog, InstructionsEditor};
use super::toasts::Toast;

impl Window {
    pub(super) fn expect(&mut self, Request { id, command }: &Request) {
        if replaces_earlier(command) {
            self.asked.retain(|_, earlier| discriminant(earlier) != discriminant(command));
        }
        self.asked.insert(*id, command.clone());
    }

    pub(super) fn take_answer(&mut self, request: RequestId, result: Result<Response, Error>) {
        let Some(command) = self.asked.remove(&request) else { return };
        match result {
            Ok(response) => {
                self.toasts.note_success(&command);
                self.take_response(command, response);
            }
            Err(error) if !self.state.ready => self.start_failure = Some(error),
            Err(error) => self.take_failure(command, error),
        }
    }

    fn take_response(&mut self, command: Command, response: Response) {
        for dialog in &mut self.dialogs {
            dialog.take_response(&command, &response);
        }
        match (command, response) {
            (_, Response::Folder(FolderOpening::Opened(path))) => {
                self.dialogs.retain(|dialog| !dialog.opens_folder());
                self.new_chat(Some(path));
            }
            (_, Response::Folder(FolderOpening::NeedsConfirmation(path))) => {
                self.dialogs.push(Dialog::Confirm(Confirmation::OpenHome(path)));
            }
            (Command::ListFolder { project, folder }, Response::Entries(entries)) => {
                self.state.folders.insert((project, folder), entries);
            }
            (_, Response::Preview(preview)) => {
                self.preview.iter_mut().for_each(|pane| pane.receive(Ok(preview.clone())))
            }
            (Command::ListSkills(project), Response::Skills(list)) => {
                self.state.skills = Some((project, list))
            }
            (Command::SwitchSkill { .. } | Command::AddSkill(_) | Command::WriteSkill(_), _) => {
                self.send(Command::ListSkills(self.state.chat.project.clone()))
            }
            (_, Response::Outlooks(outlooks)) => self.state.outlooks = Some(outlooks),
            (command, Response::Sizes(sizes)) => {
                self.state.sizes = Some(sizes);
                if command == Command::ClearStorage(Stock::Journals) && !self.state.chat.is_new() {
                    self.send(Command::OpenChat(self.state.chat.id.clone()));
                }
            }
            (Command::FindFiles { .. }, Response::Texts(paths)) => self.state.found_files = paths,
            (Command::ReadInstructions(project), Response::Text(text)) => {
                self.open_dialog(Dialog::Instructions(InstructionsEditor::new(project, text)));
            }
            (Command::SearchChats(query), Response::Hits(hits)) => self.state.search = (query, hits),
            (Command::ExportChat { target, .. }, _) => self.toasts.push(Toast::Saved(target)),

            (Command::SaveServer { .. }, Response::Text(id)) => {
                self.dialogs.retain(|dialog| !matches!(dialog, Dialog::Server(_)));
                self.send(Command::TestServer(id));
            }
            (Command::ImportServer(choice), Response::Text(id)) if choice.enabled => {
                self.send(Command::TestServer(id))
            }
            (Command::EnableServer { id, enabled: true }, _) if self.state.is_untested(&id) => {
                self.send(Command::TestServer(id));
            }
            (Command::TestServer(id) | Command::SignIn(id), _) => self.end_server_test(id, None),
            (Command::ReadServerLog(id), Response::Text(text)) => _ = self.state.server_logs.insert(id, text),
            (command, Response::Material(material)) => self.take_material(&command, material),

            (_, Response::Agents(agents)) => self.state.agents = Some(agents),
            (Command::AddAgent { .. }, Response::Text(name)) => {
                self.send(Command::ListAgents);
                self.send(Command::CheckAgent(name));
            }
            (Command::RemoveAgent(_), _) => self.send(Command::ListAgents),
            (Command::CheckAgent(name), _) => self.end_agent_check(&name, None),

            (Command::UseModel { choice: ModelChoice::Endpoint { url, .. }, .. }, _) => {
                self.send(Command::RefreshEndpoint(url))
            }
            (Command::PullModel(_), Response::Model(model)) => {
                self.send(Command::UseModel { choice: ModelChoice::Local(model.id), api_key: None });
                (self.state.pull, self.state.outlooks) = (None, None);
            }
            _ => {}
        }
    }

    fn take_failure(&mut self, command: Command, error: Error) {
        match command {
            Command::Ask(ask) => self.give_message_back(&ask.chat, error),
            Command::TestServer(id) | Command::SignIn(id) => self.end_server_test(id, Some(error)),
            Command::CheckAgent(name) => self.end_agent_check(&name, Some(error)),
            Command::PullModel(_) => self.state.fail_pull(error),
            // The first message meets the same problem, and reports it.
            Command::ReadAhead(_) | Command::RefreshEndpoint(_) => {}
            Command::PreviewFile { .. } => {
                self.preview.iter_mut().for_each(|pane| pane.receive(Err(error.clone())))
            }
            Command::CheckAttachment(path) => {
                for draft in self.saved.drafts.values_mut() {
                    draft.files.retain(|file| *file != path);
                }
                self.toasts.push(Toast::Error(error));
            }
            command => {
                if !self.dialogs.iter_mut().any(|dialog| dialog.take_failure(&command, &error)) {
                    self.toasts.push(Toast::Refusal(discriminant(&command), error));
                }
            }
        }
    }

    fn give_message_back(&mut self, chat: &ChatId, error: Error) {
        if let Some((key, unsent)) = self.unconfirmed.remove(chat) {
            self.saved.drafts.entry(key).or_default().restore(unsent);
        }
        // The refreshed library puts the remedy in the composer's place.
        if error.kind == ErrorKind::MissingFolder && *chat == self.state.chat.id {
            self.send(Command::Refresh);
        } else {
            self.toasts.push(Toast::Error(error));
        }
    }

    fn end_server_test(&mut self, id: String, error: Option<Error>) {
        self.state.trials.end(&id, error);
        if self.state.server_logs.contains_key(&id) {
            self.send(Command::ReadServerLog(id));
        }
    }

    fn end_agent_check(&mut self, name: &str, error: Option<Error>) {
        self.state.agent_checks.end(name, error);
        self.send(Command::ListAgents);
    }

    /// If its dialog was closed meanwhile, the material is dropped.
    fn take_material(&mut self, command: &Command, material: Material) {
        let Some(position) = self.dialogs.iter().position(|dialog| dialog.is_fetching(command)) else {
            return;
        };
        let draft = self.saved.drafts.entry(self.state.chat.draft_key()).or_default();
        // The prompt takes the place of its command. With no argument to become, the rest stays.
        if let Dialog::Prompt(form) = self.dialogs.remove(position)
            && let Some((_, rest)) = SlashCommand::starting(&draft.text, &self.state)
        {
            draft.text = if form.takes_arguments() { String::new() } else { rest.to_owned() };
        }
        draft.fetched.extend(material.attachments);
        self.perform(Action::Write(material.text));
    }
}

/// The window has one place for the answers to these, which a late answer must not take.
fn replaces_earlier(command: &Command) -> bool {
    matches!(
        command,
        Command::FindFiles { .. }
            | Command::PreviewFile { .. }
            | Command::ListResources(_)
            | Command::ReadResource { .. }
            | Command::GetPrompt { .. }
            | Command::ListAgents
            | Command::ListQuantisations(_)
            | Command::SearchHub(_)
            | Command::PullModel(_)
    )
}
