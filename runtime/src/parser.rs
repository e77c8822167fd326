//! Reads a file's text without holding up the host.

use std::path::Path;
use std::sync::Arc;

use levpro_documents::Reader;
use levpro_workspace::Decoded;

use crate::{Error, ErrorKind};

struct StopOnDrop(Arc<Reader>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop();
    }
}

/// Dropping the future ends the parser.
pub(crate) async fn read(
    executable: &Path,
    name: &str,
    bytes: Vec<u8>,
    how: fn(&Reader, &str, &[u8]) -> Result<Decoded, levpro_documents::Error>,
) -> Result<Decoded, Error> {
    let guard = StopOnDrop(Arc::new(Reader::new(executable.to_owned())));
    let (reader, name) = (guard.0.clone(), name.to_owned());
    let read = tokio::task::spawn_blocking(move || how(&reader, &name, &bytes)).await;
    read.map_err(|error| ErrorKind::Attachment.caused_by(error))?
        .map_err(|error| ErrorKind::Attachment.caused_by(error))
}
