//! What the window remembers from one start to the next. eframe keeps its size and place beside this.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use levpro_runtime::{AttachmentSource, ChatId, ModelChoice};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Saved {
    pub(crate) zoom: f32,
    pub(crate) sidebar_folded: bool,
    pub(crate) folded_projects: BTreeSet<PathBuf>,
    pub(crate) last_chat: Option<ChatId>,
    /// As the first release kept it. The form offers it until another has been added.
    pub(crate) last_endpoint: Option<ModelChoice>,
    /// The first release kept them here too. Now each window has a file of its own for them.
    #[serde(skip_serializing)]
    pub(crate) drafts: BTreeMap<DraftKey, Draft>,
}

impl Saved {
    /// The version is part of the key, so that no release reads or overwrites another's format.
    pub(crate) const KEY: &str = "levpro-v1";
}

impl Default for Saved {
    fn default() -> Self {
        Self {
            zoom: 1.0,
            sidebar_folded: false,
            folded_projects: BTreeSet::new(),
            last_chat: None,
            last_endpoint: None,
            drafts: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum DraftKey {
    Chat(ChatId),
    /// The first message of a chat in this project, or in none.
    New(Option<PathBuf>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Draft {
    pub text: String,
    pub files: Vec<PathBuf>,
    /// Texts that were too long for the field.
    #[serde(default)]
    pub pasted: Vec<Arc<str>>,
    /// From servers. They can be large, and can be fetched again.
    #[serde(skip)]
    pub fetched: Vec<AttachmentSource>,
}

impl Draft {
    pub(crate) fn is_empty(&self) -> bool {
        self.text.trim().is_empty() && !self.has_attachments()
    }

    pub(crate) fn has_attachments(&self) -> bool {
        !(self.files.is_empty() && self.pasted.is_empty() && self.fetched.is_empty())
    }

    pub(crate) fn pasted_files(&self) -> impl Iterator<Item = AttachmentSource> {
        let file = |(index, text): (usize, &Arc<str>)| AttachmentSource::Bytes {
            name: pasted_name(index),
            bytes: text.as_bytes().to_vec(),
        };
        self.pasted.iter().enumerate().map(file)
    }

    pub(crate) fn attach(&mut self, files: Vec<PathBuf>) {
        for file in files {
            if !self.files.contains(&file) {
                self.files.push(file);
            }
        }
    }

    /// Puts back a message that could not be sent, before whatever was typed since.
    pub(crate) fn restore(&mut self, unsent: Self) {
        let since = std::mem::replace(self, unsent);
        if !since.text.is_empty() && since.text != self.text {
            self.text = format!("{}\n{}", self.text, since.text);
        }
        self.pasted.extend(since.pasted);
        self.attach(since.files);
        self.fetched.extend(since.fetched);
    }
}

pub(crate) fn pasted_name(index: usize) -> String {
    format!("pasted-{}.txt", index + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Stored(BTreeMap<String, String>);

    impl eframe::Storage for Stored {
        fn get_string(&self, key: &str) -> Option<String> {
            self.0.get(key).cloned()
        }
        fn set_string(&mut self, _: &str, _: String) {}
        fn remove_string(&mut self, _: &str) {}
        fn flush(&mut self) {}
    }

    #[test]
    fn the_drafts_of_every_release_are_read() {
        for release in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/releases")).unwrap() {
            let (kept, copy) = (release.unwrap().path().join("data"), tempfile::tempdir().unwrap());
            // The file is a map of strings, which RON and JSON write alike.
            let stored = Stored(
                levpro_catalog::parse_saved_json(&std::fs::read(kept.join("window.ron")).unwrap()).unwrap(),
            );
            let mut saved: Saved = eframe::get_value(&stored, Saved::KEY).unwrap();
            let data = levpro_runtime::DataFolder::open(copy.path()).unwrap();
            if let Ok(drafts) = std::fs::read(kept.join("drafts/1.json")) {
                data.write_if_changed(data.root().join("drafts/1.json"), drafts).unwrap();
            }
            crate::window::drafts::DraftFile::open(&data, &mut saved.drafts).unwrap();
            assert_eq!(Vec::from_iter(saved.drafts.values().map(|draft| &draft.text)), ["An unsent draft"]);
            assert!(saved.zoom > 1.0 && saved.last_endpoint.is_some() == kept.ends_with("0.1.0/data"));
        }
    }
}
