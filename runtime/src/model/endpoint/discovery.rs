//! Finds out which of a server's models can chat, and how long its context is.

use std::time::Duration;

use serde_json::{Value, json};

use super::server::{SILENCE_TIMEOUT, Server};
use crate::Error;

const LIST_TIMEOUT: Duration = Duration::from_secs(15);
/// For questions that most servers do not know.
const PROBE_TIMEOUT: Duration = Duration::from_secs(3);
/// Sent to a server that lists no models. Those serve one, whatever it is called.
const ANY_MODEL: &str = "default";
/// In the ids and types of models that do something else.
const NOT_FOR_CHAT: [&str; 10] =
    ["embed", "rerank", "bge-", "minilm", "e5-", "gte-", "whisper", "tts", "dall-e", "moderation"];

pub(super) async fn list_models(server: &Server) -> Result<Value, Error> {
    server.ask(server.url("models"), None, LIST_TIMEOUT).await
}

pub(super) fn chat_model(listing: &Value) -> String {
    chat_models(listing).next().or(listing["data"][0]["id"].as_str()).unwrap_or(ANY_MODEL).to_owned()
}

pub(super) fn chat_models(listing: &Value) -> impl Iterator<Item = &str> {
    let can_chat = |model: &&Value| {
        let words = format!("{} {}", model["id"], model["type"]).to_lowercase();
        !NOT_FOR_CHAT.iter().any(|word| words.contains(word))
    };
    list(&listing["data"]).iter().filter(can_chat).filter_map(|model| model["id"].as_str())
}

pub(super) async fn context_size(server: &Server, model: &str, listing: Option<Value>) -> Option<u32> {
    let listed = async {
        let listing = match listing {
            Some(listing) => listing,
            None => server.ask(server.url("models"), None, PROBE_TIMEOUT).await.ok()?,
        };
        let entry = list(&listing["data"]).iter().find(|entry| entry["id"] == model)?;
        ["max_model_len", "context_length", "context_window"].iter().find_map(|key| size(&entry[key]))
    };
    let of_llama_server = async {
        let props = server.ask(server.own_url("props"), None, PROBE_TIMEOUT).await.ok()?;
        size(&props["default_generation_settings"]["n_ctx"])
    };
    let (listed, of_llama_server, of_ollama) =
        tokio::join!(listed, of_llama_server, of_ollama(server, model));
    of_llama_server.or(of_ollama).or(listed)
}

/// Ollama picks the size when it loads a model, which a request with no prompt makes it do.
async fn of_ollama(server: &Server, model: &str) -> Option<u32> {
    let loaded = async || server.ask(server.own_url("api/ps"), None, PROBE_TIMEOUT).await.ok();
    let size_in = |loaded: &Value| {
        let is_it = |entry: &&Value| entry["name"] == model || entry["name"] == format!("{model}:latest");
        size(&list(&loaded["models"]).iter().find(is_it)?["context_length"])
    };
    let before = loaded().await.filter(|loaded| loaded["models"].is_array())?;
    if let Some(size) = size_in(&before) {
        return Some(size);
    }
    let load = json!({ "model": model });
    server.ask(server.own_url("api/generate"), Some(&load), SILENCE_TIMEOUT).await.ok()?;
    size_in(&loaded().await?)
}

/// A prompt that the server shortened without saying so.
#[derive(Debug, PartialEq)]
pub(super) struct Cut {
    pub(super) context_size: Option<u32>,
}

/// Judges by how many tokens the server says that it read of `bytes`.
pub(super) fn cut(bytes: usize, read: u32, known_size: Option<u32>) -> Option<Cut> {
    /// A server that tells of fewer counts only those that it had not cached, or does not count.
    const FEWEST_TOKENS: u32 = 1000;
    /// What a server keeps free of its context.
    const SLACK: u32 = 8;
    const USUAL_BYTES_PER_TOKEN: usize = 4;
    const MOST_BYTES_PER_TOKEN: usize = 7;

    let limit = known_size.or(read.checked_next_power_of_two())?;
    let is_at_limit = read <= limit && limit - read <= SLACK;
    let bytes_per_token = bytes.checked_div(read as usize)?;
    if read < FEWEST_TOKENS {
        None
    } else if is_at_limit && (known_size.is_some() || bytes_per_token >= USUAL_BYTES_PER_TOKEN) {
        Some(Cut { context_size: Some(limit) })
    } else {
        (bytes_per_token >= MOST_BYTES_PER_TOKEN).then_some(Cut { context_size: None })
    }
}

fn size(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok().filter(|&size| size > 0)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_shows_as_a_count_at_the_limit_or_far_too_low() {
        let size_of_cut = |bytes, read, known| cut(bytes, read, known).map(|cut| cut.context_size);
        assert_eq!(size_of_cut(30_000, 4095, None), Some(Some(4096)));
        assert_eq!(size_of_cut(9000, 3000, Some(3000)), Some(Some(3000)));
        assert_eq!(size_of_cut(90_000, 2500, None), Some(None));
        for (bytes, read) in [(12_000, 4095), (15_000, 3000), (90_000, 12), (90_000, 0), (9, u32::MAX)] {
            assert_eq!(size_of_cut(bytes, read, None), None, "{bytes} {read}");
        }
    }
}
