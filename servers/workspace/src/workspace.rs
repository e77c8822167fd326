//! The handle on a root folder, and the sandbox folder inside it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cap_fs_ext::DirExt;
use cap_std::fs::{Dir, OpenOptions};

use crate::Error;
use crate::error::shown;
use crate::guard::{Guard, is_within};
use crate::platform::files::{identity_of, open_folder_at_once, remove_tree};

/// The name of a project's sandbox folder.
pub const SANDBOX: &str = ".sandbox";
/// The name of the Python environment in a sandbox folder.
pub const VENV: &str = ".venv";
/// The name of the folder in a project's sandbox that commands have as their home.
pub const COMMAND_HOME: &str = ".home";
/// The name of the folder in a sandbox that holds the copies of the workspace on which code runs.
pub const WORKING_COPIES: &str = ".working-copies";
/// An empty file in a project's sandbox, which tells it from a folder of that name that the user had.
const OURS: &str = ".made-by-levpro";

/// A folder, held open, that nothing reached through it can leave.
#[derive(Debug)]
pub struct Workspace {
    pub(crate) dir: Dir,
    pub(crate) root: PathBuf,
    /// The root as the caller spelled it, which may lead through links.
    pub(crate) alias: PathBuf,
    pub(crate) guard: Guard,
}

impl Workspace {
    /// Opens `root`. `data_folder` stays unreachable even if it lies under the root; the only
    /// roots allowed inside it are the sandboxes of chats.
    pub fn open(root: impl AsRef<Path>, data_folder: Option<&Path>) -> Result<Self, Error> {
        let given = root.as_ref();
        let bad_root = |source| Error::BadRoot { path: given.to_owned(), source };
        let root = canonical(given).map_err(bad_root)?;
        let dir = Dir::open_ambient_dir(&root, cap_std::ambient_authority()).map_err(bad_root)?;
        let alias = std::path::absolute(given).map_err(bad_root)?;
        let mut workspace = Self { dir, guard: Guard::new(&root), root, alias };

        if let Some(data_folder) = data_folder {
            let real = real_path(data_folder);
            let sandboxes = real.join("sandboxes");
            if workspace.root.parent().is_some_and(|parent| is_within(parent, &sandboxes)) {
                workspace.guard.lock(workspace.root.join(VENV));
            } else if is_within(&workspace.root, &real) {
                return Err(Error::Private(given.display().to_string()));
            } else {
                workspace.hide(data_folder);
            }
        }
        Ok(workspace)
    }

    /// The canonical path of the root.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Tells this folder from one that later has its path. Zero where the system has no such number.
    pub(crate) fn id(&self) -> u64 {
        self.dir.dir_metadata().map_or(0, |folder| identity_of(&folder)[0])
    }

    /// Fails if the folder was moved or deleted since it was opened. A change would then land elsewhere.
    pub fn ensure_in_place(&self) -> Result<(), Error> {
        let now = Dir::open_ambient_dir(&self.root, cap_std::ambient_authority())
            .and_then(|dir| dir.dir_metadata());
        if now.is_ok_and(|now| identity_of(&now)[0] == self.id()) {
            Ok(())
        } else {
            Err(Error::RootMoved(self.root.clone()))
        }
    }

    /// Makes `folder` unreachable, whether or not it exists yet.
    pub fn hide(&mut self, folder: &Path) {
        self.guard.hide(real_path(folder));
        // If the folder is a link, replacing the link would be as good as writing behind it.
        if let (Some(parent), Some(name)) = (folder.parent(), folder.file_name()) {
            self.guard.hide(real_path(parent).join(name));
        }
    }

    /// Protects the own folders of a sandbox that is not at the usual place.
    pub fn protect_sandbox(&mut self, sandbox: &Path) {
        for name in [VENV, WORKING_COPIES] {
            self.guard.lock(real_path(sandbox).join(name));
        }
    }

    /// Creates `.sandbox/`, which ignores itself in git, and returns its absolute path.
    pub fn ensure_sandbox(&self) -> Result<PathBuf, Error> {
        let path = self.root.join(SANDBOX);
        let failed = |error| Error::io(&path, error);
        unless_present(self.dir.create_dir(SANDBOX)).map_err(failed)?;
        let sandbox = self.dir.open_dir_nofollow(SANDBOX).map_err(|_| Error::BadSandbox(path.clone()))?;
        if sandbox.exists(OURS) || sandbox.entries().map_err(failed)?.next().is_none() {
            for (name, content) in [(OURS, ""), (".gitignore", "*\n")] {
                let created = sandbox.open_with(name, OpenOptions::new().write(true).create_new(true));
                unless_present(created.and_then(|mut file| file.write_all(content.as_bytes())))
                    .map_err(failed)?;
            }
        }
        Ok(path)
    }

    /// Removes `.sandbox/` and all in it, if we made it. False if a folder of that name stays.
    /// A link of that name is removed, and its target left alone.
    pub fn remove_sandbox(&self) -> Result<bool, Error> {
        let removed = match self.dir.symlink_metadata(SANDBOX) {
            Ok(found) if found.is_dir() && !self.dir.exists(Path::new(SANDBOX).join(OURS)) => {
                return Ok(false);
            }
            Ok(found) if found.is_dir() => remove_tree(&self.dir, SANDBOX.as_ref()),
            Ok(found) if found.is_symlink() => self.dir.remove_file_or_symlink(SANDBOX),
            // An ordinary file of that name is the user's own.
            Ok(_) => Ok(()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(error) => Err(error),
        };
        removed.map(|()| true).map_err(|error| Error::io(self.root.join(SANDBOX), error))
    }

    /// Opens a resolved folder one name at a time, following no link. A link swapped in since the
    /// path was checked makes this fail, so what was checked is what is opened.
    pub(crate) fn open_folder(&self, resolved: &Path) -> Result<Dir, Error> {
        // On a failure the long way finds the name that is at fault.
        if let Some(folder) = open_folder_at_once(&self.dir, resolved) {
            return Ok(folder);
        }
        let mut dir = self.dir.try_clone().map_err(|error| Error::io(resolved, error))?;
        let mut reached = PathBuf::new();
        for name in resolved {
            reached.push(name);
            dir = dir.open_dir_nofollow(name).map_err(|error| match error.kind() {
                io::ErrorKind::NotADirectory => Error::NotFolder(shown(&reached)),
                _ => Error::io(resolved, error),
            })?;
        }
        Ok(dir)
    }

    /// A resolved folder as a root of its own.
    pub(crate) fn subfolder(&self, resolved: &Path) -> Result<Self, Error> {
        let root = self.root.join(resolved);
        Ok(Self { dir: self.open_folder(resolved)?, guard: Guard::new(&root), alias: root.clone(), root })
    }

    /// The folder that holds a resolved path, and the path's name in it.
    pub(crate) fn open_parent<'a>(&self, resolved: &'a Path) -> Result<(Dir, &'a Path), Error> {
        let (Some(parent), Some(name)) = (resolved.parent(), resolved.file_name()) else {
            return Err(Error::IsFolder(shown(resolved)));
        };
        match self.open_folder(parent) {
            Err(Error::NotFound(_)) => Err(Error::NotFound(shown(resolved))),
            opened => Ok((opened?, Path::new(name))),
        }
    }
}

fn unless_present(created: io::Result<()>) -> io::Result<()> {
    created.or_else(|error| if error.kind() == io::ErrorKind::AlreadyExists { Ok(()) } else { Err(error) })
}

/// As [`Path::canonicalize`], in the form that people type.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().map(without_verbatim_prefix)
}

/// Drops the `\\?\` that Windows puts before a drive, and that nobody types.
pub(crate) fn without_verbatim_prefix(path: PathBuf) -> PathBuf {
    match path.to_str().and_then(|text| text.strip_prefix(r"\\?\")) {
        Some(plain) if plain.get(1..2) == Some(":") => plain.into(),
        _ => path,
    }
}

/// The canonical form of a path whose last names may not exist yet.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let real = path.ancestors().find_map(|known| {
        let mut real = canonical(known).ok()?;
        real.extend(path.strip_prefix(known).ok()?);
        Some(real)
    });
    real.unwrap_or(path)
}
