//! A skill on disk.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use levpro_workspace::decode_text;
use serde_json::{Value, json};

use crate::{Error, ErrorKind, Skill, SkillForm, SkillScope};

pub(super) const SKILL_FILE: &str = "SKILL.md";
const MOST_KILOBYTES: u64 = 256;
const LONGEST_NAME: usize = 64;
const MOST_FILES: usize = 1000;
const MOST_MEGABYTES: u64 = 50;

pub(super) fn read(path: &Path, scope: SkillScope) -> Result<Skill, Error> {
    let text = decode_text(&bytes(path)?).unwrap_or_default().replace("\r\n", "\n");
    let parts = text.trim_start().strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
    let (header, body) = parts.unwrap_or_default();
    let header = fields(header);
    let field = |name: &str| {
        Some(Vec::from_iter(header[name].as_str()?.split_whitespace()).join(" "))
            .filter(|text| !text.is_empty())
    };
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let name = field("name").and_then(|name| slug(&name)).or_else(|| slug(&folder));
    let (name, description) = name.zip(field("description")).ok_or_else(|| {
        ErrorKind::BadRequest.because(format!(
            "{} is no skill. Begin it with a name and a description between two lines of ---.",
            path.display()
        ))
    })?;
    let flag = &header["disable-model-invocation"];
    let instructions = body.split_once('\n').unwrap_or_default().1.trim().to_owned();
    Ok(Skill {
        name,
        description,
        path: path.to_owned(),
        scope,
        is_on: true,
        is_named_only: *flag == true || flag == "true",
        instructions,
    })
}

/// People leave colons unquoted, which YAML refuses. Such a header is read line by line.
fn fields(header: &str) -> Value {
    serde_yaml::from_str::<Value>(header).ok().filter(Value::is_object).unwrap_or_else(|| {
        let pairs = header.lines().filter_map(|line| line.split_once(':'));
        pairs.map(|(key, value)| (key, value.trim().trim_matches(['"', '\'']))).collect()
    })
}

/// What can be typed after a slash, and can name a folder.
fn slug(name: &str) -> Option<String> {
    let words =
        name.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty());
    let slug = String::from_iter(Vec::from_iter(words).join("-").to_lowercase().chars().take(LONGEST_NAME));
    Some(slug).filter(|slug| !slug.is_empty())
}

/// Its name, and the text of its SKILL.md.
pub(super) fn compose(form: &SkillForm) -> Result<(String, String), Error> {
    let (description, instructions) = (form.description.trim(), form.instructions.trim());
    let name = slug(&form.name).filter(|_| !description.is_empty() && !instructions.is_empty());
    let name = name.ok_or_else(|| {
        ErrorKind::BadRequest
            .because("A skill needs a name, a description and instructions. Fill in all three.")
    })?;
    // JSON's strings are YAML's too.
    let text =
        format!("---\nname: {}\ndescription: {}\n---\n\n{instructions}\n", json!(name), json!(description));
    Ok((name, text))
}

pub(super) fn bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take((MOST_KILOBYTES << 10) + 1).read_to_end(&mut bytes))
        .map_err(unreadable(path))?;
    if bytes.len() as u64 > MOST_KILOBYTES << 10 {
        return Err(ErrorKind::BadRequest.because(format!(
            "{} is larger than {MOST_KILOBYTES} kB. Move a part of it into other files.",
            path.display()
        )));
    }
    Ok(bytes)
}

/// Beside its SKILL.md, each by its path in the skill's folder. Links and hidden files are left out.
pub(crate) fn files_of(skill: &Skill) -> Result<Vec<(String, Vec<u8>)>, Error> {
    let root = skill.path.parent().unwrap_or(&skill.path);
    let (mut waiting, mut files, mut entries, mut total) = (vec![String::new()], Vec::new(), 0, 0);
    while let Some(prefix) = waiting.pop() {
        for entry in fs::read_dir(root.join(&prefix)).map_err(unreadable(root))?.flatten() {
            let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            if name.starts_with('.') || path == skill.path {
                continue;
            }
            let metadata = entry.metadata().map_err(unreadable(&path))?;
            (entries, total) = (entries + 1, total + metadata.len());
            if entries > MOST_FILES || total > MOST_MEGABYTES << 20 {
                return Err(ErrorKind::BadRequest.because(format!(
                    "The skill {} has more than {MOST_FILES} files or {MOST_MEGABYTES} MB. Take out what it does not need.",
                    skill.name
                )));
            } else if metadata.is_dir() {
                waiting.push(format!("{prefix}{name}/"));
            } else if metadata.is_file() {
                files.push((format!("{prefix}{name}"), fs::read(&path).map_err(unreadable(&path))?));
            }
        }
    }
    files.sort();
    Ok(files)
}

fn unreadable(path: &Path) -> impl Fn(std::io::Error) -> Error {
    move |error| {
        ErrorKind::Storage
            .because(format!("{} cannot be read: {error}. Check its permissions.", path.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_skill_is_read_as_people_write_it() {
        let folder = tempfile::tempdir().unwrap();
        let read = |text: &str| {
            fs::write(folder.path().join(SKILL_FILE), text).unwrap();
            read(&folder.path().join(SKILL_FILE), SkillScope::User)
                .map(|skill| [skill.name, skill.description, skill.instructions])
        };
        let form = SkillForm {
            name: "Sale Notes".into(),
            description: "Use when: selling".into(),
            instructions: "Do it.\n---\nWell.".into(),
        };
        for text in [
            "\u{feff}---\r\nname: Sale Notes\r\ndescription: Use when: selling\r\n---\r\nDo it.\r\n---\r\nWell.",
            "---\nname: ../sale notes\ndescription: >\n  Use when:\n  selling\n---\n\nDo it.\n---\nWell.\n",
            &compose(&form).unwrap().1,
        ] {
            assert_eq!(
                read(text).unwrap(),
                ["sale-notes", "Use when: selling", "Do it.\n---\nWell."],
                "{text}"
            );
        }
        assert!(read("# Just Markdown").unwrap_err().message.contains("is no skill"));
    }
}
