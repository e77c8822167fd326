//! Turns the files that a user attaches into text or images.

use std::path::Path;
use std::{io, iter, mem};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use levpro_workspace::{Editor, Workspace};
use tokio::fs::File;
use tokio::io::AsyncReadExt;

use crate::parser::Parser;
use crate::{Attachment, AttachmentContent, AttachmentSource, Error, ErrorKind, Image};

const MAX_MEGABYTES: usize = 50;
const MAX_BYTES: usize = MAX_MEGABYTES << 20;
const MAX_NAME_BYTES: usize = 200;
/// Of one message, as they are stored.
const MAX_TOTAL_MEGABYTES: usize = 200;

/// An attachment, with the file that it was read from.
pub(crate) struct Attached {
    pub(crate) attachment: Attachment,
    bytes: Vec<u8>,
}

impl Attached {
    /// Gives tools and code the file itself, under a name that no other file has.
    pub(crate) fn put_into(&mut self, sandbox: &Workspace) -> Result<(), Error> {
        let name = self.attachment.name.rsplit(['/', '\\']).next().unwrap_or_default();
        let name = name.replace(|letter: char| letter.is_control() || ":*?\"<>|".contains(letter), "_");
        let name = name.trim_start_matches(['.', '~', ' ']);
        let name = &name[name.ceil_char_boundary(name.len().saturating_sub(MAX_NAME_BYTES))..];
        let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        let numbered = (2..).map(|number| format!("{stem}-{number}{extension}"));
        let path = iter::once(name.to_owned()).chain(numbered).find(|path| sandbox.info(path).is_err());
        let path = path.unwrap_or_default();
        Editor::new(sandbox, None)
            .write_bytes(&path, mem::take(&mut self.bytes))
            .map_err(|error| ErrorKind::Attachment.caused_by(error))?;
        self.attachment.path = Some(path);
        Ok(())
    }
}

pub(crate) async fn read_all(
    parser: &Parser,
    sources: Vec<AttachmentSource>,
) -> Result<Vec<Attached>, Error> {
    let (mut attachments, mut total) = (Vec::new(), 0);
    for source in sources {
        let attached = read(parser, source).await?;
        let (AttachmentContent::Text(content) | AttachmentContent::Image(Image { base64: content, .. })) =
            &attached.attachment.content;
        total += content.len().max(attached.bytes.len());
        if total > MAX_TOTAL_MEGABYTES << 20 {
            return Err(ErrorKind::Attachment.because(format!(
                "The attachments come to more than {MAX_TOTAL_MEGABYTES} MB. Send fewer, or open their folder."
            )));
        }
        attachments.push(attached);
    }
    Ok(attachments)
}

async fn read(parser: &Parser, source: AttachmentSource) -> Result<Attached, Error> {
    let (name, bytes) = match source {
        AttachmentSource::Bytes { name, bytes } => (name, bytes),
        AttachmentSource::File(path) => {
            let bytes = read_file(&path).await.map_err(|error| {
                ErrorKind::Attachment
                    .because(format!("{} cannot be attached: {error}. Check the path.", path.display()))
                    .with_source(error)
            })?;
            (path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned(), bytes)
        }
    };
    if bytes.len() > MAX_BYTES {
        return Err(ErrorKind::Attachment.because(format!(
            "{name} is larger than {MAX_MEGABYTES} MB. Open its folder instead, so that code can work on it."
        )));
    }
    let content = match image_type(&bytes) {
        Some(mime_type) => AttachmentContent::Image(Image {
            mime_type: mime_type.into(),
            base64: BASE64_STANDARD.encode(&bytes).into(),
        }),
        None => {
            let decoded = parser.read(&name, bytes.clone(), levpro_documents::Reader::attachment).await?;
            let note = decoded.guess.map(|name| format!("\n[The encoding was guessed as {name}.]"));
            AttachmentContent::Text((decoded.text + &note.unwrap_or_default()).into())
        }
    };
    Ok(Attached { attachment: Attachment { name, content, path: None }, bytes })
}

async fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a FIFO would wait for a writer.
    if !tokio::fs::metadata(path).await?.is_file() {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    let mut bytes = Vec::new();
    File::open(path).await?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
    Ok(bytes)
}

pub(crate) fn image_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}
