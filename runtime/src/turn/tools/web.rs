//! The `web` server, which the host serves itself: only it knows where an address came from, and can ask in mid-call.

use std::collections::HashSet;
use std::sync::LazyLock;
use std::time::Duration;

use async_trait::async_trait;
use levpro_prompts::hints;
use levpro_search::words::stems;
use regex::Regex;
use url::Url;

use super::approval::{pass_gate, server_entry};
use super::arguments::text;
use super::{Arguments, Handler, Tools};
use crate::gate::Effects;
use crate::turn::context::TurnContext;
use crate::turn::model::TurnModel;
use crate::web::{
    self, FETCH, Fetched, SEARCH, Service, WEB, addresses_in, bare_addresses_in, parse_address,
};
use crate::{Call, CallResult, CallStatus, Error, ErrorKind};

const MOST_REDIRECTS: usize = 5;
const LOOK_UP_TIME: Duration = Duration::from_secs(10);
/// Of a page's text. On a processor, each token is a wait.
const LOCAL_TOKENS: usize = 600;
const ENDPOINT_TOKENS: usize = 4000;
const MOST_SEARCH_SOURCES: usize = 3;

pub(super) struct Web;

#[async_trait]
impl Handler for Web {
    async fn effects(&self, cx: &TurnContext<'_>, tool: &str, arguments: &Arguments) -> Effects {
        if tool == SEARCH {
            let said = Vec::from_iter(cx.messages()).join(" ");
            let (query, known) =
                (text(arguments, "query").unwrap_or_default(), HashSet::<String>::from_iter(stems(&said)));
            // A word that is too long has no stem.
            let is_vouched_for = query.len() <= said.len() && stems(&query).all(|stem| known.contains(&stem));
            return Effects { is_vouched_for, ..Effects::default() };
        }
        // Even to look a name up tells it to others, so this is asked first. A private address is asked about anyway.
        let is_unknown = |url: &Url| !was_given(cx, url) && !web::is_plainly_private(url);
        let unknown = text(arguments, "url").and_then(|url| parse_address(&url).ok()).filter(is_unknown);
        Effects { unknown_address: unknown.map(String::from), is_vouched_for: true, ..Effects::default() }
    }

    async fn run(
        &self,
        tools: &mut Tools<'_>,
        call: &Call,
        arguments: Arguments,
    ) -> Result<CallResult, Error> {
        let cx = tools.cx;
        let query = text(&arguments, "query").filter(|query| !query.trim().is_empty());
        match call.tool.as_str() {
            SEARCH => {
                let query = query.ok_or_else(|| ErrorKind::BadRequest.because("Give a query."))?;
                let results = Service::named(&cx.settings.preferences.search_service)?.search(&query).await?;
                Ok(CallResult::of(CallStatus::Succeeded, results))
            }
            FETCH => {
                let url = parse_address(&text(&arguments, "url").unwrap_or_default())?;
                fetch(tools, call, url, query.as_ref().unwrap_or(&cx.message)).await
            }
            other => Err(ErrorKind::BadRequest.because(format!("There is no tool {other}."))),
        }
    }
}

async fn fetch(tools: &Tools<'_>, call: &Call, mut url: Url, query: &str) -> Result<CallResult, Error> {
    let (cx, env) = (tools.cx, &tools.cx.runner.env);
    for _ in 0..=MOST_REDIRECTS {
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let found =
            tokio::time::timeout(LOOK_UP_TIME, env.resolver.resolve(host)).await.ok().and_then(Result::ok);
        let found = found.filter(|found| !found.addresses.is_empty()).ok_or_else(|| {
            ErrorKind::Server.because("The site's name was not found. Check the address and the connection.")
        })?;
        if found.is_private || web::is_plainly_private(&url) {
            let effects = Effects { private_address: Some(url.to_string()), ..Effects::default() };
            if let Some(refusal) =
                pass_gate(cx, &tools.registry, call, &server_entry(cx, WEB)?, &effects).await?
            {
                return Ok(refusal);
            }
        }
        match web::fetch(&url, &found.addresses, &env.parser()).await? {
            Fetched::Redirect(next) => url = next,
            Fetched::Text(text) => {
                let text = worth_showing(tools.model, text, query).await?;
                return Ok(CallResult::of(CallStatus::Succeeded, hints::web_page(url.as_str(), &text)));
            }
        }
    }
    Err(ErrorKind::Server.because("The site redirects again and again. Try another address."))
}

async fn worth_showing(model: &TurnModel<'_>, mut text: String, query: &str) -> Result<String, Error> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\[([^\[\]]*)\]\((?:\\.|[^()\\])*\)").expect("it is part of the program")
    });
    // A led model follows no links.
    if model.is_led() {
        text = LINK.replace_all(&text, "$1").into_owned();
    }
    let budget = if model.is_local() { LOCAL_TOKENS } else { ENDPOINT_TOKENS };
    let query =
        Vec::from_iter(query.split_whitespace().filter(|word| addresses_in(word).next().is_none())).join(" ");
    let choosing = tokio::task::spawn_blocking(move || web::passages(&text, &query, budget));
    choosing.await.map_err(|error| ErrorKind::Server.caused_by(error))
}

/// Another tool's result does not count: the model could have written the file that it then read.
fn was_given(cx: &TurnContext<'_>, url: &Url) -> bool {
    cx.messages().any(|text| addresses_in(text).chain(bare_addresses_in(text)).any(|given| given == *url))
        || web_results(cx).any(|text| addresses_in(&text).any(|given| given == *url))
}

/// All the text that this chat has had from the web.
pub(super) fn web_results(cx: &TurnContext<'_>) -> impl Iterator<Item = String> + use<> {
    let turn = cx.recorder.turn();
    let calls = cx.earlier.iter().chain([&turn]).flat_map(|turn| turn.calls());
    Vec::from_iter(calls.filter_map(web_text).map(str::to_owned)).into_iter()
}

/// Adds the pages that this turn read, or else the first that it found, unless the reply names them.
pub(in crate::turn) fn tell_sources(cx: &TurnContext<'_>) {
    let turn = cx.recorder.turn();
    let texts = |tool| turn.calls().filter(move |call| call.tool == tool).filter_map(web_text);
    let mut sources = Vec::from_iter(texts(FETCH).filter_map(|text| addresses_in(text).next()));
    if sources.is_empty() {
        sources.extend(texts(SEARCH).flat_map(addresses_in).take(MOST_SEARCH_SOURCES));
    }
    let mut told = HashSet::<Url>::from_iter(addresses_in(&turn.reply()));
    for url in sources.into_iter().filter(|url| told.insert(url.clone())) {
        cx.say(format!("\n\n{} <{url}>", cx.language().pick("Source:", "Источник:")));
    }
}

fn web_text(call: &Call) -> Option<&str> {
    let result =
        call.result.as_ref().filter(|result| call.server == WEB && result.status == CallStatus::Succeeded);
    result.map(|result| result.text.as_str())
}
