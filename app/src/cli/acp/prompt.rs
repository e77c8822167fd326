//! An editor's prompt as a message.

use std::path::Path;

use agent_client_protocol::v1::schema::{ContentBlock, EmbeddedResource, EmbeddedResourceResource};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use levpro_runtime::{AttachmentSource, Error, ErrorKind, Input};
use url::Url;

/// A file of the project is named by its path, so that tools can reach it. Any other is attached.
pub(super) fn read(blocks: Vec<ContentBlock>, project: &Path) -> Result<Input, Error> {
    let file = |uri: &str| Url::parse(uri).ok()?.to_file_path().ok();
    let in_project = |uri: &str| {
        let path = levpro_workspace::canonical(&file(uri)?).ok()?;
        Some(levpro_workspace::shown(path.strip_prefix(project).ok()?))
    };
    let (mut words, mut attachments) = (Vec::new(), Vec::new());
    for block in blocks {
        let (uri, bytes) = match block {
            ContentBlock::Text(text) => {
                words.push(text.text);
                continue;
            }
            ContentBlock::ResourceLink(link) => {
                match (in_project(&link.uri), file(&link.uri)) {
                    (None, Some(path)) => attachments.push(AttachmentSource::File(path)),
                    (path, _) => words.push(path.unwrap_or(link.uri)),
                }
                continue;
            }
            ContentBlock::Image(image) => {
                (image.uri.unwrap_or_else(|| "image".to_owned()), decode(&image.data)?)
            }
            ContentBlock::Resource(EmbeddedResource { resource, .. }) => match resource {
                EmbeddedResourceResource::TextResourceContents(text) => (text.uri, text.text.into_bytes()),
                EmbeddedResourceResource::BlobResourceContents(blob) => (blob.uri, decode(&blob.blob)?),
                _ => return Err(unreadable()),
            },
            _ => return Err(unreadable()),
        };
        words.extend(in_project(&uri));
        let name = file(&uri).and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
        attachments.push(AttachmentSource::Bytes { name: name.unwrap_or(uri), bytes });
    }
    // Editors cut a sentence at each mention, and keep its blanks.
    let join = |text: String, more: String| {
        let touches = !text.is_empty()
            && !text.ends_with(char::is_whitespace)
            && more.starts_with(char::is_alphanumeric);
        text + if touches { " " } else { "" } + &more
    };
    Ok(Input::Message { text: words.into_iter().fold(String::new(), join), attachments })
}

fn decode(base64: &str) -> Result<Vec<u8>, Error> {
    let refuse = |error| {
        ErrorKind::Attachment.because(format!("An attachment is not base64: {error}. Attach it again."))
    };
    BASE64_STANDARD.decode(base64).map_err(refuse)
}

fn unreadable() -> Error {
    ErrorKind::Attachment
        .because("The prompt holds something other than text, files and pictures. Leave that out.")
}
