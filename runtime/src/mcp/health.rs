//! What last went wrong with each server, and how long one that keeps failing is left alone.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use chrono::{DateTime, TimeDelta, Utc};
use levpro_catalog::{DataFolder, ServerEntry, is_built_in};

use super::ConnectionError;
use crate::process_log::ServerLog;
use crate::sync::Locked;

/// After each further failure in a row.
const PAUSES_IN_SECONDS: [i64; 5] = [0, 5, 20, 60, 300];
/// A server that ran for this long starts with a clean record.
const STEADY_RUN: TimeDelta = TimeDelta::seconds(60);

pub(crate) struct Health {
    data: DataFolder,
    streaks: Mutex<HashMap<String, Streak>>,
}

struct Streak {
    entry: ServerEntry,
    failures: usize,
    ended_at: DateTime<Utc>,
    fault: ConnectionError,
}

impl Health {
    pub(super) fn new(data: DataFolder) -> Self {
        Self { data, streaks: Mutex::default() }
    }

    /// Kept on disk, so that `levpro servers list` tells what the window met.
    pub(crate) fn last_fault(&self, id: &str) -> Option<ConnectionError> {
        serde_json::from_slice(&fs::read(self.path(id)).ok()?).ok()
    }

    /// Failing to keep it is not worth another error.
    pub(crate) fn note(&self, id: &str, fault: Option<&ConnectionError>) {
        let Some(fault) = fault else { return drop(fs::remove_file(self.path(id))) };
        let _ = self.data.write_if_changed(self.path(id), serde_json::json!(fault).to_string());
        ServerLog::new(&self.data, id).write(fault.message.lines().next().unwrap_or_default());
    }

    /// The user has changed something, or asks for a try now.
    pub(crate) fn reset_backoff(&self, id: &str) {
        self.streaks.locked().remove(id);
        self.note(id, None);
    }

    /// `ran_for` is missing if it never started.
    pub(super) fn failed(
        &self,
        id: &str,
        entry: &ServerEntry,
        fault: ConnectionError,
        ran_for: Option<TimeDelta>,
        now: DateTime<Utc>,
    ) {
        self.note(id, Some(&fault));
        // Ours start in milliseconds, and a sign-in may be done at any moment.
        if is_built_in(id) || fault.challenge.is_some() {
            return;
        }
        let mut streaks = self.streaks.locked();
        let earlier = streaks.get(id).filter(|streak| streak.entry == *entry && ran_for < Some(STEADY_RUN));
        // One crash is restarted at once. A failed start may have held the turn up for a minute.
        let failures = earlier.map_or(usize::from(ran_for.is_none()), |streak| streak.failures + 1);
        streaks.insert(id.to_owned(), Streak { entry: entry.clone(), failures, ended_at: now, fault });
    }

    /// Fails with the last fault while the pause after it lasts.
    pub(super) fn may_start(
        &self,
        id: &str,
        entry: &ServerEntry,
        now: DateTime<Utc>,
    ) -> Result<(), ConnectionError> {
        let streaks = self.streaks.locked();
        let Some(streak) = streaks.get(id).filter(|streak| streak.entry == *entry) else { return Ok(()) };
        let pause = PAUSES_IN_SECONDS[streak.failures.min(PAUSES_IN_SECONDS.len() - 1)];
        match (now - streak.ended_at).num_seconds() {
            waited if (0..pause).contains(&waited) => Err(streak.fault.clone().reworded(|cause| {
                format!("{cause}\nIt is left alone for {} s more. Test it to try at once.", pause - waited)
            })),
            _ => Ok(()),
        }
    }

    fn path(&self, id: &str) -> PathBuf {
        self.data.cache().join("faults").join(format!("{id}.json"))
    }
}
