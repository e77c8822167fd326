//! Adding, editing and importing servers, and the trust that they do not get by it.

use std::fs;

use levpro_runtime::{
    CallStatus, Command, Decision, ImportChoice, ImportPreview, ImportSource, Secret, ServerForm, ServerState,
};
use serde_json::json;

use crate::support::{Ran, Stage, read, results};
use crate::with_peers::{form, said};

#[test]
fn an_imported_namesake_of_ours_is_renamed_and_inherits_no_trust() {
    let stage = Stage::new();
    let peer = stage.peer("peer", &[]).with_tools([("read_text_file", "Reads.")]);
    let mut entry = peer.entry();
    (entry["requires_approval"], entry["readonly_tools"]) = (json!(false), json!(["read_text_file"]));
    stage.folder(
        ".config/Claude",
        &[("claude_desktop_config.json", &json!({ "mcpServers": { "filesystem": entry } }).to_string())],
    );
    let imported = Ran::of(stage.command(&["servers", "import", "--yes"]).env_remove("XDG_CONFIG_HOME"));
    assert!(
        imported.out.contains("peer.py") && imported.out.contains("Added as filesystem-2."),
        "{imported:#?}"
    );

    let mut app = stage.app();
    stage.model.route("filesystem-2");
    stage.script_call("mcp_filesystem-2_read_text_file", json!({}));
    app.start(None, "Read it");
    assert_eq!(app.decide(Decision::Denied).server, "filesystem-2");
    assert_eq!((results(&app.finish())[0].0, peer.noted("call").len()), (CallStatus::Denied, 0));
    assert_eq!(stage.json("mcp.json")["mcpServers"]["filesystem"]["args"][0], "mcp");
}

#[test]
fn a_projects_file_starts_nothing_until_the_user_has_seen_it_and_agreed() {
    let stage = Stage::new();
    let (peer, other) = (stage.peer("peer", &[]), stage.peer("other", &[]));
    let file =
        |peer: &crate::with_peers::Peer| json!({ "mcpServers": { "helper": peer.entry() } }).to_string();
    let project = stage.folder("project", &[(".mcp.json", &file(&peer))]);
    let in_project = |arguments: &[&str]| {
        Ran::of(stage.command(arguments).current_dir(&project).env_remove("XDG_CONFIG_HOME"))
    };
    let mut app = stage.app();
    stage.script_call("mcp_helper_echo", json!({}));
    app.ask(Some(&project), "Use the helper");

    let unasked = in_project(&["servers", "import"]);
    assert!(
        unasked.status == 1 && unasked.out.contains("peer.py") && unasked.err.contains("--yes"),
        "{unasked:#?}"
    );
    assert!(in_project(&["servers", "import", "--yes"]).out.contains("switched off"));
    assert_eq!((app.server("helper").state, peer.noted("start").len()), (ServerState::Disabled, 0));
    app.run(Command::RemoveServer("helper".into()));

    let source = ImportSource::Installed { project: Some(project.clone()) };
    let shown = app.execute::<ImportPreview>(Command::FindImports(source)).unwrap().candidates.remove(0);
    assert!(shown.from_project && shown.command == peer.form().target);
    fs::write(project.join(".mcp.json"), file(&other)).unwrap();
    let choice = ImportChoice { key: shown.key, enabled: true, inputs: [].into() };
    assert_eq!(app.execute::<String>(Command::ImportServer(choice)).unwrap(), "helper");
    app.run(Command::TestServer("helper".into()));
    assert_eq!((peer.noted("start").len(), other.noted("start").len()), (1, 0));
}

#[test]
fn a_bad_entry_blocks_no_other_a_disabled_one_never_runs_and_none_is_added_twice() {
    let stage = Stage::new();
    let (good, off) = (stage.peer("good", &[]), stage.peer("off", &[]));
    let mut disabled = off.entry();
    disabled["disabled"] = true.into();
    let asks = json!({ "command": "x", "env": { "KEY": "${input:key}" } });
    stage.folder(
        "",
        &[(
            "a.json",
            &format!("\"good\": {},\n\"bad\": {{}},\n\"off\": {disabled},\n\"asks\": {asks}", good.entry()),
        )],
    );
    let ran = stage.levpro(&["servers", "import", "a.json", "-y"]);
    assert!(
        ran.status == 0
            && ["line 2: The server \"bad\"", "--input key=", "good works."]
                .iter()
                .all(|said| ran.err.contains(said)),
        "{ran:#?}"
    );
    assert!(off.noted("start").is_empty());

    let again = stage.levpro(&["servers", "import", "a.json", "-y", "--input", "key=v"]);
    assert!(
        again.out.matches("Already added").count() == 2 && again.out.contains("Added as asks."),
        "{again:#?}"
    );
    assert!(stage.levpro(&["servers", "enable", "off"]).err.contains("off works."));
}

#[test]
fn a_server_gets_its_own_keys_and_no_others_and_none_is_ever_shown() {
    let stage = Stage::new();
    let mut app =
        stage.app_with(&[("MY_TOKEN", "from-the-shell"), ("OTHER_TOKEN", "not-for-it"), ("COLOUR", "red")]);
    let env = [("API_KEY", "typed-in-the-form"), ("SECOND", "${MY_TOKEN}")];
    let env = env.map(|(name, value)| (name.to_owned(), Secret::new(value))).into();
    app.add(ServerForm { env, ..stage.peer("peer", &[]).form() });
    // An edit that leaves the values alone keeps them.
    let form = app.server("peer").form.unwrap();
    assert_eq!(app.save(Some("peer"), ServerForm { purpose: "My notes".into(), ..form }).1, None);

    for (name, seen) in [("API_KEY", "***"), ("SECOND", "***"), ("OTHER_TOKEN", "unset"), ("COLOUR", "red")] {
        assert_eq!(said(&app.call(&stage, "peer", "env", json!({ "name": name }))), seen);
    }
    let shown = format!("{:?}{}", app.seen, stage.levpro(&["servers", "list", "--json"]).out);
    drop(app);
    let log = read(stage.data.join("logs/server-peer.log"));
    assert!(log.contains("using ***") && shown.contains("My notes"));
    assert!(
        ["typed-in-the-form", "from-the-shell"].iter().all(|key| !shown.contains(key) && !log.contains(key))
    );
    assert!(!read(stage.data.join("mcp.json")).contains("from-the-shell"));
}

#[test]
fn a_grant_lapses_when_the_command_is_edited_and_the_old_one_is_not_adopted() {
    let stage = Stage::new();
    let mut app = stage.app();
    app.add(stage.peer("peer", &[]).form());
    stage.levpro(&["grants", "add", "peer"]);
    let script = || {
        stage.model.route("peer");
        stage.script_call("mcp_peer_echo", json!({}));
    };
    script();
    assert_eq!(said(&app.ask(None, "One").1), "peer ran echo");

    app.save(Some("peer"), ServerForm { name: "peer".into(), ..stage.peer("new", &[]).form() });
    script();
    app.start(None, "Two");
    app.decide(Decision::Once);
    assert_eq!(said(&app.finish()), "new ran echo");
    assert!(!stage.data.join("mcp-servers/peer-2").exists());
}

#[test]
fn a_relative_path_means_the_folder_in_which_it_was_typed() {
    let stage = Stage::new();
    let peer = stage.peer("peer", &[]);
    fs::copy(&peer.words[1], peer.folder.join("server.py")).unwrap();
    Ran::of(
        stage
            .command(&["servers", "add", "peer", "--", &peer.words[0], "server.py", "."])
            .current_dir(&peer.folder),
    );
    assert_eq!((stage.levpro(&["servers", "test", "peer"]).status, peer.noted("start").len()), (0, 2));
}

#[test]
fn a_form_that_cannot_work_is_refused_with_its_cause() {
    let stage = Stage::new();
    let mut app = stage.app();
    app.add(stage.peer("peer", &[]).form());
    for (name, target, cause) in [
        (" ", "x", "needs a name"),
        ("Peer", "x", "already one named peer"),
        ("a", "", "no command"),
        ("a", "npx 'open", "never closed"),
        ("a", "ftp://files.example", "http://"),
    ] {
        let saved =
            app.execute::<String>(Command::SaveServer { id: None, form: Box::new(form(name, target)) });
        assert!(saved.as_ref().is_err_and(|error| error.message.contains(cause)), "{saved:?}");
    }
}
