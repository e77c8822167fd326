//! Runs a model's own Jinja template, in an environment like that of Python's transformers.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Kwargs, Serde};
use minijinja::{Environment, Error, ErrorKind};
use serde_json::{Value, json};

use crate::chat::{AnsweredCall, Chat, ModelTurn, Turn};
use crate::{FormatError, ModelFacts, json};

pub(crate) const CHATML: &str = "{% for message in messages %}<|im_start|>{{ message.role }}\n\
                                 {{ message.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant{{ '\\n' }}";

const NAME: &str = "chat";
/// Ample for thousands of messages; a template that loops without end is stopped within seconds.
const FUEL: u64 = 20_000_000;
/// A real date in the system text would void every saved state at midnight.
const TODAY: &str = "see the user's message";
/// Stands for the reply that a strict template demands between a tool's result and the user.
const NO_REPLY: &str = "…";
const MOST_INDENT: usize = 8;

pub(crate) struct Template {
    environment: Environment<'static>,
    has_system_role: bool,
    demands_alternation: bool,
}

impl Template {
    /// A template that does not compile fails when it is rendered.
    pub(crate) fn new(source: &str, facts: &ModelFacts) -> Self {
        let mut template = Self {
            environment: environment(source, facts).unwrap_or_default(),
            has_system_role: true,
            demands_alternation: false,
        };
        let run = |messages: &[Value]| template.run(json!({ "messages": messages }));
        let with_system = run(&[message("system", "probe-system"), message("user", "a")]);
        let two_users = run(&[message("user", "a"), message("user", "b")]);
        template.has_system_role = with_system.is_ok_and(|text| text.contains("probe-system"));
        template.demands_alternation = two_users.is_err();
        template
    }

    /// `messages_of` gives a reply, with the results of its calls, in the shape that this template expects.
    pub(crate) fn render(
        &self,
        chat: &Chat,
        messages_of: impl Fn(&ModelTurn) -> Vec<Value>,
    ) -> Result<String, FormatError> {
        let mut messages = Vec::new();
        for turn in &chat.turns {
            match turn {
                Turn::User(text) => messages.push(message("user", text)),
                Turn::Model(reply) => messages.extend(messages_of(reply)),
            }
        }
        if self.demands_alternation {
            messages = alternate(messages);
        }
        match messages.first_mut() {
            _ if chat.system.is_empty() => {}
            Some(first) if !self.has_system_role => {
                first["content"] = format!("{}\n\n{}", chat.system, content(first)).into();
            }
            _ => messages.insert(0, message("system", &chat.system)),
        }

        let mut context = json!({ "messages": messages, "enable_thinking": chat.thinking });
        // gpt-oss cannot stop thinking, only think less.
        if !chat.thinking {
            context["reasoning_effort"] = "low".into();
        }
        if !chat.tools.is_empty() {
            let tools = chat.tools.iter().map(|tool| {
                let function =
                    json!({ "name": tool.name, "description": tool.description, "parameters": tool.parameters });
                json!({ "type": "function", "function": function })
            });
            context["tools"] = tools.collect();
            // SmolLM3's name for them.
            context["xml_tools"] = context["tools"].clone();
        }
        self.run(context).map_err(|error| FormatError::Template(error.to_string()))
    }

    fn run(&self, context: Value) -> Result<String, Error> {
        self.environment.get_template(NAME)?.render(Serde(context))
    }
}

fn environment(source: &str, facts: &ModelFacts) -> Result<Environment<'static>, Error> {
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.set_fuel(Some(FUEL));
    environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    environment.add_filter("tojson", tojson);
    environment.add_function("raise_exception", |problem: String| -> Result<String, Error> {
        Err(Error::new(ErrorKind::InvalidOperation, problem))
    });
    // A template that asks for one field, such as `%d`, means to compute with it.
    environment.add_function("strftime_now", |format: &str| if format.len() == 2 { "10" } else { TODAY });
    environment.add_global("date_string", TODAY);
    environment.add_global("bos_token", facts.bos_token.as_str());
    environment.add_global("eos_token", facts.eos_token.as_str());
    environment.add_global("add_generation_prompt", true);
    // Llama 3 would otherwise word the first question as an order to call a tool.
    environment.add_global("tools_in_user_message", false);
    // `generation` blocks mark the assistant's tokens for training and write nothing.
    let source = source
        .replace(" generation %}", " if true %}")
        .replace(" generation -%}", " if true -%}")
        .replace(" endgeneration ", " endif ");
    environment.add_template_owned(NAME, source)?;
    Ok(environment)
}

/// Unlike Jinja's own filter, this leaves `<`, `>` and `'` as they are.
fn tojson(value: &minijinja::Value, options: Kwargs) -> Result<String, Error> {
    Ok(match options.get::<Option<usize>>("indent")? {
        Some(width) => json::indented(value, width.min(MOST_INDENT)),
        None => json::spaced(value),
    })
}

/// Makes the user and the assistant's answers take turns. Calls and results do not count as turns.
fn alternate(messages: Vec<Value>) -> Vec<Value> {
    let has_calls = |message: &Value| message.get("tool_calls").is_some();
    let mut alternating: Vec<Value> = Vec::new();
    for mut next in messages {
        if next["role"] == "assistant" && content(&next).is_empty() && !has_calls(&next) {
            continue;
        }
        if let Some(last) = alternating.pop_if(|last| last["role"] == next["role"] && last["role"] != "tool")
        {
            next["content"] = format!("{}\n\n{}", content(&last), content(&next)).into();
        } else if next["role"] == "user" && alternating.last().is_some_and(|last| last["role"] == "tool") {
            alternating.push(message("assistant", NO_REPLY));
        }
        alternating.push(next);
    }
    alternating
}

fn content(message: &Value) -> &str {
    message["content"].as_str().unwrap_or_default()
}

pub(crate) fn message(role: &str, content: &str) -> Value {
    json!({ "role": role, "content": content })
}

/// An assistant's message whose calls the template spells out.
pub(crate) fn calls_message(text: &str, calls: &[AnsweredCall]) -> Value {
    let mut message = message("assistant", text);
    if !calls.is_empty() {
        let calls = calls.iter().map(|call| {
            let function = json!({ "name": call.name, "arguments": call.arguments });
            json!({ "id": call.id, "type": "function", "function": function })
        });
        message["tool_calls"] = calls.collect();
    }
    message
}

pub(crate) fn result_message(call: &AnsweredCall) -> Value {
    json!({ "role": "tool", "tool_call_id": call.id, "name": call.name, "content": call.result })
}
