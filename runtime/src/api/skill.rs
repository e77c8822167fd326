//! What the user has taught the model: skills and notes.

use std::path::PathBuf;

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Skill {
    pub name: String,
    pub description: String,
    /// Of its SKILL.md.
    pub path: PathBuf,
    pub scope: SkillScope,
    /// A project's skill is off until it is accepted, and can be named all the same.
    #[serde(rename = "enabled")]
    pub is_on: bool,
    /// Its author lets it be used only when it is named.
    #[serde(rename = "named_only")]
    pub is_named_only: bool,
    #[serde(skip)]
    pub instructions: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SkillScope {
    User,
    Project,
}

impl Skill {
    pub fn can_be_named(&self) -> bool {
        self.is_on || self.scope == SkillScope::Project
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SkillList {
    /// Of two with one name, the earlier is used.
    pub skills: Vec<Skill>,
    /// A message for each that cannot be read.
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SkillForm {
    pub name: String,
    pub description: String,
    pub instructions: String,
}
