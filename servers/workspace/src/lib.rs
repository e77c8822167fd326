//! Touches a user's folder safely: confinement, text, undo and the jail.

mod diff;
mod edit;
mod editor;
mod error;
mod guard;
pub mod jail;
mod journal;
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

pub use diff::unified_diff;
pub use edit::{Edit, EditError};
pub use editor::{Editor, Rewrite};
pub use error::{Error, shown};
pub use journal::{ChangeKind, FileChange, Journal, JournalError, Reversal, TurnChanges};
pub use read::{End, Folder, Info};
pub use snapshot::{Difference, Snapshot};
pub use text::{TextError, decode_text, text_of};
pub use walk::{Entry, EntryKind};
pub use workspace::{COMMAND_HOME, SANDBOX, VENV, Workspace};
