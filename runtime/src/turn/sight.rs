//! Pictures for a local model that cannot see: their print is recognised, or another model describes them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use levpro_prompts::hints;

use super::prepare::TurnContext;
use super::tools::{DOCUMENTS, SANDBOX};
use crate::model::Model;
use crate::parser::Parser;
use crate::{AttachmentContent, Call, CallResult, Error, Image, Notice, Stage, Turn, TurnEvent};

/// Each takes a CPU seconds.
const MOST_OF_A_RESULT: usize = 2;
/// With this many words a picture is a page, and its look says little more.
const WORDS_OF_A_PAGE: usize = 30;
const DESCRIPTION_TOKENS: u32 = 160;

/// Their pictures are for the user, and the model knows what it drew.
pub(super) fn draws_charts(server: &str) -> bool {
    [DOCUMENTS, SANDBOX].contains(&server)
}

/// Those of a result that the model is to be shown.
pub(super) fn returned(call: &Call, result: &CallResult) -> Vec<Image> {
    let is_shown = !draws_charts(&call.server) && call.step != Call::OF_AN_AGENT;
    let can_be_read =
        |image: &&Image| matches!(&*image.mime_type, "image/png" | "image/jpeg" | "image/gif" | "image/webp");
    result.images.iter().filter(|_| is_shown).filter(can_be_read).take(MOST_OF_A_RESULT).cloned().collect()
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

impl TurnContext<'_> {
    pub(super) fn is_blind(&self) -> bool {
        matches!(&self.model, Model::Local(model) if !model.sees())
    }

    /// A small model that was trained to see and on no tools can do nothing but answer about a chat's pictures.
    pub(super) fn only_looks(&self) -> bool {
        self.prompt.is_looker && self.earlier.iter().chain([&self.recorder.turn()]).any(has_attached)
    }

    pub(super) async fn describe_returned(&self, call: &Call, result: &mut CallResult) {
        let name = call.arguments["path"].as_str().unwrap_or(&call.tool);
        for image in returned(call, result).iter().filter(|_| self.is_blind()) {
            // The call has worked, whatever becomes of its picture.
            let seen = self.describe(name, image).await.inspect_err(Error::log).unwrap_or_default();
            result.text += &format!(
                "\n{}",
                seen.map_or(hints::UNSEEN_PART.to_owned(), |text| hints::described_image(name, &text))
            );
        }
    }

    /// Tells the user what was made of the picture, or that nothing could be.
    pub(super) async fn describe(&self, name: &str, image: &Image) -> Result<Option<String>, Error> {
        self.recorder.emit(TurnEvent::Stage(Stage::Reading { left: None }));
        let (parser, bytes) = (
            Parser { data_folder: None, ..self.runner.env.parser() },
            BASE64_STANDARD.decode(&*image.base64),
        );
        let print = parser.read(name, bytes.unwrap_or_default(), |reader, name, bytes| {
            Ok(reader.recognise(name, bytes, None).text.ok())
        });
        let mut accounts =
            Vec::from_iter(print.await.ok().flatten().map(|text| ("Tesseract".to_owned(), text)));
        if accounts.iter().all(|(_, print)| print.split_whitespace().count() < WORDS_OF_A_PAGE) {
            let described =
                self.runner.models.look_at(image, hints::DESCRIBE_IMAGE, DESCRIPTION_TOKENS).await?;
            accounts.splice(..0, described);
        }
        if accounts.is_empty() {
            self.notify(Notice::ImageUnseen { name: name.to_owned() });
            return Ok(None);
        }
        let (by, texts): (Vec<_>, Vec<_>) = accounts.into_iter().unzip();
        let text = texts.join("\n");
        self.notify(Notice::ImageDescribed { name: name.to_owned(), by: by.join(", "), text: text.clone() });
        Ok(Some(text))
    }
}
