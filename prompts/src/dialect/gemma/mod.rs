//! Gemma 4: `<|tool_call>call:NAME{city:<|"|>Oslo<|"|>,days:2}<tool_call|>`.
//!
//! The templates in early model files mishandle results and drop some parameters, so the prompt is written
//! here, in the format of Google's template of July 2026.

mod declaration;
mod notation;

use super::{ANYWHERE, Dialect, Head, between};
use crate::chat::{Chat, ModelTurn, Turn};
use crate::grammar::{Grammar, literal};
use crate::reply::{CallError, Mode, ParsedCall, Scan, Switch};
use crate::template::Template;
use crate::{CallGrammar, FormatError, Sampling, ToolSpec};
use notation::{QUOTE, quoted};

const OPEN: &str = "<|tool_call>";
const CLOSE: &str = "<tool_call|>";
const THOUGHT: &str = "<|channel>thought";
const END_THOUGHT: &str = "<channel|>";
const MODEL_TURN: &str = "<|turn>model\n";
const END_TURN: &str = "<turn|>\n";

pub(super) const HEAD: Head =
    Head { text: "call:", after_name: "{", dialect: &Gemma { needs_empty_thought: false } };

struct Gemma {
    /// The larger models think unasked unless their turn opens with an empty thought.
    needs_empty_thought: bool,
}

pub(super) fn recognise(template: &str, architecture: &str) -> Option<&'static dyn Dialect> {
    let is_gemma = template.contains("<|turn>") || template.is_empty() && architecture.starts_with("gemma4");
    let is_large = [r"\n", "\n"].iter().any(|gap| template.contains(&format!("{THOUGHT}{gap}{END_THOUGHT}")));
    let gemma =
        if is_large { &Gemma { needs_empty_thought: true } } else { &Gemma { needs_empty_thought: false } };
    is_gemma.then_some(gemma)
}

fn write_system(prompt: &mut String, chat: &Chat) {
    if !chat.thinking && chat.system.is_empty() && chat.tools.is_empty() {
        return;
    }
    *prompt += "<|turn>system\n";
    if chat.thinking {
        *prompt += "<|think|>\n";
    }
    *prompt += chat.system.trim();
    for tool in &chat.tools {
        *prompt += &format!("<|tool>{}<tool|>", declaration::declare(tool));
    }
    *prompt += END_TURN;
}

/// Text goes before the calls, where the model wrote it. The template would put it after their results.
fn write_reply(prompt: &mut String, reply: &ModelTurn, keep_thought: bool) {
    if keep_thought && !reply.reasoning.is_empty() {
        *prompt += &format!("{THOUGHT}\n{}\n{END_THOUGHT}", reply.reasoning);
    }
    *prompt += reply.text.trim();
    for call in &reply.calls {
        *prompt += &format!("{OPEN}call:{}{}{CLOSE}", call.name, notation::write(&call.arguments));
    }
    for call in &reply.calls {
        let result = quoted(&call.result);
        *prompt += &format!("<|tool_response>response:{}{{value:{result}}}<tool_response|>", call.name);
    }
}

impl Dialect for Gemma {
    fn name(&self) -> &'static str {
        "Gemma 4"
    }

    fn sampling(&self) -> Sampling {
        Sampling::new(1.0, 0.95, 64)
    }

    fn markers(&self) -> &'static [&'static str] {
        &[
            OPEN,
            CLOSE,
            QUOTE,
            END_THOUGHT,
            "<bos>",
            "<|turn>",
            "<|think|>",
            "<|channel>",
            "<|tool>",
            "<tool|>",
            "<tool_response|>",
            "<|image|>",
            "<|audio|>",
            "<|video|>",
        ]
    }

    fn stop_texts(&self) -> &'static [&'static str] {
        &["<turn|>", "<eos>", "<|tool_response>"]
    }

    fn render(&self, chat: &Chat, _: &Template) -> Result<String, FormatError> {
        let mut prompt = String::from("<bos>");
        write_system(&mut prompt, chat);

        // One turn of the model's holds all of its replies up to the user's next message.
        let last_user = chat.turns.iter().rposition(|turn| matches!(turn, Turn::User(_)));
        let mut in_model_turn = false;
        for (index, turn) in chat.turns.iter().enumerate() {
            match turn {
                Turn::User(text) => {
                    prompt += if in_model_turn { END_TURN } else { "" };
                    prompt += &format!("<|turn>user\n{}{END_TURN}", text.trim());
                }
                Turn::Model(reply) => {
                    prompt += if in_model_turn { "" } else { MODEL_TURN };
                    write_reply(&mut prompt, reply, Some(index) > last_user);
                }
            }
            in_model_turn = matches!(turn, Turn::Model(_));
        }

        let after_results = matches!(chat.turns.last(), Some(Turn::Model(reply)) if !reply.calls.is_empty());
        if !after_results {
            prompt += if in_model_turn { END_TURN } else { "" };
            prompt += MODEL_TURN;
            if self.needs_empty_thought && !chat.thinking {
                prompt += &format!("{THOUGHT}\n{END_THOUGHT}");
            }
        } else if chat.thinking {
            prompt += &format!("{THOUGHT}\n");
        }
        Ok(prompt)
    }

    fn call_grammar(&self, tools: &[ToolSpec]) -> CallGrammar {
        let mut grammar = Grammar::new(&notation::NOTATION);
        let call = grammar.any_tool(tools, |grammar, tool| {
            format!("{} {}", literal(&tool.name), grammar.object(&tool.parameters))
        });
        grammar.finish(Some(OPEN), &format!(r#""call:" {call} {}"#, literal(CLOSE)))
    }

    fn switches(&self) -> &'static [Switch] {
        &[
            Switch(ANYWHERE, THOUGHT, Mode::Thought),
            Switch(ANYWHERE, END_THOUGHT, Mode::Start),
            Switch(ANYWHERE, OPEN, Mode::Call),
        ]
    }

    fn ends_call(&self, raw: &str, scan: &mut Scan) -> bool {
        scan.quoted ^= raw.ends_with(QUOTE);
        !scan.quoted && raw.ends_with(CLOSE)
    }

    fn read_calls(&self, raw: &str, _: &[ToolSpec]) -> Result<Vec<ParsedCall>, CallError> {
        let call = between(OPEN, raw, CLOSE).trim().strip_prefix("call:");
        let call = call.ok_or(CallError::Expected("call: before the tool's name"))?;
        let (name, arguments) =
            call.split_at(call.find('{').ok_or(CallError::Expected("its arguments in braces"))?);
        Ok(vec![ParsedCall { name: name.trim().into(), arguments: notation::read(arguments)? }])
    }
}
