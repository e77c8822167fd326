//! Measures the engine beside a bare llama-cpp-2 loop, on a model that speaks ChatML.
//!
//! `cargo bench -p levpro-engine -- /absolute/path/to/model.gguf`

mod bare;
mod worker;

use std::env;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use bare::Bare;
use levpro_engine::protocol::Generate;
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;
use llama_cpp_sys_2::{LLAMA_FLASH_ATTN_TYPE_AUTO, LLAMA_FLASH_ATTN_TYPE_DISABLED};
use worker::Worker;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A file of 60 lines. It stands where tool declarations would: in the prefix that chats share.
const PREFIX: &str = concat!(
    "<|im_start|>system\nYou are a helpful assistant.<|im_end|>\n<|im_start|>user\nThis is inventory.py:\n```python\n",
    include_str!("inventory.txt"),
    "```\n"
);
const REWRITE: &str = "Change LOW_STOCK to 10. Reply with the whole file, and change nothing else.";
const PROSE: &str = "Leave the code aside, and write a long story about a lighthouse keeper.";
const ROUNDS: usize = 5;
const PROSE_TOKENS: u32 = 32;
const REWRITE_TOKENS: u32 = 700;

struct Run {
    prompt_tokens: u32,
    reused_tokens: u32,
    first_token: Duration,
    /// Tokens sampled after the first, and their time.
    steps: u32,
    writing: Duration,
    text: String,
}

impl Run {
    fn reading_speed(&self) -> f64 {
        f64::from(self.prompt_tokens - self.reused_tokens) / self.first_token.as_secs_f64()
    }

    fn writing_speed(&self) -> f64 {
        f64::from(self.steps) / self.writing.as_secs_f64()
    }
}

fn main() -> Result<ExitCode> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["worker"] => return Ok(levpro_engine::serve()),
        [model, "--bench"] => measure(Path::new(model))?,
        [.., "--bench"] => {
            return Err("name a model: cargo bench -p levpro-engine -- /path/model.gguf".into());
        }
        // `cargo test --all-targets` starts benchmarks too.
        _ => {}
    }
    Ok(ExitCode::SUCCESS)
}

fn measure(path: &Path) -> Result<()> {
    let cache = tempfile::tempdir()?;
    let mut engine = Worker::start(path, cache.path())?;
    let mut backend = LlamaBackend::init()?;
    backend.void_logs();
    let model =
        LlamaModel::load_from_file(&backend, path, &LlamaModelParams::default().with_n_gpu_layers(0))?;
    let mut default = Bare::new(&backend, &model, LLAMA_FLASH_ATTN_TYPE_AUTO)?;
    let mut tuned = Bare::new(&backend, &model, LLAMA_FLASH_ATTN_TYPE_DISABLED)?;

    // The three take turns, so that a busy moment of the machine does not fall on one of them.
    let prose = prompt(PROSE);
    let mut runs = [Vec::new(), Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        runs[0].push(engine.run(request("prose", &prose, PROSE_TOKENS))?);
        runs[1].push(default.run(&prose, PROSE_TOKENS)?);
        runs[2].push(tuned.run(&prose, PROSE_TOKENS)?);
    }
    println!("Tokens/s after a prompt of {} tokens: reading, writing prose", runs[0][0].prompt_tokens);
    for (name, runs) in ["engine", "bare loop, defaults", "bare loop, no flash attention"].iter().zip(&runs) {
        let writing = median(runs.iter().map(Run::writing_speed));
        println!("  {name:32}{:8.1}{writing:8.1}", runs[0].reading_speed());
    }
    println!("First token with an empty cache: {:.2?}", engine.load_time + runs[0][0].first_token);

    let rewrite = prompt(REWRITE);
    let drafted = engine.run(request("rewrite", &rewrite, REWRITE_TOKENS))?;
    let plain = tuned.run(&rewrite, REWRITE_TOKENS)?;
    println!(
        "Rewrite of {} tokens: {:.1} tokens/s, bare loop without flash attention {:.1}, ratio {:.2}",
        drafted.steps,
        drafted.writing_speed(),
        plain.writing_speed(),
        drafted.writing_speed() / plain.writing_speed(),
    );
    let agreeing = drafted.text.lines().zip(plain.text.lines()).take_while(|(ours, theirs)| ours == theirs);
    println!(
        "  the first {} of its {} lines are the bare loop's",
        agreeing.count(),
        drafted.text.lines().count()
    );
    println!("Saving that chat and exiting: {:.2?}", engine.close()?);

    restart(path, cache.path(), "a new chat", &prompt("What does the file do?"))?;
    let reopened = format!("{rewrite}{}<|im_end|>\n<|im_start|>user\n{}", drafted.text, ask("What changed?"));
    restart(path, cache.path(), "the reopened chat", &reopened)
}

fn restart(model: &Path, cache: &Path, name: &str, prompt: &str) -> Result<()> {
    let mut starts = Vec::new();
    for _ in 0..ROUNDS {
        let mut engine = Worker::start(model, cache)?;
        // With no chat to save, every round finds the same cache.
        let run = engine.run(Generate { chat: None, ..request("", prompt, 1) })?;
        starts.push((engine.load_time, run));
        engine.close()?;
    }
    println!(
        "First token of {name} in a new process: {:.2} s, of which loading {:.2} s; {} of {} tokens reused",
        median(starts.iter().map(|(load, run)| (*load + run.first_token).as_secs_f64())),
        median(starts.iter().map(|(load, _)| load.as_secs_f64())),
        starts[0].1.reused_tokens,
        starts[0].1.prompt_tokens,
    );
    Ok(())
}

fn ask(question: &str) -> String {
    format!("{question}<|im_end|>\n<|im_start|>assistant\n")
}

fn prompt(question: &str) -> String {
    PREFIX.to_owned() + &ask(question)
}

fn request(chat: &str, prompt: &str, max_tokens: u32) -> Generate {
    Generate {
        prompt: prompt.to_owned(),
        shared_prefix: PREFIX.len(),
        chat: Some(chat.to_owned()),
        max_tokens: Some(max_tokens),
        ..Generate::default()
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
