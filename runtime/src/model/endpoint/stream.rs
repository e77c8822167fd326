//! Reads a response, streamed or whole, as chunks.

use std::io;
use std::pin::pin;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use levpro_catalog::root_cause;
use reqwest::Response;
use reqwest::header::CONTENT_TYPE;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::codec::{FramedRead, LinesCodec};
use tokio_util::io::StreamReader;

use super::chunk::Chunk;
use super::refusal::Refusal;
use super::reply::Assembler;
use super::server::SILENCE_TIMEOUT;
use crate::model::ReplySink;

const MAX_LINE_BYTES: usize = 64 << 20;
/// For how long a reply's first words wait for a closing tag, which would show them to be a thought.
const HOLD: Duration = Duration::from_millis(200);

/// Each text follows the endpoint's address.
#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error("reported an error.")]
    Refused(Refusal),
    #[error("broke off its reply: {0}. Check that its server still runs, and try again.")]
    BrokeOff(String),
    #[error("sent something other than a chat completion ({0}). Check that it is OpenAI-compatible.")]
    Unreadable(#[from] serde_json::Error),
    #[error(
        "stopped the reply with its content filter. Put the request in other words, or choose another model."
    )]
    Filtered,
}

pub(super) async fn read(
    response: Response,
    reply: &mut Assembler,
    sink: ReplySink<'_>,
) -> Result<(), Failure> {
    let content_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    if !content_type.is_some_and(|value| value.starts_with("application/json")) {
        return read_events(response, reply, sink).await;
    }
    let whole = response.text().await.map_err(|error| Failure::BrokeOff(root_cause(&error)))?;
    take(&whole, reply, sink)?;
    if reply.has_begun { Ok(()) } else { Err(Failure::Refused(Refusal::in_reply(&whole))) }
}

/// By lines, since a parser of server-sent events would drop llama-server's `error:` and a bare JSON error.
async fn read_events(response: Response, reply: &mut Assembler, sink: ReplySink<'_>) -> Result<(), Failure> {
    let bytes = StreamReader::new(response.bytes_stream().map_err(io::Error::other));
    let lines = FramedRead::new(bytes, LinesCodec::new_with_max_length(MAX_LINE_BYTES));
    // The last event may lack its blank line.
    let mut lines = pin!(lines.chain(futures::stream::iter([Ok(String::new())])));
    let (mut data, mut held_until) = (String::new(), None);
    loop {
        let line = tokio::select! {
            biased;
            () = sleep_until(held_until.unwrap_or_else(Instant::now)), if held_until.is_some() && reply.is_holding() => {
                reply.stop_holding(sink);
                continue;
            }
            line = timeout(SILENCE_TIMEOUT, lines.next()) => line,
        };
        let line = match line {
            Ok(Some(line)) => line.map_err(|error| Failure::BrokeOff(root_cause(&error)))?,
            Ok(None) if reply.is_complete => return Ok(()),
            Ok(None) => return Err(Failure::BrokeOff("the stream ended early".to_owned())),
            Err(_) => return Err(Failure::BrokeOff("it fell silent".to_owned())),
        };
        match line.trim_start_matches('\u{feff}').split_once(':') {
            Some(("data", more)) if more.trim() == "[DONE]" => return Ok(()),
            Some(("data", more)) => data += more,
            Some(("error", words)) => return Err(Failure::Refused(Refusal::in_reply(words))),
            _ if line.starts_with('{') => data += &line,
            _ if line.is_empty() && !data.trim().is_empty() => take(&std::mem::take(&mut data), reply, sink)?,
            _ => {}
        }
        if reply.is_holding() {
            held_until.get_or_insert_with(|| Instant::now() + HOLD);
        }
    }
}

fn take(data: &str, reply: &mut Assembler, sink: ReplySink<'_>) -> Result<(), Failure> {
    let chunk: Chunk = serde_json::from_str(data)?;
    if chunk.is_error() {
        return Err(Failure::Refused(Refusal::in_reply(data)));
    }
    let is_filtered = chunk.finish_reason() == Some("content_filter");
    reply.push(chunk, sink);
    if is_filtered { Err(Failure::Filtered) } else { Ok(()) }
}
