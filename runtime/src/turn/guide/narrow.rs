//! Narrows a tool's schema to what a small model can fill in.

use levpro_catalog::{Choices, Step};
use levpro_prompts::ToolSpec;
use serde_json::{Value, json};

use super::clues::{Clues, terms};

/// A longer list would make the grammar slow, and the model chooses freely instead.
const MAX_CHOICES: usize = 200;

/// Where the lists of choices come from.
pub(super) struct Sources<'a> {
    pub(super) request: &'a str,
    pub(super) clues: &'a Clues,
    pub(super) previous_result: &'a str,
}

impl Sources<'_> {
    pub(super) fn narrow(&self, mut tool: ToolSpec, step: &Step) -> ToolSpec {
        self.narrow_schema(&mut tool.parameters, step);
        tool
    }

    pub(super) fn list(&self, choices: &Choices) -> Vec<Value> {
        let Clues { files, folders, matching_files, .. } = self.clues;
        let texts: Vec<&str> = match choices {
            Choices::Fixed(value) => return vec![value.clone()],
            Choices::Folders if folders.is_empty() => vec!["."],
            Choices::Folders => folders.iter().map(String::as_str).collect(),
            Choices::NamedFiles => files.iter().map(String::as_str).collect(),
            Choices::LikelyFiles => files.iter().chain(matching_files).map(String::as_str).collect(),
            Choices::NamedPaths => files.iter().chain(folders).map(String::as_str).collect(),
            Choices::Quotes => {
                let lines = self.previous_result.lines().map(str::trim).filter(|line| !line.is_empty());
                let is_unique =
                    |term: &&str| terms(self.previous_result).filter(|other| other == term).count() == 1;
                lines.chain(terms(self.request).take(MAX_CHOICES).filter(is_unique)).collect()
            }
        };
        texts.into_iter().map(Value::from).collect()
    }

    /// Optional arguments go, since a small model fills every one in, with zeros.
    fn narrow_schema(&self, schema: &mut Value, step: &Step) {
        if let Some(items) = schema.get_mut("items") {
            self.narrow_schema(items, step);
        }
        let required = schema["required"].as_array().cloned().unwrap_or_default();
        let Some(properties) = schema.get_mut("properties").and_then(Value::as_object_mut) else { return };
        properties.retain(|name, _| {
            required.iter().any(|needed| needed == name) || step.choices.contains_key(name)
        });
        for (name, property) in properties.iter_mut() {
            match step.choices.get(name).map(|choices| self.list(choices)) {
                Some(list) if (1..=MAX_CHOICES).contains(&list.len()) => *property = json!({ "enum": list }),
                _ => self.narrow_schema(property, step),
            }
        }
        schema["required"] = properties.keys().cloned().collect();
    }
}
