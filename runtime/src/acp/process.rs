//! A running agent and its one session.

use std::path::PathBuf;
use std::time::Duration;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, AuthenticateRequest, ClientCapabilities, FileSystemCapabilities, Implementation,
    InitializeRequest, LoadSessionRequest, McpServer, NewSessionRequest, SessionNotification,
    SetSessionConfigOptionRequest, SetSessionModeRequest,
};
use agent_client_protocol::{JsonRpcRequest, UntypedMessage};
use levpro_prompts::hints::clip;
use serde_json::json;
use tempfile::TempDir;
use tokio::time::timeout;

use super::connection::{Connection, Incoming, RequestError};
use super::session_options::Offer;
use super::{KnownAgent, Launch, SharedServer};
use crate::process_log::without_secrets;
use crate::{AgentFacts, AgentUsage, Error, ErrorKind, Notice, TurnId};

const CURSOR_LOGIN: &str = "cursor_login";

pub(crate) struct AgentProcess {
    pub(super) connection: Connection,
    pub(super) agent: KnownAgent,
    pub(super) abilities: AgentCapabilities,
    /// Empty until one is begun or loaded.
    pub(crate) session: String,
    pub(crate) offer: Offer,
    /// The names of those that the session was given.
    pub(crate) servers: Vec<String>,
    pub(crate) usage: Option<AgentUsage>,
    /// The latest that it took part in.
    pub(crate) last_turn: Option<TurnId>,
    logged_in: Option<bool>,
    /// The agent is in the middle of something that nobody waits for, or has failed.
    pub(super) is_unfit: bool,
    folder: PathBuf,
    patience: Duration,
    secrets: Vec<String>,
    marks: TempDir,
    awaits_mark: bool,
}

impl AgentProcess {
    pub(crate) async fn spawn(launch: &Launch) -> Result<Self, Error> {
        let Launch { agent, secrets, folder, log, .. } = launch;
        let spawn = async {
            Ok::<_, std::io::Error>((
                tempfile::tempdir()?,
                Connection::spawn(launch.command(), log.clone(), secrets.clone()).await?,
            ))
        };
        let (marks, connection) = spawn.await.map_err(|error| {
            let message = format!(
                "{} cannot be run: {error}. Check its command, `{}`.",
                agent.title,
                agent.command_line()
            );
            ErrorKind::Agent.because(message)
        })?;
        Ok(Self {
            connection,
            marks,
            agent: agent.clone(),
            abilities: AgentCapabilities::default(),
            session: String::new(),
            offer: Offer::default(),
            servers: Vec::new(),
            usage: None,
            last_turn: None,
            logged_in: None,
            is_unfit: false,
            folder: folder.clone(),
            patience: launch.patience(),
            secrets: secrets.clone(),
            awaits_mark: false,
        })
    }

    pub(crate) async fn greet(&mut self, launch: &Launch) -> Result<(), Error> {
        // Asked to authenticate when logged out, Cursor would open a browser and wait.
        if timeout(self.patience, launch.is_logged_out()).await == Ok(Some(true)) {
            return Err(self.fail(RequestError::LoggedOut).await);
        }
        let files = FileSystemCapabilities::new()
            .read_text_file(self.agent.may_read_through_us())
            .write_text_file(true);
        let hello = InitializeRequest::new(ProtocolVersion::V1)
            .client_capabilities(ClientCapabilities::new().fs(files).terminal(true))
            .client_info(Implementation::new("levpro", env!("CARGO_PKG_VERSION")));
        let answer = self.demand(hello).await?;
        if answer.protocol_version != ProtocolVersion::V1 {
            let refusal =
                format!("it speaks version {} of ACP, and LevPro Desktop version 1", answer.protocol_version);
            return Err(self.fail(RequestError::Refused(refusal)).await);
        }
        self.abilities = answer.agent_capabilities;
        // Other agents' methods begin a new login, where this one takes up the existing one.
        if answer.auth_methods.iter().any(|method| &*method.id().0 == CURSOR_LOGIN) {
            match self.ask(AuthenticateRequest::new(CURSOR_LOGIN)).await {
                Ok(_) => {}
                Err(RequestError::Refused(_)) => return Err(self.fail(RequestError::LoggedOut).await),
                Err(failure) => return Err(self.fail(failure).await),
            }
        }
        Ok(())
    }

    /// Returns a notice for each server that the agent cannot take.
    pub(crate) async fn begin_session(&mut self, servers: &[SharedServer]) -> Result<Vec<Notice>, Error> {
        let (given, left_out) = self.hand_over(servers);
        let begun = self.demand(untyped(NewSessionRequest::new(&self.folder).mcp_servers(given))).await?;
        let Some(session) = begun["sessionId"].as_str() else {
            return Err(self.fail(RequestError::Refused("it named no session".to_owned())).await);
        };
        self.enter(session.to_owned(), Offer::of(&begun));
        Ok(left_out)
    }

    /// The inner error says why the session is lost. The process can then begin another.
    pub(crate) async fn load_session(
        &mut self,
        id: &str,
        servers: &[SharedServer],
    ) -> Result<Result<(), String>, Error> {
        if !self.abilities.load_session {
            return Ok(Err("It cannot load an earlier one.".to_owned()));
        }
        let (given, _) = self.hand_over(servers);
        match self.ask(untyped(LoadSessionRequest::new(id.to_owned(), &self.folder).mcp_servers(given))).await
        {
            Ok(loaded) => self.enter(id.to_owned(), Offer::of(&loaded)),
            Err(RequestError::Refused(words)) => {
                return Ok(Err(format!("The earlier one failed to load: {}.", self.quote(&words))));
            }
            Err(failure) => return Err(self.fail(failure).await),
        }
        Ok(Ok(()))
    }

    pub(crate) fn offers_model(&self, wanted: &str) -> bool {
        self.offer.model(wanted).is_some()
    }

    pub(crate) async fn choose_model(&mut self, wanted: &str) -> Result<(), Error> {
        let model = self
            .offer
            .model(wanted)
            .ok_or_else(|| self.lacks("model", wanted, self.offer.models.listed()))?;
        // Cursor's choice is shared by all its processes, so what this one last heard may be stale.
        if self.offer.models.current.as_ref() == Some(&model) && !self.agent.is_cursor() {
            return Ok(());
        }
        self.offer.models.current = Some(model.clone());
        match self.offer.models.config_id.clone() {
            Some(option) => self.configure(option, model).await,
            None => {
                let params = json!({ "sessionId": self.session, "modelId": model });
                self.demand(UntypedMessage { method: "session/set_model".to_owned(), params }).await.map(drop)
            }
        }
    }

    pub(crate) async fn choose_mode(&mut self, wanted: &str) -> Result<(), Error> {
        let found =
            self.offer.mode(wanted).map_err(|()| self.lacks("mode", wanted, self.offer.modes.listed()))?;
        let Some(mode) = found.filter(|mode| self.offer.modes.current.as_ref() != Some(mode)) else {
            return Ok(());
        };
        self.offer.modes.current = Some(mode.clone());
        match self.offer.modes.config_id.clone() {
            Some(option) => self.configure(option, mode).await,
            None => self.demand(SetSessionModeRequest::new(self.session.clone(), mode)).await.map(drop),
        }
    }

    /// True once, if our own server was passed and has not been started.
    pub(crate) fn has_ignored_our_server(&mut self) -> bool {
        std::mem::take(&mut self.awaits_mark) && !self.mark().exists()
    }

    /// Lays what this run has shown over what was known.
    pub(crate) fn tell(&self, facts: &mut AgentFacts) {
        facts.logged_in = self.logged_in.or(facts.logged_in);
        facts.usage = self.usage.clone().or(facts.usage.take());
        if !self.session.is_empty() {
            (facts.models, facts.modes) =
                (self.offer.models.options.clone(), self.offer.modes.options.clone());
        }
    }

    pub(super) fn is_reusable(&mut self) -> bool {
        !self.is_unfit && !self.session.is_empty() && self.connection.is_alive()
    }

    pub(super) async fn close(mut self) {
        self.connection.close().await;
    }

    /// Ends the process, and says what went wrong.
    pub(super) async fn fail(&mut self, failure: RequestError) -> Error {
        self.is_unfit = true;
        let status = self.connection.close().await;
        let (title, log) = (&self.agent.title, &self.connection.log);
        let last_words = match log.recent() {
            words if words.is_empty() => String::new(),
            words => format!("\nIts last output, from {}:\n{words}", log.path().display()),
        };
        let remedy = format!(
            "Try again, or see whether `{}` works in a terminal.{last_words}",
            self.agent.command_line()
        );
        ErrorKind::Agent.because(match failure {
            RequestError::Ended => match status {
                Some(status) if !log.recent().contains("[not ACP]") => {
                    format!("{title} ended before it had answered ({status}). {remedy}")
                }
                _ => format!("{title} does not speak ACP, or has stopped doing so. {remedy}"),
            },
            RequestError::Silent(time) => {
                format!("{title} gave no answer for {} s, and was stopped. {remedy}", time.as_secs())
            }
            RequestError::Refused(words) => format!("{title} failed: {}. {remedy}", self.quote(&words)),
            RequestError::LoggedOut => {
                self.logged_in = Some(false);
                format!("{title} is not logged in. {}, then try again.", self.agent.how_to_log_in())
            }
        })
    }

    /// For what the agent sends outside a prompt. The history that loading replays is dropped.
    pub(super) fn take_aside(&mut self, message: Incoming) {
        match message {
            Incoming::Request(_, reply) => reply.send(Err(agent_client_protocol::Error::method_not_found())),
            Incoming::Notification(message) => {
                if let Ok(SessionNotification { update, .. }) = serde_json::from_value(message.params) {
                    self.offer.follow(&update);
                }
            }
        }
    }

    fn enter(&mut self, session: String, offer: Offer) {
        (self.session, self.offer, self.logged_in) = (session, offer, Some(true));
    }

    fn hand_over(&mut self, servers: &[SharedServer]) -> (Vec<McpServer>, Vec<Notice>) {
        let (mut given, mut left_out) = (Vec::new(), Vec::new());
        self.servers.clear();
        for server in servers {
            let Some(converted) = server.for_agent(&self.abilities.mcp_capabilities, &self.mark()) else {
                let cause = format!("{} does not take remote servers of its kind.", self.agent.title);
                left_out.push(Notice::ServerNotShared { server: server.name.clone(), cause });
                continue;
            };
            given.push(converted);
            self.servers.push(server.name.clone());
            self.secrets.extend(server.entry.secrets());
            self.awaits_mark |= server.is_own;
        }
        (given, left_out)
    }

    fn mark(&self) -> PathBuf {
        self.marks.path().join("started")
    }

    async fn configure(&mut self, option: String, value: String) -> Result<(), Error> {
        let answer = self
            .demand(SetSessionConfigOptionRequest::new(self.session.clone(), option, value.as_str()))
            .await?;
        self.offer.take_in(answer.config_options);
        Ok(())
    }

    fn lacks(&self, kind: &str, wanted: &str, listed: String) -> Error {
        ErrorKind::Agent
            .because(format!("{} has no {kind} {wanted:?}. It offers: {listed}.", self.agent.title))
    }

    fn quote(&self, words: &str) -> String {
        clip(without_secrets(words, &self.secrets).trim().trim_end_matches('.'), 500)
    }

    async fn demand<R: JsonRpcRequest>(&mut self, request: R) -> Result<R::Response, Error> {
        match self.ask(request).await {
            Ok(answer) => Ok(answer),
            Err(failure) => Err(self.fail(failure).await),
        }
    }

    async fn ask<R: JsonRpcRequest>(&mut self, request: R) -> Result<R::Response, RequestError> {
        // Stays set if the wait is given up.
        self.is_unfit = true;
        let (mut answer, patience) = (self.connection.request(request), self.patience);
        let waiting = async {
            loop {
                tokio::select! {
                    biased;
                    answer = &mut answer => return answer,
                    message = self.connection.next() => self.take_aside(message.ok_or(RequestError::Ended)?),
                }
            }
        };
        let answer = timeout(patience, waiting).await.unwrap_or(Err(RequestError::Silent(patience)));
        self.is_unfit = false;
        answer
    }
}

/// For an answer that holds more than its type does.
fn untyped(request: impl JsonRpcRequest + serde::Serialize) -> UntypedMessage {
    UntypedMessage { method: request.method().to_owned(), params: json!(request) }
}
