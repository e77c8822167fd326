//! What a message wants done, and its parts if it asks for several things.

use levpro_prompts::lead::{Choice, Evidence, Intent, Verdict, by_wording, with_wording};

use crate::context::{share_of_yes, weigh};
use crate::markdown::literal;
use crate::words::is_ideograph;
use crate::{Host, HostError, Language, Operation, Reuse, SURE};

/// A second job can begin only after one of these, or after a punctuation mark.
const CONJUNCTIONS: [&str; 17] = [
    "and",
    "then",
    "also",
    "и",
    "а",
    "потом",
    "затем",
    "und",
    "dann",
    "danach",
    "y",
    "luego",
    "después",
    "et",
    "然后",
    "并且",
    "再",
];
const MARKS: [char; 9] = ['.', ',', ';', '?', '!', '，', '。', '；', '？'];
const MIN_PART_CHARS: usize = 12;
/// A longer message is mostly pasted text.
const MAX_MESSAGE_BYTES: usize = 800;
const MAX_PARTS: usize = 3;
/// Each is labelled, which takes half a second.
const MAX_BREAKS: usize = 4;
/// With this chance of a second job, the places where it might begin are looked at.
const MIN_CHANCE: f32 = 0.25;
/// With this, the message is cut at the best of them, however poor.
const LIKELY: f32 = 0.7;
/// How far a part's own label must agree with the second job that the whole message suggests.
const MIN_AGREEMENT: f32 = 0.2;
/// A later break that agrees nearly as well wins, since an earlier one only takes along the end of the first part.
const NEAR_TIE: f32 = 0.8;
/// By their words alone, two texts are this surely of two different jobs.
const PLAINLY: f32 = 0.8;

/// In the message's own words.
#[derive(Clone)]
pub struct Part {
    pub text: String,
    pub verdict: Verdict,
    /// Of several jobs a model names the first, where the words may speak more of a later one.
    models_label: Intent,
}

pub async fn judge(host: &mut dyn Host, text: &str, evidence: Evidence) -> Result<Part, HostError> {
    let shares = weigh(host, Choice::intent(text), Reuse::Discard).await?;
    let verdict = Intent::from_shares(&with_wording(text, &shares), evidence);
    Ok(Part { text: text.to_owned(), verdict, models_label: shares[0].0 })
}

/// At least one part.
pub async fn split(host: &mut dyn Host, message: &str, evidence: Evidence) -> Result<Vec<Part>, HostError> {
    let whole = judge(host, message, evidence).await?;
    let (mut parts, mut rest) = (Vec::new(), whole.clone());
    while parts.len() + 1 < MAX_PARTS
        && let Some((first, second)) = cut(host, &rest, evidence).await?
    {
        parts.push(first);
        rest = second;
    }
    parts.push(rest);
    let is_one_query = evidence.is_on_tables && parts.iter().all(asks_of_rows);
    Ok(if is_one_chore(&parts) || is_one_query { vec![whole] } else { parts })
}

/// The model tells well whether a second job follows and what it is, and badly where it begins. So each place is tried.
async fn cut(
    host: &mut dyn Host,
    whole: &Part,
    evidence: Evidence,
) -> Result<Option<(Part, Part)>, HostError> {
    let (text, label, breaks) = (&whole.text, whole.models_label, breaks_between_jobs(&whole.text));
    if breaks.is_empty() {
        return Ok(None);
    }
    let is_plain = breaks.iter().any(|&(end, start)| are_plainly_two(&text[..end], &text[start..]));
    let chance = share_of_yes(host, Choice::has_second_job(text, label), Reuse::Discard).await?;
    if chance < MIN_CHANCE && !is_plain {
        return Ok(None);
    }
    let expected = weigh(host, Choice::second_intent(text, label), Reuse::Discard).await?;
    // Saving its result is a part of the first job, if that has one.
    if expected[0].0 == Intent::Create && !label.changes_files() {
        return Ok(None);
    }
    let least = if chance < LIKELY { MIN_AGREEMENT } else { 0.0 };
    let mut best: Option<(f32, usize, Part)> = None;
    for &(end, start) in breaks.iter().rev().take(MAX_BREAKS) {
        let rest = &text[start..];
        let mut shares = weigh(host, Choice::intent(rest), Reuse::Discard).await?;
        // By itself, "and what do they come to?" sounds like a search for files.
        shares.retain(|(own, _)| *own != Intent::Where || expected[0].0 == Intent::Where);
        let (models_label, shares) = (shares[0].0, with_wording(rest, &shares));
        let agrees = |&(intent, share): &(Intent, f32)| {
            let alike = expected.iter().filter(|(other, _)| is_alike(intent, *other));
            share * alike.map(|(_, own)| own).sum::<f32>()
        };
        let agreement: f32 = shares.iter().map(agrees).sum();
        if agreement >= best.as_ref().map_or(least, |(best, ..)| best / NEAR_TIE) {
            let verdict = Intent::from_shares(&shares, Evidence { is_first: true, ..evidence });
            best = Some((agreement, end, Part { text: rest.to_owned(), verdict, models_label }));
        }
    }
    let Some((_, end, second)) = best else { return Ok(None) };
    let first = judge(host, text[..end].trim(), evidence).await?;
    Ok(are_two(whole, first.verdict.intent, second.verdict.intent, chance).then_some((first, second)))
}

/// From "who, when and how much" on, a message only says more of its job.
fn breaks_between_jobs(text: &str) -> Vec<(usize, usize)> {
    if text.len() > MAX_MESSAGE_BYTES {
        return Vec::new();
    }
    let is_detail =
        |rest: &str| matches!(by_wording(rest)[0], (Intent::More | Intent::Chat, share) if share > SURE);
    breaks(text).into_iter().take_while(|&(_, start)| !is_detail(&text[start..])).collect()
}

/// `chance` is the model's, that the whole has a second job.
fn are_two(whole: &Part, first: Intent, second: Intent, chance: f32) -> bool {
    // A remark that only leads up to the request must not become a change of its own.
    if first.changes_files() && !is_alike(first, whole.models_label) && !is_alike(first, whole.verdict.intent)
    {
        return false;
    }
    // Cut in the wrong place, neither half is what the whole was.
    let is_lost = |label: Intent| !is_alike(first, label) && !is_alike(second, label);
    match first {
        _ if is_lost(whole.verdict.intent) => false,
        _ if !is_alike(first, second) => true,
        // "Which are unpaid? Check the statement" says one thing twice.
        Intent::Reconcile | Intent::Compare if first == second => false,
        // The columns of a table are easily taken for a further question.
        Intent::Extract => chance >= LIKELY,
        _ => chance >= SURE,
    }
}

fn is_alike(one: Intent, other: Intent) -> bool {
    one == other || Operation::of(one).is_some_and(|it| Operation::of(other) == Some(it))
}

/// What a letter is to say may be worded like any request.
fn are_plainly_two(first: &str, second: &str) -> bool {
    let [(one, share), (other, other_share)] = [first, second].map(|text| by_wording(text)[0]);
    share.min(other_share) > PLAINLY
        && one.is_job()
        && !matches!(one, Intent::Draft | Intent::Mailing)
        && Operation::of(other).is_some()
        && other != Intent::More
        && !is_alike(one, other)
}

/// Whether the parts are better done together. Steps can mix moves, edits and a fact that they look up.
fn is_one_chore(parts: &[Part]) -> bool {
    use Intent::*;
    let intents = || parts.iter().map(|part| part.verdict.intent);
    intents().all(|intent| matches!(intent, Lookup | Where | Move | Sort | Edit | Create))
        || intents().any(|intent| matches!(intent, Chat | More | Debug | Undo))
}

/// One query gives several things of a table, and a second sentence mostly says which and in what order.
fn asks_of_rows(part: &Part) -> bool {
    use Intent::*;
    matches!(
        part.verdict.intent,
        Lookup | Where | Calculate | Extract | Summary | Classify | Compare | Collect
    )
}

/// What the user is told of the parts after one that failed.
pub fn not_done(language: Language, parts: &[String]) -> String {
    t!(language, "parts-not-done", parts = literal(&parts.join("; ")))
}

/// Where one part would end and the next begin.
fn breaks(message: &str) -> Vec<(usize, usize)> {
    let mut breaks = Vec::new();
    let mut at = 0;
    while at < message.len() {
        let start = at + joint_length(message, at);
        let is_long_enough = |part: &str| {
            part.chars().map(|letter| if is_ideograph(letter) { 3 } else { 1 }).sum::<usize>()
                >= MIN_PART_CHARS
        };
        if start > at && is_long_enough(&message[..at]) && is_long_enough(&message[start..]) {
            breaks.push((at, start));
        }
        at = message.ceil_char_boundary(start.max(at + 1));
    }
    breaks
}

/// The length of the marks and conjunctions that stand at `at`.
fn joint_length(message: &str, at: usize) -> usize {
    let mut end = at;
    loop {
        let rest = &message[end..];
        let is_word_start =
            !message[..end].ends_with(|letter: char| letter.is_alphanumeric() && !is_ideograph(letter));
        let ends_well = |joint: &str| {
            joint.contains(|letter| letter > '\u{3000}') || rest[joint.len()..].starts_with([' ', '\n', ','])
        };
        let mark = rest.strip_prefix(MARKS).map(|after| &rest[..rest.len() - after.len()]);
        let conjunction = CONJUNCTIONS.iter().find_map(|word| {
            rest.get(..word.len())
                .filter(|own| is_word_start && own.to_lowercase() == *word && ends_well(own))
        });
        let Some(joint) = mark.filter(|mark| ends_well(mark)).or(conjunction) else { return end - at };
        end = message.len() - rest[joint.len()..].trim_start().len();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_can_begin_only_after_a_mark_or_a_conjunction() {
        let starts = |message: &'static str| {
            Vec::from_iter(breaks(message).into_iter().map(|(_, start)| &message[start..]))
        };
        assert_eq!(starts("Convert the.brand.md file, and then move it to Print"), ["move it to Print"]);
        assert_eq!(starts("把发票做成表格，然后按公司分类"), ["按公司分类"]);
        assert!(starts("Hi, who built the island's sandy mill? Thanks").is_empty());
    }
}
