//! Sorts source text into the few kinds of token that the theme has colours for.

use std::sync::LazyLock;

use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

/// Regular expressions take too long on minified code, and nobody reads it.
const LONGEST_LINE: usize = 1000;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(SyntaxSet::load_defaults_newlines);

static TOKENS: LazyLock<Vec<(Scope, Token)>> = LazyLock::new(|| {
    let by_scope = [
        ("comment", Token::Comment),
        ("string", Token::String),
        ("constant", Token::Constant),
        ("keyword.operator", Token::Plain),
        ("keyword", Token::Keyword),
        ("storage", Token::Keyword),
        ("entity", Token::Name),
        ("support", Token::Name),
        ("variable.function", Token::Name),
        ("markup.heading", Token::Name),
    ];
    by_scope.into_iter().filter_map(|(scope, token)| Some((Scope::new(scope).ok()?, token))).collect()
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token {
    Plain,
    Comment,
    String,
    Constant,
    Keyword,
    Name,
}

/// Remembers where it stopped, so that streamed code is read once.
pub(crate) struct Highlighter {
    parser: ParseState,
    scopes: ScopeStack,
}

impl Highlighter {
    /// `language` is a name or a file extension.
    pub(crate) fn new(language: &str) -> Option<Self> {
        let language = match language.to_lowercase().as_str() {
            "shell" | "console" | "zsh" => "sh".to_owned(),
            "typescript" | "ts" | "tsx" | "jsx" | "mjs" => "js".to_owned(),
            "python3" => "py".to_owned(),
            "csharp" => "cs".to_owned(),
            "golang" => "go".to_owned(),
            other => other.to_owned(),
        };
        let syntax = SYNTAXES.find_syntax_by_token(&language)?;
        Some(Self { parser: ParseState::new(syntax), scopes: ScopeStack::new() })
    }

    /// Takes whole lines. Returns runs, each as its length in bytes, that cover them exactly.
    pub(crate) fn read(&mut self, lines: &str) -> Vec<(usize, Token)> {
        let mut runs: Vec<(usize, Token)> = Vec::new();
        for line in lines.split_inclusive('\n') {
            let parsed = (line.len() <= LONGEST_LINE).then(|| self.parser.parse_line(line, &SYNTAXES).ok());
            let changes = parsed.flatten().unwrap_or_default();
            for (text, change) in ScopeRegionIterator::new(&changes, line) {
                let token = self.scopes.apply(change).map_or(Token::Plain, |()| self.token());
                match runs.last_mut() {
                    _ if text.is_empty() => {}
                    Some((length, last)) if *last == token => *length += text.len(),
                    _ => runs.push((text.len(), token)),
                }
            }
        }
        runs
    }

    fn token(&self) -> Token {
        let known = |scope: &Scope| TOKENS.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope));
        self.scopes.as_slice().iter().rev().find_map(known).map_or(Token::Plain, |(_, token)| *token)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_that_spans_two_reads_stays_a_string() {
        let mut python = Highlighter::new("Python").unwrap();
        assert_eq!(python.read("x = '''один\n"), [(4, Token::Plain), (12, Token::String)]);
        assert_eq!(python.read("if'''\n"), [(5, Token::String), (1, Token::Plain)]);
        assert_eq!(python.read("if x: pass\n")[0], (2, Token::Keyword));
    }
}
