//! The forms in which a model copies from a document: the value of a field, or every sentence of a kind.
//!
//! Each field is asked for by itself, after those before it. The document is still read once, the field's meaning
//! stands right before its value, and a field that is added later leaves the earlier answers valid. No prompt
//! holds the file's name, so a file that is moved is not read again.

use super::steps::one_of;
use super::{Choice, Field, FieldType, Form, Primer};
use crate::hints;

pub const NO_VALUE: &str = "none";

impl Form {
    /// What the questions on one document begin with.
    pub fn document(text: &str) -> Self {
        Self { stop: Some("\n"), ..Self::new(Primer::COPY, "", hints::framed("file", "", text)) }
    }

    /// The reply is the field's value: one of `values` if there are any, or else any text. It may be [`NO_VALUE`].
    pub fn field(&self, field: &Field, values: &[String]) -> Self {
        let about = match &field.kind {
            FieldType::Choice(labels) => format!("{}: {}", field.meaning, labels.join(" / ")),
            _ => field.meaning.clone(),
        };
        let spaced = values.iter().map(String::as_str).chain([NO_VALUE]).map(|value| format!(" {value}"));
        let grammar = match values {
            [] => None,
            _ => one_of(&Vec::from_iter(spaced)).map(|value| format!("root ::= {value} \"\\n\"?\n")),
        };
        Self { opening: format!("{}{} ({about}):", self.opening, field.name), grammar, ..self.clone() }
    }

    /// What the next field is asked after.
    pub fn answered(self, value: &str) -> Self {
        Self { opening: format!("{} {}\n", self.opening, value.trim()), grammar: None, ..self }
    }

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

    /// The reply is those of `sentences` that are `wanted`, one a line, or [`NO_VALUE`].
    pub fn collect(sentences: &[String], wanted: &str) -> Self {
        let request = format!("{}\nCopy all: {wanted}", hints::framed("text", "", &sentences.join(" ")));
        let grammar = one_of(sentences).map(|sentence| {
            let more = sentences.len() - 1;
            format!(
                "one ::= {sentence}\nroot ::= (\"{NO_VALUE}\" | one (\"\\n\" one){{0,{more}}}) \"\\n\"?\n"
            )
        });
        Self { grammar, ..Self::new(Primer::COLLECT, "", request) }
    }

    /// The reply is what [`Self::collect`] wants.
    pub fn collected_kind(request: &str) -> Self {
        Self::detail(request, "What is to be collected?")
    }
}

impl Choice<bool> {
    /// Whether the document is of one of these kinds.
    pub fn is_kind(text: &str, kinds: &[String]) -> Self {
        let form = Form { opening: format!("Is this an {}?", kinds.join(" or ")), ..Form::document(text) };
        Self::of(form, [(" yes", true), (" no", false)])
    }
}
