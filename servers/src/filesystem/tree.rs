use std::collections::HashMap;
use std::io;
use std::ops::ControlFlow;

use levpro_workspace::{Entry, EntryKind, Workspace};
use rmcp::model::{CallToolResult, ContentBlock};
use serde::Serialize;

use super::{folder, limit};
use crate::arguments::Arguments;
use crate::pattern::Patterns;
use crate::server::ToolResult;

#[derive(Serialize)]
struct Node {
    name: String,
    r#type: &'static str,
    /// Absent for a folder that was not entered.
    #[serde(skip_serializing_if = "Option::is_none")]
    children: Option<Vec<Node>>,
}

/// When the tree is too large its deepest levels are left out, so that its shape still shows.
pub(super) fn tree(workspace: &Workspace, arguments: &Arguments) -> ToolResult {
    let (excluded, limit) = (Patterns::excluded_by(arguments)?, limit(arguments)?);
    let (mut folders, mut room, mut is_cut) = (HashMap::new(), limit, false);
    workspace.walk(&folder(arguments)?, |prefix, entries| {
        entries.retain(|entry| !excluded.matches(prefix, &entry.name));
        is_cut = entries.len() > room;
        entries.truncate(room);
        room -= entries.len();
        if !is_cut || !entries.is_empty() {
            let subfolders =
                entries.iter().filter(|entry| entry.kind == EntryKind::Folder).cloned().collect();
            folders.insert(prefix.to_owned(), std::mem::replace(entries, subfolders));
        }
        if is_cut { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;

    let json =
        serde_json::to_string(&nodes("", &mut folders).unwrap_or_default()).map_err(io::Error::from)?;
    let note = is_cut.then(|| {
        format!("[Only the top {limit} entries are shown; the rest were left out. Give a subfolder as path, or pass a larger limit.]")
    });
    Ok(CallToolResult::success([json].into_iter().chain(note).map(ContentBlock::text).collect()))
}

fn nodes(prefix: &str, folders: &mut HashMap<String, Vec<Entry>>) -> Option<Vec<Node>> {
    let entries = folders.remove(prefix)?;
    let node = |Entry { name, kind }| match kind {
        EntryKind::Folder => {
            Node { children: nodes(&format!("{prefix}{name}/"), folders), name, r#type: "directory" }
        }
        _ => Node { name, r#type: "file", children: None },
    };
    Some(entries.into_iter().map(node).collect())
}
