//! The first moment of a dialog that opened by itself, maybe under a hand that was typing or clicking.

use egui::{Ui, UserAttentionType, ViewportCommand};

const SECONDS: f64 = 0.6;

pub(super) struct Pause {
    ends_at: f64,
}

impl Pause {
    pub(super) fn begin(ui: &Ui) -> Self {
        ui.send_viewport_cmd(ViewportCommand::RequestUserAttention(UserAttentionType::Informational));
        Self { ends_at: ui.time() + SECONDS }
    }

    /// Until then it keeps the keyboard from every field, and the dialog must take no answer.
    pub(super) fn is_over(&self, ui: &Ui) -> bool {
        let left = self.ends_at - ui.time();
        if left > 0.0 {
            ui.memory_mut(|memory| memory.stop_text_input());
            ui.request_repaint_after_secs(left as f32);
        }
        left <= 0.0
    }
}
