//! The HTTP client: the system's certificates and proxies, but no proxy for this machine itself.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use hyper_util::client::proxy::matcher::Matcher;
use reqwest::{Client, ClientBuilder, Proxy, Url, redirect};

use crate::{Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_REDIRECTS: usize = 5;

/// A client with no limit on how long an answer may take. Building one reads the system's
/// certificates, so keep it and clone it.
pub fn http_client() -> Result<Client> {
    build(builder(Matcher::from_system()))
}

/// For requests that carry a user's keys in headers of any name, which a redirect must not take elsewhere.
pub fn same_origin_client() -> Result<Client> {
    let policy = redirect::Policy::custom(|attempt| {
        let keeps_method = matches!(attempt.status().as_u16(), 307 | 308);
        let stays = attempt.previous().first().is_some_and(|first| first.origin() == attempt.url().origin());
        if keeps_method && stays && attempt.previous().len() <= MAX_REDIRECTS {
            attempt.follow()
        } else {
            attempt.stop()
        }
    });
    // A server may close an idle connection just as it is reused, and a call must not be sent twice.
    build(builder(Matcher::from_system()).redirect(policy).pool_max_idle_per_host(0))
}

/// Reaches `host` at these addresses alone: through no proxy, and following no redirect.
pub fn pinned_client(host: &str, addresses: &[SocketAddr]) -> Result<Client> {
    build(
        builder(Matcher::builder().build())
            .no_proxy()
            .redirect(redirect::Policy::none())
            .resolve_to_addrs(host, addresses),
    )
}

pub(super) fn build(builder: ClientBuilder) -> Result<Client> {
    builder.build().map_err(|error| Error::HttpClient(root_cause(&error)))
}

pub(super) fn builder(proxies: Matcher) -> ClientBuilder {
    // This fails only when a provider is installed already.
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but builds in a fraction of the time"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let proxies = Arc::new(proxies);
    Client::builder()
        .user_agent(concat!("levpro/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .proxy(proxy_for("http", proxies.clone()))
        .proxy(proxy_for("https", proxies))
}

/// reqwest would send loopback traffic to the system's proxy too, where a local endpoint is out of
/// reach and its prompts do not belong. So its matcher is wrapped.
fn proxy_for(scheme: &'static str, proxies: Arc<Matcher>) -> Proxy {
    let intercept = move |url: &str| proxies.intercept(&url.parse().ok()?);
    // The matcher keeps a proxy's password apart from its address, and tells it only by example.
    let credentials = intercept(&format!("{scheme}://any.invalid")).and_then(|to| to.basic_auth().cloned());
    let proxy = Proxy::custom(move |url| {
        if url.scheme() != scheme || is_loopback(url) {
            return None;
        }
        Some(intercept(url.as_str())?.uri().to_string())
    });
    match credentials {
        Some(credentials) => proxy.custom_http_auth(credentials),
        None => proxy,
    }
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host == "localhost" || host.ends_with(".localhost"),
    }
}

/// The innermost cause, which is the informative one, and which holds no signed URL.
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let innermost = std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    if innermost.is::<reqwest::Error>() { "the request failed".to_owned() } else { innermost.to_string() }
}
