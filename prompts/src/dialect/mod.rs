//! The ways in which families of models call tools, one module each.

mod gemma;
mod harmony;
mod hermes;
mod llama3;
mod mistral;
mod qwen_xml;
mod untrained;

pub(crate) use untrained::Untrained;

use crate::chat::Chat;
use crate::reply::{CallError, Mode, ParsedCall, Scan, Switch};
use crate::template::Template;
use crate::{CallGrammar, FormatError, Sampling, ToolSpec};

/// All text reaches a dialect defused, and what it reads is restored afterwards.
pub(crate) trait Dialect: Sync {
    fn name(&self) -> &'static str;

    fn sampling(&self) -> Sampling;

    /// Texts with a meaning in this dialect, whether or not the vocabulary has special tokens for them.
    fn markers(&self) -> &'static [&'static str];

    /// What ends a reply, beside the model's end token.
    fn stop_texts(&self) -> &'static [&'static str] {
        &[]
    }

    fn render(&self, chat: &Chat, template: &Template) -> Result<String, FormatError>;

    /// There is at least one tool.
    fn call_grammar(&self, tools: &[ToolSpec]) -> CallGrammar;

    /// As [`Self::call_grammar`], for a reply that must be a call.
    fn forced_call_grammar(&self, tools: &[ToolSpec]) -> CallGrammar {
        self.call_grammar(tools)
    }

    /// What a model writes before the words of its answer.
    fn answer_opening(&self) -> &'static str {
        ""
    }

    /// The mode in which a reply starts, and goes on after a call.
    fn first_mode(&self) -> Mode {
        Mode::Start
    }

    fn switches(&self) -> &'static [Switch];

    /// Asked after every character of a call, so it may look only at the end of `raw`.
    fn ends_call(&self, raw: &str, scan: &mut Scan) -> bool;

    /// `raw` starts with the marker that opened the call, and may be cut short.
    fn read_calls(&self, raw: &str, tools: &[ToolSpec]) -> Result<Vec<ParsedCall>, CallError>;
}

/// How a call in a notation other than JSON begins, by which it is known in another family's reply.
pub(crate) struct Head {
    /// The tool's name follows it.
    pub(crate) text: &'static str,
    /// One of these characters follows the name.
    pub(crate) after_name: &'static str,
    /// Reads the call, from `text` on.
    pub(crate) dialect: &'static dyn Dialect,
}

pub(crate) static HEADS: [Head; 4] = [gemma::HEAD, harmony::HEAD, mistral::HEAD, qwen_xml::HEAD];

/// The dialect that a template seems to speak. An empty one leaves it to the architecture.
pub(crate) fn recognise(template: &str, architecture: &str) -> Option<&'static dyn Dialect> {
    gemma::recognise(template, architecture)
        .or_else(|| harmony::recognise(template))
        .or_else(|| mistral::recognise(template))
        .or_else(|| qwen_xml::recognise(template))
        .or_else(|| hermes::recognise(template))
        .or_else(|| llama3::recognise(template))
}

/// A grammar's trigger fires in a thought too, so a call may open there.
const ANYWHERE: &[Mode] = &[Mode::Start, Mode::Text, Mode::Thought, Mode::Header];

/// `raw` without the markers around it. The closing one may be missing.
fn between<'a>(open: &str, raw: &'a str, close: &str) -> &'a str {
    let body = raw.strip_prefix(open).unwrap_or(raw);
    body.strip_suffix(close).unwrap_or(body)
}
