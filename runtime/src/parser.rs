//! Reads a document in a process of its own, because parsers can abort, loop and swell.

use std::io::{self, Read};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use levpro_workspace::process::spawn_bound;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::{Error, ErrorKind};

const TIME_LIMIT: Duration = Duration::from_secs(90);

/// The text, or why there is none.
type Parsed = Result<String, String>;

/// The text of a plain file or a document. Dropping the future ends the parser.
pub(crate) async fn text_of(executable: &Path, name: &str, bytes: Vec<u8>) -> Result<String, Error> {
    if !levpro_workspace::is_document(name, &bytes) {
        let name = name.to_owned();
        let decoding = tokio::task::spawn_blocking(move || levpro_workspace::text_of(&name, &bytes));
        let decoded = decoding.await.map_err(|error| ErrorKind::Attachment.caused_by(error))?;
        return decoded.map_err(|error| ErrorKind::Attachment.caused_by(error));
    }
    let parsed = tokio::time::timeout(TIME_LIMIT, run(executable, name, &bytes)).await;
    let parsed = parsed.map_err(io::Error::from).flatten().map_err(|error| {
        let message = format!("{name} stalled or crashed its parser. Save it again, or export it as text.");
        ErrorKind::Attachment.because(message).with_source(error)
    })?;
    parsed.map_err(|cause| ErrorKind::Attachment.because(cause))
}

async fn run(executable: &Path, name: &str, bytes: &[u8]) -> io::Result<Parsed> {
    let mut command = tokio::process::Command::new(executable);
    command.args(["parse", "--", name]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = spawn_bound(command)?;
    let (mut input, mut output) =
        child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    input.write_all(bytes).await?;
    drop(input);
    let mut answer = Vec::new();
    output.read_to_end(&mut answer).await?;
    child.wait().await?;
    Ok(serde_json::from_slice(&answer)?)
}

/// The work of `levpro parse`: a document on standard input, and JSON on standard output.
pub fn parse_document(name: &str) -> io::Result<()> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let parsed: Parsed = levpro_workspace::text_of(name, &bytes).map_err(|error| error.to_string());
    Ok(serde_json::to_writer(io::stdout().lock(), &parsed)?)
}
