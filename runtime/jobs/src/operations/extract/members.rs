//! Which of a job's documents are of the kind that it is about.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use levpro_documents::Cell;
use levpro_prompts::lead::{Example, Plan, RecordForm, is_request_word};
use levpro_search::listing::split_path;

use crate::context::{Context, Stop, share_of_yes};
use crate::words::Words;
use crate::{Operation, Reuse, subject, text};

pub(super) const MIN_OF_A_KIND: usize = 2;
/// So much shows what a document is, and one of another kind costs no more.
const KIND_TOKENS: usize = 250;
/// A model leans far to no on whether a document is of a kind, so these shares of yes are enough.
const MIN_SHARE_OF_KIND: f32 = 0.08;
const MIN_SHARE_OF_RELATED: f32 = 0.03;
/// Of a document that has strayed into a folder, a model is certain.
const MIN_SHARE_OF_PRESUMED: f32 = 0.01;
/// So many documents show what a folder holds.
const MAX_SAMPLED: usize = 6;
/// These lie among bills and have all their fields, so a model takes them for bills. Each is in several languages.
const LOOKALIKES: [&[&str]; 3] = [
    &["quote", "quotation", "estimate", "offer", "смета", "предложение", "angebot", "presupuesto", "报价"],
    &["reminder", "напоминание", "mahnung", "zahlungserinnerung", "recordatorio", "催款"],
    &["credit note", "кредит-нота", "gutschrift", "nota de crédito"],
];

/// Which documents count as of the plan's kind.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strictness {
    Exact,
    /// Its folder is called after the kind, so any form counts that the model does not rule out.
    Presumed,
    Related,
    Any,
}

/// If hardly any document is of the kind, the user has another word for it, or the word is only their folder's name.
pub(super) fn tries(cx: &Context, plan: &Plan) -> Vec<Strictness> {
    if plan.kinds.is_empty() || is_sifted(cx, plan) {
        return vec![Strictness::Any];
    }
    let kinds = Vec::from_iter(plan.kinds.iter().map(|kind| Words::of(kind)));
    let (said, folder) = (Words::of(&cx.job.requests.join(" ")), subject::common_folder(&cx.job.documents));
    let is_found = |path: &String| {
        said.shares_any(&Words::of(split_path(path).0))
            || subject::is_headed_as(&plan.kinds, path, &cx.host.opening(path).unwrap_or_default())
            || cx.scene.matches.iter().take(MIN_OF_A_KIND).any(|(best, _)| best == path)
    };
    if !cx.job.documents.iter().any(is_found) && !folder.is_empty() {
        return vec![Strictness::Exact];
    }
    let is_their_folder = kinds.iter().any(|kind| Words::of(&folder).shares_any(kind));
    let tries = [
        (Strictness::Presumed, is_their_folder),
        (Strictness::Exact, !is_their_folder && kinds.iter().any(|kind| said.shares_any(kind))),
        (Strictness::Related, true),
        (Strictness::Any, kinds.iter().any(|kind| Words::of(subject::folder_name(&folder)).has_all(kind))),
    ];
    tries.into_iter().filter(|(_, applies)| *applies).map(|(strictness, _)| strictness).collect()
}

/// Whether nothing says that they are meant: not their names, their folder, their headings or the job before.
pub(super) fn are_a_guess(cx: &Context, plan: &Plan) -> bool {
    let said = Words::of(&cx.job.requests.join(" "));
    let is_meant = |path: &String| {
        cx.scene.named.contains(path)
            || said.shares_any(&Words::of(split_path(path).0))
            || subject::is_headed_as(&plan.kinds, path, &cx.host.opening(path).unwrap_or_default())
    };
    cx.previous.is_none() && !cx.job.documents.iter().any(is_meant)
}

/// Whether the job before has taken them all for this kind.
fn is_sifted(cx: &Context, plan: &Plan) -> bool {
    cx.previous.is_some_and(|job| {
        let known = HashSet::<&String>::from_iter(job.documents.iter().chain(&job.unread));
        job.plan.as_ref().is_some_and(|own| own.kinds == plan.kinds)
            && cx.job.documents.iter().all(|path| known.contains(path))
    })
}

pub(super) async fn is_of_kind(
    cx: &mut Context<'_>,
    plan: &Plan,
    example: Option<&Example>,
    source: &str,
    strictness: Strictness,
) -> Result<bool, Stop> {
    let start = text::start_of(source, KIND_TOKENS);
    let record = RecordForm::new(start, plan).after(example);
    let mut share = async |choice| share_of_yes(cx.host, choice, Reuse::Keep).await;
    Ok(match strictness {
        Strictness::Exact => share(record.is_of_kind()).await? >= MIN_SHARE_OF_KIND,
        Strictness::Presumed => {
            let least = if subject::is_form(start) { MIN_SHARE_OF_PRESUMED } else { MIN_SHARE_OF_KIND };
            share(record.is_of_kind()).await? >= least
        }
        Strictness::Related => share(record.is_related()).await? >= MIN_SHARE_OF_RELATED,
        Strictness::Any => true,
    })
}

/// A note among the bills that the model has let pass. It would be an empty row, and be counted.
pub(super) fn is_a_stray(plan: &Plan, path: &str, whole: &str, cells: &[Cell]) -> bool {
    !plan.kinds.is_empty()
        && cells.len() > 1
        && cells.iter().all(Cell::is_empty)
        && !subject::is_form(whole)
        && !subject::is_headed_as(&plan.kinds, path, whole)
}

/// The request's words for its documents, such as "water bills", if these are bills of another sort.
pub(super) async fn missing_sort(cx: &mut Context<'_>, plan: &Plan) -> Result<Option<String>, Stop> {
    let message = subject::free_text(cx.scene);
    let words = Vec::from_iter(message.split(|letter: char| !letter.is_alphabetic()));
    let is_a_sort = |pair: &&[&str]| {
        subject::is_headed_as(&plan.kinds, "", pair[1])
            && !is_request_word(pair[0])
            && !Words::of(pair[0]).is_empty()
    };
    let Some(pair) = words.windows(2).find(is_a_sort).filter(|_| cx.previous.is_none()) else {
        return Ok(None);
    };
    let (sort, kind) = (Words::of(pair[0]), pair.join(" "));
    let paths = cx.job.documents.clone();
    for path in &paths {
        if Words::of(&format!("{path} {}", cx.host.read(path).await.unwrap_or_default())).shares_any(&sort) {
            return Ok(None);
        }
    }
    // They may be that in other words.
    let plan = Plan { kinds: vec![kind.clone()], fields: Vec::new() };
    for path in paths.iter().step_by(paths.len().div_ceil(MAX_SAMPLED).max(1)) {
        let text = text::without_addresses(&cx.host.read(path).await.unwrap_or_default());
        if !text.is_empty() && is_of_kind(cx, &plan, None, &text, Strictness::Exact).await? {
            return Ok(None);
        }
    }
    Ok(Some(kind))
}

/// The documents that were wrongly left out: those that are headed like one that was read, and in a folder of one kind,
/// those that are what it is called.
pub(super) async fn overlooked(
    cx: &mut Context<'_>,
    read: &[String],
    left_out: &[String],
) -> Result<Vec<String>, Stop> {
    let terms =
        |path: &String| Vec::from_iter(Words::of(&heading(cx, path)).without_numbers().terms()).join(" ");
    let known = HashSet::<String>::from_iter(read.iter().map(terms).filter(|it| !it.is_empty()));
    let (mut found, rest): (Vec<_>, Vec<_>) =
        left_out.iter().cloned().partition(|path| known.contains(&terms(path)));

    let folder = subject::common_folder(&cx.job.documents);
    let plan = Plan { kinds: vec![subject::folder_name(&folder).to_owned()], fields: Vec::new() };
    let is_called_so =
        |path: &String| subject::is_headed_as(&plan.kinds, path, &cx.host.opening(path).unwrap_or_default());
    if read.len() > rest.len() && read.iter().any(is_called_so) {
        for path in rest {
            let text = text::without_addresses(&cx.host.read(&path).await.unwrap_or_default());
            if subject::is_form(&text) && is_of_kind(cx, &plan, None, &text, Strictness::Exact).await? {
                found.push(path);
            }
        }
    }
    Ok(found)
}

/// The few documents that call themselves a quote or the like, where neither the user nor their folder speaks of such.
pub(super) fn lookalikes(cx: &Context, plan: &Plan) -> Vec<String> {
    if plan.kinds.is_empty() || is_sifted(cx, plan) {
        return Vec::new();
    }
    let paths = &cx.job.documents;
    let folder = subject::common_folder(paths);
    let wanted = Words::of(&format!("{} {} {folder}", cx.job.requests.join(" "), plan.kinds.join(" ")));
    let headings = Vec::from_iter(paths.iter().map(|path| heading(cx, path).to_lowercase()));
    let mut found = Vec::new();
    for names in LOOKALIKES.iter().filter(|names| !names.iter().any(|name| wanted.has_all(&Words::of(name))))
    {
        let own =
            paths.iter().zip(&headings).filter(|(_, own)| names.iter().any(|name| text::has_word(own, name)));
        let own = Vec::from_iter(own.map(|(path, _)| path.clone()));
        if own.len() * 3 <= paths.len() {
            found.extend(own);
        }
    }
    found
}

/// A bill that was saved twice would be counted twice. A copy's name is the longer one. In a move, both files are to go.
pub(super) async fn copies(cx: &mut Context<'_>) -> HashSet<String> {
    let (hasher, mut seen, mut copies) = (RandomState::new(), HashSet::new(), HashSet::new());
    if cx.job.operation == Operation::Arrange {
        return copies;
    }
    let mut paths = cx.job.documents.clone();
    paths.sort_by_key(String::len);
    for path in paths {
        let text = text::squeezed(&cx.host.read(&path).await.unwrap_or_default());
        if !seen.insert(hasher.hash_one(text)) {
            copies.insert(path);
        }
    }
    copies
}

fn heading(cx: &Context, path: &str) -> String {
    text::heading(&cx.host.opening(path).unwrap_or_default()).to_owned()
}
