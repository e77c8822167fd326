//! Moves some of the files that were just moved back to where they lay.

use levpro_prompts::lead::Relation;
use levpro_search::listing::title;

use super::arrange;
use crate::changes::{self, Change, FreePaths, Move};
use crate::context::{Context, Stop};
use crate::words::Words;
use crate::{Job, subject};

pub(crate) async fn run(cx: &mut Context<'_>) -> Result<(), Stop> {
    cx.relate(Relation::Correction);
    let earlier = cx.previous.filter(|job| !job.moves.is_empty()).ok_or(Stop::Passed)?;
    // What is left of it is still the job, for the next message.
    cx.job = Job { folders: Default::default(), ..earlier.clone() };
    let picked = picked(cx, &earlier.moves).await;
    if picked.is_empty() {
        return Err(Stop::Declined(t!(cx.language, "which-to-put-back")));
    }
    let mut free = FreePaths::default();
    let back = picked.iter().map(|moved| Move { from: moved.to.clone(), to: free.take(cx, &moved.from) });
    let back = Vec::from_iter(back.map(Change::Move));
    let made = changes::apply(cx, back).await?;
    changes::remove_emptied_folders(cx);
    arrange::report(cx, &made, false);
    let stays = |moved: &&Move| made.iter().all(|change| change.path() != moved.to);
    cx.job.moves = earlier.moves.iter().filter(stays).cloned().collect();
    cx.job.listed = cx.job.moves.iter().map(|moved| moved.to.clone()).collect();
    Ok(())
}

/// Those that the message names, or else those that have most of its words. None, if all have as many.
async fn picked<'a>(cx: &mut Context<'_>, moves: &'a [Move]) -> Vec<&'a Move> {
    let named = Vec::from_iter(moves.iter().filter(|moved| cx.scene.named.contains(&moved.to)));
    if !named.is_empty() {
        return named;
    }
    let (said, mut counts) = (subject::topic_words(cx.scene), Vec::new());
    for Move { from, to } in moves {
        let whole = cx.host.read(to).await.unwrap_or_default();
        counts.push(said.among(&Words::of(&format!("{} {} {whole}", title(from), title(to)))).len());
    }
    let most = counts.iter().max().filter(|most| counts.iter().any(|count| count < most));
    moves.iter().zip(&counts).filter(|(_, count)| Some(*count) == most).map(|(moved, _)| moved).collect()
}
