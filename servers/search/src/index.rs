//! A folder's index: SQLite's FTS5 over stems, and vectors. It is a cache, and can be deleted at any time.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, Result, params};

use sha2::{Digest, Sha256};

use crate::embedder::Vector;
use crate::excerpt;
use crate::listing::{File, Kind, Listing};
use crate::names::{self, Spellings};
use crate::words::{Query, Term, rarity, stems};

/// A file that has killed or stalled the indexer this often is passed over until it changes.
const MAX_ATTEMPTS: i64 = 3;
/// In place of the attempts: the file may hold print that is yet to be recognised.
pub(crate) const UNRECOGNISED: i64 = -1;
/// More than this is pasted material, and no question.
const MAX_TERMS: usize = 40;
const EARLIER_WEIGHT: f32 = 0.3;

pub struct Index(Connection);

pub struct Hit {
    pub path: String,
    pub span: Range<usize>,
    /// Higher is better.
    pub score: f32,
    /// Its nearness to the question in meaning, if both have a vector.
    pub cosine: Option<f32>,
    pub(crate) digest: i64,
}

/// How the index differs from the folder.
#[derive(Default)]
pub struct Backlog<'a> {
    pub unread: Vec<&'a File>,
    pub gone: Vec<String>,
}

impl Index {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let db = Connection::open(path)?;
        db.busy_timeout(Duration::from_secs(5))?;
        db.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;",
        )?;
        db.execute_batch(include_str!("schema.sql"))?;
        Ok(Self(db))
    }

    pub fn backlog<'a>(&self, listing: &'a Listing) -> Result<Backlog<'a>> {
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

    /// The scans and pictures that wait for their print to be recognised.
    pub fn unrecognised(&self) -> Result<HashSet<String>> {
        let mut query = self.0.prepare_cached("SELECT path FROM files WHERE attempts = ?1")?;
        query.query_map([UNRECOGNISED], |row| row.get(0))?.collect()
    }

    pub(crate) fn remove(&self, path: &str) -> Result<()> {
        self.0.prepare_cached("DELETE FROM files WHERE path = ?1")?.execute([path]).map(drop)
    }

    /// Recorded before a parser runs, since it may never return.
    pub(crate) fn note_attempt(&self, file: &File) -> Result<()> {
        let earlier = "SELECT attempts FROM files WHERE path = ?1 AND size = ?2 AND modified = ?3";
        let attempts =
            self.0.query_row(earlier, params![file.path, file.size, file.modified], |row| row.get(0));
        let attempts: i64 = attempts.optional()?.unwrap_or(0);
        self.put(file, Err("It takes too long to read."), attempts + 1)
    }

    /// `content` is the file's text, or why it has none.
    pub(crate) fn put(&self, file: &File, content: Result<&str, &str>, attempts: i64) -> Result<()> {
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
        let mut add_passage = change
            .prepare_cached("INSERT INTO passages (file, start, end, digest) VALUES (?1, ?2, ?3, ?4)")?;
        let mut add_terms =
            change.prepare_cached("INSERT INTO terms (rowid, path, body) VALUES (?1, ?2, ?3)")?;
        let terms = |text: &str| stems(text).collect::<Vec<_>>().join(" ");
        let (text, path_terms) = (content.unwrap_or_default(), terms(&file.path));
        for span in excerpt::passages(text) {
            // A table's rows mean little, and would take most of the embedder's time.
            let has_meaning = span.start == 0 || Kind::of(&file.path) != Kind::Table;
            let digest = has_meaning.then(|| digest(&text[span.clone()]));
            let passage = add_passage.insert(params![id, span.start as i64, span.end as i64, digest])?;
            add_terms.execute(params![passage, path_terms, terms(&text[span])])?;
        }
        drop((add_file, add_passage, add_terms));
        change.commit()
    }

    /// The file's text, or why it has none. `None` if it has not been read yet.
    pub fn content(&self, path: &str) -> Result<Option<Result<String, String>>> {
        let mut query = self.0.prepare_cached("SELECT text, problem FROM files WHERE path = ?1")?;
        let row: Option<(Option<String>, Option<String>)> =
            query.query_row([path], |row| row.try_into()).optional()?;
        Ok(row.map(|(text, error)| text.ok_or(error.unwrap_or_default())))
    }

    /// The first `chars` characters of a file's text.
    pub fn opening(&self, path: &str, chars: usize) -> Result<Option<String>> {
        let mut query = self.0.prepare_cached("SELECT substr(text, 1, ?2) FROM files WHERE path = ?1")?;
        Ok(query.query_row((path, chars as i64), |row| row.get(0)).optional()?.flatten())
    }

    pub fn query(&self, request: &str, earlier: &str) -> Result<Query> {
        let total: i64 = self.0.query_row("SELECT count(*) FROM passages", [], |row| row.get(0))?;
        let in_latin = self.latin_names(request)?;
        let own = stems(request).map(|stem| (in_latin.get(&stem).cloned().unwrap_or(stem), false));
        let (mut query, mut seen) = (Query::default(), HashSet::new());
        for (stem, is_earlier) in own.chain(stems(earlier).map(|stem| (stem, true))) {
            if query.terms.len() < MAX_TERMS && seen.insert(stem.clone()) {
                let holders = self.holders(&stem)?;
                let rarity = rarity(holders as usize, total as usize);
                let weight = if is_earlier { rarity * EARLIER_WEIGHT } else { rarity };
                query.terms.push(Term { stem, weight, is_earlier, is_in_folder: holders > 0 });
            }
        }
        Ok(query)
    }

    fn holders(&self, stem: &str) -> Result<i64> {
        let mut count = self.0.prepare_cached("SELECT count(*) FROM terms WHERE terms MATCH ?1")?;
        count.query_row([phrase(stem)], |row| row.get(0))
    }

    /// The request's Cyrillic names that the folder has only in Latin letters, and their stems there.
    fn latin_names(&self, request: &str) -> Result<HashMap<String, String>> {
        let mut missing = Vec::new();
        for name in names::in_request(request).take(MAX_TERMS) {
            if self.holders(&name)? == 0 {
                missing.push(name);
            }
        }
        if missing.is_empty() {
            return Ok(HashMap::new());
        }
        let mut latin =
            self.0.prepare_cached("SELECT term FROM vocabulary WHERE term BETWEEN 'a' AND '{'")?;
        let spellings = Spellings::new(latin.query_map([], |row| row.get(0))?.collect::<Result<_>>()?);
        Ok(missing.iter().filter_map(|name| Some((name.clone(), spellings.of(name)?.to_owned()))).collect())
    }

    /// The best passages first.
    pub(crate) fn search(&self, query: &Query, limit: usize) -> Result<Vec<Hit>> {
        // FTS5 has no weights for terms, but it counts a term as often as it is given.
        let has_earlier = query.terms.iter().any(|term| term.is_earlier);
        let repeats = |term: &Term| if has_earlier && !term.is_earlier { 3 } else { 1 };
        let phrases: Vec<_> =
            query.terms.iter().flat_map(|term| vec![phrase(&term.stem); repeats(term)]).collect();
        if phrases.is_empty() {
            return Ok(Vec::new());
        }
        let mut search = self.0.prepare_cached(
            "SELECT files.path, start, end, -best.rank, digest
             FROM (SELECT rowid, rank FROM terms WHERE terms MATCH ?1 ORDER BY rank LIMIT ?2) AS best
             JOIN passages ON passages.id = best.rowid JOIN files ON files.id = file ORDER BY best.rank",
        )?;
        search.query_map(params![phrases.join(" OR "), limit as i64], hit)?.collect()
    }

    /// Each file that has no text, and why.
    pub(crate) fn failures(&self) -> Result<Vec<(String, String)>> {
        let mut query = self
            .0
            .prepare_cached("SELECT path, problem FROM files WHERE problem IS NOT NULL ORDER BY path")?;
        query.query_map([], |row| row.try_into())?.collect()
    }

    pub(crate) fn passages_with(&self, digest: i64, limit: usize) -> Result<Vec<Hit>> {
        let mut query = self.0.prepare_cached(
            "SELECT path, start, end, 0.0, digest FROM passages JOIN files ON files.id = file WHERE digest = ?1 LIMIT ?2",
        )?;
        query.query_map([digest, limit as i64], hit)?.collect()
    }

    /// The digests that have no vector. The beginnings of all files come before the depths of any.
    pub fn unembedded(&self) -> Result<Vec<i64>> {
        let mut query = self.0.prepare_cached(
            "SELECT digest FROM passages WHERE digest IS NOT NULL AND digest NOT IN (SELECT digest FROM vectors)
             GROUP BY digest ORDER BY min(start) / 8192, min(id)",
        )?;
        query.query_map([], |row| row.get(0))?.collect()
    }

    pub(crate) fn put_vector(&self, digest: i64, vector: &Vector) -> Result<()> {
        let mut add =
            self.0.prepare_cached("INSERT OR IGNORE INTO vectors (digest, vector) VALUES (?1, ?2)")?;
        add.execute(params![digest, vector.to_bytes()]).map(drop)
    }

    pub(crate) fn drop_unused_vectors(&self) -> Result<()> {
        self.0.execute_batch(
            "DELETE FROM vectors WHERE NOT EXISTS (SELECT 1 FROM passages WHERE digest = vectors.digest)",
        )
    }

    /// `visit` gets each one's id and digest too.
    pub(crate) fn vectors_after(&self, id: i64, mut visit: impl FnMut(i64, i64, Vector)) -> Result<()> {
        let mut query =
            self.0.prepare_cached("SELECT id, digest, vector FROM vectors WHERE id > ?1 ORDER BY id")?;
        let mut rows = query.query([id])?;
        while let Some(row) = rows.next()? {
            visit(row.get(0)?, row.get(1)?, Vector::from_bytes(row.get_ref(2)?.as_blob()?));
        }
        Ok(())
    }
}

fn hit(row: &rusqlite::Row) -> Result<Hit> {
    let (path, start, end, score, digest): (String, u32, u32, f32, Option<i64>) = row.try_into()?;
    Ok(Hit { path, span: start as usize..end as usize, score, cosine: None, digest: digest.unwrap_or(0) })
}

fn digest(text: &str) -> i64 {
    Sha256::digest(text.trim()).iter().take(8).fold(0, |digest, byte| digest << 8 | i64::from(*byte))
}

/// A stem has only letters and digits, so quotes are enough to keep it from being an operator.
fn phrase(stem: &str) -> String {
    format!("\"{stem}\"")
}
