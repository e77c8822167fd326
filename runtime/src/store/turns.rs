//! The tree of a chat's turns.

use std::collections::HashMap;

use rusqlite::{OptionalExtension, Transaction, params};

use super::{Json, Store, search};
use crate::{Chat, ChatId, Error, Turn, TurnChanges, TurnId};

impl Store {
    /// Stores the chat's last turn as a child of the one before it, and the chat itself if it is new.
    pub(crate) fn add_last_turn(&self, chat: &Chat) -> Result<(), Error> {
        let Some((turn, earlier)) = chat.turns.split_last() else { return Ok(()) };
        let summary = &chat.summary;
        self.write(|db| {
            db.execute(
                "INSERT INTO chats (id, project, title, options, last_turn, updated_at, parent)
                 VALUES (?1, (SELECT id FROM projects WHERE path = ?2), ?3, ?4, ?5, ?6, ?7)
                 ON CONFLICT (id) DO UPDATE SET options = ?4, last_turn = ?5, updated_at = ?6",
                params![
                    summary.id.as_str(),
                    summary.project.as_ref().map(|path| path.to_string_lossy()),
                    summary.title,
                    Json(&chat.options),
                    turn.id.as_str(),
                    summary.updated_at.timestamp_millis(),
                    summary.parent.as_ref().map(ChatId::as_str),
                ],
            )?;
            db.execute(
                "INSERT INTO turns (id, chat, parent, message, servers, entries, outcome)
                 VALUES (?1, ?2, ?3, ?4, '[]', '[]', 'null') ON CONFLICT (id) DO NOTHING",
                params![
                    turn.id.as_str(),
                    summary.id.as_str(),
                    earlier.last().map(|parent| parent.id.as_str()),
                    Json(&turn.message),
                ],
            )?;
            self.save(db, turn)
        })
    }

    pub(crate) fn save_turn(&self, turn: &Turn) -> Result<(), Error> {
        self.write(|db| self.save(db, turn))
    }

    /// The turns from the chat's start to the end of the branch that is shown.
    pub(crate) fn branch(&self, chat: &ChatId) -> Result<Vec<Turn>, Error> {
        self.read(|db| {
            let tree = Tree::load(db, chat)?;
            let mut turns = std::iter::successors(shown_turn(db, chat)?, |turn| tree.parent(turn))
                .take(tree.parents.len())
                .map(|id| load(db, tree.siblings(&id), id))
                .collect::<rusqlite::Result<Vec<_>>>()?;
            turns.reverse();
            Ok(turns)
        })
    }

    /// The end of the branch that is shown, without its siblings.
    pub(crate) fn last_turn(&self, chat: &ChatId) -> Result<Option<Turn>, Error> {
        self.read(|db| shown_turn(db, chat)?.map(|id| load(db, Vec::new(), id)).transpose())
    }

    /// Of every branch.
    pub(crate) fn all_turns(&self, chat: &ChatId) -> Result<Vec<Turn>, Error> {
        self.read(|db| Tree::load(db, chat)?.parents.into_keys().map(|id| load(db, Vec::new(), id)).collect())
    }

    /// Shows the newest branch that passes through `turn`. False if the chat has no such turn.
    pub(crate) fn show_branch(&self, chat: &ChatId, turn: &TurnId) -> Result<bool, Error> {
        self.write(|db| {
            let tree = Tree::load(db, chat)?;
            let newest_child = |turn: &TurnId| tree.children.get(&Some(turn.clone()))?.last().cloned();
            let start = Some(turn.clone()).filter(|turn| tree.parents.contains_key(turn));
            let Some(last) = std::iter::successors(start, newest_child).take(tree.parents.len()).last()
            else {
                return Ok(false);
            };
            db.execute("UPDATE chats SET last_turn = ?2 WHERE id = ?1", [chat.as_str(), last.as_str()])?;
            Ok(true)
        })
    }

    fn save(&self, db: &Transaction, turn: &Turn) -> rusqlite::Result<()> {
        self.uncache(&turn.id);
        let mut update = db.prepare_cached(
            "UPDATE turns SET servers = ?2, entries = ?3, outcome = ?4 WHERE id = ?1 RETURNING seq",
        )?;
        let values = params![turn.id.as_str(), Json(&turn.servers), Json(&turn.entries), Json(&turn.outcome)];
        match update.query_row(values, |row| row.get(0)).optional()? {
            Some(seq) => search::index(db, seq, turn),
            // The chat was deleted while the turn ran.
            None => Ok(()),
        }
    }
}

struct Tree {
    parents: HashMap<TurnId, Option<TurnId>>,
    /// Oldest first.
    children: HashMap<Option<TurnId>, Vec<TurnId>>,
}

impl Tree {
    fn load(db: &Transaction, chat: &ChatId) -> rusqlite::Result<Self> {
        let mut tree = Self { parents: HashMap::new(), children: HashMap::new() };
        let mut query = db.prepare_cached("SELECT id, parent FROM turns WHERE chat = ?1 ORDER BY seq")?;
        let mut rows = query.query([chat.as_str()])?;
        while let Some(row) = rows.next()? {
            let (id, parent) = (TurnId(row.get(0)?), row.get::<_, Option<String>>(1)?.map(TurnId));
            tree.children.entry(parent.clone()).or_default().push(id.clone());
            tree.parents.insert(id, parent);
        }
        Ok(tree)
    }

    fn parent(&self, turn: &TurnId) -> Option<TurnId> {
        self.parents.get(turn).cloned().flatten()
    }

    fn siblings(&self, turn: &TurnId) -> Vec<TurnId> {
        self.children.get(&self.parent(turn)).cloned().unwrap_or_default()
    }
}

fn shown_turn(db: &Transaction, chat: &ChatId) -> rusqlite::Result<Option<TurnId>> {
    let last = db.query_row("SELECT last_turn FROM chats WHERE id = ?1", [chat.as_str()], |row| row.get(0));
    Ok(last.optional()?.map(TurnId))
}

pub(super) fn load(db: &Transaction, branches: Vec<TurnId>, id: TurnId) -> rusqlite::Result<Turn> {
    let mut query =
        db.prepare_cached("SELECT message, servers, entries, outcome FROM turns WHERE id = ?1")?;
    let (Json(message), Json(servers), Json(entries), Json(outcome)) =
        query.query_row([id.as_str()], |row| row.try_into())?;
    Ok(Turn { id, message, servers, entries, outcome, branches, changes: TurnChanges::default() })
}

/// A turn that cannot be read is left out of the search.
pub(super) fn index_all(db: &Transaction) -> rusqlite::Result<()> {
    let mut all = db.prepare("SELECT seq, id FROM turns")?;
    let mut rows = all.query([])?;
    while let Some(row) = rows.next()? {
        if let Ok(turn) = load(db, Vec::new(), TurnId(row.get(1)?)) {
            search::index(db, row.get(0)?, &turn)?;
        }
    }
    Ok(())
}
