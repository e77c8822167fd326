//! The HTTP transport of 2024-11-05, which rmcp has dropped: one event stream in, and a POST for each message out.

use futures::StreamExt;
use futures::stream::BoxStream;
use reqwest::header::{ACCEPT, WWW_AUTHENTICATE};
use reqwest::{RequestBuilder, Response, StatusCode, Url};
use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::streamable_http_client::{AuthRequiredError, StreamableHttpError};
use sse_stream::{Sse, SseStream};

use super::ConnectionError;
use super::http::Remote;

/// That of the newer transport, so that faults are read in one way.
type Error = StreamableHttpError<reqwest::Error>;

pub(super) struct SseTransport {
    remote: Remote,
    endpoint: Url,
    events: BoxStream<'static, Result<Sse, sse_stream::Error>>,
}

impl SseTransport {
    pub(super) async fn open(url: &str, remote: Remote) -> Result<Self, ConnectionError> {
        let response = send(&remote, || remote.client.get(url).header(ACCEPT, "text/event-stream")).await;
        let response = response.map_err(|error| match (error.auth_challenge(), &error) {
            (Some(challenge), _) => ConnectionError::sign_in(challenge),
            (_, Error::Client(error)) => error.into(),
            (_, error) => ConnectionError::new(format!("{error}.")),
        })?;
        let base = response.url().clone();
        let mut events = SseStream::from_bytes_stream(response.bytes_stream()).boxed();
        while let Some(Ok(event)) = events.next().await {
            if event.event.as_deref() == Some("endpoint") {
                let endpoint = base.join(event.data.unwrap_or_default().trim()).ok();
                // The user's keys go with every message.
                let endpoint = endpoint.filter(|endpoint| endpoint.origin() == base.origin());
                let endpoint =
                    endpoint.ok_or(ConnectionError::new("It wants its messages sent to another site."))?;
                return Ok(Self { remote, endpoint, events });
            }
        }
        Err(ConnectionError::new("It does not speak MCP."))
    }
}

impl Transport<RoleClient> for SseTransport {
    type Error = Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Error>> + Send + 'static {
        let (remote, endpoint) = (self.remote.clone(), self.endpoint.clone());
        async move { send(&remote, || remote.client.post(endpoint.clone()).json(&message)).await.map(drop) }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let Sse { event, data, .. } = self.events.next().await?.ok()?;
            if event.is_none_or(|event| event == "message")
                && let Ok(message) = serde_json::from_str(&data.unwrap_or_default())
            {
                return Some(message);
            }
        }
    }

    async fn close(&mut self) -> Result<(), Error> {
        Ok(())
    }
}

/// A token that is refused is refreshed, and tried once more.
async fn send(remote: &Remote, request: impl Fn() -> RequestBuilder) -> Result<Response, Error> {
    let mut may_refresh = true;
    loop {
        let mut request = request().headers(remote.headers.clone());
        if let Some(signed_in) = &remote.signed_in
            && let Ok(token) = signed_in.get_access_token().await
        {
            request = request.bearer_auth(token);
        }
        let response = request.send().await.map_err(Error::Client)?;
        let challenge = response.headers().get(WWW_AUTHENTICATE).and_then(|header| header.to_str().ok());
        match (response.status(), challenge, &remote.signed_in) {
            (StatusCode::UNAUTHORIZED, _, Some(signed_in))
                if std::mem::take(&mut may_refresh)
                    && signed_in.auth_manager.lock().await.refresh_token().await.is_ok() => {}
            (StatusCode::UNAUTHORIZED, ..) | (StatusCode::FORBIDDEN, Some(_), _) => {
                return Err(Error::AuthRequired(AuthRequiredError::new(
                    challenge.unwrap_or_default().to_owned(),
                )));
            }
            (status, ..) if status.is_success() => return Ok(response),
            (status, ..) => return Err(Error::UnexpectedServerResponse(format!("HTTP {status}").into())),
        }
    }
}
