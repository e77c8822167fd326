//! What the editor asks for.

use std::path::{Path, PathBuf};

use agent_client_protocol::UntypedMessage;
use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, CancelNotification, Implementation, InitializeResponse, LoadSessionRequest,
    LoadSessionResponse, McpCapabilities, McpServer, McpServerHttp, McpServerSse, NewSessionRequest,
    NewSessionResponse, PromptCapabilities, PromptRequest, SessionId, SessionMode, SessionModeState,
    SetSessionModeRequest, SetSessionModeResponse,
};
use levpro_catalog::ServerEntry;
use levpro_runtime::{Ask, Chat, ChatId, ChatOptions, Command, Error, ErrorKind, Mode, Request};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::session::Session;
use super::{Pending, Refusal, Sessions, answer, prompt, refusal};

const MODES: [(Mode, &str, &str, &str); 2] = [
    (Mode::Assistant, "assistant", "Assistant", "Reads and changes files, and asks before anything risky"),
    (Mode::Planner, "planner", "Planner", "Only reads"),
];

/// How a request is answered.
enum Answer {
    Now(Value),
    /// Once the session has these servers.
    AfterLending(Box<Command>, Value),
    /// When the turn ends.
    AfterTurn(Box<Ask>),
}

impl Sessions {
    pub(super) async fn take_message(&mut self, message: UntypedMessage, pending: Option<Pending>) {
        let UntypedMessage { method, params } = message;
        let Some(pending) = pending else {
            if method == "session/cancel"
                && let Ok(CancelNotification { session_id, .. }) = read(params)
                && let Ok(session) = self.session(&session_id)
            {
                session.cancel().await;
            }
            return;
        };
        let outcome = match method.as_str() {
            "initialize" => Ok(Answer::Now(json!(introduction()))),
            "session/new" => self.new_session(params).await,
            "session/load" => self.load_session(params).await,
            "session/set_mode" => self.set_mode(params),
            "session/prompt" => self.prompt(params),
            _ => return answer(pending, Err::<(), _>(Refusal::method_not_found())),
        };
        match outcome {
            Err(error) => answer(pending, Err::<(), _>(refusal(&error))),
            Ok(Answer::Now(response)) => answer(pending, Ok(response)),
            Ok(Answer::AfterLending(lend, response)) => {
                let host = self.host.clone();
                tokio::spawn(async move {
                    answer(
                        pending,
                        host.execute(*lend).await.map(|_| response).map_err(|error| refusal(&error)),
                    );
                });
            }
            Ok(Answer::AfterTurn(ask)) => {
                let (session, request) = (self.open.get_mut(&ask.chat), Request::from(Command::Ask(ask)));
                if let Some(session) = session {
                    session.await_turn(request.id, pending);
                    self.host.submit(request).await;
                }
            }
        }
    }

    async fn new_session(&mut self, params: Value) -> Result<Answer, Error> {
        let NewSessionRequest { cwd, mcp_servers, .. } = read(params)?;
        let (chat, project, options) =
            (ChatId::random(), self.open_project(&cwd).await?, ChatOptions::default());
        if self.overrides.model.is_none() {
            let (chat, project, options) = (chat.clone(), Some(project.clone()), options.clone());
            self.host.execute(Command::Warm { chat, project, options }).await?;
        }
        let response = NewSessionResponse::new(chat.to_string()).modes(modes(options.mode));
        let lend = lend(&chat, &project, mcp_servers);
        self.open.insert(chat.clone(), Session::new(self, chat, project, options));
        Ok(Answer::AfterLending(Box::new(lend), json!(response)))
    }

    async fn load_session(&mut self, params: Value) -> Result<Answer, Error> {
        let LoadSessionRequest { session_id, cwd, mcp_servers, .. } = read(params)?;
        if self.session(&session_id).is_ok_and(|session| session.is_busy()) {
            return Err(busy());
        }
        let chat: Box<Chat> = self.host.call(Command::ReadChat(session_id.to_string())).await?;
        let (Chat { summary, options, turns }, project) = (*chat, self.open_project(&cwd).await?);
        if summary.project.as_ref() != Some(&project) {
            let message = format!(
                "The chat {session_id} does not belong to {}. Open it in its own folder.",
                cwd.display()
            );
            return Err(ErrorKind::BadRequest.because(message));
        }
        let response = LoadSessionResponse::new().modes(modes(options.mode));
        let lend = lend(&summary.id, &project, mcp_servers);
        let mut session = Session::new(self, summary.id.clone(), project, options);
        turns.into_iter().for_each(|turn| session.replay(turn));
        self.open.insert(summary.id, session);
        Ok(Answer::AfterLending(Box::new(lend), json!(response)))
    }

    async fn open_project(&self, cwd: &Path) -> Result<PathBuf, Error> {
        if cwd.is_relative() {
            return Err(ErrorKind::BadRequest.because("cwd is a relative path. Give an absolute one."));
        }
        self.host.execute(Command::AddProject { path: cwd.to_owned(), confirmed: false }).await?;
        levpro_workspace::canonical(cwd).map_err(|error| ErrorKind::MissingFolder.caused_by(error))
    }

    fn set_mode(&mut self, params: Value) -> Result<Answer, Error> {
        let SetSessionModeRequest { session_id, mode_id, .. } = read(params)?;
        let (mode, ..) = MODES.into_iter().find(|(_, id, ..)| *id == &*mode_id.0).ok_or_else(|| {
            ErrorKind::BadRequest.because(format!("There is no mode {mode_id}. Choose assistant or planner."))
        })?;
        let options = &mut self.session(&session_id)?.options;
        (options.mode, options.agent) = (mode, None);
        Ok(Answer::Now(json!(SetSessionModeResponse::new())))
    }

    fn prompt(&mut self, params: Value) -> Result<Answer, Error> {
        let PromptRequest { session_id, prompt, .. } = read(params)?;
        let overrides = self.overrides.clone();
        let session = self.session(&session_id)?;
        if session.is_busy() {
            return Err(busy());
        }
        Ok(Answer::AfterTurn(Box::new(Ask {
            chat: session.chat.clone(),
            project: Some(session.project.clone()),
            input: prompt::read(prompt, &session.project)?,
            options: Some(session.options.clone()),
            overrides,
        })))
    }

    fn session(&mut self, id: &SessionId) -> Result<&mut Session, Error> {
        let found = self.open.values_mut().find(|session| session.chat.as_str() == &*id.0);
        found.ok_or_else(|| {
            ErrorKind::BadRequest.because(format!("There is no open session {id}. Start or load one."))
        })
    }
}

fn read<T: DeserializeOwned>(params: Value) -> Result<T, Error> {
    serde_json::from_value(params)
        .map_err(|error| ErrorKind::BadRequest.because(format!("The request cannot be read: {error}.")))
}

fn busy() -> Error {
    ErrorKind::BadRequest.because("This session is still answering. Wait for that, or cancel it.")
}

fn introduction() -> InitializeResponse {
    let capabilities = AgentCapabilities::new()
        .load_session(true)
        .prompt_capabilities(PromptCapabilities::new().embedded_context(true).image(true))
        .mcp_capabilities(McpCapabilities::new().http(true).sse(true));
    let info = Implementation::new("levpro", env!("CARGO_PKG_VERSION")).title("LevPro Desktop");
    InitializeResponse::new(ProtocolVersion::V1).agent_capabilities(capabilities).agent_info(info)
}

fn modes(current: Mode) -> SessionModeState {
    let all = MODES.map(|(_, id, name, about)| SessionMode::new(id, name).description(about));
    let (_, current, ..) = MODES.into_iter().find(|(mode, ..)| *mode == current).unwrap_or(MODES[0]);
    SessionModeState::new(current, all.into())
}

fn lend(chat: &ChatId, project: &Path, servers: Vec<McpServer>) -> Command {
    let entry = |server| match server {
        McpServer::Stdio(server) => {
            let entry = ServerEntry {
                command: Some(server.command.to_string_lossy().into_owned()),
                args: server.args,
                env: server.env.into_iter().map(|variable| (variable.name, variable.value)).collect(),
                cwd: Some(project.to_string_lossy().into_owned()),
                ..ServerEntry::default()
            };
            Some((server.name, entry))
        }
        McpServer::Http(McpServerHttp { name, url, headers, .. })
        | McpServer::Sse(McpServerSse { name, url, headers, .. }) => {
            let headers = headers.into_iter().map(|header| (header.name, header.value)).collect();
            Some((name, ServerEntry { url: Some(url), headers, ..ServerEntry::default() }))
        }
        _ => None,
    };
    Command::LendServers { chat: chat.clone(), servers: servers.into_iter().filter_map(entry).collect() }
}
