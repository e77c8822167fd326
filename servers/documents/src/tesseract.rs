//! Recognises print with Tesseract, where it is installed.

use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

const LANGUAGES: [&str; 2] = ["eng", "rus"];
/// The data by which it finds out which way up a page is.
const ORIENTATION: &str = "osd";
/// Of 100. In a picture with no print it still finds words, and is less sure of them.
const LEAST_CONFIDENCE: f32 = 60.0;

static INSTALLED: LazyLock<String> = LazyLock::new(|| {
    let listed = Command::new("tesseract").arg("--list-langs").stdin(Stdio::null()).output();
    listed.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default()
});

fn has(data: &str) -> bool {
    INSTALLED.lines().any(|line| line.trim() == data)
}

/// Those of ours that it has. Empty if it is not installed.
pub fn languages() -> Vec<&'static str> {
    LANGUAGES.into_iter().filter(|language| has(language)).collect()
}

/// Empty if it finds nothing that it is sure of.
pub(crate) fn recognise(png: &[u8]) -> std::io::Result<String> {
    let mut command = Command::new("tesseract");
    let layout = if has(ORIENTATION) { "1" } else { "3" };
    command.args([
        "stdin",
        "stdout",
        "-l",
        &languages().join("+"),
        "--psm",
        layout,
        "-c",
        "tessedit_create_tsv=1",
    ]);
    // Its threads slow it down on a few cores.
    command.env("OMP_THREAD_LIMIT", "1");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    limit_time(&child);
    child.stdin.take().ok_or(std::io::ErrorKind::BrokenPipe)?.write_all(png)?;
    Ok(text_of(&String::from_utf8_lossy(&child.wait_with_output()?.stdout)))
}

/// It ends by itself, should the parser be killed while it works.
#[cfg(target_os = "linux")]
fn limit_time(child: &Child) {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};
    let seconds = Some(crate::parser::TIME_LIMIT.as_secs());
    let _ =
        prlimit(Some(Pid::from_child(child)), Resource::Cpu, Rlimit { current: seconds, maximum: seconds });
}

#[cfg(not(target_os = "linux"))]
fn limit_time(_: &Child) {}

/// Each row of the table opens a paragraph (level 3) or a line (4), or is a word (5).
fn text_of(table: &str) -> String {
    let (mut text, mut confidences) = (String::new(), Vec::new());
    for row in table.lines() {
        match Vec::from_iter(row.split('\t'))[..] {
            ["3" | "4", ..] if !text.ends_with("\n\n") => text = text.trim_end_matches(' ').to_owned() + "\n",
            ["5", .., confidence, word] if !word.trim().is_empty() => {
                confidences.extend(confidence.parse::<f32>());
                text.extend([word, " "]);
            }
            _ => {}
        }
    }
    let is_sure = confidences.iter().sum::<f32>() > LEAST_CONFIDENCE * confidences.len() as f32;
    if is_sure { text.trim().to_owned() } else { String::new() }
}

#[cfg(test)]
mod tests {
    #[test]
    fn words_keep_their_lines_and_a_guess_is_dropped() {
        let table = |sure: u8| {
            format!(
                "3\t-1\t\n4\t-1\t\n5\t{sure}\tRent\n5\t{sure}\tdue\n4\t-1\t\n5\t{sure}\tsoon\n3\t-1\t\n4\t-1\t\n5\t{sure}\tEnd"
            )
        };
        assert_eq!(super::text_of(&table(90)), "Rent due\nsoon\n\nEnd");
        assert_eq!(super::text_of(&table(30)), "");
    }
}
