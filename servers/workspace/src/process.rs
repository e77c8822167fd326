//! Child processes that cannot outlive their owner.

use std::io;
use std::process::ExitStatus;

use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

/// A running program. It and all that it started are killed when this is dropped, and when the
/// present process ends in any way.
#[derive(Debug)]
pub struct BoundChild {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
    tree: tree::Tree,
}

/// A request to end, which a program may handle. Windows has none, and kills instead.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    Interrupt,
    Terminate,
}

#[cfg(target_os = "linux")]
pub(crate) use tree::signal_group;

/// Starts `command` in a process group or job of its own. Call it inside a Tokio runtime.
pub fn spawn_bound(command: Command) -> io::Result<BoundChild> {
    tree::spawn(command)
}

/// For a program that others share, and that ends by itself: Ctrl+C in this one's terminal does not reach it.
pub fn detach(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    return command.process_group(0);
    #[cfg(windows)]
    return command.creation_flags(tree::CREATE_NO_WINDOW);
}

impl BoundChild {
    /// The program's process id, until it has been waited for.
    pub fn id(&self) -> Option<u32> {
        self.tree.child.id()
    }

    /// Waits for the program itself. What it started runs on until [`Self::kill`] or the drop.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.tree.wait().await
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.tree.child.try_wait()
    }

    /// Signals the whole tree.
    pub fn signal(&mut self, signal: Signal) {
        self.tree.signal(signal);
    }

    /// Kills the whole tree and waits for the program.
    pub async fn kill(&mut self) -> io::Result<ExitStatus> {
        self.tree.kill();
        self.wait().await
    }
}

impl Drop for BoundChild {
    fn drop(&mut self) {
        self.tree.kill();
    }
}

#[cfg(unix)]
mod tree {
    use std::io;
    use std::process::{ExitStatus, Stdio};

    use rustix::process::{Pid, Signal, kill_process_group};
    use tokio::process::{Child, Command};

    use super::BoundChild;

    /// Leads the group, and kills it when its input closes, which the kernel sees to however we
    /// die. `PR_SET_PDEATHSIG` would miss grandchildren, fire when a thread ends, and be Linux only.
    const WATCHDOG: &str = "trap '' HUP INT TERM; read -r _; kill -s KILL 0";

    #[derive(Debug)]
    pub(super) struct Tree {
        pub(super) child: Child,
        group: Pid,
        /// Never waited for, so the group's id cannot pass to a stranger while we hold it.
        _watchdog: Child,
    }

    pub(super) fn spawn(mut command: Command) -> io::Result<BoundChild> {
        let mut watchdog = Command::new("/bin/sh");
        watchdog.args(["-c", WATCHDOG]).env_clear().current_dir("/").process_group(0);
        let watchdog = watchdog.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let group = watchdog.id().and_then(|id| Pid::from_raw(id.cast_signed()));
        let group = group.ok_or_else(|| io::Error::other("the watchdog process ended at once"))?;

        let mut child = command.process_group(group.as_raw_nonzero().get()).spawn()?;
        let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        Ok(BoundChild { stdin, stdout, stderr, tree: Tree { child, group, _watchdog: watchdog } })
    }

    /// An error only means that the group has ended.
    pub(crate) fn signal_group(group: Pid, signal: super::Signal) {
        let signal = match signal {
            super::Signal::Interrupt => Signal::INT,
            super::Signal::Terminate => Signal::TERM,
        };
        let _ = kill_process_group(group, signal);
    }

    impl Tree {
        pub(super) async fn wait(&mut self) -> io::Result<ExitStatus> {
            self.child.wait().await
        }

        pub(super) fn signal(&mut self, signal: super::Signal) {
            signal_group(self.group, signal);
        }

        /// Errors only mean that nothing was left to kill.
        pub(super) fn kill(&mut self) {
            let _ = kill_process_group(self.group, Signal::KILL);
            // The program may have left the group.
            let _ = self.child.start_kill();
        }
    }
}

#[cfg(windows)]
mod tree {
    use std::io;
    use std::process::ExitStatus;

    use process_wrap::tokio::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};
    use tokio::process::Command;

    use super::BoundChild;

    pub(super) const CREATE_NO_WINDOW: u32 = 0x0800_0000;

    #[derive(Debug)]
    pub(super) struct Tree {
        pub(super) child: Box<dyn ChildWrapper>,
    }

    /// The job is set to kill its processes when its last handle closes, as it does when we die.
    pub(super) fn spawn(command: Command) -> io::Result<BoundChild> {
        // A program that is started from the window would otherwise get a console of its own.
        let no_window = CreationFlags(CREATE_NO_WINDOW);
        let mut child =
            CommandWrap::from(command).wrap(no_window).wrap(KillOnDrop).wrap(JobObject).spawn()?;
        let (stdin, stdout, stderr) = (child.stdin().take(), child.stdout().take(), child.stderr().take());
        Ok(BoundChild { stdin, stdout, stderr, tree: Tree { child } })
    }

    impl Tree {
        /// The job's own `wait` would wait for every process in it.
        pub(super) async fn wait(&mut self) -> io::Result<ExitStatus> {
            self.child.inner_mut().wait().await
        }

        pub(super) fn signal(&mut self, _: super::Signal) {
            self.kill();
        }

        /// An error only means that nothing was left to kill.
        pub(super) fn kill(&mut self) {
            let _ = self.child.start_kill();
        }
    }
}
