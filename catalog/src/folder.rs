//! The data folder: where things are, and how they change safely while several processes use it.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, IoContext, Result};
use crate::platform;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataFolder {
    root: PathBuf,
}

impl DataFolder {
    /// Opens `$LEVPRO_HOME`, or else `~/.levpro-ai`.
    pub fn locate() -> Result<Self> {
        match std::env::var_os("LEVPRO_HOME").filter(|home| !home.is_empty()) {
            Some(home) => Self::open(home),
            None => Self::open(dirs::home_dir().ok_or(Error::NoHome)?.join(".levpro-ai")),
        }
    }

    /// Opens the folder at `path`, creating it private to the user if it is missing.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let root = std::path::absolute(path).or_cannot("find", path)?;
        create_private_dir(&root)?;
        Ok(Self { root })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn mcp_json(&self) -> PathBuf {
        self.root.join("mcp.json")
    }

    pub fn config_yaml(&self) -> PathBuf {
        self.root.join("config.yaml")
    }

    pub fn settings(&self) -> PathBuf {
        self.root.join("app-settings.json")
    }

    pub fn mcp_catalog(&self) -> PathBuf {
        self.root.join("mcp-catalog.json")
    }

    pub fn mcp_servers(&self) -> PathBuf {
        self.root.join("mcp-servers")
    }

    pub fn mcp_prompt(&self) -> PathBuf {
        self.root.join("prompts").join("mcp.md")
    }

    pub fn sandboxes(&self) -> PathBuf {
        self.root.join("sandboxes")
    }

    pub fn journals(&self) -> PathBuf {
        self.root.join("journals")
    }

    pub fn portable_node(&self) -> PathBuf {
        self.root.join("runtime").join("tools").join("node")
    }

    pub fn portable_node_programs(&self) -> PathBuf {
        self.portable_node().join(platform::NODE_PROGRAMS)
    }

    /// Where the processes that share a loaded model find it.
    pub fn brokers(&self) -> PathBuf {
        self.root.join("runtime").join("brokers")
    }

    /// What the user asked to be remembered.
    pub fn notes(&self) -> PathBuf {
        self.root.join("notes")
    }

    /// Those that the user added or wrote here.
    pub fn skills(&self) -> PathBuf {
        self.root.join("skills")
    }

    pub fn models(&self) -> PathBuf {
        self.root.join("models")
    }

    pub fn cache(&self) -> PathBuf {
        self.root.join("cache")
    }

    /// What models have read, so that they need not read it again.
    pub fn model_states(&self) -> PathBuf {
        self.cache().join("states")
    }

    pub fn indexes(&self) -> PathBuf {
        self.cache().join("index")
    }

    pub fn logs(&self) -> PathBuf {
        self.root.join("logs")
    }

    pub fn chats_db(&self) -> PathBuf {
        self.root.join("chats.db")
    }

    /// Waits for the lock that guards short read-modify-write steps, across threads and processes.
    ///
    /// It is not re-entrant. The functions of this crate that take it say so.
    pub fn lock(&self) -> Result<FolderLock> {
        self.lock_named("folder")
    }

    /// Waits for a lock that guards one thing, and may be held for longer than the folder's.
    pub fn lock_named(&self, name: &str) -> Result<FolderLock> {
        let (file, path) = self.lock_file(name)?;
        file.lock().or_cannot("lock", &path)?;
        Ok(FolderLock(file))
    }

    /// Any number of processes can hold this at once, and while one does, nobody gets the lock itself.
    pub fn share_lock(&self, name: &str) -> Result<FolderLock> {
        let (file, path) = self.lock_file(name)?;
        file.lock_shared().or_cannot("lock", &path)?;
        Ok(FolderLock(file))
    }

    /// Takes the lock of one long job, such as a download, unless someone else holds it.
    pub fn try_lock(&self, name: &str) -> Result<Option<FolderLock>> {
        let (file, path) = self.lock_file(name)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(FolderLock(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(cause).or_cannot("lock", &path),
        }
    }

    /// Whether any process holds a lock whose name starts so.
    pub fn is_any_locked(&self, start: &str) -> bool {
        let mut names = children(&self.locks()).into_iter().map(|path| file_name(&path));
        names.any(|name| name.starts_with(start) && matches!(self.try_lock(&name), Ok(None)))
    }

    /// For a lock that nobody will want again.
    pub fn forget_lock(&self, name: &str) {
        let _ = fs::remove_file(self.locks().join(name));
    }

    fn locks(&self) -> PathBuf {
        self.root.join("runtime").join("locks")
    }

    fn lock_file(&self, name: &str) -> Result<(File, PathBuf)> {
        let locks = self.locks();
        create_private_dir(&locks)?;
        let path = locks.join(name);
        let file = OpenOptions::new().create(true).read(true).write(true).truncate(false).open(&path);
        Ok((file.or_cannot("open", &path)?, path))
    }

    /// Replaces the file atomically, with mode 0600, unless it already holds `bytes`; says whether it
    /// did. Makes missing parents and takes no lock. A relative `path` is relative to the folder.
    pub fn write_if_changed(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<bool> {
        let (path, bytes) = (self.root.join(path), bytes.as_ref());
        if read_if_present(&path)?.is_some_and(|current| current == bytes) {
            return Ok(false);
        }
        create_private_dir(path.parent().unwrap_or(&self.root))?;
        replace_file(&path, bytes).map(|()| true).or_cannot("write", &path)
    }

    /// Moves a damaged `name.ext` to the first free `name.broken-N.ext`. The caller holds the lock.
    pub fn set_aside(&self, path: &Path) -> Result<PathBuf> {
        self.set_aside_as(path, "broken")
    }

    pub(crate) fn set_aside_as(&self, path: &Path, label: &str) -> Result<PathBuf> {
        let extension = path.extension().unwrap_or_default().display();
        let mut number = 1;
        loop {
            let aside = path.with_extension(format!("{label}-{number}.{extension}"));
            if !aside.exists() {
                return move_into_place(path, &aside).map(|()| aside);
            }
            number += 1;
        }
    }
}

/// Holds a lock until it is dropped or the process ends.
#[derive(Debug)]
#[must_use = "the lock is released when this is dropped"]
pub struct FolderLock(File);

impl Drop for FolderLock {
    fn drop(&mut self) {
        // Closing is not enough: a child that another thread is just starting shares the descriptor.
        let _ = self.0.unlock();
    }
}

pub(crate) fn create_private_dir(path: &Path) -> Result<()> {
    platform::private_folders().create(path).or_cannot("create the folder", path)
}

pub(crate) fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    if_present(fs::read(path)).or_cannot("read", path)
}

/// Removes a folder with all that it holds, and says whether it was there.
pub(crate) fn remove_tree(path: &Path) -> Result<bool> {
    Ok(if_present(fs::remove_dir_all(path)).or_cannot("remove", path)?.is_some())
}

/// Atomically, and with mode 0600.
pub fn replace_file(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let path = std::path::absolute(path)?;
    let mut staged = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    staged.write_all(bytes)?;
    staged.as_file().sync_data()?;
    staged.persist(&path)?;
    Ok(())
}

/// Moves a finished file or folder to `target`, making missing parents.
pub(crate) fn move_into_place(finished: &Path, target: &Path) -> Result<()> {
    target.parent().map_or(Ok(()), create_private_dir)?;
    fs::rename(finished, target).or_cannot("create", target)
}

/// The entries of a folder, sorted; none if it cannot be listed.
pub(crate) fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|e| e.path()).collect();
    paths.sort();
    paths
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::scratch;

    #[test]
    fn a_file_is_written_only_when_it_differs() {
        let (_dir, folder) = scratch();
        let writes = ["one", "one", "two"].map(|text| folder.write_if_changed(folder.mcp_prompt(), text));
        assert_eq!(writes.map(Result::unwrap), [true, false, true]);
        assert_eq!(fs::read_to_string(folder.mcp_prompt()).unwrap(), "two");
        assert_eq!(children(&folder.root().join("prompts")), [folder.mcp_prompt()]);
    }

    #[cfg(unix)]
    #[test]
    fn the_folder_and_its_files_are_private() {
        use std::os::unix::fs::PermissionsExt;
        let (_dir, folder) = scratch();
        folder.write_if_changed(folder.settings(), "{}").unwrap();
        let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!((mode(folder.root()), mode(&folder.settings())), (0o700, 0o600));
    }

    #[test]
    fn a_file_in_place_of_the_folder_is_named() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let message = DataFolder::open(file.path()).unwrap_err().to_string();
        assert!(message.contains(file.path().to_str().unwrap()), "{message}");
    }

    #[test]
    fn no_update_is_lost_under_the_lock() {
        let (_dir, folder) = scratch();
        let add_one = || {
            let _lock = folder.lock().unwrap();
            let mut tally = read_if_present(&folder.settings()).unwrap().unwrap_or_default();
            tally.push(b'|');
            folder.write_if_changed(folder.settings(), tally).unwrap();
        };
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..10).for_each(|_| add_one()));
            }
        });
        assert_eq!(fs::read(folder.settings()).unwrap().len(), 40);
    }
}
