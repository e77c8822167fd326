//! Turns an agent's updates into the events of an ordinary turn.

use std::path::Path;
use std::sync::Mutex;
use std::time::Instant;

use agent_client_protocol::v1::schema::{
    ContentBlock, EmbeddedResourceResource, PlanEntry, PlanEntryStatus, SessionUpdate, ToolCall,
    ToolCallContent, ToolCallStatus, ToolCallUpdate,
};
use levpro_prompts::hints::clip;
use levpro_workspace::unified_diff;
use serde_json::{Value, json};

use super::Audience;
use super::terminal::Terminals;
use crate::export::fenced;
use crate::sync::Locked;
use crate::{Call, CallResult, CallStatus, Image, Notice, PlanItem, PlanStatus, TurnEvent};

/// The agent has the whole of a result. Ours is only for the user to glance at.
const MAX_RESULT_CHARS: usize = 100_000;
const MAX_TITLE_CHARS: usize = 200;

pub(super) struct Transcript<'a> {
    agent: String,
    root: &'a Path,
    audience: &'a dyn Audience,
    /// In the order in which they began.
    open: Mutex<Vec<OpenCall>>,
    /// The agent's ids of the calls that have ended, of which it may still send updates.
    ended: Mutex<std::collections::HashSet<String>>,
}

struct OpenCall {
    told: ToolCall,
    /// Missing until the call is shown. Agents announce a call before they know its arguments.
    shown: Option<Call>,
    /// What a command has printed, from an agent that streams it beside the protocol, as Codex does.
    printed: String,
    began: Instant,
}

impl<'a> Transcript<'a> {
    pub(super) fn new(agent: &str, root: &'a Path, audience: &'a dyn Audience) -> Self {
        Self { agent: agent.to_owned(), root, audience, open: Mutex::default(), ended: Mutex::default() }
    }

    pub(super) fn follow(&self, update: SessionUpdate, terminals: &Terminals) {
        let event = match update {
            SessionUpdate::AgentMessageChunk(chunk) => TurnEvent::Text(text_of(&chunk.content)),
            SessionUpdate::AgentThoughtChunk(chunk) => TurnEvent::Reasoning(text_of(&chunk.content)),
            SessionUpdate::Plan(plan) => TurnEvent::Plan(plan.entries.into_iter().map(plan_item).collect()),
            SessionUpdate::Notice(notice) => {
                let message =
                    [notice.title].into_iter().chain(notice.description).collect::<Vec<_>>().join(" ");
                TurnEvent::Notice(Notice::AgentSays { agent: self.agent.clone(), message })
            }
            SessionUpdate::ToolCall(call) => {
                self.ended.locked().remove(&*call.tool_call_id.0);
                return self.advance(call.into(), terminals);
            }
            SessionUpdate::ToolCallUpdate(update)
                if !self.ended.locked().contains(&*update.tool_call_id.0) =>
            {
                return self.advance(update, terminals);
            }
            _ => return,
        };
        if !matches!(&event, TurnEvent::Text(text) | TurnEvent::Reasoning(text) if text.is_empty()) {
            self.announce_calls();
            self.audience.emit(event);
        }
    }

    pub(super) fn has_open_call(&self) -> bool {
        !self.open.locked().is_empty()
    }

    /// Shows the calls that were held back.
    pub(super) fn announce_calls(&self) {
        for call in self.open.locked().iter_mut() {
            self.show(call);
        }
    }

    /// The call that a request for permission is about, shown, and with any change that it proposes.
    pub(super) fn call_to_approve(&self, update: ToolCallUpdate) -> (Call, ToolCall) {
        self.with_call(update, |open| {
            let mut call = self.show(open);
            let diffs: String = open.told.content.iter().filter_map(|part| self.diff_of(part)).collect();
            if !diffs.is_empty() {
                call.arguments["diff"] = diffs.into();
            }
            (call, open.told.clone())
        })
    }

    /// Ends one of the agent's calls that was not let run.
    pub(super) fn refuse(&self, told: &ToolCall, call: &Call, result: CallResult) {
        self.open.locked().retain(|open| open.told.tool_call_id != told.tool_call_id);
        self.ended.locked().insert(told.tool_call_id.to_string());
        self.end(call, result);
    }

    /// Shows a call that stands for a request to us.
    pub(super) fn begin(&self, tool: &str, arguments: Value) -> Call {
        self.announce_calls();
        let call = Call::new(Call::OF_AN_AGENT, &self.agent, tool, arguments);
        self.audience.emit(TurnEvent::CallStarted(call.clone()));
        call
    }

    pub(super) fn end(&self, call: &Call, result: CallResult) {
        self.audience.emit(TurnEvent::CallFinished { call: call.id.clone(), result });
    }

    fn advance(&self, update: ToolCallUpdate, terminals: &Terminals) {
        let id = update.tool_call_id.clone();
        let has_ended = self.with_call(update, |open| {
            let status = match open.told.status {
                ToolCallStatus::Completed => CallStatus::Succeeded,
                ToolCallStatus::Failed => CallStatus::Failed,
                ToolCallStatus::Pending if arguments_of(&open.told) == json!({}) => return false,
                _ => {
                    self.show(open);
                    return false;
                }
            };
            self.end(&self.show(open), self.result_of(open, status, terminals));
            true
        });
        if has_ended {
            self.open.locked().retain(|open| open.told.tool_call_id != id);
            self.ended.locked().insert(id.to_string());
        }
    }

    fn with_call<T>(&self, update: ToolCallUpdate, work: impl FnOnce(&mut OpenCall) -> T) -> T {
        let mut open = self.open.locked();
        let at =
            open.iter().position(|call| call.told.tool_call_id == update.tool_call_id).unwrap_or_else(|| {
                open.push(OpenCall {
                    told: ToolCall::new(update.tool_call_id, ""),
                    shown: None,
                    printed: String::new(),
                    began: Instant::now(),
                });
                open.len() - 1
            });
        let printed =
            update.meta.as_ref().and_then(|meta| meta.get("terminal_output_delta")?["data"].as_str());
        if open[at].printed.len() < MAX_RESULT_CHARS {
            open[at].printed += printed.unwrap_or_default();
        }
        let earlier_input = open[at].told.raw_input.clone();
        open[at].told.update(update.fields);
        // opencode tells a call's arguments a few at a time.
        if let (Some(Value::Object(mut all)), Some(Value::Object(latest))) =
            (earlier_input, &mut open[at].told.raw_input)
        {
            all.append(latest);
            *latest = all;
        }
        work(&mut open[at])
    }

    /// With the latest arguments, under the id and the title that it was first shown with.
    fn show(&self, open: &mut OpenCall) -> Call {
        let shown = open.shown.get_or_insert_with(|| {
            let call =
                Call::new(Call::OF_AN_AGENT, &self.agent, &title_of(&open.told), arguments_of(&open.told));
            self.audience.emit(TurnEvent::CallStarted(call.clone()));
            call
        });
        let arguments = arguments_of(&open.told);
        if shown.arguments != arguments {
            shown.arguments = arguments.clone();
            self.audience.emit(TurnEvent::CallUpdated { call: shown.id.clone(), arguments });
        }
        shown.clone()
    }

    fn result_of(&self, open: &OpenCall, status: CallStatus, terminals: &Terminals) -> CallResult {
        let mut result = CallResult::of(status, "");
        let mut texts = Vec::new();
        for part in &open.told.content {
            match part {
                ToolCallContent::Content(part) => match &part.content {
                    ContentBlock::Image(image) => result.images.push(Image {
                        mime_type: image.mime_type.clone(),
                        base64: image.data.as_str().into(),
                    }),
                    other => texts.push(text_of(other)),
                },
                ToolCallContent::Terminal(terminal) => texts.push(terminals.printed(&terminal.terminal_id.0)),
                other => texts.extend(self.diff_of(other).map(|diff| fenced("diff", &diff))),
            }
        }
        texts.retain(|text| !text.is_empty());
        if texts.is_empty() && !open.printed.is_empty() {
            texts.push(open.printed.clone());
        } else if texts.is_empty() {
            let raw = open.told.raw_output.iter().filter(|output| !output.is_null());
            texts.extend(
                raw.map(|output| output.as_str().map_or_else(|| format!("{output:#}"), str::to_owned)),
            );
        }
        CallResult {
            text: clip(&texts.join("\n"), MAX_RESULT_CHARS),
            duration_ms: open.began.elapsed().as_millis() as u64,
            ..result
        }
    }

    fn diff_of(&self, part: &ToolCallContent) -> Option<String> {
        let ToolCallContent::Diff(diff) = part else { return None };
        let path = diff.path.strip_prefix(self.root).unwrap_or(&diff.path);
        Some(unified_diff(&path.to_string_lossy(), diff.old_text.as_deref(), &diff.new_text))
    }
}

/// A title that only repeats a path or a command does not say what is done with it.
fn title_of(call: &ToolCall) -> String {
    let repeats_input =
        arguments_of(call).as_object().is_some_and(|input| input.values().any(|value| *value == *call.title));
    match json!(call.kind) {
        Value::String(kind) if call.title.is_empty() || repeats_input => call.name.clone().unwrap_or(kind),
        _ => clip(&call.title, MAX_TITLE_CHARS),
    }
}

/// Always an object, as those of our own calls are.
fn arguments_of(call: &ToolCall) -> Value {
    match (&call.raw_input, call.locations.first()) {
        (Some(Value::Object(input)), _) if !input.is_empty() => Value::Object(input.clone()),
        (None | Some(Value::Null | Value::Object(_)), Some(location)) => {
            json!({ "path": location.path.to_string_lossy() })
        }
        (None | Some(Value::Null | Value::Object(_)), None) => json!({}),
        (Some(input), _) => json!({ "input": input }),
    }
}

fn text_of(content: &ContentBlock) -> String {
    match content {
        ContentBlock::Text(text) => text.text.clone(),
        ContentBlock::ResourceLink(link) => link.uri.clone(),
        ContentBlock::Resource(embedded) => match &embedded.resource {
            EmbeddedResourceResource::TextResourceContents(resource) => resource.text.clone(),
            _ => "[binary content]".to_owned(),
        },
        _ => "[an image or a sound]".to_owned(),
    }
}

fn plan_item(entry: PlanEntry) -> PlanItem {
    let status = match entry.status {
        PlanEntryStatus::Completed => PlanStatus::Completed,
        PlanEntryStatus::InProgress => PlanStatus::InProgress,
        _ => PlanStatus::Pending,
    };
    PlanItem { text: entry.content, status }
}
