//! Checks a file that the model has picked against the request's own words for it.

use levpro_prompts::lead::Form;
use levpro_search::listing::title;

use super::file::language_of;
use super::free_words;
use crate::context::{Context, Stop};
use crate::markdown::{self, code};
use crate::words::Words;
use crate::{Operation, Reuse};

const MAX_DESCRIPTION_TOKENS: u32 = 40;
/// A request with this many words of a letter is about that letter.
const MIN_SHARED_WORDS: usize = 3;

/// A model picks the nearest file even where the one that is meant is not there. So it quotes how the request
/// describes the file, and the host looks for those words in it.
pub(super) async fn verified(cx: &mut Context<'_>, path: String) -> Result<Option<String>, Stop> {
    let whole = cx.host.read(&path).await.unwrap_or_default();
    let own = Words::of(&format!("{path} {} {whole}", language_of(&whole).unwrap_or_default()));
    let Some(description) = description(cx).await? else {
        // A letter need not answer any.
        let is_needless = cx.job.operation == Operation::Draft
            && free_words(cx.scene).count_of(&Words::of(title(&path))) < 2
            && free_words(cx.scene).among(&own).len() < MIN_SHARED_WORDS;
        return Ok((!is_needless).then_some(path));
    };
    // The model has quoted something else, where the request has a word of this file's name.
    let name = Words::of(title(&path));
    if cx.job.operation == Operation::Draft
        && free_words(cx.scene).shares_any(&name)
        && !Words::of(&description).shares_any(&name)
    {
        return Ok(Some(path));
    }
    let wanted = Words::of(&description);
    let (held, total) = (own.count_of(&wanted), wanted.terms().count());
    let mut names = description.split_whitespace().filter(|word| word.starts_with(char::is_uppercase));
    // With no word in common, the file is in another language.
    if held > 0
        && (held * 2 < total
            || names.any(|name| !own.shares_any(&Words::of(name)) && !Words::of(name).is_empty()))
    {
        let reason = t!(
            cx.language,
            "only-a-guess",
            description = markdown::literal(&description),
            path = code(&path)
        );
        (cx.job.documents, cx.job.is_guessed) = (vec![path], false);
        return Err(Stop::Declined(reason));
    }
    Ok(Some(path))
}

/// The request's own words for the document that it wants read.
pub(crate) async fn description(cx: &mut Context<'_>) -> Result<Option<String>, Stop> {
    let reply = cx.fill(&Form::description(&cx.request()), MAX_DESCRIPTION_TOKENS, Reuse::Discard).await?;
    Ok(crate::text::quotation(&cx.job.requests.join(" "), &reply))
}
