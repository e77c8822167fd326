//! The tools that address a symbol by its name.

mod locate;
mod name;
mod outline;
mod rename;

use std::collections::{BTreeMap, BTreeSet};

use gen_lsp_types::Location;
use serde_json::json;

use self::locate::{Definition, Located, distinct_paths, locate};
use self::name::Name;
pub(super) use self::outline::outline;
pub(super) use self::rename::rename;
use super::Task;
use super::lsp::{Lease, Text, Unanswered};
use super::search::Hit;
use crate::server::{ToolError, ToolResult, text};
use crate::wording::{capped, clipped, lines};

/// Of further definitions only the place is given.
const MAX_SHOWN: usize = 3;
const MAX_SOURCE_LINES: usize = 80;
const MAX_LISTED: usize = 100;
const MAX_MENTIONS: usize = 10;
const MAX_FILES_OPENED: usize = 300;

pub(super) async fn find_symbol(task: &Task<'_>) -> ToolResult {
    let name = Name::of(task)?;
    let Located { definitions, notes } = locate(task, &name).await?;
    let notes = notes.iter().map(|why| text_note(why));
    if definitions.is_empty() {
        return text(lines([undefined(task, &name).await?].into_iter().chain(notes)));
    }
    let entries = definitions.iter().enumerate().map(|(index, definition)| {
        lines([
            definition.heading(),
            if index < MAX_SHOWN { source(task, definition) } else { String::new() },
        ])
    });
    text(lines([capped(entries.collect(), MAX_LISTED, "definitions")].into_iter().chain(notes)))
}

pub(super) async fn find_references(task: &Task<'_>) -> ToolResult {
    let name = Name::of(task)?;
    let Located { definitions, mut notes } = locate(task, &name).await?;
    let mentions = name.mentions(task, ".").await?;
    if notes.is_empty() && !definitions.is_empty() {
        match references(task, &definitions, &mentions.hits).await {
            Ok(listing) => return text(listing),
            Err(why) => notes.push(why.into_note()?),
        }
    }
    if mentions.total == 0 {
        return text(undefined(task, &name).await?);
    }
    if notes.is_empty() {
        notes.push("No definition of it was found.".to_owned());
    }
    let mut listing: Vec<String> = mentions.hits.iter().take(MAX_LISTED).map(Hit::to_string).collect();
    if mentions.total > MAX_LISTED {
        listing.push(format!("[{} more lines were left out.]", mentions.total - MAX_LISTED));
    }
    text(lines(listing.into_iter().chain(notes.iter().map(|why| text_note(why)))))
}

fn text_note(why: &str) -> String {
    format!("[Found by text search. {why}]")
}

async fn undefined(task: &Task<'_>, name: &Name) -> Result<String, ToolError> {
    let (word, mentions) = (&name.word, name.mentions(task, &name.scope).await?.hits);
    let within = if name.scope == "." { "the project" } else { &name.scope };
    if mentions.is_empty() {
        return Ok(format!(
            "{word} is nowhere in {within}. Check its spelling, or grep for a part of it with ignore_case."
        ));
    }
    let mentions = capped(mentions.iter().map(Hit::to_string).collect(), MAX_MENTIONS, "lines");
    Ok(format!("No definition of {word} was found in {within}. These lines mention it:\n{mentions}"))
}

/// With line numbers, as `replace_lines` needs them.
fn source(task: &Task, definition: &Definition) -> String {
    let source = task.workspace().read_plain_text(&definition.path).unwrap_or_default();
    let text = Text::new(&source);
    let numbered = definition.lines.clone().take_while(|&line| line < text.line_count());
    capped(
        numbered.map(|line| format!("{}| {}", line + 1, clipped(text.line(line)))).collect(),
        MAX_SOURCE_LINES,
        "lines",
    )
}

/// The definition's server, with the files that mention the name open: without a project file, some
/// servers know of no others.
async fn session_for(
    task: &Task<'_>,
    definition: &Definition,
    mentions: &[Hit],
) -> Result<Lease, Unanswered> {
    let mut session = task.session(definition.language.ok_or(Unanswered::UnknownLanguage)?).await?;
    let paths = distinct_paths(mentions)
        .into_iter()
        .filter(|path| task.servers.language_of(path) == definition.language);
    // One that cannot be read is left to the server.
    paths.take(MAX_FILES_OPENED).for_each(|path| _ = session.open(path));
    session.open(&definition.path)?;
    Ok(session)
}

async fn references(
    task: &Task<'_>,
    definitions: &[Definition],
    mentions: &[Hit],
) -> Result<String, Unanswered> {
    let mut sections = Vec::new();
    let mut listed: BTreeSet<(String, usize)> =
        definitions.iter().map(|found| (found.path.clone(), found.position.line as usize + 1)).collect();
    for definition in definitions.iter().take(MAX_SHOWN) {
        let mut session = session_for(task, definition, mentions).await?;
        let mut params = session.place(&definition.path, definition.position);
        params["context"] = json!({"includeDeclaration": true});
        let places: Vec<Location> = session.ask("textDocument/references", params).await?.unwrap_or_default();

        let mut by_file: BTreeMap<String, BTreeSet<usize>> = BTreeMap::new();
        for place in places {
            let path = session
                .path_of(&place.uri)
                .filter(|path| (path, place.range.start) != (&definition.path, definition.position));
            if let Some(path) = path {
                by_file.entry(path).or_default().insert(place.range.start.line as usize);
            }
        }
        let mut uses = Vec::new();
        for (path, numbers) in by_file {
            listed.extend(numbers.iter().map(|line| (path.clone(), line + 1)));
            let source = task.workspace().read_plain_text(&path).unwrap_or_default();
            let text = Text::new(&source);
            uses.extend(
                numbers
                    .into_iter()
                    .map(|line| format!("{path}:{}: {}", line + 1, clipped(text.line(line).trim()))),
            );
        }
        sections.push(match uses.len() {
            0 => format!("{}, is not used anywhere.", definition.heading()),
            _ => format!("{}, is used at:\n{}", definition.heading(), capped(uses, MAX_LISTED, "uses")),
        });
    }
    if definitions.len() > MAX_SHOWN {
        let others = capped(
            definitions[MAX_SHOWN..].iter().map(Definition::heading).collect(),
            MAX_MENTIONS,
            "definitions",
        );
        sections
            .push(format!("These have the same name. Give one as path, in the form file:line:\n{others}"));
    }
    // A server misses some uses, as in macros or through reflection.
    let unlisted = mentions.iter().filter(|hit| !listed.contains(&(hit.path.clone(), hit.line))).count();
    if unlisted > 0 {
        sections.push(format!(
            "[Other lines with that word, perhaps in comments or strings: {unlisted}. grep shows them.]"
        ));
    }
    Ok(sections.join("\n\n"))
}
