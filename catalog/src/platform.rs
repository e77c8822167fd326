//! All in this crate that differs between systems.

use std::fs::DirBuilder;
use std::process::Command;

/// In a command line it then escapes nothing.
pub(crate) const BACKSLASH_PARTS_FOLDERS: bool = cfg!(windows);
pub(crate) const GPU_SHARES_MEMORY: bool = cfg!(all(target_os = "macos", target_arch = "aarch64"));
/// Where a release of Node has its programs.
pub(crate) const NODE_PROGRAMS: &str = if cfg!(windows) { "" } else { "bin" };

/// Makes missing parents too. On Windows a folder in the user's profile is private as it is.
pub(crate) fn private_folders() -> DirBuilder {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true);
    builder
}

#[cfg_attr(not(windows), expect(unused_variables))]
pub(crate) fn open_no_console(command: &mut Command) {
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(command, 0x0800_0000); // CREATE_NO_WINDOW
}

/// Windows ignores letter case in the names of variables, and spells this one `Path`.
pub fn usual_variable_name(name: String) -> String {
    if cfg!(windows) && name.eq_ignore_ascii_case("PATH") { "PATH".to_owned() } else { name }
}
