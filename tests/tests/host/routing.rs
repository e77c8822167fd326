//! Which servers a turn gets, and the minute for which the answer is kept.

use levpro_runtime::{Ask, ChatId, ChatOptions, Notice, ServerChoice};
use levpro_tests::Reply;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::support::{App, Stage, eventually, notices, results};

#[test]
fn a_route_is_kept_for_sixty_seconds_for_one_workspace_and_task() {
    let stage = Stage::new();
    let (first, second) = (stage.folder("first", &[]), stage.folder("second", &[]));
    let mut app = stage.app();
    let routings_after = |app: &mut App, folder, task| {
        stage.model.route("code-sandbox").reply(Reply::text("Fine."));
        assert_eq!(Vec::from_iter(app.ask(Some(folder), task).1.servers), ["code-sandbox"]);
        stage.model.routing_requests().len()
    };
    assert_eq!(routings_after(&mut app, &first, "Add it up"), 1);
    app.clock.advance(59);
    assert_eq!(routings_after(&mut app, &first, "Add it up"), 1);
    assert_eq!(routings_after(&mut app, &second, "Add it up"), 2);
    assert_eq!(routings_after(&mut app, &first, "Add it all up"), 3);
    app.clock.advance(1);
    assert_eq!(routings_after(&mut app, &first, "Add it up"), 4);
}

#[test]
fn the_cache_is_shared_between_processes() {
    let stage = Stage::new();
    stage.model.route("code-sandbox");
    let route =
        || stage.levpro(&["route", "--json", "--endpoint", stage.model.url(), "Add it up"]).event("route");
    let (first, second) = (route(), route());
    assert_eq!((&first["servers"], &first["cached"]), (&json!(["code-sandbox"]), &json!(false)));
    assert_eq!((&second["servers"], &second["cached"]), (&json!(["code-sandbox"]), &json!(true)));
    assert_eq!(stage.model.routing_requests().len(), 1);
}

#[test]
fn a_greeting_in_a_new_chat_switches_the_last_tasks_server_off() {
    let stage = Stage::new();
    let mut app = stage.app();
    stage.model.route("code-sandbox").reply(Reply::text("4")).reply(Reply::text("Hello."));
    app.ask(None, "2 + 2");
    assert_eq!(stage.enabled_servers(), ["code-sandbox", "filesystem"]);
    app.ask(None, "Hi");
    assert_eq!(stage.enabled_servers(), ["filesystem"]);
    assert!(stage.declared_tools().iter().all(|tool| tool.starts_with("mcp_filesystem_")));
}

#[test]
fn the_router_sees_a_package_only_once_it_is_installed() {
    for (stage, is_installed) in [(Stage::new(), false), (Stage::with_context7(), true)] {
        stage.model.route("context7");
        let ran = stage.levpro(&["route", "--endpoint", stage.model.url(), "How do I use React?"]);
        assert_eq!(ran.out, if is_installed { "context7\n" } else { "none\n" });
        assert_eq!(stage.model.routing_requests()[0].to_string().contains("context7"), is_installed);
    }
}

#[test]
fn when_routing_fails_or_times_out_the_turn_keeps_the_current_servers_and_says_so() {
    let stage = Stage::new();
    let mut app = stage.app();
    stage.model.route("code-sandbox").route_with(Reply::failure(400, "out of memory"));
    stage.model.route_with(Reply::text("none").held_until(&CancellationToken::new()));
    stage.model.reply(Reply::text("One.")).reply(Reply::text("Two.")).reply(Reply::text("Three."));
    let (chat, _) = app.ask(None, "First");
    let failed = app.ask_in(&chat, "Second");
    app.submit(Ask::message(chat, None, "Third"));
    eventually(|| stage.model.routing_requests().len() == 3);
    app.clock.advance(90);
    for (turn, cause, reply) in [(failed, "out of memory", "Two."), (app.finish(), "90 s", "Three.")] {
        assert!(
            matches!(&notices(&turn)[..], [Notice::RoutingFailed { cause: said }] if said.contains(cause)),
            "{turn:?}"
        );
        assert_eq!((turn.reply().as_str(), turn.servers.len()), (reply, 1));
    }
}

#[test]
fn failed_routing_never_takes_another_chats_servers() {
    let stage = Stage::new();
    let mut app = stage.app();
    stage.model.route("code-sandbox").route_with(Reply::failure(400, "out of memory"));
    stage.model.reply(Reply::text("One.")).reply(Reply::text("Two."));
    assert_eq!(app.ask(None, "First").1.servers.len(), 1);
    assert_eq!(app.ask(None, "Second").1.servers.len(), 0);
}

#[test]
fn one_models_route_is_not_anothers() {
    let stage = Stage::new();
    let is_cached = |model| {
        stage.model.reply(Reply::text("Fine."));
        stage.ask(&["--model", model, "The same task"]).event("route")["cached"] == true
    };
    assert_eq!(["one", "other", "one"].map(is_cached), [false, false, true]);
}

#[test]
fn the_users_pin_or_removal_overrules_the_router() {
    let stage = Stage::new();
    let mut app = stage.app();
    for (choice, routed, enabled) in
        [(ServerChoice::Pinned, "none", 2), (ServerChoice::Removed, "code-sandbox", 1)]
    {
        stage.model.route(routed).reply(Reply::text("Fine."));
        let options =
            ChatOptions { servers: [("code-sandbox".to_owned(), choice)].into(), ..ChatOptions::default() };
        app.submit(Ask { options: Some(options), ..Ask::message(ChatId::random(), None, routed) });
        app.finish();
        assert_eq!(stage.enabled_servers().len(), enabled, "{choice:?}");
    }
}

#[test]
fn tools_stay_declared_while_their_server_is_off_and_a_call_switches_it_on_again() {
    let stage = Stage::new();
    let mut app = stage.app();
    stage.model.route("code-sandbox").reply(Reply::text("4")).reply(Reply::text("Welcome."));
    let (chat, _) = app.ask(None, "2 + 2");
    let declared = stage.declared_tools();
    app.ask_in(&chat, "Thanks");
    assert_eq!((stage.enabled_servers().len(), stage.declared_tools()), (1, declared));

    stage.script_call("mcp_code-sandbox_env_status", json!({}));
    let turn = app.ask_in(&chat, "Which Python was that?");
    assert!(results(&turn)[0].1.contains("Python"), "{turn:?}");
    assert_eq!(stage.enabled_servers(), ["code-sandbox", "filesystem"]);
}

#[test]
fn a_model_gets_a_server_that_routing_missed_by_calling_it() {
    let stage = Stage::new();
    stage.script_call("mcp_code-sandbox_env_status", json!({}));
    let ran = stage.ask(&["Which Python is there?"]);
    assert_eq!(
        (&ran.event("route")["servers"], &ran.event("tool_result")["is_error"]),
        (&json!([]), &json!(false))
    );
    assert!(stage.declared_tools().contains(&"mcp_code-sandbox_execute".to_owned()));

    stage.script_call("mcp_code-sandbox_env_status", json!({}));
    assert_eq!(stage.ask(&["--servers", "none", "And now?"]).event("tool_result")["is_error"], true);
    assert_eq!((stage.enabled_servers().len(), stage.model.routing_requests().len()), (1, 1));
}

#[test]
fn a_model_that_may_call_only_declared_tools_asks_for_the_server_by_name() {
    let stage = Stage::new();
    stage.model.reply(Reply::call("enable_server", json!({ "id": "context7" })));
    stage.model.reply(Reply::call("enable_server", json!({ "id": "code-sandbox" })));
    stage.script_call("mcp_code-sandbox_execute", json!({ "code": "print(1)" }));
    let ran = stage.ask(&["Run it"]);

    let offer = stage.model.requests()[0]["tools"].as_array().unwrap().last().unwrap().clone();
    assert_eq!(
        offer["function"]["parameters"]["properties"]["id"]["enum"],
        json!(["code-sandbox", "documents"])
    );
    let messages = stage.messages();
    assert!(messages[3].contains("not available") && messages[5].contains("_execute"), "{messages:?}");
    assert!(stage.declared_tools().contains(&"mcp_code-sandbox_execute".to_owned()));
    // Switching a server on allows nothing.
    assert_eq!(ran.event("approval")["decision"], "denied");
}
