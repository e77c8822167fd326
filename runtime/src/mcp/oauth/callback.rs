//! The page on this machine to which the browser returns with its code.

use std::collections::HashMap;
use std::net::Ipv4Addr;

use axum::Router;
use axum::extract::{Query, RawQuery};
use axum::http::StatusCode;
use axum::routing::get;
use reqwest::Url;
use tokio::net::TcpListener;
use tokio::sync::mpsc;

use crate::mcp::ConnectionError;

/// A client that was registered by hand needs an address that is known beforehand.
const USUAL_PORT: u16 = 27182;

pub(super) struct Callback {
    pub(super) uri: String,
    listener: TcpListener,
}

impl Callback {
    pub(super) async fn listen() -> Result<Self, ConnectionError> {
        let listening = async {
            let listener = match TcpListener::bind((Ipv4Addr::LOCALHOST, USUAL_PORT)).await {
                Ok(listener) => listener,
                Err(_) => TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?,
            };
            std::io::Result::Ok(Self { uri: format!("http://{}/callback", listener.local_addr()?), listener })
        };
        listening.await.map_err(|error| {
            ConnectionError::new(format!("No port is free for the browser's answer: {error}."))
        })
    }

    /// The address with which the browser came back from `page`. Requests with another `state` are turned away.
    pub(super) async fn wait(self, page: &str) -> Result<String, ConnectionError> {
        let state_of = |page: Url| {
            page.query_pairs().find(|(name, _)| name == "state").map(|(_, state)| state.into_owned())
        };
        let state = Url::parse(page).ok().and_then(state_of);
        let (sender, mut answers) = mpsc::unbounded_channel();
        let receive = move |Query(fields): Query<HashMap<String, String>>, RawQuery(query): RawQuery| async move {
            if fields.get("state") != state.as_ref() {
                return (
                    StatusCode::BAD_REQUEST,
                    "This is not the sign-in that LevPro Desktop is waiting for.",
                );
            }
            let refusal = fields.get("error").map(|error| fields.get("error_description").unwrap_or(error));
            let _ = sender.send(refusal.map_or(Ok(query.unwrap_or_default()), |said| Err(said.clone())));
            (StatusCode::OK, "You can close this page and return to LevPro Desktop.")
        };
        let serving = axum::serve(self.listener, Router::new().route("/callback", get(receive)));
        tokio::select! {
            Some(answer) = answers.recv() => match answer {
                Ok(query) => Ok(format!("{}?{query}", self.uri)),
                Err(said) => Err(ConnectionError::quoting(format!("It was refused: {said}"))),
            },
            _ = serving.into_future() => Err(ConnectionError::new("The page for the browser's answer closed.")),
        }
    }
}
