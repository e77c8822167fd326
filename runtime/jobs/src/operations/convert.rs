//! Makes a Word, Excel or PDF file, or a chart, out of files that are there.

use levpro_documents::write::is_writable;
use levpro_prompts::lead::{Intent, Role, Saving};
use levpro_search::listing::{Kind, extension};

use super::query;
use crate::changes::Content;
use crate::context::{Context, Stop};
use crate::subject::{self, is_document, is_table};
use crate::{Operation, target};

pub(super) async fn run(cx: &mut Context<'_>) -> Result<(), Stop> {
    let names = target::unknown_names(cx.scene);
    let format =
        names.last().and_then(|readings| readings.first()).map(|name| extension(name).to_lowercase());
    let is_conversion = cx.scene.verdict.intent == Intent::Convert || cx.corrected().is_some();
    let names_one_table = matches!(&cx.scene.named[..], [only] if is_table(only));
    let is_tabular = match format.as_deref() {
        Some("xlsx" | "png") => true,
        // Joining several CSV files takes a program.
        Some("csv") => names_one_table || !cx.scene.matches.first().is_some_and(|(path, _)| is_table(path)),
        Some("docx" | "pdf") if is_conversion => names_one_table,
        None if is_conversion => !cx.scene.named.iter().any(|path| !is_table(path)),
        _ => return Err(Stop::Passed),
    };
    if !cx.scene.may_change || cx.scene.named.len() > 1 && !is_tabular {
        return Err(Stop::Passed);
    }
    if format.is_none() {
        let saving = target::saving(cx).await?;
        // "That" is the last reply. A program would turn to whatever files it is shown.
        let is_of_reply = !cx.scene.last_reply.is_empty()
            && cx.scene.recent_files.is_empty()
            && !subject::is_any_named(cx, &cx.job);
        match saving {
            Saving::As("docx" | "pdf") if is_of_reply => return Err(Stop::PassedAs(Intent::Create)),
            Saving::As("xlsx" | "docx" | "pdf") => {}
            Saving::As("csv") if cx.previous.is_some_and(|job| job.query.is_some()) => {}
            _ => return Err(Stop::Passed),
        }
    }
    if is_tabular {
        cx.job.operation = Operation::Query;
        match query::run(cx).await {
            Err(Stop::Passed) if format.is_none() && cx.scene.named.is_empty() => {
                cx.job.operation = Operation::Convert
            }
            outcome => return outcome,
        }
    }

    cx.job.tables.clear();
    let can_be_copied =
        |path: &str| is_document(path) || (Kind::of(path) == Kind::Text && extension(path) != "json");
    let source = subject::pick(cx, Role::Source, can_be_copied).await?.filter(|path| cx.host.exists(path));
    let source = source.ok_or(Stop::Passed)?;
    cx.job.documents = vec![source.clone()];
    let stem = source.strip_suffix(extension(&source)).unwrap_or(&source).trim_end_matches('.');
    match target::find(cx, stem, "").await? {
        Some(path) if is_writable(&path) && path != source => {
            target::save(cx, &path, Content::Copy { source, sql: None }).await
        }
        _ => Err(Stop::Passed),
    }
}
