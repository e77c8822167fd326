//! The filesystem server: the tools of `@modelcontextprotocol/server-filesystem` on one root.

mod change;
mod list;
mod pattern;
mod read;
mod search;
mod tree;

use std::path::Path;
use std::sync::Arc;

use levpro_workspace::{Editor, Journal, Workspace};
use tokio::sync::RwLock;

use crate::arguments::Arguments;
use crate::server::{self, Call, Reply, ServeError, ToolError, Tools, text};
use crate::{environment, suggest};

pub fn serve(root: &Path) -> Result<(), ServeError> {
    let mut workspace = Workspace::open(root, environment::data_folder().as_deref())?;
    let journal = environment::journal_folder().inspect(|folder| workspace.hide(folder)).map(Journal::open);
    if let Some(sandbox) = environment::sandbox_folder() {
        workspace.protect_sandbox(&sandbox);
    }
    let own_turn = format!("{}-{}", chrono::Utc::now().format("%Y%m%dT%H%M%S"), std::process::id());
    server::serve(Filesystem {
        files: Arc::new(Files { workspace, journal, own_turn }),
        order: Arc::default(),
    })
}

struct Filesystem {
    files: Arc<Files>,
    /// Reads run together, and each change alone, in the order asked.
    order: Arc<RwLock<()>>,
}

impl Tools for Filesystem {
    const NAME: &str = "levpro-filesystem";
    const LIST: &str = include_str!("tools.json");

    async fn call(&self, call: Call) -> Reply {
        let _reading = if call.read_only { Some(self.order.read().await) } else { None };
        let changing = if call.read_only { None } else { Some(self.order.clone().write_owned().await) };
        let files = self.files.clone();
        let work = tokio::task::spawn_blocking(move || {
            // A change runs to its end even if the call is cancelled, so it takes its lock along.
            let _changing = changing;
            files.run(&call).map_err(|error| match error {
                ToolError::Workspace(error) => {
                    ToolError::Failed(suggest::advice(&files.workspace, &error, call.read_only))
                }
                other => other,
            })
        });
        work.await?
    }
}

struct Files {
    workspace: Workspace,
    journal: Option<Journal>,
    /// Journals the changes of a client that names no turn.
    own_turn: String,
}

impl Files {
    fn run(&self, Call { tool, arguments, turn, .. }: &Call) -> Reply {
        let workspace = &self.workspace;
        let turn = turn.as_deref().unwrap_or(&self.own_turn);
        let editor = Editor::new(workspace, self.journal.as_ref().map(|journal| (journal, turn)));
        match tool.as_str() {
            "read_text_file" => read::text_file(workspace, arguments),
            "read_media_file" => read::media_file(workspace, arguments),
            "read_multiple_files" => read::multiple_files(workspace, arguments),
            "write_file" => change::write(editor, arguments),
            "edit_file" => change::edit(editor, arguments),
            "create_directory" => change::create_directory(editor, arguments),
            "move_file" => change::rename(editor, arguments),
            "list_directory" => list::names(workspace, arguments),
            "list_directory_with_sizes" => list::with_sizes(workspace, arguments),
            "get_file_info" => list::info(workspace, arguments),
            "search_files" => search::search(workspace, arguments),
            "directory_tree" => tree::tree(workspace, arguments),
            "list_allowed_directories" => {
                text(format!("Allowed directories:\n{}", workspace.root().display()))
            }
            _ => Err(ToolError::Failed(format!("There is no tool {tool}."))),
        }
    }
}

/// The most text that one reply carries.
const MAX_REPLY_BYTES: usize = 64 << 10;

/// The folder that a listing is about. With none, the workspace is meant.
fn folder(arguments: &Arguments) -> Result<String, ToolError> {
    Ok(arguments.optional_text("path")?.filter(|path| !path.is_empty()).unwrap_or_else(|| ".".into()))
}

/// The most entries that a listing shows. `limit` is left out of the schemas to keep them short.
fn limit(arguments: &Arguments) -> Result<usize, ToolError> {
    Ok(arguments.count("limit")?.unwrap_or(500))
}
