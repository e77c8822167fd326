//! The documents server: search, SQL on tables, charts, and writing office files.

mod search;
mod tables;
mod write;

use std::path::Path;
use std::sync::Arc;

use tokio::sync::RwLock;

use self::search::Search;
use crate::environment;
use crate::files::Files;
use crate::server::{self, Call, ServeError, ToolError, ToolResult, Tools};

/// With `embeds`, vectors are made in the background after a search. A host that runs a model does that itself.
pub fn serve(root: &Path, embeds: bool) -> Result<(), ServeError> {
    let files = Arc::new(Files::open(root, environment::journal_folder())?);
    let search = Arc::new(Search::new(files.workspace.root(), embeds));
    server::serve(Documents { files, search, order: Arc::default() })
}

struct Documents {
    files: Arc<Files>,
    search: Arc<Search>,
    order: Arc<RwLock<()>>,
}

impl Tools for Documents {
    const NAME: &str = "levpro-documents";
    const LIST: &str = include_str!("tools.json");

    async fn call(&self, call: Call) -> ToolResult {
        let search = self.search.clone();
        self.files.run_in_order(&self.order, call, move |files, call| run(files, &search, call)).await
    }
}

fn run(files: &Files, search: &Search, call: &Call) -> ToolResult {
    match call.tool.as_str() {
        "search" => search.run(&call.arguments),
        "query_table" => tables::query(files, &call.arguments),
        "chart" => tables::chart(files, call, None),
        "save_chart" => tables::chart(files, call, Some(call.arguments.text("destination")?)),
        "write_document" => write::document(files, call),
        "edit_document" => write::replace(files, call),
        tool => Err(ToolError::Failed(format!("There is no tool {tool}."))),
    }
}
