//! The process between the worker and its users.

use std::io;
use std::path::Path;
use std::sync::Arc;

use levpro_catalog::DataFolder;
use levpro_engine::protocol::{Generate, Reply, Request};
use tokio::sync::{OnceCell, watch};
use tokio::task::JoinSet;

use super::LOG;
use super::socket::{Connection, Listener};
use super::wire::{Reader, Writer};
use super::worker::{Lanes, Worker};
use crate::process_log::ServerLog;

struct Broker {
    lanes: Lanes,
    loaded: OnceCell<Reply>,
    /// How many of the open requests a user waits for.
    awaited: watch::Sender<usize>,
}

/// Prints its address, or why it has none. Ends once its input has closed and its last user has left.
pub async fn serve_broker(data: &DataFolder, executable: &Path) -> io::Result<()> {
    let log = ServerLog::new(data, LOG);
    let started = Listener::open(&data.brokers())
        .and_then(|listener| Ok((listener, Worker::start(executable, log.clone())?)));
    let address = started.as_ref().map(|(listener, _)| &listener.address).map_err(ToString::to_string);
    Writer::new(tokio::io::stdout()).send(&address).await?;
    let (listener, (mut worker, lanes)) = started?;

    let broker = Arc::new(Broker { lanes, loaded: OnceCell::new(), awaited: watch::Sender::new(0) });
    tokio::select! {
        last_user = serve_users(listener, broker) => {
            worker.close().await;
            last_user.map(drop)
        }
        lost = worker.run() => {
            log.drained().await;
            lost
        }
    }
}

/// Returns the connection of the last user, who waits for it to close.
async fn serve_users(mut listener: Listener, broker: Arc<Broker>) -> io::Result<Option<Connection>> {
    let (mut arrivals, mut users) = (JoinSet::new(), JoinSet::new());
    users.spawn(async {
        Reader::new(tokio::io::stdin()).closed().await;
        None
    });
    loop {
        tokio::select! {
            connection = listener.accept() => {
                let mut connection = connection?;
                arrivals.spawn(async move { (connection.reader.receive().await, connection) });
            }
            Some(Ok(arrival)) = arrivals.join_next() => match arrival {
                (Ok(load @ Request::Load(_)), connection) => drop(users.spawn(broker.clone().keep(load, connection))),
                (Ok(request), connection) => drop(tokio::spawn(broker.clone().answer(request, connection))),
                (Err(_), _) => {}
            },
            Some(left) = users.join_next() => if users.is_empty() {
                return Ok(left?);
            },
        }
    }
}

impl Broker {
    /// Ends when the user leaves or dies.
    async fn keep(self: Arc<Self>, load: Request, mut connection: Connection) -> Option<Connection> {
        let loading = async {
            // From this reply on, the user can count on the broker staying.
            connection.writer.send(&Reply::Progress { read: 0, total: 0 }).await?;
            let load = async || self.lanes.request(load).recv().await.ok_or(io::ErrorKind::UnexpectedEof);
            connection.writer.send(self.loaded.get_or_try_init(load).await?).await?;
            std::future::pending::<io::Result<()>>().await
        };
        tokio::select! {
            _ = loading => {}
            _ = connection.reader.receive::<Request>() => {}
        }
        Some(connection)
    }

    async fn answer(self: Arc<Self>, request: Request, mut connection: Connection) {
        let reads_ahead = matches!(request, Request::Generate(Generate { max_tokens: Some(0), .. }));
        let is_awaited = usize::from(!reads_ahead && !matches!(request, Request::Guest(_)));
        self.awaited.send_modify(|count| *count += is_awaited);
        tokio::select! {
            _ = self.relay(request, reads_ahead, &mut connection.writer) => {}
            () = connection.reader.closed() => {}
        }
        self.awaited.send_modify(|count| *count -= is_awaited);
    }

    /// One process's reading ahead is stopped for another's message, and then begun again.
    async fn relay(&self, request: Request, yields: bool, writer: &mut Writer) -> io::Result<()> {
        let mut awaited = self.awaited.subscribe();
        loop {
            let _ = awaited.wait_for(|&count| !yields || count == 0).await;
            let mut replies = self.lanes.request(request.clone());
            loop {
                let reply = tokio::select! {
                    reply = replies.recv() => reply,
                    _ = awaited.wait_for(|&count| yields && count > 0) => break,
                };
                let Some(reply) = reply else { return Ok(()) };
                writer.send(&reply).await?;
            }
        }
    }
}
