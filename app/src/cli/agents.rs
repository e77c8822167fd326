//! `levpro agents`.

use std::sync::Arc;

use levpro_catalog::join_words;
use levpro_runtime::{
    AgentOption, AgentOverview, AgentPreferences, AgentSetting, AgentUsage, Command, Error, ErrorKind, Host,
    OWN_SERVER, SavedModel, Secret, ServerOverview,
};
use serde_json::json;

use super::terminal::{note, say, table};

#[derive(clap::Subcommand)]
pub(super) enum Action {
    /// Show the presets and the added agents
    List {
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Add an agent by its command, or change the command, and check it
    Add {
        name: String,
        /// A variable for its environment; repeatable
        #[arg(long, value_name = "NAME=VALUE", value_parser = variable)]
        env: Vec<String>,
        /// The program and its arguments, after --
        #[arg(required = true, last = true)]
        command: Vec<String>,
    },
    /// Start an agent, and show its login, models and modes
    Check { name: String },
    /// Give this agent the delegated tasks that name none
    Use { name: String },
    /// Save the model that an agent should use; with none, leave the choice to the agent
    Model {
        name: String,
        model: Option<String>,
        /// Let no call or chat choose another
        #[arg(long, requires = "model")]
        lock: bool,
    },
    /// Give agents an added server, or `levpro`, the read-only code tools
    Share { server: String },
    /// Keep a server, and its secrets, from agents
    Unshare { server: String },
    /// Show the limits, and change those that are given
    Limits(Limits),
    /// Forget an agent that you added
    Remove { name: String },
}

#[derive(clap::Args)]
pub(super) struct Limits {
    /// How long a chain of hosts and agents may get; 0 forbids delegation
    #[arg(long, value_name = "N")]
    max_child_depth: Option<u32>,
    /// How many agents may run at once
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_processes: Option<u32>,
    /// How long an idle agent is kept
    #[arg(long, value_name = "N")]
    idle_minutes: Option<u32>,
    /// How long an agent may say nothing
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    silence_seconds: Option<u32>,
    /// How many files are compared to find an agent's changes
    #[arg(long, value_name = "N")]
    max_scanned_files: Option<u32>,
}

fn variable(text: &str) -> Result<String, &'static str> {
    let name = text.split_once('=').map_or("", |(name, _)| name);
    let is_valid = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    is_valid.then(|| text.to_owned()).ok_or("write it as NAME=VALUE")
}

pub(super) async fn run(host: &Arc<Host>, action: Action) -> Result<(), Error> {
    match action {
        Action::List { json: true } => list(host).await?.iter().for_each(|agent| say(json!(agent))),
        Action::List { json: false } => {
            let default = preferences(host).await?.default;
            table(list(host).await?.iter().map(|agent| row(agent, default.as_deref())));
        }
        Action::Add { name, env, command } => {
            let command = Secret::verbatim(join_words(env.iter().chain(&command)));
            let name: String = host.call(Command::AddAgent { name, command }).await?;
            say(format!("Added {name}."));
            check(host, &name).await.unwrap_or_else(|error| note(format!("note: {error}")));
        }
        Action::Check { name } => check(host, &stored_name(host, &name).await?).await?,
        Action::Use { name } => change(host, AgentSetting::Default(stored_name(host, &name).await?)).await?,
        Action::Model { name, model, lock } => {
            let agent = stored_name(host, &name).await?;
            let model = model.map(|model| SavedModel { model, locked: lock });
            change(host, AgentSetting::Model { agent, model }).await?;
        }
        Action::Share { server } => share(host, server, true).await?,
        Action::Unshare { server } => share(host, server, false).await?,
        Action::Limits(limits) => change_limits(host, limits).await?,
        Action::Remove { name } => host.call(Command::RemoveAgent(name)).await?,
    }
    Ok(())
}

pub(super) async fn stored_name(host: &Arc<Host>, name: &str) -> Result<String, Error> {
    host.call(Command::FindAgent(name.to_owned())).await
}

async fn list(host: &Arc<Host>) -> Result<Vec<AgentOverview>, Error> {
    host.call(Command::ListAgents).await
}

async fn preferences(host: &Arc<Host>) -> Result<AgentPreferences, Error> {
    Ok(super::settings(host).await?.preferences.agents)
}

async fn change(host: &Arc<Host>, setting: AgentSetting) -> Result<(), Error> {
    host.call(Command::ChangeAgents(setting)).await
}

fn row(agent: &AgentOverview, default: Option<&str>) -> [String; 4] {
    let state = match (agent.is_installed, agent.facts.logged_in) {
        (false, _) => "not installed",
        (_, None) => "installed",
        (_, Some(true)) => "logged in",
        (_, Some(false)) => "logged out",
    };
    let mark = if default == Some(&agent.name) { "*" } else { "" };
    [mark, &agent.name, state, &agent.command].map(str::to_owned)
}

async fn check(host: &Arc<Host>, name: &str) -> Result<(), Error> {
    host.execute(Command::CheckAgent(name.to_owned())).await?;
    let facts = list(host).await?.into_iter().find(|agent| agent.name == name).unwrap_or_default().facts;
    let ids = |options: &[AgentOption]| match options {
        [] => "no choice".to_owned(),
        _ => options.iter().map(|option| option.id.as_str()).collect::<Vec<_>>().join(", "),
    };
    say(format!("{name} works.\nmodels: {}\nmodes: {}", ids(&facts.models), ids(&facts.modes)));
    if let Some(AgentUsage { context_used, context_size, cost }) = facts.usage {
        let cost = cost.map(|(amount, currency)| format!(", {amount:.2} {currency}")).unwrap_or_default();
        say(format!("last session: {context_used} of {context_size} tokens{cost}"));
    }
    Ok(())
}

async fn share(host: &Arc<Host>, id: String, is_shared: bool) -> Result<(), Error> {
    let servers: Vec<ServerOverview> = host.call(Command::ListServers).await?;
    if servers.iter().any(|known| known.id == id && known.command.is_some()) {
        return change(host, AgentSetting::ShareServer { id, is_shared }).await;
    }
    if id == OWN_SERVER {
        return change(host, AgentSetting::ShareCodeTools(is_shared)).await;
    }
    let message =
        format!("Only {OWN_SERVER} and the servers that you added can be shared, and {id:?} is neither.");
    Err(ErrorKind::BadRequest.because(message))
}

async fn change_limits(host: &Arc<Host>, given: Limits) -> Result<(), Error> {
    let changes = [
        given.max_child_depth.map(AgentSetting::MaxChildDepth),
        given.max_processes.map(AgentSetting::MaxProcesses),
        given.idle_minutes.map(AgentSetting::IdleMinutes),
        given.silence_seconds.map(AgentSetting::SilenceSeconds),
        given.max_scanned_files.map(AgentSetting::MaxScannedFiles),
    ];
    for setting in changes.into_iter().flatten() {
        change(host, setting).await?;
    }
    let limits = preferences(host).await?;
    let rows = [
        ("max-child-depth", limits.max_child_depth),
        ("max-processes", limits.max_processes),
        ("idle-minutes", limits.idle_minutes),
        ("silence-seconds", limits.silence_seconds),
        ("max-scanned-files", limits.max_scanned_files),
    ];
    table(rows.map(|(name, limit)| [name.to_owned(), limit.to_string()]));
    Ok(())
}
