//! Chooses what a model is shown of the folder with one message.

use std::collections::{HashMap, HashSet};

use levpro_prompts::hints;

use super::hop::Hop;
use super::link::{self, Line, Link};
use super::map::{self, View};
use super::mentions::Mentions;
use crate::{FolderContext, Source};
use levpro_search::excerpt::{self, Spans};
use levpro_search::listing::{Kind, Listing};
use levpro_search::words::{Query, tokens_in};
use levpro_search::{Error, Hit, Searcher};

const CANDIDATES: usize = 30;
const MAX_FILES: usize = 4;
/// A passage that holds less of the request is about something else.
const MIN_COVERAGE: f32 = 0.2;
/// A few sentences, which is all that most answers take.
const WINDOW_TOKENS: usize = 100;
/// Most questions that the folder cannot answer find no window this good, and nearly all others do.
const FAIR_COVERAGE: f32 = 0.25;
/// A window this good nearly always holds the answer, so more text would only be a wait.
const SURE_COVERAGE: f32 = 0.6;
/// Passages that score under this share of the best one only distract.
const MIN_RELATIVE_SCORE: f32 = 0.5;
const MIN_RELATIVE_SCORE_FOR_FACT: f32 = 0.75;
/// The embedder gives even unrelated texts a high cosine.
const UNRELATED_COSINE: f32 = 0.82;
const SAME_COSINE: f32 = 0.94;
/// For the second document of a question that needs two.
const HOP_TOKENS: usize = 160;
const MAX_LINKED_FROM: usize = 3;
/// No sentence fits in fewer tokens.
const MIN_PASSAGE_TOKENS: usize = 40;

/// Tokens for each part of the context.
#[derive(Clone, Copy, Default)]
pub(crate) struct Budget {
    pub(crate) map: usize,
    /// Shared by the files that are shown.
    pub(crate) files: usize,
    pub(crate) passages: usize,
}

/// What a message needs.
#[derive(Clone, Default)]
pub(crate) struct Needs {
    pub(crate) budget: Budget,
    pub(crate) view: View,
    /// Shown as if the message named them.
    pub(crate) files: Vec<String>,
    /// A long file is shown by its gist, and not by the parts that match the message.
    pub(crate) wants_gist: bool,
    /// The answer should stand in a passage, so the model is told if none fits.
    pub(crate) seeks_fact: bool,
}

pub(super) struct Passage {
    hit: Hit,
    score: f32,
    coverage: f32,
}

/// One message's view of the index.
pub(super) struct Search {
    pub(super) query: Query,
    passages: Vec<Passage>,
    /// Of the files that have a passage.
    texts: HashMap<String, String>,
    link: Option<Link>,
}

impl Search {
    /// The index finds the candidates. Those whose matching words stand close together then come first.
    pub(super) fn run(
        searcher: &mut Searcher,
        request: &str,
        earlier: &str,
        stale: &HashSet<&str>,
    ) -> Result<Self, Error> {
        let query = searcher.index.query(request, earlier)?;
        let (hits, failure) = searcher.rank(request, &query, CANDIDATES)?;
        if let Some(error) = failure {
            tracing::warn!("{error}");
        }
        let index = &searcher.index;
        let best = hits.first().map_or(1.0, |hit| hit.score.max(f32::MIN_POSITIVE));
        let mut search = Self { query, passages: Vec::new(), texts: HashMap::new(), link: None };
        for hit in hits.into_iter().filter(|hit| !stale.contains(hit.path.as_str())) {
            if !search.texts.contains_key(&hit.path) {
                let text = index.content(&hit.path)?.and_then(Result::ok).unwrap_or_default();
                search.texts.insert(hit.path.clone(), text);
            }
            let text = &search.texts[&hit.path];
            // Another process may have indexed a newer text since the search.
            let Some(words) = text.get(hit.span.clone()) else { continue };
            let pool = &text[excerpt::focus(text, hit.span.clone(), &search.query, 60)];
            let coverage = search.query.coverage(&format!("{} {words}", hit.path)).max(meaning_fit(&hit));
            let score = hit.score / best + search.query.coverage(pool);
            search.passages.push(Passage { hit, score, coverage });
        }
        search.passages.sort_by(|one, other| other.score.total_cmp(&one.score));
        for Passage { hit, .. } in search.passages.iter().take(MAX_LINKED_FROM) {
            if search.link.is_none() && Kind::of(&hit.path) != Kind::Table {
                search.link = link::find(searcher, &search.query, &hit.path, &search.texts[&hit.path])?;
            }
        }
        Ok(search)
    }

    pub(super) fn best(&self) -> Option<(&str, f32)> {
        self.passages.first().map(|passage| (passage.hit.path.as_str(), passage.coverage))
    }

    /// The most of the request that a few sentences of one of the best passages hold, with their file's name.
    pub(super) fn best_window(&self) -> f32 {
        let coverage = |Passage { hit, .. }: &Passage| {
            let text = &self.texts[&hit.path];
            let window = &text[excerpt::focus(text, hit.span.clone(), &self.query, WINDOW_TOKENS)];
            self.query.coverage(&format!("{} {window}", hit.path)).max(meaning_fit(hit))
        };
        self.passages.iter().take(3).map(coverage).fold(0.0, f32::max)
    }

    /// Files by how well their names and their best passages fit the request.
    pub(super) fn likely_files<'a>(&self, listing: &'a Listing, mentions: &Mentions) -> Vec<(&'a str, f32)> {
        let score = |path: &str| {
            let passage = self.passages.iter().find(|passage| passage.hit.path == path);
            let described = if mentions.described.iter().any(|named| named == path) { 0.3 } else { 0.0 };
            described + self.query.coverage(path) + passage.map_or(0.0, |passage| passage.coverage)
        };
        let mut ranked: Vec<_> = listing.paths().map(|path| (path, score(path))).collect();
        ranked.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        ranked
    }
}

/// Stands in for coverage where the words differ, as across languages. It is never sure, since a passage on the
/// same subject is near too.
fn meaning_fit(hit: &Hit) -> f32 {
    hit.cosine.map_or(0.0, |cosine| {
        ((cosine - UNRELATED_COSINE) / (SAME_COSINE - UNRELATED_COSINE)).clamp(0.0, 0.45)
    })
}

/// The list's one entry takes the place of any more of that list.
fn follow(Link { from, to }: &Link, passages: &mut Vec<(String, Source)>) {
    let shown = |Line { path, number, text }: &Line| {
        (hints::excerpt(path, text), Source { path: path.clone(), line: *number, is_whole: false })
    };
    passages.retain(|(_, source)| source.path != to.path);
    if !passages.iter().any(|(block, _)| block.contains(&from.text)) {
        passages.insert(0, shown(from));
    }
    passages.insert(0, shown(to));
}

pub(super) struct Gatherer<'a> {
    pub(super) request: &'a str,
    pub(super) listing: &'a Listing,
    pub(super) mentions: &'a Mentions,
    pub(super) search: &'a Search,
    pub(super) content: &'a dyn Fn(&str) -> Result<String, String>,
}

impl Gatherer<'_> {
    pub(super) fn gather(&self, needs: &Needs) -> FolderContext {
        let mut blocks = Vec::new();
        let mut sources = Vec::new();
        let best_window = self.search.best_window();
        let is_found = best_window >= FAIR_COVERAGE;
        if needs.budget.map > 0 && !(needs.seeks_fact && is_found) {
            let map = map::draw(self.listing, self.request, self.mentions, needs.view, needs.budget.map);
            if !map.is_empty() {
                blocks.push(hints::folder_map(&map));
            }
        }
        let mut files: Vec<&String> = Vec::new();
        for path in self.mentions.files.iter().chain(&needs.files) {
            if needs.budget.files > 0 && Kind::of(path) != Kind::Binary && !files.contains(&path) {
                files.push(path);
            }
        }
        files.truncate(MAX_FILES);
        let mut left = needs.budget.files;
        for (done, path) in files.iter().enumerate() {
            let (block, source) = self.file(path, needs, left / (files.len() - done));
            left = left.saturating_sub(tokens_in(&block));
            blocks.push(block);
            sources.push(source);
        }
        let mut budget = needs.budget.passages;
        if needs.seeks_fact && best_window >= SURE_COVERAGE {
            budget = budget.min(WINDOW_TOKENS * 5 / 3);
        }
        let least = if needs.seeks_fact { MIN_RELATIVE_SCORE_FOR_FACT } else { MIN_RELATIVE_SCORE };
        let mut passages = self.passages(&files, budget, least);
        let is_asked = needs.seeks_fact || matches!(needs.view, View::Wide);
        if let Some(link) = self.search.link.as_ref().filter(|_| is_asked && is_found && files.is_empty()) {
            follow(link, &mut passages);
        } else if needs.seeks_fact && is_found {
            let first = if files.is_empty() {
                passages.first().map(|(block, _)| block.clone())
            } else {
                Some(blocks.join("\n"))
            };
            let shown = Vec::from_iter(
                sources.iter().chain(passages.iter().map(|(_, source)| source)).map(|it| &it.path),
            );
            let second = self.second_document(&first.unwrap_or_default(), &shown);
            passages.splice(passages.len().min(1)..passages.len().min(1), second);
        }
        // The best passage comes last, nearest to the question.
        for (block, source) in passages.into_iter().rev() {
            blocks.push(block);
            sources.insert(files.len(), source);
        }
        if needs.seeks_fact && files.is_empty() && !is_found {
            blocks.push(hints::POOR_MATCH.to_owned());
        }
        FolderContext { text: blocks.join("\n"), sources }
    }

    fn file(&self, path: &str, needs: &Needs, budget: usize) -> (String, Source) {
        let source = |line, is_whole| Source { path: path.to_owned(), line, is_whole };
        let text = match (self.content)(path) {
            Ok(text) => text,
            Err(error) => return (hints::unreadable_file(path, &error), source(1, false)),
        };
        let is_cut = self.listing.files.iter().any(|file| file.path == path && file.is_read_in_part());
        if !is_cut && tokens_in(&text) <= budget {
            return (hints::file(path, &text.replace("\r\n", "\n")), source(1, true));
        }
        let query = self.search.query.without(path);
        let spans: Spans = match Kind::of(path) {
            Kind::Table => excerpt::rows(&text, &query, budget),
            _ if needs.wants_gist => excerpt::gist(&text, budget),
            _ => excerpt::relevant(&text, &query, budget),
        };
        (hints::excerpt(path, &excerpt::join(&text, &spans)), source(1, false))
    }

    /// The passage that adds most to `first`, unless its file is shown already.
    fn second_document(&self, first: &str, shown: &[&String]) -> Option<(String, Source)> {
        let Search { query, passages, texts, .. } = self.search;
        let hop = Hop::after(first, query);
        let gains = passages.iter().filter_map(|Passage { hit, .. }| {
            Some((hop.gain(&hit.path, &texts[&hit.path][hit.span.clone()])?, hit))
        });
        let (_, hit) = gains.max_by(|(one, _), (other, _)| one.total_cmp(other))?;
        if shown.contains(&&hit.path) {
            return None;
        }
        Some(self.passage(hit, &hop.query(), HOP_TOKENS).1)
    }

    /// The best sentences of a hit, and the same as the model is shown them.
    fn passage(&self, hit: &Hit, query: &Query, budget: usize) -> (String, (String, Source)) {
        let text = &self.search.texts[&hit.path];
        let mut spans = vec![excerpt::focus(text, hit.span.clone(), query, budget)];
        let start = spans[0].start;
        // Rows mean nothing without their header.
        if Kind::of(&hit.path) == Kind::Table
            && let Some(header_end) = text[..start].find('\n')
        {
            spans.insert(0, 0..text.floor_char_boundary(header_end.min(300)));
        }
        let words = excerpt::join(text, &spans);
        let source =
            Source { path: hit.path.clone(), line: text[..start].matches('\n').count() + 1, is_whole: false };
        let block = hints::excerpt(&hit.path, &words);
        (words, (block, source))
    }

    /// The best first, down to `least` of its score. Each gets three fifths of the budget that is left.
    fn passages(&self, shown: &[&String], mut budget: usize, least: f32) -> Vec<(String, Source)> {
        let Search { query, passages, .. } = self.search;
        let least = passages.first().map_or(0.0, |best| best.score * least);
        let mut found = Vec::new();
        let mut seen = HashSet::new();
        for Passage { hit, score, coverage } in passages {
            if *score < least
                || *coverage < MIN_COVERAGE
                || shown.contains(&&hit.path)
                || budget < MIN_PASSAGE_TOKENS
            {
                continue;
            }
            let (words, (block, source)) = self.passage(hit, query, (budget * 3 / 5).max(MIN_PASSAGE_TOKENS));
            // Copies of a file would otherwise take every place.
            if (found.is_empty() || tokens_in(&words) <= budget) && seen.insert(words) {
                budget = budget.saturating_sub(tokens_in(&block));
                found.push((block, source));
            }
        }
        found
    }
}
