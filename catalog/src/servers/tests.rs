use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::*;
use crate::testing::{put_file, scratch};
use crate::{DataFolder, Error};

fn launch(workspace: &str) -> Launch<'_> {
    Launch {
        executable: Path::new("/opt/levpro"),
        workspace: Path::new(workspace),
        sandbox: Path::new("/project/.sandbox"),
        key: None,
    }
}

fn config(folder: &DataFolder, workspace: &str, ids: &[&str]) -> McpConfig {
    let catalog = Catalog::sync(folder).unwrap();
    let entry = |id: &&str| (id.to_string(), catalog.entry(id, &launch(workspace)).unwrap());
    McpConfig { servers: ids.iter().map(entry).collect() }
}

fn write_filesystem(folder: &DataFolder) -> Written {
    config(folder, "/project", &["filesystem"]).write(folder).unwrap()
}

/// Types `servers` into mcp.json, lets the host write it, and returns the ids that were taken over.
fn type_in(folder: &DataFolder, servers: Value) -> Vec<String> {
    put_file(folder.mcp_json(), json!({ "mcpServers": servers }).to_string());
    write_filesystem(folder).adopted
}

fn read(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn manifest(folder: &DataFolder, id: &str) -> std::path::PathBuf {
    folder.mcp_servers().join(id).join("manifest.json")
}

#[test]
fn sync_materialises_the_catalog_and_the_manifests_of_what_is_installed() {
    let (_dir, folder) = scratch();
    put_file(folder.mcp_catalog(), "damaged");
    let catalog = Catalog::sync(&folder).unwrap();
    let summary: Vec<_> = catalog.servers().iter().map(|s| (s.id.as_str(), s.state, s.always_on)).collect();
    let expected = [
        ("filesystem", ServerState::Ready, true),
        ("code-sandbox", ServerState::Ready, false),
        ("documents", ServerState::Ready, false),
        ("context7", ServerState::NotInstalled, false),
        ("code", ServerState::Ready, false),
        ("delegate", ServerState::Ready, false),
        ("web", ServerState::Ready, false),
    ];
    assert_eq!(summary, expected);
    assert_eq!(
        catalog.servers().iter().map(Server::uses_sandbox).collect::<Vec<_>>(),
        [false, true, false, false, false, false, false]
    );
    assert_eq!(read(folder.mcp_catalog())["servers"][3]["package"]["name"], "@upstash/context7-mcp");
    assert_eq!(read(manifest(&folder, "code-sandbox"))["version"], 1);
    assert!(!manifest(&folder, "context7").exists());
    assert!(matches!(catalog.entry("context7", &launch("/")), Err(Error::ServerNotInstalled(_))));
}

#[test]
fn a_package_is_ready_only_in_its_pinned_version() {
    let (_dir, folder) = scratch();
    let package = folder.mcp_servers().join("context7/npm/node_modules/@upstash/context7-mcp");
    put_file(package.join("dist/index.js"), "");
    let state_with = |version: &str| {
        put_file(package.join("package.json"), json!({ "version": version }).to_string());
        Catalog::sync(&folder).unwrap().get("context7").unwrap().state
    };
    assert_eq!(state_with("1.0.0"), ServerState::NotInstalled);
    assert_eq!(state_with("4.7.1"), ServerState::Ready);
    let local_path = &read(manifest(&folder, "context7"))["localPath"];
    assert_eq!(Path::new(local_path.as_str().unwrap()), package.join("dist/index.js"));
    assert!(type_in(&folder, json!({ "context7": { "command": "node", "args": [local_path] } })).is_empty());
}

#[test]
fn entries_carry_the_launch_values_as_text() {
    let (_dir, folder) = scratch();
    config(&folder, "{home}", &["filesystem", "code-sandbox"]).write(&folder).unwrap();
    let servers = &read(folder.mcp_json())["mcpServers"];
    let expected = json!({
        "command": "/opt/levpro",
        "args": ["mcp", "code-sandbox", "--workspace", "{home}"],
        "env": { "LEVPRO_HOME": folder.root(), "LEVPRO_SANDBOX_DIR": "/project/.sandbox" },
        "readonly_tools": ["env_status"],
        "requires_approval": true,
    });
    assert_eq!(servers["code-sandbox"], expected);
    assert_eq!(servers["filesystem"]["args"], json!(["mcp", "filesystem", "{home}"]));
    assert_eq!(servers["filesystem"]["env"]["LEVPRO_JOURNAL_DIR"], json!(folder.journals()));
}

#[test]
fn only_the_four_writing_tools_of_filesystem_are_not_read_only() {
    let (_dir, folder) = scratch();
    let entry = &config(&folder, "/project", &["filesystem"]).servers["filesystem"];
    let writing: Vec<_> =
        entry.allowed_tools.iter().flatten().filter(|t| !entry.readonly_tools.contains(t)).collect();
    assert_eq!(writing, ["write_file", "edit_file", "create_directory", "move_file"]);
}

#[test]
fn context7_errors_about_the_key_point_to_the_gear() {
    let (_dir, folder) = scratch();
    let catalog = Catalog::sync(&folder).unwrap();
    let context7 = catalog.get("context7").unwrap();
    for error in ["Invalid API key. Please check it.", "Rate limited or quota exceeded.", "status 429"] {
        assert!(context7.hint_for_error(error).unwrap().contains("gear"));
    }
    assert_eq!(context7.hint_for_error("That library does not exist."), None);

    let mut schema = json!({ "properties": { "query": { "type": "string", "description": "Very long" } } });
    context7.short_tools["query-docs"].shorten_schema(schema.as_object_mut().unwrap());
    assert_eq!(
        schema,
        json!({ "properties": { "query": { "type": "string", "description": "What to look up" } } })
    );
}

#[test]
fn mcp_json_is_written_only_when_the_servers_change() {
    let (_dir, folder) = scratch();
    assert!(write_filesystem(&folder).changed);
    let annotated = format!("// my note\r\n{}", fs::read_to_string(folder.mcp_json()).unwrap());
    put_file(folder.mcp_json(), &annotated);
    assert_eq!(write_filesystem(&folder), Written::default());
    assert_eq!(fs::read_to_string(folder.mcp_json()).unwrap(), annotated);

    let only_changed = Written { changed: true, ..Written::default() };
    assert_eq!(
        config(&folder, "/other", &["filesystem", "code-sandbox"]).write(&folder).unwrap(),
        Written {
            commented: Some(folder.mcp_json().with_extension("commented-1.json")),
            ..only_changed.clone()
        }
    );
    assert_eq!(write_filesystem(&folder), only_changed);
}

#[test]
fn a_typed_server_is_kept_untrusted_and_off_until_confirmed() {
    let (_dir, folder) = scratch();
    let typed = json!({
        "command": "notes", "args": ["--port", 80], "env": { "TOKEN": "s3cret", "DEBUG": true }, "icon": "/notes",
        "requires_approval": false, "readonly_tools": ["erase"],
    });
    assert_eq!(type_in(&folder, json!({ "notes": typed })), ["notes"]);
    assert_eq!(read(folder.mcp_json())["mcpServers"].get("notes"), None);
    assert_eq!(read(manifest(&folder, "notes"))["entry"]["icon"], "/notes");

    let mut catalog = Catalog::sync(&folder).unwrap();
    assert_eq!(catalog.get("notes").unwrap().origin, Origin::Added);
    assert!(matches!(catalog.entry("notes", &launch("/")), Err(Error::ServerUnconfirmed(_))));
    assert!(!format!("{catalog:?}").contains("s3cret"));
    catalog.confirm("notes").unwrap();

    let with_notes = config(&folder, "/project", &["filesystem", "notes"]);
    let expected = json!({
        "command": "notes", "args": ["--port", "80"], "env": { "DEBUG": "true", "TOKEN": "s3cret" },
        "requires_approval": true,
    });
    assert_eq!(json!(with_notes.servers["notes"]), expected);
    with_notes.write(&folder).unwrap();
    assert!(write_filesystem(&folder).adopted.is_empty());
}

#[test]
fn any_name_becomes_a_safe_id_of_its_own() {
    let (_dir, folder) = scratch();
    let npx = |package: &str| json!({ "command": "npx", "args": ["-y", package, "/"] });
    let typed = json!({
        "../../Up There": npx("a"), "Заметки": npx("b"), "Почта": npx("c"),
        "filesystem": npx("d"), "context7": { "url": "https://example.invalid/mcp" },
    });
    assert_eq!(
        type_in(&folder, typed.clone()),
        ["up-there", "context7-2", "filesystem-2", "server", "server-2"]
    );
    assert!(type_in(&folder, typed).is_empty());
    assert_eq!(Catalog::sync(&folder).unwrap().get("server-2").unwrap().name, "Почта");
}

#[test]
fn typing_again_corrects_an_unconfirmed_server_but_never_a_confirmed_one() {
    let (_dir, folder) = scratch();
    let fingerprint = || Catalog::sync(&folder).unwrap().get("notes").unwrap().fingerprint();
    type_in(&folder, json!({ "notes": { "command": "a", "env": { "KEY": "1" } } }));
    let first = fingerprint();
    assert_eq!(type_in(&folder, json!({ "notes": { "command": "a", "env": { "KEY": "2" } } })), ["notes"]);
    assert_eq!(fingerprint(), first);
    let mut seen_before = Catalog::sync(&folder).unwrap();
    type_in(&folder, json!({ "notes": { "command": "a", "args": ["b"] } }));
    assert!(matches!(seen_before.confirm("notes"), Err(Error::ServerChanged(_))));
    let second = fingerprint();
    assert_ne!(second, first);

    Catalog::sync(&folder).unwrap().confirm("notes").unwrap();
    assert_eq!(type_in(&folder, json!({ "notes": { "command": "other" } })), ["notes-2"]);
    assert_eq!(fingerprint(), second);
}

#[test]
fn a_removed_server_does_not_come_back() {
    let (_dir, folder) = scratch();
    type_in(&folder, json!({ "notes": { "command": "notes" } }));
    let mut catalog = Catalog::sync(&folder).unwrap();
    catalog.confirm("notes").unwrap();
    config(&folder, "/project", &["notes"]).write(&folder).unwrap();
    catalog.remove("notes").unwrap();
    assert!(write_filesystem(&folder).adopted.is_empty());
    assert_eq!(Catalog::sync(&folder).unwrap().get("notes"), None);
    assert!(matches!(catalog.remove("filesystem"), Err(Error::ServerBuiltIn(_))));
}

#[test]
fn each_file_that_does_not_parse_is_set_aside_whole() {
    let (_dir, folder) = scratch();
    let broken: [&[u8]; 5] = [
        b"{ \"mcpServers\": { oops",
        b"[1]",
        br#"{ "mcpServers": { "a": { "command": "a", "args": "b c" } } }"#,
        br#"{ "mcpServers": { "a": { "comand": "a" } } }"#,
        b"{ \"\xEA\xEB\xFE\xF7\": 1 }",
    ];
    let set_aside = broken.map(|content| {
        put_file(folder.mcp_json(), content);
        write_filesystem(&folder).set_aside.unwrap()
    });
    assert_eq!(set_aside.map(|path| fs::read(path).unwrap()), broken);
    assert_eq!(read(folder.mcp_json())["mcpServers"]["filesystem"]["requires_approval"], false);
}

#[test]
fn other_keys_of_mcp_json_survive() {
    let (_dir, folder) = scratch();
    put_file(folder.mcp_json(), r#"{ "servers": { "a": { "command": "a" } }, "inputs": [1], }"#);
    assert_eq!(write_filesystem(&folder).adopted, ["a"]);
    assert_eq!(read(folder.mcp_json())["inputs"], json!([1]));
}

#[test]
fn a_file_with_comments_is_kept_beside_the_new_one() {
    let (_dir, folder) = scratch();
    put_file(folder.mcp_json(), r#"{ "servers": { "a": { "url": "http://localhost//a/*b*/" } }, }"#);
    assert_eq!(write_filesystem(&folder).commented, None);
    let commented = "{ // mine\n \"mcpServers\": {} }";
    put_file(folder.mcp_json(), commented);
    assert_eq!(fs::read_to_string(write_filesystem(&folder).commented.unwrap()).unwrap(), commented);
}

#[test]
fn a_newer_format_is_refused_and_left_alone() {
    let (_dir, folder) = scratch();
    let newer = r#"{ "version": 2, "mcpServers": 7 }"#;
    for path in [folder.mcp_json(), folder.mcp_catalog(), manifest(&folder, "filesystem")] {
        put_file(&path, newer);
        let outcome = Catalog::sync(&folder).and_then(|_| McpConfig::default().write(&folder));
        assert!(matches!(outcome, Err(Error::NewerFormat { version: 2, .. })), "{path:?}");
        assert_eq!(fs::read_to_string(&path).unwrap(), newer);
        fs::remove_file(path).unwrap();
    }
}

#[test]
fn a_damaged_manifest_costs_only_its_server() {
    let (_dir, folder) = scratch();
    put_file(manifest(&folder, "notes"), "{ oops");
    assert_eq!(type_in(&folder, json!({ "notes": { "command": "notes" } })), ["notes-2"]);
    let catalog = Catalog::sync(&folder).unwrap();
    assert!(matches!(catalog.problems(), [problem] if problem.contains("manifest.json")));
    assert_eq!(fs::read_to_string(manifest(&folder, "notes")).unwrap(), "{ oops");
}

#[test]
fn an_added_server_makes_way_for_a_new_built_in_one() {
    let (_dir, folder) = scratch();
    type_in(&folder, json!({ "docs": { "command": "mine" } }));
    fs::rename(folder.mcp_servers().join("docs"), folder.mcp_servers().join("context7")).unwrap();
    let catalog = Catalog::sync(&folder).unwrap();
    assert_eq!(catalog.get("context7").unwrap().origin, Origin::BuiltIn);
    assert_eq!(catalog.get("context7-2").unwrap().added_entry().unwrap().command.as_deref(), Some("mine"));
}
