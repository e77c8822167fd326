//! Sets a damaged database aside, and copies what can still be read of it into a new one.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use levpro_catalog::DataFolder;
use rusqlite::{Connection, ErrorCode, OptionalExtension, Transaction};

use super::{MIGRATIONS, Store, failure, turns};
use crate::{Error, Notice};

/// Those that others refer to come first.
const TABLES: [&str; 5] = ["projects", "chats", "turns", "agent_sessions", "pinned_chats"];
/// So many unreadable row ids on end are taken for the end of a table.
const MAX_GAP: u32 = 100_000;
/// Closes the gaps that lost rows leave in a chat.
const MEND: &str = "
    DELETE FROM turns WHERE NOT (json_valid(message) AND json_valid(servers) AND json_valid(entries) AND json_valid(outcome));
    UPDATE turns SET parent = (SELECT id FROM turns AS earlier WHERE chat = turns.chat AND seq < turns.seq ORDER BY seq DESC)
        WHERE parent NOT IN (SELECT id FROM turns);
    UPDATE chats SET last_turn = (SELECT id FROM turns WHERE chat = chats.id ORDER BY seq DESC)
        WHERE last_turn NOT IN (SELECT id FROM turns);
    UPDATE chats SET options = '{}' WHERE NOT json_valid(options);
    DELETE FROM chats WHERE last_turn IS NULL;";

pub(super) fn is_damage(error: &rusqlite::Error) -> bool {
    match error {
        // SQLite has no checksums, so damage inside a value shows only when it is parsed.
        rusqlite::Error::FromSqlConversionFailure(_, _, cause) => {
            cause.downcast_ref::<serde_json::Error>().is_none_or(|cause| !cause.is_data())
        }
        _ => matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)),
    }
}

/// Checking the whole file would slow every start, so damage is noted here when a query meets it.
pub(super) fn damage_mark(database: &Path) -> PathBuf {
    beside(database, "-damaged")
}

/// No other process may have the database open.
pub(super) fn start_anew(data: &DataFolder) -> Result<(Store, Notice), Error> {
    let path = data.chats_db();
    let aside = data.set_aside(&path)?;
    for suffix in ["-wal", "-shm"] {
        // Most often there is none.
        let _ = fs::rename(beside(&path, suffix), beside(&aside, suffix));
    }
    fs::remove_file(damage_mark(&path)).map_err(|error| failure(&path, error))?;
    let store = Store::connect(&path)?;
    if let Err(error) = copy_rows(&store, &aside, data.root()) {
        tracing::warn!("nothing could be read from {}: {error}", aside.display());
    }
    let chats = store.chats()?.len();
    Ok((store, Notice::ChatsSalvaged { path: aside, chats }))
}

fn copy_rows(store: &Store, damaged: &Path, scratch: &Path) -> Result<(), Box<dyn std::error::Error>> {
    // From a copy, since SQLite writes to a file even to read it.
    let scratch = tempfile::tempdir_in(scratch)?;
    let copy = scratch.path().join("chats.db");
    fs::copy(damaged, &copy)?;
    let _ = fs::copy(beside(damaged, "-wal"), beside(&copy, "-wal"));
    let old = Connection::open(&copy)?;
    // Lets a file be read that is shorter than its header says.
    old.execute_batch("PRAGMA writable_schema = ON")?;
    if old.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize > MIGRATIONS.len() {
        return Err(io::Error::other("it is of a newer version").into());
    }
    Ok(store.write(|new| {
        TABLES.into_iter().try_for_each(|table| copy_table(&old, new, table))?;
        new.execute_batch(MEND)?;
        turns::index_all(new)
    })?)
}

/// A row that cannot be read, or that refers to one that could not, is passed over.
fn copy_table(old: &Connection, new: &Transaction, table: &str) -> rusqlite::Result<()> {
    let Ok(mut next) =
        old.prepare(&format!("SELECT rowid, * FROM {table} WHERE rowid > ?1 ORDER BY rowid LIMIT 1"))
    else {
        return Ok(());
    };
    let columns = next.column_count() - 1;
    let mut insert =
        new.prepare(&format!("INSERT INTO {table} VALUES ({})", vec!["?"; columns].join(", ")))?;
    let (mut last, mut gap) = (0_i64, 0);
    while gap < MAX_GAP {
        let read = |row: &rusqlite::Row| {
            let values = (1..=columns).map(|column| row.get::<_, rusqlite::types::Value>(column));
            Ok((row.get::<_, i64>(0)?, values.collect::<rusqlite::Result<Vec<_>>>()?))
        };
        match next.query_row([last], read).optional() {
            Ok(None) => break,
            Ok(Some((id, values))) if id > last => {
                let _ = insert.execute(rusqlite::params_from_iter(values));
                (last, gap) = (id, 0);
            }
            _ => (last, gap) = (last.saturating_add(1), gap + 1),
        }
    }
    Ok(())
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    OsString::from_iter([path.as_os_str(), suffix.as_ref()]).into()
}
