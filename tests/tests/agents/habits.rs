//! Where particular agents depart from the protocol, played by the scripted one.

use levpro_runtime::ChatId;
use serde_json::json;

use crate::support::Stage;

#[test]
fn gemini_reads_files_itself_and_lists_its_models_the_older_way() {
    let stage = Stage::new();
    for (name, reads_through_us) in [("gemini", false), ("other", true)] {
        let agent = stage.agent(name, &["older", "lists-models"]);
        assert_eq!(stage.ask_agent(&["--agent", name, "--model", "big"], json!([["say", "Hi"]])).status, 0);
        assert_eq!(
            agent.asked("initialize")[0]["clientCapabilities"]["fs"]["readTextFile"],
            reads_through_us
        );
        assert_eq!(agent.asked("session/set_model")[0]["modelId"], "big");
    }
}

#[test]
fn arguments_and_output_that_come_in_later_updates_are_kept() {
    let stage = Stage::new();
    stage.agent("late", &[]);
    let update = |mut fields: serde_json::Value| {
        fields["toolCallId"] = "1".into();
        json!(["update", "tool_call_update", fields])
    };
    let printed =
        |text| update(json!({ "_meta": { "terminal_output_delta": { "terminal_id": "1", "data": text } } }));
    let terminal = json!([{ "type": "terminal", "terminalId": "1" }]);
    let steps = json!([
        ["update", "tool_call", { "toolCallId": "1", "title": "bash", "rawInput": { "cwd": "." }, "content": terminal }],
        update(json!({ "status": "in_progress", "rawInput": { "command": "ls" } })),
        printed("a.txt\n"),
        printed("b.txt"),
        update(json!({ "status": "completed" })),
    ]);
    let whole = json!({ "cwd": ".", "command": "ls" });
    let ran = stage.ask_agent(&["--agent", "late"], steps.clone());
    assert_eq!(ran.event("tool_call_update")["arguments"], whole);
    assert_eq!(ran.event("tool_result")["text"], "a.txt\nb.txt");

    let mut app = stage.app();
    app.start_agent(&ChatId::random(), None, "late", steps);
    assert_eq!(app.finish().calls().next().unwrap().arguments, whole);
}

#[test]
fn todos_may_come_as_a_request() {
    let stage = Stage::new();
    let agent = stage.agent("asking", &[]);
    let todos = json!({ "todos": [{ "id": "a", "content": "Test", "status": "in_progress" }] });
    let ran = stage.ask_agent(&["--agent", "asking"], json!([["ask", "cursor/update_todos", todos]]));
    assert_eq!(ran.event("plan")["items"][0]["text"], "Test");
    assert_eq!(agent.answers()[0]["outcome"]["outcome"], "accepted");
}
