//! A query's result as text.

use std::fmt;

use super::Answer;
use crate::sheet;

const SHOWN_ROWS: usize = 100;
const SHOWN_BYTES: usize = 16_000;
const NO_VALUE: &str = "(no value)";
pub(super) const NOTE: &str = "Note: ";

impl Answer {
    /// The query, how many rows it used, and the notes.
    pub fn account(&self) -> String {
        let used = match self.rows_used {
            Some(used) => format!("Rows used: {used} of {}", self.table_rows),
            None => format!("Rows in the table: {}", self.table_rows),
        };
        let notes: String = self.notes.iter().map(|note| format!("\n{NOTE}{note}")).collect();
        if self.sql.is_empty() { used } else { format!("Query: {}\n{used}{notes}", self.sql) }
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
