//! The bundled servers beside the reference filesystem server, bare Python and ripgrep, in one run.
//! Prints Markdown tables, and fails if a target is missed. Run it with `scripts/bench-servers`.

mod grep;

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;

use levpro_tests::levpro_path;
use levpro_tests::stdio_client::{StdioClient, ToolResult, filesystem_server, reference_server};
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const FILES: usize = 20_000;
const FILES_PER_FOLDER: usize = 20;
const GROWTH: usize = 10;
/// Linear growth, with room for caches that a larger tree overflows.
const MOST_GROWTH: f64 = 15.0;
const MOST_JAIL_MS: f64 = 50.0;

fn main() -> Result<ExitCode> {
    let (stage, mut verdicts) = (tempfile::tempdir()?, Verdicts::default());
    let only = std::env::args().find(|argument| ["files", "grep"].contains(&argument.as_str()));
    let runs = |part: &str| only.as_ref().is_none_or(|only| only == part);
    if runs("files") {
        compare_files_and_jail(stage.path(), &mut verdicts)?;
    }
    if runs("grep") {
        grep::compare(&stage.path().join("data"), &mut verdicts)?;
    }
    Ok(if verdicts.missed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn compare_files_and_jail(stage: &Path, verdicts: &mut Verdicts) -> Result<()> {
    let [small, large, data] = ["small", "large", "data"].map(|name| stage.join(name));
    make_tree(&small, FILES)?;
    make_tree(&large, FILES * GROWTH)?;
    let ours = Figures::measure(&mut filesystem_server(&small, &data), FILES)?;
    let reference = Figures::measure(&mut reference_server(&small), FILES)?;
    let ours_large = Figures::measure(&mut filesystem_server(&large, &data), FILES * GROWTH)?;

    println!("| {FILES} files | LevPro | Reference | Ratio | Target |\n|---|--:|--:|--:|---|");
    for (name, unit, ours, theirs, target) in [
        ("Start to tool list", "ms", ours.start, reference.start, Some(20.0)),
        ("`search_files`", "ms", ours.search, reference.search, Some(30.0)),
        ("`directory_tree`", "ms", ours.tree, reference.tree, Some(5.0)),
        ("Read 4 KiB", "ms", ours.read, reference.read, None),
        ("Memory after start", "MiB", ours.idle_memory, reference.idle_memory, Some(4.0)),
        ("Memory after these calls", "MiB", ours.used_memory, reference.used_memory, Some(4.0)),
    ] {
        let ratio = theirs / ours;
        let verdict = target.map(|target| verdicts.judge(format!("{target}×"), ratio >= target));
        println!(
            "| {name} | {ours:.2} {unit} | {theirs:.2} {unit} | {ratio:.1}× | {} |",
            verdict.unwrap_or_default()
        );
    }

    println!("\n| {} files | LevPro | Growth | Target |\n|---|--:|--:|---|", FILES * GROWTH);
    for (name, small, large) in
        [("search_files", ours.search, ours_large.search), ("directory_tree", ours.tree, ours_large.tree)]
    {
        let verdict = verdicts.judge(format!("under {MOST_GROWTH}×"), large / small < MOST_GROWTH);
        println!("| `{name}` | {large:.0} ms | {:.1}× | {verdict} |", large / small);
    }

    println!("\n| `print(1)` | Jailed | Bare Python | Cost | Target |\n|---|--:|--:|--:|---|");
    for back_end in if cfg!(target_os = "linux") { &["bwrap", "landlock"][..] } else { &[""] } {
        let Some((jailed, bare)) = print_one(back_end, &small, &data)? else {
            println!("| {back_end} | not available | | | |");
            continue;
        };
        let verdict = verdicts.judge(format!("under {MOST_JAIL_MS} ms"), jailed - bare <= MOST_JAIL_MS);
        println!("| {back_end} | {jailed:.1} ms | {bare:.1} ms | {:.1} ms | {verdict} |", jailed - bare);
    }
    Ok(())
}

#[derive(Default)]
struct Verdicts {
    missed: bool,
}

impl Verdicts {
    fn judge(&mut self, target: String, met: bool) -> String {
        self.missed |= !met;
        format!("{target}, {}", if met { "met" } else { "MISSED" })
    }
}

/// Three levels of folders. One file in each of the lowest is a `.rs`.
fn make_tree(root: &Path, files: usize) -> Result<()> {
    for number in 0..files / FILES_PER_FOLDER {
        let folder =
            root.join(format!("package{}/module{}/part{}", number / 100, number / 10 % 10, number % 10));
        fs::create_dir_all(&folder)?;
        for file in 0..FILES_PER_FOLDER {
            fs::File::create(folder.join(format!("file{file}.{}", if file == 0 { "rs" } else { "txt" })))?;
        }
    }
    Ok(fs::write(root.join("read.md"), "1234567\n".repeat(512))?)
}

struct Figures {
    start: f64,
    search: f64,
    tree: f64,
    read: f64,
    idle_memory: f64,
    used_memory: f64,
}

impl Figures {
    fn measure(server: &mut Command, files: usize) -> Result<Self> {
        let start = median(15, || {
            let began = Instant::now();
            let mut client = StdioClient::start(server);
            client.request("tools/list", json!({}));
            Ok(milliseconds(began))
        })?;
        let mut client = StdioClient::start(server);
        let idle_memory = resident_mib(&client)?;
        // The reference ignores `limit`; with it, ours lists every entry too.
        let everything = json!({"path": ".", "pattern": "**/*.rs", "limit": 2 * files});
        let search =
            time_call(&mut client, 5, "search_files", &everything, (".rs", files / FILES_PER_FOLDER))?;
        let tree = time_call(&mut client, 9, "directory_tree", &everything, ("\"file\"", files + 1))?;
        let read = time_call(&mut client, 201, "read_text_file", &json!({"path": "read.md"}), ("\n", 512))?;
        Ok(Self { start, search, tree, read, idle_memory, used_memory: resident_mib(&client)? })
    }
}

/// From the request to the last byte of the reply, which must hold `mark` exactly `count` times.
fn time_call(
    client: &mut StdioClient,
    runs: usize,
    tool: &str,
    arguments: &Value,
    (mark, count): (&str, usize),
) -> Result<f64> {
    median(runs, || {
        let began = Instant::now();
        client.send("tools/call", json!({"name": tool, "arguments": arguments}));
        let reply = client.receive_line();
        let taken = milliseconds(began);
        let text = ToolResult::from(serde_json::from_str::<Value>(&reply)?["result"].take()).ok();
        assert_eq!(text.matches(mark).count(), count, "{tool} gave a wrong answer");
        Ok(taken)
    })
}

/// The time of a whole `execute` call, and that of the same interpreter with no jail.
fn print_one(back_end: &str, workspace: &Path, data: &Path) -> Result<Option<(f64, f64)>> {
    let mut server = Command::new(levpro_path());
    server.args(["mcp", "code-sandbox", "--workspace"]).arg(workspace);
    server.env("LEVPRO_HOME", data).env("LEVPRO_JAIL", back_end).env_remove("LEVPRO_SANDBOX_DIR");
    let mut client = StdioClient::start(&mut server);
    if client.call("create_env", json!({})).is_error {
        return Ok(None);
    }
    let jailed = time_call(&mut client, 31, "execute", &json!({"code": "print(1)"}), ("1", 1))?;
    let bare = median(31, || {
        let began = Instant::now();
        let output =
            Command::new(workspace.join(".sandbox/.venv/bin/python")).args(["-c", "print(1)"]).output()?;
        assert_eq!(output.stdout, b"1\n");
        Ok(milliseconds(began))
    })?;
    Ok(Some((jailed, bare)))
}

/// After one run that warms the caches.
fn median(runs: usize, mut measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    measure()?;
    Ok(middle((0..runs).map(|_| measure()).collect::<Result<_>>()?))
}

fn middle(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1000.0
}

fn resident_mib(client: &StdioClient) -> Result<f64> {
    let output = Command::new("ps").args(["-o", "rss=", "-p", &client.server.id().to_string()]).output()?;
    Ok(String::from_utf8(output.stdout)?.trim().parse::<f64>()? / 1024.0)
}
