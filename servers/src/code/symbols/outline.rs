//! The symbols of one file.

use std::ops::RangeInclusive;

use gen_lsp_types::{DocumentSymbol, DocumentSymbolResponse, Position, Range, SymbolKind};

use super::name::{defining_lines, search};
use super::text_note;
use crate::code::Task;
use crate::code::lsp::{Session, Unanswered};
use crate::server::{ToolResult, text};
use crate::wording::{capped, clipped, lines};

const MAX_LISTED: usize = 300;

pub(super) struct Symbol {
    pub(super) name: String,
    pub(super) kind: SymbolKind,
    /// The names of those that it lies in, outermost first.
    pub(super) containers: Vec<String>,
    /// At its name, or at least not after it.
    pub(super) start: Position,
    /// Counted from 0.
    pub(super) lines: RangeInclusive<usize>,
    /// A variable inside a function.
    pub(super) is_local: bool,
}

impl Symbol {
    pub(super) fn kind_name(&self) -> String {
        match self.kind {
            SymbolKind::Custom(_) | SymbolKind::Object => "symbol".to_owned(),
            kind => format!("{kind:?}").to_lowercase(),
        }
    }
}

pub(in crate::code) async fn outline(task: &Task<'_>) -> ToolResult {
    let path = task.relative(&task.call.arguments.text("path")?)?;
    task.workspace().read_plain_text(&path)?;
    let by_server = async {
        let language = task.servers.language_of(&path).ok_or(Unanswered::UnknownLanguage)?;
        symbols_of(&mut *task.session(language).await?, &path).await
    };
    let (entries, note): (Vec<String>, _) = match by_server.await {
        Ok(symbols) => (
            symbols.iter().filter(|symbol| !symbol.is_local).map(|symbol| entry(&path, symbol)).collect(),
            String::new(),
        ),
        Err(why) => {
            let note = text_note(&why.into_note()?);
            (
                search(task, &defining_lines(r"[\w$]+"), &path)
                    .await?
                    .hits
                    .iter()
                    .map(ToString::to_string)
                    .collect(),
                note,
            )
        }
    };
    let listing = if entries.is_empty() {
        format!("{path} defines nothing.")
    } else {
        capped(entries, MAX_LISTED, "symbols")
    };
    text(lines([listing, note]))
}

fn entry(path: &str, symbol: &Symbol) -> String {
    let (first, last) = (symbol.start.line as usize + 1, symbol.lines.end() + 1);
    let extent = if last > first { format!(" (to line {last})") } else { String::new() };
    format!(
        "{path}:{first}: {}{} {}{extent}",
        "  ".repeat(symbol.containers.len()),
        symbol.kind_name(),
        clipped(&symbol.name)
    )
}

/// In the order of the file.
pub(super) async fn symbols_of(session: &mut Session, path: &str) -> Result<Vec<Symbol>, Unanswered> {
    session.open(path)?;
    let mut symbols = Vec::new();
    match session.ask("textDocument/documentSymbol", session.document(path)).await? {
        Some(DocumentSymbolResponse::DocumentSymbolList(tree)) => flatten(tree, &[], false, &mut symbols),
        Some(DocumentSymbolResponse::SymbolInformationList(list)) => {
            symbols.extend(list.into_iter().map(|symbol| {
                let (base, range) = (symbol.base_symbol_information, symbol.location.range);
                let containers = base.container_name.into_iter().filter(|name| !name.is_empty()).collect();
                Symbol {
                    name: base.name,
                    kind: base.kind,
                    containers,
                    start: range.start,
                    lines: lines_of(range),
                    is_local: false,
                }
            }))
        }
        None => {}
    }
    symbols.sort_by_key(|symbol| (symbol.start.line, symbol.start.character));
    Ok(symbols)
}

fn flatten(tree: Vec<DocumentSymbol>, containers: &[String], in_function: bool, symbols: &mut Vec<Symbol>) {
    for DocumentSymbol { name, kind, range, selection_range, children, .. } in tree {
        let is_function = matches!(kind, SymbolKind::Function | SymbolKind::Method | SymbolKind::Constructor);
        let is_local = in_function && !is_function && kind != SymbolKind::Class;
        let inner = [containers, std::slice::from_ref(&name)].concat();
        symbols.push(Symbol {
            name,
            kind,
            containers: containers.to_vec(),
            start: selection_range.start,
            lines: lines_of(range),
            is_local,
        });
        flatten(children.unwrap_or_default(), &inner, in_function || is_function, symbols);
    }
}

/// A range that ends at the start of a line does not include that line.
fn lines_of(Range { start, end }: Range) -> RangeInclusive<usize> {
    let last = if end.character == 0 { end.line.saturating_sub(1) } else { end.line };
    start.line as usize..=last.max(start.line) as usize
}
