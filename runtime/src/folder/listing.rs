//! The files that a person would call theirs: not hidden, not ignored, not generated.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::UNIX_EPOCH;

use levpro_workspace::{EntryKind, Ignores, Workspace};

use crate::workspace_root::keep_own;

const MAX_ENTRIES: usize = 20_000;

/// Paths are relative to the root, and sorted.
#[derive(Default)]
pub(crate) struct Listing {
    pub(crate) files: Vec<File>,
    pub(crate) folders: Vec<String>,
    /// The folder holds more than was listed.
    pub(crate) is_cut: bool,
}

pub(crate) struct File {
    pub(crate) path: String,
    pub(super) size: i64,
    /// In nanoseconds.
    pub(super) modified: i64,
}

impl File {
    fn at(workspace: &Workspace, path: String) -> Option<Self> {
        let info = workspace.info(&path).ok()?;
        let age = info.modified.and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
        Some(Self { path, size: info.size as i64, modified: age.as_nanos() as i64 })
    }
}

impl Listing {
    /// The nearest folders come first, so a folder that is too large loses its depths.
    pub(crate) fn of(workspace: &Workspace) -> Self {
        let (mut listing, mut ignores) = (Self::default(), Ignores::default());
        // A folder that cannot be listed has nothing to show, and a call that follows reports why.
        let _ = workspace.walk(".", |prefix, entries| {
            keep_own(workspace, &mut ignores, Path::new(prefix), entries);
            entries.retain(|entry| !entry.name.starts_with('.'));
            for entry in entries {
                if listing.files.len() + listing.folders.len() == MAX_ENTRIES {
                    listing.is_cut = true;
                    return ControlFlow::Break(());
                }
                let path = format!("{prefix}{}", entry.name);
                match entry.kind {
                    EntryKind::File => listing.files.extend(File::at(workspace, path)),
                    EntryKind::Folder => listing.folders.push(path),
                    EntryKind::Link | EntryKind::Special => {}
                }
            }
            ControlFlow::Continue(())
        });
        listing.files.sort_by(|one, other| one.path.cmp(&other.path));
        listing.folders.sort();
        listing
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.path.as_str())
    }

    /// Each folder that has files, with its final slash.
    pub(super) fn by_folder(&self) -> BTreeMap<&str, Vec<&str>> {
        let mut folders: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for path in self.paths() {
            folders.entry(split_path(path).0).or_default().push(path);
        }
        folders
    }

    pub(crate) fn has_file(&self, path: &str) -> bool {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).is_ok()
    }
}

/// The folder with its final slash, and the name.
pub(crate) fn split_path(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// Without the dot. Empty if there is none.
pub(crate) fn extension(path: &str) -> &str {
    let (_, name) = split_path(path);
    name.rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// The name without its extension.
pub(crate) fn title(path: &str) -> &str {
    let (_, name) = split_path(path);
    name.rsplit_once('.').map_or(name, |(title, _)| title)
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    /// Needs a parser.
    Document,
    Table,
    Code,
    /// Known to hold no text that we can read.
    Binary,
    Text,
}

impl Kind {
    pub(crate) fn of(path: &str) -> Self {
        match extension(path).to_lowercase().as_str() {
            "pdf" | "docx" => Self::Document,
            "csv" | "tsv" => Self::Table,
            "py" | "rs" | "js" | "jsx" | "ts" | "tsx" | "go" | "java" | "kt" | "c" | "h" | "cpp" | "cs"
            | "rb" | "php" | "swift" | "sh" => Self::Code,
            "jpg" | "jpeg" | "png" | "gif" | "webp" | "heic" | "bmp" | "tif" | "tiff" | "ico" | "mp3"
            | "m4a" | "wav" | "flac" | "ogg" | "mp4" | "mov" | "mkv" | "avi" | "zip" | "gz" | "xz" | "7z"
            | "rar" | "iso" | "dmg" | "exe" | "gguf" => Self::Binary,
            _ => Self::Text,
        }
    }
}
