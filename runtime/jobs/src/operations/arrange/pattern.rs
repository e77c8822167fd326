//! Has the model say where the files go, and keeps that to what was asked.

use levpro_prompts::hints;
use levpro_prompts::lead::{
    Arrangement, Field, FieldType, Form, Plan, Relation, is_request_word, placeholders,
};
use levpro_search::listing::extension;

use crate::context::{Context, Stop};
use crate::words::Words;
use crate::{Reuse, subject, target, text};

const MAX_TOKENS: u32 = 200;

pub(super) async fn settle(cx: &mut Context<'_>) -> Result<Arrangement, Stop> {
    let mut wanted = ask(cx).await?;
    if only_repeats_the_columns(cx, &wanted)
        && let Some(folder) = target::new_folder(cx).await?
        && folder.starts_with(char::is_uppercase)
    {
        wanted = Arrangement { folder: Some(folder), is_of_result: true, ..Arrangement::default() };
    }
    keep_to_request(cx, &mut wanted);
    if has_a_made_up_field(cx, &wanted) {
        return Err(Stop::Declined(t!(cx.language, "no-pattern")));
    }
    Ok(wanted)
}

/// Shown a correction beside its request, a model may answer the request again. So it answers each in turn.
async fn ask(cx: &mut Context<'_>) -> Result<Arrangement, Stop> {
    let requests = cx.job.requests.clone();
    let known = cx.previous.filter(|_| cx.relation == Relation::Next).and_then(|job| job.plan.as_ref());
    let mut form = Form::arrangement(&requests[0], known.map_or(&[], |plan| &plan.fields));
    let mut reply = cx.fill(&form, MAX_TOKENS, Reuse::Keep).await?;
    for correction in &requests[1..] {
        form.follow_with(reply.trim_end(), hints::correction(correction));
        reply = cx.fill(&form, MAX_TOKENS, Reuse::Keep).await?;
    }
    Ok(Arrangement::read(&reply))
}

/// Shown the columns of the result before, a model may make a pattern of them, though the message has none.
fn only_repeats_the_columns(cx: &Context, wanted: &Arrangement) -> bool {
    let known = cx.previous.filter(|_| cx.relation == Relation::Next).and_then(|job| job.plan.as_ref());
    let said = subject::free_words(cx.scene);
    let is_repeated =
        |name: &str| known.is_some_and(|it| it.field(name).is_some()) && !said.shares_any(&Words::of(name));
    wanted.has_blanks()
        && wanted.folder.iter().chain(&wanted.name).flat_map(|it| placeholders(it)).all(is_repeated)
}

/// A word of a pattern that the user never wrote has leaked from an example.
fn keep_to_request(cx: &Context, wanted: &mut Arrangement) {
    give_folders_the_spare_field(wanted);
    // "That one" is no kind of file, and "the PDFs" are those of the job before.
    if cx.previous.is_some() {
        let is_a_format =
            |kind: &str| cx.scene.files.iter().any(|path| extension(path).starts_with(&kind.to_lowercase()));
        let only_points = |kind: &str| kind.contains(' ') && kind.split(' ').all(is_request_word);
        wanted.plan.kinds.retain(|kind| !only_points(kind) && !is_a_format(kind));
    }
    let said = Words::of(&cx.job.requests.join(" "));
    let is_founded = |part: &&str| {
        let fixed = placeholders(part)
            .fold((*part).to_owned(), |rest, name| rest.replace(&format!("{{{name}}}"), " "));
        Words::of(&fixed).terms().all(|term| said.has(term)) && part.contains(char::is_alphanumeric)
    };
    // A model gives each file a folder of its own name too, and takes a new file's name for a folder's.
    // Below a blank, a fixed name is the request's word for a subfolder, unless the user has written a path.
    let has_a_path = cx.job.requests.iter().any(|request| request.contains('/'));
    let is_sorted = wanted.folder.as_ref().is_some_and(|folder| folder.starts_with('{'));
    let is_a_folder = |&(depth, part): &(usize, &str)| {
        (depth == 0 || wanted.name.as_deref() != Some(part))
            && (has_a_path || !is_sorted || part.contains('{'))
            && !subject::is_document(part)
            && !subject::is_table(part)
    };
    let folder = wanted.folder.as_ref().map(|folder| {
        let parts = folder.split('/').enumerate().filter(is_a_folder).map(|(_, part)| part);
        Vec::from_iter(parts.filter(is_founded).map(|part| as_written(cx, part))).join("/")
    });
    wanted.folder = folder.filter(|folder| !folder.is_empty());
    if wanted.name.as_deref().is_some_and(|name| !is_founded(&name) && placeholders(name).next().is_none()) {
        wanted.name = None;
    }
    // Several files cannot all have one name, so it is their folder that is to be called otherwise.
    let has_one_folder = cx.corrected().is_some_and(|job| job.moves.len() > 1 && job.folders.len() == 1);
    if has_one_folder && !wanted.has_blanks() && wanted.folder.is_none() {
        wanted.folder = wanted.name.take();
    }
    // A document does not say what its file is called.
    let is_own_name = |field: &Field| field.meaning.ends_with("name of the file");
    if wanted.plan.fields.iter().any(|it| is_own_name(it) && wanted.name == Some(format!("{{{}}}", it.name)))
    {
        wanted.name = None;
    }
    // A plain "by month" is that of the document's own date, where a model may think of the day that it is due.
    for field in
        wanted.plan.fields.iter_mut().filter(|it| matches!(it.kind, FieldType::Month | FieldType::Year))
    {
        let own = Words::of(&format!("{} {}", field.name, wanted.plan.kinds.join(" ")));
        let is_specified = Words::of(&field.meaning).terms().any(|term| said.has(term) && !own.has(term));
        if !is_specified && !field.name.contains([' ', '_']) {
            field.meaning = Field::date(String::new()).meaning;
        }
    }
    // A condition on figures or dates needs its field. The host finds a word by itself.
    let compared =
        wanted.plan.fields.iter().filter(|field| wanted.is_selective && field.kind != FieldType::Text);
    let compared = Vec::from_iter(compared.cloned());
    keep_fields_of_patterns(wanted);
    compared.into_iter().for_each(|field| wanted.plan.add(field));
}

/// A model puts a folder's name into another case or number. The user's own spelling begins with a capital.
fn as_written<'a>(cx: &'a Context, folder: &'a str) -> &'a str {
    let (message, name) = (&cx.scene.message, Words::of(folder));
    let words = message.split(|letter: char| !letter.is_alphanumeric()).skip(1);
    let is_it = |word: &&str| word.starts_with(char::is_uppercase) && Words::of(word).has_all(&name);
    if text::has_word(message, folder) || folder.contains('{') {
        folder
    } else {
        words.filter(is_it).last().unwrap_or(folder)
    }
}

/// Given a remark in place of a correction, a model still thinks of something new to sort by.
fn has_a_made_up_field(cx: &Context, wanted: &Arrangement) -> bool {
    let Some(known) = cx.corrected().filter(|job| !job.moves.is_empty()).and_then(|job| job.plan.as_ref())
    else {
        return false;
    };
    let said = subject::free_words(cx.scene);
    let is_made_up = |field: &Field| {
        // Any meaning has some of a message's small words.
        let telling =
            Vec::from_iter(field.meaning.split(' ').filter(|word| !is_request_word(word))).join(" ");
        let head = field.meaning.split_once(" of ").map_or("", |(head, _)| head);
        field.kind == FieldType::Text
            && known.field(&field.name).is_none()
            && known.like(field).is_none()
            && !said.shares_any(&Words::of(&format!("{} {head} {telling}", field.name)))
    };
    !wanted.is_selective && wanted.plan.fields.iter().any(is_made_up)
}

/// Asked to sort by one field and rename by another, a model may define both and use one twice.
fn give_folders_the_spare_field(wanted: &mut Arrangement) {
    let Some(name) = wanted.name.as_ref().filter(|_| wanted.name == wanted.folder && !wanted.is_selective)
    else {
        return;
    };
    let is_spare = |field: &&Field| placeholders(name).all(|used| !used.eq_ignore_ascii_case(&field.name));
    if let Some(spare) = wanted.plan.fields.iter().find(is_spare) {
        wanted.folder = Some(format!("{{{}}}", spare.name));
    }
}

pub(super) fn keep_fields_of_patterns(Arrangement { plan, folder, name, .. }: &mut Arrangement) {
    let used =
        Vec::from_iter(folder.iter().chain(&*name).flat_map(|it| placeholders(it)).map(str::to_lowercase));
    plan.fields.retain(|field| used.contains(&field.name.to_lowercase()));
}

/// The fields that were read before come first, so that they are not read again.
pub(super) fn build_on(known: &Plan, wanted: &mut Arrangement) {
    let mut plan = known.clone();
    if plan.kinds.is_empty() {
        plan.kinds.clone_from(&wanted.plan.kinds);
    }
    for field in std::mem::take(&mut wanted.plan.fields) {
        if let Some(same) = known.like(&field) {
            for pattern in wanted.folder.iter_mut().chain(&mut wanted.name) {
                *pattern = pattern.replace(&format!("{{{}}}", field.name), &format!("{{{}}}", same.name));
            }
            continue;
        }
        match plan.fields.iter_mut().find(|known| known.name.to_lowercase() == field.name.to_lowercase()) {
            Some(known) if known.kind != field.kind => *known = field,
            _ => plan.add(field),
        }
    }
    wanted.plan = plan;
}
