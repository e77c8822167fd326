use std::ops::ControlFlow;
use std::path::PathBuf;

use levpro_workspace::Workspace;

use super::{folder, limit};
use crate::arguments::Arguments;
use crate::pattern::Patterns;
use crate::server::{ToolResult, text};
use crate::suggest;
use crate::wording::{self, not_searched};

pub(super) fn search(workspace: &Workspace, arguments: &Arguments) -> ToolResult {
    let (folder, limit) = (folder(arguments)?, limit(arguments)?);
    let pattern = arguments.text("pattern")?;
    let wanted = Patterns::new(std::slice::from_ref(&pattern))?;
    let excluded = Patterns::excluded_by(arguments)?;
    let start = workspace.root().join(workspace.resolve(&folder)?);

    let (mut found, mut left_out) = (Vec::<PathBuf>::new(), 0_usize);
    let unreadable = workspace.walk(&folder, |prefix, entries| {
        entries.retain(|entry| !excluded.matches(prefix, &entry.name));
        for entry in entries.iter().filter(|entry| wanted.matches(prefix, &entry.name)) {
            if found.len() < limit {
                found.push(start.join(format!("{prefix}{}", entry.name)));
            } else {
                left_out += 1;
            }
        }
        ControlFlow::Continue(())
    })?;

    let gaps = not_searched(&unreadable);
    if found.is_empty() {
        // Models often give a word where a glob is wanted.
        let is_word =
            !pattern.contains(['*', '?', '[', '{']) && arguments.texts("excludePatterns")?.is_empty();
        let similar = if is_word { suggest::closest(workspace, &folder, &pattern) } else { Vec::new() };
        let similar: Vec<String> =
            similar.iter().map(|path| start.join(path).display().to_string()).collect();
        return match similar[..] {
            [] => text(wording::lines(["No matches found", &gaps])),
            _ => text(wording::lines(["No matches found. Similar names:", &similar.join("\n"), &gaps])),
        };
    }
    found.sort_unstable();
    let mut lines: Vec<String> = found.iter().map(|path| path.display().to_string()).collect();
    if left_out > 0 {
        lines.push(format!(
            "[{left_out} more matches were left out. Narrow the path or pattern, or pass a larger limit.]"
        ));
    }
    text(wording::lines([lines.join("\n").as_str(), &gaps]))
}
