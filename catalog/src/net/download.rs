//! Fetching one file: it resumes, and gets its name only after its size and hash have matched.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Instant;

use reqwest::{Response, StatusCode, Url, header};
use sha2::{Digest, Sha256};
use tokio::io::{AsyncWriteExt, BufWriter};

use super::remote::{AttemptError, Remote, header_text};
use crate::error::IoContext;
use crate::folder::{create_private_dir, file_name, move_into_place};
use crate::job::{Job, REPORT_INTERVAL};
use crate::{Error, Progress, Result};

const BUFFER_BYTES: usize = 1 << 20;

/// The caller holds a lock that keeps other processes away from `path`.
pub(crate) struct Download {
    pub(crate) url: Url,
    pub(crate) path: PathBuf,
    pub(crate) size: Option<u64>,
    pub(crate) sha256: Option<String>,
}

impl Download {
    /// How much more of the disk this will take, as far as that is known.
    pub(crate) fn missing_bytes(&self) -> u64 {
        self.size.unwrap_or(0).saturating_sub(length(&self.path).max(length(&self.part())))
    }

    pub(crate) async fn run(&self, remote: &Remote, job: &mut Job<'_>) -> Result<()> {
        if self.path.is_file() && self.size.is_none_or(|size| size == length(&self.path)) {
            return Ok(());
        }
        let part = self.part();
        part.parent().map_or(Ok(()), create_private_dir)?;
        loop {
            let resumed = length(&part) > 0;
            self.fetch(remote, job).await?;
            if self.verify(job).await? {
                return move_into_place(&part, &self.path);
            }
            std::fs::remove_file(&part).or_cannot("remove", &part)?;
            // What an earlier run left may belong to an older file, so that deserves a fresh start.
            if !resumed {
                return Err(Error::Damaged(file_name(&self.path)));
            }
        }
    }

    fn part(&self) -> PathBuf {
        self.path.with_added_extension("part")
    }

    async fn fetch(&self, remote: &Remote, job: &mut Job<'_>) -> Result<()> {
        let (mut failures, mut furthest) = (0, length(&self.part()));
        while let Err(failure) = self.attempt(remote, job).await {
            // A link that keeps dropping is still worth following for as long as the file grows.
            let reached = length(&self.part());
            if reached > furthest {
                (failures, furthest) = (0, reached);
            }
            remote.wait_to_retry(failure, &mut failures, job).await?;
        }
        Ok(())
    }

    async fn attempt(&self, remote: &Remote, job: &mut Job<'_>) -> Result<(), AttemptError> {
        let part = self.part();
        let offset = length(&part);
        if offset > 0 && self.size.is_some_and(|size| offset >= size) {
            return Ok(());
        }
        let response = job.unless_cancelled(remote.get(&self.url, offset, &file_name(&self.path))).await??;
        let start = match response.status() {
            // There is nothing past our end: the hash will tell whether we have it all.
            StatusCode::RANGE_NOT_SATISFIABLE => return Ok(()),
            StatusCode::PARTIAL_CONTENT if range_start(&response) == Some(offset) => offset,
            StatusCode::PARTIAL_CONTENT => {
                File::create(&part).or_cannot("write", &part)?;
                return Err(AttemptError::passing("it sent the wrong part of the file"));
            }
            _ => 0,
        };
        let mut options = tokio::fs::OpenOptions::new();
        options.create(true).write(true).append(start > 0).truncate(start == 0);
        let file = options.open(&part).await.or_cannot("write", &part)?;
        let mut file = BufWriter::with_capacity(BUFFER_BYTES, file);
        let received = self.receive(response, start, &mut file, remote, job).await;
        // Flushed after a failure too, so that the next attempt need not fetch these bytes again.
        file.flush().await.or_cannot("write", &part)?;
        received?;
        Ok(file.get_ref().sync_data().await.or_cannot("write", &part)?)
    }

    async fn receive(
        &self,
        mut response: Response,
        mut done: u64,
        file: &mut BufWriter<tokio::fs::File>,
        remote: &Remote,
        job: &mut Job<'_>,
    ) -> Result<(), AttemptError> {
        let total = self.size.or(response.content_length().map(|rest| done.saturating_add(rest)));
        let progress =
            |done| Progress::Downloading { file: file_name(&self.path), done, total: total.unwrap_or(done) };
        job.report(progress(done));
        let mut reported = Instant::now();
        while let Some(chunk) = job.unless_cancelled(remote.in_time(response.chunk())).await?? {
            file.write_all(&chunk).await.or_cannot("write", &self.path)?;
            done += chunk.len() as u64;
            if total.is_some_and(|total| done > total) {
                // Too long already, so it will be discarded: do not let it fill the disk.
                return Ok(());
            }
            if reported.elapsed() >= REPORT_INTERVAL {
                job.report(progress(done));
                reported = Instant::now();
            }
        }
        job.report(progress(done));
        match total {
            Some(total) if done < total => Err(AttemptError::passing("the file ended early")),
            _ => Ok(()),
        }
    }

    async fn verify(&self, job: &mut Job<'_>) -> Result<bool> {
        let (part, file) = (self.part(), file_name(&self.path));
        let total = length(&part);
        if self.size.is_some_and(|size| size != total) {
            return Ok(false);
        }
        let Some(expected) = &self.sha256 else { return Ok(true) };
        let hash = job.blocking(move |report| {
            sha256(&part, |done| report(Progress::Verifying { file: file.clone(), done, total }))
                .or_cannot("read", &part)
        });
        Ok(hash.await??.eq_ignore_ascii_case(expected))
    }
}

/// Refuses to begin what the disk that holds `folder` has no room for.
pub(crate) fn ensure_space(folder: &Path, needed: u64) -> Result<()> {
    create_private_dir(folder)?;
    // Some network file systems cannot tell; a full disk then shows as a failed write.
    match fs4::available_space(folder) {
        Ok(free) if free < needed => Err(Error::NoSpace { path: folder.to_owned(), needed, free }),
        _ => Ok(()),
    }
}

fn length(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}

fn range_start(response: &Response) -> Option<u64> {
    header_text(response, header::CONTENT_RANGE)?.strip_prefix("bytes ")?.split_once('-')?.0.parse().ok()
}

fn sha256(path: &Path, go_on: impl Fn(u64) -> bool) -> io::Result<String> {
    let (mut file, mut hasher) = (File::open(path)?, Sha256::new());
    let (mut buffer, mut done) = (vec![0; BUFFER_BYTES], 0);
    while go_on(done) {
        let count = file.read(&mut buffer)?;
        if count == 0 {
            return Ok(hex::encode(hasher.finalize()));
        }
        hasher.update(&buffer[..count]);
        done += count as u64;
    }
    Err(io::ErrorKind::Interrupted.into())
}
