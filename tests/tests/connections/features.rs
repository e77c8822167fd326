//! Changing tools and questions for the user, in both generations of the protocol.

use levpro_runtime::{Answer, Command, FieldKind, QuestionKind, TurnEvent};
use levpro_tests::Reply;
use serde_json::{Value, json};

use crate::support::Stage;
use crate::with_peers::said;

const GENERATIONS: [&[&str]; 2] = [&[], &["modern"]];

#[test]
fn each_generation_is_reached_and_then_remembered() {
    for (quirks, tries) in GENERATIONS.into_iter().zip([1, 2]) {
        let stage = Stage::new();
        let (peer, mut app) = (stage.peer("peer", quirks), stage.app());
        app.add(peer.form());
        assert_eq!(said(&app.call(&stage, "peer", "echo", json!({}))), "peer ran echo");
        assert_eq!(peer.noted("start").len(), tries + 1);
    }
}

#[test]
fn a_tool_that_appears_is_declared_in_the_same_turn() {
    for quirks in GENERATIONS {
        let stage = Stage::new();
        let mut app = stage.app();
        app.add(stage.peer("peer", quirks).form());
        app.call(&stage, "peer", "grow", json!({}));
        assert!(!stage.model.requests()[0].to_string().contains("sprout"));
        assert_eq!(stage.declared_tools().last().unwrap(), "mcp_peer_sprout");
        assert_eq!(app.server("peer").tools.len(), 8);
    }
}

#[test]
fn a_form_is_checked_and_its_answer_reaches_the_server() {
    for quirks in GENERATIONS {
        let stage = Stage::new();
        let mut app = stage.app();
        app.add(stage.peer("peer", quirks).form());
        stage.script_call("mcp_peer_ask", json!({}));
        app.start_with(&["peer"]);
        let question = app.question();
        let QuestionKind::Form(fields) = &question.kind else { panic!("{question:?}") };
        assert_eq!(
            fields.iter().map(|field| (&*field.name, &*field.default)).collect::<Vec<_>>(),
            [("name", ""), ("age", "30"), ("seat", "")]
        );
        assert_eq!(fields[2].kind, FieldKind::OneOf(vec![("w".into(), "Window".into())]));

        let answer = |texts: &[(&str, &str)]| Command::Answer {
            call: question.call.clone(),
            answer: Answer::Accept(
                texts.iter().map(|(name, text)| ((*name).into(), (*text).into())).collect(),
            ),
        };
        for (bad, field) in [(answer(&[]), "name"), (answer(&[("name", "Ann"), ("age", "0")]), "age")] {
            assert!(app.execute::<()>(bad).unwrap_err().message.starts_with(field));
        }
        // The user may take their time.
        app.clock.advance(3600);
        app.send(answer(&[("name", "Аня"), ("seat", "w")]));
        let told: Value = serde_json::from_str(said(&app.finish())).unwrap();
        assert_eq!(told, json!({ "action": "accept", "content": { "name": "Аня", "age": 30, "seat": "w" } }));
    }
}

#[test]
fn a_question_can_be_declined_is_withdrawn_by_stop_and_is_cancelled_with_no_terminal() {
    let stage = Stage::new();
    let mut app = stage.app();
    app.add(stage.peer("peer", &[]).form());
    stage.script_call("mcp_peer_ask", json!({}));
    app.start_with(&["peer"]);
    let call = app.question().call;
    app.send(Command::Answer { call, answer: Answer::Decline });
    assert_eq!(said(&app.finish()), r#"{"action": "decline"}"#);

    stage.model.reply(Reply::call("mcp_peer_ask", json!({})));
    let chat = app.start_with(&["peer"]);
    let call = app.question().call;
    app.send(Command::Stop(chat));
    app.wait_in_turn(|event| (*event == TurnEvent::QuestionClosed(call.clone())).then_some(()));

    stage.script_call("mcp_peer_ask", json!({}));
    let ran = stage.ask(&["--servers", "peer", "--allow", "peer", "Go"]);
    assert_eq!(ran.event("tool_result")["text"], r#"{"action": "cancel"}"#);
}
