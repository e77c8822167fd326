//! The commands that an agent runs through us. They are jailed, and end with the turn.

use std::collections::VecDeque;
use std::sync::Mutex;

use agent_client_protocol::Error;
use agent_client_protocol::v1::schema::CreateTerminalRequest;
use levpro_workspace::SANDBOX;
use levpro_workspace::jail::{Ending, Jailed, toolchain};
use levpro_workspace::platform::{HAS_POSIX_SHELL, SHELL_RUN, shell};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::Terms;
use super::requests::refusal;
use crate::sync::Locked;

const MAX_OUTPUT_BYTES: u64 = 1 << 20;
const MAX_RUNNING: usize = 16;

/// A terminal's id is its place here. One that is released stays, since its output may still be shown.
#[derive(Default)]
pub(super) struct Terminals(Mutex<Vec<Terminal>>);

struct Terminal {
    state: watch::Receiver<State>,
    kill: CancellationToken,
    _watcher: AbortOnDropHandle<()>,
}

#[derive(Default)]
struct State {
    /// The end of both streams.
    output: VecDeque<u8>,
    is_truncated: bool,
    /// ACP's exit status, once there is one.
    exit: Option<Value>,
}

/// With no arguments, agents mean a line for the shell.
pub(super) fn command_line(
    CreateTerminalRequest { command, args, env, .. }: &CreateTerminalRequest,
) -> String {
    // No program could be given a word with a NUL in it.
    let quoted = |words: &[String]| shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
    let line = if args.is_empty() {
        command.clone()
    } else {
        quoted(&[std::slice::from_ref(command), args].concat())
    };
    // Set inside the jail, since they could otherwise steer the program that builds it.
    let variables: Vec<_> =
        env.iter().map(|variable| format!("{}={}", variable.name, variable.value)).collect();
    if variables.is_empty() || !HAS_POSIX_SHELL {
        line
    } else {
        format!("export {}; {line}", quoted(&variables))
    }
}

/// Whether the request runs this command line and nothing else. A variable could make it run more.
pub(super) fn runs_just(request: &CreateTerminalRequest, line: &str) -> bool {
    if !request.env.is_empty() {
        return false;
    }
    if request.args.is_empty() {
        return request.command.trim() == line.trim();
    }
    shlex::split(line).is_some_and(|words| words.split_first() == Some((&request.command, &request.args[..])))
}

impl Terminals {
    pub(super) fn start(
        &self,
        request: &CreateTerminalRequest,
        folder: &str,
        terms: &Terms,
    ) -> Result<Value, Error> {
        let mut terminals = self.0.locked();
        if terminals.iter().filter(|terminal| terminal.state.borrow().exit.is_none()).count() >= MAX_RUNNING {
            return Err(refusal(format!("{MAX_RUNNING} commands are running. Kill one first.")));
        }
        let root = terms.workspace.root();
        let mut policy = toolchain::command_policy(terms.workspace, vec![terms.data_folder.clone()], false);
        policy.directory = root.join(folder);
        if terms.is_read_only || terms.folder.iter().next().is_some() {
            let sandbox = terms.workspace.ensure_sandbox().ok().map(|_| root.join(SANDBOX));
            policy.writable =
                sandbox.into_iter().chain((!terms.is_read_only).then(|| root.join(&terms.folder))).collect();
        }
        if !HAS_POSIX_SHELL {
            for variable in &request.env {
                policy.set_env(&variable.name, &variable.value);
            }
        }
        let words = [SHELL_RUN, &command_line(request)];
        let jailed = policy.spawn(&shell(), &words).map_err(refusal)?;

        let limit = request.output_byte_limit.unwrap_or(u64::MAX).min(MAX_OUTPUT_BYTES) as usize;
        let ((sender, state), kill) = (watch::channel(State::default()), CancellationToken::new());
        let watcher = AbortOnDropHandle::new(tokio::spawn(watch_over(jailed, sender, limit, kill.clone())));
        terminals.push(Terminal { state, kill, _watcher: watcher });
        Ok(json!({ "terminalId": (terminals.len() - 1).to_string() }))
    }

    pub(super) fn output(&self, id: &str) -> Result<Value, Error> {
        self.with(id, |terminal| {
            let state = terminal.state.borrow();
            json!({ "output": state.text(), "truncated": state.is_truncated, "exitStatus": state.exit })
        })
    }

    pub(super) fn printed(&self, id: &str) -> String {
        self.with(id, |terminal| terminal.state.borrow().text()).unwrap_or_default()
    }

    pub(super) async fn wait(&self, id: &str) -> Result<Value, Error> {
        let mut state = self.with(id, |terminal| terminal.state.clone())?;
        let ended = state.wait_for(|state| state.exit.is_some()).await.map_err(refusal)?;
        Ok(ended.exit.clone().unwrap_or_default())
    }

    pub(super) fn kill(&self, id: &str) -> Result<Value, Error> {
        self.with(id, |terminal| terminal.kill.cancel()).map(|()| json!({}))
    }

    pub(super) fn kill_all(&self) {
        for terminal in self.0.locked().iter() {
            terminal.kill.cancel();
        }
    }

    fn with<T>(&self, id: &str, work: impl FnOnce(&Terminal) -> T) -> Result<T, Error> {
        let terminals = self.0.locked();
        let terminal = id.parse().ok().and_then(|at: usize| terminals.get(at));
        terminal.map(work).ok_or_else(|| Error::invalid_params().data("There is no such terminal."))
    }
}

impl State {
    /// Begins at a whole character.
    fn text(&self) -> String {
        let bytes: Vec<u8> = self.output.iter().copied().skip_while(|byte| byte & 0xc0 == 0x80).collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

async fn watch_over(mut jailed: Jailed, state: watch::Sender<State>, limit: usize, kill: CancellationToken) {
    let child = &mut jailed.child;
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    child.stdin = None;
    let run = async {
        let status = kill.run_until_cancelled(child.wait()).await;
        // What it left running would keep the pipes open.
        let _ = child.kill().await;
        match status.and_then(Result::ok).map(Ending::from) {
            Some(Ending::Exited(code)) => json!({ "exitCode": code.unsigned_abs() }),
            _ => json!({ "signal": "SIGKILL" }),
        }
    };
    let (exit, (), ()) = tokio::join!(run, collect(stdout, &state, limit), collect(stderr, &state, limit));
    state.send_modify(|state| state.exit = Some(exit));
}

async fn collect(stream: Option<impl AsyncRead + Unpin>, state: &watch::Sender<State>, limit: usize) {
    let Some(mut stream) = stream else { return };
    let mut buffer = vec![0; 16 << 10];
    while let Ok(count @ 1..) = stream.read(&mut buffer).await {
        state.send_modify(|state| {
            state.output.extend(&buffer[..count]);
            let surplus = state.output.len().saturating_sub(limit);
            state.is_truncated |= state.output.drain(..surplus).len() > 0;
        });
    }
}
