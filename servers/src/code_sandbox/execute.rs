//! The `execute` tool.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::time::{Duration, SystemTime};

use levpro_workspace::jail::Outcome;
use levpro_workspace::{
    COMMAND_HOME, EntryKind, Error, VENV, WORKING_COPIES, WorkingCopy, Workspace, platform,
};
use rmcp::model::{CallToolResult, ContentBlock, MetaObject, Resource};
use url::Url;

use super::folders::Folders;
use super::links::Links;
use super::propose::{self, Proposed};
use super::report;
use super::venv::Venv;
use crate::arguments::Arguments;
use crate::server::{ToolError, ToolResult};
use crate::wording::{first_few, lines, without_fence};
use crate::{media, suggest};

/// In the result's `_meta`, for a host that installs it itself.
const MISSING_PACKAGE: &str = "levpro/missingPackage";
const MAX_SECONDS: usize = 600;
const MAX_WATCHED_FILES: usize = 5000;
const MAX_NAMED_FILES: usize = 20;
const MAX_IMAGES: usize = 4;
const MAX_IMAGE_MIB: u64 = 4;

/// If it `proposes`, code runs on a copy of the workspace, and else in the sandbox.
pub(super) async fn execute(venv: &Venv<'_>, arguments: &Arguments, proposes: bool) -> ToolResult {
    let Folders { sandbox, workspace } = venv.folders;
    let code = arguments.text("code")?;
    let code = without_fence(&code);
    let mut policy = venv.policy();
    policy.readable.extend(workspace.map(|workspace| workspace.root().to_owned()));
    if let Some(seconds) = arguments.count("timeout_s")? {
        policy.time_limit = Duration::from_secs(seconds.min(MAX_SECONDS) as u64);
    }
    let (program, args, input) =
        match arguments.optional_text("language")?.unwrap_or_default().to_lowercase().as_str() {
            "" | "python" | "python3" | "py" => {
                (venv.program("python"), ["-c", include_str!("scripts/run.py")], code)
            }
            "shell" | "bash" | "sh" => (platform::shell(), [platform::SHELL_RUN, code], ""),
            _ => return Err(ToolError::Usage("\"language\" must be \"python\" or \"shell\".".into())),
        };

    let before = snapshot(sandbox);
    let (mut copy, mut links) = (None, None);
    match workspace {
        Some(workspace) if proposes => {
            policy.directory = copy.insert(WorkingCopy::open(workspace, sandbox)?).path().to_owned();
            policy.set_env("LEVPRO_FIGURES", sandbox.root());
        }
        Some(workspace) => links = Some(Links::create(sandbox, workspace)),
        None => {}
    }
    let on_copy = copy.is_some();
    let outcome = policy.run(&program, &args, input.as_bytes()).await?;
    drop(links);
    let Proposed { meta, has_changes, is_refused, kept, note } =
        copy.map(|copy| propose::conclude(copy, &outcome)).unwrap_or_default();
    let after = snapshot(sandbox).into_iter();
    let written: Vec<String> =
        after.filter(|(path, now)| before.get(path) != Some(now)).map(|(path, _)| path).collect();

    let advice = report::advice(&outcome, &policy, workspace.unwrap_or(sandbox), on_copy)
        .or_else(|| missing_file(&outcome, workspace.unwrap_or(sandbox)));
    // What becomes of the proposed files is for the host to say.
    let unproposed = written.iter().filter(|path| !kept.contains(path));
    let files = named(unproposed.map(|path| venv.folders.path_for_tools(path)).collect(), on_copy);
    let mut summary = lines([report::describe(&outcome, &policy), advice.unwrap_or_default(), files, note]);
    if summary.is_empty() && has_changes {
        summary = "Exit status 0.".into();
    } else if summary.is_empty() {
        summary = "Exit status 0, with no output. Print a value to see it.".into();
    }
    let images = written.iter().filter_map(|path| image(sandbox, path)).take(MAX_IMAGES);
    let links = written.iter().take(MAX_NAMED_FILES).filter_map(|path| link(sandbox, path));
    let content = [ContentBlock::text(summary)].into_iter().chain(images).chain(links).collect();
    if !outcome.succeeded() || is_refused {
        let package = report::missing_package(&outcome, workspace.unwrap_or(sandbox));
        let meta =
            package.map(|name| MetaObject([(MISSING_PACKAGE.to_owned(), name.into())].into_iter().collect()));
        return Ok(CallToolResult::error(content).with_meta(meta));
    }
    Ok(CallToolResult::success(content).with_meta(meta))
}

fn missing_file(outcome: &Outcome, workspace: &Workspace) -> Option<String> {
    let error = outcome.stderr.trim_end().lines().last()?.strip_prefix("FileNotFoundError: ")?;
    let path = error.split('\'').nth(1)?.to_owned();
    let error = workspace.resolve(&path).err().unwrap_or(Error::NotFound(path));
    Some(suggest::advice(workspace, &error, true))
}

/// The size and date of each file in the sandbox, outside its own folders.
fn snapshot(sandbox: &Workspace) -> BTreeMap<String, (u64, Option<SystemTime>)> {
    let mut files = BTreeMap::new();
    // If code has made the sandbox unreadable, there are no files to report.
    let _ = sandbox.walk(".", |prefix, entries| {
        entries.retain(|entry| {
            ![VENV, COMMAND_HOME, WORKING_COPIES, "__pycache__"].contains(&entry.name.as_str())
        });
        let found = entries.iter().filter(|entry| entry.kind == EntryKind::File);
        for path in found.take(MAX_WATCHED_FILES).map(|entry| format!("{prefix}{}", entry.name)) {
            if let Ok(info) = sandbox.info(&path) {
                files.insert(path, (info.size, info.modified));
            }
        }
        if files.len() < MAX_WATCHED_FILES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    files
}

fn named(paths: Vec<String>, on_copy: bool) -> String {
    if paths.is_empty() {
        return String::new();
    }
    let heading = if on_copy { "Saved in the sandbox" } else { "Files written (not undoable)" };
    format!("{heading}: {}", first_few(&paths, MAX_NAMED_FILES))
}

/// Lets a host offer the file to the user.
fn link(sandbox: &Workspace, path: &str) -> Option<ContentBlock> {
    let uri = Url::from_file_path(sandbox.root().join(path)).ok()?;
    Some(ContentBlock::resource_link(Resource::new(uri, path)))
}

/// Only the formats that hosts and models can all show.
fn image(sandbox: &Workspace, path: &str) -> Option<ContentBlock> {
    let mime_type = media::mime_type(path)?;
    let is_common = ["image/png", "image/jpeg", "image/gif", "image/webp"].contains(&mime_type);
    let bytes = is_common.then(|| sandbox.read_bytes(path, MAX_IMAGE_MIB).ok())??;
    Some(media::content(mime_type, &bytes))
}
