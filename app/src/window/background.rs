//! Work that is too slow for a frame, such as highlighting code and decoding images.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::task::Poll;
use std::thread;
use std::time::Duration;

type Work = Box<dyn FnOnce() + Send>;

/// One thread, so that the window never takes more than one core from the model.
static WORKER: LazyLock<Sender<Work>> = LazyLock::new(|| {
    let (sender, queue) = mpsc::channel::<Work>();
    thread::spawn(move || {
        for work in queue {
            // The input comes from models and servers. A library that panics on it costs one job.
            let _ = catch_unwind(AssertUnwindSafe(work));
        }
    });
    sender
});

pub(crate) struct BackgroundTask<T>(Receiver<T>);

impl<T: Send + 'static> BackgroundTask<T> {
    pub(crate) fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (sender, result) = mpsc::channel();
        let _ = WORKER.send(Box::new(move || drop(sender.send(work()))));
        Self(result)
    }

    /// Keeps frames coming until the job ends. It ends with `None` if it panicked.
    pub(crate) fn poll(&self, ctx: &egui::Context) -> Poll<Option<T>> {
        match self.0.try_recv() {
            Err(TryRecvError::Empty) => {
                ctx.request_repaint_after(Duration::from_millis(40));
                Poll::Pending
            }
            result => Poll::Ready(result.ok()),
        }
    }
}
