//! Pieces of text that several tools read or write alike.

/// The most text that one reply carries.
pub(crate) const MAX_REPLY_BYTES: usize = 64 << 10;

/// Joins the parts that are not empty.
pub(crate) fn lines(parts: impl IntoIterator<Item = impl Into<String>>) -> String {
    parts.into_iter().map(Into::into).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Models often wrap code as they would in a chat.
pub(crate) fn without_fence(code: &str) -> &str {
    let inside = code.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inside.and_then(|inside| inside.split_once('\n')).map_or(code, |(_language, code)| code)
}

pub(crate) fn fenced_diff(diff: &str) -> String {
    let shown = &diff[..diff.floor_char_boundary(MAX_REPLY_BYTES)];
    let note =
        if shown == diff { "" } else { "\n[The rest of the diff was left out. Read the file to see it.]\n" };
    let longest_run = shown.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}diff\n{shown}{note}{fence}")
}

/// At most `limit` of the lines, and how many `things` were left out.
pub(crate) fn capped(mut lines: Vec<String>, limit: usize, things: &str) -> String {
    if lines.len() > limit {
        let note = format!("[{} more {things} were left out.]", lines.len() - limit);
        lines.truncate(limit);
        lines.push(note);
    }
    lines.join("\n")
}

/// The first `limit` of the items on one line, and how many more there are.
pub(crate) fn first_few(items: &[String], limit: usize) -> String {
    if items.len() <= limit {
        return items.join(", ");
    }
    format!("{}, and {} more", items[..limit].join(", "), items.len() - limit)
}

/// As in "1 file" and "2 files".
pub(crate) fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// A line of a file, cut to a length that leaves room for others.
pub(crate) fn clipped(line: &str) -> String {
    const MAX_LINE_BYTES: usize = 400;
    let line = line.trim_end_matches(['\r', '\n']);
    let shown = &line[..line.floor_char_boundary(MAX_LINE_BYTES)];
    if shown == line { line.to_owned() } else { format!("{shown}…") }
}

/// Where a search could not look. Empty if it looked everywhere.
pub(crate) fn not_searched(places: &[String]) -> String {
    const NAMED: usize = 5;
    match places.len() {
        0 => String::new(),
        1..=NAMED => format!("[Could not be read, and so not searched: {}]", places.join("; ")),
        count => format!(
            "[Could not be read, and so not searched: {}; and {} more]",
            places[..NAMED].join("; "),
            count - NAMED
        ),
    }
}
