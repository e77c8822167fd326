//! Pictures for a local model that cannot see: their print is recognised, or another model describes them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use levpro_prompts::hints;

use super::context::TurnContext;
use super::entries::returned;
use super::model::TurnModel;
use crate::parser::Parser;
use crate::{Call, CallResult, Error, Image, Notice, Stage, TurnEvent};

/// With this many words a picture is a page, and its look says little more.
const WORDS_OF_A_PAGE: usize = 30;
const DESCRIPTION_TOKENS: u32 = 160;

pub(super) async fn describe_returned(
    cx: &TurnContext<'_>,
    model: &TurnModel<'_>,
    call: &Call,
    result: &mut CallResult,
) {
    let name = call.arguments["path"].as_str().unwrap_or(&call.tool);
    for image in returned(call, result).iter().filter(|_| model.is_blind()) {
        // The call has worked, whatever becomes of its picture.
        let seen = describe(cx, name, image).await.inspect_err(Error::log).unwrap_or_default();
        result.text += &format!(
            "\n{}",
            seen.map_or(hints::UNSEEN_PART.to_owned(), |text| hints::described_image(name, &text))
        );
    }
}

/// Tells the user what was made of the picture, or that nothing could be.
pub(super) async fn describe(
    cx: &TurnContext<'_>,
    name: &str,
    image: &Image,
) -> Result<Option<String>, Error> {
    cx.recorder.emit(TurnEvent::Stage(Stage::Reading { left: None }));
    let (parser, bytes) =
        (Parser { data_folder: None, ..cx.runner.env.parser() }, BASE64_STANDARD.decode(&*image.base64));
    let print = parser.read(name, bytes.unwrap_or_default(), |reader, name, bytes| {
        Ok(reader.recognise(name, bytes, None).text.ok())
    });
    let mut accounts = Vec::from_iter(print.await.ok().flatten().map(|text| ("Tesseract".to_owned(), text)));
    if accounts.iter().all(|(_, print)| print.split_whitespace().count() < WORDS_OF_A_PAGE) {
        let described = cx.runner.models.look_at(image, hints::DESCRIBE_IMAGE, DESCRIPTION_TOKENS).await?;
        accounts.splice(..0, described);
    }
    if accounts.is_empty() {
        cx.notify(Notice::ImageUnseen { name: name.to_owned() });
        return Ok(None);
    }
    let (by, texts): (Vec<_>, Vec<_>) = accounts.into_iter().unzip();
    let text = texts.join("\n");
    cx.notify(Notice::ImageDescribed { name: name.to_owned(), by: by.join(", "), text: text.clone() });
    Ok(Some(text))
}
