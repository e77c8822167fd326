//! Which tools the model is told of, under which names, and what it gets back.

use levpro_runtime::{CallStatus, ChatId, Command, Preferences};
use levpro_tests::Reply;
use serde_json::json;

use crate::support::{App, Stage, results};
use crate::with_peers::said;

fn declared_by(stage: &Stage, prefix: &str) -> Vec<String> {
    stage.declared_tools().iter().filter_map(|name| Some(name.strip_prefix(prefix)?.to_owned())).collect()
}

fn talk(stage: &Stage, app: &mut App, chat: &ChatId, servers: &[&str], text: &str) {
    stage.model.reply(Reply::text("Done."));
    app.start_in(chat, servers, text);
    app.finish();
}

#[test]
fn a_list_in_pages_with_a_cursor_that_repeats_gives_every_tool_once() {
    let stage = Stage::new();
    let mut app = stage.app();
    app.add(stage.peer("peer", &["pages"]).form());
    app.call(&stage, "peer", "echo", json!({}));
    assert_eq!(declared_by(&stage, "mcp_peer_"), ["echo", "env", "give", "slow", "crash", "grow", "ask"]);
}

#[test]
fn names_that_are_long_foreign_or_collide_reach_the_right_tool() {
    let stage = Stage::new();
    let (long, longer, mut app) = ("x".repeat(90), "x".repeat(91), stage.app());
    let names = ["b_c", "поиск", "запись", "a.b", "a/b", &long, &longer];
    app.add(stage.peer("a", &[]).with_tools(names.map(|name| (name, "Works."))).form());
    app.add(stage.peer("a_b", &[]).with_tools([("c", "Works.")]).form());
    talk(&stage, &mut app, &ChatId::random(), &["a", "a_b"], "Hello");
    let aliases: Vec<_> =
        stage.declared_tools().into_iter().filter(|name| name.starts_with("mcp_a_")).collect();
    assert!(aliases.iter().all(|alias| alias.len() <= 64 && alias.is_ascii()), "{aliases:?}");

    // In another process, so the aliases are stable.
    drop(app);
    stage.model.reply(aliases.iter().fold(Reply::default(), |reply, alias| reply.and_call(alias, json!({}))));
    stage.model.reply(Reply::text("Done."));
    let ran = stage.ask(&["--servers", "a,a_b", "--allow", "a,a_b", "Go"]);
    let texts = ran.events().into_iter().filter_map(|event| Some(event["text"].as_str()?.to_owned()));
    let expected = names.iter().map(|name| format!("a ran {name}")).chain(["a_b ran c".to_owned()]);
    assert_eq!(texts.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
}

#[test]
fn a_result_of_megabytes_is_capped_and_can_be_read_on_page_by_page() {
    let stage = Stage::new();
    let (project, mut app) = (stage.folder("project", &[]), stage.app());
    app.add(stage.peer("peer", &[]).form());
    app.run(Command::SetPreferences(Preferences { context_size: Some(4000), ..Preferences::default() }));
    stage.levpro(&["grants", "add", "peer"]);
    let next = regex::Regex::new(r#"call (\S+) with path="(.+)" and skip_chars=(\d+)"#).unwrap();
    for project in [None, Some(project.as_path())] {
        stage.script_call("mcp_peer_give", json!({ "what": "megabytes" }));
        let (chat, mut turn) = app.ask(project, "Fetch it");
        let mut read = String::new();
        for _ in 0..3 {
            let page = said(&turn).to_owned();
            assert!(page.len() < 7000, "{}", page.len());
            read += page.lines().next().unwrap();
            let told = next.captures(&page).unwrap();
            stage.script_call(
                &told[1],
                json!({ "path": &told[2], "skip_chars": told[3].parse::<u64>().unwrap() }),
            );
            turn = app.ask_in(&chat, "Go on");
        }
        // A page may lose the space at its end.
        let whole: String = (0..3000).map(|number| format!("слово{number}")).collect();
        assert!(read.len() > 15_000 && whole.starts_with(&read.replace(' ', "")), "{read}");
    }
}

#[test]
fn base64_never_reaches_the_model_and_structured_results_do_once() {
    let stage = Stage::new();
    let mut app = stage.app();
    app.add(stage.peer("peer", &[]).form());
    for (what, expected, images) in [
        ("base64", "Here: [136536 characters of base64, left out] (the end)", 0),
        ("image", "[An image, shown to the user.]", 1),
        ("blob", "[Binary data, left out: x:a.bin]", 0),
        ("link", "notes: file:///notes.txt", 0),
        ("summed up", "One row.\n{\"rows\":[42]}", 0),
        ("repeated", "42", 0),
    ] {
        let turn = app.call(&stage, "peer", "give", json!({ "what": what }));
        let result = turn.calls().next().unwrap().result.clone().unwrap();
        assert_eq!((result.text.as_str(), result.images.len(), result.files.len()), (expected, images, 0));
        assert_eq!(stage.messages().last().unwrap(), expected);
    }
}

#[test]
fn of_ninety_tools_the_model_gets_those_that_fit_and_can_search_the_rest() {
    let stage = Stage::new();
    let things = "issue branch commit release label comment gist tag team invoice milestone webhook runner secret wiki";
    let tools: Vec<(String, String)> = things
        .split(' ')
        .flat_map(|thing| ["create", "list", "get", "update", "delete", "archive"].map(|verb| (verb, thing)))
        .map(|(verb, thing)| {
            (format!("{verb}_{thing}"), format!("Lets you {verb} a {thing} in a repository."))
        })
        .collect();
    let (chat, mut app) = (ChatId::random(), stage.app());
    app.add(stage.peer("hub", &[]).with_tools(tools.iter().map(|(name, about)| (&**name, &**about))).form());
    let server = app.server("hub");
    assert_eq!(
        (server.tools.len(), server.token_cost),
        (90, Some(server.tools.iter().map(|tool| tool.token_cost).sum()))
    );

    talk(&stage, &mut app, &chat, &["hub"], "Which invoices are there?");
    let first = declared_by(&stage, "mcp_hub_");
    assert!(first.len() == 7 && first.contains(&"list_invoice".to_owned()), "{first:?}");
    talk(&stage, &mut app, &chat, &["hub"], "Спасибо");
    assert_eq!(declared_by(&stage, "mcp_hub_"), first);

    stage.model.reply(Reply::call("mcp_hub_find_tools", json!({ "query": "delete webhooks" })));
    stage.script_call("mcp_hub_delete_webhook", json!({}));
    app.start_in(&chat, &["hub"], "Убери хук");
    let turn = app.finish();
    assert!(
        results(&turn)[0].1.contains("mcp_hub_delete_webhook") && said(&turn) == "hub ran delete_webhook"
    );
    let later = declared_by(&stage, "mcp_hub_");
    assert!(
        later.len() < 20
            && later.contains(&"delete_webhook".to_owned())
            && first.iter().all(|name| later.contains(name))
    );
}

#[test]
fn a_tool_that_is_switched_off_is_not_offered_not_run_and_not_counted() {
    let stage = Stage::new();
    let (peer, mut app) = (stage.peer("peer", &[]), stage.app());
    app.add(peer.form());
    let before = app.server("peer");
    app.run(Command::EnableTool { server: "peer".into(), tool: "echo".into(), enabled: false });
    assert_eq!(app.server("peer").token_cost, Some(before.token_cost.unwrap() - before.tools[0].token_cost));
    assert_eq!(results(&app.call(&stage, "peer", "echo", json!({})))[0].0, CallStatus::Refused);
    assert!(!declared_by(&stage, "mcp_peer_").contains(&"echo".to_owned()) && peer.noted("call").is_empty());

    assert_eq!(stage.levpro(&["servers", "disable", "peer", "--tool", "ecko"]).status, 1);
    stage.levpro(&["servers", "enable", "peer", "--tool", "echo"]);
    assert_eq!(said(&app.call(&stage, "peer", "echo", json!({}))), "peer ran echo");
}

#[test]
fn with_thirty_servers_none_starts_until_it_is_routed_to_and_only_its_tools_are_declared() {
    let stage = Stage::new();
    let tools = |number| [(format!("tool{number}"), format!("Handles subject {number}. And more."))];
    let peers: Vec<_> = (0..30)
        .map(|number| {
            stage
                .peer(&format!("s{number}"), &[])
                .with_tools(tools(number).iter().map(|(name, about)| (&**name, &**about)))
        })
        .collect();
    let entries: serde_json::Map<_, _> =
        peers.iter().zip(0..).map(|(peer, number)| (format!("s{number}"), peer.entry())).collect();
    stage.folder("", &[("all.json", &json!({ "mcpServers": entries }).to_string())]);
    assert_eq!(stage.levpro(&["servers", "import", "all.json", "--yes"]).err.matches("works.").count(), 30);
    let started_again = || Vec::from_iter((0..30).filter(|&number| peers[number].noted("start").len() > 1));

    let mut app = stage.app();
    assert_eq!(app.server("s29").tools[0].description, "Handles subject 29");
    stage.model.route("s7").reply(Reply::text("Done."));
    let (chat, _) = app.ask(None, "Something about subject 7");
    assert!(stage.model.routing_requests()[0].to_string().contains("s7: Handles subject 7"));
    assert_eq!((declared_by(&stage, "mcp_s"), started_again()), (vec!["7_tool7".to_owned()], vec![7]));

    // It stays declared in its chat, from the cache.
    drop(app);
    stage.model.reply(Reply::text("Done."));
    stage.ask(&["--chat", chat.as_str(), "Thanks"]);
    assert_eq!((declared_by(&stage, "mcp_s").len(), peers[7].noted("start").len()), (1, 2));
}
