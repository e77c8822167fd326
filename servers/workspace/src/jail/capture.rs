//! Sees a program through to its end, within limits on time and output.

use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::sync::Notify;

use crate::process::BoundChild;

/// Of each stream the start and the end are kept: results come first, and errors last.
const HEAD_BYTES: usize = 8 << 10;
const TAIL_BYTES: usize = 4 << 10;
/// A program that prints more than this is stopped.
const FLOOD_BYTES: usize = 8 << 20;
/// How long the pipes may stay open after the kill.
const DRAIN: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outcome {
    pub stdout: String,
    pub stderr: String,
    pub ending: Ending,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// Death by a signal counts as 128 plus its number, as in a shell.
    Exited(i32),
    OutOfTime,
    TooMuchOutput,
}

impl Outcome {
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }
}

pub(super) async fn finish(
    child: &mut BoundChild,
    input: &[u8],
    time_limit: Duration,
) -> io::Result<Outcome> {
    let (mut stdout, mut stderr) = (Excerpt::default(), Excerpt::default());
    let flooded = Notify::new();
    let ending = {
        let (stdin, out, err) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let feed = async {
            if let Some(mut stdin) = stdin {
                // A program need not read its input.
                let _ = stdin.write_all(input).await;
            }
        };
        let streams = async { tokio::join!(feed, stdout.fill(out, &flooded), stderr.fill(err, &flooded)) };
        let supervise = async {
            let ending = tokio::select! {
                status = child.wait() => Ending::Exited(exit_code(status?)),
                () = tokio::time::sleep(time_limit) => Ending::OutOfTime,
                () = flooded.notified() => Ending::TooMuchOutput,
            };
            child.kill().await?;
            io::Result::Ok(ending)
        };
        tokio::pin!(streams, supervise);
        tokio::select! {
            _ = &mut streams => supervise.await?,
            ending = &mut supervise => {
                let _ = tokio::time::timeout(DRAIN, streams).await;
                ending?
            }
        }
    };
    Ok(Outcome { stdout: stdout.into_text(), stderr: stderr.into_text(), ending })
}

fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(-1)
}

#[derive(Default)]
struct Excerpt {
    kept: Vec<u8>,
    left_out: usize,
}

impl Excerpt {
    async fn fill(&mut self, stream: Option<impl AsyncRead + Unpin>, flooded: &Notify) {
        let Some(mut stream) = stream else { return };
        let mut buffer = vec![0; 64 << 10];
        while let Ok(count @ 1..) = stream.read(&mut buffer).await {
            self.kept.extend_from_slice(&buffer[..count]);
            if self.kept.len() > HEAD_BYTES + TAIL_BYTES {
                self.left_out += self.kept.drain(HEAD_BYTES..self.kept.len() - TAIL_BYTES).len();
            }
            if self.left_out > FLOOD_BYTES {
                flooded.notify_one();
            }
        }
    }

    fn into_text(mut self) -> String {
        if self.left_out > 0 {
            let note = format!("\n[{} bytes left out]\n", self.left_out);
            self.kept.splice(HEAD_BYTES..HEAD_BYTES, note.into_bytes());
        }
        String::from_utf8_lossy(&self.kept).into_owned()
    }
}
