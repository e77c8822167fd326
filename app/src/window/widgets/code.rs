//! A block of code, highlighted in the background as its lines arrive.

use std::ops::Range;
use std::task::Poll;

use egui::text::LayoutJob;
use egui::{Frame, Margin, Rect, Ui, vec2};

use super::highlight::{Highlighter, Token};
use super::{caption, code_frame, copy_button, selectable, sideways, trailing};
use crate::window::background::BackgroundTask;
use crate::window::theme::{CARD_RADIUS, CODE_LINE, code_format, colors};

type Runs = Vec<(usize, Token)>;

enum Highlighting {
    /// Holds no highlighter before the first line.
    Waiting(Option<Highlighter>),
    Reading(BackgroundTask<Option<(Highlighter, Runs)>>),
    Unavailable,
}

pub(crate) struct Code {
    language: String,
    text: String,
    runs: Runs,
    /// Bytes of `text` that were handed to the highlighter.
    submitted: usize,
    highlighting: Highlighting,
}

impl Code {
    /// Only lines that end in a line break are highlighted: the last one may still be growing.
    pub(crate) fn growing(language: &str, text: String) -> Self {
        let highlighting =
            if language.is_empty() { Highlighting::Unavailable } else { Highlighting::Waiting(None) };
        Self { language: language.to_owned(), text, runs: Runs::new(), submitted: 0, highlighting }
    }

    pub(crate) fn whole(language: &str, text: &str) -> Self {
        Self::growing(language, format!("{}\n", text.strip_suffix('\n').unwrap_or(text)))
    }

    /// The end of a program's output.
    pub(crate) fn tail(output: &str, lines: usize) -> Self {
        let output = output.trim_end();
        let start = output.rmatch_indices('\n').nth(lines - 1).map_or(0, |(at, _)| at + 1);
        Self::whole("", &output[start..])
    }

    pub(crate) fn text(&self) -> &str {
        self.text.strip_suffix('\n').unwrap_or(&self.text)
    }

    /// Takes over the highlighting of an earlier, shorter state of the same block.
    pub(crate) fn resume(&mut self, earlier: Self) {
        if self.language == earlier.language && self.text.starts_with(&earlier.text[..earlier.submitted]) {
            *self = Self { text: std::mem::take(&mut self.text), ..earlier };
        }
    }

    /// With its language and a Copy button above it. Long lines scroll.
    pub(crate) fn show_titled(&mut self, ui: &mut Ui) {
        let margin = Margin { left: 12, right: 4, top: 4, bottom: 2 };
        Frame::new().fill(colors(ui).card).corner_radius(CARD_RADIUS).inner_margin(margin).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            trailing(ui, |ui| {
                copy_button(ui, t!("copy-code"), false, || self.text().to_owned());
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    caption(ui, &self.language)
                });
            });
            let scroll = sideways(ui).auto_shrink([false, true]);
            scroll
                .content_margin(Margin { right: 8, bottom: 10, ..Margin::ZERO })
                .show(ui, |ui| self.show_text(ui, f32::INFINITY));
        });
    }

    /// Long lines wrap, so that nothing can hide beyond the edge.
    pub(crate) fn show_wrapped(&mut self, ui: &mut Ui) {
        code_frame(ui, |ui| self.show_text(ui, ui.available_width()));
    }

    /// With its lines numbered from `first`. Returns where the `marked` ones lie.
    pub(crate) fn show_numbered(&mut self, ui: &mut Ui, first: usize, marked: Range<usize>) -> Rect {
        let colors = colors(ui);
        let top = ui.cursor().top() + marked.start.saturating_sub(first) as f32 * CODE_LINE;
        let band =
            Rect::from_x_y_ranges(ui.max_rect().x_range(), top..=top + marked.len() as f32 * CODE_LINE);
        ui.painter().rect_filled(band, 4, colors.tint(colors.accent));
        let numbers: Vec<_> =
            (first..).zip(self.text().split('\n')).map(|(number, _)| format!("{number:>5}")).collect();
        ui.horizontal_top(|ui| {
            let numbers = LayoutJob::single_section(numbers.join("\n"), code_format(colors.muted));
            let numbers = ui.painter().layout_job(numbers);
            let (_, gutter) = ui.allocate_space(numbers.size() + vec2(8.0, 0.0));
            ui.painter().galley(gutter.min, numbers, colors.muted);
            sideways(ui).auto_shrink([false, true]).show(ui, |ui| self.show_text(ui, f32::INFINITY));
        });
        band
    }

    fn show_text(&mut self, ui: &mut Ui, width: f32) {
        self.advance(ui);
        let colors = colors(ui);
        let mut job = LayoutJob::default();
        job.wrap.max_width = width;
        let mut rest = self.text();
        for &(length, token) in &self.runs {
            let color = match token {
                Token::Plain => colors.text,
                Token::Comment => colors.muted,
                Token::String => colors.success,
                Token::Constant => colors.warning,
                Token::Keyword => colors.keyword,
                Token::Name => colors.accent,
            };
            let run;
            (run, rest) = rest.split_at_checked(length).unwrap_or((rest, ""));
            job.append(run, 0.0, code_format(color));
        }
        job.append(rest, 0.0, code_format(colors.text));
        selectable(ui, ui.painter().layout_job(job));
    }

    fn advance(&mut self, ui: &Ui) {
        if let Highlighting::Reading(job) = &self.highlighting
            && let Poll::Ready(result) = job.poll(ui)
        {
            self.highlighting = result.flatten().map_or(Highlighting::Unavailable, |(highlighter, runs)| {
                self.runs.extend(runs);
                Highlighting::Waiting(Some(highlighter))
            });
        }
        if let Highlighting::Waiting(highlighter) = &mut self.highlighting
            && let Some(last_break) = self.text[self.submitted..].rfind('\n')
        {
            let lines = self.text[self.submitted..][..=last_break].to_owned();
            self.submitted += lines.len();
            let (highlighter, language) = (highlighter.take(), self.language.clone());
            self.highlighting = Highlighting::Reading(BackgroundTask::start(move || {
                let mut highlighter = highlighter.or_else(|| Highlighter::new(&language))?;
                let runs = highlighter.read(&lines);
                Some((highlighter, runs))
            }));
            ui.request_repaint();
        }
    }
}
