//! The grammar of a reply that is one JSON value of a given schema.
//!
//! Unlike a tool's schema, this one is read whole: with its unions, its nulls, its order and its recursion.
//! Patterns, formats, the lengths of strings and wide ranges of numbers are left to the model.

use std::collections::HashMap;

use serde_json::{Map, Value};

use crate::grammar::{Grammar, JSON, Notation, choices, literal};
use crate::json;
use crate::schema::list;

const DEEPEST_SCHEMA: usize = 100;
const MOST_SCHEMAS: usize = 5_000;
/// llama.cpp spells out a rule for each repetition, and a range is spelt out here.
const MOST_SPELT_OUT: u64 = 200;

/// Models like to indent. The bound keeps one from writing blanks for ever.
const INDENTED: Notation = Notation { comma: r#""," blank"#, order: |_| {}, ..JSON };
const BLANK: &str = r#"(" " | "\n" [ \t]{0,24})?"#;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum SchemaError {
    #[error("The schema's reference {0:?} leads nowhere. Only those within the schema are followed.")]
    Unresolved(String),
    #[error("The schema's reference {0:?} stands for itself. Put it inside an object or an array.")]
    Circular(String),
    #[error("The schema has over {MOST_SCHEMAS} parts, or is over {DEEPEST_SCHEMA} deep. Simplify it.")]
    TooLarge,
}

pub fn json_grammar(schema: &Value) -> Result<String, SchemaError> {
    let mut grammar = Grammar::new(&INDENTED);
    grammar.define("blank", BLANK);
    let mut builder = Builder { grammar, root: schema, references: HashMap::new(), schemas: 0, depth: 0 };
    let value = builder.value(schema, &[])?;
    Ok(builder.grammar.finish(None, &format!("{value} gap")).gbnf)
}

struct Builder<'a> {
    grammar: Grammar,
    root: &'a Value,
    /// The name of each one's rule.
    references: HashMap<&'a str, String>,
    schemas: usize,
    depth: usize,
}

impl<'a> Builder<'a> {
    /// `entered` are the references that led here with no bracket in between.
    fn value(&mut self, schema: &'a Value, entered: &[&str]) -> Result<String, SchemaError> {
        (self.schemas, self.depth) = (self.schemas + 1, self.depth + 1);
        if self.schemas > MOST_SCHEMAS || self.depth > DEEPEST_SCHEMA {
            return Err(SchemaError::TooLarge);
        }
        let variants = Vec::from_iter(list(&schema["anyOf"]).iter().chain(list(&schema["oneOf"])));
        let body = if let Some(reference) = schema["$ref"].as_str() {
            self.reference(reference, entered)?
        } else if let Some(constant) = schema.get("const") {
            literal(&json::spaced(constant))
        } else if let Some(choices) = choices(schema, json::spaced) {
            choices
        } else if let [only] = list(&schema["allOf"]) {
            self.value(only, entered)?
        } else if variants.is_empty() || schema["properties"].is_object() {
            self.types(schema)?
        } else {
            let rules: Result<Vec<_>, _> =
                variants.into_iter().map(|variant| self.value(variant, entered)).collect();
            rules?.join(" | ")
        };
        self.depth -= 1;
        Ok(self.grammar.rule(if schema["nullable"] == true { body + r#" | "null""# } else { body }))
    }

    fn reference(&mut self, reference: &'a str, entered: &[&str]) -> Result<String, SchemaError> {
        if entered.contains(&reference) {
            return Err(SchemaError::Circular(reference.to_owned()));
        }
        if let Some(name) = self.references.get(reference) {
            return Ok(name.clone());
        }
        let name = format!("reference-{}", self.references.len());
        self.references.insert(reference, name.clone());
        let rule = self.value(self.resolve(reference)?, &[entered, &[reference]].concat())?;
        self.grammar.define(&name, &rule);
        Ok(name)
    }

    fn resolve(&self, reference: &str) -> Result<&'a Value, SchemaError> {
        let target = reference.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer));
        target.ok_or_else(|| SchemaError::Unresolved(reference.to_owned()))
    }

    fn types(&mut self, schema: &'a Value) -> Result<String, SchemaError> {
        let mut names =
            Vec::from_iter(list(&schema["type"]).iter().chain([&schema["type"]]).filter_map(Value::as_str));
        if names.is_empty() {
            let has = |keyword| schema.get(keyword).is_some();
            names.push(if has("properties") || has("allOf") { "object" } else { "any" });
        }
        let rule = |name: &str| match name {
            "object" => self.object(schema),
            "array" => self.array(schema),
            "integer" => Ok(integers(schema).unwrap_or_else(|| name.to_owned())),
            "string" | "number" | "boolean" => Ok(name.to_owned()),
            "null" => Ok(literal(name)),
            _ => Ok("any".to_owned()),
        };
        Ok(names.into_iter().map(rule).collect::<Result<Vec<_>, _>>()?.join(" | "))
    }

    fn object(&mut self, schema: &'a Value) -> Result<String, SchemaError> {
        let (mut members, mut required) = (Map::new(), Vec::new());
        for part in list(&schema["allOf"]).iter().chain([schema]) {
            let part = part["$ref"].as_str().map_or(Ok(part), |reference| self.resolve(reference))?;
            for (name, property) in part["properties"].as_object().into_iter().flatten() {
                let member = format!("{} {}", literal(&(JSON.key)(name)), self.value(property, &[])?);
                members.insert(name.clone(), member.into());
            }
            required.extend(list(&part["required"]));
        }
        if members.is_empty() && schema["additionalProperties"] != false {
            let value = self.value(&schema["additionalProperties"], &[])?;
            return Ok(format!(r#""{{" blank (key {value} (comma key {value})*)? blank "}}""#));
        }
        let merged = serde_json::json!({ "properties": members, "required": required });
        let members = self
            .grammar
            .members(&merged, |_, property| property.schema.as_str().unwrap_or_default().to_owned());
        Ok(format!(r#""{{" blank {} blank "}}""#, members.unwrap_or_default()))
    }

    fn array(&mut self, schema: &'a Value) -> Result<String, SchemaError> {
        let tuple = list(&schema["prefixItems"]).iter().chain(list(&schema["items"]));
        let tuple: Vec<_> = tuple.map(|item| self.value(item, &[])).collect::<Result<_, _>>()?;
        let bound = |keyword: &str| schema[keyword].as_u64().filter(|&count| count <= MOST_SPELT_OUT);
        let (least, most) = (bound("minItems").unwrap_or(0), bound("maxItems"));
        let items = if !tuple.is_empty() || most == Some(0) {
            tuple.join(" comma ")
        } else {
            let item = self.value(&schema["items"], &[])?;
            let most = most.map_or_else(String::new, |most| (most.max(least) - 1).to_string());
            let optional = if least == 0 { "?" } else { "" };
            format!("({item} (comma {item}){{{},{most}}}){optional}", least.saturating_sub(1))
        };
        Ok(format!(r#""[" blank {items} blank "]""#))
    }
}

/// Each integer of a short range.
fn integers(schema: &Value) -> Option<String> {
    let least = schema["minimum"].as_i64().or_else(|| schema["exclusiveMinimum"].as_i64()?.checked_add(1))?;
    let most = schema["maximum"].as_i64().or_else(|| schema["exclusiveMaximum"].as_i64()?.checked_sub(1))?;
    let is_short = least <= most && least.abs_diff(most) <= MOST_SPELT_OUT;
    is_short.then(|| Vec::from_iter((least..=most).map(|number| literal(&number.to_string()))).join(" | "))
}
