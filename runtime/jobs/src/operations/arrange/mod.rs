//! Moves and renames files by what they say, or moves the files of the job before.

mod files;
mod paths;
mod pattern;
mod selection;

use levpro_prompts::lead::{Field, FieldType, Intent, OLD_NAME, Test, placeholders};
use levpro_search::listing::title;

use super::query;
use crate::changes::{self, Change, FreePaths, Move};
use crate::context::{Context, Stop};
use crate::markdown::{self, code};
use crate::{Operation, Previous, subject};

const MAX_MOVES_SHOWN: usize = 40;

pub(super) async fn run(cx: &mut Context<'_>) -> Result<(), Stop> {
    let verdict = cx.scene.verdict;
    // "Move the claims that are not in paid.csv" is labelled like any move.
    let has_a_table =
        matches!(&cx.scene.named[..], [only] if subject::is_table(only)) && !subject::sets(cx).is_empty();
    let may_need_reading = verdict.intent == Intent::Classify
        || verdict.may_span_files
        || has_a_table
        || subject::names_forms(cx);
    // "For each kind, how many?" sounds like sorting, and is a question on rows.
    let is_on_a_table = cx.scene.matches.first().is_some_and(|(path, _)| subject::is_table(path));
    if verdict.intent == Intent::Classify && is_on_a_table && cx.scene.message.contains('?') {
        return Err(Stop::Instead(Operation::Query));
    }
    if !cx.scene.may_change || (cx.previous.is_none() && !may_need_reading) {
        return Err(Stop::Passed);
    }
    let mut wanted = pattern::settle(cx).await?;
    // "Sort by amount" is about a table. Nobody wants a folder for each sum.
    let is_by_number = |field: &Field| {
        field.kind == FieldType::Number && wanted.folder == Some(format!("{{{}}}", field.name))
    };
    if cx.previous.is_some_and(|job| job.query.is_some()) && wanted.plan.fields.iter().any(is_by_number) {
        return Err(Stop::Instead(Operation::Query));
    }
    // After "check the bills against the bank", the next part says which of the two halves is to go.
    if let Some(Previous::Part(job)) = &cx.scene.previous {
        wanted.is_selective |= job.is_matched && !wanted.is_of_result && wanted.plan.fields.is_empty();
    }
    // A glob picks by name exactly, where a model that reads each file only guesses.
    if wanted.is_by_name && !wanted.has_blanks() {
        return Err(Stop::Passed);
    }
    let picks_some = wanted.is_selective;
    let view = selection::settle(cx, &mut wanted).await?;
    if wanted.folder.is_none() && wanted.name.is_none() {
        return Err(Stop::Declined(t!(cx.language, "no-pattern")));
    }

    // A correction starts from where the files lay before.
    let origins = cx.corrected().map_or(&[][..], |job| &job.moves);
    let origin = |path: &String| {
        origins.iter().find(|moved| moved.to == *path).map_or(path, |moved| &moved.from).clone()
    };
    let base = subject::common_folder(&Vec::from_iter(cx.job.documents.iter().map(origin)));
    let mut table = None;
    if view.is_some() || !wanted.plan.fields.is_empty() {
        table = Some(query::table_of_documents(cx, wanted.plan.clone()).await?);
    }
    let is_by_word_or_date = view
        .iter()
        .flat_map(|view| &view.filters)
        .any(|it| matches!(it.test, Test::Words(_) | Test::Date { .. }));
    let rows = match view.zip(table.as_ref()) {
        Some((view, table)) => selection::rows(cx, &view, table)?,
        None => (0..cx.job.documents.len()).collect(),
    };
    if rows.is_empty() {
        return Err(Stop::Declined(t!(cx.language, "none-to-move")));
    }

    // A condition that leaves no file out was misread.
    if is_by_word_or_date
        && picks_some
        && rows.len() > 2
        && rows.len() == cx.job.documents.len()
        && cx.corrected().is_none()
    {
        return Err(Stop::Declined(t!(cx.language, "no-condition")));
    }
    if rows.len() > 1 && wanted.name.is_some() && !wanted.has_blanks() {
        return Err(Stop::Declined(t!(cx.language, "no-pattern")));
    }

    let (mut moves, mut free, mut left) = (Vec::new(), FreePaths::default(), Vec::new());
    for &row in &rows {
        let from = cx.job.documents[row].clone();
        let values = |name: &str| match name {
            OLD_NAME => Some(title(&from).to_owned()),
            _ => paths::value(table.as_ref()?, &wanted.plan, name, row),
        };
        match paths::destination(cx, &wanted, &base, &from, values) {
            Some(to) if to == from => {}
            Some(to) => moves.push(Move { to: free.take(cx, &to), from }),
            None => left.push(from),
        }
    }
    // What a model finds in only some of them is mostly another value.
    if left.len() == rows.len() || (left.len() > 2 && left.len() * 2 >= rows.len()) {
        let names = wanted.folder.iter().chain(&wanted.name).flat_map(|it| placeholders(it));
        let fields = Vec::from_iter(names.map(code)).join(", ");
        return Err(Stop::Declined(t!(cx.language, "no-values-to-move", fields = fields)));
    }
    if !left.is_empty() {
        cx.note(t!(cx.language, "left-in-place", paths = markdown::paths(&left)));
    }
    if moves.is_empty() {
        return Err(Stop::Declined(t!(cx.language, "nothing-to-move")));
    }
    let change = if wanted.is_copy { Change::Copy } else { Change::Move };
    let made = changes::apply(cx, moves.into_iter().map(change).collect()).await?;
    changes::remove_emptied_folders(cx);
    report(cx, &made, wanted.is_copy);
    for moved in &mut cx.job.moves {
        moved.from = origin(&moved.from);
    }
    Ok(())
}

pub(super) fn report(cx: &mut Context, made: &[Change], is_copy: bool) {
    let lines = made.iter().take(MAX_MOVES_SHOWN).filter_map(|change| match change {
        Change::Move(Move { from, to }) | Change::Copy(Move { from, to }) => {
            Some(format!("{} → {}", code(from), code(to)))
        }
        Change::Write { .. } | Change::Remove(_) => None,
    });
    let heading = if is_copy {
        t!(cx.language, "copied", count = made.len())
    } else {
        t!(cx.language, "moved", count = made.len())
    };
    cx.report(format!("{heading}\n{}", markdown::list(lines)));
}
