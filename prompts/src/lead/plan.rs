//! The forms in which a model says what is to be read from each of many files, and where each is to go.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Form, Primer};
use crate::router::shorten;
use crate::{hints, json};

/// In a pattern, what the file is called now.
pub const OLD_NAME: &str = "old name";
const FILES: &str = "Files:";
const ANY: &str = "any";
const THOSE: &str = "those";
const MAX_FIELDS: usize = 10;
/// More are a remark.
const MAX_WORDS_OF_A_NAME: usize = 5;
const FIELD_RULES: &str = r#"field ::= "\n" entry
entry ::= [^\n(){}:]{1,40} "(" type "): " [^\n]{1,100}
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
    /// The files stay, and copies of them go.
    pub is_copy: bool,
}

impl Form {
    /// [`Plan::with_fields_of`] reads the reply. `sample` is the start of one of the files, without which a model
    /// names fields that they lack. The model only adds to the `known` fields, so that what was read stays valid.
    pub fn columns(request: &str, sample: &str, known: &Plan) -> Self {
        let first = if known.fields.is_empty() { "entry " } else { "" };
        Self::with_fields(request, sample, known, &format!("{first}field{{0,{MAX_FIELDS}}}"))
    }

    /// The reply is at least one field that the plan lacks.
    pub fn missing_columns(request: &str, sample: &str, known: &Plan) -> Self {
        Self::with_fields(request, sample, known, "field{1,4}")
    }

    /// The reply is the one field that says whose a file is.
    pub fn party(sample: &str, kinds: &Plan) -> Self {
        Self::with_fields(&hints::request("who is each of them from?"), sample, kinds, "entry")
    }

    /// The reply is what a field of this name is.
    pub fn meaning(request: &str, sample: &str, name: &str, kind: &FieldType) -> Self {
        let field = Field { name: name.to_owned(), kind: kind.clone(), meaning: String::new() };
        let form = Self::with_fields(request, sample, &Plan::default(), r#"" " line"#);
        Self {
            opening: field.to_string().trim_end().to_owned(),
            identity: Some(format!("{:?}", (request, field))),
            ..form
        }
    }

    fn with_fields(request: &str, sample: &str, known: &Plan, root: &str) -> Self {
        let lines = Vec::from_iter(sample.lines().map(str::trim).filter(|line| !line.is_empty()));
        let shown = format!("File: {}\n{request}", json::spaced(&lines.join(" / ")));
        Self {
            opening: Vec::from_iter(known.fields.iter().map(Field::to_string)).join("\n"),
            grammar: Some(format!("{FIELD_RULES}root ::= {root} \"\\n\"?\n")),
            // Another sample must not bring other fields, for which every file would be read again.
            identity: Some(format!("{:?}", (request, known, root))),
            ..Self::new(Primer::COLUMNS, "", shown)
        }
    }

    /// The reply is what such a file is called, which [`Plan::of_kinds`] reads.
    pub fn kinds(message: &str) -> Self {
        Self {
            stop: Some("\n"),
            ..Self::listing(Primer::KINDS, &format!("\"{}\"\n{FILES}", shorten(message)))
        }
    }

    /// [`Arrangement::read`] reads the reply. Unless it is shown the `known` fields, a model thinks up others for the same.
    pub fn arrangement(message: &str, known: &[Field]) -> Self {
        let names = Vec::from_iter(known.iter().map(|field| field.name.as_str())).join(", ");
        let known = if known.is_empty() { String::new() } else { format!("Known fields: {names}\n") };
        let request = known + &hints::request(message);
        let action = r#"(("sort" | "copy") "\nFolder: " line | "rename\nName: " line | "both\nFolder: " line "\nName: " line)"#;
        let root = format!(
            r#"line "\nAction: " {action} "\nWhich: " ("all" | "some" | "by file name") field{{0,4}} "\n"?"#
        );
        let grammar = format!("{FIELD_RULES}root ::= {root}\n");
        Self { opening: FILES.to_owned(), grammar: Some(grammar), ..Self::new(Primer::ARRANGE, "", request) }
    }
}

impl Plan {
    /// With no fields yet.
    pub fn of_kinds(reply: &str) -> Self {
        let kinds = reply.lines().next().unwrap_or_default().split([',', '(', ')', '，']).map(str::trim);
        let mut kinds = Vec::from_iter(kinds.filter(|kind| !kind.is_empty()).map(without_carrier));
        if kinds.first().is_some_and(|kind| kind == ANY || kind == THOSE) {
            kinds.clear();
        }
        // Beside a true kind, this would let any document pass.
        if kinds.len() > 1 {
            kinds.retain(|kind| kind.trim_end_matches('s') != "document");
        }
        Self { kinds, fields: Vec::new() }
    }

    pub fn with_fields_of(mut self, reply: &str) -> Self {
        for field in reply.lines().filter_map(Field::read) {
            self.add(field);
        }
        self
    }

    /// Unless it has a field of that name.
    pub fn add(&mut self, field: Field) {
        if self.field(&field.name).is_none() {
            self.fields.push(field);
        }
    }

    /// The field that holds the same under any name: its meaning has all the words of the other's.
    pub fn like(&self, other: &Field) -> Option<&Field> {
        let has_its_words = |field: &Field| {
            other
                .meaning
                .split_whitespace()
                .all(|word| field.meaning.split_whitespace().any(|own| own == word))
        };
        self.fields.iter().find(|field| field.kind == other.kind && has_its_words(field))
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name.to_lowercase() == name.to_lowercase())
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match &self.kind {
            FieldType::Text => "text".to_owned(),
            FieldType::Number => "number".to_owned(),
            FieldType::Date => "date".to_owned(),
            FieldType::Year => "year".to_owned(),
            FieldType::Month => "month".to_owned(),
            FieldType::Choice(labels) => labels.join(" / "),
        };
        write!(f, "{} ({kind}): {}", self.name, self.meaning)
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

    pub fn addressee(name: String) -> Self {
        let meaning = "the full name of the customer that it is addressed to".to_owned();
        Self { name, kind: FieldType::Text, meaning }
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
        let is_field = !name.trim().is_empty()
            && !name.contains(':')
            && name.split_whitespace().count() <= MAX_WORDS_OF_A_NAME;
        // Its own examples it would copy for values.
        let meaning = meaning.split(" (e.g").next().unwrap_or(meaning);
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

    pub fn has_blanks(&self) -> bool {
        self.folder.iter().chain(&self.name).any(|pattern| placeholders(pattern).next().is_some())
    }

    /// Whether what a file says decides where it goes.
    pub fn uses_fields(&self) -> bool {
        self.folder
            .iter()
            .chain(&self.name)
            .flat_map(|pattern| placeholders(pattern))
            .any(|name| name != OLD_NAME)
    }

    /// A name in braces that the model did not define becomes a field of text.
    pub fn read(reply: &str) -> Self {
        let pattern = |key| value_of(reply, key).map(str::to_owned);
        let (mut plan, folder, name) =
            (Plan::of_kinds(reply).with_fields_of(reply), pattern("Folder:"), pattern("Name:"));
        plan.fields.retain(|field| field.name != OLD_NAME);
        let used = folder.iter().chain(&name).flat_map(|pattern| placeholders(pattern));
        for used in used.filter(|used| *used != OLD_NAME) {
            plan.add(Field { name: used.to_owned(), kind: FieldType::Text, meaning: format!("its {used}") });
        }
        let is_by_name = value_of(reply, "Which:") == Some("by file name");
        let is_selective = is_by_name || value_of(reply, "Which:") == Some("some");
        let is_of_result = reply.trim_start().starts_with(THOSE);
        let is_copy = value_of(reply, "Action:") == Some("copy");
        Self { plan, folder, name, is_selective, is_by_name, is_of_result, is_copy }
    }
}

/// A "permit file" is a permit, and would not say of itself that it is a file.
fn without_carrier(kind: &str) -> String {
    let kind = kind.replace('_', " ");
    match kind.rsplit_once(' ') {
        Some((rest, last)) if ["file", "document", "scan"].contains(&last.trim_end_matches('s')) => rest,
        _ => &kind,
    }
    .to_owned()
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
        for example in Primer::COLUMNS.examples() {
            if let Message::Assistant { text, .. } = example {
                let fields = Plan::default().with_fields_of(&text).fields;
                assert_eq!(Vec::from_iter(fields.iter().map(Field::to_string)).join("\n"), text);
            }
        }
    }

    #[test]
    fn a_placeholder_always_has_a_field() {
        let reply = " any\nAction: sort\nFolder: {town}/{year}\nWhich: all\nyear (year): when it was sent";
        let Arrangement { plan, name, .. } = Arrangement::read(reply);
        assert_eq!(Vec::from_iter(plan.fields.iter().map(|field| field.name.as_str())), ["year", "town"]);
        assert_eq!((plan.kinds.len(), name), (0, None));
    }
}
