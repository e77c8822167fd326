//! The operations. Each settles its subject, fills its forms, and reports.

mod arrange;
mod collect;
mod compare;
mod convert;
mod draft;
mod extract;
mod mailing;
pub(crate) mod put_back;
mod query;
mod summarise;
mod translate;

use levpro_prompts::lead::Relation;

pub(crate) use self::mailing::has_template_and_list;
pub(crate) use self::summarise::{fits_best, is_asked_about};
use crate::context::{Context, Stop};
use crate::{Operation, target};

pub(crate) async fn run(cx: &mut Context<'_>) -> Result<(), Stop> {
    if cx.relation == Relation::Save {
        return save_result(cx).await;
    }
    match cx.job.operation {
        Operation::Query => query::run(cx).await,
        Operation::Arrange => arrange::run(cx).await,
        Operation::Collect => collect::run(cx).await,
        Operation::Summarise => summarise::run(cx).await,
        Operation::Compare => compare::run(cx).await,
        Operation::Translate => translate::run(cx).await,
        Operation::Draft => draft::run(cx).await,
        Operation::Mailing => mailing::run(cx).await,
        Operation::Convert => convert::run(cx).await,
        Operation::Call => Err(Stop::Passed),
    }
}

/// The job is the one before, whose result is saved as it was.
async fn save_result(cx: &mut Context<'_>) -> Result<(), Stop> {
    let adds_to_a_file = cx.scene.named.iter().any(|path| !cx.job.files().any(|own| own == path));
    if adds_to_a_file {
        return Err(Stop::Passed);
    }
    cx.job.outputs.clear();
    match cx.job.text.clone() {
        Some(text) => {
            let stem = cx.job.stem.clone().unwrap_or_else(|| t!(cx.language, "name-result"));
            target::keep(cx, text, &stem, "docx").await
        }
        None if cx.job.operation == Operation::Query && cx.job.query.is_some() => query::save_again(cx).await,
        None => Err(Stop::Passed),
    }
}
