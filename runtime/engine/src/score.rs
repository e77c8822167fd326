//! How likely the model finds each of several continuations.

use std::collections::BTreeMap;

use llama_cpp_2::token::LlamaToken;

use crate::context::Predict;
use crate::model::Model;
use crate::prompt::{common_length, tokenize_continuation};
use crate::protocol::EngineError;
use crate::responder::Responder;
use crate::sequence::Sequence;

/// Scores each choice up to the token that sets it apart. `logits` follow the prompt, which
/// `sequence` holds before and after.
pub(crate) fn score(
    model: &Model,
    sequence: &mut Sequence,
    logits: &[f32],
    choices: &[String],
    responder: &Responder,
) -> Result<Vec<f32>, EngineError> {
    let choices: Vec<_> = choices.iter().map(|choice| tokenize_continuation(model, choice)).collect();
    let prompt = sequence.tokens().to_vec();
    let mut scores = vec![0.0; choices.len()];

    // Each entry is a depth, and the choices that agree on all tokens before it.
    let mut undecided = vec![(0, (0..choices.len()).collect::<Vec<_>>())];
    while let Some((depth, group)) = undecided.pop() {
        let logits = if depth == 0 {
            logits
        } else {
            responder.ensure_open()?;
            if sequence.tokens().len() == prompt.len() {
                sequence.checkpoint(0);
            }
            predict_after(model, sequence, &[&prompt, &choices[group[0]][..depth]].concat())?
        };
        let total = log_sum_exp(logits);
        let mut by_token = BTreeMap::<_, Vec<_>>::new();
        for choice in group {
            if let Some(token) = choices[choice].get(depth) {
                scores[choice] += logits[token.0 as usize] - total;
                by_token.entry(token.0).or_default().push(choice);
            }
        }
        let goes_on = |group: &Vec<usize>| group.iter().any(|&choice| choices[choice].len() > depth + 1);
        let shared = by_token.into_values().filter(|group| group.len() > 1 && goes_on(group));
        undecided.extend(shared.map(|group| (depth + 1, group)));
    }
    sequence.rewind(prompt.len());
    // JSON has no infinity and no NaN.
    Ok(scores.into_iter().map(|score| score.max(f32::MIN)).collect())
}

fn predict_after<'s>(
    model: &Model,
    sequence: &'s mut Sequence,
    tokens: &[LlamaToken],
) -> Result<&'s [f32], EngineError> {
    if tokens.len() > model.context_size {
        return Err(EngineError::PromptTooLong {
            tokens: tokens.len() as u32,
            limit: model.context_size as u32,
        });
    }
    sequence.rewind(common_length(tokens, sequence.tokens()).min(tokens.len() - 1));
    let mut last = 0;
    for batch in tokens[sequence.tokens().len()..].chunks(model.batch_size()) {
        sequence.push(batch, Predict::AfterLast)?;
        last = batch.len() - 1;
    }
    Ok(sequence.logits(last))
}

fn log_sum_exp(logits: &[f32]) -> f32 {
    let largest = logits.iter().copied().fold(f32::MIN, f32::max);
    let sum: f64 = logits.iter().map(|logit| f64::from((logit - largest).exp())).sum();
    largest + sum.ln() as f32
}
