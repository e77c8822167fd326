//! Translates a document or the last result, a few paragraphs at a time.

use levpro_prompts::hints;
use levpro_prompts::lead::{Form, Relation, Role};
use levpro_search::listing::{extension, split_path, title};
use levpro_search::words::tokens_in;

use crate::changes::safe_name;
use crate::context::{Context, Stop};
use crate::markdown;
use crate::meter::Meter;
use crate::{Reuse, subject, target, text};

/// From a longer part, a small model drops sentences.
const PART_TOKENS: usize = 300;
const MAX_LANGUAGE_TOKENS: u32 = 12;

pub(super) async fn run(cx: &mut Context<'_>) -> Result<(), Stop> {
    let last_text = cx.previous.and_then(|job| job.text.clone());
    let is_of_last_text = cx.scene.named.is_empty()
        && (cx.relation == Relation::Next || cx.corrected().is_some_and(|job| job.documents.is_empty()));
    let (source, stem, format) = match last_text {
        Some(text) if is_of_last_text => (text, t!(cx.language, "name-result"), "md".to_owned()),
        _ => {
            let Some(path) = subject::pick(cx, Role::Source, subject::may_be_document).await? else {
                return Err(without_file(cx).await?);
            };
            cx.job.documents.push(path.clone());
            cx.note(t!(cx.language, "read-whole", paths = markdown::code(&path)));
            let folder = if cx.host.exists(&path) { split_path(&path).0 } else { "" };
            let format = Some(extension(&path)).filter(|own| ["txt", "md"].contains(own)).unwrap_or("docx");
            (cx.read(&path).await?, format!("{folder}{}", title(&path)), format.to_owned())
        }
    };
    let language = &language(cx, &source).await?;

    let lines = units(&source);
    let parts =
        Vec::from_iter(text::parts(&lines, PART_TOKENS).iter().map(|part| part.join("\n").trim().to_owned()));
    let forms = Vec::from_iter(
        parts
            .iter()
            .filter(|part| !part.is_empty())
            .map(|part| (Form::translation(part, language), tokens_in(part))),
    );
    let mut meter =
        Meter::new(forms.iter().map(|(form, cost)| if cx.host.has_kept(form) { 0 } else { *cost }).collect());
    let mut translated = Vec::new();
    for (form, cost) in &forms {
        meter.advance(cx).await?;
        translated.push(cx.fill(form, 4 * *cost as u32 + 50, Reuse::Keep).await?.trim().to_owned());
    }
    target::deliver(cx, translated.join("\n\n"), &format!("{stem} ({})", safe_name(language)), &format).await
}

async fn language(cx: &mut Context<'_>, source: &str) -> Result<String, Stop> {
    // A correction that keeps the text names the language. Shown both requests, a model gives the first one's.
    let keeps_text = cx.corrected().is_some_and(|job| !job.is_declined && job.documents == cx.job.documents);
    let request = if keeps_text { hints::request(&cx.scene.message) } else { cx.request() };
    let named = cx.fill(&Form::language(&request), MAX_LANGUAGE_TOKENS, Reuse::Discard).await?;
    // With no language named, a model gives the text's own. It is wanted in that of the request.
    let is_own = whatlang::detect_lang(source).is_some_and(|own| own.eng_name() == named.trim());
    let spoken = subject::language_of(&cx.scene.message).unwrap_or(cx.language.name());
    Ok(if is_own { spoken } else { named.trim() }.to_owned())
}

/// The text may also stand in the message, or in the chat.
async fn without_file(cx: &mut Context<'_>) -> Result<Stop, Stop> {
    if !target::unknown_names(cx.scene).is_empty() {
        return Ok(cx.no_such_file());
    }
    if !cx.scene.last_reply.is_empty() || cx.scene.message.contains([':', '"', '«', '“', '\n']) {
        return Ok(Stop::Passed);
    }
    Ok(match subject::description(cx).await? {
        Some(words) => Stop::Declined(t!(cx.language, "not-found", description = markdown::literal(&words))),
        None => Stop::Passed,
    })
}

/// Lines, but the sentences of one that is too long by itself.
fn units(source: &str) -> Vec<String> {
    let lines = text::lines(source).into_iter().filter(|line| !text::is_page_mark(line));
    lines
        .flat_map(|line| if tokens_in(&line) > PART_TOKENS { text::sentences(&line) } else { vec![line] })
        .collect()
}
