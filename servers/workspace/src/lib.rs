//! Touches a user's folder safely: confinement, text, undo and the jail.

mod copy;
mod diff;
mod edit;
mod editor;
mod error;
mod glob;
mod guard;
mod ignores;
pub mod jail;
mod journal;
mod matching;
mod moves;
mod plan;
pub mod platform;
pub mod process;
pub mod python;
mod read;
mod resolve;
mod snapshot;
mod step;
mod text;
mod walk;
mod workspace;

pub use copy::{Findings, Proposal, WorkingCopy, is_kept_copy};
pub use diff::unified_diff;
pub use edit::{Edit, EditError};
pub use editor::{Copied, Editor, Replaced, Rewrite};
pub use error::{Error, shown};
pub use ignores::{IgnoreRules, Ignores};
pub use journal::{ChangeKind, FileChange, Journal, JournalError, Reversal, TurnChanges};
pub use moves::Move;
pub use read::{End, Folder, Info};
pub use snapshot::{Difference, Snapshot};
pub use text::{TextError, decode_text, text_of};
pub use walk::{Entry, EntryKind};
pub use workspace::{COMMAND_HOME, SANDBOX, VENV, WORKING_COPIES, Workspace};
