//! One server in mcp.json.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

/// How to reach a server, by `command` or by `url`, and which of its tools may run.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct ServerEntry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "list_of_scalars")]
    pub args: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty", deserialize_with = "map_of_scalars")]
    pub env: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty", deserialize_with = "map_of_scalars")]
    pub headers: BTreeMap<String, String>,
    /// `None` allows every tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowed_tools: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub readonly_tools: Vec<String>,
    pub requires_approval: bool,
}

impl ServerEntry {
    /// Whether both start the same thing in the same way, whatever their rules for tools.
    pub(super) fn starts_like(&self, other: &Self) -> bool {
        (&self.command, &self.args, &self.env, &self.url, &self.headers)
            == (&other.command, &other.args, &other.env, &other.url, &other.headers)
    }
}

impl Default for ServerEntry {
    fn default() -> Self {
        Self {
            command: None,
            args: Vec::new(),
            env: BTreeMap::new(),
            url: None,
            headers: BTreeMap::new(),
            allowed_tools: None,
            readonly_tools: Vec::new(),
            requires_approval: true,
        }
    }
}

/// Shows only the names in `env` and `headers`: their values are where secrets travel.
impl fmt::Debug for ServerEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ServerEntry")
            .field("command", &self.command)
            .field("args", &self.args)
            .field("env", &self.env.keys())
            .field("url", &self.url)
            .field("headers", &self.headers.keys())
            .field("allowed_tools", &self.allowed_tools)
            .field("readonly_tools", &self.readonly_tools)
            .field("requires_approval", &self.requires_approval)
            .finish()
    }
}

/// Text, or a number or boolean that someone left unquoted, as in `"PORT": 8080`.
struct Scalar(String);

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => Ok(Self(text)),
            value @ (Value::Number(_) | Value::Bool(_)) => Ok(Self(value.to_string())),
            _ => Err(D::Error::custom("expected text")),
        }
    }
}

fn list_of_scalars<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(Vec::<Scalar>::deserialize(deserializer)?.into_iter().map(|item| item.0).collect())
}

fn map_of_scalars<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, String>, D::Error> {
    let map = BTreeMap::<String, Scalar>::deserialize(deserializer)?;
    Ok(map.into_iter().map(|(name, value)| (name, value.0)).collect())
}
