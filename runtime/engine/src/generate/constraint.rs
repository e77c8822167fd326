//! Applies a grammar to the text after each trigger.
//!
//! llama.cpp's grammar aborts when it is given a token that it does not allow, and its own lazy mode
//! can do just that with the token that completes a trigger. Here every token is checked first.

use llama_cpp_2::sampling::LlamaSampler;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token::data::LlamaTokenData;
use llama_cpp_2::token::data_array::LlamaTokenDataArray;

use crate::backend::log;
use crate::model::Model;
use crate::protocol::Grammar;

pub(super) struct Constraint<'a> {
    model: &'a Model,
    gbnf: &'a str,
    trigger: Option<&'a [u8]>,
    state: State,
}

enum State {
    /// Holds the latest bytes, which may be the start of a trigger.
    Free(Vec<u8>),
    Bound(LlamaSampler),
}

impl<'a> Constraint<'a> {
    /// `None` if there is no trigger and the grammar does not compile.
    pub(super) fn new(model: &'a Model, grammar: &'a Grammar) -> Option<Self> {
        let trigger = grammar.trigger.as_deref().map(str::as_bytes).filter(|trigger| !trigger.is_empty());
        let mut constraint = Self { model, gbnf: &grammar.gbnf, trigger, state: State::Free(Vec::new()) };
        if trigger.is_none() {
            constraint.state = State::Bound(constraint.compile("")?);
        }
        Some(constraint)
    }

    pub(super) fn is_bound(&self) -> bool {
        matches!(self.state, State::Bound(_))
    }

    /// Whether the model's own choice may come next. Call it once before each [`Self::accept`].
    pub(super) fn allows(&mut self, token: LlamaToken) -> bool {
        if let State::Bound(rules) = &mut self.state {
            if passes(rules, token) {
                return true;
            }
            // A grammar allows an end token exactly when its root is complete.
            let end = self.model.llama.vocab().eos();
            if self.trigger.is_none() || end.0 < 0 || !passes(rules, end) {
                return false;
            }
            self.state = State::Free(Vec::new());
        }
        // A token may end the trigger and go on into what follows, which is already constrained.
        let piece = self.model.piece(token);
        let straddling = self.trigger_end_in(&piece).filter(|&end| end < piece.len());
        let Some(mut rules) = straddling.and_then(|end| self.compile(str::from_utf8(&piece[..end]).ok()?))
        else {
            return true;
        };
        let allowed = passes(&mut rules, token);
        self.state = State::Bound(rules);
        allowed
    }

    /// The candidates that may come next. If there are none, the constraint is dropped.
    pub(super) fn filter(&mut self, mut candidates: LlamaTokenDataArray) -> Option<LlamaTokenDataArray> {
        if let State::Bound(rules) = &mut self.state {
            candidates.apply_sampler(rules);
        }
        candidates.data.retain(|candidate| candidate.logit().is_finite());
        if candidates.data.is_empty() {
            log("no token fits the grammar, so the reply goes on without it");
            self.state = State::Free(Vec::new());
            return None;
        }
        Some(candidates)
    }

    pub(super) fn accept(&mut self, token: LlamaToken) {
        let piece = self.model.piece(token);
        if self.trigger_end_in(&piece) == Some(piece.len()) {
            self.state = self.compile("").map_or(State::Free(Vec::new()), State::Bound);
            return;
        }
        match &mut self.state {
            State::Bound(rules) => rules.accept(token),
            State::Free(recent) => {
                recent.extend(piece);
                let unfinished = self.trigger.map_or(0, |trigger| trigger.len() - 1);
                recent.drain(..recent.len().saturating_sub(unfinished));
            }
        }
    }

    /// How many bytes of `piece` complete a trigger, if one is awaited.
    fn trigger_end_in(&self, piece: &[u8]) -> Option<usize> {
        let (State::Free(recent), Some(trigger)) = (&self.state, self.trigger) else { return None };
        let start = [recent, piece].concat().windows(trigger.len()).position(|window| window == trigger)?;
        Some(start + trigger.len() - recent.len())
    }

    /// The grammar of `lead` followed by the root rule.
    fn compile(&self, lead: &str) -> Option<LlamaSampler> {
        let lead: String = lead.chars().map(|char| format!("\\U{:08X}", u32::from(char))).collect();
        let gbnf = format!("{}\nlevpro-start ::= \"{lead}\" root\n", self.gbnf);
        LlamaSampler::grammar(&self.model.llama, &gbnf, "levpro-start")
            .inspect_err(|_| log("the grammar does not compile, so the reply goes on without it"))
            .ok()
    }
}

fn passes(rules: &mut LlamaSampler, token: LlamaToken) -> bool {
    let only = LlamaTokenDataArray::new(vec![LlamaTokenData::new(token, 0.0, 0.0)], false);
    only.with_sampler(rules).data.iter().all(|candidate| candidate.logit().is_finite())
}
