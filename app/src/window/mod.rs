//! The window.
//!
//! [`Window`] is driven by the runtime's events and answers with [`Output`]s. It touches neither the
//! runtime nor the desktop itself: `native` connects it to both, and tests connect it to whatever they like.
//! Within it, views read the `State` and return `Action`s, which are carried out after the frame.

#[macro_use]
mod i18n;

mod action;
mod agent_picker;
mod answers;
mod background;
mod causes;
mod composer;
mod desktop;
mod dialogs;
mod drafts;
mod error;
mod events;
mod first_run;
mod markdown;
mod native;
mod perform;
mod preview;
mod saved;
mod settings;
mod shell;
mod shortcuts;
mod sidebar;
mod state;
mod theme;
mod toasts;
mod top_bar;
mod transcript;
mod welcome;
mod widgets;
mod wording;

pub use action::Output;
pub use desktop::{Answer, Purpose, Request};
pub use native::run;
pub use saved::Saved;
pub use shell::Window;
pub use theme::install_theme;

const APP_NAME: &str = "LevPro Desktop";
const APP_ICON: &[u8] = include_bytes!("../../assets/icon.png");
