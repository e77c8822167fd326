//! Cursor's additions to ACP: questions and plans that wait for the user, and its list of things to do.

use serde::Deserialize;
use serde_json::{Value, json};

use super::requests::{RequestEffects, RequestHandler};
use crate::sync::Locked;
use crate::{Answer, CallResult, CallStatus, Field, FieldKind, PlanItem, PlanStatus, TurnEvent};

pub(super) const ASK_QUESTION: &str = "cursor/ask_question";
pub(super) const CREATE_PLAN: &str = "cursor/create_plan";
pub(super) const UPDATE_TODOS: &str = "cursor/update_todos";

#[derive(Deserialize)]
pub(super) struct Questions {
    title: Option<String>,
    questions: Vec<Question>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Question {
    id: String,
    prompt: String,
    options: Vec<Choice>,
    #[serde(default)]
    allow_multiple: bool,
}

#[derive(Deserialize)]
struct Choice {
    id: String,
    label: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Plan {
    plan: String,
    todos: Vec<Todo>,
    /// The todos add to the known ones, and do not replace them.
    merge: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Todo {
    id: String,
    content: String,
    status: String,
}

impl RequestHandler<'_> {
    pub(super) async fn ask_question(&self, Questions { title, questions }: Questions) -> Value {
        let prompts: Vec<_> = questions.iter().map(|question| question.prompt.as_str()).collect();
        let call = self.transcript.begin("ask_question", json!({ "question": prompts.join("\n") }));
        let asking = async {
            let _one_at_a_time = self.asking.lock().await;
            self.audience
                .ask(&call, title.unwrap_or_default(), questions.iter().map(Question::field).collect())
                .await
        };
        let (outcome, said) = match self.stop.run_until_cancelled(asking).await {
            None => return json!({ "outcome": { "outcome": "cancelled" } }),
            Some(Answer::Decline | Answer::Cancel) => {
                (json!({ "outcome": "skipped" }), "Skipped.".to_owned())
            }
            Some(Answer::Accept(texts)) => {
                let (mut answers, mut labels) = (Vec::new(), Vec::new());
                for question in &questions {
                    let lines: Vec<_> = texts
                        .get(&question.id)
                        .into_iter()
                        .flat_map(|text| text.lines().map(str::trim))
                        .collect();
                    let chosen = question
                        .options
                        .iter()
                        .filter(|choice| lines.contains(&&*choice.id) || lines.contains(&&*choice.label));
                    let ids: Vec<_> = chosen
                        .inspect(|choice| labels.push(choice.label.as_str()))
                        .map(|choice| &choice.id)
                        .collect();
                    answers.push(json!({ "questionId": question.id, "selectedOptionIds": ids }));
                }
                (json!({ "outcome": "answered", "answers": answers }), labels.join("\n"))
            }
        };
        self.transcript.end(&call, CallResult::of(CallStatus::Succeeded, said));
        json!({ "outcome": outcome })
    }

    pub(super) async fn review_plan(&self, Plan { plan, todos, .. }: Plan) -> Value {
        self.audience.emit(TurnEvent::Text(format!("\n\n{plan}\n\n")));
        self.take_todos(todos, false);
        let call = self.transcript.begin("create_plan", json!({ "plan": plan }));
        let (outcome, result) =
            match self.clear(&call, RequestEffects { only_reads: true, ..RequestEffects::default() }).await {
                Ok(()) => ("accepted", CallResult::of(CallStatus::Succeeded, "")),
                Err(result) if result.status == CallStatus::Cancelled => ("cancelled", result),
                Err(result) => ("rejected", result),
            };
        self.transcript.end(&call, result);
        json!({ "outcome": { "outcome": outcome } })
    }

    pub(super) fn show_todos(&self, params: &Value) {
        if let Ok(Plan { todos, merge, .. }) = Plan::deserialize(params) {
            self.take_todos(todos, merge);
        }
    }

    fn take_todos(&self, told: Vec<Todo>, merge: bool) {
        let mut todos = self.todos.locked();
        todos.retain(|_| merge);
        for todo in told {
            match todos.iter_mut().find(|known| merge && known.id == todo.id) {
                Some(known) => *known = todo,
                None => todos.push(todo),
            }
        }
        if !todos.is_empty() {
            self.audience.emit(TurnEvent::Plan(todos.iter().filter_map(Todo::item).collect()));
        }
    }
}

impl Question {
    fn field(&self) -> Field {
        let options = self.options.iter().map(|choice| (choice.id.clone(), choice.label.clone())).collect();
        Field {
            name: self.id.clone(),
            title: self.prompt.clone(),
            description: String::new(),
            required: !self.options.is_empty(),
            kind: if self.allow_multiple { FieldKind::AnyOf(options) } else { FieldKind::OneOf(options) },
            default: String::new(),
            minimum: None,
            maximum: None,
        }
    }
}

impl Todo {
    fn item(&self) -> Option<PlanItem> {
        let status = match self.status.as_str() {
            "cancelled" => return None,
            "completed" => PlanStatus::Completed,
            "in_progress" => PlanStatus::InProgress,
            _ => PlanStatus::Pending,
        };
        Some(PlanItem { text: self.content.clone(), status })
    }
}
