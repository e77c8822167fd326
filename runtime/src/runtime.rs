//! A host on threads of its own, for a front end that must never wait.

use std::io;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::events::EventSink;
use crate::{Command, Event, Host, ModelState, Options};

/// Dropping it stops the running turns and every child process.
pub struct Runtime {
    commands: Option<UnboundedSender<Command>>,
    thread: Option<JoinHandle<()>>,
}

impl Runtime {
    pub fn start(options: Options, on_event: impl Fn(Event) + Send + Sync + 'static) -> io::Result<Self> {
        let tasks = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let (commands, queue) = unbounded_channel();
        let thread = thread::Builder::new().name("host".into()).spawn(move || {
            tasks.block_on(serve(options, queue, Arc::new(on_event)));
            // A name lookup or a conversion in progress must not keep a closed window's process alive.
            tasks.shutdown_background();
        })?;
        Ok(Self { commands: Some(commands), thread: Some(thread) })
    }

    pub fn send(&self, command: Command) {
        if self.commands.as_ref().is_none_or(|commands| commands.send(command).is_err()) {
            tracing::error!("a command was sent to a host that has stopped");
        }
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.commands = None;
        if self.thread.take().is_some_and(|thread| thread.join().is_err()) {
            tracing::error!("the host's thread panicked");
        }
    }
}

async fn serve(options: Options, mut queue: UnboundedReceiver<Command>, events: EventSink) {
    let mut waiting = None;
    // If the data folder is unusable, each command tries again: the user may have mended it.
    let host = loop {
        let sink = events.clone();
        match (Host::open(options.clone(), move |event| sink(event)), waiting.take()) {
            (Ok(host), first) => {
                waiting = first;
                break host;
            }
            (Err(problem), Some(Command::Ask(ask))) => {
                events(Event::TurnRejected { chat: ask.chat, problem })
            }
            (Err(problem), _) => events(Event::Failed(problem)),
        }
        waiting = queue.recv().await;
        if waiting.is_none() {
            return;
        }
    };
    host.announce_all();
    host.emit(Event::ModelState(ModelState::Unloaded));
    if options.install_packages {
        host.handle(Command::InstallPackages).await;
    }
    if let Some(command) = waiting {
        host.handle(command).await;
    }
    while let Some(command) = queue.recv().await {
        host.handle(command).await;
    }
    host.close().await;
}
