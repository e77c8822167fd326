//! A search over 100,000 messages, from the command to its results.

use std::path::Path;
use std::sync::mpsc;
use std::time::Instant;

use levpro_runtime::{Command, DataFolder, Event, Options, Response, Runtime};
use rusqlite::{Connection, params};

use crate::{Outcome, Report, milliseconds, percentile};

const CHATS: u32 = 2000;
const TURNS_PER_CHAT: u32 = 25;
const WORDS_PER_TURN: u32 = 120;
const VOCABULARY: f64 = 50_000.0;

/// Made of syllables, so that words share their beginnings. Every other one is Cyrillic.
fn word(rank: u32) -> String {
    const LATIN: [&str; 12] = ["ta", "re", "mi", "so", "lu", "ka", "ne", "di", "po", "vu", "ga", "be"];
    const CYRILLIC: [&str; 12] = ["та", "ре", "ми", "со", "лу", "ка", "не", "ди", "по", "ву", "га", "бе"];
    let syllables = if rank.is_multiple_of(2) { CYRILLIC } else { LATIN };
    let digits = std::iter::successors(Some(rank / 2), |rest| Some(rest / 12).filter(|rest| *rest > 0));
    digits.map(|rest| syllables[rest as usize % 12]).collect()
}

/// Writes the store's tables itself: fifty thousand turns through a model would take hours.
fn fill(path: &Path) -> Outcome<()> {
    let mut connection = Connection::open(path)?;
    let db = connection.transaction()?;
    let mut position = 0.0;
    for chat in 0..CHATS {
        let turn_id = |turn: u32| format!("{chat}-{turn}");
        db.execute(
            "INSERT INTO chats (id, title, options, last_turn, updated_at) VALUES (?1, ?2, '{}', ?3, ?4)",
            params![chat.to_string(), format!("Chat {chat}"), turn_id(TURNS_PER_CHAT - 1), chat],
        )?;
        for turn in 0..TURNS_PER_CHAT {
            // Steps of the golden ratio spread evenly, and the power makes that Zipf's law.
            let words = (0..WORDS_PER_TURN).map(|_| {
                position = (position + 0.618_033_988_749_895_f64).fract();
                word(VOCABULARY.powf(position) as u32)
            });
            let text = words.collect::<Vec<_>>().join(" ");
            db.execute(
                "INSERT INTO turns (id, chat, parent, message, servers, entries, outcome)
                 VALUES (?1, ?2, ?3, '{}', '[]', json_array(json_object('text', ?4)), 'null')",
                params![turn_id(turn), chat.to_string(), turn.checked_sub(1).map(turn_id), text],
            )?;
            db.execute("INSERT INTO turn_words (rowid, text) VALUES (last_insert_rowid(), ?1)", [text])?;
        }
    }
    Ok(db.commit()?)
}

pub(crate) fn measure(report: &mut Report) -> Outcome<()> {
    let home = tempfile::tempdir()?;
    let data = DataFolder::open(home.path().join("data"))?;
    let options = Options { home: None, ..Options::new(data.clone(), std::env::current_exe()?) };
    drop(Runtime::start(options.clone(), drop)?);
    fill(&data.chats_db())?;

    let (sender, events) = mpsc::channel();
    let runtime = Runtime::start(options, move |event| drop(sender.send(event)))?;
    let search = |query: &str| -> Outcome<f64> {
        let started = Instant::now();
        runtime.send(Command::SearchChats(query.to_owned()));
        loop {
            match events.recv()? {
                Event::Answered { result: Ok(Response::Hits(hits)), .. } if hits.is_empty() => {
                    return Err(format!("no hit for {query}").into());
                }
                Event::Answered { result: Ok(_), .. } => return Ok(milliseconds(started.elapsed())),
                Event::Failed(error) | Event::Answered { result: Err(error), .. } => {
                    return Err(error.into());
                }
                _ => {}
            }
        }
    };
    for (name, query) in [
        ("a rare word", word(40_001)),
        ("a common word, Cyrillic capitals", word(100).to_uppercase()),
        ("a word in every message", word(1)),
        ("two common words", format!("{} {}", word(1), word(2))),
        ("the first letter typed", "t".to_owned()),
        ("four letters typed", "tare".to_owned()),
    ] {
        let times = (0..9).map(|_| search(&query)).collect::<Outcome<_>>()?;
        report.at_most(&format!("Search, {name}"), percentile(times, 50), 50.0, "ms");
    }
    Ok(())
}
