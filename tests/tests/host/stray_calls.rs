//! Calls that an endpoint leaves in the text of its reply.

use levpro_runtime::CallStatus;
use levpro_tests::Reply;
use serde_json::json;

use crate::support::{Stage, results};

const LIST: &str = r#"{"name": "mcp_filesystem_list_directory", "arguments": {"path": "."}}"#;

#[test]
fn a_cut_call_is_retried_and_a_fenced_one_is_run_and_neither_is_shown() {
    let stage = Stage::new();
    let answer = "```json\n{\"name\": \"Bob\", \"arguments\": []}\n```";
    let (cut, fenced) = (&LIST[..LIST.len() - 4], format!("```json\n{LIST}\n```"));
    stage.model.reply(Reply::text(cut)).reply(Reply::text(&fenced)).reply(Reply::text(answer));
    let (_, turn) = stage.app().ask(None, "Look");
    assert!(matches!(results(&turn)[..], [(CallStatus::Succeeded, _)]), "{turn:#?}");
    assert_eq!(turn.reply(), answer);
}

#[test]
fn a_call_that_is_both_written_out_and_made_runs_once() {
    let stage = Stage::new();
    let both = Reply::text(LIST).and_call("mcp_filesystem_list_directory", json!({ "path": "." }));
    stage.model.reply(both).reply(Reply::text("Nothing."));
    let (_, turn) = stage.app().ask(None, "Look");
    assert_eq!((turn.calls().count(), turn.reply()), (1, "Nothing.".into()));
}
