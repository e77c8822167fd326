//! Fits the number of threads to the cores that other programs leave free.
//!
//! ggml's threads wait for each other hundreds of times a token, so one that has to share its core holds up
//! all the rest. The sign of that is less processor time than the threads should have had.

use std::cell::Cell;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;

/// Less work than this is too little to judge by.
const SAMPLE: Duration = Duration::from_millis(150);
/// The part of a core that threads may lose before there are too many, and below which there may be room for more.
const CROWDED: f64 = 0.4;
const UNDISTURBED: f64 = 0.15;
/// Undisturbed work before all cores are tried again. It doubles each time that they were not free.
const FIRST_PATIENCE: Duration = Duration::from_millis(300);
const MOST_PATIENCE: Duration = Duration::from_secs(10);

pub(crate) struct Threads(Cell<Count>);

impl Threads {
    pub(crate) fn adaptive(cores: usize) -> Self {
        Self(Cell::new(Count::new(1, cores)))
    }

    /// For work that waits for a GPU, where processor time says nothing.
    pub(crate) fn fixed(threads: usize) -> Self {
        Self(Cell::new(Count::new(threads, threads)))
    }

    /// Gives `step` the number of threads to use, and learns from how it went.
    pub(crate) fn run<T>(&self, step: impl FnOnce(usize) -> T) -> T {
        let mut count = self.0.get();
        let (started, processor) = (Instant::now(), ProcessTime::try_now());
        let outcome = step(count.threads);
        if let Ok(used) = processor.and_then(|processor| processor.try_elapsed()) {
            count.observe(started.elapsed(), used);
            self.0.set(count);
        }
        outcome
    }
}

#[derive(Clone, Copy)]
struct Count {
    threads: usize,
    fewest: usize,
    cores: usize,
    /// The wall and processor time that have not been judged yet.
    sample: (Duration, Duration),
    undisturbed: Duration,
    patience: Duration,
}

impl Count {
    fn new(fewest: usize, cores: usize) -> Self {
        let zero = Duration::ZERO;
        Self { threads: cores, fewest, cores, sample: (zero, zero), undisturbed: zero, patience: zero }
    }

    fn observe(&mut self, wall: Duration, used: Duration) {
        self.sample = (self.sample.0 + wall, self.sample.1 + used);
        if self.sample.0 < SAMPLE {
            return;
        }
        let (wall, used) = std::mem::take(&mut self.sample);
        let obtained = used.div_duration_f64(wall);
        let lost = self.threads as f64 - obtained;
        if lost > CROWDED {
            if self.threads == self.cores {
                self.patience = (2 * self.patience).clamp(FIRST_PATIENCE, MOST_PATIENCE);
            }
            self.threads = (obtained as usize).max(self.threads / 2).max(self.fewest);
        }
        self.undisturbed = if lost < UNDISTURBED { self.undisturbed + wall } else { Duration::ZERO };
        if self.undisturbed > self.patience {
            if self.threads == self.cores {
                self.patience = Duration::ZERO;
            }
            (self.threads, self.undisturbed) = (self.cores, Duration::ZERO);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The threads of each of a hundred steps, on cores that are shared fairly with `busy` other threads.
    fn steps(count: &mut Count, busy: usize) -> Vec<usize> {
        let step = |_| {
            let threads = count.threads;
            let share = (count.cores as f64 / (threads + busy) as f64).min(1.0);
            count.observe(SAMPLE, SAMPLE.mul_f64(share * threads as f64));
            threads
        };
        (0..100).map(step).collect()
    }

    fn how_often(steps: &[usize], threads: usize) -> usize {
        steps.iter().filter(|&&step| step == threads).count()
    }

    #[test]
    fn a_quiet_machine_keeps_every_core() {
        assert_eq!(steps(&mut Count::new(1, 16), 0), [16; 100]);
    }

    #[test]
    fn threads_make_way_for_other_programs_and_come_back() {
        for (cores, busy, wanted) in [(2, 1, 1), (2, 2, 1), (8, 2, 6), (8, 4, 4)] {
            let count = &mut Count::new(1, cores);
            let crowded = steps(count, busy);
            assert!(how_often(&crowded, wanted) >= 85, "{crowded:?}");
            assert_eq!(steps(count, 0)[80..], [cores; 20]);
        }
    }

    #[test]
    fn a_full_machine_is_not_tried_again() {
        assert_eq!(how_often(&steps(&mut Count::new(1, 2), 2), 2), 1);
    }

    #[test]
    fn one_hiccup_costs_a_moment() {
        let count = &mut Count::new(1, 2);
        count.observe(SAMPLE, SAMPLE);
        assert_eq!(steps(count, 0)[..5], [1, 1, 1, 2, 2]);
    }
}
