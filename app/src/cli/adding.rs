//! `levpro servers add` and `levpro servers import`.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use levpro_catalog::join_words;
use levpro_runtime::{
    Command, Error, ErrorKind, Host, ImportCandidate, ImportChoice, ImportPreview, ImportSource, Secret,
    ServerForm, ServerState,
};

use super::servers::{overview, show_offer, test_and_tell};
use super::terminal::{self, note, reveal, say};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("target").required(true))]
pub(super) struct AddArgs {
    name: String,
    /// The program that runs the server, and its arguments
    #[arg(last = true, group = "target")]
    command: Vec<String>,
    /// Where a remote server is
    #[arg(long, group = "target", value_parser = web_address)]
    url: Option<String>,
    /// A variable for the command; repeatable. A value such as '${MY_KEY}' is read at each start
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair::<'='>, conflicts_with = "url")]
    env: Vec<(String, String)>,
    /// The folder in which the command runs
    #[arg(long, value_name = "DIR", conflicts_with = "url")]
    cwd: Option<PathBuf>,
    /// A header for the URL; repeatable, and with variables like --env
    #[arg(long, value_name = "NAME: VALUE", value_parser = pair::<':'>, conflicts_with = "command")]
    header: Vec<(String, String)>,
    /// An OAuth client that you registered, for a server that registers none by itself
    #[arg(long, value_name = "ID", conflicts_with = "command")]
    client_id: Option<String>,
    #[arg(long, value_name = "SECRET", requires = "client_id")]
    client_secret: Option<String>,
    /// What the server is for, to help routing
    #[arg(long, value_name = "TEXT")]
    purpose: Option<String>,
    /// Change the server of this name, if there is one
    #[arg(long)]
    replace: bool,
}

#[derive(clap::Args)]
pub(super) struct ImportArgs {
    /// A file, or - for standard input. Without it, other hosts' files are looked for
    file: Option<PathBuf>,
    /// Add every server without asking. Those found in the current project stay switched off
    #[arg(long, short)]
    yes: bool,
    /// A value that a file leaves to the user; repeatable
    #[arg(long, value_name = "ID=VALUE", value_parser = pair::<'='>)]
    input: Vec<(String, String)>,
}

fn pair<const SEPARATOR: char>(text: &str) -> Result<(String, String), String> {
    let (name, value) =
        text.split_once(SEPARATOR).ok_or(format!("write a name, then {SEPARATOR:?}, then a value"))?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

fn web_address(text: &str) -> Result<String, &'static str> {
    text.contains("://").then(|| text.to_owned()).ok_or("begin it with https:// or http://")
}

pub(super) async fn add(host: &Arc<Host>, args: AddArgs) -> Result<(), Error> {
    let replaced: Option<String> =
        if args.replace { host.call(Command::FindServer(args.name.clone())).await? } else { None };
    let id: String =
        host.call(Command::SaveServer { id: replaced.clone(), form: Box::new(args.into_form()) }).await?;
    say(format!("{} {id}.", if replaced.is_some() { "Changed" } else { "Added" }));
    note("Testing it, which may take a minute if it has to be downloaded.");
    let mut tested = host.call(Command::TestServer(id.clone())).await;
    if overview(host, &id).await?.state == ServerState::NeedsSignIn && terminal::can_ask() {
        tested = host.call(Command::SignIn(id.clone())).await;
    }
    match tested {
        Ok(()) => show_offer(&overview(host, &id).await?),
        Err(error) => note(format!("note: {error}")),
    }
    Ok(())
}

impl AddArgs {
    fn into_form(self) -> ServerForm {
        let secrets = |pairs: Vec<(String, String)>| {
            pairs.into_iter().map(|(name, value)| (name, Secret::new(&value))).collect()
        };
        // `node server.js` means this folder, wherever the server is started from later.
        let means_here = self.command.iter().enumerate().any(|(at, word)| {
            let path = Path::new(word);
            path.is_relative() && path.exists() && (at > 0 || path.components().count() > 1)
        });
        let folder =
            self.cwd.or(means_here.then(|| ".".into())).and_then(|folder| std::path::absolute(folder).ok());
        let line = match &self.command[..] {
            [whole_line] if !Path::new(whole_line).exists() => whole_line.clone(),
            words => join_words(words),
        };
        ServerForm {
            name: self.name,
            purpose: self.purpose.unwrap_or_default(),
            target: self.url.unwrap_or(line),
            folder,
            env: secrets(self.env),
            headers: secrets(self.header),
            client_id: self.client_id.unwrap_or_default(),
            client_secret: self.client_secret.as_deref().and_then(Secret::new),
        }
    }
}

pub(super) async fn import(host: &Arc<Host>, args: ImportArgs) -> Result<(), Error> {
    let preview: ImportPreview = host.call(Command::FindImports(source_of(args.file.as_deref())?)).await?;
    for error in &preview.problems {
        note(format!("error: {error}"));
    }
    let (mut has_failed, mut has_succeeded) = (!preview.problems.is_empty(), false);
    let mut to_test = Vec::new();
    for candidate in &preview.candidates {
        show(candidate);
        if let Some(id) = &candidate.already_added {
            say(format!("  Already added as {id}."));
            has_succeeded = true;
        } else if let Some(choice) = choose(candidate, &args).await {
            match host.call::<String>(Command::ImportServer(choice.clone())).await {
                Ok(id) if choice.enabled => {
                    say(format!("  Added as {id}."));
                    to_test.push(id);
                }
                Ok(id) => say(format!(
                    "  Added as {id}, switched off. `levpro servers enable {id}` switches it on."
                )),
                Err(error) => {
                    note(format!("error: {error}"));
                    has_failed = true;
                    continue;
                }
            }
            has_succeeded = true;
        }
    }
    futures::future::join_all(to_test.iter().map(|id| test_and_tell(host, id))).await;

    let has_new = preview.candidates.iter().any(|candidate| candidate.already_added.is_none());
    if has_new && !args.yes && !terminal::can_ask() {
        return Err(ErrorKind::BadRequest
            .because("There is no terminal to ask on. To add these servers, pass --yes."));
    } else if has_failed && !has_succeeded {
        return Err(ErrorKind::BadRequest.because("No server was imported."));
    } else if preview.candidates.is_empty() {
        note(
            "No servers of Claude Desktop, Cursor, VS Code, Zed, Jan or LM Studio were found. Name a file to import.",
        );
    }
    Ok(())
}

fn source_of(file: Option<&Path>) -> Result<ImportSource, Error> {
    Ok(match file {
        None => ImportSource::Installed { project: std::env::current_dir().ok() },
        Some(file) if file == Path::new("-") => {
            let mut text = String::new();
            std::io::stdin().read_to_string(&mut text).map_err(|error| {
                ErrorKind::BadRequest
                    .because(format!("The input cannot be read: {error}. Name the file instead."))
            })?;
            ImportSource::Text(Secret::verbatim(text))
        }
        Some(file) => ImportSource::File(file.to_owned()),
    })
}

fn show(candidate: &ImportCandidate) {
    let one_line = |text: &str| reveal(text).replace('\n', "\\n");
    say(format!("{} ({})", one_line(&candidate.name), one_line(&candidate.origin)));
    for line in [&candidate.command].into_iter().chain(&candidate.details) {
        say(format!("  {}", one_line(line)));
    }
    if !candidate.dropped_keys.is_empty() {
        say(format!("  Not imported: {}", one_line(&candidate.dropped_keys.join(", "))));
    }
}

async fn choose(candidate: &ImportCandidate, args: &ImportArgs) -> Option<ImportChoice> {
    let question = if candidate.from_project {
        "  It comes from this project's files, and would run with your rights. Add it? [y/N]"
    } else {
        "  Add it? [y/N]"
    };
    if !(args.yes || (terminal::can_ask() && matches!(terminal::ask(question).await.as_str(), "y" | "yes"))) {
        return None;
    }
    let mut inputs: BTreeMap<_, _> =
        args.input.iter().map(|(id, value)| (id.clone(), Secret::verbatim(value.clone()))).collect();
    for input in &candidate.inputs {
        if inputs.contains_key(&input.id) {
            continue;
        } else if terminal::can_ask() {
            let default = match &input.default {
                Some(default) if !input.secret => format!(" [{default}]"),
                _ => String::new(),
            };
            let question = reveal(&format!("  {}{default}:", input.description));
            let answer = terminal::ask_for_text(&question, input.secret).await;
            inputs.extend(answer.as_deref().and_then(Secret::new).map(|answer| (input.id.clone(), answer)));
        } else if input.default.is_none() {
            note(format!("note: To give {0}, pass --input {0}=VALUE.", input.id));
        }
    }
    // With --yes nobody has read what a project's file would run.
    let enabled = !(candidate.disabled || (args.yes && candidate.from_project));
    Some(ImportChoice { key: candidate.key.clone(), enabled, inputs })
}
