//! A folder of file contents, each compressed and named by its SHA-256.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use tempfile::NamedTempFile;

use crate::platform::files::create_private;
use crate::step::hash;

const SUFFIX: &str = ".gz";

#[derive(Clone, Copy)]
pub(crate) struct Contents<'a>(pub(crate) &'a Path);

impl Contents<'_> {
    /// Returns its name. With `is_synced` it has reached the disk, which is too slow for a whole tree.
    pub(crate) fn keep(self, content: &[u8], is_synced: bool) -> io::Result<String> {
        let name = hash(content);
        // A power cut can leave an empty file.
        if self.stored_size(&name) == 0 {
            let file = NamedTempFile::new_in(self.0)
                .or_else(|_| create_private(self.0).and_then(|()| NamedTempFile::new_in(self.0)))?;
            let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
            packer.write_all(content)?;
            file.as_file().write_all(&packer.finish()?)?;
            if is_synced {
                file.as_file().sync_data()?;
            }
            file.persist(self.path(&name))?;
        }
        Ok(name)
    }

    /// Shares a content of another folder, with no copying where the file system has hard links.
    pub(crate) fn take_from(self, other: Contents, name: &str) -> io::Result<()> {
        if self.stored_size(name) > 0 {
            return Ok(());
        }
        create_private(self.0)?;
        let (from, to) = (other.path(name), self.path(name));
        fs::hard_link(&from, &to).or_else(|_| fs::copy(from, to).map(drop))
    }

    /// Checked against its name.
    pub(crate) fn read(self, name: &str) -> io::Result<Vec<u8>> {
        let content = match fs::File::open(self.path(name)) {
            // Before version 3, contents were not compressed.
            Err(error) if error.kind() == io::ErrorKind::NotFound => fs::read(self.0.join(name))?,
            file => {
                let mut content = Vec::new();
                GzDecoder::new(file?).read_to_end(&mut content)?;
                content
            }
        };
        if hash(&content) != name {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "a saved file is damaged"));
        }
        Ok(content)
    }

    /// Zero if it is not there in compressed form.
    pub(crate) fn stored_size(self, name: &str) -> u64 {
        fs::metadata(self.path(name)).map_or(0, |file| file.len())
    }

    /// What cannot be removed now is tried again next time.
    pub(crate) fn keep_only(self, names: &HashSet<&str>) {
        for entry in fs::read_dir(self.0).into_iter().flatten().flatten() {
            if !names.contains(entry.file_name().to_string_lossy().trim_end_matches(SUFFIX)) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    fn path(self, name: &str) -> PathBuf {
        self.0.join(format!("{name}{SUFFIX}"))
    }
}
