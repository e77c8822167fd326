//! JSON-RPC with one language server's process.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use gen_lsp_types::{Diagnostic, PublishDiagnosticsParams};
use levpro_workspace::jail::Jailed;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::ChildStdin;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use crate::wording::clipped;

const MAX_MESSAGE_BYTES: u64 = 256 << 20;
const MAX_HEADER_BYTES: u64 = 4 << 10;
const LAST_WORDS_TIMEOUT: Duration = Duration::from_millis(300);
/// The request was overtaken by a change, or the server was not ready for it.
const TRY_AGAIN: [i64; 3] = [-32800, -32801, -32802];

/// All that has been heard from a server.
#[derive(Default)]
pub(super) struct Heard {
    /// The tokens of the work that it has begun and not ended.
    pub(super) work: HashSet<String>,
    /// rust-analyzer says this outright.
    pub(super) is_indexed: Option<bool>,
    /// By file, with the value that `pushes` had.
    pub(super) pushed: HashMap<PathBuf, (u64, Vec<Diagnostic>)>,
    pub(super) pushes: u64,
    /// Why it is gone, to follow its name: "exited".
    pub(super) ended: Option<String>,
    /// Requests are made one at a time, so only the latest answer matters.
    answer: Value,
}

impl Heard {
    pub(super) fn is_indexing(&self) -> bool {
        self.is_indexed.map_or(!self.work.is_empty(), |is_indexed| !is_indexed)
    }

    /// Returns the answer, if the message is a request.
    fn take_in(&mut self, mut message: Value) -> Option<Value> {
        let params = &message["params"];
        match (message["method"].as_str(), message.get("id")) {
            (None, Some(id)) if id.as_u64() >= self.answer["id"].as_u64() => self.answer = message.take(),
            // We have no settings to give, and everything else only wants to be acknowledged.
            (Some(method), Some(id)) => {
                let settings =
                    if method == "workspace/configuration" { params["items"].as_array() } else { None };
                let result = settings.map(|items| vec![json!({}); items.len()]);
                return Some(json!({"jsonrpc": "2.0", "id": id, "result": result}));
            }
            (Some("$/progress"), _) => match params["value"]["kind"].as_str() {
                Some("begin") => _ = self.work.insert(params["token"].to_string()),
                Some("end") => _ = self.work.remove(&params["token"].to_string()),
                _ => {}
            },
            (Some("experimental/serverStatus"), _) => self.is_indexed = params["quiescent"].as_bool(),
            (Some("textDocument/publishDiagnostics"), _) => {
                let report = PublishDiagnosticsParams::deserialize(params).ok()?;
                self.pushes += 1;
                self.pushed.insert(report.uri.to_file_path().ok()?, (self.pushes, report.diagnostics));
            }
            _ => {}
        }
        None
    }
}

pub(super) enum RpcError {
    Ended(String),
    TryAgain,
    Refused(String),
}

/// Dropping it kills the server, which has nothing to save: it can write nowhere that lasts.
pub(super) struct Rpc {
    pub(super) heard: watch::Sender<Heard>,
    outgoing: mpsc::UnboundedSender<Value>,
    process: JoinHandle<()>,
    last_id: u64,
    timeout: Duration,
}

impl Rpc {
    pub(super) fn start(jailed: Jailed, timeout: Duration) -> Self {
        let (heard, (outgoing, queue)) = (watch::Sender::default(), mpsc::unbounded_channel());
        let process = tokio::spawn(converse(jailed, heard.clone(), outgoing.clone(), queue));
        Self { heard, outgoing, process, last_id: 0, timeout }
    }

    /// Never waits, even for a server that has stopped reading.
    pub(super) fn notify(&self, method: &str, params: Value) {
        // If the server is gone, the next request says so.
        let _ = self.outgoing.send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// A server that gives no answer in time is killed.
    pub(super) async fn request(&mut self, method: &str, params: &Value) -> Result<Value, RpcError> {
        self.last_id += 1;
        let id = self.last_id;
        let _ = self.outgoing.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        let is_over = |heard: &Heard| heard.answer["id"] == id || heard.ended.is_some();
        if timeout(self.timeout, self.heard.subscribe().wait_for(is_over)).await.is_err() {
            end(&self.heard, format!("gave no answer in {} s and was stopped", self.timeout.as_secs()));
        }
        let heard = self.heard.borrow();
        let error = &heard.answer["error"];
        match error["code"].as_i64() {
            _ if heard.answer["id"] != id => Err(RpcError::Ended(heard.ended.clone().unwrap_or_default())),
            Some(code) if TRY_AGAIN.contains(&code) => Err(RpcError::TryAgain),
            Some(_) => {
                Err(RpcError::Refused(clipped(error["message"].as_str().unwrap_or("it gave no reason"))))
            }
            None => Ok(heard.answer["result"].clone()),
        }
    }

    /// Returns once the process is dead.
    pub(super) async fn stop(mut self) {
        end(&self.heard, "was stopped".into());
        let _ = (&mut self.process).await;
    }
}

impl Drop for Rpc {
    fn drop(&mut self) {
        end(&self.heard, "was stopped".into());
    }
}

fn end(heard: &watch::Sender<Heard>, why: String) {
    heard.send_modify(|heard| _ = heard.ended.get_or_insert(why));
}

async fn converse(
    mut jailed: Jailed,
    heard: watch::Sender<Heard>,
    outgoing: mpsc::UnboundedSender<Value>,
    queue: mpsc::UnboundedReceiver<Value>,
) {
    let child = &mut jailed.child;
    let (Some(input), Some(output), Some(errors)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return end(&heard, "could not be reached".into());
    };
    let (writer, last_words) = (tokio::spawn(write_all(input, queue)), tokio::spawn(last_words(errors)));
    let listen = async {
        let mut output = BufReader::new(output);
        while let Some(message) = read_message(&mut output).await {
            heard.send_modify(|heard| _ = heard.take_in(message).map(|answer| outgoing.send(answer)));
        }
    };
    let mut ending = heard.subscribe();
    tokio::select! {
        () = listen => {}
        _ = child.wait() => {}
        _ = ending.wait_for(|heard| heard.ended.is_some()) => {}
    }
    let _ = child.kill().await;
    writer.abort();
    let words = timeout(LAST_WORDS_TIMEOUT, last_words).await.ok().and_then(Result::ok).flatten();
    end(&heard, words.map_or("exited".into(), |words| format!("exited ({words})")));
}

async fn write_all(mut input: ChildStdin, mut queue: mpsc::UnboundedReceiver<Value>) -> std::io::Result<()> {
    while let Some(message) = queue.recv().await {
        let body = message.to_string();
        input.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).await?;
    }
    Ok(())
}

/// `None` at the end of the stream, or at anything that is not the protocol.
async fn read_message(stream: &mut (impl AsyncBufRead + Unpin)) -> Option<Value> {
    let mut length = None;
    while let line = read_line(stream).await?
        && !(line.is_empty() && length.is_some())
    {
        if let Some(value) = line.to_ascii_lowercase().strip_prefix("content-length:") {
            length = value.trim().parse::<u64>().ok();
        }
    }
    let mut body = Vec::new();
    stream.take(length?.min(MAX_MESSAGE_BYTES)).read_to_end(&mut body).await.ok()?;
    serde_json::from_slice(&body).ok()
}

async fn read_line(stream: &mut (impl AsyncBufRead + Unpin)) -> Option<String> {
    let mut line = Vec::new();
    let count = stream.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).await.ok()?;
    (count > 0).then(|| String::from_utf8_lossy(&line).trim().to_owned())
}

/// The last line that speaks of an error, or else the last line.
async fn last_words(errors: impl AsyncRead + Unpin) -> Option<String> {
    let (mut errors, mut last, mut last_error) = (BufReader::new(errors), None, None);
    while let Some(line) = read_line(&mut errors).await {
        if !line.is_empty() {
            *(if line.to_lowercase().contains("error") { &mut last_error } else { &mut last }) =
                Some(clipped(&line));
        }
    }
    last_error.or(last)
}
