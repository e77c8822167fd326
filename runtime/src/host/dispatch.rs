//! Hands each command to the owner that carries it out.

use std::sync::Arc;

use futures::future::BoxFuture;
use futures::{FutureExt, TryFutureExt};
use levpro_catalog::models::PROJECTOR_SUFFIX;

use crate::events::Topic;
use crate::model::outlook;
use crate::notes::Notebook;
use crate::skills::Skills;
use crate::{ChatId, Command, Error, ErrorKind, Event, Host, Request, Response, TurnChanges, TurnId};

/// A command that has begun.
enum Started {
    Finished(Response),
    /// The rest of it must not hold up later commands.
    Running(BoxFuture<'static, Result<Response, Error>>),
}

impl Host {
    /// Carries out a command to its end.
    pub async fn execute(self: &Arc<Self>, command: Command) -> Result<Response, Error> {
        let result = match self.start(command).await {
            Ok(Started::Finished(response)) => Ok(response),
            Ok(Started::Running(rest)) => rest.await,
            Err(error) => Err(error),
        };
        result.inspect_err(Error::log)
    }

    /// [`Self::execute`], for a caller that knows which response to expect.
    pub async fn call<T>(self: &Arc<Self>, command: Command) -> Result<T, Error>
    where
        T: TryFrom<Response, Error = Error>,
    {
        self.execute(command).await?.try_into()
    }

    /// Returns once the command has taken effect or, for a long one, has begun. The result is sent as an event.
    pub async fn submit(self: &Arc<Self>, Request { id, command }: Request) {
        let events = self.env.events.clone();
        let answer = move |result: Result<Response, Error>| {
            events.emit(Event::Answered { request: id, result: result.inspect_err(Error::log) });
        };
        match self.start(command).await {
            Ok(Started::Finished(response)) => answer(Ok(response)),
            Ok(Started::Running(rest)) => self.env.spawn(rest.map(answer).map(Ok)),
            Err(error) => answer(Err(error)),
        }
    }

    async fn start(self: &Arc<Self>, command: Command) -> Result<Started, Error> {
        let host = self.clone();
        Ok(match command {
            Command::Refresh => {
                self.announce_all();
                done()
            }

            Command::ListProjects => finished(self.projects.list())?,
            Command::NeedsConfirmation(path) => finished(self.projects.needs_confirmation(&path))?,
            Command::AddProject { path, confirmed } => {
                finished(self.projects.add(&path, confirmed).map(drop))?
            }
            Command::OpenFolder { path, confirmed } => finished(self.projects.open(&path, confirmed))?,
            Command::RemoveProject(path) => finished(self.projects.remove(&path).await)?,
            Command::RelocateProject { from, to } => finished(self.projects.relocate(&from, &to))?,
            Command::ListFolder { project, folder } => {
                blocking(move || host.projects.list_folder(&project, &folder))
            }
            Command::FindFiles { project, query } => {
                blocking(move || host.projects.find_files(&project, &query))
            }
            Command::PreviewFile { project, path, line } => {
                running(async move { host.projects.preview(&project, &path, line).await })
            }
            Command::CheckAttachment(path) => running(async move {
                crate::attachments::read_all(&host.env.parser(), vec![crate::AttachmentSource::File(path)])
                    .await
                    .map(drop)
            }),
            Command::ReadInstructions(project) => finished(self.projects.read_instructions(&project))?,
            Command::WriteInstructions { project, text } => {
                finished(self.projects.write_instructions(&project, &text))?
            }

            Command::ListChats => finished(self.chats.list())?,
            Command::FindChat(id) => finished(self.chats.find(&id).map(Box::new))?,
            Command::ReadChat(id) => finished(self.chats.get(&id).map(Box::new))?,
            Command::OpenChat(chat) => finished(self.chats.open(&chat))?,
            Command::OpenBranch { chat, turn } => finished(self.chats.open_branch(&chat, &turn))?,
            Command::RenameChat { chat, title } => finished(self.chats.rename(&chat, &title))?,
            Command::DeleteChat(chat) => finished(self.chats.delete(&chat).await)?,
            Command::SearchChats(query) => finished(self.chats.search(&query))?,
            Command::PinChat { chat, is_pinned } => finished(self.chats.pin(&chat, is_pinned))?,
            Command::ExportChat { chat, turn, format, target } => {
                blocking(move || host.chats.export(&chat, turn.as_ref(), format, &target))
            }

            Command::Ask(ask) if ask.overrides.undoes_first => {
                blocking(move || host.turns.undo_and_ask(*ask))
            }
            Command::Ask(ask) if ask.has_attachments() => running(self.turns.attach_and_ask(*ask)),
            Command::Ask(ask) => finished(self.turns.ask(*ask, Vec::new()))?,
            Command::Route { task, model } => running(async move { host.route(&task, model.as_ref()).await }),
            Command::ReadAhead(model) => running(self.turns.read_ahead(model)),
            Command::Warm { chat, project, options } => {
                self.turns.warm(chat, project, options);
                done()
            }
            Command::Stop(chat) => {
                self.turns.stop(&chat).await;
                done()
            }
            Command::Decide { call, decision } => {
                self.approvals.decide(&call, decision);
                done()
            }
            Command::Answer { call, answer } => finished(self.approvals.answer_question(&call, answer))?,
            Command::StopJob { project, job } => {
                running(async move { host.servers.stop_job(&project, job).await })
            }
            Command::Undo { chat, turn } => self.tell_changes(self.chats.undo(&chat, &turn)?, chat, turn),
            Command::Redo { chat, turn } => self.tell_changes(self.chats.redo(&chat, &turn)?, chat, turn),

            Command::ReadSettings => finished(self.settings_overview().map(Box::new))?,
            Command::SetPreferences(preferences) => {
                self.env.settings.change(|settings| settings.preferences = preferences)?;
                self.announce(Topic::Servers);
                done()
            }
            Command::Grant(name) => finished(self.approvals.grant(&name))?,
            Command::RevokeCommand(allowed) => {
                finished(self.approvals.allow_command(&allowed.project, &allowed.command, false))?
            }
            Command::RevokeGrant(name) => finished(self.approvals.revoke(&name))?,

            Command::ListServers => finished(self.servers.overviews())?,
            Command::ListBrokenServers => finished(self.servers.unreadable())?,
            Command::FindServer(name) => finished(self.servers.named(&name))?,
            Command::SetServerKey { server, key } => finished(self.servers.set_key(&server, key))?,
            Command::EnableServer { id, enabled } => finished(self.servers.enable(&id, enabled))?,
            Command::EnableTool { server, tool, enabled } => {
                finished(self.servers.enable_tool(&server, &tool, enabled))?
            }
            Command::SetSearchService(name) => finished(self.servers.set_search_service(name.trim()))?,
            Command::InstallPackages => running(async move { host.servers.install_packages().await }),
            Command::ReadServerLog(id) => finished(self.servers.log(&id))?,
            Command::SaveServer { id, form } => finished(self.servers.save(id.as_deref(), &form))?,
            Command::RemoveServer(id) => finished(self.servers.remove(&id))?,
            Command::LendServers { chat, servers } => {
                running(async move { host.servers.lend(&chat, servers).await })
            }
            Command::FindImports(source) => finished(self.servers.find_imports(&source))?,
            Command::ImportServer(choice) => finished(self.servers.import(&choice))?,
            Command::TestServer(id) => running(async move { host.servers.test(&id).await }),
            Command::SignIn(id) => running(async move { host.servers.sign_in(&id).await }),
            Command::SignOut(id) => finished(self.servers.sign_out(&id))?,
            Command::ListResources(server) => running(async move { host.servers.resources(&server).await }),
            Command::ReadResource { server, uri } => {
                running(async move { host.servers.read_resource(&server, &uri).await })
            }
            Command::GetPrompt { server, name, arguments } => {
                running(async move { host.servers.prompt(&server, &name, arguments).await })
            }

            Command::ListAgents => running(async move { host.agents.overviews().await }),
            Command::FindAgent(name) => finished(self.agents.find(&name).map(|agent| agent.name))?,
            Command::ChangeAgents(setting) => finished(self.agents.change(setting))?,
            Command::AddAgent { name, command } => finished(self.agents.add(&name, command.expose()))?,
            Command::RemoveAgent(name) => finished(self.agents.remove(&name))?,
            Command::CheckAgent(name) => running(async move { host.agents.check(&name).await }),

            Command::ListModels => Started::Finished(self.models.overview().into()),
            Command::CheckModel => finished(self.models.check())?,
            Command::PullModel(spec) => {
                let (adds_projector, pull) = (
                    spec.as_ref().is_some_and(|spec| spec.ends_with(PROJECTOR_SUFFIX)),
                    self.models.pull(spec),
                );
                running(async move {
                    let model = pull.await?;
                    // A model gets its projector as it loads.
                    if adds_projector {
                        host.models.unload().await;
                    }
                    Ok(model)
                })
            }
            Command::Transcribe(page) => running(async move { host.models.transcribe(&page).await }),
            Command::CancelPull => {
                self.models.cancel_pull();
                done()
            }
            Command::ListQuantisations(repo) => running(outlook::quantisations(repo)),
            Command::SearchHub(words) => running(outlook::search(words)),
            Command::ListOutlooks => blocking(move || host.models.outlooks()),
            Command::RefreshEndpoint(url) => running(async move { host.models.refresh_endpoint(&url).await }),
            Command::ForgetModel(place) => {
                finished(self.env.settings.change(|settings| settings.forget_model(&place)))?
            }
            Command::UseModel { choice, api_key } => finished(self.models.choose(choice, api_key))?,
            Command::UnloadModel => {
                self.turns.stop_warming();
                running(async move { host.models.unload().map(Ok).await })
            }
            Command::RemoveModel(id) => {
                self.turns.stop_warming();
                running(async move { host.models.remove(&id).await })
            }

            Command::ListSkills(project) => finished(Skills(self.env.clone()).list(project.as_deref()))?,
            Command::SwitchSkill { project, path, is_on } => {
                finished(Skills(self.env.clone()).switch(project.as_deref(), &path, is_on))?
            }
            Command::AddSkill(folder) => blocking(move || Skills(host.env.clone()).add(&folder)),
            Command::WriteSkill(form) => finished(Skills(self.env.clone()).write(&form))?,
            Command::ReadNotes(project) => finished(Notebook(&self.env.data).read(project.as_deref()))?,
            Command::WriteNotes { project, text } => {
                finished(Notebook(&self.env.data).write(project.as_deref(), &text))?
            }

            Command::MeasureStorage => blocking(move || host.storage.measure()),
            Command::ClearStorage(stock) => {
                self.turns.stop_warming();
                running(async move {
                    host.storage.release(stock).await?;
                    off_thread(move || host.storage.clear(stock).and_then(|()| host.storage.measure())).await
                })
            }

            Command::Serve { port, model } => finished(self.local_api.start(port, model).await)?,
            Command::SwitchServing { is_on, port } => finished(self.local_api.switch(is_on, port).await)?,
        })
    }

    fn tell_changes(&self, changes: TurnChanges, chat: ChatId, turn: TurnId) -> Started {
        self.emit(Event::Changes { chat, turn, changes: changes.clone() });
        Started::Finished(changes.into())
    }
}

fn done() -> Started {
    Started::Finished(Response::Done)
}

fn finished(result: Result<impl Into<Response>, Error>) -> Result<Started, Error> {
    Ok(Started::Finished(result?.into()))
}

fn running<T: Into<Response> + 'static>(
    work: impl Future<Output = Result<T, Error>> + Send + 'static,
) -> Started {
    Started::Running(work.map_ok(Into::into).boxed())
}

fn blocking<T>(work: impl FnOnce() -> Result<T, Error> + Send + 'static) -> Started
where
    T: Into<Response> + Send + 'static,
{
    running(off_thread(work))
}

async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(|error| ErrorKind::Storage.caused_by(error))?
}
