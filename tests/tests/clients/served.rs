//! The local API on a scripted worker, and a bare client.

use std::io::{Read, Write};
use std::net::TcpStream;

use levpro_engine::protocol::ModelInfo;
use levpro_prompts::ModelFacts;
use levpro_runtime::{Command, Serving};
use levpro_tests::ScriptedWorker;
use serde_json::{Value, json};

use crate::support::{App, Stage};

pub(crate) struct Served {
    pub(crate) client: Client,
    pub(crate) app: App,
    pub(crate) worker: ScriptedWorker,
    pub(crate) stage: Stage,
}

pub(crate) struct Client {
    pub(crate) url: String,
    pub(crate) key: String,
}

#[derive(Debug)]
pub(crate) struct Answered {
    pub(crate) status: u16,
    pub(crate) body: String,
}

impl Served {
    pub(crate) fn start() -> Self {
        let chat_template =
            Some(include_str!("../../../prompts/tests/formats/templates/hermes.jinja").into());
        let facts = ModelFacts { chat_template, eos_token: "<|im_end|>".into(), ..ModelFacts::default() };
        let worker = ScriptedWorker::start(ModelInfo { facts, context_size: 65_536, ..ModelInfo::default() });
        let stage = Stage::new();
        let mut app = stage.app_spawning(worker.executable(), &[]);
        let model = Some(worker.model_file().display().to_string());
        let serving: Serving = app.execute(Command::Serve { port: Some(0), model }).unwrap();
        Self { client: Client { key: serving.key().to_owned(), url: serving.url }, app, worker, stage }
    }

    pub(crate) fn script_call(&self, name: &str, arguments: &str) {
        self.worker.write(&format!(
            "<tool_call>\n{{\"name\": \"{name}\", \"arguments\": {arguments}}}\n</tool_call>"
        ));
    }

    pub(crate) fn last_prompt(&self) -> String {
        self.worker.requests().pop().unwrap().prompt
    }
}

impl Client {
    pub(crate) fn address(&self) -> &str {
        self.url.trim_start_matches("http://").trim_end_matches("/v1")
    }

    /// In HTTP/1.0, whose answers have no chunks. `headers` replace the usual ones.
    pub(crate) fn open(&self, request: &str, headers: &[(&str, &str)], body: &str) -> TcpStream {
        let (bearer, length) = (format!("Bearer {}", self.key), body.len().to_string());
        let usual = [("Host", self.address()), ("Authorization", &bearer), ("Content-Length", &length)];
        let usual = usual.iter().filter(|(name, _)| headers.iter().all(|(given, _)| given != name));
        let headers =
            String::from_iter(usual.chain(headers).map(|(name, value)| format!("{name}: {value}\r\n")));
        let mut stream = TcpStream::connect(self.address()).unwrap();
        // A body that is refused may not be read to its end.
        let _ = stream.write_all(format!("{request} HTTP/1.0\r\n{headers}\r\n{body}").as_bytes());
        stream
    }

    pub(crate) fn send(&self, request: &str, headers: &[(&str, &str)], body: &str) -> Answered {
        let mut answer = Vec::new();
        let _ = self.open(request, headers, body).read_to_end(&mut answer);
        let answer = String::from_utf8(answer).unwrap();
        Answered {
            status: answer[9..12].parse().unwrap(),
            body: answer.split_once("\r\n\r\n").unwrap().1.to_owned(),
        }
    }

    pub(crate) fn post(&self, route: &str, body: &Value) -> Answered {
        self.send(&format!("POST /v1/{route}"), &[], &body.to_string())
    }
}

impl Answered {
    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        self.body.parse().unwrap_or_else(|_| panic!("{self:?}"))
    }

    pub(crate) fn events(&self) -> Vec<Value> {
        self.body.lines().filter_map(|line| line.strip_prefix("data: ")?.parse().ok()).collect()
    }

    #[track_caller]
    pub(crate) fn assert_refused(&self, status: u16, words: &str) {
        assert!(
            self.status == status && self.json()["error"]["message"].as_str().unwrap().contains(words),
            "{self:?}"
        );
    }
}

/// A request of one message, which both makers' dialects read.
pub(crate) fn asking(text: &str, mut fields: Value) -> Value {
    fields["messages"] = json!([{ "role": "user", "content": text }]);
    fields
}
