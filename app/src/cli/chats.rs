//! `levpro chats`, `projects`, `undo` and `redo`.

use std::path::PathBuf;
use std::sync::Arc;

use chrono::Local;
use levpro_runtime::{
    Chat, ChatOptions, ChatSummary, Command, Error, ErrorKind, Host, Project, SearchHit, Turn, TurnChanges,
};
use serde_json::json;

use super::terminal::{note, say, table, write_out};

#[derive(clap::Subcommand)]
pub(super) enum Action {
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
pub(super) enum ProjectAction {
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

pub(super) async fn run(host: &Arc<Host>, action: Action) -> Result<(), Error> {
    match action {
        Action::List { json } => {
            let chats: Vec<ChatSummary> = host.call(Command::ListChats).await?;
            if json {
                chats.iter().for_each(|chat| say(json!(chat)));
            } else {
                table(chats.into_iter().map(row));
            }
        }
        Action::Search { text } => {
            let hits: Vec<SearchHit> = host.call(Command::SearchChats(text.join(" "))).await?;
            table(hits.into_iter().map(|hit| [hit.chat.id.to_string(), hit.chat.title, hit.excerpt]));
        }
        Action::Export { id, json } => {
            let chat = read(host, &id).await?;
            write_out(&if json { chat.as_json() } else { chat.as_markdown() });
        }
        Action::Delete { id } => {
            let found: Box<(ChatSummary, ChatOptions)> = host.call(Command::FindChat(id)).await?;
            host.execute(Command::DeleteChat(found.0.id)).await?;
        }
    }
    Ok(())
}

pub(super) async fn run_projects(host: &Arc<Host>, action: ProjectAction) -> Result<(), Error> {
    match action {
        ProjectAction::List => {
            let projects: Vec<Project> = host.call(Command::ListProjects).await?;
            table(projects.into_iter().map(|project| {
                [project.path.display().to_string(), if project.exists { "" } else { "(missing)" }.to_owned()]
            }));
        }
        ProjectAction::Remove { dir } => host.call(Command::RemoveProject(dir)).await?,
    }
    Ok(())
}

/// Run again, it takes back the turn before.
pub(super) async fn undo(host: &Arc<Host>, args: &UndoArgs) -> Result<(), Error> {
    let chat = read(host, &args.chat).await?;
    let turn =
        turns_with_changes(&chat).rfind(|turn| !turn.changes.undone).ok_or_else(|| nothing_to("undo"))?;
    list("undone", &host.call(Command::Undo { chat: chat.summary.id.clone(), turn: turn.id.clone() }).await?);
    Ok(())
}

pub(super) async fn redo(host: &Arc<Host>, args: &UndoArgs) -> Result<(), Error> {
    let chat = read(host, &args.chat).await?;
    let last_undone = turns_with_changes(&chat).rev().take_while(|turn| turn.changes.undone).last();
    let turn = last_undone.ok_or_else(|| nothing_to("redo"))?;
    list("redone", &host.call(Command::Redo { chat: chat.summary.id.clone(), turn: turn.id.clone() }).await?);
    Ok(())
}

async fn read(host: &Arc<Host>, id: &str) -> Result<Box<Chat>, Error> {
    host.call(Command::ReadChat(id.to_owned())).await
}

fn turns_with_changes(chat: &Chat) -> impl DoubleEndedIterator<Item = &Turn> {
    chat.turns.iter().filter(|turn| !turn.changes.files.is_empty())
}

fn nothing_to(action: &str) -> Error {
    ErrorKind::Undo
        .because(format!("This chat has no file changes to {action}. The journal holds only recent ones."))
}

fn list(verb: &str, changes: &TurnChanges) {
    for file in &changes.files {
        say(format!("{verb}: {}", file.path));
    }
    for path in &changes.unrecorded {
        note(format!("note: {path} could not be recorded, and stays as it is."));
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
