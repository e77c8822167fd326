//! An inference worker that says what a test tells it to, provided that its grammar would have let it.

use std::collections::{BTreeSet, VecDeque};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};

use levpro_engine::protocol::{
    Done, EngineError, Generate, Grammar, Lane, ModelInfo, Reply, Request, Score, StopReason,
};
use tempfile::TempDir;

use crate::gbnf::Matcher;
use crate::levpro_path;

/// A small model would be led by the host. The file is sparse, so it takes no room.
const MODEL_BYTES: u64 = 5_000_000_000;
/// Version 3, with no tensors and no settings in the zeros that follow.
const MODEL_HEADER: &[u8] = b"GGUF\x03\0\0\0";
/// Short enough to cut through every marker.
const CHARS_PER_TOKEN: usize = 3;
const UNLIKELY: f32 = -20.0;

/// Serves one worker process, on a thread of its own.
pub struct ScriptedWorker {
    folder: TempDir,
    script: Arc<Mutex<Script>>,
}

struct Script {
    model: ModelInfo,
    labels: Vec<String>,
    outputs: VecDeque<String>,
    requests: Vec<Generate>,
    prefixes: BTreeSet<String>,
}

impl ScriptedWorker {
    pub fn start(model: ModelInfo) -> Self {
        let folder = tempfile::tempdir().expect("a scratch folder can be made");
        let script = Arc::new(Mutex::new(Script {
            model,
            labels: Vec::new(),
            outputs: VecDeque::new(),
            requests: Vec::new(),
            prefixes: BTreeSet::new(),
        }));
        let worker = Self { folder, script };
        worker.make_files().expect("the scratch folder can be written");
        let (folder, script) = (worker.folder.path().to_owned(), worker.script.clone());
        std::thread::spawn(move || serve(&folder, &script));
        worker
    }

    /// To be given to the runtime in place of `levpro`, which it still is for every other subcommand.
    pub fn executable(&self) -> PathBuf {
        self.folder.path().join("levpro")
    }

    pub fn model_file(&self) -> PathBuf {
        self.folder.path().join("scripted.gguf")
    }

    /// Queues what the model writes next. It is cut at the first of the request's stop texts.
    pub fn write(&self, output: &str) {
        lock(&self.script).outputs.push_back(output.to_owned());
    }

    /// Makes a label win wherever it is among the choices. Elsewhere the first one does. `|` parts several.
    pub fn prefer(&self, labels: &str) {
        lock(&self.script).labels = labels.split('|').map(str::to_owned).collect();
    }

    /// The requests for a reply so far.
    pub fn requests(&self) -> Vec<Generate> {
        lock(&self.script).requests.clone()
    }

    /// The shared prefixes of all prompts since the last call.
    pub fn take_prefixes(&self) -> BTreeSet<String> {
        std::mem::take(&mut lock(&self.script).prefixes)
    }

    fn make_files(&self) -> io::Result<()> {
        let folder = self.folder.path();
        // A script that was just written cannot be run while another test's fork holds it open.
        symlink(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/scripted_worker.sh"), self.executable())?;
        symlink(levpro_path(), folder.join("real-levpro"))?;
        let made = Command::new("mkfifo").args(["requests", "replies"]).current_dir(folder).status()?;
        assert!(made.success(), "mkfifo failed");
        let mut model = File::create(self.model_file())?;
        model.write_all(MODEL_HEADER)?;
        model.set_len(MODEL_BYTES)
    }
}

fn serve(folder: &Path, script: &Mutex<Script>) -> io::Result<()> {
    let requests = BufReader::new(File::open(folder.join("requests"))?);
    let mut replies = File::options().write(true).open(folder.join("replies"))?;
    for line in requests.lines() {
        let answer = lock(script).answer(serde_json::from_str(&line?)?);
        for reply in answer {
            writeln!(replies, "{}", serde_json::to_string(&reply)?)?;
        }
    }
    Ok(())
}

fn lock(script: &Mutex<Script>) -> MutexGuard<'_, Script> {
    script.lock().expect("every grammar was well formed")
}

impl Script {
    fn answer(&mut self, request: Request) -> Vec<Reply> {
        if let Request::Generate(Generate { prompt, shared_prefix, .. })
        | Request::Score(Score { prompt, shared_prefix, .. }) = &request
        {
            self.prefixes.insert(prompt[..*shared_prefix].to_owned());
        }
        match request {
            Request::Load(_) => vec![Reply::Loaded(self.model.clone())],
            Request::Count { text } => vec![Reply::Count(count_tokens(&text))],
            Request::Score(score) => {
                let place = |label: &String| {
                    score.choices.iter().position(|choice| choice.trim().trim_matches('"') == label)
                };
                let winner = self.labels.iter().find_map(place).unwrap_or(0);
                let scores =
                    (0..score.choices.len()).map(|index| if index == winner { 0.0 } else { UNLIKELY });
                vec![Reply::Scores(scores.collect())]
            }
            Request::Generate(request) if request.max_tokens == Some(0) => {
                vec![done(&request, "", StopReason::Length)]
            }
            Request::Generate(request) => {
                self.generate(request).unwrap_or_else(|error| vec![Reply::Failed(EngineError::Other(error))])
            }
            Request::Stop => Vec::new(),
            Request::Guest(request) => {
                self.answer(*request).into_iter().map(|reply| reply.in_lane(Lane::Guest)).collect()
            }
        }
    }

    fn generate(&mut self, request: Generate) -> Result<Vec<Reply>, String> {
        self.requests.push(request.clone());
        let mut output = self.outputs.pop_front().ok_or("the script has no more outputs")?;
        if let Some(end) = request.stop.iter().filter_map(|stop| output.find(stop)).min() {
            output.truncate(end);
        }
        if request.grammar.as_ref().is_some_and(|grammar| !admits(grammar, &output)) {
            return Err(format!("the grammar forbids {output}"));
        }
        let chars = Vec::from_iter(output.chars());
        let tokens = chars.chunks(CHARS_PER_TOKEN).map(|token| Reply::Text(token.iter().collect()));
        Ok(tokens.chain([done(&request, &output, StopReason::End)]).collect())
    }
}

fn admits(Grammar { trigger, gbnf }: &Grammar, output: &str) -> bool {
    let matcher = Matcher::new(gbnf);
    let Some(trigger) = trigger else { return matcher.cost(output).is_some() };
    let mut free = output;
    while let Some((_, bound)) = free.split_once(trigger) {
        let Some(rest) = matcher.rest_after_root(bound) else { return false };
        free = rest;
    }
    true
}

fn done(request: &Generate, output: &str, reason: StopReason) -> Reply {
    let (prompt_tokens, output_tokens) = (count_tokens(&request.prompt), count_tokens(output));
    Reply::Done(Done { reason, stop: None, prompt_tokens, reused_tokens: 0, output_tokens })
}

fn count_tokens(text: &str) -> u32 {
    text.chars().count().div_ceil(CHARS_PER_TOKEN) as u32
}
