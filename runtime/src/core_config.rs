//! config.yaml and the prompt files that it names.
//!
//! The files are a record for the user and for other tools. A turn runs from the values held here, since
//! another process may rewrite the files at any moment.

use std::collections::BTreeMap;
use std::path::PathBuf;

use levpro_catalog::DataFolder;
use levpro_prompts::texts;
use serde::Serialize;

use crate::{Error, ErrorKind, Mode};

const VERSION: u32 = 1;
const HEADER: &str = "# Written by LevPro Desktop before each turn. Changes made here are not kept.\n";

#[derive(Clone, Serialize)]
#[serde(transparent)]
pub(crate) struct PromptFile {
    pub(crate) path: PathBuf,
    #[serde(skip)]
    pub(crate) text: String,
}

#[derive(Serialize)]
pub(crate) struct CoreConfig {
    version: u32,
    mcp: Mcp,
    agents: BTreeMap<Mode, AgentConfig>,
    #[serde(skip)]
    generated: Vec<PromptFile>,
}

#[derive(Serialize)]
struct Mcp {
    external_path: PathBuf,
}

#[derive(Serialize)]
struct AgentConfig {
    prompt_files: Vec<PromptFile>,
}

impl CoreConfig {
    /// `project_instructions` come last, so that the user has the last word.
    pub(crate) fn new(
        data: &DataFolder,
        own_instructions: &str,
        project_instructions: Option<PromptFile>,
    ) -> Self {
        let rules = PromptFile { path: data.mcp_prompt(), text: texts::MCP.to_owned() };
        let beside_rules =
            |name, text: &str| PromptFile { path: rules.path.with_file_name(name), text: text.to_owned() };
        let assistant = beside_rules("assistant.md", texts::ASSISTANT);
        let planner = beside_rules("planner.md", texts::PLANNER);
        let own = beside_rules("user.md", own_instructions);

        let instructions =
            [own.clone()].into_iter().chain(project_instructions).filter(|file| !file.text.trim().is_empty());
        let agent = |first: &[&PromptFile]| AgentConfig {
            prompt_files: first.iter().copied().cloned().chain(instructions.clone()).collect(),
        };
        let agents =
            [(Mode::Assistant, agent(&[&assistant, &rules])), (Mode::Planner, agent(&[&planner]))].into();
        let mcp = Mcp { external_path: data.mcp_json() };
        Self { version: VERSION, mcp, agents, generated: vec![assistant, planner, rules, own] }
    }

    pub(crate) fn write(&self, data: &DataFolder) -> Result<(), Error> {
        let yaml = serde_yaml::to_string(self).map_err(|error| ErrorKind::Storage.caused_by(error))?;
        let _lock = data.lock()?;
        for file in &self.generated {
            data.write_if_changed(&file.path, file.text.as_bytes())?;
        }
        data.write_if_changed(data.config_yaml(), format!("{HEADER}{yaml}").as_bytes())?;
        Ok(())
    }

    pub(crate) fn system_prompt(&self, agent: Mode) -> SystemPrompt {
        let mut prompt = SystemPrompt::default();
        for file in self.agents.get(&agent).into_iter().flat_map(|agent| &agent.prompt_files) {
            let text = file.text.trim().replace("\r\n", "\n");
            if prompt.role.is_empty() {
                prompt.role = text;
            } else if file.text == texts::MCP {
                prompt.tool_rules = text;
            } else {
                prompt.instructions = paragraphs([&prompt.instructions, &text]);
            }
        }
        prompt
    }
}

/// Its parts, in their order.
#[derive(Clone, Default)]
pub(crate) struct SystemPrompt {
    pub(crate) role: String,
    pub(crate) tool_rules: String,
    /// The user's own, and then the project's.
    pub(crate) instructions: String,
}

impl SystemPrompt {
    pub(crate) fn with_rules(&self, rules: &str) -> String {
        paragraphs([&self.role, rules, &self.instructions])
    }
}

fn paragraphs<const N: usize>(parts: [&str; N]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}
