//! A folder's full-text index: SQLite's FTS5 over stems. It is a cache, and can be deleted at any time.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, Result, params};

use super::excerpt;
use super::listing::{File, Listing};
use crate::words::{Query, Term, rarity, stems};

/// A file that has killed or stalled the indexer this often is passed over until it changes.
const MAX_ATTEMPTS: i64 = 3;
/// More than this is pasted material, and no question.
const MAX_TERMS: usize = 40;
const EARLIER_WEIGHT: f32 = 0.3;

pub(super) struct Index(Connection);

pub(super) struct Hit {
    pub(super) path: String,
    pub(super) span: Range<usize>,
    /// BM25: higher is better.
    pub(super) score: f32,
}

/// How the index differs from the folder.
#[derive(Default)]
pub(super) struct Backlog<'a> {
    pub(super) unread: Vec<&'a File>,
    pub(super) gone: Vec<String>,
}

impl Index {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let db = Connection::open(path)?;
        db.busy_timeout(Duration::from_secs(5))?;
        db.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;",
        )?;
        db.execute_batch(include_str!("schema.sql"))?;
        Ok(Self(db))
    }

    pub(super) fn backlog<'a>(&self, listing: &'a Listing) -> Result<Backlog<'a>> {
        let mut all = self.0.prepare("SELECT path, size, modified, attempts FROM files")?;
        let rows = all.query_map([], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?, row.get(3)?))))?;
        let mut known: HashMap<String, (i64, i64, i64)> = rows.collect::<Result<_>>()?;
        let mut unread = Vec::new();
        for file in &listing.files {
            let is_current = known.remove(&file.path).is_some_and(|(size, modified, attempts)| {
                (size, modified) == (file.size, file.modified) && !(1..MAX_ATTEMPTS).contains(&attempts)
            });
            if !is_current {
                unread.push(file);
            }
        }
        Ok(Backlog { unread, gone: known.into_keys().collect() })
    }

    pub(super) fn remove(&self, path: &str) -> Result<()> {
        self.0.prepare_cached("DELETE FROM files WHERE path = ?1")?.execute([path]).map(drop)
    }

    /// Recorded before a parser runs, since it may never return.
    pub(super) fn note_attempt(&self, file: &File) -> Result<()> {
        let earlier = "SELECT attempts FROM files WHERE path = ?1 AND size = ?2 AND modified = ?3";
        let attempts =
            self.0.query_row(earlier, params![file.path, file.size, file.modified], |row| row.get(0));
        let attempts: i64 = attempts.optional()?.unwrap_or(0);
        self.put(file, Err("It takes too long to read."), attempts + 1)
    }

    /// `content` is the file's text, or why it has none.
    pub(super) fn put(&self, file: &File, content: Result<&str, &str>, attempts: i64) -> Result<()> {
        let change = self.0.unchecked_transaction()?;
        self.remove(&file.path)?;
        let mut add_file = change.prepare_cached(
            "INSERT INTO files (path, size, modified, attempts, problem, text) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
        )?;
        let id = add_file.insert(params![
            file.path,
            file.size,
            file.modified,
            attempts,
            content.err(),
            content.ok()
        ])?;
        let mut add_passage =
            change.prepare_cached("INSERT INTO passages (file, start, end) VALUES (?1, ?2, ?3)")?;
        let mut add_terms =
            change.prepare_cached("INSERT INTO terms (rowid, path, body) VALUES (?1, ?2, ?3)")?;
        let terms = |text: &str| stems(text).collect::<Vec<_>>().join(" ");
        let (text, path_terms) = (content.unwrap_or_default(), terms(&file.path));
        for span in excerpt::passages(text) {
            let passage = add_passage.insert(params![id, span.start as i64, span.end as i64])?;
            add_terms.execute(params![passage, path_terms, terms(&text[span])])?;
        }
        drop((add_file, add_passage, add_terms));
        change.commit()
    }

    /// The file's text, or why it has none. `None` if it has not been read yet.
    pub(super) fn content(&self, path: &str) -> Result<Option<Result<String, String>>> {
        let mut query = self.0.prepare_cached("SELECT text, problem FROM files WHERE path = ?1")?;
        let row: Option<(Option<String>, Option<String>)> =
            query.query_row([path], |row| row.try_into()).optional()?;
        Ok(row.map(|(text, error)| text.ok_or(error.unwrap_or_default())))
    }

    pub(super) fn query(&self, request: &str, earlier: &str) -> Result<Query> {
        let total: i64 = self.0.query_row("SELECT count(*) FROM passages", [], |row| row.get(0))?;
        let mut count = self.0.prepare_cached("SELECT count(*) FROM terms WHERE terms MATCH ?1")?;
        let own = stems(request).map(|stem| (stem, false));
        let (mut query, mut seen) = (Query::default(), HashSet::new());
        for (stem, is_earlier) in own.chain(stems(earlier).map(|stem| (stem, true))) {
            if query.terms.len() < MAX_TERMS && seen.insert(stem.clone()) {
                let holders: i64 = count.query_row([phrase(&stem)], |row| row.get(0))?;
                let rarity = rarity(holders as usize, total as usize);
                let weight = if is_earlier { rarity * EARLIER_WEIGHT } else { rarity };
                query.terms.push(Term { stem, weight, is_earlier });
            }
        }
        Ok(query)
    }

    /// The best passages first.
    pub(super) fn search(&self, query: &Query, limit: u32) -> Result<Vec<Hit>> {
        // FTS5 has no weights for terms, but it counts a term as often as it is given.
        let has_earlier = query.terms.iter().any(|term| term.is_earlier);
        let repeats = |term: &Term| if has_earlier && !term.is_earlier { 3 } else { 1 };
        let phrases: Vec<_> =
            query.terms.iter().flat_map(|term| vec![phrase(&term.stem); repeats(term)]).collect();
        if phrases.is_empty() {
            return Ok(Vec::new());
        }
        let mut search = self.0.prepare_cached(
            "SELECT files.path, start, end, -best.rank
             FROM (SELECT rowid, rank FROM terms WHERE terms MATCH ?1 ORDER BY rank LIMIT ?2) AS best
             JOIN passages ON passages.id = best.rowid JOIN files ON files.id = file ORDER BY best.rank",
        )?;
        let hits = search.query_map(params![phrases.join(" OR "), limit], |row| {
            let (start, end): (u32, u32) = (row.get(1)?, row.get(2)?);
            Ok(Hit { path: row.get(0)?, span: start as usize..end as usize, score: row.get(3)? })
        })?;
        hits.collect()
    }
}

/// A stem has only letters and digits, so quotes are enough to keep it from being an operator.
fn phrase(stem: &str) -> String {
    format!("\"{stem}\"")
}
