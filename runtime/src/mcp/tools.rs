//! The names under which a model sees tools, and the tool lists of servers that are not running.

use std::path::PathBuf;

use levpro_catalog::{DataFolder, Server, first_sentence};
use levpro_prompts::{ToolSpec, compact_schema, hints};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Inventory;
use crate::digest::digest;
use crate::tokens::estimate_tokens;
use crate::{PromptOverview, ToolOverview};

/// The longest function name that OpenAI-compatible endpoints accept.
const MAX_ALIAS: usize = 64;
/// Some servers put a whole manual there.
const MAX_DESCRIPTION_CHARS: usize = 1500;
const MAX_SUMMARY_CHARS: usize = 160;

/// `mcp_<server>_<tool>`, with a hash added wherever that would be ambiguous or not a valid name.
pub(crate) fn tool_alias(server: &str, tool: &str) -> String {
    let is_valid = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-');
    let plain = format!("mcp_{server}_{tool}");
    if plain.len() <= MAX_ALIAS && plain.chars().all(is_valid) && !server.contains('_') {
        return plain;
    }
    let hash = &digest([server, tool])[..6];
    let stem: String =
        plain.chars().filter(|&letter| is_valid(letter)).take(MAX_ALIAS - hash.len() - 1).collect();
    format!("{stem}_{hash}")
}

/// The tool as a model is shown it. Every token of this is read in every chat.
pub(crate) fn as_declared(server: &Server, tool: &ToolSpec) -> ToolSpec {
    let mut parameters = compact_schema(&tool.parameters);
    let short = server.short_tools.get(&tool.name);
    if let (Some(short), Some(schema)) = (short, parameters.as_object_mut()) {
        short.shorten_schema(schema);
    }
    let description =
        hints::clip(short.map_or(&tool.description, |short| &short.description), MAX_DESCRIPTION_CHARS);
    ToolSpec { name: tool_alias(&server.id, &tool.name), description, parameters }
}

pub(crate) fn token_cost(ToolSpec { name, description, parameters }: &ToolSpec) -> usize {
    estimate_tokens(format!("{name}{description}{parameters}").len())
}

/// Lets a chat keep declaring a server's tools while that server is off.
pub(crate) struct ToolLists<'a>(pub(crate) &'a DataFolder);

/// Kept apart from the schemas, because that of every server is read when the app starts.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub(crate) tools: Vec<ToolOverview>,
    pub(crate) prompts: Vec<PromptOverview>,
    pub(crate) has_resources: bool,
}

impl ToolLists<'_> {
    pub(crate) fn get(&self, server: &Server) -> Option<Vec<ToolSpec>> {
        let rows: Vec<(String, String, Value)> = self.read(server, "tools")?;
        Some(
            rows.into_iter()
                .map(|(name, description, parameters)| ToolSpec { name, description, parameters })
                .collect(),
        )
    }

    pub(crate) fn summary(&self, server: &Server) -> Option<Summary> {
        self.read(server, "summary")
    }

    pub(crate) fn put(&self, server: &Server, inventory: &Inventory) {
        let Inventory { tools, prompts, has_resources } = inventory;
        let rows = tools.iter().map(|tool| json!([tool.name, tool.description, tool.parameters]));
        self.write(server, "tools", rows.collect());
        let tools = tools.iter().map(|tool| {
            let declared = as_declared(server, tool);
            let description = first_sentence(&declared.description, MAX_SUMMARY_CHARS);
            ToolOverview {
                name: tool.name.clone(),
                description,
                token_cost: token_cost(&declared),
                enabled: true,
            }
        });
        let summary =
            Summary { tools: tools.collect(), prompts: prompts.clone(), has_resources: *has_resources };
        self.write(server, "summary", json!(summary));
    }

    fn read<T: DeserializeOwned>(&self, server: &Server, part: &str) -> Option<T> {
        serde_json::from_slice(&std::fs::read(self.path(server, part)).ok()?).ok()
    }

    fn write(&self, server: &Server, part: &str, content: Value) {
        if let Err(error) = self.0.write_if_changed(self.path(server, part), content.to_string()) {
            tracing::warn!("the tools of {} were not cached: {error}", server.id);
        }
    }

    fn path(&self, server: &Server, part: &str) -> PathBuf {
        let key = digest([env!("CARGO_PKG_VERSION"), &server.id, &server.fingerprint()]);
        self.0.cache().join("tools").join(format!("{key}.{part}.json"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_names_stay_readable() {
        assert_eq!(tool_alias("code-sandbox", "env_status"), "mcp_code-sandbox_env_status");
    }

    #[test]
    fn awkward_names_get_valid_and_distinct_aliases() {
        let long = "x".repeat(100);
        let pairs =
            [("a_b", "c"), ("a", "b_c"), ("a", "поиск"), ("a", "запись"), ("a", &long), ("a", &long[1..])];
        let aliases: std::collections::HashSet<_> =
            pairs.iter().map(|(server, tool)| tool_alias(server, tool)).collect();
        assert_eq!(aliases.len(), pairs.len());
        assert!(aliases.iter().all(|alias| alias.is_ascii() && alias.len() <= MAX_ALIAS));
    }
}
