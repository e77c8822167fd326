//! `levpro skills`.

use std::path::PathBuf;
use std::sync::Arc;

use levpro_runtime::clip;
use levpro_runtime::{Command, Error, ErrorKind, Host, Skill, SkillList, SkillScope};
use serde_json::json;

use super::terminal::{note, say, table};

#[derive(clap::Subcommand)]
pub(super) enum Action {
    /// Show your skills, and those of a folder
    List {
        #[command(flatten)]
        place: Place,
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Copy a skill's folder into the data folder
    Add { folder: PathBuf },
    /// Let a skill be chosen unasked; this also accepts a folder's own
    Enable {
        name: String,
        #[command(flatten)]
        place: Place,
    },
    /// Switch a skill off
    Disable {
        name: String,
        #[command(flatten)]
        place: Place,
    },
}

#[derive(clap::Args)]
pub(super) struct Place {
    /// Also look at this folder's own skills
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
}

pub(super) async fn run(host: &Arc<Host>, action: Action) -> Result<(), Error> {
    match action {
        Action::List { place, json } => {
            let SkillList { skills, problems } = host.call(Command::ListSkills(place.project()?)).await?;
            problems.iter().for_each(|problem| note(format!("note: {problem}")));
            if json {
                skills.iter().for_each(|skill| say(json!(skill)));
            } else {
                table(skills.iter().map(|skill| {
                    [skill.name.clone(), state(skill).to_owned(), clip(&skill.description, 80)]
                }));
            }
            Ok(())
        }
        Action::Add { folder } => host.call(Command::AddSkill(folder)).await,
        Action::Enable { name, place } => switch(host, &name, place.project()?, true).await,
        Action::Disable { name, place } => switch(host, &name, place.project()?, false).await,
    }
}

/// Of two with this name, the folder's own is meant.
async fn switch(host: &Arc<Host>, name: &str, project: Option<PathBuf>, is_on: bool) -> Result<(), Error> {
    let list: SkillList = host.call(Command::ListSkills(project.clone())).await?;
    let skill = list
        .skills
        .into_iter()
        .filter(|skill| skill.name == name)
        .min_by_key(|skill| skill.scope == SkillScope::User);
    let unknown = || {
        ErrorKind::BadRequest
            .because(format!("There is no skill {name:?}. `levpro skills list` shows them all."))
    };
    host.call(Command::SwitchSkill { project, path: skill.ok_or_else(unknown)?.path, is_on }).await
}

fn state(skill: &Skill) -> &'static str {
    match (skill.is_on, skill.scope) {
        (true, _) if skill.is_named_only => "when named",
        (true, _) => "on",
        (false, SkillScope::Project) => "not accepted",
        (false, SkillScope::User) => "off",
    }
}

impl Place {
    fn project(&self) -> Result<Option<PathBuf>, Error> {
        let open = |folder: &PathBuf| {
            levpro_workspace::canonical(folder).map_err(|error| {
                ErrorKind::MissingFolder
                    .because(format!("{} cannot be opened: {error}. Check the path.", folder.display()))
            })
        };
        self.workspace.as_ref().map(open).transpose()
    }
}
