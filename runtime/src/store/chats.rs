//! Chats, without their turns.

use std::path::PathBuf;

use chrono::DateTime;
use rusqlite::{OptionalExtension, Row, params};

use super::{AncestorCache, Json, Store};
use crate::sync::Locked;
use crate::{ChatId, ChatOptions, ChatSummary, Error};

/// What [`summary`] reads, from [`CHATS`].
pub(super) const SUMMARY: &str = "chats.id, chats.title, projects.path, chats.updated_at, chats.parent, chats.id IN (SELECT chat FROM pinned_chats)";
pub(super) const CHATS: &str = "chats LEFT JOIN projects ON projects.id = chats.project";

pub(super) fn summary(row: &Row) -> rusqlite::Result<ChatSummary> {
    Ok(ChatSummary {
        id: ChatId(row.get(0)?),
        title: row.get(1)?,
        project: row.get::<_, Option<String>>(2)?.map(PathBuf::from),
        updated_at: DateTime::from_timestamp_millis(row.get(3)?).unwrap_or_default(),
        parent: row.get::<_, Option<String>>(4)?.map(ChatId),
        is_pinned: row.get(5)?,
    })
}

impl Store {
    pub(crate) fn chats(&self) -> Result<Vec<ChatSummary>, Error> {
        let sql = format!("SELECT {SUMMARY} FROM {CHATS} ORDER BY chats.updated_at DESC, chats.rowid DESC");
        self.read(|db| db.prepare_cached(&sql)?.query_map([], summary)?.collect())
    }

    /// Oldest first.
    pub(crate) fn children(&self, parent: &ChatId) -> Result<Vec<ChatSummary>, Error> {
        let sql = format!("SELECT {SUMMARY} FROM {CHATS} WHERE chats.parent = ?1 ORDER BY chats.rowid");
        self.read(|db| db.prepare_cached(&sql)?.query_map([parent.as_str()], summary)?.collect())
    }

    pub(crate) fn find_chat(&self, id: &str) -> Result<Option<(ChatSummary, ChatOptions)>, Error> {
        let sql = format!("SELECT {SUMMARY}, chats.options FROM {CHATS} WHERE chats.id = ?1");
        self.read(|db| {
            db.query_row(&sql, [id], |row| Ok((summary(row)?, row.get::<_, Json<_>>(6)?.0))).optional()
        })
    }

    pub(crate) fn rename_chat(&self, id: &ChatId, title: &str) -> Result<(), Error> {
        self.write(|db| {
            db.execute("UPDATE chats SET title = ?2 WHERE id = ?1", params![id.as_str(), title]).map(drop)
        })
    }

    pub(crate) fn pin_chat(&self, id: &ChatId, is_pinned: bool) -> Result<(), Error> {
        let sql = if is_pinned {
            "INSERT OR IGNORE INTO pinned_chats SELECT id FROM chats WHERE id = ?1"
        } else {
            "DELETE FROM pinned_chats WHERE chat = ?1"
        };
        self.write(|db| db.execute(sql, [id.as_str()]).map(drop))
    }

    pub(crate) fn delete_chat(&self, id: &ChatId) -> Result<(), Error> {
        *self.ancestor_cache.locked() = AncestorCache::default();
        self.write(|db| db.execute("DELETE FROM chats WHERE id = ?1", [id.as_str()]).map(drop))
    }
}
