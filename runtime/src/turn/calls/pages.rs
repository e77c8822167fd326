//! A result that is too long is cut, and the model is told how to read on.
//!
//! The whole is kept as a file in the chat's sandbox. A paging tool of the host's would cost every chat
//! its tokens, or a reread when it joined; a file needs none, and code can work on it too.

use levpro_catalog::Server;
use levpro_prompts::hints;
use levpro_workspace::Editor;

use crate::mcp::tool_alias;
use crate::turn::prepare::Session;
use crate::{Call, Problem};

const READER: (&str, &str) = ("filesystem", "read_text_file");

impl Session<'_> {
    pub(super) async fn first_page(
        &self,
        server: Option<&Server>,
        call: &Call,
        text: String,
        budget: usize,
    ) -> Result<String, Problem> {
        let fitting = self.fitting_bytes(&text, budget).await?;
        if fitting == text.len() {
            return Ok(text);
        }
        let arguments = &call.arguments;
        let source = match server {
            Some(server) if !server.always_on => self.keep(call, &text).map(|path| (path, 0)),
            _ if (&*call.server, &*call.tool) == READER
                && arguments["head"].is_null()
                && arguments["tail"].is_null() =>
            {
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
        let is_project = self.selection.place.is_project;
        let path = format!("{}results/{}.txt", if is_project { ".sandbox/" } else { "" }, call.id);
        let write = || {
            if is_project {
                self.workspace.ensure_sandbox()?;
            }
            Editor::new(&self.workspace, None).write(&path, text)
        };
        write().inspect_err(|error| tracing::warn!("a long result was not kept: {error}")).ok().map(|()| path)
    }
}
