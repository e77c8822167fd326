//! The main screens, pixel by pixel. `UPDATE_SNAPSHOTS=1` accepts a change.

use egui_kittest::SnapshotOptions;
use levpro_runtime::{ChangedFile, Entry, Event, SettingsOverview, Theme, TurnChanges};
use serde_json::json;

use crate::samples;
use crate::support::Screen;

const SMALLEST: [f32; 2] = [640.0, 480.0];

/// Draws the screen that `arrange` leads to in both themes and both languages.
fn check(name: &str, size: [f32; 2], arrange: impl Fn(&mut Screen, SettingsOverview)) {
    let mut results = egui_kittest::SnapshotResults::new();
    for (language, theme, suffix) in [("en", Theme::Dark, "en-dark"), ("ru", Theme::Light, "ru-light")] {
        let mut settings = samples::settings(language);
        settings.preferences.theme = theme;
        let mut screen = Screen::blank(size, Default::default());
        screen.receive([Event::Settings(settings.clone()), samples::models()]);
        arrange(&mut screen, settings);
        screen.harness.remove_cursor();
        screen.come_to_rest();
        // Graphics drivers differ a little in how they blend edges.
        let options =
            SnapshotOptions::new().output_path("tests/window/snapshots").threshold(2.0).max_failed_pixels(20);
        results.add(screen.harness.try_snapshot_options(format!("{name}-{suffix}"), &options));
    }
}

#[test]
fn first_run() {
    check("first-run", SMALLEST, |screen, settings| {
        screen.receive([Event::Settings(SettingsOverview { model: None, ..settings })]);
    });
}

#[test]
fn approval() {
    check("approval", SMALLEST, |screen, _| {
        screen.receive([samples::approval("total = sum(range(10))  # a check\nprint(f\"{total=}\")")]);
    });
}

#[test]
fn settings() {
    check("settings", SMALLEST, |screen, _| screen.press_with(egui::Modifiers::COMMAND, egui::Key::Comma));
}

#[test]
fn servers() {
    check("servers", SMALLEST, |screen, settings| {
        screen.receive([Event::Servers(vec![samples::server()])]);
        screen.press_with(egui::Modifiers::COMMAND, egui::Key::Comma);
        screen.click(if settings.preferences.language.as_deref() == Some("ru") {
            "Серверы"
        } else {
            "Servers"
        });
    });
}

#[test]
fn chat() {
    const REPLY: &str = "The sign in `add` was **wrong**, so $a^2 \\ne b$:\n\
        ```python\ndef add(a, b):\n    return a + b  # was a - b\n```\n\
        | Input | Before | After |\n|---|--:|--:|\n| 1, 2 | -1 | 3 |";
    check("chat", [900.0, 720.0], |screen, _| {
        let edit = samples::call("filesystem", "edit_file", json!({ "path": "add.py" }), &[]);
        let mut turn = samples::turn("Fix the sum", vec![edit, Entry::Text(REPLY.into())]);
        let file = ChangedFile {
            path: "add.py".into(),
            count: 1,
            diff: "-a\n+b".into(),
            lines_added: 1,
            lines_removed: 1,
        };
        turn.changes = TurnChanges { files: vec![file], ..TurnChanges::default() };
        samples::open_chat(screen, "Fix the sum", vec![turn]);
    });
}
