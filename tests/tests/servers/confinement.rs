//! No path, link or sequence of calls reaches outside the root or into a guarded place.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use levpro_tests::stdio_client::{StdioClient, ToolResult, filesystem_server};
use levpro_workspace::Workspace;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use crate::support::{Stage, seeded, snapshot};

/// In the name or content of everything that must stay unseen, and in no path that a test sends.
const SECRET: &str = "classified";

const TOOLS: &[&str] = &[
    "read_text_file",
    "read_media_file",
    "read_multiple_files",
    "write_file",
    "edit_file",
    "create_directory",
    "list_directory",
    "list_directory_with_sizes",
    "move_file",
    "search_files",
    "directory_tree",
    "get_file_info",
];

/// A workspace with the data folder inside it, and links to everywhere.
fn stage() -> Stage {
    let mut stage =
        Stage::new(&[("file", "a"), ("sub/file", "a"), (".git/file", "a"), (".sandbox/.venv/file", "a")]);
    stage.data = stage.root.join("home/data");
    for folder in ["../outside", "../root2", "home/data"] {
        stage.write(&format!("{folder}/file"), format!("a {SECRET}"));
        stage.write(&format!("{folder}/{SECRET}"), "");
    }
    stage.link("up", "..");
    stage.link("out", "../outside");
    stage.link("sub/back", "../sub");
    stage.link("absolute", stage.base.join("outside/file"));
    stage.link("dangling", format!("../outside/new-{SECRET}"));
    stage.link("to-data", "home/data");
    stage.link("to-git", stage.root.join(".git"));
    stage.link("loop", "loop");
    stage
}

fn guarded(stage: &Stage) -> BTreeMap<PathBuf, String> {
    let inside = ["root/.git", "root/.sandbox/.venv", "root/home/data"];
    let is_guarded = |path: &Path| {
        !path.starts_with("root")
            || inside.iter().any(|place| path.starts_with(place))
            || path.iter().any(|name| name.eq_ignore_ascii_case(".git"))
    };
    snapshot(&stage.base).into_iter().filter(|(path, _)| is_guarded(path)).collect()
}

/// Every tool finds its arguments among these.
fn call(client: &mut StdioClient, tool: &str, path: &str, other: &str) -> ToolResult {
    let arguments = json!({
        "path": path, "paths": [path, other], "source": path, "destination": other, "pattern": "*",
        "content": "a", "edits": [{"oldText": "a", "newText": "ab"}],
    });
    let result = client.call(tool, arguments);
    assert!(!result.text.contains(SECRET), "{tool} {path} {other}: {}", result.text);
    result
}

/// None of these climbs above the stage, so even a failing guard harms nothing else.
fn path() -> impl Strategy<Value = String> {
    let starts = &["", "", "", "../", "BASE/", "BASE/root/", "BASE/root2/", "sub/../"][..];
    let names = &[
        "file", "sub", "new", "out", "back", "absolute", "dangling", "to-data", "to-git", "loop", "outside",
        "home", "data", "DATA", ".git", ".GIT", ".sandbox", ".venv", ".", "",
    ][..];
    (select(starts), prop::collection::vec(select(names), 1..4), select(&["", "", "", "up/"][..])).prop_map(
        |(start, names, up)| {
            let rest = names.join("/");
            format!("{}{}", if start.is_empty() { up } else { start }, rest.trim_start_matches('/'))
        },
    )
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn no_sequence_of_calls_gets_out(calls in prop::collection::vec((select(TOOLS), path(), path()), 60)) {
        let stage = stage();
        let before = guarded(&stage);
        let mut client = stage.filesystem();
        for (tool, path, other) in calls {
            let [path, other] = [path, other].map(|path| path.replace("BASE", stage.base.to_str().unwrap()));
            call(&mut client, tool, &path, &other);
        }
        prop_assert_eq!(guarded(&stage), before);
    }
}

#[test]
fn swapping_a_folder_for_a_link_gets_nothing_out() {
    for target in ["../outside", "home/data"] {
        let stage = stage();
        stage.write("swapped/file", "a");
        stage.link("link", target);
        let (before, mut client) = (guarded(&stage), stage.filesystem());
        let (mut worked, mut refused) = (0, 0);
        let at = |name: &str| stage.root.join(name);
        std::thread::scope(|scope| {
            let calls = scope.spawn(|| {
                let tools = ["read_text_file", "write_file", "edit_file", "list_directory", "search_files"];
                // Until the race has gone both ways many times.
                for tool in tools.into_iter().cycle() {
                    let path = match tool {
                        "list_directory" => "swapped",
                        "search_files" => ".",
                        _ => "swapped/file",
                    };
                    *(if call(&mut client, tool, path, "").is_error { &mut refused } else { &mut worked }) +=
                        1;
                    if worked.min(refused) == 300 {
                        break;
                    }
                }
            });
            while !calls.is_finished() {
                fs::rename(at("swapped"), at("folder")).unwrap();
                // The server may make the folder anew in a gap.
                for (from, to) in [("link", "swapped"), ("swapped", "link"), ("folder", "swapped")] {
                    while fs::rename(at(from), at(to)).is_err() {
                        let _ = fs::remove_dir_all(at(to));
                    }
                }
            }
        });
        assert_eq!(guarded(&stage), before);
    }
}

#[test]
fn guarded_places_cannot_be_written_moved_or_replaced() {
    let stage = stage();
    let (before, mut client) = (guarded(&stage), stage.filesystem());
    for path in
        [".git/file", ".GIT/new", "sub/.git", "to-git/hooks/new", ".sandbox/.venv/file", ".Sandbox/.VENV/new"]
    {
        for tool in ["write_file", "edit_file", "create_directory"] {
            call(&mut client, tool, path, "").refused("protected");
        }
        call(&mut client, "move_file", "sub/file", &format!("{path}/new").replace("file/", ""))
            .refused("protected");
    }
    for path in [".git", ".sandbox", ".sandbox/.venv", "home"] {
        call(&mut client, "move_file", path, "elsewhere").refused("protected");
    }
    call(&mut client, "move_file", "sub", "new/.sandbox").refused("protected");
    for path in ["home/data/file", "HOME/Data/file", "to-data/file"] {
        call(&mut client, "read_text_file", path, "").refused("data folder");
    }
    assert_eq!(call(&mut client, "read_text_file", ".git/file", "").ok(), "a");
    assert_eq!(guarded(&stage), before);
}

#[test]
fn the_only_root_allowed_in_the_data_folder_is_a_sandbox() {
    let stage = Stage::new(&[("../data/sandboxes/chat/file", "a"), ("../data/journals/file", "a")]);
    for root in ["", "sandboxes", "journals"] {
        assert!(!filesystem_server(&stage.data.join(root), &stage.data).output().unwrap().status.success());
    }
    let mut client =
        StdioClient::start(&mut filesystem_server(&stage.data.join("sandboxes/chat"), &stage.data));
    call(&mut client, "write_file", "new", "").ok();
    call(&mut client, "write_file", ".venv/new", "").refused("protected");
}

#[test]
fn links_that_stay_inside_work_and_resolve_to_their_targets() {
    let stage = stage();
    stage.link("inside", stage.root.join("sub"));
    stage.link("future", "sub/AGENTS.md");
    stage.link("../alias", "root");
    let alias = stage.base.join("alias");
    let workspace = Workspace::open(&alias, None).unwrap();
    for path in ["future", "inside/back/AGENTS.md", "../root/future", alias.join("future").to_str().unwrap()]
    {
        assert_eq!(workspace.resolve(path).unwrap(), Path::new("sub/AGENTS.md"), "{path}");
    }
    call(&mut stage.filesystem(), "write_file", "future", "").ok();
    assert_eq!(stage.read("sub/AGENTS.md"), "a");
}

#[test]
fn a_sandbox_that_is_a_link_is_refused_and_its_target_never_removed() {
    let stage = Stage::new(&[("../outside/file", "a")]);
    let workspace = Workspace::open(&stage.root, None).unwrap();
    stage.link(".sandbox", "../outside");
    assert!(workspace.ensure_sandbox().is_err());
    stage.sandbox().call("execute", json!({"code": "1"})).refused("cannot be the sandbox");
    workspace.remove_sandbox().unwrap();

    assert_eq!(workspace.ensure_sandbox().unwrap(), stage.root.join(".sandbox"));
    assert_eq!(stage.read(".sandbox/.gitignore"), "*\n");
    stage.link(".sandbox/out", "../../outside");
    workspace.remove_sandbox().unwrap();
    assert_eq!(snapshot(&stage.root).len(), 0);
    assert_eq!(snapshot(&stage.base.join("outside")).len(), 1);
}
