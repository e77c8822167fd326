//! However a prompt is reached, the model must predict what it predicts after reading it afresh.

use std::fs;
use std::path::PathBuf;

use levpro_kernels::Kernels;

use super::tiny::{self, Architecture, Tiny, WINDOW, noise, reply, unheard};
use crate::engine::Engine;
use crate::forget_chat;
use crate::model::Memory;
use crate::prompt::{Prompt, tokenize};
use crate::protocol::{EngineError, Generate, Grammar, Load, Sampling, Score, Slot, StopReason};

/// In nats. Losing one token of a window moves predictions by far more.
const ROUNDING: f32 = 0.02;
const PREFIX: usize = 100;

/// Text with a token for each byte.
fn text(seed: u64, length: usize) -> String {
    noise(seed).take(length).map(|noise| char::from(b'o' + (noise.abs() * 11.0) as u8)).collect()
}

/// The shared prefix, then messages of these seeds and lengths.
fn chat(messages: &[(u64, usize)]) -> String {
    text(0, PREFIX)
        + &messages
            .iter()
            .map(|&(seed, length)| format!("{seed}{}", text(seed, length - 1)))
            .collect::<String>()
}

fn request(name: &str, prompt: &str, max_tokens: u32) -> Generate {
    Generate {
        prompt: prompt.to_owned(),
        shared_prefix: PREFIX,
        chat: Some(name.to_owned()),
        max_tokens: Some(max_tokens),
        // Random weights would write invalid text, and could end at any point.
        grammar: Some(Grammar { trigger: None, gbnf: "root ::= [o-z] root".to_owned() }),
        ..Generate::default()
    }
}

fn score(engine: &mut Engine, prompt: &str, choices: &[&str], keep: Slot) -> Vec<f32> {
    let choices = choices.iter().map(|&choice| choice.to_owned()).collect();
    engine
        .score(&Score { prompt: prompt.to_owned(), shared_prefix: PREFIX, choices, keep }, &unheard())
        .unwrap()
}

fn prediction(engine: &mut Engine, prompt: &str, keep: Slot) -> Vec<f32> {
    let alphabet: Vec<_> = ('!'..='~').map(String::from).collect();
    score(engine, prompt, &alphabet.iter().map(String::as_str).collect::<Vec<_>>(), keep)
}

fn distance(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(left, right)| (left - right).abs()).max_by(f32::total_cmp).unwrap()
}

/// Sends a message, checks the prediction after it, and returns how many tokens had to be read.
#[track_caller]
fn tokens_read(tiny: &Tiny, engine: &mut Engine, name: &str, prompt: &str) -> u32 {
    let (_, done) = reply(engine, &request(name, prompt, 1));
    let fresh = prediction(&mut tiny.engine_without_cache(), prompt, Slot::Chat);
    let distance = distance(&prediction(engine, prompt, Slot::Chat), &fresh);
    assert!(distance < ROUNDING, "{:?} is off by {distance}", tiny.model.memory);
    done.prompt_tokens - done.reused_tokens
}

fn each_model(test: impl Fn(&Tiny)) {
    Architecture::ALL.map(Tiny::new).iter().for_each(test);
}

/// Uses a chat in a process of its own.
fn earlier_use(tiny: &Tiny, name: &str, prompt: &str) -> String {
    let mut engine = tiny.engine();
    let (text, _) = reply(&mut engine, &request(name, prompt, 40));
    engine.save();
    text
}

fn state_files(tiny: &Tiny) -> Vec<PathBuf> {
    fs::read_dir(tiny.load.cache_dir.as_ref().unwrap()).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn the_models_have_each_kind_of_memory_and_notice_a_changed_token() {
    let kinds = Architecture::ALL.map(|architecture| Tiny::new(architecture).model.memory);
    assert_eq!(kinds, [Memory::Full, Memory::Window(WINDOW as usize), Memory::Recurrent]);
    each_model(|tiny| {
        let after = |token| {
            prediction(&mut tiny.engine_without_cache(), &format!("{token}{}", text(1, 12)), Slot::Chat)
        };
        assert!(distance(&after('1'), &after('2')) > 3.0 * ROUNDING, "{:?}", tiny.model.memory);
    });
}

#[test]
fn our_attention_predicts_what_llamas_does() {
    for mut tiny in Architecture::ALL.map(Tiny::new) {
        let mut predictions_with = |kernels| {
            tiny.model.kernels = kernels;
            let mut engine = tiny.engine_without_cache();
            // Batches, and then single tokens.
            [300, 301, 302].map(|length| prediction(&mut engine, &chat(&[(1, length)]), Slot::Chat)).concat()
        };
        let llamas = predictions_with(None);
        for kernels in Kernels::available() {
            let distance = distance(&predictions_with(Some(kernels)), &llamas);
            assert!(distance > 0.0 && distance < ROUNDING, "{kernels:?} is off by {distance}");
        }
    }
}

#[test]
fn the_start_of_a_turn_outlasts_many_rounds_of_tools_and_a_restart() {
    for tiny in [Architecture::Gemma4, Architecture::Qwen35].map(Tiny::new) {
        let opening = chat(&[(1, 400)]);
        let (mut engine, mut prompt) = (tiny.engine(), opening.clone());
        for round in 2..12 {
            let turn_bytes = prompt.len() - opening.len();
            prompt += &reply(&mut engine, &Generate { turn_bytes, ..request("a", &prompt, 20) }).0;
            prompt += &text(round, 60);
        }
        engine.save();
        // The next message's prompt has lost the thoughts.
        let next = format!("{opening}12345");
        assert_eq!(tokens_read(&tiny, &mut engine, "a", &next), 13);
        drop(engine);
        assert_eq!(tokens_read(&tiny, &mut tiny.engine(), "a", &next), 13);
    }
}

#[test]
fn a_growing_chat_reads_only_what_is_new() {
    each_model(|tiny| {
        let mut engine = tiny.engine_without_cache();
        assert_eq!(tokens_read(tiny, &mut engine, "a", &chat(&[(1, 50)])), 151);
        // This one outgrows the first context.
        assert_eq!(tokens_read(tiny, &mut engine, "a", &chat(&[(1, 50), (2, 700)])), 700);
    });
}

#[test]
fn editing_regenerating_and_a_new_chat_reuse_what_comes_before() {
    each_model(|tiny| {
        let mut engine = tiny.engine_without_cache();
        let long = chat(&[(1, 50), (2, 700)]);
        reply(&mut engine, &request("a", &chat(&[(1, 50)]), 1));
        reply(&mut engine, &request("a", &long, 300));
        assert!(tokens_read(tiny, &mut engine, "a", &long) <= 8);
        assert!(tokens_read(tiny, &mut engine, "a", &chat(&[(1, 50), (3, 400)])) <= 408);
        assert_eq!(tokens_read(tiny, &mut engine, "b", &chat(&[(4, 30)])), 30);
    });
}

#[test]
fn going_back_to_any_length_is_right() {
    each_model(|tiny| {
        let mut engine = tiny.engine();
        let mut prompt = chat(&[(1, 600)]);
        for (seed, noise) in (2..30).zip(noise(7)) {
            prompt.truncate(prompt.len() - (noise.powi(4) * (prompt.len() - PREFIX) as f32) as usize);
            prompt += &text(seed, 1 + (seed as usize * 37) % 300);
            tokens_read(tiny, &mut engine, &(seed % 3).to_string(), &prompt);
            if seed % 4 == 0 {
                engine.save();
                engine = tiny.engine();
            }
        }
    });
}

#[test]
fn a_new_process_restores_the_prefix_and_the_chat() {
    each_model(|tiny| {
        let first = chat(&[(1, 400)]);
        let answer = earlier_use(tiny, "a", &first);
        assert_eq!(tokens_read(tiny, &mut tiny.engine(), "b", &chat(&[(2, 30)])), 30);
        // The reply's last token was written, but never read.
        assert_eq!(tokens_read(tiny, &mut tiny.engine(), "a", &format!("{first}{answer}12345")), 6);
        assert!(tokens_read(tiny, &mut tiny.engine(), "a", &format!("{first}12345")) <= 13);
    });
}

#[test]
fn a_restored_window_is_never_cut_past_its_edge() {
    let tiny = Tiny::new(Architecture::Gemma4);
    let prompt = chat(&[(1, 200)]);
    let held = prompt.clone() + &earlier_use(&tiny, "a", &prompt)[..39];
    let read = [0, 1, 2, 3]
        .map(|cut| tokens_read(&tiny, &mut tiny.engine(), "a", &format!("{}1", &held[..held.len() - cut])));
    assert_eq!(read, [1, 1, 46, 45]);
}

#[test]
fn warming_up_from_disk_reads_nothing() {
    each_model(|tiny| {
        let warm = || reply(&mut tiny.engine(), &request("a", &chat(&[]), 0)).1;
        assert_eq!([warm().reused_tokens, warm().reused_tokens], [0, 101]);
    });
}

#[test]
fn switching_chats_keeps_both() {
    each_model(|tiny| {
        let mut engine = tiny.engine();
        tokens_read(tiny, &mut engine, "a", &chat(&[(1, 200)]));
        prediction(&mut engine, &chat(&[(2, 200)]), Slot::Chat);
        tokens_read(tiny, &mut engine, "b", &chat(&[(2, 200)]));
        assert_eq!(tokens_read(tiny, &mut engine, "a", &chat(&[(1, 200), (3, 20)])), 20);
        assert_eq!(tokens_read(tiny, &mut engine, "b", &chat(&[(2, 200), (4, 20)])), 20);
    });
}

#[test]
fn routing_leaves_the_chat_alone_and_saves_its_own_prefix() {
    each_model(|tiny| {
        let task = |seed| text(9, PREFIX) + &text(seed, 30);
        let mut engine = tiny.engine_without_cache();
        tokens_read(tiny, &mut engine, "a", &chat(&[(1, 50)]));
        prediction(&mut engine, &task(1), Slot::Router);
        assert_eq!(tokens_read(tiny, &mut engine, "a", &chat(&[(1, 50), (2, 20)])), 20);

        prediction(&mut tiny.engine(), &task(1), Slot::Router);
        assert_eq!(tokens_read(tiny, &mut tiny.engine(), "b", &task(2)), 30);
    });
}

#[test]
fn choices_are_scored_until_they_part_and_cost_the_chat_nothing() {
    each_model(|tiny| {
        let prompt = chat(&[(1, 50)]);
        let next = |more: &str, choice| {
            score(&mut tiny.engine_without_cache(), &format!("{prompt}{more}"), &[choice], Slot::Chat)[0]
        };
        let (x, xy) = (next("", "x"), next("", "x") + next("x", "y"));
        let expected =
            [next("", "1"), xy + next("xy", "1"), xy + next("xy", "2"), x + next("x", "z"), x, 0.0];

        let mut engine = tiny.engine_without_cache();
        let scores = score(&mut engine, &prompt, &["123", "xy1", "xy22", "xz", "x", ""], Slot::Chat);
        assert!(distance(&scores, &expected) < ROUNDING, "{scores:?} {expected:?}");
        assert_eq!(tokens_read(tiny, &mut engine, "a", &prompt), 0);
        assert_eq!(tokens_read(tiny, &mut engine, "a", &format!("{prompt}123")), 3);
    });
}

#[test]
fn a_damaged_state_is_never_used() {
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| *bytes.iter_mut().nth_back(99).unwrap() ^= 1,
        |bytes| *bytes.iter_mut().skip(100).find(|byte| byte.is_ascii_digit()).unwrap() ^= 1,
        Vec::clear,
    ];
    each_model(|tiny| {
        for damage in damages {
            earlier_use(tiny, "a", &chat(&[(1, 50)]));
            for path in state_files(tiny) {
                let mut bytes = fs::read(&path).unwrap();
                damage(&mut bytes);
                fs::write(path, bytes).unwrap();
            }
            assert_eq!(tokens_read(tiny, &mut tiny.engine(), "a", &chat(&[(1, 50), (2, 20)])), 171);
            for path in state_files(tiny) {
                fs::remove_file(path).unwrap();
            }
        }
    });
}

#[test]
fn the_states_of_a_replaced_model_are_never_used() {
    let mut tiny = Tiny::new(Architecture::Llama);
    earlier_use(&tiny, "a", &chat(&[(1, 50)]));
    let other = tiny.load.path.with_extension("new");
    fs::write(&other, tiny::gguf(Architecture::Llama, 2)).unwrap();
    fs::rename(other, &tiny.load.path).unwrap();
    tiny.model = Tiny::load(&tiny.load);
    assert_eq!(tokens_read(&tiny, &mut tiny.engine(), "a", &chat(&[(1, 50)])), 151);
}

#[test]
fn a_forgotten_chat_leaves_only_the_prefix() {
    let tiny = Tiny::new(Architecture::Llama);
    earlier_use(&tiny, "../a", &chat(&[(1, 50)]));
    earlier_use(&tiny, "b", &chat(&[(2, 50)]));
    let mut running = tiny.engine();
    reply(&mut running, &request("../a", &chat(&[(1, 50), (3, 50)]), 1));
    forget_chat(tiny.load.cache_dir.as_ref().unwrap(), "../a").unwrap();
    running.save();
    drop(running);
    assert_eq!(tokens_read(&tiny, &mut tiny.engine(), "a", &chat(&[(1, 50)])), 50);
    assert_eq!(tokens_read(&tiny, &mut tiny.engine(), "b", &chat(&[(2, 50)])), 1);
}

#[test]
fn a_cache_that_cannot_be_written_costs_no_reply() {
    let tiny = Tiny::new(Architecture::Llama);
    fs::write(tiny.load.cache_dir.as_ref().unwrap(), "not a folder").unwrap();
    assert!(earlier_use(&tiny, "a", &chat(&[(1, 50)])).len() >= 40);
}

#[test]
fn a_reply_keeps_its_own_tokens_but_text_never_stands_for_a_special_token() {
    let model = &Tiny::new(Architecture::Llama).model;
    let in_pieces =
        |pieces: &[&str]| pieces.iter().flat_map(|piece| tokenize(model, piece)).collect::<Vec<_>>();
    let check = |held: &[&str], prompt, expected: &[&str]| {
        let prompt = Prompt::new(model, prompt, 0).unwrap();
        assert_eq!(prompt.respelled(model, &in_pieces(held)), in_pieces(expected));
    };
    check(&["<s>", "a", "b", "c", " x"], "abc x abc", &["<s>", "a", "b", "c", " x", " abc"]);
    check(&["<s>", "a", "b"], "<s>abc", &["<s>", "abc"]);
    check(&["<s>", "<", "call>", "x"], "<call>x", &["<s>", "<call>", "x"]);
}

#[test]
fn drafts_leave_the_reply_unchanged() {
    each_model(|tiny| {
        // A cycle with choices in it makes drafts that hold, and drafts that break midway.
        let gbnf = r#"root ::= "0123456789012345" [o-z] "QRSTUVWXYZ" [o-z] root"#.to_owned();
        let mut drafted = request("a", &chat(&[(1, 300)]), 400);
        drafted.grammar = Some(Grammar { trigger: None, gbnf });
        let mut engine = tiny.engine_without_cache();
        let (text, done) = reply(&mut engine, &drafted);
        assert_eq!((text.len(), done.output_tokens, done.reason), (400, 400, StopReason::Length));

        let mut plain = tiny.engine_without_cache();
        for (index, chosen) in text.char_indices().filter(|(_, char)| char.is_lowercase()) {
            let prediction = prediction(&mut plain, &(drafted.prompt.clone() + &text[..index]), Slot::Chat);
            let chance = |char: char| prediction[char as usize - '!' as usize];
            assert!(('o'..='z').all(|other| chance(other) < chance(chosen) + ROUNDING));
        }
        assert_eq!(tokens_read(tiny, &mut engine, "a", &(drafted.prompt + &text)), 1);
    });
}

#[test]
fn a_seed_repeats_a_reply() {
    let tiny = Tiny::new(Architecture::Llama);
    let with = |seed| {
        let sampling = Sampling { temperature: 1.0, top_p: 0.95, top_k: 40, seed, ..Sampling::default() };
        reply(&mut tiny.engine_without_cache(), &Generate { sampling, ..request("a", "hello", 60) }).0
    };
    assert_eq!(with(Some(u32::MAX)), with(Some(u32::MAX)));
    assert_ne!(with(Some(1)), with(Some(2)));
    assert_ne!(with(None), with(None));
}

#[test]
fn the_context_bounds_prompt_and_reply() {
    let mut tiny = Tiny::new(Architecture::Llama);
    tiny.model = Tiny::load(&Load { context_size: Some(256), ..tiny.load.clone() });
    let mut engine = tiny.engine();
    let (_, done) = reply(&mut engine, &request("a", &text(1, 200), 1000));
    assert_eq!((done.reason, done.output_tokens), (StopReason::Length, 55));
    let too_long = engine.generate(&request("a", &text(1, 300), 1), &unheard());
    assert_eq!(too_long, Err(EngineError::PromptTooLong { tokens: 301, limit: 256 }));
}
