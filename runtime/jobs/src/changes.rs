//! The one way by which a job changes files. It moves only its subject, and replaces or removes only what it wrote itself.

use std::collections::HashSet;

use levpro_documents::Cell;
use levpro_search::listing::{extension, split_path, title};
use serde::{Deserialize, Serialize};

use crate::context::{Context, Stop};
use crate::job::Output;
use crate::markdown::{code, literal};

/// In bytes, which leaves room for a number and an extension within what file systems allow.
const MAX_NAME_BYTES: usize = 120;

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Write { path: String, content: Content },
    Move(Move),
    Copy(Move),
    Remove(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// Markdown for an office file, and plain text for any other.
    Text(String),
    /// For an office file. The first row is the header.
    Rows(Vec<Vec<Cell>>),
    /// For an office file: another file, or a query on it.
    Copy {
        source: String,
        sql: Option<String>,
    },
    Chart {
        kind: &'static str,
        rows: Vec<Vec<Cell>>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Move {
    pub from: String,
    pub to: String,
}

impl Change {
    pub(crate) fn path(&self) -> &str {
        let (Self::Write { path, .. }
        | Self::Move(Move { from: path, .. })
        | Self::Copy(Move { from: path, .. })
        | Self::Remove(path)) = self;
        path
    }
}

/// Makes the changes, records them in the job, and tells of those that failed. Returns those that were made.
pub(crate) async fn apply(cx: &mut Context<'_>, changes: Vec<Change>) -> Result<Vec<Change>, Stop> {
    if !cx.scene.may_change {
        return Err(Stop::Declined(t!(cx.language, "read-only")));
    }
    if let Some(change) = changes.iter().find(|change| !is_permitted(cx, change)) {
        return Err(Stop::Declined(t!(cx.language, "outside-subject", path = code(change.path()))));
    }
    for change in &changes {
        if let Change::Move(Move { to, .. }) = change {
            let folders = to.match_indices('/').filter(|(slash, _)| !cx.host.exists(&to[..*slash]));
            cx.job.folders.extend(folders.map(|(slash, _)| to[..=slash].to_owned()));
        }
    }
    let outcomes = cx.host.apply(&changes).await?;
    let (mut made, mut failures) = (Vec::new(), Vec::<(String, Vec<String>)>::new());
    for (change, outcome) in changes.into_iter().zip(outcomes) {
        match outcome {
            Ok(()) => {
                record(cx, &change);
                made.push(change);
            }
            Err(cause) => match failures.iter_mut().find(|(known, _)| *known == cause) {
                Some((_, paths)) => paths.push(change.path().to_owned()),
                None => failures.push((cause, vec![change.path().to_owned()])),
            },
        }
    }
    let told = failures.iter().map(|(cause, paths)| {
        t!(cx.language, "not-changed", paths = crate::markdown::paths(paths), cause = literal(cause))
    });
    let told = Vec::from_iter(told).join("\n\n");
    if made.is_empty() {
        return Err(Stop::Declined(told));
    }
    if !told.is_empty() {
        cx.note(told);
    }
    Ok(made)
}

/// Of those that the corrected job made. Any that is still in use is this job's from now on.
pub(crate) fn remove_emptied_folders(cx: &mut Context) {
    for folder in cx.corrected().into_iter().flat_map(|job| job.folders.iter().rev()) {
        if !cx.host.remove_if_empty(folder) {
            cx.job.folders.insert(folder.clone());
        }
    }
}

fn is_permitted(cx: &Context, change: &Change) -> bool {
    match change {
        Change::Write { path, .. } => !cx.host.exists(path) || is_own(cx, path),
        Change::Move(Move { from, to }) | Change::Copy(Move { from, to }) => {
            cx.job.files().any(|own| own == from) && !cx.host.exists(to)
        }
        Change::Remove(path) => is_own(cx, path),
    }
}

/// Whether the job that is being corrected wrote the file, and nobody has touched it since.
pub(crate) fn is_own(cx: &Context, path: &str) -> bool {
    let mut outputs = cx.corrected().into_iter().flat_map(|job| &job.outputs);
    outputs.any(|output| output.path == path && cx.host.digest(path).as_ref() == Some(&output.digest))
}

fn record(cx: &mut Context, change: &Change) {
    match change {
        Change::Write { path, .. } | Change::Copy(Move { to: path, .. }) => {
            let digest = cx.host.digest(path).unwrap_or_default();
            cx.job.outputs.push(Output { path: path.clone(), digest });
        }
        Change::Move(moved) => {
            let job = &mut cx.job;
            let outputs = job.outputs.iter_mut().map(|output| &mut output.path);
            for path in outputs.chain(&mut job.documents).chain(&mut job.tables).chain(&mut job.listed) {
                if *path == moved.from {
                    path.clone_from(&moved.to);
                }
            }
            job.moves.push(moved.clone());
        }
        Change::Remove(_) => {}
    }
}

/// Hands out paths that no file has, and none twice.
#[derive(Default)]
pub(crate) struct FreePaths(HashSet<String>);

impl FreePaths {
    /// `wanted`, or else the same with a number. A file that the corrected job wrote is free to be written again.
    pub(crate) fn take(&mut self, cx: &Context, wanted: &str) -> String {
        let dot = if extension(wanted).is_empty() { "" } else { "." };
        let numbered = |number| {
            format!("{}{} ({number}){dot}{}", split_path(wanted).0, title(wanted), extension(wanted))
        };
        let mut paths = [wanted.to_owned()].into_iter().chain((2_u32..).map(numbered));
        let is_free =
            |path: &String| (!cx.host.exists(path) || is_own(cx, path)) && self.0.insert(path.to_lowercase());
        paths.find(is_free).unwrap_or_default()
    }
}

/// Text from a document or a model as one name, which every system takes and which leads nowhere else.
pub(crate) fn safe_name(text: &str) -> String {
    let text = text
        .replace(['/', '\\', ':'], "-")
        .replace(|c: char| c.is_control() || "*?\"<>|{}[]".contains(c), " ");
    let text = crate::text::squeezed(&text);
    text[..text.floor_char_boundary(MAX_NAME_BYTES)].trim_matches(['.', ' ', '-', '~']).to_owned()
}
