//! The owner of ACP agents: it finds, adds and checks them, and holds their processes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use levpro_catalog::ServerEntry;

use crate::acp::{AddedAgent, AgentProcess, KnownAgent, Launch, Lease, Pool};
use crate::digest::digest;
use crate::environment::{Environment, Options};
use crate::events::Topic;
use crate::mcp::Inherit;
use crate::process_log::ServerLog;
use crate::servers::Servers;
use crate::store::SessionKey;
use crate::workspace_root::WorkspaceRoot;
use crate::{AgentFacts, AgentOverview, AgentPreferences, AgentSetting, ChatId, Error, ErrorKind};

/// Tells a host how many agents stand between it and the user.
const DEPTH_VARIABLE: &str = "LEVPRO_CHILD_DEPTH";
/// `--agent` takes these for the local model's parts.
const RESERVED_NAMES: [&str; 2] = ["assistant", "planner"];
const MAX_NAME_CHARS: usize = 40;

pub(crate) struct Agents {
    env: Environment,
    servers: Arc<Servers>,
    pool: Arc<Pool>,
    /// How many agents stand between this host and the user.
    depth: u32,
}

impl Agents {
    pub(crate) fn new(env: Environment, options: &Options, servers: Arc<Servers>) -> Self {
        let depth =
            options.server_environment.get(DEPTH_VARIABLE).cloned().or(std::env::var(DEPTH_VARIABLE).ok());
        let depth = depth.and_then(|depth| depth.trim().parse().ok()).unwrap_or(0);
        Self { pool: Pool::new(env.clock.clone()), env, servers, depth }
    }

    pub(crate) async fn overviews(&self) -> Result<Vec<AgentOverview>, Error> {
        let mut overviews = Vec::new();
        for agent in KnownAgent::all(&self.env.settings.read()?.added_agents) {
            overviews.push(AgentOverview {
                is_installed: self.locate(&agent).await.is_ok(),
                facts: self.facts_of(&agent),
                command: agent.command_line(),
                is_added: agent.is_added,
                title: agent.title,
                name: agent.name,
            });
        }
        Ok(overviews)
    }

    /// Adding a name again changes its command. Returns the name as it is kept.
    pub(crate) fn add(&self, name: &str, command_line: &str) -> Result<String, Error> {
        let name = name.trim().to_lowercase();
        let is_plain = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
        if !(1..=MAX_NAME_CHARS).contains(&name.chars().count())
            || !name.chars().all(is_plain)
            || name.starts_with('-')
        {
            let message =
                format!("Name the agent with one word of up to {MAX_NAME_CHARS} letters, digits and dashes.");
            return Err(ErrorKind::BadRequest.because(message));
        } else if RESERVED_NAMES.contains(&name.as_str()) || self.servers.catalog().get(&name).is_some() {
            return Err(ErrorKind::BadRequest.because(format!("The name {name} is taken. Choose another.")));
        }
        let unusable = |cause| ErrorKind::BadRequest.because(format!("The agent cannot be added: {cause}."));
        let ServerEntry { command, args, env, .. } =
            ServerEntry::from_command_line(command_line, self.env.home.as_deref()).map_err(unusable)?;
        let command = command.ok_or_else(|| unusable("it has no command".to_owned()))?;
        self.env.settings.change(|settings| {
            settings.added_agents.insert(name.clone(), AddedAgent { command, args, env });
            settings.preferences.agents.default.get_or_insert(name.clone());
        })?;
        self.env.events.changed(Topic::Servers);
        Ok(name)
    }

    /// With its grant and the user's choices for it. Its chats stay.
    pub(crate) fn remove(&self, name: &str) -> Result<(), Error> {
        let agent = self.find(name)?;
        if !agent.is_added {
            let message =
                format!("{} is a preset, and only agents that you added can be removed.", agent.name);
            return Err(ErrorKind::BadRequest.because(message));
        }
        self.env.settings.change(|settings| settings.forget_agent(&agent.name))?;
        self.pool.forget_agent(&agent.name);
        self.env.events.changed(Topic::Servers);
        Ok(())
    }

    pub(crate) fn change(&self, setting: AgentSetting) -> Result<(), Error> {
        self.env.settings.change(|settings| setting.apply_to(&mut settings.preferences.agents))
    }

    /// Begins a session in an empty folder, and sends no prompt.
    pub(crate) async fn check(&self, name: &str) -> Result<(), Error> {
        let (agent, preferences) = (self.find(name)?, self.env.settings.read()?.preferences.agents);
        let folder = WorkspaceRoot::nowhere(&self.env.data).open(&self.env.data)?.root().to_owned();
        let launch = self.launch(&agent, folder, &preferences).await?;
        let key = SessionKey { chat: ChatId::random(), label: String::new() };
        let mut lease = self.pool.lease(&key, &agent, &preferences, || {}).await;
        let process = lease.process.insert(AgentProcess::spawn(&launch).await?);
        let outcome = async {
            process.greet(&launch).await?;
            process.begin_session(&[]).await.map(drop)
        };
        let outcome = outcome.await;
        self.learn_from(&agent, process)?;
        lease.vacate().await;
        outcome
    }

    pub(crate) fn find(&self, name: &str) -> Result<KnownAgent, Error> {
        let agents = KnownAgent::all(&self.env.settings.read()?.added_agents);
        agents.into_iter().find(|agent| agent.name.to_lowercase() == name.trim().to_lowercase()).ok_or_else(
            || {
                ErrorKind::BadRequest
                    .because(format!("There is no agent {name:?}. `levpro agents list` shows them all."))
            },
        )
    }

    /// The one installed agent that the request names, or else the user's choice, or else any.
    pub(crate) async fn pick_for(&self, request: &str) -> Option<String> {
        let mut installed = self.overviews().await.ok()?;
        installed.retain(|agent| agent.is_installed);
        let request = request.to_lowercase();
        let words: Vec<_> =
            request.split(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter)).collect();
        let named: Vec<_> = installed.iter().filter(|agent| words.contains(&agent.name.as_str())).collect();
        if let [only] = named[..] {
            return Some(only.name.clone());
        }
        let chosen = self.env.settings.read().ok()?.preferences.agents.default;
        chosen.or(installed.first().map(|agent| agent.name.clone()))
    }

    /// The sole use of the session's process. `on_wait` is called if that takes waiting.
    pub(crate) async fn lease(
        &self,
        key: &SessionKey,
        agent: &KnownAgent,
        preferences: &AgentPreferences,
        on_wait: impl Fn(),
    ) -> Lease {
        self.pool.lease(key, agent, preferences, on_wait).await
    }

    pub(crate) fn forget_chat(&self, chat: &ChatId) {
        self.pool.forget_chat(chat);
    }

    pub(crate) async fn stop_all(&self) {
        self.pool.stop_all().await;
    }

    /// Fails if an agent started from here would stand too far down a chain of hosts and agents.
    pub(crate) fn check_depth(&self, preferences: &AgentPreferences) -> Result<(), Error> {
        let reason = match preferences.max_child_depth {
            most if self.depth < most => return Ok(()),
            0 => "Delegation is switched off",
            _ => "This host was itself started by an agent, and may start no other",
        };
        Err(ErrorKind::Agent
            .because(format!("{reason}. To allow it, raise maxChildDepth in the settings for agents.")))
    }

    pub(crate) async fn launch(
        &self,
        agent: &KnownAgent,
        folder: PathBuf,
        preferences: &AgentPreferences,
    ) -> Result<Launch, Error> {
        // The user may always talk to an agent themselves.
        if self.depth > 0 {
            self.check_depth(preferences)?;
        }
        let (mut entry, mut secrets) = self.locate(agent).await?;
        entry.env.insert(DEPTH_VARIABLE.to_owned(), self.depth.saturating_add(1).to_string());
        secrets.extend(entry.secrets());
        let log = ServerLog::new(&self.env.data, &format!("agent-{}", agent.name));
        Ok(Launch { agent: agent.clone(), entry, secrets, folder, log, silence: preferences.silence() })
    }

    /// Keeps what the process has shown. The first agent that works becomes the one to delegate to.
    pub(crate) fn learn_from(&self, agent: &KnownAgent, process: &AgentProcess) -> Result<(), Error> {
        let mut facts = self.facts_of(agent);
        process.tell(&mut facts);
        self.env.data.write_if_changed(self.facts_file(agent), serde_json::json!(facts).to_string())?;
        if !process.session.is_empty() && self.env.settings.read()?.preferences.agents.default.is_none() {
            self.change(AgentSetting::Default(agent.name.clone()))?;
            self.env.events.changed(Topic::Servers);
        }
        Ok(())
    }

    /// The command as it is run, and the secrets in it.
    async fn locate(&self, agent: &KnownAgent) -> Result<(ServerEntry, Vec<String>), Error> {
        let complete = async |entry| self.servers.complete(entry, Inherit::Everything).await;
        let mut cause = String::new();
        for way in &agent.ways {
            let found = match (complete(&way.program).await, &way.adapter) {
                (Ok(_), Some(adapter)) => complete(adapter).await,
                (found, _) => found,
            };
            match found {
                Ok(found) => return Ok(found),
                Err(fault) => cause = fault.message,
            }
        }
        Err(ErrorKind::Agent.because(format!("{} is not installed: {cause}", agent.title)))
    }

    fn facts_of(&self, agent: &KnownAgent) -> AgentFacts {
        let bytes = std::fs::read(self.facts_file(agent)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    fn facts_file(&self, agent: &KnownAgent) -> PathBuf {
        let name = digest([agent.name.as_str(), &agent.fingerprint()]);
        self.env.data.cache().join(Path::new("agents").join(name).with_extension("json"))
    }
}
