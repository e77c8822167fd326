//! Tells how far a long job has come, and asks before one that would take very long.

use std::time::{Duration, Instant};

use crate::Progress;
use crate::context::{Context, Stop};

const MAX_UNASKED_WAIT: Duration = Duration::from_secs(5 * 60);

pub(crate) struct Meter {
    /// The tokens that each unit of work will take. One whose result is kept takes none.
    costs: Vec<usize>,
    done: usize,
    left: usize,
    started: Option<Instant>,
    /// The time and the tokens of the units so far. The first is left out, since it also reads the examples.
    spent: Option<(Duration, usize)>,
    is_confirmed: bool,
}

impl Meter {
    pub(crate) fn new(costs: Vec<usize>) -> Self {
        Self { left: costs.iter().sum(), costs, done: 0, started: None, spent: None, is_confirmed: false }
    }

    /// To be called before each unit. Nothing is changed before the last has been read, so asking this late is safe.
    pub(crate) async fn advance(&mut self, cx: &mut Context<'_>) -> Result<(), Stop> {
        if let Some(started) = self.started {
            let cost = self.costs.get(self.done).copied().unwrap_or(0);
            self.spent = match self.spent {
                _ if cost == 0 => self.spent,
                None => Some((Duration::ZERO, 0)),
                Some((time, tokens)) => Some((time + started.elapsed(), tokens + cost)),
            };
            (self.done, self.left) = (self.done + 1, self.left - cost);
        }
        let measured = self.spent.filter(|(_, tokens)| *tokens > 0);
        let left = measured.map(|(time, tokens)| time.mul_f64(self.left as f64 / tokens as f64));
        if let Some(wait) = left
            && wait > MAX_UNASKED_WAIT
            && !std::mem::replace(&mut self.is_confirmed, true)
            && !cx.host.confirm(&cx.job.documents, wait).await?
        {
            return Err(Stop::Declined(t!(cx.language, "too-long", minutes = wait.as_secs().div_ceil(60))));
        }
        if self.costs.len() > 1 {
            cx.host.show_progress(Progress { done: self.done, total: self.costs.len(), left });
        }
        self.started = Some(Instant::now());
        Ok(())
    }
}
