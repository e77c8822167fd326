//! Decides what a copy holds, and what it only links to.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{is_cache, is_kept_copy, native};
use crate::stamp::Stamp;
use crate::{Entry, EntryKind, Error, Ignores, SANDBOX, Workspace};

const MAX_FILE_BYTES: u64 = 16 << 20;
pub(super) const MAX_COPIED_BYTES: u64 = 256 << 20;
const MAX_ENTRIES: usize = 10_000;

/// An entry of the workspace, or of the sandbox, as it was when it was listed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Source {
    pub(super) form: Form,
    pub(super) stamp: Stamp,
    /// Whether it is an ordinary file, be it copied or linked.
    pub(super) is_file: bool,
    /// Whether it exists only in the sandbox.
    pub(super) is_extra: bool,
}

/// What stands for a source in the copy.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Form {
    File,
    Folder,
    /// To an absolute path, so that code can move it.
    Link(PathBuf),
}

pub(super) fn list(workspace: &Workspace, sandbox: &Workspace) -> Result<BTreeMap<String, Source>, Error> {
    let mut listing = Listing::default();
    let mut ignores = Ignores::default();
    workspace.walk(".", |prefix, entries| {
        let folder = native(prefix);
        ignores.load(workspace, &folder, entries);
        let rules = ignores.rules_in(&folder);
        entries.retain(|entry| {
            let is_own = prefix.is_empty() && [".git", SANDBOX].contains(&entry.name.as_str());
            !is_own && workspace.root.join(&folder).join(&entry.name) != sandbox.root
        });
        listing.add(workspace, prefix, entries, |entry| rules.verdict(entry).is_ignore());
        ControlFlow::Continue(())
    })?;

    listing.is_extra = true;
    sandbox.walk(".", |prefix, entries| {
        entries.retain(|entry| entry.kind != EntryKind::Link);
        if prefix.is_empty() {
            entries.retain(|entry| is_shown(&entry.name, workspace, sandbox));
        }
        listing.add(sandbox, prefix, entries, |_| false);
        ControlFlow::Continue(())
    })?;
    let stamp = Stamp::of(&sandbox.metadata(&native(""))?);
    let link = Source { form: Form::Link(sandbox.root.clone()), stamp, is_file: false, is_extra: true };
    listing.sources.insert(SANDBOX.to_owned(), link);
    Ok(listing.sources)
}

/// Whether an entry at the sandbox's top appears in the copy by its bare name. What earlier runs and
/// the host left there does not, or code that tidies or merges "all files" would take it in.
fn is_shown(name: &str, workspace: &Workspace, sandbox: &Workspace) -> bool {
    let is_figure = name.starts_with("figure-") && name.ends_with(".png");
    let is_leftover = name.starts_with('.') || name == "results" || is_figure || is_kept_copy(sandbox, name);
    !is_leftover && workspace.metadata(&native(name)).is_err()
}

#[derive(Default)]
struct Listing {
    sources: BTreeMap<String, Source>,
    copied_bytes: u64,
    is_extra: bool,
}

impl Listing {
    /// Takes in a folder of a walk, and leaves in `entries` the folders to go on with.
    fn add(
        &mut self,
        root: &Workspace,
        prefix: &str,
        entries: &mut Vec<Entry>,
        is_ignored: impl Fn(&Entry) -> bool,
    ) {
        // A folder is a link until it is known to be readable and to fit.
        if !prefix.is_empty() {
            let fits = self.sources.len() + entries.len() <= MAX_ENTRIES;
            match self.sources.get_mut(prefix.trim_end_matches('/')) {
                Some(folder) if fits => folder.form = Form::Folder,
                _ => return entries.clear(),
            }
        }
        entries.retain(|entry| entry.kind != EntryKind::Special && !is_cache(&entry.name));
        for entry in entries.iter() {
            let path = format!("{prefix}{}", entry.name);
            let Ok(metadata) = root.metadata(&native(&path)) else { continue };
            let (size, is_file) = (metadata.len(), metadata.is_file());
            let fits = size <= MAX_FILE_BYTES
                && self.copied_bytes + size <= MAX_COPIED_BYTES
                && self.sources.len() < MAX_ENTRIES;
            let form = if is_file && fits && !is_ignored(entry) {
                self.copied_bytes += size;
                Form::File
            } else {
                Form::Link(root.root.join(native(&path)))
            };
            let stamp = Stamp::of(&metadata);
            self.sources.insert(path, Source { form, stamp, is_file, is_extra: self.is_extra });
        }
        entries.retain(|entry| entry.kind == EntryKind::Folder && !is_ignored(entry));
    }
}
