//! The environment that the user's shell sets up, which is where nvm and its kin put their programs.

use levpro_catalog::Environment;

#[cfg(not(unix))]
pub(super) async fn environment(_own: &Environment) -> Environment {
    Environment::new()
}

/// Empty if the shell fails or its start-up files hang.
#[cfg(unix)]
pub(super) async fn environment(own: &Environment) -> Environment {
    use std::process::Stdio;
    use std::time::Duration;

    use process_wrap::tokio::{CommandWrap, KillOnDrop, ProcessSession};
    use tokio::io::{AsyncBufReadExt, BufReader};

    const TIMEOUT: Duration = Duration::from_secs(5);
    /// Sets the answer apart from greetings, and ends it even if a daemon keeps the pipe open.
    const MARK: &str = "--levpro-environment--";

    let shell = own.get("SHELL").filter(|shell| !shell.is_empty()).map_or("/bin/sh", String::as_str);
    let mut command = tokio::process::Command::new(shell);
    // Interactive, since that is when .bashrc and .zshrc are read.
    command.args(["-i", "-l", "-c", &format!("echo; echo {MARK}; /usr/bin/env; echo {MARK}")]).envs(own);
    command.current_dir("/").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    // With no terminal, it can neither take ours over nor be stopped for trying.
    let Ok(mut shell) = CommandWrap::from(command).wrap(ProcessSession).wrap(KillOnDrop).spawn() else {
        return Environment::new();
    };
    let output = shell.stdout().take();
    let reading = async {
        let (mut lines, mut found) = (BufReader::new(output?).split(b'\n'), Environment::new());
        while lines.next_segment().await.ok()?? != MARK.as_bytes() {}
        loop {
            let line = String::from_utf8(lines.next_segment().await.ok()??).unwrap_or_default();
            if line == MARK {
                return Some(found);
            }
            let variable =
                line.split_once('=').filter(|(name, _)| !name.contains([' ', '%']) && !name.is_empty());
            found.extend(variable.map(|(name, value)| (name.to_owned(), value.to_owned())));
        }
    };
    tokio::time::timeout(TIMEOUT, reading).await.ok().flatten().unwrap_or_else(|| {
        tracing::warn!("the login shell did not tell its environment");
        let _ = shell.start_kill();
        Environment::new()
    })
}
