//! Picks the next token.

use std::collections::HashSet;

use llama_cpp_2::sampling::LlamaSampler;
use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token::data::LlamaTokenData;
use llama_cpp_2::token::data_array::LlamaTokenDataArray;

use super::constraint::Constraint;
use crate::model::Model;
use crate::protocol::{Grammar, Sampling};

/// llama.cpp's request for a random seed.
const RANDOM_SEED: u32 = u32::MAX;

pub(super) struct Sampler<'a> {
    model: &'a Model,
    chain: LlamaSampler,
    constraint: Option<Constraint<'a>>,
    presence_penalty: f32,
    used: HashSet<LlamaToken>,
}

impl<'a> Sampler<'a> {
    pub(super) fn new(model: &'a Model, sampling: Sampling, grammar: Option<&'a Grammar>) -> Self {
        let Sampling { temperature, top_p, top_k, presence_penalty, seed } = sampling;
        let chain = if temperature > 1e-3 {
            LlamaSampler::chain_simple([
                LlamaSampler::top_k(top_k),
                LlamaSampler::top_p(top_p, 1),
                LlamaSampler::temp(temperature),
                LlamaSampler::dist(seed.map_or(RANDOM_SEED, |seed| seed % RANDOM_SEED)),
            ])
        } else {
            LlamaSampler::greedy()
        };
        let constraint = grammar.and_then(|grammar| Constraint::new(model, grammar));
        Self { model, chain, constraint, presence_penalty, used: HashSet::new() }
    }

    /// A grammar checks one token in microseconds and a vocabulary in many milliseconds, so it sees
    /// the vocabulary only after the model's own choice has failed.
    pub(super) fn pick(&mut self, logits: &[f32]) -> LlamaToken {
        let mut penalised = candidates(self.model, logits);
        // A call copies paths and text, and code repeats itself.
        if !self.constraint.as_ref().is_some_and(Constraint::is_bound) {
            for token in &self.used {
                let candidate = &mut penalised.data[token.0 as usize];
                candidate.set_logit(candidate.logit() - self.presence_penalty);
            }
        }
        let mut token = choose(&mut self.chain, penalised);
        if let Some(constraint) = &mut self.constraint {
            if !constraint.allows(token)
                && let Some(allowed) = constraint.filter(candidates(self.model, logits))
            {
                token = choose(&mut self.chain, allowed);
            }
            constraint.accept(token);
        }
        self.used.insert(token);
        token
    }
}

fn candidates(model: &Model, logits: &[f32]) -> LlamaTokenDataArray {
    let all = (0..).zip(logits).map(|(id, &logit)| LlamaTokenData::new(LlamaToken(id), logit, 0.0));
    let mut candidates = LlamaTokenDataArray::from_iter(all, false);
    for token in model.llama.vocab().suppress_tokens() {
        if let Some(candidate) = candidates.data.get_mut(token.0 as usize) {
            candidate.set_logit(f32::NEG_INFINITY);
        }
    }
    candidates
}

fn choose(chain: &mut LlamaSampler, candidates: LlamaTokenDataArray) -> LlamaToken {
    candidates.with_sampler(chain).selected_token().expect("the chain ends by choosing among some tokens")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prompt::tokenize;
    use crate::tests::{Architecture, Tiny};

    const LIST: &str = r#"root ::= "[" [0-9] "]""#;

    /// Each step lists the tokens that the model wants, the likeliest first.
    #[track_caller]
    fn check(trigger: Option<&str>, gbnf: &str, steps: &str, expected: &str) {
        check_with(Sampling::default(), trigger, gbnf, steps, expected);
    }

    #[track_caller]
    fn check_with(sampling: Sampling, trigger: Option<&str>, gbnf: &str, steps: &str, expected: &str) {
        let model = &Tiny::new(Architecture::Llama).model;
        let grammar = Grammar { trigger: trigger.map(String::from), gbnf: gbnf.to_owned() };
        let mut sampler = Sampler::new(model, sampling, Some(&grammar));
        let picked = steps.split(' ').flat_map(|wishes| {
            let mut logits = vec![-100.0; model.llama.n_vocab() as usize];
            for (rank, wish) in (0_u8..).zip(wishes.split(',')) {
                let [token] = tokenize(model, wish)[..] else { panic!("{wish} is not one token") };
                logits[token.0 as usize] = -f32::from(rank);
            }
            model.piece(sampler.pick(&logits))
        });
        assert_eq!(String::from_utf8(picked.collect()).unwrap(), expected);
    }

    #[test]
    fn without_a_trigger_the_whole_reply_is_constrained() {
        check(None, LIST, "x,[ <|im_end|>,7 x x", "[7]<|im_end|>");
    }

    #[test]
    fn a_trigger_may_span_tokens_or_be_a_special_token() {
        check(Some("<t>"), LIST, "x < < t > x x,7 x", "x<<t>[7]");
        check(Some("<call>"), LIST, "x <call> <|im_end|> x,7 ] <|im_end|>", "x<call>[7]<|im_end|>");
    }

    #[test]
    fn the_token_that_ends_a_trigger_is_constrained_beyond_it() {
        check(Some("<t>"), LIST, "< t >[ x,7 ]", "<t>[7]");
        check(Some("<t>"), LIST, "< t >!,> x x,7 ]", "<t>[7]");
    }

    #[test]
    fn after_the_root_the_model_is_free_until_the_next_trigger() {
        check(
            Some("<call>"),
            LIST,
            "<call> [ 1 ] x <call> [ 2 ] <call> x x,3",
            "<call>[1]x<call>[2]<call>[3",
        );
    }

    #[test]
    fn a_presence_penalty_counts_once_and_spares_calls() {
        let sampling = Sampling { presence_penalty: 1.5, ..Sampling::default() };
        check_with(sampling, Some("<call>"), LIST, "7,x 7,x 7,x 7,x,y <call> [ 7,8 ]", "7x77<call>[7]");
    }

    #[test]
    fn a_bad_grammar_costs_only_the_constraint() {
        for gbnf in ["", "root ::= (", "root ::= missing", "root ::= root \"a\"", "root ::= \"\0\""] {
            check(None, gbnf, "x y", "xy");
            check(Some("x"), gbnf, "x y", "xy");
        }
        check(None, r#"root ::= "x" [^\x00-\U7FFFFFFF]"#, "x y z", "xyz");
    }
}
