//! One request for a page, and the part of its text that is worth showing.

use std::net::{IpAddr, SocketAddr};

use levpro_documents::is_document;
use levpro_search::excerpt;
use levpro_search::words::{Query, tokens_in};
use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use url::Url;

use super::{body, failure, parse_address, send};
use crate::Error;
use crate::parser::Parser;

pub(crate) enum Fetched {
    Text(String),
    /// It has to be checked like any other address.
    Redirect(Url),
}

/// Connects to `addresses`, and to nothing else.
pub(crate) async fn fetch(url: &Url, addresses: &[IpAddr], parser: &Parser) -> Result<Fetched, Error> {
    let sockets = Vec::from_iter(addresses.iter().map(|address| SocketAddr::new(*address, 0)));
    let client = levpro_catalog::pinned_client(url.host_str().unwrap_or_default(), &sockets)?;
    let response =
        send(client.get(url.clone()).header(ACCEPT, "text/html, application/pdf, text/*;q=0.9, */*;q=0.5"))
            .await?;
    let header = |name| {
        response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
    };
    if let Some(location) = header(LOCATION).filter(|_| response.status().is_redirection()) {
        return parse_address(url.join(&location).as_ref().map_or("", Url::as_str)).map(Fetched::Redirect);
    }
    if !response.status().is_success() {
        return Err(failure(format!(
            "The site answered {}. Check the address, or try another.",
            response.status()
        )));
    }
    let (kind, address) = (header(CONTENT_TYPE).unwrap_or_default().to_lowercase(), url.to_string());
    let read = move |reader: &levpro_documents::Reader, name: &str, bytes: &[u8]| {
        let charset = kind.split_once("charset=").and_then(|(_, rest)| rest.split(';').next());
        let text = reader.text(name, bytes, charset.map(|label| label.trim_matches(['"', ' '])))?.text;
        let is_page = (kind.is_empty() || kind.contains("html")) && !is_document(name, bytes);
        if is_page { reader.article(&address, &text) } else { Ok(text) }
    };
    let text =
        parser.read("page", body(response).await?, read).await.ok().filter(|text| !text.trim().is_empty());
    text.map(Fetched::Text).ok_or_else(|| {
        failure("The page has no text that can be read. It may need a browser, or be no page or document. Try another.")
    })
}

/// All of `text` if it fits into `budget` tokens, and otherwise what bears on `query`.
pub(crate) fn passages(text: &str, query: &str, budget: usize) -> String {
    if tokens_in(text) <= budget {
        return text.to_owned();
    }
    let query = Query::among(query, excerpt::passages(text).into_iter().map(|span| &text[span]));
    let is_found = query.terms.iter().any(|term| term.is_in_folder);
    let spans = if is_found { excerpt::relevant(text, &query, budget) } else { excerpt::gist(text, budget) };
    format!("{}\n[The page is long, so only parts of it are shown.]", excerpt::join(text, &spans))
}
