//! Slash commands at the start of a message: `/server:prompt` for a server's prompt, and `/delegate`.

use egui::Suggestion;
use levpro_runtime::PromptOverview;

use crate::window::state::State;

/// The runtime reads this one itself.
pub(super) const DELEGATE: &str = "/delegate";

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

pub(super) fn suggestions(typed: &str, state: &State) -> Vec<Suggestion> {
    const LONGEST_ABOUT: usize = 48;
    let typed = typed.to_lowercase();
    let suggest = |command: SlashCommand| {
        let mut about = command.prompt.description.replace(char::is_control, " ");
        if let Some((end, _)) = about.char_indices().nth(LONGEST_ABOUT) {
            about.replace_range(end.., "…");
        }
        Suggestion::new(format!("{} ", command.name())).content(command.name()).description(about)
    };
    let can_delegate = state.settings.preferences.agents.default.is_some() && DELEGATE.contains(&typed);
    let delegate =
        Suggestion::new(format!("{DELEGATE} ")).content(DELEGATE).description(t!("delegate-command-about"));
    let prompts = SlashCommand::all(state).filter(|command| command.name().to_lowercase().contains(&typed));
    prompts.map(suggest).chain(can_delegate.then_some(delegate)).collect()
}
