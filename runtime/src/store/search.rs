//! Full-text search over what users and models said.

use std::collections::HashSet;

use rusqlite::{Transaction, params};

use super::Store;
use super::chats::{CHATS, SUMMARY, summary};
use crate::{Problem, SearchHit, Turn, TurnId};

const MAX_CHATS: usize = 50;
/// Bounds the work for a word that stands in nearly every message.
const MAX_TURNS: u32 = 2000;

impl Store {
    /// The newest matching turn of each chat, then chats that match by title alone.
    pub(crate) fn search(&self, text: &str) -> Result<Vec<SearchHit>, Problem> {
        let Some(query) = prefix_query(text) else { return Ok(Vec::new()) };
        self.read(|db| {
            let mut hits = matching_turns(db, &query)?;
            for hit in matching_titles(db, text)? {
                if hits.len() < MAX_CHATS && hits.iter().all(|known| known.chat.id != hit.chat.id) {
                    hits.push(hit);
                }
            }
            Ok(hits)
        })
    }
}

pub(super) fn index(db: &Transaction, seq: i64, turn: &Turn) -> rusqlite::Result<()> {
    let text = format!("{}\n{}", turn.message.text, turn.reply());
    db.prepare_cached("INSERT OR REPLACE INTO turn_words (rowid, text) VALUES (?1, ?2)")?
        .execute(params![seq, without_yo(&text)])
        .map(drop)
}

fn matching_turns(db: &Transaction, query: &str) -> rusqlite::Result<Vec<SearchHit>> {
    let mut matches = db.prepare_cached(&format!(
        "SELECT {SUMMARY}, turns.id, turns.seq FROM {CHATS} JOIN turns ON turns.chat = chats.id
         WHERE turns.seq IN (SELECT rowid FROM turn_words(?1) ORDER BY rowid DESC LIMIT {MAX_TURNS})
         ORDER BY turns.seq DESC"
    ))?;
    let mut excerpt = db.prepare_cached(
        "SELECT snippet(turn_words, 0, '', '', '…', 14) FROM turn_words(?1) WHERE rowid = ?2",
    )?;
    let (mut hits, mut seen) = (Vec::new(), HashSet::new());
    let mut rows = matches.query([query])?;
    while hits.len() < MAX_CHATS
        && let Some(row) = rows.next()?
    {
        let chat = summary(row)?;
        if seen.insert(chat.id.clone()) {
            let words: String = excerpt.query_row(params![query, row.get::<_, i64>(5)?], |row| row.get(0))?;
            let excerpt = words.split_whitespace().collect::<Vec<_>>().join(" ");
            hits.push(SearchHit { chat, turn: TurnId(row.get(4)?), excerpt });
        }
    }
    Ok(hits)
}

/// Compared here, because SQLite's own `LIKE` folds the case of ASCII letters only.
fn matching_titles(db: &Transaction, text: &str) -> rusqlite::Result<Vec<SearchHit>> {
    let fold = |text: &str| without_yo(&text.trim().to_lowercase());
    let wanted = fold(text);
    let mut chats =
        db.prepare_cached(&format!("SELECT {SUMMARY}, last_turn FROM {CHATS} ORDER BY updated_at DESC"))?;
    let all = chats
        .query_map([], |row| {
            Ok(SearchHit { chat: summary(row)?, turn: TurnId(row.get(4)?), excerpt: String::new() })
        })?
        .collect::<rusqlite::Result<Vec<_>>>()?;
    Ok(all.into_iter().filter(|hit| fold(&hit.chat.title).contains(&wanted)).collect())
}

/// Every word must begin a word of the turn. Quoting keeps FTS5's operators out of the user's text.
fn prefix_query(text: &str) -> Option<String> {
    let text = without_yo(text);
    let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    Some(words.map(|word| format!("\"{word}\"*")).collect::<Vec<_>>().join(" "))
        .filter(|query| !query.is_empty())
}

/// Russians write ё and е interchangeably, and FTS5 drops the marks of Latin letters only.
fn without_yo(text: &str) -> String {
    text.replace('ё', "е").replace('Ё', "Е")
}
