//! A unified diff in colour.

use egui::text::LayoutJob;
use egui::{Rect, Ui};

use super::{code_frame, selectable};
use crate::window::theme::{code_format, colors};

/// The hunks, without the file headers before them. Text with no hunk header is all hunk.
fn hunks(diff: &str) -> impl Iterator<Item = &str> {
    let headers = diff.lines().position(|line| line.starts_with("@@")).unwrap_or(0);
    diff.lines().skip(headers).filter(|line| !line.starts_with(['\\', '`']))
}

pub(crate) fn diff(ui: &mut Ui, diff: &str) {
    let (colors, across) = (colors(ui), ui.available_rect_before_wrap().x_range());
    code_frame(ui, |ui| {
        let mut job = LayoutJob::default();
        job.wrap.max_width = ui.available_width();
        let mut tints = Vec::new();
        for line in hunks(diff) {
            let (color, tinted) = match line.chars().next() {
                Some('+') => (colors.success, true),
                Some('-') => (colors.danger, true),
                Some('@') => (colors.muted, false),
                _ => (colors.text, false),
            };
            if !tints.is_empty() {
                job.append("\n", 0.0, code_format(color));
            }
            job.append(line, 0.0, code_format(color));
            tints.push(tinted.then(|| color.gamma_multiply(0.12)));
        }

        let galley = ui.painter().layout_job(job);
        let top = ui.cursor().top();
        let mut line = 0;
        for row in &galley.rows {
            if let Some(Some(tint)) = tints.get(line) {
                let band = Rect::from_x_y_ranges(across, top + row.min_y()..=top + row.max_y());
                ui.painter().rect_filled(band, 0, *tint);
            }
            line += usize::from(row.ends_with_newline);
        }
        selectable(ui, galley);
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn headers_and_fences_go_but_a_removed_comment_stays() {
        let diff =
            "```diff\n--- a.sql\n+++ a.sql\n@@ -1 +1 @@\n--- old\n+-- new\n\\ No newline at end of file\n```";
        assert_eq!(super::hunks(diff).collect::<Vec<_>>(), ["@@ -1 +1 @@", "--- old", "+-- new"]);
    }
}
