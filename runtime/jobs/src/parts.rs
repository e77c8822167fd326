//! Splits a message that asks for several things.

use levpro_prompts::lead::{Choice, Evidence, Halves, Intent, by_wording};

use crate::context::share_of_yes;
use crate::markdown::literal;
use crate::verdict::{MARKS, Part, judge};
use crate::words::is_ideograph;
use crate::{Host, HostError, Language, Operation, Reuse};

/// A second job can begin only after one of these, or after a punctuation mark.
const CONJUNCTIONS: [&str; 19] = [
    "&",
    "+",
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
const MIN_PART_CHARS: usize = 12;
/// A longer message is mostly pasted text.
const MAX_MESSAGE_BYTES: usize = 800;
const MIN_WORDS_AFTER_A_COMMA: usize = 5;
const MAX_WORDS_OF_A_REMARK: usize = 2;
const WORDS_OF_AN_OPENING: usize = 5;
const MAX_PARTS: usize = 3;
/// How much the model's log-odds of a second job count, beside the gain that the words give a cut.
const MODELS_WEIGHT: f32 = 3.0;
const MIN_EVIDENCE: f32 = 8.0;
const MIN_GAIN_OF_TWO_OPINIONS: f32 = 5.0;
/// The columns of a table, or where to look for it, are easily taken for a further question.
const MIN_EVIDENCE_OF_A_QUESTION: f32 = 15.0;
/// Words cannot tell two questions from one, so there the model must be this sure.
const MIN_CHANCE_OF_TWO_QUESTIONS: f32 = 0.9;
/// Below this, no words make two jobs of a message.
const MIN_CHANCE: f32 = 0.35;
/// A later break that gains nearly as much wins, since an earlier one only takes along the end of the first part.
const NEAR_TIE: f32 = 2.0;

/// At least one part.
pub async fn split(host: &mut dyn Host, message: &str, evidence: Evidence) -> Result<Vec<Part>, HostError> {
    let mut whole = judge(host, message, evidence).await?;
    // "Lovely, and one for May" is labelled by its first word.
    if whole.verdict.intent == Intent::Chat
        && !evidence.is_first
        && let Some(rest) = after_a_remark(message)
    {
        let request = judge(host, rest, evidence).await?;
        if request.verdict.intent != Intent::Chat {
            whole = request;
        }
    }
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

fn after_a_remark(message: &str) -> Option<&str> {
    let (remark, rest) = message.split_once(MARKS)?;
    let is_apart = rest.starts_with(' ') || remark.contains(is_ideograph);
    (is_apart
        && remark.split_whitespace().count() <= MAX_WORDS_OF_A_REMARK
        && rest.contains(char::is_alphabetic))
    .then_some(rest.trim())
}

/// The words tell where a second job would begin, and together with the model whether one does.
async fn cut(
    host: &mut dyn Host,
    whole: &Part,
    evidence: Evidence,
) -> Result<Option<(Part, Part)>, HostError> {
    // Where the model and the words disagree, each may have named one of two jobs.
    let opinions = [by_wording(&whole.text)[0].0, whole.verdict.models_label];
    let by_opinions = best_break(&whole.text, Some(opinions)).filter(|(.., halves)| {
        halves.gain > MIN_GAIN_OF_TWO_OPINIONS && !is_alike(halves.first, halves.second)
    });
    let first_label = if by_opinions.is_some() { opinions[0] } else { whole.verdict.models_label };
    let Some((first, rest, halves)) = by_opinions.or_else(|| best_break(&whole.text, None)) else {
        return Ok(None);
    };
    let choice = Choice::has_second_job(&whole.text, first_label);
    if !are_two(&halves, share_of_yes(host, choice, Reuse::Discard).await?) {
        return Ok(None);
    }
    let later = Evidence { is_first: true, ..evidence };
    let (mut first, mut second) = (first, judge(host, rest, later).await?);
    // That was a closing remark, so the second job begins before it.
    if second.verdict.intent == Intent::Chat {
        let Some((shorter, between, _)) = best_break(first, None) else { return Ok(None) };
        let text = whole.text[first.len() - between.len()..].to_owned();
        (first, second) = (shorter, Part { text, ..judge(host, between, later).await? });
    }
    let mut first = judge(host, first.trim(), evidence).await?;
    // Only the rest may show that a list is to be checked.
    if whole.verdict.models_label == Intent::Reconcile
        && Operation::of(first.verdict.intent) == Some(Operation::Query)
    {
        first.verdict.intent = Intent::Reconcile;
    }
    // A remark that only leads up to the request must not become a change of its own.
    let own = first.verdict.intent;
    if own.changes_files()
        && !is_alike(own, whole.verdict.models_label)
        && !is_alike(own, whole.verdict.intent)
    {
        return Ok(None);
    }
    // One pattern both sorts and renames, and a sentence before it mostly says why.
    if own == Intent::Classify && second.verdict.intent == Intent::Classify {
        return Ok(None);
    }
    // By itself, "and what do they come to?" sounds like a search for files.
    if second.verdict.intent == Intent::Where {
        second.verdict.intent = Intent::Lookup;
    }
    Ok(Some((first, second)))
}

fn best_break(text: &str, labels: Option<[Intent; 2]>) -> Option<(&str, &str, Halves)> {
    if text.len() > MAX_MESSAGE_BYTES {
        return None;
    }
    // A few words after a mere comma are an afterthought, such as a file's name.
    let is_afterthought = |&(end, start): &(usize, usize)| {
        text[end..start].trim() == "," && text[start..].split_whitespace().count() < MIN_WORDS_AFTER_A_COMMA
    };
    // A job is known by its first words. What only ends like one is a reason or a thank-you.
    let begins_a_job = |rest: &str| {
        let opening = Vec::from_iter(rest.split_whitespace().take(WORDS_OF_AN_OPENING)).join(" ");
        labels.is_none_or(|[_, second]| is_alike(by_wording(&opening)[0].0, second))
    };
    let cuts = breaks(text)
        .into_iter()
        .filter(|it| !is_afterthought(it))
        .map(|(end, start)| (&text[..end], &text[start..]));
    cuts.filter(|(_, rest)| begins_a_job(rest))
        .map(|(first, rest)| (first, rest, Halves::of(first, rest, labels)))
        .filter(|(.., halves)| may_be_two(halves))
        .reduce(|best, next| if next.2.gain > best.2.gain - NEAR_TIE { next } else { best })
}

/// A remark or a detail is no job, and saving a result is a part of the job that has it.
fn may_be_two(&Halves { first, second, .. }: &Halves) -> bool {
    let is_job = |intent| !matches!(intent, Intent::More | Intent::Chat);
    is_job(first) && is_job(second) && (second != Intent::Create || first.changes_files())
}

/// `chance` is the model's, that the whole has a second job.
fn are_two(&Halves { first, second, gain }: &Halves, chance: f32) -> bool {
    let is_question = |intent| Operation::of(intent) == Some(Operation::Query);
    if chance < MIN_CHANCE {
        return false;
    }
    // "Which are unpaid? Check the statement" says one thing twice.
    if first == second {
        return matches!(first, Intent::Calculate | Intent::Lookup) && chance > MIN_CHANCE_OF_TWO_QUESTIONS;
    }
    let least = if is_question(second) { MIN_EVIDENCE_OF_A_QUESTION } else { MIN_EVIDENCE };
    gain + MODELS_WEIGHT * (chance / (1.0 - chance)).ln() > least
        || (is_question(first) && chance > MIN_CHANCE_OF_TWO_QUESTIONS)
}

fn is_alike(one: Intent, other: Intent) -> bool {
    one == other || Operation::of(one).is_some_and(|it| Operation::of(other) == Some(it))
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
        let is_in_brackets = message[..at].rfind('(') > message[..at].rfind(')');
        if start > at
            && !is_in_brackets
            && is_long_enough(&message[..at])
            && is_long_enough(&message[start..])
        {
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
        assert_eq!(starts("List the R&D permits & file them by year"), ["file them by year"]);
        assert_eq!(starts("把发票做成表格，然后按公司分类"), ["按公司分类"]);
        assert!(starts("List the permits (holder, day of issue and fee)").is_empty());
        assert!(starts("Hi, who built the island's sandy mill? Thanks").is_empty());
    }
}
