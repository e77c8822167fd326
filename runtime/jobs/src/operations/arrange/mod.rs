//! Moves and renames files by what they say, or moves the files of the job before.

mod files;
mod paths;
mod pattern;

use levpro_prompts::lead::{Arrangement, Field, FieldType, Intent, Plan, placeholders};
use levpro_search::listing::title;

use super::query;
use crate::changes::{self, Change, FreePaths, Move};
use crate::context::{Context, Stop};
use crate::markdown::{self, code};
use crate::words::Words;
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
    let has_blanks = wanted.folder.iter().chain(&wanted.name).any(|it| placeholders(it).next().is_some());
    if wanted.is_by_name && !has_blanks {
        return Err(Stop::Passed);
    }
    // In "copy the Holt bills", a model overlooks the condition. Only the files show whether there is one.
    let may_have_a_condition = !wanted.is_selective
        && cx.previous.is_none()
        && cx.scene.named.is_empty()
        && wanted.plan.fields.iter().all(|field| !matches!(field.kind, FieldType::Choice(_)))
        && subject::names_forms(cx);
    wanted.is_selective |= may_have_a_condition;
    let follows_up = files::settle(cx, &mut wanted).await?;
    if may_have_a_condition {
        wanted.is_selective = query::for_conditions(cx, &mut wanted.plan).await?;
        if !wanted.needs_reading() {
            return Err(Stop::Passed);
        }
    }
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
    if wanted.needs_reading() {
        let known =
            cx.previous.filter(|job| follows_up && !job.has_printed_rows).and_then(|job| job.plan.clone());
        if wanted.is_selective && !may_have_a_condition {
            settle_lookup_table(cx, &mut wanted);
        }
        build_on(known, &mut wanted);
        if wanted.is_selective && !may_have_a_condition {
            query::for_conditions(cx, &mut wanted.plan).await?;
        }
        if wanted.plan.fields.is_empty() && cx.job.tables.is_empty() && cx.job.keywords.is_empty() {
            return Err(Stop::Declined(t!(cx.language, "no-condition")));
        }
        table = Some(query::table_of_documents(cx, wanted.plan.clone()).await?);
    }
    let rows = match &table {
        Some(table) if wanted.is_selective => {
            let sql = query::for_rows(cx, table).await?;
            // A condition that the model could not put into its query would send every file to the one folder.
            if !has_blanks && !sql.contains(" WHERE ") && !sql.contains(" LIMIT ") {
                return Err(Stop::Declined(t!(cx.language, "no-condition")));
            }
            let rows = query::pick_rows(cx, table, &sql)?;
            // "Them" is these from now on.
            cx.job.listed = rows.iter().map(|row| cx.job.documents[*row].clone()).collect();
            cx.job.query = Some(sql);
            rows
        }
        _ => (0..cx.job.documents.len()).collect(),
    };
    if rows.is_empty() {
        return Err(Stop::Declined(t!(cx.language, "none-to-move")));
    }

    let (mut moves, mut free, mut left) = (Vec::new(), FreePaths::default(), Vec::new());
    for &row in &rows {
        let from = cx.job.documents[row].clone();
        let values = |name: &str| paths::value(table.as_ref()?, &wanted.plan, name, row);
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

fn report(cx: &mut Context, made: &[Change], is_copy: bool) {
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

/// The fields that were read before come first, so that they are not read again.
fn build_on(known: Option<Plan>, wanted: &mut Arrangement) {
    let Some(mut plan) = known else { return };
    if plan.kinds.is_empty() {
        plan.kinds.clone_from(&wanted.plan.kinds);
    }
    for field in std::mem::take(&mut wanted.plan.fields) {
        if let Some(same) = plan.like(&field) {
            for pattern in wanted.folder.iter_mut().chain(&mut wanted.name) {
                *pattern = pattern.replace(&format!("{{{}}}", field.name), &format!("{{{}}}", same.name));
            }
            continue;
        }
        match plan.fields.iter_mut().find(|known| known.name.to_lowercase() == field.name.to_lowercase()) {
            Some(known) if known.kind != field.kind => *known = field,
            _ => plan.add(field),
        }
    }
    wanted.plan = plan;
}

/// Whether a bill is paid stands in a table, and not in the bill, where a model would guess at it.
fn settle_lookup_table(cx: &mut Context, wanted: &mut Arrangement) {
    let words = subject::free_words(cx.scene);
    let described =
        subject::likely(cx, |path| subject::is_table(path) && words.shares_any(&Words::of(title(path))));
    let is_output =
        |path: &String| cx.previous.is_some_and(|job| job.outputs.iter().any(|it| it.path == *path));
    let is_kind = |path: &String| Words::of(&wanted.plan.kinds.join(" ")).shares_any(&Words::of(title(path)));
    let named = cx.scene.named.iter().filter(|path| subject::is_table(path));
    let matched = cx.previous.filter(|job| job.is_matched).and_then(|job| job.tables.last());
    let described = described.iter().filter(|path| !is_output(path) && !is_kind(path));
    let Some(path) = named.chain(matched).chain(described).next().cloned() else { return };
    cx.job.tables = vec![path];
    pattern::keep_fields_of_patterns(wanted);
}
