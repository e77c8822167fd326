//! Whether a chat has seen a file as it is now. `write_file` would lose whatever it has not.
//!
//! The answer comes from the chat's own texts, so it holds after a restart and needs nothing stored.

use levpro_prompts::hints;
use serde_json::Value;

use crate::turn::context::TurnContext;
use crate::turn::server_ids::FILESYSTEM;
use crate::{Call, CallStatus, Turn};

#[derive(Debug, PartialEq)]
pub(in crate::turn) enum Seen {
    /// Or it has nothing to lose.
    Whole,
    /// Its text is not all that it holds.
    NotText,
    /// In part, or as it was before a change.
    Otherwise,
    Never,
}

pub(in crate::turn) fn seen(cx: &TurnContext<'_>, path: &str) -> Seen {
    let workspace = &cx.workspace;
    match (workspace.resolve(path), workspace.read_plain_text(path)) {
        _ if !workspace.info(path).is_ok_and(|info| info.size > 0) => Seen::Whole,
        (_, Ok(text)) if text.trim().is_empty() => Seen::Whole,
        (Ok(file), Ok(text)) => {
            let is_it = |other: &str| workspace.resolve(other).is_ok_and(|other| other == file);
            seen_in(cx.earlier.iter().chain([&cx.recorder.turn()]), &text, is_it)
        }
        _ => Seen::NotText,
    }
}

/// `is_it` tells whether a path names the file, which now holds `text`.
fn seen_in<'a>(turns: impl Iterator<Item = &'a Turn>, text: &str, is_it: impl Fn(&str) -> bool) -> Seen {
    let (text, unix_text) = (text.trim_end(), text.replace("\r\n", "\n"));
    let (mut was_shown, mut read_bytes) = (false, 0);
    for turn in turns {
        if let Some(context) = turn.context() {
            for source in context.sources.iter().filter(|source| is_it(&source.path)) {
                was_shown = true;
                if context.text.contains(&hints::file(&source.path, &unix_text)) {
                    return Seen::Whole;
                }
            }
        }
        for call in turn.calls().filter(|call| call.server == FILESYSTEM) {
            let Some(result) = call.result.as_ref().filter(|result| result.status == CallStatus::Succeeded)
            else {
                continue;
            };
            let Some(path) = paths_of(call).find(|path| is_it(path)) else { continue };
            let is_whole = match call.tool.as_str() {
                "write_file" => {
                    call.arguments["content"].as_str().is_some_and(|content| content.trim_end() == text)
                }
                "read_multiple_files" => {
                    result.text.split_once(&format!("{path}:\n{text}")).is_some_and(|(_, rest)| is_end(rest))
                }
                "read_text_file" => read_on(text, &mut read_bytes, call, &result.text),
                _ => continue,
            };
            if is_whole {
                return Seen::Whole;
            }
            was_shown = true;
        }
    }
    if was_shown { Seen::Otherwise } else { Seen::Never }
}

fn paths_of(call: &Call) -> impl Iterator<Item = &str> {
    let listed = call.arguments["paths"].as_array().into_iter().flatten();
    listed.chain([&call.arguments["path"]]).filter_map(Value::as_str)
}

/// Adds a page to the first `read_bytes` of `text`, and returns whether that completes it.
fn read_on(text: &str, read_bytes: &mut usize, call: &Call, page: &str) -> bool {
    let skipped = call.arguments["skip_chars"].as_u64().unwrap_or(0) as usize;
    let start = text.char_indices().nth(skipped).map_or(text.len(), |(at, _)| at);
    // A page is cut after blanks, which its note then replaces.
    if !text.get(*read_bytes..start).unwrap_or_default().trim().is_empty() {
        return false;
    }
    let common = levpro_prompts::common_length(&text[start..], page);
    *read_bytes = (*read_bytes).max(start + common);
    start + common == text.len() && is_end(&page[common..])
}

/// Whether what follows a file's text in a result is no more of that text: nothing, a note, or the next file.
fn is_end(rest: &str) -> bool {
    let next = rest.trim_start().lines().next().unwrap_or_default();
    next.is_empty() || next == "---" || (next.starts_with('[') && next.ends_with(".]"))
}
