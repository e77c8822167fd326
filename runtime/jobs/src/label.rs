//! Corrects a message's label by the files that it speaks of, which the model has not seen.

use levpro_prompts::lead::Intent;

use crate::context::Context;
use crate::operations::has_template_and_list;
use crate::{Operation, subject, target};

/// `None` if the label stands.
pub(crate) fn by_files(cx: &Context) -> Option<Intent> {
    let (verdict, is_question) = (cx.scene.verdict, cx.scene.is_question());
    let names_a_new_file = !target::unknown_names(cx.scene).is_empty();
    match verdict.intent {
        Intent::Chat if is_question => subject::names_forms(cx).then_some(Intent::Lookup),
        Intent::Chat | Intent::Draft | Intent::Create | Intent::Extract
            if !names_a_new_file && has_template_and_list(cx) =>
        {
            Some(Intent::Mailing)
        }
        // "Put it in a folder called Old" has the words of making one.
        Intent::Create
            if verdict.models_label == Intent::Move && !names_a_new_file && follows_documents(cx) =>
        {
            Some(Intent::Move)
        }
        // A list that the host has made cannot be reworded, so "make a letter of that" is a new text.
        Intent::Edit | Intent::Create | Intent::More if verdict.may_be_draft && follows_a_list(cx) => {
            Some(Intent::Draft)
        }
        // A new file out of a folder of forms has a row for each.
        Intent::Create | Intent::Draft
            if verdict.may_span_files && cx.scene.previous.is_none() && subject::names_forms(cx) =>
        {
            Some(Intent::Extract)
        }
        _ => None,
    }
}

fn follows_a_list(cx: &Context) -> bool {
    let operation = cx.scene.previous.as_ref().map(|previous| previous.job().operation);
    matches!(operation, Some(Operation::Collect | Operation::Compare)) && cx.scene.named.is_empty()
}

fn follows_documents(cx: &Context) -> bool {
    cx.scene.previous.as_ref().is_some_and(|previous| !previous.job().listed.is_empty())
}
