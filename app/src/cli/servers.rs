//! `levpro servers` and `levpro grants`.

use levpro_catalog::first_sentence;
use levpro_runtime::{Host, Problem, ProblemKind, ServerOverview, ServerState};
use serde_json::json;

use super::adding::{self, AddArgs, ImportArgs};
use super::terminal::{note, say, table};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show every server and its state
    List {
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Add a server by its command or its URL, and test it
    Add(Box<AddArgs>),
    /// Add the servers of Claude Desktop, Cursor, VS Code, LM Studio or a file
    Import(ImportArgs),
    /// Start a server, and show its tools and prompts
    Test { name: String },
    /// Show the end of a server's log
    Log { name: String },
    /// Show what a server has to attach
    Resources { name: String },
    /// Sign in to a server through the browser
    Login { name: String },
    /// Delete a server's tokens
    Logout { name: String },
    /// Let routing use a server; this also confirms one that was typed into mcp.json
    Enable(Switch),
    /// Keep routing from using a server
    Disable(Switch),
    /// Forget a server that you added
    Remove { name: String },
}

#[derive(clap::Args)]
pub(super) struct Switch {
    name: String,
    /// Switch only this tool; repeatable
    #[arg(long, value_delimiter = ',')]
    tool: Vec<String>,
}

#[derive(clap::Subcommand)]
pub(super) enum GrantCommand {
    /// Show the servers and agents that run without asking
    List,
    /// Allow a server or an agent always
    Add { server: String },
    /// Ask again before its calls
    Revoke { server: String },
}

pub(super) async fn run(host: &Host, command: Command) -> Result<(), Problem> {
    match command {
        Command::List { json } => list(host, json)?,
        Command::Add(args) => adding::add(host, *args).await?,
        Command::Import(args) => adding::import(host, args).await?,
        Command::Test { name } => {
            host.servers.test(&name).await?;
            show_offer(&overview(host, &name)?);
        }
        Command::Log { name } => say(host.servers.log(&name)?),
        Command::Resources { name } => table(
            host.servers.resources(&name).await?.into_iter().map(|resource| [resource.uri, resource.name]),
        ),
        Command::Login { name } => {
            host.servers.sign_in(&name).await?;
            say(format!("Signed in to {name}."));
        }
        Command::Logout { name } => host.servers.sign_out(&name)?,
        Command::Enable(what) => switch(host, what, true).await?,
        Command::Disable(what) => switch(host, what, false).await?,
        Command::Remove { name } => host.servers.remove(&name)?,
    }
    Ok(())
}

fn list(host: &Host, json: bool) -> Result<(), Problem> {
    let servers = host.servers.overviews()?;
    if json {
        for server in servers.iter() {
            say(json!(server));
        }
    } else {
        table(servers.iter().map(row));
        let errors = servers.iter().filter_map(|server| server.last_error.as_deref()?.lines().next());
        errors.for_each(|error| note(format!("note: {}", error.trim_end_matches(" Its log ends:"))));
    }
    for problem in host.servers.unreadable()?.iter() {
        note(format!("note: {problem}"));
    }
    Ok(())
}

async fn switch(host: &Host, Switch { name, tool: tools }: Switch, enabled: bool) -> Result<(), Problem> {
    if !tools.is_empty() {
        return tools.iter().try_for_each(|tool| host.servers.enable_tool(&name, tool, enabled));
    }
    host.servers.enable(&name, enabled)?;
    // Routing needs its tools, and one that was added switched off has never told them.
    let server = overview(host, &name)?;
    if enabled
        && server.token_cost.is_none()
        && let Some(command) = server.command
    {
        note(format!("Testing {command}"));
        host.servers.test_all(vec![name]).await;
    }
    Ok(())
}

pub(super) fn overview(host: &Host, id: &str) -> Result<ServerOverview, Problem> {
    let found = host.servers.overviews()?.into_iter().find(|server| server.id == id);
    found.ok_or_else(|| ProblemKind::BadRequest.because(format!("The server {id} has just been removed.")))
}

pub(super) fn show_offer(server: &ServerOverview) {
    let (id, cost) = (&server.id, server.token_cost.unwrap_or(0));
    say(format!("{id} works: {} tool(s), about {cost} tokens.", server.tools.len()));
    let tools = server.tools.iter().map(|tool| {
        let cost = if tool.enabled { tool.token_cost.to_string() } else { "off".to_owned() };
        [format!("  {}", tool.name), cost, tool.description.clone()]
    });
    table(tools);
    table(server.prompts.iter().map(|prompt| {
        let arguments = prompt.arguments.iter().map(|argument| {
            if argument.required { format!(" {}", argument.name) } else { format!(" [{}]", argument.name) }
        });
        [
            format!("  /{id}:{}{}", prompt.name, arguments.collect::<String>()),
            first_sentence(&prompt.description, 80),
        ]
    }));
}

pub(super) fn run_grants(host: &Host, command: GrantCommand) -> Result<(), Problem> {
    match command {
        GrantCommand::List => host.settings_overview().map(|settings| settings.grants.iter().for_each(say)),
        GrantCommand::Add { server } => host.approvals.grant(&server),
        GrantCommand::Revoke { server } => host.approvals.revoke(&server),
    }
}

fn row(server: &ServerOverview) -> [String; 4] {
    let state = match server.state {
        _ if server.always_on => "always on",
        ServerState::NotInstalled | ServerState::Installing => "not installed: run `levpro setup`",
        ServerState::Disabled => "switched off",
        ServerState::Failed => "failed last time",
        ServerState::NeedsSignIn => "needs a sign-in",
        ServerState::NeedsAgent => "needs an agent",
        ServerState::Ready | ServerState::Starting | ServerState::Running => "on when a task needs it",
    };
    let cost = server.token_cost.map(|tokens| format!("{tokens} tokens")).unwrap_or_default();
    [
        server.id.clone(),
        state.to_owned(),
        cost,
        server.command.as_ref().unwrap_or(&server.description).clone(),
    ]
}
