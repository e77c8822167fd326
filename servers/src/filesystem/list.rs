//! The tools that describe one folder or file.

use std::cmp::Reverse;
use std::time::SystemTime;

use chrono::{DateTime, Local, SecondsFormat};
use levpro_workspace::{Entry, EntryKind, Workspace};

use super::{folder, limit};
use crate::arguments::Arguments;
use crate::server::{ToolError, ToolResult, text};

pub(super) fn names(workspace: &Workspace, arguments: &Arguments) -> ToolResult {
    let entries = workspace.list(&folder(arguments)?)?;
    if entries.is_empty() {
        return text("The folder is empty.");
    }
    let lines = entries.iter().map(|entry| format!("{} {}", label(entry), entry.name));
    text(capped(lines, limit(arguments)?).join("\n"))
}

pub(super) fn with_sizes(workspace: &Workspace, arguments: &Arguments) -> ToolResult {
    let folder = folder(arguments)?;
    let size = |entry: &Entry| match entry.kind {
        EntryKind::Folder => None,
        _ => Some(workspace.info(&format!("{folder}/{}", entry.name)).map_or(0, |info| info.size)),
    };
    let mut entries: Vec<_> =
        workspace.list(&folder)?.into_iter().map(|entry| (size(&entry), entry)).collect();
    match arguments.optional_text("sortBy")?.unwrap_or_default().to_lowercase().as_str() {
        "name" | "" => entries.sort_by_cached_key(|(_, entry)| entry.name.to_lowercase()),
        "size" => entries.sort_by_key(|(size, _)| Reverse(*size)),
        _ => return Err(ToolError::Usage("\"sortBy\" must be \"name\" or \"size\".".into())),
    }

    let lines = entries.iter().map(|(size, entry)| {
        let size = size.map_or_else(String::new, |size| format!("{:>10}", readable_size(size)));
        format!("{} {:<30} {size}", label(entry), entry.name)
    });
    let sizes: Vec<u64> = entries.iter().filter_map(|(size, _)| *size).collect();
    let mut lines = capped(lines, limit(arguments)?);
    lines.push(format!("\nTotal: {} files, {} directories", sizes.len(), entries.len() - sizes.len()));
    lines.push(format!("Combined size: {}", readable_size(sizes.into_iter().fold(0, u64::saturating_add))));
    text(lines.join("\n"))
}

pub(super) fn info(workspace: &Workspace, arguments: &Arguments) -> ToolResult {
    let info = workspace.info(&arguments.text("path")?)?;
    text(format!(
        "size: {}\ncreated: {}\nmodified: {}\naccessed: {}\nisDirectory: {}\nisFile: {}\npermissions: {:03o}",
        info.size,
        readable_time(info.created),
        readable_time(info.modified),
        readable_time(info.accessed),
        info.kind == EntryKind::Folder,
        info.kind == EntryKind::File,
        info.mode,
    ))
}

fn label(entry: &Entry) -> &'static str {
    if entry.kind == EntryKind::Folder { "[DIR]" } else { "[FILE]" }
}

fn capped(lines: impl ExactSizeIterator<Item = String>, limit: usize) -> Vec<String> {
    let note = (lines.len() > limit).then(|| {
        format!(
            "[{} more entries were left out. Use search_files to find some, or pass a larger limit.]",
            lines.len() - limit
        )
    });
    lines.take(limit).chain(note).collect()
}

fn readable_size(bytes: u64) -> String {
    const UNITS: [&str; 4] = ["KB", "MB", "GB", "TB"];
    match bytes.checked_ilog(1024).unwrap_or(0).min(4) {
        0 => format!("{bytes} B"),
        power => format!("{:.2} {}", bytes as f64 / 1024_u64.pow(power) as f64, UNITS[power as usize - 1]),
    }
}

/// A file can carry any date, and chrono's own conversion panics on those beyond its range.
fn readable_time(time: Option<SystemTime>) -> String {
    let seconds =
        time.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs().try_into().ok());
    let time = seconds.and_then(|seconds| DateTime::from_timestamp(seconds, 0));
    time.map_or_else(
        || "unknown".into(),
        |time| time.with_timezone(&Local).to_rfc3339_opts(SecondsFormat::Secs, false),
    )
}
