//! One saved state: a line with the header's checksum, a line of JSON, the checkpoints, the state.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::PathBuf;
use std::sync::Arc;

use llama_cpp_2::token::LlamaToken;
use memmap2::{Mmap, MmapOptions};
use serde::{Deserialize, Serialize};

use crate::backend::log;
use crate::sequence::{Checkpoint, Snapshot};

/// Part of every file's name, so that no build reads or replaces another version's files.
pub(super) const VERSION: u32 = 1;
const LONGEST_HEADER: u64 = 8 << 20;

#[derive(Serialize, Deserialize)]
struct Header {
    key: String,
    tokens: Vec<i32>,
    /// Each checkpoint's length in tokens and size in bytes.
    checkpoints: Vec<(usize, usize)>,
    /// Of all that follows the header.
    checksum: u32,
}

/// A state on disk of which only the header has been read and checked.
pub(crate) struct Saved {
    pub tokens: Vec<LlamaToken>,
    header: Header,
    body_start: u64,
    path: PathBuf,
}

pub(super) fn write(out: &mut impl Write, key: &str, snapshot: &Snapshot<Vec<u8>>) -> io::Result<()> {
    let parts = || snapshot.checkpoints.iter().map(|checkpoint| &*checkpoint.state).chain([&snapshot.state]);
    let header = serde_json::to_string(&Header {
        key: key.to_owned(),
        tokens: snapshot.tokens.iter().map(|token| token.0).collect(),
        checkpoints: snapshot.checkpoints.iter().map(|it| (it.length, it.state.len())).collect(),
        checksum: checksum(parts().map(Vec::as_slice)),
    })? + "\n";
    out.write_all((first_line(&header) + &header).as_bytes())?;
    parts().try_for_each(|part| out.write_all(part))
}

impl Saved {
    pub(super) fn open(path: PathBuf, key: &str) -> Option<Self> {
        let mut file = BufReader::new(File::open(&path).ok()?).take(LONGEST_HEADER);
        let (mut first, mut json) = (String::new(), String::new());
        file.read_line(&mut first).ok()?;
        file.read_line(&mut json).ok()?;
        let header: Header = serde_json::from_str(&json).ok()?;
        if first != first_line(&json) || header.key != key {
            return None;
        }
        let tokens = header.tokens.iter().copied().map(LlamaToken).collect();
        Some(Self { tokens, header, body_start: file.into_inner().stream_position().ok()?, path })
    }

    pub(crate) fn checkpoint_lengths(&self) -> impl Iterator<Item = usize> {
        self.header.checkpoints.iter().map(|&(length, _)| length)
    }

    /// A file that turns out to be damaged is deleted.
    pub(crate) fn load(self) -> Option<Snapshot<Mmap>> {
        let path = self.path.clone();
        let snapshot = self.read_body();
        if snapshot.is_some() {
            super::touch(&path);
        } else {
            log(format_args!("{} is damaged, so its prompt is read again", path.display()));
            let _ = fs::remove_file(path);
        }
        snapshot
    }

    #[allow(unsafe_code)]
    fn read_body(self) -> Option<Snapshot<Mmap>> {
        let mut file = File::open(&self.path).ok()?;
        file.seek(io::SeekFrom::Start(self.body_start)).ok()?;
        let mut checkpoints = Vec::new();
        for &(length, size) in &self.header.checkpoints {
            let mut state = vec![0; size];
            file.read_exact(&mut state).ok()?;
            checkpoints.push(Checkpoint { length, state: Arc::new(state) });
        }
        // SAFETY: a state file is renamed into place when complete, and its content never changes.
        let state =
            unsafe { MmapOptions::new().offset(file.stream_position().ok()?).populate().map(&file) }.ok()?;
        let parts = checkpoints.iter().map(|checkpoint| checkpoint.state.as_slice()).chain([&*state]);
        (checksum(parts) == self.header.checksum).then_some(Snapshot {
            tokens: self.tokens,
            state,
            checkpoints,
        })
    }
}

fn first_line(header: &str) -> String {
    format!("levpro-state {VERSION} {:08x}\n", crc32fast::hash(header.as_bytes()))
}

fn checksum<'a>(parts: impl Iterator<Item = &'a [u8]>) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    parts.for_each(|part| hasher.update(part));
    hasher.finalize()
}
