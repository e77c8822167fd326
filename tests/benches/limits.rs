//! What each kind of input costs at its usual size, at ten times that, and at a hundred times.

#![allow(clippy::unwrap_used, reason = "a benchmark fails as a test does")]

use std::hint::black_box;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use levpro_prompts::{ChatFormat, Conversation, Message, ModelFacts, ToolSpec, compact_schema};
use levpro_runtime::{
    Ask, AttachmentSource, ChatId, Command, DataFolder, Event, Input, ModelChoice, Options, Overrides,
    Preferences, Runtime, TurnEvent,
};
use levpro_tests::{Reply, ScriptedModel, levpro_path, python};
use serde_json::{Value, json};

const RUNS: usize = 5;
/// Answers `big` with as many bytes as it is asked for.
const SERVER: &str = r#"
import json, sys
for line in sys.stdin:
    asked = json.loads(line)
    size = asked.get("params", {}).get("arguments", {}).get("size", 0)
    result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}}
    if asked["method"] == "tools/list": result = {"tools": [{"name": "big", "inputSchema": {"type": "object"}}]}
    if asked["method"] == "tools/call": result = {"content": [{"type": "text", "text": "A line of a result.\n" * (size // 20)}]}
    if "id" in asked: print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], "result": result}), flush=True)
"#;

struct Host {
    runtime: Runtime,
    events: mpsc::Receiver<Event>,
    model: ScriptedModel,
}

impl Host {
    fn start(folder: &std::path::Path) -> Self {
        let data = DataFolder::open(folder).unwrap();
        let entry = levpro_catalog::ServerEntry {
            command: Some(python()),
            args: vec!["-c".into(), SERVER.into()],
            ..Default::default()
        };
        levpro_catalog::Catalog::sync(&data).unwrap().add("large", "", entry).unwrap();
        let (sender, events) = mpsc::channel();
        let runtime =
            Runtime::start(Options { home: None, ..Options::new(data, levpro_path()) }, move |event| {
                drop(sender.send(event))
            });
        Self { runtime: runtime.unwrap(), events, model: ScriptedModel::start() }
    }

    /// A whole turn in a new chat, on a model that answers at once.
    fn turn(&self, text: String, attachments: Vec<AttachmentSource>, call: Option<Value>) {
        self.model.clear_replies();
        if let Some(arguments) = call {
            self.model.reply(Reply::call("mcp_large_big", arguments));
        }
        // A long attachment is read in parts, each with a reply.
        for _ in 0..1000 {
            self.model.reply(Reply::text("Noted."));
        }
        self.ask(ChatId::random(), text, attachments);
    }

    /// The median time of a short turn in `chat`, over that many more of them.
    fn converse(&self, chat: &ChatId, turns: usize) -> Duration {
        let timed = |number| {
            self.model.clear_replies();
            self.model.clear_requests();
            // The second reply is for a summary, should the chat be compacted.
            self.model.reply(Reply::text("Noted.")).reply(Reply::text("Noted."));
            let start = Instant::now();
            self.ask(chat.clone(), format!("This is message {number}."), Vec::new());
            start.elapsed()
        };
        let mut times: Vec<Duration> = (0..turns).map(timed).collect();
        times.sort();
        times[turns / 2]
    }

    fn ask(&self, chat: ChatId, text: String, attachments: Vec<AttachmentSource>) {
        let overrides = Overrides {
            model: Some(ModelChoice::Endpoint {
                url: self.model.url().into(),
                model: Some("scripted".into()),
            }),
            servers: Some(["large".to_owned()].into()),
            allowed_servers: ["large".to_owned()].into(),
            ..Overrides::default()
        };
        let ask =
            Ask { input: Input::Message { text, attachments }, overrides, ..Ask::message(chat, None, "") };
        self.runtime.send(Command::Ask(Box::new(ask)));
        for event in &self.events {
            match event {
                Event::Turn { event: TurnEvent::Done(_), .. } => return,
                Event::Turn { event: TurnEvent::CallFinished { result, .. }, .. } => {
                    assert!(result.text.starts_with("A line"), "{result:?}")
                }
                Event::Turn { event: TurnEvent::Error(error), .. }
                | Event::Answered { result: Err(error), .. } => panic!("{error}"),
                _ => {}
            }
        }
    }
}

fn measure(name: &str, usual: usize, unit: &str, work: impl Fn(usize)) {
    let median = |size| {
        let mut times: Vec<Duration> = (0..RUNS).map(|_| (Instant::now(), work(size)).0.elapsed()).collect();
        times.sort();
        format!("{:.1} ms", times[RUNS / 2].as_secs_f64() * 1e3)
    };
    println!(
        "| {name} | {usual} {unit} | {} |",
        [1, 10, 100].map(|factor| median(usual * factor)).join(" | ")
    );
}

fn prose(kilobytes: usize) -> String {
    (0..kilobytes * 25).map(|number| format!("Sentence {number:07} says very little too.\n")).collect()
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let host = Host::start(folder.path());
    println!("| Input | Usual size | Usual | 10 times | 100 times |\n|---|---|---|---|---|");
    measure("Message", 10, "kB", |size| host.turn(prose(size), Vec::new(), None));
    measure("Attachment", 200, "kB", |size| {
        host.turn(
            "Sum it up".into(),
            vec![AttachmentSource::Bytes { name: "a.txt".into(), bytes: prose(size).into() }],
            None,
        )
    });
    measure("Result", 100, "kB", |size| {
        host.turn("Fetch it".into(), Vec::new(), Some(json!({ "size": size * 1000 })))
    });

    let template = include_str!("../../prompts/tests/formats/templates/hermes.jinja");
    let format =
        ChatFormat::detect(ModelFacts { chat_template: Some(template.into()), ..ModelFacts::default() });
    measure("Schema", 20, "properties", |size| {
        let choice = json!({ "anyOf": [{ "enum": ["a", "b"] }, { "enum": ["c"] }] });
        let properties: Value = (0..size).map(|number| (format!("p{number}"), choice.clone())).collect();
        let parameters = compact_schema(&json!({ "properties": properties }));
        black_box(format.call_grammar(&[ToolSpec {
            name: "tool".into(),
            description: String::new(),
            parameters,
        }]));
    });
    measure("Template", 50, "messages", |size| {
        let reply = Message::Assistant { text: prose(1), reasoning: String::new(), calls: Vec::new() };
        let messages = [Message::user(prose(1)), reply].into_iter().cycle().take(size + 1).collect();
        black_box(format.render(&Conversation { messages, ..Conversation::default() }).unwrap());
    });

    let age = |name: &str| {
        let chat = ChatId::random();
        let [early, _, late] = [100, 1900, 100].map(|turns| host.converse(&chat, turns));
        println!("{name}, a turn takes {early:.1?} in a new chat, and {late:.1?} after 2,000 turns.");
        (early, late)
    };
    // Such an endpoint has to be sent the whole chat, so its turns cannot but grow.
    age("With no context size");
    let preferences = Preferences { context_size: Some(8192), ..Preferences::default() };
    host.runtime.send(Command::SetPreferences(preferences));
    let (early, late) = age("With a context of 8,192 tokens");
    assert!(late < early * 2, "a long chat costs more than twice as much for each turn");
}
