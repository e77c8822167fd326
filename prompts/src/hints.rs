//! What the host itself says to the model in the course of a turn. Each hint names the next step.

use serde_json::json;

use crate::ToolSpec;
use crate::signature::signatures;

pub const UNSEEN_PART: &str = "[Something other than text was left out here, since you read only text.]";
pub const CONTINUE: &str = "Continue exactly where you stopped. Do not repeat yourself.";
pub const CANCELLED: &str = "The call was interrupted, and may or may not have taken effect.";
pub const NO_ROWS: &str =
    "No row matches. Check how the table spells the values, or use LIKE with a part of one.";

pub const REPEATED_ROWS: &str =
    "That lists single rows, and names repeat. Use GROUP BY 1, and ORDER BY the sum of the same column.";
pub const BARE_NUMBERS: &str = "That lists many numbers. If one figure is asked for, use sum or avg.";
pub const DENIED: &str =
    "The user denied this call, so nothing ran. Do not try it again. Tell the user what you could not do.";
pub const NO_TOOLS: &str =
    "You have no tools in this chat. Answer in words, and say so if a request needs one.";
pub const READ_ONLY: &str = "Refused: you may only read. Describe the change in your plan instead.";
pub const NO_SUCH_SERVER: &str = "That server is not available. Go on with the tools that you have.";
pub const REVIEW_REPORT: &str =
    "Tell me briefly what the agent replied and which files it changed, or why it failed.";
pub const RESULT_OMITTED: &str = "[This result was dropped to make room.]";
pub const NOTE_TAKER: &str = "You take short, exact notes on one part of a long document.";
pub const CHAT_SUMMARISER: &str = "You sum up the start of a chat for the assistant that goes on with it. Keep the \
    user's aims and wishes, the facts that were found, and the names of files that were changed. Be brief.";
/// A weak model takes up the language of whatever it read last.
pub const ANSWER_IN_RUSSIAN: &str = "[Отвечай по-русски.]";
pub const WRITE_IN_RUSSIAN: &str = "[Текст пиши по-русски.]";
pub const POOR_MATCH: &str = "[The search found nothing on this in the files.]";
pub const DESCRIBE_IMAGE: &str = "Describe this image in detail.";
pub const TRANSCRIBE_IMAGE: &str = "Transcribe all the text in this image.";
pub const SKILL_GOES_ON: &str = "\n[The rest is in SKILL.md.]";
pub const READING_GOES_ON: &str = "The files are read one by one.";
pub const NO_JOB: &str =
    "That is not a job for this tool, or its files were not found. Name them, or use another tool.";
pub const NOTHING_TO_UNDO: &str = "This chat has no file changes to undo.";

const MAX_QUOTE_CHARS: usize = 200;
const MAX_DESCRIBED_SERVERS: usize = 6;
const MAX_PURPOSE_CHARS: usize = 80;

pub fn answer_in_json(schema: &serde_json::Value) -> String {
    format!("Answer with one JSON value that follows this schema: {schema}")
}

pub fn today(date: &str) -> String {
    format!("[{date}]")
}

/// Declares the tools of a server that joins in mid-chat, which spares the model a reread.
pub fn more_tools(tools: &[ToolSpec]) -> String {
    format!("You now also have these tools:\n{}", signatures(tools))
}

/// The host's own tool, by which a model asks for a server that routing missed.
pub const ENABLE_SERVER: &str = "enable_server";

/// `servers` are ids with what each is for. Of many, only the ids are shown, to keep the prompt short.
pub fn enable_server_tool(servers: &[(&str, &str)]) -> ToolSpec {
    let mut description = "Get a server's tools, if yours cannot do the task.".to_owned();
    if servers.len() <= MAX_DESCRIBED_SERVERS {
        for (id, purpose) in servers {
            description += &format!(" {id}: {}.", clip(purpose, MAX_PURPOSE_CHARS));
        }
    }
    let ids: Vec<&str> = servers.iter().map(|(id, _)| *id).collect();
    let properties = json!({ "id": { "type": "string", "enum": ids } });
    let parameters = json!({ "type": "object", "properties": properties, "required": ["id"] });
    ToolSpec { name: ENABLE_SERVER.to_owned(), description, parameters }
}

/// The host's own tool, which takes back the latest changes.
pub const UNDO: &str = "undo_changes";

pub fn undo_tool() -> ToolSpec {
    let description = "Take back the file changes of your previous reply, if the user asks.".to_owned();
    ToolSpec { name: UNDO.to_owned(), description, parameters: json!({ "type": "object", "properties": {} }) }
}

/// Tells of an undo or a redo of what was done for `request`.
pub fn reversal(request: &str, is_undone: bool) -> String {
    let what = if is_undone { "undone, so the files are as before it" } else { "made again" };
    format!("[The file changes for {:?} were {what}.]", clip(request, MAX_QUOTE_CHARS))
}

pub fn calls_skipped(count: usize) -> String {
    format!(
        "Your last {count} call(s) were not run, because a turn allows no more. Tell me what is left undone."
    )
}

pub fn server_enabled(tools: &[ToolSpec]) -> String {
    let names: Vec<&str> = tools.iter().map(|tool| tool.name.as_str()).collect();
    format!("You can now call {}.", names.join(", "))
}

pub fn unknown_tool(name: &str, closest: &[&str]) -> String {
    let name = clip(name, MAX_QUOTE_CHARS);
    format!(
        "There is no tool {name} here. Call one of your tools, such as {}, or answer without one.",
        closest.join(", ")
    )
}

pub fn malformed_call(problem: &str) -> String {
    format!("Your tool call could not be read: {problem}. Send it again in the right format.")
}

pub fn answer_now(request: &str) -> String {
    format!(
        "Call no more tools. Using what you have, reply in plain words to my request: {}",
        clip(request, MAX_QUOTE_CHARS)
    )
}

/// The first `kept` bytes of a result that is too long, and how to get the rest.
pub fn cut_result(text: &str, kept: usize) -> String {
    let start = &text[..text.floor_char_boundary(kept)];
    format!(
        "{}\n[Cut to fit: {} of {} lines and {} of {} bytes are shown. For the rest, ask for a smaller part.]",
        start.trim_end(),
        start.lines().count(),
        text.lines().count(),
        start.len(),
        text.len(),
    )
}

/// Stands in for the turns that no longer fit.
pub fn summary_of_start(summary: &str) -> String {
    format!("[The start of this chat is left out. In short:\n{summary}]")
}

pub fn attachment(name: &str, text: &str) -> String {
    framed("attachment", &format!(" name={name:?}"), text)
}

pub fn folder_map(map: &str) -> String {
    framed("folder", "", map)
}

pub fn file(path: &str, text: &str) -> String {
    framed("file", &format!(" path={path:?}"), text)
}

/// Part of a file.
pub fn excerpt(path: &str, text: &str) -> String {
    framed("excerpt", &format!(" path={path:?}"), text)
}

pub fn never_seen(path: &str) -> String {
    format!(
        "{path} was not written: it exists, and you have not read it. Read it with read_text_file first, change part \
         of it with edit_file, or write to a new name."
    )
}

pub fn seen_otherwise(path: &str) -> String {
    format!(
        "{path} was not written: it has changed since you saw it, or you saw only part of it. Read all of it again with \
         read_text_file, or change part of it with edit_file."
    )
}

pub fn unreadable_file(path: &str, problem: &str) -> String {
    format!("[{path:?} cannot be shown. {problem}]")
}

/// A tool's result, for a model that is told of no tools.
pub fn result(text: &str) -> String {
    framed("result", "", text)
}

/// The text must not be able to end its own frame.
pub(crate) fn framed(tag: &str, attributes: &str, text: &str) -> String {
    let text = text.trim_end().replace(&format!("</{tag}"), &format!("< /{tag}"));
    format!("<{tag}{attributes}>\n{text}\n</{tag}>")
}

/// What tells a job's two files apart.
pub const JUST_WRITTEN: &str = "the new file, just written";
pub const ITS_SOURCE: &str = "the original";

/// The exchange before a led request, which "that" and "it" refer to.
pub fn previous_exchange(request: &str, reply: &str) -> String {
    format!(
        "Before, I asked: {}\nYou replied: {}",
        clip(request, MAX_QUOTE_CHARS),
        clip(reply, MAX_QUOTE_CHARS)
    )
}

/// The same for a query, which a follow-up revises.
pub fn previous_query(request: &str, sql: &str) -> String {
    format!("Before, I asked: {}\nYou wrote: {sql}", clip(request, MAX_QUOTE_CHARS))
}

/// A request, and the messages that have corrected it since.
pub fn corrected_request(messages: &[String]) -> String {
    request(&messages.join(&format!("\n{}", correction(""))))
}

pub fn correction(text: &str) -> String {
    format!("Then: {text}")
}

pub fn request(text: &str) -> String {
    format!("Request: {text}")
}

pub fn only_this_part(part: &str) -> String {
    format!("Now only this part of my message: {part}")
}

pub fn language_of_request(language: &str) -> String {
    format!("Write it in {language}, unless the request names another language.")
}

pub fn write_again(correction: &str) -> String {
    format!("Write all of it again, with this change: {correction}")
}

pub fn counted_rows(column: &str) -> String {
    format!("That counts rows. If the request is about how much {column} there is, use sum.")
}

pub fn no_such_join(equation: &str) -> String {
    format!("{equation} is not among the joins that are listed.")
}

pub fn not_asked_for(name: &str, message: &str) -> String {
    format!("Nobody asked about {name}. Take all the rows.\n{}", request(message))
}

pub fn unsummed_groups(column: &str) -> String {
    format!("Select only what is grouped by, and sum({column}).")
}

pub fn try_again(problem: &str) -> String {
    format!("{}\nThat failed. Correct it.", result(problem))
}

pub fn attached_image(name: &str) -> String {
    format!("[The image {name:?} is attached. If you cannot see it, say so.]")
}

/// What was seen in a picture, for a model that cannot see.
pub fn described_image(name: &str, text: &str) -> String {
    framed("image", &format!(" name={name:?}"), text)
}

/// The address comes first, and the host finds it there again.
pub fn web_page(url: &str, text: &str) -> String {
    format!("{url}\n{}", framed("page", "", text))
}

pub fn notes(notes: &[String]) -> String {
    format!("Earlier I asked you to remember:\n{}", framed("notes", "", &notes.join("\n")))
}

pub fn skill(name: &str, instructions: &str, files: &[String]) -> String {
    let files = if files.is_empty() { String::new() } else { format!("\nIts files: {}", files.join(", ")) };
    format!(
        "Follow these instructions exactly:\n{}{files}",
        framed("skill", &format!(" name={name:?}"), instructions)
    )
}

pub fn attachment_in_workspace(path: &str) -> String {
    format!("[Tools and code can open it as {path:?}.]")
}

pub fn rest_in_file(lines: usize) -> String {
    format!("[Only its start is shown. It has {lines} lines, so never count or add from this.]")
}

pub fn attachment_in_notes(name: &str) -> String {
    format!("[The file {name:?} is attached. It is too long to show, so notes on it follow.]")
}

pub fn take_notes(name: &str, part: &str, request: &str) -> String {
    format!(
        "{}\n\nWrite down what this part says that helps with the following request, and nothing else: {request}",
        attachment(name, part)
    )
}

pub fn notes_on_attachment(name: &str, notes: &str, request: &str) -> String {
    format!(
        "Notes on all parts of the file:\n{}\n\n{}",
        attachment(name, notes),
        clip(request, MAX_QUOTE_CHARS)
    )
}

/// At most `limit` characters, ending in an ellipsis if some were dropped.
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some(_) => text.chars().take(limit.saturating_sub(1)).collect::<String>().trim_end().to_owned() + "…",
        None => text.to_owned(),
    }
}
