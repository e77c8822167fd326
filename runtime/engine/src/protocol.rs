//! What the host and the worker say to each other, one JSON object a line.
//!
//! The host sends one request at a time. Each gets exactly one final reply, which
//! [`Reply::Progress`] and [`Reply::Text`] may precede. Only [`Request::Stop`] may be sent meanwhile.
//! Guests have a lane of their own, with the same rules.

use std::path::PathBuf;
use std::sync::Arc;

use levpro_prompts::ModelFacts;
use serde::{Deserialize, Serialize};

/// Processes share a worker only if they agree on this.
pub const VERSION: u32 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Replaces the loaded model. Ends with [`Reply::Loaded`].
    Load(Load),
    /// Ends with [`Reply::Done`].
    Generate(Generate),
    /// Ends with [`Reply::Scores`].
    Score(Score),
    /// Ends with [`Reply::Count`].
    Count { text: String },
    /// Ends a running `Generate` or `Score` at once, and is otherwise ignored.
    Stop,
    /// Of an outside program. It pauses for the user's requests, and has its own states.
    Guest(Box<Request>),
}

/// Each carries one request at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    User,
    Guest,
}

impl Request {
    pub fn in_lane(self, lane: Lane) -> Self {
        if lane == Lane::Guest { Self::Guest(Box::new(self)) } else { self }
    }

    pub fn with_lane(self) -> (Lane, Self) {
        match self {
            Self::Guest(request) => (Lane::Guest, *request),
            request => (Lane::User, request),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Load {
    pub path: PathBuf,
    /// `None` sizes the context to the free memory.
    pub context_size: Option<u32>,
    /// Where states are saved between runs. `None` saves nothing.
    pub cache_dir: Option<PathBuf>,
    pub use_gpu: bool,
    /// What turns pictures into the model's input. It is loaded with the first picture.
    #[serde(default)]
    pub projector: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Generate {
    /// Special tokens in it are parsed. BOS is added if the model wants one and it is not there.
    pub prompt: String,
    /// How many bytes at the start of the prompt other chats share.
    pub shared_prefix: usize,
    /// How many bytes at its end are this turn's calls and results. Once the user writes again, a template
    /// drops the thoughts among them, so the model must be able to go back to where they start.
    #[serde(default)]
    pub turn_bytes: usize,
    /// Names the saved state. With `None`, only the shared prefix is saved.
    pub chat: Option<String>,
    /// `Some(0)` only reads the prompt, to warm up. `None` allows the rest of the context.
    pub max_tokens: Option<u32>,
    pub sampling: Sampling,
    /// Texts that end the reply. They are never emitted.
    pub stop: Vec<String>,
    pub grammar: Option<Grammar>,
    #[serde(default)]
    pub pictures: Vec<Picture>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    /// Stands for it in the prompt, and is the same only for the same picture.
    pub mark: String,
    /// Of a PNG, JPEG, GIF or WebP file.
    pub base64: Arc<str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sampling {
    /// Zero always picks the likeliest token.
    pub temperature: f32,
    pub top_p: f32,
    /// Zero or less keeps every token.
    pub top_k: i32,
    /// Is taken off the logit of each token that the reply has used, but not inside a call.
    #[serde(default)]
    pub presence_penalty: f32,
    pub seed: Option<u32>,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { temperature: 0.0, top_p: 1.0, top_k: 0, presence_penalty: 0.0, seed: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grammar {
    /// The `root` rule constrains what follows each occurrence of this text, and the model is free
    /// again once the rule is complete. With `None` the rule constrains the whole reply.
    pub trigger: Option<String>,
    pub gbnf: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub prompt: String,
    /// How many bytes at the start of the prompt other requests share.
    pub shared_prefix: usize,
    /// Each is scored up to the first token that no other choice shares.
    pub choices: Vec<String>,
    pub keep: Slot,
}

/// Which of the worker's two states reads a prompt. Neither disturbs the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Slot {
    Router,
    Chat,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Loaded(ModelInfo),
    /// Counts only the prompt's tokens that have to be read, not the reused ones.
    Progress {
        read: u32,
        total: u32,
    },
    Text(String),
    Done(Done),
    /// The natural logarithm of each choice's probability.
    Scores(Vec<f32>),
    Count(u32),
    Failed(EngineError),
    Guest(Box<Reply>),
}

impl Reply {
    pub fn in_lane(self, lane: Lane) -> Self {
        if lane == Lane::Guest { Self::Guest(Box::new(self)) } else { self }
    }

    pub fn with_lane(self) -> (Lane, Self) {
        match self {
            Self::Guest(reply) => (Lane::Guest, *reply),
            reply => (Lane::User, reply),
        }
    }

    /// Whether this reply ends its request.
    pub fn is_final(&self) -> bool {
        !matches!(self, Self::Progress { .. } | Self::Text(_))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelInfo {
    pub name: String,
    #[serde(flatten)]
    pub facts: ModelFacts,
    pub context_size: u32,
    /// As Gemma's E2B and E4B have. They fill half of the file, and only one row is read for a token.
    #[serde(default)]
    pub has_layer_embeddings: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Done {
    pub reason: StopReason,
    /// Which of the request's stop texts ended the reply.
    pub stop: Option<usize>,
    pub prompt_tokens: u32,
    pub reused_tokens: u32,
    pub output_tokens: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    /// The model picked an end token or wrote a stop text.
    End,
    /// `max_tokens` or the end of the context was reached.
    Length,
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum EngineError {
    #[error("The model file {} does not exist. Run `levpro setup` to download a model.", path.display())]
    MissingFile { path: PathBuf },
    #[error(
        "{} is not a GGUF model: {reason}. Choose a .gguf file, or run `levpro setup` to download one.",
        path.display()
    )]
    NotGguf { path: PathBuf, reason: String },
    #[error(
        "The model file {} is truncated: it has {actual} bytes and needs at least {expected}. \
         Delete it, or run `levpro models remove`, and download it again with `levpro models pull`.",
        path.display()
    )]
    Truncated { path: PathBuf, expected: u64, actual: u64 },
    #[error(
        "The prompt has {tokens} tokens and the model's context holds {limit}. \
         Shorten the message or start a new chat."
    )]
    PromptTooLong { tokens: u32, limit: u32 },
    #[error(
        "This processor lacks {}, which this build needs. Build again with `{}scripts/run`, \
         or use a model on another machine with --endpoint.",
        missing.join(", "),
        missing.iter().map(|name| format!("GGML_{name}=OFF ")).collect::<String>()
    )]
    UnsupportedCpu { missing: Vec<String> },
    #[error("Stopped.")]
    Stopped,
    #[error("{0}")]
    Other(String),
}
