//! What an endpoint sent with a reply, and wants back with it in later requests.

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Echo {
    /// A digest of its address and model. No other is sent this.
    pub endpoint: String,
    /// As DeepSeek's has. The text is the turn's reasoning.
    pub has_reasoning_content: bool,
    /// OpenRouter's.
    pub reasoning_details: Vec<Value>,
    /// Gemini's, with the signature of a thought.
    pub extra_content: Option<Value>,
    pub calls: Vec<CallEcho>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CallEcho {
    pub id: Option<String>,
    pub extra_content: Option<Value>,
}

impl Echo {
    pub(crate) fn is_signed(&self) -> bool {
        let has_signed_call = self.calls.iter().any(|call| call.extra_content.is_some());
        has_signed_call || self.extra_content.is_some() || !self.reasoning_details.is_empty()
    }
}
