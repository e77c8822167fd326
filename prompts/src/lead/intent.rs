//! What a message wants done, read from the probability of each label.

use super::{Choice, Form, Primer};
use crate::router::shorten;

/// It joins the labels of a message that asks for two things.
const THEN: &str = " then";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Intent {
    #[default]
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
    /// A table of what many documents say.
    Extract,
    /// Which rows or documents another table has, or lacks.
    Reconcile,
    /// Moves or renames files by what they say.
    Classify,
    /// Every passage of one kind in a text.
    Collect,
    Compare,
    Translate,
    /// A letter or another piece of writing.
    Draft,
    /// A letter for each row of a table.
    Mailing,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Verdict {
    pub intent: Intent,
    /// Without the message's words. Of several jobs it is mostly the first.
    pub models_label: Intent,
    /// True also for a message that was taken for a question only narrowly.
    pub may_be_change: bool,
    /// A calculation is not ruled out.
    pub may_be_calculation: bool,
    /// It may take every file of a kind, and not only the one that fits best.
    pub may_span_files: bool,
    /// It may ask for a letter for each row, and not for one.
    pub may_be_mailing: bool,
    /// The model may want files moved, whatever the message's words say.
    pub may_be_move: bool,
    /// It may ask for a piece of writing.
    pub may_be_draft: bool,
    /// It may ask for every passage of a kind, and not for one fact.
    pub may_be_collection: bool,
    /// It may ask which documents a table has, as "unpaid" does.
    pub may_be_match: bool,
    /// The model and the message's words disagree.
    pub is_doubtful: bool,
}

/// What the host knows of a message, and the model's scores do not reflect.
#[derive(Clone, Copy)]
pub struct Evidence {
    /// A chat's first message can neither undo nor follow up.
    pub is_first: bool,
    /// The files that fit the message best are all tables.
    pub is_on_tables: bool,
}

const DOUBTFUL_ODDS: f32 = 0.3;
const NEGLIGIBLE: f32 = 0.01;
const WORTH_A_LOOK: f32 = 0.15;

pub(super) const LABELS: [(&str, Intent); 22] = [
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
    ("tabulate", Intent::Extract),
    ("reconcile", Intent::Reconcile),
    ("classify", Intent::Classify),
    ("collect", Intent::Collect),
    ("compare", Intent::Compare),
    ("translate", Intent::Translate),
    ("draft", Intent::Draft),
    ("mailing", Intent::Mailing),
];

impl Form {
    /// The primer is lines of `label: example`, in no order: a model follows any pattern in the order of the labels.
    fn intent(message: &str, labels_so_far: &str) -> Self {
        let case = |message: &str| format!("\"{}\"\nAction:", shorten(message));
        let examples = Primer::INTENT.0.lines().filter_map(|line| line.split_once(": "));
        let task = format!("Label each request as one of: {}.", LABELS.map(|(label, _)| label).join(", "));
        let examples = examples.map(|(label, example)| (case(example), label.to_owned()));
        Self::list(Primer::INTENT, &task, examples, &(case(message) + labels_so_far))
    }
}

impl Choice<Intent> {
    pub fn intent(message: &str) -> Self {
        let options = LABELS.map(|(label, intent)| (format!(" {label}"), intent)).into();
        Self { form: Form::intent(message, ""), options }
    }
}

impl Choice<bool> {
    pub fn has_second_job(message: &str, first: Intent) -> Self {
        Self::of(Form::intent(message, &format!(" {}", first.label())), [("\n\n", false), (THEN, true)])
    }
}

impl Intent {
    pub(super) fn label(self) -> &'static str {
        LABELS.iter().find(|(_, intent)| *intent == self).map_or("", |(label, _)| label)
    }

    /// A label that lets the model change files freely wins only if all such together outweigh the questions.
    pub fn from_shares(shares: &[(Self, f32)], evidence: Evidence) -> Verdict {
        let is_possible = |intent: &Intent| !evidence.is_first || !matches!(intent, Self::Undo | Self::More);
        let scored = || shares.iter().copied().filter(|(intent, _)| is_possible(intent));
        let weight = |is_counted: &dyn Fn(Self) -> bool| -> f32 {
            scored().filter(|(intent, _)| is_counted(*intent)).map(|(_, weight)| weight).sum()
        };
        let odds = weight(&Self::changes_files) / weight(&Self::only_answers);
        let is_open =
            |intent: Self| if odds > 1.0 { !intent.only_answers() } else { !intent.changes_files() };
        let best = scored()
            .filter(|(intent, _)| is_open(*intent))
            .max_by(|(_, one), (_, other)| one.total_cmp(other));
        let intent = best.map_or(Self::Chat, |(intent, _)| intent);
        let spans_files = |other: Self| match other {
            Self::Classify | Self::Reconcile => intent.changes_files(),
            Self::Extract | Self::Calculate => !matches!(intent, Self::Move | Self::Sort),
            _ => false,
        };
        // A move that skips the reading takes the wrong files, where a question is only answered worse.
        let least_to_span = if intent == Self::Move { WORTH_A_LOOK / 2.0 } else { WORTH_A_LOOK };
        Verdict {
            intent,
            may_be_change: intent.changes_files() || (intent.only_answers() && odds > DOUBTFUL_ODDS),
            may_be_calculation: weight(&|intent| intent == Self::Calculate) > NEGLIGIBLE,
            may_be_mailing: weight(&|intent| intent == Self::Mailing) > WORTH_A_LOOK * weight(&|_| true),
            may_be_draft: weight(&|intent| intent == Self::Draft) > WORTH_A_LOOK * weight(&|_| true),
            may_be_collection: weight(&|intent| intent == Self::Collect) > NEGLIGIBLE,
            may_span_files: weight(&spans_files) > least_to_span * weight(&|_| true),
            ..Verdict::default()
        }
    }

    /// The labels that are neither this nor [`Self::only_answers`] make something, and save it if they are told to.
    pub fn changes_files(self) -> bool {
        use Intent::*;
        matches!(self, Move | Sort | Edit | Create | Convert | Delete | Debug | Undo | Classify | Mailing)
    }

    /// It is work on the user's documents, whatever else its words bring to mind.
    pub fn is_job(self) -> bool {
        use Intent::*;
        matches!(self, Extract | Reconcile | Classify | Collect | Mailing | Calculate | Translate | Draft)
    }

    fn only_answers(self) -> bool {
        matches!(self, Self::Chat | Self::Lookup | Self::Summary | Self::Where | Self::Calculate | Self::More)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NEUTRAL: Evidence = Evidence { is_first: false, is_on_tables: false };

    fn intent(shares: &[(&str, f32)], evidence: Evidence) -> Intent {
        let share = |label| shares.iter().find(|(named, _)| *named == label).map_or(0.0, |(_, share)| *share);
        Intent::from_shares(&LABELS.map(|(label, intent)| (intent, share(label))), evidence).intent
    }

    #[test]
    fn a_change_must_outweigh_every_kind_of_question_together() {
        assert_eq!(intent(&[("edit", 0.4), ("lookup", 0.35), ("where", 0.25)], NEUTRAL), Intent::Lookup);
        assert_eq!(intent(&[("edit", 0.35), ("move", 0.25), ("lookup", 0.4)], NEUTRAL), Intent::Edit);
    }

    #[test]
    fn a_job_that_only_may_save_is_weighed_by_itself() {
        assert_eq!(
            intent(&[("translate", 0.6), ("convert", 0.3), ("lookup", 0.1)], NEUTRAL),
            Intent::Translate
        );
    }

    #[test]
    fn a_first_message_is_no_undo() {
        let shares = [("undo", 0.6), ("lookup", 0.3), ("edit", 0.1)];
        assert_eq!(intent(&shares, NEUTRAL), Intent::Undo);
        assert_eq!(intent(&shares, Evidence { is_first: true, ..NEUTRAL }), Intent::Lookup);
    }

    #[test]
    fn every_example_has_a_known_label() {
        for line in Primer::INTENT.0.lines() {
            let mut labels = line.split(": ").next().unwrap().split(" then ");
            assert!(labels.all(|own| LABELS.iter().any(|(label, _)| own == *label)), "{line}");
        }
    }
}
