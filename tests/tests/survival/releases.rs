//! Every release leaves a data folder in `tests/releases`, which every later one must open whole.
//!
//! Those folders never change. Their paths lie under /mnt, where each is mounted for the test.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use levpro_tests::{Reply, levpro_path, python};
use serde_json::{Value, json};

use crate::support::{Ran, Stage, read};

const RELEASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/releases");
/// Names what the folder holds, and what the commands that read it printed.
const EXPECTED: &str = "expected.json";
const SKILLS: [&str; 4] = ["skills", "list", "--workspace", "shop"];

fn levpro(stage: &Stage, arguments: &[&str]) -> Ran {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let mut command = Command::new("bwrap");
    command.args(["--dev-bind", "/", "/", "--tmpfs", "/mnt", "--bind"]).arg(&stage.home).arg("/mnt/home");
    command
        .arg("--ro-bind")
        .arg(levpro_path())
        .arg("/mnt/levpro")
        .arg("--ro-bind")
        .arg(tests)
        .arg("/mnt/tests");
    command
        .args(["--symlink", &python(), "/mnt/python", "--chdir", "/mnt/home", "/mnt/levpro"])
        .args(arguments);
    let ran = Ran::of(
        command
            .env("HOME", "/mnt/home")
            .env("LEVPRO_HOME", "/mnt/home/data")
            .env("TZ", "UTC")
            .stdin(Stdio::null()),
    );
    assert_eq!(ran.status, 0, "{arguments:?}: {ran:#?}");
    ran
}

fn copy(from: &Path, to: &Path) {
    assert!(Command::new("cp").arg("-RT").args([from, to]).status().unwrap().success());
}

/// Later releases may add fields.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(key, then)| now.get(key).is_some_and(|now| holds(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| holds(now, then))
        }
        _ => now == then,
    }
}

#[test]
fn the_folder_of_every_release_opens_whole() {
    let releases: Vec<PathBuf> = fs::read_dir(RELEASES).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(
        releases.iter().any(|release| release.ends_with(env!("CARGO_PKG_VERSION"))),
        "run keep_a_folder_of_this_release"
    );
    for release in releases {
        let (stage, expected) = (Stage::new(), read(release.join(EXPECTED)).parse::<Value>().unwrap());
        copy(&release, &stage.home);
        let listed = levpro(&stage, &["chats", "list", "--json"]);
        assert_eq!((listed.events().len(), &*listed.err), (expected["chats"].as_object().unwrap().len(), ""));
        for (id, then) in expected["chats"].as_object().unwrap() {
            let now = levpro(&stage, &["chats", "export", id, "--json"]).out.parse().unwrap();
            assert!(holds(&now, then), "{now:#}");
        }
        assert!(levpro(&stage, &["chats", "search", "СВЁКЛ"]).out.contains("борщ"));
        assert_eq!(levpro(&stage, &["grants", "list"]).out, expected["grants"]);
        assert!(levpro(&stage, &["servers", "list"]).out.contains("/mnt/notes-server"));

        if let Some(note) = expected["note"].as_str() {
            assert_eq!(levpro(&stage, &SKILLS).out, expected["skills"]);
            stage.model.reply(Reply::text("By weight."));
            levpro(
                &stage,
                &["ask", "--endpoint", stage.model.url(), "--workspace", "shop", "How is tea sold?"],
            );
            assert!(stage.messages().concat().contains(note));
        }

        levpro(&stage, &["undo", "--chat", expected["edited"].as_str().unwrap()]);
        assert_eq!(read(stage.home.join("shop/prices.txt")), "tea 3\n");
        let continued =
            levpro(&stage, &["ask", "--json", "--chat", expected["with_agent"].as_str().unwrap(), "Go on"]);
        assert_eq!(continued.event("agent")["reloaded"], true);

        levpro(&stage, &["grants", "add", "code-sandbox"]);
        let settings = |home: &Path| read(home.join("data/app-settings.json")).parse::<Value>().unwrap();
        assert!(holds(&settings(&stage.home), &settings(&release)), "{:#}", settings(&stage.home));
    }
}

#[test]
#[ignore = "run once for each release; add the window.ron and drafts that its window wrote"]
fn keep_a_folder_of_this_release() {
    let (stage, release) = (Stage::new(), Path::new(RELEASES).join(env!("CARGO_PKG_VERSION")));
    assert!(!release.exists(), "a release's folder is never made anew");
    let ask = |arguments: &[&str]| {
        levpro(&stage, &[&["ask", "--json", "--endpoint", stage.model.url()], arguments].concat())
    };
    let settings = json!({ "theme": "dark", "instructions": "Be brief.", "context7ApiKey": "not-a-real-key", "allowedCommands": ["make *"] });
    stage.folder("data", &[("app-settings.json", &settings.to_string())]);
    stage.folder("shop", &[("prices.txt", "tea 3\n")]);
    stage.folder("agent", &[]);
    levpro(
        &stage,
        &["servers", "add", "notes", "--env", "NOTES_TOKEN=not-a-real-token", "--", "/mnt/notes-server"],
    );
    levpro(
        &stage,
        &["agents", "add", "bot", "--", "/mnt/python", "/mnt/tests/agents/agent.py", "/mnt/home/agent"],
    );
    levpro(&stage, &["agents", "model", "bot", "big", "--lock"]);
    ["code", "notes", "bot"].into_iter().for_each(|name| drop(levpro(&stage, &["grants", "add", name])));

    stage
        .model
        .reply(Reply::text("Нужна свёкла.").after_thinking("Hm."))
        .reply(Reply::text("And then").cut());
    ask(&["--chat", &ask(&["--attach", "shop/prices.txt", "Как сварить борщ?"]).chat(), "And then?"]);
    stage.script_overwrite("prices.txt", "tea 4\n");
    let edited = ask(&["--workspace", "shop", "Raise the price"]).chat();
    let plan = json!({ "entries": [{ "content": "Count", "priority": "low", "status": "completed" }] });
    let with_agent =
        ask(&["--agent", "bot", &json!([["update", "plan", plan], ["say", "Counted."]]).to_string()]).chat();
    stage.model.reply(Reply::text("It is done."));
    ask(&[r#"/delegate [["write", "made.txt", "made"], ["say", "Made."]]"#]);

    let skill = "---\nname: prices\ndescription: Lists prices\n---\nUse a table.";
    stage.folder("shop/.agents/skills/prices", &[("SKILL.md", skill)]);
    levpro(&stage, &["skills", "enable", "prices", "--workspace", "shop"]);
    levpro(&stage, &["skills", "add", "shop/.agents/skills/prices"]);
    levpro(&stage, &["servers", "enable", "web"]);
    levpro(&stage, &["servers", "search-with", "exa"]);
    ask(&["--workspace", "shop", "Remember that tea is sold by weight"]);
    stage.model.reply(Reply::text("By weight."));
    ask(&["--workspace", "shop", "/prices of tea"]);

    let ids = levpro(&stage, &["chats", "list", "--json"])
        .events()
        .into_iter()
        .map(|chat| chat["id"].as_str().unwrap().to_owned());
    let chats: Value = ids
        .map(|id| {
            (id.clone(), levpro(&stage, &["chats", "export", &id, "--json"]).out.parse::<Value>().unwrap())
        })
        .collect();
    let expected = json!({ "chats": chats, "grants": levpro(&stage, &["grants", "list"]).out, "edited": edited, "with_agent": with_agent, "skills": levpro(&stage, &SKILLS).out, "note": "sold by weight" });
    fs::write(stage.home.join(EXPECTED), format!("{expected:#}\n")).unwrap();
    // These hold nothing of the user's, and tell of the machine.
    ["data/logs", "data/cache", "data/runtime", ".levpro-ai"]
        .into_iter()
        .for_each(|name| fs::remove_dir_all(stage.home.join(name)).unwrap());
    fs::remove_file(stage.home.join("agent/heard.jsonl")).unwrap();
    fs::create_dir_all(RELEASES).unwrap();
    copy(&stage.home, &release);
}
