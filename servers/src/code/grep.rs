//! The `grep` tool.

use super::Task;
use super::search::{Found, Scope, Search};
use crate::arguments::missing;
use crate::server::{ToolError, ToolResult, text};
use crate::wording::{MAX_REPLY_BYTES, lines, not_searched};

const DEFAULT_LIMIT: usize = 100;
const MAX_CONTEXT: usize = 20;

/// `limit` is left out of the schema to keep it short.
pub(super) async fn grep(task: &Task<'_>) -> ToolResult {
    let arguments = &task.call.arguments;
    let pattern = arguments.optional_text("pattern")?.filter(|pattern| !pattern.is_empty());
    let pattern = pattern.ok_or_else(|| missing("pattern"))?;
    let ignore_case = arguments.flag("ignore_case")?;
    let (search, note) = match Search::regex(&pattern, ignore_case) {
        Ok(search) => (search, ""),
        Err(_) => {
            let search = Search::literal(&pattern, ignore_case).map_err(|error| {
                ToolError::Failed(format!(
                    "The pattern cannot be used ({error}). Give a short one, on one line."
                ))
            })?;
            (search, "[The pattern is not a valid regex, so it was taken as plain text.]")
        }
    };
    let limit = arguments.count("limit")?;
    let search = search.with_context(arguments.count("context")?.unwrap_or(0).min(MAX_CONTEXT));
    let search = search.with_documents(task.files.reader.clone());
    let scope = Scope::all(task.scope()?).with_glob(arguments.filled_text("glob")?)?;

    let found =
        task.blocking(move |workspace| search.run(workspace, &scope, limit.unwrap_or(DEFAULT_LIMIT))).await?;
    let listing = match found.total {
        0 => "No matches. Hidden and ignored files are searched only when path names them.".to_owned(),
        _ => listing(&found, if limit.is_some() { usize::MAX } else { MAX_REPLY_BYTES }),
    };
    text(lines([listing.as_str(), note, &not_searched(&found.unreadable)]))
}

fn listing(found: &Found, room: usize) -> String {
    let (mut listing, mut listed) = (String::new(), 0);
    for hit in &found.hits {
        if listing.len() > room {
            break;
        }
        listing += &format!("{hit}\n");
        listed += usize::from(!hit.is_context);
    }
    match found.total - listed {
        0 => _ = listing.pop(),
        more => {
            listing += &format!(
                "[{more} more matches were left out. Narrow the pattern, path or glob, or pass a larger limit.]"
            )
        }
    }
    listing
}
