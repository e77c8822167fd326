//! `levpro servers` and `levpro grants`.

use std::path::PathBuf;
use std::sync::Arc;

use levpro_catalog::first_sentence;
use levpro_runtime::{
    Command, Error, ErrorKind, Host, ProjectCommand, ResourceOverview, ServerOverview, ServerState,
};
use serde_json::json;

use super::adding::{self, AddArgs, ImportArgs};
use super::terminal::{note, say, table};

#[derive(clap::Subcommand)]
pub(super) enum Action {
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
    /// Choose what the web server searches with
    SearchWith {
        /// A SearXNG's address, or `exa`, which needs no key
        service: String,
    },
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
pub(super) enum GrantAction {
    /// Show the servers and agents that run without asking
    List,
    /// Allow a server or an agent always
    Add { server: String },
    /// Ask again before its calls
    Revoke { server: String },
    /// Show the commands that run without asking in one project
    Commands,
    /// Ask again before such a command
    RevokeCommand { project: PathBuf, command: String },
}

pub(super) async fn run(host: &Arc<Host>, action: Action) -> Result<(), Error> {
    match action {
        Action::List { json } => list(host, json).await?,
        Action::Add(args) => adding::add(host, *args).await?,
        Action::Import(args) => adding::import(host, args).await?,
        Action::Test { name } => {
            host.execute(Command::TestServer(name.clone())).await?;
            show_offer(&overview(host, &name).await?);
        }
        Action::Log { name } => say(host.call::<String>(Command::ReadServerLog(name)).await?),
        Action::Resources { name } => {
            let resources: Vec<ResourceOverview> = host.call(Command::ListResources(name)).await?;
            table(resources.into_iter().map(|resource| [resource.uri, resource.name]));
        }
        Action::Login { name } => {
            host.execute(Command::SignIn(name.clone())).await?;
            say(format!("Signed in to {name}."));
        }
        Action::Logout { name } => host.call(Command::SignOut(name)).await?,
        Action::Enable(what) => switch(host, what, true).await?,
        Action::Disable(what) => switch(host, what, false).await?,
        Action::SearchWith { service } => host.call(Command::SetSearchService(service)).await?,
        Action::Remove { name } => host.call(Command::RemoveServer(name)).await?,
    }
    Ok(())
}

async fn list(host: &Arc<Host>, json: bool) -> Result<(), Error> {
    let servers: Vec<ServerOverview> = host.call(Command::ListServers).await?;
    if json {
        for server in servers.iter() {
            say(json!(server));
        }
    } else {
        table(servers.iter().map(row));
        let errors = servers.iter().filter_map(|server| server.last_error.as_deref()?.lines().next());
        errors.for_each(|error| note(format!("note: {}", error.trim_end_matches(" Its log ends:"))));
    }
    for error in host.call::<Vec<String>>(Command::ListBrokenServers).await? {
        note(format!("note: {error}"));
    }
    Ok(())
}

async fn switch(host: &Arc<Host>, Switch { name, tool: tools }: Switch, enabled: bool) -> Result<(), Error> {
    if !tools.is_empty() {
        for tool in tools {
            host.execute(Command::EnableTool { server: name.clone(), tool, enabled }).await?;
        }
        return Ok(());
    }
    host.execute(Command::EnableServer { id: name.clone(), enabled }).await?;
    // Routing needs its tools, and one that was added switched off has never told them.
    let server = overview(host, &name).await?;
    if enabled
        && server.token_cost.is_none()
        && let Some(command) = server.command
    {
        note(format!("Testing {command}"));
        test_and_tell(host, &name).await;
    }
    Ok(())
}

pub(super) async fn test_and_tell(host: &Arc<Host>, id: &str) {
    match host.execute(Command::TestServer(id.to_owned())).await {
        Ok(_) => note(format!("{id} works.")),
        Err(error) => note(format!("note: {error}")),
    }
}

pub(super) async fn overview(host: &Arc<Host>, id: &str) -> Result<ServerOverview, Error> {
    let servers: Vec<ServerOverview> = host.call(Command::ListServers).await?;
    let found = servers.into_iter().find(|server| server.id == id);
    found.ok_or_else(|| ErrorKind::BadRequest.because(format!("The server {id} has just been removed.")))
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

pub(super) async fn run_grants(host: &Arc<Host>, action: GrantAction) -> Result<(), Error> {
    match action {
        GrantAction::List => super::settings(host).await?.grants.iter().for_each(say),
        GrantAction::Add { server } => host.call(Command::Grant(server)).await?,
        GrantAction::Revoke { server } => host.call(Command::RevokeGrant(server)).await?,
        GrantAction::Commands => {
            let allowed = super::settings(host).await?.project_commands.into_iter();
            table(allowed.map(|allowed| [allowed.project.display().to_string(), allowed.command]));
        }
        GrantAction::RevokeCommand { project, command } => {
            let project = levpro_workspace::canonical(&project).unwrap_or(project);
            host.call(Command::RevokeCommand(ProjectCommand { project, command })).await?
        }
    }
    Ok(())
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
