//! What a server asks in the middle of a call: a form to fill in, or a page to open.

use egui::{Align, Key, Layout, Ui};
use levpro_runtime::{Answer, Command, Question, QuestionKind};

use super::form::Form;
use super::pause::Pause;
use super::{Sheet, other_chat, scrolling};
use crate::window::action::Actions;
use crate::window::desktop::Request;
use crate::window::state::{Pending, State};
use crate::window::theme::SMALL_HEADING;
use crate::window::transcript::escape_invisible;
use crate::window::widgets::{Button, Code, heading, muted};
use crate::window::wording;

#[derive(Default)]
pub(crate) struct QuestionDialog(Option<Shown>);

struct Shown {
    /// A call can ask again, so its id alone does not tell two questions apart.
    question: Question,
    pause: Pause,
    form: Form,
    was_refused: bool,
}

impl QuestionDialog {
    pub(crate) fn show(&mut self, ui: &Ui, state: &State, asked: &Pending<Question>, actions: &mut Actions) {
        let question = &asked.request;
        self.0.take_if(|shown| shown.question != *question);
        let shown = self.0.get_or_insert_with(|| {
            let fields = if let QuestionKind::Form(fields) = &question.kind { &fields[..] } else { &[] };
            let form = Form::new(fields.iter().cloned());
            Shown { question: question.clone(), pause: Pause::begin(ui), form, was_refused: false }
        });
        let listens = shown.pause.is_over(ui);
        let sheet = Sheet::new("question", 520.0).show(ui, |ui| {
            heading(
                ui,
                t!("question-title", server = wording::server(state, &question.server).0),
                SMALL_HEADING,
            );
            if let Some(chat) = other_chat(state, &asked.chat) {
                muted(ui, chat);
            }
            ui.add_enabled_ui(listens, |ui| shown.show(ui)).inner
        });

        let escaped = listens && ui.input(|input| input.key_pressed(Key::Escape));
        let Some(answer) = escaped.then_some(Answer::Cancel).or(sheet.inner) else { return };
        if let (Answer::Accept(_), QuestionKind::Link(url)) = (&answer, &question.kind) {
            actions.desktop(Request::Browse(url.clone()));
        }
        actions.send(Command::Answer { call: question.call.clone(), answer });
        self.0 = None;
    }
}

impl Shown {
    fn show(&mut self, ui: &mut Ui) -> Option<Answer> {
        let (about, verb) = match self.question.kind {
            QuestionKind::Form(_) => (t!("question-form-about"), t!("send-answer")),
            QuestionKind::Link(_) => (t!("question-link-about"), t!("open-in-browser")),
        };
        muted(ui, about);
        ui.separator();
        let mut accepted = false;
        scrolling(ui, 220.0, |ui| {
            ui.label(escape_invisible(&self.question.message));
            match &self.question.kind {
                QuestionKind::Form(_) => accepted = self.form.show(ui, std::mem::take(&mut self.was_refused)),
                QuestionKind::Link(url) => Code::whole("", &escape_invisible(url)).show_wrapped(ui),
            }
        });
        ui.add_space(8.0);
        let choices = |ui: &mut Ui| {
            let declined = Button::new(t!("decline")).height(32.0).clicked(ui);
            ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                accepted |= Button::new(verb).primary().height(32.0).clicked(ui);
            });
            declined
        };
        if ui.horizontal(choices).inner {
            return Some(Answer::Decline);
        }
        let answers = accepted.then(|| self.form.answers())?;
        self.was_refused = answers.is_none();
        ui.request_repaint();
        answers.map(Answer::Accept)
    }
}
