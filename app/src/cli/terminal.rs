//! Reading and writing the terminal. A closed pipe is never a reason to panic.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;

use crate::platform;

static OUTPUT_FAILURE: OnceLock<io::Error> = OnceLock::new();

/// A line of the result.
pub(super) fn say(line: impl Display) {
    write_out(&format!("{line}\n"));
}

pub(super) fn write_out(text: &str) {
    let mut out = io::stdout().lock();
    let text = if out.is_terminal() { harmless(text) } else { text.into() };
    // A reader that has seen enough, such as `head`, closes the pipe.
    if let Err(error) = out.write_all(text.as_bytes()).and_then(|()| out.flush())
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        OUTPUT_FAILURE.get_or_init(|| error);
    }
}

/// Why some of the result was not written.
pub(super) fn output_failure() -> Option<&'static io::Error> {
    OUTPUT_FAILURE.get()
}

/// A line of progress or explanation.
pub(super) fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", harmless(&line.to_string()));
}

/// Rows in columns that line up.
pub(super) fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) {
    let rows: Vec<_> = rows.into_iter().collect();
    let widths: [usize; N] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0));
    for row in &rows {
        let cells = row
            .iter()
            .zip(widths)
            .filter(|(_, width)| *width > 0)
            .map(|(cell, width)| format!("{cell:width$}"));
        say(cells.collect::<Vec<_>>().join("  ").trim_end());
    }
}

pub(super) fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// The user's answer in lower case; empty if there was none.
pub(super) async fn ask(question: &str) -> String {
    ask_for_text(question, false).await.unwrap_or_default().to_lowercase()
}

/// `None` if the input has ended.
pub(super) async fn ask_for_text(question: &str, is_secret: bool) -> Option<String> {
    // What was typed before a question appeared must not answer it.
    platform::discard_typeahead();
    let _unseen = is_secret.then(Unseen::start);
    let _ = write!(io::stderr(), "{question} ");
    Some(next_line().await?.ok()?.trim().to_owned())
}

/// While it lives, what is typed is not shown, on Unix.
struct Unseen;

impl Unseen {
    fn start() -> Self {
        platform::echo(false);
        Self
    }
}

impl Drop for Unseen {
    fn drop(&mut self) {
        platform::echo(true);
        note("");
    }
}

pub(super) async fn next_line() -> Option<io::Result<String>> {
    tokio::task::spawn_blocking(|| io::stdin().lines().next()).await.ok().flatten()
}

/// Ends at Ctrl+C or, on Unix, at a request to terminate.
pub(super) async fn interrupted() {
    tokio::select! {
        Ok(()) = tokio::signal::ctrl_c() => {}
        Some(()) = platform::terminated() => {}
        else => std::future::pending().await,
    }
}

/// Text from models and files could otherwise move the cursor, or hide part of a question.
fn harmless(text: &str) -> Cow<'_, str> {
    let is_active = |letter: char| letter.is_control() && !matches!(letter, '\n' | '\t');
    if !text.contains(is_active) {
        return text.into();
    }
    let shown = |letter: char| {
        if is_active(letter) { letter.escape_default().to_string() } else { letter.to_string() }
    };
    text.replace("\r\n", "\n").chars().map(shown).collect::<String>().into()
}

/// Spells out the characters that cannot be seen, so that what is approved is what was read.
pub(super) fn reveal(text: &str) -> String {
    let shown = |letter: char| match letter {
        '\n' | '\t' | '"' | '\'' | '\\' => letter.to_string(),
        _ => letter.escape_debug().to_string(),
    };
    text.chars().map(shown).collect()
}
