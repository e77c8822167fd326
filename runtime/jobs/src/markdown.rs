//! Names, cells and quotations in a report. None of them can turn into a link or a picture.

use levpro_documents::Cell;

const MAX_NAMED_FILES: usize = 20;

/// Text as a code span, in which nothing is markup.
pub fn code(text: &str) -> String {
    let text = text.replace(['\n', '\r'], " ");
    match text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0) {
        0 => format!("`{text}`"),
        longest => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}

/// The first few, and how many more there are.
pub fn paths<S: AsRef<str>>(paths: &[S]) -> String {
    let named = Vec::from_iter(paths.iter().take(MAX_NAMED_FILES).map(|path| code(path.as_ref()))).join(", ");
    match paths.len().saturating_sub(MAX_NAMED_FILES) {
        0 => named,
        more => format!("{named} (+{more})"),
    }
}

/// Text on one line.
pub(crate) fn literal(text: &str) -> String {
    let text = text.replace(['\n', '\r', '\t'], " ");
    let mut escaped = String::new();
    for (at, letter) in text.char_indices() {
        // Within a word an underscore is no markup, and a terminal would show the backslash.
        let is_inner = letter == '_'
            && text[..at].ends_with(char::is_alphanumeric)
            && text[at + 1..].starts_with(char::is_alphanumeric);
        if "\\`*_[<|~".contains(letter) && !is_inner {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}

/// Long fractions are cut to what a person reads.
pub(crate) fn cell(cell: &Cell) -> String {
    match cell {
        Cell::Number(number) if number.abs() >= 1.0 => Cell::Number((number * 1e4).round() / 1e4).to_string(),
        _ => literal(&cell.to_string()),
    }
}

/// The first row is the header.
pub(crate) fn table(rows: &[Vec<Cell>]) -> String {
    let line = |row: &Vec<Cell>| format!("| {} |", Vec::from_iter(row.iter().map(cell)).join(" | "));
    let mut lines = Vec::from_iter(rows.iter().map(line));
    lines.splice(
        lines.len().min(1)..lines.len().min(1),
        rows.first().map(|header| format!("|{}", "---|".repeat(header.len()))),
    );
    lines.join("\n")
}

/// One row, as a line.
pub(crate) fn record(header: &[Cell], row: &[Cell]) -> String {
    let filled = header.iter().zip(row).filter(|(_, value)| !value.is_empty());
    list([Vec::from_iter(filled.map(|(name, value)| format!("{}: {}", cell(name), cell(value)))).join("; ")])
}

pub(crate) fn list(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items.into_iter().map(|item| format!("- {item}"))).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_stay_text_and_fractions_stay_short() {
        let row = vec![Cell::from_text("[x](y)"), Cell::from_text("1|2\n3"), Cell::Number(10.0 / 3.0)];
        assert_eq!(table(&[row]), "| \\[x](y) | 1\\|2 3 | 3.3333 |\n|---|---|---|");
    }
}
