//! An endpoint's address and key: requests to it, and errors that name it.

use std::fmt::Display;
use std::time::Duration;

use levpro_catalog::root_cause;
use reqwest::{Client, RequestBuilder, Response, Url};
use serde_json::Value;
use tokio::time::timeout;

use super::refusal::Refusal;
use crate::{Error, ErrorKind, Secret};

/// A server on a CPU can take minutes to read a long prompt, and says nothing meanwhile.
pub(super) const SILENCE_TIMEOUT: Duration = Duration::from_secs(15 * 60);
const MAX_ERROR_CHARS: usize = 400;

#[derive(Clone)]
pub(super) struct Server {
    client: Client,
    base: Url,
    key: Option<Secret>,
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

impl Server {
    pub(super) fn new(url: &str, key: Option<Secret>) -> Result<Self, Error> {
        let client = levpro_catalog::http_client().map_err(|error| ErrorKind::Endpoint.caused_by(error))?;
        Ok(Self { client, base: parse_url(url)?, key })
    }

    pub(super) fn base(&self) -> &Url {
        &self.base
    }

    pub(super) fn is_on_this_machine(&self) -> bool {
        let host = self.base.host_str().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|address| address.is_loopback())
    }

    /// Of OpenAI's API.
    pub(super) fn url(&self, path: &str) -> Url {
        self.with_path(self.base.path(), path)
    }

    /// Of the server's own API, which lies beside `/v1`.
    pub(super) fn own_url(&self, path: &str) -> Url {
        self.with_path(self.base.path().trim_end_matches("/v1"), path)
    }

    fn with_path(&self, folder: &str, path: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{folder}/{path}"));
        url
    }

    pub(super) async fn post_chat(&self, body: &Value) -> Result<Response, Error> {
        self.send(self.client.post(self.url("chat/completions")).json(body), SILENCE_TIMEOUT).await
    }

    /// Posts `body` if there is one. An answer that is not JSON gives null.
    pub(super) async fn ask(
        &self,
        url: Url,
        body: Option<&Value>,
        patience: Duration,
    ) -> Result<Value, Error> {
        let request = match body {
            Some(body) => self.client.post(url).json(body),
            None => self.client.get(url),
        };
        Ok(self.send(request.timeout(patience), patience).await?.json().await.unwrap_or_default())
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

    pub(super) fn refused(&self, refusal: &Refusal) -> Error {
        let said = refusal.words();
        let said = self.key.as_ref().map_or(said.clone(), |key| said.replace(key.expose(), "***"));
        let said: String = said.trim().trim_end_matches('.').chars().take(MAX_ERROR_CHARS).collect();
        let answer =
            refusal.status.map_or("reported an error".to_owned(), |status| format!("answered {status}"));
        let mut error = self.error(format!("{answer}: {said}. {}", refusal.remedy()).replace(": .", "."));
        if refusal.is_overflow() {
            error.kind = ErrorKind::ContextFull;
        }
        error
    }

    pub(super) fn error(&self, predicate: impl Display) -> Error {
        let mut shown = self.base.clone();
        shown.set_query(None);
        ErrorKind::Endpoint.because(format!("The endpoint {shown} {predicate}"))
    }
}
