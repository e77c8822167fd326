//! The forms in which a model copies from a text: the rows that are printed in it, or every sentence of a kind.

use super::{Choice, Field, Form, Primer};
use crate::hints;

pub const NO_VALUE: &str = "none";

impl Form {
    /// The reply is the rows that are printed in the text, one a line and with bars between the fields, or [`NO_VALUE`].
    pub fn rows(text: &str, fields: &[Field]) -> Self {
        let header = Vec::from_iter(fields.iter().map(|field| field.name.as_str())).join(" | ");
        let more = fields.len().saturating_sub(1);
        let grammar = format!(
            "cell ::= [^|\\n]{{1,200}}\nrow ::= cell (\"|\" cell){{{more}}}\nroot ::= (\"{NO_VALUE}\" | row (\"\\n\" row)*) \"\\n\"?\n"
        );
        let request = format!("{}\nColumns: {header}", hints::framed("file", "", text));
        Self { grammar: Some(grammar), ..Self::new(Primer::ROWS, "", request) }
    }

    /// For an endpoint. The reply is those of `sentences` that are `wanted`, one a line, or [`NO_VALUE`].
    pub fn collect(sentences: &[String], wanted: &str) -> Self {
        let request = format!("{}\nCopy all: {wanted}", hints::framed("text", "", &sentences.join(" ")));
        Self::new(Primer::COLLECT, "", request)
    }

    /// The reply is what [`Self::collect`] wants.
    pub fn collected_kind(request: &str) -> Self {
        Self::detail(request, "What is to be collected?")
    }
}

impl Choice<bool> {
    /// Quick, since the sentence is all that is new. It misses hardly any, and lets many pass that are not wanted.
    pub fn may_be_wanted(sentence: &str, wanted: &str) -> Self {
        let case = format!("Would it go on a list of {wanted}?\n\"{sentence}\"");
        Self::of(Form::listing(Primer::SIFT, &case), [(" no", false), (" yes", true)])
    }

    pub fn is_wanted(sentence: &str, wanted: &str) -> Self {
        let request =
            format!("Sentence: \"{sentence}\"\nWould this go on a list of {wanted}? Answer yes or no.");
        Self::of(Form::new(Primer::RECORD, "", request), [("Yes", true), ("No", false)])
    }
}
