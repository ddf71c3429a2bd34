//! Logs go to stderr from a thread of their own, so that a host that does not read them never stalls a call.

use std::io::{self, Write};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Lines past so many waiting ones are dropped.
const QUEUE_LINES: usize = 1024;
const LAST_LINES_WAIT: Duration = Duration::from_millis(200);

enum Message {
    Line(Vec<u8>),
    Flush(SyncSender<()>),
}

/// The thread starts with the first line, so a quiet run has none.
#[derive(Default)]
struct Queue(OnceLock<SyncSender<Message>>);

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
        let sender = self.0.get_or_init(|| {
            let (sender, receiver) = sync_channel(QUEUE_LINES);
            std::thread::spawn(|| write_lines(receiver));
            sender
        });
        let _ = sender.try_send(Message::Line(line.to_vec()));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_lines(messages: Receiver<Message>) {
    for message in messages {
        match message {
            Message::Line(line) => _ = io::stderr().write_all(&line),
            Message::Flush(done) => _ = done.send(()),
        }
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        let (done, flushed) = sync_channel(1);
        if self.0.0.get().is_some_and(|sender| sender.try_send(Message::Flush(done)).is_ok()) {
            let _ = flushed.recv_timeout(LAST_LINES_WAIT);
        }
    }
}
