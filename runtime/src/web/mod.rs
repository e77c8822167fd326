//! Reading the web. Which address may be read is for the gate to say.

mod address;
mod page;
mod search;

use std::time::Duration;

use futures::StreamExt;
use levpro_prompts::ToolSpec;
use reqwest::{RequestBuilder, Response};
use serde_json::json;

pub use self::address::{Resolved, Resolver};
pub(crate) use self::address::{
    SystemResolver, addresses_in, bare_addresses_in, is_plainly_private, parse_address,
};
pub(crate) use self::page::{Fetched, fetch, passages};
pub(crate) use self::search::Service;
use crate::{Error, ErrorKind};

/// Its id in the catalog.
pub(crate) const WEB: &str = "web";
pub(crate) const FETCH: &str = "fetch";
pub(crate) const SEARCH: &str = "search";

/// For a whole request, with its body.
const TIME_LIMIT: Duration = Duration::from_secs(20);
const MOST_MEGABYTES: usize = 20;

pub(crate) fn tools() -> Vec<ToolSpec> {
    let text = |description: &str| json!({ "type": "string", "description": description });
    let tool = |name: &str, description: &str, properties, required: &str| ToolSpec {
        name: name.to_owned(),
        description: description.to_owned(),
        parameters: json!({ "type": "object", "properties": properties, "required": [required] }),
    };
    let page = json!({ "url": text("As the user or a result gave it"), "query": text("What to look for, if the page is long") });
    vec![
        tool(
            SEARCH,
            "Search the web. Gives titles, addresses and short extracts.",
            json!({ "query": text("A few words") }),
            "query",
        ),
        tool(FETCH, "Read a web page or a PDF.", page, "url"),
    ]
}

async fn send(request: RequestBuilder) -> Result<Response, Error> {
    request.timeout(TIME_LIMIT).send().await.map_err(|error| unreachable(&error))
}

async fn body(response: Response) -> Result<Vec<u8>, Error> {
    let too_large = || {
        failure(format!(
            "The answer is larger than {MOST_MEGABYTES} MB. Download it yourself, and attach it."
        ))
    };
    if response.content_length() > Some((MOST_MEGABYTES as u64) << 20) {
        return Err(too_large());
    }
    let (mut chunks, mut bytes) = (response.bytes_stream(), Vec::new());
    while let Some(chunk) = chunks.next().await {
        bytes.extend_from_slice(&chunk.map_err(|error| unreachable(&error))?);
        if bytes.len() > MOST_MEGABYTES << 20 {
            return Err(too_large());
        }
    }
    Ok(bytes)
}

fn unreachable(error: &reqwest::Error) -> Error {
    failure(format!(
        "The site gave no whole answer: {}. Check the address and the connection.",
        levpro_catalog::root_cause(error)
    ))
}

/// A failure never quotes the site, since a failed call does not count as text from the web.
fn failure(message: impl Into<String>) -> Error {
    ErrorKind::Server.because(message.into())
}
