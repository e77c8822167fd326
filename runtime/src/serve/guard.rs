//! Who may ask, and how much.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{FromRequest, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use serde::de::DeserializeOwned;
use subtle::ConstantTimeEq;
use tokio::sync::OwnedSemaphorePermit;

use super::failure::Failure;
use super::{MOST_REQUESTS, Site};

/// Many times what the largest context holds.
pub(super) const MOST_BODY_MEGABYTES: usize = 8;
const OWN_NAMES: [&str; 2] = ["127.0.0.1", "localhost"];

/// Stands before every route, and words its failures.
pub(super) async fn guard(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let path = request.uri().path().to_owned();
    if let Err(refusal) = check(&site, request.headers()) {
        return refusal.worded_for(&path);
    }
    let Some(mut response) = site.stop.run_until_cancelled(next.run(request)).await else {
        return Failure::stopped().worded_for(&path);
    };
    response.extensions_mut().remove::<Failure>().map_or(response, |failure| failure.worded_for(&path))
}

fn check(site: &Site, headers: &HeaderMap) -> Result<(), Failure> {
    let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    // A web page can reach this port under its own name, by pointing that at this machine.
    let host = text(header::HOST.as_str()).unwrap_or_default();
    let name =
        host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    if !OWN_NAMES.iter().any(|own| own.eq_ignore_ascii_case(name)) {
        return Err(Failure::new(
            StatusCode::FORBIDDEN,
            "That Host is not this machine. Use 127.0.0.1 or localhost.",
        ));
    }
    let is_own = |origin| OWN_NAMES.iter().any(|own| origin == format!("http://{own}:{}", site.port));
    if !text(header::ORIGIN.as_str()).is_none_or(is_own) {
        return Err(Failure::new(
            StatusCode::FORBIDDEN,
            "Web pages may not use this server. Send no Origin.",
        ));
    }
    let bearer = text(header::AUTHORIZATION.as_str()).and_then(|value| value.split_once(' '));
    let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, key)| key);
    let is_right = |key: &str| key.trim().as_bytes().ct_eq(site.key.expose().as_bytes()).into();
    if bearer.into_iter().chain(text("x-api-key")).any(is_right) {
        return Ok(());
    }
    Err(Failure::new(
        StatusCode::UNAUTHORIZED,
        "The key is missing or wrong. Give the one that `levpro serve` or the settings show.",
    ))
}

/// A request's JSON, and its place in the queue.
pub(super) struct Admitted<T>(pub(super) T, pub(super) OwnedSemaphorePermit);

impl<T: DeserializeOwned> FromRequest<Arc<Site>> for Admitted<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, site: &Arc<Site>) -> Result<Self, Failure> {
        let place = site.places.clone().try_acquire_owned().map_err(|_| {
            Failure::new(
                StatusCode::TOO_MANY_REQUESTS,
                format!("{MOST_REQUESTS} requests are waiting. Try again later."),
            )
        })?;
        let body = Bytes::from_request(request, site).await.map_err(unreadable)?;
        // Unlike the extractor, this takes any Content-Type, such as the one that `curl -d` sends.
        let axum::Json(content) =
            axum::Json::from_bytes(&body).map_err(|error| Failure::invalid(error.body_text()))?;
        Ok(Self(content, place))
    }
}

fn unreadable(rejection: BytesRejection) -> Failure {
    match rejection.status() {
        status @ StatusCode::PAYLOAD_TOO_LARGE => {
            Failure::new(status, format!("The request is larger than {MOST_BODY_MEGABYTES} MB. Shorten it."))
        }
        status => Failure::new(status, rejection.body_text()),
    }
}
