//! Where a project's index lies.

use std::path::{Path, PathBuf};
use std::{fs, io};

use levpro_catalog::DataFolder;
use rusqlite::ErrorCode;
use sha2::{Digest, Sha256};

use crate::{Error, Index};

/// Changes with the schema, the parsers, the stems, the passages or the embedder. Older indexes are then deleted.
const VERSION: u32 = 3;

pub struct IndexFolder(PathBuf);

impl IndexFolder {
    pub fn of(data: &DataFolder, project: &Path) -> Self {
        let project = project.to_string_lossy();
        let digest = Sha256::new()
            .chain_update((project.len() as u64).to_le_bytes())
            .chain_update(&*project)
            .finalize();
        Self(data.indexes().join(hex::encode(&digest[..16])))
    }

    /// A damaged index is started anew.
    pub(crate) fn open(&self) -> Result<Index, Error> {
        if (1..VERSION).any(|older| self.file(older).exists()) {
            self.remove()?;
        }
        let open = || {
            fs::create_dir_all(&self.0)?;
            Ok(Index::open(&self.file(VERSION))?)
        };
        open().or_else(|error| {
            self.recover_from(&error);
            open()
        })
    }

    pub(crate) fn recover_from(&self, error: &Error) {
        if let Error::Database(error) = error
            && matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
        {
            // If it stays, the next use reports the same damage.
            let _ = self.remove();
        }
    }

    /// Waits until no other process does the job of this name.
    pub(crate) fn lock(&self, job: &str) -> io::Result<fs::File> {
        let lock = fs::File::create(self.0.join(format!("{job}.lock")))?;
        lock.lock()?;
        Ok(lock)
    }

    /// It holds the text of the project's files, so it goes with the project.
    pub fn remove(&self) -> io::Result<()> {
        fs::remove_dir_all(&self.0)
            .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
    }

    pub(crate) fn forms_file(&self) -> io::Result<PathBuf> {
        fs::create_dir_all(&self.0)?;
        Ok(self.0.join("v1.forms.db"))
    }

    fn file(&self, version: u32) -> PathBuf {
        self.0.join(format!("v{version}.db"))
    }
}
