//! A host on threads of its own, for a front end that must never wait.

use std::io;
use std::thread::{self, JoinHandle};

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::{Event, Host, ModelState, Options, Request, RequestId, Subscription};

/// Dropping it stops the running turns and every child process.
pub struct Runtime {
    requests: Option<UnboundedSender<Request>>,
    thread: Option<JoinHandle<()>>,
}

impl Runtime {
    pub fn start(options: Options, on_event: impl Fn(Event) + Send + Sync + 'static) -> io::Result<Self> {
        let tasks = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let (requests, queue) = unbounded_channel();
        let thread = thread::Builder::new().name("host".into()).spawn(move || {
            tasks.block_on(serve(options, queue, Subscription::new(on_event)));
            // A name lookup or a conversion in progress must not keep a closed window's process alive.
            tasks.shutdown_background();
        })?;
        Ok(Self { requests: Some(requests), thread: Some(thread) })
    }

    pub fn send(&self, request: impl Into<Request>) -> RequestId {
        let request = request.into();
        let id = request.id;
        if self.requests.as_ref().is_none_or(|requests| requests.send(request).is_err()) {
            tracing::error!("a request was sent to a host that has stopped");
        }
        id
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.requests = None;
        if self.thread.take().is_some_and(|thread| thread.join().is_err()) {
            tracing::error!("the host's thread panicked");
        }
    }
}

async fn serve(options: Options, mut queue: UnboundedReceiver<Request>, subscription: Subscription) {
    let mut waiting: Option<Request> = None;
    // If the data folder is unusable, each request tries again: the user may have mended it.
    let host = loop {
        let error = match Host::open(options.clone(), &subscription) {
            Ok(host) => break host,
            Err(error) => error,
        };
        subscription.send(match waiting {
            Some(request) => Event::Answered { request: request.id, result: Err(error) },
            None => Event::Failed(error),
        });
        waiting = queue.recv().await;
        if waiting.is_none() {
            return;
        }
    };
    host.announce_all();
    subscription.send(Event::ModelState(ModelState::Unloaded));
    host.resume_serving().await;
    if options.install_packages {
        host.install_packages_unasked();
    }
    if let Some(request) = waiting {
        host.submit(request).await;
    }
    while let Some(request) = queue.recv().await {
        host.submit(request).await;
    }
    host.close().await;
}
