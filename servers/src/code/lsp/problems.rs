//! Gets a server's diagnostics, whether it pushes them, is asked for them, or both.

use std::time::Duration;

use gen_lsp_types::{Diagnostic, DiagnosticSeverity, Message};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::time::Instant;

use super::{Session, Unanswered};
use crate::wording::clipped;

/// Servers do not push a report that is the same as their last, so silence for this long means that.
const SILENCE: Duration = Duration::from_secs(2);
/// They push a file's report in several parts, at most this far apart.
const PAUSE: Duration = Duration::from_millis(400);

/// An error or a warning.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::code) struct Problem {
    pub(in crate::code) is_warning: bool,
    pub(in crate::code) path: String,
    /// Counted from 1.
    pub(in crate::code) line: u32,
    pub(in crate::code) message: String,
}

#[derive(Deserialize)]
struct Report {
    #[serde(default)]
    items: Vec<Diagnostic>,
}

impl Session {
    pub(in crate::code) async fn problems(&mut self, paths: &[String]) -> Result<Vec<Problem>, Unanswered> {
        let paths: Vec<&String> = paths.iter().filter(|path| self.open(path).is_ok()).collect();
        let mut problems = Vec::new();
        if self.is_pulled {
            for path in &paths {
                let report: Option<Report> = self.ask("textDocument/diagnostic", self.document(path)).await?;
                problems.extend(
                    report.iter().flat_map(|report| &report.items).filter_map(|found| problem(path, found)),
                );
            }
        } else {
            self.await_pushes(&paths).await?;
        }
        // rust-analyzer is asked for its own findings, and pushes the compiler's.
        if !self.is_pulled || self.rpc.heard.borrow().is_indexed.is_some() {
            self.await_calm().await?;
        }
        let heard = self.rpc.heard.borrow();
        for path in paths {
            let pushed = heard.pushed.get(&self.workspace().root().join(path));
            problems
                .extend(pushed.iter().flat_map(|(_, found)| found).filter_map(|found| problem(path, found)));
        }
        problems.sort();
        problems.dedup();
        Ok(problems)
    }

    async fn await_pushes(&mut self, paths: &[&String]) -> Result<(), Unanswered> {
        let files: Vec<_> = paths.iter().map(|path| self.workspace().root().join(path)).collect();
        self.wait_until(self.patient_until, |heard| files.iter().all(|file| heard.pushed.contains_key(file)))
            .await?;
        let (Some(changed_at), Some(path)) = (self.changed_at, paths.last()) else { return Ok(()) };
        let is_fresh = |(pushed_at, _): &(u64, _)| *pushed_at > changed_at;
        // The next request reports a server that has died meanwhile.
        let _ = self
            .wait_until(Instant::now() + SILENCE, |heard| {
                files.iter().all(|file| heard.pushed.get(file).is_some_and(is_fresh))
            })
            .await;
        // A server that is still checking answers this only afterwards.
        self.ask::<IgnoredAny>("textDocument/documentSymbol", self.document(path)).await.map(drop)
    }

    async fn await_calm(&mut self) -> Result<(), Unanswered> {
        while self.changed_at.is_some() {
            self.wait_until(self.patient_until, |heard| heard.work.is_empty()).await?;
            let pushes = self.rpc.heard.borrow().pushes;
            let stirred = self
                .wait_until(Instant::now() + PAUSE, |heard| heard.pushes > pushes || !heard.work.is_empty());
            if stirred.await.is_err() || Instant::now() > self.patient_until {
                self.changed_at = None;
            }
        }
        Ok(())
    }
}

/// Hints and notes are left out: they are for an editor's margin.
fn problem(path: &str, diagnostic: &Diagnostic) -> Option<Problem> {
    let is_warning = match diagnostic.severity {
        None | Some(DiagnosticSeverity::Error) => false,
        Some(DiagnosticSeverity::Warning) => true,
        Some(_) => return None,
    };
    let message = match &diagnostic.message {
        Message::String(text) => text,
        Message::MarkupContent(markup) => &markup.value,
    };
    let message = clipped(&message.split_whitespace().collect::<Vec<_>>().join(" "));
    Some(Problem {
        is_warning,
        path: path.to_owned(),
        line: diagnostic.range.start.line.saturating_add(1),
        message,
    })
}
