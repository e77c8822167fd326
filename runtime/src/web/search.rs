//! The search services. The user names theirs, so its address is not asked about.

use levpro_prompts::hints::clip;
use reqwest::StatusCode;
use reqwest::header::ACCEPT;
use serde_json::{Value, json};
use url::Url;

use super::{body, failure, parse_address, send};
use crate::{Error, ErrorKind};

const EXA: &str = "https://mcp.exa.ai/mcp";
const MOST_RESULTS: usize = 5;
const LONGEST_EXTRACT: usize = 300;

pub(crate) enum Service {
    SearXng(Url),
    Exa,
}

impl Service {
    pub(crate) fn named(name: &str) -> Result<Self, Error> {
        match name.trim() {
            "" => Err(failure("No search service is chosen. Choose one on the gear's Servers page, or with `levpro servers search-with`.")),
            name if name.eq_ignore_ascii_case("exa") => Ok(Self::Exa),
            name => parse_address(name).ok().filter(|_| name.contains("://")).map(Self::SearXng).ok_or_else(|| {
                ErrorKind::BadRequest.because("That is no search service. Give exa, or a SearXNG's address with its http:// or https://.")
            }),
        }
    }

    /// Each result with its address. The query is never repeated in it.
    pub(crate) async fn search(&self, query: &str) -> Result<String, Error> {
        let client = levpro_catalog::same_origin_client()?;
        let request = match self {
            Self::SearXng(base) => {
                let mut url = base.clone();
                url.set_path(&format!(
                    "{}/search",
                    base.path().trim_end_matches('/').trim_end_matches("/search")
                ));
                url.query_pairs_mut().clear().append_pair("q", query).append_pair("format", "json");
                client.get(url)
            }
            Self::Exa => {
                let call = json!({ "name": "web_search_exa", "arguments": { "query": query, "numResults": MOST_RESULTS } });
                let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call });
                client.post(EXA).header(ACCEPT, "application/json, text/event-stream").json(&request)
            }
        };
        let response = send(request).await?;
        match (response.status(), self) {
            (status, _) if status.is_success() => {}
            (StatusCode::FORBIDDEN, Self::SearXng(_)) => {
                return Err(failure(
                    "SearXNG refuses to answer in JSON. Add json to search.formats in its settings.yml.",
                ));
            }
            (status, _) => {
                return Err(failure(format!(
                    "The search service answered {status}. Try again later, or choose another."
                )));
            }
        }
        let answer = String::from_utf8_lossy(&body(response).await?).into_owned();
        let results = if matches!(self, Self::Exa) { of_exa(&answer) } else { of_searxng(&answer) };
        let results = results
            .ok_or_else(|| failure("The search service's answer cannot be read. Check its address."))?;
        Ok(if results.is_empty() { "Nothing was found.".to_owned() } else { results })
    }
}

fn of_searxng(answer: &str) -> Option<String> {
    let describe = |result: &Value| {
        let field =
            |name: &str| clip(&result[name].as_str().unwrap_or_default().replace('\n', " "), LONGEST_EXTRACT);
        Some(format!(
            "{}\n{}\n{}",
            parse_address(result["url"].as_str()?).ok()?,
            field("title"),
            field("content")
        ))
    };
    let answer: Value = serde_json::from_str(answer).ok()?;
    Some(
        Vec::from_iter(answer["results"].as_array()?.iter().filter_map(describe).take(MOST_RESULTS))
            .join("\n\n"),
    )
}

/// An MCP result, alone or as an event.
fn of_exa(answer: &str) -> Option<String> {
    let events = answer.lines().filter_map(|line| line.strip_prefix("data:"));
    events.chain([answer]).filter_map(|json| serde_json::from_str::<Value>(json).ok()).find_map(|message| {
        let result = Some(&message["result"]).filter(|result| result["isError"] != true)?;
        let lines = result["content"]
            .as_array()?
            .iter()
            .filter_map(|part| part["text"].as_str())
            .flat_map(str::lines);
        Some(Vec::from_iter(lines.map(|line| clip(line, LONGEST_EXTRACT))).join("\n"))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn exa_s_event_is_read_and_its_error_is_not_a_result() {
        let event = |more: &str| {
            format!(
                "event: message\ndata: {{\"result\":{{\"content\":[{{\"text\":\"URL: https://a.test\"}}]{more}}}}}\n\n"
            )
        };
        assert_eq!(super::of_exa(&event("")).unwrap(), "URL: https://a.test");
        assert_eq!(super::of_exa(&event(",\"isError\":true")), None);
    }
}
