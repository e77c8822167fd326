//! What a server means by an error. There is no standard for that, so its words are read.

use std::sync::LazyLock;

use regex::Regex;
use reqwest::{Response, StatusCode};
use serde_json::Value;

use super::habits::Parameter;

static OVERFLOW: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "context[ _](length|size|window|limit)|too many tokens|(prompt|input) is too long|maximum prompt length\
         |input token count.* exceeds|maximum model length",
    )
});
static CONTEXT_SIZE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?:(?:context|prompt|model) (?:length|size|window) (?:is |of |of only |\()|tokens allowed \(?|"n_ctx": ?)([0-9]+)|([0-9]+) maximum"#,
    )
});
static OF_TOOLS: LazyLock<Regex> = LazyLock::new(|| pattern("tool|function.call"));
static UNSUPPORTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern("support|requires --|not (enabled|allowed|permitted)|unrecognized|unknown (field|param)")
});
/// One tool or message is at fault, and not tools as such.
static OF_A_PART: LazyLock<Regex> = LazyLock::new(|| pattern(r"schema|(tools|messages)[.\[][0-9]"));
static OF_THINKING: LazyLock<Regex> = LazyLock::new(|| pattern("think|reasoning"));

/// Anything less is some other number of the message.
const SMALLEST_CONTEXT: u32 = 512;

#[expect(clippy::expect_used, reason = "the patterns are constants")]
fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?i){text}")).expect("the pattern is valid")
}

#[derive(Debug)]
pub(super) struct Refusal {
    /// Missing for an error inside a reply that began well.
    pub(super) status: Option<StatusCode>,
    pub(super) body: String,
}

impl Refusal {
    pub(super) async fn of_response(response: Response) -> Self {
        Self { status: Some(response.status()), body: response.text().await.unwrap_or_default() }
    }

    pub(super) fn in_reply(body: &str) -> Self {
        Self { status: None, body: body.to_owned() }
    }

    pub(super) fn words(&self) -> String {
        let json: Value = serde_json::from_str(&self.body).unwrap_or_default();
        // Gemini's comes in a list.
        let json = json.get(0).unwrap_or(&json);
        let places = ["/error/message", "/error", "/choices/0/error/message", "/message", "/detail"];
        places.iter().find_map(|place| json.pointer(place)?.as_str()).unwrap_or(&self.body).to_owned()
    }

    pub(super) fn mentions(&self, word: &str) -> bool {
        self.body.contains(word)
    }

    pub(super) fn is_overflow(&self) -> bool {
        // A limit on tokens a minute is worded much the same.
        self.status != Some(StatusCode::TOO_MANY_REQUESTS) && OVERFLOW.is_match(&self.body)
    }

    pub(super) fn context_size(&self) -> Option<u32> {
        let text = if self.is_overflow() { &self.body } else { "" };
        let numbers = CONTEXT_SIZE.captures_iter(text).filter_map(|found| found.get(1).or(found.get(2)));
        numbers.filter_map(|number| number.as_str().parse().ok()).find(|&size| size >= SMALLEST_CONTEXT)
    }

    pub(super) fn is_passing(&self) -> bool {
        matches!(self.code(), 408 | 429 | 500 | 502..) && !self.is_overflow()
    }

    /// One of those in `request`, so that asking again without it comes to an end.
    pub(super) fn refused_parameter(&self, request: &Value) -> Option<Parameter> {
        // OpenRouter answers 404 when no provider takes tools, and llama-server 500.
        if !matches!(self.code(), 400 | 404 | 422 | 500 | 501) || self.is_overflow() {
            return None;
        }
        let sent = || Parameter::ALL.into_iter().filter(|parameter| request.get(parameter.key()).is_some());
        let words = self.words();
        let is_named =
            |parameter: &Parameter| *parameter != Parameter::Tools && self.mentions(parameter.key());
        let is_meant = |parameter: &Parameter| match parameter {
            Parameter::Tools => {
                OF_TOOLS.is_match(&words) && UNSUPPORTED.is_match(&words) && !OF_A_PART.is_match(&words)
            }
            Parameter::ReasoningEffort => OF_THINKING.is_match(&words),
            _ => false,
        };
        sent().find(is_named).or_else(|| sent().find(is_meant))
    }

    pub(super) fn remedy(&self) -> &'static str {
        match self.code() {
            _ if self.is_overflow() => "Shorten the message, or give the server a larger context.",
            401 | 403 => "Check the key: set it in the model settings, or in LEVPRO_API_KEY.",
            404 | 405 => "Check the model's name, and that the address ends in /v1.",
            429 => "Wait a little and try again.",
            _ => "Try again, or see that server's log.",
        }
    }

    fn code(&self) -> u16 {
        self.status.unwrap_or(StatusCode::OK).as_u16()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn refusal(status: u16, message: &str) -> Refusal {
        let body = json!({ "error": { "message": message } }).to_string();
        Refusal { status: StatusCode::from_u16(status).ok(), body }
    }

    #[test]
    fn an_overflow_is_known_in_each_servers_words_with_its_size() {
        for (message, size) in [
            ("This model's maximum context length is 8192 tokens. However, you requested 9000", Some(8192)),
            ("request (5120 tokens) exceeds the available context size (4096 tokens)", Some(4096)),
            ("prompt is too long: 210510 tokens > 200000 maximum", Some(200_000)),
            (
                "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
                Some(1 << 20),
            ),
            (
                "This model's maximum prompt length is 131072 but the request contains 140000 tokens.",
                Some(1 << 17),
            ),
            (
                "Prompt contains 40000 tokens, too large for model with 32768 maximum context length",
                Some(1 << 15),
            ),
            ("the model is loaded with context length of only 4096 tokens", Some(4096)),
            ("Input is too long for requested model.", None),
        ] {
            let refusal = refusal(500, message);
            assert_eq!(
                (refusal.is_overflow(), refusal.is_passing(), refusal.context_size()),
                (true, false, size),
                "{message}"
            );
        }
        assert!(refusal(429, "Too many tokens, please wait").is_passing());
    }

    #[test]
    fn only_a_parameter_that_was_sent_and_is_at_fault_is_dropped() {
        let request = json!({ "tools": [], "temperature": 0, "reasoning_effort": "none" });
        for (status, message, parameter) in [
            (400, "gemma:2b does not support tools", Some(Parameter::Tools)),
            (500, "tools param requires --jinja flag", Some(Parameter::Tools)),
            (404, "No endpoints found that support tool use.", Some(Parameter::Tools)),
            (
                400,
                "Unsupported value: 'temperature' does not support 0 with this model.",
                Some(Parameter::Temperature),
            ),
            (400, "This model only works in thinking mode.", Some(Parameter::ReasoningEffort)),
            (400, "Invalid schema for function 'a': tools[0] has an unsupported keyword", None),
            (400, "Unsupported parameter: 'max_tokens'", None),
            (401, "This key does not support tools", None),
        ] {
            assert_eq!(refusal(status, message).refused_parameter(&request), parameter, "{message}");
        }
    }
}
