//! A turn's events, as JSON lines for programs or as text for people.

use std::borrow::Borrow;
use std::collections::BTreeSet;
use std::io::{IsTerminal, stderr};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use levpro_runtime::{CallProgress, CallStatus, ChatId, EndReason, Stage, TurnEvent};
use serde_json::{Value, json};

use super::terminal::{note, reveal, say, write_out};
use crate::time_left::TimeLeft;

const MAX_NAMED_FILES: usize = 100;
const MAX_SUMMARY_CHARS: usize = 160;

pub(super) enum Printer {
    Json,
    Text(TextPrinter),
}

#[derive(Default)]
pub(super) struct TextPrinter {
    chat: String,
    /// The answer's last line is not yet ended.
    mid_line: bool,
    status: Option<ProgressBar>,
}

impl Printer {
    pub(super) fn start(&mut self, chat: &ChatId) {
        match self {
            Self::Json => say(json!({ "type": "chat", "id": chat })),
            Self::Text(printer) => printer.chat = chat.to_string(),
        }
    }

    pub(super) fn print(&mut self, event: &TurnEvent) {
        match self {
            Self::Json => {
                if let Some(line) = to_json(event) {
                    say(line);
                }
            }
            Self::Text(printer) => printer.print(event),
        }
    }

    /// People see what a delegated task is doing. Programs get its report, and can export its chat.
    pub(super) fn print_of_child(&mut self, event: &TurnEvent) {
        use TurnEvent::{AgentStarted, ApprovalNeeded, CallFinished, CallStarted, QuestionAsked, Stage};
        if let (
            Self::Text(printer),
            Stage(_)
            | AgentStarted(_)
            | CallStarted(_)
            | CallFinished { .. }
            | ApprovalNeeded(_)
            | QuestionAsked(_),
        ) = (self, event)
        {
            printer.print(event);
        }
    }
}

pub(super) fn route_json(servers: &BTreeSet<String>, cached: bool, ms: u64) -> Value {
    json!({ "type": "route", "servers": servers, "cached": cached, "ms": ms })
}

pub(super) fn error_json(message: &str) -> Value {
    json!({ "type": "error", "message": message })
}

/// Programs rely on these names. Fields and types may be added, and nothing else may change.
fn to_json(event: &TurnEvent) -> Option<Value> {
    Some(match event {
        TurnEvent::Routed { servers, cached, ms } => route_json(servers, *cached, *ms),
        TurnEvent::Context(context) => {
            json!({ "type": "context", "text": context.text, "sources": context.sources })
        }
        TurnEvent::Stage(Stage::Working { done, total, left }) => {
            json!({ "type": "progress", "done": done, "total": total, "seconds_left": left.map(|left| left.as_secs()) })
        }
        TurnEvent::Text(delta) => json!({ "type": "text", "delta": delta }),
        TurnEvent::Reasoning(delta) => json!({ "type": "reasoning", "delta": delta }),
        TurnEvent::CallStarted(call) => json!({
            "type": "tool_call", "id": call.id, "server": call.server, "tool": call.tool, "arguments": call.arguments,
        }),
        TurnEvent::CallUpdated { call, arguments } => {
            json!({ "type": "tool_call_update", "id": call, "arguments": arguments })
        }
        TurnEvent::TextWasReasoning => json!({ "type": "text_was_reasoning" }),
        TurnEvent::Decided { call, decision } => {
            json!({ "type": "approval", "id": call, "decision": decision })
        }
        TurnEvent::CallFinished { call, result } => json!({
            "type": "tool_result", "id": call, "is_error": result.status != CallStatus::Succeeded,
            "text": result.text, "files": result.files,
        }),
        TurnEvent::AgentStarted(run) => json!({
            "type": "agent", "name": run.agent, "session": run.session, "reloaded": run.reloaded,
            "model": run.model, "mode": run.mode, "servers": run.servers,
        }),
        TurnEvent::Plan(items) => json!({ "type": "plan", "items": items }),
        TurnEvent::AgentChanged(files) => json!({ "type": "changed", "files": files }),
        TurnEvent::Delegated { call, child } => json!({ "type": "delegated", "id": call, "chat": child }),
        TurnEvent::Notice(notice) => json!({ "type": "notice", "message": notice.to_string() }),
        TurnEvent::Error(error) => error_json(&error.message),
        TurnEvent::Done(outcome) => json!({
            "type": "done", "reason": outcome.reason, "prompt_tokens": outcome.prompt_tokens,
            "reused_tokens": outcome.reused_tokens, "output_tokens": outcome.output_tokens,
            "first_token_ms": outcome.first_token_ms, "tokens_per_second": outcome.tokens_per_second,
        }),
        _ => return None,
    })
}

impl TextPrinter {
    fn print(&mut self, event: &TurnEvent) {
        match event {
            TurnEvent::Stage(stage) => self.show_status(describe(stage)),
            TurnEvent::Reasoning(_) => self.show_status("Thinking".to_owned()),
            TurnEvent::CallProgress { progress, .. } => self.show_status(describe_progress(progress)),
            TurnEvent::Text(text) => {
                self.status = None;
                write_out(text);
                self.mid_line = !text.ends_with('\n');
            }
            _ => {
                self.status = None;
                if std::mem::take(&mut self.mid_line) {
                    write_out("\n");
                }
                if let Some(remark) = self.remark(event) {
                    note(remark);
                }
            }
        }
    }

    fn remark(&self, event: &TurnEvent) -> Option<String> {
        let chat = &self.chat;
        Some(match event {
            TurnEvent::Routed { servers, .. } if !servers.is_empty() => {
                format!("servers: {}", Vec::from_iter(servers.clone()).join(", "))
            }
            TurnEvent::Context(context) if !context.sources.is_empty() => {
                reveal(&format!("sources: {}", context.paths().join(", ")))
            }
            TurnEvent::CallStarted(call) => {
                summary(&format!("> {} {} {}", call.server, call.tool, call.arguments))
            }
            TurnEvent::CallFinished { result, .. } if result.status == CallStatus::Denied => {
                "  denied".to_owned()
            }
            TurnEvent::CallFinished { result, .. } if result.status != CallStatus::Succeeded => {
                summary(&format!("  failed: {}", result.text))
            }
            TurnEvent::CallFinished { result, .. } if !result.files.is_empty() => result
                .files
                .iter()
                .map(|file| format!("  made {}", file.display()))
                .collect::<Vec<_>>()
                .join("\n"),
            TurnEvent::AgentStarted(run) => {
                let model = run.model.as_ref().map(|model| format!(" ({model})")).unwrap_or_default();
                let servers = if run.servers.is_empty() { "none".to_owned() } else { run.servers.join(", ") };
                format!("agent: {}{model}, servers: {servers}", run.agent)
            }
            TurnEvent::Plan(items) => items.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"),
            TurnEvent::Delegated { child, .. } => format!("  child chat: {child}"),
            TurnEvent::Notice(notice) => format!("note: {notice}"),
            TurnEvent::Error(error) => format!("error: {error}"),
            TurnEvent::Changed(changes) => {
                let paths: Vec<&str> = changes.files.iter().map(|file| file.path.as_str()).collect();
                let changed =
                    format!("changed: {} (`levpro undo --chat {chat}` takes it back)", first_few(&paths));
                let lost = format!("cannot be undone: {}", first_few(&changes.unrecorded));
                let lines = [(changed, paths.len()), (lost, changes.unrecorded.len())];
                Vec::from_iter(lines.into_iter().filter(|(_, count)| *count > 0).map(|(line, _)| line))
                    .join("\n")
            }
            TurnEvent::Done(outcome) => match outcome.reason {
                EndReason::Stop => format!("chat: {chat}"),
                EndReason::Length => format!("note: The reply was cut at the token limit.\nchat: {chat}"),
                EndReason::Cancelled => format!("stopped\nchat: {chat}"),
                EndReason::Error => return None,
            },
            _ => return None,
        })
    }

    /// One line that is rewritten in place, and cleared when it is dropped.
    fn show_status(&mut self, text: String) {
        if stderr().is_terminal() && !self.mid_line {
            let new_line = || ProgressBar::no_length().with_style(ProgressStyle::default_spinner());
            let line = self.status.get_or_insert_with(new_line);
            line.enable_steady_tick(Duration::from_millis(150));
            line.set_message(text);
        }
    }
}

fn first_few(paths: &[impl Borrow<str>]) -> String {
    match paths.split_at_checked(MAX_NAMED_FILES) {
        Some((named, more @ [_, ..])) => format!("{} and {} more", named.join(", "), more.len()),
        _ => paths.join(", "),
    }
}

fn describe(stage: &Stage) -> String {
    match stage {
        Stage::Queued => "Waiting".to_owned(),
        Stage::LoadingModel => "Loading the model".to_owned(),
        Stage::Routing => "Choosing servers".to_owned(),
        Stage::SearchingFolder => "Searching the folder".to_owned(),
        Stage::StartingServers => "Starting servers".to_owned(),
        Stage::StartingAgent => "Starting the agent".to_owned(),
        Stage::AgentWorking => "Working".to_owned(),
        Stage::Reading { left: None } => "Reading".to_owned(),
        Stage::Reading { left: Some(left) } => format!("Reading, {}", time_left(*left)),
        Stage::Working { done, total, left: None } => format!("{} of {total}", done + 1),
        Stage::Working { done, total, left: Some(left) } => {
            format!("{} of {total}, {}", done + 1, time_left(*left))
        }
        Stage::Writing => "Writing".to_owned(),
        Stage::WritingCall { tool, .. } => format!("Writing a call of {tool}"),
    }
}

pub(super) fn time_left(left: Duration) -> String {
    match TimeLeft::of(left) {
        TimeLeft::Seconds(seconds) => format!("about {seconds} s left"),
        TimeLeft::Minutes(minutes) => format!("about {minutes} min left"),
    }
}

fn describe_progress(CallProgress { done, total, message }: &CallProgress) -> String {
    let share = total.filter(|total| *total > 0.0).map(|total| format!("{:.0}% ", 100.0 * done / total));
    let last_line = message.as_deref().and_then(|message| message.trim_end().lines().last());
    summary(&reveal(&format!("{}{}", share.unwrap_or_default(), last_line.unwrap_or("Working"))))
}

fn summary(text: &str) -> String {
    let line = text.replace('\n', " ");
    match line.char_indices().nth(MAX_SUMMARY_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
