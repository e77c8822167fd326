//! A grid of cells, as a file holds it or a query gives it.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sheet {
    /// Empty for a CSV file.
    pub name: String,
    pub rows: Vec<Vec<Cell>>,
}

/// Dates are text, as 2031-02-03.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Cell {
    Empty,
    Number(f64),
    Text(String),
}

impl Cell {
    pub fn from_text(text: &str) -> Self {
        match text.trim() {
            "" => Self::Empty,
            text => Self::Text(text.to_owned()),
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::Empty
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Text(text) => f.write_str(text),
            // Fifteen digits, as spreadsheets show, so that 0.1 + 0.2 is 0.3.
            Self::Number(number) => {
                write!(f, "{}", format!("{number:.14e}").parse().unwrap_or(*number) + 0.0)
            }
        }
    }
}

/// A row on one line, with tabs between its cells.
pub(crate) fn line(cells: impl IntoIterator<Item = impl ToString>) -> String {
    let cells = cells.into_iter().map(|cell| cell.to_string().trim().replace(['\t', '\n', '\r'], " "));
    cells.collect::<Vec<_>>().join("\t").trim_end().to_owned()
}
