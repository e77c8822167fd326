//! Writes a letter or a message, having read what it answers. It stays in the chat unless a file is asked for.

use levpro_documents::Cell;
use levpro_documents::table::Select;
use levpro_prompts::hints;
use levpro_prompts::lead::{Form, Relation, Role};
use levpro_search::excerpt;
use levpro_search::listing::title;
use levpro_search::words::{Query, tokens_in};

use super::query;
use crate::context::{Context, Stop};
use crate::markdown::{self, code};
use crate::words::Words;
use crate::{Job, Operation, subject, target, text};

/// Of each file that a draft draws on.
const MAX_SOURCE_TOKENS: usize = 2500;
const MAX_RESULT_TOKENS: usize = 800;
const MAX_ROWS_OF_A_TOTAL: usize = 12;
const MAX_DRAFT_TOKENS: u32 = 900;

pub(super) async fn run(cx: &mut Context<'_>) -> Result<(), Stop> {
    // A letter with a table to go by is one for each row.
    if cx.scene.verdict.may_be_mailing
        && !subject::likely(cx, subject::is_table).is_empty()
        && cx.previous.is_none()
    {
        return Err(Stop::Instead(Operation::Mailing));
    }
    // Shown a letter's translation as a result, a model writes that letter again, and no answer to it.
    let translated =
        cx.previous.filter(|job| job.operation == Operation::Translate && !job.documents.is_empty());
    let builds_on_result = cx.relation == Relation::Next && translated.is_none();
    cx.job.documents = cx.scene.named.iter().filter(|path| subject::is_document(path)).cloned().collect();
    if cx.job.documents.is_empty() {
        match cx.corrected().or(translated) {
            Some(job) if (job.text.is_some() || !job.is_guessed) && !points_to_another(cx, job) => {
                cx.job.documents = subject::still_there(cx, job, &job.documents)
            }
            // It may answer a letter, with what the job before has found.
            _ if builds_on_result && cx.previous.is_some_and(|job| points_to_another(cx, job)) => {
                cx.job.documents = match subject::pick(cx, Role::Source, subject::is_document).await {
                    Err(Stop::Declined(_)) => Vec::new(),
                    picked => Vec::from_iter(picked?.filter(|path| is_spoken_of(cx, path))),
                }
            }
            _ if builds_on_result => {}
            _ => {
                cx.job.documents =
                    Vec::from_iter(subject::pick(cx, Role::Source, subject::is_document).await?)
            }
        }
    }
    // With nothing to read and nothing to save, the chat's own history serves better.
    let has_a_chat = !cx.scene.last_reply.is_empty() && cx.previous.is_none();
    if cx.job.documents.is_empty() && has_a_chat && target::find(cx, "", "").await?.is_none() {
        return Err(Stop::Passed);
    }
    let mut material = Vec::new();
    for path in cx.job.documents.clone() {
        material.push(source(cx, &path).await?);
    }
    if builds_on_result {
        // Shown the host's account that follows a result, a model writes one of its own.
        let result = cx.previous.and_then(|job| job.text.as_deref()).unwrap_or(cx.scene.last_result());
        let result = format!("{}{result}", rows_behind_total(cx).await?.unwrap_or_default());
        material.push(hints::result(text::start_of(&result, MAX_RESULT_TOKENS)));
    }
    material.extend(cx.scene.briefing.iter().cloned());

    let earlier =
        cx.corrected().filter(|job| job.documents == cx.job.documents).and_then(|job| job.text.as_ref());
    let form = match earlier {
        Some(earlier) => {
            material.push(hints::corrected_request(&cx.job.requests[..cx.job.requests.len() - 1]));
            let mut form = Form::draft(&cx.scene.instructions, material.join("\n"));
            form.follow_with(earlier, hints::write_again(&cx.scene.message));
            form
        }
        None => {
            material.push(cx.request());
            // Its examples are in English and Russian, and a model keeps to those.
            let language = subject::language_of(&cx.scene.message).filter(|own| *own != cx.language.name());
            material.extend(language.map(hints::language_of_request));
            Form::draft(&cx.scene.instructions, material.join("\n"))
        }
    };
    let draft = cx.write(&form, MAX_DRAFT_TOKENS).await?;
    cx.note_own_figures(&draft, &material.join("\n"));
    target::keep(cx, draft, &t!(cx.language, "name-draft"), "docx").await
}

/// A letter on a total may have to say whose it is. `None` if the result before is none, or is of too many rows.
async fn rows_behind_total(cx: &mut Context<'_>) -> Result<Option<String>, Stop> {
    let Some(job) = cx.previous.filter(|job| job.operation == Operation::Query) else { return Ok(None) };
    let select = job.query.as_deref().and_then(Select::parse);
    if !select.is_some_and(|it| it.groups.is_empty() && !it.lists_rows() && !it.conditions.is_empty()) {
        return Ok(None);
    }
    let table = query::result_of(cx, job).await?;
    let row = |at: usize| Vec::from_iter(table.columns.iter().map(|column| column.cells[at].clone()));
    let header = Vec::from_iter(table.columns.iter().map(|column| Cell::from_text(&column.name)));
    let rows = Vec::from_iter([header].into_iter().chain((0..table.row_count()).map(row)));
    Ok((table.row_count() <= MAX_ROWS_OF_A_TOTAL)
        .then(|| format!("{}\n{}\n", job.requests.join(". "), markdown::table(&rows))))
}

/// Whether the message has a word of the name of a document that this job has not read.
fn points_to_another(cx: &Context, job: &Job) -> bool {
    let others =
        subject::likely(cx, |path| subject::is_document(path) && !job.files().any(|own| own == path));
    others.iter().any(|path| is_spoken_of(cx, path))
}

fn is_spoken_of(cx: &Context, path: &str) -> bool {
    subject::topic_words(cx.scene).shares_any(&Words::of(title(path)).without_numbers())
}

pub(super) async fn source(cx: &mut Context<'_>, path: &str) -> Result<String, Stop> {
    // Shown a mail's headers, a model writes that mail again.
    let whole = text::without_addresses(&cx.read(path).await?);
    let whole = whole.strip_prefix("Subject: ").unwrap_or(&whole).to_owned();
    if tokens_in(&whole) <= MAX_SOURCE_TOKENS {
        cx.note(t!(cx.language, "read-whole", paths = code(path)));
        return Ok(hints::file(path, &whole));
    }
    let query = Query::among(&cx.job.requests.join(" "), whole.lines());
    let shown = excerpt::join(&whole, &excerpt::relevant(&whole, &query, MAX_SOURCE_TOKENS));
    cx.note(t!(
        cx.language,
        "read-share",
        path = code(path),
        percent = (100 * shown.len() / whole.len()).max(1)
    ));
    Ok(hints::excerpt(path, &shown))
}
