//! The `search` tool.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use levpro_catalog::DataFolder;
use levpro_search::{Found, Searcher};
use rmcp::model::{CallToolResult, ContentBlock};

use crate::arguments::{Arguments, missing};
use crate::server::{ToolError, ToolResult};

const DEFAULT_LIMIT: usize = 5;
const MAX_LIMIT: usize = 50;
/// Hosts give up on a call after a minute or so.
const PATIENCE: Duration = Duration::from_secs(20);

pub(super) struct Search {
    root: PathBuf,
    embeds: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Opened by the first search, so that the other tools leave no index behind.
    searcher: Option<Searcher>,
    embedding: Option<JoinHandle<Result<(), levpro_search::Error>>>,
}

impl Search {
    pub(super) fn new(root: &Path, embeds: bool) -> Self {
        Self { root: root.to_owned(), embeds, state: Mutex::default() }
    }

    pub(super) fn run(&self, arguments: &Arguments) -> ToolResult {
        let query = arguments.filled_text("query")?.ok_or_else(|| missing("query"))?;
        let limit = arguments.count("limit")?.unwrap_or(DEFAULT_LIMIT).min(MAX_LIMIT);
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let mut searcher = state.searcher.take().map_or_else(|| self.open(), Ok)?;
        let mut found = searcher.guarded(|searcher| searcher.search(&query, limit, Some(PATIENCE)))?;
        let waiting = if searcher.has_embedder() {
            searcher.index.unembedded().map_err(levpro_search::Error::from)?.len()
        } else {
            0
        };
        if waiting > 0 {
            found.notes.push(format!("{waiting} passages are as yet searched by their words alone."));
            if self.embeds && state.embedding.as_ref().is_none_or(JoinHandle::is_finished) {
                let mut own = self.open()?;
                // The next search meets the same failure, and reports it.
                state.embedding = Some(thread::spawn(move || own.embed_all(|_, _| true)));
            }
        }
        state.searcher = Some(searcher);
        let mut result = CallToolResult::success(vec![ContentBlock::text(listing(&found))]);
        result.structured_content = serde_json::to_value(found).ok();
        Ok(result)
    }

    fn open(&self) -> Result<Searcher, ToolError> {
        let data = DataFolder::locate().map_err(|error| ToolError::Failed(error.to_string()))?;
        Ok(Searcher::open(&data, &self.root, &std::env::current_exe()?)?)
    }
}

fn listing(found: &Found) -> String {
    let mut parts: Vec<String> = found.hits.iter().map(ToString::to_string).collect();
    if parts.is_empty() {
        parts.push("Nothing was found. Try other words. Hidden and ignored files are not searched.".into());
    }
    parts.extend(found.notes.iter().map(|note| format!("[{note}]")));
    parts.join("\n\n")
}
