//! Full-text search over what users and models said.

use std::collections::HashSet;

use rusqlite::{Transaction, params};

use super::Store;
use super::chats::{CHATS, SUMMARY, summary};
use crate::{Error, SearchHit, Turn, TurnId};

const MAX_CHATS: usize = 50;
/// Bounds the work for a word that stands in nearly every message.
const MAX_TURNS: u32 = 2000;
const EXCERPT_WORDS: usize = 14;
const WORDS_BEFORE_MATCH: usize = 3;

impl Store {
    /// The newest matching turn of each chat, then chats that match by title alone.
    pub(crate) fn search(&self, text: &str) -> Result<Vec<SearchHit>, Error> {
        let wanted = fold(text);
        let terms: Vec<_> = words(&wanted).collect();
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        self.read(|db| {
            let mut hits = matching_turns(db, &terms)?;
            for hit in matching_titles(db, wanted.trim())? {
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

fn matching_turns(db: &Transaction, terms: &[&str]) -> rusqlite::Result<Vec<SearchHit>> {
    let mut matches = db.prepare_cached(&format!(
        "SELECT {SUMMARY}, turns.id, turns.seq FROM {CHATS} JOIN turns ON turns.chat = chats.id
         WHERE turns.seq IN (SELECT rowid FROM turn_words(?1) ORDER BY rowid DESC LIMIT {MAX_TURNS})
         ORDER BY turns.seq DESC"
    ))?;
    let mut text_of = db.prepare_cached("SELECT text FROM turn_words WHERE rowid = ?1")?;
    let (mut hits, mut seen) = (Vec::new(), HashSet::new());
    let mut rows = matches.query([prefix_query(terms)])?;
    while hits.len() < MAX_CHATS
        && let Some(row) = rows.next()?
    {
        let chat = summary(row)?;
        if seen.insert(chat.id.clone()) {
            let text: String = text_of.query_row([row.get::<_, i64>(7)?], |row| row.get(0))?;
            hits.push(SearchHit { chat, turn: TurnId(row.get(6)?), excerpt: excerpt(&text, terms) });
        }
    }
    Ok(hits)
}

/// Compared here, because SQLite's own `LIKE` folds the case of ASCII letters only.
fn matching_titles(db: &Transaction, wanted: &str) -> rusqlite::Result<Vec<SearchHit>> {
    let mut chats =
        db.prepare_cached(&format!("SELECT {SUMMARY}, last_turn FROM {CHATS} ORDER BY updated_at DESC"))?;
    let all = chats
        .query_map([], |row| {
            Ok(SearchHit { chat: summary(row)?, turn: TurnId(row.get(6)?), excerpt: String::new() })
        })?
        .collect::<rusqlite::Result<Vec<_>>>()?;
    Ok(all.into_iter().filter(|hit| fold(&hit.chat.title).contains(wanted)).collect())
}

/// Every term must begin a word of the turn. Quoting keeps FTS5's operators out of the user's text.
fn prefix_query(terms: &[&str]) -> String {
    terms.iter().map(|term| format!("\"{term}\"*")).collect::<Vec<_>>().join(" ")
}

/// FTS5's own `snippet` would run the whole query again for each hit.
fn excerpt(text: &str, terms: &[&str]) -> String {
    let matches =
        |piece: &&str| words(&fold(piece)).any(|word| terms.iter().any(|term| word.starts_with(term)));
    let pieces: Vec<_> = text.split_whitespace().collect();
    let start = pieces.iter().position(matches).unwrap_or(0).saturating_sub(WORDS_BEFORE_MATCH);
    let end = pieces.len().min(start + EXCERPT_WORDS);
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", ellipsis(start > 0), pieces[start..end].join(" "), ellipsis(end < pieces.len()))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn fold(text: &str) -> String {
    // Lowered, İ gains a combining dot, which would split its word.
    without_yo(&text.to_lowercase()).replace('\u{307}', "")
}

/// Russians write ё and е interchangeably, and FTS5 drops the marks of Latin letters only.
fn without_yo(text: &str) -> String {
    text.replace('ё', "е").replace('Ё', "Е")
}

#[cfg(test)]
mod tests {
    use super::excerpt;

    #[test]
    fn an_excerpt_starts_just_before_the_match() {
        assert_eq!(excerpt("Сварите\n«Борщ».", &["бор"]), "Сварите «Борщ».");
        let text = format!("a b c d abeam (Beam){}", " x".repeat(20));
        assert_eq!(excerpt(&text, &["z", "bea"]), format!("…c d abeam (Beam){}…", " x".repeat(10)));
    }
}
