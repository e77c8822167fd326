//! From a name to its definitions. A text search picks the files, and their language server has the last word.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use gen_lsp_types::{Definition as Places, DefinitionResponse, Location, Position, SymbolKind};

use super::name::Name;
use super::outline::{Symbol, symbols_of};
use crate::code::Task;
use crate::code::lsp::{LanguageId, Session, Text, Unanswered, is_in_word};
use crate::code::search::{Hit, is_foreign};
use crate::server::ToolError;

const MAX_FILES_ASKED: usize = 40;
const MAX_USES_FOLLOWED: usize = 10;

pub(super) struct Definition {
    pub(super) path: String,
    /// Of its name. For a library's symbol, that of a use in the project.
    pub(super) position: Position,
    /// Counted from 0.
    pub(super) lines: RangeInclusive<usize>,
    /// As in "method Cart.total".
    pub(super) title: String,
    /// `None` if it was found by its looks.
    pub(super) language: Option<LanguageId>,
    /// It is a library's.
    pub(super) is_foreign: bool,
    containers: Vec<String>,
}

impl Definition {
    pub(super) fn heading(&self) -> String {
        format!("{}:{}: {}", self.path, self.position.line + 1, self.title)
    }
}

#[derive(Default)]
pub(super) struct Located {
    pub(super) definitions: Vec<Definition>,
    /// Why some files had only the text search.
    pub(super) notes: Vec<String>,
}

pub(super) async fn locate(task: &Task<'_>, name: &Name) -> Result<Located, ToolError> {
    let on_its_line = |hit: &Hit| name.line.is_none_or(|line| hit.line == line);
    let likely: Vec<Hit> =
        name.likely_definitions(task).await?.hits.into_iter().filter(on_its_line).collect();
    let mentions: Vec<Hit> =
        name.mentions(task, &name.scope).await?.hits.into_iter().filter(on_its_line).collect();

    // A word in a comment is no reason to start another language's server.
    let mut by_language: BTreeMap<LanguageId, Vec<&Hit>> = BTreeMap::new();
    for hit in &likely {
        if let Some(id) = task.servers.language_of(&hit.path) {
            by_language.entry(id).or_default().push(hit);
        }
    }
    let is_settled = !by_language.is_empty();
    for hit in &mentions {
        let language =
            task.servers.language_of(&hit.path).filter(|id| !is_settled || by_language.contains_key(id));
        if let Some(id) = language {
            by_language.entry(id).or_default().push(hit);
        }
    }

    let (mut located, mut answered) = (Located::default(), Vec::new());
    for (language, hits) in by_language {
        match async { ask(&mut *task.session(language).await?, language, name, &hits).await }.await {
            Ok(definitions) => {
                located.definitions.extend(definitions);
                answered.push(language);
            }
            Err(why) => located.notes.push(why.into_note()?),
        }
    }
    if located.definitions.is_empty() || !located.notes.is_empty() {
        let unanswered = likely
            .iter()
            .filter(|hit| task.servers.language_of(&hit.path).is_none_or(|id| !answered.contains(&id)));
        located
            .definitions
            .extend(unanswered.take(MAX_FILES_ASKED).filter_map(|hit| by_looks(task, name, hit)));
    }
    if located.notes.is_empty() && located.definitions.iter().any(|found| found.language.is_none()) {
        located.notes.push(Unanswered::UnknownLanguage.to_string());
    }
    if let Some(container) = &name.container {
        keep_if_any(&mut located.definitions, |found| {
            let names = found.containers.iter().chain([&found.path]);
            names.flat_map(|name| name.split(|letter| !is_in_word(letter))).any(|word| word == container)
        });
    }
    Ok(located)
}

fn keep_if_any<T>(items: &mut Vec<T>, is_better: impl Fn(&T) -> bool) {
    if items.iter().any(&is_better) {
        items.retain(is_better);
    }
}

pub(super) fn distinct_paths<'a>(hits: impl IntoIterator<Item = &'a Hit>) -> Vec<&'a str> {
    let mut seen = std::collections::HashSet::new();
    hits.into_iter().map(|hit| hit.path.as_str()).filter(|path| seen.insert(*path)).collect()
}

async fn ask(
    session: &mut Session,
    language: LanguageId,
    name: &Name,
    hits: &[&Hit],
) -> Result<Vec<Definition>, Unanswered> {
    let mut found = Vec::new();
    for path in distinct_paths(hits.iter().copied()).into_iter().take(MAX_FILES_ASKED) {
        for (definition, symbol) in declared_in(session, language, path, &name.word).await? {
            let is_on_its_line = name.line.is_none_or(|line| definition.position.line as usize + 1 == line);
            if is_on_its_line && !is_import(session, &definition, &symbol).await? {
                found.push((definition, symbol.is_local));
            }
        }
    }
    keep_if_any(&mut found, |(_, is_local)| !is_local);
    if !found.is_empty() {
        return Ok(found.into_iter().map(|(definition, _)| definition).collect());
    }

    // A parameter, or something from another file or a library: follow a use of it.
    for hit in hits.iter().take(MAX_USES_FOLLOWED) {
        let Ok(source) = session.open(&hit.path) else { continue };
        for position in Text::new(&source).find_word(hit.line - 1, &name.word).collect::<Vec<_>>() {
            let Some(target) = target_of(session, &hit.path, position).await? else { continue };
            let own = session.path_of(&target.uri);
            let is_foreign = own.as_ref().is_none_or(|path| is_foreign(path));
            let (path, position, title) = match own {
                Some(path) => (path, target.range.start, name.word.clone()),
                None => {
                    let file = target
                        .uri
                        .to_file_path()
                        .map_or(target.uri.to_string(), |path| path.display().to_string());
                    (
                        hit.path.clone(),
                        position,
                        format!("{} is used here, and defined outside the project, in {file}", name.word),
                    )
                }
            };
            let line = position.line as usize;
            let mut declared =
                declared_in(session, language, &path, &name.word).await?.into_iter().map(|(found, _)| found);
            let bare = Definition {
                path,
                position,
                lines: line..=line,
                title,
                language: Some(language),
                is_foreign,
                containers: Vec::new(),
            };
            return Ok(vec![declared.find(|found| found.position == position).unwrap_or(bare)]);
        }
    }
    Ok(Vec::new())
}

async fn declared_in(
    session: &mut Session,
    language: LanguageId,
    path: &str,
    word: &str,
) -> Result<Vec<(Definition, Symbol)>, Unanswered> {
    let Ok(source) = session.open(path) else { return Ok(Vec::new()) };
    let (symbols, text) = (symbols_of(session, path).await?, Text::new(&source));
    let define = |symbol: Symbol| {
        // Some servers name a method with its type: `(*Cart).Total`, `Cart::total`.
        let qualifier = symbol
            .name
            .strip_suffix(word)
            .filter(|rest| rest.is_empty() || rest.ends_with(['.', ':', '#']) && !rest.contains(' '))?;
        let first = symbol.start;
        let mut places = (first.line as usize..=*symbol.lines.end())
            .take(text.line_count())
            .flat_map(|line| text.find_word(line, word));
        let position = places.find(|at| at.line > first.line || at.character >= first.character)?;
        let containers: Vec<String> =
            symbol.containers.iter().cloned().chain([qualifier.to_owned()]).collect();
        let within = symbol.containers.last().map(|container| format!(" in {container}")).unwrap_or_default();
        let title = format!("{} {}{within}", symbol.kind_name(), symbol.name);
        Some((
            Definition {
                path: path.to_owned(),
                position,
                lines: symbol.lines.clone(),
                title,
                language: Some(language),
                is_foreign: is_foreign(path),
                containers,
            },
            symbol,
        ))
    };
    Ok(symbols.into_iter().filter_map(define).collect())
}

/// Some servers list an imported name as a variable of the file that imports it.
async fn is_import(
    session: &mut Session,
    definition: &Definition,
    symbol: &Symbol,
) -> Result<bool, Unanswered> {
    if !matches!(symbol.kind, SymbolKind::Variable | SymbolKind::Constant) {
        return Ok(false);
    }
    let target = target_of(session, &definition.path, definition.position).await?;
    Ok(target.and_then(|target| session.path_of(&target.uri)).is_some_and(|path| path != definition.path))
}

async fn target_of(
    session: &mut Session,
    path: &str,
    position: Position,
) -> Result<Option<Location>, Unanswered> {
    Ok(match session.ask("textDocument/definition", session.place(path, position)).await? {
        Some(DefinitionResponse::Definition(Places::Location(place))) => Some(place),
        Some(DefinitionResponse::Definition(Places::LocationList(places))) => places.into_iter().next(),
        Some(DefinitionResponse::DefinitionLinkList(links)) => {
            links.into_iter().next().map(|link| Location::new(link.target_uri, link.target_selection_range))
        }
        None => None,
    })
}

/// Takes the lines that are indented under the hit, and the brackets that close them.
fn by_looks(task: &Task, name: &Name, hit: &Hit) -> Option<Definition> {
    let source = task.workspace().read_plain_text(&hit.path).ok()?;
    let (text, first) = (Text::new(&source), hit.line - 1);
    let depth = |line: usize| text.line(line).len() - text.line(line).trim_start().len();
    let is_filled = |line: &usize| !text.line(*line).trim().is_empty();
    let is_bracket = |line: usize| {
        text.line(line).trim_start().starts_with([')', ']', '{', '}']) || text.line(line).trim() == "end"
    };
    let body = (first + 1..text.line_count()).filter(is_filled);
    let last = body
        .take_while(|&line| depth(line) > depth(first) || (depth(line) == depth(first) && is_bracket(line)))
        .last();
    let container = (0..first).rev().filter(is_filled).find(|&line| depth(line) < depth(first));
    Some(Definition {
        path: hit.path.clone(),
        position: text.find_word(first, &name.word).next()?,
        lines: first..=last.unwrap_or(first),
        title: name.word.clone(),
        language: None,
        is_foreign: false,
        containers: container.map(|line| text.line(line).to_owned()).into_iter().collect(),
    })
}
