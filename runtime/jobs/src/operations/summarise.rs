//! Sums up a document, or each of several. A long one is read part by part, and nothing is skipped.

use levpro_prompts::hints;
use levpro_prompts::lead::{Form, Intent, Role};
use levpro_search::listing::title;
use levpro_search::words::tokens_in;

use super::{draft, query};
use crate::context::{Context, Stop};
use crate::markdown::{self, code};
use crate::meter::Meter;
use crate::words::Words;
use crate::{Job, Operation, Reuse, subject, target, text};

/// A text up to this length is read at once.
const MAX_PART_TOKENS: usize = 2500;
const MAX_NOTE_TOKENS: u32 = 300;
const MAX_SUMMARY_TOKENS: u32 = 600;

pub(super) async fn run(cx: &mut Context<'_>) -> Result<(), Stop> {
    if let Some(job) = cx.previous.filter(|job| is_asked_about(cx, job)) {
        return answer(cx, job).await;
    }
    if cx.corrected().is_none() {
        cx.job.operation = Operation::Query;
        match query::on_tables(cx).await {
            Err(Stop::Passed) => {
                cx.job = Job {
                    requests: cx.job.requests.clone(),
                    operation: Operation::Summarise,
                    ..Default::default()
                }
            }
            outcome => return outcome,
        }
    }
    if cx.scene.named.iter().any(|path| !subject::is_document(path)) {
        return Err(Stop::Passed);
    }
    cx.job.documents = subject::texts(cx, Role::Source).await?;
    if cx.job.documents.is_empty() {
        return Err(if target::unknown_names(cx.scene).is_empty() {
            Stop::Passed
        } else {
            cx.no_such_file()
        });
    }

    let (mut costs, mut readable) = (Vec::new(), Vec::new());
    for path in cx.job.documents.clone() {
        let Some(whole) = cx.read_or_note(&path).await? else { continue };
        costs.extend(
            parts(&whole)
                .iter()
                .map(|part| if cx.host.has_kept(&Form::notes(part)) { 0 } else { tokens_in(part) }),
        );
        readable.push(path);
    }
    let (mut meter, mut summaries) = (Meter::new(costs), Vec::new());
    for path in &readable {
        let mut parts_left = parts(&cx.read(path).await?);
        if parts_left.len() == 1 {
            meter.advance(cx).await?;
        }
        let mut is_source = true;
        while parts_left.len() > 1 {
            let mut notes = Vec::new();
            for part in &parts_left {
                if is_source {
                    meter.advance(cx).await?;
                }
                notes.push(cx.fill(&Form::notes(part), MAX_NOTE_TOKENS, Reuse::Keep).await?);
            }
            (parts_left, is_source) = (parts(&notes.join("\n")), false);
        }
        let request = [&cx.scene.briefing[..], &[cx.request()]].concat().join("\n");
        let form = Form::summary(&cx.scene.instructions, &parts_left.concat(), &request);
        let heading = if readable.len() > 1 { format!("{}:\n", code(path)) } else { String::new() };
        if !heading.is_empty() {
            cx.host.say(heading.clone());
        }
        summaries.push(heading + &cx.write(&form, MAX_SUMMARY_TOKENS).await?);
    }
    cx.note(t!(cx.language, "read-whole", paths = markdown::paths(&readable)));
    let stem = t!(cx.language, "name-summary", name = title(&cx.job.documents[0]));
    target::keep(cx, summaries.join("\n\n"), &stem, "md").await
}

/// Whether the message is a question on the one document that a job has read, or on the two that it has compared.
pub(crate) fn is_asked_about(cx: &Context, job: &Job) -> bool {
    let is_a_question = cx.scene.is_question()
        && matches!(cx.scene.verdict.intent, Intent::Lookup | Intent::Calculate | Intent::Extract);
    let is_on_its_text = job.operation == Operation::Compare
        || (job.operation == Operation::Summarise && job.documents.len() == 1 && is_a_question);
    // Any word of it may be some file's name.
    let is_elsewhere = subject::is_any_named(cx, job) && !(is_a_question && fits_best(cx, job));
    is_on_its_text && job.text.is_some() && !is_elsewhere
}

/// Whether no file fits the message better than one of the job's.
pub(crate) fn fits_best(cx: &Context, job: &Job) -> bool {
    cx.scene.named.is_empty()
        && cx.scene.matches.first().is_some_and(|(path, _)| job.documents.contains(path))
}

/// A search would find other files. The job stays, for the next question or to have its result saved.
async fn answer(cx: &mut Context<'_>, job: &Job) -> Result<(), Stop> {
    let differences = job.text.as_deref().filter(|_| job.operation == Operation::Compare).unwrap_or_default();
    let mut material = text::start_of(differences, MAX_PART_TOKENS).to_owned();
    if material.len() < differences.len() {
        cx.note(t!(cx.language, "first-differences"));
    }
    // What has not changed stands only in the newer version.
    let is_in_differences = Words::of(differences).has_all(&subject::topic_words(cx.scene));
    let needs_the_text = differences.is_empty() || (cx.scene.is_question() && !is_in_differences);
    if let Some(path) = job.documents.last().filter(|path| needs_the_text && subject::is_document(path)) {
        material = format!("{}\n{material}", draft::source(cx, path).await?);
    }
    let form = Form::answer(&cx.scene.instructions, material.trim(), &hints::request(&cx.scene.message));
    let reply = cx.write(&form, MAX_SUMMARY_TOKENS).await?;
    cx.note_own_figures(&reply, &material);
    cx.job = job.clone();
    Ok(())
}

fn parts(whole: &str) -> Vec<String> {
    if tokens_in(whole) <= MAX_PART_TOKENS {
        return vec![whole.to_owned()];
    }
    text::parts(&text::sentences(whole), MAX_PART_TOKENS).iter().map(|part| part.join(" ")).collect()
}
