//! The names under which a model sees tools, and the tool lists of servers that are not running.

use std::path::PathBuf;

use levpro_catalog::{DataFolder, Server};
use levpro_prompts::{ToolSpec, compact_schema};
use serde_json::Value;

use crate::digest::digest;

/// The longest function name that OpenAI-compatible endpoints accept.
const MAX_ALIAS: usize = 64;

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
    let description = short.map_or(&tool.description, |short| &short.description).clone();
    ToolSpec { name: tool_alias(&server.id, &tool.name), description, parameters }
}

/// Lets a chat keep declaring a server's tools while that server is off.
pub(crate) struct ToolLists<'a>(pub(crate) &'a DataFolder);

impl ToolLists<'_> {
    pub(crate) fn get(&self, server: &Server) -> Option<Vec<ToolSpec>> {
        let rows: Vec<(String, String, Value)> =
            serde_json::from_slice(&std::fs::read(self.path(server)).ok()?).ok()?;
        Some(
            rows.into_iter()
                .map(|(name, description, parameters)| ToolSpec { name, description, parameters })
                .collect(),
        )
    }

    pub(crate) fn put(&self, server: &Server, tools: &[ToolSpec]) {
        let rows: Value = tools
            .iter()
            .map(|tool| serde_json::json!([tool.name, tool.description, tool.parameters]))
            .collect();
        if let Err(error) = self.0.write_if_changed(&self.path(server), rows.to_string().as_bytes()) {
            tracing::warn!("the tools of {} were not cached: {error}", server.id);
        }
    }

    fn path(&self, server: &Server) -> PathBuf {
        let key = digest([env!("CARGO_PKG_VERSION"), &server.id, &server.fingerprint()]);
        self.0.cache().join("tools").join(format!("{key}.json"))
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
