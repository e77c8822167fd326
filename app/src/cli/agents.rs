//! `levpro agents`.

use levpro_catalog::join_words;
use levpro_runtime::{
    AgentOption, AgentOverview, AgentUsage, Host, OWN_SERVER, Problem, ProblemKind, SavedModel,
};
use serde_json::json;

use super::terminal::{note, say, table};

#[derive(clap::Subcommand)]
pub(super) enum Command {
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

pub(super) async fn run(host: &Host, command: Command) -> Result<(), Problem> {
    match command {
        Command::List { json: true } => {
            host.agents.overviews().await?.iter().for_each(|agent| say(json!(agent)))
        }
        Command::List { json: false } => {
            let default = host.settings_overview()?.preferences.agents.default;
            table(host.agents.overviews().await?.iter().map(|agent| row(agent, default.as_deref())));
        }
        Command::Add { name, env, command } => {
            let name = host.agents.add(&name, &join_words(env.iter().chain(&command)))?;
            say(format!("Added {name}."));
            check(host, &name).await.unwrap_or_else(|problem| note(format!("note: {problem}")));
        }
        Command::Check { name } => check(host, &host.agents.name_of(&name)?).await?,
        Command::Use { name } => {
            let name = host.agents.name_of(&name)?;
            host.agents.change_preferences(|preferences| preferences.default = Some(name))?;
        }
        Command::Model { name, model, lock } => {
            let name = host.agents.name_of(&name)?;
            host.agents.change_preferences(|preferences| {
                preferences.models.remove(&name);
                preferences.models.extend(model.map(|model| (name, SavedModel { model, locked: lock })));
            })?;
        }
        Command::Share { server } => share(host, &server, true)?,
        Command::Unshare { server } => share(host, &server, false)?,
        Command::Limits(limits) => change_limits(host, limits)?,
        Command::Remove { name } => host.agents.remove(&name)?,
    }
    Ok(())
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

async fn check(host: &Host, name: &str) -> Result<(), Problem> {
    host.agents.check(name).await?;
    let facts =
        host.agents.overviews().await?.into_iter().find(|agent| agent.name == name).unwrap_or_default().facts;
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

fn share(host: &Host, server: &str, is_shared: bool) -> Result<(), Problem> {
    let is_added =
        host.servers.overviews()?.iter().any(|known| known.id == server && known.command.is_some());
    if !is_added && server != OWN_SERVER {
        let message = format!(
            "Only {OWN_SERVER} and the servers that you added can be shared, and {server:?} is neither."
        );
        return Err(ProblemKind::BadRequest.because(message));
    }
    host.agents.change_preferences(|preferences| {
        if is_added {
            preferences.share_server(server, is_shared)
        } else {
            preferences.share_code_tools = is_shared
        }
    })
}

fn change_limits(host: &Host, given: Limits) -> Result<(), Problem> {
    host.agents.change_preferences(|limits| {
        let all = [
            ("max-child-depth", &mut limits.max_child_depth, given.max_child_depth),
            ("max-processes", &mut limits.max_processes, given.max_processes),
            ("idle-minutes", &mut limits.idle_minutes, given.idle_minutes),
            ("silence-seconds", &mut limits.silence_seconds, given.silence_seconds),
            ("max-scanned-files", &mut limits.max_scanned_files, given.max_scanned_files),
        ];
        table(all.map(|(name, limit, given)| {
            *limit = given.unwrap_or(*limit);
            [name.to_owned(), limit.to_string()]
        }));
    })
}
