//! The turns that lead up to a turn. The latest answer is kept, so a long chat is not parsed again for each message.

use std::collections::HashSet;
use std::sync::Arc;

use rusqlite::{OptionalExtension, Transaction};

use super::Store;
use super::turns::load;
use crate::sync::Locked;
use crate::{Error, Turn, TurnId};

#[derive(Default)]
pub(super) struct AncestorCache {
    /// SQLite changes it whenever another process writes.
    data_version: i64,
    turns: Arc<Vec<Turn>>,
}

impl Store {
    /// Oldest first, and without their siblings.
    pub(crate) fn ancestors(&self, turn: &TurnId) -> Result<Arc<Vec<Turn>>, Error> {
        self.read(|db| {
            let data_version = db.pragma_query_value(None, "data_version", |row| row.get(0))?;
            let cache = &mut *self.ancestor_cache.locked();
            if cache.data_version != data_version {
                *cache = AncestorCache { data_version, turns: Arc::default() };
            }
            let last_cached = cache.turns.last().map(|turn| turn.id.clone());

            // In a damaged file, the parents may form a circle.
            let (mut newer, mut seen) = (Vec::new(), HashSet::new());
            let mut next = parent(db, turn)?;
            while let Some(id) =
                next.take_if(|id| Some(&*id) != last_cached.as_ref() && seen.insert(id.clone()))
            {
                next = parent(db, &id)?;
                newer.push(load(db, Vec::new(), id)?);
            }
            if next != last_cached {
                cache.turns = Arc::default();
            }
            Arc::make_mut(&mut cache.turns).extend(newer.into_iter().rev());
            Ok(cache.turns.clone())
        })
    }

    /// For a turn that this process is writing.
    pub(super) fn uncache(&self, turn: &TurnId) {
        let mut cache = self.ancestor_cache.locked();
        if cache.turns.iter().any(|cached| cached.id == *turn) {
            *cache = AncestorCache::default();
        }
    }
}

fn parent(db: &Transaction, turn: &TurnId) -> rusqlite::Result<Option<TurnId>> {
    let mut query = db.prepare_cached("SELECT parent FROM turns WHERE id = ?1")?;
    let parent: Option<Option<String>> = query.query_row([turn.as_str()], |row| row.get(0)).optional()?;
    Ok(parent.flatten().map(TurnId))
}

#[cfg(test)]
mod tests {
    use chrono::DateTime;
    use levpro_catalog::DataFolder;

    use super::*;
    use crate::{Chat, ChatId, ChatOptions, ChatSummary, Entry, UserMessage};

    fn add(store: &Store, chat: &ChatId, parent: Option<&Turn>, text: &str) -> Turn {
        let message =
            UserMessage { text: text.into(), attachments: Vec::new(), sent_at: DateTime::default() };
        let summary = ChatSummary {
            is_pinned: false,
            id: chat.clone(),
            title: "Chat".into(),
            project: None,
            parent: None,
            updated_at: DateTime::default(),
        };
        let turn = Turn::new(message);
        let turns = parent.into_iter().chain([&turn]).cloned().collect();
        store.add_last_turn(&Chat { summary, options: ChatOptions::default(), turns }).unwrap();
        turn
    }

    fn said_before(store: &Store, turn: &Turn) -> String {
        let turns = store.ancestors(&turn.id).unwrap();
        turns.iter().map(|turn| turn.message.text.clone() + &turn.reply()).collect()
    }

    #[test]
    fn only_new_turns_are_read_until_a_write_or_another_branch_outdates_the_rest() {
        let folder = tempfile::tempdir().unwrap();
        let data = DataFolder::open(folder.path()).unwrap();
        let (store, other_process) = (Store::open(&data).unwrap().0, Store::open(&data).unwrap().0);
        let chat = ChatId::random();
        let mut a = add(&store, &chat, None, "a");
        let b = add(&store, &chat, Some(&a), "b");
        let c = add(&store, &chat, Some(&b), "c");
        let sibling = add(&store, &chat, Some(&a), "x");
        assert_eq!(said_before(&store, &c), "ab");
        assert_eq!(said_before(&store, &a), "");
        assert_eq!(said_before(&store, &sibling), "a");

        a.entries.push(Entry::Text("1".into()));
        store.save_turn(&a).unwrap();
        assert_eq!(said_before(&store, &b), "a1");
        a.entries = vec![Entry::Text("2".into())];
        other_process.save_turn(&a).unwrap();
        assert_eq!(said_before(&store, &b), "a2");

        let spoil = "UPDATE turns SET entries = 'unreadable' WHERE id = ?1";
        store.write(|db| db.execute(spoil, [a.id.as_str()])).unwrap();
        assert_eq!(said_before(&store, &c), "a2b");
    }
}
