//! One running command: its output, its input and its end.

use std::time::Duration;

use levpro_workspace::jail::{Ending, Excerpt, Jailed};
use levpro_workspace::process::Signal;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::ChildStdin;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep, timeout};

use super::output::plain;
use super::recording::Recording;

/// Between the request to end and the kill.
const GRACE: Duration = Duration::from_secs(2);
/// How long the pipes may stay open after the kill.
const DRAIN: Duration = Duration::from_secs(1);
const RECENT_BYTES: usize = 2 << 10;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Ran(Ending),
    /// On request.
    Stopped,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) unread: Excerpt,
    pub(super) printed: u64,
    pub(super) end: Option<End>,
    recent: Vec<u8>,
}

impl State {
    /// The last few lines, read or not.
    pub(super) fn recent_output(&self) -> String {
        let text = String::from_utf8_lossy(&self.recent);
        let is_cut = self.printed > self.recent.len() as u64;
        match text.split_once('\n') {
            Some((_, whole_lines)) if is_cut => plain(whole_lines),
            _ => plain(&text),
        }
    }
}

pub(super) struct Job {
    pub(super) command: String,
    pub(super) started: Instant,
    pub(super) time_limit: Duration,
    pub(super) state: watch::Sender<State>,
    /// `None` closes the input.
    input: mpsc::UnboundedSender<Option<String>>,
    signals: mpsc::UnboundedSender<Signal>,
}

impl Job {
    pub(super) fn start(
        command: String,
        mut jailed: Jailed,
        time_limit: Duration,
        recording: Recording,
    ) -> Self {
        let ((input, texts), (signals, requests)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let state = watch::Sender::default();
        tokio::spawn(feed(jailed.child.stdin.take(), texts));
        tokio::spawn(run(jailed, state.clone(), requests, time_limit, recording));
        Self { command, started: Instant::now(), time_limit, state, input, signals }
    }

    pub(super) fn is_running(&self) -> bool {
        self.state.borrow().end.is_none()
    }

    /// False if its input is closed. `None` closes it.
    pub(super) fn write(&self, text: Option<String>) -> bool {
        self.input.send(text).is_ok()
    }

    /// After [`Signal::Terminate`] it has a moment to end, and is then killed.
    pub(super) fn signal(&self, signal: Signal) {
        // A job that has ended needs none.
        let _ = self.signals.send(signal);
    }

    pub(super) async fn ended(&self) {
        let _ = self.state.subscribe().wait_for(|state| state.end.is_some()).await;
    }

    /// What it printed since this was last called.
    pub(super) fn take_output(&self) -> String {
        let mut output = String::new();
        self.state.send_modify(|state| output = state.unread.take_text());
        plain(&output)
    }
}

async fn feed(input: Option<ChildStdin>, mut texts: mpsc::UnboundedReceiver<Option<String>>) -> Option<()> {
    let mut input = input?;
    loop {
        input.write_all(texts.recv().await??.as_bytes()).await.ok()?;
    }
}

async fn run(
    mut jailed: Jailed,
    state: watch::Sender<State>,
    mut requests: mpsc::UnboundedReceiver<Signal>,
    time_limit: Duration,
    recording: Recording,
) {
    let (output, errors) = (jailed.child.stdout.take(), jailed.child.stderr.take());
    let reading = tokio::spawn({
        let state = state.clone();
        async move { tokio::join!(collect(output, &state), collect(errors, &state)) }
    });
    let (mut watching, out_of_time) = (state.subscribe(), sleep(time_limit));
    tokio::pin!(out_of_time);
    let end = loop {
        let flooded = async { _ = watching.wait_for(|state| state.unread.is_flooded()).await };
        tokio::select! {
            status = jailed.child.wait() => break End::Ran(status.map_or(Ending::Exited(-1), Ending::from)),
            () = &mut out_of_time => break End::Ran(Ending::OutOfTime),
            () = flooded => break End::Ran(Ending::TooMuchOutput),
            request = requests.recv() => match request {
                Some(Signal::Interrupt) => jailed.signal(Signal::Interrupt),
                Some(Signal::Terminate) | None => break End::Stopped,
            },
        }
    };
    if !matches!(end, End::Ran(Ending::Exited(_))) {
        jailed.signal(Signal::Terminate);
        let _ = timeout(GRACE, jailed.child.wait()).await;
    }
    let _ = jailed.child.kill().await;
    let _ = timeout(DRAIN, reading).await;
    drop(jailed);
    recording.end().await;
    state.send_modify(|state| state.end = Some(end));
}

async fn collect(stream: Option<impl AsyncRead + Unpin>, state: &watch::Sender<State>) {
    let Some(mut stream) = stream else { return };
    let mut buffer = vec![0; 64 << 10];
    while let Ok(count @ 1..) = stream.read(&mut buffer).await {
        state.send_modify(|state| {
            state.unread.push(&buffer[..count]);
            state.printed += count as u64;
            state.recent.extend_from_slice(&buffer[count.saturating_sub(RECENT_BYTES)..count]);
            state.recent.drain(..state.recent.len().saturating_sub(RECENT_BYTES));
        });
    }
}
