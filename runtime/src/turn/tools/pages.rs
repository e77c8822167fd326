//! A result that is too long is cut, and the model is told how to read on.
//!
//! The whole is kept as a file in the chat's sandbox. A paging tool of the host's would cost every chat
//! its tokens, or a reread when it joined; a file needs none, and code can work on it too.

use levpro_prompts::hints;
use levpro_workspace::Editor;

use super::Tools;
use crate::mcp::tool_alias;
use crate::turn::server_ids::FILESYSTEM;
use crate::{Call, Error};

const READER: (&str, &str) = (FILESYSTEM, "read_text_file");

impl Tools<'_> {
    pub(super) async fn first_page(&self, call: &Call, text: String, budget: usize) -> Result<String, Error> {
        let fitting = self.model.fitting_bytes(&text, budget).await?;
        if fitting == text.len() {
            return Ok(text);
        }
        // A led model has no tool to read on with.
        if self.model.is_led() {
            return Ok(hints::cut_result(&text, fitting));
        }
        let arguments = &call.arguments;
        let is_given = |name: &str| !arguments[name].is_null() && arguments[name] != 0;
        let source = match self.cx.catalog.get(&call.server) {
            Some(server) if !server.always_on => self.keep(call, &text).map(|path| (path, 0)),
            _ if (&*call.server, &*call.tool) == READER && !is_given("head") && !is_given("tail") => {
                let skipped = &arguments["skip_chars"];
                let skipped = skipped.as_u64().or_else(|| skipped.as_str()?.parse().ok()).unwrap_or(0);
                arguments["path"].as_str().map(|path| (path.to_owned(), skipped))
            }
            _ => None,
        };
        let page = hints::cut_result(&text, fitting);
        let Some((path, skipped)) = source else { return Ok(page) };
        let (reader, next) =
            (tool_alias(READER.0, READER.1), skipped + text[..fitting].chars().count() as u64);
        Ok(format!("{page}\n[To read on, call {reader} with path={path:?} and skip_chars={next}.]"))
    }

    /// The file's path in the workspace.
    fn keep(&self, call: &Call, text: &str) -> Option<String> {
        let is_project = self.cx.root.is_project;
        let path = self.cx.root.kept_result(&call.id);
        let write = || {
            if is_project {
                self.cx.workspace.ensure_sandbox()?;
            }
            Editor::new(&self.cx.workspace, None).write(&path, text)
        };
        write().inspect_err(|error| tracing::warn!("a long result was not kept: {error}")).ok().map(|()| path)
    }
}
