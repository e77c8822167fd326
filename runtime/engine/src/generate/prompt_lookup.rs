//! Guesses the next tokens by finding the latest ones earlier in the text.
//!
//! A guess is made and judged for every token, whether or not it was drafted. That costs nothing, and
//! it tells how likely a draft is to hold, so one is made only where it is expected to save time.

use llama_cpp_2::token::LlamaToken;

use crate::model::Multiplier;
use crate::vision::is_of_picture;

/// A longer match is no better a sign.
const LONGEST_MATCH: usize = 32;
/// Matches are judged in classes of 1, 2 to 3, 4 to 7 tokens and so on. These are the chances that the
/// next token repeats too, before the reply has shown otherwise.
const PRIOR_CHANCES: [f32; 6] = [0.2, 0.4, 0.65, 0.85, 0.93, 0.97];
/// How far one guess moves its class's chance.
const LEARNING_RATE: f32 = 0.04;
/// Lengths of drafts, and the time of a step with each as a multiple of a step with none. With the token
/// before them they make multiples of four, as the kernels want. The times are those of two AVX2
/// cores, where drafts gain least; they are fixed so that a seed gives the same batches on every run.
const LLAMA_STEPS: Steps = [(3, 2.5), (7, 4.6), (15, 7.5), (31, 14.2)];
const KERNEL_STEPS: Steps = [(3, 1.9), (7, 2.4), (15, 3.9), (31, 7.0)];
/// An estimate: a GPU waits for memory, not for arithmetic.
const GPU_STEPS: Steps = [(3, 1.4), (7, 1.9), (15, 2.8), (31, 4.5)];

type Steps = [(usize, f32); 4];

pub(super) struct Drafter {
    text: Vec<LlamaToken>,
    found: Option<Match>,
    chances: [f32; PRIOR_CHANCES.len()],
    steps: Steps,
}

/// The `length` tokens before `next` are also the text's last.
#[derive(Clone, Copy)]
struct Match {
    next: usize,
    length: usize,
}

impl Drafter {
    pub(super) fn new(prompt: &[LlamaToken], multiplier: Multiplier) -> Self {
        let steps = match multiplier {
            Multiplier::Gpu => GPU_STEPS,
            Multiplier::Kernels => KERNEL_STEPS,
            Multiplier::Llama => LLAMA_STEPS,
        };
        Self { text: prompt.to_vec(), found: None, chances: PRIOR_CHANCES, steps }
    }

    /// Takes the token that the model really chose.
    pub(super) fn observe(&mut self, token: LlamaToken) {
        self.text.push(token);
        if let Some(Match { next, length }) = self.found {
            let right = self.text[next] == token;
            let chance = &mut self.chances[class(length)];
            *chance += LEARNING_RATE * (f32::from(right) - *chance);
            if right {
                self.found = Some(Match { next: next + 1, length: length + 1 });
                return;
            }
        }
        self.found = self.longest_match();
    }

    /// The latest of the longest.
    fn longest_match(&self) -> Option<Match> {
        let ending = || self.text.iter().rev().take(LONGEST_MATCH);
        let at = |next| {
            let length = self.text[..next].iter().rev().zip(ending()).take_while(|(a, b)| a == b).count();
            Match { next, length }
        };
        (1..self.text.len()).map(at).filter(|found| found.length > 0).max_by_key(|found| found.length)
    }

    /// The draft, of at most `most` tokens, that should give the most tokens for the time.
    pub(super) fn draft(&self, most: usize) -> Vec<LlamaToken> {
        let Some(Match { next, length }) = self.found else { return Vec::new() };
        let speed = |(drafted, time): (usize, f32)| {
            let all_hold = (length..length + drafted).scan(1.0, |chance, length| {
                *chance *= self.chances[class(length)];
                Some(*chance)
            });
            (1.0 + all_hold.sum::<f32>()) / time
        };
        let paying = self.steps.into_iter().filter(|&step| step.0 <= most && speed(step) > 1.0);
        let best = paying.max_by(|&a, &b| speed(a).total_cmp(&speed(b))).map_or(0, |(drafted, _)| drafted);
        // A match close to the end means that the text repeats with a short period.
        self.text[next..]
            .iter()
            .copied()
            .cycle()
            .take(best)
            .take_while(|&token| !is_of_picture(token))
            .collect()
    }
}

fn class(match_length: usize) -> usize {
    match_length.min(LONGEST_MATCH).ilog2() as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokens(ids: impl IntoIterator<Item = i32>) -> Vec<LlamaToken> {
        ids.into_iter().map(LlamaToken).collect()
    }

    fn after(prompt: &[LlamaToken], reply: &[LlamaToken]) -> Drafter {
        let mut drafter = Drafter::new(prompt, Multiplier::Llama);
        for &token in reply.iter() {
            drafter.observe(token);
        }
        drafter
    }

    #[test]
    fn a_long_copy_is_continued_within_the_limit() {
        let drafter = after(&tokens(0..100), &tokens(10..50));
        let draft = drafter.draft(usize::MAX);
        assert!(draft.len() >= 7 && tokens(50..100).starts_with(&draft), "{draft:?}");
        assert_eq!(drafter.draft(4), tokens(50..53));
    }

    #[test]
    fn new_text_and_chance_matches_get_no_draft() {
        assert_eq!(after(&tokens(0..100), &tokens(200..210)).draft(usize::MAX), []);
        assert_eq!(after(&tokens(0..100), &tokens([200, 7])).draft(usize::MAX), []);
    }

    #[test]
    fn drafting_stops_where_matches_keep_failing() {
        let prompt = tokens(0..2000);
        let quotes = |count| tokens((0..count).flat_map(|quote| quote * 20..quote * 20 + 8));
        assert_ne!(after(&prompt, &quotes(1)).draft(usize::MAX), []);
        assert_eq!(after(&prompt, &quotes(30)).draft(usize::MAX), []);
    }
}
