//! Keeps a model's steps to the files that the message is about.
//!
//! A weak model gets the first step right and then carries on down the list that it was shown. It also takes
//! the few files that it was shown for all that there are.

use std::collections::HashSet;

use levpro_prompts::lead::{Intent, Step};

use super::Lead;
use crate::folder::{extension, split_path};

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
        self.widen_replacements(kept.map(|(step, _)| step.clone()).collect())
    }

    /// The first file that the steps would change though nothing points to it. Held to paths that exist, a model
    /// that wants a made-up one ends at any other.
    pub(super) fn first_guess<'s>(&self, steps: &'s [Step]) -> Option<&'s str> {
        let (mentions, targets, recent) = (&self.folder.mentions, self.folder.targets(), self.recent_files());
        let is_guess = |path: &&String| {
            self.folder.listing.has_file(path)
                && !targets.contains(path.as_str())
                && !self.context.contains(path.as_str())
                && [&mentions.files, &mentions.described, &recent].iter().all(|known| !known.contains(path))
        };
        let paths = steps.iter().filter_map(|step| match step {
            Step::Move { source, .. } | Step::Copy { source, .. } => Some(source),
            Step::Rename { path, .. } | Step::Append { path, .. } | Step::Read { path } => Some(path),
            _ => None,
        });
        paths.into_iter().find(is_guess).map(String::as_str)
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

    /// The same replacement in several files that the user did not name is meant for all files like them.
    fn widen_replacements(&self, steps: Vec<Step>) -> Vec<Step> {
        let mentions = &self.folder.mentions;
        let is_unnamed = |path: &String| !mentions.files.contains(path) && !mentions.described.contains(path);
        let mut widened = Vec::new();
        for step in &steps {
            let mut step = step.clone();
            if let Step::ReplaceAll { path, old, new } = &mut step {
                let is_alike = |other: &&Step| matches!(other, Step::ReplaceAll { path, old: from, new: to } if is_unnamed(path) && (&*old, &*new) == (from, to));
                if is_unnamed(path)
                    && !self.cx.workspace.is_pattern(path)
                    && steps.iter().filter(is_alike).count() > 1
                {
                    match mentions.folders.iter().find(|folder| path.starts_with(&format!("{folder}/"))) {
                        Some(folder) => *path = format!("{folder}/**/*"),
                        None if mentions.folders.is_empty() => *path = "**/*".to_owned(),
                        None => continue,
                    }
                }
            }
            if !widened.contains(&step) {
                widened.push(step);
            }
        }
        widened
    }
}

/// How well the source of a move or a copy fits the message.
struct Fit<'s> {
    destination: &'s str,
    is_named: bool,
    /// Whether it lies in a folder that the message names, and whether the message speaks of all its files.
    rank: (bool, bool),
}
