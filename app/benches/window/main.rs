//! The window's costs, each beside its yardstick. `docs/window.md` says how to run it and read it.

mod frames;
mod search;
mod startup;

use std::process::ExitCode;
use std::time::Duration;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if let Some(status) = startup::run_as_child(&arguments) {
        return status;
    }
    let wanted = |part: &str| arguments.is_empty() || arguments.iter().any(|argument| argument == part);
    let mut report = Report::default();
    if wanted("startup") {
        startup::measure(&mut report)?;
    }
    if wanted("frames") {
        frames::measure(&mut report);
    }
    if wanted("search") {
        search::measure(&mut report)?;
    }
    Ok(if report.missed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

#[derive(Default)]
struct Report {
    missed: bool,
}

impl Report {
    fn figure(&self, name: &str, value: f64, unit: &str) {
        println!("{name:<58}{value:>9.2} {unit}");
    }

    fn at_most(&mut self, name: &str, value: f64, limit: f64, unit: &str) {
        let verdict = if value <= limit { "ok" } else { "MISSED" };
        println!("{name:<58}{value:>9.2} {unit:<7}at most {limit}: {verdict}");
        self.missed |= value > limit;
    }
}

fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

fn percentile(mut samples: Vec<f64>, percent: usize) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() - 1) * percent / 100]
}
