//! Reads a file's text without holding up the host.

use std::path::PathBuf;
use std::sync::Arc;

use levpro_documents::Reader;

use crate::{Error, ErrorKind};

struct StopOnDrop(Arc<Reader>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop();
    }
}

#[derive(Clone)]
pub(crate) struct Parser {
    pub(crate) executable: PathBuf,
    /// Whose models read scans where there is no Tesseract.
    pub(crate) data_folder: Option<PathBuf>,
}

impl Parser {
    /// Dropping the future ends the parser's process.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        name: &str,
        bytes: Vec<u8>,
        how: impl FnOnce(&Reader, &str, &[u8]) -> Result<T, levpro_documents::Error> + Send + 'static,
    ) -> Result<T, Error> {
        let guard = StopOnDrop(Arc::new(
            Reader::new(self.executable.clone()).with_models_of(self.data_folder.clone()),
        ));
        let (reader, name) = (guard.0.clone(), name.to_owned());
        let read = tokio::task::spawn_blocking(move || how(&reader, &name, &bytes)).await;
        read.map_err(|error| ErrorKind::Attachment.caused_by(error))?
            .map_err(|error| ErrorKind::Attachment.caused_by(error))
    }
}
