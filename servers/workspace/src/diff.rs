use std::time::Duration;

use similar::{ChangeTag, TextDiff};

/// Past this a diff is still right, though not the shortest.
const EFFORT: Duration = Duration::from_secs(1);

#[derive(Debug, Default)]
pub(crate) struct Diff {
    /// Empty when the texts are the same.
    pub(crate) unified: String,
    pub(crate) added: usize,
    pub(crate) removed: usize,
}

impl Diff {
    pub(crate) fn new(old_name: &str, old: &str, new_name: &str, new: &str) -> Self {
        let diff = TextDiff::configure().timeout(EFFORT).diff_lines(old, new);
        let count = |tag| diff.iter_all_changes().filter(|change| change.tag() == tag).count();
        Self {
            unified: diff.unified_diff().header(old_name, new_name).to_string(),
            added: count(ChangeTag::Insert),
            removed: count(ChangeTag::Delete),
        }
    }
}

/// `old` is missing for a new file.
pub fn unified_diff(path: &str, old: Option<&str>, new: &str) -> String {
    Diff::new(old.map_or("/dev/null", |_| path), old.unwrap_or_default(), path, new).unified
}
