//! The files that a person would call theirs: not hidden, not ignored, not generated.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::UNIX_EPOCH;

use levpro_documents::has_document_name;
use levpro_workspace::{Entry, EntryKind, Folder, Ignores, Workspace, is_clutter};

pub const MAX_ENTRIES: usize = 500_000;
/// Of a larger plain file, only the first mebibyte is indexed.
const MAX_PLAIN_BYTES: i64 = 4 << 20;

/// Paths are relative to the root, and sorted.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<File>,
    pub folders: Vec<String>,
    /// Folders that could not be opened.
    pub unreadable: Vec<String>,
    /// The folder holds more than was listed.
    pub is_cut: bool,
}

pub struct File {
    pub path: String,
    pub size: i64,
    /// In nanoseconds.
    pub modified: i64,
}

impl File {
    /// Asking the open folder is quicker, and fails for a name that is not UTF-8.
    fn at(workspace: &Workspace, folder: Option<&Folder>, path: String) -> Option<Self> {
        let by_path =
            || workspace.info(&path).ok().map(|info| (info.size, info.modified.unwrap_or(UNIX_EPOCH)));
        let (size, modified) =
            folder.and_then(|folder| folder.stamp(split_path(&path).1)).or_else(by_path)?;
        let age = modified.duration_since(UNIX_EPOCH).unwrap_or_default();
        Some(Self { path, size: size as i64, modified: age.as_nanos() as i64 })
    }

    pub fn is_read_in_part(&self) -> bool {
        self.size > MAX_PLAIN_BYTES && !has_document_name(&self.path)
    }
}

impl Listing {
    /// The nearest folders come first, so a folder that is too large loses its depths.
    pub fn of(workspace: &Workspace, max_entries: usize) -> Self {
        let (mut listing, mut ignores) = (Self::default(), Ignores::default());
        let unreadable = workspace.walk(".", |prefix, entries| {
            keep_own(workspace, &mut ignores, Path::new(prefix), entries);
            entries.retain(|entry| !entry.name.starts_with('.'));
            let folder = workspace.folder(Path::new(prefix)).ok();
            for entry in entries {
                if listing.files.len() + listing.folders.len() == max_entries {
                    listing.is_cut = true;
                    return ControlFlow::Break(());
                }
                let path = format!("{prefix}{}", entry.name);
                match entry.kind {
                    EntryKind::File => listing.files.extend(File::at(workspace, folder.as_ref(), path)),
                    EntryKind::Folder => listing.folders.push(path),
                    EntryKind::Link | EntryKind::Special => {}
                }
            }
            ControlFlow::Continue(())
        });
        listing.unreadable = unreadable.unwrap_or_else(|_| vec![".".into()]);
        listing.files.sort_by(|one, other| one.path.cmp(&other.path));
        listing.folders.sort();
        listing
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.path.as_str())
    }

    /// Each folder that has files, with its final slash.
    pub fn by_folder(&self) -> BTreeMap<&str, Vec<&str>> {
        let mut folders: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for path in self.paths() {
            folders.entry(split_path(path).0).or_default().push(path);
        }
        folders
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).is_ok()
    }
}

/// The folder with its final slash, and the name.
pub fn split_path(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// Without the dot. Empty if there is none.
pub fn extension(path: &str) -> &str {
    let (_, name) = split_path(path);
    name.rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// The name without its extension.
pub fn title(path: &str) -> &str {
    let (_, name) = split_path(path);
    name.rsplit_once('.').map_or(name, |(title, _)| title)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Needs a parser.
    Document,
    Table,
    Code,
    /// Known to hold no text that we can read.
    Binary,
    Text,
}

impl Kind {
    pub fn of(path: &str) -> Self {
        match extension(path).to_lowercase().as_str() {
            "csv" | "tsv" | "xlsx" | "xlsm" | "xls" | "ods" => Self::Table,
            _ if has_document_name(path) => Self::Document,
            "py" | "rs" | "js" | "jsx" | "ts" | "tsx" | "go" | "java" | "kt" | "c" | "h" | "cpp" | "cs"
            | "rb" | "php" | "swift" | "sh" => Self::Code,
            "jpg" | "jpeg" | "png" | "gif" | "webp" | "heic" | "bmp" | "tif" | "tiff" | "ico" | "mp3"
            | "m4a" | "wav" | "flac" | "ogg" | "mp4" | "mov" | "mkv" | "avi" | "zip" | "gz" | "xz" | "7z"
            | "rar" | "iso" | "dmg" | "exe" | "gguf" => Self::Binary,
            _ => Self::Text,
        }
    }
}

/// Whether the name is that of a picture which we can decode.
pub fn has_picture_name(path: &str) -> bool {
    matches!(extension(path).to_lowercase().as_str(), "jpg" | "jpeg" | "png" | "webp")
}

/// Drops what the ignore files leave out, and clutter. Call it for a folder after those above it.
pub fn keep_own(workspace: &Workspace, ignores: &mut Ignores, folder: &Path, entries: &mut Vec<Entry>) {
    ignores.load(workspace, folder, entries);
    let rules = ignores.rules_in(folder);
    entries.retain(|entry| !is_clutter(&entry.name) && !rules.verdict(entry).is_ignore());
}
