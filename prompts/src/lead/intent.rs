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

/// What the host knows of a message, and the model's scores do not reflect.
#[derive(Clone, Copy)]
pub struct Evidence {
    /// Multiplies the odds that files are to change.
    pub change_factor: f32,
    /// A chat's first message can neither undo nor follow up.
    pub is_first: bool,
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

    /// Files are changed only if the labels that change them outweigh all the others together.
    pub fn from_scores(log_probabilities: &[f32], evidence: Evidence) -> Verdict {
        let is_possible = |intent: &Intent| !evidence.is_first || !matches!(intent, Self::Undo | Self::More);
        let scored = || {
            let all = LABELS.iter().zip(log_probabilities).map(|((_, intent), score)| (*intent, score.exp()));
            all.filter(|(intent, _)| is_possible(intent))
        };
        let weight = |changes: bool| -> f32 {
            scored().filter(|(intent, _)| intent.changes_files() == changes).map(|(_, weight)| weight).sum()
        };
        let odds = evidence.change_factor * weight(true) / weight(false);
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

    const NEUTRAL: Evidence = Evidence { change_factor: 1.0, is_first: false };

    fn intent(shares: &[(&str, f32)], evidence: Evidence) -> Intent {
        let share = |label| shares.iter().find(|(named, _)| *named == label).map_or(0.0, |(_, share)| *share);
        Intent::from_scores(&LABELS.map(|(label, _)| share(label).ln()), evidence).intent
    }

    #[test]
    fn a_change_must_outweigh_every_kind_of_question_together() {
        assert_eq!(intent(&[("edit", 0.4), ("lookup", 0.35), ("where", 0.25)], NEUTRAL), Intent::Lookup);
        assert_eq!(intent(&[("edit", 0.35), ("move", 0.25), ("lookup", 0.4)], NEUTRAL), Intent::Edit);
    }

    #[test]
    fn a_first_message_is_no_undo() {
        let shares = [("undo", 0.6), ("lookup", 0.3), ("edit", 0.1)];
        assert_eq!(intent(&shares, NEUTRAL), Intent::Undo);
        assert_eq!(intent(&shares, Evidence { is_first: true, ..NEUTRAL }), Intent::Lookup);
    }

    #[test]
    fn every_example_has_a_known_label() {
        for line in EXAMPLES.lines() {
            assert!(LABELS.iter().any(|(label, _)| line.starts_with(&format!("{label}: "))), "{line}");
        }
    }
}
