//! Names that a person or a model cannot type back as the disk holds them.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use crate::Workspace;

/// A name as text. A byte that is not UTF-8 is written as in a URL, so that two such names stay apart.
pub(crate) fn spelled(name: &OsStr) -> String {
    spelled_bytes(name.as_encoded_bytes())
}

pub(crate) fn spelled_bytes(name: &[u8]) -> String {
    let mut text = String::with_capacity(name.len());
    for chunk in name.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
    }
    text
}

/// The same for names that look the same: in NFC, with plain spaces and quotation marks.
pub fn folded_name(name: &str) -> String {
    if name.is_ascii() {
        return name.to_owned();
    }
    let plain = |letter| match letter {
        '\u{a0}' | '\u{2007}' | '\u{2009}' | '\u{202f}' => ' ',
        '‘' | '’' | 'ʼ' => '\'',
        '“' | '”' => '"',
        other => other,
    };
    name.nfc().map(plain).collect()
}

impl Workspace {
    /// The entries that look like the last name of `path`, if nothing has exactly that name.
    pub(crate) fn look_alikes(&self, path: &Path) -> Vec<OsString> {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name().and_then(OsStr::to_str)) else {
            return Vec::new();
        };
        let has_one_spelling = name.is_ascii() && !name.contains([' ', '\'', '"', '%']);
        if has_one_spelling || self.dir.symlink_metadata(path).is_ok() {
            return Vec::new();
        }
        let (wanted, entries) =
            (folded_name(name), self.open_folder(parent).ok().and_then(|folder| folder.entries().ok()));
        let names = entries.into_iter().flatten().flatten().map(|entry| entry.file_name());
        names.filter(|other| folded_name(&spelled(other)) == wanted).collect()
    }
}
