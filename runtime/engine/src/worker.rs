//! The worker's life: one thread listens to the host while another runs the model.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{iter, thread};

use crate::engine::Engine;
use crate::model::Model;
use crate::protocol::{EngineError, Lane, Load, Reply, Request};
use crate::responder::{Output, Responder};

/// A chat is saved after this much quiet, so not between the steps of one turn.
const SAVE_AFTER: Duration = Duration::from_secs(10);
/// A turn is several requests, and a guest's step between each two would add up.
const GUESTS_WAIT: Duration = Duration::from_secs(1);

struct QueuedRequest {
    lane: Lane,
    request: Request,
    responder: Arc<Responder>,
}

/// Serves the host on standard input and output until the input closes and all is saved.
pub fn serve() -> ExitCode {
    serve_on(io::stdin(), io::stdout());
    ExitCode::SUCCESS
}

/// [`serve`] on other streams.
pub fn serve_on(input: impl Read + Send + 'static, output: impl Write + Send + 'static) {
    let output = Mutex::new(output);
    let output: Output = Arc::new(move |reply| {
        let line = serde_json::to_string(&reply).expect("a reply's paths came as JSON") + "\n";
        let mut output = output.lock().unwrap_or_else(PoisonError::into_inner);
        // A host that has gone also closes the input, which ends the worker.
        let _ = output.write_all(line.as_bytes()).and_then(|()| output.flush());
    });
    let (sender, receiver) = mpsc::channel();
    // Never joined, so that a panic on the model's thread ends the process.
    thread::spawn(move || listen(input, &output, &sender));

    let jobs = Queue { receiver, postponed: RefCell::default(), user_served: Cell::default() };
    while let Some(QueuedRequest { request, responder, .. }) = jobs.next(|| {}) {
        let outcome = match request {
            Request::Load(load) => serve_model(&load, &responder, &jobs),
            _ => Err(EngineError::Other("No model is loaded. Load one first.".to_owned())),
        };
        if let Err(failure) = outcome {
            let _ = responder.send(Reply::Failed(failure));
        }
    }
}

fn listen(input: impl Read, output: &Output, jobs: &Sender<QueuedRequest>) {
    let mut open: Vec<(Lane, Arc<Responder>)> = Vec::new();
    for line in BufReader::new(input).split(b'\n').map_while(Result::ok) {
        open.retain(|(_, responder)| responder.ensure_open().is_ok());
        match serde_json::from_slice(&line).map(Request::with_lane) {
            Ok((lane, Request::Stop)) => {
                open.iter().filter(|(own, _)| *own == lane).for_each(|(_, responder)| responder.stop());
            }
            Ok((lane, request)) => {
                let output = Arc::clone(output);
                let output = Arc::new(move |reply: Reply| output(reply.in_lane(lane)));
                let responder = Arc::new(Responder::new(&request, output));
                open.push((lane, Arc::clone(&responder)));
                let _ = jobs.send(QueuedRequest { lane, request, responder });
            }
            Err(error) => output(Reply::Failed(EngineError::Other(format!(
                "The model's worker did not understand a request: {error}. Restart LevPro."
            )))),
        }
    }
    for (_, responder) in open {
        responder.stop();
        let _ = responder.send(Reply::Failed(EngineError::Stopped));
    }
}

/// Loads a model, and serves it until another is asked for.
fn serve_model(load: &Load, responder: &Responder, jobs: &Queue) -> Result<(), EngineError> {
    let model = Model::load(load, &|| responder.ensure_open().is_ok())?;
    let user = RefCell::new(Engine::new(&model, load));
    let serve_user = |job: QueuedRequest| {
        user.borrow_mut().answer(&job.request, &job.responder);
        jobs.user_served.set(Some(Instant::now()));
    };
    let give_way = || iter::from_fn(|| jobs.next_urgent()).for_each(serve_user);
    let mut guests = Engine::for_guests(&model, load, &give_way);
    let _ = responder.send(Reply::Loaded(model.info()));

    let save = |guests: &mut Engine| {
        user.borrow_mut().save();
        guests.save();
    };
    while let Some(job) = jobs.next(|| save(&mut guests)) {
        if job.is_urgent() {
            serve_user(job);
        } else if job.lane == Lane::Guest {
            guests.answer(&job.request, &job.responder);
        } else {
            jobs.postponed.borrow_mut().push_front(job);
            break;
        }
    }
    save(&mut guests);
    Ok(())
}

impl QueuedRequest {
    fn is_urgent(&self) -> bool {
        self.lane == Lane::User && !matches!(self.request, Request::Load(_))
    }
}

struct Queue {
    receiver: Receiver<QueuedRequest>,
    postponed: RefCell<VecDeque<QueuedRequest>>,
    user_served: Cell<Option<Instant>>,
}

impl Queue {
    /// `None` once the input has closed.
    fn next(&self, when_quiet: impl FnOnce()) -> Option<QueuedRequest> {
        let postponed = self.postponed.borrow_mut().pop_front();
        postponed.or_else(|| match self.receiver.recv_timeout(SAVE_AFTER) {
            Err(RecvTimeoutError::Timeout) => {
                when_quiet();
                self.receiver.recv().ok()
            }
            received => received.ok(),
        })
    }

    /// What a guest has to wait for.
    fn next_urgent(&self) -> Option<QueuedRequest> {
        loop {
            let quiet = self.user_served.get().map_or(GUESTS_WAIT, |served| served.elapsed());
            let job = self.receiver.recv_timeout(GUESTS_WAIT.saturating_sub(quiet)).ok()?;
            if job.is_urgent() {
                return Some(job);
            }
            self.postponed.borrow_mut().push_back(job);
        }
    }
}
