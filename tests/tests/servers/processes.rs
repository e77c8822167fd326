//! Nothing outlives its owner.

use levpro_workspace::process::spawn_bound;
use serde_json::json;

use crate::support::{HOLD_LIFELINE, Lifeline, Stage, make_fifo, python};

#[tokio::test]
async fn dropping_a_bound_child_kills_its_whole_tree() {
    let stage = Stage::new(&[]);
    make_fifo(&stage.root.join("lifeline"));
    let mut command = tokio::process::Command::new("sh");
    command.args(["-c", HOLD_LIFELINE]).current_dir(&stage.root);
    let mut child = spawn_bound(command).unwrap();
    let lifeline = Lifeline::await_start(&stage.root.join("lifeline"));
    assert!(child.wait().await.unwrap().success());
    drop(child);
    lifeline.await_end();
}

#[test]
fn cancelling_a_call_kills_its_code_and_frees_the_sandbox() {
    let stage = Stage::new(&[(".sandbox/.gitignore", "*")]);
    let fifo = stage.root.join(".sandbox/lifeline");
    make_fifo(&fifo);
    let mut client = stage.sandbox();
    let arguments = json!({"code": format!("{HOLD_LIFELINE} wait"), "language": "shell"});
    let id = client.send("tools/call", json!({"name": "execute", "arguments": arguments}));
    let lifeline = Lifeline::await_start(&fifo);
    client.notify("notifications/cancelled", json!({"requestId": id}));
    lifeline.await_end();
    assert_eq!(python(&mut client, "1 + 1").ok(), "2");
}
