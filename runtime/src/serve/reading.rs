//! The parts of a request that the dialects have in common.

use levpro_prompts::{Message, ToolCall, ToolSpec, compact_schema, hints, json_grammar};
use serde::Deserialize;
use serde_json::{Value, json};

use super::failure::Failure;
use crate::model::{Calling, GuestRequest, SamplingParams};

const MOST_STOP_TEXTS: usize = 64;
const MOST_STOP_BYTES: usize = 1000;
/// Claude Code's system prompt starts with such a line. It changes with each request, so no prefix would be reused.
const BILLING_LINE: &str = "x-anthropic-billing-header:";

/// Under the names that any dialect has for them.
#[derive(Deserialize)]
pub(super) struct Options {
    pub(super) stream: Option<bool>,
    max_tokens: Option<u32>,
    max_completion_tokens: Option<u32>,
    pub(super) max_output_tokens: Option<u32>,
    pub(super) temperature: Option<f32>,
    pub(super) top_p: Option<f32>,
    top_k: Option<i32>,
    presence_penalty: Option<f32>,
    seed: Option<i64>,
    #[serde(default, alias = "stop_sequences")]
    stop: Value,
    pub(super) parallel_tool_calls: Option<bool>,
}

impl Options {
    /// A request with no messages yet.
    pub(super) fn begin(&self) -> Result<GuestRequest, Failure> {
        let max_tokens = self.max_output_tokens.or(self.max_completion_tokens).or(self.max_tokens);
        ensure(max_tokens != Some(0), "The limit of tokens must be at least 1.")?;
        let is_within =
            |value: Option<f32>, least, most| value.is_none_or(|value| (least..=most).contains(&value));
        ensure(is_within(self.temperature, 0.0, 2.0), "temperature must be from 0 to 2.")?;
        ensure(is_within(self.top_p, 0.0, 1.0), "top_p must be from 0 to 1.")?;
        ensure(is_within(self.presence_penalty, -2.0, 2.0), "presence_penalty must be from -2 to 2.")?;
        let is_modest = |stop: &Vec<String>| {
            stop.len() <= MOST_STOP_TEXTS && stop.iter().all(|text| text.len() <= MOST_STOP_BYTES)
        };
        let stop = texts(&self.stop).filter(is_modest).ok_or_else(|| {
            Failure::invalid(format!(
                "Give at most {MOST_STOP_TEXTS} stop texts, of at most {MOST_STOP_BYTES} bytes each."
            ))
        })?;
        Ok(GuestRequest {
            sampling: SamplingParams {
                max_tokens,
                temperature: self.temperature,
                top_p: self.top_p,
                top_k: self.top_k,
            },
            presence_penalty: self.presence_penalty,
            // llama.cpp takes the largest seed for none.
            seed: self.seed.map(|seed| seed.rem_euclid(u32::MAX.into()) as u32),
            stop,
            calls_once: self.parallel_tool_calls == Some(false),
            ..GuestRequest::default()
        })
    }
}

impl GuestRequest {
    /// One in mid-chat stays in its place, as the user's words: moving it to the top would spoil the cache.
    pub(super) fn add_system(&mut self, text: &str) {
        let text = match text.strip_prefix(BILLING_LINE) {
            Some(rest) => rest.split_once('\n').unwrap_or_default().1.trim_start(),
            None => text,
        };
        if self.conversation.messages.is_empty() {
            add_paragraph(&mut self.conversation.system, text);
        } else {
            self.conversation.messages.push(Message::user(text));
        }
    }

    pub(super) fn add_message(&mut self, role: &str, text: &str) -> Result<(), Failure> {
        match role {
            "system" | "developer" => self.add_system(text),
            "user" => self.conversation.messages.push(Message::user(text)),
            "assistant" => self.add_to_reply(text, "", None),
            _ => {
                return Err(Failure::invalid(format!(
                    "The role {role:?} is unknown. Use system, user or assistant."
                )));
            }
        }
        Ok(())
    }

    /// Joins the assistant's last message, if nothing has come after that.
    pub(super) fn add_to_reply(&mut self, more_text: &str, more_reasoning: &str, call: Option<ToolCall>) {
        let messages = &mut self.conversation.messages;
        if !matches!(messages.last(), Some(Message::Assistant { .. })) {
            messages.push(Message::said(""));
        }
        if let Some(Message::Assistant { text, reasoning, calls }) = messages.last_mut() {
            add_paragraph(text, more_text);
            add_paragraph(reasoning, more_reasoning);
            calls.extend(call);
        }
    }

    /// `arguments` is an object, or its JSON text.
    pub(super) fn add_call(&mut self, id: &str, name: &str, arguments: &Value) {
        let arguments =
            arguments.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(arguments.clone());
        self.add_to_reply("", "", Some(ToolCall { id: id.to_owned(), name: name.to_owned(), arguments }));
    }

    /// A picture is only mentioned: the client cannot take it out of its history.
    pub(super) fn add_result(&mut self, call_id: &str, content: &Value) {
        let text = |part: &Value| text_of_part(part).unwrap_or_else(|_| hints::UNSEEN_PART.to_owned());
        let text = Vec::from_iter(parts(content).iter().map(text)).join("\n\n");
        let result = Message::ToolResult { call_id: call_id.to_owned(), name: "a tool".to_owned(), text };
        self.conversation.messages.push(result);
    }

    pub(super) fn add_tool(
        &mut self,
        name: &str,
        description: &Value,
        schema: &Value,
    ) -> Result<(), Failure> {
        ensure(!name.is_empty(), "Each tool needs a name.")?;
        let (name, description) = (name.to_owned(), text(description).to_owned());
        self.conversation.tools.push(ToolSpec { name, description, parameters: compact_schema(schema) });
        Ok(())
    }

    /// `name` overrules `mode`.
    pub(super) fn choose_tool(&mut self, mode: &str, name: Option<&str>) -> Result<(), Failure> {
        let tools = &mut self.conversation.tools;
        match (mode, name) {
            (_, Some(name)) => {
                ensure(
                    tools.iter().any(|tool| tool.name == name),
                    "tool_choice names a tool that is not among the tools.",
                )?;
                self.calling = Calling::Named(name.to_owned());
            }
            ("required" | "any", _) => {
                ensure(!tools.is_empty(), "tool_choice demands a call, but there are no tools.")?;
                self.calling = Calling::Required;
            }
            ("none", _) => tools.clear(),
            _ => {
                ensure(matches!(mode, "" | "auto"), "tool_choice must be auto, none, required or one tool.")?
            }
        }
        Ok(())
    }

    /// The grammar holds the model to the schema, but only the prompt can tell it what the fields mean.
    pub(super) fn set_format(&mut self, kind: &Value, schema: &Value) -> Result<(), Failure> {
        let schema = match text(kind) {
            "" | "text" => return Ok(()),
            "json_object" => &json!({ "type": "object" }),
            "json_schema" if schema.is_object() => schema,
            _ => {
                return Err(Failure::invalid(
                    "The format must be text, json_object, or json_schema with a schema.",
                ));
            }
        };
        self.grammar = Some(json_grammar(schema).map_err(Failure::invalid)?);
        add_paragraph(&mut self.conversation.system, &hints::answer_in_json(schema));
        Ok(())
    }

    /// The last step. A reply whose form is laid down has no room for thoughts.
    pub(super) fn finish(mut self, thinks: bool) -> Result<Self, Failure> {
        ensure(
            !self.conversation.messages.is_empty(),
            "There are no messages. Give at least one from the user.",
        )?;
        self.conversation.thinking =
            thinks && self.calling == Calling::Free && self.grammar.is_none() && self.begun.is_none();
        Ok(self)
    }
}

pub(super) fn ensure(holds: bool, refusal: &str) -> Result<(), Failure> {
    holds.then_some(()).ok_or_else(|| Failure::invalid(refusal))
}

/// Empty for what is missing, or no text.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// One text or several. `None` if any is something else.
pub(super) fn texts(value: &Value) -> Option<Vec<String>> {
    parts(value).iter().map(|part| part.as_str().map(str::to_owned)).collect()
}

/// A list's items, or the one thing that stands in its place.
pub(super) fn parts(content: &Value) -> &[Value] {
    match content {
        Value::Array(parts) => parts,
        Value::Null => &[],
        single => std::slice::from_ref(single),
    }
}

pub(super) fn text_of(content: &Value) -> Result<String, Failure> {
    Ok(parts(content).iter().map(text_of_part).collect::<Result<Vec<_>, _>>()?.join("\n\n"))
}

fn text_of_part(part: &Value) -> Result<String, Failure> {
    let document =
        Some(&part["source"]).filter(|source| source["type"] == "text").map(|source| &source["data"]);
    let found = [part, &part["text"], &part["refusal"]].into_iter().chain(document).find_map(Value::as_str);
    found.map(str::to_owned).ok_or_else(|| {
        Failure::invalid(format!(
            "This server takes only text, and no content of type {}. Leave it out.",
            part["type"]
        ))
    })
}

/// Whether an effort of reasoning asks for any.
pub(super) fn is_effort(effort: &Value) -> bool {
    !matches!(text(effort), "" | "none" | "minimal")
}

fn add_paragraph(text: &mut String, more: &str) {
    let gap = if text.is_empty() || more.is_empty() { "" } else { "\n\n" };
    text.extend([gap, more]);
}
