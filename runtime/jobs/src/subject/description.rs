//! Checks a file that the model has picked against the request's own words for it.

use levpro_prompts::lead::{Form, is_request_word};
use levpro_search::listing::title;

use super::file::{language_of, names};
use super::{free_words, topic_words};
use crate::context::{Context, Stop};
use crate::markdown::{self, code};
use crate::words::Words;
use crate::{Language, Operation, Reuse};

const MAX_DESCRIPTION_TOKENS: u32 = 40;
/// A request with this many words of a letter is about that letter. One of its name counts twice.
const MIN_SHARED_WORDS: usize = 3;

/// A model picks the nearest file even where the one that is meant is not there. So it quotes how the request
/// describes the file, and the host looks for those words in it.
pub(super) async fn verified(
    cx: &mut Context<'_>,
    path: String,
    is_sure: bool,
) -> Result<Option<String>, Stop> {
    let whole = cx.host.read(&path).await.unwrap_or_default();
    let language = language_of(&whole).unwrap_or_default();
    let own = Words::of(&format!("{path} {language} {whole}"));
    // "A short note" is what is to be written.
    let is_of_the_draft = |words: &String| words.split_whitespace().all(is_request_word);
    let described = description(cx)
        .await?
        .filter(|words| cx.job.operation != Operation::Draft || !is_of_the_draft(words));
    let Some(description) = described else {
        // A letter need not answer any.
        let is_needless = cx.job.operation == Operation::Draft
            && (language == "English" || !free_words(cx.scene).has_all(&Words::of(language)))
            && !names(cx).shares_any(&own)
            && free_words(cx.scene).among(&own).len()
                + free_words(cx.scene).count_of(&Words::of(title(&path)))
                < MIN_SHARED_WORDS;
        return Ok((!is_needless).then_some(path));
    };
    // The model has quoted something else, where the request has a word of this file's name.
    let name = Words::of(title(&path));
    if cx.job.operation == Operation::Draft
        && topic_words(cx.scene).shares_any(&name)
        && !Words::of(&description).shares_any(&name)
    {
        return Ok(Some(path));
    }
    let wanted = Words::of(&description);
    let (held, total) = (own.count_of(&wanted), wanted.terms().count());
    let mut capitalised = description.split_whitespace().filter(|word| word.starts_with(char::is_uppercase));
    // Any letter has a word of "the bishop's letter".
    let telling = Vec::from_iter(description.split_whitespace().filter(|word| !is_request_word(word)));
    let telling = Words::of(&telling.join(" "));
    let is_only_alike =
        !telling.is_empty() && !own.shares_any(&telling) && Words::of(language).among(&wanted).is_empty();
    // With no word in common, the file may be in another language, or be called by another word.
    let spoken = language_of(&cx.scene.message).unwrap_or(cx.language.name());
    let is_in_their_language = language_of(&whole).unwrap_or(Language::of(&whole).name()) == spoken;
    // Its words cannot be looked for, but the request knows what language it is in, or a name in its title.
    let is_known = free_words(cx.scene).has_all(&Words::of(language)) || names(cx).shares_any(&name);
    if !is_in_their_language && is_sure && is_known {
        return Ok(Some(path));
    }
    // In English, they can.
    if !is_in_their_language && language == "English" && held == 0 {
        let form = Form::in_english(&cx.request(), &description);
        let english = cx.try_fill(form, MAX_DESCRIPTION_TOKENS).await?.unwrap_or_default();
        if !own.shares_any(&Words::of(&english)) {
            return Err(only_a_guess(cx, &description, path));
        }
    }
    let is_unrelated = is_in_their_language && !(is_sure && own.shares_any(&topic_words(cx.scene)));
    // A long text has some of any description's words, so one that is called otherwise must have them all.
    let label = Words::of(&format!("{path} {language} {}", crate::text::heading(&whole)));
    let is_only_mentioned = !label.shares_any(&wanted) && !telling.is_empty() && !own.has_all(&telling);
    if (held > 0 || is_unrelated)
        && (held * 2 < total
            || (is_only_mentioned && cx.job.operation != Operation::Draft)
            || is_only_alike
            || capitalised.any(|name| !own.shares_any(&Words::of(name)) && !Words::of(name).is_empty()))
    {
        return Err(only_a_guess(cx, &description, path));
    }
    Ok(Some(path))
}

fn only_a_guess(cx: &mut Context, description: &str, path: String) -> Stop {
    let reason =
        t!(cx.language, "only-a-guess", description = markdown::literal(description), path = code(&path));
    (cx.job.documents, cx.job.is_guessed) = (vec![path], false);
    Stop::Declined(reason)
}

/// The request's own words for the document that it wants read.
pub(crate) async fn description(cx: &mut Context<'_>) -> Result<Option<String>, Stop> {
    let reply = cx.fill(&Form::description(&cx.request()), MAX_DESCRIPTION_TOKENS, Reuse::Discard).await?;
    let new_names = crate::target::unknown_names(cx.scene).concat();
    let quoted = crate::text::quotation(&cx.job.requests.join(" "), &reply);
    Ok(quoted.filter(|words| !new_names.iter().any(|name| words.ends_with(name))))
}
