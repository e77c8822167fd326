//! What each job is shown of the folder. A token that it does not need is a wait, and a distraction.

use levpro_prompts::lead::Intent;
use levpro_search::words::tokens_in;

use super::Lead;
use super::choices::is_editable;
use crate::folder::{Budget, Kind, Needs, View};

/// A file that fits a message less well than this is not what the message is about.
pub(super) const MIN_FIT: f32 = 0.15;
/// A passage that holds this share of a message's words is on its subject.
pub(super) const GOOD_COVERAGE: f32 = 0.5;
/// About two pages. A named file up to this length is read whole.
const SHORT_FILE_TOKENS: usize = 1200;
/// For the parts of a longer one.
const EXCERPT_TOKENS: usize = 500;

impl Lead<'_, '_> {
    pub(super) fn needs(&self) -> Needs {
        let budget = |map, files, passages| Budget { map, files, passages };
        let names_files = !self.folder.mentions.files.is_empty();
        let has_attachment = !self.cx.recorder.turn().message.attachments.is_empty();
        let coverage = self.folder.best_passage().map_or(0.0, |(_, coverage)| coverage);
        let is_prose = |path: &str| Kind::of(path) != Kind::Binary;
        let (budget, files) = match self.intent {
            _ if has_attachment && !self.intent.changes_files() => (budget(0, 400, 0), Vec::new()),
            Intent::Chat if coverage < GOOD_COVERAGE && !self.message.contains('?') => {
                (budget(0, 600, 0), Vec::new())
            }
            Intent::Chat | Intent::Lookup | Intent::More if names_files => {
                (budget(0, self.room_for_named_files(), 200), Vec::new())
            }
            Intent::Chat | Intent::Lookup | Intent::More => (budget(30, 0, 450), Vec::new()),
            Intent::Summary => (budget(0, 1100, 0), self.subject(is_prose)),
            Intent::Where => (budget(160, 0, 260), Vec::new()),
            Intent::Calculate => (budget(0, 220, 0), self.subject(|path| Kind::of(path) == Kind::Table)),
            Intent::Edit => (budget(60, 240, 150), self.subject(is_editable)),
            Intent::Create => (budget(40, self.room_for_named_files(), 260), Vec::new()),
            Intent::Convert => (budget(100, 120, 0), self.subject(is_editable)),
            Intent::Debug => (budget(0, 2400, 0), self.code_under_test()),
            _ => (budget(200, 0, 0), Vec::new()),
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

    /// The files share it evenly, so each gets what the largest needs.
    fn room_for_named_files(&self) -> usize {
        let files = &self.folder.mentions.files;
        let lengths = files.iter().filter_map(|path| self.folder.text(path)).map(|text| tokens_in(&text));
        let room =
            lengths.map(|tokens| if tokens <= SHORT_FILE_TOKENS { tokens + 50 } else { EXCERPT_TOKENS });
        room.max().unwrap_or(0) * files.len()
    }

    /// Whether the answer should stand in the folder.
    pub(super) fn seeks_fact(&self) -> bool {
        self.intent == Intent::Lookup
            && self.folder.listing.files.len() > self.cx.attached_files().len()
            && self.cx.recorder.turn().message.attachments.is_empty()
    }

    /// The file that the message is about without naming it: the one that the turn before worked on, unless the
    /// message plainly fits another.
    pub(super) fn subject(&self, is_suitable: impl Fn(&str) -> bool) -> Vec<String> {
        if !self.folder.mentions.files.is_empty() {
            return Vec::new();
        }
        let recent = self.recent_files().into_iter().find(|path| is_suitable(path));
        let ranked = self.folder.likely_files();
        let least = match &recent {
            Some(recent) => {
                GOOD_COVERAGE
                    + ranked.iter().find(|(path, _)| path == recent).map_or(0.0, |(_, fit)| *fit) / 2.0
            }
            None => MIN_FIT,
        };
        let likely = ranked.into_iter().find(|(path, fit)| *fit >= least && is_suitable(path));
        Vec::from_iter(likely.map(|(path, _)| path.to_owned()).or(recent))
    }

    pub(super) fn recent_files(&self) -> Vec<String> {
        crate::turn::jobs::recent_files(self.cx, &self.folder)
    }
}
