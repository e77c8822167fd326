//! What differs between systems, beside the jail's back ends and [`crate::process`].

pub(crate) mod files;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use self::files::{link, private_scratch_folder, remove_sandbox_folder};

/// Where a Python environment has its programs.
pub const VENV_PROGRAMS: &str = if cfg!(windows) { "Scripts" } else { "bin" };
/// Where it has its packages, unless that depends on Python's version.
pub const VENV_PACKAGES: Option<&str> = if cfg!(windows) { Some("Lib/site-packages") } else { None };
/// What a program's file may have after its name.
pub(crate) const PROGRAM_SUFFIXES: &[&str] = if cfg!(windows) { &[".exe", ".cmd", ""] } else { &[""] };
pub(crate) const HAS_DRIVES: bool = cfg!(windows);
/// Whether [`shell`] reads the language of `sh`.
pub const HAS_POSIX_SHELL: bool = cfg!(unix);
/// Comes between [`shell`] and a command line.
pub const SHELL_RUN: &str = if HAS_POSIX_SHELL { "-c" } else { "/C" };

/// Bash where there is one, as that is what models write.
pub fn shell() -> PathBuf {
    if !HAS_POSIX_SHELL {
        return std::env::var_os("ComSpec").unwrap_or_else(|| "cmd.exe".into()).into();
    }
    let bash = Path::new("/bin/bash");
    if bash.exists() { bash.into() } else { "/bin/sh".into() }
}

/// cmd.exe does not read the quoting that other programs do. With `/S` it takes off one pair of quotes, and
/// leaves the command line between them as it is.
pub(crate) fn add_arguments(command: &mut Command, arguments: &[impl AsRef<OsStr>]) {
    #[cfg(windows)]
    if let [run, line] = arguments
        && run.as_ref() == SHELL_RUN
    {
        let quoted = format!("/S {SHELL_RUN} \"{}\"", line.as_ref().display());
        std::os::windows::process::CommandExt::raw_arg(command, quoted);
        return;
    }
    command.args(arguments);
}
