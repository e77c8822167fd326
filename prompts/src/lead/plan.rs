//! The forms in which a model says what is to be read from each of many files, and where each is to go.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Form, Primer};

const FILES: &str = "Files:";
const ANY: &str = "any";
const THOSE: &str = "those";
const MAX_FIELDS: usize = 10;
const FIELD_RULES: &str = r#"field ::= "\n" [^\n(){}:]{1,40} "(" type "): " [^\n]{1,100}
type ::= "text" | "number" | "date" | "year" | "month" | label (" / " label){1,9}
label ::= [^\n/() ] [^\n/()]{0,30}
line ::= [^\n]{1,80}
"#;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// What such a file is called. With none, every file is meant.
    pub kinds: Vec<String>,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub kind: FieldType,
    /// By its name alone, a model takes the customer for "company".
    pub meaning: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FieldType {
    Text,
    Number,
    Date,
    /// Of a date.
    Year,
    Month,
    Choice(Vec<String>),
}

/// Where files are to go. A pattern names fields in braces.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arrangement {
    pub plan: Plan,
    pub folder: Option<String>,
    pub name: Option<String>,
    /// Only the files that meet a condition are meant.
    pub is_selective: bool,
    /// That condition is on a file's name or type, and not on what it says.
    pub is_by_name: bool,
    /// The request points to the files of the result before it.
    pub is_of_result: bool,
}

impl Form {
    /// [`Plan::read`] reads the reply. With `known`, the model only adds to it, so that what was read stays valid.
    pub fn columns(request: String, known: Option<&Plan>) -> Self {
        let (opening, root) = match known {
            Some(plan) => (plan.to_string(), format!("field{{0,{MAX_FIELDS}}}")),
            None => (FILES.to_owned(), format!("line field{{1,{MAX_FIELDS}}}")),
        };
        let grammar = format!("{FIELD_RULES}root ::= {root} \"\\n\"?\n");
        Self { opening, grammar: Some(grammar), ..Self::new(Primer::COLUMNS, "", request) }
    }

    /// The reply is a field or two that the plan lacks.
    pub fn missing_columns(request: String, known: &Plan) -> Self {
        let grammar = format!("{FIELD_RULES}root ::= field{{1,2}} \"\\n\"?\n");
        Self { grammar: Some(grammar), ..Self::columns(request, Some(known)) }
    }

    /// The reply is only what such a file is called, which [`Plan::read`] reads.
    pub fn kinds(request: String) -> Self {
        Self { opening: FILES.to_owned(), stop: Some("\n"), ..Self::new(Primer::COLUMNS, "", request) }
    }

    /// [`Arrangement::read`] reads the reply.
    pub fn arrangement(request: String) -> Self {
        let action =
            r#"("sort\nFolder: " line | "rename\nName: " line | "both\nFolder: " line "\nName: " line)"#;
        let root = format!(
            r#"line "\nAction: " {action} "\nWhich: " ("all" | "some" | "by file name") field{{0,4}} "\n"?"#
        );
        let grammar = format!("{FIELD_RULES}root ::= {root}\n");
        Self { opening: FILES.to_owned(), grammar: Some(grammar), ..Self::new(Primer::ARRANGE, "", request) }
    }
}

impl Plan {
    pub fn read(form: &Form, reply: &str) -> Self {
        let text = format!("{}{reply}", form.opening);
        let kinds = value_of(&text, FILES).unwrap_or_default().split(',').map(str::trim);
        let mut kinds = Vec::from_iter(kinds.filter(|kind| !kind.is_empty()).map(str::to_owned));
        if kinds.first().is_some_and(|kind| kind == ANY || kind == THOSE) {
            kinds.clear();
        }
        let mut plan = Self { kinds, fields: Vec::new() };
        for field in text.lines().skip(1).filter_map(Field::read) {
            plan.add(field);
        }
        plan
    }

    /// Unless it has a field of that name.
    pub fn add(&mut self, field: Field) {
        if self.field(&field.name).is_none() {
            self.fields.push(field);
        }
    }

    /// The field that holds the same under any name.
    pub fn like(&self, other: &Field) -> Option<&Field> {
        self.fields.iter().find(|field| (&field.kind, &field.meaning) == (&other.kind, &other.meaning))
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name.to_lowercase() == name.to_lowercase())
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{FILES} {}", if self.kinds.is_empty() { ANY.to_owned() } else { self.kinds.join(", ") })?;
        for Field { name, kind, meaning } in &self.fields {
            let kind = match kind {
                FieldType::Text => "text".to_owned(),
                FieldType::Number => "number".to_owned(),
                FieldType::Date => "date".to_owned(),
                FieldType::Year => "year".to_owned(),
                FieldType::Month => "month".to_owned(),
                FieldType::Choice(labels) => labels.join(" / "),
            };
            write!(f, "\n{name} ({kind}): {meaning}")?;
        }
        Ok(())
    }
}

impl Field {
    pub fn party(name: String) -> Self {
        Self {
            name,
            kind: FieldType::Text,
            meaning: "the full name of the company or person that issued it".to_owned(),
        }
    }

    pub fn date(name: String) -> Self {
        Self { name, kind: FieldType::Date, meaning: "the date of issue".to_owned() }
    }

    pub fn amount(name: String) -> Self {
        Self { name, kind: FieldType::Number, meaning: "the total amount to pay".to_owned() }
    }

    fn read(line: &str) -> Option<Self> {
        let (name, rest) = line.split_once('(')?;
        let (kind, meaning) = rest.split_once("): ")?;
        let kind = match kind {
            "text" => FieldType::Text,
            "number" => FieldType::Number,
            "date" => FieldType::Date,
            "year" => FieldType::Year,
            "month" => FieldType::Month,
            // The model has begun its meaning too early.
            labels if labels.contains(':') => FieldType::Text,
            labels => FieldType::Choice(labels.split('/').map(|label| label.trim().to_owned()).collect()),
        };
        let is_field = !name.trim().is_empty() && !name.contains(':');
        // A model may give the request's limit for the meaning, and would then copy that from every document.
        let meaning = if meaning.contains(char::is_alphabetic) {
            meaning.trim().to_owned()
        } else {
            format!("the total {}", name.trim())
        };
        is_field.then(|| Self { name: name.trim().to_owned(), kind, meaning })
    }
}

impl Arrangement {
    pub fn needs_reading(&self) -> bool {
        self.is_selective || !self.plan.fields.is_empty()
    }

    /// A name in braces that the model did not define becomes a field of text.
    pub fn read(form: &Form, reply: &str) -> Self {
        let pattern = |key| value_of(reply, key).map(str::to_owned);
        let (mut plan, folder, name) = (Plan::read(form, reply), pattern("Folder:"), pattern("Name:"));
        for used in folder.iter().chain(&name).flat_map(|pattern| placeholders(pattern)) {
            plan.add(Field { name: used.to_owned(), kind: FieldType::Text, meaning: format!("its {used}") });
        }
        let is_by_name = value_of(reply, "Which:") == Some("by file name");
        let is_selective = is_by_name || value_of(reply, "Which:") == Some("some");
        let is_of_result = reply.trim_start().starts_with(THOSE);
        Self { plan, folder, name, is_selective, is_by_name, is_of_result }
    }
}

/// The names in braces.
pub fn placeholders(pattern: &str) -> impl Iterator<Item = &str> {
    pattern.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}

fn value_of<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.lines().find_map(|line| line.strip_prefix(key)).map(str::trim)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Message;

    #[test]
    fn every_worked_plan_is_written_back_as_it_stands() {
        let form = Form::columns(String::new(), None);
        for example in Primer::COLUMNS.examples() {
            if let Message::Assistant { text, .. } = example {
                assert_eq!(Plan::read(&form, text.strip_prefix(FILES).unwrap()).to_string(), text);
            }
        }
    }

    #[test]
    fn a_placeholder_always_has_a_field() {
        let reply = " any\nAction: sort\nFolder: {town}/{year}\nWhich: all\nyear (year): when it was sent";
        let Arrangement { plan, name, .. } = Arrangement::read(&Form::arrangement(String::new()), reply);
        assert_eq!(Vec::from_iter(plan.fields.iter().map(|field| field.name.as_str())), ["year", "town"]);
        assert_eq!((plan.kinds.len(), name), (0, None));
    }
}
