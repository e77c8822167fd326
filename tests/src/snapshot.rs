//! A folder as a value that tests can compare.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// Everything under a folder, by relative path: its mode, and its content or target.
pub fn snapshot(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder)
        .expect("the folder can be read")
        .map(|entry| entry.expect("the folder can be read"))
    {
        let (name, metadata) =
            (PathBuf::from(entry.file_name()), entry.metadata().expect("the folder can be read"));
        let content = if metadata.is_dir() {
            found.extend(snapshot(&entry.path()).into_iter().map(|(path, state)| (name.join(path), state)));
            String::new()
        } else if metadata.is_symlink() {
            fs::read_link(entry.path()).expect("the folder can be read").display().to_string()
        } else {
            fs::read(entry.path()).expect("the folder can be read").escape_ascii().to_string()
        };
        found.insert(name, format!("{:o} {content}", metadata.permissions().mode()));
    }
    found
}
