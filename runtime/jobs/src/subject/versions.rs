//! Two versions of one document. Asked for each in turn, a model picks two files that have nothing in common.

use std::collections::HashSet;

use levpro_prompts::lead::Role;
use levpro_search::listing::{Kind, title};

use super::file::is_meant_instead;
use super::{Candidate, among, likely, pick, topic_words};
use crate::context::{Context, Stop};
use crate::markdown::code;
use crate::words::{Words, likeness};
use crate::{Job, Operation, target, text};

/// Two texts that begin with this share of their words in common may be versions of one.
const MIN_LIKENESS: f32 = 0.6;

/// The older first, unless the message names them in another order.
pub(crate) async fn versions(cx: &mut Context<'_>) -> Result<[String; 2], Stop> {
    let unknown = target::unknown_names(cx.scene).len();
    let best = best_pair(cx);
    // "The same for the leases" is about another pair, whatever the request before it says.
    let is_another_pair = |job: &Job| best.iter().flatten().all(|path| !job.documents.contains(path));
    let is_only_described = cx.scene.named.is_empty()
        && cx.previous.is_none_or(|job| best.is_some() && is_another_pair(job))
        && (unknown == 0 || (unknown == 1 && target::is_new_name(cx).await?));
    if let Some(pair) = with_another_version(cx).await? {
        cx.job.documents = pair.to_vec();
        return Ok(pair);
    }
    match best.filter(|_| is_only_described) {
        Some(pair) => {
            if cx.corrected().is_some() {
                cx.start_as_next_step();
                cx.job.operation = Operation::Compare;
            }
            cx.job.documents = in_order(cx, pair).await?.into();
        }
        None => pick_each(cx).await?,
    }
    let [old, new] = [0, 1].map(|at| cx.job.documents[at].clone());
    if is_only_described && !fit_the_message(cx, [&old, &new]) {
        return Err(Stop::Declined(t!(cx.language, "no-versions", old = code(&old), new = code(&new))));
    }
    Ok([old, new])
}

/// A correction that speaks of a third version has it take the older one's place, unless it is the newest of all.
async fn with_another_version(cx: &mut Context<'_>) -> Result<Option<[String; 2]>, Stop> {
    let Some([old, new]) = cx.corrected().map(|job| &job.documents[..]) else { return Ok(None) };
    let mut others = likely(cx, |path| is_comparable(path) && path != old && path != new);
    others.retain(|other| is_meant_instead(cx, other, old) && is_meant_instead(cx, other, new));
    let [other] = &others[..] else { return Ok(None) };
    let pair = in_order(cx, [other.clone(), new.clone()]).await?;
    Ok(Some(if pair[1] == *other { [old.clone(), other.clone()] } else { pair }))
}

fn is_comparable(path: &str) -> bool {
    Kind::of(path) != Kind::Binary
}

/// Of the pairs that begin alike, the one whose paths and headings have most of the message's words.
fn best_pair(cx: &Context) -> Option<[String; 2]> {
    let files = Vec::from_iter(likely(cx, is_comparable).into_iter().map(|path| {
        let opening = cx.host.opening(&path).unwrap_or_default();
        let words = HashSet::from_iter(Words::of(&opening).terms().map(str::to_owned));
        (format!("{path} {}", text::heading(&opening)), words, path)
    }));
    let (said, mut pairs) = (topic_words(cx.scene), Vec::new());
    for (at, (label, words, path)) in files.iter().enumerate() {
        for (other_label, other_words, other) in &files[at + 1..] {
            let held = said.among(&Words::of(&format!("{label} {other_label}"))).len();
            if held > 0 && likeness(words, other_words) >= MIN_LIKENESS {
                pairs.push((held, [path.clone(), other.clone()]));
            }
        }
    }
    pairs.sort();
    let (most, best) = pairs.pop()?;
    pairs.last().is_none_or(|(held, _)| *held < most).then_some(best)
}

/// By the one number in which their names differ, such as a year, or else as the model says.
async fn in_order(cx: &mut Context<'_>, mut pair: [String; 2]) -> Result<[String; 2], Stop> {
    let [first, second] = pair.each_ref().map(|path| {
        let runs = title(path).split(|letter: char| !letter.is_ascii_digit());
        Vec::from_iter(runs.filter_map(|run| run.parse::<u64>().ok()))
    });
    let differences = first.iter().zip(&second).filter(|(one, other)| one != other).count();
    let is_reversed = if first.len() == second.len() && differences == 1 {
        first > second
    } else {
        let candidates = pair.each_ref().map(|path| Candidate::file(cx, path));
        among(cx, &candidates, Role::Older).await? == Some(1)
    };
    if is_reversed {
        pair.reverse();
    }
    Ok(pair)
}

async fn pick_each(cx: &mut Context<'_>) -> Result<(), Stop> {
    for role in [Role::Older, Role::Newer] {
        match pick(cx, role, is_comparable).await? {
            Some(path) => cx.job.documents.push(path),
            None if cx.job.documents.is_empty() && target::unknown_names(cx.scene).is_empty() => {
                return Err(Stop::Passed);
            }
            None => return Err(cx.no_such_file()),
        }
    }
    Ok(())
}

/// Documents must have a word of what the message is about, and each of its years. Tables may be asked anything.
fn fit_the_message(cx: &Context, pair: [&String; 2]) -> bool {
    let starts = pair.map(|path| format!("{path} {}", cx.host.opening(path).unwrap_or_default()));
    let (said, own) = (topic_words(cx.scene), Words::of(&starts.join(" ")));
    let has_the_years = said
        .terms()
        .filter(|term| matches!(term.parse(), Ok(1900..=2099)))
        .all(|year| starts.iter().any(|start| start.contains(year)));
    let topic = said.without_numbers();
    pair.iter().all(|path| super::is_table(path))
        || (has_the_years && (topic.is_empty() || own.shares_any(&topic)))
}
