//! The agents that can be used: finding, adding and checking them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use levpro_catalog::ServerEntry;

use crate::acp::{AddedAgent, AgentProcess, KnownAgent, Launch};
use crate::digest::digest;
use crate::mcp::{Inherit, ServerLog};
use crate::place::Place;
use crate::store::SessionKey;
use crate::{AgentFacts, AgentOverview, AgentPreferences, ChatId, Event, Host, Problem, ProblemKind};

/// Tells a host how many agents stand between it and the user.
pub(super) const DEPTH_VARIABLE: &str = "LEVPRO_CHILD_DEPTH";
/// `--agent` takes these for the local model's parts.
const RESERVED_NAMES: [&str; 2] = ["assistant", "planner"];
const MAX_NAME_CHARS: usize = 40;

impl Host {
    pub async fn agents(&self) -> Result<Vec<AgentOverview>, Problem> {
        let mut overviews = Vec::new();
        for agent in KnownAgent::all(&self.settings.read()?.added_agents) {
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
    pub fn add_agent(&self, name: &str, command_line: &str) -> Result<String, Problem> {
        let name = name.trim().to_lowercase();
        let is_plain = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
        if !(1..=MAX_NAME_CHARS).contains(&name.chars().count())
            || !name.chars().all(is_plain)
            || name.starts_with('-')
        {
            let message =
                format!("Name the agent with one word of up to {MAX_NAME_CHARS} letters, digits and dashes.");
            return Err(ProblemKind::BadRequest.because(message));
        } else if RESERVED_NAMES.contains(&name.as_str()) || self.catalog()?.get(&name).is_some() {
            return Err(ProblemKind::BadRequest.because(format!("The name {name} is taken. Choose another.")));
        }
        let unusable =
            |cause| ProblemKind::BadRequest.because(format!("The agent cannot be added: {cause}."));
        let ServerEntry { command, args, env, .. } =
            ServerEntry::from_command_line(command_line, self.home.as_deref()).map_err(unusable)?;
        let command = command.ok_or_else(|| unusable("it has no command".to_owned()))?;
        self.change_settings(|settings| {
            settings.added_agents.insert(name.clone(), AddedAgent { command, args, env });
            settings.preferences.agents.default.get_or_insert(name.clone());
        })?;
        self.announce_servers();
        Ok(name)
    }

    /// With its grant and the user's choices for it. Its chats stay.
    pub fn remove_agent(&self, name: &str) -> Result<(), Problem> {
        let agent = self.find_agent(name)?;
        if !agent.is_added {
            let message =
                format!("{} is a preset, and only agents that you added can be removed.", agent.name);
            return Err(ProblemKind::BadRequest.because(message));
        }
        self.change_settings(|settings| settings.forget_agent(&agent.name))?;
        self.agent_pool.forget_agent(&agent.name);
        self.announce_servers();
        Ok(())
    }

    pub fn change_agent_preferences(
        &self,
        change: impl FnOnce(&mut AgentPreferences),
    ) -> Result<(), Problem> {
        self.change_settings(|settings| change(&mut settings.preferences.agents))
    }

    /// Begins a session in an empty folder, and sends no prompt.
    pub async fn check_agent(&self, name: &str) -> Result<(), Problem> {
        let (agent, preferences) = (self.find_agent(name)?, self.settings.read()?.preferences.agents);
        let folder = Place::nowhere(&self.data).open(&self.data)?.root().to_owned();
        let launch = self.launch(&agent, folder, &preferences).await?;
        let key = SessionKey { chat: ChatId::random(), label: String::new() };
        let mut lease = self.agent_pool.lease(&key, &agent, &preferences, || {}).await;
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

    /// The name under which an agent is kept, whatever its letter case.
    pub fn agent_name(&self, name: &str) -> Result<String, Problem> {
        self.find_agent(name).map(|agent| agent.name)
    }

    pub(crate) fn find_agent(&self, name: &str) -> Result<KnownAgent, Problem> {
        let agents = KnownAgent::all(&self.settings.read()?.added_agents);
        agents.into_iter().find(|agent| agent.name.to_lowercase() == name.trim().to_lowercase()).ok_or_else(
            || {
                ProblemKind::BadRequest
                    .because(format!("There is no agent {name:?}. `levpro agents list` shows them all."))
            },
        )
    }

    pub(super) fn list_agents(self: &Arc<Self>) {
        self.answer_later(async |host| host.agents().await.map_or_else(Event::Failed, Event::Agents));
    }

    pub(super) fn start_check(self: &Arc<Self>, name: String) {
        self.list_agents();
        self.answer_later(async |host| {
            let problem = host.check_agent(&name).await.err();
            host.answer(host.agents().await.map(Event::Agents));
            Event::AgentChecked { name, problem }
        });
    }

    /// Fails if an agent started from here would stand too far down a chain of hosts and agents.
    pub(crate) fn check_depth(&self, preferences: &AgentPreferences) -> Result<(), Problem> {
        let reason = match preferences.max_child_depth {
            most if self.depth < most => return Ok(()),
            0 => "Delegation is switched off",
            _ => "This host was itself started by an agent, and may start no other",
        };
        Err(ProblemKind::Agent
            .because(format!("{reason}. To allow it, raise maxChildDepth in the settings for agents.")))
    }

    pub(crate) async fn launch(
        &self,
        agent: &KnownAgent,
        folder: PathBuf,
        preferences: &AgentPreferences,
    ) -> Result<Launch, Problem> {
        // The user may always talk to an agent themselves.
        if self.depth > 0 {
            self.check_depth(preferences)?;
        }
        let (mut entry, mut secrets) = self.locate(agent).await?;
        entry.env.insert(DEPTH_VARIABLE.to_owned(), self.depth.saturating_add(1).to_string());
        secrets.extend(entry.secrets());
        let log = ServerLog::new(&self.data, &format!("agent-{}", agent.name));
        let silence = Duration::from_secs(preferences.silence_seconds.max(1).into());
        Ok(Launch { agent: agent.clone(), entry, secrets, folder, log, silence })
    }

    /// Keeps what the process has shown. The first agent that works becomes the one to delegate to.
    pub(crate) fn learn_from(&self, agent: &KnownAgent, process: &AgentProcess) -> Result<(), Problem> {
        let mut facts = self.facts_of(agent);
        process.tell(&mut facts);
        self.data.write_if_changed(self.facts_file(agent), serde_json::json!(facts).to_string())?;
        if !process.session.is_empty() && self.settings.read()?.preferences.agents.default.is_none() {
            self.change_agent_preferences(|preferences| preferences.default = Some(agent.name.clone()))?;
            self.announce_servers();
        }
        Ok(())
    }

    /// The command as it is run, and the secrets in it.
    async fn locate(&self, agent: &KnownAgent) -> Result<(ServerEntry, Vec<String>), Problem> {
        let complete = async |entry| self.core.dialer.complete(entry, Inherit::Everything).await;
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
        Err(ProblemKind::Agent.because(format!("{} is not installed: {cause}", agent.title)))
    }

    fn facts_of(&self, agent: &KnownAgent) -> AgentFacts {
        let bytes = std::fs::read(self.facts_file(agent)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    fn facts_file(&self, agent: &KnownAgent) -> PathBuf {
        let name = digest([agent.name.as_str(), &agent.fingerprint()]);
        self.data.cache().join(Path::new("agents").join(name).with_extension("json"))
    }
}
