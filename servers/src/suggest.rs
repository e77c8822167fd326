//! Turns a failure with a path into advice on how to retry.

use std::ops::ControlFlow;

use levpro_workspace::{EntryKind, Error, Workspace};

/// Keeps the search quick in a huge workspace; the nearest folders come first.
const MAX_SCANNED: usize = 20_000;
const MAX_SUGGESTED: usize = 3;
const MAX_LISTED: usize = 10;
const LEAST_SIMILARITY: f64 = 0.6;

/// The error, and what to do about it. `reading` is whether the path was meant to exist.
pub(crate) fn advice(workspace: &Workspace, error: &Error, reading: bool) -> String {
    match error {
        Error::NotFound(path) | Error::NoMatch(path) => {
            format!("{error} {}", existing_paths(workspace, path))
        }
        Error::Outside(path) if reading => {
            format!(
                "{error} Use a relative path; \".\" is the workspace. {}",
                existing_paths(workspace, path)
            )
        }
        Error::Outside(path) => match file_name(path) {
            name if workspace.resolve(name).is_ok() => {
                format!("{error} Use a relative path, such as {name:?}.")
            }
            _ => format!("{error} Choose another path."),
        },
        Error::IsFolder(_) if reading => format!("{error} Use list_directory to see the files in it."),
        Error::IsFolder(_) => format!("{error} Add a file name to the path."),
        Error::NotFolder(_) if reading => format!("{error} Use read_text_file to read a file."),
        Error::NotFolder(_) => format!("{error} Choose another path."),
        _ => error.to_string(),
    }
}

fn existing_paths(workspace: &Workspace, wanted: &str) -> String {
    let closest = closest(workspace, ".", wanted);
    if !closest.is_empty() {
        return format!("Closest existing paths: {}", closest.join(", "));
    }
    let entries = workspace.list(".").unwrap_or_default();
    let visible = entries.iter().filter(|entry| !entry.name.starts_with('.'));
    let slash = |kind| if kind == EntryKind::Folder { "/" } else { "" };
    let names: Vec<String> = visible.map(|entry| format!("{}{}", entry.name, slash(entry.kind))).collect();
    match names.len() {
        0 => "The workspace has no files.".to_owned(),
        1..=MAX_LISTED => format!("The workspace holds: {}", names.join(", ")),
        count => {
            format!("The workspace holds: {} and {} more", names[..MAX_LISTED].join(", "), count - MAX_LISTED)
        }
    }
}

/// The paths under `folder` whose names are most like that of `wanted`.
pub(crate) fn closest(workspace: &Workspace, folder: &str, wanted: &str) -> Vec<String> {
    let wanted = wanted.to_lowercase().replace('\\', "/");
    let wanted_name: String = file_name(&wanted).chars().take(100).collect();
    let (mut found, mut scanned) = (Vec::new(), 0);
    // With no listing there is simply nothing to suggest.
    let _ = workspace.walk(folder, |prefix, entries| {
        for entry in entries.iter().take(MAX_SCANNED) {
            let score = similarity(&wanted_name, &entry.name.to_lowercase());
            if score >= LEAST_SIMILARITY {
                let same_folder = wanted.rsplit_once('/').is_some_and(|(parent, _)| {
                    !prefix.is_empty() && parent.ends_with(prefix.to_lowercase().trim_end_matches('/'))
                });
                found.push((score + if same_folder { 0.1 } else { 0.0 }, format!("{prefix}{}", entry.name)));
            }
        }
        scanned += entries.len();
        if scanned < MAX_SCANNED { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().take(MAX_SUGGESTED).map(|(_, path)| path).collect()
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|name| !name.is_empty()).unwrap_or(".")
}

fn similarity(wanted: &str, name: &str) -> f64 {
    let stem = wanted.rsplit_once('.').map_or(wanted, |(stem, _)| stem);
    let contained = if stem.len() >= 3 && name.contains(stem) { 0.7 } else { 0.0 };
    strsim::normalized_damerau_levenshtein(wanted, name).max(contained)
}
