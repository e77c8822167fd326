//! Reads and mends a query by its tokens, above all where SQLite would give a wrong number in silence.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use rusqlite::Connection;
use unicode_normalization::UnicodeNormalization;

const MAX_WORDS_OF_A_NAME: usize = 5;

static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"(?s)'(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?\*/|\w+|\S"#).ok()
});

/// A name as SQL writes it.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// A text as SQL writes it.
pub fn string(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// The same as [`quoted`], but bare where SQL allows, as a model likes to write it.
pub fn identifier(name: &str) -> String {
    let is_word =
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let is_keyword = || {
        Connection::open_in_memory()
            .and_then(|db| db.execute_batch(&format!("CREATE TABLE x ({name})")))
            .is_err()
    };
    if is_word && !is_keyword() { name.to_owned() } else { quoted(name) }
}

/// A file's or a sheet's name in lower case, with `_` between its words.
pub(super) fn table_name(title: &str) -> String {
    let title = title.nfc().collect::<String>().to_lowercase();
    let words = Vec::from_iter(title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()));
    if words.is_empty() { "sheet".to_owned() } else { words.join("_") }
}

/// Every word of the query that may name a table, in lower case.
pub(super) fn names_in(sql: &str) -> HashSet<String> {
    tokens(sql).map(|token| token.as_str().trim_matches(['"', '\'', '`', '[', ']']).to_lowercase()).collect()
}

/// Makes a number of a part of a date that is compared with one. As text, '04' would equal no number.
pub(super) fn numeric_dates(sql: &str) -> String {
    let found = Vec::from_iter(tokens(sql));
    let (mut open, mut ends) = (Vec::new(), Vec::new());
    for (at, token) in found.iter().enumerate() {
        match token.as_str() {
            "(" => open.push(at > 0 && is_one_of(found[at - 1].as_str(), &["strftime", "substr"])),
            ")" if open.pop() == Some(true) => {
                let is_comparison =
                    |word: &&str| is_one_of(word, &["=", "<", ">", "!", "(", "not", "in", "between"]);
                let mut rest = found[at + 1..].iter().map(regex::Match::as_str).peekable();
                let compares = rest.peek().is_some_and(is_comparison);
                if compares
                    && rest.find(|word| !is_comparison(word)).is_some_and(|word| word.parse::<u32>().is_ok())
                {
                    ends.push(token.end());
                }
            }
            _ => {}
        }
    }
    let mut mended = sql.to_owned();
    for end in ends.into_iter().rev() {
        mended.insert_str(end, "+0");
    }
    mended
}

/// Gives its table to a bare column on which an inner join is made. It is ambiguous, but the same in both.
pub(super) fn qualified(sql: &str) -> String {
    let found = Vec::from_iter(tokens(sql));
    let words = Vec::from_iter(found.iter().map(regex::Match::as_str));
    let mut owners = HashMap::new();
    for window in words.windows(8) {
        if let [on, table, ".", column, "=", _, ".", other] = *window
            && is_one_of(on, &["on"])
            && column == other
        {
            owners.entry(column).or_insert(table);
        }
    }
    // An outer join has nulls on one side, and a subquery has its own tables.
    let selects = words.iter().filter(|word| is_one_of(word, &["select"])).count();
    if selects > 1 || words.iter().any(|word| is_one_of(word, &["left", "right", "full"])) {
        return sql.to_owned();
    }
    let mut mended = sql.to_owned();
    for at in (1..words.len()).rev() {
        let is_bare = !is_one_of(words[at - 1], &[".", "as", "from", "join"])
            && !matches!(words.get(at + 1), Some(&"." | &"("));
        if let Some(table) = owners.get(words[at])
            && is_bare
        {
            mended.insert_str(found[at].start(), &format!("{table}."));
        }
    }
    mended
}

/// Spells names as the tables do, for a query that has failed. A model leaves out their quotes or joins their words by
/// `_`, and SQLite ignores the case of English letters only.
pub(super) fn respelt<'a>(sql: &str, names: impl Iterator<Item = &'a str>) -> String {
    let folded = |name: &str| name.trim_matches('"').replace('_', " ").to_lowercase();
    let spellings = HashMap::<String, &str>::from_iter(names.map(|name| (folded(name), name)));
    let found = Vec::from_iter(tokens(sql));
    let (mut mended, mut copied) = (String::new(), 0);
    for (at, token) in found.iter().enumerate() {
        let longest = found[at..].iter().take(MAX_WORDS_OF_A_NAME).rev().find_map(|last| {
            let written = &sql[token.start()..last.end()];
            Some((written, spellings.get(&folded(written))?))
        });
        let Some((written, name)) = longest else { continue };
        // By itself, an English word may be one of SQL's own, and digits are a number.
        let is_plain =
            written.chars().all(|c| c.is_ascii_alphanumeric()) && !sql[..token.start()].ends_with('.');
        if token.start() >= copied && !is_plain && written.contains(char::is_alphabetic) {
            mended += &format!("{}{}", &sql[copied..token.start()], quoted(name));
            copied = token.start() + written.len();
        }
    }
    mended + &sql[copied..]
}

pub(super) fn tokens(sql: &str) -> impl Iterator<Item = regex::Match<'_>> {
    TOKEN.iter().flat_map(move |token| token.find_iter(sql))
}

pub(super) fn is_one_of(token: &str, words: &[&str]) -> bool {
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
