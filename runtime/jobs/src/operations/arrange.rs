//! Moves and renames files by what they say, or moves the files of the job before.

use levpro_documents::Cell;
use levpro_documents::table::Table;
use levpro_prompts::hints;
use levpro_prompts::lead::{Arrangement, FieldType, Form, Intent, Plan, Relation, Role, placeholders};
use levpro_search::listing::{extension, split_path, title};

use super::query;
use crate::changes::{self, Change, FreePaths, Move, safe_name};
use crate::context::{Context, Stop};
use crate::markdown::{self, code};
use crate::subject::{self, Candidate, Set, still_there};
use crate::words::Words;
use crate::{Job, Operation, Previous, Reuse};

const MAX_TOKENS: u32 = 200;
const MAX_MOVES_SHOWN: usize = 40;

pub(super) async fn run(cx: &mut Context<'_>) -> Result<(), Stop> {
    let verdict = cx.scene.verdict;
    // "Move the claims that are not in paid.csv" is labelled like any move.
    let has_a_table =
        matches!(&cx.scene.named[..], [only] if subject::is_table(only)) && !subject::sets(cx).is_empty();
    let may_need_reading = verdict.intent == Intent::Classify || verdict.may_span_files || has_a_table;
    // "For each kind, how many?" sounds like sorting, and is a question on rows.
    let is_on_a_table = cx.scene.matches.first().is_some_and(|(path, _)| subject::is_table(path));
    if verdict.intent == Intent::Classify && is_on_a_table && cx.scene.message.contains('?') {
        return Err(Stop::Instead(Operation::Query));
    }
    if !cx.scene.may_change || (cx.previous.is_none() && !may_need_reading) {
        return Err(Stop::Passed);
    }
    let form = Form::arrangement(cx.request());
    let mut wanted = Arrangement::read(&form, &cx.fill(&form, MAX_TOKENS, Reuse::Keep).await?);
    keep_to_request(cx, &mut wanted);
    // After "check the bills against the bank", the next part says which of the two halves is to go.
    if let Some(Previous::Part(job)) = &cx.scene.previous {
        wanted.is_selective |= job.is_matched && !wanted.is_of_result && wanted.plan.fields.is_empty();
    }
    // A glob picks by name exactly, where a model that reads each file only guesses.
    let has_blanks = wanted.folder.iter().chain(&wanted.name).any(|it| placeholders(it).next().is_some());
    if wanted.is_by_name && !has_blanks {
        return Err(Stop::Passed);
    }
    let reads = !wanted.plan.fields.is_empty() || wanted.is_selective;
    let follows_up = settle_subject(cx, &wanted).await?;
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
    if reads {
        let known =
            cx.previous.filter(|job| follows_up && !job.has_printed_rows).and_then(|job| job.plan.clone());
        if wanted.is_selective {
            settle_lookup_table(cx, &mut wanted);
        }
        build_on(known, &mut wanted);
        table = Some(query::table_of_documents(cx, wanted.plan.clone()).await?);
    }
    let rows = match &table {
        Some(table) if wanted.is_selective => query::pick_rows(cx, table).await?,
        _ => (0..cx.job.documents.len()).collect(),
    };

    let (mut moves, mut free, mut left) = (Vec::new(), FreePaths::default(), Vec::new());
    for row in rows {
        let from = cx.job.documents[row].clone();
        let values = |name: &str| value(table.as_ref()?, &wanted.plan, name, row);
        match destination(cx, &wanted, &base, &origin(&from), values) {
            Some(to) if to == from => {}
            Some(to) => moves.push(Change::Move(Move { to: free.take(cx, &to), from })),
            None => left.push(from),
        }
    }
    if !left.is_empty() {
        cx.note(t!(cx.language, "left-in-place", paths = markdown::paths(&left)));
    }
    if moves.is_empty() {
        return Err(Stop::Declined(t!(cx.language, "nothing-to-move")));
    }
    changes::apply(cx, moves).await?;
    changes::remove_emptied_folders(cx);
    let made = cx
        .job
        .moves
        .iter()
        .take(MAX_MOVES_SHOWN)
        .map(|moved| format!("{} → {}", code(&moved.from), code(&moved.to)));
    let list = markdown::list(made);
    cx.report(format!("{}\n{list}", t!(cx.language, "moved", count = cx.job.moves.len())));
    for moved in &mut cx.job.moves {
        moved.from = origin(&moved.from);
    }
    Ok(())
}

/// A word of a pattern that the user never wrote has leaked from an example.
fn keep_to_request(cx: &Context, wanted: &mut Arrangement) {
    let said = Words::of(&cx.job.requests.join(" "));
    let is_founded = |part: &&str| {
        let fixed = placeholders(part)
            .fold((*part).to_owned(), |rest, name| rest.replace(&format!("{{{name}}}"), " "));
        Words::of(&fixed).terms().all(|term| said.has(term)) && part.contains(char::is_alphanumeric)
    };
    let folder =
        wanted.folder.as_ref().map(|folder| Vec::from_iter(folder.split('/').filter(is_founded)).join("/"));
    wanted.folder = folder.filter(|folder| !folder.is_empty());
    if wanted.name.as_deref().is_some_and(|name| !is_founded(&name) && placeholders(name).next().is_none()) {
        wanted.name = None;
    }
    if !wanted.is_selective {
        keep_fields_of_patterns(wanted);
    }
}

fn keep_fields_of_patterns(Arrangement { plan, folder, name, .. }: &mut Arrangement) {
    let used =
        Vec::from_iter(folder.iter().chain(&*name).flat_map(|it| placeholders(it)).map(str::to_lowercase));
    plan.fields.retain(|field| used.contains(&field.name.to_lowercase()));
}

/// Returns whether the files are those of the job before.
async fn settle_subject(cx: &mut Context<'_>, wanted: &Arrangement) -> Result<bool, Stop> {
    let reads = !wanted.plan.fields.is_empty() || wanted.is_selective;
    let is_destination = |set: &Set| {
        let name = Words::of(subject::folder_name(&set.name));
        set.is_folder()
            && wanted
                .folder
                .as_ref()
                .is_some_and(|folder| Words::of(folder.split('{').next().unwrap_or_default()).has_all(&name))
    };
    let mut sets = subject::sets(cx);
    if sets.iter().any(|set| !is_destination(set)) || !reads {
        sets.retain(|set| !is_destination(set));
    }
    // A table that goes with a condition is where the files are looked up.
    let is_to_be_moved =
        |path: &&String| cx.scene.files.contains(path) && !(wanted.is_selective && subject::is_table(path));
    let named = Vec::from_iter(cx.scene.named.iter().filter(is_to_be_moved).cloned());
    if let Some(previous) = cx.previous {
        let is_own = |path: &String| previous.files().any(|own| own == path);
        let (said, kinds) = (subject::free_words(cx.scene), |plan: &Plan| Words::of(&plan.kinds.join(" ")));
        let own_kinds = previous.plan.as_ref().map(kinds).unwrap_or_default();
        let (own_folders, other_folders): (Vec<_>, Vec<_>) =
            sets.iter().filter(|set| set.is_named(cx)).partition(|set| set.files.iter().any(is_own));
        let names_a_kind = said.shares_any(&kinds(&wanted.plan));
        let names_the_set =
            said.shares_any(&own_kinds) || !own_folders.is_empty() || (names_a_kind && own_kinds.is_empty());
        let names_another_set = !other_folders.is_empty()
            || (names_a_kind && subject::by_kinds(cx, &wanted.plan.kinds).iter().any(|path| !is_own(path)));
        let names_others = named.iter().any(|path| !is_own(path))
            || (cx.relation == Relation::Next && names_another_set && !names_the_set);
        if !names_others {
            cx.job.documents = if named.is_empty() {
                of_previous(
                    cx,
                    previous,
                    reads,
                    (names_the_set || wanted.is_selective) && !wanted.is_of_result,
                )
                .await?
            } else {
                named
            };
            return if cx.job.documents.is_empty() { Err(Stop::Passed) } else { Ok(true) };
        }
    }
    if !reads {
        return Err(Stop::Passed);
    }
    cx.job.documents = named.into_iter().filter(|path| subject::may_be_document(path)).collect();
    if cx.job.documents.is_empty() {
        let candidates = Vec::from_iter(sets.iter().map(Set::candidate));
        let chosen = if sets.len() > 1 { subject::among(cx, &candidates, Role::Source).await? } else { None };
        cx.job.documents = subject::members(cx, sets.get(chosen.unwrap_or(0)), &wanted.plan.kinds).await?;
    }
    if cx.job.documents.is_empty() { Err(Stop::Declined(t!(cx.language, "no-files"))) } else { Ok(false) }
}

/// "Them" is the rows that were just listed, and "it" may be the file that was just written.
async fn of_previous(
    cx: &mut Context<'_>,
    previous: &Job,
    reads: bool,
    is_of_all: bool,
) -> Result<Vec<String>, Stop> {
    let is_narrowed = previous.query.is_some() && !(reads && (is_of_all || previous.listed.len() < 2));
    let documents =
        still_there(cx, previous, if is_narrowed { &previous.listed } else { &previous.documents });
    let outputs =
        still_there(cx, previous, &Vec::from_iter(previous.outputs.iter().map(|output| output.path.clone())));
    let has_a_set = previous.plan.is_some() || !previous.moves.is_empty();
    Ok(match &outputs[..] {
        [] => documents,
        [output] if !has_a_set && previous.documents.len() == 1 => {
            let mut paths = [output.clone(), previous.documents[0].clone()];
            let candidate =
                |(path, about): (&String, &str)| Candidate { name: path.clone(), about: about.to_owned() };
            let candidates =
                Vec::from_iter(paths.iter().zip([hints::JUST_WRITTEN, hints::ITS_SOURCE]).map(candidate));
            let chosen = subject::among(cx, &candidates, Role::Moved).await?;
            vec![std::mem::take(&mut paths[chosen.unwrap_or(0)])]
        }
        _ if !has_a_set => outputs,
        [output] if !reads => {
            let set = Set { name: subject::common_folder(&documents), files: documents };
            match subject::among(cx, &[set.candidate(), Candidate::file(cx, output)], Role::Moved).await? {
                Some(0) => set.files,
                Some(_) => outputs,
                None => return Err(Stop::Declined(t!(cx.language, "no-file"))),
            }
        }
        _ => documents,
    })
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
    keep_fields_of_patterns(wanted);
}

fn value(table: &Table, plan: &Plan, name: &str, row: usize) -> Option<String> {
    let at = plan.fields.iter().position(|field| field.name.to_lowercase() == name.to_lowercase())?;
    let cell = &table.columns.get(at)?.cells[row];
    let length = match plan.fields[at].kind {
        FieldType::Year => "2031".len(),
        FieldType::Month => "2031-02".len(),
        _ => usize::MAX,
    };
    let text = match cell {
        Cell::Text(text) if length < usize::MAX => {
            text.get(..length).filter(|start| start.starts_with(char::is_numeric))?.to_owned()
        }
        Cell::Number(number) if number.fract() != 0.0 => format!("{number:.2}"),
        other => other.to_string(),
    };
    Some(safe_name(&text)).filter(|text| !text.is_empty())
}

/// `None` if the file lacks a value that its path needs.
fn destination(
    cx: &Context,
    wanted: &Arrangement,
    base: &str,
    origin: &str,
    value: impl Fn(&str) -> Option<String>,
) -> Option<String> {
    let fill = |pattern: &str| {
        let filled = placeholders(pattern).try_fold(pattern.to_owned(), |text, name| {
            Some(text.replace(&format!("{{{name}}}"), &value(name)?))
        });
        filled.map(|text| safe_name(&text)).filter(|text| !text.is_empty())
    };
    let folder = match &wanted.folder {
        None => split_path(origin).0.to_owned(),
        Some(pattern) => {
            let parts: Option<Vec<String>> = pattern.split('/').map(fill).collect();
            place(cx, base, pattern, &parts?)
        }
    };
    let name = match &wanted.name {
        None => split_path(origin).1.to_owned(),
        Some(pattern) if extension(origin).is_empty() => fill(pattern)?,
        Some(pattern) => {
            let has_extension = (2..=4).contains(&extension(pattern).len())
                && extension(pattern).chars().all(|c| c.is_ascii_alphabetic());
            format!("{}.{}", fill(if has_extension { title(pattern) } else { pattern })?, extension(origin))
        }
    };
    Some(folder + &name)
}

/// A folder that is named and exists is that folder, wherever it lies. Any other is made beside the files.
fn place(cx: &Context, base: &str, pattern: &str, parts: &[String]) -> String {
    let below = |parts: &[String]| String::from_iter(parts.iter().map(|part| format!("{part}/")));
    let is_fixed = !pattern.split('/').next().unwrap_or_default().contains('{');
    let has_name =
        |folder: &&str| is_fixed && subject::folder_name(folder).to_lowercase() == parts[0].to_lowercase();
    let existing = subject::folders(cx.scene).into_iter().filter(has_name);
    match existing.min_by_key(|folder| (!folder.starts_with(base) && !base.starts_with(folder), folder.len()))
    {
        Some(folder) => format!("{folder}{}", below(&parts[1..])),
        None if is_fixed && cx.host.exists(&parts[0]) => below(parts),
        None => format!("{base}{}", below(parts)),
    }
}
