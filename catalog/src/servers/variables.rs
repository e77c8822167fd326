//! `${X}`, `${env:X}` and `${X:-default}` in an added server's entry.
//!
//! They are filled in when the server starts, so a key that lives in the environment is never copied to disk.

use std::collections::BTreeMap;
use std::path::Path;

use super::ServerEntry;
use crate::{Error, Result, json};

pub type Environment = BTreeMap<String, String>;

/// Replaces each `${reference}` for which `value_of` has a value. What it puts in is not looked at again.
pub(crate) fn substitute(text: &str, mut value_of: impl FnMut(&str) -> Option<String>) -> String {
    let (mut done, mut rest) = (String::new(), text);
    while let Some((before, tail)) = rest.split_once("${")
        && let Some((reference, after)) = tail.split_once('}')
    {
        done += before;
        done += &value_of(reference).unwrap_or_else(|| format!("${{{reference}}}"));
        rest = after;
    }
    done + rest
}

/// Whether a variable or header of this name usually holds a key.
pub fn is_secret_name(name: &str) -> bool {
    name.to_uppercase().split(|letter: char| !letter.is_alphanumeric()).any(|word| {
        ["KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|ending| word.ends_with(ending))
            || ["PASS", "PAT", "AUTHORIZATION", "COOKIE"].contains(&word)
    })
}

struct Reference<'a> {
    name: &'a str,
    default: Option<&'a str>,
    /// Plain `${X}`, which a shell or the server itself may be meant to read.
    is_bare: bool,
}

impl<'a> Reference<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let plain = text.strip_prefix("env:").unwrap_or(text);
        let (name, default) =
            plain.split_once(":-").map_or((plain, None), |(name, default)| (name, Some(default)));
        is_variable_name(name).then_some(Self { name, default, is_bare: name == text })
    }

    fn value_in(&self, environment: &Environment) -> Option<String> {
        let value = environment.get(self.name).filter(|value| !value.is_empty() || self.default.is_none());
        value.cloned().or(self.default.map(str::to_owned))
    }
}

pub(crate) fn is_variable_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

impl ServerEntry {
    /// The entry with its variables filled in and its env file read, and the secrets that it then holds.
    pub fn expanded(&self, environment: &Environment) -> Result<(Self, Vec<String>)> {
        let mut filler =
            Filler { known: environment.clone(), own: &self.env, secrets: Vec::new(), missing: None };
        let cwd = self.cwd.as_deref().map(|folder| filler.path(folder));
        let mut env = match &self.env_file {
            Some(file) => read_env_file(&Path::new(cwd.as_deref().unwrap_or("")).join(filler.path(file)))?,
            None => Environment::new(),
        };
        filler.known.extend(env.clone());
        env.extend(self.env.iter().map(|(name, value)| (name.clone(), filler.text(value))));
        filler.known.extend(env.clone());

        let mut entry = Self {
            command: self.command.as_deref().map(|command| filler.path(command)),
            args: self.args.iter().map(|argument| filler.argument(argument)).collect(),
            url: self.url.as_deref().map(|url| filler.text(url)),
            headers: self.headers.iter().map(|(name, value)| (name.clone(), filler.text(value))).collect(),
            env_file: None,
            cwd,
            env,
            ..self.clone()
        };
        if let Some(client) = &mut entry.oauth {
            client.client_id = filler.text(&client.client_id);
            client.client_secret = client.client_secret.as_deref().map(|secret| filler.text(secret));
        }
        filler.secrets.extend(entry.secrets());
        filler.missing.map_or(Ok((entry, filler.secrets)), |name| Err(Error::VariableUnset(name)))
    }

    /// Of `Bearer x` and the like, the last word too: a server that echoes a key seldom echoes the scheme.
    pub fn secrets(&self) -> Vec<String> {
        let named = self.env.iter().chain(&self.headers).filter(|(name, _)| is_secret_name(name));
        let values = named.flat_map(|(_, value)| [Some(value.as_str()), value.split_whitespace().last()]);
        values.flatten().map(str::to_owned).collect()
    }
}

struct Filler<'a> {
    known: Environment,
    /// The entry's own `env`.
    own: &'a Environment,
    secrets: Vec<String>,
    missing: Option<String>,
}

impl Filler<'_> {
    fn text(&mut self, text: &str) -> String {
        substitute(text, |reference| self.value(&Reference::parse(reference)?))
    }

    /// Hosts that know no variables pass `${X}` on, and `sh -c` and mcp-remote count on that.
    fn argument(&mut self, text: &str) -> String {
        substitute(text, |reference| {
            let reference = Reference::parse(reference)?;
            let is_not_ours =
                self.own.contains_key(reference.name) || !self.known.contains_key(reference.name);
            if reference.is_bare && is_not_ours { None } else { self.value(&reference) }
        })
    }

    fn path(&mut self, text: &str) -> String {
        let text = self.text(text);
        match (text.strip_prefix("~/"), self.known.get("HOME")) {
            (Some(rest), Some(home)) => format!("{home}/{rest}"),
            _ => text,
        }
    }

    fn value(&mut self, reference: &Reference) -> Option<String> {
        let value = reference.value_in(&self.known);
        match &value {
            None => self.missing = Some(reference.name.to_owned()),
            Some(value) if is_secret_name(reference.name) => self.secrets.push(value.clone()),
            Some(_) => {}
        }
        value
    }
}

fn read_env_file(path: &Path) -> Result<Environment> {
    let unreadable = |reason: String| Error::EnvFile { path: path.to_owned(), reason };
    let bytes = std::fs::read(path).map_err(|error| unreadable(error.to_string()))?;
    let text = json::decode(&bytes).ok_or_else(|| unreadable("it is neither UTF-8 nor UTF-16".to_owned()))?;
    let pairs = dotenvy::from_read_iter(text.as_bytes()).collect::<Result<_, _>>();
    // The parser's own message would quote the line, and with it a key.
    pairs.map_err(|error| match error {
        dotenvy::Error::LineParse(line, _) => {
            let number = text.lines().position(|other| other.contains(line.trim())).unwrap_or(0) + 1;
            unreadable(format!("line {number} is not NAME=value, or has spaces outside quotes"))
        }
        other => unreadable(other.to_string()),
    })
}
