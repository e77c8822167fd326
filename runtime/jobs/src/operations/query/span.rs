//! Tells a question that takes all of a folder or of a document from one that a passage answers.

use levpro_prompts::lead::{Choice, Intent};
use levpro_search::listing::{split_path, title};
use levpro_search::words::tokens_in;

use super::lookup;
use super::sources::MIN_FIT;
use crate::Reuse;
use crate::context::{Context, Stop, share_of_yes};
use crate::subject::{self, Set, is_document};
use crate::words::Words;

const NEAR_TIE: f32 = 0.8;
/// How sure a model must be that a question takes all the documents of a folder, and less so if it names the folder
/// or they are forms.
const MIN_SPAN: f32 = 0.55;
const MIN_SPAN_OF_NAMED: f32 = 0.33;
/// Less still if its label may as well have been "collect".
const MIN_SPAN_OF_COLLECTION: f32 = 0.2;
/// Longer documents are no forms of one kind, and would take long to read.
const MAX_TOKENS_OF_A_FORM: usize = 600;

/// "Who signed up for chess?" is labelled like any question, and from one passage its answer would be a part of the truth.
pub(super) async fn set_of_question(cx: &mut Context<'_>) -> Result<Option<Set>, Stop> {
    if !cx.scene.named.is_empty() {
        return Ok(None);
    }
    let mut sets = subject::sets(cx);
    // A table that fits better than any document is what the question is on.
    sets.retain(|set| {
        set.is_folder()
            && (set.is_named(cx)
                || cx.scene.matches.first().is_some_and(|(best, _)| set.files.contains(best)))
    });
    let Some(set) = sets.into_iter().next().or_else(|| folder_of_tie(cx)) else { return Ok(None) };
    if !set.is_named(cx) && are_long(cx, &set.files).await {
        return Ok(None);
    }
    // Whether a bill was paid stands in no passage of it.
    if cx.scene.verdict.may_be_match
        && set.is_of_forms(cx)
        && lookup::holding(cx, &set.files).await?.is_some()
    {
        return Ok(Some(set));
    }
    let is_a_series = (set.is_named(cx) && set.files.len() > 2) || set.is_of_forms(cx);
    let least =
        if is_a_series && cx.scene.verdict.intent == Intent::Lookup { MIN_SPAN_OF_NAMED } else { MIN_SPAN };
    let span = share_of_yes(cx.host, Choice::spans_documents(&cx.scene.message), Reuse::Discard).await?;
    Ok((span > least).then_some(set))
}

pub(super) async fn are_long(cx: &mut Context<'_>, paths: &[String]) -> bool {
    for path in paths.iter().filter(|path| is_document(path)).take(3) {
        if tokens_in(&cx.host.read(path).await.unwrap_or_default()) > MAX_TOKENS_OF_A_FORM {
            return true;
        }
    }
    false
}

/// The document that the question describes, if its answer is every passage of a kind, and not the best one.
pub(super) async fn document_to_go_through(cx: &mut Context<'_>) -> Result<Option<String>, Stop> {
    let Some(best) = described_document(cx) else { return Ok(None) };
    let span = share_of_yes(cx.host, Choice::spans_documents(&cx.scene.message), Reuse::Discard).await?;
    let least = if cx.scene.verdict.may_be_collection { MIN_SPAN_OF_COLLECTION } else { MIN_SPAN };
    Ok((span > least).then(|| best.clone()))
}

/// The best match, if the message names it or has several words of its name.
pub(super) fn described_document<'a>(cx: &Context<'a>) -> Option<&'a String> {
    let (best, _) = cx.scene.matches.first()?;
    let title = Words::of(title(best)).without_numbers();
    let is_described = cx.scene.named == [best.clone()] || subject::free_words(cx.scene).count_of(&title) > 1;
    (is_document(best) && is_described).then_some(best)
}

/// The folder of two documents that fit the message alike, and better than any other file.
fn folder_of_tie(cx: &Context) -> Option<Set> {
    let [(one, fit), (other, next_fit), ..] = &cx.scene.matches[..] else { return None };
    let folder = split_path(one).0;
    let is_tie = is_document(one) && is_document(other) && *next_fit >= MIN_FIT.max(fit * NEAR_TIE);
    (is_tie && !folder.is_empty() && folder == split_path(other).0).then(|| Set::of_folder(cx, folder))
}
