//! Asked for a sum for each town, a model may group by the street too, and so gives no town's sum.

use levpro_documents::table::Table;

use super::sql::Written;
use crate::context::Context;
use crate::words::Words;

/// If the requests name some of the columns that the query groups by, it loses the others.
pub(super) fn as_asked(cx: &Context, tables: &[Table], written: Written) -> Written {
    let sql = &written.answer.sql;
    let Some((_, tail)) = sql.split_once(" GROUP BY ") else { return written };
    let keys = [" HAVING ", " ORDER BY ", " LIMIT "]
        .iter()
        .fold(tail, |keys, end| keys.split(end).next().unwrap_or(keys));
    let earlier = cx.previous.iter().flat_map(|job| &job.requests);
    let said = Words::of(&Vec::from_iter(earlier.chain(&cx.job.requests).cloned()).join(" "));
    // A key's table counts, since "each boat" is told apart by boat.name.
    let (named, others): (Vec<&str>, Vec<&str>) =
        keys.split(", ").partition(|key| said.shares_any(&Words::of(&key.replace('_', " "))));
    // Elsewhere a key is likelier to be asked for in other words.
    let is_beside =
        |key: &str| table_of(key).is_some() && named.iter().any(|own| table_of(own) == table_of(key));
    if others.is_empty() || keys.contains('(') || !others.iter().all(|key| is_beside(key)) {
        return written;
    }
    let narrowed = others
        .iter()
        .fold(sql.clone(), |sql, key| sql.replace(&format!("{key}, "), "").replace(&format!(", {key}"), ""));
    Written::run(tables, &narrowed, written.chart).unwrap_or(written)
}

fn table_of(key: &str) -> Option<&str> {
    key.split_once('.').map(|(table, _)| table)
}
