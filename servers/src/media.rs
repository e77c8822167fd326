//! Files as MCP content.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::ContentBlock;

const TYPES: [(&str, &str); 11] = [
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("gif", "image/gif"),
    ("webp", "image/webp"),
    ("bmp", "image/bmp"),
    ("svg", "image/svg+xml"),
    ("mp3", "audio/mpeg"),
    ("wav", "audio/wav"),
    ("ogg", "audio/ogg"),
    ("flac", "audio/flac"),
];

/// The type of an image or a sound, by its name.
pub(crate) fn mime_type(path: &str) -> Option<&'static str> {
    let extension = Path::new(path).extension()?;
    TYPES.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|(_, mime)| *mime)
}

pub(crate) fn content(mime_type: &str, bytes: &[u8]) -> ContentBlock {
    let data = BASE64_STANDARD.encode(bytes);
    if mime_type.starts_with("audio/") {
        ContentBlock::audio(data, mime_type)
    } else {
        ContentBlock::image(data, mime_type)
    }
}
