//! A tool's result as text for the model and images for the user.

use std::path::PathBuf;
use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use regex::{Captures, Regex};
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, ResourceContents};
use serde_json::Value;

use crate::Image;

/// Longer than any key, token or signature that a model might have to pass on.
const MIN_BASE64_BYTES: usize = 2000;
const COMPARED_VALUES: usize = 50;

#[derive(Default)]
pub(crate) struct ToolOutput {
    pub(crate) is_error: bool,
    pub(crate) text: String,
    pub(crate) images: Vec<Image>,
    /// Only from our own servers: another's link could name any file, and the window offers to copy these.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) meta: JsonObject,
}

impl ToolOutput {
    pub(super) fn error(text: String) -> Self {
        Self { is_error: true, text, ..Self::default() }
    }

    pub(super) fn of(result: CallToolResult, is_ours: bool) -> Self {
        let meta = result.meta.map(|meta| meta.0).unwrap_or_default();
        let mut output = Self { is_error: result.is_error.unwrap_or(false), meta, ..Self::default() };
        let mut texts: Vec<String> =
            result.content.into_iter().filter_map(|block| output.take(block, is_ours)).collect();
        let adds_something =
            |data: &Value| texts.is_empty() || !(is_ours || is_told_by(data, &texts.join("\n")));
        texts.extend(result.structured_content.filter(adds_something).map(|data| data.to_string()));
        if texts.is_empty() {
            texts.extend(output.files.iter().map(|path| path.display().to_string()));
        }
        // A file that the model reads in order to edit it must reach it as it is.
        output.text = if is_ours { texts.join("\n") } else { without_base64(&texts.join("\n")) };
        output
    }

    /// Keeps what is not text, and returns what the model is told of the block.
    fn take(&mut self, block: ContentBlock, is_ours: bool) -> Option<String> {
        Some(match block {
            ContentBlock::Text(block) => block.text,
            ContentBlock::Image(image) => self.take_image(image.mime_type, image.data),
            ContentBlock::Resource(block) => match block.resource {
                ResourceContents::TextResourceContents { text, .. } => text,
                ResourceContents::BlobResourceContents { mime_type: Some(kind), blob, .. }
                    if kind.starts_with("image/") =>
                {
                    self.take_image(kind, blob)
                }
                ResourceContents::BlobResourceContents { blob, uri, .. } => {
                    let bytes = BASE64_STANDARD.decode(blob).ok().filter(|bytes| !bytes.contains(&0));
                    let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
                    text.unwrap_or_else(|| format!("[Binary data, left out: {uri}]"))
                }
                _ => "[Binary data, left out.]".to_owned(),
            },
            ContentBlock::ResourceLink(link) => match local_file(&link.uri) {
                Some(path) if is_ours => {
                    self.files.push(path);
                    return None;
                }
                _ => format!("{}: {}", link.name, link.uri),
            },
            _ => "[Media that cannot be shown, left out.]".to_owned(),
        })
    }

    fn take_image(&mut self, mime_type: String, base64: String) -> String {
        self.images.push(Image { mime_type, base64: base64.into() });
        "[An image, shown to the user.]".to_owned()
    }
}

/// Most servers repeat their structured result as text. Some only sum it up there.
fn is_told_by(data: &Value, text: &str) -> bool {
    let (mut pending, mut compared) = (vec![data], 0);
    while compared < COMPARED_VALUES
        && let Some(value) = pending.pop()
    {
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(members) => pending.extend(members.values()),
            Value::Null => {}
            leaf if leaf.as_str().is_some_and(|leaf| text.contains(leaf))
                || text.contains(&leaf.to_string()) =>
            {
                compared += 1
            }
            _ => return serde_json::from_str::<Value>(text).is_ok_and(|told| told == *data),
        }
    }
    true
}

fn without_base64(text: &str) -> String {
    static RUN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[A-Za-z0-9+/]{60,}(?:(?:\r?\n|\\n)[A-Za-z0-9+/]{60,})*={0,2}").expect("a valid pattern")
    });
    let shortened = RUN.replace_all(text, |found: &Captures| {
        let run = &found[0];
        // Lists of hashes, long numbers and gene sequences are in one case.
        let is_mixed = run.contains(char::is_uppercase) && run.contains(char::is_lowercase);
        if run.len() >= MIN_BASE64_BYTES && is_mixed {
            format!("[{} characters of base64, left out]", run.len())
        } else {
            run.to_owned()
        }
    });
    shortened.into_owned()
}

fn local_file(uri: &str) -> Option<PathBuf> {
    reqwest::Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}
