//! The broker's end of the inference worker, a child process that takes one request at a time in each lane.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use levpro_engine::protocol::{Lane, Reply, Request};
use levpro_workspace::process::{BoundChild, spawn_bound};
use tokio::process::Command;
use tokio::sync::Mutex;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::wire::{Reader, Writer};
use crate::process_log::ServerLog;

/// Time for the worker to finish saving its states.
pub(super) const EXIT_TIMEOUT: Duration = Duration::from_secs(20);

struct Job {
    request: Request,
    replies: UnboundedSender<Reply>,
}

/// Queues requests for a [`Worker`].
pub(super) struct Lanes([UnboundedSender<Job>; 2]);

impl Lanes {
    /// Dropping the replies stops the request.
    pub(super) fn request(&self, request: Request) -> UnboundedReceiver<Reply> {
        let ((lane, request), (replies, receiver)) = (request.with_lane(), unbounded_channel());
        let _ = self.0[lane as usize].send(Job { request, replies });
        receiver
    }
}

pub(super) struct Worker {
    process: BoundChild,
    input: Mutex<Writer>,
    output: Reader,
    queues: [UnboundedReceiver<Job>; 2],
}

impl Worker {
    pub(super) fn start(executable: &Path, log: ServerLog) -> io::Result<(Self, Lanes)> {
        let mut command = Command::new(executable);
        command.arg("worker").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = spawn_bound(command)?;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (process.stdin.take(), process.stdout.take(), process.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        tokio::spawn(log.drain(stderr, Vec::new()));
        let (input, output) = (Mutex::new(Writer::new(stdin)), Reader::new(stdout));
        let ((to_user, user), (to_guest, guest)) = (unbounded_channel(), unbounded_channel());
        Ok((Self { process, input, output, queues: [user, guest] }, Lanes([to_user, to_guest])))
    }

    /// Ends when the worker dies.
    pub(super) async fn run(&mut self) -> io::Result<()> {
        let ((to_user, for_user), (to_guest, for_guest)) = (unbounded_channel(), unbounded_channel());
        let [user, guest] = &mut self.queues;
        tokio::select! {
            ended = sort_replies(&mut self.output, [to_user, to_guest]) => ended,
            ended = run_lane(Lane::User, user, &self.input, for_user) => ended,
            ended = run_lane(Lane::Guest, guest, &self.input, for_guest) => ended,
        }
    }

    pub(super) async fn close(self) {
        let Self { mut process, input, mut output, .. } = self;
        drop(input);
        let exit = async {
            output.closed().await;
            process.wait().await
        };
        let _ = tokio::time::timeout(EXIT_TIMEOUT, exit).await;
    }
}

async fn sort_replies(output: &mut Reader, lanes: [UnboundedSender<Reply>; 2]) -> io::Result<()> {
    loop {
        let (lane, reply) = output.receive::<Reply>().await?.with_lane();
        let _ = lanes[lane as usize].send(reply);
    }
}

async fn run_lane(
    lane: Lane,
    queue: &mut UnboundedReceiver<Job>,
    input: &Mutex<Writer>,
    mut output: UnboundedReceiver<Reply>,
) -> io::Result<()> {
    let send = async |request: Request| input.lock().await.send(&request.in_lane(lane)).await;
    while let Some(Job { request, replies }) = queue.recv().await {
        if replies.is_closed() {
            continue;
        }
        send(request).await?;
        let (mut is_answered, mut is_stopped) = (false, false);
        while !is_answered {
            tokio::select! {
                reply = output.recv() => {
                    let reply = reply.ok_or(io::ErrorKind::UnexpectedEof)?;
                    is_answered = reply.is_final();
                    let _ = replies.send(reply);
                }
                () = replies.closed(), if !is_stopped => {
                    is_stopped = true;
                    send(Request::Stop).await?;
                }
            }
        }
    }
    Ok(())
}
