//! Runs one read-only query on tables, in SQLite's memory.

use std::collections::HashSet;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use regex::{Regex, RegexBuilder};
use rusqlite::config::DbConfig;
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, ErrorCode, params_from_iter};
use unicode_normalization::UnicodeNormalization;

use super::{Column, ColumnType, Note, Table, quoted, sql};
use crate::{Cell, Error};

const TIME_LIMIT: Duration = Duration::from_secs(10);
const MAX_VALUE_BYTES: i32 = 1 << 20;
const MAX_RESULT_BYTES: usize = 64 << 20;

#[derive(Debug)]
pub struct Answer {
    pub sql: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// How many rows passed its `WHERE`. Not known for joins and the like.
    pub rows_used: Option<usize>,
    /// Of all the tables that it names.
    pub table_rows: usize,
    pub notes: Vec<Note>,
}

impl Answer {
    /// Rows that no query gave. The first is the header.
    pub fn of_rows(rows: Vec<Vec<Cell>>) -> Self {
        let mut rows = rows.into_iter();
        let columns = Vec::from_iter(rows.next().unwrap_or_default().iter().map(Cell::to_string));
        let mut rows = Vec::from_iter(rows);
        for row in &mut rows {
            row.resize(columns.len(), Cell::Empty);
        }
        Self { sql: String::new(), columns, table_rows: rows.len(), rows, rows_used: None, notes: Vec::new() }
    }
}

/// Each table goes by its name, and the first by `t` too.
pub fn query(tables: &[Table], query: &str) -> Result<Answer, Error> {
    run(tables, &query.trim().nfc().collect::<String>())
        .map_err(|error| Error::Refused(advice(tables, &error)))
}

fn run(tables: &[Table], query: &str) -> rusqlite::Result<Answer> {
    let (mut db, used) = load(tables, query)?;
    let read_columns = confine(&mut db)?;
    let mut strict = sql::strict(&sql::numeric_dates(&sql::qualified(query)));
    if db.prepare(&strict).is_err() {
        let columns = used.iter().flat_map(|table| &table.columns).map(|column| column.name.as_str());
        strict = sql::respelt(&strict, columns.chain(used.iter().map(|table| table.name.as_str())));
    }
    let mut statement = db.prepare(&strict)?;
    let columns: Vec<String> = statement.column_names().map(sql::as_written).collect();
    let (mut found, mut rows, mut bytes) = (statement.query([])?, Vec::new(), 0);
    while let Some(row) = found.next()? {
        let cells = (0..columns.len()).map(|at| row.get_ref(at).map(cell)).collect::<Result<Vec<_>, _>>()?;
        bytes += cells.iter().map(|cell| size_of::<Cell>() + cell.text().map_or(0, str::len)).sum::<usize>();
        if bytes > MAX_RESULT_BYTES {
            return Err(failure("the result is too large; add WHERE or LIMIT".into()));
        }
        rows.push(cells);
    }
    let count =
        |source| db.query_row(&format!("SELECT count(*) {source}"), [], |row| row.get::<_, u32>(0)).ok();
    let rows_used = match used[..] {
        [_] => sql::row_source(&strict).and_then(count).map(|count| count as usize),
        _ => None,
    };
    let read: HashSet<String> = read_columns.try_iter().collect();
    let mut notes = Vec::new();
    for table in &used {
        let read = table.columns.iter().filter(|column| read.contains(&column.name));
        notes.extend(read.flat_map(|column| &column.notes).chain(&table.notes).cloned());
    }
    let table_rows = used.iter().map(|table| table.row_count()).sum();
    Ok(Answer { sql: query.to_owned(), columns, rows, rows_used, table_rows, notes })
}

/// Loads the tables that the query names, and returns them too.
fn load<'a>(tables: &'a [Table], query: &str) -> rusqlite::Result<(Connection, Vec<&'a Table>)> {
    let mut db = Connection::open_in_memory()?;
    // Otherwise a misspelt name in double quotes is a string, and sums to 0.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    add_functions(&mut db)?;
    db.execute_batch("PRAGMA temp_store = MEMORY; BEGIN")?;
    let mut wanted = sql::names_in(query);
    let mut used: Vec<&Table> = Vec::new();
    let named = tables.iter().map(|table| (table.name.as_str(), table));
    for (name, table) in tables.first().map(|first| ("t", first)).into_iter().chain(named) {
        if wanted.remove(name) {
            create(&db, name, table)?;
            if !used.iter().any(|known| std::ptr::eq(*known, table)) {
                used.push(table);
            }
        }
    }
    db.execute_batch("COMMIT")?;
    Ok((db, used))
}

fn create(db: &Connection, name: &str, table: &Table) -> rusqlite::Result<()> {
    let define = |column: &Column| {
        let kind = if column.kind == ColumnType::Number { "NUMERIC" } else { "TEXT COLLATE NOCASE" };
        format!("{} {kind}", quoted(&column.name))
    };
    let (name, definitions) = (quoted(name), Vec::from_iter(table.columns.iter().map(define)));
    db.execute_batch(&format!("CREATE TABLE {name} ({})", definitions.join(", ")))?;
    let places = vec!["?"; table.columns.len()].join(", ");
    let mut insert = db.prepare(&format!("INSERT INTO {name} VALUES ({places})"))?;
    for row in 0..table.row_count() {
        insert.execute(params_from_iter(table.columns.iter().map(|column| value(&column.cells[row]))))?;
    }
    Ok(())
}

fn advice(tables: &[Table], error: &rusqlite::Error) -> String {
    let cause = match (error.sqlite_error_code(), error) {
        (Some(ErrorCode::OperationInterrupted), _) => format!("it took more than {} s", TIME_LIMIT.as_secs()),
        (Some(ErrorCode::AuthorizationForStatementDenied), _) => "only SELECT is allowed".into(),
        (_, rusqlite::Error::SqlInputError { msg, .. }) => msg.clone(),
        _ => error.to_string(),
    };
    let columns =
        |table: &Table| Vec::from_iter(table.columns.iter().map(|column| quoted(&column.name))).join(", ");
    let subject = match tables {
        [only] => format!("the table t, whose columns are {}", columns(only)),
        _ => Vec::from_iter(tables.iter().map(|table| format!("{}({})", table.name, columns(table))))
            .join(", "),
    };
    format!("The query failed: {cause}. Write one SQLite SELECT on {subject}.")
}

/// Allows only reading, and only for a while. The receiver gets the name of each column that is read.
fn confine(db: &mut Connection) -> rusqlite::Result<mpsc::Receiver<String>> {
    let (sender, read_columns) = mpsc::channel();
    db.authorizer(Some(move |context: AuthContext<'_>| match context.action {
        AuthAction::Read { column_name, .. } => {
            sender.send(column_name.to_owned()).map_or(Authorization::Deny, |()| Authorization::Allow)
        }
        AuthAction::Select | AuthAction::Function { .. } | AuthAction::Recursive => Authorization::Allow,
        _ => Authorization::Deny,
    }))?;
    let deadline = Instant::now() + TIME_LIMIT;
    db.progress_handler(1000, Some(move || Instant::now() > deadline))?;
    db.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)?;
    Ok(read_columns)
}

/// SQLite's own know only the case of English letters.
fn add_functions(db: &mut Connection) -> rusqlite::Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    let text = |context: &Context, at| {
        Some(cell(context.get_raw(at))).filter(|cell| !cell.is_empty()).map(|cell| cell.to_string())
    };
    db.create_collation("NOCASE", |one: &str, other: &str| {
        one.chars().flat_map(char::to_lowercase).cmp(other.chars().flat_map(char::to_lowercase))
    })?;
    db.create_scalar_function("lower", 1, flags, move |context| {
        Ok(text(context, 0).map(|text| text.to_lowercase()))
    })?;
    db.create_scalar_function("upper", 1, flags, move |context| {
        Ok(text(context, 0).map(|text| text.to_uppercase()))
    })?;
    db.create_scalar_function("like", 2, flags, move |context| {
        let pattern = context.get_or_create_aux(0, |pattern| like(&cell(pattern).to_string()))?;
        Ok(text(context, 1).map(|text| pattern.is_match(&text)))
    })?;
    db.create_scalar_function("number", 1, flags, |context| match cell(context.get_raw(0)) {
        Cell::Empty => Ok(Value::Null),
        Cell::Number(number) => Ok(Value::Real(number)),
        Cell::Text(text) => text
            .trim()
            .parse()
            .map(Value::Real)
            .map_err(|_| failure(format!("'{text:.40}' is not a number, and cannot be added"))),
    })
}

fn like(pattern: &str) -> Result<Regex, regex::Error> {
    let pattern = regex::escape(pattern).replace('%', ".*").replace('_', ".");
    RegexBuilder::new(&format!("^{pattern}$")).case_insensitive(true).dot_matches_new_line(true).build()
}

fn failure(message: String) -> rusqlite::Error {
    rusqlite::Error::UserFunctionError(message.into())
}

fn value(cell: &Cell) -> ValueRef<'_> {
    match cell {
        Cell::Empty => ValueRef::Null,
        Cell::Number(number) => ValueRef::Real(*number),
        Cell::Text(text) => ValueRef::Text(text.as_bytes()),
    }
}

fn cell(value: ValueRef) -> Cell {
    match value {
        ValueRef::Null => Cell::Empty,
        ValueRef::Integer(number) => Cell::Number(number as f64),
        ValueRef::Real(number) => Cell::Number(number),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            Cell::Text(String::from_utf8_lossy(bytes).into_owned())
        }
    }
}
