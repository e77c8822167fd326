//! The form in which a model copies the fields of one document, as a JSON object.
//!
//! A fixed example only makes a model worse, but one from the same folder shows it what each field is. A local model is
//! given each key and writes its value, and an endpoint writes the whole object. No prompt holds the file's name, so a
//! file that is moved is not read again.

use serde_json::{Map, Value, json};

use super::steps::one_of;
use super::structured::{object, object_in};
use super::{Choice, Field, FieldType, Form, NO_VALUE, Plan, Primer};
use crate::{Message, hints, json};

const IS_OF_KIND: &str = "is_of_kind";

/// One document's record, as far as it has been filled in.
pub struct RecordForm<'a> {
    text: &'a str,
    plan: &'a Plan,
    filled: String,
    example: Option<&'a Example>,
}

/// A record that was filled in, to be shown before the others.
pub struct Example {
    request: String,
    reply: String,
}

/// What a model has copied from one document.
pub struct Record {
    pub is_of_kind: bool,
    /// In the order of the plan's fields.
    pub values: Vec<Option<String>>,
}

impl<'a> RecordForm<'a> {
    pub fn new(text: &'a str, plan: &'a Plan) -> Self {
        Self { text, plan, filled: "```json\n{\n".to_owned(), example: None }
    }

    pub fn after(self, example: Option<&'a Example>) -> Self {
        Self { example, ..self }
    }

    /// Once every field has its answer.
    pub fn into_example(self) -> Example {
        let reply = format!("{}\n}}\n```", self.filled.trim_end().trim_end_matches(','));
        Example { request: self.with_text(&self.task()), reply }
    }

    /// All the fields at once, for an endpoint. [`Record::read`] reads the reply.
    pub fn whole(&self) -> Form {
        let mut properties = Map::new();
        if !self.plan.kinds.is_empty() {
            let question = format!("Whether the file is a {}", self.kinds());
            properties.insert(IS_OF_KIND.to_owned(), json!({ "type": "boolean", "description": question }));
        }
        for field in &self.plan.fields {
            let mut value = json!({ "type": ["string", "null"] });
            if let FieldType::Choice(labels) = &field.kind {
                value["enum"] = labels.iter().map(|label| json!(label)).chain([Value::Null]).collect();
            }
            properties.insert(field.name.clone(), value);
        }
        Form { schema: Some(object(properties)), ..self.request() }
    }

    /// A model says no here if the request merely has another word for the kind than the document has.
    pub fn is_of_kind(&self) -> Choice<bool> {
        let question = format!("Is this document a {}, or much like one? Answer yes or no.", self.kinds());
        Choice::of(self.about(&question), [("Yes", true), ("No", false)])
    }

    /// And it says yes here for a neighbouring kind too, such as a quote among invoices.
    pub fn is_related(&self) -> Choice<bool> {
        let question =
            format!("Which is it?\nA. {}\nB. something unrelated\nAnswer with the letter.", self.kinds());
        Choice::of(self.about(&question), [("A", true), ("B", false)])
    }

    /// The reply is the field's value, which [`Record::value`] reads: one of `values` if there are any.
    ///
    /// It is kept whatever other fields are asked for, so a column that is added leaves the others valid.
    pub fn field(&self, field: &Field, values: &[String]) -> Form {
        let quoted = Vec::from_iter(values.iter().map(|value| format!(" {}", json::spaced(value))));
        // A document that does not say yes says no.
        let null = if values.iter().any(|value| value == "no") { "" } else { r#" | " null""# };
        let grammar = one_of(&quoted).map(|value| format!("root ::= ({value}{null}) \",\"? \"\\n\"?\n"));
        let identity = (self.text, field.name.to_lowercase(), &field.kind, &field.meaning, values.len());
        Form {
            opening: format!("{}  {}:", self.filled, json::spaced(&field.name)),
            identity: Some(format!("{identity:?}")),
            stop: Some("\n"),
            grammar,
            ..self.request()
        }
    }

    /// Whether the document has the field at all.
    pub fn has(&self, field: &Field) -> Choice<bool> {
        Choice::of(self.field(field, &[]).going_on_with("", "has"), [(" null", false), (" \"", true)])
    }

    /// The field again, where null is no answer.
    pub fn field_that_is_there(&self, field: &Field) -> Form {
        self.field(field, &[]).going_on_with(" \"", "is there")
    }

    /// Whether `larger` is the total, where a model has taken `smaller` for it.
    pub fn includes_tax(&self, larger: &str, smaller: &str) -> Choice<bool> {
        self.second_of("the total including tax", smaller, larger)
    }

    /// Whether `other` is the field's value, where a model has taken `read` for it.
    pub fn is_rather(&self, field: &Field, other: &str, read: &str) -> Choice<bool> {
        self.second_of(&field.meaning, read, other)
    }

    fn second_of(&self, what: &str, first: &str, second: &str) -> Choice<bool> {
        let question = format!("Which is {what}?\nA. {first}\nB. {second}\nAnswer with the letter.");
        Choice::of(self.about(&question), [("A", false), ("B", true)])
    }

    /// The field again, with what another document has for it.
    pub fn field_like(&self, field: &Field, example: &str, values: &[String]) -> Form {
        let field = Field {
            meaning: format!("{}, such as {}", field.meaning, json::spaced(&example)),
            ..field.clone()
        };
        let plan = Plan { kinds: Vec::new(), fields: vec![field.clone()] };
        RecordForm::new(self.text, &plan).field(&field, values)
    }

    /// The field again, for a model that has taken the document's reader for its value.
    pub fn field_beside_addressee(&self, field: &Field, addressee: &str) -> Form {
        let meaning = "who it is addressed to".to_owned();
        let known = Field { name: "addressee".to_owned(), kind: FieldType::Text, meaning };
        let plan = Plan { kinds: Vec::new(), fields: vec![known.clone(), field.clone()] };
        let mut form = RecordForm::new(self.text, &plan);
        form.answer(&known, Some(addressee));
        Form { identity: None, ..form.field(field, &[]) }
    }

    pub fn answer(&mut self, field: &Field, value: Option<&str>) {
        self.filled += &format!("  {}: {},\n", json::spaced(&field.name), json!(value));
    }

    fn kinds(&self) -> String {
        self.plan.kinds.join(" or ")
    }

    fn request(&self) -> Form {
        self.about(&self.task())
    }

    fn task(&self) -> String {
        let fields = self.plan.fields.iter().map(|Field { name, kind, meaning }| match kind {
            FieldType::Choice(labels) => format!("\n- {name}: {meaning} ({})", labels.join(" / ")),
            _ => format!("\n- {name}: {meaning}"),
        });
        format!("Extract as JSON, with null for what it lacks:{}", String::from_iter(fields))
    }

    /// Every question on a document has the example, so that the model reads both only once. Its reply is kept
    /// whatever the example, which a new file may change.
    fn about(&self, task: &str) -> Form {
        let mut form = Form::new(Primer::RECORD, "", self.with_text(task));
        if let Some(Example { request, reply }) = self.example {
            form.identity = Some(form.cache_key());
            form.conversation.messages.splice(..0, [Message::user(request), Message::said(reply)]);
        }
        form
    }

    fn with_text(&self, task: &str) -> String {
        format!("{}\n{task}", hints::framed("file", "", self.text))
    }
}

impl Form {
    /// `purpose` keeps its reply apart from this form's.
    fn going_on_with(self, text: &str, purpose: &str) -> Self {
        Self {
            identity: self.identity.map(|identity| identity + purpose),
            opening: self.opening + text,
            ..self
        }
    }
}

impl Record {
    pub fn read(reply: &str, plan: &Plan) -> Option<Self> {
        let object = object_in(reply)?;
        Some(Self {
            is_of_kind: object[IS_OF_KIND] != false,
            values: plan.fields.iter().map(|field| text_of(&object[&field.name])).collect(),
        })
    }

    /// Of one field. What is no JSON, such as 1.200,50, is taken as it stands.
    pub fn value(reply: &str) -> Option<String> {
        let reply = reply.trim().trim_end_matches(',');
        match serde_json::from_str(reply) {
            Ok(Value::Number(_)) | Err(_) => text_of(&reply.trim_matches('"').into()),
            Ok(value) => text_of(&value),
        }
    }
}

fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.is_empty() && text != NO_VALUE => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_read_with_or_without_its_quotes() {
        let read = [" \"A\\nB\",", " 7.50,", " 1.200,50", " null,", " \"\""].map(Record::value);
        assert_eq!(
            read.each_ref().map(Option::as_deref),
            [Some("A\nB"), Some("7.50"), Some("1.200,50"), None, None]
        );
    }
}
