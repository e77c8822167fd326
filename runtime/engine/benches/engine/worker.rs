//! The engine as the host runs it: in a process of its own, behind pipes.

use std::env;
use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use levpro_engine::protocol::{Generate, Load, Reply, Request, StopReason};

use crate::{Result, Run};

pub(crate) struct Worker {
    process: Child,
    requests: ChildStdin,
    replies: Lines<BufReader<ChildStdout>>,
    /// From the start of the process until the model was loaded.
    pub load_time: Duration,
}

impl Worker {
    pub(crate) fn start(model: &Path, cache: &Path) -> Result<Self> {
        let started = Instant::now();
        let mut process = Command::new(env::current_exe()?)
            .arg("worker")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (requests, replies) = process.stdin.take().zip(process.stdout.take()).ok_or("no pipes")?;
        let replies = BufReader::new(replies).lines();
        let mut worker = Self { process, requests, replies, load_time: Duration::ZERO };
        let load = Load { path: model.to_owned(), cache_dir: Some(cache.to_owned()), ..Load::default() };
        worker.send(&Request::Load(load))?;
        worker.next()?;
        worker.load_time = started.elapsed();
        Ok(worker)
    }

    pub(crate) fn run(&mut self, request: Generate) -> Result<Run> {
        let started = Instant::now();
        self.send(&Request::Generate(request))?;
        let (mut text, mut first_token) = (String::new(), None);
        let done = loop {
            match self.next()? {
                Reply::Text(piece) => {
                    first_token.get_or_insert_with(|| started.elapsed());
                    text += &piece;
                }
                Reply::Done(done) => break done,
                _ => {}
            }
        };
        let first_token = first_token.ok_or("the model wrote nothing")?;
        Ok(Run {
            prompt_tokens: done.prompt_tokens,
            reused_tokens: done.reused_tokens,
            first_token,
            steps: done.output_tokens - u32::from(done.reason == StopReason::Length),
            writing: started.elapsed() - first_token,
            text,
        })
    }

    /// Returns the time that saving and exiting took.
    pub(crate) fn close(mut self) -> Result<Duration> {
        let started = Instant::now();
        drop(self.requests);
        self.process.wait()?;
        Ok(started.elapsed())
    }

    fn send(&mut self, request: &Request) -> Result<()> {
        Ok(self.requests.write_all((serde_json::to_string(request)? + "\n").as_bytes())?)
    }

    fn next(&mut self) -> Result<Reply> {
        match serde_json::from_str(&self.replies.next().ok_or("the worker died")??)? {
            Reply::Failed(failure) => Err(failure.into()),
            reply => Ok(reply),
        }
    }
}
