//! Mends the places where SQLite would give a wrong number in silence, on the query's tokens.

use std::sync::LazyLock;

use regex::Regex;

static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"(?s)'(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?\*/|\w+|\S"#).ok()
});

/// A name as SQL writes it.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub(super) fn tokens(sql: &str) -> impl Iterator<Item = regex::Match<'_>> {
    TOKEN.iter().flat_map(move |token| token.find_iter(sql))
}

fn is_one_of(token: &str, words: &[&str]) -> bool {
    words.iter().any(|word| token.eq_ignore_ascii_case(word))
}

/// Division keeps its fraction, and what is added passes through `number`, which refuses text.
pub(super) fn strict(sql: &str) -> String {
    let (mut mended, mut copied, mut previous) = (String::new(), 0, "");
    // For each open parenthesis, whether `number(` followed it.
    let mut open = Vec::new();
    let mut tokens = tokens(sql).peekable();
    while let Some(token) = tokens.next() {
        mended += &sql[copied..token.start()];
        copied = token.end();
        match token.as_str() {
            "/" => mended += "*1.0/",
            "(" if is_one_of(previous, &["sum", "avg", "total"]) => {
                let distinct = tokens.next_if(|next| is_one_of(next.as_str(), &["distinct"]));
                copied = distinct.map_or(copied, |word| word.end());
                mended += if distinct.is_some() { "(DISTINCT number(" } else { "(number(" };
                open.push(true);
            }
            "(" => {
                mended += "(";
                open.push(false);
            }
            ")" => mended += if open.pop() == Some(true) { "))" } else { ")" },
            other => mended += other,
        }
        previous = token.as_str();
    }
    mended
}

/// The name of a result's column as the caller wrote it.
pub(super) fn as_written(name: &str) -> String {
    let name = name.replace("*1.0/", "/");
    match name.split_once("(number(") {
        Some((function, rest)) => format!("{function}({}", rest.replacen("))", ")", 1)),
        None => name,
    }
}

/// The outer query's `FROM` and `WHERE`, which choose its rows.
pub(super) fn row_source(sql: &str) -> Option<&str> {
    let (mut depth, mut start, mut end) = (0, None, None);
    for token in tokens(sql) {
        match token.as_str() {
            "(" => depth += 1,
            ")" => depth -= 1,
            _ if depth > 0 => {}
            word if is_one_of(word, &["union", "except", "intersect", "join", "with"]) => return None,
            word if is_one_of(word, &["from"]) => start = start.or(Some(token.start())),
            word if is_one_of(word, &["group", "having", "order", "limit", "window", ";"]) => {
                end = end.or(Some(token.start()))
            }
            _ => {}
        }
    }
    let source = sql.get(start?..end.unwrap_or(sql.len()))?;
    tokens(source).nth(1).is_some_and(|table| table.as_str() != "(").then_some(source)
}
