//! One loaded model for all the processes of a data folder.
//!
//! The first that needs it starts a broker, which runs the worker and ends with its last user. Each request is a
//! connection to the broker, and closing that stops it. A user is a connection that asked for the load, and stays.

mod broker;
mod socket;
mod wire;
mod worker;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use levpro_catalog::DataFolder;
use levpro_engine::protocol::{self, EngineError, Load, ModelInfo, Reply, Request};
use levpro_workspace::process::detach;
use tokio::process::{Child, Command};
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};

pub use self::broker::serve_broker;
use self::socket::Connection;
use self::wire::Reader;
use crate::digest::digest;
use crate::process_log::ServerLog;
use crate::{Error, ErrorKind};

const LOG: &str = "engine";
/// A broker that is silent for this long has been suspended, and another is started.
const JOIN_TIMEOUT: Duration = Duration::from_secs(10);

/// This process's use of the model, which ends when it is dropped.
pub(super) struct SharedModel {
    address: String,
    log: PathBuf,
    leaving: DropGuard,
    ended: CancellationToken,
}

/// The replies to one request. Dropping them stops it.
pub(super) struct Replies<'a> {
    model: &'a SharedModel,
    connection: Connection,
}

impl SharedModel {
    pub(super) async fn join(
        data: &DataFolder,
        executable: &Path,
        load: Load,
    ) -> Result<(Self, ModelInfo), Error> {
        let (address, connection) = find_or_start(data, executable, load).await?;
        let (leaving, ended) = (CancellationToken::new(), CancellationToken::new());
        let log = ServerLog::new(data, LOG).path().to_owned();
        let model = Self { address, log, leaving: leaving.clone().drop_guard(), ended: ended.clone() };
        let mut replies = Replies { model: &model, connection };
        let loaded = loop {
            match replies.next().await {
                Ok(Reply::Loaded(info)) => break Ok(info),
                Ok(_) => {}
                Err(error) => break Err(error),
            }
        };
        tokio::spawn(stay(replies.connection, leaving, ended));
        match loaded {
            Ok(info) => Ok((model, info)),
            Err(error) => {
                model.close().await;
                Err(error)
            }
        }
    }

    pub(super) async fn request(&self, request: Request) -> Result<Replies<'_>, Error> {
        let connection = open(&self.address, &request).await.map_err(|_| self.lost())?;
        Ok(Replies { model: self, connection })
    }

    pub(super) fn is_alive(&self) -> bool {
        !self.leaving.token().is_cancelled() && !self.ended.is_cancelled()
    }

    /// The last user waits here until the states are saved and the worker has gone.
    pub(super) async fn close(&self) {
        self.leaving.token().cancel();
        self.ended.cancelled().await;
    }

    fn lost(&self) -> Error {
        self.leaving.token().cancel();
        ErrorKind::Engine.because(format!(
            "The inference worker stopped unexpectedly. Try again; if it keeps happening, the model may \
             be damaged or too large for this machine's memory. See {}",
            self.log.display()
        ))
    }
}

impl Replies<'_> {
    pub(super) async fn next(&mut self) -> Result<Reply, Error> {
        match self.connection.reader.receive().await {
            Ok(Reply::Failed(failure)) => Err(kind_of(&failure).caused_by(failure)),
            Ok(reply) => Ok(reply),
            Err(_) => Err(self.model.lost()),
        }
    }
}

fn kind_of(failure: &EngineError) -> ErrorKind {
    match failure {
        EngineError::PromptTooLong { .. } => ErrorKind::ContextFull,
        EngineError::MissingFile { .. } | EngineError::NotGguf { .. } | EngineError::Truncated { .. } => {
            ErrorKind::ModelFile
        }
        _ => ErrorKind::Engine,
    }
}

/// The broker's address, and a connection on which it has accepted the load.
async fn find_or_start(
    data: &DataFolder,
    executable: &Path,
    load: Load,
) -> Result<(String, Connection), Error> {
    let key = digest([format!("{} {} {load:?}", env!("CARGO_PKG_VERSION"), protocol::VERSION).as_str()]);
    let (record, request) = (data.brokers().join(key), Request::Load(load));
    let join = async |address: String| {
        let mut connection = open(&address, &request).await?;
        timeout(JOIN_TIMEOUT, connection.reader.receive::<Reply>()).await??;
        io::Result::Ok((address, connection))
    };

    let folder = data.clone();
    let locking = tokio::task::spawn_blocking(move || folder.lock_named("broker"));
    let _lock = locking.await.map_err(|error| ErrorKind::Storage.caused_by(error))??;
    if let Ok(address) = std::fs::read_to_string(&record)
        && let Ok(joined) = join(address).await
    {
        return Ok(joined);
    }
    let starting = async {
        // It stays for as long as its input is open, so at least until this process has joined.
        let (_broker, address) = start_broker(data, executable).await?;
        join(address).await
    };
    let joined = starting.await.map_err(|error| {
        ErrorKind::Engine.because(format!(
            "The inference worker {} cannot be started: {error}. If LevPro Desktop was moved or updated, \
             start it again.",
            executable.display()
        ))
    })?;
    if let Err(error) = data.write_if_changed(record, &joined.0) {
        tracing::warn!("other processes will not find the loaded model: {error}");
    }
    Ok(joined)
}

async fn start_broker(data: &DataFolder, executable: &Path) -> io::Result<(Child, String)> {
    let mut command = Command::new(executable);
    command.args(["broker", "--"]).arg(data.root()).arg(executable).current_dir(data.root());
    let mut broker =
        detach(&mut command).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut output = Reader::new(broker.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
    let address: Result<String, String> = output.receive().await?;
    Ok((broker, address.map_err(io::Error::other)?))
}

async fn open(address: &str, request: &Request) -> io::Result<Connection> {
    let mut connection = socket::connect(address).await?;
    connection.writer.send(request).await?;
    Ok(connection)
}

async fn stay(mut connection: Connection, leaving: CancellationToken, ended: CancellationToken) {
    let _ends = ended.drop_guard();
    if leaving.run_until_cancelled(connection.reader.closed()).await.is_none() {
        let _ = connection.writer.send(&Request::Stop).await;
        let _ = timeout(worker::EXIT_TIMEOUT, connection.reader.closed()).await;
    }
}
