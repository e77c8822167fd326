//! Turns one entry, in any host's spelling, into ours. Rights that it claims, such as `autoApprove`, are dropped.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{MAIN_SEPARATOR_STR, Path};

use serde_json::Value;

use super::document::RawEntry;
use super::{Context, Found, Input, text_of};
use crate::servers::{is_secret_name, split_words, substitute};
use crate::{OAuthClient, ServerEntry};

/// `command`, then the spellings of `url`.
pub(super) const TARGET_KEYS: [&str; 5] = ["command", "url", "serverUrl", "httpUrl", "baseUrl"];
/// Hosts give a timeout in seconds or in milliseconds, and one of over an hour is hardly meant.
const MOST_SECONDS: f64 = 3600.0;
const WORKSPACE: &str = "workspaceFolder";

pub(super) fn read(raw: &RawEntry, declared: &[Value], context: Context) -> Result<Found, String> {
    if !raw.value.is_object() {
        return Err("it must be an object with a \"command\" or a \"url\"".to_owned());
    }
    let value = with_plain_command(&raw.value);
    let fields = Fields::of(&value);
    let mut entry = fields.entry()?;
    entry.texts_mut().for_each(|text| *text = with_our_variables(text));
    entry.check()?;
    if entry.command.iter().chain(&entry.args).chain(&entry.cwd).any(|text| has_lost_backslashes(text)) {
        return Err("a backslash in a path was read as an escape. Write each one twice".to_owned());
    }
    if let (Some(project), Some(_)) = (context.project, &entry.command) {
        entry.cwd = Some(entry.cwd.map_or(text_of(project), |folder| within(project, folder)));
    }
    if let (Some(project), Some(file)) = (context.project, &mut entry.env_file) {
        *file = within(project, file.clone());
    }
    let inputs = fill_host_variables(&mut entry, declared, context)?;
    // Cherry Studio's keys are random, and its names stand inside.
    let inner_name =
        fields.text(&["name"]).unwrap_or_default().filter(|_| fields.get(&["isActive", "baseUrl"]).is_some());
    let name = inner_name.or(raw.name.clone()).filter(|name| !name.trim().is_empty());
    let switches = [fields.flag("enabled")?, fields.flag("active")?, fields.flag("isActive")?];
    Ok(Found {
        name: name.unwrap_or_else(|| name_for(&entry)),
        origin: String::new(),
        disabled: fields.flag("disabled")? == Some(true) || switches.contains(&Some(false)),
        disabled_tools: [fields.list(&["disabledTools"])?, fields.list(&["excludeTools"])?].concat(),
        dropped_keys: fields.unread(),
        from_project: false,
        entry,
        inputs,
    })
}

/// Zed once wrote `"command": {"path": …, "args": …, "env": …}`.
fn with_plain_command(entry: &Value) -> Value {
    let mut plain = entry.clone();
    for (key, value) in entry["command"].as_object().into_iter().flatten() {
        plain[if key == "path" { "command" } else { key }] = value.clone();
    }
    plain
}

/// opencode writes `{env:X}`.
fn with_our_variables(text: &str) -> String {
    text.replace("${env:", "{env:").replace("{env:", "${env:")
}

struct Fields<'a> {
    value: &'a Value,
    /// The keys that have been read.
    read: RefCell<BTreeSet<String>>,
}

impl<'a> Fields<'a> {
    fn of(value: &'a Value) -> Self {
        Self { value, read: RefCell::default() }
    }

    /// Without those that say nothing.
    fn unread(&self) -> Vec<String> {
        let is_blank =
            |value: &Value| matches!(value.to_string().as_str(), "null" | "false" | "\"\"" | "[]" | "{}");
        let members = self.value.as_object().into_iter().flatten();
        let unread = members.filter(|(key, value)| !self.read.borrow().contains(*key) && !is_blank(value));
        unread.map(|(key, _)| key.clone()).collect()
    }

    fn entry(&self) -> Result<ServerEntry, String> {
        let (mut words, mut url) = (self.command()?, self.text(&TARGET_KEYS[1..])?);
        match self.text(&["type"])?.map(|kind| kind.to_lowercase()).as_deref() {
            Some("stdio" | "local") if !words.is_empty() => url = None,
            Some(_) if url.is_some() => words.clear(),
            _ => {}
        }
        let mut words = words.into_iter();
        let client = Fields::of(self.get(&["oauth", "auth"]).map_or(&Value::Null, |(_, client)| client));
        let client_secret = client.text(&["clientSecret", "CLIENT_SECRET"])?;
        let client_id = client.text(&["clientId", "CLIENT_ID"])?;
        Ok(ServerEntry {
            command: words.next(),
            args: words.collect(),
            env: self.map(&["env", "environment"])?,
            cwd: self.text(&["cwd"])?,
            env_file: self.text(&["envFile"])?,
            headers: self.map(&["headers"])?,
            oauth: client_id.map(|client_id| OAuthClient { client_id, client_secret }),
            allowed_tools: self.get(&["includeTools"]).map(|_| self.list(&["includeTools"])).transpose()?,
            timeout_seconds: self.timeout(),
            url,
            ..ServerEntry::default()
        })
    }

    fn timeout(&self) -> Option<u32> {
        let given: f64 = scalar(&self.value["timeout"])?.parse().ok()?;
        self.read.borrow_mut().insert("timeout".to_owned());
        Some(if given > MOST_SECONDS { given / 1000.0 } else { given } as u32)
    }

    /// The program and its arguments. Some hosts take a whole line, or a list, as `command`.
    fn command(&self) -> Result<Vec<String>, String> {
        let mut words = match &self.value["command"] {
            Value::Array(_) => self.list(&["command"])?,
            _ => match self.text(&["command"])? {
                Some(line) if is_whole_line(&line) => split_words(&line)?,
                program => Vec::from_iter(program),
            },
        };
        if !words.is_empty() {
            words.extend(self.list(&["args", "arguments"])?);
        }
        Ok(words)
    }

    fn get<'k>(&self, keys: &[&'k str]) -> Option<(&'k str, &'a Value)> {
        let found = keys.iter().map(|key| (*key, &self.value[key])).find(|(_, value)| !value.is_null());
        self.read.borrow_mut().extend(found.map(|(key, _)| key.to_owned()));
        found
    }

    fn text(&self, keys: &[&str]) -> Result<Option<String>, String> {
        let Some((key, value)) = self.get(keys) else { return Ok(None) };
        let text = value.as_str().ok_or(format!("{key:?} must be text"))?.trim();
        Ok((!text.is_empty()).then(|| text.to_owned()))
    }

    fn list(&self, keys: &[&str]) -> Result<Vec<String>, String> {
        let Some((key, value)) = self.get(keys) else { return Ok(Vec::new()) };
        match value {
            Value::String(line) => split_words(line),
            _ => value
                .as_array()
                .and_then(|items| items.iter().map(scalar).collect())
                .ok_or(format!("{key:?} must be a list of texts")),
        }
    }

    /// From an object, or from a list of `{name, value}` or of `NAME=value`.
    fn map(&self, keys: &[&str]) -> Result<BTreeMap<String, String>, String> {
        let Some((key, value)) = self.get(keys) else { return Ok(BTreeMap::new()) };
        let listed = |item: &Value| match item.as_str() {
            Some(line) => line.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())),
            None => scalar(&item["name"]).zip(scalar(&item["value"])),
        };
        let pairs = match value {
            Value::Object(members) => {
                let given = members.iter().filter(|(_, value)| !value.is_null());
                given.map(|(name, value)| Some((name.clone(), scalar(value)?))).collect()
            }
            Value::Array(items) => items.iter().map(listed).collect(),
            _ => None,
        };
        pairs.ok_or(format!("{key:?} must give each name a text"))
    }

    fn flag(&self, key: &str) -> Result<Option<bool>, String> {
        let Some((_, value)) = self.get(&[key]) else { return Ok(None) };
        match scalar(value).unwrap_or_default().to_lowercase().as_str() {
            "true" | "1" => Ok(Some(true)),
            "false" | "0" => Ok(Some(false)),
            _ => Err(format!("{key:?} must be true or false")),
        }
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// `npx -y server`, as opposed to a path with a space in it.
fn is_whole_line(command: &str) -> bool {
    let Some((first, _)) = command.split_once(' ') else { return false };
    first.starts_with(['"', '\'']) || !first.contains(['/', '\\', '$']) || Path::new(first).is_file()
}

/// `C:\temp\new` is valid JSON, with a tab and a line break in it.
fn has_lost_backslashes(text: &str) -> bool {
    matches!(text.as_bytes(), [drive, b':', ..] if drive.is_ascii_alphabetic())
        && text.contains(char::is_control)
}

fn within(project: &Path, path: String) -> String {
    if path.starts_with(['$', '~']) { path } else { text_of(project.join(path)) }
}

/// Fills in what only the other host knows, and returns what is left to ask. Environment variables stay.
fn fill_host_variables(
    entry: &mut ServerEntry,
    declared: &[Value],
    context: Context,
) -> Result<Vec<Input>, String> {
    let (mut inputs, mut unknown) = (Vec::<Input>::new(), None);
    let mut ask = |input: Input| {
        let reference = format!("${{input:{}}}", input.id);
        if inputs.iter().all(|earlier| earlier.id != input.id) {
            inputs.push(input);
        }
        Some(reference)
    };
    let folder = |id: &str, description: &str| Input {
        id: id.to_owned(),
        description: description.to_owned(),
        secret: false,
        default: None,
    };
    let mut value_of = |reference: &str| match (reference, reference.split_once(':'), context.project) {
        ("userHome", ..) => context.home.map(text_of).or_else(|| ask(folder(reference, "Your home folder"))),
        ("pathSeparator" | "/", ..) => Some(MAIN_SEPARATOR_STR.to_owned()),
        (WORKSPACE | "workspaceRoot", _, Some(project)) => Some(text_of(project)),
        (WORKSPACE | "workspaceRoot", _, None) => ask(folder(WORKSPACE, "The folder that it works on")),
        ("workspaceFolderBasename", _, Some(project)) => project.file_name().map(text_of),
        ("workspaceFolderBasename", _, None) => ask(folder(reference, "The name of the project's folder")),
        (_, Some(("input", id)), _) => ask(declared_input(id, declared)),
        (_, Some(("command" | "config" | WORKSPACE, _)), _) => {
            unknown = Some(format!("only its own host knows ${{{reference}}}. Put the value in its place"));
            None
        }
        _ => None,
    };
    entry.texts_mut().for_each(|text| *text = substitute(text, &mut value_of));
    unknown.map_or(Ok(inputs), Err)
}

fn declared_input(id: &str, declared: &[Value]) -> Input {
    let input = declared.iter().find(|input| input["id"] == id).unwrap_or(&Value::Null);
    Input {
        id: id.to_owned(),
        description: input["description"].as_str().unwrap_or(id).to_owned(),
        secret: input["password"] == true || is_secret_name(id),
        default: scalar(&input["default"]),
    }
}

/// For an entry that was copied without its name: its host, or what it runs.
fn name_for(entry: &ServerEntry) -> String {
    let host = entry.url.as_ref().and_then(|url| Some(reqwest::Url::parse(url).ok()?.host_str()?.to_owned()));
    let is_name =
        |word: &&String| !word.starts_with('-') && !["run", "exec", "x", "dlx"].contains(&word.as_str());
    let word = entry.args.iter().find(is_name).or(entry.command.as_ref());
    let last_part = word.and_then(|word| word.rsplit(['/', '\\']).next()?.split(['@', '.']).next());
    host.or(last_part.map(str::to_owned)).filter(|name| !name.is_empty()).unwrap_or("server".to_owned())
}
