//! One line on a terminal that counts along with a long job. Elsewhere, and for a short job, it shows nothing.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_millis(250);

pub(crate) struct Progress {
    doing: &'static str,
    total: Option<usize>,
    done: usize,
    /// `None` if stderr is no terminal.
    last_shown: Option<Instant>,
    is_showing: bool,
}

impl Progress {
    pub(crate) fn new(doing: &'static str, total: Option<usize>) -> Self {
        Self {
            doing,
            total,
            done: 0,
            last_shown: std::io::stderr().is_terminal().then(Instant::now),
            is_showing: false,
        }
    }

    pub(crate) fn advance(&mut self, steps: usize) {
        self.done += steps;
        if self.last_shown.is_some_and(|last| last.elapsed() >= INTERVAL) {
            let of_total = self.total.map_or(String::new(), |total| format!(" of {total}"));
            let _ = write!(std::io::stderr(), "\r{}: {}{of_total}", self.doing, self.done);
            (self.last_shown, self.is_showing) = (Some(Instant::now()), true);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.is_showing {
            let _ = write!(std::io::stderr(), "\r{:60}\r", "");
        }
    }
}
