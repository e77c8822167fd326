//! A query's result as text, and that text read back.

use std::fmt;

use super::Answer;
use crate::sheet;

const SHOWN_ROWS: usize = 100;
const SHOWN_BYTES: usize = 16_000;
const QUERY: &str = "Query: ";
const ROWS_USED: &str = "Rows used: ";
const NO_VALUE: &str = "(no value)";
pub(super) const NOTE: &str = "Note: ";

impl Answer {
    /// The query, how many rows it used, and the notes.
    pub fn account(&self) -> String {
        let used = match self.rows_used {
            Some(used) => format!("{ROWS_USED}{used} of {}", self.table_rows),
            None => format!("Rows in the table: {}", self.table_rows),
        };
        let notes: String = self.notes.iter().flat_map(|note| ["\n", NOTE, note]).collect();
        format!("{QUERY}{}\n{used}{notes}", self.sql)
    }
}

/// The account comes first, so that a host which cuts a long result loses only rows.
impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut lines, mut bytes) = (vec![sheet::line(&self.columns)], 0);
        for line in self.rows.iter().take(SHOWN_ROWS).map(sheet::line) {
            if bytes > SHOWN_BYTES {
                break;
            }
            bytes += line.len();
            lines.push(if line.is_empty() { NO_VALUE.into() } else { format!("{line:.SHOWN_BYTES$}") });
        }
        writeln!(f, "{}", self.account())?;
        if self.rows.is_empty() {
            writeln!(f, "The query gives no rows.")?;
        } else if lines.len() <= self.rows.len() {
            writeln!(
                f,
                "{NOTE}Only {} of its {} rows are shown. Narrow it, or use OFFSET.",
                lines.len() - 1,
                self.rows.len()
            )?;
        }
        write!(f, "\n{}", lines.join("\n"))
    }
}

/// What a tool's text says of a query.
pub struct Report<'a> {
    pub sql: &'a str,
    /// The header first. Empty if the result was written to a file.
    pub rows: Vec<Vec<&'a str>>,
    pub rows_used: Option<usize>,
    pub notes: Vec<&'a str>,
}

impl<'a> Report<'a> {
    pub fn has_no_value(&self) -> bool {
        self.rows.split_first().is_some_and(|(_header, rows)| rows.iter().all(|row| *row == [NO_VALUE]))
    }

    pub fn read(text: &'a str) -> Self {
        let text = &text[text.find(QUERY).unwrap_or(0)..];
        let (account, rows) = text.split_once("\n\n").unwrap_or((text, ""));
        Self {
            sql: account.lines().find_map(|line| line.strip_prefix(QUERY)).unwrap_or_default(),
            rows: rows.lines().map(|line| line.split('\t').collect()).collect(),
            rows_used: account
                .lines()
                .find_map(|line| line.strip_prefix(ROWS_USED)?.split(' ').next()?.parse().ok()),
            notes: account.lines().filter_map(|line| line.strip_prefix(NOTE)).collect(),
        }
    }
}
