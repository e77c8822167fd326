//! Gemma 4 and Qwen through the real loop, dialect and grammar, with a scripted worker for their weights.

use std::fs;
use std::path::PathBuf;

use levpro_engine::protocol::ModelInfo;
use levpro_prompts::ModelFacts;
use levpro_runtime::{CallStatus, Command, Entry, ModelChoice, Turn};
use levpro_tests::ScriptedWorker;

use crate::support::{Stage, read, results};

const READ: &str = "mcp_filesystem_read_text_file";
const WRITE: &str = "mcp_filesystem_write_file";
const ANSWER: &str = "Готово: 48213.";

/// A family's format, written out here so that it does not depend on the code under test.
#[derive(Clone, Copy, Debug)]
enum Family {
    Gemma,
    Qwen,
}

const FAMILIES: [Family; 2] = [Family::Gemma, Family::Qwen];

impl Family {
    fn model(self) -> ModelInfo {
        let (architecture, template, eos_token) = match self {
            Self::Gemma => ("gemma4", None, "<eos>"),
            Self::Qwen => ("qwen35", Some(include_str!("qwen.jinja")), "<|im_end|>"),
        };
        let facts = ModelFacts {
            architecture: architecture.into(),
            chat_template: template.map(String::from),
            eos_token: eos_token.into(),
            ..ModelFacts::default()
        };
        ModelInfo { facts, context_size: 32_768, ..ModelInfo::default() }
    }

    /// The arguments are strings, in the order of their schema.
    fn call(self, name: &str, arguments: &[(&str, &str)]) -> String {
        match self {
            Self::Gemma => {
                let mut fields =
                    Vec::from_iter(arguments.iter().map(|(key, text)| format!("{key}:<|\"|>{text}<|\"|>")));
                fields.sort();
                format!("<|tool_call>call:{name}{{{}}}<tool_call|>", fields.join(","))
            }
            Self::Qwen => {
                let fields =
                    arguments.iter().map(|(key, text)| format!("<parameter={key}>\n{text}\n</parameter>\n"));
                format!(
                    "<tool_call>\n<function={name}>\n{}</function>\n</tool_call>",
                    String::from_iter(fields)
                )
            }
        }
    }

    /// What follows a call. A model would go on into it, and must be stopped.
    fn result(self, name: &str, text: &str) -> String {
        match self {
            Self::Gemma => {
                format!("<|tool_response>response:{name}{{value:<|\"|>{text}<|\"|>}}<tool_response|>")
            }
            Self::Qwen => {
                format!("<|im_end|>\n<|im_start|>user\n<tool_response>\n{text}\n</tool_response><|im_end|>\n")
            }
        }
    }

    fn end_of_turn(self) -> &'static str {
        match self {
            Self::Gemma => "<turn|>",
            Self::Qwen => "<|im_end|>",
        }
    }

    /// The prompt opens the thought, except for the first of Gemma's turn.
    fn thought(self, text: &str, is_first: bool) -> String {
        match self {
            Self::Gemma if is_first => format!("<|channel>thought\n{text}\n<channel|>"),
            Self::Gemma => format!("{text}\n<channel|>"),
            Self::Qwen => format!("{text}\n</think>\n\n"),
        }
    }
}

struct Scene {
    family: Family,
    stage: Stage,
    folder: PathBuf,
    worker: ScriptedWorker,
}

impl Scene {
    fn new(family: Family) -> Self {
        let stage = Stage::new();
        let folder = stage.folder("a", &[("bike.txt", "The lock opens with 48213.")]);
        Self { family, stage, folder, worker: ScriptedWorker::start(family.model()) }
    }

    fn play(&self, outputs: &[&str]) -> Turn {
        outputs.iter().for_each(|output| self.worker.write(output));
        let mut app = self.stage.app_spawning(self.worker.executable(), &[]);
        let choice = ModelChoice::Local(self.worker.model_file().display().to_string());
        app.run(Command::UseModel { choice, api_key: None });
        app.ask(Some(&self.folder), "Copy the number from bike.txt into a new file, lock.txt").1
    }

    /// The prompt after a call is the one before it, then `written`, then the call's result.
    #[track_caller]
    fn assert_grows(&self, turn: &Turn, step: usize, name: &str, written: &str) {
        let requests = self.worker.requests();
        let (before, after) = (&requests[step].prompt, &requests[step + 1].prompt);
        let result = turn.calls().nth(step).unwrap().result.as_ref().unwrap();
        assert_eq!(result.status, CallStatus::Succeeded, "{result:?}");
        let expected = format!("{before}{written}{}", self.family.result(name, &result.text));
        assert!(after.starts_with(&expected), "{after}\n\ndoes not start with\n\n{expected}");
    }
}

#[test]
fn two_calls_and_an_answer_only_add_to_the_prompt() {
    for family in FAMILIES {
        let scene = Scene::new(family);
        let content = "\"48213\"\n{замок}";
        let reading = family.call(READ, &[("path", "bike.txt")]);
        let writing = family.call(WRITE, &[("path", "lock.txt"), ("content", content)]);
        let turn = scene.play(&[
            &format!("{reading}{}", family.result(READ, "Invented")),
            &writing,
            &format!("{ANSWER}{}More", family.end_of_turn()),
        ]);

        assert_eq!(turn.reply(), ANSWER, "{turn:#?}");
        assert!(results(&turn)[0].1.contains("opens with 48213"), "{turn:#?}");
        assert_eq!(read(scene.folder.join("lock.txt")), content);
        scene.assert_grows(&turn, 0, READ, &reading);
        scene.assert_grows(&turn, 1, WRITE, &writing);
        for request in scene.worker.requests() {
            assert!(request.prompt[..request.shared_prefix].contains(WRITE), "{}", request.prompt);
            assert!(reading.starts_with(&request.grammar.unwrap().trigger.unwrap()), "{family:?}");
        }
    }
}

#[test]
fn thoughts_are_kept_apart_from_the_answer_and_stay_in_the_turn_s_prompt() {
    for family in FAMILIES {
        let scene = Scene::new(family);
        fs::write(scene.stage.data.join("app-settings.json"), r#"{"thinking": true}"#).unwrap();
        let reading = family.thought("Look first.", true) + &family.call(READ, &[("path", "bike.txt")]);
        let writing = family.thought("Now write.", false)
            + &family.call(WRITE, &[("path", "lock.txt"), ("content", "48213")]);
        let turn = scene.play(&[&reading, &writing, &(family.thought("That is all.", false) + ANSWER)]);

        let thoughts = turn.entries.iter().filter_map(|entry| match entry {
            Entry::Reasoning(text) => Some(text.as_str()),
            _ => None,
        });
        assert_eq!(Vec::from_iter(thoughts), ["Look first.", "Now write.", "That is all."], "{turn:#?}");
        assert_eq!(turn.reply(), ANSWER);
        scene.assert_grows(&turn, 0, READ, &reading);
        scene.assert_grows(&turn, 1, WRITE, &writing);
    }
}

#[test]
fn a_call_in_bare_json_is_run_and_then_shown_to_the_model_in_its_own_format() {
    for family in FAMILIES {
        let scene = Scene::new(family);
        let stray = r#"{"name": "write_file", "arguments": {"path": "lock.txt", "content": "48213"}}"#;
        let turn = scene.play(&[stray, ANSWER]);

        assert_eq!(turn.reply(), ANSWER, "{turn:#?}");
        assert_eq!(read(scene.folder.join("lock.txt")), "48213");
        scene.assert_grows(
            &turn,
            0,
            WRITE,
            &family.call(WRITE, &[("path", "lock.txt"), ("content", "48213")]),
        );
    }
}

#[test]
fn the_scripted_worker_refuses_what_the_grammar_forbids() {
    for family in FAMILIES {
        let scene = Scene::new(family);
        let turn = scene.play(&[&family.call(READ, &[("file", "bike.txt")])]);

        let is_refusal =
            |entry: &Entry| matches!(entry, Entry::Error(error) if error.message.contains("grammar forbids"));
        assert!(turn.entries.iter().any(is_refusal) && turn.calls().count() == 0, "{turn:#?}");
    }
}
