//! The folders that were opened. Their paths are valid Unicode: opening checks that.

use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use rusqlite::params;

use super::Store;
use crate::Error;

impl Store {
    pub(crate) fn touch_project(&self, path: &Path, now: DateTime<Utc>) -> Result<(), Error> {
        let sql = "INSERT INTO projects (path, opened_at) VALUES (?1, ?2)
                   ON CONFLICT (path) DO UPDATE SET opened_at = ?2";
        self.write(|db| db.execute(sql, params![path.to_string_lossy(), now.timestamp_millis()]).map(drop))
    }

    pub(crate) fn projects(&self) -> Result<Vec<PathBuf>, Error> {
        self.read(|db| {
            db.prepare_cached("SELECT path FROM projects ORDER BY opened_at DESC, id DESC")?
                .query_map([], |row| row.get::<_, String>(0).map(PathBuf::from))?
                .collect()
        })
    }

    /// Its chats go with it.
    pub(crate) fn delete_project(&self, path: &Path) -> Result<(), Error> {
        self.write(|db| {
            db.execute("DELETE FROM projects WHERE path = ?1", [path.to_string_lossy()]).map(drop)
        })
    }

    /// Hands the chats of `from` to the project `to`, and forgets `from`.
    pub(crate) fn merge_projects(&self, from: &Path, to: &Path) -> Result<(), Error> {
        let paths = [from.to_string_lossy(), to.to_string_lossy()];
        self.write(|db| {
            db.execute(
                "UPDATE chats SET project = (SELECT id FROM projects WHERE path = ?2)
                 WHERE project = (SELECT id FROM projects WHERE path = ?1)",
                paths.clone(),
            )?;
            db.execute("DELETE FROM projects WHERE path = ?1 AND path != ?2", paths).map(drop)
        })
    }
}
