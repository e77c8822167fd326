//! The host's end of the inference worker, a child process that serves one request at a time.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use levpro_engine::protocol::{EngineError, Reply, Request};
use levpro_workspace::process::{BoundChild, spawn_bound};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio_util::sync::CancellationToken;

use crate::process_log::ServerLog;
use crate::{Error, ErrorKind};

/// Time for the worker to finish saving its states.
const EXIT_TIMEOUT: Duration = Duration::from_secs(20);

pub(super) struct Worker {
    jobs: UnboundedSender<QueuedRequest>,
    closing: CancellationToken,
    log: ServerLog,
}

struct QueuedRequest {
    request: Request,
    replies: UnboundedSender<Reply>,
}

/// The replies to one request. Dropping them stops it.
pub(super) struct Replies<'a> {
    worker: &'a Worker,
    receiver: UnboundedReceiver<Reply>,
}

impl Worker {
    pub(super) fn start(executable: &Path, log: ServerLog) -> Result<Self, Error> {
        let pipes = Pipes::open(executable, log.clone()).map_err(|error| {
            ErrorKind::Engine.because(format!(
                "The inference worker {} cannot be started: {error}. If LevPro Desktop was moved or updated, \
                 start it again.",
                executable.display()
            ))
        })?;
        let (jobs, queue) = unbounded_channel();
        let closing = CancellationToken::new();
        tokio::spawn(pipes.serve(queue, closing.clone()));
        Ok(Self { jobs, closing, log })
    }

    pub(super) fn request(&self, request: Request) -> Replies<'_> {
        let (replies, receiver) = unbounded_channel();
        // If the worker is gone the job is dropped, and `Replies::next` says so.
        let _ = self.jobs.send(QueuedRequest { request, replies });
        Replies { worker: self, receiver }
    }

    pub(super) fn is_alive(&self) -> bool {
        !self.jobs.is_closed()
    }

    pub(super) async fn close(&self) {
        self.closing.cancel();
        self.jobs.closed().await;
    }
}

impl Replies<'_> {
    pub(super) async fn next(&mut self) -> Result<Reply, Error> {
        match self.receiver.recv().await {
            Some(Reply::Failed(failure)) => Err(kind_of(&failure).caused_by(failure)),
            Some(reply) => Ok(reply),
            None => Err(ErrorKind::Engine.because(format!(
                "The inference worker stopped unexpectedly. Try again; if it keeps happening, the model may \
                 be damaged or too large for this machine's memory. See {}",
                self.worker.log.path().display()
            ))),
        }
    }
}

fn kind_of(failure: &EngineError) -> ErrorKind {
    match failure {
        EngineError::PromptTooLong { .. } => ErrorKind::ContextFull,
        EngineError::MissingFile { .. } | EngineError::NotGguf { .. } | EngineError::Truncated { .. } => {
            ErrorKind::ModelFile
        }
        _ => ErrorKind::Engine,
    }
}

struct Pipes {
    process: BoundChild,
    stdin: ChildStdin,
    stdout: Lines<BufReader<ChildStdout>>,
}

impl Pipes {
    fn open(executable: &Path, log: ServerLog) -> io::Result<Self> {
        let mut command = Command::new(executable);
        command.arg("worker").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = spawn_bound(command)?;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (process.stdin.take(), process.stdout.take(), process.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        tokio::spawn(log.drain(stderr, Vec::new()));
        Ok(Self { process, stdin, stdout: BufReader::new(stdout).lines() })
    }

    async fn serve(mut self, mut queue: UnboundedReceiver<QueuedRequest>, closing: CancellationToken) {
        if let Some(Err(error)) = closing.run_until_cancelled(self.run_jobs(&mut queue)).await {
            tracing::warn!("the inference worker is lost: {error}");
            return;
        }
        let Self { mut process, stdin, mut stdout } = self;
        drop(stdin);
        let exit = async {
            while let Ok(Some(_)) = stdout.next_line().await {}
            process.wait().await
        };
        let _ = tokio::time::timeout(EXIT_TIMEOUT, exit).await;
    }

    async fn run_jobs(&mut self, queue: &mut UnboundedReceiver<QueuedRequest>) -> io::Result<()> {
        loop {
            // Reading while idle notices a worker that died, so that the next turn starts a new one.
            tokio::select! {
                job = queue.recv() => match job {
                    Some(job) => self.run(job).await?,
                    None => return Ok(()),
                },
                stray = read_reply(&mut self.stdout) => drop(stray?),
            }
        }
    }

    async fn run(&mut self, QueuedRequest { request, replies }: QueuedRequest) -> io::Result<()> {
        if replies.is_closed() {
            return Ok(());
        }
        self.send(&request).await?;
        let mut stop_sent = false;
        loop {
            tokio::select! {
                reply = read_reply(&mut self.stdout) => {
                    let reply = reply?;
                    let is_last = reply.is_final();
                    let _ = replies.send(reply);
                    if is_last {
                        return Ok(());
                    }
                }
                () = replies.closed(), if !stop_sent => {
                    stop_sent = true;
                    self.send(&Request::Stop).await?;
                }
            }
        }
    }

    async fn send(&mut self, request: &Request) -> io::Result<()> {
        let mut line = serde_json::to_vec(request)?;
        line.push(b'\n');
        self.stdin.write_all(&line).await
    }
}

async fn read_reply(stdout: &mut Lines<BufReader<ChildStdout>>) -> io::Result<Reply> {
    let line = stdout.next_line().await?.ok_or(io::ErrorKind::UnexpectedEof)?;
    Ok(serde_json::from_str(&line)?)
}
