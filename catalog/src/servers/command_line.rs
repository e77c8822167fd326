//! An added server's entry as people read and type it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use reqwest::Url;
use reqwest::header::{HeaderName, HeaderValue};

use super::ServerEntry;
use super::variables::{is_variable_name, substitute};
use crate::platform::BACKSLASH_PARTS_FOLDERS;

/// Variables with these beginnings decide which code runs, so the user must see their values.
const SELECT_CODE: [&str; 14] = [
    "PATH",
    "NODE_",
    "NPM_CONFIG_",
    "PYTHON",
    "PIP_",
    "UV_",
    "LD_",
    "DYLD_",
    "BASH_ENV",
    "PERL5",
    "RUBY",
    "JAVA_",
    "DOCKER_HOST",
    "GIT_",
];

impl ServerEntry {
    /// Reads a line as a shell would split it, with `NAME=value` before the program and `~/` in any word.
    pub fn from_command_line(line: &str, home: Option<&Path>) -> Result<Self, String> {
        let mut words = split_words(line)?.into_iter().peekable();
        let mut entry = Self::default();
        let assignment = |word: &String| {
            let (name, value) = word.split_once('=').filter(|(name, _)| is_variable_name(name))?;
            Some((name.to_owned(), value.to_owned()))
        };
        while let Some((name, value)) = words.peek().and_then(assignment) {
            entry.env.insert(name, value);
            words.next();
        }
        let mut words = words.map(|word| match (word.strip_prefix("~/"), home) {
            (Some(rest), Some(home)) => home.join(rest).to_string_lossy().into_owned(),
            _ => word,
        });
        entry.command = words.next();
        entry.args = words.collect();
        Ok(entry)
    }

    /// The URL, or a line that [`Self::from_command_line`] reads back.
    pub fn target(&self) -> String {
        match &self.command {
            Some(command) => join_words([command].into_iter().chain(&self.args)),
            None => self.url.clone().unwrap_or_default(),
        }
    }

    /// All else that bears on what it does, a line each. Values that may be secret are starred.
    pub fn details(&self) -> Vec<String> {
        let starred = |value: &str| {
            let mut references = String::new();
            substitute(value, |reference| {
                references += &format!(" ${{{}}}", reference.split(":-").next().unwrap_or(reference));
                None
            });
            if references.trim() == value { value.to_owned() } else { format!("***{references}") }
        };
        let env = self.env.iter().map(|(name, value)| {
            let selects_code = SELECT_CODE.iter().any(|start| name.to_uppercase().starts_with(start));
            let is_shown = selects_code && !super::is_secret_name(name);
            format!("{name}={}", if is_shown { value.clone() } else { starred(value) })
        });
        let headers = self.headers.iter().map(|(name, value)| format!("{name}: {}", starred(value)));
        let places = [("cwd", &self.cwd), ("envFile", &self.env_file)];
        let places = places.into_iter().filter_map(|(key, path)| Some(format!("{key} {}", path.as_ref()?)));
        places.chain(env).chain(headers).collect()
    }

    /// Says what would keep it from ever starting.
    pub fn check(&self) -> Result<(), String> {
        match (self.command.as_deref().map(str::trim), &self.url) {
            (None | Some(""), None) => return Err("it has no command and no URL".to_owned()),
            (Some(_), Some(_)) => return Err("it has both a command and a URL; keep one".to_owned()),
            (None, Some(url)) if !url.contains("${") && !is_web_address(url) => {
                return Err("its URL must be a whole address that begins with http:// or https://".to_owned());
            }
            _ => {}
        }
        if let Some(name) = self.env.keys().find(|name| name.is_empty() || name.contains(['=', '\0', ' '])) {
            let name = name.split(['=', ' ']).next().unwrap_or_default();
            return Err(format!("the name of the variable {name:?} is empty, or holds a space or \"=\""));
        }
        let is_sendable = |(name, value): &(&String, &String)| {
            HeaderName::try_from(*name).is_ok() && HeaderValue::try_from(*value).is_ok()
        };
        match self.headers.iter().find(|header| !is_sendable(header)) {
            Some((name, _)) => {
                let name = name.split([':', ' ']).next().unwrap_or_default();
                Err(format!(
                    "the header {name:?} needs a name of one word in Latin letters, and a value of one line"
                ))
            }
            None => Ok(()),
        }
    }
}

pub fn is_web_address(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https") && url.has_host())
}

/// Looks a program up as a shell would, which on Windows finds `npx.cmd` for `npx`.
pub fn find_program(program: &str, search_path: OsString, folder: &Path) -> Option<PathBuf> {
    which::which_in(program, Some(search_path), folder).ok()
}

pub fn join_words<'a>(words: impl IntoIterator<Item = &'a String>) -> String {
    let quoted = |word: &String| {
        let is_special = |letter: char| letter.is_whitespace() || "'\"#".contains(letter);
        if word.is_empty() || word.contains(is_special) || (word.contains('\\') && !BACKSLASH_PARTS_FOLDERS) {
            format!("'{}'", word.replace('\'', "'\"'\"'"))
        } else {
            word.clone()
        }
    };
    words.into_iter().map(quoted).collect::<Vec<_>>().join(" ")
}

pub(crate) fn split_words(line: &str) -> Result<Vec<String>, String> {
    // shlex would make an empty word of a continued line.
    let line = &line.replace("\r\n", "\n").replace(" \\\n", " ");
    let words =
        if BACKSLASH_PARTS_FOLDERS { shlex::split(&line.replace('\\', "\u{1}")) } else { shlex::split(line) };
    let words = words.ok_or("a quotation mark in its command is never closed")?;
    Ok(words
        .into_iter()
        .map(|word| if BACKSLASH_PARTS_FOLDERS { word.replace('\u{1}', "\\") } else { word })
        .collect())
}
