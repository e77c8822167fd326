//! Saved states on disk, so that no prompt is read twice. Several workers may share the folder.
//!
//! A file's name only decides what it replaces. It is found by its tokens, so any state that starts
//! like a prompt serves that prompt. Failing to save or load costs time and nothing else.

mod file;

use std::ffi::CStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};
use std::time::{Duration, SystemTime};

use llama_cpp_2::token::LlamaToken;
use llama_cpp_sys_2 as sys;
use sha2::{Digest, Sha256};

use crate::backend::log;
use crate::model::Model;
use crate::protocol::Lane;
use crate::sequence::Snapshot;
pub(crate) use file::Saved;

const SUFFIX: &str = ".state";
/// Names an empty file that tells running workers not to save a chat that has been deleted.
const FORGOTTEN: &str = "forgotten";
/// By then every worker has tried to save what it held.
const FORGOTTEN_FOR: Duration = Duration::from_secs(3600);
const MOST_BYTES: u64 = 4 << 30;
const MOST_GUEST_BYTES: u64 = 3 << 30;
const MOST_FILES: usize = 200;
/// The cache never takes the last of a disk.
const SPARE_DISK_BYTES: u64 = 1 << 30;

pub(crate) struct Store {
    folder: PathBuf,
    most_bytes: u64,
    /// Starts the name of every file that suits this model and this build.
    key: String,
    writing: Option<JoinHandle<()>>,
}

impl Store {
    #[allow(unsafe_code)]
    pub(crate) fn open(cache_dir: &Path, lane: Lane, path: &Path, model: &Model) -> io::Result<Self> {
        let metadata = path.metadata()?;
        // SAFETY: it returns a terminated string constant.
        let llama = unsafe { CStr::from_ptr(sys::llama_version()) };
        let build =
            (env!("CARGO_PKG_VERSION"), file::VERSION, llama, model.on_gpu(), model.kernels.is_some());
        let model = (path.canonicalize()?, metadata.len(), metadata.modified()?);
        let key = digest(format!("{build:?} {model:?}").as_bytes());
        // In a folder of their own, guests' states can neither evict the user's nor reveal them.
        let (folder, most_bytes) = match lane {
            Lane::User => (cache_dir.to_owned(), MOST_BYTES),
            Lane::Guest => (cache_dir.join("guests"), MOST_GUEST_BYTES),
        };
        Ok(Self { folder, most_bytes, key, writing: None })
    }

    /// Every state of this model whose header is intact.
    pub(crate) fn saved(&mut self) -> Vec<Saved> {
        self.finish_writing();
        let ours = |path: &PathBuf| name(path).starts_with(&self.key);
        files(&self.folder).filter(ours).filter_map(|path| Saved::open(path, &self.key)).collect()
    }

    pub(crate) fn save_prefix(&mut self, snapshot: Snapshot<Vec<u8>>) {
        self.save(self.prefix_path(&snapshot.tokens), None, snapshot);
    }

    pub(crate) fn save_chat(&mut self, chat: &str, snapshot: Snapshot<Vec<u8>>) {
        let path = |start| chat_path(&self.folder, start, chat);
        self.save(path(&self.key), Some(path(FORGOTTEN)), snapshot);
    }

    /// Keeps a prefix from eviction while it is in use, even if only from memory.
    pub(crate) fn touch_prefix(&self, tokens: &[LlamaToken]) {
        touch(&self.prefix_path(tokens));
    }

    fn prefix_path(&self, tokens: &[LlamaToken]) -> PathBuf {
        let bytes: Vec<_> = tokens.iter().flat_map(|token| token.0.to_le_bytes()).collect();
        self.folder.join(format!("{}-prefix-{}{SUFFIX}", self.key, digest(&bytes)))
    }

    /// Writes in the background, one state at a time.
    fn save(&mut self, path: PathBuf, forgotten: Option<PathBuf>, snapshot: Snapshot<Vec<u8>>) {
        self.finish_writing();
        let (folder, key, most_bytes) = (self.folder.clone(), self.key.clone(), self.most_bytes);
        self.writing = Some(thread::spawn(move || {
            if let Err(error) = write(&folder, &path, &key, &snapshot) {
                log(format_args!("{} was not saved: {error}", path.display()));
            }
            // Looking after the write leaves no moment at which `forget_chat` misses the file.
            if forgotten.is_some_and(|marker| marker.exists()) {
                let _ = fs::remove_file(path);
            }
            evict(&folder, most_bytes, MOST_FILES);
        }));
    }

    fn finish_writing(&mut self) {
        if let Some(writing) = self.writing.take() {
            let _ = writing.join();
        }
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.finish_writing();
    }
}

/// Deletes a chat's saved states, which hold its text, for every model. Workers that hold the chat
/// will not save it again.
pub fn forget_chat(cache_dir: &Path, chat: &str) -> io::Result<()> {
    let marker = chat_path(cache_dir, FORGOTTEN, chat);
    let marked = fs::create_dir_all(cache_dir).and_then(|()| fs::write(&marker, ""));
    let suffix = name(&marker).trim_start_matches(FORGOTTEN);
    let mut states = files(cache_dir).filter(|path| *path != marker && name(path).ends_with(suffix));
    states.try_for_each(fs::remove_file).and(marked)
}

fn write(folder: &Path, path: &Path, key: &str, snapshot: &Snapshot<Vec<u8>>) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let size = snapshot.state.len() as u64;
    if size > MOST_BYTES / 2 || fs4::available_space(folder)? < size + SPARE_DISK_BYTES {
        return Err(io::ErrorKind::StorageFull.into());
    }
    // No fsync: the checksum catches what a power cut leaves.
    let mut temporary = tempfile::NamedTempFile::with_suffix_in(SUFFIX, folder)?;
    file::write(&mut temporary, key, snapshot)?;
    temporary.persist(path)?;
    Ok(())
}

/// Deletes the least recently used files beyond the limits, whichever model they belong to.
fn evict(folder: &Path, most_bytes: u64, most_files: usize) {
    let mut files: Vec<_> = files(folder)
        .filter_map(|path| {
            let metadata = path.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), path))
        })
        .collect();
    files.sort();
    let (mut bytes, mut states) = (0, 0);
    for (used, size, path) in files.into_iter().rev() {
        let unwanted = if name(&path).starts_with(FORGOTTEN) {
            used.elapsed().is_ok_and(|age| age > FORGOTTEN_FOR)
        } else {
            bytes += size;
            states += 1;
            bytes > most_bytes || states > most_files
        };
        if unwanted {
            let _ = fs::remove_file(path);
        }
    }
}

fn touch(path: &Path) {
    let _ = File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
}

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| name(path).ends_with(SUFFIX))
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn chat_path(folder: &Path, start: &str, chat: &str) -> PathBuf {
    folder.join(format!("{start}-chat-{}{SUFFIX}", digest(chat.as_bytes())))
}

fn digest(bytes: &[u8]) -> String {
    hex::encode(&Sha256::digest(bytes)[..12])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eviction_keeps_the_most_recently_used() {
        let folder = tempfile::tempdir().unwrap();
        for (seconds, name) in
            (0..).zip(["other", "forgotten.state", "a.state", "b.state", "c.state", "d.state"])
        {
            let file = File::create(folder.path().join(name)).unwrap();
            file.set_len(10).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
        }
        let left_by = |most_bytes, most_files| {
            evict(folder.path(), most_bytes, most_files);
            let mut names: Vec<_> = files(folder.path()).map(|path| name(&path).to_owned()).collect();
            names.sort();
            names.concat().replace(SUFFIX, "")
        };
        touch(&folder.path().join("a.state"));
        assert_eq!(left_by(40, 4), "abcd");
        assert_eq!(left_by(39, 4), "acd");
        assert_eq!(left_by(40, 2), "ad");
        assert!(folder.path().join("other").exists());
    }
}
