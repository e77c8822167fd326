//! Runs `levpro index`. As a process of its own, it can be ended at any moment, and what it has done is kept.

use std::io;
use std::process::Stdio;

use levpro_workspace::process::spawn_bound;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::{MAX_ENTRIES, Reader};
use crate::IndexProgress;

/// What a message waits for scans. The window reads the rest between turns.
const RECOGNITION_SECONDS: u32 = 4;

impl Reader {
    /// Reads the words of the files that changed, those in `first` before the others.
    pub(crate) async fn index_words(&self, first: &[String]) {
        let first = first.iter().map(|path| format!("--first={path}"));
        self.run_indexer(
            first
                .chain(["--words-only".to_owned(), format!("--recognise-for={RECOGNITION_SECONDS}")])
                .collect(),
            drop,
        )
        .await;
    }

    /// Goes on to the vectors, if the embedder is installed.
    pub(crate) async fn index_all(&self, report: impl FnMut(IndexProgress)) {
        self.run_indexer(Vec::new(), report).await;
    }

    async fn run_indexer(&self, flags: Vec<String>, report: impl FnMut(IndexProgress)) {
        let mut command = tokio::process::Command::new(&self.executable);
        command
            .args(["index", "--json", "--max-entries", &MAX_ENTRIES.to_string()])
            .args(flags)
            .arg("--")
            .arg(&self.root.path);
        command
            .env("LEVPRO_HOME", self.data.root())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        if let Err(error) = follow(command, report).await {
            tracing::warn!("the indexer failed: {error}");
        }
    }
}

async fn follow(command: tokio::process::Command, mut report: impl FnMut(IndexProgress)) -> io::Result<()> {
    let mut child = spawn_bound(command)?;
    let mut lines = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?).lines();
    while let Some(line) = lines.next_line().await? {
        if let Ok(progress) = serde_json::from_str(&line) {
            report(progress);
        }
    }
    let status = child.wait().await?;
    if status.success() { Ok(()) } else { Err(io::Error::other(status.to_string())) }
}
