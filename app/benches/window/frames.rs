//! The time that a frame takes, up to its triangles, while a reply streams into a short and a long chat.

use std::hint::black_box;
use std::time::Instant;

use chrono::DateTime;
use egui::{Context, MouseWheelSource, MouseWheelUnit, RawInput, Rect, TouchPhase, pos2, vec2};
use levpro::window::{Output, Saved, Window, install_theme};
use levpro_runtime::{
    Chat, ChatId, ChatSummary, Command, Entry, Event, ModelChoice, Outcome, SettingsOverview, Turn,
    TurnEvent, TurnId, UserMessage,
};

use crate::{Report, milliseconds, percentile};

const FRAMES: usize = 1200;
/// Points a frame. Half the frames go up, which takes the short chat to its top, and half come down.
const SCROLL_SPEED: f32 = 15.0;

fn reply(number: usize) -> String {
    format!(
        "## Step {number}\n\nThe **total** for group {number} comes from `sales.csv`, where each row holds a \
         month and an amount. Rows with no amount are skipped, and the rest are summed.\n\n\
         - read the {number} rows\n- sum the second column\n\n\
         ```python\ntotal = sum(float(row[1]) for row in rows[:{number}])\nprint(f\"{{total:.2f}}\")\n```\n\n\
         | Month | Amount |\n|---|--:|\n| January | {number} |\n| February | 1200 |\n\n"
    )
}

fn turn(number: usize) -> Turn {
    let text = format!("What is the total for group {number}?");
    Turn::new(UserMessage { text, attachments: Vec::new(), sent_at: DateTime::default() })
}

struct Stage {
    ctx: Context,
    window: Window,
    chat: ChatId,
    streaming: TurnId,
}

impl Stage {
    fn with_messages(messages: usize) -> Self {
        let chat = ChatId::random();
        let summary = ChatSummary {
            is_pinned: false,
            parent: None,
            id: chat.clone(),
            title: "Totals".into(),
            project: None,
            updated_at: DateTime::default(),
        };
        let answered = |number| Turn {
            entries: vec![Entry::Text(reply(number))],
            outcome: Some(Outcome::default()),
            ..turn(number)
        };
        let (turns, last): (Vec<_>, _) = ((1..messages / 2).map(answered).collect(), turn(messages / 2));
        let (after, streaming) = (turns.last().map(|turn| turn.id.clone()), last.id.clone());

        let saved: Saved =
            serde_json::from_value(serde_json::json!({ "last_chat": chat })).expect("a saved state");
        let mut window = Window::new(saved);
        let model = Some(ModelChoice::Local("model".into()));
        window.handle(Event::Settings(SettingsOverview { model, ..Default::default() }));
        window.handle(Event::Library { projects: Vec::new(), chats: vec![summary.clone()] });
        let opens = Command::OpenChat(chat.clone());
        let asks = |output: &Output| matches!(output, Output::Runtime(request) if request.command == opens);
        assert!(window.take_outputs().iter().any(asks), "the window asks for the chat");
        window.handle(Event::ChatOpened(Box::new(Chat { summary, options: Default::default(), turns })));
        window.handle(Event::TurnStarted { chat: chat.clone(), after, turn: Box::new(last) });

        let ctx = Context::default();
        install_theme(&ctx);
        let mut stage = Self { ctx, window, chat, streaming };
        (0..10).for_each(|_| _ = stage.frame("", 0.0));
        stage
    }

    fn frame(&mut self, token: &str, scroll: f32) -> f64 {
        let mut events = vec![egui::Event::PointerMoved(pos2(850.0, 400.0))];
        events.extend((scroll != 0.0).then(|| egui::Event::MouseWheel {
            unit: MouseWheelUnit::Point,
            delta: vec2(0.0, scroll),
            phase: TouchPhase::Move,
            source: MouseWheelSource::Wheel,
            modifiers: Default::default(),
        }));
        let screen_rect = Some(Rect::from_min_max(pos2(0.0, 0.0), pos2(1440.0, 900.0)));
        let event = TurnEvent::Text(token.to_owned());

        let started = Instant::now();
        self.window.handle(Event::Turn { chat: self.chat.clone(), turn: self.streaming.clone(), event });
        let mut output = self
            .ctx
            .run_ui(RawInput { screen_rect, events, ..Default::default() }, |ui| self.window.show(ui));
        black_box(self.ctx.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point));
        let elapsed = started.elapsed();
        output.drop_without_applying_deltas();
        milliseconds(elapsed)
    }
}

pub(crate) fn measure(report: &mut Report) {
    let text: String = (0..FRAMES / 40).map(|number| reply(1_000_000 + number)).collect();
    for (name, speed) in [("streaming", 0.0), ("streaming and scrolling", SCROLL_SPEED)] {
        let (mut short, mut long) = (Stage::with_messages(50), Stage::with_messages(5000));
        let (short_times, long_times): (Vec<_>, Vec<_>) =
            (text.split_inclusive(' ').take(FRAMES).enumerate())
                .map(|(frame, token)| {
                    let scroll = if frame < FRAMES / 2 { speed } else { -speed };
                    (short.frame(token, scroll), long.frame(token, scroll))
                })
                .unzip();
        let (short_median, long_median) = (percentile(short_times, 50), percentile(long_times.clone(), 50));
        report.figure(&format!("Frame while {name}, 50 messages"), short_median, "ms");
        report.figure(&format!("Frame while {name}, 5,000 messages"), long_median, "ms");
        report.at_most("  ratio", long_median / short_median, 2.0, "times");
        report.at_most("  99th percentile, 5,000 messages", percentile(long_times, 99), 4.0, "ms");
    }
}
