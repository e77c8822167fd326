//! The skills of the user and of the open project, and a form for a new one.

use egui::Ui;
use levpro_runtime::clip;
use levpro_runtime::{Command, Skill, SkillForm, SkillScope};

use super::section;
use crate::window::action::Actions;
use crate::window::causes::translated;
use crate::window::desktop::{Purpose, Request};
use crate::window::state::State;
use crate::window::theme::colors;
use crate::window::transcript::escape_invisible;
use crate::window::widgets::{Button, Code, Field, Icon, banner, caption, card, list_item, switch};
use crate::window::wording::short_path;

const LONGEST_ABOUT: usize = 200;
const LONGEST_SHOWN: usize = 20_000;

#[derive(Default)]
pub(crate) struct SkillsPage {
    has_asked: bool,
    unfolded: Option<std::path::PathBuf>,
    pub form: Option<SkillForm>,
}

impl SkillsPage {
    pub(super) fn show(&mut self, ui: &mut Ui, state: &State, actions: &mut Actions) {
        if !std::mem::replace(&mut self.has_asked, true) {
            actions.send(Command::ListSkills(state.chat.project.clone()));
        }
        caption(ui, t!("skills-about"));
        ui.horizontal_wrapped(|ui| {
            if Button::new(t!("write-skill")).with_icon(Icon::Plus).clicked(ui) {
                self.form.get_or_insert_default();
            }
            if Button::new(t!("add-skill")).with_icon(Icon::FolderOpen).clicked(ui) {
                actions.desktop(Request::Pick(Purpose::AddSkill));
            }
        });
        self.form.take_if(|form| card(ui, 12, |ui| show_form(ui, form, actions)));
        let Some((_, list)) = &state.skills else { return };
        for problem in &list.problems {
            banner(ui, Icon::TriangleAlert, colors(ui).warning, |ui| ui.label(translated(problem)));
        }
        for (scope, title) in
            [(SkillScope::Project, t!("project-skills")), (SkillScope::User, t!("your-skills"))]
        {
            let skills = Vec::from_iter(list.skills.iter().filter(|skill| skill.scope == scope));
            if skills.is_empty() {
                continue;
            }
            section(ui, title);
            if scope == SkillScope::Project {
                caption(ui, t!("project-skills-about"));
            }
            for skill in skills {
                ui.push_id(&skill.path, |ui| self.show_skill(ui, skill, state, actions));
            }
        }
    }

    fn show_skill(&mut self, ui: &mut Ui, skill: &Skill, state: &State, actions: &mut Actions) {
        let (name, is_unfolded) = (skill.name.as_str(), self.unfolded.as_ref() == Some(&skill.path));
        list_item(ui, &format!("/{name}"), &clip(&skill.description, LONGEST_ABOUT), |ui| {
            if switch(ui, name, skill.is_on) {
                let (project, path) = (state.chat.project.clone(), skill.path.clone());
                actions.send(Command::SwitchSkill { project, path, is_on: !skill.is_on });
            }
            if Button::icon(Icon::FolderOpen, t!("show-in-folder")).clicked(ui) {
                actions.desktop(Request::Open(skill.path.with_file_name("")));
            }
            if Button::icon(Icon::Eye, t!("read-skill", name = name)).clicked(ui) {
                self.unfolded = (!is_unfolded).then(|| skill.path.clone());
            }
        });
        if is_unfolded {
            caption(ui, short_path(&skill.path));
            Code::whole("", &escape_invisible(&clip(&skill.instructions, LONGEST_SHOWN))).show_wrapped(ui);
        }
    }
}

/// Returns whether it was cancelled.
fn show_form(ui: &mut Ui, form: &mut SkillForm, actions: &mut Actions) -> bool {
    caption(ui, t!("skill-name"));
    ui.add(Field::line(&mut form.name, t!("skill-name")));
    caption(ui, t!("skill-description"));
    ui.add(Field::line(&mut form.description, t!("skill-description")).hint(t!("skill-description-hint")));
    caption(ui, t!("skill-instructions"));
    ui.add(Field::lines(&mut form.instructions, t!("skill-instructions"), 4));
    let buttons = |ui: &mut Ui| {
        if Button::new(t!("save")).primary().clicked(ui) {
            actions.send(Command::WriteSkill(form.clone()));
        }
        Button::new(t!("cancel")).clicked(ui)
    };
    ui.horizontal(buttons).inner
}
