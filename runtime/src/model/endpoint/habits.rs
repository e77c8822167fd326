//! What an endpoint's model has shown of itself, kept in the cache so that the next turn need not find it out again.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Mutex;

use chrono::{DateTime, TimeDelta, Utc};
use levpro_catalog::DataFolder;
use serde::{Deserialize, Serialize};

use crate::Notice;
use crate::environment::Environment;
use crate::sync::Locked;

/// A server may be set up anew at the same address.
const LIFETIME: TimeDelta = TimeDelta::days(1);
const VERSION: u32 = 1;

/// A part of a request without which there can still be a reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Parameter {
    Temperature,
    TopP,
    TopK,
    MaxTokens,
    MaxCompletionTokens,
    StreamOptions,
    /// The switch for thinking in llama-server and vLLM.
    ChatTemplateKwargs,
    /// That in Ollama and in hosted APIs.
    ReasoningEffort,
    Tools,
    ResponseFormat,
}

impl Parameter {
    pub(super) const ALL: [Self; 10] = [
        Self::Temperature,
        Self::TopP,
        Self::TopK,
        Self::MaxTokens,
        Self::MaxCompletionTokens,
        Self::StreamOptions,
        Self::ChatTemplateKwargs,
        Self::ReasoningEffort,
        Self::Tools,
        Self::ResponseFormat,
    ];

    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Temperature => "temperature",
            Self::TopP => "top_p",
            Self::TopK => "top_k",
            Self::MaxTokens => "max_tokens",
            Self::MaxCompletionTokens => "max_completion_tokens",
            Self::StreamOptions => "stream_options",
            Self::ChatTemplateKwargs => "chat_template_kwargs",
            Self::ReasoningEffort => "reasoning_effort",
            Self::Tools => "tools",
            Self::ResponseFormat => "response_format",
        }
    }

    /// Nothing is said of those that are sent only in case the server knows them.
    pub(super) fn notice(self) -> Option<Notice> {
        match self {
            Self::Tools => Some(Notice::ToolsRefused),
            Self::Temperature | Self::TopP | Self::TopK | Self::MaxTokens => {
                Some(Notice::ParameterRefused { name: self.key().to_owned() })
            }
            Self::MaxCompletionTokens
            | Self::StreamOptions
            | Self::ChatTemplateKwargs
            | Self::ReasoningEffort
            | Self::ResponseFormat => None,
        }
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Habits {
    pub(super) refused: BTreeSet<Parameter>,
    /// It has asked for `max_completion_tokens`.
    pub(super) renames_max_tokens: bool,
    pub(super) context_size: Option<u32>,
    /// Its template opens the thought, so a reply has only the closing tag. With thinking off, and on.
    pub(super) starts_in_thought: [bool; 2],
}

impl Habits {
    pub(super) fn takes(&self, parameter: Parameter) -> bool {
        !self.refused.contains(&parameter)
    }

    pub(super) fn adopt_refusals(&mut self, other: &Self) {
        self.refused.extend(&other.refused);
        self.renames_max_tokens |= other.renames_max_tokens;
    }
}

pub(super) struct Memory {
    data: DataFolder,
    path: PathBuf,
    record: Mutex<Record>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    since: DateTime<Utc>,
    habits: Habits,
}

impl Memory {
    pub(super) fn recall(env: &Environment, identity: &str) -> Self {
        let (path, now) = (env.data.cache().join(format!("endpoints/{identity}.json")), env.clock.now());
        let saved = std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<Record>(&bytes).ok());
        let record = saved.filter(|record| record.version == VERSION && now - record.since < LIFETIME);
        let record = record.unwrap_or(Record { version: VERSION, since: now, habits: Habits::default() });
        Self { data: env.data.clone(), path, record: Mutex::new(record) }
    }

    pub(super) fn habits(&self) -> Habits {
        self.record.locked().habits.clone()
    }

    pub(super) fn learn(&self, change: impl FnOnce(&mut Habits)) {
        let mut record = self.record.locked();
        let before = record.habits.clone();
        change(&mut record.habits);
        if record.habits != before
            && let Err(error) = self.data.write_if_changed(&self.path, serde_json::json!(*record).to_string())
        {
            tracing::warn!("what was learnt of the endpoint was not cached: {error}");
        }
    }
}
