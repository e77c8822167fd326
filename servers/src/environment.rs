//! What a host tells the servers through their environment.

use std::path::{Path, PathBuf};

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

/// Bash where there is one, as that is what models write.
pub(crate) fn shell() -> PathBuf {
    if cfg!(windows) {
        return std::env::var_os("ComSpec").unwrap_or_else(|| "cmd.exe".into()).into();
    }
    let bash = Path::new("/bin/bash");
    if bash.exists() { bash.into() } else { "/bin/sh".into() }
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
