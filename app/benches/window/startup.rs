//! The time to the first frame, the memory and the idle frames, beside an empty eframe window.
//!
//! Both windows are this executable, started again, and both report each frame on standard output.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use levpro_runtime::DataFolder;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::{Outcome, Report, milliseconds, percentile};

const RUNS: usize = 7;
const TO_SETTLE: Duration = Duration::from_millis(1500);
const IDLE: Duration = Duration::from_secs(3);
/// The log target on which the window reports its frames.
const FRAMES: &str = "levpro::frames";

pub(crate) fn run_as_child(arguments: &[String]) -> Option<Outcome<ExitCode>> {
    let window = arguments.first()?.strip_prefix("--window=")?;
    let frames_only = Targets::new().with_target(FRAMES, Level::TRACE);
    tracing_subscriber::registry().with(tracing_subscriber::fmt::layer()).with(frames_only).init();
    if window == "levpro" {
        return Some(Ok(levpro::window::run(None)));
    }
    let viewport = egui::ViewportBuilder::default().with_inner_size([1160.0, 780.0]);
    let persistence_path = Some(env::temp_dir().join("levpro-empty-window.ron"));
    let options =
        eframe::NativeOptions { viewport, persistence_path, persist_window: false, ..Default::default() };
    let ran = eframe::run_native("Empty", options, Box::new(|_| Ok(Box::new(Empty))));
    Some(ran.map(|()| ExitCode::SUCCESS).map_err(|error| error.to_string().into()))
}

struct Empty;

impl eframe::App for Empty {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        if ui.current_pass_index() == 0 {
            tracing::trace!(target: FRAMES, "frame");
        }
        if ui.cumulative_frame_nr() == 0 {
            ui.request_repaint();
        }
    }
}

struct Run {
    first_frame_ms: f64,
    resident_mib: f64,
    idle_frames: usize,
}

fn run(window: &str, home: &Path) -> Outcome<Run> {
    let mut command = Command::new(env::current_exe()?);
    command.arg(format!("--window={window}")).env("HOME", home).env("LEVPRO_HOME", home.join("data"));
    command.env("XDG_CACHE_HOME", home.join("cache"));
    let started = Instant::now();
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    let lines = BufReader::new(child.stdout.take().ok_or("no output")?).lines();
    let (sender, frames) = mpsc::channel();
    thread::spawn(move || lines.map_while(Result::ok).try_for_each(|_| sender.send(Instant::now())));

    let observe = || -> Outcome<Run> {
        // The first frame is on screen when the second begins.
        let second = frames.iter().nth(1).ok_or("the window did not open; is there a display?")?;
        thread::sleep(TO_SETTLE);
        frames.try_iter().for_each(drop);
        thread::sleep(IDLE);
        let (first_frame_ms, idle_frames) = (milliseconds(second - started), frames.try_iter().count());
        Ok(Run { first_frame_ms, resident_mib: resident_mib(child.id())?, idle_frames })
    };
    let observed = observe();
    child.kill()?;
    child.wait()?;
    observed
}

fn resident_mib(process: u32) -> Outcome<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status"))?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).ok_or("no VmRSS")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
}

/// A data folder as after the first run: a model is chosen, and there is no package left to install.
fn prepare(home: &Path) -> Outcome<()> {
    use levpro_runtime::{Command, ModelChoice, Options, Runtime};
    let options = Options::new(DataFolder::open(home.join("data"))?, env::current_exe()?);
    let runtime = Runtime::start(Options { home: None, ..options }, drop)?;
    let choice =
        ModelChoice::Endpoint { url: "http://127.0.0.1/v1".into(), model: Some("never asked".into()) };
    runtime.send(Command::UseModel { choice, api_key: None });
    runtime.send(Command::EnableServer { id: "context7".into(), enabled: false });
    Ok(())
}

pub(crate) fn measure(report: &mut Report) -> Outcome<()> {
    let home = tempfile::tempdir()?;
    prepare(home.path())?;
    let (mut empty, mut levpro) = (Vec::new(), Vec::new());
    for _ in 0..RUNS {
        empty.push(run("empty", home.path())?);
        levpro.push(run("levpro", home.path())?);
    }
    let medians =
        |of: fn(&Run) -> f64| [&empty, &levpro].map(|runs| percentile(runs.iter().map(of).collect(), 50));

    let [theirs, ours] = medians(|run| run.first_frame_ms);
    report.figure("First frame, empty window", theirs, "ms");
    report.figure("First frame, LevPro", ours, "ms");
    report.at_most("  ratio", ours / theirs, 1.5, "times");
    let [theirs, ours] = medians(|run| run.resident_mib);
    report.figure("Resident memory, empty window", theirs, "MiB");
    report.figure("Resident memory, LevPro", ours, "MiB");
    report.at_most("  difference", ours - theirs, 60.0, "MiB");
    let idle_frames: usize = levpro.iter().map(|run| run.idle_frames).sum();
    report.at_most("Frames while idle, in all runs", idle_frames as f64, 0.0, "frames");
    Ok(())
}
