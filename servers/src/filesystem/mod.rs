//! The filesystem server: the tools of `@modelcontextprotocol/server-filesystem` on one root.

mod change;
mod list;
mod read;
mod search;
mod tree;

use std::path::Path;
use std::sync::Arc;

use tokio::sync::RwLock;

use crate::arguments::Arguments;
use crate::environment;
use crate::files::Files;
use crate::server::{self, Call, ServeError, ToolError, ToolResult, Tools, text};

pub fn serve(root: &Path) -> Result<(), ServeError> {
    let files = Arc::new(Files::open(root, environment::journal_folder())?);
    server::serve(Filesystem { files, order: Arc::default() })
}

struct Filesystem {
    files: Arc<Files>,
    order: Arc<RwLock<()>>,
}

impl Tools for Filesystem {
    const NAME: &str = "levpro-filesystem";
    const LIST: &str = include_str!("tools.json");

    async fn call(&self, call: Call) -> ToolResult {
        self.files.run_in_order(&self.order, call, run).await
    }
}

fn run(files: &Files, call: &Call) -> ToolResult {
    let Call { tool, arguments, .. } = call;
    let (workspace, editor) = (&files.workspace, files.editor(call));
    match tool.as_str() {
        "read_text_file" => read::text_file(files, arguments),
        "read_media_file" => read::media_file(workspace, arguments),
        "read_multiple_files" => read::multiple_files(files, arguments),
        "write_file" => change::write(editor, arguments),
        "edit_file" => change::edit(workspace, editor, arguments),
        "create_directory" => change::create_directory(editor, arguments),
        "move_file" => change::move_copy_or_delete(workspace, editor, arguments),
        "list_directory" => list::names(workspace, arguments),
        "list_directory_with_sizes" => list::with_sizes(workspace, arguments),
        "get_file_info" => list::info(workspace, arguments),
        "search_files" => search::search(workspace, arguments),
        "directory_tree" => tree::tree(workspace, arguments),
        "list_allowed_directories" => text(format!("Allowed directories:\n{}", workspace.root().display())),
        _ => Err(ToolError::Failed(format!("There is no tool {tool}."))),
    }
}

/// The folder that a listing is about. With none, the workspace is meant.
fn folder(arguments: &Arguments) -> Result<String, ToolError> {
    Ok(arguments.optional_text("path")?.filter(|path| !path.is_empty()).unwrap_or_else(|| ".".into()))
}

/// The most entries that a listing shows. `limit` is left out of the schemas to keep them short.
fn limit(arguments: &Arguments) -> Result<usize, ToolError> {
    Ok(arguments.count("limit")?.unwrap_or(500))
}
