//! What the host knows of the bundled `code` server in particular.

mod commands;
mod settings;

pub(crate) use commands::{is_allowed, repeatable_command, wants_network};
pub(crate) use settings::CodeSettings;

/// Its id in the catalog.
pub(crate) const CODE: &str = "code";
/// Its only tool that runs a command line.
pub(crate) const RUN_COMMAND: &str = "run_command";
