//! Puts a conversation's pictures where the worker finds them: a mark in the text, and the picture beside it.

use std::path::{Path, PathBuf};

use levpro_engine::protocol::Picture;
use levpro_prompts::{Conversation, Message, Part, Prompt};

use crate::digest::digest;

const MARK: &str = "<__picture__";
/// About the most that a projector makes of one.
const TOKENS_EACH: usize = 400;

/// The model's projector, if it has one that the engine can use.
pub(super) fn usable_projector(model: &Path) -> Option<PathBuf> {
    levpro_catalog::models::projector_of(model).filter(|_| levpro_engine::can_take_pictures(model))
}

pub(crate) fn shows_picture(prompt: &Prompt) -> bool {
    prompt.text.contains(MARK)
}

/// A mark holds its picture's digest, so no other text is taken for it.
pub(super) fn take_out(conversation: &mut Conversation) -> Vec<Picture> {
    let mut pictures = Vec::new();
    for message in &mut conversation.messages {
        let Message::User(parts) = message else { continue };
        for part in parts {
            if let Part::Image { base64, .. } = part {
                let mark = format!("{MARK}{}>", digest([&**base64]));
                pictures.push(Picture { mark: mark.clone(), base64: base64.clone() });
                *part = Part::Text(mark);
            }
        }
    }
    pictures
}

/// An allowance, for counting a prompt without sending its pictures.
pub(super) fn tokens_in(prompt: &Prompt) -> usize {
    prompt.text.matches(MARK).count() * TOKENS_EACH
}
