//! A model behind an OpenAI-compatible URL: llama-server, vLLM, Ollama and the like.

use std::fmt::Display;
use std::time::Duration;

use futures::StreamExt;
use levpro_catalog::root_cause;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, RequestBuilder, Response, StatusCode, Url};
use serde_json::Value;
use sse_stream::SseStream;
use tokio::time::timeout;

use super::openai::{Assembler, Chunk, request_body};
use super::{ReplyRequest, ReplySink, Usage};
use crate::{Error, ErrorKind, Secret};

/// A server on a CPU can take minutes to read a long prompt, and says nothing meanwhile.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(15 * 60);
const LIST_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_ERROR_CHARS: usize = 400;
/// Sent to a server that lists no models. Those serve one, whatever it is called.
const ANY_MODEL: &str = "default";

#[derive(Clone)]
pub(crate) struct Endpoint {
    client: Client,
    base: Url,
    key: Option<Secret>,
    model: String,
}

impl Endpoint {
    pub(crate) async fn connect(
        url: &str,
        model: Option<String>,
        key: Option<Secret>,
    ) -> Result<Self, Error> {
        let client = levpro_catalog::http_client().map_err(|error| ErrorKind::Endpoint.caused_by(error))?;
        let mut endpoint = Self { client, base: Self::parse_url(url)?, key, model: String::new() };
        endpoint.model = match model {
            Some(model) => model,
            None => endpoint.first_model().await?,
        };
        Ok(endpoint)
    }

    /// A bare address gets the usual `/v1`.
    pub(crate) fn parse_url(text: &str) -> Result<Url, Error> {
        let is_usable = |url: &Url| matches!(url.scheme(), "http" | "https") && url.password().is_none();
        let mut url = Url::parse(text.trim()).ok().filter(is_usable).ok_or_else(|| {
            ErrorKind::Endpoint.because(
                "The endpoint's address must be an http or https URL with no password in it, \
                 such as http://localhost:11434/v1.",
            )
        })?;
        let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions").to_owned();
        url.set_path(if path.is_empty() { "/v1" } else { &path });
        Ok(url)
    }

    pub(super) fn identity(&self) -> String {
        format!("{} {}", self.base, self.model)
    }

    pub(super) fn is_on_this_machine(&self) -> bool {
        let host = self.base.host_str().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback())
    }

    pub(super) async fn reply(&self, request: &ReplyRequest, sink: ReplySink<'_>) -> Result<Usage, Error> {
        let post = self.client.post(self.url("chat/completions")).json(&request_body(&self.model, request));
        let response = self.send(post, SILENCE_TIMEOUT).await?;
        if !response.status().is_success() {
            return Err(self.refusal(response.status(), &response.text().await.unwrap_or_default()));
        }
        let mut assembler = Assembler::new(&request.conversation.tools);
        let content_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        if content_type.is_some_and(|value| value.starts_with("application/json")) {
            let whole = response.text().await.map_err(|error| self.broke_off(root_cause(&error)))?;
            assembler.push(self.parse(&whole)?, sink);
        } else {
            self.read_stream(response, &mut assembler, sink).await?;
        }
        Ok(assembler.finish(sink))
    }

    async fn read_stream(
        &self,
        response: Response,
        assembler: &mut Assembler,
        sink: ReplySink<'_>,
    ) -> Result<(), Error> {
        let mut events = SseStream::from_bytes_stream(response.bytes_stream());
        while let Some(event) =
            timeout(SILENCE_TIMEOUT, events.next()).await.map_err(|_| self.broke_off("it fell silent"))?
        {
            match event.map_err(|error| self.broke_off(root_cause(&error)))?.data.as_deref().map(str::trim) {
                Some("[DONE]") => return Ok(()),
                None | Some("") => {}
                Some(data) => assembler.push(self.parse(data)?, sink),
            }
        }
        if assembler.is_complete { Ok(()) } else { Err(self.broke_off("the stream ended early")) }
    }

    async fn first_model(&self) -> Result<String, Error> {
        let response =
            self.send(self.client.get(self.url("models")).timeout(LIST_TIMEOUT), LIST_TIMEOUT).await?;
        let list: Value = response.json().await.unwrap_or_default();
        Ok(list["data"][0]["id"].as_str().unwrap_or(ANY_MODEL).to_owned())
    }

    async fn send(&self, mut request: RequestBuilder, patience: Duration) -> Result<Response, Error> {
        if let Some(key) = &self.key {
            request = request.bearer_auth(key.expose());
        }
        let cause = match timeout(patience, request.send()).await {
            Ok(Ok(response)) => return Ok(response),
            Ok(Err(error)) => root_cause(&error),
            Err(_) => "it does not answer".to_owned(),
        };
        Err(self.error(format!("cannot be reached: {cause}. Check that its server runs, and the address.")))
    }

    fn parse(&self, data: &str) -> Result<Chunk, Error> {
        match serde_json::from_str::<Chunk>(data) {
            Ok(Chunk { error: Some(_), .. }) => Err(self.refusal(StatusCode::INTERNAL_SERVER_ERROR, data)),
            Ok(chunk) => Ok(chunk),
            Err(error) => Err(self.error(format!(
                "sent something other than a chat completion ({error}). Check that it is OpenAI-compatible."
            ))),
        }
    }

    fn refusal(&self, status: StatusCode, body: &str) -> Error {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let said =
            [&json["error"]["message"], &json["error"], &json["message"]].into_iter().find_map(Value::as_str);
        let said = said.unwrap_or(body);
        let said = self.key.as_ref().map_or(said.to_owned(), |key| said.replace(key.expose(), "***"));
        let said: String = said.trim().trim_end_matches('.').chars().take(MAX_ERROR_CHARS).collect();

        let is_overflow = ["context length", "context size", "context window", "too many tokens"]
            .iter()
            .any(|phrase| said.to_lowercase().contains(phrase));
        let remedy = match status.as_u16() {
            _ if is_overflow => "Shorten the message, or give the server a larger context.",
            401 | 403 => "Check the key: set it in the model settings, or in LEVPRO_API_KEY.",
            404 | 405 => "Check the model's name, and that the address ends in /v1.",
            429 => "Wait a little and try again.",
            _ => "Try again, or see that server's log.",
        };
        let mut error = self.error(format!("answered {status}: {said}. {remedy}").replace(": .", "."));
        if is_overflow {
            error.kind = ErrorKind::ContextFull;
        }
        error
    }

    fn broke_off(&self, cause: impl Display) -> Error {
        self.error(format!("broke off its reply: {cause}. Check that its server still runs, and try again."))
    }

    fn error(&self, predicate: String) -> Error {
        let mut shown = self.base.clone();
        shown.set_query(None);
        ErrorKind::Endpoint.because(format!("The endpoint {shown} {predicate}"))
    }

    fn url(&self, path: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{path}", self.base.path()));
        url
    }
}
