//! `levpro chats`, `projects`, `undo` and `redo`.

use std::path::PathBuf;

use chrono::Local;
use levpro_runtime::{Chat, ChatSummary, ExportFormat, Host, Problem, ProblemKind, Turn, TurnChanges};
use serde_json::json;

use super::terminal::{say, table, write_out};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Show the chats, latest first
    List {
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Find the chats that hold all these words
    Search {
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Print a chat as Markdown
    Export {
        id: String,
        /// Print JSON instead
        #[arg(long)]
        json: bool,
    },
    /// Delete a chat and, if it has no project, its sandbox
    Delete { id: String },
}

#[derive(clap::Subcommand)]
pub(super) enum ProjectCommand {
    /// Show the folders that were opened, latest first
    List,
    /// Delete a project's chats and its .sandbox, and nothing else in the folder
    Remove { dir: PathBuf },
}

#[derive(clap::Args)]
pub(super) struct UndoArgs {
    /// The chat whose changes are meant
    #[arg(long, value_name = "ID")]
    chat: String,
}

pub(super) async fn run(host: &Host, command: Command) -> Result<(), Problem> {
    match command {
        Command::List { json: true } => host.chats.list()?.iter().for_each(|chat| say(json!(chat))),
        Command::List { json: false } => table(host.chats.list()?.into_iter().map(row)),
        Command::Search { text } => {
            let hits = host.chats.search(&text.join(" "))?;
            table(hits.into_iter().map(|hit| [hit.chat.id.to_string(), hit.chat.title, hit.excerpt]));
        }
        Command::Export { id, json } => {
            write_out(&host.chats.get(&id)?.export(if json {
                ExportFormat::Json
            } else {
                ExportFormat::Markdown
            }));
        }
        Command::Delete { id } => host.chats.delete(&host.chats.find(&id)?.0.id).await?,
    }
    Ok(())
}

pub(super) async fn run_projects(host: &Host, command: ProjectCommand) -> Result<(), Problem> {
    match command {
        ProjectCommand::List => table(host.projects.list()?.into_iter().map(|project| {
            [project.path.display().to_string(), if project.exists { "" } else { "(missing)" }.to_owned()]
        })),
        ProjectCommand::Remove { dir } => host.projects.remove(&dir).await?,
    }
    Ok(())
}

/// Run again, it takes back the turn before.
pub(super) fn undo(host: &Host, args: &UndoArgs) -> Result<(), Problem> {
    let chat = host.chats.get(&args.chat)?;
    let turn =
        turns_with_changes(&chat).rfind(|turn| !turn.changes.undone).ok_or_else(|| nothing_to("undo"))?;
    host.chats.undo(&chat.summary.id, &turn.id).map(|changes| list("undone", &changes))
}

pub(super) fn redo(host: &Host, args: &UndoArgs) -> Result<(), Problem> {
    let chat = host.chats.get(&args.chat)?;
    let last_undone = turns_with_changes(&chat).rev().take_while(|turn| turn.changes.undone).last();
    let turn = last_undone.ok_or_else(|| nothing_to("redo"))?;
    host.chats.redo(&chat.summary.id, &turn.id).map(|changes| list("redone", &changes))
}

fn turns_with_changes(chat: &Chat) -> impl DoubleEndedIterator<Item = &Turn> {
    chat.turns.iter().filter(|turn| !turn.changes.files.is_empty())
}

fn nothing_to(action: &str) -> Problem {
    ProblemKind::Undo.because(format!(
        "This chat has no file changes to {action}. The journal holds recent changes made by the file tools, not by code."
    ))
}

fn list(verb: &str, changes: &TurnChanges) {
    for file in &changes.files {
        say(format!("{verb}: {}", file.path));
    }
}

fn row(chat: ChatSummary) -> [String; 4] {
    let changed = chat.updated_at.with_timezone(&Local).format("%Y-%m-%d %H:%M").to_string();
    [
        chat.id.to_string(),
        changed,
        chat.title,
        chat.project.map(|path| path.display().to_string()).unwrap_or_default(),
    ]
}
