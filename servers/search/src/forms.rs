//! A model's replies to the forms on a project's files. With them, a job that is stopped or repeated reads only what is new.

use rusqlite::{Connection, OptionalExtension};

use crate::{Error, IndexFolder};

/// The oldest give way. It is the fields of about 40,000 documents.
const MAX_REPLIES: i64 = 200_000;

pub struct FormCache(Connection);

impl FormCache {
    /// It holds what the files say, so it lies with their index, and goes with it.
    pub fn open(folder: &IndexFolder) -> Result<Self, Error> {
        let open = || {
            let db = Connection::open(folder.forms_file()?)?;
            db.execute_batch(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
                 CREATE TABLE IF NOT EXISTS replies (form TEXT UNIQUE NOT NULL, reply TEXT NOT NULL) STRICT;",
            )?;
            db.execute(
                "DELETE FROM replies WHERE rowid <= (SELECT max(rowid) FROM replies) - ?1",
                [MAX_REPLIES],
            )?;
            Ok(Self(db))
        };
        open().inspect_err(|error| folder.recover_from(error))
    }

    /// `form` is a digest of the model and of all that it was asked.
    pub fn get(&self, form: &str) -> Result<Option<String>, Error> {
        let mut query = self.0.prepare_cached("SELECT reply FROM replies WHERE form = ?1")?;
        Ok(query.query_row([form], |row| row.get(0)).optional()?)
    }

    pub fn put(&self, form: &str, reply: &str) -> Result<(), Error> {
        self.0.prepare_cached("REPLACE INTO replies VALUES (?1, ?2)")?.execute([form, reply])?;
        Ok(())
    }
}
