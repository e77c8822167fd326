//! A model that says what a test tells it to, behind an OpenAI-compatible endpoint on loopback.

use std::collections::{HashMap, VecDeque};
use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, Uri};
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use tokio_util::sync::{CancellationToken, DropGuard};

/// One answer of the model.
#[derive(Clone, Default)]
pub struct Reply {
    deltas: Vec<Value>,
    calls: usize,
    finish_reason: Option<&'static str>,
    /// In place of the stream.
    raw: Option<(StatusCode, HeaderMap, String)>,
    prompt_tokens: Option<u32>,
    last_words: Option<String>,
    /// The stream stays open after its deltas until this is cancelled.
    held_until: Option<CancellationToken>,
}

impl Reply {
    /// Streamed a word at a time.
    pub fn text(text: &str) -> Self {
        let deltas = text.split_inclusive(' ').map(|word| json!({ "content": word })).collect();
        Self { deltas, ..Self::default() }
    }

    pub fn call(name: &str, arguments: Value) -> Self {
        Self::default().and_call(name, arguments)
    }

    pub fn and_call(self, name: &str, arguments: Value) -> Self {
        self.and_raw_call(name, &arguments.to_string())
    }

    /// The arguments are streamed in two fragments, and need not be JSON.
    pub fn and_raw_call(mut self, name: &str, arguments: &str) -> Self {
        let (index, (start, rest)) = (self.calls, arguments.split_at(arguments.floor_char_boundary(5)));
        let opening = json!({ "index": index, "id": format!("call_{index}"), "function": { "name": name, "arguments": start } });
        let ending = json!({ "index": index, "function": { "arguments": rest } });
        self.deltas.extend([opening, ending].map(|call| json!({ "tool_calls": [call] })));
        Self { calls: index + 1, finish_reason: Some("tool_calls"), ..self }
    }

    pub fn after_thinking(mut self, thought: &str) -> Self {
        self.deltas.insert(0, json!({ "reasoning_content": thought }));
        self
    }

    /// Ends as if it had run into the token limit.
    pub fn cut(self) -> Self {
        Self { finish_reason: Some("length"), ..self }
    }

    pub fn held_until(self, release: &CancellationToken) -> Self {
        Self { held_until: Some(release.clone()), ..self }
    }

    /// These come in the last chunk, and so after any hold.
    pub fn ending_with(self, words: &str) -> Self {
        Self { last_words: Some(words.to_owned()), ..self }
    }

    pub fn failure(status: u16, message: &str) -> Self {
        let body = json!({ "error": { "message": message } }).to_string();
        Self::raw(status, &[("content-type", "application/json")], &body)
    }

    pub fn raw(status: u16, headers: &[(&'static str, &'static str)], body: &str) -> Self {
        let status = StatusCode::from_u16(status).expect("a valid status");
        let headers = headers
            .iter()
            .map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value)));
        Self { raw: Some((status, headers.collect(), body.to_owned())), ..Self::default() }
    }

    pub fn of_deltas(deltas: impl IntoIterator<Item = Value>) -> Self {
        Self { deltas: deltas.into_iter().collect(), ..Self::default() }
    }

    pub fn having_read(self, tokens: u32) -> Self {
        Self { prompt_tokens: Some(tokens), ..self }
    }

    fn respond(self) -> Response {
        if let Some(raw) = self.raw {
            return raw.into_response();
        }
        let usage = json!({ "prompt_tokens": self.prompt_tokens.unwrap_or(100), "completion_tokens": self.deltas.len() });
        let last = json!({ "choices": [{ "delta": { "content": self.last_words }, "finish_reason": self.finish_reason.unwrap_or("stop") }], "usage": usage });
        let deltas =
            self.deltas.into_iter().map(|delta| json!({ "choices": [{ "delta": delta }] }).to_string());
        let ending = stream::once(async move {
            if let Some(release) = self.held_until {
                release.cancelled().await;
            }
            stream::iter([last.to_string(), "[DONE]".to_owned()])
        });
        let lines = stream::iter(deltas).chain(ending.flatten());
        Sse::new(lines.map(|line| Ok::<_, Infallible>(Event::default().data(line)))).into_response()
    }
}

#[derive(Default)]
struct Script {
    routes: VecDeque<Reply>,
    replies: VecDeque<Reply>,
    routing_requests: Vec<Value>,
    requests: Vec<Value>,
    authorization: Option<String>,
    documents: HashMap<String, Value>,
}

/// Runs on a thread of its own, so blocking and async tests can both use it.
pub struct ScriptedModel {
    url: String,
    script: Arc<Mutex<Script>>,
    _server: DropGuard,
}

impl ScriptedModel {
    pub fn start() -> Self {
        let script = Arc::<Mutex<Script>>::default();
        let routes = Router::new()
            .route("/v1/chat/completions", post(complete))
            .fallback(document)
            .layer(DefaultBodyLimit::disable())
            .with_state(script.clone());
        let (origin, server) = serve_on_loopback(routes);
        let model = Self { url: format!("{origin}/v1"), script, _server: server };
        model.serve("/v1/models", json!({ "data": [{ "id": "scripted" }] }));
        model
    }

    /// Answers every request for `path` with `document`.
    pub fn serve(&self, path: &str, document: Value) {
        self.script().documents.insert(path.to_owned(), document);
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Queues the answer to a routing request. With none queued, the answer is "none".
    pub fn route(&self, answer: &str) -> &Self {
        self.route_with(Reply::text(answer))
    }

    pub fn route_with(&self, reply: Reply) -> &Self {
        self.script().routes.push_back(reply);
        self
    }

    /// Queues the answer to a chat request. With none queued, the request fails.
    pub fn reply(&self, reply: Reply) -> &Self {
        self.script().replies.push_back(reply);
        self
    }

    /// Drops the replies that a stopped turn never asked for.
    pub fn clear_replies(&self) {
        let script = &mut *self.script();
        script.replies.clear();
        script.routes.clear();
    }

    pub fn clear_requests(&self) {
        self.script().requests.clear();
    }

    /// The bodies of the chat requests so far.
    pub fn requests(&self) -> Vec<Value> {
        self.script().requests.clone()
    }

    pub fn last_request(&self) -> Value {
        self.requests().pop().expect("the model was asked")
    }

    pub fn routing_requests(&self) -> Vec<Value> {
        self.script().routing_requests.clone()
    }

    /// The latest request's `Authorization` header.
    pub fn authorization(&self) -> Option<String> {
        self.script().authorization.clone()
    }

    fn script(&self) -> MutexGuard<'_, Script> {
        self.script.lock().expect("no handler panics")
    }
}

async fn document(State(script): State<Arc<Mutex<Script>>>, uri: Uri) -> Result<Json<Value>, StatusCode> {
    let script = script.lock().expect("no handler panics");
    script.documents.get(uri.path()).cloned().map(Json).ok_or(StatusCode::NOT_FOUND)
}

async fn complete(
    State(script): State<Arc<Mutex<Script>>>,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Response {
    let mut script = script.lock().expect("no handler panics");
    script.authorization =
        headers.get("authorization").and_then(|value| value.to_str().ok()).map(str::to_owned);
    let system = body["messages"][0]["content"].as_str().unwrap_or_default();
    let reply = if body["tools"].is_null() && system.contains("which servers") {
        script.routing_requests.push(body);
        script.routes.pop_front().unwrap_or_else(|| Reply::text("none"))
    } else {
        script.requests.push(body);
        script.replies.pop_front().unwrap_or_else(|| Reply::failure(400, "the script has no more replies"))
    };
    reply.respond()
}

/// Serves `routes` until the guard is dropped, and returns `http://127.0.0.1:PORT`.
pub fn serve_on_loopback(routes: Router) -> (String, DropGuard) {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").expect("loopback has a free port");
    listener.set_nonblocking(true).expect("a socket can be made non-blocking");
    let origin = format!("http://{}", listener.local_addr().expect("a bound socket has an address"));
    let stop = CancellationToken::new();
    let stopped = stop.clone();
    std::thread::spawn(move || {
        let tasks =
            tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime starts");
        tasks.block_on(stopped.run_until_cancelled(async {
            let listener = tokio::net::TcpListener::from_std(listener).expect("the socket is non-blocking");
            axum::serve(listener, routes).await
        }))
    });
    (origin, stop.drop_guard())
}
