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
            Command::ReadFile { project, path } => {
                self.emit(Event::FileRead { text: self.read_project_file(&project, &path)?, path });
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
            Command::Answer { call, answer } => self.answer_question(&call, answer)?,
            Command::StopJob { project, job } => {
                self.spawn(async move |host| host.stop_job(&project, job).await)
            }
            Command::Undo { chat, turn } => {
                self.emit(Event::Changes { changes: self.undo(&chat, &turn)?, chat, turn })
            }
            Command::Redo { chat, turn } => {
                self.emit(Event::Changes { changes: self.redo(&chat, &turn)?, chat, turn })
            }

            Command::SetPreferences(preferences) => {
                self.change_settings(|settings| settings.preferences = preferences)?;
                self.announce_servers();
            }
            Command::SetContext7Key(key) => {
                self.change_settings(|settings| settings.context7_api_key = key)?;
                self.ensure_files()?;
            }
            Command::RevokeGrant(server) => self.revoke(&server)?,
            Command::EnableServer { id, enabled } => {
                self.enable_server(&id, enabled)?;
                if enabled {
                    self.make_usable(id)?;
                }
            }
            Command::InstallPackages => self.spawn(async |host| host.install_packages(|_| {}).await),
            Command::ReadServerLog(id) => self.emit(Event::ServerLog { text: self.server_log(&id)?, id }),
            Command::SaveServer { id, form } => {
                let saved = self.save_server(id.as_deref(), &form);
                self.emit(Event::ServerSaved(saved.clone()));
                self.start_tests(Vec::from_iter(saved));
            }
            Command::RemoveServer(id) => self.remove_server(&id)?,
            Command::FindImports(source) => self.emit(Event::ImportsFound(self.find_imports(&source)?)),
            Command::ImportServers(choices) => {
                let mut enabled = Vec::new();
                for choice in &choices {
                    match self.import_server(choice) {
                        Ok(id) if choice.enabled => enabled.push(id),
                        Ok(_) => {}
                        Err(problem) => self.emit(Event::Failed(problem)),
                    }
                }
                self.start_tests(enabled);
            }
            Command::TestServer(id) => self.start_tests(vec![id]),
            Command::SignIn(id) => self.spawn(async |host| {
                host.end_test(host.sign_in(&id).await, id);
                Ok(())
            }),
            Command::SignOut(id) => self.sign_out(&id)?,
            Command::EnableTool { server, tool, enabled } => self.enable_tool(&server, &tool, enabled)?,
            Command::ListResources(server) => self.answer_later(async |host| Event::Resources {
                resources: host.resources(&server).await,
                server,
            }),
            Command::ReadResource { server, uri } => {
                self.answer_later(async move |host| Event::Material(host.read_resource(&server, &uri).await))
            }
            Command::GetPrompt { server, name, arguments } => self.answer_later(async move |host| {
                Event::Material(host.prompt(&server, &name, arguments).await)
            }),

            Command::ListAgents => self.list_agents(),
            Command::AddAgent { name, command } => self.start_check(self.add_agent(&name, command.expose())?),
            Command::RemoveAgent(name) => {
                self.remove_agent(&name)?;
                self.list_agents();
            }
            Command::CheckAgent(name) => self.start_check(name),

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
