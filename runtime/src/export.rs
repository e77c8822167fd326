//! A chat as a document.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use levpro_documents::write::{Paged, Passage, illustrated};
use serde_json::{Value, json};

use crate::{Call, Chat, EndReason, Entry, ExportFormat, Turn};

const JSON_VERSION: u32 = 1;

impl Chat {
    pub fn as_json(&self) -> String {
        format!("{:#}\n", self.to_json())
    }

    pub fn as_markdown(&self) -> String {
        let blocks =
            [format!("# {}", self.summary.title)].into_iter().chain(self.turns.iter().flat_map(blocks));
        blocks.collect::<Vec<_>>().join("\n\n") + "\n"
    }

    /// A DOCX or PDF file holds what was said and drawn, or `only` one reply. The error is a reason.
    pub(crate) fn export(&self, format: ExportFormat, only: Option<&Turn>) -> Result<Vec<u8>, String> {
        let format = match format {
            ExportFormat::Json => return Ok(self.as_json().into()),
            ExportFormat::Markdown => return Ok(self.as_markdown().into()),
            ExportFormat::Docx => Paged::Docx,
            ExportFormat::Pdf => Paged::Pdf,
        };
        let exchange = |turn: &Turn| {
            let lines = turn.message.text.lines().map(str::trim).filter(|line| !line.is_empty());
            let message = Vec::from_iter(lines.map(|line| format!("> **{}**", literal(line)))).join("\n");
            [Passage::Markdown(message)].into_iter().chain(passages(turn))
        };
        let title = Passage::Markdown(format!("# {}", literal(&self.summary.title)));
        let all = || [title].into_iter().chain(self.turns.iter().flat_map(exchange)).collect();
        illustrated(format, only.map_or_else(all, passages))
    }

    /// Programs rely on the kinds of entry in this version of the format, so later ones stand apart.
    fn to_json(&self) -> Value {
        let mut chat = json!(self);
        for (position, turn) in self.turns.iter().enumerate() {
            let is_later_kind = |entry: &&Entry| {
                matches!(
                    entry,
                    Entry::Context(_)
                        | Entry::Compaction(_)
                        | Entry::Reversal(_)
                        | Entry::Echo(_)
                        | Entry::Job(_)
                )
            };
            let (later, entries): (Vec<_>, Vec<_>) = turn.entries.iter().partition(is_later_kind);
            chat["turns"][position]["entries"] = json!(entries);
            if !later.is_empty() {
                chat["turns"][position]["host_entries"] = json!(later);
            }
        }
        json!({ "version": JSON_VERSION, "chat": chat })
    }
}

fn passages(turn: &Turn) -> Vec<Passage> {
    let mut passages = Vec::new();
    for entry in &turn.entries {
        match entry {
            Entry::Text(text) => passages.push(Passage::Markdown(text.clone())),
            Entry::Call(call) => {
                let images = call.result.iter().flat_map(|result| &result.images);
                passages.extend(
                    images
                        .filter_map(|image| BASE64_STANDARD.decode(&*image.base64).ok())
                        .map(Passage::Picture),
                );
            }
            _ => {}
        }
    }
    passages
}

/// The user's words are no Markdown.
fn literal(text: &str) -> String {
    text.chars()
        .flat_map(|letter| letter.is_ascii_punctuation().then_some('\\').into_iter().chain([letter]))
        .collect()
}

fn blocks(turn: &Turn) -> Vec<String> {
    let mut blocks = vec!["## User".to_owned(), turn.message.text.clone()];
    blocks
        .extend(turn.message.attachments.iter().map(|attachment| format!("*Attached: {}*", attachment.name)));
    blocks.push("## Assistant".to_owned());
    blocks.extend(turn.entries.iter().filter_map(|entry| match entry {
        Entry::Text(text) => Some(text.trim().to_owned()),
        Entry::Call(call) => Some(call_block(call)),
        Entry::Notice(notice) => Some(format!("> {notice}")),
        Entry::Error(error) => Some(format!("> Error: {error}")),
        Entry::Agent(run) => Some(format!("*Agent: {}*", run.agent)),
        Entry::Plan(items) => Some(items.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")),
        Entry::Context(context) if !context.sources.is_empty() => {
            Some(format!("*Sources: {}*", context.paths().join(", ")))
        }
        Entry::Context(_)
        | Entry::Reasoning(_)
        | Entry::Hint(_)
        | Entry::Compaction(_)
        | Entry::Reversal(_)
        | Entry::Echo(_)
        | Entry::Job(_) => None,
    }));
    blocks.extend(match turn.outcome.as_ref().map(|outcome| outcome.reason) {
        Some(EndReason::Stop | EndReason::Error) => None,
        Some(EndReason::Length) => Some("*The reply was cut at the token limit.*".to_owned()),
        Some(EndReason::Cancelled) => Some("*The reply was stopped.*".to_owned()),
        None => Some("*The reply was interrupted, or is still running.*".to_owned()),
    });
    blocks
}

fn call_block(call: &Call) -> String {
    let mut parts = vec![
        format!("**Tool: {} {}**", call.server, call.tool),
        fenced("json", &format!("{:#}", call.arguments)),
    ];
    parts.extend(call.result.iter().map(|result| fenced("text", &result.text)));
    parts.join("\n\n")
}

/// The fence is longer than any run of backticks inside, so the text cannot close it.
pub(crate) fn fenced(language: &str, text: &str) -> String {
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}
