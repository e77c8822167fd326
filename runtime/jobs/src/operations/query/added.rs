//! Which of the fields that a model proposes for a follow-up are worth reading every document again.
//!
//! Asked what a follow-up needs, a model nearly always names something. So it first writes its query, with those
//! columns still blank, and the query shows what it has a use for.

use levpro_documents::Cell;
use levpro_documents::table::{self, Column, Conditions, quoted};
use levpro_prompts::lead::{Field, FieldType, Plan, Revision};

use super::{load, period, sql};
use crate::context::{Context, Stop};
use crate::operations::extract::column_type;
use crate::subject;
use crate::words::Words;

/// Takes the needless fields out of the plan. Returns the query if it stands without any new one.
pub(super) async fn keep_needed(cx: &mut Context<'_>, plan: &mut Plan) -> Result<Option<String>, Stop> {
    let Some((known, earlier)) = cx.previous.and_then(|job| job.plan.as_ref().zip(job.query.as_ref())) else {
        return Ok(None);
    };
    let is_known = |field: &Field| known.field(&field.name).is_some();
    if cx.revision.is_none() || plan.fields.iter().all(is_known) {
        return Ok(None);
    }
    let documents = cx.job.documents.clone();
    let mut data = load(cx, Some(known)).await?;
    cx.start_over(documents);
    for field in plan.fields.iter().filter(|field| !is_known(field)) {
        let blanks = vec![Cell::Empty; data.tables[0].row_count()];
        data.tables[0].push(Column::of_type(field.name.clone(), column_type(&field.kind), blanks));
    }
    let Some(reply) = sql::first_try(cx, &data.tables, data.file_column.as_deref()).await? else {
        return Ok(None);
    };

    let may_add_columns = cx.revision == Some(Revision::Column) && table::lists_rows(&reply);
    if may_add_columns && Conditions::of(&reply).parts == Conditions::of(earlier).parts {
        return Ok(None);
    }
    let said = subject::free_words(cx.scene);
    let is_named = |field: &Field| {
        !matches!(field.kind, FieldType::Choice(_)) && said.shares_any(&Words::of(&field.name))
    };
    plan.fields.retain(|field| {
        let tells_the_month = field.kind == FieldType::Date && !period::months(cx).is_empty();
        is_known(field)
            || tells_the_month
            || reply.contains(&quoted(&field.name))
            || (may_add_columns && is_named(field))
    });
    Ok(plan.fields.iter().all(is_known).then_some(reply))
}
