//! Turns a path from a model into a root-relative one that holds no link and no `..`.

use std::path::{Component, Path, PathBuf};

use crate::platform::HAS_DRIVES;
use crate::{Error, Workspace};

/// As in Linux.
const MAX_LINKS: u32 = 40;
/// Only a model stuck in a loop writes more, and each name costs a look at the disk.
const MAX_NAMES: usize = 256;

impl Workspace {
    /// Where `path` leads after following links, relative to the root. It need not exist.
    pub fn resolve(&self, path: &str) -> Result<PathBuf, Error> {
        self.resolve_with(path, true)
    }

    /// Like [`Self::resolve`], but a link at the end stands for itself, as it does in a move.
    pub fn resolve_entry(&self, path: &str) -> Result<PathBuf, Error> {
        self.resolve_with(path, false)
    }

    fn resolve_with(&self, path: &str, follow_last: bool) -> Result<PathBuf, Error> {
        if Path::new(path).components().count() > MAX_NAMES {
            return Err(Error::TooDeep);
        }
        let outside = || Error::Outside(path.to_owned());
        let mut walk = Resolution { workspace: self, asked: path, at: self.root.clone(), links: 0 };
        walk.follow(&expand(path).ok_or_else(outside)?, follow_last)?;
        walk.at.strip_prefix(&self.root).map(Path::to_owned).map_err(|_| outside())
    }
}

/// Expands `~`. `None` for a Windows drive on another system, where it would pass for a file name.
fn expand(path: &str) -> Option<PathBuf> {
    if !HAS_DRIVES && matches!(path.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', b':', b'/' | b'\\', ..]) {
        return None;
    }
    match Path::new(path).strip_prefix("~") {
        Ok(rest) => Some(std::env::home_dir()?.join(rest)),
        Err(_) => Some(path.into()),
    }
}

struct Resolution<'a> {
    workspace: &'a Workspace,
    asked: &'a str,
    /// Absolute. While it is outside the root, names are only joined: the disk there is never asked.
    at: PathBuf,
    links: u32,
}

impl Resolution<'_> {
    fn follow(&mut self, path: &Path, follow_last: bool) -> Result<(), Error> {
        let mut components = path.components().peekable();
        while let Some(component) = components.next() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => _ = self.at.pop(),
                Component::Prefix(_) | Component::RootDir => self.at.push(component),
                Component::Normal(name) => {
                    self.at.push(name);
                    self.enter(follow_last || components.peek().is_some())?;
                }
            }
        }
        Ok(())
    }

    fn enter(&mut self, follow_link: bool) -> Result<(), Error> {
        let Workspace { dir, root, alias, guard } = self.workspace;
        if self.at == *alias {
            self.at.clone_from(root);
        }
        match &self.at.strip_prefix(root).map(|inside| self.workspace.look_alikes(inside)).unwrap_or_default()
            [..]
        {
            [] => {}
            [only] => self.at.set_file_name(only),
            _ => return Err(Error::LookAlikes(self.asked.to_owned())),
        }
        let Ok(inside) = self.at.strip_prefix(root) else { return Ok(()) };
        if guard.is_hidden(&self.at) {
            return Err(Error::Private(self.asked.to_owned()));
        }
        if !follow_link {
            return Ok(());
        }
        let Ok(target) = dir.read_link_contents(inside) else { return Ok(()) };
        self.links += 1;
        if self.links > MAX_LINKS {
            return Err(Error::LinkLoop(self.asked.to_owned()));
        }
        self.at.pop();
        self.follow(&crate::workspace::without_verbatim_prefix(target), true)?;
        // Going on with `..` from here would let a caller guess at the names in the target.
        if self.at.starts_with(root) { Ok(()) } else { Err(Error::Outside(self.asked.to_owned())) }
    }
}
