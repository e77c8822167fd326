//! A server's request for input, put to the user as a form or a link.

use levpro_catalog::is_web_address;
use rmcp::model::{ElicitRequestParams, ElicitResult, ElicitationAction, ElicitationSchema};
use serde_json::{Value, json};

use super::Attendant;
use crate::{Answer, Field, FieldKind, QuestionKind};

pub(super) async fn elicit(request: ElicitRequestParams, attendant: Option<&dyn Attendant>) -> ElicitResult {
    let (message, kind) = match request {
        ElicitRequestParams::FormElicitationParams { message, requested_schema, .. } => {
            (message, QuestionKind::Form(fields_of(&requested_schema)))
        }
        // Any other scheme would have the system open a file or a program.
        ElicitRequestParams::UrlElicitationParams { message, url, .. } if is_web_address(&url) => {
            (message, QuestionKind::Link(url))
        }
        _ => return ElicitResult::new(ElicitationAction::Decline),
    };
    let answer = match attendant {
        Some(attendant) => attendant.ask(message, kind.clone()).await,
        None => Answer::Cancel,
    };
    match (answer, kind) {
        (Answer::Accept(_), QuestionKind::Link(_)) => ElicitResult::new(ElicitationAction::Accept),
        (Answer::Accept(texts), QuestionKind::Form(fields)) => match Field::read_all(&fields, &texts) {
            Ok(content) => ElicitResult::new(ElicitationAction::Accept).with_content(content.into()),
            Err(_) => ElicitResult::new(ElicitationAction::Cancel),
        },
        (Answer::Decline, _) => ElicitResult::new(ElicitationAction::Decline),
        (Answer::Cancel, _) => ElicitResult::new(ElicitationAction::Cancel),
    }
}

fn fields_of(schema: &ElicitationSchema) -> Vec<Field> {
    let names = schema.property_order.clone().unwrap_or_else(|| schema.properties.keys().cloned().collect());
    let field = |name: String| {
        let property = json!(schema.properties.get(&name)?);
        let bound = |keys: [&str; 3]| keys.iter().find_map(|key| property[key].as_f64());
        Some(Field {
            title: property["title"].as_str().unwrap_or(&name).to_owned(),
            description: text_of(&property["description"]),
            required: schema.required.iter().flatten().any(|required| *required == name),
            kind: kind_of(&property),
            default: text_of(&property["default"]),
            minimum: bound(["minimum", "minLength", "minItems"]),
            maximum: bound(["maximum", "maxLength", "maxItems"]),
            name,
        })
    };
    names.into_iter().filter_map(field).collect()
}

fn kind_of(property: &Value) -> FieldKind {
    match (property["type"].as_str(), options_of(property)) {
        (Some("boolean"), _) => FieldKind::Toggle,
        (Some("integer"), _) => FieldKind::Integer,
        (Some("number"), _) => FieldKind::Number,
        (Some("array"), _) => FieldKind::AnyOf(options_of(&property["items"])),
        (_, options) if options.is_empty() => FieldKind::Text(property["format"].as_str().map(str::to_owned)),
        (_, options) => FieldKind::OneOf(options),
    }
}

fn options_of(schema: &Value) -> Vec<(String, String)> {
    let list = |key: &str| schema[key].as_array().into_iter().flatten();
    let plain = list("enum").enumerate().map(|(index, value)| (value, &schema["enumNames"][index]));
    let titled = list("oneOf").chain(list("anyOf")).map(|option| (&option["const"], &option["title"]));
    let option = |(value, title): (&Value, &Value)| {
        (text_of(value), text_of(if title.is_null() { value } else { title }))
    };
    plain.chain(titled).map(option).collect()
}

fn text_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text_of).collect::<Vec<_>>().join("\n"),
        // Unlike JSON's writer, this spells a whole number without ".0".
        other => other.as_f64().map_or_else(|| other.to_string(), |number| number.to_string()),
    }
}
