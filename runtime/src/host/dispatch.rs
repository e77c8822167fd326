//! Hands each command to the owner that carries it out.

use std::sync::Arc;

use crate::events::Topic;
use crate::{Command, Event, Host, Problem};

impl Host {
    /// Returns once the command has taken effect or, for a long one, has begun.
    pub async fn handle(self: &Arc<Self>, command: Command) {
        self.env.events.report(self.dispatch(command).await);
    }

    async fn dispatch(self: &Arc<Self>, command: Command) -> Result<(), Problem> {
        match command {
            Command::Refresh => self.announce_all(),
            Command::OpenFolder { path, confirmed } => self.emit(self.projects.open(&path, confirmed)?),
            Command::RemoveProject(path) => self.projects.remove(&path).await?,
            Command::RelocateProject { from, to } => self.projects.relocate(&from, &to)?,
            Command::ListFolder { project, folder } => {
                self.emit(Event::FolderListed {
                    entries: self.projects.list_folder(&project, &folder)?,
                    project,
                    folder,
                });
            }
            Command::FindFiles { project, query } => {
                self.emit(Event::FilesFound { paths: self.projects.find_files(&project, &query)?, query });
            }
            Command::ReadFile { project, path } => {
                self.emit(Event::FileRead { text: self.projects.read_file(&project, &path)?, path });
            }
            Command::ReadInstructions(project) => {
                self.emit(Event::Instructions { text: self.projects.read_instructions(&project)?, project });
            }
            Command::WriteInstructions { project, text } => {
                self.projects.write_instructions(&project, &text)?
            }

            Command::OpenChat(chat) => self.chats.open(&chat)?,
            Command::OpenBranch { chat, turn } => self.chats.open_branch(&chat, &turn)?,
            Command::RenameChat { chat, title } => self.chats.rename(&chat, &title)?,
            Command::DeleteChat(chat) => self.chats.delete(&chat).await?,
            Command::SearchChats(query) => {
                self.emit(Event::SearchResults { hits: self.chats.search(&query)?, query })
            }
            Command::ExportChat { chat, format, target } => self.chats.export(&chat, format, target)?,

            Command::Ask(ask) => self.turns.ask(*ask),
            Command::Warm { chat, project, options } => self.turns.warm(chat, project, options),
            Command::Stop(chat) => self.turns.stop(&chat).await,
            Command::Decide { call, decision } => self.approvals.decide(&call, decision),
            Command::Answer { call, answer } => self.approvals.answer_question(&call, answer)?,
            Command::StopJob { project, job } => {
                self.spawn(async move |host| host.servers.stop_job(&project, job).await)
            }
            Command::Undo { chat, turn } => {
                self.emit(Event::Changes { changes: self.chats.undo(&chat, &turn)?, chat, turn })
            }
            Command::Redo { chat, turn } => {
                self.emit(Event::Changes { changes: self.chats.redo(&chat, &turn)?, chat, turn })
            }

            Command::SetPreferences(preferences) => {
                self.env.settings.change(|settings| settings.preferences = preferences)?;
                self.announce(Topic::Servers);
            }
            Command::SetContext7Key(key) => {
                self.env.settings.change(|settings| settings.context7_api_key = key)?;
                self.servers.ensure_files()?;
            }
            Command::RevokeGrant(server) => self.approvals.revoke(&server)?,
            Command::EnableServer { id, enabled } => {
                self.servers.enable(&id, enabled)?;
                if enabled {
                    self.servers.make_usable(id)?;
                }
            }
            Command::InstallPackages => self.servers.start_install(),
            Command::ReadServerLog(id) => self.emit(Event::ServerLog { text: self.servers.log(&id)?, id }),
            Command::SaveServer { id, form } => {
                let saved = self.servers.save(id.as_deref(), &form);
                self.emit(Event::ServerSaved(saved.clone()));
                self.servers.start_tests(Vec::from_iter(saved));
            }
            Command::RemoveServer(id) => self.servers.remove(&id)?,
            Command::FindImports(source) => {
                self.emit(Event::ImportsFound(self.servers.find_imports(&source)?))
            }
            Command::ImportServers(choices) => {
                let mut enabled = Vec::new();
                for choice in &choices {
                    match self.servers.import(choice) {
                        Ok(id) if choice.enabled => enabled.push(id),
                        Ok(_) => {}
                        Err(problem) => self.emit(Event::Failed(problem)),
                    }
                }
                self.servers.start_tests(enabled);
            }
            Command::TestServer(id) => self.servers.start_tests(vec![id]),
            Command::SignIn(id) => self.servers.start_sign_in(id),
            Command::SignOut(id) => self.servers.sign_out(&id)?,
            Command::EnableTool { server, tool, enabled } => {
                self.servers.enable_tool(&server, &tool, enabled)?
            }
            Command::ListResources(server) => self.answer_later(async |host| Event::Resources {
                resources: host.servers.resources(&server).await,
                server,
            }),
            Command::ReadResource { server, uri } => self.answer_later(async move |host| {
                Event::Material(host.servers.read_resource(&server, &uri).await)
            }),
            Command::GetPrompt { server, name, arguments } => self.answer_later(async move |host| {
                Event::Material(host.servers.prompt(&server, &name, arguments).await)
            }),

            Command::ListAgents => self.list_agents(),
            Command::AddAgent { name, command } => {
                self.start_check(self.agents.add(&name, command.expose())?)
            }
            Command::RemoveAgent(name) => {
                self.agents.remove(&name)?;
                self.list_agents();
            }
            Command::CheckAgent(name) => self.start_check(name),

            Command::PullModel(spec) => self.models.start_pull(spec),
            Command::CancelPull => self.models.cancel_pull(),
            Command::ListQuantisations(repo) => self.spawn(async |host| {
                host.emit(Event::Quantisations {
                    files: levpro_catalog::models::quantisations(&repo).await?,
                    repo,
                });
                Ok(())
            }),
            Command::UseModel { choice, api_key } => self.models.choose(choice, api_key)?,
            Command::UnloadModel => {
                self.turns.stop_warming();
                self.spawn(async |host| {
                    host.models.unload().await;
                    Ok(())
                });
            }
            Command::RemoveModel(id) => {
                self.turns.stop_warming();
                self.spawn(async move |host| host.models.remove(&id).await);
            }
        }
        Ok(())
    }

    fn list_agents(self: &Arc<Self>) {
        self.answer_later(async |host| host.agent_list().await);
    }

    fn start_check(self: &Arc<Self>, name: String) {
        self.list_agents();
        self.answer_later(async |host| {
            let problem = host.agents.check(&name).await.err();
            host.emit(host.agent_list().await);
            Event::AgentChecked { name, problem }
        });
    }

    async fn agent_list(&self) -> Event {
        self.agents.overviews().await.map_or_else(Event::Failed, Event::Agents)
    }

    fn answer_later<F>(self: &Arc<Self>, work: impl FnOnce(Arc<Self>) -> F)
    where
        F: Future<Output = Event> + Send + 'static,
    {
        let answer = work(self.clone());
        self.spawn(async |host| {
            host.emit(answer.await);
            Ok(())
        });
    }

    fn spawn<F>(self: &Arc<Self>, work: impl FnOnce(Arc<Self>) -> F)
    where
        F: Future<Output = Result<(), Problem>> + Send + 'static,
    {
        self.env.spawn(work(self.clone()));
    }
}
