//! Which language server serves which files: `languages.json`, with the user's table laid over it.

use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(in crate::code) struct Language {
    #[serde(skip)]
    pub(super) name: String,
    extensions: Vec<String>,
    /// Tried in order. With none, the language is switched off.
    pub(super) commands: Vec<Vec<String>>,
    pub(super) install: Option<String>,
    #[serde(default)]
    pub(super) initialization_options: Value,
    timeout_seconds: Option<u32>,
    idle_seconds: Option<u32>,
}

/// In `own`, a language of the same name overrides only the fields that it has.
pub(in crate::code) fn languages(own: &str) -> serde_json::Result<Vec<Language>> {
    type Table = std::collections::BTreeMap<String, Map<String, Value>>;
    let mut table: Table = serde_json::from_str(include_str!("languages.json"))?;
    let own: Table = if own.trim().is_empty() { Table::new() } else { serde_json::from_str(own)? };
    let mut first = Vec::new();
    for (name, fields) in own {
        let mut language = table.remove(&name).unwrap_or_default();
        language.extend(fields);
        first.push((name, language));
    }
    // The user's come first, so that they can take an extension over.
    let parse = |(name, fields): (String, Map<String, Value>)| match serde_json::from_value(fields.into()) {
        Ok(language) => Ok(Language { name, ..language }),
        Err(error) => Err(serde::de::Error::custom(format!("in {name:?}, {error}"))),
    };
    first.into_iter().chain(table).map(parse).collect()
}

impl Language {
    pub(super) fn serves(&self, path: &str) -> bool {
        self.extensions
            .iter()
            .any(|known| known.trim_start_matches('.').eq_ignore_ascii_case(extension(path)))
    }

    /// The protocol's name for a file's language, where one server has several.
    pub(super) fn id_of(&self, path: &str) -> &str {
        match extension(path) {
            "tsx" => "typescriptreact",
            "jsx" => "javascriptreact",
            "js" | "mjs" | "cjs" => "javascript",
            "cc" | "cpp" | "cxx" | "hh" | "hpp" => "cpp",
            _ => &self.name,
        }
    }

    /// For one answer, and again for the wait until indexing ends.
    pub(super) fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.unwrap_or(30).into())
    }

    pub(super) fn idle_time(&self) -> Duration {
        Duration::from_secs(self.idle_seconds.unwrap_or(600).into())
    }
}

pub(super) fn extension(path: &str) -> &str {
    Path::new(path).extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}
