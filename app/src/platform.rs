//! All in this crate that differs between systems.

use std::env;

pub(crate) use self::terminal::{discard_typeahead, echo, terminated};

pub(crate) fn has_display() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos"))
        || ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
}

/// Windows gives the executable a console, for the sake of its commands. The window has no use for it.
pub(crate) fn leave_console() {
    #[cfg(windows)]
    #[allow(unsafe_code)]
    {
        #[link(name = "kernel32")]
        unsafe extern "system" {
            safe fn FreeConsole() -> i32;
        }
        FreeConsole();
    }
}

#[cfg(unix)]
mod terminal {
    use std::io::stdin;

    use rustix::termios::{LocalModes, OptionalActions, QueueSelector, tcflush, tcgetattr, tcsetattr};
    use tokio::signal::unix::{SignalKind, signal};

    pub(crate) fn echo(is_on: bool) {
        if let Ok(mut modes) = tcgetattr(stdin()) {
            modes.local_modes.set(LocalModes::ECHO, is_on);
            let _ = tcsetattr(stdin(), OptionalActions::Now, &modes);
        }
    }

    pub(crate) fn discard_typeahead() {
        let _ = tcflush(stdin(), QueueSelector::IFlush);
    }

    /// Ends at a request to terminate, and with `None` at once if there can be no such request.
    pub(crate) async fn terminated() -> Option<()> {
        signal(SignalKind::terminate()).ok()?.recv().await
    }
}

#[cfg(not(unix))]
mod terminal {
    pub(crate) fn echo(_: bool) {}

    pub(crate) fn discard_typeahead() {}

    pub(crate) async fn terminated() -> Option<()> {
        None
    }
}
