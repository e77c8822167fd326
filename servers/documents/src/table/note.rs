//! What was left out or guessed in reading a table.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub fact: String,
    /// How a caller of the tools can have it otherwise. It means nothing to a person.
    advice: Option<String>,
}

impl Note {
    pub(super) fn with_advice(fact: String, advice: String) -> Self {
        Self { fact, advice: Some(advice) }
    }
}

impl From<String> for Note {
    fn from(fact: String) -> Self {
        Self { fact, advice: None }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.advice {
            Some(advice) => write!(f, "{} {advice}", self.fact),
            None => f.write_str(&self.fact),
        }
    }
}
