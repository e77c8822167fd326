//! One server in mcp.json.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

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
    /// Where the command runs. For an added server, the home folder if none is given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// Lines of `NAME=value`, read at each start.
    #[serde(skip_serializing_if = "Option::is_none", alias = "envFile")]
    pub env_file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty", deserialize_with = "map_of_scalars")]
    pub headers: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none", rename = "oauth_client")]
    pub oauth: Option<OAuthClient>,
    /// `None` allows every tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowed_tools: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub readonly_tools: Vec<String>,
    pub requires_approval: bool,
    /// How long it may take to start or to answer, where that is longer than the host would wait.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_seconds: Option<u32>,
    /// The folder that a built-in server was told to work in. It is not written to mcp.json.
    #[serde(skip)]
    pub workspace: Option<PathBuf>,
}

/// Registered by hand with an OAuth server. The id may be the URL of a client metadata document.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct OAuthClient {
    pub client_id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub client_secret: Option<String>,
}

impl ServerEntry {
    /// Whether both start the same thing in the same way, whatever their rules for tools.
    pub fn starts_like(&self, other: &Self) -> bool {
        let Self { allowed_tools, readonly_tools, requires_approval, timeout_seconds, .. } = self.clone();
        *self == Self { allowed_tools, readonly_tools, requires_approval, timeout_seconds, ..other.clone() }
    }

    /// What reading it back from mcp.json gives.
    pub(super) fn as_written(&self) -> Self {
        Self { workspace: None, ..self.clone() }
    }

    /// Every text in which a variable may stand.
    pub(crate) fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let single =
            [&mut self.command, &mut self.cwd, &mut self.env_file, &mut self.url].into_iter().flatten();
        let client = self
            .oauth
            .iter_mut()
            .flat_map(|client| [&mut client.client_id].into_iter().chain(&mut client.client_secret));
        single
            .chain(&mut self.args)
            .chain(self.env.values_mut())
            .chain(self.headers.values_mut())
            .chain(client)
    }
}

impl Default for ServerEntry {
    fn default() -> Self {
        Self {
            command: None,
            args: Vec::new(),
            env: BTreeMap::new(),
            cwd: None,
            env_file: None,
            url: None,
            headers: BTreeMap::new(),
            oauth: None,
            allowed_tools: None,
            readonly_tools: Vec::new(),
            requires_approval: true,
            timeout_seconds: None,
            workspace: None,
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
            .field("cwd", &self.cwd)
            .field("url", &self.url)
            .field("headers", &self.headers.keys())
            .field("allowed_tools", &self.allowed_tools)
            .field("readonly_tools", &self.readonly_tools)
            .field("requires_approval", &self.requires_approval)
            .finish_non_exhaustive()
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
