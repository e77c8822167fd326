//! Runs untrusted programs under one policy, with the strongest confinement that works here.

#[cfg(target_os = "linux")]
mod bubblewrap;
mod capture;
#[cfg(target_os = "linux")]
mod landlock;
#[cfg(unix)]
mod limits;
pub mod network;
mod policy;
mod protection;
#[cfg(unix)]
mod rules;
#[cfg(target_os = "macos")]
mod seatbelt;
#[cfg(target_os = "linux")]
mod seccomp;
pub mod toolchain;

use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub use self::capture::{Ending, Excerpt, Outcome};
pub use self::policy::Policy;
pub use self::protection::{Protection, protection};
use crate::platform::{add_arguments, private_scratch_folder};
use crate::process::{BoundChild, Signal, spawn_bound};

#[derive(Debug, thiserror::Error)]
pub enum JailError {
    #[error("{}", Protection::Unavailable)]
    Unavailable,
    #[error("The program could not be run in the jail: {0}.")]
    Io(#[from] io::Error),
}

/// A jailed program with its three streams piped. Dropping it kills all that it started.
#[derive(Debug)]
pub struct Jailed {
    pub child: BoundChild,
    _scratch: TempDir,
}

impl Jailed {
    /// Signals the program and what it started, as a terminal would.
    pub fn signal(&mut self, signal: Signal) {
        #[cfg(target_os = "linux")]
        if protection() == Protection::Full
            && let Some(group) = self.child.id().and_then(bubblewrap::inner_group)
        {
            return crate::process::signal_group(group, signal);
        }
        self.child.signal(signal);
    }
}

impl Policy {
    /// Starts a program that the caller talks to. The limits on time and output are the caller's job.
    pub fn spawn(&self, program: &Path, args: &[impl AsRef<OsStr>]) -> Result<Jailed, JailError> {
        let scratch = private_scratch_folder("levpro-jail-")?;
        let mut command = self.command(protection(), program, scratch.path())?;
        add_arguments(&mut command, args);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(Jailed { child: spawn_bound(command.into())?, _scratch: scratch })
    }

    /// Runs a program with `input` on its standard input, until it ends or meets a limit.
    pub async fn run(
        &self,
        program: &Path,
        args: &[impl AsRef<OsStr>],
        input: &[u8],
    ) -> Result<Outcome, JailError> {
        let mut jailed = self.spawn(program, args)?;
        Ok(capture::finish(&mut jailed.child, input, self.time_limit).await?)
    }

    /// `scratch` becomes the program's home and temporary folder.
    fn command(&self, protection: Protection, program: &Path, scratch: &Path) -> Result<Command, JailError> {
        let mut policy = self.clone();
        policy.writable.push(scratch.to_owned());
        let mut command = match protection {
            #[cfg(target_os = "linux")]
            Protection::Full => bubblewrap::command(&policy, program, scratch)?,
            #[cfg(target_os = "linux")]
            Protection::Reduced => landlock::command(&policy, program)?,
            #[cfg(target_os = "macos")]
            Protection::SandboxExec => seatbelt::command(&policy, program),
            #[cfg(windows)]
            Protection::NotIsolated => Command::new(program),
            _ => return Err(JailError::Unavailable),
        };
        command.current_dir(&self.directory).env_clear().envs(self.environment(scratch));
        Ok(command)
    }
}
