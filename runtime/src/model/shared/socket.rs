//! Connections between the processes of one user: a Unix socket in a private folder, or a named pipe.

use tokio::io::{AsyncRead, AsyncWrite};

pub(super) use self::system::{Listener, connect};
use super::wire::{Reader, Writer};

pub(super) struct Connection {
    pub(super) reader: Reader,
    pub(super) writer: Writer,
}

impl Connection {
    fn new(stream: impl AsyncRead + AsyncWrite + Send + Sync + 'static) -> Self {
        let (reader, writer) = tokio::io::split(stream);
        Self { reader: Reader::new(reader), writer: Writer::new(writer) }
    }
}

#[cfg(unix)]
mod system {
    use std::fs::Permissions;
    use std::io;
    use std::os::unix::fs::PermissionsExt;
    use std::path::Path;

    use tempfile::TempDir;
    use tokio::net::{UnixListener, UnixStream};

    use super::Connection;

    pub(crate) struct Listener {
        pub(crate) address: String,
        socket: UnixListener,
        _folder: TempDir,
    }

    impl Listener {
        /// A socket's path has room for about 100 bytes, which a deep data folder may not leave.
        pub(crate) fn open(folder: &Path) -> io::Result<Self> {
            Self::open_in(folder).or_else(|_| Self::open_in(Path::new("/tmp")))
        }

        fn open_in(parent: &Path) -> io::Result<Self> {
            std::fs::create_dir_all(parent)?;
            let folder =
                tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir_in(parent)?;
            let address = folder.path().join("s").to_str().ok_or(io::ErrorKind::InvalidFilename)?.to_owned();
            Ok(Self { socket: UnixListener::bind(&address)?, address, _folder: folder })
        }

        pub(crate) async fn accept(&mut self) -> io::Result<Connection> {
            Ok(Connection::new(self.socket.accept().await?.0))
        }
    }

    pub(crate) async fn connect(address: &str) -> io::Result<Connection> {
        let stream = UnixStream::connect(address).await?;
        // Another user may have taken the address of a broker that has ended.
        if stream.peer_cred()?.uid() != rustix::process::geteuid().as_raw() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        Ok(Connection::new(stream))
    }
}

#[cfg(windows)]
mod system {
    use std::path::Path;
    use std::time::Duration;
    use std::{io, mem};

    use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeServer, ServerOptions};

    use super::Connection;

    const ERROR_PIPE_BUSY: i32 = 231;

    pub(crate) struct Listener {
        pub(crate) address: String,
        next: NamedPipeServer,
    }

    impl Listener {
        pub(crate) fn open(_: &Path) -> io::Result<Self> {
            let address = format!(r"\\.\pipe\levpro-{}", uuid::Uuid::new_v4());
            Ok(Self { next: ServerOptions::new().first_pipe_instance(true).create(&address)?, address })
        }

        pub(crate) async fn accept(&mut self) -> io::Result<Connection> {
            self.next.connect().await?;
            Ok(Connection::new(mem::replace(&mut self.next, ServerOptions::new().create(&self.address)?)))
        }
    }

    pub(crate) async fn connect(address: &str) -> io::Result<Connection> {
        loop {
            match ClientOptions::new().open(address) {
                Err(error) if error.raw_os_error() == Some(ERROR_PIPE_BUSY) => {
                    tokio::time::sleep(Duration::from_millis(5)).await;
                }
                outcome => return outcome.map(Connection::new),
            }
        }
    }
}
