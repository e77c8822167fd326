//! Ends a run on a copy of the workspace. The host decides what becomes of the changes.

use levpro_workspace::jail::Outcome;
use levpro_workspace::{Findings, WorkingCopy};
use rmcp::model::MetaObject;

use crate::media;
use crate::wording::first_few;

/// In a call's `_meta`: the host can apply a proposal.
pub(super) const REQUEST: &str = "levpro/propose";
/// In the result's `_meta`.
const PROPOSAL: &str = "levpro/proposal";
const NO_CHANGE: &str = "No file was changed.";

#[derive(Default)]
pub(super) struct Proposed {
    pub(super) meta: Option<MetaObject>,
    pub(super) has_changes: bool,
    /// Set when the code ran well, but what it did cannot be proposed.
    pub(super) is_refused: bool,
    /// The proposed files that are in the sandbox too.
    pub(super) kept: Vec<String>,
    pub(super) note: String,
}

pub(super) fn conclude(copy: WorkingCopy, outcome: &Outcome) -> Proposed {
    if !outcome.succeeded() {
        return Proposed { note: NO_CHANGE.to_owned(), ..Proposed::default() };
    }
    let refused = |why: String| Proposed {
        is_refused: true,
        note: format!("{why}\n{NO_CHANGE}"),
        ..Proposed::default()
    };
    let is_picture = |path: &str| media::mime_type(path).is_some_and(|mime| mime.starts_with("image/"));
    let Findings { proposal, kept, left_out } = match copy.finish(is_picture) {
        Ok(findings) => findings,
        Err(error) => return refused(error.to_string()),
    };
    let meta = match serde_json::to_value(&proposal) {
        Ok(value) => MetaObject([(PROPOSAL.to_owned(), value)].into_iter().collect()),
        Err(error) => return refused(format!("The changes cannot be described: {error}.")),
    };
    let mut note = String::new();
    if !left_out.is_empty() {
        note = format!(
            "Code cannot make, replace or delete links, special files, or ignored or huge folders. Left out: {}",
            first_few(&left_out, 5)
        );
    }
    Proposed { meta: Some(meta), has_changes: !proposal.is_empty(), is_refused: false, kept, note }
}
