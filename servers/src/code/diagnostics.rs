//! The `diagnostics` tool, and the problems that an edit brings.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Task;
use super::lsp::{LanguageId, Problem, Unanswered};
use super::search::Scope;
use crate::server::{ToolError, ToolResult, text};
use crate::wording::{capped, lines};

const MAX_FILES: usize = 50;
const MAX_LISTED: usize = 50;

pub(super) async fn list(task: &Task<'_>) -> ToolResult {
    let scope = Scope::own_code(task.scope()?);
    let mut paths = task.blocking(move |workspace| Ok(scope.files(workspace)?)).await?;
    paths.retain(|path| task.servers.language_of(path).is_some());
    let mut notes = Vec::new();
    if paths.len() > MAX_FILES {
        notes.push(format!(
            "[Only the {MAX_FILES} newest of {} files were checked. Give a path for others.]",
            paths.len()
        ));
        paths.sort_by_cached_key(|path| {
            Reverse(task.workspace().info(path).ok().and_then(|info| info.modified))
        });
        paths.truncate(MAX_FILES);
    }
    let check = Check::of(task, &paths).await?;
    if check.files == 0 {
        let why =
            if paths.is_empty() { Unanswered::UnknownLanguage.to_string() } else { check.notes.join(" ") };
        return Err(ToolError::Failed(format!(
            "Nothing was checked. {why}\nRun the project's own checks with run_command."
        )));
    }
    let found = match check.problems.len() {
        0 if check.files == 1 => "No problems in 1 file.".to_owned(),
        0 => format!("No problems in {} files.", check.files),
        _ => listing(&check.problems),
    };
    notes.extend(check.notes.iter().map(|why| format!("[Some files were not checked. {why}]")));
    text(lines([found].into_iter().chain(notes)))
}

/// The problems in some files at one moment.
#[derive(Default)]
pub(super) struct Check {
    problems: Vec<Problem>,
    /// How many were checked.
    files: usize,
    /// Why the others were not.
    notes: Vec<String>,
}

impl Check {
    pub(super) async fn of(task: &Task<'_>, paths: &[String]) -> Result<Self, ToolError> {
        let mut by_language: BTreeMap<LanguageId, Vec<String>> = BTreeMap::new();
        for path in paths {
            if let Some(language) = task.servers.language_of(path) {
                by_language.entry(language).or_default().push(path.clone());
            }
        }
        let mut check = Self::default();
        for (language, paths) in by_language {
            match async { task.session(language).await?.problems(&paths).await }.await {
                Ok(problems) => {
                    check.problems.extend(problems);
                    check.files += paths.len();
                }
                Err(why) => check.notes.push(why.into_note()?),
            }
        }
        check.problems.sort();
        Ok(check)
    }

    /// What is wrong in the same files now and was not then. The edit is made, so this cannot fail.
    pub(super) async fn news(mut self, task: &Task<'_>, paths: &[String]) -> String {
        if self.files == 0 {
            return lines(self.notes.iter().map(|why| format!("[Not checked for errors. {why}]")));
        }
        let mut now = match Self::of(task, paths).await {
            Ok(now) if now.notes.is_empty() => now,
            Ok(now) => return format!("[Not checked for errors. {}]", now.notes.join(" ")),
            Err(error) => return format!("[Not checked for errors. {error}]"),
        };
        // Lines move in an edit, so a problem is known by its words.
        now.problems.retain(|problem| {
            let is_same = |old: &Problem| old.path == problem.path && old.message == problem.message;
            self.problems.iter().position(is_same).map(|old| self.problems.swap_remove(old)).is_none()
        });
        match now.problems.len() {
            0 => "No new problems.".to_owned(),
            _ => format!("New problems:\n{}", listing(&now.problems)),
        }
    }
}

fn listing(problems: &[Problem]) -> String {
    let line = |Problem { is_warning, path, line, message }: &Problem| {
        format!("{path}:{line}: {}: {message}", if *is_warning { "warning" } else { "error" })
    };
    capped(problems.iter().map(line).collect(), MAX_LISTED, "problems")
}
