//! A full disk, a read-only one, a moved executable, and many hosts at once.

use std::fs;
use std::process::{Command as Process, Stdio};

use levpro_runtime::{Command, Secret};
use levpro_tests::{Reply, levpro_path};
use serde_json::json;

use crate::support::{Ran, Stage, eventually, read};

/// Runs a script in the home folder, with `levpro` on its path, under these mounts of bubblewrap's.
fn with_mounts(stage: &Stage, mounts: &[&str], script: &str) -> Ran {
    let mut shell = Process::new("bwrap");
    shell.args(["--dev-bind", "/", "/"]).args(mounts).args([
        "/bin/sh",
        "-c",
        &format!("levpro() {{ \"$LEVPRO\" \"$@\"; }}\n{script}"),
    ]);
    shell
        .env("LEVPRO", levpro_path())
        .env("MODEL", stage.model.url())
        .env("HOME", &stage.home)
        .env_remove("LEVPRO_HOME");
    Ran::of(shell.current_dir(&stage.home).stdin(Stdio::null()))
}

#[test]
fn a_full_disk_is_named_and_what_was_stored_survives() {
    let stage = Stage::new();
    (0..3).for_each(|_| _ = stage.model.reply(Reply::text("Stored.")));
    let script = r#"
        levpro grants add code && levpro ask --endpoint "$MODEL" "Before" 2>/dev/null
        cat /dev/zero > .levpro-ai/filler 2>/dev/null
        levpro grants add code-sandbox; echo "status $?"
        levpro ask --endpoint "$MODEL" "During"; echo "status $?"
        rm .levpro-ai/filler
        levpro grants list; levpro chats list; ls -A .levpro-ai"#;
    let ran = with_mounts(&stage, &["--size", "4000000", "--tmpfs", stage.data.to_str().unwrap()], script);
    assert!(
        ran.out.starts_with("Stored.\nstatus 1\nstatus 1\ncode\n") && ran.out.contains("Before"),
        "{ran:#?}"
    );
    assert!(!ran.out.contains("broken") && !ran.out.contains(".tmp"), "{ran:#?}");
    assert!(ran.err.lines().count() == 2 && ran.err.lines().all(|line| line.contains("disk")), "{ran:#?}");
}

#[test]
fn a_file_on_a_full_disk_stays_as_it_was() {
    let stage = Stage::new();
    let project = stage.folder("project", &[]);
    stage.script_overwrite("a.txt", &"new ".repeat(50_000));
    let script = r#"echo old > project/a.txt; levpro ask --endpoint "$MODEL" --workspace project Write; cat project/a.txt; ls -A project"#;
    let ran = with_mounts(&stage, &["--size", "65536", "--tmpfs", project.to_str().unwrap()], script);
    assert!(
        ran.out == "Done.\nold\na.txt\n" && stage.messages().pop().unwrap().contains("No space left"),
        "{ran:#?}"
    );
}

#[test]
fn a_read_only_data_folder_is_named() {
    let stage = Stage::new();
    stage.levpro(&["grants", "add", "code"]);
    let data = stage.data.to_str().unwrap();
    let ran = with_mounts(&stage, &["--ro-bind", data, data], r#"levpro ask --endpoint "$MODEL" Hi"#);
    assert_eq!((ran.status, ran.err.lines().count()), (1, 1), "{ran:#?}");
    assert!(
        [data, "Read-only file system", "permissions"].iter().all(|words| ran.err.contains(words)),
        "{ran:#?}"
    );
}

#[test]
fn a_moved_executable_finds_its_servers_and_keeps_its_grants() {
    let stage = Stage::new();
    // Mounted, since a copy would be hundreds of megabytes.
    let run_from = |folder: &str| {
        let place = stage.folder(folder, &[]).join("levpro");
        stage.script_code("echo 42");
        let script = format!(r#""$HOME/{folder}/levpro" ask --json --endpoint "$MODEL" Count"#);
        let ran = with_mounts(
            &stage,
            &["--ro-bind", levpro_path().to_str().unwrap(), place.to_str().unwrap()],
            &script,
        );
        assert!(
            ran.status == 0
                && !ran.out.contains("notice")
                && ran.event("tool_result")["text"].to_string().contains("42"),
            "{ran:#?}"
        );
        assert_eq!(stage.json("mcp.json")["mcpServers"]["filesystem"]["command"], json!(place));
        fs::remove_file(place).unwrap();
    };
    stage.levpro(&["grants", "add", "code-sandbox"]);
    run_from("Загрузки");
    run_from("my programs");
}

#[test]
fn the_window_and_many_commands_lose_no_grant_or_key() {
    let stage = Stage::new();
    let names = ["code", "code-sandbox", "context7", "cursor", "gemini", "claude", "codex", "goose"];
    let mut commands: Vec<_> =
        names.iter().map(|name| stage.command(&["grants", "add", name]).spawn().unwrap()).collect();
    let (mut window, mut round) = (stage.app(), 0);
    eventually(|| {
        round += 1;
        window.send(Command::SetPreferences(Default::default()));
        window.run(Command::SetServerKey {
            server: "context7".into(),
            key: Secret::new(&format!("key-{round}")),
        });
        commands.iter_mut().all(|command| command.try_wait().unwrap().is_some())
    });
    assert_eq!(stage.levpro(&["grants", "list"]).out.lines().count(), names.len());
    assert!(read(stage.data.join("app-settings.json")).contains(&format!("\"key-{round}\"")));
}

#[test]
fn a_reply_that_stalls_is_kept_and_marked_when_the_host_is_killed() {
    let stage = Stage::new();
    stage.model.reply(Reply::text("The first words").held_until(&Default::default()));
    let mut host = stage.ask_command(&["Tell me"]).spawn().unwrap();
    let export = || {
        stage
            .levpro(&["chats", "list", "--json"])
            .events()
            .first()
            .map(|chat| stage.levpro(&["chats", "export", chat["id"].as_str().unwrap()]).out)
    };
    eventually(|| export().is_some_and(|text| text.contains("The first words")));
    host.kill().and_then(|()| host.wait()).unwrap();
    assert!(export().unwrap().contains("The first words\n\n*The reply was interrupted"));
}
