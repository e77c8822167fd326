//! The chat that is shown.

use std::path::PathBuf;

use levpro_runtime::{ChatId, ChatOptions, Turn, TurnId};

use crate::window::saved::DraftKey;

pub(crate) struct OpenChat {
    pub id: ChatId,
    pub project: Option<PathBuf>,
    pub options: ChatOptions,
    pub turns: Vec<Turn>,
    /// It was asked for, and its turns have not come yet.
    pub loading: bool,
    /// Grows whenever `turns` gains or loses a turn.
    pub revision: u64,
}

impl Default for OpenChat {
    fn default() -> Self {
        Self::fresh(None)
    }
}

impl OpenChat {
    pub(crate) fn fresh(project: Option<PathBuf>) -> Self {
        let options = ChatOptions::default();
        Self { id: ChatId::random(), project, options, turns: Vec::new(), loading: false, revision: 0 }
    }

    pub(crate) fn is_new(&self) -> bool {
        self.turns.is_empty() && !self.loading
    }

    pub(crate) fn draft_key(&self) -> DraftKey {
        if self.is_new() { DraftKey::New(self.project.clone()) } else { DraftKey::Chat(self.id.clone()) }
    }

    pub(super) fn turn(&mut self, id: &TurnId) -> Option<&mut Turn> {
        self.turns.iter_mut().rfind(|turn| turn.id == *id)
    }
}
