//! Slash commands at the start of a message: `/server:prompt` for a server's prompt, `/name` for a skill, and `/delegate`.

use egui::Suggestion;
use levpro_runtime::PromptOverview;
use levpro_runtime::clip;

use crate::window::action::Actions;
use crate::window::state::State;

/// The runtime reads this one itself.
const DELEGATE: &str = "/delegate";

pub(crate) struct SlashCommand<'a> {
    pub server: &'a str,
    pub prompt: &'a PromptOverview,
}

impl<'a> SlashCommand<'a> {
    /// The command that `message` starts with, and the rest of the message.
    pub(crate) fn starting<'m>(message: &'m str, state: &'a State) -> Option<(Self, &'m str)> {
        let rest_after = |command: Self| {
            let rest = message.trim_start().strip_prefix(&command.name())?;
            (rest.is_empty() || rest.starts_with(char::is_whitespace)).then(|| (command, rest.trim()))
        };
        // A prompt's name may hold spaces, and so begin with another's.
        Self::all(state).filter_map(rest_after).min_by_key(|(_, rest)| rest.len())
    }

    fn all(state: &'a State) -> impl Iterator<Item = Self> {
        let servers = state.servers.iter().filter(|server| server.state.is_enabled());
        servers.flat_map(|server| server.prompts.iter().map(|prompt| Self { server: &server.id, prompt }))
    }

    fn name(&self) -> String {
        format!("/{}:{}", self.server, self.prompt.name)
    }
}

pub(super) fn suggestions(typed: &str, state: &State, actions: &mut Actions) -> Vec<Suggestion> {
    const LONGEST_ABOUT: usize = 48;
    let typed = typed.to_lowercase();
    let suggest = |(name, about): (String, &String)| {
        let about = clip(&about.replace(char::is_control, " "), LONGEST_ABOUT);
        Suggestion::new(format!("{name} ")).content(name).description(about)
    };
    let can_delegate = state.settings.preferences.agents.default.is_some() && DELEGATE.contains(&typed);
    let delegate =
        Suggestion::new(format!("{DELEGATE} ")).content(DELEGATE).description(t!("delegate-command-about"));
    let prompts = SlashCommand::all(state).map(|command| (command.name(), &command.prompt.description));
    let skills =
        actions.skills(state).into_iter().flat_map(|list| &list.skills).filter(|skill| skill.can_be_named());
    let all = prompts.chain(skills.map(|skill| (format!("/{}", skill.name), &skill.description)));
    all.filter(|(name, _)| name.to_lowercase().contains(&typed))
        .map(suggest)
        .chain(can_delegate.then_some(delegate))
        .collect()
}
