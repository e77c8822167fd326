//! One file: the one that is named, or else the one that the model picks among those that fit.

use levpro_prompts::hints;
use levpro_prompts::lead::{Choice, Relation, Role};
use levpro_search::listing::{split_path, title};

use super::description::verified;
use super::{free_words, still_there, topic_words};
use crate::context::{Context, Stop, weigh};
use crate::markdown::{self, code};
use crate::target::unknown_names;
use crate::words::{Words, is_outdone};
use crate::{Operation, Reuse, SURE};

/// Each is a wait of half a second.
const MAX_CANDIDATES: usize = 6;
const OPENING_CHARS: usize = 70;
const MIN_FIT: f32 = 0.1;
/// A runner-up with this much of the winner's probability leaves real doubt.
const DOUBTFUL_RATIO: f32 = 0.75;
const MIN_WORDS_OF_A_TOPIC: usize = 2;
const MAX_TYPOS: usize = 2;
const MAX_DETECTED: usize = 1000;

/// A file or a folder, as the model is shown it.
pub(crate) struct Candidate {
    pub(crate) name: String,
    pub(crate) about: String,
}

impl Candidate {
    pub(crate) fn file(cx: &Context, path: &str) -> Self {
        let opening = crate::text::squeezed(&cx.host.opening(path).unwrap_or_default());
        let kind = match language_of(&opening) {
            _ if super::is_table(path) => "table: ".to_owned(),
            Some(language) if may_tell_apart(cx, language) => format!("(in {language}) "),
            _ => String::new(),
        };
        Self { name: path.to_owned(), about: format!("{kind}{}", hints::clip(&opening, OPENING_CHARS)) }
    }
}

/// The position of the candidate that the model picks, if it picks any.
pub(crate) async fn among(
    cx: &mut Context<'_>,
    candidates: &[Candidate],
    role: Role,
) -> Result<Option<usize>, Stop> {
    Ok(ranked(cx, candidates, role).await?[0].0)
}

/// Each candidate's position with its share, the likeliest first. `None` stands for none of them.
async fn ranked(
    cx: &mut Context<'_>,
    candidates: &[Candidate],
    role: Role,
) -> Result<Vec<(Option<usize>, f32)>, Stop> {
    let files = Vec::from_iter(candidates.iter().map(|it| (it.name.clone(), it.about.clone())));
    let choice = Choice::file(&cx.request(), &files, role);
    cx.job.is_guessed |= candidates.len() > 1;
    Ok(weigh(cx.host, choice, Reuse::Discard).await?)
}

/// The files that suit, by how well their names and their texts fit the request.
pub(crate) fn likely(cx: &Context, suits: impl Fn(&str) -> bool) -> Vec<String> {
    let earlier = Words::of(&cx.job.requests[..cx.job.requests.len() - 1].join(" "));
    let words = free_words(cx.scene);
    let by_text = std::collections::HashMap::<&str, f32>::from_iter(
        cx.scene.matches.iter().map(|(path, fit)| (&**path, *fit)),
    );
    let fit = |path: &str| {
        let name = Words::of(title(path));
        let share =
            (words.count_of(&name) + earlier.count_of(&name)) as f32 / (name.terms().count() + 1) as f32;
        2.0 * share + by_text.get(path).copied().unwrap_or(0.0)
    };
    let suitable = cx.scene.files.iter().filter(|path| suits(path));
    let mut ranked =
        Vec::from_iter(suitable.map(|path| (fit(path), path)).filter(|(fit, _)| *fit >= MIN_FIT));
    ranked.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    ranked.into_iter().take(MAX_CANDIDATES).map(|(_, path)| path.clone()).collect()
}

/// The file that the job is to read in this role. Those that it has taken already are passed over.
pub(crate) async fn pick(
    cx: &mut Context<'_>,
    role: Role,
    is_of_kind: fn(&str) -> bool,
) -> Result<Option<String>, Stop> {
    let mut taken = Vec::from_iter(cx.job.files().cloned());
    // Letters are named after people, of whom a correction may speak.
    if role == Role::Template {
        taken.extend(
            cx.corrected().into_iter().flat_map(|job| &job.outputs).map(|output| output.path.clone()),
        );
    }
    let suits = |path: &str| is_of_kind(path) && !taken.iter().any(|own| own == path);
    let named = Vec::from_iter(cx.scene.named.iter().filter(|path| suits(path)));
    if let Some(first) = named.first() {
        return one_of_namesakes(cx, &named, first);
    }
    if let Some(path) = misspelt(cx, &suits) {
        cx.misspelt_names = 1;
        return Ok(Some(path));
    }
    // Another file must not take the place of one that is named and is not there.
    let unknown = unknown_names(cx.scene).len() - cx.misspelt_names;
    if unknown > 1 || (unknown == 1 && !crate::target::is_new_name(cx).await?) {
        return Err(cx.no_such_file());
    }

    let mut before = used_before(cx, &suits);
    // A draft asks only if its message has a word of another file's name.
    let is_settled =
        cx.corrected().is_some_and(|job| !job.is_guessed) && cx.job.operation != Operation::Draft;
    if is_settled && !before.is_empty() && !names_another(cx, &suits) {
        return Ok(before.into_iter().next());
    }
    before.truncate(2);
    let mut paths = likely(cx, |path| suits(path) && !is_called_like_the_draft(cx, path));
    if paths.is_empty() {
        paths = likely(cx, suits);
    }
    paths.retain(|path| !before.contains(path));
    if cx.corrected().is_some() {
        before.retain(|own| !paths.iter().any(|other| is_meant_instead(cx, other, own)));
    }
    // Any document with blanks would be taken, though it is a letter on something else.
    if role == Role::Template {
        paths.retain(|path| Words::of(&cx.job.requests.join(" ")).shares_any(&Words::of(title(path))));
    }
    if role == Role::Source && cx.corrected().is_none() {
        drop_outdone(cx, &mut paths);
    }
    let is_translated = cx.job.operation == Operation::Translate;
    if let [only] =
        &Vec::from_iter(paths.iter().filter(|path| free_words(cx.scene).has_all(&Words::of(title(path)))))[..]
        // `letter.txt` has a word of every request for a letter.
        && (role == Role::Rows || (is_translated && before.is_empty() && Words::of(title(only)).terms().count() > 1))
    {
        return Ok(Some((*only).clone()));
    }
    let mut foreign = if role == Role::Source { foreign(cx) } else { Vec::new() };
    foreign.retain(|path| !paths.contains(path) && !before.contains(path));
    paths.splice(..0, foreign);
    choose(cx, role, &before, &paths).await
}

/// `reply.eml` has a word of any request for a reply, and is seldom what is to be answered.
fn is_called_like_the_draft(cx: &Context, path: &str) -> bool {
    if cx.job.operation != Operation::Draft {
        return false;
    }
    let (name, topic) = (Words::of(title(path)), topic_words(cx.scene));
    free_words(cx.scene).shares_any(&name)
        && !topic.shares_any(&name)
        && topic.among(&Words::of(&cx.host.opening(path).unwrap_or_default())).len() < MIN_WORDS_OF_A_TOPIC
}

/// The first file that is named, unless others have its name and the message does not tell them apart.
fn one_of_namesakes(cx: &Context, named: &[&String], first: &str) -> Result<Option<String>, Stop> {
    let namesakes = Vec::from_iter(named.iter().filter(|path| split_path(path).1 == split_path(first).1));
    let words = free_words(cx.scene);
    let in_named_folder =
        Vec::from_iter(namesakes.iter().filter(|path| words.shares_any(&Words::of(split_path(path).0))));
    match (&namesakes[..], &in_named_folder[..]) {
        ([only], _) | (_, &[only]) => Ok(Some((**only).clone())),
        _ => Err(Stop::Declined(t!(cx.language, "which-file", paths = markdown::paths(&namesakes)))),
    }
}

fn used_before(cx: &Context, suits: &impl Fn(&str) -> bool) -> Vec<String> {
    let Some(previous) = cx.previous else {
        return cx.scene.recent_files.iter().filter(|path| suits(path)).take(1).cloned().collect();
    };
    let outputs = if cx.relation == Relation::Next { &previous.outputs[..] } else { &[] };
    let paths = outputs.iter().map(|output| &output.path).chain(&previous.documents).chain(&previous.tables);
    let mut paths = still_there(cx, previous, &Vec::from_iter(paths.cloned()));
    paths.retain(|path| suits(path));
    paths
}

/// Among the files that were used `before`, and those that fit the request.
async fn choose(
    cx: &mut Context<'_>,
    role: Role,
    before: &[String],
    paths: &[String],
) -> Result<Option<String>, Stop> {
    let mut candidates = Vec::from_iter(before.iter().chain(paths).map(|path| Candidate::file(cx, path)));
    for candidate in candidates.iter_mut().take(before.len()) {
        candidate.about.insert_str(0, "(used just now) ");
    }
    let mut ranking = ranked(cx, &candidates, role).await?;
    // A model may find none in a file of another language, though the request and its title have a name in common.
    if let [(None, _), (Some(next), _), ..] = ranking[..]
        && names(cx).shares_any(&Words::of(title(&candidates[next].name)))
        && cx.job.operation == Operation::Translate
    {
        ranking.remove(0);
    }
    match ranking[..] {
        [(Some(best), share), (Some(next), next_share), ..]
            if role == Role::Source && next_share > share * DOUBTFUL_RATIO =>
        {
            let paths = markdown::paths(&[&candidates[best].name, &candidates[next].name]);
            Err(Stop::Declined(t!(cx.language, "which-file", paths = paths)))
        }
        [(Some(best), _), ..] if best < before.len() || role != Role::Source => {
            Ok(Some(candidates.swap_remove(best).name))
        }
        [(Some(best), share), ..] => verified(cx, candidates.swap_remove(best).name, share > SURE).await,
        _ => Ok(None),
    }
}

/// The message's capitalised words, but for its first.
pub(super) fn names(cx: &Context) -> Words {
    let words = cx.scene.message.split_whitespace().skip(1);
    Words::of(&Vec::from_iter(words.filter(|word| word.starts_with(char::is_uppercase))).join(" "))
}

/// "The German letter" has neither word, in its name or its text. So the few that are in a rare language are offered.
fn foreign(cx: &Context) -> Vec<String> {
    let documents =
        Vec::from_iter(cx.scene.files.iter().filter(|path| super::is_document(path)).take(MAX_DETECTED));
    let mut by_language = std::collections::BTreeMap::<&str, Vec<String>>::new();
    for path in &documents {
        if let Some(language) =
            language_of(&crate::text::without_addresses(&cx.host.opening(path).unwrap_or_default()))
        {
            by_language.entry(language).or_default().push((*path).clone());
        }
    }
    by_language
        .into_iter()
        .filter(|(language, paths)| may_tell_apart(cx, language) && paths.len() * 4 < documents.len())
        .flat_map(|(_, paths)| paths)
        .take(MAX_CANDIDATES / 2)
        .collect()
}

fn may_tell_apart(cx: &Context, language: &str) -> bool {
    cx.job.operation == Operation::Translate || free_words(cx.scene).has_all(&Words::of(language))
}

/// Its name in English.
pub(crate) fn language_of(text: &str) -> Option<&'static str> {
    whatlang::detect(text).filter(whatlang::Info::is_reliable).map(|found| found.lang().eng_name())
}

/// "And the May one?" has the one word by which two files of a series differ. A model would stay with the first.
pub(super) fn is_meant_instead(cx: &Context, other: &str, own: &str) -> bool {
    let (said, other, own) = (free_words(cx.scene), Words::of(title(other)), Words::of(title(own)));
    let is_of_a_series = other.count_of(&own) * 2 >= own.terms().count();
    is_of_a_series && is_outdone(&said.among(&own), &said.among(&other))
}

/// "No, the card statement" has more words of another table's name than of this one's.
pub(crate) fn table_meant_instead(cx: &Context, own: &str) -> Option<String> {
    let held = |path: &str| free_words(cx.scene).among(&Words::of(title(path)));
    let is_alike =
        |path: &str| super::is_table(path) && Words::of(title(path)).shares_any(&Words::of(title(own)));
    likely(cx, is_alike).into_iter().find(|other| is_outdone(&held(own), &held(other)))
}

/// A model would take `letter.txt` for "the letter from Ada", though another file has both words.
fn drop_outdone(cx: &Context, paths: &mut Vec<String>) {
    let words = free_words(cx.scene);
    let held = |path: &String| words.among(&Words::of(title(path)));
    let all = Vec::from_iter(paths.iter().map(held));
    paths.retain(|path| held(path).is_empty() || !all.iter().any(|rival| is_outdone(&held(path), rival)));
}

fn names_another(cx: &Context, suits: &impl Fn(&str) -> bool) -> bool {
    let words = free_words(cx.scene);
    cx.scene.files.iter().any(|path| suits(path) && words.has_all(&Words::of(title(path)).without_numbers()))
}

/// The one file whose name is a slip of the finger away from a name that no file has. Its digits must be the same.
fn misspelt(cx: &Context, suits: &impl Fn(&str) -> bool) -> Option<String> {
    let digits = |name: &str| String::from_iter(name.chars().filter(char::is_ascii_digit));
    let readings = unknown_names(cx.scene).into_iter().next()?;
    let is_near = |path: &&String| {
        let own = split_path(path).1.to_lowercase();
        let typos = MAX_TYPOS.min(title(path).chars().count() / 4);
        readings.iter().any(|name| {
            digits(name) == digits(&own) && strsim::osa_distance(&name.to_lowercase(), &own) <= typos
        })
    };
    match Vec::from_iter(cx.scene.files.iter().filter(|path| suits(path)).filter(is_near))[..] {
        [only] => Some(only.clone()),
        _ => None,
    }
}

impl Context<'_> {
    /// What to say when a job's file is not to be found.
    pub(crate) fn no_such_file(&self) -> Stop {
        Stop::Declined(match unknown_names(self.scene).first().and_then(|readings| readings.first()) {
            Some(name) => t!(self.language, "no-such-file", name = code(name)),
            None => t!(self.language, "no-file"),
        })
    }
}
