//! Puts the window on screen, and connects it to the runtime and the desktop.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{env, thread};

use egui::{Context, Ui, ViewportBuilder};
use levpro_catalog::DataFolder;
use levpro_runtime::{Command, Event, Options, Request, Runtime, TurnEvent};

use super::drafts::DraftFile;
use super::{APP_ICON, APP_NAME, Answer, Output, Saved, Window, install_theme};

/// Tokens that come within this time share a frame, which leaves the cores to the model.
const STREAM_FRAME: Duration = Duration::from_millis(50);

const SAVE_INTERVAL: Duration = Duration::from_secs(2);

/// Runs the window until it is closed, with `folder` opened in it.
pub fn run(folder: Option<PathBuf>) -> ExitCode {
    match open(folder) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn open(folder: Option<PathBuf>) -> Result<(), Box<dyn Error>> {
    if !crate::platform::has_display() {
        return Err(no_window("there is no display (neither DISPLAY nor WAYLAND_DISPLAY is set)"));
    }
    let data_folder = DataFolder::locate()?;
    let viewport = ViewportBuilder::default()
        .with_app_id("levpro")
        .with_inner_size([1160.0, 780.0])
        .with_min_inner_size([640.0, 480.0])
        .with_icon(eframe::icon_data::from_png_bytes(APP_ICON)?);
    let persistence_path = Some(data_folder.root().join("window.ron"));
    let native = eframe::NativeOptions { viewport, persistence_path, ..Default::default() };

    // The runtime starts first, so that its state is there for the first frame.
    let ctx = Context::default();
    let (event_sender, events) = mpsc::channel();
    let options =
        Options { install_packages: true, ..Options::new(data_folder.clone(), env::current_exe()?) };
    let to_wake = ctx.clone();
    let runtime = Runtime::start(options, move |event| {
        let streamed = matches!(
            event,
            Event::Turn { event: TurnEvent::Text(_) | TurnEvent::Reasoning(_), .. } | Event::PullProgress(_)
        );
        let _ = event_sender.send(event);
        to_wake.request_repaint_after(if streamed { STREAM_FRAME } else { Duration::ZERO });
    })?;
    let opening = folder.map(|path| Request::from(Command::OpenFolder { path, confirmed: false }));
    if let Some(request) = &opening {
        runtime.send(request.clone());
    }

    let create = |creation: &eframe::CreationContext| {
        install_theme(&creation.egui_ctx);
        let saved = creation.storage.and_then(|storage| eframe::get_value(storage, Saved::KEY));
        let mut saved: Saved = saved.unwrap_or_default();
        // With an unusable data folder, the runtime says why.
        let drafts = DraftFile::open(&data_folder, &mut saved.drafts).ok();
        let (answer_sender, answers) = mpsc::channel();
        let mut window = Window::new(saved);
        if let Some(request) = &opening {
            window.expect(request);
        }
        Ok(Box::new(App { window, drafts, runtime, events, answer_sender, answers, save_due: None })
            as Box<dyn eframe::App>)
    };
    eframe::run_native_ext(APP_NAME, native, Some(ctx), Box::new(create)).map_err(no_window)
}

fn no_window(cause: impl std::fmt::Display) -> Box<dyn Error> {
    format!("The window cannot open: {cause}. To work in the terminal, run `levpro ask \"your question\"`.")
        .into()
}

struct App {
    window: Window,
    drafts: Option<DraftFile>,
    runtime: Runtime,
    events: Receiver<Event>,
    answer_sender: Sender<Answer>,
    answers: Receiver<Answer>,
    /// When a frame is needed to save what was typed.
    save_due: Option<Instant>,
}

impl App {
    fn pass_on_outputs(&mut self, ctx: &Context) {
        for output in self.window.take_outputs() {
            match output {
                Output::Runtime(request) => _ = self.runtime.send(*request),
                Output::Desktop(request) => {
                    let (answers, ctx) = (self.answer_sender.clone(), ctx.clone());
                    thread::spawn(move || {
                        if request.carry_out().is_some_and(|answer| answers.send(answer).is_ok()) {
                            ctx.request_repaint();
                        }
                    });
                }
            }
        }
    }
}

impl eframe::App for App {
    fn logic(&mut self, ctx: &Context, _: &mut eframe::Frame) {
        self.events.try_iter().for_each(|event| self.window.handle(event));
        self.answers.try_iter().for_each(|answer| self.window.answer(answer));
        self.pass_on_outputs(ctx);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        if self.window.state.ready && ui.current_pass_index() == 0 {
            tracing::trace!(target: "levpro::frames", "frame");
        }
        self.window.show(ui);
        self.pass_on_outputs(ui);
        // eframe saves only after a frame, and a logout ends the process with no last save.
        let writes = |event: &_| {
            matches!(event, egui::Event::Key { .. } | egui::Event::Paste(_) | egui::Event::Ime(_))
        };
        if ui.input(|input| input.events.iter().any(writes)) {
            self.save_due = Some(Instant::now() + SAVE_INTERVAL);
        }
        if let Some(wait) = self.save_due.and_then(|due| due.checked_duration_since(Instant::now())) {
            ui.request_repaint_after(wait);
        }
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        let saved = self.window.saved();
        eframe::set_value(storage, Saved::KEY, &saved);
        if let Some(file) = &self.drafts {
            file.save(saved.drafts);
        }
        self.save_due = None;
    }

    fn auto_save_interval(&self) -> Duration {
        SAVE_INTERVAL
    }

    fn persist_egui_memory(&self) -> bool {
        false
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }
}
