//! What a message, or a part of one, wants done.

use levpro_prompts::lead::{Choice, Evidence, Form, Intent, Verdict, by_wording, with_wording};

use crate::context::{share_of_yes, weigh};
use crate::{Host, HostError, Operation, Reuse, SURE};

/// Each ends a clause.
pub(crate) const MARKS: [char; 9] = ['.', ',', ';', '?', '!', '，', '。', '；', '？'];
const MAX_REQUEST_BYTES: usize = 400;
const MAX_REQUEST_TOKENS: u32 = 100;
/// A label of which the model thinks less than this has won by the message's words alone.
const DOUBTFUL_SHARE: f32 = 0.15;
/// A match is then offered to the model, which must still ask for it.
const MIN_SHARE_OF_A_MATCH: f32 = 0.05;
/// Files are then moved if the model asks for that a second time.
const MIN_SHARE_OF_A_MOVE: f32 = 0.1;

/// In the message's own words.
#[derive(Clone)]
pub struct Part {
    pub text: String,
    pub verdict: Verdict,
}

/// A greeting or a reason sways the label. So where that is in doubt, the request is labelled by itself.
pub async fn judge(host: &mut dyn Host, text: &str, evidence: Evidence) -> Result<Part, HostError> {
    let whole = label(host, text, evidence).await?;
    let is_unclear = whole.verdict.intent == Intent::Chat || whole.verdict.is_doubtful;
    if !is_unclear || !has_a_request_among_clauses(text) {
        return Ok(whole);
    }
    let reply = host.fill(&Form::bare_request(text), MAX_REQUEST_TOKENS, Reuse::Discard).await?;
    let Some(bare) = reply.as_deref().map(str::trim).filter(|bare| (1..text.len()).contains(&bare.len()))
    else {
        return Ok(whole);
    };
    let request = label(host, bare, evidence).await?;
    let is_chat_by_words_alone = whole.verdict.intent == Intent::Chat && whole.verdict.is_doubtful;
    let is_clearer =
        request.verdict.intent != Intent::Chat && (!request.verdict.is_doubtful || is_chat_by_words_alone);
    Ok(if is_clearer { Part { text: whole.text, ..request } } else { whole })
}

/// Mere small talk is not worth the wait.
fn has_a_request_among_clauses(text: &str) -> bool {
    let clauses = Vec::from_iter(text.split_inclusive(MARKS).filter(|it| it.contains(char::is_alphabetic)));
    let is_a_request = |clause: &&str| {
        let (intent, share) = by_wording(clause)[0];
        intent != Intent::Chat && share > SURE
    };
    text.len() <= MAX_REQUEST_BYTES && clauses.len() > 1 && clauses.iter().any(is_a_request)
}

async fn label(host: &mut dyn Host, text: &str, evidence: Evidence) -> Result<Part, HostError> {
    let shares = weigh(host, Choice::intent(text), Reuse::Discard).await?;
    let mut verdict = Intent::from_shares(&with_wording(text, &shares), evidence);
    let models_share =
        |intent| shares.iter().find(|(own, _)| *own == intent).map_or(0.0, |(_, share)| *share);
    verdict.is_doubtful = models_share(verdict.intent) < DOUBTFUL_SHARE;
    verdict.may_be_calculation |= models_share(Intent::Calculate) > DOUBTFUL_SHARE;
    let moves = shares.iter().filter(|(own, _)| Operation::of(*own) == Some(Operation::Arrange));
    verdict.may_be_move = moves.map(|(_, share)| share).sum::<f32>() > MIN_SHARE_OF_A_MOVE;
    verdict.models_label = shares[0].0;
    verdict.may_be_draft |= models_share(Intent::Draft) > DOUBTFUL_SHARE;
    let mut opinions = by_wording(text).into_iter().chain(shares.iter().copied());
    verdict.may_be_match =
        opinions.any(|(own, share)| own == Intent::Reconcile && share > MIN_SHARE_OF_A_MATCH);
    Ok(Part { text: text.to_owned(), verdict })
}

/// Whether the message speaks of one file, and not of several.
pub async fn means_one_file(host: &mut dyn Host, message: &str) -> Result<bool, HostError> {
    Ok(share_of_yes(host, Choice::means_one_file(message), Reuse::Discard).await? > SURE)
}
