//! The owner of the local API, which lends the model to other programs in OpenAI's and Anthropic's dialects.
//!
//! A dialect reads its request into a `GuestRequest`, and writes an `Answer` whole or as events.

mod answer;
mod completions;
mod embeddings;
mod failure;
mod guard;
mod messages;
mod reading;
mod responses;
mod routes;

use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;

use tokio::net::TcpListener;
use tokio::sync::{Mutex, Semaphore};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::environment::Environment;
use crate::model::{LocalModel, Models};
use crate::{Error, ErrorKind, Event, Secret, Serving};

/// Running or waiting.
const MOST_REQUESTS: usize = 16;

pub(crate) struct LocalApi {
    env: Environment,
    models: Arc<Models>,
    running: Mutex<Option<Running>>,
}

struct Running {
    stop: CancellationToken,
    /// Ends once the port is free.
    listener: JoinHandle<()>,
}

/// What the routes of one running server share.
struct Site {
    env: Environment,
    models: Arc<Models>,
    /// Missing: whichever the user has chosen.
    model: Option<String>,
    key: Secret,
    port: u16,
    places: Arc<Semaphore>,
    embedder: Arc<Mutex<Option<levpro_search::Embedder>>>,
    stop: CancellationToken,
}

impl LocalApi {
    pub(crate) fn new(env: Environment, models: Arc<Models>) -> Self {
        Self { env, models, running: Mutex::default() }
    }

    /// Serves until the host closes. The model is loaded by the first request.
    pub(crate) async fn start(&self, port: Option<u16>, model: Option<String>) -> Result<Serving, Error> {
        self.stop().await;
        let settings = self.env.settings.read()?;
        let name = self.models.lasting_name(&self.models.local_choice(&settings, model.as_deref())?)?;
        let wanted = port.or(settings.serve.port).unwrap_or(Serving::DEFAULT_PORT);
        let refuse = |error| {
            ErrorKind::BadRequest.because(format!(
                "The port {wanted} cannot be opened: {error}. Close the program that has it, or choose another port."
            ))
        };
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, wanted)).await.map_err(refuse)?;
        let (port, key) = (socket.local_addr().map_err(refuse)?.port(), self.key()?);
        let serving = Serving::new(port, key.clone());

        let stop = self.env.closing.child_token();
        let routes = routes::all(Site {
            env: self.env.clone(),
            models: self.models.clone(),
            model: model.and(Some(name)),
            key,
            port,
            places: Arc::new(Semaphore::new(MOST_REQUESTS)),
            embedder: Arc::default(),
            stop: stop.clone(),
        });
        let server = axum::serve(socket, routes).with_graceful_shutdown(stop.clone().cancelled_owned());
        // A client that keeps a request half sent must not hold up the end.
        let server = stop.clone().run_until_cancelled_owned(server.into_future());
        let listener = self.env.tasks.spawn(async { drop(server.await) });
        *self.running.lock().await = Some(Running { stop, listener });
        self.env.events.emit(Event::Serving(Some(serving.clone())));
        Ok(serving)
    }

    /// The window's switch, which holds for its later runs too.
    pub(crate) async fn switch(&self, is_on: bool, port: Option<u16>) -> Result<(), Error> {
        if is_on {
            self.start(port, None).await?;
        } else {
            self.stop().await;
        }
        self.env.settings.change(|settings| {
            (settings.serve.is_on, settings.serve.port) = (is_on, port.or(settings.serve.port));
        })
    }

    pub(crate) async fn resume(&self) -> Result<(), Error> {
        if self.env.settings.read().is_ok_and(|settings| settings.serve.is_on) {
            self.start(None, None).await?;
        }
        Ok(())
    }

    async fn stop(&self) {
        if let Some(Running { stop, listener }) = self.running.lock().await.take() {
            stop.cancel();
            let _ = listener.await;
            self.env.events.emit(Event::Serving(None));
        }
    }

    fn key(&self) -> Result<Secret, Error> {
        if let Some(key) = std::env::var("LEVPRO_SERVE_KEY").ok().and_then(|key| Secret::new(&key)) {
            return Ok(key);
        }
        let mut key = Secret::verbatim(format!("levpro-{}", uuid::Uuid::new_v4().simple()));
        self.env.settings.change(|settings| {
            key = settings.serve.key.take().filter(|kept| !kept.expose().is_empty()).unwrap_or(key.clone());
            settings.serve.key = Some(key.clone());
        })?;
        Ok(key)
    }
}

impl Site {
    /// A file is named without its folder, which is no business of a client's.
    fn model_name(&self) -> Result<String, Error> {
        let name = self.models.local_choice(&self.env.settings.read()?, self.model.as_deref())?;
        let file = Some(Path::new(&name)).filter(|path| path.is_absolute()).and_then(Path::file_stem);
        Ok(file.map_or(name.clone(), |stem| stem.to_string_lossy().into_owned()))
    }

    async fn model(&self) -> Result<Arc<LocalModel>, Error> {
        let settings = self.env.settings.read()?;
        self.models.get_local(&settings, &self.models.local_choice(&settings, self.model.as_deref())?).await
    }
}
