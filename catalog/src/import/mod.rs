//! The servers in other hosts' files. Reading one starts nothing.

mod document;
mod entry;
mod places;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use self::document::Document;
use crate::servers::substitute;
use crate::{ServerEntry, json};

const MAX_FILE_BYTES: u64 = 16 << 20;

#[derive(Debug, Default)]
pub struct Findings {
    pub servers: Vec<Found>,
    /// Each names its file and line.
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub name: String,
    /// The file and line.
    pub origin: String,
    /// With `${input:id}` wherever one of `inputs` belongs.
    pub entry: ServerEntry,
    pub inputs: Vec<Input>,
    pub disabled: bool,
    pub disabled_tools: Vec<String>,
    /// Those of its keys that mean nothing here.
    pub dropped_keys: Vec<String>,
    /// It was found in a project, without the user naming its file.
    pub from_project: bool,
}

/// A value that a file leaves to the user.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub id: String,
    pub description: String,
    /// To be typed unseen.
    pub secret: bool,
    pub default: Option<String>,
}

/// Where a file belongs, for its variables and relative paths.
#[derive(Clone, Copy)]
struct Context<'a> {
    home: Option<&'a Path>,
    project: Option<&'a Path>,
}

impl Findings {
    /// The files that other hosts keep in `home` and in `project`.
    pub fn installed(home: Option<&Path>, project: Option<&Path>) -> Self {
        let own = home.into_iter().flat_map(places::in_home).map(|path| (path, None));
        let project = project.filter(|project| Some(*project) != home);
        let projects = project.into_iter().flat_map(places::in_project).map(|path| (path, project));
        let mut findings = Self::default();
        for (path, project) in own.chain(projects).filter(|(path, _)| path.is_file()) {
            let Self { servers, problems } = Self::read(&path, Context { home, project });
            findings.problems.extend(problems);
            for found in servers {
                if !findings.servers.iter().any(|earlier| earlier.entry.starts_like(&found.entry)) {
                    findings.servers.push(Found { from_project: project.is_some(), ..found });
                }
            }
        }
        findings
    }

    pub fn in_file(path: &Path, home: Option<&Path>) -> Self {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let project = places::project_of(&path).filter(|project| Some(project.as_path()) != home);
        Self::read(&path, Context { home, project: project.as_deref() })
            .or_say_none(&path.display().to_string())
    }

    pub fn in_text(bytes: &[u8], home: Option<&Path>) -> Self {
        const SOURCE: &str = "The pasted text";
        Self::parse(SOURCE, bytes, Context { home, project: None }).or_say_none(SOURCE)
    }

    fn read(path: &Path, context: Context) -> Self {
        let mut bytes = Vec::new();
        match std::fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)) {
            Ok(_) => Self::parse(&path.display().to_string(), &bytes, context),
            Err(error) => {
                Self::problem(format!("{} cannot be read: {error}. Check the path.", path.display()))
            }
        }
    }

    fn parse(source: &str, bytes: &[u8], context: Context) -> Self {
        let at = |line: usize| format!("{source}, line {line}");
        let Some(text) = json::decode(bytes) else {
            let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
            let line = valid.matches('\n').count() + 1;
            return Self::problem(format!(
                "{}: this is neither UTF-8 nor UTF-16. Save it as UTF-8.",
                at(line)
            ));
        };
        let Document { entries, inputs, mut problems } = Document::parse(&text);
        let mut servers = Vec::new();
        for raw in entries {
            match entry::read(&raw, &inputs, context) {
                Ok(found) => servers.push(Found { origin: at(raw.line), ..found }),
                Err(cause) => problems.push((raw.line, raw.left_out(&cause))),
            }
        }
        problems.sort();
        Self {
            servers,
            problems: problems.iter().map(|(line, text)| format!("{}: {text}", at(*line))).collect(),
        }
    }

    fn problem(message: String) -> Self {
        Self { servers: Vec::new(), problems: vec![message] }
    }

    fn or_say_none(self, source: &str) -> Self {
        if !self.servers.is_empty() || !self.problems.is_empty() {
            return self;
        }
        Self::problem(format!(
            "{source} names no server. Expected something like {{\"mcpServers\": {{\"name\": {{\"command\": \"…\"}}}}}}."
        ))
    }
}

impl Found {
    /// The entry with the user's answers in it, or the first input that has none.
    pub fn completed(&self, answers: &BTreeMap<String, String>) -> Result<ServerEntry, &Input> {
        let mut entry = self.entry.clone();
        for input in &self.inputs {
            let answer = answers.get(&input.id).or(input.default.as_ref()).ok_or(input)?;
            let fill = |text: &mut String, value: &str| {
                *text = substitute(text, |reference| {
                    (reference.strip_prefix("input:") == Some(&input.id)).then(|| value.to_owned())
                });
            };
            // A command and a URL are shown, so a secret in them is kept in a variable.
            let variable =
                format!("LEVPRO_SECRET_{}", input.id.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
            if input.secret && entry.target().contains(&format!("${{input:{}}}", input.id)) {
                let shown = entry.command.iter_mut().chain(&mut entry.args).chain(&mut entry.url);
                shown.for_each(|text| fill(text, &format!("${{env:{variable}}}")));
                entry.env.insert(variable, answer.clone());
            }
            entry.texts_mut().for_each(|text| fill(text, answer));
        }
        Ok(entry)
    }
}

fn text_of(path: impl Into<PathBuf>) -> String {
    path.into().to_string_lossy().into_owned()
}
