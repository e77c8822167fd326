//! One JSON value a line, on any stream.

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader, Lines};

pub(super) struct Reader(Lines<BufReader<Box<dyn AsyncRead + Send + Sync + Unpin>>>);
pub(super) struct Writer(Box<dyn AsyncWrite + Send + Sync + Unpin>);

impl Reader {
    pub(super) fn new(stream: impl AsyncRead + Send + Sync + Unpin + 'static) -> Self {
        Self(BufReader::new(Box::new(stream) as Box<_>).lines())
    }

    /// Loses nothing if it is cancelled.
    pub(super) async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let line = self.0.next_line().await?.ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(serde_json::from_str(&line)?)
    }

    pub(super) async fn closed(&mut self) {
        while let Ok(Some(_)) = self.0.next_line().await {}
    }
}

impl Writer {
    pub(super) fn new(stream: impl AsyncWrite + Send + Sync + Unpin + 'static) -> Self {
        Self(Box::new(stream))
    }

    pub(super) async fn send(&mut self, value: &(impl Serialize + Sync)) -> io::Result<()> {
        let mut line = serde_json::to_vec(value)?;
        line.push(b'\n');
        self.0.write_all(&line).await?;
        self.0.flush().await
    }
}
