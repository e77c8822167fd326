//! Chooses the back end by trying it.

use std::fmt;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

/// What the jail enforces on this machine.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Protection {
    /// Linux, by bubblewrap.
    Full,
    /// Linux without user namespaces, by Landlock and seccomp.
    Reduced,
    /// macOS.
    SandboxExec,
    /// Windows.
    NotIsolated,
    /// No back end works, so no code runs.
    Unavailable,
}

impl fmt::Display for Protection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Full => {
                "Full protection (bubblewrap): code can read the workspace, writes only to its sandbox and has \
                 no network."
            }
            Self::Reduced => {
                "Reduced protection (Landlock): code can read the workspace, writes only to its sandbox and has \
                 no network, but can change the permissions of your files."
            }
            Self::SandboxExec => {
                "Protected by sandbox-exec: code can read the workspace, writes only to its sandbox and has no \
                 network."
            }
            Self::NotIsolated => "Not isolated: code can reach all your files and the network.",
            Self::Unavailable => {
                "No jail works here, so code is not run; on Linux install bubblewrap or use kernel 6.2 or \
                 later, and leave LEVPRO_JAIL unset or set it to bwrap or landlock."
            }
        })
    }
}

impl Protection {
    /// What it means for a command of the code server, which may change its project.
    pub fn for_commands(self) -> String {
        const FREEDOM: &str = "the command can change the project, with no undo";
        match self {
            Self::Full => {
                format!("Full protection (bubblewrap): {FREEDOM}, but not .git or your other files.")
            }
            Self::SandboxExec => {
                format!("Protected by sandbox-exec: {FREEDOM}, but not .git or your other files.")
            }
            Self::Reduced => format!(
                "Reduced protection (Landlock): {FREEDOM}, and .git, and the permissions of your files."
            ),
            Self::NotIsolated | Self::Unavailable => self.to_string(),
        }
    }
}

/// The protection in force, as `LEVPRO_JAIL` allows. The first call blocks for a probe.
pub fn protection() -> Protection {
    static FOUND: OnceLock<Protection> = OnceLock::new();
    *FOUND.get_or_init(|| {
        let forced = std::env::var_os("LEVPRO_JAIL").unwrap_or_default();
        let candidates: &[Protection] = match forced.to_str() {
            Some("") if cfg!(windows) => &[Protection::NotIsolated],
            Some("") => &[Protection::Full, Protection::Reduced, Protection::SandboxExec],
            Some("bwrap") => &[Protection::Full],
            Some("landlock") => &[Protection::Reduced],
            _ => &[],
        };
        let works = |candidate: &Protection| {
            *candidate == Protection::NotIsolated || probe(*candidate).unwrap_or(false)
        };
        candidates.iter().copied().find(works).unwrap_or(Protection::Unavailable)
    })
}

/// A back end is trusted once it has been seen to allow one read, and refuse a read and a write.
fn probe(candidate: Protection) -> Result<bool, super::JailError> {
    const SCRIPT: &str = "read -r _ < file && ! (read -r _ < ../secret) && ! (echo > file)";
    let (stage, scratch) = (
        crate::platform::private_scratch_folder("levpro-probe-")?,
        crate::platform::private_scratch_folder("levpro-probe-")?,
    );
    let open = stage.path().join("open");
    std::fs::create_dir(&open)?;
    std::fs::write(open.join("file"), "\n")?;
    std::fs::write(stage.path().join("secret"), "\n")?;

    let policy = super::Policy { readable: vec![open.clone()], ..super::Policy::new(&open) };
    let mut command = policy.command(candidate, "/bin/sh".as_ref(), scratch.path())?;
    Ok(command.args(["-c", SCRIPT]).output()?.status.success())
}
