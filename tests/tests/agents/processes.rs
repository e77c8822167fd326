//! How many agents stay alive, and for how long.

use levpro_runtime::{ChatId, Command};
use serde_json::json;

use crate::support::{Stage, eventually};

#[test]
fn three_stay_alive_for_fifteen_idle_minutes() {
    let stage = Stage::new();
    let (agent, mut app) = (stage.agent("bot", &[]), stage.app());
    let chats = [(); 4].map(|()| ChatId::random());
    for chat in &chats {
        app.start_agent(chat, None, "bot", json!([]));
        app.finish();
    }
    assert_eq!(agent.alive(), 3);

    app.clock.advance(14 * 60);
    let was_reloaded =
        |app: &mut crate::support::App, chat| app.ask_in(chat, "Again").agent_run().unwrap().reloaded;
    assert_eq!([&chats[3], &chats[0]].map(|chat| was_reloaded(&mut app, chat)), [false, true]);
    app.clock.advance(60);
    eventually(|| agent.alive() == 2);
    app.run(Command::DeleteChat(chats[0].clone()));
    eventually(|| agent.alive() == 1);
    drop(app);
    assert_eq!(agent.alive(), 0);
}

#[test]
fn a_turn_waits_while_all_processes_are_busy() {
    let stage = Stage::new();
    stage.levpro(&["agents", "limits", "--max-processes", "1"]);
    let (agent, mut app, busy) = (stage.agent("bot", &[]), stage.app(), ChatId::random());
    app.start_agent(&busy, None, "bot", json!([["say", "Busy"], ["await_cancel"]]));
    app.wait_for_text();
    app.start_agent(&ChatId::random(), None, "bot", json!([["say", "Next"]]));
    app.wait_in_turn(|event| {
        (*event == levpro_runtime::TurnEvent::Stage(levpro_runtime::Stage::Queued)).then_some(())
    });
    app.send(Command::Stop(busy));
    assert_eq!([app.finish().reply(), app.finish().reply()], ["Busy", "Next"]);
    assert_eq!(agent.alive(), 1);
}
