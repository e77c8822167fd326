//! Writes a reply.
//!
//! Each step reads the latest token together with a draft of the next ones. Every token is still
//! sampled from the model's own prediction, in order, so a draft changes the speed and not the text.

mod constraint;
mod prompt_lookup;
mod sampler;
mod text;

use llama_cpp_2::token::LlamaToken;

use crate::context::Predict;
use crate::model::{Memory, Model};
use crate::prefix_cache::Start;
use crate::protocol::{Done, EngineError, Generate, Reply, StopReason};
use crate::responder::Responder;
use crate::sequence::Sequence;
use prompt_lookup::Drafter;
use sampler::Sampler;
use text::TextStream;

pub(crate) fn generate(
    model: &Model,
    sequence: &mut Sequence,
    start: &Start,
    request: &Generate,
    responder: &Responder,
) -> Result<Done, EngineError> {
    let limit = (model.context_size - start.length).min(request.max_tokens.unwrap_or(u32::MAX) as usize);
    let mut writer = Writer { model, responder, text: TextStream::new(&request.stop), written: 0, limit };
    let reason = if limit == 0 {
        StopReason::Length
    } else {
        let sampler = Sampler::new(model, request.sampling, request.grammar.as_ref());
        write_reply(sequence, &start.logits, sampler, &mut writer)?
    };
    let rest = writer.text.finish();
    writer.send(rest)?;
    Ok(Done {
        reason,
        stop: writer.text.stopped_at(),
        prompt_tokens: start.length as u32,
        reused_tokens: start.reused as u32,
        output_tokens: writer.written as u32,
    })
}

fn write_reply(
    sequence: &mut Sequence,
    logits: &[f32],
    mut sampler: Sampler,
    writer: &mut Writer,
) -> Result<StopReason, EngineError> {
    let mut drafter = Drafter::new(sequence.tokens(), writer.model.multiplier);
    // A recurrent state cannot take back a wrong guess.
    let can_draft = writer.model.memory != Memory::Recurrent;
    let mut token = sampler.pick(logits);
    let mut ended = writer.write(token)?;
    drafter.observe(token);
    loop {
        if let Some(reason) = ended {
            return Ok(reason);
        }
        let mut batch = vec![token];
        if can_draft {
            batch.extend(drafter.draft(writer.limit - writer.written - 1));
        }
        let before = sequence.tokens().len();
        sequence.push(&batch, Predict::AfterEach)?;
        let mut confirmed = 0;
        let outcome = loop {
            token = sampler.pick(sequence.logits(confirmed));
            drafter.observe(token);
            confirmed += 1;
            match writer.write(token) {
                Ok(None) if batch.get(confirmed) == Some(&token) => {}
                outcome => break outcome,
            }
        };
        sequence.rewind(before + confirmed);
        if sequence.tokens().len() != before + confirmed {
            return Err(EngineError::Other(
                "This model cannot take back a draft. Choose another model.".to_owned(),
            ));
        }
        ended = outcome?;
    }
}

/// Sends tokens to the host as text, and knows when the reply is over.
struct Writer<'a> {
    model: &'a Model,
    responder: &'a Responder,
    text: TextStream<'a>,
    written: usize,
    limit: usize,
}

impl Writer<'_> {
    fn write(&mut self, token: LlamaToken) -> Result<Option<StopReason>, EngineError> {
        if self.model.llama.vocab().is_eog(token) {
            return Ok(Some(StopReason::End));
        }
        self.written += 1;
        self.responder.count(|done| done.output_tokens += 1);
        let text = self.text.push(&self.model.piece(token));
        self.send(text)?;
        Ok(if self.text.stopped_at().is_some() {
            Some(StopReason::End)
        } else {
            (self.written == self.limit).then_some(StopReason::Length)
        })
    }

    fn send(&self, text: String) -> Result<(), EngineError> {
        if text.is_empty() { self.responder.ensure_open() } else { self.responder.send(Reply::Text(text)) }
    }
}
