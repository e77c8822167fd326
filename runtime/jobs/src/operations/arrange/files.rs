//! Settles which files are to be moved.

use levpro_prompts::hints;
use levpro_prompts::lead::{Arrangement, Choice, Plan, Relation, Role, Saving};
use levpro_search::listing::split_path;

use crate::context::{Context, Stop, share_of_yes};
use crate::subject::{self, Candidate, Set, still_there};
use crate::words::Words;
use crate::{Job, Operation, Reuse, SURE, VERY_SURE, markdown, target};

/// Returns whether the files are those of the job before.
pub(super) async fn settle(cx: &mut Context<'_>, wanted: &mut Arrangement) -> Result<bool, Stop> {
    let reads = wanted.needs_reading();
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
        let (own_folders, mut other_folders): (Vec<_>, Vec<_>) =
            sets.iter().filter(|set| set.is_named(cx)).partition(|set| set.files.iter().any(is_own));
        let names_a_kind = said.shares_any(&kinds(&wanted.plan));
        // "Before the board meets, move them" is not about the folder Board.
        if cx.relation == Relation::Next && !names_a_kind {
            other_folders.retain(|set| cx.scene.message.contains(subject::folder_name(&set.name)));
        }
        let names_the_set =
            said.shares_any(&own_kinds) || !own_folders.is_empty() || (names_a_kind && own_kinds.is_empty());
        let names_another_set = !other_folders.is_empty()
            || (names_a_kind && subject::by_kinds(cx, &wanted.plan.kinds).iter().any(|path| !is_own(path)));
        let names_others = named.iter().any(|path| !is_own(path))
            || (names_another_set
                && !names_the_set
                && (cx.relation == Relation::Next || !other_folders.is_empty()));
        if !names_others {
            cx.job.documents = if named.is_empty() {
                of_previous(cx, previous, wanted, names_the_set).await?
            } else {
                named
            };
            return if cx.job.documents.is_empty() { Err(Stop::Passed) } else { Ok(true) };
        }
    }
    if !reads {
        return Err(Stop::Passed);
    }
    // "Hours by name" sounds like sorting files, and is a question if all that it names is tables.
    if !named.is_empty()
        && named.iter().all(|path| subject::is_table(path))
        && !sets.iter().any(|set| set.is_named(cx))
    {
        return Err(Stop::Instead(Operation::Query));
    }
    cx.job.documents = named.into_iter().filter(|path| subject::may_be_document(path)).collect();
    if !cx.job.documents.is_empty() {
        return Ok(false);
    }
    let candidates = Vec::from_iter(sets.iter().map(|set| set.candidate(cx)));
    let chosen = if sets.len() > 1 { subject::among(cx, &candidates, Role::Source).await? } else { None };
    let set = sets.get(chosen.unwrap_or(0));
    let is_named = set.is_some_and(|set| set.is_named(cx));
    if let Some(folder) = set {
        folder.check_kinds(cx, &mut wanted.plan.kinds);
    }
    cx.job.documents = subject::members(cx, set, &wanted.plan.kinds).await?;
    let is_of_kind = |path: &String| {
        let (kinds, folder) = (&wanted.plan.kinds, subject::folder_name(split_path(path).0));
        subject::is_headed_as(kinds, path, &cx.host.opening(path).unwrap_or_default())
            || subject::is_headed_as(kinds, folder, "")
    };
    match &cx.job.documents[..] {
        [] => Err(Stop::Declined(t!(cx.language, "no-files"))),
        // One file that happens to have the word says nothing of those around it.
        paths if is_named || paths.iter().filter(|path| is_of_kind(path)).count() >= paths.len().min(2) => {
            Ok(false)
        }
        // Nothing but the model's guess speaks for them.
        paths => Err(Stop::Declined(t!(cx.language, "which-files", paths = markdown::paths(paths)))),
    }
}

/// After "who paid most?", "file their form" has the word for them all, and means one.
async fn means_the_one_listed(cx: &mut Context<'_>, previous: &Job) -> Result<bool, Stop> {
    if previous.listed.len() != 1 || cx.relation != Relation::Next {
        return Ok(false);
    }
    Ok(share_of_yes(cx.host, Choice::means_one_file(&cx.scene.message), Reuse::Discard).await? > VERY_SURE)
}

/// "Them" is the rows that were just listed, and "it" may be the file that was just written.
async fn of_previous(
    cx: &mut Context<'_>,
    previous: &Job,
    wanted: &Arrangement,
    names_the_set: bool,
) -> Result<Vec<String>, Stop> {
    let reads = wanted.needs_reading();
    // "It" was to be that job's result, and not all that it looked at.
    if previous.is_declined && previous.operation != Operation::Arrange && !names_the_set {
        return Err(Stop::Declined(t!(cx.language, "no-file")));
    }
    // Nobody sorts one file into folders.
    let is_sorted = wanted.folder.as_ref().is_some_and(|folder| folder.contains('{'));
    let may_be_all = !wanted.is_of_result || (is_sorted && previous.listed.len() < 2);
    let is_of_all =
        reads && may_be_all && (names_the_set || wanted.is_selective || previous.listed.len() < 2);
    let is_of_all = is_of_all && !means_the_one_listed(cx, previous).await?;
    let is_narrowed = previous.query.is_some() && !is_of_all;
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
        // The sheet is called after its documents, so their names would only mislead.
        [output] if !reads => {
            if names_the_set && !matches!(target::saving(cx).await?, Saving::As("xlsx" | "csv")) {
                return Ok(documents);
            }
            let choice = Choice::moves_the_sheet(&cx.scene.message);
            match share_of_yes(cx.host, choice, Reuse::Discard).await? {
                share if share > VERY_SURE => outputs,
                share if share < SURE => documents,
                _ => {
                    let paths = markdown::paths(&[&subject::common_folder(&documents), output]);
                    return Err(Stop::Declined(t!(cx.language, "which-file", paths = paths)));
                }
            }
        }
        _ => documents,
    })
}
