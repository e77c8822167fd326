//! Agent Skills: folders with a SKILL.md, whose instructions a model follows for one kind of task.

mod choice;
mod file;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use levpro_workspace::canonical;

pub(crate) use self::choice::choose;
use self::file::SKILL_FILE;
pub(crate) use self::file::files_of;
use crate::digest::digest;
use crate::environment::Environment;
use crate::{Error, ErrorKind, Skill, SkillForm, SkillList, SkillScope};

const FOLDERS_ANYWHERE: [&str; 3] = [".agents", ".claude", ".cursor"];
const FOLDERS_AT_HOME: [&str; 2] = [".codex", ".gemini"];
const MOST_IN_A_FOLDER: usize = 1000;

/// Keeps nothing: the folders are read for each use, since other programs change them.
#[derive(Clone)]
pub(crate) struct Skills(pub(crate) Environment);

impl Skills {
    pub(crate) fn list(&self, project: Option<&Path>) -> Result<SkillList, Error> {
        let (env, settings) = (&self.0, self.0.settings.read()?);
        let within = |root: &Path, names: &[&str]| {
            Vec::from_iter(names.iter().map(|name| root.join(name).join("skills")))
        };
        let at_home = env
            .home
            .iter()
            .flat_map(|home| within(home, &[&FOLDERS_ANYWHERE[..], &FOLDERS_AT_HOME].concat()));
        let users = [env.data.skills()].into_iter().chain(at_home).map(|folder| (folder, None));
        let projects = project
            .into_iter()
            .flat_map(|root| within(root, &FOLDERS_ANYWHERE))
            .map(|folder| (folder, project));

        let (mut list, mut seen) = (SkillList::default(), HashSet::new());
        for (folder, project) in users.chain(projects) {
            for path in skill_files(&folder) {
                // A project's link must not lead out of it, and one skill is often linked into several folders.
                let is_new =
                    |real: PathBuf| project.is_none_or(|root| real.starts_with(root)) && seen.insert(real);
                if !canonical(&path).is_ok_and(is_new) {
                    continue;
                }
                match file::read(
                    &path,
                    if project.is_some() { SkillScope::Project } else { SkillScope::User },
                ) {
                    Ok(skill) => list.skills.push(skill),
                    Err(error) => list.problems.push(error.message),
                }
            }
        }
        for skill in &mut list.skills {
            skill.is_on = match skill.scope {
                SkillScope::User => !settings.disabled_skills.contains(&key(skill)),
                SkillScope::Project => settings.accepted_skills.get(&key(skill)) == Some(&fingerprint(skill)),
            };
        }
        // A project's skill takes the place of the user's only once it is accepted.
        list.skills.sort_by_key(|skill| (!skill.is_on, skill.scope == SkillScope::User));
        list.skills.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(list)
    }

    pub(crate) fn switch(&self, project: Option<&Path>, path: &Path, is_on: bool) -> Result<(), Error> {
        let skill = self.list(project)?.skills.into_iter().find(|skill| skill.path == path);
        let skill = skill.ok_or_else(|| {
            ErrorKind::BadRequest.because("That skill is no longer there. List the skills again.")
        })?;
        self.0.settings.change(|settings| match (skill.scope, is_on) {
            (SkillScope::User, true) => _ = settings.disabled_skills.remove(&key(&skill)),
            (SkillScope::User, false) => _ = settings.disabled_skills.insert(key(&skill)),
            (SkillScope::Project, true) => {
                _ = settings.accepted_skills.insert(key(&skill), fingerprint(&skill))
            }
            (SkillScope::Project, false) => _ = settings.accepted_skills.remove(&key(&skill)),
        })
    }

    pub(crate) fn add(&self, source: &Path) -> Result<(), Error> {
        let path = if source.is_file() { source.to_owned() } else { source.join(SKILL_FILE) };
        let skill = file::read(&path, SkillScope::User)?;
        let folder = self.free_folder(&skill.name)?;
        // The skill appears only when all else is there.
        for (name, bytes) in files_of(&skill)? {
            self.0.data.write_if_changed(folder.join(name), bytes)?;
        }
        self.0.data.write_if_changed(folder.join(SKILL_FILE), file::bytes(&path)?)?;
        Ok(())
    }

    pub(crate) fn write(&self, form: &SkillForm) -> Result<(), Error> {
        let (name, text) = file::compose(form)?;
        Ok(self.0.data.write_if_changed(self.free_folder(&name)?.join(SKILL_FILE), text).map(drop)?)
    }

    fn free_folder(&self, name: &str) -> Result<PathBuf, Error> {
        let folder = self.0.data.skills().join(name);
        if folder.join(SKILL_FILE).exists() {
            return Err(ErrorKind::BadRequest.because(format!("The name {name} is taken. Choose another.")));
        }
        Ok(folder)
    }
}

fn skill_files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(MOST_IN_A_FOLDER);
    let mut files =
        Vec::from_iter(entries.map(|entry| entry.path().join(SKILL_FILE)).filter(|path| path.is_file()));
    files.sort();
    files
}

fn key(skill: &Skill) -> String {
    skill.path.to_string_lossy().into_owned()
}

fn fingerprint(skill: &Skill) -> String {
    digest([skill.name.as_str(), &skill.description, &skill.instructions])
}
