//! Lists every sentence of one kind, such as the decisions in the minutes. All of the text is read, and each is a quotation.

use levpro_documents::Cell;
use levpro_documents::table::{ColumnType, Table};
use levpro_prompts::lead::{Choice, Form, Intent, Role};
use levpro_search::listing::title;
use levpro_search::words::tokens_in;

use super::query::{self, view};
use crate::context::{Context, Stop, share_of_yes};
use crate::markdown::{self, code, literal};
use crate::meter::Meter;
use crate::words::Words;
use crate::{Reuse, subject, target, text};

/// Progress is told by parts. From a longer one, an endpoint's model would overlook some.
const PART_TOKENS: usize = 400;
const MAX_KIND_TOKENS: u32 = 20;
/// The first question is quick, and only rules out. The second decides.
const MIN_SHARE_TO_BE_ASKED: f32 = 0.4;
const MIN_SHARE_TO_BE_LISTED: f32 = 0.65;

pub(super) async fn run(cx: &mut Context<'_>) -> Result<(), Stop> {
    if let Some(list) = narrowed(cx).await? {
        let stem =
            cx.previous.and_then(|job| job.stem.clone()).unwrap_or_else(|| t!(cx.language, "name-result"));
        return target::deliver(cx, list, &stem, "md").await;
    }
    if cx.job.documents.is_empty() {
        cx.job.documents = subject::texts(cx, Role::Source).await?;
    }
    if cx.job.documents.is_empty() {
        return Err(cx.no_such_file());
    }
    let kind = cx.fill(&Form::collected_kind(&cx.request()), MAX_KIND_TOKENS, Reuse::Keep).await?;
    // With "at the meeting" after it, each sentence would have to say so itself.
    let kind = [" at the ", " from the ", " in the "]
        .iter()
        .fold(kind.trim(), |kind, words| kind.split(words).next().unwrap_or(kind));
    let wanted = &in_english(cx, kind).await?;

    let (mut costs, mut readable) = (Vec::new(), Vec::new());
    for path in cx.job.documents.clone() {
        let Some(whole) = cx.read_or_note(&path).await? else { continue };
        for part in text::parts(&text::sentences(&whole), PART_TOKENS) {
            let last = Choice::may_be_wanted(part.last().map_or("", String::as_str), wanted).form;
            let is_kept = cx.host.has_kept(&last) || cx.host.has_kept(&Form::collect(part, wanted));
            costs.push(if is_kept { 0 } else { tokens_in(&part.concat()) });
        }
        readable.push(path);
    }
    let (mut meter, mut sections) = (Meter::new(costs), Vec::new());
    for path in &readable {
        let whole = cx.read(path).await?;
        let (sentences, mut found) = (text::sentences(&whole), Vec::new());
        let is_title = |sentence: &String| {
            !sentence.ends_with(['.', '。'])
                && sentences.first() == Some(sentence)
                && Words::of(title(path)).shares_any(&Words::of(sentence))
        };
        for part in text::parts(&sentences, PART_TOKENS) {
            meter.advance(cx).await?;
            found.extend(
                of_part(cx, part, wanted).await?.into_iter().filter(|it| !is_title(it)).map(|it| literal(it)),
            );
        }
        if !found.is_empty() {
            let heading = if readable.len() > 1 { format!("{}:\n", code(path)) } else { String::new() };
            sections.push(heading + &markdown::list(found));
        }
    }
    // It was a question, and another document may have its answer.
    if sections.is_empty() && cx.scene.verdict.intent == Intent::Lookup {
        return Err(Stop::Passed);
    }
    cx.note(t!(cx.language, "read-whole", paths = markdown::paths(&readable)));
    if sections.is_empty() {
        cx.report(t!(cx.language, "nothing-collected", kind = literal(kind)));
        return Ok(());
    }
    let stem = format!("{} ({})", title(&cx.job.documents[0]), crate::changes::safe_name(kind));
    target::deliver(cx, sections.join("\n\n"), &stem, "md").await
}

/// "Only Ada's" picks from the list that was just made. `None` if the message has no word of just some of its items.
async fn narrowed(cx: &mut Context<'_>) -> Result<Option<String>, Stop> {
    let Some(job) = cx.corrected().filter(|job| !subject::is_any_named(cx, job)) else { return Ok(None) };
    let lines = job.text.iter().flat_map(|text| text.lines());
    let items = Vec::from_iter(lines.filter_map(|line| line.strip_prefix("- ")));
    let cells = items.iter().map(|item| Cell::from_text(item)).collect();
    let table = Table::of_columns("t", vec![("text".to_owned(), ColumnType::Text, cells)]);
    if !view::has_a_value(cx, &table) {
        return Ok(None);
    }
    let view = view::of_tables(cx, std::slice::from_ref(&table), true).await?;
    if view.filters.is_empty() {
        return Ok(None);
    }
    let select = view::rows(cx, &view, &table, None)?;
    let rows = query::pick_rows(cx, &table, &select)?;
    cx.job.documents.clone_from(&job.documents);
    Ok(Some(markdown::list(rows.into_iter().map(|row| items[row].to_owned()))))
}

/// The questions are in English, and a small model says yes to most that have a foreign word.
async fn in_english(cx: &mut Context<'_>, kind: &str) -> Result<String, Stop> {
    if kind.is_ascii() {
        return Ok(kind.to_owned());
    }
    let reply = cx.host.fill(&Form::in_english(&cx.request(), kind), MAX_KIND_TOKENS, Reuse::Keep).await?;
    Ok(reply.as_deref().unwrap_or(kind).trim().to_owned())
}

/// In copying from a text a small model overlooks some, so it is asked about each sentence.
async fn of_part<'a>(
    cx: &mut Context<'_>,
    part: &'a [String],
    wanted: &str,
) -> Result<Vec<&'a String>, Stop> {
    if cx.host.records_at_once().is_some() {
        let limit = 2 * tokens_in(&part.concat()) as u32 + 50;
        let reply = cx.fill(&Form::collect(part, wanted), limit, Reuse::Keep).await?;
        return Ok(part.iter().filter(|sentence| reply.contains(sentence.as_str())).collect());
    }
    let (mut likely, mut found) = (Vec::new(), Vec::new());
    for sentence in part {
        let choice = Choice::may_be_wanted(sentence, wanted);
        if share_of_yes(cx.host, choice, Reuse::Keep).await? > MIN_SHARE_TO_BE_ASKED {
            likely.push(sentence);
        }
    }
    for sentence in likely {
        let choice = Choice::is_wanted(sentence, wanted);
        if share_of_yes(cx.host, choice, Reuse::Keep).await? > MIN_SHARE_TO_BE_LISTED {
            found.push(sentence);
        }
    }
    Ok(found)
}
