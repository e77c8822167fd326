//! What every step of a long job needs: a way to report progress, and a way to be stopped.

use std::time::Duration;

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::{DataFolder, Error, FolderLock, Progress, Result};

/// Often enough for a smooth bar, and rarely enough not to flood a window with repaints.
pub(crate) const REPORT_INTERVAL: Duration = Duration::from_millis(100);

pub(crate) struct Job<'a> {
    progress: Box<dyn FnMut(Progress) + Send + 'a>,
    cancel: &'a CancellationToken,
}

impl<'a> Job<'a> {
    pub(crate) fn new(progress: impl FnMut(Progress) + Send + 'a, cancel: &'a CancellationToken) -> Self {
        Self { progress: Box::new(progress), cancel }
    }

    pub(crate) fn report(&mut self, progress: Progress) {
        (self.progress)(progress);
    }

    pub(crate) async fn unless_cancelled<T>(&mut self, step: impl Future<Output = T>) -> Result<T> {
        self.cancel.run_until_cancelled(step).await.ok_or(Error::Cancelled)
    }

    /// Waits for the lock called `key`, announcing the wait as one for `name`.
    pub(crate) async fn lock(&mut self, folder: &DataFolder, key: &str, name: &str) -> Result<FolderLock> {
        let mut announcement = Some(Progress::Waiting { name: name.to_owned() });
        loop {
            // Polled, because a thread that blocks on a file lock cannot be cancelled.
            if let Some(lock) = folder.try_lock(key)? {
                return Ok(lock);
            }
            if let Some(waiting) = announcement.take() {
                self.report(waiting);
            }
            self.unless_cancelled(tokio::time::sleep(REPORT_INTERVAL)).await?;
        }
    }

    /// Runs `work` on a thread of its own. It reports through its argument, which answers false once
    /// it should stop. It is always awaited, so that it touches nothing after the job has ended.
    pub(crate) async fn blocking<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&dyn Fn(Progress) -> bool) -> T + Send + 'static,
    ) -> Result<T> {
        let (sender, mut latest) = watch::channel(None);
        let cancel = self.cancel.clone();
        let mut task = tokio::task::spawn_blocking(move || {
            work(&|progress| sender.send(Some(progress)).is_ok() && !cancel.is_cancelled())
        });
        let outcome = loop {
            let outcome = tokio::time::timeout(REPORT_INTERVAL, &mut task).await;
            let news =
                Some(latest.borrow_and_update()).filter(watch::Ref::has_changed).and_then(|p| p.clone());
            if let Some(progress) = news {
                self.report(progress);
            }
            if let Ok(outcome) = outcome {
                break outcome;
            }
        };
        match outcome.map_err(tokio::task::JoinError::try_into_panic) {
            Ok(value) if !self.cancel.is_cancelled() => Ok(value),
            Err(Ok(panic)) => std::panic::resume_unwind(panic),
            _ => Err(Error::Cancelled),
        }
    }
}
