//! The `rename_symbol` tool. It never falls back to replacing text, which would rename namesakes too.

use std::collections::BTreeMap;

use gen_lsp_types::{DocumentChange, Edit, Range, TextEdit, WorkspaceEdit};
use levpro_workspace::Rewrite;
use url::Url;

use super::locate::{Definition, Located, locate};
use super::name::Name;
use super::{MAX_MENTIONS, session_for, undefined};
use crate::code::lsp::{Text, is_in_word};
use crate::code::{Task, edit};
use crate::server::{ToolError, ToolResult, text};
use crate::wording::capped;

pub(in crate::code) async fn rename(task: &Task<'_>) -> ToolResult {
    let name = Name::of(task)?;
    let written = task.call.arguments.text("new_name")?;
    let new_name = written.trim().rsplit(['.', ':']).next().unwrap_or_default();
    if new_name.is_empty()
        || new_name.starts_with(|first: char| first.is_numeric())
        || !new_name.chars().all(is_in_word)
    {
        return Err(refusal(format!("{written:?} is not a valid name.")));
    } else if new_name == name.word {
        return Err(refusal("new_name is the same as name."));
    }
    let Located { definitions, notes } = locate(task, &name).await?;
    if !notes.is_empty() {
        return Err(refusal(format!("{}\nUse find_references and edit each place.", notes.join(" "))));
    }
    let Some(first) = definitions.first() else { return Err(refusal(undefined(task, &name).await?)) };

    if first.is_foreign {
        return Err(refusal(format!("It belongs to a library:\n{}", first.heading())));
    }

    let mut session = session_for(task, first, &name.mentions(task, ".").await?.hits).await?;
    let mut params = session.place(&first.path, first.position);
    params["newName"] = new_name.into();
    let answer: Option<WorkspaceEdit> = session.ask("textDocument/rename", params).await?;
    let mut by_file: BTreeMap<String, Vec<TextEdit>> = BTreeMap::new();
    for (uri, edits) in answer.map(text_edits).transpose()?.unwrap_or_default() {
        let path =
            session.path_of(&uri).ok_or_else(|| refusal("That would change files outside the project."))?;
        by_file.entry(path).or_default().extend(edits);
    }
    drop(session);

    // Overloads and overrides are renamed together. A definition that is left is another symbol.
    let is_renamed = |definition: &Definition| {
        let lines = |Range { start, end }: Range| start.line..=end.line;
        by_file.get(&definition.path).is_some_and(|edits| {
            edits.iter().any(|edit| lines(edit.range).contains(&definition.position.line))
        })
    };
    if by_file.is_empty() {
        return Err(refusal(format!("The language server cannot rename this:\n{}", first.heading())));
    } else if !definitions.iter().all(is_renamed) {
        let places =
            capped(definitions.iter().map(Definition::heading).collect(), MAX_MENTIONS, "definitions");
        return Err(refusal(format!(
            "Several symbols have that name. Give one as path, in the form file:line:\n{places}"
        )));
    }
    let mut rewrites = Vec::new();
    for (path, edits) in by_file {
        let old = task.workspace().read_plain_text(&path)?;
        let stale = || refusal(format!("The language server's view of {path} is out of date. Try again."));
        let new = edited(&old, edits, [&name.word, new_name]).ok_or_else(stale)?;
        rewrites.push(Rewrite { path, old, new });
    }
    let report = edit::apply(task, &rewrites).await?;

    // Comments and strings, and uses that the server did not see.
    let left: Vec<String> = name.mentions(task, ".").await?.hits.iter().map(ToString::to_string).collect();
    if left.is_empty() {
        return text(report);
    }
    text(format!("{report}\nThese lines still hold {}:\n{}", name.word, capped(left, MAX_MENTIONS, "lines")))
}

fn refusal(why: impl std::fmt::Display) -> ToolError {
    ToolError::Failed(format!("Nothing was renamed. {why}"))
}

fn text_edits(edit: WorkspaceEdit) -> Result<Vec<(Url, Vec<TextEdit>)>, ToolError> {
    let Some(changes) = edit.document_changes else {
        return Ok(edit.changes.into_iter().flatten().collect());
    };
    let plain = |edit| match edit {
        Edit::TextEdit(edit) => Some(edit),
        _ => None,
    };
    let of_document = |change| match change {
        DocumentChange::TextDocumentEdit(change) => Some((
            change.text_document.text_document_identifier.uri,
            change.edits.into_iter().map(plain).collect::<Option<_>>()?,
        )),
        _ => None,
    };
    let edits: Option<_> = changes.into_iter().map(of_document).collect();
    edits.ok_or_else(|| refusal("That would move files. Use move_file, then edit each use."))
}

/// `None` if edits overlap, or one would replace text that holds neither of the `names`.
fn edited(old: &str, mut edits: Vec<TextEdit>, names: [&str; 2]) -> Option<String> {
    let text = Text::new(old);
    edits.sort_by_key(|edit| (edit.range.start.line, edit.range.start.character));
    edits.dedup();
    let (mut new, mut done) = (String::new(), 0);
    for TextEdit { range, new_text } in edits {
        let (start, end) = (text.offset(range.start), text.offset(range.end));
        let replaced = old.get(start..end)?;
        if range.start != range.end && !names.iter().any(|name| replaced.contains(name)) {
            return None;
        }
        new.extend([old.get(done..start)?, &new_text]);
        done = end;
    }
    Some(new + &old[done..])
}
