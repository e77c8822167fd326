//! Finds how Latin letters spell a name that a request gives in Cyrillic. The embedder knows only famous ones.

use crate::words::{is_cyrillic, stems};

/// A shorter name is like too many words.
const MIN_LETTERS: usize = 4;
const MIN_SIMILARITY: f64 = 0.75;
/// Spellings of one sound, and the one that stands for them. The order matters.
const SOUNDS: [(&str, &str); 11] = [
    ("'", ""),
    ("dzh", "j"),
    ("kh", "h"),
    ("ph", "f"),
    ("th", "t"),
    ("c", "k"),
    ("q", "k"),
    ("w", "v"),
    ("x", "ks"),
    ("y", "i"),
    ("z", "s"),
];

/// The stems of the capitalised Cyrillic words.
pub(crate) fn in_request(request: &str) -> impl Iterator<Item = String> {
    // Any word has a capital at the start of a sentence. One or two words are no sentence.
    let is_sentence = request.split_whitespace().nth(2).is_some();
    request
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .skip(usize::from(is_sentence))
        .filter(|word| word.starts_with(|letter: char| letter.is_uppercase() && is_cyrillic(letter)))
        .flat_map(stems)
        .filter(|stem| stem.chars().count() >= MIN_LETTERS)
}

/// Latin stems, each with its sound.
pub(crate) struct Spellings(Vec<(String, String)>);

impl Spellings {
    pub(crate) fn new(stems: Vec<String>) -> Self {
        Self(stems.into_iter().map(|stem| (sound(&stem), stem)).collect())
    }

    /// The stem that sounds most like `name`, if any is near enough.
    pub(crate) fn of(&self, name: &str) -> Option<&str> {
        let wanted = sound(name);
        self.0
            .iter()
            .filter(|(sound, _)| sound.chars().next() == wanted.chars().next())
            .map(|(sound, stem)| (strsim::normalized_levenshtein(sound, &wanted), stem))
            .filter(|(similarity, _)| *similarity >= MIN_SIMILARITY)
            .max_by(|(one, _), (other, _)| one.total_cmp(other))
            .map(|(_, stem)| stem.as_str())
    }
}

fn sound(stem: &str) -> String {
    let latin = SOUNDS.iter().fold(deunicode::deunicode(stem), |word, (from, to)| word.replace(from, to));
    let mut letters: Vec<char> = latin.chars().collect();
    letters.dedup();
    letters.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use crate::Index;
    use crate::listing::File;

    #[test]
    fn a_name_in_russian_finds_its_latin_spelling_unless_the_folder_has_the_russian() {
        let index = Index::open(":memory:".as_ref()).unwrap();
        for (path, text) in [
            ("one", "Mr Smith signed the lease."),
            ("two", "Johnson paid the deposit."),
            ("three", "Petrov called about the most recent bill."),
            ("four", "Петров звонил."),
        ] {
            index.put(&File { path: path.into(), size: 1, modified: 1 }, Ok(text), 0).unwrap();
        }
        let found = |request| -> Vec<String> {
            let hits = index.search(&index.query(request, "").unwrap(), 5).unwrap();
            hits.into_iter().map(|hit| hit.path).collect()
        };
        assert_eq!(found("Что подписал Смит?"), ["one"]);
        assert_eq!(found("Сколько получено от Джонсона?"), ["two"]);
        assert_eq!(found("Чего хотел Петров?"), ["four"]);
        assert_eq!(found("Смит"), ["one"]);
        assert!(found("Мост строил Сидоров? Где мост?").is_empty());
    }
}
