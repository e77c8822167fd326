//! The executable as a script uses it.

use std::process::{Command, Output, Stdio};

use levpro_tests::levpro_path;
use serde_json::Value;

use super::{CONTEXT7_URL, Stage};

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) status: i32,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Stage {
    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(levpro_path());
        command
            .args(arguments)
            .env("HOME", &self.home)
            .env(CONTEXT7_URL, self.model.url())
            .env_remove("LEVPRO_HOME")
            .env_remove("LEVPRO_API_KEY");
        command.current_dir(&self.home).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn levpro(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// `levpro ask --json` on the scripted model.
    pub(crate) fn ask_command(&self, arguments: &[&str]) -> Command {
        self.command(&[&["ask", "--json", "--endpoint", self.model.url()], arguments].concat())
    }

    pub(crate) fn ask(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.ask_command(arguments))
    }
}

impl Ran {
    pub(crate) fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    pub(crate) fn events(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub(crate) fn event(&self, kind: &str) -> Value {
        self.events()
            .into_iter()
            .find(|event| event["type"] == kind)
            .unwrap_or_else(|| panic!("no {kind} in {self:#?}"))
    }

    pub(crate) fn chat(&self) -> String {
        self.event("chat")["id"].as_str().unwrap().to_owned()
    }

    pub(crate) fn answer(&self) -> String {
        let texts = self.events().into_iter().filter(|event| event["type"] == "text");
        texts.map(|event| event["delta"].as_str().unwrap().to_owned()).collect()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }
}
