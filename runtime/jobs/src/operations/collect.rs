//! Lists every sentence of one kind, such as the decisions in the minutes. All of the text is read, and each is a quotation.

use std::collections::HashSet;

use levpro_prompts::lead::{Choice, Form, Role};
use levpro_search::listing::title;
use levpro_search::words::tokens_in;

use crate::context::{Context, Stop, share_of_yes};
use crate::markdown::{self, code, literal};
use crate::meter::Meter;
use crate::{Reuse, SURE, subject, target, text};

/// In a longer part, a small model overlooks some.
const PART_TOKENS: usize = 400;
const MAX_KIND_TOKENS: u32 = 20;
/// A model that has copied more from one part has most likely run on.
const MAX_LIKELY: usize = 5;
const VERY_SURE: f32 = 0.8;
/// In copying, a model overlooks some. Of so short a text, each sentence can be asked about within a minute.
const MAX_ASKED_ONE_BY_ONE: usize = 80;

pub(super) async fn run(cx: &mut Context<'_>) -> Result<(), Stop> {
    if cx.job.documents.is_empty() {
        cx.job.documents = subject::texts(cx, Role::Source).await?;
    }
    if cx.job.documents.is_empty() {
        return Err(cx.no_such_file());
    }
    let wanted = cx.fill(&Form::collected_kind(&cx.request()), MAX_KIND_TOKENS, Reuse::Keep).await?;
    let wanted = wanted.trim();

    let (mut costs, mut readable) = (Vec::new(), Vec::new());
    for path in cx.job.documents.clone() {
        let Some(whole) = cx.read_or_note(&path).await? else { continue };
        for part in text::parts(&text::sentences(&whole), PART_TOKENS) {
            let is_kept = cx.host.has_kept(&Form::collect(part, wanted));
            costs.push(if is_kept { 0 } else { tokens_in(&part.concat()) });
        }
        readable.push(path);
    }
    let (mut meter, mut sections) = (Meter::new(costs), Vec::new());
    for path in &readable {
        let (sentences, mut found) = (text::sentences(&cx.read(path).await?), Vec::new());
        let is_short = readable.len() == 1 && sentences.len() <= MAX_ASKED_ONE_BY_ONE;
        for part in text::parts(&sentences, PART_TOKENS) {
            meter.advance(cx).await?;
            found.extend(of_part(cx, part, wanted, is_short).await?.into_iter().map(|it| literal(it)));
        }
        if !found.is_empty() {
            let heading = if readable.len() > 1 { format!("{}:\n", code(path)) } else { String::new() };
            sections.push(heading + &markdown::list(found));
        }
    }
    cx.note(t!(cx.language, "read-whole", paths = markdown::paths(&readable)));
    if sections.is_empty() {
        cx.report(t!(cx.language, "nothing-collected", kind = literal(wanted)));
        return Ok(());
    }
    let stem = format!("{} ({})", title(&cx.job.documents[0]), crate::changes::safe_name(wanted));
    target::deliver(cx, sections.join("\n\n"), &stem, "md").await
}

/// The model copies sentences, and is then asked about each. `asks_about_all` has it asked about the others too.
async fn of_part<'a>(
    cx: &mut Context<'_>,
    part: &'a [String],
    wanted: &str,
    asks_about_all: bool,
) -> Result<Vec<&'a String>, Stop> {
    let limit = 2 * tokens_in(&part.concat()) as u32 + 50;
    let reply = cx.fill(&Form::collect(part, wanted), limit, Reuse::Keep).await?;
    let copied = HashSet::<&str>::from_iter(reply.lines());
    let mut found = Vec::new();
    for sentence in part.iter().filter(|it| asks_about_all || copied.contains(it.as_str())) {
        let least =
            if copied.contains(sentence.as_str()) && copied.len() <= MAX_LIKELY { SURE } else { VERY_SURE };
        if share_of_yes(cx.host, Choice::is_wanted(sentence, wanted), Reuse::Keep).await? > least {
            found.push(sentence);
        }
    }
    Ok(found)
}
