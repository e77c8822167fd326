//! `levpro index` and `levpro search`.

use std::io::{self, IsTerminal, stderr};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use levpro_runtime::{DataFolder, Error, ErrorKind, IndexProgress, IndexStage};
use levpro_search::{Found, Searcher, listing};
use serde_json::json;

use super::Status;
use super::terminal::{note, say};

const REPORT_INTERVAL: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub(super) struct IndexArgs {
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Make no vectors, even if the embedder is installed
    #[arg(long)]
    words_only: bool,
    /// Print progress as JSON lines
    #[arg(long)]
    json: bool,
    /// A file to read before the others
    #[arg(long, hide = true)]
    first: Vec<String>,
    #[arg(long, hide = true, default_value_t = listing::MAX_ENTRIES)]
    max_entries: usize,
    /// The most seconds to spend on scans and pictures
    #[arg(long, hide = true)]
    recognise_for: Option<u64>,
}

#[derive(clap::Args)]
pub(super) struct SearchArgs {
    /// With -, each line of standard input is a query
    query: String,
    /// The folder to search
    #[arg(long, value_name = "DIR", default_value = ".")]
    workspace: PathBuf,
    /// Print a line of JSON for each query
    #[arg(long)]
    json: bool,
    /// The most passages to print for a query
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    limit: u16,
}

pub(super) fn index(args: &IndexArgs) -> Result<Status, Error> {
    let mut searcher = open(&args.folder)?;
    let listing = searcher.list(args.max_entries);
    let gaps = searcher.guarded(|searcher| {
        searcher.update(&listing, &args.first, progress(IndexStage::Words, args.json))?;
        searcher.recognise(&listing, &args.first, args.recognise_for.map(std::time::Duration::from_secs))?;
        if !args.words_only {
            searcher.embed_all(progress(IndexStage::Vectors, args.json))?;
        }
        searcher.gaps(&listing)
    });
    for gap in gaps.map_err(failure)? {
        note(format!("note: {gap}"));
    }
    if !args.words_only && !searcher.has_embedder() {
        note(
            "note: Only words are indexed. To search by meaning, run `levpro models pull granite-embedding-97m`.",
        );
    }
    let count = listing.files.len();
    say(if args.json {
        json!({ "stage": "done", "files": count }).to_string()
    } else {
        format!("Files in the index: {count}")
    });
    Ok(Status::Done)
}

pub(super) fn search(args: &SearchArgs) -> Result<Status, Error> {
    let mut searcher = open(&args.workspace)?;
    let mut answer = |query: &str| {
        let found = searcher.guarded(|searcher| searcher.search(query, args.limit.into(), None));
        found.map(|found| show(&found, args.json)).map_err(failure)
    };
    if args.query == "-" {
        for line in io::stdin().lines() {
            answer(&line.map_err(|error| {
                ErrorKind::BadRequest.because(format!("A query cannot be read: {error}. Give them in UTF-8."))
            })?)?;
        }
    } else {
        answer(&args.query)?;
    }
    Ok(Status::Done)
}

fn open(folder: &Path) -> Result<Searcher, Error> {
    Searcher::open(&DataFolder::locate()?, folder, &super::executable()?).map_err(failure)
}

fn show(found: &Found, as_json: bool) {
    if as_json {
        return say(json!(found));
    }
    if found.hits.is_empty() {
        note("Nothing was found.");
    }
    for hit in &found.hits {
        say(format!("{hit}\n"));
    }
    for gap in &found.notes {
        note(format!("note: {gap}"));
    }
}

fn progress(stage: IndexStage, as_json: bool) -> impl FnMut(usize, usize) -> bool {
    let bar =
        if as_json || !stderr().is_terminal() { ProgressBar::hidden() } else { ProgressBar::no_length() };
    let mut reported = Instant::now();
    move |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        if as_json && reported.elapsed() >= REPORT_INTERVAL {
            reported = Instant::now();
            say(json!(IndexProgress { stage, done, total }));
        }
        true
    }
}

fn failure(error: levpro_search::Error) -> Error {
    ErrorKind::Storage.caused_by(error)
}
