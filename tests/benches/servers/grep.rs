//! The code server's `grep` beside ripgrep, on the sources of the crates that cargo has downloaded.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use levpro_tests::stdio_client::{StdioClient, ToolResult, code_server};
use serde_json::{Value, json};

use crate::{Result, Verdicts, middle, milliseconds};

const MOST_RATIO: f64 = 1.3;
const RUNS: usize = 11;
/// A pattern, and whether its case is ignored.
const SEARCHES: [(&str, bool); 5] = [
    ("RESOLVE_BENEATH", false),
    ("deadlock", true),
    (r"fn \w+_unchecked\(", false),
    ("unsafe impl", false),
    ("привет", true),
];
/// Ignore files count as they do for us: inside the tree, and with or without git.
const RIPGREP: [&str; 5] =
    ["--no-config", "--no-require-git", "--no-ignore-parent", "--no-ignore-global", "--line-number"];

pub(crate) fn compare(data: &Path, verdicts: &mut Verdicts) -> Result<()> {
    let cargo =
        env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    let tree = cargo.ok_or("cargo's home is unknown")?.join("registry/src");
    let ripgrep = |arguments: &[&str]| -> Result<String> {
        let output = Command::new("rg").args(RIPGREP).args(arguments).current_dir(&tree).output();
        Ok(String::from_utf8_lossy(&output.map_err(|_| "Install ripgrep, and put rg on PATH.")?.stdout)
            .into_owned())
    };
    let files = ripgrep(&["--files"])?;
    let bytes: u64 =
        files.lines().filter_map(|file| tree.join(file).metadata().ok()).map(|file| file.len()).sum();
    let version = ripgrep(&["-V"])?;
    println!(
        "\n| {} files, {} MiB | Lines | `grep` | {} | Ratio | Target |\n|---|--:|--:|--:|--:|---|",
        files.lines().count(),
        bytes >> 20,
        version.split(" (").next().unwrap_or_default().trim()
    );

    let mut client = StdioClient::start(&mut code_server(&tree, data));
    for (pattern, ignore_case) in SEARCHES {
        let arguments = json!({"pattern": pattern, "ignore_case": ignore_case, "limit": 1_000_000});
        let (mut ours, mut theirs, mut lines) = (Vec::new(), Vec::new(), 0);
        // In turns, so that both meet the same noise. The first round warms the caches.
        for _ in 0..=RUNS {
            let began = Instant::now();
            client.send("tools/call", json!({"name": "grep", "arguments": arguments}));
            let reply = client.receive_line();
            ours.push(milliseconds(began));
            let began = Instant::now();
            let printed = ripgrep(&[if ignore_case { "-i" } else { "-s" }, "-e", pattern, "."])?;
            theirs.push(milliseconds(began));

            let text = ToolResult::from(serde_json::from_str::<Value>(&reply)?["result"].take()).ok();
            let (found, expected) = (places(&text), places(&printed));
            assert_eq!(expected.difference(&found).next(), None, "a line with {pattern} was missed");
            // ripgrep does not decode legacy encodings.
            let extra = found
                .difference(&expected)
                .find(|(path, _)| std::fs::read_to_string(tree.join(path)).is_ok());
            assert_eq!(extra, None, "a line with {pattern} was invented");
            lines = expected.len();
        }
        let (ours, theirs) = (middle(ours.split_off(1)), middle(theirs.split_off(1)));
        let verdict = verdicts.judge(format!("under {MOST_RATIO}×"), ours / theirs <= MOST_RATIO);
        let case = if ignore_case { ", any case" } else { "" };
        println!(
            "| `{pattern}`{case} | {lines} | {ours:.0} ms | {theirs:.0} ms | {:.2}× | {verdict} |",
            ours / theirs
        );
    }
    Ok(())
}

fn places(output: &str) -> BTreeSet<(&str, u64)> {
    let fields = output.lines().map(|line| line.trim_start_matches("./").split(':'));
    fields.filter_map(|mut fields| Some((fields.next()?, fields.next()?.parse().ok()?))).collect()
}
