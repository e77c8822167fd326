//! Fills in the patterns that say where each file goes.

use levpro_documents::Cell;
use levpro_documents::table::Table;
use levpro_prompts::lead::{Arrangement, FieldType, Plan, placeholders};
use levpro_search::listing::{extension, split_path, title};

use crate::changes::safe_name;
use crate::context::Context;
use crate::subject;

pub(super) fn value(table: &Table, plan: &Plan, name: &str, row: usize) -> Option<String> {
    let at = plan.fields.iter().position(|field| field.name.to_lowercase() == name.to_lowercase())?;
    let cell = &table.columns.get(at)?.cells[row];
    let length = match plan.fields[at].kind {
        FieldType::Year => "2031".len(),
        FieldType::Month => "2031-02".len(),
        _ => usize::MAX,
    };
    let text = match cell {
        Cell::Text(text) if length < usize::MAX => {
            text.get(..length).filter(|start| start.starts_with(char::is_numeric))?.to_owned()
        }
        Cell::Number(number) if number.fract() != 0.0 => format!("{number:.2}"),
        other => other.to_string(),
    };
    Some(safe_name(&text)).filter(|text| !text.is_empty())
}

/// The file keeps its folder or its name where no pattern gives another. `None` if it lacks a value that its path needs.
pub(super) fn destination(
    cx: &Context,
    wanted: &Arrangement,
    base: &str,
    path: &str,
    value: impl Fn(&str) -> Option<String>,
) -> Option<String> {
    let fill = |pattern: &str| {
        let filled = placeholders(pattern).try_fold(pattern.to_owned(), |text, name| {
            Some(text.replace(&format!("{{{name}}}"), &value(name)?))
        });
        filled.map(|text| safe_name(&text)).filter(|text| !text.is_empty())
    };
    let folder = match &wanted.folder {
        None => split_path(path).0.to_owned(),
        Some(pattern) => {
            let parts: Option<Vec<String>> = pattern.split('/').map(fill).collect();
            place(cx, base, pattern, &parts?)
        }
    };
    let name = match &wanted.name {
        None => split_path(path).1.to_owned(),
        Some(pattern) if extension(path).is_empty() => fill(pattern)?,
        Some(pattern) => {
            let has_extension = (2..=4).contains(&extension(pattern).len())
                && extension(pattern).chars().all(|c| c.is_ascii_alphabetic());
            format!("{}.{}", fill(if has_extension { title(pattern) } else { pattern })?, extension(path))
        }
    };
    Some(folder + &name)
}

/// A folder that is named and exists is that folder, wherever it lies. Any other is made beside the files.
fn place(cx: &Context, base: &str, pattern: &str, parts: &[String]) -> String {
    let below = |parts: &[String]| String::from_iter(parts.iter().map(|part| format!("{part}/")));
    let is_fixed = !pattern.split('/').next().unwrap_or_default().contains('{');
    let has_name =
        |folder: &&str| is_fixed && subject::folder_name(folder).to_lowercase() == parts[0].to_lowercase();
    let existing = subject::folders(cx.scene).into_iter().filter(has_name);
    match existing.min_by_key(|folder| (!folder.starts_with(base) && !base.starts_with(folder), folder.len()))
    {
        Some(folder) => format!("{folder}{}", below(&parts[1..])),
        None if is_fixed && cx.host.exists(&parts[0]) => below(parts),
        None => format!("{base}{}", below(parts)),
    }
}
