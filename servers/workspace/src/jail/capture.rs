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
        let streams =
            async { tokio::join!(feed, fill(&mut stdout, out, &flooded), fill(&mut stderr, err, &flooded)) };
        let supervise = async {
            let ending = tokio::select! {
                status = child.wait() => Ending::from(status?),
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

impl From<ExitStatus> for Ending {
    fn from(status: ExitStatus) -> Self {
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return Self::Exited(128 + signal);
        }
        Self::Exited(status.code().unwrap_or(-1))
    }
}

async fn fill(excerpt: &mut Excerpt, stream: Option<impl AsyncRead + Unpin>, flooded: &Notify) {
    let Some(mut stream) = stream else { return };
    let mut buffer = vec![0; 64 << 10];
    while let Ok(count @ 1..) = stream.read(&mut buffer).await {
        excerpt.push(&buffer[..count]);
        if excerpt.is_flooded() {
            flooded.notify_one();
        }
    }
}

/// The start and the end of a program's output.
#[derive(Debug, Default)]
pub struct Excerpt {
    kept: Vec<u8>,
    left_out: usize,
}

impl Excerpt {
    pub fn push(&mut self, bytes: &[u8]) {
        self.kept.extend_from_slice(bytes);
        if self.kept.len() > HEAD_BYTES + TAIL_BYTES {
            self.left_out += self.kept.drain(HEAD_BYTES..self.kept.len() - TAIL_BYTES).len();
        }
    }

    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// Whether so much was printed that the program should be stopped.
    pub fn is_flooded(&self) -> bool {
        self.left_out > FLOOD_BYTES
    }

    /// Empties it, but for the start of a character whose other bytes have yet to come.
    pub fn take_text(&mut self) -> String {
        let last = self.kept.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        let is_unfinished = str::from_utf8(last).is_err_and(|error| error.error_len().is_none());
        let kept = self.kept.split_off(self.kept.len() - if is_unfinished { last.len() } else { 0 });
        std::mem::replace(self, Self { kept, left_out: 0 }).into_text()
    }

    fn into_text(mut self) -> String {
        if self.left_out > 0 {
            let note = format!("\n[{} bytes left out]\n", self.left_out);
            self.kept.splice(HEAD_BYTES..HEAD_BYTES, note.into_bytes());
        }
        String::from_utf8_lossy(&self.kept).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_split_between_two_reads_stays_whole() {
        let (mut excerpt, bytes) = (Excerpt::default(), "aя".as_bytes());
        excerpt.push(&bytes[..2]);
        assert_eq!(excerpt.take_text(), "a");
        excerpt.push(&bytes[2..]);
        assert_eq!(excerpt.take_text(), "я");
    }
}
