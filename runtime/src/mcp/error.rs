//! Why a server cannot be used, in words for the user.

use std::fmt::Display;

use levpro_prompts::hints::clip;
use rmcp::ServiceError;
use rmcp::service::ClientInitializeError;
use rmcp::transport::AuthError;
use rmcp::transport::streamable_http_client::StreamableHttpError;
use serde::{Deserialize, Serialize};

use crate::process_log::without_secrets;
use crate::{Error, ErrorKind};

/// An error page from a proxy can be a whole web site.
const MAX_QUOTED_CHARS: usize = 300;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ConnectionError {
    pub(crate) message: String,
    /// The server wants a sign-in. This is its `WWW-Authenticate` header, which may be empty.
    pub(crate) challenge: Option<String>,
    /// Nothing answered at its address, so no other way of speaking to it will do better.
    #[serde(skip)]
    pub(super) is_unreachable: bool,
}

impl ConnectionError {
    pub(crate) fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), challenge: None, is_unreachable: false }
    }

    pub(super) fn sign_in(challenge: &str) -> Self {
        Self { challenge: Some(challenge.to_owned()), ..Self::new("It wants you to sign in.") }
    }

    pub(super) fn reworded(self, reword: impl FnOnce(&str) -> String) -> Self {
        Self { message: reword(&self.message), ..self }
    }

    pub(super) fn without_secrets(self, secrets: &[String]) -> Self {
        self.reworded(|message| without_secrets(message, secrets))
    }

    pub(super) fn quoting(error: impl Display) -> Self {
        let words = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        Self::new(format!("{}.", clip(words.trim_end_matches('.'), MAX_QUOTED_CHARS)))
    }

    fn of_transport(error: &(dyn std::error::Error + 'static)) -> Self {
        match error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
            Some(StreamableHttpError::Client(error)) => error.into(),
            // Servers of 2025-03-26 ask for a sign-in with the status alone.
            Some(StreamableHttpError::UnexpectedServerResponse(said)) if said.starts_with("HTTP 401") => {
                Self::sign_in("")
            }
            _ => Self::quoting(error),
        }
    }
}

/// Never the error's own text, which holds the URL and so perhaps a key.
impl From<&reqwest::Error> for ConnectionError {
    fn from(error: &reqwest::Error) -> Self {
        let cause =
            error.status().map_or_else(|| levpro_catalog::root_cause(error), |status| status.to_string());
        let message = format!("The connection failed: {cause}. Check its address and the network.");
        Self { is_unreachable: error.is_connect(), ..Self::new(message) }
    }
}

impl From<ClientInitializeError> for ConnectionError {
    fn from(error: ClientInitializeError) -> Self {
        match (error.auth_challenge().map(Self::sign_in), error) {
            (Some(sign_in), _) => sign_in,
            (_, error) if error.is_authorization_required() => Self::sign_in(""),
            (_, ClientInitializeError::LegacyFallbackFailed { fallback, .. }) => (*fallback).into(),
            (_, ClientInitializeError::ConnectionClosed(_)) => Self::new("It ended before it answered."),
            (_, ClientInitializeError::TransportError { error, .. })
                if error.error.is::<std::io::Error>() =>
            {
                Self::new("It ended before it answered.")
            }
            (_, ClientInitializeError::TransportError { error, .. }) => Self::of_transport(&*error.error),
            (_, error) => Self::quoting(error),
        }
    }
}

impl From<ServiceError> for ConnectionError {
    fn from(error: ServiceError) -> Self {
        match (error.auth_challenge().map(Self::sign_in), error) {
            (Some(sign_in), _) => sign_in,
            (_, error) if error.is_authorization_required() => Self::sign_in(""),
            (_, ServiceError::TransportClosed) => Self::new("It ended before it answered."),
            (_, ServiceError::TransportSend(error)) => Self::of_transport(&*error.error),
            (_, ServiceError::McpError(error)) => Self::quoting(error.message),
            (_, ServiceError::ResponseTooLarge { max_line_length }) => {
                Self::new(format!("Its answer is larger than {} MB. Ask for less.", max_line_length >> 20))
            }
            (_, error) => Self::quoting(error),
        }
    }
}

impl From<AuthError> for ConnectionError {
    fn from(error: AuthError) -> Self {
        match error {
            AuthError::HttpError(error) => (&error).into(),
            AuthError::DiscoveryRequestFailed { source, .. } => {
                source.downcast_ref::<reqwest::Error>().map_or_else(|| Self::quoting(&source), Self::from)
            }
            other => Self::quoting(other),
        }
    }
}

impl From<levpro_catalog::Error> for ConnectionError {
    fn from(error: levpro_catalog::Error) -> Self {
        Self::new(error)
    }
}

impl From<Error> for ConnectionError {
    fn from(error: Error) -> Self {
        Self::new(error)
    }
}

impl From<ConnectionError> for Error {
    fn from(fault: ConnectionError) -> Self {
        ErrorKind::Server.because(fault.message)
    }
}
