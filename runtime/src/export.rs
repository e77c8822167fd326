//! A chat as a document.

use serde_json::{Value, json};

use crate::{Call, Chat, EndReason, Entry, ExportFormat, Turn};

const JSON_VERSION: u32 = 1;

impl Chat {
    pub fn export(&self, format: ExportFormat) -> String {
        match format {
            ExportFormat::Json => format!("{:#}\n", self.to_json()),
            ExportFormat::Markdown => {
                let blocks = [format!("# {}", self.summary.title)]
                    .into_iter()
                    .chain(self.turns.iter().flat_map(blocks));
                blocks.collect::<Vec<_>>().join("\n\n") + "\n"
            }
        }
    }

    /// Programs rely on the kinds of entry in this version of the format, so later ones stand apart.
    fn to_json(&self) -> Value {
        let mut chat = json!(self);
        for (position, turn) in self.turns.iter().enumerate() {
            let is_later_kind = |entry: &&Entry| {
                matches!(
                    entry,
                    Entry::Context(_) | Entry::Compaction(_) | Entry::Reversal(_) | Entry::Echo(_)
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
        | Entry::Echo(_) => None,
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
