//! Reduces a tool's JSON Schema to the small subset that every chat template can show and a grammar can enforce.

use std::collections::HashSet;
use std::hash::Hash;

use serde_json::{Map, Value, json};

type Schema = Map<String, Value>;

/// Values nested deeper keep their type and lose their inner structure.
const DEEPEST_VALUE: usize = 8;
/// References can make a short schema expand without end, in depth and in breadth.
const DEEPEST_SCHEMA: usize = 32;
const MOST_SCHEMAS: usize = 2_000;
/// Generators spell out the range of the integer type, which tells a model nothing.
const LARGEST_TELLING_BOUND: f64 = 1e9;
/// llama-server spells out a rule for each item, and refuses a schema that takes too many.
const MOST_COUNTED_ITEMS: u64 = 100;

/// Resolves `$ref`, flattens `allOf`, `anyOf`, `oneOf` and lists of types, and keeps only what tells a model
/// how to call the tool. The result is an object schema; it has no `properties` only if the tool takes any.
pub fn compact_schema(schema: &Value) -> Value {
    reduce(schema, false)
}

/// As [`compact_schema`], but unions, null and the values of maps stay, since a server reads JSON Schema itself.
pub fn schema_for_endpoint(schema: &Value) -> Value {
    reduce(schema, true)
}

fn reduce(schema: &Value, keeps_unions: bool) -> Value {
    let mut compactor = Compactor {
        root: schema,
        open_references: vec!["#"],
        budget: MOST_SCHEMAS,
        nesting: 0,
        keeps_unions,
    };
    let flat = compactor.compact(schema, 0);
    let mut compact = json!({ "type": "object" });
    let takes_any = matches!(schema["additionalProperties"], Value::Bool(true) | Value::Object(_));
    if !takes_any {
        compact["properties"] = json!({});
    }
    for key in ["properties", "required", "additionalProperties"] {
        if let Some(value) = flat.get(key) {
            compact[key] = value.clone();
        }
    }
    compact
}

struct Compactor<'a> {
    root: &'a Value,
    open_references: Vec<&'a str>,
    budget: usize,
    nesting: usize,
    keeps_unions: bool,
}

impl<'a> Compactor<'a> {
    fn compact(&mut self, schema: &'a Value, depth: usize) -> Schema {
        let mut flat = self.flatten(schema, depth);
        let declared = flat.get("properties").cloned().unwrap_or_default();
        if let Some(Value::Array(required)) = flat.get_mut("required") {
            required.retain(|name| name.as_str().is_some_and(|name| declared.get(name).is_some()));
        }
        let is_empty = |value: &Value| *value == json!([]) || *value == json!({});
        flat.retain(|key, value| key == "default" || !is_empty(value));
        flat
    }

    fn flatten(&mut self, schema: &'a Value, depth: usize) -> Schema {
        if self.budget == 0 || self.nesting == DEEPEST_SCHEMA {
            return own_keywords(schema);
        }
        self.budget -= 1;
        self.nesting += 1;
        let mut flat = own_keywords(schema);
        if depth < DEEPEST_VALUE {
            self.add_children(&mut flat, schema, depth + 1);
        }
        if let Some(reference) = schema["$ref"].as_str() {
            intersect(&mut flat, self.resolve(reference, depth));
        }
        for part in list(&schema["allOf"]) {
            intersect(&mut flat, self.flatten(part, depth));
        }
        // Servers take only a plain object as the whole of the arguments.
        if self.keeps_unions && depth > 0 {
            self.keep_unions(&mut flat, schema, depth);
        } else {
            self.flatten_unions(&mut flat, schema, depth);
        }
        self.nesting -= 1;
        flat
    }

    fn flatten_unions(&mut self, flat: &mut Schema, schema: &'a Value, depth: usize) {
        for variants in [&schema["anyOf"], &schema["oneOf"]] {
            let variants = list(variants).iter().filter(|variant| variant["type"] != "null");
            intersect(flat, unite(variants.map(|variant| self.flatten(variant, depth)).collect()));
        }
        let types = list(&schema["type"]).iter().filter_map(type_name);
        intersect(flat, unite(types.map(|name| keyword("type", name)).collect()));
    }

    fn keep_unions(&mut self, flat: &mut Schema, schema: &'a Value, depth: usize) {
        let variants = list(&schema["anyOf"]).iter().chain(list(&schema["oneOf"]));
        let variants: Vec<_> = variants.map(|variant| Value::from(self.compact(variant, depth))).collect();
        if !variants.is_empty() {
            flat.insert("anyOf".into(), variants.into());
        }
        let mut types = Vec::new();
        add_missing(
            &mut types,
            flat.get("type").into_iter().chain(list(&schema["type"])).filter_map(type_name),
        );
        let names_null = schema["type"] == "null" || list(&schema["type"]).iter().any(|name| name == "null");
        let lists_null = list(&schema["enum"]).contains(&Value::Null);
        if names_null || (!types.is_empty() && (lists_null || schema["nullable"] == true)) {
            types.push("null");
            if let Some(Value::Array(choices)) = flat.get_mut("enum") {
                choices.push(Value::Null);
            }
        }
        match types[..] {
            [] => {}
            [name] => drop(flat.insert("type".into(), name.into())),
            _ => drop(flat.insert("type".into(), types.into())),
        }
    }

    fn add_children(&mut self, flat: &mut Schema, schema: &'a Value, depth: usize) {
        if let Some(properties) = schema["properties"].as_object() {
            let properties = properties.iter().map(|(name, property)| (name, self.compact(property, depth)));
            flat.insert("properties".into(), properties.collect());
        }
        if let Some(required) = schema["required"].as_array() {
            flat.insert("required".into(), required.clone().into());
        }
        if self.keeps_unions && schema["additionalProperties"].is_object() {
            flat.insert(
                "additionalProperties".into(),
                self.compact(&schema["additionalProperties"], depth).into(),
            );
        }
        let single = Some(&schema["items"]).filter(|items| items.is_object());
        let items = list(&schema["prefixItems"]).iter().chain(list(&schema["items"])).chain(single);
        let items = unite(items.map(|item| self.compact(item, depth)).collect());
        if !items.is_empty() {
            flat.insert("items".into(), items.into());
        }
    }

    fn resolve(&mut self, reference: &'a str, depth: usize) -> Schema {
        let Some(target) = reference.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer)) else {
            return Schema::new();
        };
        if self.open_references.contains(&reference) {
            return own_keywords(target);
        }
        self.open_references.push(reference);
        let flat = self.flatten(target, depth);
        self.open_references.pop();
        flat
    }
}

/// The keywords worth keeping that hold no further schema.
fn own_keywords(schema: &Value) -> Schema {
    let kind = type_name(&schema["type"]);
    let mut kept = kind.map(|kind| keyword("type", kind)).unwrap_or_default();
    let description = schema["description"].as_str().unwrap_or_default().trim();
    if !description.is_empty() {
        kept.insert("description".into(), description.into());
    }
    let choices = list(&schema["enum"]).iter().chain([&schema["const"]]).filter(|choice| !choice.is_null());
    let choices: Vec<Value> = choices.cloned().collect();
    if !choices.is_empty() {
        if choices.iter().all(Value::is_string) {
            kept.insert("type".into(), "string".into());
        }
        kept.insert("enum".into(), choices.into());
    }
    for (key, value) in schema.as_object().into_iter().flatten() {
        let is_small = value.as_f64().is_some_and(|bound| bound.abs() <= LARGEST_TELLING_BOUND);
        let tells = match key.as_str() {
            "default" => !value.is_null(),
            "format" => kind == Some("string"),
            // llama-server refuses any other.
            "pattern" => {
                kind == Some("string")
                    && value.as_str().is_some_and(|text| text.starts_with('^') && text.ends_with('$'))
            }
            "minimum" => is_small && value.as_f64() != Some(0.0),
            "maximum" => is_small,
            "minItems" | "maxItems" => {
                value.as_u64().is_some_and(|count| (1..=MOST_COUNTED_ITEMS).contains(&count))
            }
            _ => false,
        };
        if tells {
            kept.insert(key.clone(), value.clone());
        }
    }
    kept
}

/// Python's names occur in hand-written schemas.
fn type_name(name: &Value) -> Option<&'static str> {
    Some(match name.as_str()?.to_ascii_lowercase().as_str() {
        "string" | "str" => "string",
        "integer" | "int" => "integer",
        "number" | "float" => "number",
        "boolean" | "bool" => "boolean",
        "array" | "list" | "tuple" => "array",
        "object" | "dict" => "object",
        _ => return None,
    })
}

/// Adds what `other` demands. Where both say something of the same kind, `schema` wins.
fn intersect(schema: &mut Schema, other: Schema) {
    for (key, theirs) in other {
        match (key.as_str(), schema.get_mut(&key), theirs) {
            ("properties", Some(Value::Object(ours)), Value::Object(theirs)) => {
                intersect_properties(ours, theirs)
            }
            ("required", Some(Value::Array(ours)), Value::Array(theirs)) => add_missing(ours, theirs),
            (_, Some(_), _) => {}
            (_, None, theirs) => drop(schema.insert(key, theirs)),
        }
    }
}

fn intersect_properties(ours: &mut Schema, theirs: Schema) {
    for (name, property) in theirs {
        if let (Value::Object(ours), Value::Object(theirs)) =
            (ours.entry(name).or_insert(json!({})), property)
        {
            intersect(ours, theirs);
        }
    }
}

/// One schema that admits whatever any of `variants` admits.
fn unite(mut variants: Vec<Schema>) -> Schema {
    if variants.len() < 2 {
        return variants.pop().unwrap_or_default();
    }
    let all = |key: &str| variants.iter().map(|variant| variant.get(key)).collect::<Option<Vec<&Value>>>();
    let mut types = Vec::new();
    add_missing(&mut types, all("type").into_iter().flatten().filter_map(Value::as_str));
    if types.contains(&"number") {
        types.retain(|&name| name != "integer");
    }
    let mut united = match types[..] {
        [] => Schema::new(),
        [name] => keyword("type", name),
        _ => keyword("description", types.join(" or ")),
    };
    if let Some(enums) = all("enum") {
        let mut choices = Vec::new();
        add_missing(&mut choices, enums.into_iter().flat_map(list).cloned());
        united.insert("enum".into(), choices.into());
    }
    if let Some(items) = all("items") {
        united.insert("items".into(), unite_values(items));
    }
    if let Some(maps) = all("properties") {
        let mut names = Vec::new();
        add_missing(&mut names, maps.iter().filter_map(|map| map.as_object()).flat_map(Map::keys));
        let property = |name: &String| unite_values(maps.iter().filter_map(|map| map.get(name)).collect());
        united.insert("properties".into(), names.into_iter().map(|name| (name, property(name))).collect());
    }
    if let Some(lists) = all("required") {
        let in_all =
            list(lists[0]).iter().filter(|name| lists.iter().all(|names| list(names).contains(name)));
        united.insert("required".into(), in_all.cloned().collect());
    }
    if let Some(description) = variants.iter().find_map(|variant| variant.get("description")) {
        united.entry("description").or_insert(description.clone());
    }
    united
}

fn unite_values(variants: Vec<&Value>) -> Value {
    unite(variants.into_iter().filter_map(Value::as_object).cloned().collect()).into()
}

fn add_missing<T: Clone + Eq + Hash>(items: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
    let mut known: HashSet<T> = items.iter().cloned().collect();
    items.extend(more.into_iter().filter(|item| known.insert(item.clone())));
}

fn keyword(key: &str, value: impl Into<Value>) -> Schema {
    Schema::from_iter([(key.into(), value.into())])
}

/// The items of `value`, or none if it is no array.
pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
