//! Makes a copy the same as its sources again, touching only what differs.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::scan::scan;
use super::sources::{Form, Source};
use super::{create, native, own_folder, remove};
use crate::platform::files::{link_in, mode_of, set_mode};
use crate::stamp::Stamp;
use crate::{EntryKind, Error, Workspace};

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Placed {
    pub(super) source: Source,
    /// Of what stands for it in the copy.
    pub(super) stamp: Stamp,
}

/// Returns the copy `name` in `home`, and what it holds. That list is also saved for the next time.
pub(super) fn refresh(
    home: &Workspace,
    name: &str,
    sources: BTreeMap<String, Source>,
    workspace: &Workspace,
    sandbox: &Workspace,
) -> Result<(Workspace, BTreeMap<String, Placed>), Error> {
    let list_name = format!("{name}.json");
    // With no list, everything is copied again.
    let saved = home.content(Path::new(&list_name)).ok().flatten().unwrap_or_default();
    let earlier: BTreeMap<String, Placed> = serde_json::from_slice(&saved).unwrap_or_default();
    let mut tree = own_folder(home, name)?;
    let found = match scan(&tree, sources.len()) {
        Ok(found) => found,
        Err(_) => {
            drop(tree);
            remove(home, name)?;
            tree = own_folder(home, name)?;
            BTreeMap::new()
        }
    };

    let mut current = BTreeMap::new();
    // Backwards, so that a folder comes after all that is in it.
    for (path, now) in found.into_iter().rev() {
        let is_current = sources.get(&path).is_some_and(|source| match source.form {
            Form::Folder => now.kind == EntryKind::Folder,
            _ => earlier.get(&path).is_some_and(|then| then.source == *source && then.stamp == now.stamp),
        });
        if is_current {
            current.insert(path, now.stamp);
        } else {
            remove(&tree, &path)?;
        }
    }
    let mut placed = BTreeMap::new();
    for (path, mut source) in sources {
        let stamp = match current.get(&path) {
            Some(stamp) => Some(*stamp),
            None => place(if source.is_extra { sandbox } else { workspace }, &tree, &path, &mut source)?,
        };
        if let Some(stamp) = stamp {
            placed.insert(path, Placed { source, stamp });
        }
    }
    let list = serde_json::to_vec(&placed).unwrap_or_default();
    create(home, &list_name)?
        .write_all(&list)
        .map_err(|error| Error::io(home.root.join(&list_name), error))?;
    Ok((tree, placed))
}

/// `None` for a link that the system does not allow, as Windows may not.
fn place(
    from: &Workspace,
    tree: &Workspace,
    path: &str,
    source: &mut Source,
) -> Result<Option<Stamp>, Error> {
    let resolved = native(path);
    let failed = |error| Error::io(tree.root.join(&resolved), error);
    let (parent, name) = tree.open_parent(&resolved)?;
    if source.form == Form::File {
        match from.open_ordinary(&resolved) {
            Ok((original, metadata)) => {
                let mut copy = create(tree, path)?;
                io::copy(&mut original.take(source.stamp.size), &mut copy).map_err(failed)?;
                set_mode(&copy, mode_of(&metadata) | 0o400).map_err(failed)?;
                let modified = metadata.modified().map_err(failed)?.into_std();
                copy.into_std().set_modified(modified).map_err(failed)?;
            }
            // Code can still move a file that it cannot read.
            Err(_) => source.form = Form::Link(from.root.join(&resolved)),
        }
    }
    match &source.form {
        Form::File => {}
        Form::Folder => parent.create_dir(name).map_err(failed)?,
        Form::Link(target) => {
            if link_in(&parent, &tree.root.join(&resolved), target).is_err() {
                return Ok(None);
            }
        }
    }
    Ok(Some(Stamp::of(&parent.symlink_metadata(name).map_err(failed)?)))
}
