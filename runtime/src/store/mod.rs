//! Projects and chats in SQLite, shared by every process that uses the data folder.

mod ancestors;
mod chats;
mod projects;
mod salvage;
mod search;
mod sessions;
mod turns;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use levpro_catalog::{DataFolder, FolderLock};
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, ToSql, Transaction, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::ancestors::AncestorCache;
pub(crate) use self::sessions::{SessionKey, SessionRecord};
use crate::sync::Locked;
use crate::{Error, ErrorKind, Notice};

/// Step `n` takes a database from version `n` to the next. Released steps never change.
const MIGRATIONS: [&str; 4] = [
    include_str!("schema.sql"),
    "-- Turns have new kinds of entry, which an older release would take for damage.",
    "CREATE TABLE pinned_chats (chat TEXT PRIMARY KEY REFERENCES chats ON DELETE CASCADE) STRICT;",
    "-- A turn may keep its job, which an older release would take for damage.",
];
const IN_USE: &str = "chats";
const WAIT_FOR_OTHER_PROCESSES: Duration = Duration::from_secs(10);

pub(crate) struct Store {
    path: PathBuf,
    connection: Mutex<Connection>,
    /// Never held while waiting for the connection.
    ancestor_cache: Mutex<AncestorCache>,
    /// Keeps other processes from setting the file aside while it is open.
    _in_use: Option<FolderLock>,
}

impl Store {
    /// With a notice if it was damaged, and had to be made anew.
    pub(crate) fn open(data: &DataFolder) -> Result<(Self, Option<Notice>), Error> {
        // SQLite does not wait for others when it switches to WAL.
        let _lock = data.lock()?;
        let path = data.chats_db();
        let opened = Self::connect(&path).and_then(|store| store.chats().map(|_| store));
        let (store, notice) = if salvage::damage_mark(&path).exists() && data.try_lock(IN_USE)?.is_some() {
            drop(opened);
            salvage::start_anew(data).map(|(store, notice)| (store, Some(notice)))?
        } else {
            (opened?, None)
        };
        Ok((Self { _in_use: Some(data.share_lock(IN_USE)?), ..store }, notice))
    }

    fn connect(path: &Path) -> Result<Self, Error> {
        // Made here to be private. SQLite gives its side files the mode of the main one.
        if !path.exists() {
            // It would be that of a file which the user has taken away.
            let _ = std::fs::remove_file(salvage::damage_mark(path));
            let made = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path));
            made.and_then(|file| Ok(file.persist(path)?)).map_err(|error| failure(path, error))?;
        }
        let connection = connect(path).map_err(|error| query_failure(path, error))?;
        let store = Self {
            path: path.to_owned(),
            connection: Mutex::new(connection),
            ancestor_cache: Mutex::default(),
            _in_use: None,
        };
        store.migrate()?;
        if cfg!(windows) {
            // The first release kept `\\?\` before a project's drive.
            let strip = r"UPDATE OR IGNORE projects SET path = substr(path, 5) WHERE path GLOB '\\[?]\?:*'";
            store.write(|db| db.execute(strip, []))?;
        }
        Ok(store)
    }

    fn migrate(&self) -> Result<(), Error> {
        let version: u32 = self.read(|db| db.pragma_query_value(None, "user_version", |row| row.get(0)))?;
        let Some(steps) = MIGRATIONS.get(version as usize..) else {
            return Err(ErrorKind::Storage.because(format!(
                "{} was written by a newer LevPro Desktop and was left as it is. Update this copy.",
                self.path.display()
            )));
        };
        for (step, reached) in steps.iter().zip(version + 1..) {
            self.write(|db| {
                db.execute_batch(step)?;
                db.pragma_update(None, "user_version", reached)
            })?;
        }
        Ok(())
    }

    fn read<T>(&self, query: impl FnOnce(&Transaction) -> rusqlite::Result<T>) -> Result<T, Error> {
        self.transact(TransactionBehavior::Deferred, query)
    }

    fn write<T>(&self, change: impl FnOnce(&Transaction) -> rusqlite::Result<T>) -> Result<T, Error> {
        self.transact(TransactionBehavior::Immediate, change)
    }

    fn transact<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Transaction) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        let mut connection = self.connection.locked();
        let outcome = connection.transaction_with_behavior(behavior).and_then(|transaction| {
            let value = work(&transaction)?;
            transaction.commit().map(|()| value)
        });
        outcome.map_err(|error| query_failure(&self.path, error))
    }
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(WAIT_FOR_OTHER_PROCESSES)?;
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;
         PRAGMA secure_delete = ON;",
    )?;
    Ok(connection)
}

fn query_failure(path: &Path, error: rusqlite::Error) -> Error {
    if !salvage::is_damage(&error) || std::fs::write(salvage::damage_mark(path), "").is_err() {
        return failure(path, error);
    }
    ErrorKind::Storage.because(format!(
        "{} is damaged. Close LevPro Desktop everywhere and start it again: the file is then set aside, \
         and the chats that can still be read are kept.",
        path.display()
    ))
}

fn failure(path: &Path, error: impl std::fmt::Display) -> Error {
    ErrorKind::Storage.because(format!(
        "The chats in {} cannot be used: {error}. Check that the disk has room and the folder is writable.",
        path.display()
    ))
}

/// A value that is kept in a text column as JSON.
struct Json<T>(T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        let text = serde_json::to_string(&self.0);
        text.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?.to_sql(column)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}
