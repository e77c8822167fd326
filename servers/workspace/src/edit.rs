//! Replaces exact pieces of a text and leaves every other character as it was.

use std::ops::Range;

/// How many line numbers or lines an error quotes.
const QUOTED: usize = 12;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub old: String,
    pub new: String,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("oldText is empty. Copy into it the text to replace; to add text, repeat a nearby line in both.")]
    Empty,
    #[error("oldText occurs more than once, on lines {}. Add neighbouring text to make it unique.", numbers(.0))]
    Ambiguous(Vec<usize>),
    #[error("oldText was not found. Read the file and copy the text exactly.")]
    Missing,
    #[error(
        "oldText was not found. Call edit_file again with the closest text as oldText. It is at line {line}:\n{text}"
    )]
    Inexact { line: usize, text: String },
    #[error(
        "The file is in {encoding}, which has no {character:?}. Use another character, or write a new file."
    )]
    Unencodable { encoding: &'static str, character: char },
    #[error("The file has bytes that are not valid {0} and would be lost. Repair it in an editor first.")]
    Damaged(&'static str),
    #[error("Something else changed the file just now. Read it again, then retry.")]
    Stale,
    #[error("Edit {number}: {source}")]
    InList { number: usize, source: Box<EditError> },
}

fn numbers(lines: &[usize]) -> String {
    let listed: Vec<String> = lines.iter().take(QUOTED).map(usize::to_string).collect();
    listed.join(", ") + if lines.len() > QUOTED { " and more" } else { "" }
}

/// Applies each edit to the result of the one before.
pub(crate) fn apply(text: &str, edits: &[Edit]) -> Result<String, EditError> {
    in_order(text, edits, apply_one)
}

/// Like [`apply`], at every occurrence. Also gives the number of places that each edit changed.
pub(crate) fn apply_throughout(text: &str, edits: &[Edit]) -> Result<(String, Vec<usize>), EditError> {
    let mut counts = Vec::new();
    let new = in_order(text, edits, |text, edit| {
        let (new, count) = replace_exact(text, edit);
        counts.push(count.max(1));
        // With no exact occurrence, a single edit finds another indentation or says what is closest.
        if count == 0 { apply_one(text, edit) } else { Ok(new) }
    })?;
    Ok((new, counts))
}

/// Like [`apply_throughout`], but an edit whose old text is not there is passed over.
pub(crate) fn apply_where_found(text: &str, edits: &[Edit]) -> (String, Vec<usize>) {
    let (mut text, mut counts) = (text.to_owned(), Vec::new());
    for edit in edits {
        let (new, count) = replace_exact(&text, edit);
        text = new;
        counts.push(count);
    }
    (text, counts)
}

/// `added` starts on a line of its own, and ends its last line if the text did.
pub(crate) fn appended(text: &str, added: &str) -> String {
    let mut added = with_lf(added);
    if added.is_empty() {
        return text.to_owned();
    }
    if text.ends_with(['\r', '\n']) {
        if !added.ends_with('\n') {
            added.push('\n');
        }
    } else if !text.is_empty() && !added.starts_with('\n') {
        added.insert(0, '\n');
    }
    text.to_owned() + &added.replace('\n', line_endings(text).last().unwrap_or("\n"))
}

fn in_order(
    text: &str,
    edits: &[Edit],
    mut apply: impl FnMut(&str, &Edit) -> Result<String, EditError>,
) -> Result<String, EditError> {
    edits.iter().enumerate().try_fold(text.to_owned(), |text, (index, edit)| {
        apply(&text, edit).map_err(|error| match edits.len() {
            1 => error,
            _ => EditError::InList { number: index + 1, source: Box::new(error) },
        })
    })
}

fn replace_exact(original: &str, edit: &Edit) -> (String, usize) {
    let (text, old, new) = (with_lf(original), with_lf(&edit.old), with_lf(&edit.new));
    if old.is_empty() {
        return (original.to_owned(), 0);
    }
    let starts: Vec<usize> = text.match_indices(&old).map(|(start, _)| start).collect();
    (spliced(original, &starts, &old, &new), starts.len())
}

/// Matching is done with every line end as `\n`, since models neither see nor write `\r`.
fn apply_one(original: &str, edit: &Edit) -> Result<String, EditError> {
    let (text, old, new) = (with_lf(original), with_lf(&edit.old), with_lf(&edit.new));
    if old.is_empty() {
        return Err(EditError::Empty);
    }
    let (range, new) = match occurrences(&text, &old)[..] {
        [start] => (start..start + old.len(), new),
        [] => reindented(&text, &old, &new)?,
        ref starts => {
            return Err(EditError::Ambiguous(starts.iter().map(|&at| line_at(&text, at)).collect()));
        }
    };
    Ok(spliced(original, &[range.start], &text[range], &new))
}

/// Puts `new` for `old` at each of the `starts`, which are offsets in `with_lf(original)`.
fn spliced(original: &str, starts: &[usize], old: &str, new: &str) -> String {
    // Only what differs is replaced, so that lines quoted for context keep their own endings.
    let head = shared_len(old.chars(), new.chars());
    let tail = shared_len(old[head..].chars().rev(), new[head..].chars().rev());
    let pairs: Vec<usize> =
        original.match_indices("\r\n").enumerate().map(|(earlier, (at, _))| at - earlier).collect();
    let in_original = |offset: usize| offset + pairs.partition_point(|&pair| pair < offset);
    let last_ending = line_endings(original).last();

    let (mut result, mut copied) = (String::new(), 0);
    for at in starts {
        let (start, end) = (in_original(at + head), in_original(at + old.len() - tail));
        result.push_str(&original[copied..start]);
        let mut replaced_endings = line_endings(&original[start..end]);
        let nearby = || last_ending.map(|last| line_endings(&original[start..]).next().unwrap_or(last));
        for (index, line) in new[head..new.len() - tail].split('\n').enumerate() {
            if index > 0 {
                result.push_str(replaced_endings.next().or_else(nearby).unwrap_or("\n"));
            }
            result.push_str(line);
        }
        copied = end;
    }
    result + &original[copied..]
}

fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn line_endings(text: &str) -> impl Iterator<Item = &'static str> {
    text.match_indices(['\r', '\n']).filter_map(|(at, found)| match found {
        "\r" if text[at..].starts_with("\r\n") => Some("\r\n"),
        "\r" => Some("\r"),
        _ => (!text[..at].ends_with('\r')).then_some("\n"),
    })
}

/// Where `wanted` starts, overlaps included, up to one more than an error would quote.
fn occurrences(text: &str, wanted: &str) -> Vec<usize> {
    let next = |&last: &usize| {
        let from = text.ceil_char_boundary(last + 1);
        text[from..].find(wanted).map(|at| from + at)
    };
    std::iter::successors(text.find(wanted), next).take(QUOTED + 1).collect()
}

fn line_at(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count() + 1
}

fn shared_len(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
}

/// Finds `old` as whole lines that are all shifted by the same indentation, and shifts `new` alike.
fn reindented(text: &str, old: &str, new: &str) -> Result<(Range<usize>, String), EditError> {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let wanted: Vec<&str> = old.lines().collect();
    let alike = |window: &[&str]| window.iter().zip(&wanted).all(|(a, b)| a.trim() == b.trim());
    let windows = lines.windows(wanted.len()).enumerate();
    let starts: Vec<usize> = windows.filter(|(_, window)| alike(window)).map(|(index, _)| index).collect();
    let first = match starts[..] {
        _ if old.trim().is_empty() => return Err(EditError::Missing),
        [first] => first,
        [] => return Err(closest(&lines, &wanted)),
        _ => return Err(EditError::Ambiguous(starts.iter().map(|index| index + 1).collect())),
    };

    let found = &lines[first..first + wanted.len()];
    let (from, to) = (margin(&wanted), margin(found));
    let same_shape = found.iter().zip(&wanted).all(|(found, wanted)| {
        wanted.trim().is_empty() || found[to.len()..].trim_end() == wanted[from.len()..].trim_end()
    });
    let shifted: Option<Vec<String>> = new.split('\n').map(|line| shift(line, from, to)).collect();
    let shifted = match shifted {
        Some(shifted) if same_shape => shifted,
        _ => return Err(quote(&lines, first, wanted.len())),
    };

    let start: usize = lines[..first].iter().map(|line| line.len()).sum();
    let matched = found.concat();
    let kept_ending = usize::from(matched.ends_with('\n') && !old.ends_with('\n'));
    Ok((start..start + matched.len() - kept_ending, shifted.join("\n")))
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The indentation that all lines with text on them share.
fn margin<'a>(lines: &[&'a str]) -> &'a str {
    let indents = lines.iter().filter(|line| !line.trim().is_empty()).map(|line| indentation(line));
    indents.reduce(|a, b| &a[..shared_len(a.chars(), b.chars())]).unwrap_or("")
}

/// `None` if the line would have to go left of the edge, or would mix tabs with spaces.
fn shift(line: &str, from: &str, to: &str) -> Option<String> {
    if line.trim().is_empty() {
        return Some(line.to_owned());
    }
    let (indent, content) = line.split_at(indentation(line).len());
    let moved = match indent.strip_prefix(from) {
        Some(deeper) => format!("{to}{deeper}"),
        None => to.strip_suffix(from.strip_prefix(indent)?)?.to_owned(),
    };
    let mixed = |indent: &str| indent.contains(' ') && indent.contains('\t');
    (!mixed(&moved) || mixed(to) || mixed(indent)).then(|| moved + content)
}

fn closest(lines: &[&str], wanted: &[&str]) -> EditError {
    const LEAST_SIMILARITY: f64 = 0.4;
    let longest = wanted.iter().enumerate().max_by_key(|(_, line)| line.trim().len());
    let Some((above, anchor)) = longest else { return EditError::Missing };
    let scores = lines.iter().map(|line| strsim::sorensen_dice(clipped(line), clipped(anchor)));
    match scores.enumerate().rev().max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((index, score)) if score >= LEAST_SIMILARITY => {
            quote(lines, index.saturating_sub(above), wanted.len())
        }
        _ => EditError::Missing,
    }
}

fn quote(lines: &[&str], first: usize, count: usize) -> EditError {
    let quoted: Vec<&str> = lines[first..].iter().take(count.min(QUOTED)).map(|line| clipped(line)).collect();
    EditError::Inexact { line: first + 1, text: quoted.join("\n") }
}

fn clipped(line: &str) -> &str {
    line[..line.floor_char_boundary(300)].trim_end_matches('\n')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(text: &str, old: &str, new: &str) -> Result<String, EditError> {
        apply(text, &[Edit { old: old.into(), new: new.into() }])
    }

    #[test]
    fn new_lines_take_the_endings_around_them() {
        assert_eq!(edited("a\r\nb\r\n", "a\n", "a\nx\n").unwrap(), "a\r\nx\r\nb\r\n");
        assert_eq!(edited("a\r\nb\nc\rd", "a\nb\nc\nd", "a\nB\nC\nd").unwrap(), "a\r\nB\nC\rd");
        assert_eq!(edited("a\r\nb", "b", "b\nc").unwrap(), "a\r\nb\r\nc");
    }

    #[test]
    fn a_repeated_or_empty_old_text_is_refused() {
        assert_eq!(edited("x\ny\nx\n", "x", "z"), Err(EditError::Ambiguous(vec![1, 3])));
        assert_eq!(edited("aaa", "aa", "b"), Err(EditError::Ambiguous(vec![1, 1])));
        assert_eq!(edited("x", "", "z"), Err(EditError::Empty));
    }

    #[test]
    fn a_block_quoted_at_another_depth_keeps_its_shape() {
        let text = "def f():\n    if a:\n        b()\n    c()\n";
        let result = edited(text, "if a:\n    b()", "if a:\n    b()\nelse:\n    d()").unwrap();
        assert_eq!(result, "def f():\n    if a:\n        b()\n    else:\n        d()\n    c()\n");
    }

    #[test]
    fn a_block_of_another_shape_is_refused_with_the_real_text() {
        let refused = edited("if a:\n\tb()\n", "if a:\n    b()", "if a:\n    c()");
        assert_eq!(refused, Err(EditError::Inexact { line: 1, text: "if a:\n\tb()".into() }));
    }

    #[test]
    fn a_near_miss_shows_the_closest_line() {
        let refused = edited("first\ntimeout = 30\nlast\n", "timeout = 60", "timeout = 90");
        assert_eq!(refused, Err(EditError::Inexact { line: 2, text: "timeout = 30".into() }));
    }
}
