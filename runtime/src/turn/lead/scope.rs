//! Keeps a model's steps to the files that the message is about.
//!
//! A weak model gets the first step right and then carries on down the list that it was shown, or writes to a file
//! that the search merely turned up.

use std::collections::HashSet;

use levpro_prompts::lead::{Intent, Step};
use levpro_search::words::stems;

use super::Lead;
use super::choices::is_editable;
use super::phrase::{Support, support};
use crate::Error;
use crate::folder::{extension, split_path, title};
use crate::turn::jobs::JobHost;

/// Fewer are a value that is being corrected.
const MIN_LOST_WORDS: usize = 4;

impl Lead<'_, '_> {
    pub(super) fn keep_in_scope(&self, mut steps: Vec<Step>) -> Vec<Step> {
        let writes_text = steps.iter().any(|step| matches!(step, Step::Write { .. } | Step::Append { .. }));
        steps.retain(|step| !self.mistakes_file_for_its_text(step, writes_text));
        let targets = self.folder.targets();
        let fits: Vec<_> = steps.iter().map(|step| self.fit(step, &targets)).collect();
        let is_outdone = |fit: &Option<Fit>| {
            let Some(own) = fit else { return false };
            !own.is_named
                && fits
                    .iter()
                    .flatten()
                    .any(|other| other.destination == own.destination && other.rank > own.rank)
        };
        let kept = steps.iter().zip(&fits).filter(|(_, fit)| !is_outdone(fit));
        kept.map(|(step, _)| self.keeping_old_text(step.clone())).collect()
    }

    /// Those that the message names or describes, or that the turn before worked on. With none named, the best match.
    fn editable_files(&self) -> Vec<String> {
        let mentions = &self.folder.mentions;
        let mut files = [&mentions.files[..], &mentions.described, &self.recent_files()].concat();
        if mentions.files.is_empty() && mentions.described.is_empty() && self.intent != Intent::Delete {
            files.extend(self.subject(is_editable));
        }
        files
    }

    /// The same, and all that the message speaks of by their kind or their folder.
    pub(super) fn movable_files(&self) -> HashSet<String> {
        let (mentions, targets) = (&self.folder.mentions, self.folder.targets());
        let is_spoken_of = |path: &&str| {
            let is_loose = self.intent == Intent::Sort && mentions.folders.is_empty() && !path.contains('/');
            is_loose || targets.contains(path) || mentions.contains(path)
        };
        self.folder
            .listing
            .paths()
            .filter(is_spoken_of)
            .map(str::to_owned)
            .chain(self.editable_files())
            .collect()
    }

    /// The first file that the steps would change, or copy, though the user has not pointed to it.
    pub(super) fn first_outside_subject(&self, steps: &[Step]) -> Option<String> {
        let mentions = &self.folder.mentions;
        let (editable, movable) = (self.editable_files(), self.movable_files());
        // A file that is not listed was made by an earlier step, or is not there.
        let is_there = |path: &str| self.cx.workspace.info(path).is_ok();
        let may_edit = |path: &String| editable.contains(path) || !is_there(path);
        let may_move = |path: &String| movable.contains(path) || mentions.contains(path) || !is_there(path);
        let matching = |pattern: &str| self.cx.workspace.matching(pattern).unwrap_or_default();
        steps.iter().find_map(|step| match step {
            Step::Move { source, folder: destination }
            | Step::Copy { source, destination }
            | Step::Rename { path: source, name: destination } => {
                let files = matching(source);
                let is_guess = self.are_guesses(&files, destination);
                files.into_iter().find(|path| is_guess || !may_move(path))
            }
            // Text that the user quotes points to the files that hold it.
            Step::ReplaceAll { old, .. } if self.is_quoted(old) && self.speaks_of_unnamed_files() => None,
            Step::ReplaceAll { path, .. } => matching(path).into_iter().find(|path| !may_edit(path)),
            Step::Edit { path, .. }
            | Step::Append { path, .. }
            | Step::Write { path, .. }
            | Step::Overwrite { path, .. }
            | Step::Read { path } => matching(path).into_iter().find(|path| !may_edit(path)),
            Step::MakeFolder { .. } | Step::Python | Step::Cannot => None,
        })
    }

    /// Files of one name, of which the steps change some though the message does not tell them apart.
    pub(super) fn namesakes(&self, steps: &[Step]) -> Option<Vec<&String>> {
        let (mentions, recent) = (&self.folder.mentions, self.recent_files());
        let mut changed = steps.iter().filter_map(|step| match step {
            Step::Move { source: path, .. }
            | Step::Rename { path, .. }
            | Step::Edit { path, .. }
            | Step::Append { path, .. }
            | Step::Overwrite { path, .. } => Some(path),
            _ => None,
        });
        let spoken_of = if mentions.files.is_empty() { &mentions.described } else { &mentions.files };
        // Unable to choose between two, a model runs their paths together.
        let has_its_name = |path: &str, other: &str| {
            let (own, name) = (path.to_lowercase(), title(other).to_lowercase());
            title(&own) == name || (!self.folder.listing.has_file(path) && own.contains(&format!("{name}.")))
        };
        changed.find_map(|path| {
            let alike = Vec::from_iter(spoken_of.iter().filter(|other| has_its_name(path, other)));
            let says_type =
                |path: &str| stems(self.message).any(|word| word == extension(path).to_lowercase());
            let marks: [&dyn Fn(&String) -> bool; 3] =
                [&|path| mentions.holds(path), &|path| recent.contains(path), &|path| says_type(path)];
            let is_told_apart =
                marks.iter().any(|mark| mark(path) && alike.iter().filter(|other| mark(other)).count() == 1);
            (alike.len() > 1 && !is_told_apart && !self.speaks_of_all()).then_some(alike)
        })
    }

    /// The files of a glob, where the message speaks of only one.
    pub(super) async fn several_for_one(&mut self, steps: &[Step]) -> Result<Option<Vec<String>>, Error> {
        let mut moved = steps.iter().filter_map(|step| match step {
            Step::Move { source, .. } if source.contains('*') => self.cx.workspace.matching(source).ok(),
            _ => None,
        });
        let files = moved.find(|files| files.len() > 1);
        if files.is_none() || self.intent != Intent::Move || self.speaks_of_all() {
            return Ok(None);
        }
        let means_one = JobHost::new(self.tools, &self.folder).means_one_file(self.message).await?;
        Ok(if means_one { files } else { None })
    }

    /// Whether each file was picked for a word or two, though the message says more of it that is not so.
    fn are_guesses(&self, files: &[String], destination: &str) -> bool {
        let (mentions, targets, recent) = (&self.folder.mentions, self.folder.targets(), self.recent_files());
        let said = HashSet::<String>::from_iter(stems(self.message));
        let is_guess = |path: &String| {
            let is_by_kind_or_folder = (targets.contains(path.as_str()) || mentions.contains(path))
                && !stems(title(path)).any(|word| said.contains(&word));
            let is_pointed_to = mentions.files.contains(path) || recent.contains(path);
            if is_by_kind_or_folder || is_pointed_to || !self.folder.listing.has_file(path) {
                return false;
            }
            let own = format!("{path} {}", self.folder.text(path).unwrap_or_default());
            match support(self.message, destination, &own) {
                Support::Most => false,
                Support::Half => files.len() == 1 && !mentions.described.contains(path),
                Support::Little => true,
            }
        };
        self.intent != Intent::Sort && files.iter().all(is_guess)
    }

    fn is_quoted(&self, text: &str) -> bool {
        !text.trim().is_empty() && self.message.to_lowercase().contains(&text.trim().to_lowercase())
    }

    /// A model that is to add a line may put it in place of another. Words go only if the message has some of them,
    /// and a heading gives way only to a heading.
    fn keeping_old_text(&self, step: Step) -> Step {
        let Step::Edit { path, old, new } = &step else { return step };
        let words = |text: &str| HashSet::<String>::from_iter(stems(text));
        let (before, lost) = (words(old), &words(old) - &words(new));
        let loses_most = lost.len() >= MIN_LOST_WORDS && lost.len() * 2 > before.len();
        let is_heading = |line: &str| line.trim_start_matches('#').starts_with(' ') && line.starts_with('#');
        let loses_heading = is_heading(old) && !is_heading(new) && lost == before && !self.is_quoted(old);
        let is_unasked = loses_heading || (loses_most && lost.is_disjoint(&words(self.message)));
        if is_unasked && !new.trim().is_empty() {
            return Step::Edit { path: path.clone(), old: old.clone(), new: format!("{old}\n{new}") };
        }
        step
    }

    /// The files that still hold a text which the user had replaced in others.
    pub(super) fn still_holding(&self, steps: &[Step]) -> Vec<String> {
        let changed = self.cx.changes().files;
        let replaced = Vec::from_iter(steps.iter().filter_map(|step| match step {
            Step::ReplaceAll { old, .. } if self.is_quoted(old) && self.folder.mentions.files.is_empty() => {
                Some(old)
            }
            _ => None,
        }));
        let likely =
            self.folder.likely_files().into_iter().take_while(|(_, fit)| *fit > 0.0).map(|(path, _)| path);
        let holds = |path: &&str| {
            self.folder.text(path).is_some_and(|text| replaced.iter().any(|old| text.contains(*old)))
        };
        let unchanged =
            likely.filter(|path| !replaced.is_empty() && changed.iter().all(|file| file.path != *path));
        unchanged.filter(holds).map(str::to_owned).collect()
    }

    /// Told to put a fact into a file, a model may move or rename the file that holds the fact. So a file that the
    /// message does not name keeps its type, and one that was shown for its text stays where it is.
    fn mistakes_file_for_its_text(&self, step: &Step, writes_text: bool) -> bool {
        let (Step::Move { source, folder: target } | Step::Rename { path: source, name: target }) = step
        else {
            return false;
        };
        if self.folder.mentions.files.contains(source) || !self.folder.listing.has_file(source) {
            return false;
        }
        let new_type = extension(target);
        let changes_type =
            new_type.starts_with(char::is_alphabetic) && !new_type.eq_ignore_ascii_case(extension(source));
        let turn = self.cx.recorder.turn();
        let was_read = turn.context().is_some_and(|context| context.paths().contains(&source.as_str()));
        changes_type || (writes_text && was_read)
    }

    /// `None` for a step that moves and copies nothing.
    fn fit<'s>(&self, step: &'s Step, targets: &HashSet<&str>) -> Option<Fit<'s>> {
        let (Step::Move { source, folder: destination } | Step::Copy { source, destination }) = step else {
            return None;
        };
        if split_path(source).0.trim_end_matches('/') == destination.trim_end_matches('/') {
            return None;
        }
        let mentions = &self.folder.mentions;
        if self.intent == Intent::Sort {
            return Some(Fit { destination: "", is_named: false, rank: (mentions.holds(source), false) });
        }
        let is_named = mentions.files.contains(source) || mentions.folders.contains(source);
        let files = self.cx.workspace.matching(source).unwrap_or_default();
        let is_target = !files.is_empty() && files.iter().all(|path| targets.contains(path.as_str()));
        let rank = if is_named { (false, true) } else { (mentions.holds(source), is_target) };
        Some(Fit { destination, is_named, rank })
    }
}

/// How well the source of a move or a copy fits the message.
struct Fit<'s> {
    destination: &'s str,
    is_named: bool,
    /// Whether it lies in a folder that the message names, and whether the message speaks of all its files.
    rank: (bool, bool),
}
