//! One site that serves files, such as the hub: its token, its redirects, and when to try it again.

use std::time::Duration;

use hyper_util::client::proxy::matcher::Matcher;
use reqwest::header::{self, HeaderMap, HeaderValue};
use reqwest::{Client, Response, StatusCode, Url, redirect};

use super::client::{build, builder, root_cause};
use crate::job::Job;
use crate::{Error, Progress, Result};

const MAX_REDIRECTS: usize = 10;
/// How often in a row an attempt that got nowhere is repeated.
const MAX_RETRIES: u32 = 3;
/// A server that asks for more than this is reported instead of waited for.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(300);
const MAX_DOCUMENT_BYTES: usize = 16 << 20;

pub(crate) struct Remote {
    client: Client,
    base: Url,
    authorization: Option<HeaderValue>,
    /// How long the server may stay silent.
    pub(crate) stall: Duration,
    /// The wait before the first retry; each further one doubles it.
    pub(crate) backoff: Duration,
}

/// Why one attempt failed.
pub(super) enum AttemptError {
    Passing { reason: String, retry_after: Option<Duration> },
    Final(Error),
}

impl From<Error> for AttemptError {
    fn from(error: Error) -> Self {
        Self::Final(error)
    }
}

impl AttemptError {
    pub(super) fn passing(reason: impl Into<String>) -> Self {
        Self::Passing { reason: reason.into(), retry_after: None }
    }
}

impl Remote {
    /// The site at `base`, which the user can set in the environment variable `variable`.
    pub(crate) fn new(base: &str, variable: &'static str) -> Result<Self> {
        let base = Url::parse(base.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        Ok(Self {
            base: base.ok_or(Error::BadVariable { variable, expected: "an http or https address" })?,
            client: build(builder(Matcher::from_system()).redirect(redirect::Policy::none()))?,
            authorization: None,
            stall: Duration::from_secs(60),
            backoff: Duration::from_secs(1),
        })
    }

    pub(crate) fn with_token(self, token: &str, variable: &'static str) -> Result<Self> {
        let mut value = HeaderValue::from_str(&format!("Bearer {}", token.trim()))
            .map_err(|_| Error::BadVariable { variable, expected: "a token on one line" })?;
        value.set_sensitive(true);
        Ok(Self { authorization: Some(value), ..self })
    }

    /// The address of `path` under the base. Each part between slashes is escaped.
    pub(crate) fn url(&self, path: &str) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path.split('/'));
        }
        url
    }

    pub(crate) fn bad_answer(&self, reason: impl Into<String>) -> Error {
        Error::BadAnswer { host: self.host(), reason: reason.into() }
    }

    fn host(&self) -> String {
        self.base.host_str().unwrap_or_default().to_owned()
    }

    /// Fetches a small document. `what` names it in an error.
    pub(crate) async fn document(
        &self,
        url: &Url,
        what: &str,
        job: &mut Job<'_>,
    ) -> Result<(HeaderMap, Vec<u8>)> {
        let mut failures = 0;
        loop {
            match job.unless_cancelled(self.try_document(url, what)).await? {
                Ok(document) => return Ok(document),
                Err(failure) => self.wait_to_retry(failure, &mut failures, job).await?,
            }
        }
    }

    async fn try_document(&self, url: &Url, what: &str) -> Result<(HeaderMap, Vec<u8>), AttemptError> {
        let mut response = self.get(url, 0, what).await?;
        let mut body = Vec::new();
        while let Some(chunk) = self.in_time(response.chunk()).await? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_DOCUMENT_BYTES {
                return Err(self.bad_answer(format!("the listing of {what} does not end")).into());
            }
        }
        Ok((response.headers().clone(), body))
    }

    /// Asks for `url` from byte `offset` on. Redirects are followed here, so that the token is
    /// attached hop by hop and goes to no other host.
    pub(super) async fn get(&self, url: &Url, offset: u64, what: &str) -> Result<Response, AttemptError> {
        let mut url = url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let mut request = self.client.get(url.clone());
            if offset > 0 {
                request = request.header(header::RANGE, format!("bytes={offset}-"));
            }
            if url.origin() == self.base.origin()
                && let Some(authorization) = self.authorization.as_ref()
            {
                request = request.header(header::AUTHORIZATION, authorization);
            }
            let response = self.in_time(request.send()).await?;
            if !response.status().is_redirection() {
                return self.judge(response, offset, what);
            }
            let next = header_text(&response, header::LOCATION).and_then(|location| url.join(location).ok());
            url = next
                .filter(|next| next.scheme() == "https" || next.scheme() == url.scheme())
                .ok_or_else(|| self.bad_answer("a redirect to nowhere, or to an unencrypted address"))?;
        }
        Err(self.bad_answer("endless redirects").into())
    }

    fn judge(&self, response: Response, offset: u64, what: &str) -> Result<Response, AttemptError> {
        let status = response.status();
        if status.is_success() || (status == StatusCode::RANGE_NOT_SATISFIABLE && offset > 0) {
            Ok(response)
        } else if status.is_server_error() || matches!(status.as_u16(), 408 | 429) {
            let retry_after = retry_after(&response);
            Err(AttemptError::Passing { reason: format!("it answered {status}"), retry_after })
        } else {
            Err(Error::Refused { host: self.host(), what: what.to_owned(), status: status.as_u16() }.into())
        }
    }

    pub(super) async fn in_time<T>(
        &self,
        step: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T, AttemptError> {
        match tokio::time::timeout(self.stall, step).await {
            Ok(result) => result.map_err(|error| AttemptError::passing(root_cause(&error))),
            Err(_) => Err(AttemptError::passing("it stopped answering")),
        }
    }

    /// Counts a failure, then either waits until the next attempt is due or gives up.
    pub(super) async fn wait_to_retry(
        &self,
        failure: AttemptError,
        failures: &mut u32,
        job: &mut Job<'_>,
    ) -> Result<()> {
        let host = self.host();
        let wait = match failure {
            AttemptError::Final(error) => return Err(error),
            AttemptError::Passing { retry_after: Some(wait), .. } if wait > MAX_RETRY_AFTER => {
                return Err(Error::Busy { host, seconds: wait.as_secs() });
            }
            AttemptError::Passing { reason, .. } if *failures >= MAX_RETRIES => {
                return Err(Error::Network { host, reason });
            }
            AttemptError::Passing { retry_after, .. } => {
                retry_after.unwrap_or(self.backoff * (1 << *failures))
            }
        };
        *failures += 1;
        job.report(Progress::Retrying { host, wait });
        job.unless_cancelled(tokio::time::sleep(wait)).await
    }
}

pub(super) fn header_text(response: &Response, name: header::HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

/// How long a busy server asks to be left alone.
pub fn retry_after(response: &Response) -> Option<Duration> {
    let rate_limit =
        || parse_rate_limit(header_text(response, header::HeaderName::from_static("ratelimit"))?);
    header_text(response, header::RETRY_AFTER).and_then(parse_retry_after).or_else(rate_limit)
}

/// The hub's `"api";r=0;t=55` says that no request remains for 55 seconds. Every answer has such a header.
fn parse_rate_limit(value: &str) -> Option<Duration> {
    let seconds = |limit: &str| {
        let field =
            |name| limit.split(';').find_map(|field| field.trim().strip_prefix(name)?.parse::<u64>().ok());
        field("t=").filter(|_| field("r=") == Some(0))
    };
    value.split(',').filter_map(seconds).max().map(Duration::from_secs)
}

/// `Retry-After` holds either seconds or a date.
fn parse_retry_after(value: &str) -> Option<Duration> {
    value.trim().parse().map(Duration::from_secs).ok().or_else(|| {
        let date = chrono::DateTime::parse_from_rfc2822(value).ok()?;
        Some((date.to_utc() - chrono::Utc::now()).to_std().unwrap_or_default())
    })
}
