//! Ranks passages by words and meaning together.

use std::collections::HashMap;

use rusqlite::Result;

use crate::embedder::Vector;
use crate::{Hit, Index};

/// The rest is BM25's. Each is first scaled to 0..1.
const MEANING_WEIGHT: f32 = 0.7;

/// The index's vectors in memory, by the digest of their text. Scanning 100,000 takes a few milliseconds.
#[derive(Default)]
pub(crate) struct Vectors {
    all: HashMap<i64, Vector>,
    sum: Vec<f32>,
    last_id: i64,
}

impl Vectors {
    /// Reads those that were added since the last time.
    pub(crate) fn refresh(&mut self, index: &Index) -> Result<()> {
        index.vectors_after(self.last_id, |id, digest, vector| {
            self.last_id = id;
            self.sum.resize(vector.units().len(), 0.0);
            for (sum, value) in self.sum.iter_mut().zip(vector.units()) {
                *sum += value;
            }
            self.all.insert(digest, vector);
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Adds the passages that are nearest to `question` to the `hits` of its words, and keeps the best.
    pub(crate) fn rerank(
        &self,
        index: &Index,
        question: &Vector,
        foreign_share: f32,
        mut hits: Vec<Hit>,
        limit: usize,
    ) -> Result<Vec<Hit>> {
        // Across languages, a passage that is like all the others is near to any question. So their mean is taken off.
        let distinct = question.minus(self.sum.iter().map(|sum| foreign_share * sum / self.all.len() as f32));
        let mut cosines: Vec<(f32, i64)> =
            self.all.iter().map(|(digest, vector)| (distinct.cosine(vector), *digest)).collect();
        let (low, high) =
            cosines.iter().fold((1.0, -1.0), |(low, high), (cosine, _)| (cosine.min(low), cosine.max(high)));
        if cosines.len() > limit {
            cosines.select_nth_unstable_by(limit, |(one, _), (other, _)| other.total_cmp(one));
            cosines.truncate(limit);
        }
        for (_, digest) in cosines {
            if hits.iter().all(|hit| hit.digest != digest) {
                hits.extend(index.passages_with(digest, limit)?);
            }
        }
        let best_words = hits.iter().map(|hit| hit.score).fold(f32::MIN_POSITIVE, f32::max);
        for hit in &mut hits {
            let words = hit.score / best_words;
            let vector = self.all.get(&hit.digest);
            hit.cosine = vector.map(|vector| question.cosine(vector));
            // A passage that has no vector yet must not lose for that.
            let meaning = vector
                .filter(|_| high > low)
                .map_or(words, |vector| (distinct.cosine(vector) - low) / (high - low));
            hit.score = MEANING_WEIGHT * meaning + (1.0 - MEANING_WEIGHT) * words;
        }
        hits.sort_by(|one, other| other.score.total_cmp(&one.score).then_with(|| one.path.cmp(&other.path)));
        hits.truncate(limit);
        Ok(hits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::listing::File;

    #[test]
    fn meaning_finds_what_words_miss_and_a_passage_without_a_vector_keeps_its_place() {
        let index = Index::open(":memory:".as_ref()).unwrap();
        let add = |path: &str, text| {
            index.put(&File { path: path.into(), size: 1, modified: 1 }, Ok(text), 0).unwrap()
        };
        add("ru", "Аренда растёт");
        add("other", "Soup is served");
        for digest in index.unembedded().unwrap() {
            let is_russian = index.passages_with(digest, 1).unwrap()[0].path == "ru";
            index
                .put_vector(digest, &Vector::from_floats(if is_russian { &[1.0, 0.1] } else { &[0.1, 1.0] }))
                .unwrap();
        }
        add("new", "The rent is going up");
        let mut vectors = Vectors::default();
        vectors.refresh(&index).unwrap();
        let by_words = index.search(&index.query("rent", "").unwrap(), 5).unwrap();
        let hits = vectors.rerank(&index, &Vector::from_floats(&[1.0, 0.0]), 0.5, by_words, 5).unwrap();
        assert_eq!(hits.iter().map(|hit| hit.path.as_str()).collect::<Vec<_>>(), ["new", "ru", "other"]);
    }
}
