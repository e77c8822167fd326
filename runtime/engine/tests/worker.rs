//! The worker as its host sees it, with a real model.

use std::io::{self, BufRead, BufReader, Lines, PipeReader, PipeWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use levpro_engine::protocol::{
    Done, EngineError, Generate, Grammar, Lane, Load, Reply, Request, Score, Slot, StopReason,
};

const SYSTEM: &str = "<|im_start|>system\nYou are a helpful assistant. Answer briefly.<|im_end|>\n";

struct Worker {
    requests: PipeWriter,
    replies: Lines<BufReader<PipeReader>>,
    thread: JoinHandle<()>,
    _all_cores: MutexGuard<'static, ()>,
}

impl Worker {
    fn start() -> Self {
        static CORES: Mutex<()> = Mutex::new(());
        let _all_cores = CORES.lock().unwrap_or_else(PoisonError::into_inner);
        let ((input, requests), (replies, output)) =
            (io::pipe().expect("a pipe"), io::pipe().expect("a pipe"));
        let thread = thread::spawn(|| levpro_engine::serve_on(input, output));
        Self { requests, replies: BufReader::new(replies).lines(), thread, _all_cores }
    }

    fn loaded(cache_dir: Option<&Path>) -> Self {
        let mut worker = Self::start();
        let load = Load { path: model_path(), cache_dir: cache_dir.map(Path::to_owned), ..Load::default() };
        let (_, reply) = worker.ask(Request::Load(load));
        assert!(matches!(reply, Reply::Loaded(_)), "{reply:?}");
        worker
    }

    fn send(&mut self, request: Request) {
        writeln!(self.requests, "{}", serde_json::json!(request)).expect("the worker listens");
    }

    fn next(&mut self) -> Reply {
        let line = self.replies.next().expect("a reply").expect("a line");
        serde_json::from_str(&line).expect("JSON")
    }

    /// The text, and the final reply.
    fn finish(&mut self) -> (String, Reply) {
        let mut text = String::new();
        loop {
            match self.next() {
                Reply::Text(piece) => text += &piece,
                reply if reply.is_final() => return (text, reply),
                _ => {}
            }
        }
    }

    fn ask(&mut self, request: Request) -> (String, Reply) {
        self.send(request);
        self.finish()
    }

    fn generate(&mut self, request: Generate) -> (String, Done) {
        match self.ask(Request::Generate(request)) {
            (text, Reply::Done(done)) => (text, done),
            (_, other) => panic!("{other:?}"),
        }
    }

    /// Closes the input, waits for the worker's end, and returns the final replies still unread.
    fn close(self) -> Vec<Reply> {
        drop(self.requests);
        self.thread.join().expect("no panic");
        let lines = self.replies.map_while(Result::ok);
        lines.filter_map(|line| serde_json::from_str(&line).ok()).filter(Reply::is_final).collect()
    }
}

fn model_path() -> PathBuf {
    let default = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/test-cache");
    let cache = std::env::var_os("LEVPRO_TEST_CACHE").map_or_else(default, PathBuf::from);
    let path = cache.join("home/models/SmolLM2-135M-Instruct-Q8_0.gguf");
    assert!(path.exists(), "{} is missing: run scripts/test", path.display());
    path
}

fn turn(question: &str) -> String {
    format!("<|im_start|>user\n{question}<|im_end|>\n<|im_start|>assistant\n")
}

fn question(question: &str) -> Generate {
    Generate {
        prompt: SYSTEM.to_owned() + &turn(question),
        shared_prefix: SYSTEM.len(),
        chat: Some("chat".to_owned()),
        max_tokens: Some(24),
        ..Generate::default()
    }
}

fn endless() -> Generate {
    let grammar = Some(Grammar { trigger: None, gbnf: "root ::= [a-z ] root".to_owned() });
    Generate { grammar, max_tokens: None, ..question("Tell a story.") }
}

#[test]
fn a_chat_is_answered_and_goes_on_in_the_next_worker() {
    let cache = tempfile::tempdir().unwrap();
    let mut worker = Worker::loaded(Some(cache.path()));
    let first = question("What is the capital of France?");
    let (answer, done) = worker.generate(first.clone());
    assert!(answer.contains("Paris"), "{answer}");
    assert_eq!((done.reason, done.reused_tokens), (StopReason::End, 0));
    assert_eq!(worker.close(), []);

    let prompt = format!("{}{answer}<|im_end|>\n{}", first.prompt, turn("What is the capital of Japan?"));
    let (answer, next) =
        Worker::loaded(Some(cache.path())).generate(Generate { prompt, chat: None, ..first });
    assert!(answer.contains("Tokyo"), "{answer}");
    assert_eq!(next.reused_tokens, done.prompt_tokens + done.output_tokens);
}

#[test]
fn the_model_describes_itself_counts_and_scores() {
    let mut worker = Worker::loaded(None);
    let again = Load { path: model_path(), context_size: Some(1000), ..Load::default() };
    let (_, Reply::Loaded(info)) = worker.ask(Request::Load(again)) else { panic!("not loaded") };
    assert_eq!(
        (info.facts.architecture.as_str(), info.facts.eos_token.as_str(), info.context_size),
        ("llama", "<|im_end|>", 1000)
    );
    assert!(
        info.facts.chat_template.unwrap().contains(&info.facts.bos_token)
            && info.facts.special_tokens.contains(&info.facts.bos_token)
    );
    assert_eq!(worker.ask(Request::Count { text: "Hello world<|im_end|>".to_owned() }).1, Reply::Count(3));

    let choices = [" New Delhi", " New York", " banana"].map(String::from).into();
    let prompt = "The Statue of Liberty stands in".to_owned();
    let score = Score { prompt, shared_prefix: usize::MAX, choices, keep: Slot::Router };
    let (_, Reply::Scores(scores)) = worker.ask(Request::Score(score)) else { panic!("no scores") };
    assert!(scores[1] > scores[0].max(scores[2]) + 3.0 && scores[1] < 0.0, "{scores:?}");
}

#[test]
fn split_characters_special_tokens_and_stop_texts_stream_as_text() {
    let grammar =
        Some(Grammar { trigger: None, gbnf: r#"root ::= "🦀 ёж<|im_start|>ok STOP more""#.to_owned() });
    let request = Generate { grammar, stop: vec![" STOP".to_owned()], max_tokens: None, ..question("Hi") };
    let (text, done) = Worker::loaded(None).generate(request);
    assert_eq!((text.as_str(), done.reason), ("🦀 ёж<|im_start|>ok", StopReason::End));
}

#[test]
fn stop_ends_reading_writing_and_scoring_with_one_reply_each() {
    let mut worker = Worker::loaded(None);
    let stopped = |reply| matches!(reply, Reply::Done(Done { reason: StopReason::Stopped, .. }));
    let long = "word ".repeat(4000);

    worker.send(Request::Generate(question(&long)));
    assert!(matches!(worker.next(), Reply::Progress { read: 0, total: 4000.. }));
    assert!(stopped(worker.ask(Request::Stop).1));

    worker.send(Request::Generate(endless()));
    while !matches!(worker.next(), Reply::Text(_)) {}
    assert!(stopped(worker.ask(Request::Stop).1));

    worker.send(Request::Score(Score {
        prompt: long,
        shared_prefix: 0,
        choices: vec![],
        keep: Slot::Router,
    }));
    assert_eq!(worker.ask(Request::Stop).1, Reply::Failed(EngineError::Stopped));

    worker.send(Request::Stop);
    assert!(worker.generate(question("What is the capital of France?")).0.contains("Paris"));

    worker.send(Request::Generate(endless()));
    assert_eq!(worker.close().into_iter().map(stopped).collect::<Vec<_>>(), [true]);
}

#[test]
fn bad_requests_fail_and_the_worker_goes_on() {
    let mut worker = Worker::start();
    worker.requests.write_all(b"{\"generate\": \xff}\n").unwrap();
    assert!(matches!(worker.next(), Reply::Failed(EngineError::Other(_))));
    assert!(matches!(worker.ask(Request::Generate(question("Hi"))).1, Reply::Failed(EngineError::Other(_))));
    let missing = Load { path: "missing.gguf".into(), ..Load::default() };
    assert!(matches!(worker.ask(Request::Load(missing)).1, Reply::Failed(EngineError::MissingFile { .. })));

    worker.ask(Request::Load(Load { path: model_path(), ..Load::default() }));
    assert!(matches!(
        worker.ask(Request::Generate(Generate::default())).1,
        Reply::Failed(EngineError::Other(_))
    ));
    // SmolLM2 has no token for some control characters, and the prefix ends inside a character.
    let odd = Generate {
        prompt: "ё\0\u{4}\u{13}".to_owned(),
        shared_prefix: 1,
        max_tokens: Some(1),
        ..Generate::default()
    };
    worker.generate(odd);
    assert_eq!(worker.close(), []);
}

#[test]
fn a_guest_pauses_for_the_user_and_leaves_their_state_alone() {
    let mut worker = Worker::loaded(None);
    let own = question("What is the capital of France?");
    let (answer, _) = worker.generate(own.clone());
    worker.send(Request::Generate(endless()).in_lane(Lane::Guest));
    let next_in = |worker: &mut Worker, lane| loop {
        if let (heard, reply) = worker.next().with_lane()
            && heard == lane
            && !matches!(reply, Reply::Progress { .. })
        {
            return reply;
        }
    };
    assert!(matches!(next_in(&mut worker, Lane::Guest), Reply::Text(_)));

    worker.send(Request::Generate(own));
    let mut again = String::new();
    let done = loop {
        match next_in(&mut worker, Lane::User) {
            Reply::Text(piece) => again += &piece,
            Reply::Done(done) => break done,
            other => panic!("{other:?}"),
        }
    };
    assert_eq!((again, done.reused_tokens), (answer, done.prompt_tokens));
    worker.send(Request::Stop);
    assert!(matches!(next_in(&mut worker, Lane::Guest), Reply::Text(_)));
    worker.close();
}
