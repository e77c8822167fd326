//! The code server: search, symbols, precise edits and a terminal for one project.

mod diagnostics;
mod edit;
mod grep;
mod lsp;
mod search;
mod symbols;
mod terminal;

use std::path::Path;
use std::sync::Arc;

use levpro_workspace::{Reversal, Workspace, shown};
use rmcp::model::{CallToolResult, ContentBlock, MetaObject};
use tokio::sync::Mutex;

use self::lsp::{Consent, LanguageServers};
use self::terminal::Terminal;
use crate::environment;
use crate::files::Files;
use crate::resources::Resources;
use crate::server::{self, Call, ServeError, ToolError, ToolResult, Tools, text};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Leaves out the tools that change something.
    pub read_only: bool,
    /// Whether language servers may start for a call that does not say.
    pub language_servers: bool,
}

/// With no journal from the host, edits can be undone for as long as the server runs.
pub fn serve(root: &Path, options: Options) -> Result<(), ServeError> {
    let own_journal;
    let journal = match environment::journal_folder() {
        Some(folder) => folder,
        None => {
            own_journal = tempfile::Builder::new().prefix("levpro-journal-").tempdir()?;
            own_journal.path().join("turns")
        }
    };
    let files = Arc::new(Files::open(root, Some(journal))?);
    let languages = lsp::languages(&environment::language_servers()).map_err(ServeError::LanguageTable)?;
    let mut resources = Resources::default();
    server::serve(Code {
        servers: LanguageServers::new(&files, languages, resources.add("language-servers")),
        terminal: Arc::new(Terminal::new(files.clone(), resources.add("jobs"))),
        editing: Mutex::default(),
        files,
        resources,
        options,
    })
}

struct Code {
    files: Arc<Files>,
    servers: LanguageServers,
    terminal: Arc<Terminal>,
    /// Edits are made one at a time, in the order asked.
    editing: Mutex<()>,
    resources: Resources,
    options: Options,
}

impl Tools for Code {
    const NAME: &str = "levpro-code";
    const LIST: &str = include_str!("tools.json");

    async fn call(&self, call: Call) -> ToolResult {
        match self.run(&call).await {
            Err(ref error @ ToolError::WouldStart(ref command)) => {
                let meta = [("levpro/would-start".to_owned(), command.as_str().into())];
                let refusal = CallToolResult::error(vec![ContentBlock::text(error.to_string())]);
                Ok(refusal.with_meta(Some(MetaObject(meta.into_iter().collect()))))
            }
            reply => reply.map_err(|error| self.files.advise(error, true)),
        }
    }

    fn is_read_only(&self) -> bool {
        self.options.read_only
    }

    fn resources(&self) -> Option<&Resources> {
        Some(&self.resources)
    }

    async fn close(&self) {
        tokio::join!(self.terminal.stop_all(), self.servers.stop_all());
    }
}

impl Code {
    async fn run(&self, call: &Call) -> ToolResult {
        let is_edit = !call.read_only && !["run_command", "job"].contains(&call.tool.as_str());
        let _alone = if is_edit { Some(self.editing.lock().await) } else { None };
        let task = &Task { files: &self.files, servers: &self.servers, options: self.options, call };
        match call.tool.as_str() {
            "grep" => grep::grep(task).await,
            "outline" => symbols::outline(task).await,
            "find_symbol" => symbols::find_symbol(task).await,
            "find_references" => symbols::find_references(task).await,
            "rename_symbol" => symbols::rename(task).await,
            "diagnostics" => diagnostics::list(task).await,
            "replace_lines" => edit::replace_lines(task).await,
            "undo_edit" => edit::reverse(task, Reversal::Undo),
            "redo_edit" => edit::reverse(task, Reversal::Redo),
            "run_command" => self.terminal.run(call).await,
            "job" => self.terminal.manage(call).await,
            "language_servers" => {
                if call.arguments.flag("restart")? {
                    self.servers.stop_all().await;
                }
                text(self.servers.describe())
            }
            tool => Err(ToolError::Failed(format!("There is no tool {tool}."))),
        }
    }
}

/// One call, and what it may use.
struct Task<'a> {
    files: &'a Arc<Files>,
    servers: &'a LanguageServers,
    options: Options,
    call: &'a Call,
}

impl Task<'_> {
    fn workspace(&self) -> &Workspace {
        &self.files.workspace
    }

    /// The path as results show it, whichever way the model wrote it.
    fn relative(&self, path: &str) -> Result<String, ToolError> {
        Ok(shown(&self.workspace().resolve(path)?))
    }

    /// The optional `path` argument. With none, the whole project is meant.
    fn scope(&self) -> Result<String, ToolError> {
        self.relative(self.call.arguments.filled_text("path")?.as_deref().unwrap_or("."))
    }

    /// The running server for a language, in step with the files.
    async fn session(&self, language: lsp::LanguageId) -> Result<lsp::Lease, lsp::Unanswered> {
        let consent = match self.call.meta("levpro/language-servers").map(|said| said.as_str()) {
            None if !self.options.language_servers => Consent::Denied,
            None | Some(Some("allow")) => Consent::Given,
            Some(Some("ask")) => Consent::Unasked,
            Some(_) => Consent::Denied,
        };
        self.servers.lease(language, consent).await
    }

    /// Runs slow work on files off the thread that serves calls.
    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Workspace) -> Result<T, ToolError> + Send + 'static,
    ) -> Result<T, ToolError> {
        let files = self.files.clone();
        tokio::task::spawn_blocking(move || work(&files.workspace)).await?
    }
}
