//! Hands each command to the method that carries it out.

use std::sync::Arc;

use crate::{Command, Event, Host, Problem};

impl Host {
    /// Returns once the command has taken effect or, for a long one, has begun.
    pub async fn handle(self: &Arc<Self>, command: Command) {
        self.report(self.dispatch(command).await);
    }

    async fn dispatch(self: &Arc<Self>, command: Command) -> Result<(), Problem> {
        match command {
            Command::Refresh => self.announce(),
            Command::OpenFolder { path, confirmed } => self.emit(self.open_folder(&path, confirmed)?),
            Command::RemoveProject(path) => self.remove_project(&path).await?,
            Command::RelocateProject { from, to } => self.relocate_project(&from, &to)?,
            Command::ListFolder { project, folder } => {
                self.emit(Event::FolderListed {
                    entries: self.list_folder(&project, &folder)?,
                    project,
                    folder,
                });
            }
            Command::FindFiles { project, query } => {
                self.emit(Event::FilesFound { paths: self.find_files(&project, &query)?, query });
            }
            Command::ReadInstructions(project) => {
                self.emit(Event::Instructions { text: self.read_instructions(&project)?, project });
            }
            Command::WriteInstructions { project, text } => self.write_instructions(&project, &text)?,

            Command::OpenChat(chat) => self.open_chat(&chat)?,
            Command::OpenBranch { chat, turn } => self.open_branch(&chat, &turn)?,
            Command::RenameChat { chat, title } => self.rename_chat(&chat, &title)?,
            Command::DeleteChat(chat) => self.delete_chat(&chat).await?,
            Command::SearchChats(query) => {
                self.emit(Event::SearchResults { hits: self.search_chats(&query)?, query })
            }
            Command::ExportChat { chat, format, target } => self.export_chat(&chat, format, target)?,

            Command::Ask(ask) => self.ask(*ask),
            Command::Warm { chat, project, options } => self.warm(chat, project, options),
            Command::Stop(chat) => self.live_turns.stop(&chat).await,
            Command::Decide { call, decision } => self.decide(&call, decision),
            Command::Undo { chat, turn } => {
                self.emit(Event::Changes { changes: self.undo(&chat, &turn)?, chat, turn })
            }
            Command::Redo { chat, turn } => {
                self.emit(Event::Changes { changes: self.redo(&chat, &turn)?, chat, turn })
            }

            Command::SetPreferences(preferences) => {
                self.change_settings(|settings| settings.preferences = preferences)?
            }
            Command::SetContext7Key(key) => {
                self.change_settings(|settings| settings.context7_api_key = key)?;
                self.ensure_files()?;
            }
            Command::RevokeGrant(server) => self.revoke(&server)?,
            Command::EnableServer { id, enabled } => self.enable_server(&id, enabled)?,
            Command::InstallPackages => self.spawn(async |host| host.install_packages(|_| {}).await),
            Command::ReadServerLog(id) => self.emit(Event::ServerLog { text: self.server_log(&id), id }),

            Command::PullModel(spec) => self.start_pull(spec),
            Command::CancelPull => self.cancel_pull(),
            Command::ListQuantisations(repo) => self.spawn(async |host| {
                host.emit(Event::Quantisations {
                    files: levpro_catalog::models::quantisations(&repo).await?,
                    repo,
                });
                Ok(())
            }),
            Command::UseModel { choice, api_key } => self.use_model(choice, api_key)?,
            Command::UnloadModel => self.spawn(async |host| {
                host.unload_model().await;
                Ok(())
            }),
            Command::RemoveModel(id) => self.spawn(async move |host| host.remove_model(&id).await),
        }
        Ok(())
    }
}
