//! What a message wants done, read from the probability of each label.

use crate::router::labelling_prompt;
use crate::{ChatFormat, FormatError, Prompt};

/// Lines of `label: example`, in no order: a model follows any pattern in the order of the labels.
const EXAMPLES: &str = include_str!("../../texts/lead/intents.md");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Chat,
    /// A fact from the files.
    Lookup,
    Summary,
    /// Which files there are.
    Where,
    /// An answer that takes a program.
    Calculate,
    Move,
    /// Puts a whole folder in order.
    Sort,
    Edit,
    Create,
    /// A change that takes a program.
    Convert,
    Delete,
    Debug,
    Undo,
    /// The same as the message before, with something changed.
    More,
}

#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    pub intent: Intent,
    /// True also for a message that was taken for a question only narrowly.
    pub may_be_change: bool,
    /// A calculation is not ruled out.
    pub may_be_calculation: bool,
}

const DOUBTFUL_ODDS: f32 = 0.3;
const NEGLIGIBLE: f32 = 0.01;

const LABELS: [(&str, Intent); 14] = [
    ("chat", Intent::Chat),
    ("lookup", Intent::Lookup),
    ("summary", Intent::Summary),
    ("where", Intent::Where),
    ("calculate", Intent::Calculate),
    ("move", Intent::Move),
    ("tidy", Intent::Sort),
    ("edit", Intent::Edit),
    ("create", Intent::Create),
    ("convert", Intent::Convert),
    ("delete", Intent::Delete),
    ("debug", Intent::Debug),
    ("undo", Intent::Undo),
    ("more", Intent::More),
];

impl Intent {
    /// The prompt, and the continuations of it to score.
    pub fn question(format: &ChatFormat, message: &str) -> Result<(Prompt, Vec<String>), FormatError> {
        let examples = EXAMPLES.lines().filter_map(|line| line.split_once(": "));
        labelling_prompt(format, &LABELS.map(|(label, _)| label), examples, message)
    }

    /// Files are changed only if the labels that change them outweigh all the others together. `prior` is what
    /// the odds of a change are multiplied by, for facts that the model did not see.
    pub fn from_scores(log_probabilities: &[f32], prior: f32) -> Verdict {
        let scored =
            || LABELS.iter().zip(log_probabilities).map(|((_, intent), score)| (*intent, score.exp()));
        let weight = |changes: bool| -> f32 {
            scored().filter(|(intent, _)| intent.changes_files() == changes).map(|(_, weight)| weight).sum()
        };
        let odds = prior * weight(true) / weight(false);
        let side = scored().filter(|(intent, _)| intent.changes_files() == (odds > 1.0));
        let best = side.max_by(|(_, one), (_, other)| one.total_cmp(other));
        Verdict {
            intent: best.map_or(Self::Chat, |(intent, _)| intent),
            may_be_change: odds > DOUBTFUL_ODDS,
            may_be_calculation: scored()
                .any(|(intent, weight)| intent == Self::Calculate && weight > NEGLIGIBLE),
        }
    }

    pub fn changes_files(self) -> bool {
        !matches!(
            self,
            Self::Chat | Self::Lookup | Self::Summary | Self::Where | Self::Calculate | Self::More
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn intent(shares: &[(&str, f32)]) -> Intent {
        let share = |label| shares.iter().find(|(named, _)| *named == label).map_or(0.0, |(_, share)| *share);
        Intent::from_scores(&LABELS.map(|(label, _)| share(label).ln()), 1.0).intent
    }

    #[test]
    fn a_change_must_outweigh_every_kind_of_question_together() {
        assert_eq!(intent(&[("edit", 0.4), ("lookup", 0.35), ("where", 0.25)]), Intent::Lookup);
        assert_eq!(intent(&[("edit", 0.35), ("move", 0.25), ("lookup", 0.4)]), Intent::Edit);
    }

    #[test]
    fn every_example_has_a_known_label() {
        for line in EXAMPLES.lines() {
            assert!(LABELS.iter().any(|(label, _)| line.starts_with(&format!("{label}: "))), "{line}");
        }
    }
}
