//! The second document of a question that needs two. A small model cannot drive its own searches, so the host looks once more.

use std::collections::HashSet;

use levpro_search::listing::title;
use levpro_search::words::{Query, Term, stems};

/// What a passage must add to the first, as a share of the question.
const MIN_GAIN: f32 = 0.25;
/// For a file whose title the first passage has, and for a passage that shares a name with it.
const TITLE_GAIN: f32 = 0.3;
const NAME_GAIN: f32 = 0.15;
/// Fewer capitalised words in common are chance.
const MIN_SHARED_NAMES: usize = 2;

/// What the question still lacks after a first text, and the names by which that text may lead on.
pub(super) struct Hop<'a> {
    query: &'a Query,
    first: &'a str,
    names: HashSet<String>,
}

impl<'a> Hop<'a> {
    pub(super) fn after(first: &'a str, query: &'a Query) -> Self {
        let asked = HashSet::<&str>::from_iter(query.terms.iter().map(|term| term.stem.as_str()));
        let words = Vec::from_iter(first.split_whitespace());
        let within_sentences =
            words.windows(2).filter(|pair| !pair[0].ends_with(['.', '!', '?'])).map(|pair| pair[1]);
        let names = within_sentences.filter(|word| word.starts_with(char::is_uppercase)).flat_map(stems);
        Self { query, first, names: names.filter(|name| !asked.contains(name.as_str())).collect() }
    }

    /// How much a passage would add. `None` if too little.
    pub(super) fn gain(&self, path: &str, passage: &str) -> Option<f32> {
        let own = format!("{} {passage}", title(path));
        let new = self.query.coverage(&format!("{} {own}", self.first)) - self.query.coverage(self.first);
        let title = Vec::from_iter(stems(title(path).split(" (").next().unwrap_or_default()));
        let link = if !title.is_empty() && title.iter().all(|stem| self.names.contains(stem)) {
            TITLE_GAIN
        } else if HashSet::<String>::from_iter(stems(passage)).intersection(&self.names).count()
            >= MIN_SHARED_NAMES
        {
            NAME_GAIN
        } else {
            0.0
        };
        Some(new + link).filter(|gain| *gain >= MIN_GAIN)
    }

    /// For finding the best sentences of that passage.
    pub(super) fn query(&self) -> Query {
        let mut query = self.query.without(self.first);
        let term =
            |stem: &String| Term { stem: stem.clone(), weight: 1.0, is_earlier: true, is_in_folder: true };
        query.terms.extend(self.names.iter().map(term));
        query
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_passage_counts_by_what_it_adds_and_by_the_names_that_lead_to_it() {
        let lease = "The lease of the boathouse was signed by Ada Holt.";
        let query = Query::among("phone of whoever signed the boathouse lease", [lease, "phone", "phone"]);
        let hop = Hop::after(lease, &query);
        assert!(
            hop.gain("people.txt", "Ada Holt, phone 555-0101")
                > hop.gain("shops.txt", "Bakery, phone 555-0102")
        );
        assert!(hop.gain("Ada Holt.md", "Born in Oban.").is_some());
        assert_eq!(hop.gain("copy.txt", "The boathouse lease was signed."), None);
    }
}
