//! Logs go to stderr from a thread of their own, so that a host that does not read them never stalls a call.

use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Lines past so many waiting ones are dropped, and the log then says how many.
const QUEUE_LINES: usize = 4096;
/// The thread rests this long after each write, so that a busy server does not wake it for every line.
const GATHERING_TIME: Duration = Duration::from_millis(10);
const LAST_LINES_WAIT: Duration = Duration::from_millis(200);

enum Message {
    Line(Vec<u8>),
    Flush(SyncSender<()>),
}

/// The thread starts with the first line, so a quiet run has none.
#[derive(Default)]
struct Queue {
    sender: OnceLock<SyncSender<Message>>,
    dropped: Arc<AtomicU64>,
}

/// Gives the last lines a moment to get out when it is dropped.
pub(crate) struct Guard(Arc<Queue>);

pub(crate) fn start(filter: Targets) -> Guard {
    let queue = Arc::new(Queue::default());
    tracing_subscriber::registry()
        .with(filter)
        .with(tracing_subscriber::fmt::layer().with_writer(queue.clone()))
        .init();
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}\n{}", std::backtrace::Backtrace::capture())));
    Guard(queue)
}

impl Write for &Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let sender = self.sender.get_or_init(|| {
            let (sender, receiver) = sync_channel(QUEUE_LINES);
            let dropped = self.dropped.clone();
            std::thread::spawn(move || write_lines(&receiver, &dropped));
            sender
        });
        if sender.try_send(Message::Line(line.to_vec())).is_err() {
            self.dropped.fetch_add(1, Ordering::Relaxed);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_lines(messages: &Receiver<Message>, dropped: &AtomicU64) {
    for first in messages {
        let mut lines = Vec::new();
        let mut waiting = None;
        for message in [first].into_iter().chain(messages.try_iter().take(QUEUE_LINES)) {
            match message {
                Message::Line(line) => lines.extend(line),
                Message::Flush(done) => waiting = Some(done),
            }
        }
        if let count @ 1.. = dropped.swap(0, Ordering::Relaxed) {
            let _ = writeln!(lines, "{count} lines of this log were dropped, as stderr was not read fast enough");
        }
        let _ = io::stderr().write_all(&lines);
        let _ = waiting.map(|done| done.send(()));
        std::thread::sleep(GATHERING_TIME);
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        let (done, flushed) = sync_channel(1);
        if self.0.sender.get().is_some_and(|sender| sender.try_send(Message::Flush(done)).is_ok()) {
            let _ = flushed.recv_timeout(LAST_LINES_WAIT);
        }
    }
}
