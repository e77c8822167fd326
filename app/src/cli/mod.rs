//! The command line.

mod acp;
mod adding;
mod agents;
mod approval;
mod ask;
mod chats;
mod doctor;
mod events;
mod follow;
mod material;
mod mcp;
mod models;
mod questions;
mod route;
mod search;
mod serve;
mod servers;
mod skills;
mod terminal;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::{env, io};

use clap::{CommandFactory, Parser, Subcommand};
use levpro_runtime::{DataFolder, Error, ErrorKind, Event, Host, Options, SettingsOverview, Subscription};

use self::terminal::note;

/// Chat with a model on your own computer that does real work through MCP tools.
#[derive(Parser)]
#[command(name = "levpro", version, args_conflicts_with_subcommands = true)]
struct Args {
    /// Open the window on this folder
    folder: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Run one turn; piped input is attached
    Ask(Box<ask::Args>),
    #[command(flatten)]
    Manage(Manage),
    /// Bring a folder's search index up to date
    Index(search::IndexArgs),
    /// Find passages in a folder, by words and by meaning
    Search(search::SearchArgs),
    /// Check the model, the processor, the jail, Node, Python and Tesseract
    Doctor,
    /// Run a bundled MCP server on standard input and output
    Mcp(mcp::Args),
    /// Lend the model to other programs, through OpenAI's and Anthropic's APIs
    Serve(serve::Args),
    /// Be an editor's agent, by ACP on standard input and output
    Acp(acp::Args),
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    /// Shares one worker among the processes of a data folder
    #[command(hide = true)]
    Broker { data: PathBuf, executable: PathBuf },
    /// The inference worker, which the broker starts
    #[command(hide = true)]
    Worker,
    /// Extracts the text of the documents on standard input
    #[command(hide = true)]
    Parse,
    /// Prints what a model reads in the PNG on standard input, which is in base64
    #[command(hide = true)]
    Transcribe,
    /// Turns the texts on standard input into vectors
    #[command(hide = true)]
    Embed { model: PathBuf },
    /// Converts a model to GGUF, for the host
    #[command(hide = true)]
    Convert {
        #[arg(long)]
        q8: bool,
        source: PathBuf,
        target: PathBuf,
    },
}

/// The commands that do their work through one call of the host.
#[derive(Subcommand)]
enum Manage {
    /// Download the recommended model and install the catalog's packages
    Setup(models::SetupArgs),
    /// Show which servers a task needs
    Route(route::Args),
    /// List, download, choose and remove models
    #[command(subcommand)]
    Models(models::Action),
    /// List, add, import and test servers, and switch them on and off
    #[command(subcommand)]
    Servers(servers::Action),
    /// List, add and check ACP agents, and choose what they are given
    #[command(subcommand)]
    Agents(agents::Action),
    /// List, add and revoke the servers and agents that may run without asking
    #[command(subcommand)]
    Grants(servers::GrantAction),
    /// List and add Agent Skills, and switch them on and off
    #[command(subcommand)]
    Skills(skills::Action),
    /// List, search, export and delete chats
    #[command(subcommand)]
    Chats(chats::Action),
    /// List and remove the folders that were opened
    #[command(subcommand)]
    Projects(chats::ProjectAction),
    /// Take back the file changes of a chat's last turn that made any
    Undo(chats::UndoArgs),
    /// Make the changes again that `undo` took back
    Redo(chats::UndoArgs),
}

/// The exit statuses.
#[derive(Clone, Copy, PartialEq)]
enum Status {
    Done = 0,
    Failed = 1,
    /// Also clap's own.
    BadUsage = 2,
    Denied = 3,
    Interrupted = 130,
}

pub fn run() -> ExitCode {
    let status = dispatch(Args::parse());
    let Some(error) = terminal::output_failure() else { return status };
    note(format!("error: The output could not be written: {error}. Free some space, or send it elsewhere."));
    ExitCode::FAILURE
}

fn dispatch(args: Args) -> ExitCode {
    match args.command {
        None => open_window(args.folder),
        Some(Command::Mcp(args)) => mcp::run(args),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "levpro", &mut script);
            terminal::write_out(&String::from_utf8_lossy(&script));
            ExitCode::SUCCESS
        }
        Some(Command::Broker { data, executable }) => finish(async {
            let served = levpro_runtime::serve_broker(&DataFolder::open(data)?, &executable).await;
            Ok(served.map_or(Status::Failed, |()| Status::Done))
        }),
        Some(Command::Serve(args)) => finish(with_host(async |host| serve::run(host, args).await)),
        Some(Command::Acp(args)) => finish(acp::run(args)),
        Some(Command::Worker) => levpro_engine::serve(),
        Some(Command::Index(args)) => finish(async { search::index(&args) }),
        Some(Command::Search(args)) => finish(async { search::search(&args) }),
        Some(Command::Parse) => exit_code(levpro_documents::serve_parser()),
        Some(Command::Transcribe) => finish(with_host(models::transcribe)),
        Some(Command::Embed { model }) => exit_code(levpro_engine::serve_embeddings(&model)),
        Some(Command::Convert { q8, source, target }) => {
            exit_code(levpro_runtime::convert_model(&source, &target, q8))
        }
        Some(Command::Ask(args)) => finish(ask::run(*args)),
        Some(Command::Doctor) => finish(with_host(doctor::run)),
        Some(Command::Manage(command)) => {
            finish(with_host(async |host| manage(host, command).await.map(|()| Status::Done)))
        }
    }
}

fn exit_code(outcome: io::Result<()>) -> ExitCode {
    if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

async fn manage(host: &Arc<Host>, command: Manage) -> Result<(), Error> {
    match command {
        Manage::Setup(args) => models::setup(host, args).await,
        Manage::Route(args) => route::run(host, args).await,
        Manage::Models(command) => models::run(host, command).await,
        Manage::Servers(command) => servers::run(host, command).await,
        Manage::Agents(command) => agents::run(host, command).await,
        Manage::Grants(command) => servers::run_grants(host, command).await,
        Manage::Skills(command) => skills::run(host, command).await,
        Manage::Chats(command) => chats::run(host, command).await,
        Manage::Projects(command) => chats::run_projects(host, command).await,
        Manage::Undo(args) => chats::undo(host, &args).await,
        Manage::Redo(args) => chats::redo(host, &args).await,
    }
}

fn open_window(folder: Option<PathBuf>) -> ExitCode {
    if let Ok(data) = DataFolder::locate() {
        crate::logging::start(&data);
    }
    crate::platform::leave_console();
    crate::window::run(folder)
}

fn finish(command: impl Future<Output = Result<Status, Error>>) -> ExitCode {
    let outcome = match tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build() {
        Ok(tasks) => {
            let outcome = tasks.block_on(command);
            // A thread that waits for standard input would never end.
            tasks.shutdown_background();
            outcome.map_err(|error| error.message)
        }
        Err(error) => Err(format!("Threads cannot be started: {error}.")),
    };
    ExitCode::from(outcome.unwrap_or_else(|message| {
        note(format!("error: {message}"));
        Status::Failed
    }) as u8)
}

async fn with_host(work: impl AsyncFnOnce(&Arc<Host>) -> Result<Status, Error>) -> Result<Status, Error> {
    let subscription = Subscription::new(|event| match event {
        Event::Notice(notice) => note(format!("note: {notice}")),
        Event::Failed(error) => note(format!("error: {error}")),
        Event::SignInPage { id, url } => {
            note(format!("Sign in to {id} in your browser:\n{url}"));
            questions::open_page(&url);
        }
        _ => {}
    });
    let host = open_host(&subscription)?;
    let outcome = tokio::select! {
        outcome = work(&host) => outcome,
        () = terminal::interrupted() => Ok(Status::Interrupted),
    };
    host.close().await;
    outcome
}

fn open_host(subscription: &Subscription) -> Result<Arc<Host>, Error> {
    let data = DataFolder::locate()?;
    crate::logging::start(&data);
    Host::open(Options::new(data, executable()?), subscription)
}

fn executable() -> Result<PathBuf, Error> {
    env::current_exe().map_err(|error| {
        ErrorKind::Engine
            .because(format!("The levpro executable cannot find itself: {error}. Start it by its full path."))
    })
}

async fn settings(host: &Arc<Host>) -> Result<Box<SettingsOverview>, Error> {
    host.call(levpro_runtime::Command::ReadSettings).await
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_flags_do_not_clash() {
        <super::Args as super::CommandFactory>::command().debug_assert();
    }
}
