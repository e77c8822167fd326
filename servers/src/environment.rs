//! What a host tells the servers through their environment.

use std::path::PathBuf;

/// The host's data folder, which no tool may reach.
pub(crate) fn data_folder() -> Option<PathBuf> {
    folder("LEVPRO_HOME").or_else(|| Some(std::env::home_dir()?.join(".levpro-ai")))
}

/// Without one, changes cannot be undone.
pub(crate) fn journal_folder() -> Option<PathBuf> {
    folder("LEVPRO_JOURNAL_DIR")
}

/// What no jailed program may see.
pub(crate) fn private_folders() -> Vec<PathBuf> {
    [data_folder(), journal_folder()].into_iter().flatten().collect()
}

/// JSON that adds to the code server's table of language servers, or nothing.
pub(crate) fn language_servers() -> String {
    std::env::var("LEVPRO_LANGUAGE_SERVERS").unwrap_or_default()
}

pub(crate) fn sandbox_folder() -> Option<PathBuf> {
    folder("LEVPRO_SANDBOX_DIR")
}

/// `None` also for an empty value, which has no absolute form.
fn folder(variable: &str) -> Option<PathBuf> {
    std::path::absolute(std::env::var_os(variable)?).ok()
}
