//! Tool calls on cases of the Berkeley Function Calling Leaderboard, with and without the call grammar.
//!
//! The cases are read from `$BFCL_DIR`, or else from `../shared/bfcl`. `$BFCL_SETS` picks some of the sets.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::{env, fs};

use levpro_engine::protocol::{Generate, Grammar, Load, Reply, Request};
use levpro_prompts::{ChatFormat, Conversation, Message, Piece, ToolSpec, compact_schema, texts};
use levpro_tests::levpro_path;
use serde_json::Value;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const MAX_TOKENS: u32 = 200;

fn main() -> Result<()> {
    // `cargo test --all-targets` starts benchmarks too, with no model.
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [model, "--bench"] = arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] else {
        return Ok(());
    };
    let beside_the_project = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/bfcl");
    let folder = env::var_os("BFCL_DIR").map_or_else(beside_the_project, PathBuf::from);
    if !folder.is_dir() {
        println!("Skipped: {} is missing. Set BFCL_DIR.", folder.display());
        return Ok(());
    }

    let mut worker =
        Command::new(levpro_path()).arg("worker").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (requests, replies) = worker.stdin.take().zip(worker.stdout.take()).ok_or("no pipes")?;
    let mut model = Model::load(Pipes { requests, replies: BufReader::new(replies).lines() }, model)?;
    for set in env::var("BFCL_SETS").unwrap_or("simple_python,multiple,irrelevance".into()).split(',') {
        let cases = rows(&folder.join(format!("{set}.jsonl")))?;
        let answers = rows(&folder.join(format!("{set}.answers.jsonl"))).unwrap_or_default();
        let [mut constrained, mut free] = [Tally::default(), Tally::default()];
        for case in &cases {
            let answer = answers.iter().find(|answer| answer["id"] == case["id"]);
            let expected = answer.map(|answer| &answer["ground_truth"][0]);
            let conversation = conversation(case);
            let pieces = model.reply(&conversation, true)?;
            constrained.count(&pieces, &conversation.tools, expected);
            // The grammar starts with a call, so a reply that has none is the same without it.
            let is_words = pieces.iter().all(|piece| matches!(piece, Piece::Text(_)));
            let pieces =
                if is_words && !pieces.is_empty() { pieces } else { model.reply(&conversation, false)? };
            free.count(&pieces, &conversation.tools, expected);
        }
        println!("{set}, {} cases: with the grammar {constrained:?}, without {free:?}", cases.len());
    }
    drop(model);
    worker.wait()?;
    Ok(())
}

fn rows(path: &Path) -> Result<Vec<Value>> {
    Ok(fs::read_to_string(path)?.lines().map(serde_json::from_str).collect::<serde_json::Result<_>>()?)
}

fn conversation(case: &Value) -> Conversation {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let tool = |function: &Value| ToolSpec {
        name: text(&function["name"]),
        description: text(&function["description"]),
        parameters: compact_schema(&function["parameters"]),
    };
    Conversation {
        system: texts::ASSISTANT.trim().to_owned(),
        tools: items(&case["function"]).iter().map(tool).collect(),
        messages: items(&case["question"][0])
            .iter()
            .map(|message| Message::user(text(&message["content"])))
            .collect(),
        thinking: false,
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

#[derive(Debug, Default)]
struct Tally {
    right: usize,
    /// Unreadable, or naming a tool or an argument that does not exist, or lacking a required one.
    malformed: usize,
}

impl Tally {
    /// `expected` maps the right tool to each argument's accepted values. With none, no call is right.
    fn count(&mut self, pieces: &[Piece], tools: &[ToolSpec], expected: Option<&Value>) {
        let attempts: Vec<_> = pieces.iter().filter(|piece| !matches!(piece, Piece::Text(_))).collect();
        self.malformed += usize::from(!attempts.iter().all(|attempt| is_well_formed(attempt, tools)));
        self.right += usize::from(match (expected, &attempts[..]) {
            (None, []) => true,
            (Some(expected), [Piece::Call { name, arguments }]) => {
                expected.get(name).is_some_and(|accepted| matches(arguments, accepted))
            }
            _ => false,
        });
    }
}

fn is_well_formed(attempt: &Piece, tools: &[ToolSpec]) -> bool {
    let Piece::Call { name, arguments: Value::Object(arguments) } = attempt else { return false };
    tools.iter().find(|tool| tool.name == *name).is_some_and(|ToolSpec { parameters, .. }| {
        let mut required = items(&parameters["required"]).iter().filter_map(Value::as_str);
        required.all(|name| arguments.contains_key(name))
            && arguments.keys().all(|name| parameters["properties"].get(name).is_some())
    })
}

/// As the leaderboard does, this overlooks case, spaces and punctuation in texts. `""` accepts absence.
fn matches(given: &Value, accepted: &Value) -> bool {
    let plain = |text: &str| text.to_lowercase().replace([' ', ',', '.', '/', '-', '_', '*', '^'], "");
    match (given, accepted) {
        (Value::Object(given), Value::Object(accepted)) => {
            given.keys().all(|name| accepted.contains_key(name))
                && accepted.iter().all(|(name, values)| {
                    items(values)
                        .iter()
                        .any(|value| given.get(name).map_or(value == "", |given| matches(given, value)))
                })
        }
        (Value::Array(given), Value::Array(accepted)) => {
            given.len() == accepted.len()
                && given.iter().zip(accepted).all(|(given, value)| matches(given, value))
        }
        (Value::String(given), Value::String(accepted)) => plain(given) == plain(accepted),
        (Value::Number(given), Value::Number(accepted)) => given.as_f64() == accepted.as_f64(),
        _ => given == accepted,
    }
}

struct Pipes {
    requests: ChildStdin,
    replies: Lines<BufReader<ChildStdout>>,
}

impl Pipes {
    fn send(&mut self, request: &Request) -> Result<()> {
        Ok(writeln!(self.requests, "{}", serde_json::to_string(request)?)?)
    }

    fn next(&mut self) -> Result<Reply> {
        Ok(serde_json::from_str(&self.replies.next().ok_or("the worker died")??)?)
    }
}

struct Model {
    pipes: Pipes,
    format: ChatFormat,
}

impl Model {
    fn load(mut pipes: Pipes, path: &str) -> Result<Self> {
        pipes.send(&Request::Load(Load { path: path.into(), ..Load::default() }))?;
        let Reply::Loaded(info) = pipes.next()? else { return Err("the model did not load".into()) };
        let format = ChatFormat::detect(info.facts);
        Ok(Self { pipes, format })
    }

    /// Greedy. A reply that goes on in words is stopped, and counts as making no call.
    fn reply(&mut self, conversation: &Conversation, is_constrained: bool) -> Result<Vec<Piece>> {
        const ENOUGH_WORDS: usize = 12;
        let prompt = self.format.render(conversation)?;
        let mut parser = self.format.parser(&prompt, &conversation.tools);
        let grammar = if is_constrained { self.format.call_grammar(&conversation.tools) } else { None };
        self.pipes.send(&Request::Generate(Generate {
            prompt: prompt.text,
            max_tokens: Some(MAX_TOKENS),
            stop: self.format.stop_texts(),
            grammar: grammar.map(|grammar| Grammar { trigger: grammar.trigger, gbnf: grammar.gbnf }),
            ..Generate::default()
        }))?;
        let mut pieces = Vec::new();
        loop {
            match self.pipes.next()? {
                Reply::Text(text) => pieces.extend(parser.push(&text)),
                Reply::Failed(failure) => return Err(failure.into()),
                Reply::Done(_) => break,
                _ => {}
            }
            if pieces.len() == ENOUGH_WORDS {
                self.pipes.send(&Request::Stop)?;
            }
        }
        pieces.extend(parser.finish());
        Ok(pieces)
    }
}
