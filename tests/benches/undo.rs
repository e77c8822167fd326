//! What recording adds to a command, beside the same server with no journal. `scripts/bench-undo` runs it.

use std::fs;
use std::time::{Duration, Instant};

use levpro_tests::stdio_client::{StdioClient, code_server};
use serde_json::json;

const FILES_PER_FOLDER: usize = 20;
const ROUNDS: usize = 7;
const MOST_ADDED: Duration = Duration::from_millis(300);

fn main() -> std::io::Result<()> {
    let [usual, large] = [measure(20_000)?, measure(200_000)?];
    println!("Ten times the files add {:.1} times as much", large.div_duration_f64(usual));
    assert!(usual <= MOST_ADDED && large <= usual * 15, "a target was missed");
    Ok(())
}

/// What is added to a command, whether it changes a file or none.
fn measure(files: usize) -> std::io::Result<Duration> {
    let scratch = tempfile::tempdir()?;
    let (root, data) = (scratch.path().join("project"), scratch.path().join("data"));
    for number in 0..files {
        let folder = number / FILES_PER_FOLDER;
        let folder = root.join(format!("{}/{folder}", folder / 50));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("{number}.txt")), format!("Line {number}\n").repeat(100))?;
    }
    // A file that is seconds old is read again, since its times cannot be trusted yet.
    std::thread::sleep(Duration::from_secs(4));
    let mut plain = StdioClient::start(&mut code_server(&root, &data));
    let mut recording =
        StdioClient::start(code_server(&root, &data).env("LEVPRO_JOURNAL_DIR", data.join("journals")));
    let time = |client: &mut StdioClient, command: &str| {
        let started = Instant::now();
        client.call("run_command", json!({ "command": command })).ok();
        started.elapsed()
    };

    let first = time(&mut recording, "true");
    // Or the first rounds would share the machine with the writing of all those copies.
    std::process::Command::new("sync").status()?;
    let [idle, changing] = ["true", "echo more >>0/0/0.txt"].map(|command| {
        let mut added = Vec::from_iter(
            (0..ROUNDS).map(|_| time(&mut recording, command).saturating_sub(time(&mut plain, command))),
        );
        added.sort();
        added[ROUNDS / 2]
    });
    println!(
        "{files} files: the first command takes {first:.1?}; later, {idle:.2?} are added, or {changing:.2?} if a file changes"
    );
    Ok(idle.max(changing))
}
