//! Servers at a URL.

use levpro_catalog::ServerEntry;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{AuthClient, StreamableHttpClientTransport};

use super::sse::SseTransport;
use super::{ConnectionError, Connector, Handshake, Link, MAX_MESSAGE_BYTES, Target};
use crate::mcp::Tokens;

/// What every request to one server is sent with.
#[derive(Clone)]
pub(super) struct Remote {
    pub(super) client: reqwest::Client,
    pub(super) headers: HeaderMap,
    pub(super) signed_in: Option<AuthClient<reqwest::Client>>,
}

impl Connector {
    pub(super) async fn connect_http(&self, target: &Target<'_>, url: &str) -> Result<Link, ConnectionError> {
        let (client, headers) = (self.http_client().await?, headers_of(&target.entry)?);
        let has_own_key = has_own_key(&target.entry);
        let manager =
            if has_own_key { None } else { Tokens::new(&self.data, target.id).restore(url).await? };
        let remote = Remote {
            signed_in: manager.map(|manager| AuthClient::new(client.clone(), manager)),
            client,
            headers,
        };

        let mut usual = [Handshake::Discover, Handshake::Initialize, Handshake::Sse];
        if url.split('?').next().is_some_and(|path| path.trim_end_matches('/').ends_with("/sse")) {
            usual.rotate_right(1);
        }
        let mut first_fault = None;
        for handshake in self.handshakes(target, &usual) {
            match self.try_http(target, url, handshake, &remote).await {
                Ok(link) => return Ok(link),
                Err(fault) if fault.challenge.is_some() && has_own_key => {
                    return Err(ConnectionError::new(
                        "It refused the key in its Authorization header. Edit the server.",
                    ));
                }
                Err(fault) if fault.challenge.is_some() || fault.is_unreachable => return Err(fault),
                Err(fault) => first_fault = first_fault.or(Some(fault)),
            }
        }
        let cause = first_fault.map(|fault| fault.message).unwrap_or_default();
        Err(ConnectionError::new(format!(
            "{cause} Check that the URL is that of its MCP endpoint, which often ends in /mcp."
        )))
    }

    async fn try_http(
        &self,
        target: &Target<'_>,
        url: &str,
        handshake: Handshake,
        remote: &Remote,
    ) -> Result<Link, ConnectionError> {
        let headers = remote.headers.iter().map(|(name, value)| (name.clone(), value.clone()));
        let config = StreamableHttpClientTransportConfig::with_uri(url)
            .custom_headers(headers.collect())
            .max_sse_event_size(MAX_MESSAGE_BYTES)
            .max_json_response_size(MAX_MESSAGE_BYTES);
        let link = match (handshake, remote.signed_in.clone()) {
            (Handshake::Sse, _) => {
                self.greet(target, handshake, SseTransport::open(url, remote.clone()).await?).await
            }
            (_, Some(client)) => {
                self.greet(target, handshake, StreamableHttpClientTransport::with_client(client, config))
                    .await
            }
            (_, None) => {
                let transport = StreamableHttpClientTransport::with_client(remote.client.clone(), config);
                self.greet(target, handshake, transport).await
            }
        };
        link.map_err(|error| ConnectionError::from(*error))
    }

    /// Building it also installs the TLS provider, which rmcp's OAuth client needs.
    pub(in crate::mcp) async fn http_client(&self) -> Result<reqwest::Client, ConnectionError> {
        Ok(self.http.get_or_try_init(|| async { levpro_catalog::same_origin_client() }).await?.clone())
    }
}

/// Then OAuth is not used.
pub(in crate::mcp) fn has_own_key(entry: &ServerEntry) -> bool {
    entry.headers.keys().any(|name| name.eq_ignore_ascii_case(AUTHORIZATION.as_str()))
}

fn headers_of(entry: &ServerEntry) -> Result<HeaderMap, ConnectionError> {
    entry
        .check()
        .map_err(|cause| ConnectionError::new(format!("Once its variables are filled in, {cause}.")))?;
    let header = |(name, value): (&String, &String)| {
        let mut value = HeaderValue::try_from(value).ok()?;
        value.set_sensitive(true);
        Some((HeaderName::try_from(name).ok()?, value))
    };
    Ok(entry.headers.iter().filter_map(header).collect())
}
