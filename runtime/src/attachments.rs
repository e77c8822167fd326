//! Turns the files that a user attaches into text or images.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::{Attachment, AttachmentContent, AttachmentSource, Image, Problem, ProblemKind};

const MAX_MEGABYTES: usize = 50;
const MAX_BYTES: usize = MAX_MEGABYTES << 20;
/// Of one message, as they are stored.
const MAX_TOTAL_MEGABYTES: usize = 200;

/// A parser cannot be interrupted, so it gets a thread that neither Stop nor closing waits for.
pub(crate) async fn read_all(sources: Vec<AttachmentSource>) -> Result<Vec<Attachment>, Problem> {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    let failed = |cause: &dyn std::fmt::Display| {
        ProblemKind::Attachment.because(format!("The attachments cannot be read: {cause}."))
    };
    std::thread::Builder::new()
        .spawn(move || drop(sender.send(read_in_turn(sources))))
        .map_err(|error| failed(&error))?;
    receiver.await.map_err(|_| failed(&"their parser crashed"))?
}

fn read_in_turn(sources: Vec<AttachmentSource>) -> Result<Vec<Attachment>, Problem> {
    let (mut attachments, mut total) = (Vec::new(), 0);
    for source in sources {
        let attachment = read(source)?;
        let (AttachmentContent::Text(content) | AttachmentContent::Image(Image { base64: content, .. })) =
            &attachment.content;
        total += content.len();
        if total > MAX_TOTAL_MEGABYTES << 20 {
            return Err(ProblemKind::Attachment.because(format!(
                "The attachments come to more than {MAX_TOTAL_MEGABYTES} MB. Send fewer, or open their folder."
            )));
        }
        attachments.push(attachment);
    }
    Ok(attachments)
}

fn read(source: AttachmentSource) -> Result<Attachment, Problem> {
    let (name, bytes) = match source {
        AttachmentSource::Bytes { name, bytes } => (name, bytes),
        AttachmentSource::File(path) => {
            let bytes = read_file(&path).map_err(|error| {
                ProblemKind::Attachment
                    .because(format!("{} cannot be attached: {error}. Check the path.", path.display()))
            })?;
            (path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned(), bytes)
        }
    };
    if bytes.len() > MAX_BYTES {
        return Err(ProblemKind::Attachment.because(format!(
            "{name} is larger than {MAX_MEGABYTES} MB. Open its folder instead, so that code can work on it."
        )));
    }
    let content = match image_type(&bytes) {
        Some(mime_type) => AttachmentContent::Image(Image {
            mime_type: mime_type.into(),
            base64: BASE64_STANDARD.encode(&bytes).into(),
        }),
        None => {
            let text = levpro_workspace::text_of(&name, &bytes)
                .map_err(|error| ProblemKind::Attachment.because(error))?;
            AttachmentContent::Text(text.into())
        }
    };
    Ok(Attachment { name, content })
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a FIFO would wait for a writer.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn image_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}
