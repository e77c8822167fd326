//! Converts a model to GGUF in a process of its own, so that its gigabytes and its faults stay out of the window's.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use levpro_catalog::models::{Convert, Quantisation};
use levpro_workspace::process::spawn_bound;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

/// A line of the converter's output.
#[derive(Serialize, Deserialize)]
enum Report {
    Progress(u64, u64),
    Ended(Result<(), String>),
}

pub(super) fn in_child_process(executable: PathBuf) -> impl Convert {
    let tasks = tokio::runtime::Handle::current();
    move |source: &Path, target: &Path, quantisation, progress: &mut dyn FnMut(u64, u64) -> bool| {
        let mut command = Command::new(executable);
        command.arg("convert").args((quantisation == Quantisation::Q8_0).then_some("--q8"));
        command.arg("--").arg(source).arg(target);
        let outcome = tasks.block_on(follow(command, progress));
        outcome.unwrap_or_else(|error| {
            Err(format!("the converter stopped ({error}). Free some memory, and try again."))
        })
    }
}

async fn follow(
    mut command: Command,
    progress: &mut dyn FnMut(u64, u64) -> bool,
) -> io::Result<Result<(), String>> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = spawn_bound(command)?;
    let mut lines = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?).lines();
    while let Some(line) = lines.next_line().await? {
        match serde_json::from_str(&line)? {
            Report::Progress(done, total) if progress(done, total) => {}
            Report::Progress(..) => break,
            Report::Ended(outcome) => return Ok(outcome),
        }
    }
    // Its next report fails, so it removes its half-written file and ends.
    drop(lines);
    Err(io::Error::other(child.wait().await?.to_string()))
}

/// The work of `levpro convert`. It writes Q4_0, unless `is_q8`.
pub fn convert_model(source: &Path, target: &Path, is_q8: bool) -> io::Result<()> {
    let send = |report: Report| writeln!(io::stdout(), "{}", serde_json::json!(report));
    let quantisation =
        if is_q8 { levpro_engine::Quantisation::Q8_0 } else { levpro_engine::Quantisation::Q4_0 };
    let mut progress = |done, total| send(Report::Progress(done, total)).is_ok();
    let outcome = levpro_engine::convert(source, target, quantisation, &mut progress);
    send(Report::Ended(outcome.map_err(|error| error.to_string())))
}
