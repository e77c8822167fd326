//! Tells how long a wait has left, over all the prompts that are read in it.

use std::time::{Duration, Instant};

/// Fewer tokens are read before a figure could be of use.
const BRIEF: u32 = 128;

#[derive(Default)]
pub(super) struct Wait {
    /// The latest report: when it came, and how many tokens of its prompt had been read.
    latest: Option<(Instant, u32)>,
    tokens: u32,
    time: Duration,
    /// Tokens of the prompts that have not begun.
    later: u32,
    /// Whether the wait has become long enough to be told of.
    is_long: bool,
    shown: Option<Duration>,
}

impl Wait {
    /// Replaces the estimate of what is yet to begin.
    pub(super) fn expect(&mut self, tokens: u32) {
        self.later = tokens;
    }

    pub(super) fn is_long(&self) -> bool {
        self.is_long
    }

    /// Takes a report on one prompt, whose first has `read` at zero. Returns the time left, once that is known.
    pub(super) fn observe(&mut self, read: u32, total: u32, now: Instant) -> Option<Duration> {
        match self.latest.replace((now, read)) {
            Some((then, before)) if read > 0 => {
                self.tokens += read.saturating_sub(before);
                self.time += now - then;
            }
            _ => self.later = self.later.saturating_sub(total),
        }
        self.is_long |= total > BRIEF;
        // A few tokens take as long as one step, and say little of the pace.
        if !self.is_long || self.tokens < BRIEF / 2 {
            return None;
        }
        let left =
            self.time.mul_f64(f64::from(total.saturating_sub(read) + self.later) / f64::from(self.tokens));
        // The figure goes up only when the estimate was badly wrong.
        let is_close = |shown: &Duration| left < *shown * 3 / 2 + Duration::from_secs(2);
        self.shown = Some(self.shown.filter(is_close).map_or(left, |shown| shown.min(left)));
        self.shown
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds that are shown while prompts of these lengths are read, at 100 tokens a second.
    fn shown(expected: u32, prompts: &[u32]) -> Vec<u64> {
        let (mut wait, mut now, mut shown) = (Wait::default(), Instant::now(), Vec::new());
        wait.expect(expected);
        for &total in prompts {
            shown.extend(wait.observe(0, total, now));
            for read in (100..=total).step_by(100) {
                now += Duration::from_secs(1);
                shown.extend(wait.observe(read, total, now));
            }
        }
        shown.dedup();
        shown.iter().map(|left| left.as_secs_f32().round() as u64).collect()
    }

    #[test]
    fn several_prompts_make_one_countdown() {
        assert_eq!(shown(700, &[300, 200, 200]), [6, 5, 4, 3, 2, 1, 0]);
    }

    #[test]
    fn a_small_surprise_holds_the_figure_and_a_large_one_corrects_it() {
        assert_eq!(shown(600, &[300, 400]), [5, 4, 3, 2, 1, 0]);
        assert_eq!(shown(400, &[300, 600])[..4], [3, 2, 1, 6]);
    }

    #[test]
    fn brief_reads_show_no_figure() {
        assert_eq!(shown(0, &[100, 100]), [0; 0]);
    }
}
