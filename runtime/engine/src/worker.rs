//! The worker's life: one thread listens to the host while another runs the model.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use crate::engine::Engine;
use crate::model::Model;
use crate::protocol::{EngineError, Load, Reply, Request};
use crate::responder::{Output, Responder};

/// A chat is saved after this much quiet, so not between the steps of one turn.
const SAVE_AFTER: Duration = Duration::from_secs(10);

struct QueuedRequest {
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
    let (sender, jobs) = mpsc::channel();
    // Never joined, so that a panic on the model's thread ends the process.
    thread::spawn(move || listen(input, &output, &sender));

    let mut next = jobs.recv().ok();
    while let Some(QueuedRequest { request, responder }) = next {
        next = match request {
            Request::Load(load) => serve_model(&load, &responder, &jobs),
            _ => {
                fail(&responder, EngineError::Other("No model is loaded. Load one first.".to_owned()), &jobs)
            }
        };
    }
}

fn listen(input: impl Read, output: &Output, jobs: &Sender<QueuedRequest>) {
    let mut open: Vec<Arc<Responder>> = Vec::new();
    for line in BufReader::new(input).split(b'\n').map_while(Result::ok) {
        open.retain(|responder| responder.ensure_open().is_ok());
        match serde_json::from_slice(&line) {
            Ok(Request::Stop) => open.iter().for_each(|responder| responder.stop()),
            Ok(request) => {
                let responder = Arc::new(Responder::new(&request, Arc::clone(output)));
                open.push(Arc::clone(&responder));
                let _ = jobs.send(QueuedRequest { request, responder });
            }
            Err(error) => output(Reply::Failed(EngineError::Other(format!(
                "The model's worker did not understand a request: {error}. Restart LevPro."
            )))),
        }
    }
    for responder in open {
        responder.stop();
        let _ = responder.send(Reply::Failed(EngineError::Stopped));
    }
}

/// Loads a model and serves it. Returns the first job that is not for this model.
fn serve_model(load: &Load, responder: &Responder, jobs: &Receiver<QueuedRequest>) -> Option<QueuedRequest> {
    let model = match Model::load(load, &|| responder.ensure_open().is_ok()) {
        Ok(model) => model,
        Err(failure) => return fail(responder, failure, jobs),
    };
    let mut engine = Engine::new(&model, load);
    let _ = responder.send(Reply::Loaded(model.info()));

    let next = loop {
        let job = match jobs.recv_timeout(SAVE_AFTER) {
            Err(RecvTimeoutError::Timeout) => {
                engine.save();
                jobs.recv().ok()
            }
            received => received.ok(),
        };
        let Some(job) = job else { break None };
        let result = match &job.request {
            Request::Load(_) => break Some(job),
            Request::Stop => continue,
            _ if job.responder.ensure_open().is_err() => continue,
            Request::Generate(request) => engine.generate(request, &job.responder).map(Reply::Done),
            Request::Score(request) => engine.score(request, &job.responder).map(Reply::Scores),
            Request::Count { text } => Ok(Reply::Count(engine.count(text))),
        };
        let _ = job.responder.send(result.unwrap_or_else(Reply::Failed));
    };
    engine.save();
    next
}

fn fail(
    responder: &Responder,
    failure: EngineError,
    jobs: &Receiver<QueuedRequest>,
) -> Option<QueuedRequest> {
    let _ = responder.send(Reply::Failed(failure));
    jobs.recv().ok()
}
