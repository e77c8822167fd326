//! Which session of an agent each chat goes on with. The agent keeps the session's history itself.

use rusqlite::{OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::{Json, Store};
use crate::{ChatId, Error, TurnId};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SessionKey {
    pub(crate) chat: ChatId,
    /// Empty for the chat's own session, as opposed to those of its delegated tasks.
    pub(crate) label: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SessionRecord {
    pub(crate) agent: String,
    pub(crate) session: String,
    pub(crate) folder: String,
    /// A digest of the servers that it was given.
    pub(crate) servers: String,
    /// The model that it began with.
    pub(crate) default_model: Option<String>,
    pub(crate) last_turn: TurnId,
}

impl Store {
    pub(crate) fn session(&self, key: &SessionKey) -> Result<Option<SessionRecord>, Error> {
        let sql = "SELECT record FROM agent_sessions WHERE chat = ?1 AND label = ?2";
        let read = |row: &rusqlite::Row| row.get(0).map(|Json(record)| record);
        self.read(|db| db.query_row(sql, [key.chat.as_str(), &key.label], read).optional())
    }

    pub(crate) fn save_session(&self, key: &SessionKey, record: &SessionRecord) -> Result<(), Error> {
        let sql = "INSERT OR REPLACE INTO agent_sessions (chat, label, record) VALUES (?1, ?2, ?3)";
        self.write(|db| db.execute(sql, params![key.chat.as_str(), key.label, Json(record)]).map(drop))
    }

    pub(crate) fn forget_session(&self, key: &SessionKey) -> Result<(), Error> {
        let sql = "DELETE FROM agent_sessions WHERE chat = ?1 AND label = ?2";
        self.write(|db| db.execute(sql, [key.chat.as_str(), &key.label]).map(drop))
    }
}
