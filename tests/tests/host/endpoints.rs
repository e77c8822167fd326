//! The habits of real OpenAI-compatible servers, played by the scripted one.

use levpro_runtime::{Entry, Notice};
use levpro_tests::{Reply, ScriptedModel};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::support::{Ran, Stage, notices};

const LIST: &str = "mcp_filesystem_list_directory";

fn texts(ran: &Ran, kind: &str, field: &str) -> Vec<String> {
    let events = ran.events().into_iter().filter(|event| event["type"] == kind);
    events.map(|event| event[field].as_str().unwrap().to_owned()).collect()
}

fn listing_call(id: &str, extra: &Value) -> Value {
    let function = json!({ "name": LIST, "arguments": r#"{"path": "."}"# });
    json!({ "tool_calls": [{ "index": 0, "id": id, "function": function, "extra_content": extra }] })
}

fn long_text(lines: usize) -> String {
    (0..lines).map(|line| format!("Line {line} of a rather long report.\n")).collect()
}

#[test]
fn reasoning_and_signatures_go_back_to_their_own_endpoint_in_later_processes_too() {
    let stage = Stage::new();
    let detail = |text, signature| json!({ "type": "reasoning.text", "index": 0, "text": text, "signature": signature });
    let signed = json!({ "google": { "thought_signature": "abc" } });
    stage.model.reply(Reply::of_deltas([
        json!({ "reasoning_content": "I will ", "reasoning_details": [detail("I will ", "")] }),
        json!({ "reasoning_content": "look.", "reasoning_details": [detail("look.", "sig")] }),
        listing_call("theirs", &signed),
    ]));
    stage.model.reply(Reply::text("Empty.").after_thinking("Nothing.")).reply(Reply::text("Yes."));
    let chat = stage.ask(&["What is here?"]).chat();
    stage.ask(&["--chat", &chat, "Sure?"]);
    for request in &stage.model.requests()[1..] {
        let (said, result) = (&request["messages"][2], &request["messages"][3]);
        assert_eq!(said["reasoning_content"], "I will look.");
        assert_eq!(said["reasoning_details"], json!([detail("I will look.", "sig")]));
        assert_eq!(said["tool_calls"][0]["extra_content"], signed);
        assert_eq!([&said["tool_calls"][0]["id"], &result["tool_call_id"]], ["theirs"; 2]);
    }
    assert_eq!(stage.model.last_request()["messages"][4]["reasoning_content"], "Nothing.");

    let other = ScriptedModel::start();
    other.reply(Reply::text("Yes."));
    stage.levpro(&["ask", "--endpoint", other.url(), "--chat", &chat, "And you?"]);
    let sent = other.last_request()["messages"].to_string();
    assert!(sent.contains("Empty.") && !sent.contains("reasoning_") && !sent.contains("abc"), "{sent}");
}

#[test]
fn the_context_size_is_taken_from_each_servers_api() {
    for (path, document) in [
        ("/props", json!({ "default_generation_settings": { "n_ctx": 4096 } })),
        ("/v1/models", json!({ "data": [{ "id": "scripted", "max_model_len": 4096 }] })),
        ("/api/ps", json!({ "models": [{ "name": "scripted:latest", "context_length": 4096 }] })),
    ] {
        let stage = Stage::new();
        stage.model.serve(path, document);
        stage.model.reply(Reply::text("Hello."));
        assert_eq!(stage.app().ask(None, "Hi").1.outcome.unwrap().context_size, Some(4096), "{path}");
    }
}

#[test]
fn a_size_named_in_a_refusal_has_an_attachment_read_in_parts_that_fit() {
    for lines in [600, 3000] {
        let stage = Stage::new();
        stage.folder("a", &[("report.txt", &long_text(lines))]);
        stage.model.reply(Reply::failure(400, "prompt is too long: 9000 tokens > 4096 maximum"));
        for _ in 0..40 {
            stage.model.reply(Reply::text("Noted."));
        }
        let ran = stage.ask(&["--attach", "a/report.txt", "Sum it up"]);
        assert_eq!((ran.status, ran.answer().as_str()), (0, "Noted."), "{ran:#?}");
        let later =
            Vec::from_iter(stage.model.requests()[1..].iter().map(|request| request["messages"].to_string()));
        assert!(later.iter().all(|messages| messages.len() < 3 * 4096));
        assert!(
            (0..lines).all(|line| later.iter().any(|messages| messages.contains(&format!("Line {line} "))))
        );
    }
}

#[test]
fn a_silent_cut_is_told_and_sets_the_size() {
    let stage = Stage::new();
    let mut app = stage.app();
    stage.model.reply(Reply::text("Hm.").having_read(4095)).reply(Reply::text("Hello."));
    assert_eq!(notices(&app.ask(None, &long_text(1000)).1), [Notice::PromptCut { tokens: 4095 }]);
    assert_eq!(app.ask(None, "Hi").1.outcome.unwrap().context_size, Some(4096));
}

#[test]
fn what_is_refused_is_left_out_remembered_and_told() {
    let stage = Stage::new();
    for refusal in [
        "Unrecognized request argument supplied: chat_template_kwargs",
        "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        "Unsupported value: 'temperature' does not support 0.5",
        "tiny does not support tools",
    ] {
        stage.model.reply(Reply::failure(400, refusal));
    }
    stage.model.reply(Reply::text("One.")).reply(Reply::text("Two."));
    let options = ["--temperature", "0.5", "--max-tokens", "9"];
    let first = stage.ask(&[&options[..], &["Hi"]].concat());
    let told = texts(&first, "notice", "message");
    assert!(
        told.len() == 3
            && ["temperature", "max_tokens", "no tools"].iter().all(|word| told.concat().contains(word))
    );

    let second = stage.ask(&[&options[..], &["--chat", &first.chat(), "Again"]].concat());
    assert_eq!((second.answer().as_str(), texts(&second, "notice", "message").len()), ("Two.", 0));
    let (request, count) = (stage.model.last_request(), stage.model.requests().len());
    assert!(
        ["tools", "temperature", "max_tokens", "chat_template_kwargs"]
            .iter()
            .all(|key| request.get(key).is_none())
    );
    assert_eq!((&request["max_completion_tokens"], count), (&json!(9), 6));
}

#[test]
fn a_busy_server_is_asked_again_but_not_for_ever() {
    let stage = Stage::new();
    let busy = |status, wait| Reply::raw(status, &[("retry-after", wait)], "overloaded");
    stage.model.reply(busy(429, "0")).reply(busy(503, "0")).reply(Reply::text("Hello."));
    assert_eq!(stage.ask(&["Hi"]).answer(), "Hello.");
    for (wait, requests) in [("0", 3), ("3600", 1)] {
        stage.model.clear_requests();
        for _ in 0..4 {
            stage.model.reply(busy(429, wait));
        }
        assert_eq!((stage.ask(&["Hi"]).status, stage.model.requests().len()), (1, requests));
        stage.model.clear_replies();
    }
}

#[test]
fn an_error_inside_a_reply_is_never_taken_for_its_end() {
    let stage = Stage::new();
    let stream = |line: &str| {
        let body = format!(
            "data: {}\n\n{line}\n\ndata: [DONE]\n\n",
            json!({ "choices": [{ "delta": { "content": "Half" } }] })
        );
        (Reply::raw(200, &[("content-type", "text/event-stream")], &body), "Half")
    };
    let whole = |body: &str| (Reply::raw(200, &[("content-type", "application/json")], body), "");
    for ((reply, kept), words) in [
        (stream(r#"data: {"object": "error", "message": "engine died"}"#), "engine died"),
        (stream(r#"error: {"code": 500, "message": "slot lost"}"#), "slot lost"),
        (stream(r#"{"error": "runner gone"}"#), "runner gone"),
        (
            stream(r#"data: {"choices": [{"finish_reason": "error", "error": {"message": "upstream"}}]}"#),
            "upstream",
        ),
        (stream(r#"data: {"choices": [{"finish_reason": "content_filter"}]}"#), "content filter"),
        (whole(r#"{"error": {"message": "no credit"}}"#), "no credit"),
        (whole(r#"{"detail": "not loaded"}"#), "not loaded"),
    ] {
        stage.model.reply(reply);
        let ran = stage.ask(&["Hi"]);
        assert_eq!((ran.status, ran.answer().as_str()), (1, kept), "{ran:#?}");
        assert!(texts(&ran, "error", "message").concat().contains(words), "{ran:#?}");
    }
}

#[test]
fn thoughts_are_told_from_the_answer_in_every_form() {
    let parts = json!([{ "type": "thinking", "thinking": [{ "type": "text", "text": "Easy." }] }, { "type": "text", "text": "Four." }]);
    let whole = json!({ "choices": [{ "message": { "content": "Easy.</think>\nFour." } }] }).to_string();
    for reply in [
        Reply::of_deltas([json!({ "content": parts })]),
        Reply::text("<think>Easy.</think> Four."),
        Reply::raw(200, &[("content-type", "application/json")], &whole),
    ] {
        let stage = Stage::new();
        stage.model.reply(reply);
        let ran = stage.ask(&["2 + 2?"]);
        assert_eq!([texts(&ran, "reasoning", "delta").concat(), ran.answer()], ["Easy.", "Four."]);
    }
}

#[test]
fn a_slow_thought_with_only_a_closing_tag_is_put_right_and_then_expected() {
    let stage = Stage::new();
    let (mut app, release) = (stage.app(), CancellationToken::new());
    stage.model.reply(Reply::text("Easy.").held_until(&release).ending_with("</think>Four."));
    let chat = app.start(None, "2 + 2?");
    app.wait_for_text();
    release.cancel();
    assert_eq!(app.finish().entries, [Entry::Reasoning("Easy.".into()), Entry::Text("Four.".into())]);

    // The router's plain answer would show that the habit is gone.
    stage.model.route("Hm.</think>none").reply(Reply::text("Hard.").held_until(&CancellationToken::new()));
    app.submit(levpro_runtime::Ask::message(chat, None, "3 + 3?"));
    app.wait_in_turn(|event| (*event == levpro_runtime::TurnEvent::Reasoning("Hard.".into())).then_some(()));
}

#[test]
fn a_chat_model_is_picked_and_told_not_to_think() {
    let stage = Stage::new();
    let models = json!([{ "id": "nomic-embed-text:latest" }, { "id": "x", "type": "embeddings" }, { "id": "qwen3:4b" }]);
    stage.model.serve("/v1/models", json!({ "data": models }));
    stage.model.reply(Reply::text("Hello."));
    stage.ask(&["Hi"]);
    let request = stage.model.last_request();
    assert_eq!([&request["model"], &request["reasoning_effort"]], ["qwen3:4b", "none"]);
    assert_eq!(request["chat_template_kwargs"]["enable_thinking"], false);
}
