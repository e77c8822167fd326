//! `replace_lines`, `undo_edit` and `redo_edit`.

use levpro_workspace::{JournalError, Reversal, Rewrite};

use super::Task;
use super::diagnostics::Check;
use super::lsp::Text;
use crate::arguments::missing;
use crate::server::{ToolError, ToolResult, text};
use crate::wording::{fenced_diff, lines};

pub(super) async fn replace_lines(task: &Task<'_>) -> ToolResult {
    let arguments = &task.call.arguments;
    let path = task.relative(&arguments.text("path")?)?;
    let unnumbered = || ToolError::Usage("\"start_line\" must be 1 or more.".into());
    let first = arguments.count("start_line")?.ok_or_else(unnumbered)?;
    arguments.get("end_line").ok_or_else(|| missing("end_line"))?;
    let last = arguments.count("end_line")?.unwrap_or(0);
    let old = task.workspace().read_plain_text(&path)?;
    let new = replaced(&old, first, last, &arguments.text("text")?)
        .map_err(|problem| ToolError::Failed(format!("Nothing was changed in {path}. {problem}")))?;
    if new == old {
        return text("Nothing changed: those lines already hold that text.");
    }
    text(apply(task, &[Rewrite { path, old, new }]).await?)
}

/// Makes the changes as one edit, and reports them with the problems that they bring.
pub(super) async fn apply(task: &Task<'_>, rewrites: &[Rewrite]) -> Result<String, ToolError> {
    let paths: Vec<String> = rewrites.iter().map(|rewrite| rewrite.path.clone()).collect();
    let before = Check::of(task, &paths).await?;
    let diff = task.files.editor(task.call).rewrite(rewrites)?;
    Ok(lines([fenced_diff(&diff), before.news(task, &paths).await]))
}

pub(super) fn reverse(task: &Task<'_>, reversal: Reversal) -> ToolResult {
    let (workspace, turn) = (task.workspace(), task.files.turn(task.call));
    let within = workspace.resolve_entry(&task.call.arguments.filled_text("path")?.unwrap_or_default())?;
    let journal = task.files.journal.as_ref().ok_or(JournalError::NoEdit(reversal))?;
    let files = journal.reverse_edit(reversal, &within, turn, workspace)?.files;
    let paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
    let diff: String = files.iter().map(|file| file.diff.as_str()).collect();
    let done = if reversal == Reversal::Undo { "Undone" } else { "Redone" };
    let heading =
        if paths.is_empty() { format!("{done}.") } else { format!("{done} in {}.", paths.join(", ")) };
    text(lines([heading, if diff.is_empty() { diff } else { fenced_diff(&diff) }]))
}

/// Lines count from 1 and `last` is included, so a `last` just before `first` inserts. The new lines end
/// as those that they replace did, and no text deletes.
fn replaced(old: &str, first: usize, last: usize, new: &str) -> Result<String, String> {
    let text = Text::new(old);
    let count = text.line_count();
    if first > count + 1 {
        return Err(format!("It has {count} lines. To add to its end, use start_line {}.", count + 1));
    } else if last < first - 1 {
        return Err(format!(
            "end_line is before start_line. To insert before line {first}, use end_line {}.",
            first - 1
        ));
    }
    let (start, end) = (first - 1, last.min(count).max(first - 1));
    let ending_near = |line: usize| {
        (0..=line).rev().map(|line| text.ending_of(line)).find(|ending| !ending.is_empty()).unwrap_or("\n")
    };
    let lacks_last_ending = count > 0 && text.ending_of(count - 1).is_empty();

    let mut result = old[..text.start_of(start)].to_owned();
    let new = Text::new(new);
    for index in 0..new.line_count() {
        if index == 0 && start == count && lacks_last_ending {
            result += ending_near(start);
        }
        result += new.line(index);
        if !(index + 1 == new.line_count() && end == count && lacks_last_ending) {
            result += ending_near((start + index).min(end.saturating_sub(1)).max(start));
        }
    }
    Ok(result + &old[text.start_of(end)..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_replaced_inserted_and_deleted_with_the_files_own_endings() {
        let cases = [
            ("a\nb\nc\n", 2, 2, "X", "a\nX\nc\n"),
            ("a\r\nb\r\nc", 2, 2, "X\nY\n", "a\r\nX\r\nY\r\nc"),
            ("a\r\nb\nc\r\n", 1, 2, "X\nY", "X\r\nY\nc\r\n"),
            ("a\nb", 2, 9, "X\nY\n", "a\nX\nY"),
            ("a\nb\n", 1, 0, "X", "X\na\nb\n"),
            ("a\r\nb", 3, 3, "X", "a\r\nb\r\nX"),
            ("a\nb\n", 1, 1, "", "b\n"),
            ("a\nb\n", 1, 1, "\n", "\nb\n"),
            ("", 1, 1, "X", "X\n"),
        ];
        for (old, first, last, new, expected) in cases {
            assert_eq!(replaced(old, first, last, new).unwrap(), expected, "{old:?} {first} {last}");
        }
    }
}
