//! `levpro servers` and `levpro grants`.

use levpro_runtime::{Host, Problem, ServerOverview, ServerState};
use serde_json::json;

use super::terminal::{say, table};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show every server and its state
    List {
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Let routing use a server; this also confirms one that was typed into mcp.json
    Enable { name: String },
    /// Keep routing from using a server
    Disable { name: String },
    /// Forget a server that you added
    Remove { name: String },
}

#[derive(clap::Subcommand)]
pub(super) enum GrantCommand {
    /// Show the servers that run without asking
    List,
    /// Allow a server always
    Add { server: String },
    /// Ask again before a server's calls
    Revoke { server: String },
}

pub(super) fn run(host: &Host, command: Command) -> Result<(), Problem> {
    match command {
        Command::List { json: true } => host.servers()?.iter().for_each(|server| say(json!(server))),
        Command::List { json: false } => table(host.servers()?.into_iter().map(row)),
        Command::Enable { name } => host.enable_server(&name, true)?,
        Command::Disable { name } => host.enable_server(&name, false)?,
        Command::Remove { name } => host.remove_server(&name)?,
    }
    Ok(())
}

pub(super) fn run_grants(host: &Host, command: GrantCommand) -> Result<(), Problem> {
    match command {
        GrantCommand::List => host.settings_overview().map(|settings| settings.grants.iter().for_each(say)),
        GrantCommand::Add { server } => host.grant(&server),
        GrantCommand::Revoke { server } => host.revoke(&server),
    }
}

fn row(server: ServerOverview) -> [String; 3] {
    let state = match server.state {
        _ if server.always_on => "always on",
        ServerState::NotInstalled | ServerState::Installing => "not installed: run `levpro setup`",
        ServerState::Disabled => "switched off",
        ServerState::Ready | ServerState::Running => "on when a task needs it",
    };
    [server.id, state.to_owned(), server.command.unwrap_or(server.description)]
}
