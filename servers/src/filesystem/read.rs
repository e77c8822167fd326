//! The tools that return a file's content.

use levpro_documents::{Error, ReadError, has_document_name};
use levpro_workspace::{Decoded, End, Workspace};

use rmcp::model::{CallToolResult, ContentBlock};

use crate::arguments::{Arguments, missing};
use crate::files::Files;
use crate::media;
use crate::server::{ToolError, ToolResult, text};
use crate::wording::MAX_REPLY_BYTES;

const MAX_MEDIA_MIB: u64 = 8;
const MAX_FILES: usize = 100;

/// `encoding` is left out of the schema to keep it short. A note names it when it matters.
pub(super) fn text_file(files: &Files, arguments: &Arguments) -> ToolResult {
    let path = arguments.text("path")?;
    let lines = match (arguments.count("head")?, arguments.count("tail")?) {
        (Some(_), Some(_)) => return Err(ToolError::Usage("Give head or tail, not both.".into())),
        (head, tail) => head.map(|count| (End::Head, count)).or(tail.map(|count| (End::Tail, count))),
    };
    let skip = arguments.count("skip_chars")?.unwrap_or(0);
    let (decoded, is_whole) =
        match files.reader.read(&files.workspace, &path, arguments.filled_text("encoding")?.as_deref()) {
            Err(Error::Workspace(levpro_workspace::Error::TooLarge { .. })) if !has_document_name(&path) => {
                let text = files.workspace.read_end(&path, lines.map_or(End::Head, |(end, _)| end))?;
                (Decoded { text, guess: None }, false)
            }
            Err(Error::Read { source: ReadError::Binary, .. }) if media::mime_type(&path).is_some() => {
                return Err(ToolError::Failed(format!(
                    "{path} is a binary file, not text. Use read_media_file."
                )));
            }
            read => (read?, true),
        };
    let (note, content) = (decoded.note(), decoded.text);
    let wanted = match lines {
        Some((End::Head, count)) => head(&content, count).to_owned(),
        Some((End::Tail, count)) => tail(&content, count).replace("\r\n", "\n"),
        None => content,
    };
    let mut page = page(&wanted, skip, MAX_REPLY_BYTES);
    if !is_whole && wanted.len() > MAX_REPLY_BYTES {
        page.push_str(
            "\n[This file is huge: only one end of it can be read here. Use head or tail, or code.]",
        );
    }
    // In a block of its own, so that the first is still the file's text and no more.
    let blocks = [page].into_iter().chain(note.map(|note| format!("[{note}]")));
    Ok(CallToolResult::success(blocks.map(ContentBlock::text).collect()))
}

pub(super) fn multiple_files(files: &Files, arguments: &Arguments) -> ToolResult {
    let paths = arguments.texts("paths")?;
    if paths.is_empty() {
        return Err(missing("paths"));
    } else if paths.len() > MAX_FILES {
        return Err(ToolError::Usage(format!("Give at most {MAX_FILES} paths at a time.")));
    }
    let mut room = 2 * MAX_REPLY_BYTES;
    let sections =
        paths.iter().enumerate().map(|(index, path)| match files.reader.read(&files.workspace, path, None) {
            Ok(decoded) => {
                // An equal share of what is left, so that a long file cannot crowd out the later ones.
                let page = page(&decoded.text, 0, MAX_REPLY_BYTES.min(room / (paths.len() - index)));
                room = room.saturating_sub(page.len());
                let note = decoded.note().map(|note| format!("[{note}]\n")).unwrap_or_default();
                format!("{path}:\n{page}\n{note}")
            }
            Err(error) => format!("{path}: Error - {}", files.advise(error.into(), true)),
        });
    text(sections.collect::<Vec<_>>().join("\n---\n"))
}

pub(super) fn media_file(workspace: &Workspace, arguments: &Arguments) -> ToolResult {
    let path = arguments.text("path")?;
    let bytes = workspace.read_bytes(&path, MAX_MEDIA_MIB)?;
    let not_media =
        || ToolError::Failed(format!("{path} is not an image or audio file. Use read_text_file."));
    Ok(CallToolResult::success(vec![media::content(media::mime_type(&path).ok_or_else(not_media)?, &bytes)]))
}

/// The offsets of the line ends that have another line after them.
fn line_breaks(text: &str) -> impl DoubleEndedIterator<Item = usize> {
    let text = without_last_break(text);
    let is_break = |&(at, found): &(usize, &str)| found == "\n" || !text[at..].starts_with("\r\n");
    text.match_indices(['\n', '\r']).filter(is_break).map(|(at, _)| at)
}

fn without_last_break(text: &str) -> &str {
    text.strip_suffix("\r\n").or_else(|| text.strip_suffix(['\n', '\r'])).unwrap_or(text)
}

fn head(text: &str, count: usize) -> &str {
    without_last_break(&text[..line_breaks(text).nth(count - 1).map_or(text.len(), |at| at + 1)])
}

fn tail(text: &str, count: usize) -> &str {
    without_last_break(&text[line_breaks(text).nth_back(count - 1).map_or(0, |at| at + 1)..])
}

/// At most `room` bytes of `text` after its first `skip` characters, and how to get the rest.
fn page(text: &str, skip: usize, room: usize) -> String {
    let rest = match text.char_indices().nth(skip) {
        Some((start, _)) => &text[start..],
        None if skip == 0 => "",
        None => {
            return format!(
                "[The text ends after {} characters. Use a smaller skip_chars.]",
                text.chars().count()
            );
        }
    };
    if rest.len() <= room {
        return rest.to_owned();
    }
    let fitting = &rest[..rest.floor_char_boundary(room)];
    let shown = fitting.rfind('\n').filter(|&at| at > room / 2).map_or(fitting, |at| &fitting[..=at]);
    let (next, left) = (skip + shown.chars().count(), rest[shown.len()..].chars().count());
    format!(
        "{shown}\n[{left} more characters were left out. To go on, call read_text_file with skip_chars={next}.]"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_final_line_end_is_not_a_line() {
        for text in ["a\nb\n", "a\nb", "a\r\nb\r\n", "a\rb\r"] {
            assert_eq!((head(text, 1), tail(text, 1)), ("a", "b"), "{text:?}");
            assert_eq!(head(text, 9), tail(text, 9));
        }
    }
}
