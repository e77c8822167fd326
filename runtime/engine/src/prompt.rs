//! Text as tokens.

use std::rc::Rc;

use llama_cpp_2::token::LlamaToken;

use crate::model::Model;
use crate::protocol::{EngineError, Picture};
use crate::vision::{CutPicture, Tile};

pub(crate) struct Prompt {
    /// Never empty, and shorter than the context.
    pub tokens: Vec<LlamaToken>,
    /// How many of the tokens other prompts share.
    pub shared: usize,
    /// How many of its last bytes the next message may rewrite.
    pub turn_bytes: usize,
    pub pictures: Vec<Rc<CutPicture>>,
}

impl Prompt {
    pub(crate) fn new(model: &Model, text: &str, shared_bytes: usize) -> Result<Self, EngineError> {
        Self::with_pictures(model, text, shared_bytes, &[])
    }

    /// `shown` are in the order of their marks in the text.
    pub(crate) fn with_pictures(
        model: &Model,
        text: &str,
        shared_bytes: usize,
        shown: &[Picture],
    ) -> Result<Self, EngineError> {
        let vocab = model.llama.vocab();
        let with_bos = |text| {
            let mut tokens = tokenize(model, text);
            if vocab.should_add_bos() && tokens.first() != Some(&vocab.bos()) {
                tokens.insert(0, vocab.bos());
            }
            tokens
        };
        let (mut rest, mut passages, mut pictures) = (text, Vec::new(), Vec::new());
        for picture in shown {
            if let (Some(vision), Some((before, after))) = (&model.vision, rest.split_once(&picture.mark)) {
                passages.push(before);
                pictures.push(vision.cut(model, picture)?);
                rest = after;
            }
        }
        passages.push(rest);
        let mut tokens = with_bos(passages[0]);
        for (picture, passage) in pictures.iter().zip(&passages[1..]) {
            tokens.extend(picture.tokens.iter().copied().chain(tokenize_continuation(model, passage)));
        }
        if tokens.is_empty() {
            return Err(EngineError::Other("The prompt is empty. Write a message first.".to_owned()));
        }
        if tokens.len() >= model.context_size {
            return Err(EngineError::PromptTooLong {
                tokens: tokens.len() as u32,
                limit: model.context_size as u32,
            });
        }
        let shared = common_length(&tokens, &with_bos(&text[..text.floor_char_boundary(shared_bytes)]));
        Ok(Self { tokens, shared, turn_bytes: 0, pictures })
    }

    /// The tile that `tokens` begin with.
    pub(crate) fn tile_at(&self, tokens: &[LlamaToken]) -> Option<&Tile> {
        self.pictures.iter().flat_map(|picture| &picture.tiles).find(|tile| tokens.starts_with(&tile.tokens))
    }

    /// How many of `tokens`, which spell this prompt, come before its turn.
    pub(crate) fn turn_start_in(&self, model: &Model, tokens: &[LlamaToken]) -> usize {
        let (mut start, mut bytes) = (tokens.len(), 0);
        while start > 0 && bytes < self.turn_bytes {
            start -= 1;
            bytes += model.piece(tokens[start]).len();
        }
        start
    }

    /// The same text in as many of the `held` tokens as possible.
    ///
    /// A model often writes a word in other tokens than the tokenizer would choose, and the reply
    /// comes back in the next prompt. A special token matches only itself, never its spelling.
    pub(crate) fn respelled(&self, model: &Model, held: &[LlamaToken]) -> Vec<LlamaToken> {
        let (mut old, mut new) = (0, 0);
        while let Some((old_run, new_run)) = same_text(model, &held[old..], &self.tokens[new..]) {
            old += old_run;
            new += new_run;
        }
        let tokens = [&held[..old], &self.tokens[new..]].concat();
        if tokens.len() < model.context_size { tokens } else { self.tokens.clone() }
    }
}

/// The lengths of the shortest runs at the start of `left` and `right` that spell the same text.
fn same_text(model: &Model, left: &[LlamaToken], right: &[LlamaToken]) -> Option<(usize, usize)> {
    if left.first()? == right.first()? {
        return Some((1, 1));
    }
    let mut sides = [(left, 0, Vec::new()), (right, 0, Vec::new())];
    loop {
        let behind = usize::from(sides[1].2.len() < sides[0].2.len());
        let (tokens, taken, text) = &mut sides[behind];
        let piece = model.piece(*tokens.get(*taken).filter(|&&token| !model.is_special(token))?);
        if piece.is_empty() {
            return None;
        }
        *taken += 1;
        text.extend(piece);
        let [(_, left_run, left_text), (_, right_run, right_text)] = &sides;
        if common_length(left_text, right_text) < left_text.len().min(right_text.len()) {
            return None;
        }
        if left_text.len() == right_text.len() {
            return Some((*left_run, *right_run));
        }
    }
}

pub(crate) fn tokenize(model: &Model, text: &str) -> Vec<LlamaToken> {
    model.llama.vocab().tokenize(text.as_bytes(), false, true)
}

/// Tokenizes text that follows other text. Some tokenizers put a space before whatever comes first.
pub(crate) fn tokenize_continuation(model: &Model, text: &str) -> Vec<LlamaToken> {
    let spells_text =
        |tokens: &[LlamaToken]| tokens.iter().flat_map(|&token| model.piece(token)).eq(text.bytes());
    let alone = tokenize(model, text);
    if spells_text(&alone) {
        return alone;
    }
    let anchored = tokenize(model, &format!("\n{text}"));
    let after_anchor = anchored.strip_prefix(tokenize(model, "\n").as_slice());
    after_anchor.filter(|tokens| spells_text(tokens)).map_or(alone, <[_]>::to_vec)
}

pub(crate) fn common_length<T: PartialEq>(left: &[T], right: &[T]) -> usize {
    left.iter().zip(right).take_while(|(left, right)| left == right).count()
}
