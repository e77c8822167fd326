//! What a stored turn says of its skill, notes, pictures and attachments.

use levpro_prompts::hints;

use super::server_ids::{DOCUMENTS, SANDBOX};
use crate::{AttachmentContent, Call, CallResult, Entry, Image, Notice, Turn};

/// Each takes a CPU seconds.
const MAX_PICTURES: usize = 2;

/// What the model reads of the turn's skill.
pub(super) fn skill_of(turn: &Turn) -> Option<&str> {
    turn.notices().find_map(|notice| match notice {
        Notice::SkillUsed { instructions, .. } => Some(instructions.as_str()),
        _ => None,
    })
}

/// What the model reads of the notes that came back with the turn.
pub(super) fn recalled_in(turn: &Turn) -> Option<String> {
    turn.notices().find_map(|notice| match notice {
        Notice::NotesRecalled { notes } => Some(hints::notes(notes)),
        _ => None,
    })
}

/// Their pictures are for the user, and the model knows what it drew.
pub(super) fn draws_charts(server: &str) -> bool {
    [DOCUMENTS, SANDBOX].contains(&server)
}

/// Those of a result that the model is to be shown.
pub(super) fn returned(call: &Call, result: &CallResult) -> Vec<Image> {
    let is_shown = !draws_charts(&call.server) && call.step != Call::OF_AN_AGENT;
    let can_be_read =
        |image: &&Image| matches!(&*image.mime_type, "image/png" | "image/jpeg" | "image/gif" | "image/webp");
    result.images.iter().filter(|_| is_shown).filter(can_be_read).take(MAX_PICTURES).cloned().collect()
}

pub(super) fn has_attached(turn: &Turn) -> bool {
    turn.message
        .attachments
        .iter()
        .any(|attachment| matches!(attachment.content, AttachmentContent::Image(_)))
}

/// What stands in for the turn's picture of this name.
pub(super) fn description_of(turn: &Turn, picture: &str) -> Option<String> {
    let texts = turn.notices().filter_map(|notice| match notice {
        Notice::ImageDescribed { name, text, .. } if name == picture => {
            Some(hints::described_image(name, text))
        }
        _ => None,
    });
    Some(Vec::from_iter(texts).join("\n")).filter(|text| !text.is_empty())
}

pub(super) fn is_left_to_tools(turn: &Turn, attachment: &str) -> bool {
    turn.entries.contains(&Entry::Notice(Notice::TableAsFile { name: attachment.to_owned() }))
}

pub(super) fn is_read_in_parts(turn: &Turn, attachment: &str) -> bool {
    turn.entries.iter().any(
        |entry| matches!(entry, Entry::Notice(Notice::AttachmentInParts { name, .. }) if name == attachment),
    )
}
