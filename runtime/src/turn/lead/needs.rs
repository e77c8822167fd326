//! What each job is shown of the folder. A token that it does not need is a wait, and a distraction.

use levpro_prompts::lead::Intent;

use super::Lead;
use super::choices::is_editable;
use crate::folder::{Budget, Kind, Needs, View};

/// A file that fits a message less well than this is not what the message is about.
pub(super) const MIN_FIT: f32 = 0.15;
/// A passage that holds this share of a message's words is on its subject.
pub(super) const GOOD_COVERAGE: f32 = 0.5;

impl Lead<'_, '_> {
    pub(super) fn needs(&self) -> Needs {
        let budget = |map, files, passages| Budget { map, files, passages };
        let names_files = !self.folder.mentions.files.is_empty();
        let has_attachment = !self.cx.recorder.turn().message.attachments.is_empty();
        let coverage = self.folder.best_passage().map_or(0.0, |(_, coverage)| coverage);
        let is_prose = |path: &str| Kind::of(path) != Kind::Binary;
        let (budget, files) = match self.intent {
            _ if has_attachment && !self.intent.changes_files() => (budget(0, 400, 0), Vec::new()),
            Intent::Chat if coverage < GOOD_COVERAGE && !self.cx.message.contains('?') => {
                (budget(0, 600, 0), Vec::new())
            }
            Intent::Chat | Intent::Lookup | Intent::More if names_files => (budget(0, 500, 120), Vec::new()),
            Intent::Chat | Intent::Lookup | Intent::More => (budget(30, 0, 450), Vec::new()),
            Intent::Summary => (budget(0, 1100, 0), self.subject(is_prose)),
            Intent::Where => (budget(160, 0, 260), Vec::new()),
            Intent::Calculate => (budget(0, 220, 0), self.subject(|path| Kind::of(path) == Kind::Table)),
            Intent::Move | Intent::Sort | Intent::Delete | Intent::Undo => (budget(200, 0, 0), Vec::new()),
            Intent::Edit => (budget(60, 240, 150), self.subject(is_editable)),
            Intent::Create => (budget(40, 240, 260), Vec::new()),
            Intent::Convert => (budget(100, 120, 0), self.subject(is_editable)),
            Intent::Debug => (budget(0, 2400, 0), self.code_under_test()),
        };
        let view = match self.intent {
            Intent::Sort => View::Kinds,
            Intent::Where => View::Wide,
            _ => View::Narrow,
        };
        Needs {
            budget,
            view,
            files,
            wants_gist: self.intent == Intent::Summary,
            seeks_fact: self.seeks_fact(),
        }
    }

    /// Whether the answer should stand in the folder.
    pub(super) fn seeks_fact(&self) -> bool {
        self.intent == Intent::Lookup
            && self.folder.listing.files.len() > self.cx.attached_files().len()
            && self.cx.recorder.turn().message.attachments.is_empty()
    }

    /// The file that the message is about without naming it: the one that fits its words, or else the one that
    /// the turn before was about.
    pub(super) fn subject(&self, is_suitable: impl Fn(&str) -> bool) -> Vec<String> {
        if !self.folder.mentions.files.is_empty() {
            return Vec::new();
        }
        let likely =
            self.folder.likely_files().into_iter().find(|(path, fit)| *fit >= MIN_FIT && is_suitable(path));
        let recent = || self.recent_files().into_iter().find(|path| is_suitable(path));
        Vec::from_iter(likely.map(|(path, _)| path.to_owned()).or_else(recent))
    }

    /// What the turn before changed, and then what it was shown.
    pub(super) fn recent_files(&self) -> Vec<String> {
        let Some(previous) = self.cx.earlier.last() else { return Vec::new() };
        let changed = self.cx.runner.chats.changes_of(previous).files.into_iter().map(|file| file.path);
        let shown = previous.context().into_iter().flat_map(|context| context.paths()).map(str::to_owned);
        changed.chain(shown).filter(|path| self.folder.listing.has_file(path)).collect()
    }
}
