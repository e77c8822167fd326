//! Finds the columns by which tables can be joined.

use std::collections::HashSet;

use super::{Column, ColumnType, Table};

const MIN_SHARED_LETTERS: usize = 5;

/// A column whose values stand in a key of another table. Each end is a table's position and a column's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub from: (usize, usize),
    pub to: (usize, usize),
}

struct Profile<'a> {
    place: (usize, usize),
    table: &'a Table,
    column: &'a Column,
    values: HashSet<String>,
    is_key: bool,
}

/// For each column, the key that it most likely refers to.
pub fn links(tables: &[Table]) -> Vec<Link> {
    let mut profiles = Vec::new();
    for (position, table) in tables.iter().enumerate() {
        for (at, column) in table.columns.iter().enumerate().filter(|(_, it)| it.kind != ColumnType::Date) {
            let filled = column.cells.iter().filter(|cell| !cell.is_empty());
            let values: HashSet<String> =
                filled.clone().map(|cell| cell.to_string().to_lowercase()).collect();
            let is_key = values.len() == filled.count();
            profiles.push(Profile { place: (position, at), table, column, values, is_key });
        }
    }
    let mut links: Vec<(Link, bool)> = Vec::new();
    for from in &profiles {
        let keys = profiles.iter().rev().filter(|to| to.place.0 != from.place.0 && refers_to(from, to));
        // A table that only links two others is narrow, and need not have every key.
        let key = keys.max_by_key(|to| (is_by_name(from, to), to.values.len(), to.table.columns.len()));
        if let Some(to) = key
            && links.iter().all(|(link, _)| *link != Link { from: to.place, to: from.place })
        {
            links.push((Link { from: from.place, to: to.place }, is_by_name(from, to)));
        }
    }
    // Where names say how two tables join, values that also agree are chance, as a town that is a capital.
    let ends = |link: &Link| (link.from.0.min(link.to.0), link.from.0.max(link.to.0));
    let named =
        HashSet::<_>::from_iter(links.iter().filter(|(_, by_name)| *by_name).map(|(link, _)| ends(link)));
    links.retain(|(link, by_name)| *by_name || !named.contains(&ends(link)));
    links.into_iter().map(|(link, _)| link).collect()
}

fn refers_to(from: &Profile, to: &Profile) -> bool {
    if !to.is_key || from.values.is_empty() {
        return false;
    }
    let shared = from.values.intersection(&to.values).count();
    if shared * 2 < from.values.len().min(to.values.len()).max(1) {
        return false;
    }
    // Any two columns of small numbers share values, so there the names must agree too.
    (from.column.kind == ColumnType::Text && shared > 1) || is_by_name(from, to)
}

fn is_by_name(from: &Profile, to: &Profile) -> bool {
    let (own, key) = (letters(&from.column.name), letters(&to.column.name));
    // "Client id" or "id of client" for the key "id" of the clients. Their endings may differ.
    let table = letters(&to.table.name);
    let names_the_table =
        [own.strip_suffix(&key), own.strip_prefix(&key)].into_iter().flatten().any(|rest| {
            let shared = rest.chars().zip(table.chars()).take_while(|(one, other)| one == other).count();
            !rest.is_empty() && (table.starts_with(rest) || shared >= MIN_SHARED_LETTERS)
        });
    let is_own_number = from.is_key && own == "id";
    let looks_like_a_key = from.place.1 == 0 || to.place.1 == 0 || own.ends_with("id");
    names_the_table || (own == key && !is_own_number && looks_like_a_key)
}

fn letters(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
