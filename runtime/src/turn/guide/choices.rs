//! The lists from which a small model picks an argument that it would otherwise invent.

use levpro_catalog::Choices;
use serde_json::Value;

use super::clues::{Clue, Clues, name_of, terms};
use super::matching::{is_telling, stems};

const MAX_COPIED_WORDS: usize = 20;

/// Where the lists come from.
pub(super) struct Sources<'a> {
    pub(super) clues: &'a Clues,
    pub(super) previous_result: &'a str,
}

/// Whether a step makes no sense when this list is empty. Of other lists, the model then writes its own value.
pub(super) fn is_essential(choices: &Choices) -> bool {
    matches!(choices, Choices::NamedFiles | Choices::LikelyFiles | Choices::NamedPaths | Choices::NewFiles)
}

/// Whether a step with this list makes use of the clue.
pub(super) fn uses(choices: &Choices, clue: Clue) -> bool {
    use Choices::*;
    match clue {
        _ if *choices == Request => true,
        Clue::File | Clue::FileInWords => matches!(choices, NamedFiles | LikelyFiles | NamedPaths | Patterns),
        Clue::Content => matches!(choices, NamedFiles | LikelyFiles),
        Clue::Folder => matches!(choices, Folders | NamedPaths | NewFiles),
        Clue::NewName => matches!(choices, NewFiles | Destinations | Patterns),
        Clue::FileType => matches!(choices, Patterns | NewFiles),
    }
}

impl Sources<'_> {
    pub(super) fn list(&self, choices: &Choices) -> Vec<Value> {
        let Clues { files, folders, matches, .. } = self.clues;
        let texts = match choices {
            Choices::Fixed(value) => return vec![value.clone()],
            Choices::NamedFiles if files.is_empty() && matches.is_close => matches.files.clone(),
            Choices::LikelyFiles if files.is_empty() => matches.files.clone(),
            Choices::NamedPaths if files.is_empty() => folders.clone(),
            Choices::NamedFiles | Choices::LikelyFiles | Choices::NamedPaths => files.clone(),
            Choices::Folders if folders.is_empty() => vec![".".to_owned()],
            Choices::Folders => folders.clone(),
            Choices::NewFiles => self.new_files(),
            Choices::Destinations => self.destinations(),
            Choices::Patterns => self.patterns(),
            Choices::Identifiers => self.identifiers(),
            Choices::Request => vec![self.clues.request.clone()],
            Choices::Quotes => self.quotes(),
            Choices::Ending => Vec::from_iter(self.ending().map(str::to_owned)),
            Choices::LongerEnding => self.copied_additions(),
            Choices::StartsWith(_) | Choices::StartsByFile(_) => Vec::new(),
        };
        texts.into_iter().map(Value::from).collect()
    }

    /// How the value must begin, where there is no list to choose from.
    pub(super) fn start(&self, choices: &Choices) -> Option<String> {
        match choices {
            Choices::StartsWith(start) => Some(start.clone()),
            Choices::StartsByFile(starts) => {
                let file = self.clues.files.first().map_or("", String::as_str);
                let start =
                    file.rsplit_once('.').and_then(|(_, extension)| starts.get(&extension.to_lowercase()));
                Some(start.or(starts.get(""))?.replace("{file}", &Value::from(file).to_string()))
            }
            Choices::LongerEnding => self.ending().map(|ending| format!("{ending}\n")),
            _ => None,
        }
    }

    /// Outside the Latin script a small model garbles what it means to copy, so it picks a run of the
    /// request's words. Its shortest words, the prepositions, neither start nor end one.
    fn copied_additions(&self) -> Vec<String> {
        let words = &self.clues.subject;
        let is_latin = words.iter().flat_map(|word| word.chars()).all(|letter| letter < '\u{370}');
        let Some(start) = self.start(&Choices::LongerEnding).filter(|_| !is_latin) else { return Vec::new() };
        let is_edge = |word: &String| is_telling(&word.to_lowercase()) || word.contains(char::is_numeric);
        let runs = (1..=words.len().min(MAX_COPIED_WORDS)).flat_map(|length| words.windows(length));
        let runs = runs.filter(|run| is_edge(&run[0]) && is_edge(&run[run.len() - 1]));
        runs.map(|run| format!("{start}{}", run.join(" "))).collect()
    }

    fn new_files(&self) -> Vec<String> {
        let Clues { new_names, folders, .. } = self.clues;
        let place = |name: &String| match folders.first() {
            Some(folder) if !name.contains('/') => format!("{folder}/{name}"),
            _ => name.clone(),
        };
        new_names.iter().map(place).collect()
    }

    fn destinations(&self) -> Vec<String> {
        let Clues { files, folders, new_names, .. } = self.clues;
        let Some(source) = files.first() else { return Vec::new() };
        let home = source.rsplit_once('/').map(|(folder, _)| folder);
        let mut targets: Vec<_> =
            folders.iter().map(String::as_str).filter(|folder| Some(*folder) != home).map(Some).collect();
        if targets.is_empty() && !new_names.is_empty() {
            targets.push(home);
        }
        let name = new_names.last().map_or(name_of(source), String::as_str);
        let place = |folder: Option<&str>| match folder {
            Some(folder) if !name.contains('/') => format!("{folder}/{name}"),
            _ => name.to_owned(),
        };
        targets.into_iter().map(place).collect()
    }

    /// The most exact kind of mention wins.
    fn patterns(&self) -> Vec<String> {
        let Clues { files, new_names, file_types, matches, .. } = self.clues;
        let names = |paths: &[String]| paths.iter().map(|path| escape_glob(name_of(path))).collect();
        let by_type = file_types.iter().map(|extension| format!("*.{extension}")).collect();
        let lists: [Vec<String>; 4] = [names(files), names(new_names), by_type, names(&matches.files)];
        lists.into_iter().find(|list| !list.is_empty()).unwrap_or_default()
    }

    fn identifiers(&self) -> Vec<String> {
        let request = self.clues.request.as_str();
        let words = || request.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let is_code = |word: &&str| {
            word.contains('_')
                || word.chars().skip(1).any(char::is_uppercase)
                || [format!("`{word}"), format!("{word}(")].iter().any(|marked| request.contains(marked))
        };
        let words = || words().filter(|word| !word.is_empty());
        let is_any_code = words().any(|word| is_code(&word));
        words().filter(|word| !is_any_code || is_code(word)).map(str::to_owned).collect()
    }

    /// The lines that have most in common with the request. A setting's name alone is not offered, since
    /// it is the value beside it that is meant.
    fn quotes(&self) -> Vec<String> {
        let (request, text) = (self.clues.subject.join(" "), self.previous_result);
        let wanted: Vec<_> = stems(&request).collect();
        let shared = |line: &str| stems(line).filter(|stem| wanted.contains(stem)).count();
        let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
        let most = lines().map(shared).max();
        let is_value = |term: &&str| {
            let mut after = text.match_indices(term).map(|(at, _)| &text[at + term.len()..]);
            terms(text).any(|word| word == *term)
                && after
                    .next()
                    .is_some_and(|rest| !rest.trim_start_matches([' ', '"']).starts_with([':', '=']))
                && after.next().is_none()
        };
        let closest_lines = lines().filter(|line| Some(shared(line)) == most);
        closest_lines.chain(terms(&request).filter(is_value)).map(str::to_owned).collect()
    }

    /// As few whole lines as stand only once in the text.
    fn ending(&self) -> Option<&str> {
        let text = self.previous_result.trim_end();
        let starts = text.rmatch_indices('\n').map(|(at, _)| at + 1).chain([0]);
        let mut endings = starts.map(|start| &text[start..]);
        endings
            .find(|ending| text.find(ending) == Some(text.len() - ending.len()))
            .filter(|_| !text.is_empty())
    }
}

fn escape_glob(name: &str) -> String {
    name.replace(['*', '[', ']', '{', '}', '\\'], "?")
}
